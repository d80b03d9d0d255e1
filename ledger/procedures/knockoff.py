"""Knockoff+ selection from scores whose sign is a coin toss under the null."""

import numpy as np

from ledger.procedures import ranking
from ledger.procedures.core import Decisions, Floats, Procedure, Setup, at_most


def _q_values(w: Floats) -> Floats:
    """The least estimated FDP, (1 + #{w <= -t}) / #{w >= t}, over thresholds t > 0 that select each score."""
    # Among equal magnitudes the negatives come first, so that no positive is counted without them.
    order = np.lexsort((w > 0, -np.abs(w)), axis=-1)
    ordered = np.take_along_axis(w, order, axis=-1)
    estimate = (1 + np.cumsum(ordered < 0, axis=-1)) / np.maximum(np.cumsum(ordered > 0, axis=-1), 1)
    return ranking.unsort(order, np.where(ordered > 0, ranking.least_from_right(estimate), np.inf))


def knockoff_plus(w: Floats, setup: Setup) -> Decisions:
    def thresholds() -> Floats:
        sizes = np.unique(np.abs(w[w != 0]))
        ordered = np.sort(w)
        against = 1 + np.searchsorted(ordered, -sizes, side="right")
        estimate = against / np.maximum(len(w) - np.searchsorted(ordered, sizes), 1)
        return np.full(w.shape, np.min(sizes, where=at_most(estimate, setup.level), initial=np.inf))

    return Decisions(setup.level, lambda: _q_values(w), thresholds=thresholds)


PROCEDURES = (
    Procedure(
        "knockoff-plus", "Knockoff+", "fdr", "arbitrary", knockoff_plus,
        summary="Selects the scores in column w above the least threshold whose estimated FDP meets the level.",
        source="Barber and Candès 2015",
        evidence="w",
        assumes="Given all magnitudes, the signs of the null scores are independent coin tosses.",
    ),
)  # fmt: skip
