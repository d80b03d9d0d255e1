"""A folder that holds only an analysis's code and data, for `run --clean` and `replay`."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ledger.analysis import commands, file_kinds
from ledger.errors import InputError
from ledger.store import datafiles
from ledger.study.runs import programs


@contextmanager
def folder_with(
    code: Mapping[str, bytes], data: Collection[str], outputs: Collection[str], home: Path, without: Collection[Path]
) -> Iterator[Path]:
    """The data are copied from `home`, less the files `without`. There is a place for each output."""
    paths = [*code, *data, *outputs]
    with tempfile.TemporaryDirectory(prefix="ledger-scratch-", ignore_cleanup_errors=True) as scratch:
        # Deep enough that a path such as ../data/x.csv still ends inside the scratch folder.
        folder = Path(scratch, *["study"] * (1 + max(path.split("/").count("..") for path in paths)))
        folder.mkdir(parents=True)
        try:
            for path in data:
                _copy(home / path, place(folder, path), without)
        except OSError as error:
            raise InputError(
                f"The data could not be copied to a scratch folder: {error}. "
                "If there is no room, set TMPDIR to a folder on a larger disk."
            ) from error
        for path, text in code.items():  # after the data, so that a pipeline takes nothing among them for up to date
            place(folder, path).write_bytes(text)
            place(folder, path).chmod(0o700)
        for path in outputs:
            place(folder, path)
        yield folder


def place(folder: Path, path: str) -> Path:
    """Where a path from the study's folder lies. The folders above it are made."""
    own = Path(os.path.normpath(folder / path))
    own.parent.mkdir(parents=True, exist_ok=True)
    return own


def _copy(source: Path, target: Path, without: Collection[Path]) -> None:
    if not source.is_dir():
        _copy_file(source, target)
        return
    target.mkdir(exist_ok=True)
    for member in datafiles.data_in(source, without):
        _copy_file(Path(member.path), place(target, member.name))


def _copy_file(source: Path, target: Path) -> None:
    shutil.copyfile(source, target)
    status = source.stat()
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def moved(command: str, root: Path) -> str:
    """The command for a scratch folder. It names the study's own only for an installed program, as in .venv/."""

    def moved_word(found: re.Match[str]) -> str:
        word = "".join(commands.words(found[0]))
        is_installed = programs.name_of(word) or Path(word).parent.name in ("bin", "Scripts")
        if "/" in word and is_installed and (root / word).is_file() and not file_kinds.is_source(word):
            return shlex.quote(str(root / word))
        return re.sub(rf"{re.escape(str(root))}(?![\w.-])", ".", found[0])

    return re.sub(r"""(?:"[^"]*"|'[^']*'|[^\s"';&|])+""", moved_word, command)
