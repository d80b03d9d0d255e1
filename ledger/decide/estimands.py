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

Row = dict[str, Any]

_USUAL_CONFIDENCES = (0.9, 0.95, 0.99)
_MOST_TRIED = 20  # rows
_LARGEST_TELLING_P = 0.45
_TYPICAL_ERROR, _LARGEST_ERROR = 0.015, 0.1  # of an interval's width in standard errors, from rounding


def of(family: FamilyOutcome, indices: list[int]) -> list[Estimand]:
    """For some of a family's tests."""
    rows = family.values[indices].to_dicts()
    hypotheses = [family.family.listed_at(index) or UNLISTED for index in indices]
    headed = as_headed(family)
    measures = [_measure(row, hypothesis, headed) for row, hypothesis in zip(rows, hypotheses, strict=True)]
    unstated = [
        _Interval(row, directions.is_a_ratio(measure), family.sides(one), is_against_no_effect=_has_the_usual_null(one))
        for row, measure, one in zip(rows, measures, hypotheses, strict=True)
        if not one.confidence
    ]
    confidence = headed.confidence or _confidence_by_numbers(unstated)
    return [
        Estimand(measure=measure, confidence=hypothesis.confidence or confidence)
        for measure, hypothesis in zip(measures, hypotheses, strict=True)
    ]


def of_unregistered(families: list[FamilyOutcome], rows: list[Row]) -> list[Estimand]:
    """They came in the same files as some family's rows, so only what all those agree on holds for them."""
    stated = {as_headed(family) for family in families if family.stage.results}
    headed = stated.pop() if len(stated) == 1 else Estimand()
    measures = [_measure(row, UNLISTED, headed) for row in rows]
    intervals = [_Interval(row, directions.is_a_ratio(measure)) for row, measure in zip(rows, measures, strict=True)]
    confidence = headed.confidence or _confidence_by_numbers(intervals)
    return [Estimand(measure=measure, confidence=confidence) for measure in measures]


def as_headed(family: FamilyOutcome) -> Estimand:
    """What all of its results agree on."""
    stated = [(result.record.estimands or {}).get(family.family.id) for result in family.stage.results.values()]
    by_key = {key: {getattr(one, key) for one in stated if one} - {None} for key in Estimand.model_fields}
    return Estimand(**{key: values.pop() for key, values in by_key.items() if len(values) == 1})


def _measure(row: Row, hypothesis: Hypothesis, headed: Estimand) -> str | None:
    if hypothesis.measure:
        return hypothesis.measure
    is_positive = all((row.get(part) or 1) > 0 for part in ("estimate", "lower"))
    if headed.measure:
        return headed.measure if is_positive or not directions.is_a_ratio(headed.measure) else None
    seems_a_ratio = row.get(numbers.IS_RATIO) or hypothesis.reference == 1 or directions.fits_a_ratio(row)
    return "ratio" if is_positive and seems_a_ratio else None


def _has_the_usual_null(hypothesis: Hypothesis) -> bool:
    return hypothesis.margin is None and hypothesis.reference in (None, 0, 1)


class _Interval(Struct, frozen=True):
    row: Row
    is_a_ratio: bool
    sides: int | None = None
    is_against_no_effect: bool = True

    def _scaled(self, part: str) -> float:
        value = self.row.get(part)
        if value is None or (self.is_a_ratio and value <= 0):
            return math.nan
        return math.log(value) if self.is_a_ratio else float(value)

    def in_errors(self) -> float:
        """Half its width, in its standard errors; or in those that its p implies, if that is clear of rounding."""
        error, p = self.row.get("se"), self.row.get("p") or math.nan
        is_exact = not (self.row.get(numbers.text_of("p")) or "0").startswith(("<", ">"))
        if (
            (not error or self.is_a_ratio)
            and is_exact
            and self.is_against_no_effect
            and numbers.TINY < p < _LARGEST_TELLING_P
        ):
            error = abs(self._scaled("estimate")) / critical_value(
                p * (2 if self.sides == 1 else 1), self.row.get("df")
            )
        return (self._scaled("upper") - self._scaled("lower")) / 2 / error if error else math.nan


def _confidence_by_numbers(intervals: list[_Interval]) -> float | None:
    """The usual level that fits the widths of them all, if there is one. One p alone may be one-sided, and mislead."""
    widths = [(one.in_errors(), one) for one in intervals[:_MOST_TRIED]]
    widths = [(width, one) for width, one in widths if math.isfinite(width)]
    if len(widths) < 2 and not any(one.row.get("se") or one.sides for _, one in widths):
        return None
    for confidence in _USUAL_CONFIDENCES:
        errors = [abs(width / critical_value(1 - confidence, one.row.get("df")) - 1) for width, one in widths]
        if median(errors) < _TYPICAL_ERROR and max(errors) < _LARGEST_ERROR:
            return confidence
    return None


def critical_value(alpha: float, df: float | None) -> float:
    """Two-sided: of t with these degrees of freedom, or else of z."""
    if df is None or not 0 < df < math.inf:
        return -NormalDist().inv_cdf(alpha / 2)
    from scipy.special import stdtrit

    return -float(stdtrit(df, alpha / 2))
