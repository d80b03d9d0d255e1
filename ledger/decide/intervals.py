"""Intervals that allow for the selection, where a family's procedure has any and its estimates have standard errors."""

from typing import Literal

import numpy as np
from msgspec import Struct

from ledger.decide import directions, estimands
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.procedures.core import Bools, Floats

_LEAST_TELLING = 0.5  # of a statistic; nearer to 0, t and z give much the same p
_BEYOND_ROUNDING = 1.01
_MOST_TRIED = 1_000  # rows
_LARGEST_LOG = 700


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
    in_logs = _are_ratios(family) & (estimate > 0)
    with np.errstate(all="ignore"):
        centre = np.where(in_logs, np.log(estimate), estimate)
        spread = np.where(in_logs, _error_of_the_log(family), error) if in_logs.any() else error
        df = _degrees_of_freedom(family, np.abs(centre / spread))
    rows = np.flatnonzero(
        (alpha > 0) & (spread > 0) & np.isfinite(centre + spread) & (df >= 1) & ~_have_margins(family)
    )
    if not len(rows):
        return None
    lower, upper = np.full((2, len(alpha)), np.nan)
    half = spread[rows] * _critical_values(alpha[rows], df[rows])
    for side, end in ((lower, centre[rows] - half), (upper, centre[rows] + half)):
        side[rows] = np.where(in_logs[rows], np.exp(np.minimum(end, _LARGEST_LOG)), end)
    is_even = alpha[rows].min() == alpha[rows].max()
    return Intervals(kind, lower, upper, 1 - float(alpha[rows[0]]) if is_even else None)


def ends(families: list[FamilyOutcome], rows: int) -> Floats:
    """The lower ends and the upper ends, by row of the outcome's table. NaN for a row that has none."""
    both = np.full((2, rows), np.nan)
    for family in families:
        if selective := of(family):
            both[:, family.span.start : family.span.stop] = selective.lower, selective.upper
    return both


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


def _have_margins(family: FamilyOutcome) -> Bools:
    """Their tests are one-sided, and against another value than no effect."""
    have_margins = np.zeros(len(family.span), bool)
    have_margins[: len(family.family.listed)] = [hypothesis.margin is not None for hypothesis in family.family.listed]
    return have_margins


def _degrees_of_freedom(family: FamilyOutcome, statistic: Floats) -> Floats:
    """As recorded; or else those that the p-values imply, where most are larger than z would make them.

    They are infinite for z, and NaN if no t would give such p-values.
    """
    from scipy.special import ndtr, stdtridf

    recorded, p = (numbers.floats(family.values, name) for name in ("df", "p"))
    is_exact = ~family.values["p_text"].str.starts_with("<").fill_null(False) if "p_text" in family.values else True
    telling = np.flatnonzero(np.isnan(recorded) & (statistic > _LEAST_TELLING) & (p > 0) & np.asarray(is_exact))
    telling = telling[:_MOST_TRIED]
    heavier = telling[p[telling] > 2 * ndtr(-statistic[telling]) * _BEYOND_ROUNDING]
    implied = np.median(stdtridf(p[heavier] / 2, -statistic[heavier])) if 2 * len(heavier) > len(telling) else np.inf
    return np.where(np.isnan(recorded), implied, recorded)


def _critical_values(alpha: Floats, df: Floats) -> Floats:
    pairs, which = np.unique(np.column_stack([alpha, df]), axis=0, return_inverse=True)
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
