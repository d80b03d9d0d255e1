"""Writing a file whole or not at all, and hashing the data that are never copied."""

import hashlib
import os
import re
import secrets
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Literal

from ledger.model.records import Digest, sha256

PARTIAL = ".partial-"
# What Windows, Office, macOS and Python leave in a folder that they have only shown, opened or packed.
_LITTER = re.compile(
    r"(?i)(?:^|/)(?:(?:(?:eh)?thumbs\.db|desktop\.ini|~\$[^/]*|icon\r)$|(?:__macosx|__pycache__|\$recycle\.bin)/)"
)
_HIDDEN_DATA = re.compile(r"(?i)^(?:[^./][^/]*/)*(?:\.[^_~/][^/]*)?\.(?:rdata|rda|rds|csv|tsv|dta|sav|xlsx|parquet)$")


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(PARTIAL + secrets.token_hex(8))
    try:
        with partial.open("xb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, data: bytes, *, durable: bool = False) -> None:
    with replacing(path, durable=durable) as file:
        file.write(data)


def digest(path: Path, without: Collection[Path] = (), known: Collection[Digest] = ()) -> Digest:
    """A folder's hash is that of a listing like sha256sum's, of its data files with their accents composed.

    A ledger may hold the hash of the same folder with its litter and without its hidden data, or with its names as
    another system spells them. If one of those is `known`, it is the answer.
    """
    if not path.is_dir():
        with path.open("rb") as file:
            return Digest(sha256=hashlib.file_digest(file, "sha256").hexdigest(), size=file.tell())
    left_out = {each.resolve() for each in without}
    names = [name for name in _files_in(path) if (path / name).resolve() not in left_out]
    parts = {name: digest(path / name) for name in names}
    data = {name: part for name, part in parts.items() if not is_litter(name)}
    unhidden = {name: part for name, part in parts.items() if not _is_hidden(name)}
    spellings = (_of_listing(files, form) for files in (data, unhidden) for form in ("NFC", "NFD", None))
    usual = next(spellings)
    return next((one for one in chain([usual], spellings) if one in known), usual) if known else usual


def _of_listing(parts: dict[str, Digest], form: Literal["NFC", "NFD"] | None) -> Digest:
    named = sorted((unicodedata.normalize(form, name) if form else name, part.sha256) for name, part in parts.items())
    listing = "".join(f"{hash_}  {name}\n" for name, hash_ in named)
    return Digest(sha256=sha256(os.fsencode(listing)), size=sum(part.size for part in parts.values()))


def _files_in(folder: Path) -> Iterator[str]:
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if (not _is_hidden(name) or _HIDDEN_DATA.search(name)) and path.is_file():
            yield name


def _is_hidden(name: str) -> bool:
    return "/." in f"/{name}"


def is_litter(name: str) -> bool:
    return _LITTER.search(name) is not None


def holds_data(path: Path) -> bool:
    """An empty folder, kept ready for the data, does not."""
    return path.is_file() or (path.is_dir() and not all(map(is_litter, _files_in(path))))
