"""Where the header of a text table stands, and what separates its cells."""

import csv
import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from ledger.errors import InputError
from ledger.patterns import pattern

RateHeader = Callable[[Sequence[str]], int]
"""Says how much a row looks like a header: 0 for not at all, and above 2 for clearly."""

ALIGNED = (r"\s{2,}|\t", r"\s+")
MARKS = ("\t", ",", ";", "|")
SAMPLE_BYTES = 2**20
_SAMPLE_LINES = 200
_SAMPLE_ROWS = 50
_FILLER = " \t,;"

_RULE = pattern(r"\s*[-=]{10,}\s*")
_TWO_DECIMALS = pattern(r"\d[.,]\d\d")
_FOUR_DECIMALS = pattern(r"\d[.,]\d{4}")
_FOUR_AFTER_A_POINT = pattern(r"\d\.\d{4}")


class TextLayout(Struct, frozen=True):
    separator: str
    """One character, or a pattern from ALIGNED."""
    line: int
    """The header's line, counted from 0."""
    header: list[str]
    rows: list[list[str]]
    """The first few rows under the header."""
    rating: int
    titles: list[str]
    """The lines above the header."""

    @property
    def lacks_first_header(self) -> bool:
        """R leaves out the header cell over its row names."""
        return all(len(row) == len(self.header) + 1 for row in self.rows) and any(row[-1] for row in self.rows)

    @property
    def width(self) -> int:
        return len(self.header) + self.lacks_first_header

    @property
    def evenness(self) -> float:
        """The share of rows that are as wide as the header."""
        widths = [len(row) for row in self.rows]
        return widths.count(self.width) / max(len(widths), 1)


def first_lines(data: bytes, name: str) -> list[str]:
    """Give the lines among which the header must stand."""
    sample = data[:SAMPLE_BYTES]
    if b"\0" in sample:
        raise InputError(f"{name} is not a text table. Save it as CSV, XLSX, Parquet or JSON.")
    line_end = b"\n" if b"\n" in sample else b"\r"
    lines = []
    for line in sample.split(line_end, _SAMPLE_LINES)[:_SAMPLE_LINES]:
        lines.append(line.decode(errors="ignore").rstrip("\r"))
    if not any(line.strip(_FILLER) for line in lines):
        raise InputError(f"{name} is empty. It needs a header such as 'id,p' and a row for each test.")
    return lines


def split(line: str, separator: str) -> list[str]:
    if separator in ALIGNED:
        return re.split(separator, line.strip())
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=separator != " "))
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


def find(lines: list[str], rate_header: RateHeader) -> TextLayout:
    """Choose the likeliest header line under the likeliest separator."""
    filled = [index for index, line in enumerate(lines) if line.strip(_FILLER) and not _RULE.fullmatch(line)]
    worded = [index for index in filled if not _holds_values(lines[index])] or filled
    layouts = []
    for separator in (*MARKS, " ", *ALIGNED):
        if separator not in (",", *ALIGNED) and not any(separator in line for line in lines):
            continue
        ratings = {index: rate_header(split(lines[index], separator)) for index in worded}
        top = max(worded, key=lambda index: (ratings[index], not lines[index].startswith("# ")))
        if not ratings[top]:
            top = filled[0]
        if separator == " " and (lines[top].startswith(" ") or "  " in lines[top]):
            continue  # aligned with spaces: counting single ones would shift the columns
        below = [index for index in filled if index > top][:_SAMPLE_ROWS]
        rows = [split(lines[index], separator) for index in below]
        layouts.append(TextLayout(separator, top, split(lines[top], separator), rows, ratings.get(top, 0), lines[:top]))
    return max([layout for layout in layouts if _is_clear(layout)] or layouts, key=_merit)


def _holds_values(line: str) -> bool:
    if _FOUR_AFTER_A_POINT.search(line):
        return True
    first = _TWO_DECIMALS.search(line)
    return first is not None and bool(_FOUR_DECIMALS.search(line, first.end()))


def _is_clear(layout: TextLayout) -> bool:
    splits_rows = not layout.rows or 2 * sum(len(row) > 1 for row in layout.rows) >= len(layout.rows)  # not "P>|t|"
    return layout.separator in MARKS and layout.rating > 2 and len(layout.header) > 1 and splits_rows


def _merit(layout: TextLayout) -> tuple[bool, bool, float, int]:
    return layout.rating > 1, len(layout.header) > 1, layout.evenness, layout.rating
