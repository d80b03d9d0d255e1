"""Numbers for a reader: alike in precision down a column, and never rounded across a level or onto no effect."""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ledger.frames import numbers

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_DECIMALS = 6  # beyond which a number is given with a power of ten
_MOST_DIGITS = 17
_SPREAD = 3  # decimals that a row may be padded by, to be like its column


def with_a_power(value: float, digits: int = 2) -> str:
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    return f"{mantissa} × 10{str(int(power)).translate(_RAISED)}"


def as_written(text: str) -> str:
    """A bound, "ns", or a number beyond a float."""
    mantissa, _, power = text.lower().partition("e")
    if not power:
        return text
    bound = mantissa[0] if mantissa[0] in "<>" else ""
    return f"{bound}{float(mantissa.removeprefix(bound)):.3g} × 10{str(int(power)).translate(_RAISED)}"


def fixed(value: float | None, decimals: int) -> str:
    if value is None or math.isnan(value):
        return ""
    if math.isinf(value):
        return str(value)
    if value and (decimals > _MOST_DECIMALS or abs(value) >= 1e12):
        return with_a_power(value, 3)
    text = f"{value:.{min(decimals, _MOST_DECIMALS)}f}"
    return text.removeprefix("-") if not float(text) else text


def decimals_of(value: float) -> int:
    """As many as it was recorded with."""
    mantissa, _, power = f"{value:.12g}".partition("e")
    return max(len(mantissa.partition(".")[2]) - int(power or 0), 0)


def _decimals_for(size: float, digits: int) -> int:
    return max(digits - 1 - math.floor(math.log10(size)), 0)


class Estimate(Struct, frozen=True):
    """An estimate with what says how sure it is. Any part may be None."""

    value: float | None
    lower: float | None = None
    upper: float | None = None
    error: float | None = None
    no_effect: float = 0.0

    @property
    def parts(self) -> list[float]:
        given = (self.value, self.lower, self.upper, self.error)
        return [part for part in given if part is not None and math.isfinite(part)]

    def needed_decimals(self) -> int:
        """Two or three digits of its uncertainty, or three of its own; and enough to keep its ends off no effect."""
        width = 0.0 if self.lower is None or self.upper is None else self.upper - self.lower
        uncertainties = [size for size in (width, self.error) if size and 0 < size < math.inf]
        sizes = [abs(part) for part in self.parts if part]
        scale = next(iter(uncertainties), max(sizes, default=100))
        decimals = _decimals_for(scale, 2 if uncertainties and scale < 1 else 3)
        ends = [end for end in (self.lower, self.upper) if end is not None and end != self.no_effect]
        enough = (
            more for more in range(decimals, decimals + 2) if self.no_effect not in (round(end, more) for end in ends)
        )
        return min(next(enough, decimals + 2), max(map(decimals_of, self.parts), default=0))


def shared_decimals(estimates: Sequence[Estimate]) -> list[int]:
    """For each row: those of its column, unless it is on a much larger scale than the finest."""
    needed = [estimate.needed_decimals() for estimate in estimates]
    return [max(other for other in set(needed) if other <= own + _SPREAD) for own in needed]


class Manner(Struct, frozen=True):
    """How a field prints a p-value."""

    decimals: int
    small_decimals: int
    """For one under 0.01."""
    floor: float | None = None
    """Under this it is given as a bound, if that tells a reader enough."""
    ceiling: float | None = None
    has_leading_zero: bool = True

    def probability(self, value: float, marks: Iterable[float] = (), text: str | None = None) -> str:
        """It stays on its side of each of the `marks`, which are the levels that a reader will hold it against."""
        shown = self._probability(value, [mark for mark in marks if mark > 0], text)
        return shown if self.has_leading_zero or "×" in shown else shown.replace("0.", ".", 1)

    def _probability(self, value: float, marks: list[float], text: str | None) -> str:
        is_a_number = text is None or text[0] not in "<>n"
        if is_a_number and self.floor and value < self.floor <= min(marks, default=1):
            return f"<{self.floor:g}"
        if text is not None and not (is_a_number and value >= numbers.TINY):
            return as_written(text)
        if math.isnan(value):
            return ""
        if self.ceiling and value > self.ceiling >= max(marks, default=0):
            return f">{self.ceiling:g}"
        decimals = self.small_decimals if value < 0.01 else self.decimals
        is_small = 0 < value < 10.0**-decimals
        for more in range(_MOST_DIGITS):
            rounded = float(f"{value:.{1 + more}e}") if is_small else round(value, decimals + more)
            if all(_side(rounded, mark) == _side(value, mark) for mark in marks):
                break
        return with_a_power(value, 2 + more) if is_small else f"{value:.{decimals + more}f}"


def _side(value: float, mark: float) -> int:
    return 0 if math.isclose(value, mark, rel_tol=1e-12) else 1 if value > mark else -1


def evidence(value: float | None, text: str | None = None, marks: Iterable[float] = ()) -> str:
    """An e-value, a Bayes factor, a score or a statistic: two decimals, or more to stay on its side of each mark."""
    if text is not None and (text[0] in "<>n" or value is None or not numbers.TINY < abs(value) < 1 / numbers.TINY):
        return as_written(text)
    if value is None or not math.isfinite(value):
        return fixed(value, 0)
    if value and not 1e-3 <= abs(value) < 1e6:
        return with_a_power(value, 3)
    decimals = min(max(_decimals_for(abs(value) or 1, 2), 2), decimals_of(value))
    marks = [mark for mark in marks if math.isfinite(mark)]
    fitting = (
        more
        for more in range(decimals, _MOST_DIGITS)
        if all(_side(round(value, more), mark) == _side(value, mark) for mark in marks)
    )
    return f"{value:.{next(fitting, _MOST_DIGITS)}f}"
