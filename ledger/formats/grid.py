"""Cells, merged or not, to a rectangle of text and then to a Table."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from ledger import limits
from ledger.formats.styled import BLANK, Text
from ledger.model.manuscript import Table

Rectangle = list[list[Text]]


_FOR_EACH_FILLED = 20  # cells of spans and blanks that any table may have


class Cell(NamedTuple):
    """A cell at its top left corner, counted from 0, with the rows and columns that it covers."""

    row: int
    column: int
    text: Text
    height: int = 1
    width: int = 1


class Expander:
    """Expands the tables of one file, which share the limits: many tables must not add up to a huge one."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._cells = 0
        self._filled = 0
        self._characters = 0

    def expand(self, cells: Sequence[Cell], height: int) -> Rectangle:
        """Repeat each merged cell's text in all that it covers. A blank cell never overwrites another."""
        width = max((cell.column + cell.width for cell in cells), default=0)
        filled = [cell for cell in cells if cell.text.content]
        self._check(filled, height, width)
        rectangle = [[BLANK] * width for _ in range(height)]
        for cell in filled:
            for row in rectangle[cell.row : cell.row + cell.height]:
                row[cell.column : cell.column + cell.width] = [cell.text] * cell.width
        return rectangle

    def _check(self, cells: Sequence[Cell], height: int, width: int) -> None:
        covered = 0
        for cell in cells:
            area = min(cell.height, height - cell.row) * cell.width
            covered += area
            self._characters += area * len(cell.text.content)
        self._cells += max(covered, height * width)
        limits.TABLE_COLUMNS.check(width, self._name)
        limits.DOCUMENT_CELLS.check(self._cells, self._name)
        self._filled += len(cells)
        limits.ADDED_CELLS.check(self._cells - _FOR_EACH_FILLED * self._filled, self._name)
        limits.DOCUMENT_BYTES.check(self._characters, self._name)


def flowed(rows: Sequence[Sequence[tuple[Text, int, int]]], name: str) -> list[Cell]:
    """Place cells as HTML does, past any that reach down from above. Each comes with its height and width."""
    cells = []
    free_from: dict[int, int] = {}  # for a column, the first row that no cell from above covers
    covered = 0
    for row, contents in enumerate(rows):
        column = 0
        for text, height, width in contents:
            while free_from.get(column, 0) > row:
                column += 1
            covered += min(height, len(rows) - row) * width
            limits.TABLE_COLUMNS.check(column + width, name)
            limits.DOCUMENT_CELLS.check(covered, name)
            cells.append(Cell(row, column, text, height, width))
            if height > 1:
                free_from.update(dict.fromkeys(range(column, column + width), row + height))
            column += width
    return cells


def table_of(rectangle: Rectangle, header_rows: int = 0) -> Table:
    """Make a table that has no label, caption or notes yet."""
    header = [[text.content for text in row] for row in rectangle[:header_rows]]
    body = rectangle[header_rows:]
    columns = []
    for index in range(len(rectangle[0])):
        contents = [row[index].content or None for row in body]
        columns.append(pl.Series(str(index), contents, dtype=pl.String))
    return Table(header, pl.DataFrame(columns), bold=_bold(body), indented=_indented(body), first_row=len(header) + 1)


def _bold(body: Rectangle) -> frozenset[tuple[int, int]]:
    bold = set()
    for row, texts in enumerate(body):
        for column, text in enumerate(texts):
            if text.is_bold or text.has_bold_number:
                bold.add((row, column))
    return frozenset(bold)


def _indented(body: Rectangle) -> frozenset[int]:
    indents = {row: texts[0].indent for row, texts in enumerate(body) if texts[0].content}
    margin = min(indents.values(), default=0)
    return frozenset(row for row, indent in indents.items() if indent > margin)
