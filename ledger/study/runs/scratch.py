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

_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"';&|])+""")  # of a shell command, with any quotes
_FOLDERS_OF_PROGRAMS = ("bin", "Scripts")
_EXECUTABLE_BY_OWNER = 0o700


@contextmanager
def folder_with(
    code: Mapping[str, bytes], data: Collection[str], outputs: Collection[str], home: Path, without: Collection[Path]
) -> Iterator[Path]:
    """The data are copied from `home`, less the files `without`. The folders of the outputs are made."""
    # The folder is deep enough that a path such as ../data/x.csv still ends inside the temporary one.
    depth = 1 + max(path.split("/").count("..") for path in [*code, *data, *outputs])
    with tempfile.TemporaryDirectory(prefix="ledger-scratch-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary, *["study"] * depth)
        folder.mkdir(parents=True)
        _copy_data(data, home, folder, without)
        for path, text in code.items():  # after the data, so that a pipeline takes nothing among them for up to date
            script = make_place(folder, path)
            script.write_bytes(text)
            script.chmod(_EXECUTABLE_BY_OWNER)
        for path in outputs:
            make_place(folder, path)
        yield folder


def make_place(folder: Path, path: str) -> Path:
    """Say where a path from the study's folder lies in a scratch folder, and make the folders above it."""
    place = Path(os.path.normpath(folder / path))
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


def _copy_data(data: Collection[str], home: Path, folder: Path, without: Collection[Path]) -> None:
    try:
        for path in data:
            source = home / path
            target = make_place(folder, path)
            if source.is_dir():
                target.mkdir(exist_ok=True)
                for member in datafiles.data_in(source, without):
                    _copy_with_times(Path(member.path), make_place(target, member.name))
            else:
                _copy_with_times(source, target)
    except OSError as error:
        raise InputError(
            f"The data could not be copied to a scratch folder: {error}. "
            "If there is no room, set TMPDIR to a folder on a larger disk."
        ) from error


def _copy_with_times(source: Path, target: Path) -> None:
    shutil.copyfile(source, target)
    status = source.stat()
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def adapt_command(command: str, root: Path) -> str:
    """Make a command fit a scratch folder. It then names the study's own only for a program that is installed there.

    `.venv/bin/python /home/ann/study/fit.py` becomes `/home/ann/study/.venv/bin/python ./fit.py`.
    """
    return _WORD.sub(lambda word: _adapt_word(word[0], root), command)


def _adapt_word(as_typed: str, root: Path) -> str:
    unquoted = "".join(commands.words(as_typed))
    if _is_an_installed_program(unquoted, root):
        return shlex.quote(str(root / unquoted))
    the_whole_root = rf"{re.escape(str(root))}(?![\w.-])"  # /home/ann/study, but not /home/ann/study2
    return re.sub(the_whole_root, ".", as_typed)


def _is_an_installed_program(word: str, root: Path) -> bool:
    if "/" not in word or file_kinds.is_source(word):
        return False
    looks_like_a_program = programs.known_name(word) is not None or Path(word).parent.name in _FOLDERS_OF_PROGRAMS
    return looks_like_a_program and (root / word).is_file()
