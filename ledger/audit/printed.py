"""Does a printed number agree with the true one, at the precision printed?"""

import polars as pl

from ledger.model import numbers

_SLACK = 1e-9
_SHOWN, _TEXT, _TRUE, _TRUE_TEXT = map(pl.col, ("shown", "text", "true", "true_text"))


def disagree(
    rows: pl.DataFrame, column: str, true: pl.Expr, true_text: pl.Expr | None = None, *, percent: bool = False
) -> pl.Series:
    """The indices of the rows that show another number than `true`. A blank cell claims nothing.

    `true_text` is how the true value was recorded, where that was a bound or beyond a float.
    """
    nothing = pl.lit(None, pl.String)
    frame = rows.lazy().select(
        shown=column,
        text=numbers.text_of(column),
        true=true,
        true_text=nothing if true_text is None else true_text,
    )
    same = ((_SHOWN - _TRUE).abs() <= _SLACK * _TRUE.abs()) & _TRUE.is_finite() | (_SHOWN == _TRUE)
    is_shown = _SHOWN.is_not_null() | _TEXT.is_not_null()
    suspects = frame.with_row_index().filter(is_shown & (~same.fill_null(False) | _TRUE_TEXT.is_not_null())).collect()
    if suspects.is_empty():
        return suspects["index"]
    suspects = suspects.with_columns(text=pl.coalesce(_TEXT, _SHOWN.cast(pl.String)))
    half = numbers.half_unit(_TEXT)
    plain = _TRUE_TEXT.is_null() & ~_TEXT.str.starts_with("<") & ~_TEXT.str.starts_with(">") & (_SHOWN != 0)
    rounded = plain & ((_SHOWN - _TRUE).abs() < half.clip(0, 0.05))
    if (suspects := suspects.filter(~rounded.fill_null(False))).is_empty():  # the usual case, settled cheaply
        return suspects["index"]
    if column in ("p", "adjusted"):
        half = (
            pl.when(_TEXT.str.contains(r"^0(\.0?)?$|^[0.]+[eE]"))
            .then(_finest(rows, column))
            .otherwise(half.clip(0, 0.05))
        )
    fits = _fits(_TRUE, half) | _fits(_TRUE * 100, half) if percent else _fits(_TRUE, half)
    return suspects.filter(~fits.fill_null(False))["index"]


def _finest(rows: pl.DataFrame, column: str) -> float:
    """Programs print a rounded zero as 0 or 0.0, so its precision is that of its column."""
    text = pl.coalesce(numbers.text_of(column), pl.col(column).cast(pl.String))
    return float(rows.head(1000).select(numbers.half_unit(text).min().clip(0, 0.005).fill_null(0.005)).item())


def _fits(true: pl.Expr, half: pl.Expr) -> pl.Expr:
    beyond_floats = _TRUE_TEXT.is_not_null() & numbers.extreme(_TRUE) & numbers.extreme(_SHOWN)
    beyond_floats &= numbers.log10(_TEXT).is_finite() & numbers.log10(_TRUE_TEXT).is_finite()
    ratio = 10.0 ** (numbers.log10(_TRUE_TEXT) - numbers.log10(_TEXT))
    digits = _TEXT.str.replace("[eE].*", "")
    low = (
        pl.when(_TRUE_TEXT.str.starts_with("<"))
        .then(0.0)
        .when(_TRUE_TEXT.str.starts_with(">"))
        .then(numbers.magnitude(_TRUE_TEXT))
    )
    high = pl.when(_TRUE_TEXT.str.starts_with("<")).then(numbers.magnitude(_TRUE_TEXT))
    slack = _SLACK * _SHOWN.abs().clip(0, 1 / numbers.TINY)
    return (
        pl.when(_TEXT == "ns")
        .then(True)
        .when(_TEXT.str.starts_with("<"))
        .then(pl.when(beyond_floats).then(ratio <= 1 + _SLACK).otherwise(pl.coalesce(high, true) <= _SHOWN + slack))
        .when(_TEXT.str.starts_with(">"))
        .then(pl.when(beyond_floats).then(ratio >= 1 - _SLACK).otherwise(pl.coalesce(low, true) >= _SHOWN - slack))
        .when(beyond_floats)
        .then((ratio - 1).abs() <= numbers.half_unit(digits) / numbers.magnitude(digits) + 1e-6)
        .otherwise((true == _SHOWN) | ((_SHOWN - true).abs() <= half.clip(0, 1 / numbers.TINY) + slack))
    )
