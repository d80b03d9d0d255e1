"""Writing a file whole or not at all, and hashing the data that are never copied."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ledger.model.records import Digest, sha256

PARTIAL = ".partial-"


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


def digest(path: Path, without: Path | None = None) -> Digest:
    """A folder's hash is that of a listing like sha256sum's, of the files in it that are not hidden."""
    if not path.is_dir():
        with path.open("rb") as file:
            return Digest(sha256=hashlib.file_digest(file, "sha256").hexdigest(), size=file.tell())
    names = (
        each.relative_to(path)
        for each in path.rglob("*")
        if each.is_file() and not (without and each.resolve() == without.resolve())
    )
    parts = {
        name.as_posix(): digest(path / name) for name in names if not any(part.startswith(".") for part in name.parts)
    }
    listing = "".join(f"{parts[name].sha256}  {name}\n" for name in sorted(parts))
    return Digest(sha256=sha256(os.fsencode(listing)), size=sum(part.size for part in parts.values()))
