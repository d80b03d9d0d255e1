"""One family's outcome: each hypothesis's value, threshold and decision, computed when first asked for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from ledger.decide import directions, engine
from ledger.decide.engine import NEVER, FamilyValues, Ruling
from ledger.decide.schedules import Schedule
from ledger.decide.stages import Progress
from ledger.decide.values import present
from ledger.frames import numbers
from ledger.model.dossier import CONCLUSIONS, NOT_TESTED
from ledger.model.plan import UNLISTED, Family, Hypothesis
from ledger.procedures import registry
from ledger.procedures.core import Bools, Branches, EvidenceKind, Floats, Ints, Setup


class FamilyOutcome(Struct, frozen=True, dict=True):
    family: Family
    stage: Progress
    span: range
    inputs: FamilyValues
    ruling: Ruling
    frames: list[pl.DataFrame]
    """Its rows at each look that can decide; with none yet, its blank rows."""
    below_a_parallel_gate: Floats | None = None
    """Its adjusted values if it is below a parallel gate, where they allow for the families above it."""

    @property
    def evidence(self) -> EvidenceKind:
        return self.inputs.setup.evidence

    @property
    def shown_evidence(self) -> tuple[str, ...]:
        """What a report prints of it, besides the details. A p may go with any evidence but e-values and scores."""
        if self.evidence in ("p", "e", "w"):
            return (self.evidence,)
        if self.evidence == "bf10":
            return ("bf10", "p")
        return ("p",)

    @property
    def schedule(self) -> Schedule:
        return self.inputs.schedule

    @property
    def started(self) -> bool:
        return bool(self.schedule.deciding)

    @property
    def is_pending(self) -> bool:
        """Its stage has no results, though the plan has several."""
        return bool(self.stage.stage.id) and not self.stage.results

    @property
    def rejected(self) -> Bools:
        return self.ruling.rejected

    @property
    def m(self) -> int:
        if self.family.filter and self.started and self.inputs.scope is not None:
            return len(self.inputs.scope)
        return len(self.span)

    @property
    def is_open(self) -> bool:
        return bool(self.ruling.gate.opens < NEVER)

    @cached_property
    def deciding(self) -> Ints:
        """The index into `frames` of the look at which each was rejected, or else of the latest."""
        if self.ruling.crossed is None:
            return np.broadcast_to(0, len(self.span))
        return np.minimum(np.searchsorted(self.schedule.deciding, self.ruling.crossed), len(self.frames) - 1)

    @property
    def deciding_looks(self) -> Ints:
        """The numbers of those looks; 0 before there is any."""
        return np.asarray(np.array(self.schedule.deciding or [0])[self.deciding])

    @cached_property
    def _valued(self) -> Ints:
        """The index of the look whose value that was: an earlier one, for a hypothesis that had no look then."""
        if not any(track.column for track in self.schedule.tracks) or not self.started:
            return self.deciding
        looks = range(len(self.frames))
        indices = [np.full(len(self.span), look) for look in looks]
        latest_at_each_look = [engine.latest(indices, self.schedule, look) for look in looks]
        return self._at_deciding_look(latest_at_each_look)

    def _at_deciding_look(self, by_look: Sequence[NDArray[Any]]) -> NDArray[Any]:
        return np.asarray(np.stack(by_look)[self.deciding, np.arange(len(self.span))])

    @cached_property
    def value_looks(self) -> Ints:
        """The number of the look whose value decides each; 0 before there is any."""
        numbers_of_looks = self.schedule.deciding or [0]
        if len(self.frames) == 1:
            return np.broadcast_to(numbers_of_looks[0], len(self.span))
        return np.asarray(np.array(numbers_of_looks)[self._valued])

    def has_look(self, index: int, look: int) -> bool:
        """Tell whether a hypothesis faces a boundary at one of the study's looks, unless it is rejected by then."""
        hypothesis = self.family.listed_at(index) or UNLISTED
        return self.schedule.is_sequential and look in (hypothesis.looks or self.schedule.deciding)

    def boundary_faced(self, index: int, look: int) -> float:
        """Give the last boundary that its value of this look was held against, or 0 if there was none.

        Until its own next look, the same value is tried again whenever its share has grown.
        """
        if not self.has_look(index, look) or look not in self.schedule.deciding:
            return 0.0
        faced = 0.0
        for number, boundaries in zip(self.schedule.deciding, self.ruling.boundaries, strict=False):
            if number > look and self.has_look(index, number):
                break
            if number >= look and boundaries[index]:
                faced = float(boundaries[index])
        return faced

    @cached_property
    def values(self) -> pl.DataFrame:
        """Each hypothesis's row, at the look whose value decides it."""
        rows = self.frames[0]
        if len(self.frames) > 1:
            all_looks = pl.concat(self.frames, how="diagonal")
            rows = all_looks[self._valued * len(self.span) + np.arange(len(self.span))]
        if self.family.method.raw_p and self.started:
            rows = _with_raw_p(rows, self.family.method.raw_p(self.inputs.values[-1], self.inputs.setup))
        return rows

    def _spread(self, scoped: Floats | None) -> Floats:
        """Go from the procedure's scope to the whole family, with NaN outside it."""
        if scoped is not None and self.inputs.scope is None:
            return scoped
        whole = np.full(len(self.span), np.nan)
        if scoped is not None:
            whole[self.inputs.scope] = scoped
        return whole

    @cached_property
    def tested(self) -> Bools:
        if self.ruling.boundaries:
            return np.asarray(self.rejected | (self._has_a_share() & self._has_had_a_look() & self.is_open))
        tested = np.zeros(len(self.span), bool)
        if decisions := self.ruling.decisions:
            scope = slice(None) if self.inputs.scope is None else self.inputs.scope
            tested[scope] = decisions.tested() if decisions.tested else True
        return tested

    def _has_a_share(self) -> Bools:
        assert self.family.method.shares
        giving = self.ruling.passing if self.family.method.shape == "ordered" else self.rejected
        return self.family.method.shares(giving, self.inputs.setup) > 0

    def _has_had_a_look(self) -> Bools:
        return np.asarray(np.any([track.members & any(track.sizes) for track in self.schedule.tracks], axis=0))

    @cached_property
    def conclusion(self) -> Ints:
        """Indices into CONCLUSIONS: its decisions, in the procedure's own words where it has any."""
        decisions = self.ruling.decisions
        if not decisions or not decisions.conclusions:
            return self.decision
        index_of_word = np.array([CONCLUSIONS.index(word) for word in self.family.method.conclusions], np.int8)
        return np.asarray(np.take(index_of_word, decisions.conclusions()))

    @cached_property
    def decision(self) -> Ints:
        """Indices into DECISIONS."""
        return np.where(self.tested, self.rejected, np.int8(NOT_TESTED))

    @cached_property
    def adjusted(self) -> Floats:
        """The adjusted values: NaN behind a closed serial gate, outside a filter, and with group-sequential looks."""
        if self.below_a_parallel_gate is not None:
            adjusted = self._spread(self.below_a_parallel_gate)
            level = self.inputs.setup.level
            return np.where(self.rejected & (adjusted > level), level, adjusted)  # only arithmetic can put it above
        decisions = self.ruling.decisions
        return self._spread(decisions.adjusted if decisions else None)

    @cached_property
    def thresholds(self) -> Floats:
        if self.ruling.boundaries:
            faced = self._at_deciding_look(self.ruling.boundaries)
        elif self.ruling.decisions:
            faced = self._spread(self.ruling.decisions.thresholds())
        else:
            faced = self._spread(None)
        return np.where(self.tested, faced, np.nan)

    @cached_property
    def ranks(self) -> Floats:
        """The order in which the procedure takes them: by weighted evidence, or as registered."""
        values, setup, log10 = engine.scoped(self.inputs)
        if not values.size or self.family.method.shape in ("ordered", "online") or self.ruling.boundaries:
            return np.arange(1.0, len(self.span) + 1)
        keys = _strongest_first(registry.as_p(self.family.method, values, setup, log10), setup)
        order = np.argsort(keys, kind="stable") if log10 is None else np.lexsort((-np.abs(log10), keys))
        ranks = np.empty(len(keys))
        ranks[order] = np.arange(1, len(keys) + 1)
        return self._spread(ranks)

    @cached_property
    def next_test(self) -> tuple[str, float] | None:
        """In an online family: the first hypothesis with no result, and the level that it faces."""
        if not self.family.online or self.inputs.scope is None:
            return None
        index = len(self.inputs.scope)
        if index == len(self.span):
            return None
        values, setup, _ = engine.scoped(replace(self.inputs, scope=np.arange(index + 1)))
        threshold = float(registry.apply(self.family.method, values, setup).thresholds()[-1])
        level = threshold if self.evidence == "p" else 1 / threshold
        return setup.ids[index], level

    @cached_property
    def rejection_order(self) -> Ints:
        """In a graph or a sequence, the order in which the level moved."""
        decisions = self.ruling.decisions
        if self.ruling.steps is not None:
            order = np.argsort(self.ruling.steps, kind="stable")
        elif decisions and decisions.order:
            order = decisions.order()
        else:
            order = np.arange(0)
        return order[self.rejected[order]]

    @cached_property
    def branches(self) -> Branches | None:
        decisions = self.ruling.decisions
        return decisions.branches() if decisions and decisions.branches else None

    @cached_property
    def branch_decisions(self) -> Ints:
        assert self.branches
        return np.where(self.branches.tested, self.branches.selected, np.int8(NOT_TESTED))

    @cached_property
    def against_direction(self) -> list[str]:
        """The rejections whose estimate lies on the other side of the registered direction."""
        return [
            hypothesis.id
            for index, hypothesis in self._rejected_with_a_direction()
            if directions.is_opposite(self.values.row(index, named=True), hypothesis)
        ]

    @cached_property
    def direction_unknown(self) -> list[str]:
        """The rejections that have a registered direction, and nothing recorded that could go against it."""
        return [hypothesis.id for index, hypothesis in self._rejected_with_a_direction() if not self.side(index)]

    def _rejected_with_a_direction(self) -> Iterator[tuple[int, Hypothesis]]:
        for index, hypothesis in enumerate(self.family.listed):
            if hypothesis.direction and self.rejected[index]:
                yield index, hypothesis

    def sides(self, hypothesis: Hypothesis | None) -> int | None:
        """Give the number of sides of a test's p-value, where the plan says."""
        of_its_looks = self.stage.terms.sides if self.stage.terms.planned_looks else None
        return (hypothesis or UNLISTED).sides or self.family.options.get("sides") or of_its_looks

    def side(self, index: int) -> int:
        """Give 1 if a hypothesis's estimate lies above its reference, -1 if below, and otherwise 0."""
        return directions.side(self.values.row(index, named=True), self.family.listed_at(index))

    @property
    def lacks_draws(self) -> bool:
        return self.family.method.takes_draws and self.inputs.setup.draws is None

    @cached_property
    def missing(self) -> Bools:
        """Where a value is needed and there is none. A test that nothing reached needs none."""
        if self.lacks_draws:
            return self.tested
        blank = ~numbers.given(self.values, self.evidence)
        if self.family.method.raw_p:
            blank |= ~numbers.given(self.values, "df")
        if not blank.any():
            return np.zeros(len(self.span), bool)
        if self.family.online:  # those after the last result are still to come
            is_reached = np.logical_or.accumulate(present(self.values)[::-1])[::-1]
            return np.asarray(blank.to_numpy() & is_reached & self.is_open)
        if self.family.method.shape == "tree":  # every leaf counts towards its branches
            return np.asarray(blank.to_numpy() & self.is_open)
        return np.asarray(blank.to_numpy() & self.tested)


def _with_raw_p(rows: pl.DataFrame, computed: Floats) -> pl.DataFrame:
    """Packages print Dunnett's and Tukey's adjusted p as "p", so the recorded one is kept only where it is raw."""
    recorded = numbers.floats(rows, "p")
    is_raw = np.isclose(recorded, computed, rtol=0.1, atol=0)
    text = numbers.text_of("p")
    if text in rows:
        rows = rows.with_columns(pl.when(pl.Series(is_raw)).then(text).alias(text))
    return rows.with_columns(p=pl.Series(np.where(is_raw, recorded, computed), nan_to_null=True))


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def _strongest_first(values: Floats, setup: Setup) -> Floats:
    """Give keys that sort the strongest evidence first."""
    if setup.evidence == "w":
        return -values
    if setup.evidence in ("statistic", "bf10"):
        strength = values * setup.signs if setup.options.get("sides") == 1 else np.abs(values)
        values = -np.nan_to_num(strength)
    return values if setup.weights is None else values / setup.weights
