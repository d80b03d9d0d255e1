"""A written number stands for a range, as 0.03 does for 0.025 to 0.035. Two agree if their ranges overlap."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.frames import numbers
from ledger.procedures.core import Bools, Floats, Ints

_INSIDE = 0.999  # so that the ranges of 0.21 and 0.22, which touch, do not overlap
_LARGEST_EXPONENT = 300

# The most that a number may be off by, however few its digits.
_COARSEST_PRINTED_P = 0.05  # "1" is no rounding of 0.6
_COARSEST_RECORDED_P = 0.005
_COARSEST_RECORDED_NUMBER = 0.5


class Range(Struct, frozen=True):
    """For each row, the least and the most that a number may be. A range with a NaN overlaps none."""

    low: Floats
    high: Floats

    @classmethod
    def exactly(cls, values: Floats) -> "Range":
        return cls(values, values)

    @property
    def is_finite(self) -> Bools:
        """It has both of its ends, which a bound such as `<2` has not."""
        return np.asarray(np.isfinite(self.low + self.high))

    def overlaps(self, other: "Range") -> Bools:
        return np.asarray((self.low <= other.high) & (other.low <= self.high))

    def mapped(self, scale: Callable[[Floats], Floats]) -> "Range":
        """Put the range on another scale, which may run either way."""
        ends = scale(self.low), scale(self.high)
        return Range(np.minimum(*ends), np.maximum(*ends))


class WrittenNumbers(Struct, frozen=True, dict=True):
    """A column of numbers, with their text where there is one: `0.030`, `<0.001`, `ns`."""

    values: Floats
    text: pl.Series

    @classmethod
    def of(cls, frame: pl.DataFrame, name: str) -> "WrittenNumbers":
        text = frame.get_column(numbers.text_of(name), default=None)
        if text is None:
            text = pl.Series(dtype=pl.String).clear(len(frame))
        return cls(numbers.floats(frame, name), text)

    def take(self, rows: Ints) -> "WrittenNumbers":
        return WrittenNumbers(self.values[rows], self.text.gather(rows))

    @cached_property
    def has_text(self) -> Bools:
        return numbers.is_present(self.text)

    def starts_with(self, sign: str) -> Bools:
        """`sign` is "<", ">", or the "n" of "ns"."""
        starts_so = np.zeros(len(self.values), bool)
        rows = self._rows_with_a_sign
        if len(rows):
            starts_so[rows] = self.text.gather(rows).str.starts_with(sign).to_numpy()
        return starts_so

    @cached_property
    def _rows_with_a_sign(self) -> Ints:
        """Every plain number sorts before "<", and to compare is far quicker than to look for a start."""
        return np.asarray((self.text >= "<").arg_true().to_numpy())

    @cached_property
    def half_unit(self) -> Floats:
        """Half of the last digit written. A float with no text is taken at the fewest digits that give it."""
        shortest = pl.col("value").cast(pl.String).str.strip_suffix(".0")
        frame = pl.DataFrame({"value": self.values, "text": self.text})
        return frame.select(numbers.half_unit(pl.coalesce("text", shortest))).to_series().to_numpy()

    def printed_range(self, *, is_probability: bool = False) -> Range:
        """What a paper's numbers stand for. The edges count: 0.025 may be printed as 0.02 or as 0.03."""
        half_unit = self.half_unit
        if is_probability:
            coarsest = np.where(self.values == 0, _COARSEST_RECORDED_P, _COARSEST_PRINTED_P)
            half_unit = np.minimum(half_unit, coarsest)
        return self.range_within(half_unit / _INSIDE)

    def recorded_range(self, *, is_probability: bool = False) -> Range:
        """What a ledger's numbers stand for. The edges do not count, and a p of 0 is exact."""
        if is_probability:
            coarsest = np.where(self.values == 0, 0, _COARSEST_RECORDED_P)
            return self.range_within(np.minimum(self.half_unit, coarsest))
        return self.range_within(np.minimum(self.half_unit, _COARSEST_RECORDED_NUMBER))

    def range_within(self, half_unit: Floats) -> Range:
        """Give each number this much on either side. A bound is open on one side, and `ns` on both."""
        is_upper_bound = self.starts_with("<")
        is_lower_bound = self.starts_with(">")
        is_ns = self.starts_with("n")
        arithmetic_error = numbers.ARITHMETIC * np.abs(self.values)
        rounding_error = np.nan_to_num(half_unit * _INSIDE + arithmetic_error, posinf=0)
        margin = np.where(is_upper_bound | is_lower_bound, arithmetic_error, rounding_error)
        low = np.where(is_upper_bound | is_ns, -np.inf, self.values - margin)
        high = np.where(is_lower_bound | is_ns, np.inf, self.values + margin)
        return Range(low, high)


def same(printed: Floats, recorded: Floats) -> Bools:
    """Say which are equal but for arithmetic. This settles most of a long report before any digit is counted."""
    is_same = np.asarray(printed == recorded)
    rest = np.flatnonzero(~is_same & np.isfinite(printed))
    is_same[rest] = np.abs(printed[rest] - recorded[rest]) <= numbers.ARITHMETIC * np.abs(printed[rest])
    return is_same


def within_floats(printed: WrittenNumbers, recorded: WrittenNumbers) -> tuple[WrittenNumbers, WrittenNumbers]:
    """Where both are beyond a float, divide both by the printed power of ten: 2e-400 and 3e-401 become 2 and 0.3."""
    are_beyond = _is_beyond_floats(printed) & _is_beyond_floats(recorded)
    if not are_beyond.any():
        return printed, recorded

    printed_log = numbers.log10(pl.col("printed"))
    recorded_log = numbers.log10(pl.col("recorded"))
    printed_digits = pl.col("printed").str.replace("[eE].*", "")
    printed_exponent = printed_log - numbers.magnitude(printed_digits).log10()
    recorded_sign = pl.col("recorded").str.extract("^([<>]?)")
    recorded_digits = 10.0 ** (recorded_log - printed_exponent).clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)

    where_beyond = pl.when(pl.col("are_beyond") & printed_log.is_finite() & recorded_log.is_finite())
    texts = pl.DataFrame({"printed": printed.text, "recorded": recorded.text, "are_beyond": are_beyond})
    divided = texts.select(
        printed=where_beyond.then(printed_digits),
        recorded=where_beyond.then(recorded_sign + recorded_digits.cast(pl.String)),
    )
    return _overwritten(printed, divided["printed"]), _overwritten(recorded, divided["recorded"])


def _is_beyond_floats(written: WrittenNumbers) -> Bools:
    size = np.abs(written.values)
    return np.asarray(written.has_text & ((size < numbers.TINY) | (size > 1 / numbers.TINY)))


def _overwritten(written: WrittenNumbers, new_text: pl.Series) -> WrittenNumbers:
    """Replace the numbers where the new text is not null."""
    new_values = new_text.str.strip_chars_start("<>").cast(pl.Float64).to_numpy()
    values = np.where(np.isnan(new_values), written.values, new_values)
    return WrittenNumbers(values, new_text.fill_null(written.text))
