"""The one place that runs git."""

import os
import signal
import subprocess
from pathlib import Path

from ledger.errors import InputError, LedgerError

# Git sets these for its hooks, where they would point every command at the wrong repository or index.
_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)


class GitError(LedgerError):
    """Git ran and said no."""


class KilledError(GitError):
    """Git died, and may have left its locks behind."""


def _run(arguments: list[str], cwd: Path, environment: dict[str, str], given: bytes) -> bytes:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=cwd,
            env=environment | {"LC_ALL": "C"},
            input=given,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError as error:
        raise InputError("git is not installed, or not on the PATH. Install git, and try again.") from error
    if done.returncode < 0:
        raise KilledError(f"git was stopped: {signal.strsignal(-done.returncode)}")
    if done.returncode:
        raise GitError((done.stderr or done.stdout).decode(errors="replace").strip())
    return done.stdout


def own(cwd: Path, *arguments: str, given: bytes = b"") -> bytes:
    """In the user's own repository, with their configuration and without their hooks."""
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    options = ["--literal-pathspecs", "--no-optional-locks", "-c", f"core.hooksPath={os.devnull}"]
    return _run([*options, *arguments], cwd, environment, given)


def sealed(repository: Path, *arguments: str, given: bytes = b"") -> bytes:
    """In a bare repository of our own making, with no configuration from anywhere else."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_DIR": str(repository)}
    return _run(list(arguments), repository, environment, given)
