"""Reading a ledger, with every hash checked. Damage is collected for the audit, not raised."""

import heapq
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import polars as pl
from msgspec import Struct

from ledger import limits
from ledger.decide.plan_errors import PlanError
from ledger.errors import InputError
from ledger.model.chain import Entry, Ledger
from ledger.model.dossier import Damage, DamageCode
from ledger.model.hashes import sha256, short_hash
from ledger.model.records import Record, StoredTable
from ledger.store import record_files, tablefiles
from ledger.store.sources import Source, UnreadableError

FOLDER = "records"
RECORD_NAME = re.compile(r"\d{1,9}-(?P<kind>[a-z]+)-(?P<hash>[0-9a-f]{8})\.yaml")


def file_path(name: str) -> str:
    return f"{FOLDER}/files/{name}"


class _StoredFile(Struct, frozen=True):
    name: str
    entry: Entry[Record]
    """A record that names it."""
    is_needed: bool
    rows: int | None
    """None unless it is a table."""

    @property
    def hash(self) -> str:
        return self.name[:64]

    @property
    def is_long_table(self) -> bool:
        return self.rows is not None and not self.name.endswith(".csv")

    def damage(self, code: DamageCode, problem: str) -> Damage:
        return Damage(code, f"files/{self.name}", problem, self.entry.hash)


class Reading(Struct):
    """One pass over a study's files: first its `records`, then the `ledger` with all that they name."""

    source: Source
    damage: list[Damage] = []
    contents: dict[str, bytes] = {}
    """Each record's bytes, by hash."""

    def records(self) -> list[Entry[Record]]:
        names = [name for name in self.source.names(FOLDER) if name.endswith(".yaml") and not name.startswith(".")]
        limits.RECORDS.check(len(names), "The ledger")
        names.sort(key=lambda name: not RECORD_NAME.fullmatch(name))  # so that a stray copy follows its original
        return _in_order(filter(None, map(self._record, names)))

    def _record(self, name: str) -> Entry[Record] | None:
        hash_ = None
        try:
            data = self.source.read(f"{FOLDER}/{name}", limits.YAML_BYTES) or b""
            hash_ = sha256(data)
            parts = RECORD_NAME.fullmatch(name)
            if parts and parts["hash"] != short_hash(hash_):
                raise UnreadableError(name, _mismatch(data, parts["hash"]))
            if hash_ in self.contents:
                return None  # a stray copy, as file-syncing leaves them
            if not parts:
                raise UnreadableError(name, "is not named as a record is")
            record = record_files.decode(data, name)
            if record.kind != parts["kind"]:
                raise UnreadableError(name, f"is named for one kind of record, and holds a {record.kind}")
        except PlanError as error:
            self.damage.append(Damage("plan-invalid", name, f"holds a plan that would not freeze ({error})", hash_))
        except UnreadableError as error:
            self.damage.append(Damage("record-altered", name, error.problem))
        except InputError as error:
            self.damage.append(Damage("record-altered", name, f"cannot be read ({error})"))
        else:
            self.contents[hash_] = data
            return Entry(name, hash_, record)
        return None

    def ledger(self, entries: list[Entry[Record]]) -> Ledger:
        """Give the records with the files that they name."""
        stored = _stored_files(entries)
        with ThreadPoolExecutor(2) as pool:  # hashing and Parquet both release the interpreter
            long_tables = {file.name: pool.submit(self._long_table, file) for file in stored if file.is_long_table}
            contents = {file.name: self._content(file) for file in stored if not file.is_long_table}
        files = {name: data for name, data in contents.items() if data is not None}
        tables = self._short_tables(stored, files)
        for name, reading in long_tables.items():
            if (table := reading.result()) is not None:
                tables[name] = table
        ledger = Ledger(entries, files, tables)
        if not self.damage:
            self._check_ids(ledger)
        self.damage.sort(key=lambda damage: damage.name)
        return ledger

    def _content(self, file: _StoredFile) -> bytes | None:
        try:
            data = self.source.read(file_path(file.name), limits.TABLE_BYTES)
            if data is not None and sha256(data) != file.hash:
                raise UnreadableError(file.name, _mismatch(data, file.hash))
        except UnreadableError as error:
            self.damage.append(file.damage("record-altered", f"is named by the {file.entry}, but {error.problem}"))
            return None
        if data is None and file.is_needed:
            self.damage.append(file.damage("record-missing", f"is named by the {file.entry}, but is absent"))
        return data

    def _long_table(self, file: _StoredFile) -> pl.DataFrame | None:
        data = self._content(file)
        return None if data is None else self._table(file, data)

    def _short_tables(self, stored: list[_StoredFile], files: dict[str, bytes]) -> dict[str, pl.DataFrame]:
        present = [file for file in stored if file.rows is not None and file.name in files]
        tables = tablefiles.decode_together({file.name: (files[file.name], file.rows or 0) for file in present})
        for file in present:
            if file.name not in tables and (table := self._table(file, files[file.name])) is not None:
                tables[file.name] = table
        return tables

    def _table(self, file: _StoredFile, data: bytes) -> pl.DataFrame | None:
        try:
            return tablefiles.decode(data, file.name, file.rows or 0)
        except ValueError as error:
            self.damage.append(file.damage("record-altered", f"is not a stored table: {error}"))
            return None

    def _check_ids(self, ledger: Ledger) -> None:
        for entry in ledger.entries:
            for table in entry.record.tables_of_ids():
                if not _has_all_ids(ledger, table):
                    problem = f"does not have the rows, each with an id, that the {entry} says"
                    self.damage.append(Damage("record-altered", f"files/{table.file}", problem, entry.hash))


def _in_order(entries: Iterable[Entry[Record]]) -> list[Entry[Record]]:
    """Put each record after its parents, and otherwise in order of time, then of hash."""
    by_hash = {entry.hash: entry for entry in entries}
    parents_to_come = dict.fromkeys(by_hash, 0)
    children: dict[str, list[str]] = {}
    for entry in by_hash.values():
        for parent in by_hash.keys() & entry.record.parents:
            parents_to_come[entry.hash] += 1
            children.setdefault(parent, []).append(entry.hash)
    ready = sorted((by_hash[hash_].record.time, hash_) for hash_, count in parents_to_come.items() if not count)
    ordered = []
    while ready:
        _, hash_ = heapq.heappop(ready)
        ordered.append(by_hash[hash_])
        for child in children.get(hash_, ()):
            parents_to_come[child] -= 1
            if not parents_to_come[child]:
                heapq.heappush(ready, (by_hash[child].record.time, child))
    return ordered


def _stored_files(entries: list[Entry[Record]]) -> list[_StoredFile]:
    needed: dict[str, Entry[Record]] = {}
    detachable: dict[str, Entry[Record]] = {}
    rows = {}
    for entry in entries:
        for name in entry.record.files():
            needed.setdefault(name, entry)
        for name in entry.record.detachable():
            detachable[name] = entry
        for table in entry.record.tables():
            rows[table.file] = table.rows
    return [_StoredFile(name, entry, name in needed, rows.get(name)) for name, entry in (detachable | needed).items()]


def _has_all_ids(ledger: Ledger, table: StoredTable) -> bool:
    if not all(file in ledger.tables and start >= 0 for file, start in (table.ids or {}).items()):
        return False
    ids = ledger.ids(table)
    return len(ids) == table.rows == len(ledger.tables[table.file]) and not ids.null_count()


def _mismatch(data: bytes, expected: str) -> str:
    mismatch = f"should hash to {short_hash(expected)}... and hashes to {short_hash(sha256(data))}..."
    if sha256(data.replace(b"\r\n", b"\n")).startswith(expected):
        return f"{mismatch}, because its line ends were converted in copying"
    return f"{mismatch}, so it has been changed"
