"""Adjusted p-values below a parallel gate (Dmitrienko, Tamhane and Wiens 2008).

Imagine the levels of all the families multiplied by one scale. A test's adjusted p-value is its family's level, times
the least scale at which the test is rejected. As the scale grows, a parent rejects more, so the share of its level
that its child may use rises in steps.
"""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from ledger.decide import engine, gates
from ledger.decide.engine import FamilyValues
from ledger.model.plan import Family, Plan
from ledger.procedures import apply
from ledger.procedures.core import Floats, divide


class _ShareSteps(Struct, frozen=True):
    """From each of these rising scales on, a family may use that share of its level."""

    scales: Floats
    shares: Floats


class _ScaledFamily(Struct, frozen=True):
    family: Family
    m: int
    steps: _ShareSteps
    rejected_from: Floats
    """The least scale at which each test in scope is rejected."""


def adjusted(plan: Plan, inputs: Mapping[str, FamilyValues]) -> dict[str, Floats]:
    """Adjust each family that is analysed once, at any depth below a parallel gate. The values follow its scope."""
    gatekeepers = {family.after for family in plan.families if family.gate}
    if not gatekeepers:
        return {}
    scaled: dict[str | None, _ScaledFamily] = {}
    adjusted_by_family: dict[str, Floats] = {}
    for family in gates.in_order(plan.families):
        is_below = family.after in scaled and (family.gate or family.after in adjusted_by_family)
        if not (is_below or family.id in gatekeepers):
            continue
        values, setup, log10 = engine.scoped(inputs[family.id])
        if inputs[family.id].schedule.is_sequential or not values.size:
            continue

        if is_below:
            steps = _steps_below(scaled[family.after], family)
        else:
            steps = _ShareSteps(scales=np.zeros(1), shares=np.ones(1))
        scale_if_ungated = apply(family.method, values, setup, log10).adjusted / setup.level
        rejected_from = _least_rejecting_scales(scale_if_ungated, steps)

        scaled[family.id] = _ScaledFamily(family, len(inputs[family.id].values[-1]), steps, rejected_from)
        if is_below:
            adjusted_by_family[family.id] = np.minimum(rejected_from * setup.level, 1.0)
    return adjusted_by_family


def _steps_below(parent: _ScaledFamily, family: Family) -> _ShareSteps:
    """A family's share changes wherever its parent's own does, or its parent rejects one more test."""
    scales = np.unique([*parent.steps.scales, *parent.rejected_from])
    rejections = np.searchsorted(np.sort(parent.rejected_from), scales, side="right")
    parents_step = np.maximum(np.searchsorted(parent.steps.scales, scales, side="right") - 1, 0)
    shares = parent.steps.shares[parents_step] * engine.share_left(parent.family, family, rejections, parent.m)
    return _ShareSteps(scales, shares)


def _least_rejecting_scales(scale_if_ungated: Floats, steps: _ShareSteps) -> Floats:
    """A step rejects a test at any scale that reaches the step and makes up for the step's share."""
    by_test_and_step = np.maximum(steps.scales, divide(scale_if_ungated[:, None], steps.shares))
    return np.asarray(by_test_and_step.min(axis=1))
