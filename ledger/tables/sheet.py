"""A table as any format gives it: a header, and cells that have not been interpreted yet."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import polars as pl

from ledger import limits
from ledger.model import headers
from ledger.prose import some

Row = Sequence[str]
LOOKAHEAD = 200  # rows in which the header must stand

CAPTION = re.compile(r"(supplementary |e)?table\b", re.IGNORECASE)

FRACTION = re.compile(r"[<>=\s]*-?\d*[.,]\d+([eE][-+]?\d+)?\**|\d+[eE]-\d+")


@dataclass(frozen=True)
class Sheet:
    place: str
    """For messages: the file and, if it has several, the table."""
    header: list[tuple[str, ...]]
    """Each column's header lines, top first."""
    cells: pl.DataFrame
    first_row: int = 1
    unit: str = "row"
    name: str = ""
    caption: str = ""
    pairs: list[Row] = field(default_factory=list)
    """Its rows of two cells, where a report gives its plan's hash."""

    def at(self, row: int) -> str:
        return f"{self.place}, {self.unit} {row + self.first_row}"

    def title(self, column: int) -> str:
        return " ".join(self.header[column])

    def titles(self, columns: Sequence[int] | None = None, separator: str = ", ") -> str:
        chosen = range(len(self.header)) if columns is None else columns
        return some((f"'{self.title(column)}'" for column in chosen), most=15, separator=separator)

    def role(self, column: int) -> str | None:
        lines = self.header[column]
        if len(lines) < 2:
            return headers.role(self.title(column))
        if "p" in map(headers.role, lines[-1:]) and self._spans_an_estimate(lines[0]):
            return "p"  # 'Adjusted' over an estimate and its p speaks of covariates
        whole = headers.role(self.title(column))
        parts = [role for line in reversed(lines) if (role := headers.role(line)) not in (None, "p")]
        return whole or next(iter(parts), "p" if headers.role(lines[0]) == "p" else None)

    def _spans_an_estimate(self, span: str) -> bool:
        under = [lines[-1] for lines in self.header if len(lines) > 1 and lines[0] == span]
        return headers.key(span) == "adjusted" and "estimate" in map(headers.role, under)

    def named(self, name: str) -> list[int]:
        """The columns with this header: exactly or, failing that, but for case and punctuation."""
        for same in (str.strip, str.casefold, headers.key):
            found = [
                i for i, lines in enumerate(self.header) if same(name) in map(same, [" ".join(lines), *lines[-1:]])
            ]
            if found:
                return found
        return []

    def text(self, column: int) -> pl.Series:
        series = self.cells.to_series(column)
        if series.dtype.is_float():  # a spreadsheet's or pandas' way to hold the id 7
            return series.cast(pl.String).str.strip_suffix(".0")
        return series.cast(pl.String)


def score(row: Row, wanted: Collection[str] = ()) -> int:
    """How much a row looks like the header of a table of results. `wanted` are the plan's own headers."""
    cells = {cell.strip() for cell in row if cell.strip()}
    roles = {headers.role(cell) for cell in cells} - {None}
    named = sum(headers.key(cell) in wanted for cell in cells) if wanted else 0
    raw = not roles.isdisjoint(headers.EVIDENCE)
    if not (raw or named or "adjusted" in roles):
        return 0
    if any(FRACTION.fullmatch(cell) for cell in cells - {"0.025", "0.975"}):  # likelier a row whose id is 'e'
        return 2 if raw or named else 0
    return 1 if len(cells) < 2 and row[0].strip() else 3 * named + 2 * raw + len(roles)


def _continues(upper: Row, lower: Row) -> bool:
    """Whether `lower` is a second header line: it starts under nothing new, and holds no values."""
    cells = [cell for cell in lower if cell]
    starts_blank = not lower[0] or lower[0] == upper[0] or headers.role(lower[0]) in ("id", "name", "label")
    return bool(cells) and starts_blank and not any(re.fullmatch(r"[-−<>=\s\d.,eE*]+", cell) for cell in cells)


def _header_start(rows: list[Row], wanted: Collection[str]) -> int:
    scores = [score(row, wanted) for row in rows[:LOOKAHEAD]]
    full = [index for index, row in enumerate(rows[:LOOKAHEAD]) if len(set(row) - {""}) > 1]
    start = scores.index(max(scores)) if any(scores) else full[0] if full else 0
    above = rows[start - 1] if start else [""]
    is_title = set(above[1:]) <= {"", above[0]}
    return start - (not is_title and _continues(above, rows[start]))


def from_grid(
    grid: Sequence[Row],
    place: str,
    wanted: Collection[str],
    *,
    marked: int = 0,
    caption: str = "",
    name: str = "",
) -> list[Sheet]:
    """The tables in rows of text. A merged cell's text is repeated; `marked` rows are known to be header.

    A second header further down starts a new table.
    """
    width = max(map(len, grid), default=0)
    limits.TABLE_COLUMNS.check(width, place)
    limits.DOCUMENT_CELLS.check(width * len(grid), place)
    margin = next((column for column in range(width) if any(len(row) > column and row[column] for row in grid)), None)
    if margin is None:
        return []
    rows: list[Row] = [[*row[margin:], *[""] * (width - len(row))][: width - margin] for row in grid]
    titled = [index for index, row in enumerate(rows[:marked]) if len(set(row) - {""}) > 1 or len(row) == 1]
    start = titled[0] if titled else _header_start(rows, wanted)
    stop = max(marked, start + 1)
    while stop < min(len(rows), start + 3) and _continues(rows[stop - 1], rows[stop]):
        stop += 1
    caption = " ".join([caption, *(row[0] for row in rows[:start])]).strip()
    starts = [index for index in range(stop, len(rows)) if _is_header(rows[index], wanted)]
    spans = [(start, stop), *((index, index + 1) for index in starts)]
    pairs = [row for row in rows[:LOOKAHEAD] if len(row) == 2]
    sheets = []
    for (top, body), end in zip(spans, [*starts, len(rows)], strict=True):
        header = [tuple(dict.fromkeys(filter(None, lines))) for lines in zip(*rows[top:body], strict=True)]
        data = [_unspanned(row) for row in rows[body:end]]
        columns = {str(index): [row[index] or None for row in data] for index in range(len(header))}
        cells = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
        sheets.append(Sheet(place, header, cells, body + 1, name=name, caption=caption, pairs=pairs))
    return sheets


def _unspanned(row: Row) -> Row:
    """A heading or a note that runs across the table is text in the first column only."""
    spans = len(row) > 1 and row[0] == row[1] and set(row) <= {row[0], ""} and re.search(r"[^\d.]", row[0])
    return [row[0], *[""] * (len(row) - 1)] if spans else row


def _is_header(row: Row, wanted: Collection[str]) -> bool:
    """Beyond doubt: a raw value's header past the first column, and no values."""
    if any(FRACTION.fullmatch(cell) or cell.isdecimal() for cell in row):
        return False
    return any(len(cell) < 25 and headers.role(cell) in headers.EVIDENCE for cell in row[1:]) and score(row, wanted) > 3
