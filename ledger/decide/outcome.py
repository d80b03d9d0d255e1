"""A study's outcome: every hypothesis with its value and its decision. Status, report and verify share it."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import directions, engine, gates, parallel, schedules
from ledger.decide.engine import Given
from ledger.decide.family import FamilyOutcome
from ledger.decide.roster import Roster
from ledger.decide.schedules import Schedule
from ledger.decide.stages import Progress
from ledger.decide.state import State
from ledger.decide.values import Values, present
from ledger.frames import numbers
from ledger.model.dossier import EXPLORATORY
from ledger.model.plan import Family, Plan, Stage
from ledger.procedures.core import Bools, Ints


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
        """The outcome had only these results been allowed to replace earlier values."""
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
        """A stage that is pending or was removed stays in it."""
        removed = self.state.removed_families
        sizes = self.roster.sizes | {family.id: size for family, size in removed}
        bound = gates.bound([*self.plan.families, *(family for family, _ in removed)], sizes)
        if removed:
            bound.caveats.append("It counts the stages that were removed.")
        if any(amended.late_stages for amended in self.state.amendments):
            bound.caveats.append("It was not fixed in advance, since a stage was added or changed after some results.")
        return bound

    def frame(self, look: int | None) -> pl.DataFrame:
        """The values of every stage at its own look of this number."""
        if look not in self._frames:
            self._frames[look] = self.values.at(look, self.accepted)
        return self._frames[look]

    @cached_property
    def stages(self) -> list[Progress]:
        results, looks = self.state.results, self.values.look_of_result.tolist()
        stages = []
        for number, stage in enumerate(self.plan.stages):
            indices = np.flatnonzero(self.state.stage_of_result == number).tolist()
            own_results = {index: results[index] for index in indices}
            own_looks = {index: looks[index] for index in indices}
            stages.append(Progress(stage, own_results, own_looks, partial(self._rows_of, stage)))
        return stages

    def _rows_of(self, stage: Stage, look: int) -> pl.DataFrame:
        span = self.roster.of_stage(stage)
        return self.frame(look).slice(span.start, len(span))

    def families_of(self, stage: Progress) -> list[FamilyOutcome]:
        return [family for family in self.families if family.stage is stage]

    @cached_property
    def families(self) -> list[FamilyOutcome]:
        placed = [(family, stage) for stage in self.stages for family in stage.stage.families]
        frames, given = {}, {}
        for family, stage in placed:
            observed = partial(self._observed, family)
            schedule = schedules.of(family, stage.stage, stage.taken, stage.looks, observed)
            frames[family.id] = [self._rows(family, look) for look in schedule.deciding] or [self._rows(family, None)]
            given[family.id] = self._given(family, schedule, frames[family.id])
        rulings = engine.decide(self.plan, given)
        adjusted = parallel.adjusted(self.plan, given)
        return [
            FamilyOutcome(
                family,
                stage,
                self.roster.spans[family.id],
                given[family.id],
                rulings[family.id],
                frames[family.id],
                adjusted.get(family.id),
            )
            for family, stage in placed
        ]

    def _rows(self, family: Family, look: int | None) -> pl.DataFrame:
        return self.roster.part(self.frame(look), family.id)

    def _observed(self, family: Family, hypothesis: int, column: str, look: int) -> float:
        return float(numbers.floats(self._rows(family, look), column)[hypothesis])

    def _given(self, family: Family, schedule: Schedule, frames: list[pl.DataFrame]) -> Given:
        # The root's hash keys the folds, so that no amendment can deal them again.
        setup = engine.setup_of(self.plan, family, self.roster, int(self.state.root.hash[:16], 16))
        method, last, scope = family.method, frames[-1], None
        setup = replace(setup, columns={name: numbers.floats(last, name) for name in method.reads})
        if covariate := family.options.get("covariate"):
            setup = replace(setup, covariate=numbers.floats(last, numbers.side_column(covariate)))
        if method.takes_draws and schedule.deciding:
            setup = replace(setup, draws=self.values.draws(family, schedule.deciding[-1], self.accepted))
        if not schedule.deciding:
            scope = np.arange(0)
        elif family.filter:
            column = numbers.floats(last, numbers.side_column(family.filter.column))
            scope = np.flatnonzero(~(column < family.filter.at_least))  # a blank passes
        elif family.online:
            scope = np.flatnonzero(np.logical_and.accumulate(present(last)))
        values = [numbers.floats(frame, setup.evidence) for frame in frames]
        if method.missing and numbers.text_of("p") in last:  # a bound must not help more than a blank would
            bounded = last[numbers.text_of("p")].str.starts_with("<").fill_null(False).to_numpy()
            values = [np.where(bounded, np.minimum(values[0], method.missing(family.options)), values[0])]
        opposite = self._opposite(family, frames) if self.state.root.record.format > 1 else None
        return Given(values, setup, schedule, scope, numbers.extreme_logs(last, setup.evidence), opposite)

    def _opposite(self, family: Family, frames: list[pl.DataFrame]) -> list[Bools] | None:
        if not any(hypothesis.direction for hypothesis in family.listed):
            return None
        by_look = np.zeros((len(frames), len(frames[0])), bool)
        for look, frame in enumerate(frames):
            rows = frame.head(len(family.listed)).to_dicts()
            by_look[look, : len(rows)] = list(map(directions.is_opposite, rows, family.listed))
        return list(by_look) if by_look.any() else None

    @cached_property
    def exploratory(self) -> pl.DataFrame:
        """The recorded rows that the plan does not register, each at its latest look."""
        frames = [self.frame(look).slice(len(self.roster.ids)) for look in self._looks_with_others()]
        kept = [frame.filter(present(frame)) for frame in frames] or [self.roster.frame.select("id").clear()]
        return pl.concat(kept, how="diagonal").unique("id", keep="last", maintain_order=True)

    def _looks_with_others(self) -> Iterator[int]:
        if self.values.looks and len(self.frame(self.values.looks[-1])) > len(self.roster.ids):
            yield from self.values.looks

    @cached_property
    def decision(self) -> Ints:
        return np.concatenate([family.decision for family in self.families])

    def table(self) -> pl.DataFrame:
        """Every row that a report may show: the registered tests, then trees' branches, then the exploratory.

        It has their labels and values, `adjusted`, `look`, and `family`, `decision` and `state` as indices.
        """
        registered = self._registered_rows()
        own = [name for each in numbers.PRINTED_EVIDENCE for name in (each, numbers.text_of(each))]
        kept = (name for name in (*own, *numbers.DETAILS) if name in self.exploratory)
        is_exploratory = pl.lit(EXPLORATORY, pl.Int8)
        others = self.exploratory.select("id", *kept).with_columns(decision=is_exploratory, state=is_exploratory)
        branches = [
            pl.DataFrame(
                {"id": each.branches.ids, "p": each.branches.p, "decision": each.branch_decisions}
            ).with_columns(family=pl.lit(index, pl.Int16), state="decision")
            for index, each in enumerate(self.families)
            if each.branches
        ]
        if branches:  # a branch gives up its row to any other of the same name
            unique = pl.concat(branches).unique("id", keep="none", maintain_order=True)
            taken = pl.concat([registered.select("id"), others.select("id")])
            branches = [unique.join(taken, on="id", how="anti", maintain_order="left")]
        return pl.concat([registered, *branches, others], how="diagonal", rechunk=False)

    def _registered_rows(self) -> pl.DataFrame:
        parts = []
        for index, each in enumerate(self.families):
            kinds = [kind for kind in numbers.EVIDENCE if kind in (each.evidence, *each.shown_evidence)]
            own = [name for kind in kinds for name in (kind, numbers.text_of(kind))]
            decided = pl.select(
                adjusted=pl.Series(each.adjusted, nan_to_null=True),
                decision=pl.Series(each.decision),
                state=pl.Series(each.state),
                family=pl.repeat(index, len(each.values), dtype=pl.Int16),
            )
            kept = ["id", *(name for name in (*own, *numbers.DETAILS) if name in each.values)]
            part = each.values[kept].hstack(decided)  # `with_columns` would copy a long family
            if each.schedule.has_looks:
                part = part.with_columns(look=pl.Series(each.value_looks).replace(0, None))
            parts.append(part)
        return pl.concat(parts, how="diagonal", rechunk=False).hstack(self.roster.frame.drop("id").get_columns())
