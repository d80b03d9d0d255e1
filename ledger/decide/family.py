"""One family's outcome: each hypothesis's value, threshold and decision, computed when first asked for."""

from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import directions, engine
from ledger.decide.engine import Given, Ruling
from ledger.decide.values import present
from ledger.model import numbers
from ledger.model.evidence import NOT_TESTED
from ledger.model.plan import Family
from ledger.procedures import registry
from ledger.procedures.core import Bools, Branches, Evidence, Floats, Ints


class FamilyOutcome(Struct, frozen=True, dict=True):
    family: Family
    span: range
    given: Given
    ruling: Ruling
    frames: list[pl.DataFrame]
    """Its rows at each look that can decide."""
    started: bool

    @property
    def evidence(self) -> Evidence:
        return self.given.setup.evidence

    @property
    def rejected(self) -> Bools:
        return self.ruling.rejected

    @property
    def m(self) -> int:
        scope = self.given.scope if self.family.filter and self.started else None
        return len(self.span if scope is None else scope)

    @property
    def is_open(self) -> bool:
        return bool(self.ruling.opens < len(self.frames))

    @cached_property
    def deciding(self) -> Ints:
        """The index into `frames` of the look at which each was rejected, or else of the latest."""
        if self.ruling.crossed is None:
            return np.broadcast_to(0, len(self.span))
        return np.minimum(self.ruling.crossed, len(self.frames) - 1)

    @cached_property
    def values(self) -> pl.DataFrame:
        if len(self.frames) == 1:
            return self.frames[0]
        stacked = pl.concat(self.frames, how="diagonal")
        return stacked[self.deciding * len(self.span) + np.arange(len(self.span))]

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
            assert self.family.method.shares
            reached = self.family.method.shares(self.rejected, self.given.setup) > 0
            return np.asarray(self.rejected | reached & self.is_open)
        tested = np.zeros(len(self.span), bool)
        if decisions:
            scope = slice(None) if self.given.scope is None else self.given.scope
            tested[scope] = decisions.tested() if decisions.tested else True
        return tested

    @cached_property
    def decision(self) -> Ints:
        """Indices into DECISIONS."""
        return np.where(self.tested, self.rejected, np.int8(NOT_TESTED))

    @cached_property
    def adjusted(self) -> Floats:
        """NaN behind a closed gate, outside a filter, and with group-sequential looks."""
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
        return [
            each.id
            for index, each in enumerate(self.family.listed)
            if each.direction and self.rejected[index] and self.side(index) == -directions.SIGNS[each.direction]
        ]

    @cached_property
    def direction_unknown(self) -> list[str]:
        """The rejections that have a registered direction, and nothing recorded that could go against it."""
        listed = enumerate(self.family.listed)
        return [each.id for index, each in listed if each.direction and self.rejected[index] and not self.side(index)]

    def side(self, index: int) -> int:
        """1 if a hypothesis's estimate lies above its reference, -1 if below, and otherwise 0."""
        reference = self.family.listed[index].reference if index < len(self.family.listed) else None
        return directions.side(self.values.row(index, named=True), reference)

    @cached_property
    def missing(self) -> Bools:
        """Where a value is needed and there is none. A test that nothing reached needs none."""
        blank = ~numbers.given(self.values, self.evidence)
        if not blank.any():
            return np.zeros(len(self.span), bool)
        if self.family.online:  # those after the last result are still to come
            queue = np.logical_or.accumulate(present(self.values)[::-1])[::-1]
            return np.asarray(blank.to_numpy() & queue & self.is_open)
        return np.asarray(blank.to_numpy() & (self.is_open if self.family.method.shape == "tree" else self.tested))
