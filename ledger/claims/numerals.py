"""One number as people print it, brought to one form: `p = .03`, `2.1×10⁻⁵`, `0,003**`, `0.87 (0.76–0.98)`.

A number in that form is called clean: an optional < or >, then a plain number; or `ns`.

Of four or more digits after a point or a comma, neither the values nor the count may matter here. `cells` relies on
that to clean at once all the cells that differ in no other way.
"""

import re
import unicodedata
from typing import Literal

from ledger.claims.phrases import any_of
from ledger.claims.typography import RAISED_DIGITS, RAISED_LETTERS
from ledger.patterns import pattern

DecimalMark = Literal[",", "."] | None
"""A table's decimal mark, or None where nothing shows which it is."""

LONGEST_CELL = 1_000  # characters

_STARS = "*∗⋆★"
_ASCII_SIGNS = str.maketrans({"≤": "<", "⩽": "<", "≥": ">", "⩾": ">", "·": ".", **dict.fromkeys("−–—‒‐‑", "-")})

# These match a cell as it was printed.
_ALREADY_CLEAN = pattern(r"[<>]?-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e-?[0-9]+)?")
_TIMES = r"(?<=\d)\s*[×x*·⋅]\s*"
_WITHOUT_A_FACTOR = r"(?<![\d.,])"  # 10⁻⁵ alone
_CARET_EXPONENT = r"\^\s*[({]?([-+−–]?\d+)[)}]?"  # ^-5, ^(-5), ^{-5}
_RAISED_EXPONENT = rf"([⁻⁺]?[{RAISED_DIGITS}]+)"
_POWER_OF_TEN = pattern(rf"(?:{_TIMES}|{_WITHOUT_A_FACTOR})10\s*(?:{_CARET_EXPONENT}|{_RAISED_EXPONENT})")
_FLAT_POWER = pattern(r"(?<=\d)\s*[×x⋅]\s*10\s*([-−–]\d+)")  # 2×10-5, whose superscript was lost in pasting
_MARK = pattern(
    any_of(
        rf"[{_STARS}†‡§¶‖{RAISED_LETTERS}{RAISED_DIGITS}$]",
        r"\(\*+\)",  # (*)
        r"\[[a-z]\]",  # [a]
        r"\((?:[a-z]|n\.?s\.?|nominal|exploratory)\)",  # (a), (ns)
        r"(?<=\d)\s?[a-d]$",  # 0.03a
    )
)
_DECIMAL_COMMA = pattern(r"(^|[\s<>=(\[−-])(0?,\d|\d+,(\d\d?|\d{4,})(?![\d.]))")  # 0,031 and 1,5 but not 1,234

# These separate thousands.
_SPACE_OR_APOSTROPHE = pattern(r"(?<=\d)['’ ](?=\d{3}(?![\d]))(?<!\.\d.)(?<!\.\d\d.)")  # 1 234, 1'234; not 0.5 100
_POINT_BEFORE_A_COMMA = pattern(r"\.(?=\d{3}(?:\.\d{3})*,\d)")  # 1.234,5
_GROUPED_BY_COMMAS = pattern(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,e])")  # 1,234,567

# These match a cell that has been through `_normalised`.
_BLANK = pattern(
    r"|n/?a|n\.a\.?|#n/?a|<na>|nan|null|none|missing|[-.…]+|nt|n[.]?d[.]?|not (formally )?tested|not applicable"
)
_NOT_SIGNIFICANT = pattern(r"n\.? ?s\.?|not significant|non-?significant")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_SYMBOL = r"[pqen](?:[ _-]?(?:value|adj))?\s*(?=[<>=])"  # the "p-value " of "p-value < .05"
_ONE_NUMBER = pattern(rf"(?:{_SYMBOL})?([<>]?)=?\s*({_NUMBER}|-?inf|-?∞)\s*(%?)")

_BETWEEN_BOUNDS = any_of(r"\s*(?:to|[,;])\s*", r"\s+-\s+", "-", r"\s+")
_RANGE = rf"({_NUMBER})%?{_BETWEEN_BOUNDS}({_NUMBER})%?"  # 0.76 to 0.98
_INTERVAL = pattern(rf"[(\[]?\s*{_RANGE}\s*[)\]]?")

_MEASURE = r"[^\W\d]{1,3}\s*[ ,:=]\s*"  # the "hr " of "hr 0.87"
_UNIT = r"%|(?: [^\W\d]+)+"  # the " kg" of "2.1 kg"
_CI_LABEL = r"[\d.]+\s*% ?ci[,:]?\s*"  # 95% ci:
_THEN_AN_INTERVAL = rf"\s*[(\[,;]\s*(?:{_CI_LABEL})?[(\[]?{_RANGE}\s*(?:[)\]].*)?"
_THEN_A_SPREAD = r"\s*[(±].*"  # (0.05), ± 0.05
_ESTIMATE = pattern(rf"(?:{_MEASURE})?({_NUMBER})\s*(?:{_UNIT})?(?:{_THEN_AN_INTERVAL}|{_THEN_A_SPREAD})?")


class BadCellError(ValueError):
    """Its message says what is wrong with a cell. The caller knows where the cell is."""


def clean(cell: str, decimal: DecimalMark) -> str | None:
    """Give the clean form of a cell with one number, or None for a blank. Raise BadCellError for anything else."""
    if decimal != "," and _ALREADY_CLEAN.fullmatch(cell):  # as most are, and this is far quicker
        return cell
    text = _normalised(cell, decimal)
    if _BLANK.fullmatch(text):
        return None
    if _NOT_SIGNIFICANT.fullmatch(text):
        return "ns"
    match = _ONE_NUMBER.fullmatch(text)
    if not match:
        raise BadCellError("is not a number. Write it like 0.03, <0.001 or 2.1e-5, or leave it blank")
    bound, number, percent = match.groups()
    if percent and "e" not in number and "inf" not in number:
        number += "e-2"
    return bound + number.replace("∞", "inf")


def estimate_parts(cell: str, decimal: DecimalMark) -> tuple[str | None, ...]:
    """Give the estimate, then its lower and upper bounds, which are None if the cell has no interval."""
    if match := _ESTIMATE.fullmatch(_normalised(cell, decimal)):
        return match.groups()
    return clean(cell, decimal), None, None


def interval_parts(cell: str, decimal: DecimalMark) -> tuple[str | None, ...]:
    """Give the lower and the upper bound, which are None for a blank."""
    text = _normalised(cell, decimal)
    if match := _INTERVAL.fullmatch(text):
        return match.groups()
    if _BLANK.fullmatch(text):
        return None, None
    raise BadCellError("is not an interval. Write it like [0.76, 0.98] or 0.76 to 0.98")


def is_starred(cell: str) -> bool:
    without_powers = _POWER_OF_TEN.sub("", cell)  # in which a star multiplies
    return any(star in without_powers for star in _STARS)


def decimal_mark_in(sample: list[str]) -> DecimalMark:
    for cell in sample:
        if "." not in cell and _DECIMAL_COMMA.search(cell):
            return ","
    return "." if "." in "".join(sample) else None


def _normalised(cell: str, decimal: DecimalMark) -> str:
    """Give the cell in lower case, with ASCII signs, exponents with an e, decimal points, and no marks."""
    if len(cell) > LONGEST_CELL:
        raise BadCellError("is too long to be a number")
    text = cell.strip().lower()
    text = _FLAT_POWER.sub(r"e\1", text)
    text = _POWER_OF_TEN.sub(_as_e_notation, text)
    text = _MARK.sub("", text)  # only now, since a raised digit may have been an exponent
    text = unicodedata.normalize("NFKC", text).translate(_ASCII_SIGNS)
    text = text.replace("\u200b", "").strip(" '\"")
    if "(" not in text:
        text = _SPACE_OR_APOSTROPHE.sub("", text)
    return _with_decimal_points(text, decimal)


def _as_e_notation(power: re.Match[str]) -> str:
    exponent = unicodedata.normalize("NFKC", power[1] or power[2])
    has_no_factor = power[0].startswith("10")
    return f"1e{exponent}" if has_no_factor else f"e{exponent}"


def _with_decimal_points(text: str, decimal: DecimalMark) -> str:
    if decimal == ",":
        ungrouped = _POINT_BEFORE_A_COMMA.sub("", text)
        return re.sub(r",(?=\d)", ".", ungrouped)
    if decimal is None and text.count(",") == 1 and _GROUPED_BY_COMMAS.fullmatch(text.lstrip("-")):
        raise BadCellError("may have a decimal comma or a thousands separator. Write it with a point, or neither")
    ungrouped = _GROUPED_BY_COMMAS.sub(lambda number: number[0].replace(",", ""), text)
    has_a_decimal_comma = ungrouped.count(",") == 1 and "." not in ungrouped and ", " not in ungrouped
    return ungrouped.replace(",", ".") if has_a_decimal_comma else ungrouped
