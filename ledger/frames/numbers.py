"""Numbers as they were written: `<0.001`, `0.030`, `ns`, `1e-400`.

A column of evidence is a float, `p`, and beside it `p_text`, which is set only where the float would
lose something. The text is already clean: an optional < or >, then a plain number; or `ns`.
"""

import math

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.procedures.core import Bools, Floats, Ints

PRINTED_EVIDENCE = ("p", "e", "w", "bf10")
EVIDENCE = (*PRINTED_EVIDENCE, "external")  # adjusted values that were made elsewhere
BAYES_FACTORS = ("bf10", "bf01", "log_bf10")  # the ways to print one
SUPPORTING = ("se", "statistic", "df", "events", "n_control")  # format 1 stored none of these
DETAILS = ("estimate", "lower", "upper", "n", *SUPPORTING)
# Columns of ones, where the header called the estimate a ratio, or the statistic a t or a z.
IS_RATIO, IS_SIGNED = MARKERS = ("is_ratio", "is_signed")
ARITHMETIC = 1e-9  # relative: a value this near to another is the very same
RERUN = 1e-6  # relative: how far a value may move between machines, if it changes no decision
TINY = 1e-300  # below this, and above its inverse, a float no longer stands for the number


class LogScale(Struct, frozen=True):
    """A way to print evidence as a logarithm: `factor` times the base-10 logarithm of the value."""

    evidence: str
    factor: float


LOG_SCALES = {
    "neg_log10_p": LogScale("p", -1.0),
    "log_e": LogScale("e", math.log(10)),
    "log10_e": LogScale("e", 1.0),
    "log_bf10": LogScale("bf10", math.log(10)),
}


def forms_of(evidence: str) -> tuple[str, ...]:
    """Name the ways to give one kind of evidence: as itself, and then on each log scale."""
    return evidence, *(name for name, scale in LOG_SCALES.items() if scale.evidence == evidence)


def text_of(column: str) -> str:
    return f"{column}_text"


def side_column(name: str) -> str:
    """Name the stored column of a filter or covariate, clear of the product's own names."""
    return f"side:{name}"


def draw_column(id_: str) -> str:
    return f"draw:{id_}"


def is_bound(text: str) -> bool:
    return text.startswith(("<", ">"))


def is_plain(text: str) -> bool:
    """It is just a number, and neither a bound nor `ns`."""
    return not is_bound(text) and text != "ns"


def value_of(text: str) -> float:
    """Give the number without its < or >, as `magnitude` does for a column."""
    return float(text.lstrip("<>"))


def magnitude(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars_start("<>").cast(pl.Float64, strict=False)


def counted(text: pl.Expr, evidence: str) -> pl.Expr:
    """Give what a written value counts as. A p of `<0.001` counts as 0.001, and one of `>0.05` as missing."""
    number = magnitude(text)
    is_upper_bound = text.str.starts_with("<")
    is_lower_bound = text.str.starts_with(">")
    if evidence == "bf10":  # it is evidence either way from 1, so `<0.1` and `>10` count, and `>0.1` and `<10` do not
        says_nothing = (is_upper_bound & (number > 1)) | (is_lower_bound & (number < 1))
    elif evidence in ("p", "external"):
        says_nothing = is_lower_bound
    else:
        says_nothing = is_upper_bound
    return pl.when(~says_nothing).then(number)


def _exponent(text: pl.Expr) -> pl.Expr:
    return text.str.extract("[eE]([-+]?[0-9]+)$").cast(pl.Float64).fill_null(0)


def log10(text: pl.Expr) -> pl.Expr:
    """Give the logarithm, which survives where the number itself is beyond a float."""
    return magnitude(text.str.replace(r"[eE].*", "")).log10() + _exponent(text)


def from_log10(value: pl.Expr) -> pl.Expr:
    whole = value.floor()
    return pl.format("{}e{}", (10.0 ** (value - whole)).round(9), whole.cast(pl.Int64, strict=False))


def half_unit(text: pl.Expr) -> pl.Expr:
    """Give half of the last digit printed: 0.005 for `0.03`."""
    decimals = text.str.extract(r"\.([0-9]*)").str.len_bytes().fill_null(0).cast(pl.Float64)
    return 0.5 * 10.0 ** (_exponent(text) - decimals)


def last_digit(text: str) -> float:
    """Give what the last digit of one clean number is worth: 0.01 for `0.03`."""
    digits, _, exponent = text.lower().partition("e")
    power = float(exponent or 0) - len(digits.partition(".")[2])
    return math.pow(10, min(max(power, -300), 300))


def extreme(value: pl.Expr) -> pl.Expr:
    return ~value.abs().is_between(TINY, 1 / TINY)


def given(frame: pl.DataFrame, column: str) -> pl.Series:
    """Tell where the cell held anything, be it only `ns`."""
    if column not in frame.columns:
        return pl.repeat(False, len(frame), eager=True)
    has_number = frame[column].is_not_null()
    if text_of(column) not in frame.columns:
        return has_number
    return has_number | frame[text_of(column)].is_not_null()


def is_present(column: pl.Series) -> Bools:
    """Most long columns are full or empty, and their count tells that without a look at each cell."""
    if column.count() in (0, len(column)):
        return np.full(len(column), column.count() > 0)
    return column.is_not_null().to_numpy()


def floats(frame: pl.DataFrame, column: str) -> Floats:
    """Give the column with NaN for blanks, or all NaN if there is no such column."""
    if column not in frame.columns:
        return np.broadcast_to(np.nan, len(frame))
    return frame[column].to_numpy()


def extreme_logs(frame: pl.DataFrame, column: str) -> Floats | None:
    """Give log10 where the value is beyond a float, and NaN elsewhere; or None if it never is."""
    if text_of(column) not in frame.columns:
        return None
    text = pl.when(extreme(pl.col(column))).then(pl.col(text_of(column)))
    logs = frame.select(log10(text)).to_series()
    return logs.to_numpy() if logs.count() else None


def comparable(frame: pl.DataFrame, column: str) -> Floats:
    """Give the column with a stand-in that tells apart the values beyond a float, such as 1e-400 and 1e-500."""
    values = floats(frame, column)
    logs = extreme_logs(frame, column)
    if logs is None:
        return values
    return np.where(np.isnan(logs), values, -np.abs(logs))


def same(first: Floats, second: Floats, within: float = ARITHMETIC) -> Bools:
    return np.isclose(first, second, rtol=within, atol=0, equal_nan=True)


def differences(first: pl.DataFrame, second: pl.DataFrame, within: float = ARITHMETIC) -> dict[str, Ints]:
    """Of two tables with the same rows, give the rows whose values are not the same, by column."""
    rows_by_column = {}
    for column in dict.fromkeys([*first.columns, *second.columns]):
        if column in ("id", *MARKERS) or column.endswith(text_of("")):
            continue
        if column in SUPPORTING and not (given(first, column).any() and given(second, column).any()):
            continue  # these are optional, so to add or drop one changes nothing
        rows = np.flatnonzero(~same(comparable(first, column), comparable(second, column), within))
        if len(rows):
            rows_by_column[column] = rows
    return rows_by_column


def show(value: float | None, text: str | None = None, digits: int = 4) -> str:
    """Write one number for a reader."""
    if text is not None:
        return text
    if value is None or np.isnan(value):
        return ""
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:.0f}"
    return f"{value:.{digits}g}"
