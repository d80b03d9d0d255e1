"""What git says of the files in a study's folder. Outside a repository, it says nothing."""

import os
from collections.abc import Iterable
from pathlib import Path

from ledger.store import git


def _paths(study: Path, *arguments: str) -> list[str]:
    try:
        listing = git.own(study, *arguments)
    except (git.GitError, git.NoGitError):
        return []
    return [os.fsdecode(path) for path in listing.split(b"\0") if path]


def _line(study: Path, *arguments: str) -> str:
    return "".join(_paths(study, *arguments)).rstrip("\n")


def tracked(study: Path) -> list[str]:
    return _paths(study, "ls-files", "-z", "--recurse-submodules")


def tracked_around(study: Path) -> list[str]:
    """List the files in the rest of its repository, each as a path from the study."""
    top = _line(study, "rev-parse", "--show-cdup")
    if not top:
        return []
    return [path for path in _paths(study, "ls-files", "-z", "--", top) if path.startswith("../")]


def untracked(study: Path, apart_from: Iterable[str]) -> list[str]:
    """List those that git does not ignore. It need not look into the folders `apart_from`, which may be large."""
    prefix = _line(study, "rev-parse", "--show-prefix")  # git's patterns start at the top of the repository
    skipped = [f"--exclude=/{prefix}{path}" for path in apart_from]
    return _paths(study, "ls-files", "-z", "--others", "--exclude-standard", *skipped)


def ignored(study: Path) -> list[str]:
    """List files, and whole folders with a slash at the end."""
    return _paths(study, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def commit(study: Path) -> str | None:
    return _line(study, "rev-parse", "--verify", "--quiet", "HEAD") or None


def changed_since_added(study: Path, path: str) -> list[str]:
    """List the tracked files that are not as they were in the commit that added one file."""
    added = _line(study, "rev-list", "--max-count=1", "HEAD", "--", path)
    if not added:
        return []
    return _paths(study, "diff", "--name-only", "--no-renames", "--relative", "-z", added, "--")
