"""Numbers as people print them, brought to one form: `p = .03`, `2.1×10⁻⁵`, `0,003**`, `0.87 (0.76–0.98)`."""

import re
import unicodedata
from typing import Literal

import polars as pl
from msgspec import Struct

from ledger.frames import numbers
from ledger.patterns import pattern

Decimal = Literal[",", "."] | None

PARTS = {"estimate": ("estimate", "lower", "upper"), "interval": ("lower", "upper")}

ESCAPED = r"^'('*[-=+@])"  # the apostrophe that keeps a spreadsheet from running a cell

_LONG = 100_000  # rows; a longer column is first given a quick look, since programs write tidy ones
_LONGEST = 1_000  # characters in a cell of numbers
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_ALREADY_CLEAN = pattern(r"[<>]?-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e-?[0-9]+)?")
_STARS = "*∗⋆★"
_BLANK = pattern(
    r"|n/?a|n\.a\.?|#n/?a|<na>|nan|null|none|missing|[-.…]+|nt|n[.]?d[.]?|not (formally )?tested|not applicable"
)
_NS = pattern(r"n\.? ?s\.?|not significant|non-?significant")
_POWER = pattern(r"(?:(?<=\d)\s*[×x*·⋅]\s*|(?<![\d.,]))10\s*(?:\^\s*[({]?([-+−–]?\d+)[)}]?|([⁻⁺]?[⁰¹²³⁴-⁹]+))")
_FLAT_POWER = pattern(r"(?<=\d)\s*[×x⋅]\s*10\s*([-−–]\d+)")  # the superscript was lost in pasting
_MARKS = pattern(
    rf"[{_STARS}†‡§¶‖ᵃ-ᵿʰ-ʸᶜ-ᶿ⁰¹²³⁴-⁹$]|\(\*+\)|\[[a-z]\]|\((?:[a-z]|n\.?s\.?|nominal|exploratory)\)|(?<=\d)\s?[a-d]$"
)
_DECIMAL_COMMA = pattern(r"(^|[\s<>=(\[−-])(0?,\d|\d+,(\d\d?|\d{4,})(?![\d.]))")
_THOUSANDS = pattern(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,e])")
_RANGE = rf"({_NUMBER})%?(?:\s*(?:to|[,;])\s*|\s+-\s+|-|\s+)({_NUMBER})%?"
_LABELLED_CI = r"(?:[\d.]+\s*% ?ci[,:]?\s*)?"
_ESTIMATE = pattern(
    rf"(?:[^\W\d]{{1,3}}\s*[ ,:=]\s*)?({_NUMBER})\s*(?:%|(?: [^\W\d]+)+)?"  # HR 0.87; 2.1 kg
    rf"(?:\s*[(\[,;]\s*{_LABELLED_CI}[(\[]?{_RANGE}\s*(?:[)\]].*)?|\s*[(±].*)?"
)
_INTERVAL = pattern(rf"[(\[]?\s*{_RANGE}\s*[)\]]?")
_SIGNS = str.maketrans({"≤": "<", "⩽": "<", "≥": ">", "⩾": ">", "·": ".", **dict.fromkeys("−–—‒‐‑", "-")})


class BadCellError(ValueError):
    """Says what is wrong with a cell; the caller knows where it is."""


def _plain(cell: str, decimal: Decimal) -> str:
    """Lower case, ASCII signs, exponents with an e, decimal points, and no marks."""

    def power(found: re.Match[str]) -> str:
        return ("1e" if found[0].startswith("10") else "e") + unicodedata.normalize("NFKC", found[1] or found[2])

    if len(cell) > _LONGEST:
        raise BadCellError("is too long to be a number")
    text = _MARKS.sub("", _POWER.sub(power, _FLAT_POWER.sub(r"e\1", cell.strip().lower())))
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).replace("\u200b", "").strip(" '\"")
    text = re.sub(r"(?<=\d)['’ ](?=\d{3}(?![\d]))(?<!\.\d.)(?<!\.\d\d.)", "", text) if "(" not in text else text
    if decimal == ",":
        return re.sub(r",(?=\d)", ".", re.sub(r"\.(?=\d{3}(?:\.\d{3})*,\d)", "", text))
    if decimal is None and _THOUSANDS.fullmatch(text.lstrip("-")) and text.count(",") == 1:
        raise BadCellError("may have a decimal comma or a thousands separator. Write it with a point, or neither")
    text = _THOUSANDS.sub(lambda found: found[0].replace(",", ""), text)
    return text if "." in text or text.count(",") != 1 or ", " in text else text.replace(",", ".")


def clean(cell: str, decimal: Decimal) -> str | None:
    """An optional < or >, then a number; `ns`; or None for a blank."""
    if decimal != "," and _ALREADY_CLEAN.fullmatch(cell):
        return cell
    text = _plain(cell, decimal)
    if _BLANK.fullmatch(text):
        return None
    if _NS.fullmatch(text):
        return "ns"
    found = re.fullmatch(
        rf"(?:[pqen](?:[ _-]?(?:value|adj))?\s*(?=[<>=]))?([<>]?)=?\s*({_NUMBER}|-?inf|-?∞)\s*(%?)", text
    )
    if not found:
        raise BadCellError("is not a number. Write it like 0.03, <0.001 or 2.1e-5, or leave it blank")
    bound, number, percent = found.groups()
    if percent and "e" not in number and "inf" not in number:
        number += "e-2"
    return bound + number.replace("∞", "inf")


def starred(cell: str) -> bool:
    return any(star in _POWER.sub("", cell) for star in _STARS)


def estimate_parts(cell: str, decimal: Decimal) -> tuple[str | None, ...]:
    """The estimate, and its interval if the cell has one."""
    text = _plain(cell, decimal)
    if found := _ESTIMATE.fullmatch(text):
        return found.groups()
    return clean(cell, decimal), None, None


def interval_parts(cell: str, decimal: Decimal) -> tuple[str | None, ...]:
    text = _plain(cell, decimal)
    if found := _INTERVAL.fullmatch(text):
        return found.groups()
    if _BLANK.fullmatch(text):
        return None, None
    raise BadCellError("is not an interval. Write it like [0.76, 0.98] or 0.76 to 0.98")


def decimal_mark(columns: list[pl.Series]) -> Decimal:
    """The mark that a table's first numbers show it to use, if they show it."""
    sample = [cell for column in columns if column.dtype == pl.String for cell in column.head(500) if cell]
    has_floats = any(column.dtype != pl.String for column in columns)
    return decimal_mark_in(sample) or ("." if has_floats else None)


def decimal_mark_in(sample: list[str]) -> Decimal:
    if any(_DECIMAL_COMMA.search(cell) and "." not in cell for cell in sample):
        return ","
    return "." if any("." in cell for cell in sample) else None


class Parsed(Struct, frozen=True):
    """A column of cells, each split into one or more numbers."""

    values: list[pl.Series]
    texts: list[pl.Series]
    """Clean; all null for a column that came as floats."""
    stars: pl.Series | None = None
    bad: tuple[int, str] | None = None
    """The first row that could not be read, and why. All such rows are left blank."""
    bad_rows: list[int] = []


def parse(column: pl.Series, role: str, decimal: Decimal) -> Parsed:
    """Plain numbers are cast in bulk; only the distinct cells that remain are looked at one by one."""
    if column.dtype != pl.String:
        return Parsed([column.fill_nan(None)], [pl.repeat(None, len(column), dtype=pl.String, eager=True)])
    text = column
    if role in ("n", "n_control", "events"):
        text = text.str.replace(r"^(\d{1,3})[.,](\d{3})$", "$1$2") if decimal == "," else text
        decimal = decimal or "."
    elif decimal == ",":
        simple = text.str.replace(",", ".", literal=True)
        text = text.zip_with(simple.cast(pl.Float64, strict=False).is_null(), simple)
    plain = pl.lit(None, pl.Float64) if role == "interval" else pl.first().cast(pl.Float64, strict=False).fill_nan(None)
    value = text.to_frame().lazy().with_columns(plain.alias(text.name)).collect().to_series()  # on every core
    if value.null_count() == text.null_count():
        return Parsed([value], [text])
    odd = (value.is_null() & text.is_not_null()).arg_true()
    odd_cells = text.gather(odd).unique(maintain_order=True)
    width = len(PARTS.get(role, (role,)))
    parts, bad = _parse_each(odd_cells, role, decimal, width)
    which = text.gather(odd).replace_strict(odd_cells, range(len(odd_cells)), return_dtype=pl.UInt32)
    values, texts = [], []
    for index in range(width):
        cleaned = pl.Series([each[index] for each in parts], dtype=pl.String)
        magnitudes = cleaned.to_frame("text").select(numbers.magnitude(pl.col("text"))).to_series()
        texts.append((text.clone() if index == 0 else text.clear(len(text))).scatter(odd, cleaned.gather(which)))
        values.append((value.clone() if index == 0 else value.clear(len(text))).scatter(odd, magnitudes.gather(which)))
    marked = [cell for cell in odd_cells if starred(cell)]
    stars = text.is_in(marked).fill_null(False) if marked else None
    if not bad:
        return Parsed(values, texts, stars)
    bad_rows = text.is_in(list(bad)).arg_true().to_list()
    first = text[bad_rows[0]]
    return Parsed(values, texts, stars, (bad_rows[0], f"'{first[:60]}' {bad[first]}."), bad_rows)


def _parse_each(
    cells: pl.Series, role: str, decimal: Decimal, width: int
) -> tuple[list[tuple[str | None, ...]], dict[str, str]]:
    """Each cell's parts; and, by cell, why any could not be read."""
    split = {"estimate": estimate_parts, "interval": interval_parts}.get(role)
    parts, bad = [], {}
    for cell in cells:
        try:
            parts.append(split(cell, decimal) if split else (clean(cell, decimal),))
        except BadCellError as error:
            parts.append((None,) * width)
            bad[cell] = str(error)
    return parts, bad


def distinct(text: pl.Series) -> pl.Series:
    return text.to_frame().lazy().unique().drop_nulls().collect().to_series()


def tidy(text: pl.Series) -> pl.Series:
    """Names without stray spaces or a spreadsheet's escape; blank ones are null."""
    ends = pl.first().str
    untidy = ends.starts_with(" ") | ends.ends_with(" ") | ends.starts_with("'") | (pl.first() == "")
    if len(text) > _LONG and not text.to_frame().lazy().select(untidy.any()).collect().item():
        return text
    return text.str.strip_chars().str.replace(ESCAPED, "$1").replace("", None)


def joined(parts: list[pl.Series]) -> pl.Series:
    """Names from several columns, joined by a slash. Null where every part is blank."""
    tidied = [tidy(part).alias(str(index)) for index, part in enumerate(parts)]
    if len(tidied) == 1:
        return tidied[0]
    whole = pl.concat_str(pl.all().fill_null(""), separator="/")
    return pl.DataFrame(tidied).select(pl.when(pl.any_horizontal(pl.all().is_not_null())).then(whole)).to_series()
