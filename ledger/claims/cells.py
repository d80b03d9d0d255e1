"""A whole column of cells at a time: its numbers, or its names. `numerals` says how one number is read."""

from collections.abc import Callable
from functools import partial

import polars as pl
from msgspec import Struct

from ledger.claims import numerals
from ledger.claims.numerals import DecimalMark
from ledger.frames import numbers

_PARTS_OF_A_CELL = {"estimate": ("estimate", "lower", "upper"), "interval": ("lower", "upper")}
"""The numbers that one cell may hold, for the roles whose cells may hold several."""

ESCAPED = r"^'('*[-=+@])"  # the apostrophe that keeps a spreadsheet from running a cell

_COUNTS = ("n", "n_control", "events")
_SAMPLE = 500  # cells of a column that show its decimal mark
_LONG = 100_000  # rows; a longer column of names is first given a quick look, since programs write tidy ones

_LONG_DECIMALS = r"([.,])([0-9]{4,})"
# There is a stand-in for each number that a cell may hold. They are Arabic-Indic digits, which `numerals` reads as it
# does any others, and which it never makes out of anything else.
_STAND_IN_DIGITS = "\u0661\u0662\u0663"
_STAND_INS = [digit * 4 for digit in _STAND_IN_DIGITS]


class Parsed(Struct, frozen=True):
    """A column of cells, each split into one or more numbers."""

    values: list[pl.Series]
    texts: list[pl.Series]
    """The same numbers in their clean form. They are all null for a column that came as floats."""
    stars: pl.Series | None = None
    """Which cells have a star, if any has."""
    bad_rows: list[int] = []
    """All the rows that could not be read. They are left blank."""
    problem: str | None = None
    """Why the first of them could not be read."""


def parse(column: pl.Series, role: str, decimal: DecimalMark) -> Parsed:
    """Read the numbers in a column. Plain ones are cast in bulk, and only the decorated ones are cleaned."""
    if column.dtype != pl.String:
        no_text = pl.repeat(None, len(column), dtype=pl.String, eager=True)
        return Parsed([column.fill_nan(None)], [no_text])
    text = _without_decimal_commas(column, role) if decimal == "," else column
    value = _plain_numbers(text, role)
    if value.null_count() == text.null_count():
        return Parsed([value], [text])
    if role in _COUNTS:
        decimal = decimal or "."  # 1,234 people are over a thousand
    return _with_decorated_cells(value, text, role, decimal)


def parts_of(role: str) -> tuple[str, ...]:
    return _PARTS_OF_A_CELL.get(role, (role,))


def _without_decimal_commas(column: pl.Series, role: str) -> pl.Series:
    """Rewrite the cells that need nothing else to be plain numbers."""
    if role in _COUNTS:
        return column.str.replace(r"^(\d{1,3})[.,](\d{3})$", "$1$2")
    with_points = column.str.replace(",", ".", literal=True)
    needs_more = with_points.cast(pl.Float64, strict=False).is_null()
    return column.zip_with(needs_more, with_points)


def _plain_numbers(text: pl.Series, role: str) -> pl.Series:
    number = pl.first().cast(pl.Float64, strict=False).fill_nan(None)
    if role == "interval":  # which one number never is
        number = pl.lit(None, pl.Float64)
    return text.to_frame().lazy().with_columns(number.alias(text.name)).collect().to_series()  # lazy, to use every core


def _with_decorated_cells(value: pl.Series, text: pl.Series, role: str, decimal: DecimalMark) -> Parsed:
    """Fill in the rows that have a text and, as yet, no value."""
    rows = (value.is_null() & text.is_not_null()).arg_true()
    cleaned = _once_for_each_distinct(text.gather(rows), partial(_clean_by_template, role=role, decimal=decimal))

    values = []
    texts = []
    for index, part in enumerate(parts_of(role)):
        # A plain number is its cell's first part, and has no others.
        part_value = value.clone() if index == 0 else value.clear(len(value))
        part_text = text.clone() if index == 0 else text.clear(len(text))
        values.append(part_value.scatter(rows, cleaned[part]))
        texts.append(part_text.scatter(rows, cleaned[numbers.text_of(part)]))

    stars = None
    if cleaned["is_starred"].any():
        stars = pl.repeat(False, len(text), eager=True).scatter(rows, cleaned["is_starred"])

    problems = cleaned["problem"]
    if not problems.count():
        return Parsed(values, texts, stars)
    bad_rows = rows.filter(problems.is_not_null()).to_list()
    message = f"'{text[bad_rows[0]][:60]}' {problems.drop_nulls()[0]}."
    return Parsed(values, texts, stars, bad_rows, message)


def _once_for_each_distinct(cells: pl.Series, read: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
    """Give what `read(cells)` would, a row for each cell, but show `read` no cell twice."""
    unique = cells.unique(maintain_order=True)
    if len(unique) == len(cells):
        return read(cells)
    positions = cells.replace_strict(unique, pl.int_range(len(unique), dtype=pl.UInt32, eager=True))
    return read(unique)[positions]


def _clean_by_template(cells: pl.Series, role: str, decimal: DecimalMark) -> pl.DataFrame:
    """Clean at once all the cells that differ only in their long decimals, as `p = .0312*` and `p = .74415*` do.

    A cell's template has stand-ins for those decimals. A column has few templates, so each can be cleaned by itself,
    and then the decimals are put back a column at a time.
    """
    templates, decimals = _templates(cells)
    cleaned = _once_for_each_distinct(templates, partial(_clean_one_by_one, role=role, decimal=decimal))
    for part in parts_of(role):
        text = pl.col(numbers.text_of(part))
        for stand_in, digits in decimals.items():
            cleaned = cleaned.with_columns(text.str.replace(stand_in, pl.lit(digits), literal=True))
        cleaned = cleaned.with_columns(numbers.magnitude(text).alias(part))
    return cleaned


def _templates(cells: pl.Series) -> tuple[pl.Series, dict[str, pl.Series]]:
    """Give each cell's template and, by stand-in, the digits that it stands for in each cell."""
    # A stand-in would hide that a cell is too long, or be confused with the cell's own digits.
    is_too_long = cells.str.len_bytes() > numerals.LONGEST_CELL
    if is_too_long.any() or cells.str.contains(f"[{_STAND_IN_DIGITS}]").any():
        return cells, {}
    templates = cells
    decimals = {}
    for stand_in in _STAND_INS:
        digits = templates.str.extract(_LONG_DECIMALS, 2)
        if not digits.count():
            break
        decimals[stand_in] = digits.fill_null("")
        templates = templates.str.replace(_LONG_DECIMALS, "${1}" + stand_in)
    return templates, decimals


def _clean_one_by_one(cells: pl.Series, role: str, decimal: DecimalMark) -> pl.DataFrame:
    """Give a row for each cell: the text of each part, whether it is starred, and why it could not be read."""
    text_columns = [numbers.text_of(part) for part in parts_of(role)]
    rows = []
    for cell in cells:
        problem = None
        try:
            parts = _split(cell, role, decimal)
        except numerals.BadCellError as error:
            parts = (None,) * len(text_columns)
            problem = str(error)
        rows.append((*parts, numerals.is_starred(cell), problem))
    schema = {**dict.fromkeys(text_columns, pl.String), "is_starred": pl.Boolean, "problem": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def _split(cell: str, role: str, decimal: DecimalMark) -> tuple[str | None, ...]:
    if role == "estimate":
        return numerals.estimate_parts(cell, decimal)
    if role == "interval":
        return numerals.interval_parts(cell, decimal)
    return (numerals.clean(cell, decimal),)


def decimal_mark(columns: list[pl.Series]) -> DecimalMark:
    """Find the mark that a table's first numbers show it to use, if they show it."""
    sample: list[str] = []
    for column in columns:
        if column.dtype == pl.String:
            sample += filter(None, column.head(_SAMPLE))
    if mark := numerals.decimal_mark_in(sample):
        return mark
    has_floats = any(column.dtype != pl.String for column in columns)
    return "." if has_floats else None


def distinct(text: pl.Series) -> pl.Series:
    """Give each cell that is not null once, in no particular order."""
    return text.to_frame().lazy().unique().drop_nulls().collect().to_series()


def tidy(text: pl.Series) -> pl.Series:
    """Strip names of stray spaces and of a spreadsheet's escape, and make the blank ones null."""
    if len(text) > _LONG and _looks_tidy(text):
        return text
    return text.str.strip_chars().str.replace(ESCAPED, "$1").replace("", None)


def _looks_tidy(text: pl.Series) -> bool:
    """Every name starts and ends with a visible ASCII character. A blank or an apostrophe sorts before "("."""
    name = pl.first()
    starts_well = name.is_between(pl.lit("("), pl.lit("~"))
    ends_well = name.str.tail(1).is_between(pl.lit("!"), pl.lit("~"))
    return bool(text.to_frame().lazy().select((starts_well & ends_well).all()).collect().item())


def joined(parts: list[pl.Series]) -> pl.Series:
    """Join the names in several columns by a slash. A row whose every part is blank is null."""
    tidied = [tidy(part).alias(str(index)) for index, part in enumerate(parts)]
    if len(tidied) == 1:
        return tidied[0]
    has_a_part = pl.any_horizontal(pl.all().is_not_null())
    whole = pl.concat_str(pl.all().fill_null(""), separator="/")
    return pl.DataFrame(tidied).select(pl.when(has_a_part).then(whole)).to_series()
