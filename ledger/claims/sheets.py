"""A table with its header found. Results and reports are read from the same sheets."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

import polars as pl
from msgspec import Struct

from ledger.claims import headers
from ledger.grammar import some
from ledger.model.manuscript import Table
from ledger.model.plan import Plan
from ledger.patterns import pattern

Row = Sequence[str]
_LOOKAHEAD = 200  # rows in which the header must stand
_MOST_HEADER_LINES = 3

FRACTION = pattern(r"[<>=\s]*-?\d*[.,]\d+([eE][-+]?\d+)?\**|\d+[eE]-\d+")
_VALUE = pattern(r"[-−<>=\s\d.,eE*]+|.*\d[.·]\d(?!\d* ?%).*")


class Sheet(Struct, frozen=True, dict=True):
    file: str
    table: Table
    header: list[tuple[str, ...]]
    """Each column's header lines, top first."""
    cells: pl.DataFrame
    first_row: int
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
        return f"{self.place}, {self.unit} {row + self.first_row}"

    def title(self, column: int) -> str:
        return " ".join(self.header[column])

    def titles(self, columns: Sequence[int] | None = None, separator: str = ", ") -> str:
        chosen = range(len(self.header)) if columns is None else columns
        return some((f"'{self.title(column)}'" for column in chosen), most=15, separator=separator)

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


def roles_of(header: list[tuple[str, ...]]) -> list[str | None]:
    spans_of_estimates = {lines[0] for lines in header if len(lines) > 1 and headers.role(lines[-1]) == "estimate"}
    return [_role(lines, spans_of_estimates) for lines in header]


def _role(lines: tuple[str, ...], spans_of_estimates: set[str]) -> str | None:
    whole = headers.role(" ".join(lines))
    if len(lines) < 2:
        return whole
    if headers.role(lines[-1]) == "p" and lines[0] in spans_of_estimates and not headers.procedure_in(lines[0]):
        return "p"  # 'Adjusted' over an estimate and its p speaks of covariates
    if headers.role(lines[-1]) == "adjusted":
        return "adjusted"
    if whole:
        return whole
    for line in reversed(lines):
        if headers.role(line) not in (None, "p"):
            return headers.role(line)
    return "p" if headers.role(lines[0]) == "p" else None


def columns_named(header: list[tuple[str, ...]], name: str) -> list[int]:
    """The columns with this header: exactly or, failing that, but for case and punctuation."""
    for fold in (str.strip, str.casefold, headers.key):
        spellings = (map(fold, [" ".join(lines), *lines[-1:]]) for lines in header)
        if columns := [column for column, spelled in enumerate(spellings) if fold(name) in spelled]:
            return columns
    return []


def wanted(plan: Plan | None) -> frozenset[str]:
    """The headers that the plan names, or decides by, as `headers.key` gives them."""
    if plan is None:
        return frozenset()
    named = [name for role, name in plan.columns.plain().items() if role not in ("id", "sheet")]
    kinds = {family.method.evidence for family in plan.families}
    named += [name for kind in kinds & {"statistic", "estimate"} for name in headers.NAMES[kind].split()]
    return frozenset(headers.key(name) for name in [*named, *(plan.columns.id or [])]) - {""}


def rate_header(row: Row, wanted: Collection[str] = ()) -> int:
    """How much a row looks like the header of a table of results."""
    cells = {cell.strip() for cell in row if cell.strip()}
    roles = {headers.role(cell) for cell in cells} - {None}
    named = sum(headers.key(cell) in wanted for cell in cells) if wanted else 0
    has_evidence = not roles.isdisjoint(headers.EVIDENCE)
    if not (has_evidence or named or "adjusted" in roles):
        return 0
    if any(FRACTION.fullmatch(cell) for cell in cells - {"0.025", "0.975"}):  # likelier a row whose id is 'e'
        return 2 if has_evidence or named else 0
    if len(cells) < 2 and row[0].strip():
        return 1
    return 3 * named + 2 * has_evidence + len(roles)


def sheets_of(table: Table, file: str, wanted: Collection[str] = ()) -> list[Sheet]:
    """A second header further down a grid starts a new sheet."""
    if not table.label and len(table.header) == 1:  # the whole file, whose reader has found its header
        return [Sheet(file, table, [(title,) for title in table.header[0]], table.body, table.first_row)]
    body = table.body.cast(pl.String).fill_null("").rows() if table.body.width else []
    rows = _without_margin([*table.header, *body])
    if not rows:
        return []
    start, stop = _header_rows(rows, len(table.header), wanted)
    titles = " ".join(row[0] for row in rows[:start]).strip()
    restarts = [index for index in range(stop, len(rows)) if _is_header(rows[index], wanted)]
    header_spans = [(start, stop), *((index, index + 1) for index in restarts)]
    sheets = []
    for (top, first), end in zip(header_spans, [*restarts, len(rows)], strict=True):
        header = [tuple(dict.fromkeys(filter(None, lines))) for lines in zip(*rows[top:first], strict=True)]
        data = [_unspanned(row) for row in rows[first:end]]
        columns = {str(index): [row[index] or None for row in data] for index in range(len(header))}
        cells = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
        sheets.append(Sheet(file, table, header, cells, first + 1, titles))
    return sheets


def _without_margin(rows: list[Row]) -> list[Row]:
    for column in range(len(rows[0]) if rows else 0):
        if any(row[column] for row in rows):
            return [row[column:] for row in rows] if column else rows
    return []


def _header_rows(rows: list[Row], marked: int, wanted: Collection[str]) -> tuple[int, int]:
    """Where the header starts and stops. The first `marked` rows are known to be header or title."""
    untitled = [index for index, row in enumerate(rows[:marked]) if not _is_title(row) or len(row) == 1]
    start = untitled[0] if untitled else _likeliest_header(rows[:_LOOKAHEAD], wanted)
    stop = max(marked, start + 1)
    while stop < min(len(rows), start + _MOST_HEADER_LINES) and _continues(rows[stop - 1], rows[stop]):
        stop += 1
    return start, stop


def _is_title(row: Row) -> bool:
    return set(row[1:]) <= {"", row[0]}


def _likeliest_header(rows: list[Row], wanted: Collection[str]) -> int:
    """The best of the rows above the first that has values; or the first full one, if none has a known header."""
    ratings = [rate_header(row, wanted) for row in rows]
    full = [index for index, row in enumerate(rows) if not _is_title(row)]
    if max(ratings) <= 2:
        return full[0] if full else ratings.index(max(ratings))
    start = ratings.index(max(ratings))
    if full and any(_VALUE.fullmatch(cell) for index in full if index < start for cell in rows[index][2:]):
        return full[0]
    while start and not _is_title(rows[start - 1]) and _continues(rows[start - 1], rows[start]):
        start -= 1
    return start


def _continues(upper: Row, lower: Row) -> bool:
    """Whether `lower` is a second header line: it starts under nothing new, and holds no values."""
    cells = [cell for cell in lower if cell]
    starts_blank = not lower[0] or lower[0] == upper[0] or headers.role(lower[0]) in ("id", "name", "label")
    return bool(cells) and starts_blank and not _is_title(lower) and not any(map(_VALUE.fullmatch, cells))


def _unspanned(row: Row) -> Row:
    """A heading or a note that runs across the table is text in the first column only."""
    runs_across = len(row) > 1 and row[0] == row[1] and set(row) <= {row[0], ""} and re.search(r"[^\d.]", row[0])
    return [row[0], *[""] * (len(row) - 1)] if runs_across else row


def _is_header(row: Row, wanted: Collection[str]) -> bool:
    """Beyond doubt: a raw value's header past the first column, and no values."""
    if any(FRACTION.fullmatch(cell) or cell.isdecimal() for cell in row):
        return False
    has_evidence = any(len(cell) < 25 and headers.role(cell) in headers.EVIDENCE for cell in row[1:])
    return has_evidence and rate_header(row, wanted) > 3
