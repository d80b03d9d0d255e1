"""What HEAD's ancestors remember of a ledger. Records are known by content, under any path."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ledger import limits
from ledger.errors import LedgerError
from ledger.model.chain import Entry
from ledger.model.evidence import History
from ledger.model.records import Digest, Record, Root, sha256
from ledger.store import git, sealed
from ledger.store.reading import FOLDER, RECORD_NAME

_CHANGE = re.compile(rb"\x01([0-9a-f]+)|:\d+ 100\d+ [0-9a-f]+ ([0-9a-f]+) [AMT]\0([^\0]*)\0")
_PARENTS = re.compile(rb"(?ms)^parents:(.*?)(?=^[a-z]|\Z)")


@dataclass(frozen=True)
class _Sighting:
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


class _Past:
    def __init__(self, bare: Path, prefix: str, entries: list[Entry[Record]], contents: Mapping[str, bytes]) -> None:
        self.bare, self.prefix, self.entries = bare, prefix, entries
        self.sightings = self._sightings()
        algorithm = "sha256" if self.sightings and len(self.sightings[0].blob) == 64 else "sha1"
        self.present = {
            hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest(): hash_
            for hash_, data in contents.items()
        }

    def _sightings(self) -> list[_Sighting]:
        """Each time that a file like a record was added, oldest first."""
        log = git.sealed(
            self.bare, "log", "--full-history", "--topo-order", "--reverse", "-m", "--root", "--raw", "-z",
            "--no-renames", "--no-abbrev", "--format=%x01%H", "HEAD", "--", f":(glob)**/{FOLDER}/*.yaml",
        )  # fmt: skip
        found, commit = [], ""
        for new_commit, blob, path in _CHANGE.findall(log):
            if new_commit:
                commit = new_commit.decode()
            else:
                found.append(_Sighting(commit, blob.decode(), os.fsdecode(path)))
        return found

    def history(self) -> History:
        roots = {entry.hash for entry in self.entries if isinstance(entry.record, Root)}
        of_root = [each for each in self.sightings if self.present.get(each.blob) in roots]
        unchecked = None
        if (self.bare / "shallow").exists():
            unchecked = "Git history before the start of this shallow clone."
        elif not of_root:
            unchecked = "Git history: the repository around this study has never held its plan."
        return History(self._gone(of_root), self._early(of_root[0].commit) if of_root else [], unchecked)

    def _gone(self, of_root: list[_Sighting]) -> list[tuple[str, str]]:
        """The records of this ledger that are absent, and the ledgers that it replaced."""
        others = [each for each in self.sightings if each.blob not in self.present]
        texts = self._contents({each.blob for each in others}, limits.YAML_BYTES.most)
        homes = {each.folder: self.sightings.index(each) for each in reversed(of_root)} | {
            self.prefix: len(self.sightings)
        }
        ours, gone, replaced = set(self.present.values()), {}, {}
        for each in sorted(others, key=lambda each: each.path.rpartition("/")[2].zfill(40)):
            data, name = texts.get(each.blob, b""), RECORD_NAME.fullmatch(each.path.rpartition("/")[2])
            if not name or not (hash_ := sha256(data)).startswith(name[2]):
                continue
            listed = _PARENTS.search(data)
            parents = re.findall("[0-9a-f]{64}", listed[1].decode(errors="replace")) if listed else []
            if ours.intersection(parents):
                ours.add(hash_)
                gone[hash_] = each.path
            elif name[1] == "plan" and each.folder in homes and self.sightings.index(each) < homes[each.folder]:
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
        listing = git.sealed(
            self.bare,
            "cat-file",
            "--batch-check=%(objecttype) %(objectname) %(objectsize) %(rest)",
            given=objects,
        )
        sizes, hashes = {digest.size for _, digest in named}, {digest.sha256 for _, digest in named}
        by_name = {path.rpartition("/")[2]: digest for path, digest in named}
        found = []
        for blob, size, raw_path in re.findall(rb"(?m)^blob (\w+) (\d+) (.*)$", listing):
            path = os.fsdecode(raw_path)
            if int(size) in sizes or _may_differ_in_line_ends(int(size), by_name.get(path.rpartition("/")[2])):
                data = git.sealed(self.bare, "cat-file", "blob", blob.decode())
                if sha256(data) in hashes or sha256(data.replace(b"\n", b"\r\n")) in hashes:
                    found.append(path)
        return found

    def _contents(self, blobs: set[str], most: int) -> dict[str, bytes]:
        if not blobs:
            return {}
        sizes = git.sealed(self.bare, "cat-file", "--batch-check", given="\n".join(blobs).encode())
        small = [(blob, int(size)) for blob, size in re.findall(rb"(\w+) blob (\d+)", sizes) if int(size) <= most]
        limits.DOCUMENT_BYTES.check(sum(size for _, size in small), "the history")
        output = git.sealed(self.bare, "cat-file", "--batch", given=b"\n".join(blob for blob, _ in small))
        contents, start = {}, 0
        for blob, size in small:
            start = output.index(b"\n", start) + 1
            contents[blob.decode()] = output[start : start + size]
            start += size + 1
        return contents


def _may_differ_in_line_ends(size: int, digest: Digest | None) -> bool:
    """With core.autocrlf, git holds a text file shorter than the one that was hashed."""
    return digest is not None and size < digest.size <= 2 * size
