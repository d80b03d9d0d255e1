"""Closed testing with Simes tests: Hommel's procedure, and the bound that holds for all subsets at once."""

import numpy as np

from ledger.procedures import ranking
from ledger.procedures.core import Decisions, Floats, Ints, Procedure, Setup, at_most

_SHORT = 200  # up to here, trying every subset size costs less than importing SciPy


def _prices(m: int, robust: bool) -> Floats:
    """A set of k is rejected if some p_(i) * price_k <= i * level; Hommel 1983 for any dependence."""
    sizes = ranking.ranks(m)
    return sizes * np.cumsum(1 / sizes) if robust else sizes


def _least_slopes(ordered: Floats) -> Floats:
    """For each x, the least slope from (x, 0) to a point (k, p_(k)) with k > x."""
    m = ordered.shape[-1]
    if m <= _SHORT:
        by_rank = np.ascontiguousarray(ordered.T)
        return np.stack([(by_rank[x:].T / ranking.ranks(m - x)).min(axis=-1) for x in range(m)], axis=-1)
    if ordered.ndim > 1:
        return np.apply_along_axis(_least_slopes, -1, ordered)
    from scipy.optimize import isotonic_regression

    # The least slope touches the lower convex hull, whose edges are the isotonic regression of the gaps
    # (Meijer, Krebs and Goeman 2019). A corner serves every x up to where its next edge meets the axis.
    zeros = int(np.searchsorted(ordered, 0.0, side="right"))
    slopes = np.zeros(m)
    if zeros < m:
        fit = isotonic_regression(np.diff(ordered[zeros:], prepend=0.0))
        corners = fit.blocks[1:] + zeros
        meets = corners[:-1] - ordered[corners[:-1] - 1] / fit.x[fit.blocks[1:-1]]
        ends = np.maximum.accumulate(np.clip(np.ceil(meets), zeros, corners[:-1])).astype(np.int64)
        served = np.diff(ends, prepend=zeros, append=m)
        run = np.repeat(corners, served) - np.arange(zeros, m)
        slopes[zeros:] = np.repeat(ordered[corners - 1], served) / run
    return slopes


def _survival(ordered: Floats, prices: Floats) -> Floats:
    """For k = 1..m, the level below which some set of k or more hypotheses is not rejected."""
    return np.maximum.accumulate(_least_slopes(ordered) * prices[::-1], axis=-1)[..., ::-1]


def closed_adjusted(p: Floats, robust: bool = False) -> Floats:
    """The least level at which p * price_h <= level, where h is the largest set that survives it."""
    order, ordered = ranking.sort(p)
    m = p.shape[-1]
    prices = _prices(m, robust)
    survival = _survival(ordered, prices)
    turning = survival[..., 1:] / prices[:-1]  # falls with the size; p meets it at the size that binds
    if p.ndim == 1:
        below = np.searchsorted(turning[::-1], ordered, side="right")
    else:
        below = np.zeros(p.shape, np.int64)
        for k in range(m - 1):
            below += turning[..., [k]] <= ordered
    size = m - 1 - below
    return ranking.unsort(order, np.minimum(prices[size] * ordered, np.take_along_axis(survival, size, -1)))


def _binding_price(p: Floats, level: float, robust: bool) -> float:
    prices = _prices(len(p), robust)
    survivors = np.count_nonzero(~at_most(_survival(np.sort(p), prices), level))
    return float(prices[survivors - 1]) if survivors else 0.0


def true_discoveries(p: Floats, subset: Ints, level: float, robust: bool) -> int:
    """How many of `subset` are false nulls, with confidence 1 - level for all subsets at once.

    Goeman, Meijer, Krebs and Solari 2019, Theorem 1.
    """
    scaled = np.sort(p[subset]) * _binding_price(p, level, robust)
    steps = np.arange(1, len(subset) + 1)
    first_passed = np.maximum(np.ceil(scaled / level), 1)
    first_passed -= (first_passed > 1) & at_most(scaled, (first_passed - 1) * level)
    return int(np.max(steps - first_passed + 1, initial=0))


def hommel(p: Floats, setup: Setup) -> Decisions:
    return Decisions(
        setup.level,
        lambda: closed_adjusted(p),
        thresholds=lambda: np.full(p.shape, setup.level / max(_binding_price(p, setup.level, False), 1)),
    )


PROCEDURES = (
    Procedure(
        "hommel", "Hommel", "fwer", "positive", hommel,
        summary="Closed testing with Simes tests; it never rejects less than Hochberg.",
        source="Hommel 1988; Meijer, Krebs and Goeman 2019",
        opens_gates=True,
    ),
)  # fmt: skip
