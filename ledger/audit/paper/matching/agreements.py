"""Whether printed evidence, adjusted values and details are the recorded ones. Estimates are left to `scales`.

Whole columns are first compared as floats. Only the `rows` that then differ have their digits counted.
"""

from collections.abc import Callable

import numpy as np
import polars as pl

from ledger.audit.paper.matching import precision
from ledger.audit.paper.matching.pairs import Agreement, Pairs
from ledger.audit.paper.matching.precision import Range, WrittenNumbers
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.model.dossier import EXPLORATORY, NOT_TESTED
from ledger.procedures.core import Bools, Floats, Ints
from ledger.procedures.registry import LEAST_HELPFUL

_WHEN_MISSING = LEAST_HELPFUL | {"bf10": 1.0}  # a Bayes factor of 1 favours neither side
_MOST_SUPPORTED = 10_000  # claims; the rows of a longer table are found by their ids
_COARSEST_STATISTIC = 0.005  # a recorded t of 2 is taken for 2.00


def by_quantity(pairs: Pairs) -> dict[str, Agreement]:
    """Compare each quantity that some claim prints. A message about a claim gives the first of them that is wrong."""
    comparers: dict[str, Callable[[Pairs, str], Agreement]] = {
        **dict.fromkeys((*numbers.PRINTED_EVIDENCE, "marked_p"), _compare_evidence),
        **dict.fromkeys(numbers.LOG_SCALES, _compare_logarithm),
        **dict.fromkeys(("adjusted", "marked_adjusted"), _compare_adjusted),
        **dict.fromkeys(("statistic", "se"), _compare_supporting),
        "bf01": _compare_bf01,
        "n": _compare_sample_size,
    }
    agreements = {name: compare(pairs, name) for name, compare in comparers.items() if pairs.prints(name)}
    if "p" in agreements:
        _accept_adjusted_for_missing_p(pairs, agreements["p"])
        _refuse_ns_of_a_rejection(pairs, "p", agreements["p"])
    if "adjusted" in agreements:
        _refuse_ns_of_a_rejection(pairs, "adjusted", agreements["adjusted"])
    if "p" in agreements and "adjusted" in agreements:
        _excuse_crude_p(pairs, agreements["p"], agreements["adjusted"])
    return agreements


# Exceptions, each of which amends an agreement in place


def _accept_adjusted_for_missing_p(pairs: Pairs, p: Agreement) -> None:
    """Where a test has other evidence and no p, what a claim calls its p may be the adjusted value."""
    if not pairs.recorded["p"].has_nulls():
        return
    rows = np.flatnonzero(pairs.given("p") & ~p.agreed & ~p.wrong & pairs.has_value)
    if len(rows):
        printed = pairs.written("p").take(rows).printed_range(is_probability=True)
        adjusted = _adjusted_range(pairs, rows, numbers.floats(pairs.recorded, "adjusted")[rows])
        p.agreed[rows] = printed.overlaps(adjusted) & ~pairs.given("adjusted")[rows]


def _refuse_ns_of_a_rejection(pairs: Pairs, name: str, agreement: Agreement) -> None:
    """The words "ns" fit any test but a rejected one."""
    printed = pairs.written(name)
    says_ns = np.flatnonzero(printed.has_text & np.isnan(printed.values))
    denials = says_ns[pairs.rejected[says_ns]]
    agreement.agreed[denials] = False
    agreement.wrong[denials] = True


def _excuse_crude_p(pairs: Pairs, p: Agreement, adjusted: Agreement) -> None:
    """Where the registered p is the one adjusted for covariates, the plain p beside it is of another model."""
    if pairs.has_covariates:
        p.wrong[pairs.adjusted_is_raw & adjusted.agreed] = False


# Evidence


def _compare_evidence(pairs: Pairs, name: str) -> Agreement:
    kind = name.removeprefix("marked_")
    compared = _is_compared(pairs, name, kind)
    printed = pairs.written(name)
    recorded = _recorded_evidence(pairs, kind)
    is_plainly_same = precision.same(printed.values, recorded.values) & ~recorded.has_text
    rows = np.flatnonzero(compared & ~is_plainly_same)
    if not len(rows):
        return Agreement(compared, pairs.nowhere())

    printed, recorded = precision.within_floats(printed.take(rows), recorded.take(rows))
    printed_range = printed.printed_range(is_probability=kind == "p")
    recorded_range = recorded.recorded_range(is_probability=kind == "p")
    fits = printed_range.overlaps(recorded_range)
    if kind == "p":
        fits |= printed_range.overlaps(_allow_for_rounded_statistic(pairs, rows, recorded_range))
        fits |= _fits_with_other_sides(pairs, rows, printed_range, recorded_range)
    if name == "p":
        fits |= _fits_as_adjusted(pairs, rows, printed_range, recorded_range)
    return _agreed_but_for(pairs, compared, rows[~fits])


def _compare_logarithm(pairs: Pairs, name: str) -> Agreement:
    scale = numbers.LOG_SCALES[name]
    compared = _is_compared(pairs, name, scale.evidence)
    printed = pairs.written(name)
    recorded = scale.factor * _recorded_log10(pairs, scale.evidence)
    rows = np.flatnonzero(compared & ~precision.same(printed.values, recorded))
    fits = printed.take(rows).printed_range().overlaps(Range.exactly(recorded[rows]))
    return _agreed_but_for(pairs, compared, rows[~fits])


def _compare_bf01(pairs: Pairs, name: str) -> Agreement:
    compared = _is_compared(pairs, name, "bf10")
    recorded_bf10 = _recorded_evidence(pairs, "bf10").recorded_range()
    recorded_bf01 = recorded_bf10.mapped(lambda bf10: 1 / bf10.clip(0))
    fits = pairs.written(name).printed_range().overlaps(recorded_bf01)
    return Agreement(compared & fits, compared & ~fits)


def _is_compared(pairs: Pairs, name: str, kind: str) -> Bools:
    """The claim prints the quantity, and its test has this kind of evidence or is in a family that needs it."""
    if not pairs.recorded[kind].has_nulls():
        return pairs.given(name)
    is_needed = pairs.of_family(lambda family: family.evidence == kind)
    return np.asarray(pairs.given(name) & (numbers.is_present(pairs.recorded[kind]) | is_needed))


def _agreed_but_for(pairs: Pairs, compared: Bools, wrong_rows: Ints) -> Agreement:
    """The mask `compared` is taken over, so that a long one need not be copied."""
    agreement = Agreement(compared, pairs.nowhere())
    agreement.agreed[wrong_rows] = False
    agreement.wrong[wrong_rows] = True
    return agreement


def _recorded_evidence(pairs: Pairs, kind: str) -> WrittenNumbers:
    """A missing value, or a bound on the unhelpful side, counts as the value that helps least."""
    recorded = WrittenNumbers.of(pairs.recorded, kind)
    is_missing = np.isnan(recorded.values)
    if not is_missing.any():
        return recorded
    values = np.where(is_missing, _WHEN_MISSING[kind], recorded.values)
    no_text = recorded.text.clear(len(values))
    return WrittenNumbers(values, no_text.zip_with(pl.Series(is_missing), recorded.text))


def _recorded_log10(pairs: Pairs, kind: str) -> Floats:
    logs: Floats = np.log10(_recorded_evidence(pairs, kind).values)
    beyond_floats = numbers.extreme_logs(pairs.recorded, kind)
    if beyond_floats is None:
        return logs
    return np.where(np.isnan(beyond_floats), logs, beyond_floats)


# Other values that a p may fairly have


def _fits_with_other_sides(pairs: Pairs, rows: Ints, printed: Range, recorded: Range) -> Bools:
    """A p that is said to be one-sided may be half of the recorded one, and a two-sided one may be double."""
    sides = pairs.printed["sides"].to_numpy()[rows]
    is_half = printed.overlaps(recorded.mapped(lambda p: p / 2))
    is_double = printed.overlaps(recorded.mapped(lambda p: p * 2))
    return np.asarray((is_half & (sides == 1)) | (is_double & (sides == 2)))


def _fits_as_adjusted(pairs: Pairs, rows: Ints, printed: Range, raw_p: Range) -> Bools:
    """A p that has no adjusted value beside it may be the adjusted one."""
    adjusted = numbers.floats(pairs.recorded, "adjusted")[rows]
    fits = printed.overlaps(_allow_for_other_software(pairs, rows, Range.exactly(adjusted)))
    return np.asarray(fits & (adjusted > raw_p.high) & ~pairs.given("adjusted")[rows])


def _allow_for_rounded_statistic(pairs: Pairs, rows: Ints, p: Range) -> Range:
    """Widen a p-value, raw or adjusted, that is computed here from a t that was recorded in a few digits."""
    is_computed = pairs.of_family(lambda family: family.family.method.raw_p is not None, rows)
    if not is_computed.any():
        return p
    t = pairs.recorded_at("statistic", rows)
    steepest_slope = np.abs(t.values) + 1  # of log p against t
    rounding_error = np.minimum(t.half_unit, _COARSEST_STATISTIC)
    factor = np.where(is_computed, np.exp(steepest_slope * rounding_error), 1)
    return Range(p.low / factor, p.high * factor)


def _allow_for_other_software(pairs: Pairs, rows: Ints, adjusted: Range) -> Range:
    """Widen an adjusted value, since other software may integrate by random numbers or count resamples otherwise."""
    slack = pairs.of_family(_software_slack, rows)
    widened = _allow_for_rounded_statistic(pairs, rows, adjusted)
    return Range(widened.low - slack, widened.high + slack)


def _software_slack(decided: FamilyOutcome) -> float:
    slack = decided.family.method.slack
    return slack(decided.family.options) if slack else 0.0


# Adjusted values


def _compare_adjusted(pairs: Pairs, name: str) -> Agreement:
    given = pairs.given(name)
    printed = pairs.written(name)
    recorded = numbers.floats(pairs.recorded, "adjusted")
    rows = np.flatnonzero(given & ~precision.same(printed.values, recorded))
    agreement = Agreement(given, pairs.nowhere())
    if not len(rows):
        return agreement

    printed_range = printed.take(rows).printed_range(is_probability=True)
    recorded_range = _adjusted_range(pairs, rows, recorded[rows])
    fits = printed_range.overlaps(recorded_range)
    fits |= _fits_with_other_sides(pairs, rows, printed_range, recorded_range)
    fits |= pairs.adjusted_is_raw[rows]

    must_fit = ~np.isnan(recorded[rows]) & ~_is_authors_correction(pairs, rows)
    can_be_wrong = must_fit | _contradicts_the_decision(pairs, rows, printed_range)
    agreement.agreed[rows] = fits
    agreement.wrong[rows] = ~fits & can_be_wrong & (pairs.decision[rows] != EXPLORATORY)
    return agreement


def _adjusted_range(pairs: Pairs, rows: Ints, adjusted: Floats) -> Range:
    """An adjusted value is as uncertain as the recorded p that it comes from, but stays on its side of the level."""
    p = pairs.recorded_at("p", rows)
    p_range = p.recorded_range(is_probability=True)
    least_factor = np.clip(np.nan_to_num(p_range.low / p.values, nan=1), 0, 1)
    greatest_factor = np.clip(np.nan_to_num(p_range.high / p.values, nan=1), 1, 2)
    widened = _allow_for_other_software(pairs, rows, Range(adjusted * least_factor, adjusted * greatest_factor))

    level = pairs.level[rows]
    is_under_level = adjusted <= level
    low = np.where(is_under_level, widened.low, np.maximum(widened.low, level))
    high = np.where(is_under_level, np.minimum(widened.high, level), widened.high)
    return Range(low, high)


def _is_authors_correction(pairs: Pairs, rows: Ints) -> Bools:
    """Beside an uncorrected family's raw values, an adjusted value is a further analysis by the authors."""
    is_uncorrected = pairs.of_family(lambda family: family.family.method.is_uncorrected, rows)
    if not is_uncorrected.any():
        return is_uncorrected
    has_raw_values = pairs.given("p")[rows] | pairs.given("estimate")[rows]
    return np.asarray(is_uncorrected & has_raw_values)


def _contradicts_the_decision(pairs: Pairs, rows: Ints, printed: Range) -> Bools:
    """This holds even where no adjusted value is recomputed, as at interim looks and at branches.

    One under the level needs a rejection, and a hypothesis that was not tested has none at all.
    """
    middle = np.where(np.isfinite(printed.low), (printed.low + printed.high) / 2, printed.high)
    feigns_a_rejection = (middle < pairs.just_under_level[rows]) & ~pairs.rejected[rows]
    is_registered = pairs.tests[rows] < pairs.expected.registered_count
    should_have_none = is_registered & pairs.of_family(_is_tested_once, rows)
    return np.where(pairs.decision[rows] == NOT_TESTED, should_have_none, feigns_a_rejection)


def _is_tested_once(family: FamilyOutcome) -> bool:
    return not family.schedule.is_sequential and family.evidence != "estimate"


# Details


def _compare_supporting(pairs: Pairs, name: str) -> Agreement:
    """A statistic or a standard error helps to find a test. It is never surely wrong: it may be of another kind."""
    rows, printed, recorded = supporting_ranges(pairs, name)
    fits_with_either_sign = printed.overlaps(recorded) | printed.overlaps(recorded.mapped(np.negative))
    agreed = pairs.nowhere()
    agreed[rows] = printed.is_finite & fits_with_either_sign
    return Agreement(agreed, pairs.nowhere())


def supporting_ranges(pairs: Pairs, name: str) -> tuple[Ints, Range, Range]:
    """Give the rows in which a statistic or a standard error is compared, with its printed and recorded ranges."""
    rows = np.flatnonzero(pairs.given(name) & numbers.is_present(pairs.recorded[name]))[:_MOST_SUPPORTED]
    printed = pairs.written(name).take(rows).printed_range()
    recorded = pairs.recorded_at(name, rows).recorded_range()
    return rows, printed, recorded


def _compare_sample_size(pairs: Pairs, name: str) -> Agreement:
    """A size can be wrong. It never counts as agreeing, since many tests have the same one."""
    difference = pairs.written(name).values - numbers.floats(pairs.recorded, name)
    return Agreement(pairs.nowhere(), np.abs(difference) > 0.5)
