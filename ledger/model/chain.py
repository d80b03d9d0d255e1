"""A ledger in memory: its records in order, who descends from whom, and the files that they name."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

import polars as pl
from msgspec import Struct

from ledger import yaml_text
from ledger.errors import InputError
from ledger.model.hashes import short_hash
from ledger.model.records import Record, Registration, StoredTable

NO_IDS = pl.Series("id", dtype=pl.String)
R = TypeVar("R", bound=Record, covariant=True)


class Entry(Struct, Generic[R], frozen=True, eq=False):
    name: str
    hash: str
    record: R

    @property
    def number(self) -> int:
        """This is for people to read. Co-authors may give the same number to two records."""
        return int(self.name.partition("-")[0])

    def __str__(self) -> str:
        return f"{self.record.kind} {self.number} ({short_hash(self.hash)})"


class _Ancestry(Struct, frozen=True):
    """The positions of a record and all its ancestors. As plain sets, these would take quadratic space."""

    leading: int
    """This many records from the start are all among them."""
    bits: int
    """It has a bit for each later record. On a single line of records, it is always 0."""

    @classmethod
    def of(cls, position: int, parents: list["_Ancestry"]) -> "_Ancestry":
        leading = max((parent.leading for parent in parents), default=0)
        bits = 1 << (position - leading)
        for parent in parents:
            bits |= parent.bits >> (leading - parent.leading)
        lowest_zero = ~bits & (bits + 1)
        unbroken = lowest_zero.bit_length() - 1
        return cls(leading + unbroken, bits >> unbroken)

    def has(self, position: int) -> bool:
        return position < self.leading or bool(self.bits >> (position - self.leading) & 1)


class Ledger(Struct, frozen=True, dict=True):
    entries: list[Entry[Record]]
    """In order of ancestry, then time, then hash."""
    files: Mapping[str, bytes] = {}
    """Stored files other than tables. A detachable one may be absent."""
    tables: Mapping[str, pl.DataFrame] = {}

    def of(self, kind: type[R]) -> list[Entry[R]]:
        if kind not in self._by_kind:
            types = {type_ for type_ in self._types if issubclass(type_, kind)}
            self._by_kind[kind] = [entry for entry in self.entries if type(entry.record) in types]
        return self._by_kind[kind]

    @cached_property
    def _by_kind(self) -> dict[type, list[Any]]:
        return {}

    @cached_property
    def _types(self) -> set[type]:
        return {type(entry.record) for entry in self.entries}

    @cached_property
    def position(self) -> dict[str, int]:
        return {entry.hash: index for index, entry in enumerate(self.entries)}

    def __getitem__(self, hash_: str) -> Entry[Any]:
        return self.entries[self.position[hash_]]

    @property
    def heads(self) -> list[str]:
        followed = {parent for entry in self.entries for parent in entry.record.parents}
        return [entry.hash for entry in self.entries if entry.hash not in followed]

    @cached_property
    def _ancestries(self) -> list[_Ancestry]:
        ancestries: list[_Ancestry] = []
        for index, entry in enumerate(self.entries):
            parents = [self.position[parent] for parent in entry.record.parents if parent in self.position]
            ancestries.append(_Ancestry.of(index, [ancestries[parent] for parent in parents]))
        return ancestries

    def descends(self, later: str, earlier: str) -> bool:
        """Tell whether `later` is `earlier` or follows from it."""
        return earlier in self.position and self._ancestries[self.position[later]].has(self.position[earlier])

    def find(self, reference: str | int) -> Entry[Record]:
        """Give the record that a person means by a number, a file's name or the start of a hash."""
        text = str(reference).strip().lower()
        matches = []
        if text.isdecimal() and len(text) < 8:
            matches = [entry for entry in self.entries if entry.number == int(text)]
        if not matches and len(text) >= 4:
            matches = [entry for entry in self.entries if entry.hash.startswith(text) or entry.name == text]
        if not matches:
            raise InputError(f"No record has the number or hash '{reference}'. `ledger log` lists them.")
        if len(matches) > 1:
            raise InputError(f"'{reference}' could be {' or '.join(map(str, matches[:5]))}. Give its hash.")
        return matches[0]

    def ids(self, table: StoredTable) -> pl.Series:
        """Give a stored table's ids, with those that it leaves to a stored list filled in."""
        stored = self.tables[table.file].get_column("id", default=NO_IDS)
        if not table.ids:
            return stored
        return spliced(stored, {start: self.tables[file]["id"] for file, start in table.ids.items()})

    def table(self, table: StoredTable) -> pl.DataFrame:
        frame = self.tables[table.file]
        return frame.with_columns(id=self.ids(table)) if table.ids else frame

    def lists(self, registration: Registration) -> dict[str, pl.DataFrame]:
        return {family: self.table(table) for family, table in registration.lists.items()}

    def authors(self, registration: Registration) -> list[str] | None:
        """Give None if the file that names them has been detached."""
        if registration.authors is None:
            return []
        if registration.authors not in self.files:
            return None
        content = yaml_text.load(self.files[registration.authors], registration.authors)
        if not isinstance(content, dict):
            return []
        return [str(name) for name in content.get("authors", [])]


def spliced(ids: pl.Series, parts: Mapping[int, pl.Series]) -> pl.Series:
    """Give the ids with each part in place of those that start at its row. Nothing is copied."""
    pieces = []
    done = 0
    for start, part in sorted(parts.items()):
        pieces += [ids[done:start], part]
        done = start + len(part)
    return pl.concat([*pieces, ids[done:]], rechunk=False)
