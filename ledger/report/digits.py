"""Numbers for a reader: alike in precision down a column, and never rounded across a level or onto no effect.

A cutoff is a number that a reader will hold a value against, such as a level or a boundary.
"""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ledger.frames import numbers

INFINITY = "∞"

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_DECIMALS = 6  # beyond which a number is given with a power of ten
_LARGEST_IN_FULL = 1e12  # likewise
_MOST_DIGITS = 17  # that a float has
_MOST_PADDING = 3  # decimals that a row may be given beyond its need, to be like its column


def scientific(value: float, digits: int = 2) -> str:
    """Print 0.000021 as `2.1 × 10⁻⁵`."""
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    return f"{mantissa} × {_power_of_ten(exponent)}"


def _power_of_ten(exponent: str) -> str:
    return "10" + str(int(exponent)).translate(_SUPERSCRIPTS)


def _as_written(text: str) -> str:
    """Print what a float cannot hold: `<0.001`, `ns` or `1e-400`."""
    mantissa, _, exponent = text.lower().partition("e")
    if not exponent:
        return text
    relation = mantissa[0] if mantissa[0] in "<>" else ""
    magnitude = float(mantissa.removeprefix(relation))
    return f"{relation}{magnitude:.3g} × {_power_of_ten(exponent)}"


def fixed(value: float | None, decimals: int) -> str:
    """Print a value with so many decimals, unless it is too small or too large for that. A missing one is blank."""
    if value is None or math.isnan(value):
        return ""
    if math.isinf(value):
        return INFINITY if value > 0 else f"-{INFINITY}"
    if value and (decimals > _MOST_DECIMALS or abs(value) >= _LARGEST_IN_FULL):
        return scientific(value, 3)
    text = f"{value:.{min(decimals, _MOST_DECIMALS)}f}"
    if float(text) == 0:
        return text.removeprefix("-")
    return text


def with_minus_signs(printed_numbers: str) -> str:
    return printed_numbers.replace("-", "−")


def recorded_decimals(value: float) -> int:
    mantissa, _, exponent = f"{value:.12g}".partition("e")
    _, _, fraction = mantissa.partition(".")
    return max(len(fraction) - int(exponent or 0), 0)


def _decimals_to_show(size: float, significant_digits: int) -> int:
    return max(significant_digits - 1 - math.floor(math.log10(size)), 0)


class EstimateParts(Struct, frozen=True):
    """An estimate with its interval and its standard error. Any of them may be missing."""

    value: float | None
    lower: float | None = None
    upper: float | None = None
    error: float | None = None
    no_effect: float = 0.0

    def needed_decimals(self) -> int:
        """Give enough to show its precision and keep its ends off no effect, but no more than were recorded."""
        parts = (self.value, self.lower, self.upper, self.error)
        finite_parts = [part for part in parts if part is not None and math.isfinite(part)]
        if not finite_parts:
            return 0
        decimals = self._decimals_for_precision(finite_parts)
        decimals = self._clear_of_no_effect(decimals)
        return min(decimals, max(map(recorded_decimals, finite_parts)))

    def _decimals_for_precision(self, finite_parts: list[float]) -> int:
        """Two or three digits of its uncertainty are enough; or three of its own, if that is not known."""
        width = None
        if self.lower is not None and self.upper is not None:
            width = self.upper - self.lower
        for uncertainty in (width, self.error):
            if uncertainty and 0 < uncertainty < math.inf:
                significant_digits = 2 if uncertainty < 1 else 3
                return _decimals_to_show(uncertainty, significant_digits)
        largest = max(map(abs, finite_parts))
        return _decimals_to_show(largest, 3) if largest else 0

    def _clear_of_no_effect(self, decimals: int) -> int:
        """Add up to two decimals, so that a ratio's upper end of 0.996 is not printed as 1.00."""
        ends = [end for end in (self.lower, self.upper) if end is not None and end != self.no_effect]
        for tried in (decimals, decimals + 1):
            if all(round(end, tried) != self.no_effect for end in ends):
                return tried
        return decimals + 2


def shared_decimals(estimates: Sequence[EstimateParts]) -> list[int]:
    """Give each row the decimals of the finest in its column, leaving aside any that are on a much finer scale."""
    needs = [estimate.needed_decimals() for estimate in estimates]
    distinct_needs = set(needs)
    padded = {}
    for need in distinct_needs:
        padded[need] = max(other for other in distinct_needs if other <= need + _MOST_PADDING)
    return [padded[need] for need in needs]


class PValueFormat(Struct, frozen=True):
    """How a field's journals print a p-value."""

    decimals: int
    small_decimals: int
    """The decimals of one under 0.01."""
    floor: float | None = None
    """A value under this is printed as a bound, unless a cutoff is under it too."""
    ceiling: float | None = None
    """Likewise for a value over this."""
    has_leading_zero: bool = True

    def show(self, value: float, cutoffs: Iterable[float] = (), written: str | None = None) -> str:
        """Print a value so that it stays on its side of each cutoff. `written` is its text, if a float loses some."""
        text = self._with_leading_zero(value, [cutoff for cutoff in cutoffs if cutoff > 0], written)
        if self.has_leading_zero or "×" in text:
            return text
        return text.replace("0.", ".", 1)

    def _with_leading_zero(self, value: float, cutoffs: list[float], written: str | None) -> str:
        if written is not None and not numbers.is_plain(written):
            return _as_written(written)
        if self.floor and value < self.floor <= min(cutoffs, default=1):
            return f"<{self.floor:g}"
        is_within_floats = value >= numbers.TINY
        if written is not None and not is_within_floats:
            return _as_written(written)
        if math.isnan(value):
            return ""
        if self.ceiling and value > self.ceiling >= max(cutoffs, default=0):
            return f">{self.ceiling:g}"
        decimals = self.small_decimals if value < 0.01 else self.decimals
        if 0 < value < 10.0**-decimals:
            return scientific(value, _digits_keeping_sides(value, cutoffs))
        return f"{value:.{_decimals_keeping_sides(value, cutoffs, decimals)}f}"


def evidence(value: float | None, written: str | None = None, cutoffs: Iterable[float] = ()) -> str:
    """Print an e-value, a Bayes factor, a score or a statistic, so that it stays on its side of each cutoff."""
    if written is not None:
        is_within_floats = value is not None and numbers.TINY < abs(value) < 1 / numbers.TINY
        if not numbers.is_plain(written) or not is_within_floats:
            return _as_written(written)
    if value is None or not math.isfinite(value):
        return fixed(value, 0)
    if value and not 1e-3 <= abs(value) < 1e6:
        return scientific(value, 3)
    usual_decimals = max(_decimals_to_show(abs(value) or 1, 2), 2)
    fewest_decimals = min(usual_decimals, recorded_decimals(value))
    finite_cutoffs = [cutoff for cutoff in cutoffs if math.isfinite(cutoff)]
    return f"{value:.{_decimals_keeping_sides(value, finite_cutoffs, fewest_decimals)}f}"


def _decimals_keeping_sides(value: float, cutoffs: list[float], fewest: int) -> int:
    """Against a level of 0.05, 0.04961 needs four decimals."""
    for decimals in range(fewest, fewest + _MOST_DIGITS):
        if _keeps_its_sides(value, round(value, decimals), cutoffs):
            break
    return decimals


def _digits_keeping_sides(value: float, cutoffs: list[float]) -> int:
    for digits in range(2, 2 + _MOST_DIGITS):
        if _keeps_its_sides(value, float(f"{value:.{digits - 1}e}"), cutoffs):
            break
    return digits


def _keeps_its_sides(value: float, rounded: float, cutoffs: list[float]) -> bool:
    return all(_side(rounded, cutoff) == _side(value, cutoff) for cutoff in cutoffs)


def _side(value: float, cutoff: float) -> int:
    if math.isclose(value, cutoff, rel_tol=1e-12):
        return 0
    return 1 if value > cutoff else -1
