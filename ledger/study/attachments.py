"""What goes with a record: the files that are copied into the ledger, and the digests of those that are not."""

from pathlib import Path

import polars as pl
from msgspec import Struct

from ledger.decide.standing import Standing
from ledger.model import notebooks
from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Analysis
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
        code = {}
        for path in paths:
            data = opening.read_file(root / path, path)
            code[path] = self.add(notebooks.without_outputs(data, path) if notebooks.is_notebook(path) else data, "txt")
        return code

    def beside(self, ledger: Ledger, *entries: Entry[Record]) -> Ledger:
        """The ledger as it will be with these files and records."""
        return Ledger([*ledger.entries, *entries], {**ledger.files, **self.files}, {**ledger.tables, **self.tables})


def digest_of(data: bytes) -> Digest:
    return Digest(sha256=sha256(data), size=len(data))


def present_data(root: Path, analysis: Analysis) -> list[str]:
    return [name for name in analysis.data if files.holds_data(root / name)]


def data_digests(root: Path, standing: Standing, analysis: Analysis, outputs: list[Path]) -> dict[str, Digest]:
    """Of its data that are there. A results file that is kept among them is not data."""
    known = {digest for entry in standing.analyses for digest in entry.record.digests().values()}
    digests = {}
    for name in analysis.data:
        if (root / name).exists():
            without = [*recorded_files(root / name, standing), *outputs]
            digests[name] = files.digest(root / name, without, known)
    return digests


def recorded_files(folder: Path, standing: Standing) -> list[Path]:
    """The files in a folder that `record` has taken results from."""
    sources = {entry.record.table.source for entry in standing.results if not entry.record.run}
    sizes = {source.size for source in sources if source}
    likely = [path for path in folder.rglob("*") if path.is_file() and path.stat().st_size in sizes] if sizes else []
    return [path for path in likely if files.digest(path) in sources]
