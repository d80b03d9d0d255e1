"""What each estimate is, and the confidence of its interval: by the plan, or its results' headers, or its numbers."""

import math
from statistics import NormalDist, median
from typing import Any

from msgspec import Struct

from ledger.decide import directions
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.model.plan import UNLISTED, Hypothesis
from ledger.model.records import Estimand

_Row = dict[str, Any]  # one test's recorded values, by column

_USUAL_CONFIDENCES = (0.9, 0.95, 0.99)
_MOST_ROWS_TRIED = 20
_LARGEST_TELLING_P = 0.45  # a larger one has an estimate so near to no effect that rounding swamps it
# How far rounding may put an interval's width from what its confidence implies, as a share of that
_TYPICAL_MISFIT = 0.015
_LARGEST_MISFIT = 0.1


class _Interval(Struct, frozen=True):
    """An interval whose confidence is not stated."""

    row: _Row
    is_a_ratio: bool
    sides: int | None = None
    """The sides of its p-value, where the plan says."""
    is_against_no_effect: bool = True


def of(family: FamilyOutcome, indices: list[int]) -> list[Estimand]:
    """Give the estimands of some of a family's tests."""
    headed = as_headed(family)
    hypotheses = [family.family.listed_at(index) or UNLISTED for index in indices]
    measures = []
    unstated = []
    for row, hypothesis in zip(family.values[indices].to_dicts(), hypotheses, strict=True):
        measure = _measure(row, hypothesis, headed)
        measures.append(measure)
        if not hypothesis.confidence:
            is_against_no_effect = hypothesis.margin is None and hypothesis.reference in (None, 0, 1)
            sides = family.sides(hypothesis)
            unstated.append(_Interval(row, directions.is_a_ratio(measure), sides, is_against_no_effect))
    usual_confidence = headed.confidence or _confidence_by_widths(unstated)
    return [
        Estimand(measure=measure, confidence=hypothesis.confidence or usual_confidence)
        for measure, hypothesis in zip(measures, hypotheses, strict=True)
    ]


def of_unregistered(families: list[FamilyOutcome], rows: list[_Row]) -> list[Estimand]:
    """These rows came in the same files as some family's, so only headers that all families share hold for them."""
    headed_by_family = {as_headed(family) for family in families if family.stage.results}
    headed = headed_by_family.pop() if len(headed_by_family) == 1 else Estimand()
    measures = [_measure(row, UNLISTED, headed) for row in rows]
    intervals = [_Interval(row, directions.is_a_ratio(measure)) for row, measure in zip(rows, measures, strict=True)]
    confidence = headed.confidence or _confidence_by_widths(intervals)
    return [Estimand(measure=measure, confidence=confidence) for measure in measures]


def as_headed(family: FamilyOutcome) -> Estimand:
    """Give what the headers of a family's results say of its estimates, as far as they do not disagree."""
    stated = []
    for result in family.stage.results.values():
        by_family = result.record.estimands or {}
        if family.family.id in by_family:
            stated.append(by_family[family.family.id])
    agreed = {}
    for key in Estimand.model_fields:
        values = {getattr(estimand, key) for estimand in stated} - {None}
        if len(values) == 1:
            agreed[key] = values.pop()
    return Estimand(**agreed)


def critical_value(alpha: float, df: float | None) -> float:
    """Give the two-sided critical value of t with these degrees of freedom, or else of z."""
    if df is None or not 0 < df < math.inf:
        return -NormalDist().inv_cdf(alpha / 2)
    from scipy.special import stdtrit

    return -float(stdtrit(df, alpha / 2))


def _measure(row: _Row, hypothesis: Hypothesis, headed: Estimand) -> str | None:
    if hypothesis.measure:
        return hypothesis.measure
    could_be_a_ratio = all((row.get(column) or 1) > 0 for column in ("estimate", "lower"))
    if headed.measure:
        is_contradicted = not could_be_a_ratio and directions.is_a_ratio(headed.measure)
        return None if is_contradicted else headed.measure
    seems_a_ratio = row.get(numbers.IS_RATIO) or hypothesis.reference == 1 or directions.fits_a_ratio(row)
    return "ratio" if could_be_a_ratio and seems_a_ratio else None


def _confidence_by_widths(intervals: list[_Interval]) -> float | None:
    """Find the usual confidence that fits the widths of them all, if there is one."""
    widths = [(_half_width_in_errors(interval), interval) for interval in intervals[:_MOST_ROWS_TRIED]]
    measured = [(width, interval) for width, interval in widths if math.isfinite(width)]
    # One p-value alone may be one-sided, and mislead.
    is_any_sure = any(interval.row.get("se") or interval.sides for _, interval in measured)
    if len(measured) < 2 and not is_any_sure:
        return None
    for confidence in _USUAL_CONFIDENCES:
        misfits = []
        for width, interval in measured:
            expected_width = critical_value(1 - confidence, interval.row.get("df"))
            misfits.append(abs(width / expected_width - 1))
        if median(misfits) < _TYPICAL_MISFIT and max(misfits) < _LARGEST_MISFIT:
            return confidence
    return None


def _half_width_in_errors(interval: _Interval) -> float:
    error = _standard_error(interval)
    if not error:
        return math.nan
    width = _on_its_scale(interval, "upper") - _on_its_scale(interval, "lower")
    return width / 2 / error


def _standard_error(interval: _Interval) -> float | None:
    """Take the recorded error, or else the one that the p-value implies.

    For a ratio the p-value comes first, since the error beside it may be that of its logarithm or its own.
    """
    row = interval.row
    recorded: float | None = row.get("se")
    if recorded and not interval.is_a_ratio:
        return recorded
    p = row.get("p") or math.nan
    is_a_bound = numbers.is_bound(row.get(numbers.text_of("p")) or "")
    if is_a_bound or not interval.is_against_no_effect or not numbers.TINY < p < _LARGEST_TELLING_P:
        return recorded
    two_sided_p = 2 * p if interval.sides == 1 else p
    return abs(_on_its_scale(interval, "estimate")) / critical_value(two_sided_p, row.get("df"))


def _on_its_scale(interval: _Interval, column: str) -> float:
    """Give a value on the scale on which the interval is symmetric, which for a ratio is the logarithm."""
    value = interval.row.get(column)
    if value is None:
        return math.nan
    if not interval.is_a_ratio:
        return float(value)
    return math.log(value) if value > 0 else math.nan
