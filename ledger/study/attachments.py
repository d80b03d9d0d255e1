"""What goes with a record: the files that are copied into the ledger, and the digests of those that are not."""

from pathlib import Path

import polars as pl
from msgspec import Struct

from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Plan
from ledger.model.records import Digest, Record, Table, sha256
from ledger.store import files, tablefiles
from ledger.study import opening


class Attachments(Struct):
    """The files that go into records/files/ with a record."""

    files: dict[str, bytes] = {}
    tables: dict[str, pl.DataFrame] = {}

    def add(self, data: bytes, suffix: str) -> str:
        self.files[name := f"{sha256(data)}.{suffix}"] = data
        return name

    def add_table(self, frame: pl.DataFrame, source: Digest | None, ids: dict[str, int] | None = None) -> Table:
        self.tables[name := self.add(*tablefiles.encode(frame))] = frame
        return Table(file=name, rows=len(frame), ids=ids or None, source=source)

    def add_code(self, root: Path, paths: list[str]) -> dict[str, str]:
        return {path: self.add(opening.read_file(root / path, path), "txt") for path in paths}

    def beside(self, ledger: Ledger, *entries: Entry[Record]) -> Ledger:
        """The ledger as it will be with these files and records."""
        return Ledger([*ledger.entries, *entries], {**ledger.files, **self.files}, {**ledger.tables, **self.tables})


def digest_of(data: bytes) -> Digest:
    return Digest(sha256=sha256(data), size=len(data))


def present_data(root: Path, plan: Plan) -> list[str]:
    """An empty folder, kept ready for the data, is not data."""
    paths = [(name, root / name) for name in plan.analysis.data]
    return [
        name
        for name, path in paths
        if path.is_file()
        or (path.is_dir() and any(not each.name.startswith(".") and each.is_file() for each in path.rglob("*")))
    ]


def data_digests(root: Path, names: list[str], results: Path | None) -> dict[str, Digest]:
    """A results file that is kept among the data is not data."""
    return {name: files.digest(root / name, without=results) for name in names}
