"""On which side of no effect an estimate lies."""

import math
from statistics import NormalDist
from typing import Any

from ledger.frames import numbers
from ledger.model.plan import UNLISTED, Hypothesis

SIGNS = {"greater": 1, "less": -1}
_INTERVAL_IN_ERRORS = 2 * 1.96
_EVEN = 0.05  # of an interval's width; a ratio's that is so wide reaches much further up than down
_CLOSE = 0.3  # between two z-scores, as a share: room for rounding, one-sided tests and other confidence levels


def side(row: dict[str, Any], hypothesis: Hypothesis | None) -> int:
    """Give 1 above the reference, -1 below it, and 0 on it or with nothing to tell by."""
    estimate = row.get("estimate")
    if estimate is None and row.get("lower") is not None and row.get("upper") is not None:
        estimate = (row["lower"] + row["upper"]) / 2
    if estimate is not None:
        seems_a_ratio = bool(row.get(numbers.IS_RATIO)) or fits_a_ratio(row | {"estimate": estimate})
        return _sign(estimate - reference(hypothesis, is_a_ratio=seems_a_ratio))
    if row.get(numbers.IS_SIGNED) and row.get("statistic") is not None:
        return _sign(row["statistic"])
    return 0


def _sign(number: float) -> int:
    return int(number > 0) - int(number < 0)


def is_opposite(row: dict[str, Any], hypothesis: Hypothesis) -> bool:
    return hypothesis.direction is not None and side(row, hypothesis) == -SIGNS[hypothesis.direction]


def is_of_a_ratio(hypothesis: Hypothesis) -> bool:
    return is_a_ratio(hypothesis.measure)


def is_a_ratio(measure: str | None) -> bool:
    words = (measure or "").lower().replace("-", " ").split()
    if {"log", "log2", "ln", "reduction"}.intersection(words):
        return False
    starts_so = words[:2] in (["relative", "risk"], ["fold", "change"])
    return starts_so or not {"ratio", "hr", "or", "rr"}.isdisjoint(words)


def reference(hypothesis: Hypothesis | None, *, is_a_ratio: bool = False) -> float:
    """Give no effect; or, with a margin, the worst that would still do.

    A margin may be written on either side of no effect: for a ratio that should be less, 0.8 and 1.25 both give 1.25.
    """
    hypothesis = hypothesis or UNLISTED
    if hypothesis.reference:
        return hypothesis.reference
    if hypothesis.measure:
        is_a_ratio = is_of_a_ratio(hypothesis)
    if not hypothesis.direction or not isinstance(hypothesis.margin, float):
        return 1.0 if is_a_ratio else 0.0
    margin = abs(hypothesis.margin)
    mirrored = 1 / margin if is_a_ratio and margin else -margin
    if hypothesis.direction == "greater":
        return min(mirrored, margin)
    return max(margin, mirrored)


def fits_a_ratio(row: dict[str, Any]) -> bool:
    """Tell whether the p-value follows from the interval on the log scale, and not on the plain one."""
    estimate, lower, upper, p = (row.get(name) or 0.0 for name in ("estimate", "lower", "upper", "p"))
    is_a_bound = (row.get("p_text") or "").startswith("<")
    if not 0 < lower < estimate < upper < math.inf or not numbers.TINY < p < 1 or is_a_bound:
        return False
    is_wide = upper > 2 * lower
    is_even = abs(upper + lower - 2 * estimate) < _EVEN * (upper - lower)
    if is_wide and is_even:
        return False
    z = -NormalDist().inv_cdf(p / 2)
    z_as_difference = estimate * _INTERVAL_IN_ERRORS / (upper - lower)
    z_as_ratio = abs(math.log(estimate)) * _INTERVAL_IN_ERRORS / math.log(upper / lower)
    return abs(z_as_ratio - z) < min(abs(z_as_difference - z), _CLOSE * z)
