"""On which side of no effect an estimate lies."""

import math
from statistics import NormalDist
from typing import Any

from ledger.model import numbers

SIGNS = {"greater": 1, "less": -1}
_INTERVAL_IN_ERRORS = 2 * 1.96
_CLOSE = 0.3  # between two z-scores, as a share: room for rounding, one-sided tests and other confidence levels


def side(row: dict[str, Any], reference: float | None) -> int:
    """1 above the reference, -1 below it, and 0 on it or with nothing to tell by. A ratio's reference is never 0."""
    if row.get("estimate") is None:
        if row.get("lower") is None or row.get("upper") is None:
            return 0
        row = row | {"estimate": (row["lower"] + row["upper"]) / 2}
    if not reference:
        reference = 1.0 if row.get(numbers.IS_RATIO) or _fits_a_ratio(row) else 0.0
    return int(row["estimate"] > reference) - int(row["estimate"] < reference)


def _fits_a_ratio(row: dict[str, Any]) -> bool:
    """Whether the p-value follows from the interval on the log scale, and not on the plain one."""
    estimate, lower, upper, p = (row.get(name) or 0.0 for name in ("estimate", "lower", "upper", "p"))
    is_a_bound = (row.get("p_text") or "").startswith("<")
    if not 0 < lower < estimate < upper < math.inf or not numbers.TINY < p < 1 or is_a_bound:
        return False
    z = -NormalDist().inv_cdf(p / 2)
    as_difference = estimate * _INTERVAL_IN_ERRORS / (upper - lower)
    as_ratio = abs(math.log(estimate)) * _INTERVAL_IN_ERRORS / math.log(upper / lower)
    return abs(as_ratio - z) < min(abs(as_difference - z), _CLOSE * z)
