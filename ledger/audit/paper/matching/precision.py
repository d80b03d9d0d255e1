"""A written number stands for a range, as 0.03 does for 0.025 to 0.035. Two agree if their ranges overlap."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.frames import numbers
from ledger.procedures.core import Bools, Floats, Ints

_SLACK = 1e-9  # of arithmetic
_INSIDE = 0.999  # so that the ranges of 0.21 and 0.22, which touch, do not overlap
_COARSEST_PRINTED_P = 0.05  # "1" is no rounding of 0.6
_COARSEST_RECORDED_P = 0.005


class Range(Struct, frozen=True):
    low: Floats
    high: Floats

    def overlaps(self, other: "Range") -> Bools:
        return np.asarray((self.low <= other.high) & (other.low <= self.high))

    def mapped(self, scale: Callable[[Floats], Floats]) -> "Range":
        """On another scale, which may run either way."""
        ends = scale(self.low), scale(self.high)
        return Range(np.minimum(*ends), np.maximum(*ends))


class Written(Struct, frozen=True, dict=True):
    """A column of numbers, with their text where there is one."""

    values: Floats
    text: pl.Series

    @classmethod
    def of(cls, frame: pl.DataFrame, name: str) -> "Written":
        text = frame.get_column(numbers.text_of(name), default=None)
        return cls(numbers.floats(frame, name), pl.Series(dtype=pl.String).clear(len(frame)) if text is None else text)

    def take(self, rows: Ints) -> "Written":
        return Written(self.values[rows], self.text.gather(rows))

    @cached_property
    def has_text(self) -> Bools:
        return numbers.is_present(self.text)

    def starts_with(self, sign: str) -> Bools:
        if not self.text.count():
            return np.zeros(len(self.values), bool)
        on_every_core = self.text.to_frame().lazy().select(pl.first().str.starts_with(sign).fill_null(False))
        return on_every_core.collect().to_series().to_numpy()

    @cached_property
    def half_unit(self) -> Floats:
        """Half of the last digit written. A float is taken at the fewest digits that give it."""
        shortest = pl.col("value").cast(pl.String).str.strip_suffix(".0")
        frame = pl.DataFrame({"value": self.values, "text": self.text})
        return frame.select(numbers.half_unit(pl.coalesce("text", shortest))).to_series().to_numpy()

    def range(self, half_unit: Floats) -> Range:
        margin = np.nan_to_num(half_unit * _INSIDE + _SLACK * np.abs(self.values), posinf=0)
        below, above, anything = self.starts_with("<"), self.starts_with(">"), self.starts_with("n")
        margin = np.where(below | above, _SLACK * np.abs(self.values), margin)
        low = np.where(below | anything, -np.inf, self.values - margin)
        high = np.where(above | anything, np.inf, self.values + margin)
        return Range(low, high)

    def printed_range(self, *, is_probability: bool) -> Range:
        """A printed value may also be the rounding of one that lies just on its edge."""
        half_unit = self.half_unit
        if is_probability:
            half_unit = np.minimum(half_unit, np.where(self.values == 0, _COARSEST_RECORDED_P, _COARSEST_PRINTED_P))
        return self.range(half_unit / _INSIDE)

    def recorded_range(self, *, is_probability: bool) -> Range:
        coarsest = np.where(self.values == 0, 0, _COARSEST_RECORDED_P) if is_probability else 0.5
        return self.range(np.minimum(self.half_unit, coarsest))


def same(printed: Floats, recorded: Floats) -> Bools:
    """Equal but for arithmetic. It settles most of a long report before any digit is counted."""
    is_same = np.asarray(printed == recorded)
    rest = np.flatnonzero(~is_same & np.isfinite(printed))
    is_same[rest] = np.abs(printed[rest] - recorded[rest]) <= _SLACK * np.abs(printed[rest])
    return is_same


def within_floats(printed: Written, recorded: Written) -> tuple[Written, Written]:
    """Where both are beyond a float, as 1e-400 is, divides both by the printed power of ten."""
    beyond = recorded.has_text & printed.has_text & _is_extreme(printed.values) & _is_extreme(recorded.values)
    if not beyond.any():
        return printed, recorded
    frame = pl.DataFrame({"printed": printed.text, "recorded": recorded.text, "beyond": beyond})
    logs = [numbers.log10(pl.col(name)) for name in ("printed", "recorded")]
    digits = pl.col("printed").str.replace("[eE].*", "")
    power = logs[0] - numbers.magnitude(digits).log10()
    applies = pl.when(pl.col("beyond") & logs[0].is_finite() & logs[1].is_finite())
    sign = pl.col("recorded").str.extract("^([<>]?)")
    scaled = frame.select(
        printed=applies.then(digits),
        recorded=applies.then(sign + (10.0 ** (logs[1] - power).clip(-300, 300)).cast(pl.String)),
    )
    return _replaced(printed, scaled["printed"]), _replaced(recorded, scaled["recorded"])


def _is_extreme(values: Floats) -> Bools:
    return np.asarray((np.abs(values) < numbers.TINY) | (np.abs(values) > 1 / numbers.TINY))


def _replaced(written: Written, text: pl.Series) -> Written:
    values = text.str.strip_chars_start("<>").cast(pl.Float64).to_numpy()
    return Written(np.where(np.isnan(values), written.values, values), text.fill_null(written.text))
