"""Procedures in which a rejected hypothesis passes its share of the level on.

In the graph of Bretz, Maurer, Brannath and Posch 2009, hypothesis j has the share w_j, and passes the part g_jk of it
to hypothesis k. Their Algorithm 1 rejects any j with p_j ≤ w_j α, removes it by the update

    w_k  ← w_k + w_j g_jk
    g_lk ← (g_lk + g_lj g_jk) / (1 − g_lj g_jl)        for l ≠ k

and repeats that until no more can be rejected.

Here g has one more column, for the part that is passed to nobody, so that each row sums to 1. The denominator is then
the sum of the row's numerators. Found by adding, it loses nothing to tiny edges, where 1 − g_lj g_jl would cancel.
"""

from functools import cache

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ledger.procedures.core import Bools, Decisions, Floats, Ints, Procedure, Setup, at_most, divide, passes

_NOBODY = -1  # the last column of g
_ROUNDING = 1e-14  # a row that falls short of 1 by no more than this was meant to sum to 1
_EDGES_AT_ONCE = 2**19  # over all the graphs that are updated together; this many stay in the processor's cache


class _Walk(Struct, frozen=True):
    """One study's way through a graph."""

    adjusted: Floats
    thresholds: Floats
    """The level that each hypothesis faced last."""
    order: Ints


def graph(p: Floats, setup: Setup) -> Decisions:
    """Of many studies at once, only `rejected` can be asked for."""
    walk = cache(lambda: _walk(p, setup))

    def rejected_in_many() -> Bools:
        return _reject_in_rounds(p, setup)

    return Decisions(
        setup.level,
        lambda: walk().adjusted.copy(),
        rejected=rejected_in_many if p.ndim > 1 else None,
        thresholds=lambda: walk().thresholds,
        tested=lambda: walk().thresholds > 0,
        order=lambda: walk().order,
    )


def _walk(p: Floats, setup: Setup) -> _Walk:
    """Run Algorithm 1 at a level that rises until all are rejected, which gives the paper's adjusted p-values."""
    weights, g = _initial_graph(setup)
    adjusted = np.full(len(p), np.inf)
    thresholds = weights * setup.level
    order: list[int] = []
    level_needed = 0.0
    while weights.any():
        # The next to be rejected has the least p_j / w_j.
        p_over_weight = divide(p, weights)
        j = int(np.argmin(p_over_weight))
        if weights[j] == 0:
            break
        order.append(j)

        # Its adjusted p-value is that ratio, or else the level that an earlier rejection needed.
        level_needed = max(level_needed, float(p_over_weight[j]))
        adjusted[j] = level_needed

        _remove(j, weights, g)
        if at_most(level_needed, setup.level):
            is_left = np.isinf(adjusted)
            thresholds = np.where(is_left, weights * setup.level, thresholds)
    return _Walk(adjusted, thresholds, np.array(order, np.int64))


def _initial_graph(setup: Setup) -> tuple[Floats, Floats]:
    """Give w and g as new arrays."""
    assert setup.weights is not None and setup.transitions is not None
    shortfall = 1 - setup.transitions.sum(axis=1, keepdims=True)
    to_nobody = np.where(shortfall > _ROUNDING, shortfall, 0.0)
    return setup.weights.copy(), np.hstack([setup.transitions, to_nobody])


def _remove(j: int, weights: Floats, g: Floats) -> None:
    """Apply the update of Algorithm 1, in place."""
    # w_k ← w_k + w_j g_jk
    weights += weights[j] * g[j, :_NOBODY]
    weights[j] = 0

    # g_lk ← g_lk + g_lj g_jk, which changes only the rows l that pass something to j
    givers = np.flatnonzero(g[:, j])
    rows = g[givers] + g[givers, j, None] * g[j]
    rows[:, j] = 0
    rows[np.arange(len(givers)), givers] = 0  # nothing passes to itself
    g[givers] = _summing_to_one(rows)
    g[j] = 0


def _summing_to_one(rows: Floats) -> Floats:
    """Divide the rows by their sums, in place. A row with nothing left in it passes all to nobody."""
    totals = rows.sum(axis=-1)
    is_empty = totals == 0
    rows[..., _NOBODY] += is_empty
    rows /= (totals + is_empty)[..., None]
    return rows


def _reject_in_rounds(p: Floats, setup: Setup) -> Bools:
    """Run Algorithm 1 on a row of p-values for each study. Order does not matter, so a round rejects all it can."""
    rejected = np.zeros(p.shape, bool)
    unfinished = np.arange(len(p))
    while len(unfinished):
        levels = graph_shares(rejected[unfinished], setup) * setup.level
        newly_rejected = passes(p[unfinished], levels)
        rejected[unfinished] |= newly_rejected
        unfinished = unfinished[newly_rejected.any(axis=1)]
    return rejected


def graph_shares(rejected: Bools, setup: Setup) -> Floats:
    """Give w once the `rejected` are removed, which does not depend on their order."""
    m = rejected.shape[-1]
    # Many simulated studies have rejected the same set.
    rejected_sets, set_of_study = _distinct_rows(rejected.reshape(-1, m))

    # Sets are worked on in groups, and a group takes as long as its largest set.
    by_size = np.argsort(rejected_sets.sum(axis=1))
    group_size = max(_EDGES_AT_ONCE // m**2, 1)
    shares = np.empty(rejected_sets.shape)
    for start in range(0, len(by_size), group_size):
        group = by_size[start : start + group_size]
        shares[group] = _shares_after_removing(rejected_sets[group], setup)
    return shares[set_of_study].reshape(rejected.shape)


def _distinct_rows(rows: Bools) -> tuple[Bools, Ints]:
    """Give the distinct rows, and for each row its index among them, as np.unique(axis=0) does far more slowly."""
    packed = np.packbits(rows, axis=1)
    as_one_value = packed.view(f"V{packed.shape[1]}")
    _, first_rows, indices = np.unique(as_one_value, return_index=True, return_inverse=True)
    return rows[first_rows], indices.ravel()


def _shares_after_removing(rejected: Bools, setup: Setup) -> Floats:
    """Apply the update of Algorithm 1 for several sets of rejections, one in each row.

    `_remove` updates every edge at each removal. Here an edge is updated once, just before it is used, by all the
    removals so far: g_lk ← g_lk + Σ_i g_li g_ik. Only the rows of w and of the rejected are ever used.
    """
    order = np.argsort(~rejected, axis=1, kind="stable")  # each set numbers its rejected hypotheses first
    removals = int(rejected.sum(axis=1).max())
    g = _renumbered_graphs(setup, order, removals)
    is_rejected = np.take_along_axis(rejected, order[:, :removals], axis=1)
    g[:, :removals][~is_rejected] = 0  # in a smaller set, the last of these rows are not rejected and pass nothing

    for j in range(removals):
        earlier = slice(j)
        current = slice(j, j + 1)
        later = slice(j + 1, None)
        # What j passes on, directly or through those removed before it
        g[:, current, later] += g[:, current, earlier] @ g[:, earlier, later]
        _summing_to_one(g[:, j, later])
        # What j receives, likewise
        g[:, later, current] += g[:, later, earlier] @ g[:, earlier, current]

    # w_k ← w_k + Σ_j w_j g_jk, for the hypotheses that the loop did not reach
    weights = g[:, removals:, :_NOBODY]
    weights[..., removals:] += weights[..., :removals] @ g[:, :removals, removals:_NOBODY]

    shares = np.empty(rejected.shape)
    np.put_along_axis(shares, order, weights[:, 0], axis=1)
    shares[rejected] = 0
    return shares


def _renumbered_graphs(setup: Setup, order: Ints, rows: int) -> Floats:
    """Give for each order a matrix: the first so many rows of g, and w as a last row, which is updated as they are."""
    weights, g = _initial_graph(setup)
    g_and_weights = np.vstack([g, np.append(weights, 0.0)])
    last = np.full((len(order), 1), len(weights))
    sources = np.hstack([order[:, :rows], last])
    targets = np.hstack([order, last])
    return np.asarray(g_and_weights[sources[:, :, None], targets[:, None, :]])


def fallback(p: Floats, setup: Setup) -> Decisions:
    """Wiens 2003: test i has the level w_i α, plus all the level of test i − 1 if that was rejected."""
    return graph(p, _as_chain(setup, p.shape[-1]))


def _fallback_shares(rejected: Bools, setup: Setup) -> Floats:
    return graph_shares(rejected, _as_chain(setup, rejected.shape[-1]))


def _as_chain(setup: Setup, m: int) -> Setup:
    return replace(setup, transitions=np.eye(m, k=1))


def fixed_sequence(p: Floats, setup: Setup) -> Decisions:
    """Maurer, Hothorn and Lehmacher 1995: reject test i if p_1, …, p_i are all at most α."""

    def tested() -> Bools:
        return _reached_in_sequence(at_most(p, setup.level))

    return Decisions(
        setup.level,
        lambda: np.maximum.accumulate(p, axis=-1),
        thresholds=lambda: np.where(tested(), setup.level, 0.0),
        tested=tested,
        order=lambda: np.arange(len(p)),
    )


def _fixed_sequence_shares(rejected: Bools, setup: Setup) -> Floats:
    return _reached_in_sequence(rejected).astype(np.float64)


def _reached_in_sequence(rejected: Bools) -> Bools:
    reached = np.ones_like(rejected)
    reached[..., 1:] = np.logical_and.accumulate(rejected[..., :-1], axis=-1)
    return reached


PROCEDURES = (
    Procedure(
        "fixed-sequence", "Fixed sequence", "fwer", "arbitrary", fixed_sequence,
        summary="Tests in the order listed, each at the full level, and stops at the first failure.",
        source="Maurer, Hothorn and Lehmacher 1995",
        shape="ordered", is_a_sequence=True, opens_gates=True,
        shares=_fixed_sequence_shares,
        aliases=("hierarchical", "hierarchical testing"),
    ),
    Procedure(
        "fallback", "Fallback", "fwer", "arbitrary", fallback,
        summary="Each test has its own share, and a rejected one passes its share to the next.",
        source="Wiens 2003",
        shape="ordered", is_a_sequence=True, weights="shares", opens_gates=True,
        shares=_fallback_shares,
    ),
    Procedure(
        "graph", "Graphical procedure", "fwer", "arbitrary", graph,
        summary="A rejected test passes its share along the registered edges; covers parallel gatekeeping.",
        source="Bretz, Maurer, Brannath and Posch 2009",
        shape="ordered", weights="shares", opens_gates=True, shares=graph_shares, takes_transitions=True,
        aliases=("graphical",),
    ),
)  # fmt: skip
