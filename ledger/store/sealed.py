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

from msgspec import Struct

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
    """There is none to read. The message says why, as the end of a sentence."""


class UnsafeHistoryError(LedgerError):
    """There is history, but to read it would lead outside the repository. The message says why, and the remedy."""


class _GitFolders(Struct, frozen=True):
    """These are one folder, except in a worktree."""

    private: Path
    """It has HEAD."""
    common: Path
    """It has the objects and the branches."""


@contextmanager
def repository(study: Path) -> Iterator[tuple[Path, str]]:
    """Give the bare repository, and the study's folder as a prefix of paths in it."""
    if not study.is_dir():
        raise NoHistoryError(OF_A_BUNDLE)
    top = _top(study)
    folders = _git_folders(top)
    _refuse_links(folders.common / "objects")
    if (folders.common / "objects/info/alternates").exists():
        raise UnsafeHistoryError("the repository borrows objects from outside itself. Check a plain clone of it.")
    prefix = "".join(f"{part}/" for part in study.relative_to(top).parts)
    with tempfile.TemporaryDirectory(prefix="ledger-") as scratch:
        bare = Path(scratch)
        _borrow_objects(bare, folders.common)
        _copy_head(bare, folders)
        (bare / "config").write_text(_config(folders))
        yield bare, prefix


def _borrow_objects(bare: Path, common: Path) -> None:
    (bare / "objects/info").mkdir(parents=True)
    (bare / "objects/info/alternates").write_bytes(os.fsencode(common / "objects") + b"\n")
    if any((common / "objects/pack").glob("*.promisor")):
        (bare / _PARTIAL).touch()
    if shallow := _read(common, "shallow"):
        (bare / "shallow").write_bytes(shallow)


def _copy_head(bare: Path, folders: _GitFolders) -> None:
    (bare / "refs").mkdir()
    if _has_reftable(folders):
        _refuse_links(folders.private / "reftable")
        shutil.copytree(folders.private / "reftable", bare / "reftable")
        (bare / "HEAD").write_text("ref: refs/heads/.invalid\n")
    else:
        (bare / "HEAD").write_bytes(_head(folders) + b"\n")


def _config(folders: _GitFolders) -> str:
    """An extension is named only where it is used, since an older git refuses one that it does not know."""
    config = _CONFIG
    if re.search(rb"(?i)objectformat\s*=\s*sha256", _read(folders.common, "config")):
        config += "objectFormat = sha256\n"
    if _has_reftable(folders):
        config += "refStorage = reftable\n"
    return config


def _has_reftable(folders: _GitFolders) -> bool:
    return (folders.private / "reftable").is_dir() and folders.private == folders.common


def is_partial(bare: Path) -> bool:
    """Tell whether the repository was cloned with a filter, and so lacks some of its history's files."""
    return (bare / _PARTIAL).exists()


def is_sparse(study: Path) -> bool:
    folders = _git_folders(_top(study))
    settings = _read(folders.common, "config") + _read(folders.private, "config.worktree")
    return re.search(rb"(?i)sparsecheckout\s*=\s*true", settings) is not None


def _top(study: Path) -> Path:
    for folder in (study, *study.parents):
        if os.path.lexists(folder / ".git"):
            return folder
    raise NoHistoryError("the study is not in a git repository")


def _read(folder: Path, name: str) -> bytes:
    """Give nothing unless it is a plain file, reached through no link."""
    path = folder / name
    if Path(os.path.realpath(path)) != path or not path.is_file():
        return b""
    limits.DOCUMENT_BYTES.check(path.stat().st_size, name)
    return path.read_bytes()


def _git_folders(top: Path) -> _GitFolders:
    """Where .git only points to a folder, follow it if the study is a submodule or a worktree of that repository."""
    dot_git = top / ".git"
    if dot_git.is_dir() and not dot_git.is_symlink():
        return _GitFolders(dot_git, dot_git)
    pointer = _read(top, ".git").removeprefix(b"gitdir:").strip().replace(b"\0", b"")
    target = (top / os.fsdecode(pointer)).resolve()
    if any(target.is_relative_to(folder / ".git/modules") for folder in top.parents):
        return _GitFolders(target, target)
    if target.parent.name == "worktrees":
        pointer_back = os.fsdecode(_read(target, "gitdir").strip())
        if (target / pointer_back).resolve() == dot_git:
            return _GitFolders(target, target.parent.parent)
    if not target.exists():  # a worktree or submodule that was copied away from its owner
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


def _head(folders: _GitFolders) -> bytes:
    """Give the commit that HEAD names."""
    head = _read(folders.private, "HEAD").strip()
    branch = re.fullmatch(rb"ref: (refs/[^\0\n]+)", head)
    if branch:
        head = _commit_of(branch[1], folders.common)
    if re.fullmatch(rb"[0-9a-f]{40}|[0-9a-f]{64}", head):
        return head
    has_objects = any((folders.common / "objects").glob("*/*"))
    has_committed = not branch or any((folders.common / "logs").glob("*"))
    if has_objects and has_committed:
        raise UnsafeHistoryError("the repository's HEAD names no commit. Check a fresh clone of it.")
    raise NoHistoryError("the repository has no commits")


def _commit_of(branch: bytes, common: Path) -> bytes:
    if loose := _read(common, os.fsdecode(branch)).strip():
        return loose
    packed = re.search(rb"(?m)^([0-9a-f]+) " + re.escape(branch) + rb"\r?$", _read(common, "packed-refs"))
    return packed[1] if packed else b""
