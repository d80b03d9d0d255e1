"""A study's outcome: every hypothesis with its value and its decision. Status, report and verify share it."""

from collections.abc import Iterable
from functools import cached_property, partial

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import directions, engine, gates, parallel, schedules
from ledger.decide.engine import FamilyValues, Ruling
from ledger.decide.family import FamilyOutcome
from ledger.decide.roster import Roster
from ledger.decide.schedules import Schedule
from ledger.decide.stages import Progress
from ledger.decide.state import State
from ledger.decide.values import Values, present
from ledger.frames import numbers
from ledger.model.dossier import EXPLORATORY
from ledger.model.plan import Family, Plan, Stage
from ledger.procedures.core import Bools, Ints, Setup


class Outcome(Struct, frozen=True, dict=True):
    values: Values
    accepted: frozenset[int]
    """The results whose replacements count."""
    _frames: dict[int | None, pl.DataFrame] = {}

    @classmethod
    def of(cls, state: State) -> "Outcome":
        explained = (index for index, entry in enumerate(state.results) if entry.hash in state.explanations)
        return cls(Values(state), frozenset(explained))

    def counting(self, results: range) -> "Outcome":
        """Give the outcome had only these results been allowed to replace earlier values."""
        return Outcome(self.values, frozenset(results))

    @property
    def state(self) -> State:
        return self.values.state

    @property
    def plan(self) -> Plan:
        return self.state.plan

    @property
    def roster(self) -> Roster:
        return self.state.roster

    @cached_property
    def bound(self) -> gates.Bound:
        """The study-wide bound. A stage that is pending or was removed stays in it."""
        removed = self.state.removed_families
        sizes = self.roster.sizes | {family.id: size for family, size in removed}
        bound = gates.bound([*self.plan.families, *(family for family, _ in removed)], sizes)
        if removed:
            bound.caveats.append("It counts the stages that were removed.")
        if any(amended.late_stages for amended in self.state.amendments):
            bound.caveats.append("It was not fixed in advance, since a stage was added or changed after some results.")
        return bound

    def frame(self, look: int | None) -> pl.DataFrame:
        """Give the values of every stage at its own look of this number."""
        if look not in self._frames:
            self._frames[look] = self.values.at(look, self.accepted)
        return self._frames[look]

    @cached_property
    def stages(self) -> list[Progress]:
        look_of_result = self.values.look_of_result.tolist()
        stages = []
        for number, stage in enumerate(self.plan.stages):
            indices = np.flatnonzero(self.state.stage_of_result == number).tolist()
            results = {index: self.state.results[index] for index in indices}
            looks = {index: look_of_result[index] for index in indices}
            stages.append(Progress(stage, results, looks, partial(self._rows_of, stage)))
        return stages

    def _rows_of(self, stage: Stage, look: int) -> pl.DataFrame:
        span = self.roster.of_stage(stage)
        return self.frame(look).slice(span.start, len(span))

    def families_of(self, stage: Progress) -> list[FamilyOutcome]:
        return [family for family in self.families if family.stage is stage]

    @cached_property
    def families(self) -> list[FamilyOutcome]:
        placed = [(family, stage) for stage in self.stages for family in stage.stage.families]
        frames = {}
        inputs = {}
        for family, stage in placed:
            observed = partial(self._observed, family)
            schedule = schedules.of(family, stage.stage, stage.taken, stage.looks, observed)
            frames[family.id] = [self._rows(family, look) for look in schedule.deciding]
            if not schedule.deciding:
                frames[family.id] = [self._rows(family, None)]
            inputs[family.id] = self._inputs(family, schedule, frames[family.id])
        rulings = engine.decide(self.plan, inputs)
        adjusted = parallel.adjusted(self.plan, inputs)
        return [
            FamilyOutcome(
                family,
                stage,
                self.roster.spans[family.id],
                inputs[family.id],
                rulings[family.id],
                frames[family.id],
                adjusted.get(family.id),
            )
            for family, stage in placed
        ]

    def decided_with(self, changed: dict[str, FamilyValues]) -> dict[str, Ruling]:
        """Decide the whole plan again, with other inputs for some of its families."""
        inputs = {family.family.id: family.inputs for family in self.families}
        return engine.decide(self.plan, inputs | changed)

    def _rows(self, family: Family, look: int | None) -> pl.DataFrame:
        return self.roster.part(self.frame(look), family.id)

    def _observed(self, family: Family, hypothesis: int, column: str, look: int) -> float:
        return float(numbers.floats(self._rows(family, look), column)[hypothesis])

    def _inputs(self, family: Family, schedule: Schedule, frames: list[pl.DataFrame]) -> FamilyValues:
        """Gather all that the engine needs to decide one family."""
        last = frames[-1]
        setup = self._setup(family, schedule, last)
        values = [numbers.floats(frame, setup.evidence) for frame in frames]
        if family.method.missing and numbers.text_of("p") in last:  # a bound must not help more than a blank would
            is_a_bound = last[numbers.text_of("p")].str.starts_with("<").fill_null(False).to_numpy()
            as_a_blank = family.method.missing(family.options)
            values = [np.where(is_a_bound, np.minimum(values[0], as_a_blank), values[0])]
        # In format 1, a rejection against its direction passes its level on like any other.
        opposite = _opposite(family, frames) if self.state.root.record.format > 1 else None
        scope = _scope(family, schedule, last)
        return FamilyValues(values, setup, schedule, scope, numbers.extreme_logs(last, setup.evidence), opposite)

    def _setup(self, family: Family, schedule: Schedule, rows: pl.DataFrame) -> Setup:
        seed = int(self.state.root.hash[:16], 16)  # the root's, so that no amendment can deal the folds again
        setup = engine.setup_of(self.plan, family, self.roster, seed)
        setup = replace(setup, columns={name: numbers.floats(rows, name) for name in family.method.reads})
        if covariate := family.options.get("covariate"):
            setup = replace(setup, covariate=numbers.floats(rows, numbers.side_column(covariate)))
        if family.method.takes_draws and schedule.deciding:
            setup = replace(setup, draws=self.values.draws(family, schedule.deciding[-1], self.accepted))
        return setup

    @cached_property
    def exploratory(self) -> pl.DataFrame:
        """The recorded rows that the plan does not register, each at its latest look."""
        registered = len(self.roster.ids)
        looks = self.values.looks
        if not looks or len(self.frame(looks[-1])) == registered:
            return self.roster.frame.select("id").clear()
        by_look = [self.frame(look).slice(registered) for look in looks]
        recorded = pl.concat([rows.filter(present(rows)) for rows in by_look], how="diagonal")
        return recorded.unique("id", keep="last", maintain_order=True)

    @cached_property
    def decision(self) -> Ints:
        return np.concatenate([family.decision for family in self.families])

    def table(self) -> pl.DataFrame:
        """Give every row that a report may show: the registered tests, then trees' branches, then the exploratory.

        It has their labels and values, `adjusted`, `look`, and `family`, `decision` and `conclusion` as indices.
        """
        by_family = [_decided_rows(family, index) for index, family in enumerate(self.families)]
        labels = self.roster.frame.drop("id").get_columns()
        registered = pl.concat(by_family, how="diagonal", rechunk=False).hstack(labels)

        is_exploratory = pl.lit(EXPLORATORY, pl.Int8)
        exploratory = _shown_columns(self.exploratory, numbers.PRINTED_EVIDENCE)
        exploratory = exploratory.with_columns(decision=is_exploratory, conclusion=is_exploratory)

        parts = [registered, exploratory]
        if branches := [_branch_rows(family, index) for index, family in enumerate(self.families) if family.branches]:
            # A branch gives up its row to any other of the same name.
            distinct = pl.concat(branches).unique("id", keep="none", maintain_order=True)
            taken = pl.concat([registered.select("id"), exploratory.select("id")])
            parts.insert(1, distinct.join(taken, on="id", how="anti", maintain_order="left"))
        return pl.concat(parts, how="diagonal", rechunk=False)


def _scope(family: Family, schedule: Schedule, rows: pl.DataFrame) -> Ints | None:
    """Give the hypotheses that the procedure takes, or None for all."""
    if not schedule.deciding:
        return np.arange(0)
    if family.filter:
        column = numbers.floats(rows, numbers.side_column(family.filter.column))
        return np.flatnonzero(~(column < family.filter.at_least))  # a blank passes
    if family.online:  # up to the first that has no result
        return np.flatnonzero(np.logical_and.accumulate(present(rows)))
    return None


def _opposite(family: Family, frames: list[pl.DataFrame]) -> list[Bools] | None:
    """Mark, at each look, the estimates that go against their registered direction. Give None if none does."""
    if not any(hypothesis.direction for hypothesis in family.listed):
        return None
    by_look = np.zeros((len(frames), len(frames[0])), bool)
    for look, frame in enumerate(frames):
        rows = frame.head(len(family.listed)).to_dicts()
        by_look[look, : len(rows)] = list(map(directions.is_opposite, rows, family.listed))
    return list(by_look) if by_look.any() else None


def _decided_rows(family: FamilyOutcome, index: int) -> pl.DataFrame:
    kinds = [kind for kind in numbers.EVIDENCE if kind in (family.evidence, *family.shown_evidence)]
    decided = pl.select(
        adjusted=pl.Series(family.adjusted, nan_to_null=True),
        decision=pl.Series(family.decision),
        conclusion=pl.Series(family.conclusion),
        family=pl.repeat(index, len(family.values), dtype=pl.Int16),
    )
    rows = _shown_columns(family.values, kinds).hstack(decided)  # `with_columns` would copy a long family
    if family.schedule.has_looks:
        rows = rows.with_columns(look=pl.Series(family.value_looks).replace(0, None))
    return rows


def _branch_rows(family: FamilyOutcome, index: int) -> pl.DataFrame:
    assert family.branches
    rows = pl.DataFrame({"id": family.branches.ids, "p": family.branches.p, "decision": family.branch_decisions})
    return rows.with_columns(family=pl.lit(index, pl.Int16), conclusion="decision")


def _shown_columns(rows: pl.DataFrame, kinds_of_evidence: Iterable[str]) -> pl.DataFrame:
    names = ["id"]
    for kind in kinds_of_evidence:
        names += [kind, numbers.text_of(kind)]
    names += numbers.DETAILS
    return rows[[name for name in names if name in rows]]
