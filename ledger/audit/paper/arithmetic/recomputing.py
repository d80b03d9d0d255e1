"""The p-values that a claim's other numbers allow, within their rounding."""

import math
from collections.abc import Callable, Iterable
from itertools import product
from statistics import NormalDist

from msgspec import Struct
from msgspec.structs import replace

from ledger.frames import numbers
from ledger.model.claims import RATIOS, AnalysisKind, Claim, Measure, Passage, Statistic
from ledger.patterns import pattern
from ledger.procedures.tails import chi_square_tail, f_tail

_FEWEST_DEGREES = 4  # of a t whose own are not printed
_USUAL_CONFIDENCE = 95
_ERROR_SLACK = 1.1  # a z may be so many times its estimate over its standard error
# Between the z of an interval and that of its p, which are often of two tests: a Cox model's and the log-rank, say.
_OTHER_TEST = 0.3
# An interval whose midpoint is over so many half-widths from no effect may be a small sample's, with a much larger p.
_FAR_OUT = 1.5
_SMALL_SAMPLE_DEGREES = 8
_T_OVER_Z = 1.2  # of their critical values, with so few degrees of freedom
_OFF_CENTRE = 0.35  # of a half-width

OF_A_MARGIN = pattern(r"(?i)inferior|equivalen|margin\b|tost")
_MEAN_WITH_RANGE = pattern(r"± ?[\d.]+ ?\(")  # 5.1 ± 1.2 (3 to 9)
_INTERACTION_OR_TREND = r"(?:for |\bp\W?|^|; )(?:int(?:eraction)?\b|trend)"  # P for trend; p-int
_HETEROGENEITY = r"heterogen|\bi ?[²2]\b"  # I² = 80%
_OF_ANOTHER_QUESTION = pattern(rf"(?i){_INTERACTION_OR_TREND}|{_HETEROGENEITY}")

_Scale = Callable[[float], float]


class AllowedRange(Struct, frozen=True):
    """A range of two-sided p-values."""

    low: float
    high: float
    basis: str
    """What they follow from, as a message names it."""
    is_exact: bool = True
    """False where the test is only guessed at, so that a mismatch may be no error."""
    has_one_side: bool = True
    """A one-sided form of the test exists."""
    may_be_higher: bool = False
    """Its degrees of freedom are not given, so that any larger p may be right too."""
    can_only_agree: bool = False
    """The numbers may not be of this test at all, so that a mismatch says nothing."""


def allowed_ranges(claim: Claim, passage: Passage) -> list[AllowedRange]:
    """Return a range for each way to read the claim's numbers, the likeliest last."""
    if claim.test and (from_statistic := _from_statistic(claim.test)):
        return [from_statistic]
    if "statistic" in claim.printed or _may_not_test_its_estimate(claim, passage):
        return []
    has_interval = "lower" in claim.printed and "upper" in claim.printed
    ranges = _from_interval(claim) if has_interval else _from_standard_error(claim)
    if _may_be_no_estimate_of_effect(claim):
        return [replace(allowed, can_only_agree=True) for allowed in ranges]
    return ranges


def has_a_basis(claim: Claim) -> bool:
    """Say whether it has a statistic, an interval or a standard error. Without one, no range is ever allowed."""
    return claim.test is not None or "lower" in claim.printed or "se" in claim.printed


def ranges_at_sizes(correlation: Statistic, sample_sizes: Iterable[int]) -> list[AllowedRange]:
    """Return a range for each sample that a correlation with no n may be of."""
    ranges = []
    for size in sample_sizes:
        if size <= _FEWEST_DEGREES:
            continue
        if allowed := _from_statistic(replace(correlation, degrees=(size - 2,))):
            ranges.append(replace(allowed, is_exact=False, can_only_agree=True))
    return ranges


def unrounded(printed: str) -> tuple[float, float]:
    """Return the least and the greatest number that is printed so: `0.03` stands for 0.025 to 0.035."""
    value = numbers.value_of(printed)
    if printed.startswith("<"):
        return -math.inf, value
    if printed.startswith(">"):
        return value, math.inf
    half_unit = numbers.last_digit(printed) / 2
    return value - half_unit, value + half_unit


def _may_not_test_its_estimate(claim: Claim, passage: Passage) -> bool:
    """A p-value beside an estimate may test a margin, an interaction, a trend or heterogeneity."""
    nearby = " ; ".join(filter(None, [claim.quote, claim.heading, *passage.unread_columns]))
    return bool(OF_A_MARGIN.search(f"{nearby} {claim.context}") or _OF_ANOTHER_QUESTION.search(nearby))


def _may_be_no_estimate_of_effect(claim: Claim) -> bool:
    return (
        claim.guessed
        or claim.measure in (Measure.UNNAMED, Measure.STANDARDISED)
        or claim.analysis == AnalysisKind.ASIDE
        or _MEAN_WITH_RANGE.search(claim.quote or "") is not None
    )


def _from_statistic(statistic: Statistic) -> AllowedRange | None:
    """The greatest value that the statistic may stand for gives the lowest p."""
    least, greatest = _unrounded_magnitude(statistic.value)
    has_one_side = True
    match statistic.distribution, statistic.degrees:
        case "z", _:
            low = _two_sided_p(greatest)
            high = _two_sided_p(least)
        case "t", [degrees]:
            low = _two_sided_p(greatest, degrees)
            high = _two_sided_p(least, degrees)
        case "r", [degrees] if least < 1:
            low = _p_of_correlation(greatest, degrees)
            high = _p_of_correlation(least, degrees)
        case "F", [between, within]:
            low = f_tail(greatest, between, within)
            high = f_tail(least, between, within)
            has_one_side = between == 1
        case "χ²", [degrees]:
            low = chi_square_tail(greatest, degrees)
            high = chi_square_tail(least, degrees)
            has_one_side = degrees == 1
        case _, []:
            return _without_degrees(statistic, least, greatest)
        case _:
            return None
    return AllowedRange(low, high, str(statistic), has_one_side=has_one_side)


def _without_degrees(statistic: Statistic, least: float, greatest: float) -> AllowedRange | None:
    basis = str(statistic)
    if statistic.distribution == "t":
        return AllowedRange(_two_sided_p(greatest), _two_sided_p(least, _FEWEST_DEGREES), basis, may_be_higher=True)
    if statistic.distribution == "χ²":
        low = chi_square_tail(greatest, 1)
        high = chi_square_tail(least, 1)
        return AllowedRange(low, high, basis, is_exact=False, may_be_higher=True)
    if statistic.distribution == "F":
        low = f_tail(greatest, 1, math.inf)
        high = f_tail(least, 1, _FEWEST_DEGREES)
        return AllowedRange(low, high, basis, is_exact=False, can_only_agree=True)
    return None


def _unrounded_magnitude(printed: str) -> tuple[float, float]:
    """Return the least and the greatest size of a statistic: `<-3` stands for 3 to infinity."""
    unsigned = printed.replace("-", "")
    if printed.startswith(("<-", ">-")):
        unsigned = unsigned.translate(str.maketrans("<>", "><"))
    least, greatest = unrounded(unsigned)
    return max(least, 0), greatest


def _two_sided_p(t: float, degrees: float = math.inf) -> float:
    return f_tail(t * t, 1, degrees)


def _p_of_correlation(r: float, degrees: float) -> float:
    unexplained = max(1 - r * r, 1e-99)  # a rounded r may reach 1
    return _two_sided_p(r * math.sqrt(degrees / unexplained), degrees)


def _from_standard_error(claim: Claim) -> list[AllowedRange]:
    estimate = _plain_number(claim, "estimate")
    error = _plain_number(claim, "se")
    if claim.measure in RATIOS or estimate is None or error is None or float(error) <= 0:
        return []
    least_estimate, greatest_estimate = _distances_from_zero(*unrounded(estimate))
    least_error, greatest_error = unrounded(error)
    low = _two_sided_p(_ERROR_SLACK * greatest_estimate / least_error)
    high = _two_sided_p(least_estimate / greatest_error, _FEWEST_DEGREES)
    return [AllowedRange(low, high, f"the estimate {estimate} with standard error {error}", is_exact=False)]


def _from_interval(claim: Claim) -> list[AllowedRange]:
    """Read it on the scale that its header names and, since headers mislead, on the other one too."""
    lower = _plain_number(claim, "lower")
    upper = _plain_number(claim, "upper")
    if lower is None or upper is None or float(lower) >= float(upper):
        return []
    if not 50 < (claim.confidence or _USUAL_CONFIDENCE) < 100:
        return []
    is_called_a_ratio = claim.measure in RATIOS
    if float(lower) <= 0:  # no ratio can be
        return [] if is_called_a_ratio else [_on_scale(claim, float)]

    as_ratio = _on_scale(claim, _log)
    as_difference = _on_scale(claim, float)
    if is_called_a_ratio:
        return [replace(as_difference, can_only_agree=True), as_ratio]
    if claim.measure == Measure.ESTIMATE:  # an "effect" may be either
        as_difference = replace(as_difference, can_only_agree=True)
    return [replace(as_ratio, can_only_agree=True), as_difference]


def _on_scale(claim: Claim, scale: _Scale) -> AllowedRange:
    """Follow Altman and Bland (2011), with room for a t distribution and for a p from a kindred test."""
    printed_lower = claim.printed["lower"]
    printed_upper = claim.printed["upper"]
    lowers = [scale(end) for end in unrounded(printed_lower)]
    uppers = [scale(end) for end in unrounded(printed_upper)]
    least, greatest = _midpoint_in_half_widths(lowers, uppers)

    confidence = (claim.confidence or _USUAL_CONFIDENCE) / 100
    critical_z = NormalDist().inv_cdf((1 + confidence) / 2)
    greatest_z = greatest * critical_z * (1 + _OTHER_TEST) + _OTHER_TEST / 2
    least_z = max(least * critical_z * (1 - _OTHER_TEST) - _OTHER_TEST / 2, 0)
    low = _two_sided_p(greatest_z)
    high = _two_sided_p(least_z)
    if least > _FAR_OUT:
        high = max(high, _two_sided_p(least * critical_z * _T_OVER_Z, _SMALL_SAMPLE_DEGREES))

    estimate = _plain_number(claim, "estimate")
    midpoint = sum(lowers + uppers) / 4
    off_centre = abs(scale(float(estimate)) - midpoint) if estimate else 0
    is_of_another_estimate = off_centre > _OFF_CENTRE * (max(uppers) - min(lowers)) / 2
    basis = f"the interval from {printed_lower} to {printed_upper}"
    return AllowedRange(low, high, basis, is_exact=False, can_only_agree=is_of_another_estimate)


def _midpoint_in_half_widths(lowers: list[float], uppers: list[float]) -> tuple[float, float]:
    """Return its least and greatest distance from no effect, which is 1 where a bound touches no effect."""
    intervals = list(product(lowers, uppers))
    if not all(upper > lower for lower, upper in intervals):  # the rounding hides its width
        return 0.0, math.inf
    midpoints = [(lower + upper) / (upper - lower) for lower, upper in intervals]
    return _distances_from_zero(min(midpoints), max(midpoints))


def _distances_from_zero(low: float, high: float) -> tuple[float, float]:
    """Return the least and the greatest in a range: 0 and 3, for -3 to 2."""
    return max(low, -high, 0), max(-low, high)


def _plain_number(claim: Claim, quantity: str) -> str | None:
    """Return the quantity as printed, if it is a finite number and not a bound or "ns"."""
    printed = claim.printed.get(quantity)
    if printed is None or not numbers.is_plain(printed) or not math.isfinite(float(printed)):
        return None
    return printed


def _log(ratio: float) -> float:
    return math.log(max(ratio, 1e-9))  # a rounded bound may reach 0
