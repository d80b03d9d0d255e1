"""Intervals that allow for the selection, where a family's procedure has any and its estimates have standard errors."""

from typing import Literal

import numpy as np
from msgspec import Struct

from ledger.decide import directions, estimands
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.procedures.core import Bools, Floats

_LEAST_TELLING_STATISTIC = 0.5  # nearer to 0, t and z give much the same p
_BEYOND_ROUNDING = 1.01  # as a multiple of a p-value
_MOST_ROWS_TRIED = 1_000
_LARGEST_LOG = 700  # a little more would overflow a float


class Intervals(Struct, frozen=True):
    """A family's intervals. Both ends are NaN for a test that has none."""

    kind: Literal["false-coverage", "simultaneous"]
    lower: Floats
    upper: Floats
    confidence: float | None
    """The confidence of each one alone, or None if weights make them differ."""


def of(family: FamilyOutcome) -> Intervals | None:
    """Each interval is estimate ± se × the two-sided critical value at its own α, in logarithms for a ratio."""
    kind = family.family.method.intervals
    is_selected_further = family.family.after or family.schedule.has_looks  # they allow for no gate and no look
    has_standard_errors = "estimate" in family.values and "se" in family.values
    if not kind or is_selected_further or not has_standard_errors:
        return None
    alphas = _simultaneous_alphas(family) if kind == "simultaneous" else _false_coverage_alphas(family)

    estimates = numbers.floats(family.values, "estimate")
    errors = numbers.floats(family.values, "se")
    is_ratio = _are_ratios(family)
    in_logs = is_ratio & (estimates > 0)
    with np.errstate(all="ignore"):
        centres = np.where(in_logs, np.log(estimates), estimates)
        if in_logs.any():
            errors = np.where(in_logs, _errors_of_the_logs(family, is_ratio), errors)
        df = _degrees_of_freedom(family, np.abs(centres / errors))

    is_usable = (errors > 0) & np.isfinite(centres + errors) & (df >= 1)
    rows = np.flatnonzero((alphas > 0) & is_usable & ~_have_margins(family))
    if not len(rows):
        return None
    half_widths = errors[rows] * _critical_values(alphas[rows], df[rows])

    def end(offsets: Floats) -> Floats:
        ends = centres[rows] + offsets
        by_test = np.full(len(alphas), np.nan)
        by_test[rows] = np.where(in_logs[rows], np.exp(np.minimum(ends, _LARGEST_LOG)), ends)
        return by_test

    have_one_confidence = alphas[rows].min() == alphas[rows].max()
    confidence = 1 - float(alphas[rows[0]]) if have_one_confidence else None
    return Intervals(kind, end(-half_widths), end(half_widths), confidence)


def ends(families: list[FamilyOutcome], rows: int) -> Floats:
    """Give the lower ends and the upper ends, by row of the outcome's table, with NaN for a row that has none."""
    lower = np.full(rows, np.nan)
    upper = np.full(rows, np.nan)
    for family in families:
        intervals = of(family)
        if intervals:
            lower[family.span.start : family.span.stop] = intervals.lower
            upper[family.span.start : family.span.stop] = intervals.upper
    return np.stack([lower, upper])


def _simultaneous_alphas(family: FamilyOutcome) -> Floats:
    """Dunn 1961: each test's interval may miss with the chance α w_i / Σ w, its own share of the level."""
    weights = family.inputs.setup.weights
    tested_weights = family.tested.astype(float) if weights is None else family.tested * weights
    return np.asarray(family.family.working_level * tested_weights / (tested_weights.sum() or 1))


def _false_coverage_alphas(family: FamilyOutcome) -> Floats:
    """Benjamini and Yekutieli 2005: each of the R tests selected of m has an interval at 1 − R α / m.

    The others have none, which an α of 0 stands for. So do all under weighted BH, which the paper does not cover.
    """
    if family.inputs.setup.weights is not None:
        return np.zeros(len(family.span))
    selected = family.rejected
    return np.asarray(selected * family.family.working_level * selected.sum() / max(family.m, 1))


def _have_margins(family: FamilyOutcome) -> Bools:
    """A test with a margin is one-sided, and against another value than no effect, so no such interval fits it."""
    listed = family.family.listed
    have_margins = np.zeros(len(family.span), bool)
    have_margins[: len(listed)] = [hypothesis.margin is not None for hypothesis in listed]
    return have_margins


def _are_ratios(family: FamilyOutcome) -> Bools:
    headers_say_ratio = directions.is_a_ratio(estimands.as_headed(family).measure)
    are_ratios = np.full(len(family.span), headers_say_ratio)
    of_listed = estimands.of(family, list(range(len(family.family.listed))))
    are_ratios[: len(of_listed)] = [directions.is_a_ratio(estimand.measure) for estimand in of_listed]
    return are_ratios


def _errors_of_the_logs(family: FamilyOutcome, is_ratio: Bools) -> Floats:
    """Beside a ratio, R prints the error of its logarithm, and Stata that times the ratio. The p-values tell which."""
    from scipy.special import ndtri

    ratios = numbers.floats(family.values, "estimate")
    p = numbers.floats(family.values, "p")
    if_from_r = numbers.floats(family.values, "se")
    if_from_stata = if_from_r / ratios

    implied_by_p = np.abs(np.log(ratios) / ndtri(p / 2))
    misfit_of_r = np.abs(np.log(if_from_r / implied_by_p))
    misfit_of_stata = np.abs(np.log(if_from_stata / implied_by_p))
    votes_for_stata = np.sign(np.nan_to_num(misfit_of_r - misfit_of_stata, posinf=0, neginf=0)) * is_ratio
    return if_from_stata if votes_for_stata.sum() > 0 else if_from_r


def _degrees_of_freedom(family: FamilyOutcome, statistics: Floats) -> Floats:
    """Take them as recorded, or else as the p-values imply."""
    recorded = numbers.floats(family.values, "df")
    p = numbers.floats(family.values, "p")
    is_telling = np.isnan(recorded) & (statistics > _LEAST_TELLING_STATISTIC) & (p > 0)
    if numbers.text_of("p") in family.values:
        is_a_bound = family.values[numbers.text_of("p")].str.starts_with("<").fill_null(False)
        is_telling &= ~is_a_bound.to_numpy()
    rows = np.flatnonzero(is_telling)[:_MOST_ROWS_TRIED]
    return np.where(np.isnan(recorded), _implied_degrees_of_freedom(statistics[rows], p[rows]), recorded)


def _implied_degrees_of_freedom(statistics: Floats, p: Floats) -> float:
    """They are infinite unless most p-values are larger than z would make them, and NaN if no t would give those."""
    from scipy.special import ndtr, stdtridf

    p_of_z = 2 * ndtr(-statistics)
    is_larger = p > p_of_z * _BEYOND_ROUNDING
    if is_larger.sum() <= len(p) / 2:
        return np.inf
    return float(np.median(stdtridf(p[is_larger] / 2, -statistics[is_larger])))


def _critical_values(alphas: Floats, df: Floats) -> Floats:
    distinct_pairs, pair_of_row = np.unique(np.column_stack([alphas, df]), axis=0, return_inverse=True)
    by_pair = np.array([estimands.critical_value(alpha, degrees) for alpha, degrees in distinct_pairs.tolist()])
    return by_pair[pair_of_row.ravel()]
