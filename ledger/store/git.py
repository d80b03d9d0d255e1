"""The one place that runs git."""

import os
import signal
import subprocess
from pathlib import Path

from ledger.errors import InputError, LedgerError

OLDEST = (2, 25)  # the first with --pathspec-from-file

# Git sets these for its hooks, where they would point every command at the wrong repository or index.
_INHERITED = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}


class GitError(LedgerError):
    """Git ran and said no."""


class KilledError(GitError):
    """Git died, and may have left its locks behind."""


class NoGitError(InputError):
    def __init__(self) -> None:
        super().__init__("git is not installed, or not on the PATH. Install git, and try again.")


def own(cwd: Path, *arguments: str) -> bytes:
    """Run git in the user's own repository, with their configuration and without their hooks."""
    try:
        from git import Git
    except ImportError as error:  # GitPython looks for git as it is imported
        raise NoGitError from error
    options = ["--literal-pathspecs", "--no-optional-locks", "-c", f"core.hooksPath={os.devnull}"]
    status, output, errors = Git(cwd).execute(
        ["git", *options, *arguments],
        with_extended_output=True,
        with_exceptions=False,
        stdout_as_string=False,
        strip_newline_in_stdout=False,
        env=_in_place_of_inherited(cwd),
    )
    if status:
        version = Git(cwd).version_info[:2]
        if version < OLDEST:
            raise InputError(f"git {dotted(version)} is too old. Install git {dotted(OLDEST)} or later.")
    return _output(status, output, errors)


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def _in_place_of_inherited(cwd: Path) -> dict[str, str]:
    """GitPython can set a variable but not remove one, so each of a hook's is pointed at this folder's repository."""
    inherited = _INHERITED & os.environ.keys()
    if not inherited:
        return {}
    top = next((folder for folder in (cwd, *cwd.parents) if (folder / ".git").exists()), cwd)
    git_folder = _named_in(top / ".git", otherwise=top / ".git")
    common = _named_in(git_folder / "commondir", otherwise=git_folder)
    places = {
        "GIT_DIR": git_folder,
        "GIT_WORK_TREE": top,
        "GIT_INDEX_FILE": git_folder / "index",
        "GIT_COMMON_DIR": common,
        "GIT_OBJECT_DIRECTORY": common / "objects",
    }
    if "GIT_DIR" in inherited:  # with that alone, git would take the current folder for the top
        inherited.add("GIT_WORK_TREE")
    return {name: str(places[name]) for name in inherited}


def _named_in(file: Path, otherwise: Path) -> Path:
    """A worktree's .git and its commondir are files that name a folder."""
    if not file.is_file():
        return otherwise
    return file.parent / os.fsdecode(file.read_bytes().removeprefix(b"gitdir:").strip())


def sealed(repository: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Run git in a bare repository of our own making, with no configuration from anywhere else.

    This starts git itself, since it must empty the environment, and GitPython always passes the caller's on.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": str(repository), "LC_ALL": "C"}
    environment |= dict.fromkeys(("HOME", "XDG_CONFIG_HOME"), str(repository))  # where git looks for the user's own
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=repository, env=environment, input=given, capture_output=True, check=False
        )
    except FileNotFoundError as error:
        raise NoGitError from error
    return _output(done.returncode, done.stdout, done.stderr.decode(errors="replace"))


def _output(status: int, output: bytes, errors: str) -> bytes:
    if status < 0:
        raise KilledError(f"git was stopped: {signal.strsignal(-status)}")
    if status:
        raise GitError((errors or output.decode(errors="replace")).strip())
    return output
