"""Cells, merged or not, to a rectangle of text and then to a Table."""

from collections.abc import Mapping, Sequence

import polars as pl
from msgspec import Struct

from ledger import limits
from ledger.formats.styled import NO_TEXT, StyledText
from ledger.model.manuscript import Table

Rectangle = list[list[StyledText]]
"""Rows of one length, in which a merged cell's text is repeated in all that it covers."""

_FREE_CELLS_FOR_EACH_FILLED = 20  # spans and blanks count towards their limit only past this


class Cell(Struct, frozen=True, gc=False):
    """A cell at its top left corner, counted from 0, with the rows and columns that it covers."""

    row: int
    column: int
    text: StyledText
    height: int = 1
    width: int = 1


class TableSize(Struct, frozen=True):
    """What a table will take once its merged cells are expanded."""

    height: int
    width: int
    filled: int
    """The cells that have text, with a merged one counted once."""
    covered: int
    """The places that those cover. Where merged cells overlap, this may be more than the table has."""
    characters: int


class Allowance:
    """The tables of one file share the limits, since many small ones must not add up to a huge one."""

    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self._cells = 0
        self._filled = 0
        self._characters = 0

    def spend(self, size: TableSize) -> None:
        """Refuse the file if this table takes it past a limit. Call this before the table is expanded."""
        self._cells += max(size.covered, size.height * size.width)
        self._filled += size.filled
        self._characters += size.characters
        added_cells = self._cells - _FREE_CELLS_FOR_EACH_FILLED * self._filled
        limits.TABLE_COLUMNS.check(size.width, self._file_name)
        limits.DOCUMENT_CELLS.check(self._cells, self._file_name)
        limits.ADDED_CELLS.check(added_cells, self._file_name)
        limits.DOCUMENT_BYTES.check(self._characters, self._file_name)


def size_of(cells: Sequence[Cell], height: int) -> TableSize:
    width = filled = covered = characters = 0
    for cell in cells:
        if cell.column + cell.width > width:
            width = cell.column + cell.width
        if not cell.text.content:
            continue
        rows_left = height - cell.row
        rows_covered = cell.height if cell.height < rows_left else rows_left
        area = rows_covered * cell.width
        filled += 1
        covered += area
        characters += area * len(cell.text.content)
    return TableSize(height, width, filled, covered, characters)


def expand(cells: Sequence[Cell], size: TableSize) -> Rectangle:
    """Put each cell's text in all the places that it covers. A blank cell never overwrites another."""
    rectangle = [[NO_TEXT] * size.width for _ in range(size.height)]
    for cell in cells:
        if not cell.text.content:
            continue
        if cell.height == cell.width == 1 and cell.row < size.height:
            rectangle[cell.row][cell.column] = cell.text
            continue
        for row in rectangle[cell.row : cell.row + cell.height]:
            row[cell.column : cell.column + cell.width] = [cell.text] * cell.width
    return rectangle


def table_of(rectangle: Rectangle, header_rows: int = 0) -> Table:
    """Make a table that has no label, caption or notes yet."""
    header = [_contents(row) for row in rectangle[:header_rows]]
    body = rectangle[header_rows:]
    rows = []
    for row in body:
        rows.append([text.content or None for text in row])
    width = len(rectangle[0])
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    indents = {index: row[0].indent for index, row in enumerate(body) if row[0].content}
    return Table(
        header,
        pl.DataFrame(rows, schema, orient="row"),
        bold=_bold_places(body),
        indented=indented_rows(indents),
        first_row=len(header) + 1,
    )


def _contents(row: list[StyledText]) -> list[str]:
    return [text.content for text in row]


def _bold_places(body: Rectangle) -> frozenset[tuple[int, int]]:
    places = set()
    for row, texts in enumerate(body):
        for column, text in enumerate(texts):
            if text.is_bold or text.has_bold_number:
                places.add((row, column))
    return frozenset(places)


def indented_rows(indents: Mapping[int, float]) -> frozenset[int]:
    """Given the indent of each row whose first cell has text, pick those that are set in further than the least."""
    margin = min(indents.values(), default=0)
    return frozenset(row for row, indent in indents.items() if indent > margin)
