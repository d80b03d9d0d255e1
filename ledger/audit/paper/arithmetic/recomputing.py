"""The p-values that a claim's other numbers allow, within their rounding."""

import math
from collections.abc import Callable, Iterable, Iterator
from statistics import NormalDist

from msgspec import Struct
from msgspec.structs import replace

from ledger.frames import numbers
from ledger.model.claims import RATIOS, AnalysisKind, Claim, Measure, Passage, Statistic
from ledger.patterns import pattern
from ledger.procedures.tails import chi_square_tail, f_tail

_FEWEST_DEGREES = 4  # of a t whose own are not printed
# Between the z of an interval and that of its p, which are often of two tests: a Cox model's and the log-rank, say.
_OTHER_TEST = 0.3
_OFF_CENTRE = 0.35  # of a half-width
_A_RANGE = pattern(r"± ?[\d.]+ ?\(")  # mean ± SD (least to greatest)
OF_A_MARGIN = pattern(r"(?i)inferior|equivalen|margin\b|tost")
_OF_ANOTHER_QUESTION = pattern(r"(?i)(?:for |\bp\W?|^|; )(?:int(?:eraction)?\b|trend)|heterogen|\bi ?[²2]\b")


class Allowed(Struct, frozen=True):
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
    must_agree: bool = False
    """The numbers may not be of this test at all, so that only their agreeing says anything."""


def rounding(text: str) -> tuple[float, float]:
    """The least and the greatest number that is printed so."""
    value = float(text.lstrip("<>"))
    if text.startswith(("<", ">")):
        return (-math.inf, value) if text[0] == "<" else (value, math.inf)
    half_unit = numbers.last_digit(text) / 2
    return value - half_unit, value + half_unit


def _sizes(low: float, high: float) -> tuple[float, float]:
    """The least and the greatest distance from zero in a range."""
    return max(low, -high, 0), max(-low, high)


def allowed(claim: Claim, passage: Passage) -> list[Allowed]:
    """By each way to read its numbers, the likeliest last."""
    if claim.test and (from_statistic := _from_statistic(claim.test)):
        return [from_statistic]
    near = " ; ".join(filter(None, [claim.quote, claim.heading, *passage.unread_columns]))
    if (
        "statistic" in claim.printed
        or OF_A_MARGIN.search(f"{near} {claim.context}")
        or _OF_ANOTHER_QUESTION.search(near)
    ):
        return []
    ways = _from_interval(claim) if {"lower", "upper"} <= claim.printed.keys() else _from_error(claim)
    is_unsure = (
        claim.guessed
        or claim.measure in (Measure.UNNAMED, Measure.STANDARDISED)
        or claim.analysis == AnalysisKind.ASIDE
    )
    is_unsure |= _A_RANGE.search(claim.quote or "") is not None
    return [replace(way, must_agree=way.must_agree or is_unsure) for way in ways]


def _two_sided(t: float, degrees: float = math.inf) -> float:
    return f_tail(t * t, 1, degrees)


def _from_statistic(test: Statistic) -> Allowed | None:
    size = test.value.replace("-", "")
    if test.value.startswith(("<-", ">-")):  # t < -3 is large
        size = size.translate(str.maketrans("<>", "><"))
    least, greatest = rounding(size)
    ends, degrees = (greatest, max(least, 0)), test.degrees
    match test.distribution, len(degrees):
        case "z", _:
            return Allowed(_two_sided(ends[0]), _two_sided(ends[1]), str(test))
        case "t", 1:
            low, high = (_two_sided(t, *degrees) for t in ends)
        case "r", 1 if least < 1:
            low, high = (_two_sided(r * math.sqrt(degrees[0] / max(1 - r * r, 1e-99)), *degrees) for r in ends)
        case "F", 2:
            low, high = (f_tail(f, *degrees) for f in ends)
        case "χ²", 1:
            low, high = (chi_square_tail(chi_square, *degrees) for chi_square in ends)
        case "t", 0:
            return Allowed(_two_sided(ends[0]), _two_sided(ends[1], _FEWEST_DEGREES), str(test), may_be_higher=True)
        case "χ²", 0:
            low, high = (chi_square_tail(chi_square, 1) for chi_square in ends)
            return Allowed(low, high, str(test), is_exact=False, may_be_higher=True)
        case "F", 0:
            low, high = f_tail(ends[0], 1, math.inf), f_tail(ends[1], 1, _FEWEST_DEGREES)
            return Allowed(low, high, str(test), is_exact=False, must_agree=True)
        case _:
            return None
    return Allowed(low, high, str(test), has_one_side=test.distribution in ("t", "r") or degrees[0] == 1)


def at_each_size(test: Statistic, sizes: Iterable[int]) -> list[Allowed]:
    """Of a correlation that is printed with no n, for each sample that it may be of."""
    at_sizes = (_from_statistic(replace(test, degrees=(size - 2,))) for size in sizes if size > _FEWEST_DEGREES)
    return [replace(one, is_exact=False, must_agree=True) for one in at_sizes if one]


def _are_plain(*texts: str) -> bool:
    return all(text[0] not in "<>n" and math.isfinite(float(text)) for text in texts)


def _from_error(claim: Claim) -> Iterator[Allowed]:
    estimate, error = claim.printed.get("estimate", "<"), claim.printed.get("se", "<")
    if claim.measure not in RATIOS and _are_plain(estimate, error) and float(error) > 0:
        (least, greatest), (narrowest, widest) = _sizes(*rounding(estimate)), rounding(error)
        low, high = _two_sided(1.1 * greatest / narrowest), _two_sided(least / widest, _FEWEST_DEGREES)
        yield Allowed(low, high, f"the estimate {estimate} with standard error {error}", is_exact=False)


def _from_interval(claim: Claim) -> Iterator[Allowed]:
    """On the scale that its header names and, since headers mislead, on the other one too."""
    texts = claim.printed["lower"], claim.printed["upper"]
    if not _are_plain(*texts) or not 50 < (claim.confidence or 95) < 100 or float(texts[0]) >= float(texts[1]):
        return
    is_a_ratio = claim.measure in RATIOS
    if float(texts[0]) > 0:
        yield replace(_on_a_scale(claim, float if is_a_ratio else _log), must_agree=True)
    if float(texts[0]) > 0 or not is_a_ratio:
        may_be_either = float(texts[0]) > 0 and claim.measure == Measure.ESTIMATE
        named = _on_a_scale(claim, _log if is_a_ratio else float)
        yield replace(named, must_agree=named.must_agree or may_be_either)


def _log(ratio: float) -> float:
    return math.log(max(ratio, 1e-9))


def _on_a_scale(claim: Claim, scale: Callable[[float], float]) -> Allowed:
    """Altman and Bland 2011, with room for a t distribution and for a p from a kindred test."""
    texts = claim.printed["lower"], claim.printed["upper"]
    lower, upper = ([scale(end) for end in rounding(text)] for text in texts)
    # The midpoint, in half-widths: 1 where a bound touches no effect.
    distances = [(low + high) / (high - low) for low in lower for high in upper if high > low]
    least, greatest = _sizes(min(distances), max(distances)) if len(distances) == 4 else (0.0, math.inf)
    critical = NormalDist().inv_cdf((1 + (claim.confidence or 95) / 100) / 2)
    low = _two_sided(greatest * critical * (1 + _OTHER_TEST) + _OTHER_TEST / 2)
    high = _two_sided(max(least * critical * (1 - _OTHER_TEST) - _OTHER_TEST / 2, 0))
    if least > 1.5:  # far out, a small sample's t gives a much larger p than z would
        high = max(high, _two_sided(least * critical * 1.2, 2 * _FEWEST_DEGREES))
    estimate = claim.printed.get("estimate", "<")
    off_centre = abs(scale(float(estimate)) - sum(lower + upper) / 4) if _are_plain(estimate) else 0
    is_of_another_estimate = off_centre > _OFF_CENTRE * (upper[1] - lower[0]) / 2
    return Allowed(low, high, f"the interval from {texts[0]} to {texts[1]}", False, must_agree=is_of_another_estimate)
