"""Reading a ledger, with every hash checked. Damage is collected for the audit, not raised."""

import re
from concurrent.futures import ThreadPoolExecutor

import polars as pl
from msgspec import Struct

from ledger import limits
from ledger.decide.plan_errors import PlanError
from ledger.errors import InputError
from ledger.model.chain import Entry, Ledger, in_order
from ledger.model.dossier import Damage
from ledger.model.records import Record, StoredTable, sha256
from ledger.store import record_files, tablefiles
from ledger.store.sources import Source, UnreadableError

FOLDER = "records"
RECORD_NAME = re.compile(r"\d{1,9}-([a-z]+)-([0-9a-f]{8})\.yaml")


def file_path(name: str) -> str:
    return f"{FOLDER}/files/{name}"


class Reading(Struct):
    source: Source
    damage: list[Damage] = []
    contents: dict[str, bytes] = {}
    """Each record's bytes, by hash."""

    def records(self) -> list[Entry[Record]]:
        names = [name for name in self.source.names(FOLDER) if name.endswith(".yaml") and not name.startswith(".")]
        limits.RECORDS.check(len(names), "The ledger")
        names.sort(key=lambda name: not RECORD_NAME.fullmatch(name))
        return in_order(entry for name in names if (entry := self._record(name)))

    def _record(self, name: str) -> Entry[Record] | None:
        hash_ = None
        try:
            data = self.source.read(f"{FOLDER}/{name}", limits.YAML_BYTES) or b""
            hash_, named = sha256(data), RECORD_NAME.fullmatch(name)
            if hash_ in self.contents and not (named and named[2] != hash_[:8]):
                return None  # a stray copy, as file-syncing leaves them
            if not named or named[2] != hash_[:8]:
                raise UnreadableError(name, _mismatch(data, named[2]) if named else "is not named as a record is")
            record = record_files.decode(data, name)
            if record.kind != named[1]:
                raise UnreadableError(name, f"is named for one kind of record, and holds a {record.kind}")
        except PlanError as error:
            self.damage.append(Damage("plan-invalid", name, f"holds a plan that would not freeze ({error})", hash_))
        except InputError as error:
            self.damage.append(Damage("record-altered", name, getattr(error, "problem", f"cannot be read ({error})")))
        else:
            self.contents[hash_] = data
            return Entry(name, hash_, record)
        return None

    def ledger(self, entries: list[Entry[Record]]) -> Ledger:
        """The records with the files that they name."""
        needed = {name: entry for entry in reversed(entries) for name in entry.record.files()}
        optional = {name: entry for entry in entries for name in entry.record.detachable() if name not in needed}
        rows = {table.file: table.rows for entry in entries for table in entry.record.tables()}
        long = {name: entry for name, entry in needed.items() if name in rows and not name.endswith(".csv")}
        with ThreadPoolExecutor(2) as pool:  # hashing and Parquet both release the interpreter
            reading = {name: pool.submit(self._long_table, name, entry, rows[name]) for name, entry in long.items()}
            found = {
                name: self._file(name, entry, name in needed)
                for name, entry in (needed | optional).items()
                if name not in long
            }
        files = {name: data for name, data in found.items() if data is not None}
        short = {name: (files[name], rows[name]) for name in rows if name in files}
        tables: dict[str, pl.DataFrame | None] = dict(tablefiles.decode_together(short))
        tables |= {
            name: self._table(short[name][0], name, needed[name], rows[name]) for name in short if name not in tables
        }
        tables |= {name: each.result() for name, each in reading.items()}
        ledger = Ledger(entries, files, {name: table for name, table in tables.items() if table is not None})
        for entry in entries if not self.damage else []:
            draws = getattr(entry.record, "draws", None) if entry.record.kind == "result" else None
            for table in entry.record.tables():
                if table not in (draws or {}).values() and not _has_all_ids(ledger, table):
                    problem = f"does not have the rows, each with an id, that the {entry} says"
                    self.damage.append(Damage("record-altered", f"files/{table.file}", problem, entry.hash))
        self.damage.sort(key=lambda each: each.name)
        return ledger

    def _file(self, name: str, entry: Entry[Record], needed: bool = True) -> bytes | None:
        place, named = f"files/{name}", f"is named by the {entry}, but"
        try:
            data = self.source.read(file_path(name), limits.TABLE_BYTES)
            if data is not None and sha256(data) != name[:64]:
                raise UnreadableError(name, _mismatch(data, name[:64]))
        except UnreadableError as error:
            self.damage.append(Damage("record-altered", place, f"{named} {error.problem}", entry.hash))
            return None
        if data is None and needed:
            self.damage.append(Damage("record-missing", place, f"{named} is absent", entry.hash))
        return data

    def _long_table(self, name: str, entry: Entry[Record], rows: int) -> pl.DataFrame | None:
        data = self._file(name, entry)
        return None if data is None else self._table(data, name, entry, rows)

    def _table(self, data: bytes, name: str, entry: Entry[Record], rows: int) -> pl.DataFrame | None:
        try:
            return tablefiles.decode(data, name, rows)
        except ValueError as error:
            self.damage.append(Damage("record-altered", f"files/{name}", f"is not a stored table: {error}", entry.hash))
            return None


def _has_all_ids(ledger: Ledger, table: StoredTable) -> bool:
    if not all(file in ledger.tables and start >= 0 for file, start in (table.ids or {}).items()):
        return False
    ids = ledger.ids(table)
    return len(ids) == table.rows == len(ledger.tables[table.file]) and not ids.null_count()


def _mismatch(data: bytes, expected: str) -> str:
    converted = sha256(data.replace(b"\r\n", b"\n")).startswith(expected)
    cause = ", because its line ends were converted in copying" if converted else ", so it has been changed"
    return f"should hash to {expected[:8]}... and hashes to {sha256(data)[:8]}...{cause}"
