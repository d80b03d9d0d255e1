"""Estimates and intervals, which a paper may print on another scale than the one recorded."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import NormalDist

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper.matching import precision
from ledger.audit.paper.matching.pairs import Agreement, Pairs
from ledger.audit.paper.matching.precision import Range, WrittenNumbers
from ledger.decide import directions
from ledger.frames import numbers
from ledger.model.claims import RATIOS, Measure
from ledger.model.plan import Hypothesis
from ledger.procedures.core import Bools, Floats, Ints

ESTIMATE_PARTS = ("estimate", "lower", "upper")
_TURNED_PART = {"estimate": "estimate", "lower": "upper", "upper": "lower"}
_RATES = (100, 1_000, 10_000, 100_000)  # per cent, per 1,000, basis points, per 100,000
_USUAL_CONFIDENCE = 95.0
_SAME_CONFIDENCE = 1e-6  # in per cent
_RESCALING_SLACK = 0.04  # of an interval's width, since another level's bounds are found by a normal approximation
_SAME_WIDTH = 0.1  # intervals of two measures are seldom this alike in width
_COARSEST_RECORDED = 0.05  # a recorded estimate of 2 is taken for 2.0

_Scale = Callable[[Floats], Floats]
_ByPart = dict[str, Bools]


class Estimates(Struct, frozen=True):
    """How the printed estimates and intervals compare with the recorded ones."""

    by_quantity: dict[str, Agreement]
    """It has the parts that some claim prints and some test has."""
    reversed: Bools
    """They would agree if the groups were compared the other way round."""
    turned: Bools
    """They are reversed, and count as agreeing because something says that the groups may be compared that way."""
    other_measure: Bools
    """They differ, and are not said to be the recorded measure."""
    contrary: Bools
    """They are of another measure, and point the other way."""


class _Printed(Struct, frozen=True):
    """What the claims print, in the rows that are not plainly the same as the ledger's."""

    ranges: dict[str, Range]
    estimate: Floats
    measure: Ints
    is_ratio: Bools
    is_percent: Bools
    is_unsigned: Bools
    """The words, or a stated order of subtraction, give the sign."""


class _Recorded(Struct, frozen=True):
    """What the ledger has for those rows."""

    ranges: dict[str, Range]
    at_stated_confidence: dict[str, Range]
    """The bounds of the interval at the level that the claim states. They are NaN unless that is another level."""
    estimate: Floats
    width: Floats
    no_effect: Floats
    """It is 1 for a ratio, 0 for a difference, and NaN where the ledger does not show which."""
    is_against_direction: Bools

    @property
    def is_ratio(self) -> Bools:
        return np.asarray(self.no_effect == 1)

    @property
    def is_difference(self) -> Bools:
        return np.asarray(self.no_effect == 0)


def compare(pairs: Pairs) -> Estimates:
    """Compare whole columns as floats, and then look closer at the rows that differ."""
    compared = _compared_parts(pairs)
    estimates = Estimates(
        {part: _compare_as_floats(pairs, part) for part in compared},
        reversed=pairs.nowhere(),
        turned=pairs.nowhere(),
        other_measure=pairs.nowhere(),
        contrary=pairs.nowhere(),
    )
    differs = pairs.any_of(compared[part] & ~estimates.by_quantity[part].agreed for part in compared)
    rows = np.flatnonzero(differs)
    if len(rows):
        _try_other_scales(estimates, pairs, rows, compared)
        _accept_selective_intervals(estimates, pairs, rows)
    return estimates


def _compared_parts(pairs: Pairs) -> _ByPart:
    compared = {}
    for part in ESTIMATE_PARTS:
        printed, recorded = pairs.printed[part], pairs.recorded[part]
        if printed.count() and recorded.count():
            compared[part] = numbers.is_present(printed) & numbers.is_present(recorded)
    return compared


def _compare_as_floats(pairs: Pairs, part: str) -> Agreement:
    is_same = precision.same(numbers.floats(pairs.printed, part), numbers.floats(pairs.recorded, part))
    return Agreement(is_same, pairs.nowhere())


def _try_other_scales(estimates: Estimates, pairs: Pairs, rows: Ints, compared: _ByPart) -> None:
    """Fill in these rows of `estimates`."""
    claims = pairs.printed[rows]
    printed = _read_printed(claims)
    recorded = _read_recorded(pairs, rows, numbers.floats(claims, "confidence"))
    compared = {part: is_compared[rows] for part, is_compared in compared.items()}
    is_guessed = claims["guessed"].to_numpy()

    fits = _best_fit(printed, recorded)
    nothing_fits = ~np.logical_or.reduce(list(fits.values()))
    is_reversed = _would_fit_turned(printed, recorded, compared)
    is_other_measure = nothing_fits & ~is_reversed & ~is_guessed & _may_be_another_measure(printed, recorded)

    estimates.reversed[rows] = is_reversed
    estimates.turned[rows] = is_reversed & fits["estimate"] & (printed.estimate * recorded.estimate < 0)
    estimates.other_measure[rows] = is_other_measure
    estimates.contrary[rows] = is_other_measure & _points_the_other_way(printed, recorded)
    for part, agreement in estimates.by_quantity.items():
        agreement.agreed[rows] = fits[part]
        agreement.wrong[rows] = compared[part] & ~fits[part] & ~is_other_measure & ~is_guessed


def _accept_selective_intervals(estimates: Estimates, pairs: Pairs, rows: Ints) -> None:
    """Accept the wider interval that allows for selection, which the full report gives beside the recorded one."""
    lower = estimates.by_quantity.get("lower")
    upper = estimates.by_quantity.get("upper")
    if lower is None or upper is None:
        return
    wrong_rows = rows[lower.wrong[rows] | upper.wrong[rows]]
    if not len(wrong_rows):
        return

    claims = pairs.printed[wrong_rows]
    fits = np.ones(len(claims), bool)
    for part, ends_by_test in zip(("lower", "upper"), pairs.expected.selective_ends, strict=True):
        selective_end = Range.exactly(ends_by_test[pairs.tests[wrong_rows]])
        fits &= WrittenNumbers.of(claims, part).printed_range().overlaps(selective_end)
    for agreement in (lower, upper):
        agreement.agreed[wrong_rows[fits]] = True
        agreement.wrong[wrong_rows[fits]] = False


# The two sides


def _read_printed(claims: pl.DataFrame) -> _Printed:
    measure = claims["measure"].to_numpy()
    return _Printed(
        ranges={part: WrittenNumbers.of(claims, part).printed_range() for part in ESTIMATE_PARTS},
        estimate=numbers.floats(claims, "estimate"),
        measure=measure,
        is_ratio=np.isin(measure, RATIOS),
        is_percent=claims["percent"].to_numpy(),
        is_unsigned=claims["unsigned"].to_numpy(),
    )


def _read_recorded(pairs: Pairs, rows: Ints, stated_confidence: Floats) -> _Recorded:
    tests = pairs.tests[rows]
    hypotheses = list(map(pairs.expected.hypotheses.get, tests.tolist()))
    frame = pairs.recorded[rows]
    written = {part: WrittenNumbers.of(frame, part) for part in ESTIMATE_PARTS}
    estimate, lower, upper = (written[part].values for part in ESTIMATE_PARTS)

    registered = np.array([_registered_no_effect(hypothesis) for hypothesis in hypotheses])
    no_effect = np.where(np.isnan(registered), _apparent_no_effect(estimate, lower, upper), registered)
    widening = _widening(stated_confidence, hypotheses)
    return _Recorded(
        ranges=_ranges_at_finest_precision(written),
        at_stated_confidence=_rescaled_bounds(lower, upper, widening, in_logs=no_effect == 1),
        estimate=estimate,
        width=upper - lower,
        no_effect=no_effect,
        is_against_direction=np.isin(tests, pairs.expected.opposite),
    )


def _registered_no_effect(hypothesis: Hypothesis | None) -> float:
    if hypothesis is None:
        return np.nan
    if hypothesis.measure:
        return float(directions.is_of_a_ratio(hypothesis))
    return 1.0 if hypothesis.reference == 1 else np.nan


def _apparent_no_effect(estimate: Floats, lower: Floats, upper: Floats) -> Floats:
    """A ratio is positive, and its interval is more even about it on the log scale than on the plain one."""
    skew_in_logs = np.abs(np.log(upper * lower / estimate**2))
    plain_skew = np.abs(upper + lower - 2 * estimate) / estimate
    by_interval = np.where(np.isnan(lower + upper), np.nan, skew_in_logs < plain_skew)
    cannot_be_a_ratio = (estimate <= 0) | (lower < 0)
    return np.where(cannot_be_a_ratio, 0, by_interval)


def _ranges_at_finest_precision(written: dict[str, WrittenNumbers]) -> dict[str, Range]:
    """A float has lost its trailing zeros, so the finest of the three parts gives the precision of all."""
    half_units = [np.where(np.isnan(column.values), np.nan, column.half_unit) for column in written.values()]
    finest = np.fmin(np.fmin.reduce(half_units), _COARSEST_RECORDED)
    return {part: column.range_within(finest) for part, column in written.items()}


def _widening(stated_confidence: Floats, hypotheses: list[Hypothesis | None]) -> Floats:
    """How many times wider an interval is at the stated level than at the registered one; NaN if they are the same."""
    widening = np.full(len(hypotheses), np.nan)
    is_a_level = (stated_confidence > 50) & (stated_confidence < 100)
    for row in np.flatnonzero(is_a_level).tolist():
        stated = stated_confidence[row]
        registered = _registered_confidence(hypotheses[row])
        if abs(stated - registered) > _SAME_CONFIDENCE:
            widening[row] = widening_between(registered, stated)
    return widening


def _registered_confidence(hypothesis: Hypothesis | None) -> float:
    if hypothesis and hypothesis.confidence:
        return 100 * hypothesis.confidence
    return _USUAL_CONFIDENCE


def widening_between(registered: float, stated: float) -> float:
    """Say how many times wider a normal interval is at the stated confidence: 1.31 from 95 to 99."""
    return _critical_z(stated) / _critical_z(registered)


def _critical_z(confidence: float) -> float:
    """It is 1.96 for a confidence of 95."""
    return NormalDist().inv_cdf(0.5 + confidence / 200)


def _rescaled_bounds(lower: Floats, upper: Floats, widening: Floats, *, in_logs: Bools) -> dict[str, Range]:
    lower = np.where(in_logs, np.log(lower), lower)
    upper = np.where(in_logs, np.log(upper), upper)
    middle = (lower + upper) / 2
    half_width = widening * (upper - lower) / 2
    slack = _RESCALING_SLACK * (upper - lower)

    def out_of_logs(values: Floats) -> Floats:
        return np.where(in_logs, np.exp(values), values)

    bounds = {"lower": middle - half_width, "upper": middle + half_width}
    return {part: Range(bound - slack, bound + slack).mapped(out_of_logs) for part, bound in bounds.items()}


# Changes of scale


def _stated_scales(printed: _Printed, recorded: _Recorded) -> Iterator[tuple[_Scale, Bools]]:
    """Yield each way from the recorded scale to a printed one that some row may mean, with those rows."""
    is_plain_percent = printed.is_percent & ~printed.is_ratio
    may_be_recorded_in_logs = ~recorded.is_ratio
    may_be_printed_in_logs = ~printed.is_ratio & (printed.measure != Measure.UNNAMED)
    scales: list[tuple[_Scale, Bools]] = [
        (lambda values: values, np.ones(len(printed.measure), bool)),
        *[(partial(np.multiply, rate), printed.is_percent) for rate in _RATES],
        (lambda values: values / 100, is_plain_percent),
        (np.exp, printed.is_ratio & may_be_recorded_in_logs),
        (np.exp2, (printed.measure == Measure.RATIO) & may_be_recorded_in_logs),  # a fold change
        (lambda ratio: 100 * (ratio - 1), is_plain_percent & recorded.is_ratio),  # a ratio of 1.2 is "20% higher"
        (np.log, may_be_printed_in_logs & recorded.is_ratio),
    ]
    for scale, is_stated in scales:
        if is_stated.any():
            yield scale, is_stated


def _part_fits(printed: Range, recorded: _Recorded, part: str, scale: _Scale) -> Bools:
    fits = printed.overlaps(recorded.ranges[part].mapped(scale))
    if part in recorded.at_stated_confidence:
        fits |= printed.overlaps(recorded.at_stated_confidence[part].mapped(scale))
    return fits


def _fit_straight(printed: _Printed, recorded: _Recorded, scale: _Scale) -> _ByPart:
    return {part: _part_fits(printed.ranges[part], recorded, part, scale) for part in ESTIMATE_PARTS}


def _fit_turned(printed: _Printed, recorded: _Recorded, scale: _Scale) -> _ByPart:
    """With the groups the other way round, a ratio is inverted, a difference is negated, and the bounds swap."""

    def turned(values: Floats) -> Floats:
        return np.where(printed.is_ratio, 1 / scale(values), -scale(values))

    return {part: _part_fits(printed.ranges[part], recorded, _TURNED_PART[part], turned) for part in ESTIMATE_PARTS}


def _best_fit(printed: _Printed, recorded: _Recorded) -> _ByPart:
    """Say which parts agree, on the scale where most do. A difference may be turned if the words carry its sign."""
    best = {part: np.zeros(len(printed.measure), bool) for part in ESTIMATE_PARTS}
    for scale, is_stated in _stated_scales(printed, recorded):
        straight = _fit_straight(printed, recorded, scale)
        turned = _fit_turned(printed, recorded, scale)
        would_hide_the_direction = recorded.is_against_direction & turned["lower"] & (recorded.estimate > 0)
        may_turn = printed.is_unsigned & ~printed.is_ratio & ~would_hide_the_direction
        straight["estimate"] |= turned["estimate"] & may_turn
        best = _better_fit(best, straight, where=is_stated)
        best = _better_fit(best, turned, where=is_stated & may_turn)
    return best


def _better_fit(best: _ByPart, other: _ByPart, *, where: Bools) -> _ByPart:
    is_better = where & (sum(other.values()) > sum(best.values()))
    return {part: np.where(is_better, other[part], best[part]) for part in ESTIMATE_PARTS}


def _would_fit_turned(printed: _Printed, recorded: _Recorded, compared: _ByPart) -> Bools:
    would_fit = np.zeros(len(printed.measure), bool)
    for scale, is_stated in _stated_scales(printed, recorded):
        turned = _fit_turned(printed, recorded, scale)
        all_parts_fit = np.logical_and.reduce([turned[part] | ~compared[part] for part in compared])
        would_fit |= is_stated & all_parts_fit
    return would_fit


# Other measures


def _may_be_another_measure(printed: _Printed, recorded: _Recorded) -> Bools:
    is_ratio_for_difference = printed.is_ratio & recorded.is_difference
    is_difference_for_ratio = (printed.measure == Measure.DIFFERENCE) & recorded.is_ratio
    is_standardised = printed.measure == Measure.STANDARDISED
    printed_width = printed.ranges["upper"].low - printed.ranges["lower"].low
    has_the_same_width = np.abs(printed_width / recorded.width - 1) < _SAME_WIDTH
    is_unknown = (printed.measure == Measure.UNNAMED) & ~has_the_same_width
    return np.asarray(is_ratio_for_difference | is_difference_for_ratio | is_standardised | is_unknown)


def _points_the_other_way(printed: _Printed, recorded: _Recorded) -> Bools:
    recorded_side = np.sign(recorded.estimate - recorded.no_effect)
    printed_side = np.sign(printed.estimate - np.where(printed.is_ratio, 1, 0))
    may_lack_its_sign = (printed.measure == Measure.STANDARDISED) & (printed_side > 0)  # as Cohen's d often does
    return np.asarray((recorded_side * printed_side < 0) & ~printed.is_unsigned & ~may_lack_its_sign)
