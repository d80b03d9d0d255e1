"""Closed testing with Simes tests: Hommel's procedure, and the bound that holds for all subsets at once.

The local test rejects a set of k hypotheses if its i-th smallest p-value has s_k p ≤ i α, for some i. For Simes's
test s_k = k. For Hommel's robust test of 1983, which holds under any dependence, s_k = k H_k.

All follows from h(α), the size of the largest set that the local test does not reject (Meijer, Krebs and Goeman 2019).
"""

import numpy as np

from ledger.procedures import ranking
from ledger.procedures.core import Decisions, Floats, Ints, Procedure, Setup, at_most

_MOST_TRIED_DIRECTLY = 200  # hypotheses; up to here, trying every slope costs less than importing SciPy


def hommel(p: Floats, setup: Setup) -> Decisions:
    """Hommel 1988: reject where h(α) p ≤ α."""

    def thresholds() -> Floats:
        h = _factor_at_h(p, setup.level, robust=False)
        return np.full(p.shape, setup.level / max(h, 1))

    return Decisions(setup.level, lambda: closed_adjusted(p), thresholds=thresholds)


def closed_adjusted(p: Floats, robust: bool = False) -> Floats:
    """Give for each p-value the least α at which s_h(α) p ≤ α.

    With α_k for the level at which h falls below k, that is min(s_t p, α_t) for the least t with s_t p ≥ α_(t+1).
    """
    m = p.shape[-1]
    order, ordered = ranking.sort(p)
    factors = _local_factors(m, robust)
    jumps = _jumps_of_h(ordered, factors)

    # α_(t+1) / s_t falls with t, so the least t is m less the number of these that p reaches.
    least_p_by_size = jumps[..., 1:] / factors[:-1]
    t_index = m - 1 - _count_at_most(least_p_by_size, ordered)

    adjusted = np.minimum(factors[t_index] * ordered, np.take_along_axis(jumps, t_index, axis=-1))
    return ranking.unsort(order, adjusted)


def true_discoveries(p: Floats, subset: Ints, level: float, robust: bool) -> int:
    """Give how many of `subset` are false nulls at least, with confidence 1 − α for all subsets at once.

    Goeman, Meijer, Krebs and Solari 2019: that is the largest, over u, of 1 − u + #{i in the subset: s_h p_i ≤ u α}.
    """
    scaled = np.sort(p[subset]) * _factor_at_h(p, level, robust)

    # The count rises only at a u that is the least for some p-value, so only those need trying.
    least_u = np.maximum(np.ceil(scaled / level), 1)
    was_rounded_past = (least_u > 1) & at_most(scaled, (least_u - 1) * level)
    least_u -= was_rounded_past

    counts = np.arange(1, len(subset) + 1)
    return int(np.max(1 - least_u + counts, initial=0))


def _local_factors(m: int, robust: bool) -> Floats:
    """Give s_1, …, s_m."""
    sizes = ranking.ranks(m)
    return sizes * np.cumsum(1 / sizes) if robust else sizes


def _factor_at_h(p: Floats, level: float, robust: bool) -> float:
    """Give s_h(α), which is 0 if every set is rejected."""
    factors = _local_factors(len(p), robust)
    jumps = _jumps_of_h(np.sort(p), factors)
    h = np.count_nonzero(~at_most(jumps, level))
    return float(factors[h - 1]) if h else 0.0


def _jumps_of_h(ordered: Floats, factors: Floats) -> Floats:
    """Give α_1, …, α_m, where α_k is the least level at which every set of k or more hypotheses is rejected."""
    # Of each size, the set of the largest p-values is the last to be rejected. The sizes run from m down to 1 here.
    local_p = _least_slopes(ordered) * factors[::-1]
    return np.maximum.accumulate(local_p, axis=-1)[..., ::-1]


def _least_slopes(ordered: Floats) -> Floats:
    """Give for x = 0, …, m − 1 the least p_(k) / (k − x) over k > x: the least slope from (x, 0) to a (k, p_(k))."""
    m = ordered.shape[-1]
    if m <= _MOST_TRIED_DIRECTLY:
        by_rank = np.asfortranarray(ordered)  # the least is then found for all replications at once
        slopes = [(by_rank[..., x:] / ranking.ranks(m - x)).min(axis=-1) for x in range(m)]
        return np.stack(slopes, axis=-1)
    if ordered.ndim > 1:
        return np.apply_along_axis(_least_slopes_by_hull, -1, ordered)
    return _least_slopes_by_hull(ordered)


def _least_slopes_by_hull(ordered: Floats) -> Floats:
    """The line of least slope touches the lower convex hull of the points (Meijer, Krebs and Goeman 2019)."""
    from scipy.optimize import isotonic_regression

    m = len(ordered)
    slopes = np.zeros(m)
    zeros = int(np.searchsorted(ordered, 0.0, side="right"))  # an x that has a p of 0 to its right has slope 0
    if zeros == m:
        return slopes

    # The slopes of the hull's edges are the isotonic regression of the gaps between the p-values.
    hull = isotonic_regression(np.diff(ordered[zeros:], prepend=0.0))
    corner_ranks = hull.blocks[1:] + zeros
    corner_p = ordered[corner_ranks - 1]
    next_edge_slopes = hull.x[hull.blocks[1:-1]]

    # The line touches a corner for every x up to where that corner's next edge, drawn on, meets the axis.
    intercepts = corner_ranks[:-1] - corner_p[:-1] / next_edge_slopes
    x_ends = np.clip(np.ceil(intercepts), zeros, corner_ranks[:-1])
    x_ends = np.maximum.accumulate(x_ends).astype(np.int64)
    x_counts = np.diff(x_ends, prepend=zeros, append=m)

    distances = np.repeat(corner_ranks, x_counts) - np.arange(zeros, m)
    slopes[zeros:] = np.repeat(corner_p, x_counts) / distances
    return slopes


def _count_at_most(falling: Floats, values: Floats) -> Ints:
    """Count for each value how many of `falling` are no larger."""
    if values.ndim == 1:
        return np.searchsorted(falling[::-1], values, side="right")
    counts = np.zeros(values.shape, np.int64)
    for index in range(falling.shape[-1]):
        counts += falling[..., [index]] <= values
    return counts


PROCEDURES = (
    Procedure(
        "hommel", "Hommel", "fwer", "positive", hommel,
        summary="Closed testing with Simes tests; it never rejects less than Hochberg.",
        source="Hommel 1988; Meijer, Krebs and Goeman 2019",
        opens_gates=True,
    ),
)  # fmt: skip
