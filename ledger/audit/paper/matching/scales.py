"""Estimates and intervals, which a paper may print on another scale than the one recorded."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import NormalDist

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching import precision
from ledger.audit.paper.matching.precision import Range, Written
from ledger.decide import directions
from ledger.frames import numbers
from ledger.model.claims import RATIOS, Measure
from ledger.model.plan import Hypothesis
from ledger.procedures.core import Bools, Floats, Ints

PARTS = ("estimate", "lower", "upper")
_RATES = (100, 1_000, 10_000, 100_000)  # per cent, per 1,000, basis points
_USUAL_CONFIDENCE = 95.0
_RESCALING_SLACK = 0.04  # of an interval's width, since another level's bounds are found by a normal approximation
_SAME_WIDTH = 0.1  # intervals of two measures are seldom this alike in width
_ERROR_SLACK = 0.2  # of a standard error that is found from an interval or a p-value

Scale = Callable[[Floats], Floats]


class Estimates(Struct, frozen=True):
    by_quantity: dict[str, tuple[Bools, Bools]]
    """Where each part agrees, and where it is wrong."""
    shows: Bools
    """The interval agrees; or the estimate does, and has a standard error that fits."""
    reversed: Bools
    """They would agree if the groups were compared the other way round, which nothing says that they are."""
    turned: Bools
    """They agree only with the groups compared the other way round, which something says that they may be."""
    other_measure: Bools
    """They differ, and are not said to be the recorded measure."""
    contrary: Bools
    """They are of another measure, and point the other way."""


def compare(printed: pl.DataFrame, recorded: pl.DataFrame, tests: Ints, expected: Expected) -> Estimates:
    size = len(tests)
    compared = {
        part: printed[part].is_not_null().to_numpy() & recorded[part].is_not_null().to_numpy()
        for part in PARTS
        if printed[part].count() and recorded[part].count()
    }
    agreed = {part: precision.same(numbers.floats(printed, part), numbers.floats(recorded, part)) for part in compared}
    wrong = {part: np.zeros(size, bool) for part in compared}
    is_reversed, is_turned, other_measure, contrary = np.zeros((4, size), bool)
    rows = np.flatnonzero(sum((compared[part] & ~agreed[part] for part in compared), np.zeros(size, bool)))
    if len(rows):
        hypotheses = [expected.hypotheses.get(test) for test in tests[rows].tolist()]
        pairs = _Pairs(printed[rows], recorded[rows], hypotheses, np.isin(tests[rows], expected.opposite))
        fits = pairs.best_fit()
        nothing_fits = ~np.logical_or.reduce(list(fits.values()))
        is_reversed[rows] = pairs.is_reversed({part: mask[rows] for part, mask in compared.items()})
        is_turned[rows] = is_reversed[rows] & fits["estimate"] & pairs.has_the_other_sign()
        other_measure[rows] = nothing_fits & ~is_reversed[rows] & pairs.is_other_measure() & ~pairs.guessed
        contrary[rows] = other_measure[rows] & pairs.points_the_other_way()
        for part in compared:
            agreed[part][rows] = fits[part]
            wrong[part][rows] = compared[part][rows] & ~fits[part] & ~other_measure[rows] & ~pairs.guessed
    if {"lower", "upper"} <= compared.keys() and len(rows := np.flatnonzero(wrong["lower"] | wrong["upper"])):
        rows = rows[_allow_for_selection(printed[rows], tests[rows], expected)]
        for part in ("lower", "upper"):
            agreed[part][rows], wrong[part][rows] = True, False
    by_quantity = {part: (agreed[part], wrong[part]) for part in compared}
    return Estimates(by_quantity, _shows(agreed, printed, recorded), is_reversed, is_turned, other_measure, contrary)


def _allow_for_selection(printed: pl.DataFrame, tests: Ints, expected: Expected) -> Bools:
    """Whether each interval is the wider one that the full report gives beside the recorded one."""
    fits = np.ones(len(tests), bool)
    for part, ends in zip(("lower", "upper"), expected.selective_ends, strict=True):
        fits &= Written.of(printed, part).printed_range(is_probability=False).overlaps(Range(ends[tests], ends[tests]))
        fits &= ~np.isnan(ends[tests])
    return fits


def _shows(agreed: dict[str, Bools], printed: pl.DataFrame, recorded: pl.DataFrame) -> Bools:
    shows = np.zeros(len(printed), bool)
    if "lower" in agreed and "upper" in agreed:
        shows = agreed["lower"] & agreed["upper"]
    if "estimate" in agreed and printed["se"].count():
        rows = np.flatnonzero(agreed["estimate"] & printed["se"].is_not_null().to_numpy() & ~shows)[:10_000]
        shows[rows] = _error_fits(printed[rows], recorded[rows])
    return shows


def _error_fits(printed: pl.DataFrame, recorded: pl.DataFrame) -> Bools:
    """Where no standard error is recorded, the estimate over it must give about the recorded p, one- or two-sided."""
    estimate, error = (Written.of(printed, name).printed_range(is_probability=False) for name in ("estimate", "se"))
    magnitude = estimate.mapped(np.abs)
    z = Range(np.where(estimate.low * estimate.high < 0, 0, magnitude.low) / error.high, magnitude.high / error.low)
    p = Written.of(recorded, "p")
    one_sided, two_sided = _z_of(p.values), _z_of(p.values / 2)
    low = np.minimum(one_sided, two_sided) * (1 - _ERROR_SLACK) - 0.05
    high = np.where(p.starts_with("<"), np.inf, two_sided * (1 + _ERROR_SLACK) + 0.05)
    return z.overlaps(Range(low, high))


def _z_of(tails: Floats) -> Floats:
    return np.abs([NormalDist().inv_cdf(tail) for tail in np.clip(np.nan_to_num(tails), 1e-300, 0.999)])


def _is_a_ratio(hypothesis: Hypothesis | None) -> bool | None:
    """None if the plan does not say."""
    if hypothesis and hypothesis.measure:
        return directions.is_of_a_ratio(hypothesis)
    return True if hypothesis and hypothesis.reference == 1 else None


class _Pairs:
    """The rows whose printed and recorded estimates are not plainly the same."""

    def __init__(
        self, printed: pl.DataFrame, recorded: pl.DataFrame, hypotheses: list[Hypothesis | None], opposite: Bools
    ) -> None:
        self.printed = {part: Written.of(printed, part).printed_range(is_probability=False) for part in PARTS}
        self.printed_estimate = numbers.floats(printed, "estimate")
        self.measure = printed["measure"].to_numpy()
        self.guessed, self.percent = printed["guessed"].to_numpy(), printed["percent"].to_numpy()
        self.unsigned = printed["unsigned"].to_numpy()
        self.opposite = opposite
        self.is_ratio = np.isin(self.measure, RATIOS)
        self.estimate, self.lower, self.upper = (numbers.floats(recorded, part) for part in PARTS)
        self.is_recorded_as_ratio = self._recorded_as_ratio(np.array([_is_a_ratio(one) for one in hypotheses], float))
        self.confidence = np.array(
            [100 * one.confidence if one and one.confidence else _USUAL_CONFIDENCE for one in hypotheses]
        )
        self.recorded = self._recorded_ranges(recorded)
        self.at_other_confidence = self._rescaled(numbers.floats(printed, "confidence"))

    def _recorded_as_ratio(self, registered: Floats) -> Floats:
        """1 for a ratio, 0 for a difference, and NaN where the ledger does not show which.

        A ratio's interval is even about its estimate on the log scale.
        """
        estimate, lower, upper = self.estimate, self.lower, self.upper
        is_even_in_logs = np.abs(np.log(upper * lower / estimate**2)) < np.abs(upper + lower - 2 * estimate) / estimate
        kind = np.where(np.isnan(lower + upper), np.nan, is_even_in_logs)
        kind = np.where((estimate <= 0) | (lower < 0), 0, kind)
        return np.where(np.isnan(registered), kind, registered)

    def _recorded_ranges(self, recorded: pl.DataFrame) -> dict[str, Range]:
        """A float has lost its trailing zeros, so the finest of the three gives the precision of all."""
        written = {part: Written.of(recorded, part) for part in PARTS}
        halves = [np.where(np.isnan(one.values), np.nan, one.half_unit) for one in written.values()]
        finest = np.fmin(np.fmin.reduce(halves), 0.05)
        return {part: one.range(finest) for part, one in written.items()}

    def _rescaled(self, confidence: Floats) -> dict[str, Range]:
        """The recorded interval at the level that the paper states, where that is another."""
        stated = np.where(
            (confidence > 50) & (confidence < 100) & (np.abs(confidence - self.confidence) > 1e-6), confidence, np.nan
        )
        quantile = NormalDist().inv_cdf
        factor = np.array([np.nan if np.isnan(level) else quantile(0.5 + level / 200) for level in stated])
        factor /= np.array([quantile(0.5 + level / 200) for level in self.confidence])
        in_logs = self.is_recorded_as_ratio == 1
        lower, upper = (np.where(in_logs, np.log(bound), bound) for bound in (self.lower, self.upper))
        middle, half, slack = (lower + upper) / 2, factor * (upper - lower) / 2, _RESCALING_SLACK * (upper - lower)
        ends = {"lower": middle - half, "upper": middle + half}

        def back(values: Floats) -> Floats:
            return np.where(in_logs, np.exp(values), values)

        return {part: Range(end - slack, end + slack).mapped(back) for part, end in ends.items()}

    def _scales(self) -> Iterator[tuple[Scale, Bools]]:
        """Each change of scale, with the rows that state it."""
        yield (lambda values: values), np.ones(len(self.measure), bool)
        for factor in _RATES:
            yield partial(np.multiply, factor), self.percent
        yield (lambda values: values / 100), self.percent & ~self.is_ratio
        yield np.exp, self.is_ratio & (self.is_recorded_as_ratio != 1)
        yield np.exp2, (self.measure == Measure.RATIO) & (self.is_recorded_as_ratio != 1)  # a fold change
        yield (lambda ratio: 100 * (ratio - 1)), self.percent & ~self.is_ratio & (self.is_recorded_as_ratio == 1)
        yield np.log, ~self.is_ratio & (self.is_recorded_as_ratio == 1) & (self.measure != Measure.UNNAMED)

    def _fit(self, scale: Scale, *, turned: bool = False) -> dict[str, Bools]:
        """Turned round, the lower bound becomes the upper."""
        sources = dict(zip(PARTS, ("estimate", "upper", "lower") if turned else PARTS, strict=True))
        fits = {}
        for part, source in sources.items():
            fits[part] = self.printed[part].overlaps(self.recorded[source].mapped(scale))
            if source in self.at_other_confidence:
                fits[part] |= self.printed[part].overlaps(self.at_other_confidence[source].mapped(scale))
        return fits

    def _turned(self, scale: Scale) -> Scale:
        return lambda values: np.where(self.is_ratio, 1 / scale(values), -scale(values))

    def best_fit(self) -> dict[str, Bools]:
        """Which parts agree on the scale where most do. The words may carry the sign of an estimate."""
        best = {part: np.zeros(len(self.measure), bool) for part in PARTS}
        for scale, is_stated in self._scales():
            if not is_stated.any():
                continue
            straight, turned = self._fit(scale), self._fit(self._turned(scale), turned=True)
            may_turn = self.unsigned & ~self.is_ratio & ~(self.opposite & turned["lower"] & (self.estimate > 0))
            straight["estimate"] |= turned["estimate"] & may_turn
            for fits, applies in ((straight, is_stated), (turned, is_stated & may_turn)):
                is_better = applies & (sum(fits.values()) > sum(best.values()))
                best = {part: np.where(is_better, fits[part], best[part]) for part in PARTS}
        return best

    def is_reversed(self, compared: dict[str, Bools]) -> Bools:
        is_reversed = np.zeros(len(self.measure), bool)
        for scale, is_stated in self._scales():
            turned = self._fit(self._turned(scale), turned=True)
            is_reversed |= is_stated & np.logical_and.reduce([turned[part] | ~mask for part, mask in compared.items()])
        return is_reversed

    def has_the_other_sign(self) -> Bools:
        return np.asarray(self.printed_estimate * self.estimate < 0)

    def is_other_measure(self) -> Bools:
        is_other_kind = (self.is_ratio & (self.is_recorded_as_ratio == 0)) | (
            (self.measure == Measure.DIFFERENCE) & (self.is_recorded_as_ratio == 1)
        )
        width = self.printed["upper"].low - self.printed["lower"].low
        is_on_the_same_scale = np.abs(width / (self.upper - self.lower) - 1) < _SAME_WIDTH
        is_unnamed = (self.measure == Measure.UNNAMED) & ~is_on_the_same_scale
        return np.asarray(is_unnamed | (self.measure == Measure.STANDARDISED) | is_other_kind)

    def points_the_other_way(self) -> Bools:
        recorded_side = np.sign(self.estimate - self.is_recorded_as_ratio)
        printed_side = np.sign(self.printed_estimate - self.is_ratio)
        may_be_a_size = self.unsigned | ((self.measure == Measure.STANDARDISED) & (printed_side > 0))  # as d often is
        return np.asarray((recorded_side * printed_side < 0) & ~may_be_a_size)
