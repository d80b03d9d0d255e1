"""Appending: one lock, files before the record that names them, and one commit of just those paths.

The record's file appears atomically and last, so a crash leaves the ledger as it was or with the whole
record. The next append then commits what was left uncommitted.
"""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ledger import limits
from ledger.decide import draft
from ledger.errors import InputError, LedgerError
from ledger.model.chain import Entry, Ledger
from ledger.model.hashes import sha256, short_hash
from ledger.model.records import Record, Registration
from ledger.store import files, git, record_files
from ledger.store.reading import FOLDER, file_path

ATTRIBUTES = f"{FOLDER}/.gitattributes"
_NO_CONVERSION = b"* -text -filter -ident -working-tree-encoding\n"
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_PATIENCE = 600  # seconds to wait for another append
_GRACE = 2.0  # seconds to wait for a git that may still be running
_LONGEST_APPEND = 60  # seconds; a lock that was made later than this after the journal is not that append's
_NEUTRAL_IDENTITY = {"user.name": "study-ledger", "user.email": "study-ledger@example.invalid"}
_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
_NEW_IN_STATUS = re.compile(
    rb"""
    (?:^|(?<=\0))
    (?:\?\?|!!|A.|\ A)\           # untracked, ignored, or added to the index
    (?:[^\0]*/)?                  # the study's folder in the repository
    (records/[^\0]*)\0
    """,
    re.VERBOSE,
)
_WRITTEN_BY_AN_APPEND = re.compile(rf"/({re.escape(files.PARTIAL)}\w+|[0-9a-f]{{64}}\.\w+)$")


class NotReadyError(InputError):
    """The repository is in a state in which nothing may be committed."""


def init_repository(folder: Path) -> None:
    """Make a repository, unless the folder is in one already."""
    try:
        git.own(folder, "rev-parse", "--show-toplevel")
    except git.GitError as error:
        if "not a git repository" not in str(error):
            raise InputError(f"The ledger is kept in git, but git says: {error}") from error
        git.own(folder, "init", "--quiet")


@contextmanager
def locked(study: Path) -> Iterator["Appender"]:
    try:
        git_folder = Path(os.fsdecode(git.own(study, "rev-parse", "--absolute-git-dir").rstrip(b"\n")))
    except git.GitError as error:
        remedy = "\nRun `git init` in the study's folder." if "not a git repository" in str(error) else ""
        raise InputError(f"The ledger is kept in git, but git says: {error}{remedy}") from error
    try:
        with FileLock(git_folder / "ledger-lock", timeout=_PATIENCE):
            yield Appender(study, git_folder)
    except Timeout as error:
        raise LedgerError(
            "Another ledger command has been writing for ten minutes. Let it finish, or end it."
        ) from error


def _files_of(ledger: Ledger, record: Record, stored: Mapping[str, bytes]) -> tuple[Entry[Record], dict[str, bytes]]:
    """Give a new record's entry, and every file that it needs by path, with its own last."""
    data = record_files.encode(record)
    limits.YAML_BYTES.check(len(data), f"This {record.kind}")
    limits.RECORDS.check(len(ledger.entries) + 1, "The ledger")
    record_files.decode(data, f"This {record.kind}")  # nothing is written that could not be read back
    number = max((entry.number for entry in ledger.entries), default=0) + 1
    hash_ = sha256(data)
    entry = Entry(f"{number:04}-{record.kind}-{short_hash(hash_)}.yaml", hash_, record)
    contents = {file_path(name): content for name, content in stored.items()}
    return entry, {ATTRIBUTES: _NO_CONVERSION, **contents, _path_of(entry): data}


def _path_of(entry: Entry[Record]) -> str:
    return f"{FOLDER}/{entry.name}"


def _paths_of(ledger: Ledger) -> set[str]:
    paths = {ATTRIBUTES}
    for entry in ledger.entries:
        paths.add(_path_of(entry))
        paths.update(map(file_path, [*entry.record.files(), *entry.record.detachable()]))
    return paths


class Appender:
    """Writes and commits records. It is made by `locked`, and is good only while the lock is held."""

    def __init__(self, study: Path, git_folder: Path) -> None:
        self.study = study
        self.git_folder = git_folder

    def require_branch(self) -> str:
        """Give the branch that a record would be committed to, if git is ready for one."""
        for marker, action in _UNDER_WAY.items():
            if (self.git_folder / marker).exists():
                raise NotReadyError(f"A git {action} is under way. Finish it, or run `git {action} --abort`.")
        try:
            return os.fsdecode(git.own(self.study, "symbolic-ref", "--quiet", "HEAD").strip())
        except git.GitError as error:
            raise NotReadyError(
                "HEAD is detached, where a record could be lost. Run `git switch BRANCH` first."
            ) from error

    @property
    def _journal(self) -> Path:
        """This file lists the paths of the append under way. If it is there at the start, an earlier append died."""
        return self.git_folder / "ledger-append"

    def append(self, ledger: Ledger, record: Record, stored: Mapping[str, bytes]) -> Entry[Record]:
        """Write a record and commit it, or leave the ledger as it was."""
        entry, contents = _files_of(ledger, record, stored)
        self.finish_earlier(ledger)
        new_paths = [path for path in contents if not (self.study / path).exists()]
        try:
            self._write(contents)
            message = f"ledger: {record.kind} {short_hash(entry.hash)}\n\nsha256 {entry.hash}"
            self._commit([*contents, *self._draft([entry])], message)
        except (OSError, git.GitError) as error:
            if isinstance(error, git.KilledError):
                self._break_stale_locks()
            if not self._is_committed(_path_of(entry)):
                self._remove(new_paths)
                self._journal.unlink(missing_ok=True)
                raise LedgerError(
                    f"The {record.kind} could not be written, and the ledger is as it was: {error}"
                ) from error
        self._journal.unlink(missing_ok=True)
        return entry

    def append_uncommitted(self, ledger: Ledger, record: Record, stored: Mapping[str, bytes]) -> Entry[Record]:
        """Write a record that must not be lost while git cannot take it. The next append commits it."""
        entry, contents = _files_of(ledger, record, stored)
        self._write(contents)
        self._journal.unlink()
        return entry

    def _write(self, contents: Mapping[str, bytes]) -> None:
        self._journal.touch()
        for path, data in contents.items():
            if not (self.study / path).exists():
                files.write(self.study / path, data, durable=True)

    def finish_earlier(self, ledger: Ledger) -> None:
        """Commit the records that a crash left uncommitted, and clear away what it left unfinished."""
        has_crashed = self._journal.exists()
        if has_crashed:
            self._break_stale_locks()
        status = git.own(self.study, *_STATUS, "--", FOLDER)
        new_paths = set(map(os.fsdecode, _NEW_IN_STATUS.findall(status)))
        if not new_paths:
            return
        ledger_paths = _paths_of(ledger)
        unfinished = [path for path in new_paths - ledger_paths if _WRITTEN_BY_AN_APPEND.search(path)]
        if has_crashed and unfinished:
            self._remove(unfinished)
        uncommitted = [entry for entry in ledger.entries if _path_of(entry) in new_paths]
        if uncommitted:
            last = uncommitted[-1]
            paths = [*sorted(new_paths & ledger_paths), *self._draft(uncommitted)]
            self._commit(paths, f"ledger: {last.record.kind} {short_hash(last.hash)}, left uncommitted")
            self._journal.unlink()

    def _draft(self, entries: list[Entry[Record]]) -> list[str]:
        """plan.yaml is committed with the record that registers it."""
        registers = any(isinstance(entry.record, Registration) for entry in entries)
        if registers and (self.study / draft.FILE).exists():
            return [draft.FILE]
        return []

    def _commit(self, paths: list[str], message: str) -> None:
        self._journal.write_bytes(b"\0".join(map(os.fsencode, paths)))
        listed = [f"--pathspec-from-file={self._journal}", "--pathspec-file-nul"]
        options = ["-c", "core.safecrlf=false", "-c", "core.fsync=committed"]
        if any(path.endswith(".parquet") for path in paths):
            # Parquet is compressed already, and deflating it again takes three times as long.
            options += ["-c", "core.looseCompression=0"]
        self._run_patiently(*options, "-c", "core.sparseCheckout=false", "add", "--force", *listed)
        self._run_patiently(*options, *self._identity(), "commit", "--quiet", "--only", "--message", message, *listed)

    def _run_patiently(self, *arguments: str) -> None:
        """Run git, and again if it finds the index locked: a text editor's git may hold that for a moment."""
        deadline = time.monotonic() + _GRACE
        while True:
            try:
                git.own(self.study, *arguments)
                return
            except git.GitError as error:
                if "File exists" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _identity(self) -> list[str]:
        """Give options for a neutral name where git has none, so that it does not make one up from the host's."""
        configured = b""
        with suppress(git.GitError):
            configured = git.own(self.study, "config", "--get-regexp", r"^user\.(name|email)$", ".")
        options = []
        for key, value in _NEUTRAL_IDENTITY.items():
            if key.encode() not in configured:
                options += ["-c", f"{key}={value}"]
        return options

    def _is_committed(self, path: str) -> bool:
        try:
            git.own(self.study, "cat-file", "-e", f"HEAD:./{path}")
        except git.GitError:
            return False
        return True

    def _remove(self, paths: list[str]) -> None:
        for path in reversed(paths):  # the record first, so that it never lacks its files
            (self.study / path).unlink(missing_ok=True)
        with suppress(git.GitError):
            git.own(self.study, "update-index", "--force-remove", "--", *paths)

    def _break_stale_locks(self) -> None:
        """Remove the locks of the git that died with the last append: those made just after its journal."""
        began = self._journal.stat().st_mtime
        branch_lock = git.own(self.study, "rev-parse", "--git-path", f"{self.require_branch()}.lock").strip()
        locks = [self.git_folder / "index.lock", self.git_folder / "HEAD.lock", self.study / os.fsdecode(branch_lock)]
        deadline = time.monotonic() + _GRACE
        while any(lock.exists() for lock in locks) and time.monotonic() < deadline:
            time.sleep(0.05)
        for lock in locks:
            with suppress(FileNotFoundError):
                if 0 <= lock.stat().st_mtime - began < _LONGEST_APPEND:
                    lock.unlink()
