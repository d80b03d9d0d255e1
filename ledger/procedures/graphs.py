"""Procedures in which a rejected hypothesis passes its share of the level on (Bretz and others 2009)."""

from functools import cache

import numpy as np
from msgspec.structs import replace

from ledger.procedures.core import Bools, Decisions, Floats, Ints, Procedure, Setup, at_most, over, passes

_CELLS = 2**21  # of transition matrices held at once, when many replications are decided


def _remove(weights: Floats, edges: Floats, node: int) -> None:
    """Algorithm 1, step 3, in place. The graphs are stacked along the last axis.

    `edges` has one more column, for the share that is passed to nobody. Each row then sums to 1, and
    dividing by the row's own sum, in place of 1 - g_ij * g_ji, loses nothing to tiny edges.
    """
    out = edges[node].copy()
    weights += weights[node] * out[:-1]
    weights[node] = 0
    into = np.flatnonzero(edges[:, node].reshape(len(edges), -1).any(axis=1))
    rows = edges[into] + edges[into, node, None] * out
    rows[:, node] = rows[np.arange(len(into)), into] = 0
    rows[:, -1] += rows.sum(axis=1) == 0
    edges[into] = rows / rows.sum(axis=1, keepdims=True)
    edges[node] = 0


def _start(setup: Setup) -> tuple[Floats, Floats]:
    assert setup.weights is not None and setup.transitions is not None
    lost = 1 - setup.transitions.sum(axis=1, keepdims=True)
    return setup.weights.copy(), np.hstack([setup.transitions, np.where(lost > 1e-14, lost, 0.0)])


def graph_shares(rejected: Bools, setup: Setup) -> Floats:
    """Each hypothesis's share once the `rejected` are removed, which does not depend on their order."""
    m = rejected.shape[-1]
    packed = np.packbits(rejected.reshape(-1, m), axis=1)
    _, first, which = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True, return_inverse=True)
    states = rejected.reshape(-1, m)[first]
    parts = np.array_split(states, -(-len(states) * m * m // _CELLS))
    shares = np.concatenate([_shares_after(part, setup) for part in parts if len(part)])
    return shares[which.ravel()].reshape(rejected.shape)


def _shares_after(states: Bools, setup: Setup) -> Floats:
    # Sorted states that agree on the first nodes share one graph until they part.
    weights, edges = (part[..., None] for part in _start(setup))
    graph_of = np.zeros(len(states), np.int64)
    for node in np.flatnonzero(states.any(axis=0)):
        keys, graph_of = np.unique(graph_of + states[:, node] * len(states), return_inverse=True)
        parents, kept = keys % len(states), np.count_nonzero(keys < len(states))
        weights, edges = weights.take(parents, axis=-1), edges.take(parents, axis=-1)
        _remove(weights[..., kept:], edges[..., kept:], int(node))
    return weights.T[graph_of]


def _walk(p: Floats, setup: Setup) -> tuple[Floats, Floats, Ints]:
    """Algorithm 2: adjusted values, the level each hypothesis last faced, and the order of testing."""
    weights, edges = _start(setup)
    adjusted, faced = np.full(len(p), np.inf), weights * setup.level
    order: list[int] = []
    highest = 0.0
    while weights.any():
        node = int(np.argmin(over(p, weights)))
        if weights[node] == 0:
            break
        highest = adjusted[node] = max(highest, float(over(p[node], weights[node])))
        order.append(node)
        _remove(weights, edges, node)
        if at_most(highest, setup.level):
            faced = np.where(np.isinf(adjusted), weights * setup.level, faced)
    return adjusted, faced, np.array(order, np.int64)


def _reject_many(p: Floats, setup: Setup) -> Bools:
    rejected = np.zeros(p.shape, bool)
    moving = np.arange(len(p))
    while len(moving):
        new = passes(p[moving], graph_shares(rejected[moving], setup) * setup.level)
        rejected[moving] |= new
        moving = moving[new.any(axis=1)]
    return rejected


def graph(p: Floats, setup: Setup) -> Decisions:
    walk = cache(lambda: _walk(p, setup))
    return Decisions(
        setup.level,
        lambda: walk()[0].copy(),
        rejected=(lambda: _reject_many(p, setup)) if p.ndim > 1 else None,
        thresholds=lambda: walk()[1],
        tested=lambda: walk()[1] > 0,
        order=lambda: walk()[2],
    )


def as_chain(setup: Setup, m: int) -> Setup:
    """The graph in which each hypothesis passes all that it has to the next."""
    return replace(setup, transitions=np.eye(m, k=1))


def fallback(p: Floats, setup: Setup) -> Decisions:
    return graph(p, as_chain(setup, p.shape[-1]))


def _reached(rejected: Bools) -> Bools:
    reached = np.ones_like(rejected)
    reached[..., 1:] = np.logical_and.accumulate(rejected[..., :-1], axis=-1)
    return reached


def fixed_sequence(p: Floats, setup: Setup) -> Decisions:
    def tested() -> Bools:
        return _reached(at_most(p, setup.level))

    return Decisions(
        setup.level,
        lambda: np.maximum.accumulate(p, axis=-1),
        thresholds=lambda: np.where(tested(), setup.level, 0.0),
        tested=tested,
        order=lambda: np.arange(len(p)),
    )


PROCEDURES = (
    Procedure(
        "fixed-sequence", "Fixed sequence", "fwer", "arbitrary", fixed_sequence,
        summary="Tests in the order listed, each at the full level, and stops at the first failure.",
        source="Maurer, Hothorn and Lehmacher 1995",
        shape="ordered", is_a_sequence=True, opens_gates=True,
        shares=lambda rejected, setup: _reached(rejected).astype(np.float64),
        aliases=("hierarchical", "hierarchical testing"),
    ),
    Procedure(
        "fallback", "Fallback", "fwer", "arbitrary", fallback,
        summary="Each test has its own share, and a rejected one passes its share to the next.",
        source="Wiens 2003",
        shape="ordered", is_a_sequence=True, weights="shares", opens_gates=True,
        shares=lambda rejected, setup: graph_shares(rejected, as_chain(setup, rejected.shape[-1])),
    ),
    Procedure(
        "graph", "Graphical procedure", "fwer", "arbitrary", graph,
        summary="A rejected test passes its share along the registered edges; covers parallel gatekeeping.",
        source="Bretz, Maurer, Brannath and Posch 2009",
        shape="ordered", weights="shares", opens_gates=True, shares=graph_shares, takes_transitions=True,
        aliases=("graphical",),
    ),
)  # fmt: skip
