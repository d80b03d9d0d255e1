"""Hashing the data, which are never copied into the ledger."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ledger.model.hashes import sha256
from ledger.model.records import Digest

# What Windows, Office, macOS and Python leave in a folder that they have only shown, opened or packed.
_LITTER_FILE = r"(?:eh)?thumbs\.db|desktop\.ini|~\$[^/]*|icon\r"
_LITTER_FOLDER = r"__macosx|__pycache__|\$recycle\.bin"
_LITTER = re.compile(rf"(?i)(?:^|/)(?:(?:{_LITTER_FILE})$|(?:{_LITTER_FOLDER})/)")
_HIDDEN_DATA = re.compile(r"(?i)(?:\.[^_~].*)?\.(?:rdata|rda|rds|csv|tsv|dta|sav|xlsx|parquet)")
_CHUNK = 2**18
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class Member(Struct, frozen=True):
    """A file in a folder of data."""

    name: str
    """Its path within the folder."""
    path: str
    is_in_format_1: bool
    """Format 1 hashed nothing hidden, and followed no link to a folder."""


class _Hashed(Struct, frozen=True):
    member: Member
    hash: str
    size: int


def members(folder: Path) -> Iterator[Member]:
    """Yield its files at any depth, with its litter. Of hidden files, yield only those whose suffix is of data."""
    waiting = [("", str(folder), {os.path.realpath(folder)}, False)]
    while waiting:
        prefix, path, ancestors, is_linked = waiting.pop()
        with os.scandir(path) as entries:
            for entry in entries:
                name = prefix + entry.name
                is_hidden = entry.name.startswith(".")
                if entry.is_file():
                    if not is_hidden or _HIDDEN_DATA.fullmatch(entry.name):
                        yield Member(name, entry.path, is_in_format_1=not (is_hidden or is_linked))
                elif entry.is_dir() and not is_hidden:
                    real_path = os.path.realpath(entry)
                    if real_path not in ancestors:  # a link may lead back up
                        waiting.append(
                            (f"{name}/", real_path, {*ancestors, real_path}, is_linked or entry.is_symlink())
                        )


def data_in(folder: Path, without: Collection[Path] = ()) -> list[Member]:
    """List the members that a folder's hash covers."""
    return [member for member in _members_without(folder, without) if not is_litter(member.name)]


def _members_without(folder: Path, without: Collection[Path]) -> Iterator[Member]:
    real_paths = {os.path.realpath(path) for path in without}
    # Resolving every member's path would be slow, so it is done only for those with one of these names.
    names = {path.name for path in without} | {Path(path).name for path in real_paths}
    for member in members(folder):
        if member.name.rpartition("/")[2] not in names or os.path.realpath(member.path) not in real_paths:
            yield member


def digest(path: Path, without: Collection[Path] = (), of_format_1: Collection[Digest] = ()) -> Digest:
    """Hash a file or a folder. A folder's hash is that of a listing like sha256sum's, with accents composed.

    Format 1 hashed other members, under their names as the disk spelt them. If such a hash of the folder is among
    `of_format_1`, it is the answer.
    """
    if not path.is_dir():
        hash_, size = _hash_and_size(str(path))
        return Digest(sha256=hash_, size=size)
    files = [_Hashed(member, *_hash_and_size(member.path)) for member in _members_without(path, without)]
    if of_format_1:
        for candidate in _digests_in_format_1(files):
            if candidate in of_format_1:
                return candidate
    return _digest_of_listing(_without_litter(files), "NFC")


def _digests_in_format_1(files: list[_Hashed]) -> Iterator[Digest]:
    """Yield each hash that format 1 may have given this folder, before litter came or a copy respelt its names."""
    covered = [file for file in files if file.member.is_in_format_1]
    for chosen in (covered, _without_litter(covered)):
        for form in (None, "NFC", "NFD"):
            yield _digest_of_listing(chosen, form)


def _without_litter(files: list[_Hashed]) -> list[_Hashed]:
    return [file for file in files if not is_litter(file.member.name)]


def _hash_and_size(path: str) -> tuple[str, int]:
    """This makes no file object, which would take longer than a small file takes to hash."""
    hash_ = hashlib.sha256()
    size = 0
    descriptor = os.open(path, _READ)
    try:
        while chunk := os.read(descriptor, _CHUNK):
            hash_.update(chunk)
            size += len(chunk)
    finally:
        os.close(descriptor)
    return hash_.hexdigest(), size


def _digest_of_listing(files: list[_Hashed], form: Literal["NFC", "NFD"] | None) -> Digest:
    lines = [(file.member.name, file.hash) for file in files]
    if form:
        lines = [(unicodedata.normalize(form, name), hash_) for name, hash_ in lines]
    listing = "".join(f"{hash_}  {name}\n" for name, hash_ in sorted(lines))
    return Digest(sha256=sha256(os.fsencode(listing)), size=sum(file.size for file in files))


def is_litter(name: str) -> bool:
    return _LITTER.search(name) is not None


def holds_data(path: Path) -> bool:
    """An empty folder, kept ready for the data, holds none."""
    if path.is_dir():
        return not all(is_litter(member.name) for member in members(path))
    return path.is_file()
