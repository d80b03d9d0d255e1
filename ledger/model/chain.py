"""A ledger in memory: its records in order, who descends from whom, and the files that they name."""

import heapq
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

import polars as pl
from msgspec import Struct

from ledger import yaml_text
from ledger.errors import InputError
from ledger.model.records import Record, Registration, StoredTable

NO_IDS = pl.Series("id", dtype=pl.String)
R = TypeVar("R", bound=Record, covariant=True)


class Entry(Struct, Generic[R], frozen=True, eq=False):
    name: str
    hash: str
    record: R

    @property
    def number(self) -> int:
        """For people. Co-authors may give the same number to two records."""
        return int(self.name.partition("-")[0])

    def __str__(self) -> str:
        return f"{self.record.kind} {self.number} ({self.hash[:8]})"


class Ledger(Struct, frozen=True, dict=True):
    entries: list[Entry[Record]]
    """By ancestry, then time, then hash."""
    files: Mapping[str, bytes] = {}
    """Stored files other than tables. A detachable one may be absent."""
    tables: Mapping[str, pl.DataFrame] = {}

    def of(self, kind: type[R]) -> list[Entry[R]]:
        if kind not in self._by_kind:
            types = {each for each in self._types if issubclass(each, kind)}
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
    def _ancestry(self) -> list[tuple[int, int]]:
        """For each record, with itself: a count of leading records that are all its ancestors, and a bit
        for each later one. On a single line of records, the bits are always empty."""
        known: list[tuple[int, int]] = []
        for index, entry in enumerate(self.entries):
            inherited = [known[self.position[each]] for each in entry.record.parents if each in self.position]
            floor = max((count for count, _ in inherited), default=0)
            bits = 1 << (index - floor)
            for count, theirs in inherited:
                bits |= theirs >> (floor - count)
            solid = (~bits & (bits + 1)).bit_length() - 1
            known.append((floor + solid, bits >> solid))
        return known

    def descends(self, later: str, earlier: str) -> bool:
        """Whether `later` is `earlier` or follows from it."""
        if earlier not in self.position:
            return False
        floor, bits = self._ancestry[self.position[later]]
        index = self.position[earlier]
        return index < floor or bool(bits >> (index - floor) & 1)

    def find(self, reference: str | int) -> Entry[Record]:
        """The record that a person means by a number or by the start of a hash."""
        text = str(reference).strip().lower()
        found = [e for e in self.entries if text.isdecimal() and len(text) < 8 and e.number == int(text)]
        found = found or [e for e in self.entries if len(text) >= 4 and (e.hash.startswith(text) or e.name == text)]
        if not found:
            raise InputError(f"No record has the number or hash '{reference}'. `ledger log` lists them.")
        if len(found) > 1:
            raise InputError(f"'{reference}' could be {' or '.join(map(str, found[:5]))}. Give its hash.")
        return found[0]

    def ids(self, table: StoredTable) -> pl.Series:
        """A stored table's ids, with those that it leaves to a stored list filled in."""
        own = self.tables[table.file].get_column("id", default=NO_IDS)
        return spliced(own, {start: self.tables[file]["id"] for file, start in table.ids.items()}) if table.ids else own

    def table(self, table: StoredTable) -> pl.DataFrame:
        frame = self.tables[table.file]
        return frame.with_columns(id=self.ids(table)) if table.ids else frame

    def lists(self, registration: Registration) -> dict[str, pl.DataFrame]:
        return {family: self.table(table) for family, table in registration.lists.items()}

    def authors(self, registration: Registration) -> list[str] | None:
        """None if the file that names them has been detached."""
        if registration.authors is None:
            return []
        if registration.authors not in self.files:
            return None
        content = yaml_text.load(self.files[registration.authors], registration.authors)
        return [str(name) for name in content.get("authors", [])] if isinstance(content, dict) else []


def spliced(ids: pl.Series, parts: Mapping[int, pl.Series]) -> pl.Series:
    """The ids with each part in place of those that start at its row. Nothing is copied."""
    pieces, done = [], 0
    for start, part in sorted(parts.items()):
        pieces += [ids[done:start], part]
        done = start + len(part)
    return pl.concat([*pieces, ids[done:]], rechunk=False)


def in_order(entries: Iterable[Entry[Record]]) -> list[Entry[Record]]:
    by_hash = {entry.hash: entry for entry in entries}
    waiting = dict.fromkeys(by_hash, 0)
    children: dict[str, list[str]] = {}
    for entry in by_hash.values():
        for parent in set(entry.record.parents):
            if parent in by_hash:
                waiting[entry.hash] += 1
                children.setdefault(parent, []).append(entry.hash)
    ready = sorted((by_hash[each].record.time, each) for each, count in waiting.items() if not count)
    ordered = []
    while ready:
        ordered.append(by_hash[heapq.heappop(ready)[1]])
        for child in children.get(ordered[-1].hash, ()):
            waiting[child] -= 1
            if not waiting[child]:
                heapq.heappush(ready, (by_hash[child].record.time, child))
    return ordered
