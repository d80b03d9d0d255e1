"""What goes with a record: the files that are copied into the ledger, and the digests of those that are not."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl
from msgspec import Struct

from ledger.analysis import credentials, file_kinds, notebooks
from ledger.decide.state import State
from ledger.formats import utf8
from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Analysis
from ledger.model.records import Digest, Record, StoredTable, sha256
from ledger.store import datafiles, tablefiles
from ledger.study import loading


class Attachments(Struct):
    """The files that go into records/files/ with a record."""

    files: dict[str, bytes] = {}
    tables: dict[str, pl.DataFrame] = {}

    def add(self, data: bytes, suffix: str) -> str:
        self.files[name := f"{sha256(data)}.{suffix}"] = data
        return name

    def add_table(self, frame: pl.DataFrame, source: Digest | None, ids: dict[str, int] | None = None) -> StoredTable:
        self.tables[name := self.add(*tablefiles.encode(frame))] = frame
        return StoredTable(file=name, rows=len(frame), ids=ids or None, source=source)

    def add_code(self, root: Path, paths: Iterable[str]) -> dict[str, str]:
        code = {}
        for path in paths:
            data = loading.read_file(root / path, path)
            if notebooks.is_notebook(path):
                data = notebooks.without_outputs(data, path)
            elif file_kinds.is_lock_file(path):
                data = _without_credentials(data)
            code[path] = self.add(data, "txt")
        return code

    def add_lock_files(self, root: Path, paths: Iterable[str]) -> dict[str, str]:
        return {path: self.add(_without_credentials(loading.read_file(root / path, path)), "txt") for path in paths}

    def beside(self, ledger: Ledger, *entries: Entry[Record]) -> Ledger:
        """The ledger as it will be with these files and records."""
        return Ledger([*ledger.entries, *entries], {**ledger.files, **self.files}, {**ledger.tables, **self.tables})


def _without_credentials(data: bytes) -> bytes:
    return credentials.removed_from(utf8(data).decode()).encode()


def digest_of(data: bytes) -> Digest:
    return Digest(sha256=sha256(data), size=len(data))


def present_data(root: Path, analysis: Analysis) -> list[str]:
    return [name for name in analysis.data if datafiles.holds_data(root / name)]


def data_digests(root: Path, state: State, analysis: Analysis, outputs: list[Path]) -> dict[str, Digest]:
    """Of its data that are there. A results file that is kept among them is not data."""
    known = digests_of_format_1(state)
    digests = {}
    for name in analysis.data:
        if (root / name).exists():
            without = [*recorded_files(root / name, state), *outputs]
            digests[name] = datafiles.digest(root / name, without, known)
    return digests


def digests_of_format_1(state: State) -> set[Digest]:
    records = [entry.record for entry in state.analyses if entry.record.format == 1]
    return {digest for record in records for digest in record.digests().values()}


def recorded_files(folder: Path, state: State) -> list[Path]:
    """The files in a folder that `record` has taken results from."""
    sources = {entry.record.table.source for entry in state.results if not entry.record.run}
    sizes = {source.size for source in sources if source}
    if not sizes or not folder.is_dir():
        return []
    paths = [Path(member.path) for member in datafiles.members(folder)]
    return [path for path in paths if path.stat().st_size in sizes and datafiles.digest(path) in sources]
