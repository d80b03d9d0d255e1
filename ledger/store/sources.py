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
        """List what stands directly in a folder of the study; '' is its top."""

    def read(self, path: str, limit: Limit) -> bytes | None:
        """Give the file's content, or None if there is no such file."""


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
            status = os.lstat(real)
            if stat.S_ISLNK(status.st_mode):
                real = self._inside(path)
                status = os.lstat(real)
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


def _is_a_file(member: zipfile.ZipInfo) -> bool:
    return not member.is_dir() and not member.filename.startswith("__MACOSX/")


class Archive:
    """A zip, read in place."""

    def __init__(self, file: Path | Upload, remedy: str = "Zip it again.") -> None:
        content: Path | io.BytesIO
        if isinstance(file, Path):
            content = file
            size = file.stat().st_size
        else:
            content = io.BytesIO(file.data)
            size = len(file.data)
        try:
            self.zip = zipfile.ZipFile(content)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(f"{file.name} is not a whole zip. {remedy}") from error
        members = list(filter(_is_a_file, self.zip.infolist()))
        limits.BUNDLE_FILES.check(len(members), file.name)
        limits.check_unpacked(size, sum(member.file_size for member in members), limits.BUNDLE_BYTES, file.name)
        self.members = {member.filename.replace("\\", "/"): member for member in members}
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
    """A zip of one study, which may be at its top or in a folder."""

    def __init__(self, file: Path | Upload) -> None:
        super().__init__(file, "Give a study's folder or a zip of one. To check a report, give it with --report.")
        tops = self.studies
        if len(tops) > 1:
            raise InputError(f"{file.name} holds {len(tops)} studies. Unpack it, and verify each folder.")
        self.top = next(iter(tops), "")
