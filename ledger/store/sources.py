"""Where a study's files are read from: a folder or a zip. Neither follows a link out of the study."""

import errno
import io
import os
import re
import stat
import zipfile
import zlib
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from ledger import limits
from ledger.errors import InputError, LedgerError
from ledger.limits import Limit

_A_RECORD = re.compile(r"((?:.*/)?)records/\d+-[a-z]+-[0-9a-f]{8}[^/]*\.yaml")
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\r?\noid sha256:[0-9a-f]{64}\r?\nsize \d+\s*")


class NotFetchedError(LedgerError):
    """The file is not here, only Git LFS's pointer to it. That says nothing of the study."""


def fetched(data: bytes, path: str) -> bytes:
    if _LFS_POINTER.fullmatch(data):
        raise NotFetchedError(f"{path} is only a pointer to a file in Git LFS. Fetch it with `git lfs pull`.")
    return data


class UnreadableError(InputError):
    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"{path} {problem}. Replace it with the file itself.")
        self.problem = problem


class Source(Protocol):
    def names(self, folder: str) -> list[str]:
        """What stands directly in a folder of the study; '' is its top."""

    def read(self, path: str, limit: Limit) -> bytes | None:
        """None if there is no such file."""


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._folders: dict[str, str] = {}

    def _inside(self, path: str) -> str:
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.root):
            raise UnreadableError(path, "is a link out of the study, and was not followed")
        return str(real)

    def names(self, folder: str) -> list[str]:
        try:
            with os.scandir(self._inside(folder)) as entries:
                return sorted(entry.name for entry in entries)
        except (FileNotFoundError, NotADirectoryError):
            return []

    def read(self, path: str, limit: Limit) -> bytes | None:
        folder, _, name = path.rpartition("/")
        if folder not in self._folders:
            self._folders[folder] = self._inside(folder)
        real = f"{self._folders[folder]}/{name}"
        try:
            if stat.S_ISLNK((status := os.lstat(real)).st_mode):
                status = os.lstat(real := self._inside(path))
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError(path, "is not a plain file")
            limit.check(status.st_size, path)
            with open(real, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each of 100,000 records is slow)
                return fetched(file.readall(), path)
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR):
                return None
            raise


class Upload(Struct, frozen=True):
    """A file that is only in memory."""

    name: str
    data: bytes


class Archive:
    """A zip, read in place."""

    def __init__(self, file: Path | Upload, what_else: str = "Zip it again.") -> None:
        size = file.stat().st_size if isinstance(file, Path) else len(file.data)
        try:
            self.zip = zipfile.ZipFile(file if isinstance(file, Path) else io.BytesIO(file.data))
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(f"{file.name} is not a whole zip. {what_else}") from error
        members = [
            each for each in self.zip.infolist() if not each.is_dir() and not each.filename.startswith("__MACOSX/")
        ]
        limits.BUNDLE_FILES.check(len(members), file.name)
        limits.check_unpacked(size, sum(each.file_size for each in members), limits.BUNDLE_BYTES, file.name)
        self.members = {each.filename.replace("\\", "/"): each for each in members}
        if len(self.members) < len(members):
            raise InputError(
                f"{file.name} holds two files of one name, and programs differ on which they show. Ask for a new one."
            )
        self.top = ""

    @property
    def studies(self) -> set[str]:
        """The folders that have records."""
        return {match[1] for name in self.members if (match := _A_RECORD.fullmatch(name))}

    def names(self, folder: str) -> list[str]:
        parts = (name.rpartition("/") for name in self.members)
        return sorted(name for parent, _, name in parts if parent == (self.top + folder).rstrip("/"))

    def read(self, path: str, limit: Limit) -> bytes | None:
        if (member := self.members.get(self.top + path)) is None:
            return None
        if stat.S_ISLNK(member.external_attr >> 16):
            raise UnreadableError(path, "is a link, and was not followed")
        limit.check(member.file_size, path)
        try:
            with self.zip.open(member) as file:
                return fetched(file.read(member.file_size + 1), path)  # never more than it declares
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
            raise UnreadableError(path, f"cannot be unpacked ({error})") from error


class Bundle(Archive):
    """The study may be at its top or in one folder."""

    def __init__(self, file: Path | Upload) -> None:
        super().__init__(file, "Give a study's folder or a zip of one. To check a report, give it with --report.")
        if len(tops := self.studies) > 1:
            raise InputError(f"{file.name} holds {len(tops)} studies. Unpack it, and verify each folder.")
        self.top = next(iter(tops), "")
