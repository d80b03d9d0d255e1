"""What HEAD's ancestors remember of a ledger. Records are known by content, under any path."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from ledger import limits
from ledger.errors import LedgerError
from ledger.model.chain import Entry
from ledger.model.evidence import History
from ledger.model.records import Digest, Record, Root, sha256
from ledger.store import git, sealed
from ledger.store.reading import FOLDER, RECORD_NAME

_CHANGE = re.compile(rb"\x01([0-9a-f]+)|:\d+ 100\d+ [0-9a-f]+ ([0-9a-f]+) [AMT]\0((?:[^\0]*/)?records/[^\0/]*\.yaml)\0")
_PARENTS = re.compile(rb"(?ms)^parents:(.*?)(?=^[a-z]|\Z)")
_LONG = 300  # records


class _Sighting(Struct, frozen=True):
    order: int
    commit: str
    blob: str
    path: str

    @property
    def folder(self) -> str:
        return self.path.rpartition(f"{FOLDER}/")[0]


def read(study: Path, entries: list[Entry[Record]], contents: Mapping[str, bytes]) -> History:
    """`contents` has the bytes of each record that is present, by hash."""
    try:
        with sealed.repository(study) as (bare, prefix):
            return _Past(bare, prefix, entries, contents).history()
    except git.GitError:
        return History(unchecked="Git history: git could not read the repository's objects.")
    except (LedgerError, OSError) as error:
        return History(unchecked=f"Git history: {str(error).partition('. ')[0]}.")


def _parents(data: bytes) -> list[str] | None:
    listed = _PARENTS.search(data)
    return re.findall("[0-9a-f]{64}", listed[1].decode(errors="replace")) if listed else None


class _Past(Struct, frozen=True, dict=True):
    bare: Path
    prefix: str
    entries: list[Entry[Record]]
    contents: Mapping[str, bytes]

    @cached_property
    def present(self) -> dict[str, str]:
        """The hash of each record that is here, by git's name for its content."""
        algorithm = hashlib.sha256 if "sha256" in (self.bare / "config").read_text() else hashlib.sha1
        return {
            algorithm(b"blob %d\0%s" % (len(data), data)).hexdigest(): hash_ for hash_, data in self.contents.items()
        }

    def history(self) -> History:
        sightings = (
            self._until_the_root()
            if len(self.entries) > _LONG and not self._has_suspects()
            else self._sightings("HEAD")
        )
        of_root = self._of_root(sightings)
        unchecked = None
        if (self.bare / "shallow").exists():
            unchecked = "Git history before the start of this shallow clone."
        elif not of_root:
            unchecked = "Git history: the repository around this study has never held its plan."
        return History(self._gone(sightings, of_root), self._early(of_root[0].commit) if of_root else [], unchecked)

    def _sightings(self, tip: str) -> list[_Sighting]:
        """Each time that a file like a record was added, oldest first. Git filters paths slower than we do."""
        log = git.sealed(
            self.bare, "log", "--full-history", "--topo-order", "--reverse", "-m", "--root", "--raw", "-z",
            "--no-renames", "--no-abbrev", "--format=%x01%H", tip,
        )  # fmt: skip
        found, commit = list[_Sighting](), ""
        for new_commit, blob, path in _CHANGE.findall(log):
            if new_commit:
                commit = new_commit.decode()
            else:
                found.append(_Sighting(len(found), commit, blob.decode(), os.fsdecode(path)))
        return found

    def _of_root(self, sightings: list[_Sighting]) -> list[_Sighting]:
        roots = {entry.hash for entry in self.entries if isinstance(entry.record, Root)}
        return [each for each in sightings if self.present.get(each.blob) in roots]

    def _has_suspects(self) -> bool:
        """Whether any object at all, in history or not, could be a record that is gone.

        Every commit of a long ledger lists all its records, so walking them takes quadratic time. If the
        repository holds no such object, there is nothing for that walk to find.
        """
        blobs = self._sizes("--batch-all-objects", "--unordered")
        others = {blob: size for blob, size in blobs.items() if blob not in self.present}
        if sum(others.values()) > limits.DOCUMENT_BYTES.most:
            return True
        found = {
            blob: parents for blob, data in self._contents(others).items() if (parents := _parents(data)) is not None
        }
        roots = {blob for blob, parents in found.items() if not parents}
        return any(each in self.contents for parents in found.values() for each in parents) or bool(
            roots and roots - self._elsewhere()
        )

    def _until_the_root(self) -> list[_Sighting]:
        commits = git.sealed(self.bare, "rev-list", "--topo-order", "--reverse", "HEAD").decode().split()
        reach = 16
        while not self._of_root(found := self._sightings(commits[:reach][-1])) and reach < len(commits):
            reach *= 4
        return found

    def _gone(self, sightings: list[_Sighting], of_root: list[_Sighting]) -> list[tuple[str, str]]:
        """The records of this ledger that are absent, and the ledgers that it replaced."""
        others = [each for each in sightings if each.blob not in self.present]
        texts = self._contents(self._sizes(blobs={each.blob for each in others})) if others else {}
        homes = {each.folder: each.order for each in reversed(of_root)} | {self.prefix: len(sightings)}
        ours, gone, replaced = set(self.contents), {}, {}
        for each in sorted(others, key=lambda each: each.path.rpartition("/")[2].partition("-")[0].zfill(9)):
            data, name = texts.get(each.blob, b""), RECORD_NAME.fullmatch(each.path.rpartition("/")[2])
            if not name or not (hash_ := sha256(data)).startswith(name[2]):
                continue
            if ours.intersection(_parents(data) or []):
                ours.add(hash_)
                gone[hash_] = each.path
            elif name[1] == "plan" and each.order < homes.get(each.folder, 0):
                replaced[each.blob] = each.path, hash_
        kept = self._elsewhere() if replaced else set()
        return [
            *((path, hash_) for hash_, path in gone.items()),
            *(pair for blob, pair in replaced.items() if blob not in kept),
        ]

    def _elsewhere(self) -> set[str]:
        """The blobs that HEAD keeps outside this ledger: an earlier study may have moved to another folder."""
        listing = re.findall(rb"blob ([0-9a-f]+)\t([^\0]*)\0", git.sealed(self.bare, "ls-tree", "-rz", "HEAD"))
        return {blob.decode() for blob, path in listing if not os.fsdecode(path).startswith(f"{self.prefix}{FOLDER}/")}

    def _early(self, first: str) -> list[str]:
        """The recorded data and results that commits before the plan's first already hold."""
        named = [pair for entry in self.entries for pair in entry.record.digests().items() if pair[1].size]
        objects = git.sealed(self.bare, "rev-list", "--objects", f"{first}^@") if named else b""
        if not objects:
            return []
        check = "--batch-check=%(objecttype) %(objectname) %(objectsize) %(rest)"
        sizes, hashes = {digest.size for _, digest in named}, {digest.sha256 for _, digest in named}
        by_name = {path.rpartition("/")[2]: digest for path, digest in named}
        found = []
        for blob, size, raw_path in re.findall(
            rb"(?m)^blob (\w+) (\d+) (.*)$", git.sealed(self.bare, "cat-file", check, given=objects)
        ):
            path = os.fsdecode(raw_path)
            if int(size) in sizes or _may_differ_in_line_ends(int(size), by_name.get(path.rpartition("/")[2])):
                limits.TABLE_BYTES.check(int(size), path)
                data = git.sealed(self.bare, "cat-file", "blob", blob.decode())
                if sha256(data) in hashes or sha256(data.replace(b"\n", b"\r\n")) in hashes:
                    found.append(path)
        return found

    def _sizes(self, *options: str, blobs: Iterable[str] = ()) -> dict[str, int]:
        """Of the blobs that are small enough to be records."""
        listing = git.sealed(
            self.bare, "cat-file", "--batch-check", "--buffer", *options, given="\n".join(blobs).encode()
        )
        return {
            blob: int(size)
            for blob, size in re.findall(r"(?m)^(\w+) blob (\d+)", listing.decode())
            if int(size) <= limits.YAML_BYTES.most
        }

    def _contents(self, sizes: dict[str, int]) -> dict[str, bytes]:
        limits.DOCUMENT_BYTES.check(sum(sizes.values()), "the history")
        output = git.sealed(self.bare, "cat-file", "--batch", "--buffer", given="\n".join(sizes).encode())
        contents, start = {}, 0
        for blob, size in sizes.items():
            start = output.index(b"\n", start) + 1
            contents[blob] = output[start : start + size]
            start += size + 1
        return contents


def _may_differ_in_line_ends(size: int, digest: Digest | None) -> bool:
    """With core.autocrlf, git holds a text file shorter than the one that was hashed."""
    return digest is not None and size < digest.size <= 2 * size
