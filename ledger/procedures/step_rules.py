"""Stepping up or down through the ordered p-values, which most procedures do with thresholds of their own."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import Struct

from ledger.procedures import ranking
from ledger.procedures.core import Bools, Decisions, Floats, at_most, divide


class StepRule(Struct, frozen=True):
    """A rule that holds p_(k) against the threshold α / factor(k).

    Stepping up, it rejects all up to the last p_(k) that passes. Stepping down, it rejects all before the first that
    fails.
    """

    steps_up: bool
    factor: Callable[[Floats], Floats]
    """It takes the ranks k, and may overwrite them. The factor is at least 1, and never grows with the rank."""
    is_sidak: bool = False
    """The threshold is then 1 − (1 − α)^(1 / factor(k))."""

    def decide(self, p: Floats, level: float, weights: Floats | None = None) -> Decisions:
        """With `weights`, which have mean 1, the rule is applied to p / weights."""
        weighted = p if weights is None else divide(p, weights)

        def thresholds_of_p() -> Floats:
            thresholds = self.thresholds(weighted, level)
            return thresholds if weights is None else thresholds * weights

        return Decisions(
            level,
            lambda: self.adjusted(weighted),
            rejected=lambda: self.rejected(weighted, level),
            thresholds=thresholds_of_p,
        )

    def adjusted(self, p: Floats) -> Floats:
        """Give the least level at which each p-value is rejected."""
        order, ordered = ranking.sort(p)
        levels = self._passing_levels(ordered)
        if self.steps_up:
            # p_(k) is rejected as soon as it or any later one passes.
            ranking.least_from_right(levels)
        else:
            # p_(k) is rejected only once it and all earlier ones pass.
            np.maximum.accumulate(levels, axis=-1, out=levels)
        return ranking.unsort(order, levels)

    def rejected(self, p: Floats, level: float) -> Bools:
        """Decide as `adjusted` would, but several times faster, since nothing has to be put back in input order."""
        # No value above the level can pass, so a long vector needs only its small values sorted.
        candidates = p.compress(at_most(p, level)) if p.ndim == 1 else p
        ordered = np.sort(candidates, axis=-1)
        passed = at_most(self._passing_levels(ordered.copy()), level)
        if not self.steps_up:
            passed = np.logical_and.accumulate(passed, axis=-1)
        largest_rejected = np.max(ordered, axis=-1, where=passed, initial=-1.0, keepdims=True)
        return np.asarray(p <= largest_rejected)

    def thresholds(self, p: Floats, level: float) -> Floats:
        factors = self.factor(ranking.ranks(p.shape[-1]))
        by_rank = chance_of_any(level, 1 / factors) if self.is_sidak else level / factors
        order, _ = ranking.sort(p)
        return ranking.unsort(order, by_rank)

    def _passing_levels(self, ordered: Floats) -> Floats:
        """Give the level at which each p_(k) would just pass its own threshold. This may overwrite `ordered`."""
        factors = self.factor(ranking.ranks(ordered.shape[-1]))
        if self.is_sidak:
            return chance_of_any(ordered, factors)
        return np.multiply(ordered, factors, out=ordered)


def linear_step_up(m: int, divisor: float = 1.0) -> StepRule:
    """The thresholds are k α / m (Benjamini and Hochberg 1995, equation 1), with α first divided by `divisor`."""
    return StepRule(steps_up=True, factor=lambda k: np.divide(m * divisor, k, out=k))


def censored_bh(p: Floats, level: float, weights: Floats, ceiling: float) -> Decisions:
    """Apply BH to p / weights, but reject no p-value above `ceiling`. The weights may have any mean."""
    rule = linear_step_up(p.shape[-1])
    censored = np.where(at_most(p, ceiling), divide(p, weights), np.inf)

    def thresholds() -> Floats:
        uncensored = rule.thresholds(divide(p, weights), level) * weights
        return np.minimum(uncensored, ceiling)

    return Decisions(
        level,
        lambda: rule.adjusted(censored),
        rejected=lambda: rule.rejected(censored, level),
        thresholds=thresholds,
    )


def chance_of_any(p: Any, count: Any) -> Floats:
    """Compute 1 − (1 − p)^count, without the cancellation that turns a tiny p into 0."""
    with np.errstate(divide="ignore"):
        return np.asarray(-np.expm1(count * np.log1p(-p)))
