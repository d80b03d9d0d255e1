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
    """The state of a ledger that has one root and all its files."""

    ledger: Ledger
    earlier: "State | None" = None

    def extended(self, ledger: Ledger) -> "State":
        """Give the state with more records, which follow all of these and are not amendments. The roster is kept."""
        return State(ledger, self)

    def before(self, position: int) -> "State":
        """Give the state with only the records before this position, of which one must be a run or a result."""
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
        judged = []
        in_force: Registration = self.root.record
        for entry in self.ledger.of(Amendment):
            amended = self._judged(entry, in_force)
            judged.append(amended)
            if not amended.void:
                in_force = entry.record
        return judged

    def _judged(self, entry: Entry[Amendment], in_force: Registration) -> Amended:
        earlier_analyses = self.analyses_before(entry)
        is_late = bool(earlier_analyses)
        whole = amendments.changes(self.ledger, in_force, entry.record)
        fixed = self.fixed_by(earlier_analyses, in_force.content)
        seen_by_writer = self.plan_of(entry)
        intended = whole
        if seen_by_writer is not in_force:
            intended = amendments.changes(self.ledger, seen_by_writer, entry.record)
        if is_late:
            changed_keys = whole.keys(fixed)
            intended_keys = intended.keys(self.fixed_by(earlier_analyses, seen_by_writer.content))
        else:
            changed_keys = whole.keys()
            intended_keys = intended.keys()
        unfixed = [stage for stage in in_force.content.stages if stage.id not in fixed]
        changes_a_promise = any(not PROMISE.isdisjoint(whole.by_stage.get(stage.id, [])) for stage in unfixed)
        reshapes = changes_a_promise or amendments.changes_method(self.ledger, in_force, entry.record, unfixed)
        return Amended(entry, whole, changed_keys, intended_keys, is_late, reshapes)

    @property
    def _valid_amendments(self) -> list[Amended]:
        return [amended for amended in self.amendments if not amended.void]

    def analyses_before(self, entry: Entry[Record]) -> list[Entry[Run | Result]]:
        """List the analyses that do not descend from a record, in whichever clone they were made."""
        return [analysis for analysis in self.analyses if not self.ledger.descends(analysis.hash, entry.hash)]

    def stage_in(self, plan: Plan, analysis: Entry[Run | Result]) -> Stage:
        """Give the stage of a run or result, in any version of the plan."""
        if len(plan.stages) == 1:
            return plan.stages[0]
        plan_then = self.plan_of(analysis).content
        stage_then = plan_then.stage_named(self._stage_id_of(analysis)) or plan_then.stages[0]
        return amendments.counterpart(stage_then, plan) or plan.stages[0]

    def _stage_id_of(self, analysis: Entry[Run | Result]) -> str | None:
        """A run that names no stage is of its result's."""
        return analysis.record.stage or self._stage_by_run.get(analysis.hash)

    @cached_property
    def _stage_by_run(self) -> dict[str | None, str | None]:
        return {entry.record.run: entry.record.stage for entry in self.results}

    def fixed_by(self, analyses: Iterable[Entry[Run | Result]], plan: Plan) -> set[str]:
        """Give the ids of the stages whose promise can no longer change. A run of no known stage fixes them all."""
        analysed: list[Stage | None] = []
        for analysis in analyses:
            analysed.append(self.stage_in(plan, analysis))
            if not self._stage_id_of(analysis):
                analysed += [amendments.counterpart(stage, plan) for stage in self.plan_of(analysis).content.stages]
        return amendments.with_its_gates(list(filter(None, analysed)), plan)

    @cached_property
    def stage_of_result(self) -> Ints:
        """For each result, an index into the stages of the plan in force."""
        plan = self.plan
        if len(plan.stages) == 1:
            return np.zeros(len(self.results), np.int64)
        place = {stage.id: index for index, stage in enumerate(plan.stages)}
        return np.array([place[self.stage_in(plan, result).id] for result in self.results], np.int64)

    @cached_property
    def removed_families(self) -> list[tuple[Family, int]]:
        """The families of the stages that an amendment took out, each with its size."""
        removed: dict[str, tuple[Family, int]] = {}
        before: Registration = self.root.record
        for amended in self._valid_amendments:
            for stage in before.content.own_stages or []:
                if stage.id not in amended.whole.successors:
                    lists = self.ledger.lists(before)
                    removed |= {family.id: (family, roster.size_of(family, lists)) for family in stage.families}
            before = amended.entry.record
        return [sized for id_, sized in removed.items() if self.plan.stage_of(id_) is None]

    def plan_of(self, entry: Entry[Record]) -> Registration:
        """Give the plan that a record names. A record that names none is refused elsewhere."""
        if entry.record.plan in self.ledger.position:
            named = self.ledger[entry.record.plan].record
            if isinstance(named, Registration):
                return named
        return self.root.record

    @cached_property
    def in_force(self) -> Entry[Registration]:
        valid = self._valid_amendments
        return valid[-1].entry if valid else self.root

    def since(self, stage: Stage) -> Entry[Registration]:
        """Give the record that last set a stage's families or stopping rule."""
        for amended in reversed(self._valid_amendments):
            if any(amendments.counterpart(promised, self.plan) is stage for promised in amended.whole.promised_anew()):
                return amended.entry
        return self.root

    @property
    def plan(self) -> Plan:
        return self.in_force.record.content

    @cached_property
    def rows(self) -> RecordedRows:
        tables = [self.ledger.table(entry.record.table) for entry in self.results]
        sizes = np.array([len(table) for table in tables], np.int64)
        if not tables:
            return RecordedRows(pl.DataFrame(schema={"id": pl.String}), sizes)
        are_many = len(tables) > 20  # a few may be long, and are not worth copying into one piece
        return RecordedRows(pl.concat(tables, how="diagonal", rechunk=are_many), sizes)

    @cached_property
    def _registered(self) -> Roster:
        if self.earlier:
            return self.earlier._registered
        return roster.build(self.plan, self.ledger.lists(self.in_force.record))

    @cached_property
    def enrolled(self) -> Enrolments:
        enrolment_of = self._first_enrolments()
        if not enrolment_of:
            return Enrolments({}, {}, None)
        ids = list(enrolment_of)
        recorded_ids = self.rows.frame["id"]
        owners = lookup.locate(recorded_ids, pl.Series(ids, dtype=pl.String))
        untaken = np.zeros(len(owners), bool)
        seen_before = set()
        for row in np.flatnonzero(owners >= 0).tolist():
            id_ = ids[owners[row]]
            result = self.results[self.rows.result[row]]
            enrolment = enrolment_of[id_]
            if not self.ledger.descends(result.record.run or result.hash, enrolment.hash):
                untaken[row] = True
                if self.ledger.descends(enrolment.hash, result.hash):
                    seen_before.add(id_)
        # A void enrolment leaves its id unregistered, and such rows are taken as exploratory.
        enrolments = Enrolments({}, {}, untaken & ~recorded_ids.is_in(list(seen_before)).to_numpy())
        for id_, enrolment in enrolment_of.items():
            if id_ in seen_before:
                enrolments.void.setdefault(enrolment.hash, []).append(id_)
            else:
                enrolments.ids.setdefault(enrolment.record.family, []).append(id_)
        return enrolments

    def _first_enrolments(self) -> dict[str, Entry[Enrolment]]:
        """Give the record that first enrolled each id, apart from the ids that the plan itself lists."""
        online = {family.id for family in self.plan.families if family.online}
        first: dict[str, Entry[Enrolment]] = {}
        for entry in self.ledger.of(Enrolment):
            if entry.record.family in online:
                for id_ in entry.record.ids:
                    first.setdefault(id_, entry)
        if not first:
            return first
        positions = lookup.locate(pl.Series(list(first)), self._registered.ids)
        return {id_: first[id_] for id_, position in zip(first, positions, strict=True) if position < 0}

    @cached_property
    def roster(self) -> Roster:
        if not self.enrolled.ids:
            return self._registered
        return roster.build(self.plan, self.ledger.lists(self.in_force.record), self.enrolled.ids)

    @cached_property
    def explanations(self) -> dict[str, list[str]]:
        """The reasons given for each record. A run and its result are one event, so they share one list."""
        reasons: dict[str, list[str]] = {}
        for result in self.results:
            if result.record.run:
                reasons[result.hash] = reasons.setdefault(result.record.run, [])
        stated = [(result.hash, result.record.reason) for result in self.results if result.record.reason]
        for deviation in self.ledger.of(Deviation):
            stated += [(about, deviation.record.reason) for about in deviation.record.about]
        for about, reason in stated:
            if reason not in reasons.setdefault(about, []):
                reasons[about].append(reason)
        return {about: texts for about, texts in reasons.items() if texts}
