"""What HEAD's ancestors remember of a ledger. Records are known by content, under any path.

Every commit since the plan's is read, and a fixed number before it, so that an old repository costs nothing more.
"""

import os
import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from ledger import limits
from ledger.errors import LedgerError
from ledger.model.chain import Entry
from ledger.model.dossier import History
from ledger.model.hashes import sha256
from ledger.model.records import Digest, Record, Root
from ledger.store import git, objects, sealed
from ledger.store.objects import Addition, Blob
from ledger.store.reading import FOLDER, RECORD_NAME

BEFORE_THE_PLAN = 1_000  # commits
_LONG = 300  # records
_WRONG_CLOCK = timedelta(days=2)
_OLDEST_FIRST = ("--topo-order", "--reverse")
_LIKE_A_RECORD = re.compile(r"(?:.*/)?records/[^/]*\.yaml")
_PARENTS = re.compile(rb"(?ms)^parents:(.*?)(?=^[a-z]|\Z)")
_NEVER_HELD = "Git history: the repository around this study has never held its plan."


def read(study: Path, entries: list[Entry[Record]], contents: Mapping[str, bytes]) -> History:
    """Find the records that are gone, and data that came early. `contents` has the bytes of each record, by hash."""
    try:
        with sealed.repository(study) as (bare, prefix):
            return _Past(bare, prefix, entries, contents).history()
    except sealed.NoHistoryError as error:
        return History(unchecked=f"Git history: {error}.")
    except git.NoGitError:
        return History(unchecked="Git history: git is not installed, so a removed record would go unseen.", no_git=True)
    except git.GitError as error:
        reason = str(error).partition("\n")[0][:200]
        oldest = git.dotted(git.OLDEST)
        return History(unread=f"git says '{reason}'. Check a full clone, with git version {oldest} or later.")
    except (LedgerError, OSError) as error:
        return History(unread=str(error))


class _Past(Struct, frozen=True, dict=True):
    bare: Path
    prefix: str
    """The study's folder in the repository."""
    entries: list[Entry[Record]]
    contents: Mapping[str, bytes]

    def history(self) -> History:
        first = self._commit_of_the_plan()
        if first is None:
            folder = f":(literal){self.prefix}{FOLDER}"
            additions = objects.additions(self.bare, "--full-history", *_OLDEST_FIRST, "HEAD", "--", folder)
            return History(self._gone(additions), unchecked=_NEVER_HELD)
        before, unchecked = self._files_before(first)
        additions = [Addition("", blob.name, blob.path) for blob in before if _LIKE_A_RECORD.fullmatch(blob.path)]
        if len(self.entries) <= _LONG or self._may_have_lost_a_record():
            additions += objects.additions(self.bare, *_OLDEST_FIRST, "HEAD", "--not", f"{first}^@")
        if (self.bare / "shallow").exists():
            unchecked = "Git history before the start of this shallow clone."
        return History(self._gone(additions), self._early(before), unchecked)

    @cached_property
    def _present(self) -> dict[str, str]:
        """The hash of each record that is here, by its blob."""
        return dict(zip(objects.blob_names(self.bare, self.contents.values()), self.contents, strict=True))

    @cached_property
    def _roots(self) -> dict[str, Root]:
        """The plans that are here, by blob. A sound ledger has one."""
        roots = {entry.hash: entry.record for entry in self.entries if isinstance(entry.record, Root)}
        return {blob: roots[hash_] for blob, hash_ in self._present.items() if hash_ in roots}

    def _commit_of_the_plan(self) -> str | None:
        """The plan's own time says where to look. Only if a clock was wrong is all of history searched."""
        if not self._roots or not objects.record_sizes(self.bare, self._roots):
            return None
        frozen = min(datetime.fromisoformat(root.time) for root in self._roots.values())
        earliest = max(int(frozen.timestamp() - _WRONG_CLOCK.total_seconds()), 0)
        return self._first_with_the_plan(f"--max-age={earliest}", "HEAD") or self._first_with_the_plan("HEAD")

    def _first_with_the_plan(self, *selection: str) -> str | None:
        """It is likely to be among the first commits, so they are read in batches that grow."""
        commits = objects.commits(self.bare, *_OLDEST_FIRST, *selection)
        start = 0
        while start < len(commits):
            stop = max(4 * start, 16)
            batch = b"\n".join(commits[start:stop])
            for addition in objects.additions(self.bare, "--no-walk=unsorted", "--stdin", given=batch):
                if addition.blob in self._roots:
                    return addition.commit
            start = stop
        return None

    def _files_before(self, first: str) -> tuple[list[Blob], str | None]:
        """List every file of the commits just before the plan's, and say what that leaves out."""
        commits = objects.commits(self.bare, "--skip=1", f"--max-count={BEFORE_THE_PLAN + 1}", first)
        if not commits:
            return [], None
        blobs, lacks_some = objects.files_of(self.bare, commits[:BEFORE_THE_PLAN])
        if lacks_some:
            return blobs, "Git history before the plan, whose files this partial clone does not have."
        if len(commits) > BEFORE_THE_PLAN:
            return blobs, f"Git history more than {BEFORE_THE_PLAN:,} commits before the plan."
        return blobs, None

    def _may_have_lost_a_record(self) -> bool:
        """Tell whether any object at all, in history or not, could be a record that is gone.

        Every commit of a long ledger lists all its records, so walking them takes quadratic time. If the repository
        holds no such object, that walk has nothing to find. `benchmarks/shortcuts.py` shows what this saves.
        """
        if sealed.is_partial(self.bare):
            return True
        sizes = {blob: size for blob, size in objects.record_sizes(self.bare).items() if blob not in self._present}
        if sum(sizes.values()) > limits.DOCUMENT_BYTES.most:
            return True
        other_roots = set()
        for blob, data in objects.contents(self.bare, sizes).items():
            parents = _parents(data)
            if parents == []:
                other_roots.add(blob)
            elif parents and any(parent in self.contents for parent in parents):
                return True
        return bool(other_roots and other_roots - self._kept_elsewhere())

    def _gone(self, additions: list[Addition]) -> list[tuple[str, str]]:
        """Give the path and hash of this ledger's absent records, then of the ledgers that it replaced.

        `additions` are oldest first.
        """
        arrivals = self._arrivals(additions)
        absent = [(order, addition) for order, addition in enumerate(additions) if addition.blob not in self._present]
        absent.sort(key=lambda pair: pair[1].name.partition("-")[0].zfill(9))  # by number, so that parents come first
        texts = self._texts({addition.blob for _, addition in absent})
        in_this_ledger = set(self.contents)
        removed = {}
        replaced = {}
        for order, addition in absent:
            name = RECORD_NAME.fullmatch(addition.name)
            if not name:
                continue
            kind, short_hash = name.groups()
            if addition.blob not in texts:  # a partial clone has only the name
                is_here = any(hash_.startswith(short_hash) for hash_ in self.contents)
                if not is_here and addition.study in arrivals:
                    replaced[addition.blob] = addition.path, short_hash
                continue
            hash_ = sha256(texts[addition.blob])
            if not hash_.startswith(short_hash):
                continue
            if in_this_ledger.intersection(_parents(texts[addition.blob]) or []):
                in_this_ledger.add(hash_)
                removed[hash_] = addition.path, hash_
            elif kind == "plan" and order < arrivals.get(addition.study, 0):
                replaced[addition.blob] = addition.path, hash_
        moved = self._kept_elsewhere() if replaced else set()
        return [*removed.values(), *(record for blob, record in replaced.items() if blob not in moved)]

    def _arrivals(self, additions: list[Addition]) -> dict[str, int]:
        """For each folder that this ledger has been in, give the place in `additions` at which it arrived."""
        arrivals: dict[str, int] = {}
        for order, addition in enumerate(additions):
            if addition.blob in self._roots:
                arrivals.setdefault(addition.study, order)
        arrivals[self.prefix] = len(additions)  # in its present folder, any other plan counts
        return arrivals

    def _texts(self, blobs: set[str]) -> dict[str, bytes]:
        if not blobs:
            return {}
        return objects.contents(self.bare, objects.record_sizes(self.bare, blobs))

    def _kept_elsewhere(self) -> set[str]:
        """An earlier study may have moved to another folder."""
        return objects.outside(self.bare, f"{self.prefix}{FOLDER}")

    def _early(self, before: list[Blob]) -> list[str]:
        """List the recorded data and results that commits before the plan's already hold."""
        digests: list[tuple[str, Digest]] = []
        for entry in self.entries:
            digests += [(path, digest) for path, digest in entry.record.digests().items() if digest.size]
        sizes = {digest.size for _, digest in digests}
        hashes = {digest.sha256 for _, digest in digests}
        by_name = {path.rpartition("/")[2]: digest for path, digest in digests}
        early = []
        for blob in before:
            namesake = by_name.get(blob.path.rpartition("/")[2])
            if blob.size in sizes or _may_differ_in_line_ends(blob.size, namesake):
                limits.TABLE_BYTES.check(blob.size, blob.path)
                data = git.sealed(self.bare, "cat-file", "blob", blob.name)
                if sha256(data) in hashes or sha256(data.replace(b"\n", b"\r\n")) in hashes:
                    early.append(blob.path)
        return early


def _parents(data: bytes) -> list[str] | None:
    """Give the hashes that a record follows, or None if this is no record."""
    listed = _PARENTS.search(data)
    if not listed:
        return None
    return re.findall("[0-9a-f]{64}", listed[1].decode(errors="replace"))


def _may_differ_in_line_ends(size: int, digest: Digest | None) -> bool:
    """With core.autocrlf, git holds a text file shorter than the one that was hashed."""
    return digest is not None and size < digest.size <= 2 * size


def left_out_of_checkout(study: Path) -> list[str]:
    """List the ledger's files that HEAD has, and that a sparse checkout does not put in the study's folder."""
    try:
        if not sealed.is_sparse(study):
            return []
        with sealed.repository(study) as (bare, prefix):
            listing = git.sealed(bare, "ls-tree", "-rz", "--name-only", f"HEAD:{prefix}{FOLDER}")
    except (LedgerError, OSError):
        return []
    paths = (f"{FOLDER}/{os.fsdecode(name)}" for name in listing.split(b"\0") if name)
    return [path for path in paths if not (study / path).exists()]
