"""Knockoff+ selection from scores whose sign is a coin toss under the null."""

import numpy as np

from ledger.procedures import ranking
from ledger.procedures.core import Decisions, Floats, Procedure, Setup, at_most


def knockoff_plus(w: Floats, setup: Setup) -> Decisions:
    """Barber and Candès 2015: select the scores w ≥ T, where T is the least nonzero |w| with FDP(T) ≤ α.

    The estimate is FDP(t) = (1 + #{w ≤ −t}) / max(1, #{w ≥ t}). If no t will do, T is infinite and none is selected.
    """
    return Decisions(
        setup.level,
        lambda: _q_values(w),
        thresholds=lambda: np.full(w.shape, _threshold(w, setup.level)),
    )


def _threshold(w: Floats, level: float) -> float:
    candidates = np.unique(np.abs(w[w != 0]))
    ordered = np.sort(w)
    negatives = np.searchsorted(ordered, -candidates, side="right")
    positives = len(w) - np.searchsorted(ordered, candidates)
    estimated_fdp = (1 + negatives) / np.maximum(positives, 1)
    return float(np.min(candidates, where=at_most(estimated_fdp, level), initial=np.inf))


def _q_values(w: Floats) -> Floats:
    """Give for each score the least FDP(t) over the thresholds t that select it."""
    # The largest |w| comes first. Among equals the negatives do, so that no positive is counted without them.
    order = np.lexsort((w > 0, -np.abs(w)), axis=-1)
    ordered = np.take_along_axis(w, order, axis=-1)
    negatives = np.cumsum(ordered < 0, axis=-1)
    positives = np.cumsum(ordered > 0, axis=-1)
    estimated_fdp = (1 + negatives) / np.maximum(positives, 1)
    q_values = np.where(ordered > 0, ranking.least_from_right(estimated_fdp), np.inf)
    return ranking.unsort(order, q_values)


PROCEDURES = (
    Procedure(
        "knockoff-plus", "Knockoff+", "fdr", "arbitrary", knockoff_plus,
        summary="Selects the scores in column w above the least threshold whose estimated FDP meets the level.",
        source="Barber and Candès 2015",
        evidence="w",
        assumes="Given all magnitudes, the signs of the null scores are independent coin tosses.",
    ),
)  # fmt: skip
