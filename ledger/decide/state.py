"""What a ledger's records amount to: the plan in force, its hypotheses, and what has been explained."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import amendments, roster
from ledger.decide.amendments import PROMISE, Amended
from ledger.decide.roster import Roster
from ledger.frames import lookup
from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Family, Plan, Stage
from ledger.model.records import Amendment, Deviation, Enrolment, Record, Registration, Result, Root, Run
from ledger.procedures.core import Bools, Ints


class RecordedRows(Struct, frozen=True, dict=True):
    """Every recorded row, in the order of the records."""

    frame: pl.DataFrame
    sizes: Ints
    """How many rows each result has."""

    @cached_property
    def result(self) -> Ints:
        """Which result each row comes from."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)


class Enrolments(Struct, frozen=True):
    ids: dict[str, list[str]]
    """By family, in order."""
    void: dict[str, list[str]]
    """By enrolment: the ids that already had a result."""
    untaken: Bools | None
    """The rows whose result, or its run, does not descend from the hypothesis's enrolment."""


class State(Struct, frozen=True, dict=True):
    """Of a ledger that has one root and all its files."""

    ledger: Ledger
    earlier: "State | None" = None

    def extended(self, ledger: Ledger) -> "State":
        """With more records that follow all of these and are not amendments, so the roster need not be built again."""
        return State(ledger, self)

    def before(self, position: int) -> "State":
        """As it stood with only the records before this position, of which one is a run or a result."""
        return State(replace(self.ledger, entries=self.ledger.entries[:position]), self)

    @property
    def root(self) -> Entry[Root]:
        return self.ledger.of(Root)[0]

    @property
    def results(self) -> list[Entry[Result]]:
        return self.ledger.of(Result)

    @cached_property
    def analyses(self) -> list[Entry[Run | Result]]:
        """Every run and result."""
        return [*self.ledger.of(Run), *self.results]

    @cached_property
    def amendments(self) -> list[Amended]:
        ledger, amended = self.ledger, []
        current: Registration = self.root.record
        for entry in ledger.of(Amendment):
            earlier = self.analyses_before(entry)
            whole, seen = amendments.changes(ledger, current, entry.record), self.plan_of(entry)
            fixed = self.fixed_by(earlier, current.content)
            changed = whole.keys(fixed if earlier else None)
            intended = amendments.changes(ledger, seen, entry.record).keys(
                self.fixed_by(earlier, seen.content) if earlier else None
            )
            unfixed = [stage for stage in current.content.stages if stage.id not in fixed]
            reshapes = any(not PROMISE.isdisjoint(whole.by_stage.get(stage.id, [])) for stage in unfixed)
            reshapes |= amendments.changes_method(ledger, current, entry.record, unfixed)
            amended.append(Amended(entry, whole, changed, intended, bool(earlier), reshapes))
            if not amended[-1].void:
                current = entry.record
        return amended

    def analyses_before(self, entry: Entry[Record]) -> list[Entry[Run | Result]]:
        """Those that do not descend from it, in whichever clone they were made."""
        return [each for each in self.analyses if not self.ledger.descends(each.hash, entry.hash)]

    def stage_in(self, plan: Plan, analysis: Entry[Run | Result]) -> Stage:
        """The stage of a run or result, in any version of the plan. A run that names none is of its result's."""
        if len(plan.stages) == 1:
            return plan.stages[0]
        own_plan = self.plan_of(analysis).content
        named = analysis.record.stage or self._stage_by_run.get(analysis.hash)
        own = next((stage for stage in own_plan.stages if stage.id == named), own_plan.stages[0])
        return amendments.counterpart(own, plan) or plan.stages[0]

    @cached_property
    def _stage_by_run(self) -> dict[str | None, str | None]:
        return {entry.record.run: entry.record.stage for entry in self.results}

    def fixed_by(self, analyses: Iterable[Entry[Run | Result]], plan: Plan) -> set[str]:
        """The ids of the stages whose promise can no longer change. A run that never told its stage fixes them all."""
        analysed: list[Stage | None] = []
        for analysis in analyses:
            analysed.append(self.stage_in(plan, analysis))
            if not (analysis.record.stage or self._stage_by_run.get(analysis.hash)):
                analysed += [amendments.counterpart(stage, plan) for stage in self.plan_of(analysis).content.stages]
        return amendments.with_its_gates(list(filter(None, analysed)), plan)

    @cached_property
    def stage_of_result(self) -> Ints:
        """Indices into the stages of the plan in force."""
        plan = self.plan
        if len(plan.stages) == 1:
            return np.zeros(len(self.results), np.int64)
        place = {stage.id: index for index, stage in enumerate(plan.stages)}
        return np.array([place[self.stage_in(plan, result).id] for result in self.results], np.int64)

    @cached_property
    def removed_families(self) -> list[tuple[Family, int]]:
        """Those of the stages that an amendment took out, each with its size."""
        removed: dict[str, tuple[Family, int]] = {}
        before: Registration = self.root.record
        for amended in (each for each in self.amendments if not each.void):
            for stage in before.content.own_stages or []:
                if stage.id not in amended.whole.successors:
                    lists = self.ledger.lists(before)
                    removed |= {one.id: (one, roster.size_of(one, lists)) for one in stage.families}
            before = amended.entry.record
        return [pair for id_, pair in removed.items() if self.plan.stage_of(id_) is None]

    def plan_of(self, entry: Entry[Record]) -> Registration:
        """The plan that a record names. One that names none is refused elsewhere."""
        named = self.ledger[entry.record.plan].record if entry.record.plan in self.ledger.position else None
        return named if isinstance(named, Registration) else self.root.record

    @cached_property
    def in_force(self) -> Entry[Registration]:
        return next((each.entry for each in reversed(self.amendments) if not each.void), self.root)

    def since(self, stage: Stage) -> Entry[Registration]:
        """The record that last set a stage's families or stopping rule."""
        for amended in reversed(self.amendments):
            promised = [] if amended.void else amended.whole.promised_anew()
            if any(amendments.counterpart(one, self.plan) is stage for one in promised):
                return amended.entry
        return self.root

    @property
    def plan(self) -> Plan:
        return self.in_force.record.content

    @cached_property
    def rows(self) -> RecordedRows:
        tables = [self.ledger.table(entry.record.table) for entry in self.results]
        frame = (
            pl.concat(tables, how="diagonal", rechunk=len(tables) > 20)
            if tables
            else pl.DataFrame(schema={"id": pl.String})
        )
        return RecordedRows(frame, np.array([len(table) for table in tables], np.int64))

    @cached_property
    def _registered(self) -> Roster:
        if self.earlier:
            return self.earlier._registered
        return roster.build(self.plan, self.ledger.lists(self.in_force.record))

    @cached_property
    def enrolled(self) -> Enrolments:
        online = {family.id for family in self.plan.families if family.online}
        first: dict[str, Entry[Enrolment]] = {}
        for entry in self.ledger.of(Enrolment):
            if entry.record.family in online:
                for id_ in entry.record.ids:
                    first.setdefault(id_, entry)
        if not first:
            return Enrolments({}, {}, None)
        candidates = pl.Series(list(first))
        candidates = candidates.filter(lookup.locate(candidates, self._registered.ids) < 0)
        ids = candidates.to_list()
        whose = lookup.locate(self.rows.frame["id"], candidates)
        untaken, seen = np.zeros(len(whose), bool), set()
        for row in np.flatnonzero(whose >= 0).tolist():
            result, id_ = self.results[self.rows.result[row]], ids[whose[row]]
            if not self.ledger.descends(result.record.run or result.hash, first[id_].hash):
                untaken[row] = True
                if self.ledger.descends(first[id_].hash, result.hash):
                    seen.add(id_)
        enrolled = Enrolments({}, {}, untaken & ~self.rows.frame["id"].is_in(list(seen)).to_numpy())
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
