"""What a ledger's records amount to: the plan in force, its hypotheses, and what has been explained."""

from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.model import names, notebooks, roster
from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Plan
from ledger.model.records import Amendment, Deviation, Enrolment, Record, Registration, Result, Root, Run
from ledger.model.roster import Roster
from ledger.procedures.core import Bools, Ints

PROMISE = frozenset({"families", "stopping"})
COSMETIC = frozenset({"title", "authors", "columns"})


class Amended(Struct, frozen=True):
    entry: Entry[Amendment]
    changes: list[str]
    """Against the plan in force before it."""
    intended: list[str]
    """Against the plan that its writer saw, which in another clone may be an older one."""
    late: bool
    """Some run or result does not descend from it."""
    changes_method: bool
    """It changes the code, the command or the seed."""

    @property
    def changes_promise(self) -> bool:
        return not PROMISE.isdisjoint(self.changes)

    @property
    def void(self) -> bool:
        return self.late and self.changes_promise

    @property
    def overtaken(self) -> bool:
        """Void only because its writer had not yet seen another clone's change of families or stopping."""
        return self.void and PROMISE.isdisjoint(self.intended)

    @property
    def qualifies(self) -> bool:
        """It stands, but it came late and changes something of substance."""
        return self.late and not self.void and not COSMETIC.issuperset(self.intended)

    @property
    def data_in_sight(self) -> bool:
        """It came in time, but changes what is tested or how while the data files existed."""
        return self.entry.record.data_present and not self.late and (self.changes_promise or self.changes_method)


class Rows(Struct, frozen=True, dict=True):
    """Every recorded row, in the order of the records."""

    frame: pl.DataFrame
    sizes: Ints
    """How many rows each result has."""

    @cached_property
    def result(self) -> Ints:
        """Which result each row comes from."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)


class Enrolled(Struct, frozen=True):
    ids: dict[str, list[str]]
    """By family, in order."""
    void: dict[str, list[str]]
    """By enrolment: the ids that already had a result."""
    untaken: Bools | None
    """The rows whose result, or its run, does not descend from the hypothesis's enrolment."""


def changes(ledger: Ledger, before: Registration, after: Registration) -> list[str]:
    """The keys of the plan whose meaning differs, counting the files that are frozen with it."""
    changed = before.content.changes(after.content)
    old, new = ledger.lists(before), ledger.lists(after)
    if old.keys() != new.keys() or not all(old[key] is new[key] or old[key].equals(new[key]) for key in old):
        changed.append("families")
    if code_of(ledger, before.code) != code_of(ledger, after.code):
        changed.append("analysis")
    if before.authors != after.authors:
        changed.append("authors")
    return list(dict.fromkeys(changed))


def _method(ledger: Ledger, registration: Registration) -> tuple[object, ...]:
    analysis = registration.content.analysis
    return analysis.command, analysis.seed, code_of(ledger, registration.code)


def code_of(ledger: Ledger, code: dict[str, str]) -> dict[str, bytes]:
    """By path, with line ends folded, and of a notebook only its source."""
    texts = {}
    for path, file in code.items():
        data = ledger.files[file]
        text = notebooks.source(data) if notebooks.is_notebook(path) else data
        texts[path] = text.replace(b"\r\n", b"\n")
    return texts


class Standing(Struct, frozen=True, dict=True):
    """Of a ledger that has one root and all its files."""

    ledger: Ledger
    earlier: "Standing | None" = None

    def extended(self, ledger: Ledger) -> "Standing":
        """With more records that follow all of these and are not amendments, so the roster need not be built again."""
        return Standing(ledger, self)

    def before(self, position: int) -> "Standing":
        """As it stood with only the records before this position, of which one is a run or a result."""
        return Standing(replace(self.ledger, entries=self.ledger.entries[:position]), self)

    @property
    def root(self) -> Entry[Root]:
        return self.ledger.of(Root)[0]

    @property
    def results(self) -> list[Entry[Result]]:
        return self.ledger.of(Result)

    @cached_property
    def analyses(self) -> list[Entry[Record]]:
        """Every run and result."""
        return [*self.ledger.of(Run), *self.results]

    @cached_property
    def amendments(self) -> list[Amended]:
        ledger, amended = self.ledger, []
        current: Registration = self.root.record
        for entry in ledger.of(Amendment):
            late = not all(ledger.descends(each.hash, entry.hash) for each in self.analyses)
            changed, intended = (changes(ledger, before, entry.record) for before in (current, self.plan_of(entry)))
            changes_method = _method(ledger, current) != _method(ledger, entry.record)
            amended.append(Amended(entry, changed, intended, late, changes_method))
            if not amended[-1].void:
                current = entry.record
        return amended

    def plan_of(self, entry: Entry[Record]) -> Registration:
        """The plan that a record names. One that names none is refused elsewhere."""
        named = self.ledger[entry.record.plan].record if entry.record.plan in self.ledger.position else None
        return named if isinstance(named, Registration) else self.root.record

    @cached_property
    def in_force(self) -> Entry[Registration]:
        return next((each.entry for each in reversed(self.amendments) if not each.void), self.root)

    @cached_property
    def since(self) -> Entry[Registration]:
        """The record that last set the families or the stopping rule."""
        setters = [each.entry for each in self.amendments if each.changes_promise and not each.void]
        return setters[-1] if setters else self.root

    @property
    def plan(self) -> Plan:
        return self.in_force.record.content

    @cached_property
    def rows(self) -> Rows:
        tables = [self.ledger.table(entry.record.table) for entry in self.results]
        frame = (
            pl.concat(tables, how="diagonal", rechunk=len(tables) > 20)
            if tables
            else pl.DataFrame(schema={"id": pl.String})
        )
        return Rows(frame, np.array([len(table) for table in tables], np.int64))

    @cached_property
    def _registered(self) -> Roster:
        if self.earlier:
            return self.earlier._registered
        return roster.build(self.plan, self.ledger.lists(self.in_force.record))

    @cached_property
    def enrolled(self) -> Enrolled:
        online = {family.id for family in self.plan.families if family.online}
        first: dict[str, Entry[Enrolment]] = {}
        for entry in self.ledger.of(Enrolment):
            if entry.record.family in online:
                for id_ in entry.record.ids:
                    first.setdefault(id_, entry)
        if not first:
            return Enrolled({}, {}, None)
        candidates = pl.Series(list(first))
        candidates = candidates.filter(names.locate(candidates, self._registered.ids) < 0)
        ids = candidates.to_list()
        whose = names.locate(self.rows.frame["id"], candidates)
        untaken, seen = np.zeros(len(whose), bool), set()
        for row in np.flatnonzero(whose >= 0).tolist():
            result, id_ = self.results[self.rows.result[row]], ids[whose[row]]
            if not self.ledger.descends(result.record.run or result.hash, first[id_].hash):
                untaken[row] = True
                if self.ledger.descends(first[id_].hash, result.hash):
                    seen.add(id_)
        enrolled = Enrolled({}, {}, untaken & ~self.rows.frame["id"].is_in(list(seen)).to_numpy())
        for id_ in ids:
            entry = first[id_]
            if id_ in seen:
                enrolled.void.setdefault(entry.hash, []).append(id_)
            else:
                enrolled.ids.setdefault(entry.record.family, []).append(id_)
        return enrolled

    @cached_property
    def roster(self) -> Roster:
        if not self.enrolled.ids:
            return self._registered
        return roster.build(self.plan, self.ledger.lists(self.in_force.record), self.enrolled.ids)

    @cached_property
    def explanations(self) -> dict[str, list[str]]:
        """By record. A run and its result are one event, so what explains either explains both."""
        given = [(entry.hash, entry.record.reason) for entry in self.results if entry.record.reason]
        given += [(about, entry.record.reason) for entry in self.ledger.of(Deviation) for about in entry.record.about]
        reasons: dict[str, list[str]] = {}
        for entry in self.results:
            if entry.record.run:
                reasons[entry.hash] = reasons.setdefault(entry.record.run, [])
        for about, reason in given:
            if reason not in reasons.setdefault(about, []):
                reasons[about].append(reason)
        return {about: texts for about, texts in reasons.items() if texts}
