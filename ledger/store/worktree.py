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


def tracked(study: Path) -> list[str]:
    return _paths(study, "ls-files", "-z", "--recurse-submodules")


def tracked_around(study: Path) -> list[str]:
    """In the rest of its repository, each as a path from the study."""
    top = "".join(_paths(study, "rev-parse", "--show-cdup")).strip()
    return [path for path in _paths(study, "ls-files", "-z", "--", top) if path.startswith("../")] if top else []


def untracked(study: Path, apart_from: Iterable[str]) -> list[str]:
    """Those that git does not ignore. It need not look into the folders `apart_from`, which may be large."""
    skipped = [f"--exclude={_prefix(study)}{path}" for path in apart_from]
    return _paths(study, "ls-files", "-z", "--others", "--exclude-standard", *skipped)


def _prefix(study: Path) -> str:
    """Git's patterns start at the top of the repository."""
    return "/" + "".join(_paths(study, "rev-parse", "--show-prefix")).rstrip("\n")


def ignored(study: Path) -> list[str]:
    """Files, and whole folders with a slash at the end."""
    return _paths(study, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def commit(study: Path) -> str | None:
    return "".join(_paths(study, "rev-parse", "--verify", "--quiet", "HEAD")).strip() or None


def changed_since_added(study: Path, path: str) -> list[str]:
    """The tracked files that are not as they were in the commit that added one file."""
    added = "".join(_paths(study, "rev-list", "--max-count=1", "HEAD", "--", path)).strip()
    return _paths(study, "diff", "--name-only", "--no-renames", "--relative", "-z", added, "--") if added else []
