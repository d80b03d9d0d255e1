"""A table with its header found. Results and reports are read from the same sheets."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import polars as pl
from msgspec import Struct

from ledger.claims import headers
from ledger.claims.phrases import any_of
from ledger.grammar import some
from ledger.model.manuscript import Table
from ledger.model.plan import Plan
from ledger.patterns import pattern

TextRow = Sequence[str]
"""The cells of one row, with "" for a blank."""
HeaderLines = tuple[str, ...]
"""The lines of one column's header, top first."""

_LOOKAHEAD = 200  # rows in which the header must stand
_MOST_HEADER_LINES = 3
_MOST_TITLES_LISTED = 15
_LONGEST_SURE_HEADER = 24  # characters

# A row's rating as a header is the sum of these, and of one for each role that it names.
_FOR_A_WANTED_HEADER = 3
_FOR_EVIDENCE = 2
# These ratings are too low to choose a header by.
_LONE_CELL = 1
_AMONG_VALUES = 2
# This is the rating of a row that names evidence and nothing else.
_EVIDENCE_ALONE = _FOR_EVIDENCE + 1

FRACTION = pattern(r"[<>=\s]*-?\d*[.,]\d+([eE][-+]?\d+)?\**|\d+[eE]-\d+")  # <.05*, 0,03, 1e-8
_QUANTILES = {"0.025", "0.975"}  # which head the bounds of an interval
_VALUE = pattern(
    any_of(
        r"[-−<>=\s\d.,eE*]+",  # nothing but a number
        r".*\d[.·]\d(?!\d* ?%).*",  # anything with decimals, other than a level such as 97.5%
    )
)
_NOT_OF_A_NUMBER = pattern(r"[^\d.]")


class Sheet(Struct, frozen=True, dict=True):
    file: str
    table: Table
    header: list[HeaderLines]
    cells: pl.DataFrame
    first_row: int
    """The number by which a reader would find the first row of cells."""
    titles_above: str = ""
    """The text of the grid's rows above the header."""

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.file, self.table.label]))

    @property
    def unit(self) -> str:
        return self.table.unit

    @property
    def caption(self) -> str:
        return f"{self.table.caption} {self.titles_above}".strip()

    def at(self, row: int) -> str:
        """Say where a row of the cells is: "results.csv, line 7"."""
        return f"{self.place}, {self.unit} {row + self.first_row}"

    def title(self, column: int) -> str:
        return " ".join(self.header[column])

    def titles(self, columns: Sequence[int] | None = None, separator: str = ", ") -> str:
        """List the titles of some columns, or of all, for a message."""
        if columns is None:
            columns = range(len(self.header))
        quoted = (f"'{self.title(column)}'" for column in columns)
        return some(quoted, most=_MOST_TITLES_LISTED, separator=separator)

    @cached_property
    def roles(self) -> list[str | None]:
        return roles_of(self.header)

    def named(self, name: str) -> list[int]:
        return columns_named(self.header, name)

    def text(self, column: int) -> pl.Series:
        series = self.cells.to_series(column)
        if series.dtype.is_float():  # a spreadsheet's or pandas' way to hold the id 7
            return series.cast(pl.String).str.strip_suffix(".0")
        return series.cast(pl.String)

    @cached_property
    def text_rows(self) -> list[TextRow]:
        """This takes every cell out of the frame, so it is for short sheets."""
        cells = self.cells
        if not _is_all_text(cells):
            cells = cells.with_columns(self.text(column) for column in range(cells.width))
        return _without_nulls(cells.rows())


def sheets_of(table: Table, file: str, wanted: Collection[str] = ()) -> list[Sheet]:
    """Find a table's header, by the `wanted` headers and the known ones. A second header starts a new sheet."""
    is_the_whole_file = not table.label and len(table.header) == 1  # whose reader has found its header
    if is_the_whole_file:
        return [Sheet(file, table, [(title,) for title in table.header[0]], table.body, table.first_row)]

    body = table.body if _is_all_text(table.body) else table.body.cast(pl.String)
    stored_rows = body.rows() if body.width else []
    rows = _without_margin([*table.header, *_without_nulls(stored_rows)])
    if not rows:
        return []

    header_spans = _header_spans(rows, len(table.header), wanted)
    titles_above = " ".join(row[0] for row in rows[: header_spans[0].start]).strip()
    ends = [span.start for span in header_spans[1:]] + [len(rows)]
    sheets = []
    for span, end in zip(header_spans, ends, strict=True):
        header = _header_lines(rows[span.start : span.stop])
        data = _with_nulls(list(map(_unspanned, rows[span.stop : end])))
        names = list(map(str, range(len(header))))
        is_the_body = data == stored_rows and body.columns == names  # to make even a tiny frame is slow
        cells = body
        if not is_the_body:
            cells = pl.DataFrame(data, dict.fromkeys(names, pl.String), orient="row")
        sheets.append(Sheet(file, table, header, cells, span.stop + 1, titles_above))
    return sheets


def _is_all_text(frame: pl.DataFrame) -> bool:
    return all(isinstance(dtype, pl.String) for dtype in frame.dtypes)


def _without_nulls(rows: Sequence[Sequence[Any]]) -> list[TextRow]:
    filled = list(rows)
    for index, row in enumerate(rows):
        if None in row:
            filled[index] = tuple([cell or "" for cell in row])
    return filled


def _with_nulls(rows: list[TextRow]) -> list[Sequence[str | None]]:
    stored: list[Sequence[str | None]] = list(rows)
    for index, row in enumerate(rows):
        if "" in row:
            stored[index] = tuple([cell or None for cell in row])
    return stored


def _without_margin(rows: list[TextRow]) -> list[TextRow]:
    """Drop the blank columns on the left. A grid that is all blank has no rows left."""
    if not rows:
        return []
    for column in range(len(rows[0])):
        if any(row[column] for row in rows):
            return [row[column:] for row in rows] if column else rows
    return []


def _header_lines(header_rows: list[TextRow]) -> list[HeaderLines]:
    """A cell that is merged over several rows gives one line."""
    return [tuple(dict.fromkeys(filter(None, column))) for column in zip(*header_rows, strict=True)]


def _unspanned(row: TextRow) -> TextRow:
    """Keep a heading or a note that runs across the table in the first column only."""
    first = row[0]
    runs_across = len(row) > 1 and row[1] == first and _is_title(row) and _NOT_OF_A_NUMBER.search(first)
    if not runs_across:
        return row
    return [first] + [""] * (len(row) - 1)


# Finding the header


def _header_spans(rows: list[TextRow], marked: int, wanted: Collection[str]) -> list[range]:
    """Give the rows of the first header, then of each later one. The first `marked` rows are header or title."""
    start = _start_of_header(rows, marked, wanted)
    stop = max(marked, start + 1)
    while stop < min(len(rows), start + _MOST_HEADER_LINES) and _is_next_header_line(rows[stop - 1], rows[stop]):
        stop += 1
    spans = [range(start, stop)]
    for index in range(stop, len(rows)):
        if _is_surely_a_header(rows[index], wanted):
            spans.append(range(index, index + 1))
    return spans


def _start_of_header(rows: list[TextRow], marked: int, wanted: Collection[str]) -> int:
    for index, row in enumerate(rows[:marked]):
        if len(row) == 1 or not _is_title(row):
            return index
    return _likeliest_header(rows[:_LOOKAHEAD], wanted)


def _likeliest_header(rows: list[TextRow], wanted: Collection[str]) -> int:
    """Choose the best-rated row. If it is rated too low, or has values above it, choose the first that is no title."""
    ratings = [rate_header(row, wanted) for row in rows]
    best = ratings.index(max(ratings))
    untitled = [index for index, row in enumerate(rows) if not _is_title(row)]
    if ratings[best] <= _AMONG_VALUES:
        return untitled[0] if untitled else best
    for index in untitled:
        if index < best and _has_values(rows[index][2:]):
            return untitled[0]
    start = best
    while start and not _is_title(rows[start - 1]) and _is_next_header_line(rows[start - 1], rows[start]):
        start -= 1
    return start


def _is_title(row: TextRow) -> bool:
    return set(row[1:]) <= {"", row[0]}


def _has_values(cells: TextRow) -> bool:
    return any(map(_VALUE.fullmatch, cells))


def _is_next_header_line(upper: TextRow, lower: TextRow) -> bool:
    """A further line of a header holds no values, and starts with nothing new."""
    if _is_title(lower) or _has_values(lower):
        return False
    first = lower[0]
    return not first or first == upper[0] or headers.role(first) in ("id", "name", "label")


def _is_surely_a_header(row: TextRow, wanted: Collection[str]) -> bool:
    """Such a row has no values, and past its first column it has the header of a raw value."""
    for cell in row:
        if FRACTION.fullmatch(cell) or cell.isdecimal():
            return False
    short_cells = [cell for cell in row[1:] if len(cell) <= _LONGEST_SURE_HEADER]
    names_evidence = any(headers.role(cell) in headers.EVIDENCE_ROLES for cell in short_cells)
    return names_evidence and rate_header(row, wanted) > _EVIDENCE_ALONE


def rate_header(row: TextRow, wanted: Collection[str] = ()) -> int:
    """Rate how much a row looks like the header of a table of results, from 0 for not at all."""
    cells = set(map(str.strip, row)) - {""}
    roles = set(map(headers.role, cells)) - {None}
    wanted_count = sum(headers.key(cell) in wanted for cell in cells) if wanted else 0
    names_evidence = not roles.isdisjoint(headers.EVIDENCE_ROLES)
    if not (names_evidence or wanted_count or "adjusted" in roles):
        return 0
    if any(map(FRACTION.fullmatch, cells - _QUANTILES)):  # likelier a row whose id is "e"
        return _AMONG_VALUES if names_evidence or wanted_count else 0
    if len(cells) < 2 and row[0].strip():
        return _LONE_CELL
    rating = _FOR_A_WANTED_HEADER * wanted_count + len(roles)
    return rating + _FOR_EVIDENCE if names_evidence else rating


def wanted(plan: Plan | None) -> frozenset[str]:
    """Give the headers that the plan names, or decides by, as `headers.key` gives them."""
    if plan is None:
        return frozenset()
    names = [name for role, name in plan.columns.plain().items() if role not in ("id", "sheet")]
    names += plan.columns.id or []
    for family in plan.families:
        if family.method.evidence in ("statistic", "estimate"):
            names += headers.KEYS_BY_ROLE[family.method.evidence].split()
    return frozenset(map(headers.key, names)) - {""}


# Reading the header


def roles_of(header: Sequence[HeaderLines]) -> list[str | None]:
    """Give each column's role, as `headers.role` does for a header of one line."""
    over_estimates = {lines[0] for lines in header if len(lines) > 1 and headers.role(lines[-1]) == "estimate"}
    return [_role(lines, over_estimates) for lines in header]


def _role(lines: HeaderLines, over_estimates: set[str]) -> str | None:
    """`over_estimates` has the top lines that stand over some column of estimates."""
    role_of_whole = headers.role(" ".join(lines))
    if len(lines) < 2:
        return role_of_whole
    top = lines[0]
    role_of_bottom = headers.role(lines[-1])
    if role_of_bottom == "p" and top in over_estimates and not headers.procedure_in(top):
        return "p"  # "Adjusted" over an estimate and its p speaks of covariates
    if role_of_bottom == "adjusted":
        return "adjusted"
    if role_of_whole:
        return role_of_whole
    for line in reversed(lines):
        if headers.role(line) not in (None, "p"):
            return headers.role(line)
    return "p" if headers.role(top) == "p" else None


def columns_named(header: Sequence[HeaderLines], name: str) -> list[int]:
    """Find the columns whose header, or its last line, is this name: exactly, or else but for case or punctuation."""
    for simplified in (str.strip, str.casefold, headers.key):
        columns = []
        for column, lines in enumerate(header):
            spellings = [" ".join(lines), *lines[-1:]]
            if simplified(name) in map(simplified, spellings):
                columns.append(column)
        if columns:
            return columns
    return []


def column_for_each(header: Sequence[HeaderLines], names: Sequence[str]) -> list[int]:
    """Find the first column of each name. Give none if any is missing."""
    candidates = [columns_named(header, name) for name in names]
    if not all(candidates):
        return []
    return [columns[0] for columns in candidates]
