"""What HEAD's ancestors remember of a ledger. Records are known by content, under any path.

Every commit since the plan's is read, and a fixed number before it, so that an old repository costs nothing more.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from ledger import limits
from ledger.errors import LedgerError
from ledger.model.chain import Entry
from ledger.model.dossier import History
from ledger.model.records import Digest, Record, Root, sha256
from ledger.store import git, sealed
from ledger.store.reading import FOLDER, RECORD_NAME

BEFORE_THE_PLAN = 1_000  # commits
_CHANGE = re.compile(rb"\x01([0-9a-f]+)|:\d+ 100\d+ [0-9a-f]+ ([0-9a-f]+) [AMT]\0((?:[^\0]*/)?records/[^\0/]*\.yaml)\0")
_LIKE_A_RECORD = re.compile(r"(?:.*/)?records/[^/]*\.yaml")
_PARENTS = re.compile(rb"(?ms)^parents:(.*?)(?=^[a-z]|\Z)")
_LONG = 300  # records
_WRONG_CLOCK = timedelta(days=2)
_NEVER_HELD = "Git history: the repository around this study has never held its plan."
_LOG = ("log", "-m", "--root", "--raw", "-z", "--no-renames", "--no-abbrev", "--format=%x01%H")


class _Sighting(Struct, frozen=True):
    """A file like a record, in the commit that added it. One from before the plan has no commit."""

    commit: str
    blob: str
    path: str

    @property
    def folder(self) -> str:
        return self.path.rpartition(f"{FOLDER}/")[0]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class _Blob(Struct, frozen=True):
    name: str
    size: int
    path: str


def read(study: Path, entries: list[Entry[Record]], contents: Mapping[str, bytes]) -> History:
    """`contents` has the bytes of each record that is present, by hash."""
    try:
        with sealed.repository(study) as (bare, prefix):
            return _Past(bare, prefix, entries, contents).history()
    except sealed.NoHistoryError as error:
        return History(unchecked=f"Git history: {error}.")
    except git.NoGitError:
        return History(unchecked="Git history: git is not installed, so a removed record would go unseen.", no_git=True)
    except git.GitError as error:
        reason = str(error).partition("\n")[0][:200]
        oldest = ".".join(map(str, git.OLDEST))
        return History(unread=f"git says '{reason}'. Check a full clone, with git version {oldest} or later.")
    except (LedgerError, OSError) as error:
        return History(unread=str(error))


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

    @cached_property
    def roots(self) -> dict[str, Root]:
        """By git's name. A sound ledger has one."""
        roots = {entry.hash: entry.record for entry in self.entries if isinstance(entry.record, Root)}
        return {blob: roots[hash_] for blob, hash_ in self.present.items() if hash_ in roots}

    def history(self) -> History:
        first = self._first_commit()
        if first is None:
            in_this_folder = self._sightings("--full-history", "--topo-order", "--reverse", "HEAD", "--", self._folder)
            return History(self._gone(in_this_folder), unchecked=_NEVER_HELD)
        before, unchecked = self._before(first.commit)
        sightings = [_Sighting("", blob.name, blob.path) for blob in before if _LIKE_A_RECORD.fullmatch(blob.path)]
        if len(self.entries) <= _LONG or self._has_suspects():
            sightings += self._sightings("--topo-order", "--reverse", "HEAD", "--not", f"{first.commit}^@")
        if (self.bare / "shallow").exists():
            unchecked = "Git history before the start of this shallow clone."
        return History(self._gone(sightings), self._early(before), unchecked)

    @property
    def _folder(self) -> str:
        return f":(literal){self.prefix}{FOLDER}"

    def _sightings(self, *commits: str, given: bytes = b"") -> list[_Sighting]:
        found, commit = list[_Sighting](), ""
        for new_commit, blob, path in _CHANGE.findall(git.sealed(self.bare, *_LOG, *commits, given=given)):
            if new_commit:
                commit = new_commit.decode()
            else:
                found.append(_Sighting(commit, blob.decode(), os.fsdecode(path)))
        return found

    def _first_commit(self) -> _Sighting | None:
        """Where the plan came in. Its own time says where to look, unless a clock was wrong."""
        if not self.roots or not self._sizes(blobs=self.roots):
            return None
        frozen = min(datetime.fromisoformat(root.time) for root in self.roots.values())
        for window in ([f"--max-age={max(int(frozen.timestamp() - _WRONG_CLOCK.total_seconds()), 0)}"], []):
            commits = git.sealed(self.bare, "rev-list", "--topo-order", "--reverse", *window, "HEAD").split()
            start, stop = 0, 16
            while start < len(commits):
                sightings = self._sightings("--no-walk=unsorted", "--stdin", given=b"\n".join(commits[start:stop]))
                if first := next((each for each in sightings if each.blob in self.roots), None):
                    return first
                start, stop = stop, 4 * stop
        return None

    def _before(self, first: str) -> tuple[list[_Blob], str | None]:
        """Every file of the commits just before the plan's, and what that leaves out."""
        commits = git.sealed(self.bare, "rev-list", "--skip=1", f"--max-count={BEFORE_THE_PLAN + 1}", first).split()
        if not commits:
            return [], None
        unchecked = None
        if len(commits) > BEFORE_THE_PLAN:
            unchecked = f"Git history more than {BEFORE_THE_PLAN:,} commits before the plan."
        walk = ("rev-list", "--objects", "--missing=print", "--no-walk", "--stdin")
        objects = git.sealed(self.bare, *walk, given=b"\n".join(commits[:BEFORE_THE_PLAN]))
        if re.search(rb"(?m)^\?", objects):
            unchecked = "Git history before the plan, whose files this partial clone does not have."
        with_paths = b"\n".join(re.findall(rb"(?m)^[0-9a-f]+ .+$", objects))
        check = "--batch-check=%(objecttype) %(objectname) %(objectsize) %(rest)"
        listing = git.sealed(self.bare, "cat-file", check, "--buffer", given=with_paths)
        blobs = re.findall(rb"(?m)^blob (\w+) (\d+) (.*)$", listing)
        return [_Blob(name.decode(), int(size), os.fsdecode(path)) for name, size, path in blobs], unchecked

    def _has_suspects(self) -> bool:
        """Whether any object at all, in history or not, could be a record that is gone.

        Every commit of a long ledger lists all its records, so walking them takes quadratic time. If the
        repository holds no such object, there is nothing for that walk to find.
        """
        if sealed.is_partial(self.bare):
            return True
        blobs = self._sizes("--batch-all-objects", "--unordered")
        others = {blob: size for blob, size in blobs.items() if blob not in self.present}
        if sum(others.values()) > limits.DOCUMENT_BYTES.most:
            return True
        parents = [_parents(data) for data in self._contents(others).values()]
        follows_ours = any(hash_ in self.contents for listed in parents for hash_ in listed or [])
        other_roots = {blob for blob, listed in zip(others, parents, strict=True) if listed == []}
        return follows_ours or bool(other_roots and other_roots - self._elsewhere())

    def _gone(self, sightings: list[_Sighting]) -> list[tuple[str, str]]:
        """The records of this ledger that are absent, and the ledgers that it replaced. Sightings are oldest first."""
        arrivals = {
            each.folder: order for order, each in reversed(list(enumerate(sightings))) if each.blob in self.roots
        }
        others = [(order, each) for order, each in enumerate(sightings) if each.blob not in self.present]
        texts = self._contents(self._sizes(blobs={each.blob for _, each in others})) if others else {}
        ours, gone, replaced = set(self.contents), {}, {}
        for order, each in sorted(others, key=lambda pair: pair[1].name.partition("-")[0].zfill(9)):
            if not (name := RECORD_NAME.fullmatch(each.name)):
                continue
            arrival = len(sightings) if each.folder == self.prefix else arrivals.get(each.folder, 0)
            if each.blob not in texts:  # a partial clone has only the name, which holds the start of the hash
                is_here = any(hash_.startswith(name[2]) for hash_ in self.contents)
                if not is_here and each.folder in (self.prefix, *arrivals):
                    replaced[each.blob] = each.path, name[2]
            elif not (hash_ := sha256(texts[each.blob])).startswith(name[2]):
                continue
            elif ours.intersection(_parents(texts[each.blob]) or []):
                ours.add(hash_)
                gone[hash_] = each.path
            elif name[1] == "plan" and order < arrival:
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

    def _early(self, before: list[_Blob]) -> list[str]:
        """The recorded data and results that commits before the plan's already hold."""
        named = [pair for entry in self.entries for pair in entry.record.digests().items() if pair[1].size]
        sizes, hashes = {digest.size for _, digest in named}, {digest.sha256 for _, digest in named}
        by_name = {path.rpartition("/")[2]: digest for path, digest in named}
        found = []
        for blob in before:
            if blob.size in sizes or _may_differ_in_line_ends(blob.size, by_name.get(blob.path.rpartition("/")[2])):
                limits.TABLE_BYTES.check(blob.size, blob.path)
                data = git.sealed(self.bare, "cat-file", "blob", blob.name)
                if sha256(data) in hashes or sha256(data.replace(b"\n", b"\r\n")) in hashes:
                    found.append(blob.path)
        return found

    def _sizes(self, *options: str, blobs: Iterable[str] = ()) -> dict[str, int]:
        """Of the blobs that are here, and small enough to be records."""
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


def left_out_of_checkout(study: Path) -> list[str]:
    """The files of the ledger that HEAD has, and that a sparse checkout does not put in the study's folder."""
    try:
        if not sealed.is_sparse(study):
            return []
        with sealed.repository(study) as (bare, prefix):
            listing = git.sealed(bare, "ls-tree", "-rz", "--name-only", f"HEAD:{prefix}{FOLDER}")
    except (LedgerError, OSError):
        return []
    paths = (f"{FOLDER}/{os.fsdecode(name)}" for name in listing.split(b"\0") if name)
    return [path for path in paths if not (study / path).exists()]
