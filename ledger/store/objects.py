"""The questions that the audit of history asks of a repository's commits and blobs."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from ledger import limits
from ledger.store import git
from ledger.store.reading import FOLDER

_LOG = ("log", "-m", "--root", "--raw", "-z", "--no-renames", "--no-abbrev", "--format=%x01%H")
_LINE_OF_LOG = re.compile(
    rb"""
    \x01([0-9a-f]+)                                      # a commit
    | :\d+\ 100\d+\ [0-9a-f]+\ ([0-9a-f]+)\ [AMT]\0      # or the blob of a plain file that it adds or changes,
      ((?:[^\0]*/)?records/[^\0/]*\.yaml)\0              # whose path is like a record's
    """,
    re.VERBOSE,
)


class Addition(Struct, frozen=True):
    """A file like a record, in the commit that added it. One from before the plan has no commit."""

    commit: str
    blob: str
    path: str

    @property
    def study(self) -> str:
        """The study's folder, as a prefix of paths."""
        return self.path.rpartition(f"{FOLDER}/")[0]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Blob(Struct, frozen=True):
    name: str
    """Git's name for its content."""
    size: int
    path: str


def blob_names(bare: Path, contents: Iterable[bytes]) -> list[str]:
    """Give the name that each content would have in this repository."""
    algorithm = hashlib.sha256 if "sha256" in (bare / "config").read_text() else hashlib.sha1
    return [algorithm(b"blob %d\0%s" % (len(data), data)).hexdigest() for data in contents]


def commits(bare: Path, *options: str) -> list[bytes]:
    return git.sealed(bare, "rev-list", *options).split()


def additions(bare: Path, *options: str, given: bytes = b"") -> list[Addition]:
    """List the files like records that were added by the commits which `git log` picks with these options."""
    added = []
    commit = ""
    for next_commit, blob, path in _LINE_OF_LOG.findall(git.sealed(bare, *_LOG, *options, given=given)):
        if next_commit:
            commit = next_commit.decode()
        else:
            added.append(Addition(commit, blob.decode(), os.fsdecode(path)))
    return added


def files_of(bare: Path, commits: list[bytes]) -> tuple[list[Blob], bool]:
    """List every file of some commits, and tell whether a partial clone lacks any."""
    walk = ("rev-list", "--objects", "--missing=print", "--no-walk", "--stdin")
    objects = git.sealed(bare, *walk, given=b"\n".join(commits))
    lacks_some = re.search(rb"(?m)^\?", objects) is not None
    with_paths = b"\n".join(re.findall(rb"(?m)^[0-9a-f]+ .+$", objects))
    check = "--batch-check=%(objecttype) %(objectname) %(objectsize) %(rest)"
    listing = git.sealed(bare, "cat-file", check, "--buffer", given=with_paths)
    blobs = re.findall(rb"(?m)^blob (\w+) (\d+) (.*)$", listing)
    return [Blob(name.decode(), int(size), os.fsdecode(path)) for name, size, path in blobs], lacks_some


def outside(bare: Path, folder: str) -> set[str]:
    """Name the blobs that HEAD keeps outside a folder."""
    listing = re.findall(rb"blob ([0-9a-f]+)\t([^\0]*)\0", git.sealed(bare, "ls-tree", "-rz", "HEAD"))
    return {blob.decode() for blob, path in listing if not os.fsdecode(path).startswith(f"{folder}/")}


def record_sizes(bare: Path, blobs: Iterable[str] | None = None) -> dict[str, int]:
    """Give the size of each blob that is present and small enough to be a record. By default, look at all."""
    options = ["--batch-check", "--buffer"]
    if blobs is None:
        options += ["--batch-all-objects", "--unordered"]
    listing = git.sealed(bare, "cat-file", *options, given="\n".join(blobs or ()).encode())
    sizes = {blob: int(size) for blob, size in re.findall(r"(?m)^(\w+) blob (\d+)", listing.decode())}
    return {blob: size for blob, size in sizes.items() if size <= limits.YAML_BYTES.most}


def contents(bare: Path, sizes: dict[str, int]) -> dict[str, bytes]:
    limits.DOCUMENT_BYTES.check(sum(sizes.values()), "the history")
    output = git.sealed(bare, "cat-file", "--batch", "--buffer", given="\n".join(sizes).encode())
    by_blob = {}
    start = 0
    for blob, size in sizes.items():  # each comes as a line about it, its content, and a line end
        start = output.index(b"\n", start) + 1
        by_blob[blob] = output[start : start + size]
        start += size + 1
    return by_blob
