"""Adjusted p-values below a parallel gate (Dmitrienko, Tamhane and Wiens 2008).

Each is the least level at which the test would be rejected, were all the levels above it scaled alike.
"""

from collections.abc import Mapping

import numpy as np

from ledger.decide import engine, gates
from ledger.decide.engine import Given
from ledger.model.plan import Plan
from ledger.procedures import apply
from ledger.procedures.core import Floats, over


def adjusted(plan: Plan, given: Mapping[str, Given]) -> dict[str, Floats]:
    """By family, over its scope, for those at any depth below a parallel gate that are analysed once."""
    if not any(family.gate for family in plan.families):
        return {}
    by_id = {family.id: family for family in plan.families}
    parents = {family.after for family in plan.families if family.gate}
    scales: dict[str, Floats] = {}  # the multiple of its level at which each test is rejected
    # From each of these multiples on, a family has that share of its level.
    steps: dict[str, tuple[Floats, Floats]] = {}
    below = {}
    for family in gates.in_order(plan.families):
        is_below = family.after in steps and (family.gate or family.after in below)
        values, setup, log10 = engine.scoped(given[family.id])
        if not (is_below or family.id in parents) or given[family.id].schedule.is_sequential or not values.size:
            continue
        starts, shares = np.zeros(1), np.ones(1)
        if is_below and family.after:
            own_starts, own_shares = steps[family.after]
            starts = np.unique([*own_starts, *scales[family.after]])
            rejections = np.searchsorted(np.sort(scales[family.after]), starts, side="right")
            shares = own_shares[np.maximum(np.searchsorted(own_starts, starts, side="right") - 1, 0)]
            shares = shares * engine.left_by(
                by_id[family.after], family, rejections, len(given[family.after].values[-1])
            )
        alone = apply(family.method, values, setup, log10).adjusted / setup.level
        steps[family.id] = starts, shares
        scales[family.id] = np.maximum(starts, over(alone[:, None], shares)).min(axis=1)
        if is_below:
            below[family.id] = np.minimum(scales[family.id] * setup.level, 1.0)
    return below
