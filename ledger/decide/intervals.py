"""Intervals that allow for the selection, where a family's procedure has any and its estimates have standard errors."""

from typing import Literal

import numpy as np
from msgspec import Struct

from ledger.decide import directions, estimands
from ledger.decide.family import FamilyOutcome
from ledger.model import numbers
from ledger.procedures.core import Bools, Floats


class Intervals(Struct, frozen=True):
    kind: Literal["false-coverage", "simultaneous"]
    lower: Floats
    upper: Floats
    """NaN for a test that has none."""
    confidence: float | None
    """Of each one alone. None if weights make them differ."""


def of(family: FamilyOutcome) -> Intervals | None:
    """A gate or a look is a further selection, for which they do not allow."""
    kind, plan_family = family.family.method.intervals, family.family
    if not kind or plan_family.after or family.schedule.has_looks or not {"estimate", "se"} <= {*family.values.columns}:
        return None
    alpha = _alpha(family)
    estimate, error = (numbers.floats(family.values, name) for name in ("estimate", "se"))
    rows = np.flatnonzero((alpha > 0) & (error > 0) & np.isfinite(estimate + error))
    if not len(rows):
        return None
    lower, upper = np.full((2, len(alpha)), np.nan)
    in_logs = _are_ratios(family)[rows] & (estimate[rows] > 0)
    with np.errstate(all="ignore"):
        centre = np.where(in_logs, np.log(estimate[rows]), estimate[rows])
        spread = np.where(in_logs, _error_of_the_log(family)[rows], error[rows]) if in_logs.any() else error[rows]
        half = spread * _critical_values(alpha[rows], numbers.floats(family.values, "df")[rows])
        lower[rows], upper[rows] = (np.where(in_logs, np.exp(end), end) for end in (centre - half, centre + half))
    is_even = alpha[rows].min() == alpha[rows].max()
    return Intervals(kind, lower, upper, 1 - float(alpha[rows[0]]) if is_even else None)


def _alpha(family: FamilyOutcome) -> Floats:
    """Each test's chance of a miss, or 0 if it has no interval."""
    level, weights = family.family.working_level, family.given.setup.weights
    if family.family.method.intervals == "simultaneous":  # Dunn 1961: each has its own share of the level
        shares = family.tested * (1.0 if weights is None else weights)
        return np.asarray(level * shares / (shares.sum() or 1))
    if weights is not None:
        return np.zeros(len(family.span))
    # Benjamini and Yekutieli 2005, Definition 1: each of the R selected of m is at 1 - R q / m.
    return np.asarray(family.rejected * level * family.rejected.sum() / max(family.m, 1))


def _critical_values(alpha: Floats, df: Floats) -> Floats:
    pairs, which = np.unique(np.column_stack([alpha, np.nan_to_num(df)]), axis=0, return_inverse=True)
    return np.array([estimands.critical_value(*pair) for pair in pairs.tolist()])[which.ravel()]


def _are_ratios(family: FamilyOutcome) -> Bools:
    are_ratios = np.full(len(family.span), directions.is_a_ratio(estimands.as_headed(family).measure))
    listed = estimands.of(family, list(range(len(family.family.listed))))
    are_ratios[: len(listed)] = [directions.is_a_ratio(estimand.measure) for estimand in listed]
    return are_ratios


def _error_of_the_log(family: FamilyOutcome) -> Floats:
    """Beside a ratio, R prints the error of its logarithm, and Stata that times the ratio. The p tells which."""
    from scipy.special import ndtri

    estimate, error, p = (numbers.floats(family.values, name) for name in ("estimate", "se", "p"))
    implied = np.abs(np.log(estimate) / ndtri(p / 2))
    misfit_of_r, misfit_of_stata = (np.abs(np.log(one / implied)) for one in (error, error / estimate))
    votes = np.sign(np.nan_to_num(misfit_of_r - misfit_of_stata, posinf=0, neginf=0)) * _are_ratios(family)
    return error / estimate if votes.sum() > 0 else error
