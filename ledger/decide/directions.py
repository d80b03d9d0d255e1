"""On which side of no effect an estimate lies."""

import math
from statistics import NormalDist
from typing import Any

from ledger.frames import numbers
from ledger.model.plan import Hypothesis

SIGNS = {"greater": 1, "less": -1}
_INTERVAL_IN_ERRORS = 2 * 1.96
_EVEN = 0.05  # of an interval's width; a ratio's that is so wide reaches much further up than down
_CLOSE = 0.3  # between two z-scores, as a share: room for rounding, one-sided tests and other confidence levels


def side(row: dict[str, Any], hypothesis: Hypothesis | None) -> int:
    """1 above the reference, -1 below it, and 0 on it or with nothing to tell by."""
    estimate = row.get("estimate")
    if estimate is None and row.get("lower") is not None and row.get("upper") is not None:
        estimate = (row["lower"] + row["upper"]) / 2
    if estimate is None:
        statistic = row.get("statistic") if row.get(numbers.IS_SIGNED) else None
        return 0 if statistic is None else int(statistic > 0) - int(statistic < 0)
    seems_a_ratio = bool(row.get(numbers.IS_RATIO)) or fits_a_ratio(row | {"estimate": estimate})
    against = reference(hypothesis, is_a_ratio=seems_a_ratio)
    return int(estimate > against) - int(estimate < against)


def is_opposite(row: dict[str, Any], hypothesis: Hypothesis) -> bool:
    return hypothesis.direction is not None and side(row, hypothesis) == -SIGNS[hypothesis.direction]


def is_of_a_ratio(hypothesis: Hypothesis) -> bool:
    return is_a_ratio(hypothesis.measure)


def is_a_ratio(measure: str | None) -> bool:
    words = (measure or "").lower().replace("-", " ").split()
    is_named_so = {"ratio", "hr", "or", "rr"} & {*words} or words[:2] in (["relative", "risk"], ["fold", "change"])
    return bool(is_named_so) and not {"log", "log2", "ln", "reduction"} & {*words}


def reference(hypothesis: Hypothesis | None, *, is_a_ratio: bool = False) -> float:
    """No effect; or, with a margin, the worst that would still do, on whichever side of no effect it is written."""
    if hypothesis and hypothesis.reference:
        return hypothesis.reference
    if hypothesis and hypothesis.measure:
        is_a_ratio = is_of_a_ratio(hypothesis)
    if not hypothesis or not hypothesis.direction or not isinstance(hypothesis.margin, float):
        return float(is_a_ratio)
    margin = abs(hypothesis.margin)
    ends = sorted((margin, 1 / margin)) if is_a_ratio and margin else [-margin, margin]
    return ends[0] if hypothesis.direction == "greater" else ends[1]


def fits_a_ratio(row: dict[str, Any]) -> bool:
    """Whether the p-value follows from the interval on the log scale, and not on the plain one."""
    estimate, lower, upper, p = (row.get(name) or 0.0 for name in ("estimate", "lower", "upper", "p"))
    is_a_bound = (row.get("p_text") or "").startswith("<")
    if not 0 < lower < estimate < upper < math.inf or not numbers.TINY < p < 1 or is_a_bound:
        return False
    if upper > 2 * lower and abs(upper + lower - 2 * estimate) < _EVEN * (upper - lower):
        return False
    z = -NormalDist().inv_cdf(p / 2)
    as_difference = estimate * _INTERVAL_IN_ERRORS / (upper - lower)
    as_ratio = abs(math.log(estimate)) * _INTERVAL_IN_ERRORS / math.log(upper / lower)
    return abs(as_ratio - z) < min(abs(as_difference - z), _CLOSE * z)
