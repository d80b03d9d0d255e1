"""A received repository's objects, seen through an empty bare repository of our own.

A repository's configuration can name commands to run, so git is never started inside the received one.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ledger import limits
from ledger.errors import LedgerError

_CONFIG = """\
[core]
bare = true
repositoryformatversion = 1
commitGraph = false
multiPackIndex = false
[extensions]
"""
_PARTIAL = "partial"  # a file of ours, that marks the repository as one that may lack objects

OF_A_BUNDLE = "a bundle has none"


class NoHistoryError(LedgerError):
    """There is none to read. Says why, as the end of a sentence."""


class UnsafeHistoryError(LedgerError):
    """There is history, but to read it would lead outside the repository. Says why, and what would mend that."""


@contextmanager
def repository(study: Path) -> Iterator[tuple[Path, str]]:
    """The bare repository, and the study's folder as a prefix of paths in it."""
    if not study.is_dir():
        raise NoHistoryError(OF_A_BUNDLE)
    top = _top(study)
    own, common = _git_folders(top)
    _refuse_links(common / "objects")
    if (common / "objects/info/alternates").exists():
        raise UnsafeHistoryError("the repository borrows objects from outside itself. Check a plain clone of it.")
    long_hashes = re.search(rb"(?i)objectformat\s*=\s*sha256", _read(common, "config"))
    with tempfile.TemporaryDirectory(prefix="ledger-") as scratch:
        bare = Path(scratch)
        (bare / "objects/info").mkdir(parents=True)
        (bare / "refs").mkdir()
        (bare / "objects/info/alternates").write_bytes(os.fsencode(common / "objects") + b"\n")
        config = _CONFIG + ("objectFormat = sha256\n" if long_hashes else "")  # a git before 2.29 knows no such key
        if any((common / "objects/pack").glob("*.promisor")):
            (bare / _PARTIAL).touch()
        if (own / "reftable").is_dir() and own == common:
            _refuse_links(own / "reftable")
            shutil.copytree(own / "reftable", bare / "reftable")
            config += "refStorage = reftable\n"
            (bare / "HEAD").write_text("ref: refs/heads/.invalid\n")
        else:
            (bare / "HEAD").write_bytes(_head(own, common) + b"\n")
        (bare / "config").write_text(config)
        if shallow := _read(common, "shallow"):
            (bare / "shallow").write_bytes(shallow)
        yield bare, "".join(f"{part}/" for part in study.relative_to(top).parts)


def is_partial(bare: Path) -> bool:
    """Whether the repository was cloned with a filter, and so lacks some of its history's files."""
    return (bare / _PARTIAL).exists()


def is_sparse(study: Path) -> bool:
    own, common = _git_folders(_top(study))
    settings = _read(common, "config") + _read(own, "config.worktree")
    return re.search(rb"(?i)sparsecheckout\s*=\s*true", settings) is not None


def _top(study: Path) -> Path:
    for folder in (study, *study.parents):
        if os.path.lexists(folder / ".git"):
            return folder
    raise NoHistoryError("the study is not in a git repository")


def _read(folder: Path, name: str) -> bytes:
    """Empty unless it is a plain file, reached through no link."""
    path = folder / name
    if Path(os.path.realpath(path)) != path or not path.is_file():
        return b""
    limits.DOCUMENT_BYTES.check(path.stat().st_size, name)
    return path.read_bytes()


def _git_folders(top: Path) -> tuple[Path, Path]:
    """The folder with HEAD, and the one with the objects. A worktree or submodule must be known to its owner."""
    entry = top / ".git"
    if entry.is_dir() and not entry.is_symlink():
        return entry, entry
    own = (top / os.fsdecode(_read(top, ".git").removeprefix(b"gitdir:").strip().replace(b"\0", b""))).resolve()
    if any(own.is_relative_to(folder / ".git/modules") for folder in top.parents):
        return own, own
    if own.parent.name == "worktrees" and (own / os.fsdecode(_read(own, "gitdir").strip())).resolve() == entry:
        return own, own.parent.parent
    if not own.exists():  # a worktree or submodule that was copied away from its owner
        raise NoHistoryError(".git points to a folder that is not there")
    raise UnsafeHistoryError(".git points outside the study, and was not followed. Check a plain clone of it.")


def _refuse_links(folder: Path) -> None:
    if folder.is_symlink() or not folder.is_dir():
        raise UnsafeHistoryError("the repository has no objects of its own. Check a plain clone of it.")
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                _refuse_links(Path(entry.path))
            elif not entry.is_file(follow_symlinks=False):
                raise UnsafeHistoryError(
                    "the repository holds links, which were not followed. Check a plain clone of it."
                )


def _head(own: Path, common: Path) -> bytes:
    head = _read(own, "HEAD").strip()
    if branch := re.fullmatch(rb"ref: (refs/[^\0\n]+)", head):
        packed = re.search(rb"(?m)^([0-9a-f]+) " + re.escape(branch[1]) + rb"\r?$", _read(common, "packed-refs"))
        head = _read(common, os.fsdecode(branch[1])).strip() or (packed[1] if packed else b"")
    if re.fullmatch(rb"[0-9a-f]{40}|[0-9a-f]{64}", head):
        return head
    if any((common / "objects").glob("*/*")) and (not branch or any((common / "logs").glob("*"))):
        raise UnsafeHistoryError("the repository's HEAD names no commit. Check a fresh clone of it.")
    raise NoHistoryError("the repository has no commits")
