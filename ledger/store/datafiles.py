"""Hashing the data, which are never copied into the ledger."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from ledger.model.records import Digest, sha256

# What Windows, Office, macOS and Python leave in a folder that they have only shown, opened or packed.
_LITTER = re.compile(
    r"(?i)(?:^|/)(?:(?:(?:eh)?thumbs\.db|desktop\.ini|~\$[^/]*|icon\r)$|(?:__macosx|__pycache__|\$recycle\.bin)/)"
)
_HIDDEN_DATA = re.compile(r"(?i)(?:\.[^_~].*)?\.(?:rdata|rda|rds|csv|tsv|dta|sav|xlsx|parquet)")
_CHUNK = 2**18
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class Member(NamedTuple):
    """A file in a folder of data."""

    name: str
    """Its path within the folder."""
    path: str
    is_in_format_1: bool
    """Format 1 hashed nothing hidden, and followed no link to a folder."""


def members(folder: Path) -> Iterator[Member]:
    """Its files at any depth, with its litter. Of hidden files, only those that are data by their suffix."""
    waiting = [("", str(folder), {os.path.realpath(folder)}, False)]
    while waiting:
        prefix, path, ancestors, is_linked = waiting.pop()
        with os.scandir(path) as entries:
            for entry in entries:
                is_hidden = entry.name.startswith(".")
                if entry.is_file():
                    if not is_hidden or _HIDDEN_DATA.fullmatch(entry.name):
                        yield Member(prefix + entry.name, entry.path, not (is_hidden or is_linked))
                elif entry.is_dir() and not is_hidden and (real := os.path.realpath(entry)) not in ancestors:
                    waiting.append(
                        (f"{prefix}{entry.name}/", real, {*ancestors, real}, is_linked or entry.is_symlink())
                    )


def data_in(folder: Path, without: Collection[Path] = ()) -> list[Member]:
    """The members that a folder's hash covers."""
    return [member for member in _members_without(folder, without) if not is_litter(member.name)]


def _members_without(folder: Path, without: Collection[Path]) -> list[Member]:
    left_out = {os.path.realpath(path) for path in without}
    names = {path.name for path in without} | {Path(path).name for path in left_out}
    return [
        member
        for member in members(folder)
        if member.name.rpartition("/")[2] not in names or os.path.realpath(member.path) not in left_out
    ]


def digest(path: Path, without: Collection[Path] = (), of_format_1: Collection[Digest] = ()) -> Digest:
    """A folder's hash is that of a listing like sha256sum's, of its data files with their accents composed.

    Format 1 hashed other members, under their names as the disk spelt them. If such a hash of the folder is among
    `of_format_1`, it is the answer.
    """
    if not path.is_dir():
        hash_, size = _hash_and_size(str(path))
        return Digest(sha256=hash_, size=size)
    hashed = {member: _hash_and_size(member.path) for member in _members_without(path, without)}
    if of_format_1:
        as_then = {member.name: part for member, part in hashed.items() if member.is_in_format_1}
        unlittered = {name: part for name, part in as_then.items() if not is_litter(name)}
        spellings = (_of_listing(parts, form) for parts in (as_then, unlittered) for form in (None, "NFC", "NFD"))
        if known := next((spelling for spelling in spellings if spelling in of_format_1), None):
            return known
    return _of_listing({member.name: part for member, part in hashed.items() if not is_litter(member.name)}, "NFC")


def _hash_and_size(path: str) -> tuple[str, int]:
    """With no file object, which would take longer to make than a small file takes to hash."""
    hash_, size = hashlib.sha256(), 0
    descriptor = os.open(path, _READ)
    try:
        while chunk := os.read(descriptor, _CHUNK):
            hash_.update(chunk)
            size += len(chunk)
    finally:
        os.close(descriptor)
    return hash_.hexdigest(), size


def _of_listing(parts: dict[str, tuple[str, int]], form: Literal["NFC", "NFD"] | None) -> Digest:
    named = sorted((unicodedata.normalize(form, name) if form else name, hash_) for name, (hash_, _) in parts.items())
    listing = "".join(f"{hash_}  {name}\n" for name, hash_ in named)
    return Digest(sha256=sha256(os.fsencode(listing)), size=sum(size for _, size in parts.values()))


def is_litter(name: str) -> bool:
    return _LITTER.search(name) is not None


def holds_data(path: Path) -> bool:
    """An empty folder, kept ready for the data, does not."""
    return path.is_file() or (path.is_dir() and not all(is_litter(member.name) for member in members(path)))
