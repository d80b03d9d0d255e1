"""Where the header of a text table stands, and what separates its cells."""

import csv
import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from ledger.errors import InputError
from ledger.patterns import pattern

RateHeader = Callable[[Sequence[str]], int]
"""Says how much a row looks like a header: 0 for not at all, and above 2 for clearly."""
_LIKELY_HEADER = 2
_CLEAR_HEADER = 3

_DELIMITERS = ("\t", ",", ";", "|")
_WIDE_SPACE = r"\s{2,}|\t"
ANY_SPACE = r"\s+"
ALIGNED = (_WIDE_SPACE, ANY_SPACE)
"""These patterns separate the cells of a table that is aligned with spaces."""

SAMPLE_BYTES = 2**20
_SAMPLE_LINES = 200
_SAMPLE_ROWS = 50
_BLANK_ROW_SIGNS = " \t,;"

_RULE = pattern(r"\s*[-=]{10,}\s*")
_TWO_DECIMALS = pattern(r"\d[.,]\d\d")
_FOUR_DECIMALS = pattern(r"\d[.,]\d{4}")
_FOUR_AFTER_A_POINT = pattern(r"\d\.\d{4}")


class TextLayout(Struct, frozen=True):
    separator: str
    """One character, or a pattern from ALIGNED."""
    header_index: int
    """The header's line, counted from 0."""
    header: list[str]
    rows: list[list[str]]
    """The first few rows under the header."""
    rating: int
    titles: list[str]
    """The lines above the header."""

    @property
    def lines_above_body(self) -> int:
        return self.header_index + 1

    @property
    def first_body_line(self) -> int:
        """This is counted from 1, as an editor does."""
        return self.header_index + 2

    @property
    def full_header(self) -> list[str]:
        """R leaves out the header cell over its row names. Here it is, blank."""
        rows_are_longer = all(len(row) == len(self.header) + 1 for row in self.rows)
        if rows_are_longer and any(row[-1] for row in self.rows):
            return ["", *self.header]
        return self.header

    @property
    def width(self) -> int:
        return len(self.full_header)

    @property
    def has_likely_header(self) -> bool:
        return self.rating >= _LIKELY_HEADER

    @property
    def has_columns(self) -> bool:
        return len(self.header) > 1


def find_layout(lines: list[str], rate_header: RateHeader) -> TextLayout:
    """Choose the likeliest header line under the likeliest separator."""
    filled = [index for index, line in enumerate(lines) if _is_filled(line)]
    candidates = [index for index in filled if not _holds_values(lines[index])] or filled
    layouts = []
    for separator in _possible_separators(lines):
        ratings = {index: rate_header(split_cells(lines[index], separator)) for index in candidates}
        header_index = _best_rated(ratings, lines)
        if not ratings[header_index]:
            header_index = filled[0]
        header_line = lines[header_index]
        if separator == " " and (header_line.startswith(" ") or "  " in header_line):
            continue  # aligned with spaces: counting single ones would shift the columns
        header = split_cells(header_line, separator)
        below = [index for index in filled if index > header_index]
        rows = [split_cells(lines[index], separator) for index in below[:_SAMPLE_ROWS]]
        rating = ratings.get(header_index, 0)
        layouts.append(TextLayout(separator, header_index, header, rows, rating, titles=lines[:header_index]))
    clear_layouts = [layout for layout in layouts if _is_clear(layout)]
    return max(clear_layouts or layouts, key=_merit)


def first_lines(data: bytes, name: str) -> list[str]:
    """Give the lines among which the header must stand."""
    sample = data[:SAMPLE_BYTES]
    if b"\0" in sample:
        raise InputError(f"{name} is not a text table. Save it as CSV, XLSX, Parquet or JSON.")
    line_end = b"\n" if b"\n" in sample else b"\r"
    raw_lines = sample.split(line_end, _SAMPLE_LINES)[:_SAMPLE_LINES]
    lines = [line.decode(errors="ignore").rstrip("\r") for line in raw_lines]
    if not any(line.strip(_BLANK_ROW_SIGNS) for line in lines):
        raise InputError(f"{name} is empty. It needs a header such as 'id,p' and a row for each test.")
    return lines


def split_cells(line: str, separator: str) -> list[str]:
    if separator in ALIGNED:
        return re.split(separator, line.strip())
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=separator != " "))
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


def _is_filled(line: str) -> bool:
    return bool(line.strip(_BLANK_ROW_SIGNS)) and not _RULE.fullmatch(line)


def _holds_values(line: str) -> bool:
    """Tell a line that is surely no header. After a comma, four digits alone may be a year that heads a column."""
    if _FOUR_AFTER_A_POINT.search(line):
        return True
    first_value = _TWO_DECIMALS.search(line)
    return first_value is not None and bool(_FOUR_DECIMALS.search(line, first_value.end()))


def _possible_separators(lines: list[str]) -> list[str]:
    """The comma is always among them, to read a file of one column."""
    text = "".join(lines)
    signs = [sign for sign in (*_DELIMITERS, " ") if sign == "," or sign in text]
    return [*signs, *ALIGNED]


def _best_rated(ratings: dict[int, int], lines: list[str]) -> int:
    """Of lines that rate the same, take the first that is no comment."""
    return max(ratings, key=lambda index: (ratings[index], not lines[index].startswith("# ")))


def _is_clear(layout: TextLayout) -> bool:
    # A header such as "P>|t|" has a delimiter in it that the rows lack.
    split_rows = sum(len(row) > 1 for row in layout.rows)
    splits_most_rows = 2 * split_rows >= len(layout.rows)
    has_clear_header = layout.rating >= _CLEAR_HEADER and layout.has_columns
    return layout.separator in _DELIMITERS and has_clear_header and splits_most_rows


def _merit(layout: TextLayout) -> tuple[bool, bool, float, int]:
    widths = [len(row) for row in layout.rows]
    share_of_even_rows = widths.count(layout.width) / max(len(widths), 1)
    return layout.has_likely_header, layout.has_columns, share_of_even_rows, layout.rating
