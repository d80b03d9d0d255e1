"""One family's outcome: each hypothesis's value, threshold and decision, computed when first asked for."""

from functools import cached_property
from itertools import takewhile

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import directions, engine
from ledger.decide.engine import NEVER, Given, Ruling
from ledger.decide.schedules import Schedule
from ledger.decide.stages import Progress
from ledger.decide.values import present
from ledger.frames import numbers
from ledger.model.dossier import NOT_TESTED, STATES
from ledger.model.plan import Family, Hypothesis
from ledger.procedures import registry
from ledger.procedures.core import Bools, Branches, EvidenceKind, Floats, Ints


class FamilyOutcome(Struct, frozen=True, dict=True):
    family: Family
    stage: Progress
    span: range
    given: Given
    ruling: Ruling
    frames: list[pl.DataFrame]
    """Its rows at each look that can decide; with none yet, its blank rows."""
    below_a_parallel_gate: Floats | None = None
    """There, its adjusted values allow for the families above it."""

    @property
    def evidence(self) -> EvidenceKind:
        return self.given.setup.evidence

    @property
    def shown_evidence(self) -> tuple[str, ...]:
        """What a report prints of it, besides the details. A p may go with any evidence but e-values and scores."""
        if self.evidence in ("p", "e", "w"):
            return (self.evidence,)
        return ("bf10", "p") if self.evidence == "bf10" else ("p",)

    @property
    def schedule(self) -> Schedule:
        return self.given.schedule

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
        scope = self.given.scope if self.family.filter and self.started else None
        return len(self.span if scope is None else scope)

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
        indices = [np.full(len(self.span), index) for index in range(len(self.frames))]
        kept = np.stack([engine.latest(indices, self.schedule, index) for index in range(len(indices))])
        return np.asarray(kept[self.deciding, np.arange(len(self.span))])

    @cached_property
    def value_looks(self) -> Ints:
        """The number of the look whose value decides each; 0 before there is any."""
        if len(self.frames) == 1:
            return np.broadcast_to(next(iter(self.schedule.deciding), 0), len(self.span))
        return np.asarray(np.array(self.schedule.deciding)[self._valued])

    def has_look(self, index: int, look: int) -> bool:
        """Whether a hypothesis faces a boundary at one of the study's looks, unless it is rejected by then."""
        hypothesis = self.family.listed_at(index)
        own_looks = hypothesis.looks if hypothesis else None
        return self.schedule.is_sequential and look in (own_looks or self.schedule.deciding)

    def boundary_faced(self, index: int, look: int) -> float:
        """The last that its value of this look was held against, there or once its share had grown. Else 0."""
        if not self.has_look(index, look) or look not in self.schedule.deciding:
            return 0.0
        first = self.schedule.deciding.index(look)
        later = takewhile(lambda number: not self.has_look(index, number), self.schedule.deciding[first + 1 :])
        faced = [float(row[index]) for row in self.ruling.boundaries[first : first + 1 + len(list(later))]]
        return next(filter(None, reversed(faced)), 0.0)

    @cached_property
    def values(self) -> pl.DataFrame:
        rows = self.frames[0]
        if len(self.frames) > 1:
            rows = pl.concat(self.frames, how="diagonal")[self._valued * len(self.span) + np.arange(len(self.span))]
        if self.family.method.raw_p and self.started:
            computed = self.family.method.raw_p(self.given.values[-1], self.given.setup)
            recorded = numbers.floats(rows, "p")
            is_raw = pl.Series(np.isclose(recorded, computed, rtol=0.1, atol=0))  # packages print the adjusted p as "p"
            texts = [pl.when(is_raw).then(name).alias(name) for name in [numbers.text_of("p")] if name in rows]
            rows = rows.with_columns(*texts, p=pl.Series(np.where(is_raw, recorded, computed), nan_to_null=True))
        return rows

    def _spread(self, scoped: Floats | None) -> Floats:
        """From the procedure's scope to the whole family, with NaN outside it."""
        if scoped is not None and self.given.scope is None:
            return scoped
        whole = np.full(len(self.span), np.nan)
        if scoped is not None:
            whole[self.given.scope] = scoped
        return whole

    @cached_property
    def tested(self) -> Bools:
        decisions = self.ruling.decisions
        if self.ruling.boundaries:
            return np.asarray(self.rejected | (self._has_a_share() & self._has_had_a_look() & self.is_open))
        tested = np.zeros(len(self.span), bool)
        if decisions:
            scope = slice(None) if self.given.scope is None else self.given.scope
            tested[scope] = decisions.tested() if decisions.tested else True
        return tested

    def _has_a_share(self) -> Bools:
        assert self.family.method.shares
        giving = self.ruling.passing if self.family.method.shape == "ordered" else self.rejected
        return self.family.method.shares(giving, self.given.setup) > 0

    def _has_had_a_look(self) -> Bools:
        return np.asarray(np.any([track.members & any(track.sizes) for track in self.schedule.tracks], axis=0))

    @cached_property
    def state(self) -> Ints:
        """Indices into STATES: its decisions, in the procedure's own words where it has any."""
        decisions, words = self.ruling.decisions, self.family.method.states
        if not decisions or not decisions.states:
            return self.decision
        return np.asarray(np.take(np.array([STATES.index(word) for word in words], np.int8), decisions.states()))

    @cached_property
    def decision(self) -> Ints:
        """Indices into DECISIONS."""
        return np.where(self.tested, self.rejected, np.int8(NOT_TESTED))

    @cached_property
    def adjusted(self) -> Floats:
        """NaN behind a closed serial gate, outside a filter, and with group-sequential looks."""
        if self.below_a_parallel_gate is not None:
            is_on_the_level = self._spread(self.below_a_parallel_gate) * self.rejected > self.given.setup.level
            return np.where(is_on_the_level, self.given.setup.level, self._spread(self.below_a_parallel_gate))
        return self._spread(self.ruling.decisions.adjusted if self.ruling.decisions else None)

    @cached_property
    def thresholds(self) -> Floats:
        if self.ruling.boundaries:
            faced = np.stack(self.ruling.boundaries)[self.deciding, np.arange(len(self.span))]
        else:
            faced = self._spread(self.ruling.decisions.thresholds() if self.ruling.decisions else None)
        return np.where(self.tested, faced, np.nan)

    @cached_property
    def ranks(self) -> Floats:
        """The order in which the procedure takes them: by weighted evidence, or as registered."""
        values, setup, log10 = engine.scoped(self.given)
        if not values.size or self.family.method.shape in ("ordered", "online") or self.ruling.boundaries:
            return np.arange(1.0, len(self.span) + 1)
        keys = registry.as_p(self.family.method, values, setup, log10)
        if self.evidence in ("statistic", "bf10"):
            keys = -np.nan_to_num(keys * setup.signs if setup.options.get("sides") == 1 else np.abs(keys))
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            keys = -keys if self.evidence == "w" else keys if setup.weights is None else keys / setup.weights
        order = np.argsort(keys, kind="stable") if log10 is None else np.lexsort((-np.abs(log10), keys))
        ranks = np.empty(len(keys))
        ranks[order] = np.arange(1, len(keys) + 1)
        return self._spread(ranks)

    @cached_property
    def next_test(self) -> tuple[str, float] | None:
        """Online: the first hypothesis with no result, and the level that it faces."""
        if not self.family.online or self.given.scope is None or (index := len(self.given.scope)) == len(self.span):
            return None
        values, setup, _ = engine.scoped(replace(self.given, scope=np.arange(index + 1)))
        threshold = float(registry.apply(self.family.method, values, setup).thresholds()[-1])
        return setup.ids[index], threshold if self.evidence == "p" else 1 / threshold

    @cached_property
    def rejection_order(self) -> Ints:
        """In a graph or a sequence, the order in which the level moved."""
        if self.ruling.steps is not None:
            order = np.argsort(self.ruling.steps, kind="stable")
        else:
            order = (
                self.ruling.decisions.order() if self.ruling.decisions and self.ruling.decisions.order else np.arange(0)
            )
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
        listed = enumerate(self.family.listed)
        rejected = ((index, each) for index, each in listed if each.direction and self.rejected[index])
        return [each.id for index, each in rejected if directions.is_opposite(self.values.row(index, named=True), each)]

    @cached_property
    def direction_unknown(self) -> list[str]:
        """The rejections that have a registered direction, and nothing recorded that could go against it."""
        listed = enumerate(self.family.listed)
        return [each.id for index, each in listed if each.direction and self.rejected[index] and not self.side(index)]

    def sides(self, hypothesis: Hypothesis | None) -> int | None:
        """Of a test's p-value, where the plan says."""
        of_its_looks = self.stage.terms.sides if self.stage.terms.planned_looks else None
        return (hypothesis.sides if hypothesis else None) or self.family.options.get("sides") or of_its_looks

    def side(self, index: int) -> int:
        """1 if a hypothesis's estimate lies above its reference, -1 if below, and otherwise 0."""
        return directions.side(self.values.row(index, named=True), self.family.listed_at(index))

    @property
    def lacks_draws(self) -> bool:
        return self.family.method.takes_draws and self.given.setup.draws is None

    @cached_property
    def missing(self) -> Bools:
        """Where a value is needed and there is none. A test that nothing reached needs none."""
        blank = ~numbers.given(self.values, self.evidence)
        if self.lacks_draws:
            return self.tested
        if self.family.method.raw_p:
            blank |= ~numbers.given(self.values, "df")
        if not blank.any():
            return np.zeros(len(self.span), bool)
        if self.family.online:  # those after the last result are still to come
            queue = np.logical_or.accumulate(present(self.values)[::-1])[::-1]
            return np.asarray(blank.to_numpy() & queue & self.is_open)
        return np.asarray(blank.to_numpy() & (self.is_open if self.family.method.shape == "tree" else self.tested))
