"""The files that are copied into the ledger with a record."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl
from msgspec import Struct

from ledger.analysis import credentials, file_kinds, notebooks
from ledger.formats import utf8
from ledger.model.chain import Ledger
from ledger.model.hashes import sha256
from ledger.model.records import Digest, StoredTable
from ledger.store import tablefiles
from ledger.study import loading


class Attachments(Struct):
    """The files that are to go into records/files/, each under its hash. The methods return those names."""

    files: dict[str, bytes] = {}
    tables: dict[str, pl.DataFrame] = {}

    def add(self, data: bytes, suffix: str) -> str:
        name = f"{sha256(data)}.{suffix}"
        self.files[name] = data
        return name

    def add_table(
        self, frame: pl.DataFrame, source: Digest | None = None, ids: dict[str, int] | None = None
    ) -> StoredTable:
        data, suffix = tablefiles.encode(frame)
        name = self.add(data, suffix)
        self.tables[name] = frame
        return StoredTable(file=name, rows=len(frame), ids=ids or None, source=source)

    def add_code(self, root: Path, paths: Iterable[str]) -> dict[str, str]:
        """A notebook is stored without its outputs, and a lock file without its credentials."""
        name_by_path = {}
        for path in paths:
            data = loading.read_file(root / path, path)
            if notebooks.is_notebook(path):
                data = notebooks.without_outputs(data, path)
            elif file_kinds.is_lock_file(path):
                data = _without_credentials(data)
            name_by_path[path] = self.add(data, "txt")
        return name_by_path

    def add_lock_files(self, root: Path, paths: Iterable[str]) -> dict[str, str]:
        name_by_path = {}
        for path in paths:
            data = loading.read_file(root / path, path)
            name_by_path[path] = self.add(_without_credentials(data), "txt")
        return name_by_path

    def contents_of(self, name_by_path: dict[str, str]) -> dict[str, bytes]:
        return {path: self.files[name] for path, name in name_by_path.items()}

    def added_to(self, ledger: Ledger) -> Ledger:
        """Give the ledger as it will be with these files. Nothing is written."""
        return Ledger(ledger.entries, {**ledger.files, **self.files}, {**ledger.tables, **self.tables})


def _without_credentials(data: bytes) -> bytes:
    return credentials.removed_from(utf8(data).decode()).encode()
