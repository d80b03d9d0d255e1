"""The rows and cells of a LaTeX table."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from ledger.formats.grid import Cell
from ledger.formats.latex import commands, tabularray
from ledger.formats.latex.cursor import Cursor
from ledger.formats.latex.inline import skip_row_spacing
from ledger.formats.latex.syntax import BraceGroup, Environment, TexNode, TexNodes, source_of
from ledger.formats.styled import StyledText
from ledger.patterns import pattern

TypedRow = tuple[TexNodes, ...]
"""The nodes of each cell. A row has at least one cell, which may be empty."""

_ROW_ENDS = ("\\\\", "\\tabularnewline", "\\cr")
_PART_ENDS = ("\\endfirsthead", "\\endhead", "\\endfoot", "\\endlastfoot")  # of a long table
_CELL_ENDS = frozenset({"&", *_ROW_ENDS, *_PART_ENDS})
_SPANNING_COMMANDS = frozenset({"\\multicolumn", "\\multirow", "\\multirowcell", "\\SetCell"})
_WHOLE_NUMBER = pattern(r"\s*+(?P<number>-?\d{1,6})")
_SPAN_OPTION = pattern(r"\b([rc])\s*+=\s*+(\d{1,6})")  # the r=2 and c=3 of \SetCell[r=2,c=3]
_LEAST_NESTED_ROWS = 3  # for a table in a cell to be a table in its own right


class TypedTable(Struct, frozen=True):
    """A table as it was typed, before its cells are set."""

    rows: list[TypedRow]
    decimal_columns: list[int] = []
    """These hold only the digits after a decimal point, as the second does in `r@{.}l`."""
    caption_commands: TexNodes = ()
    """Only a tabularray table has its caption and notes among its arguments."""
    notes: list[TexNodes] = []

    @property
    def has_caption_or_notes(self) -> bool:
        return bool(self.caption_commands or self.notes) or any("\\caption" in row[0] for row in self.rows)

    @property
    def only_stacks_lines(self) -> bool:
        """In a cell or a caption, so small a table is only a way to break the text into lines."""
        return len(self.rows) < _LEAST_NESTED_ROWS or all(len(row) == 1 for row in self.rows)


class _Extent(Struct, frozen=True):
    """The rows and columns that a cell covers."""

    height: int = 1
    """A negative \\multirow reaches upwards."""
    width: int = 1
    advance: int = 1
    """Columns to the next cell that is typed. After \\SetCell the covered ones are typed too, but not after others."""


def is_table(environment: Environment) -> bool:
    return environment.name in commands.TABLE_SIGNATURES or environment.name in commands.TABULARRAYS


def looks_like_table(nodes: Sequence[TexNode]) -> bool:
    return "&" in nodes and any(ending in nodes for ending in _ROW_ENDS)


def split(table: Environment) -> TypedTable:
    """Part a table's arguments from its rows, and its rows into cells."""
    cursor = Cursor(table.nodes)
    if table.name in commands.TABULARRAYS:
        caption_commands, notes = tabularray.caption_and_notes(cursor.option() or ())
        cursor.argument()
        return TypedTable(_take_rows(cursor), caption_commands=caption_commands, notes=notes)
    if table.name in ("tabu", "longtabu"):
        _skip_past_first_group(cursor)  # the columns may come after "to \linewidth"
        return TypedTable(_take_rows(cursor))
    before_columns, _, after_columns = commands.TABLE_SIGNATURES[table.name].rpartition("{")
    cursor.skip(before_columns)
    decimal_columns = _decimal_columns(cursor.argument())
    cursor.skip(after_columns)
    return TypedTable(_take_rows(cursor), decimal_columns)


def _skip_past_first_group(cursor: Cursor) -> None:
    for node in cursor:
        if isinstance(node, BraceGroup):
            return


def _decimal_columns(specification: TexNodes) -> list[int]:
    """Each letter of a specification such as `lr@{.}l` is a column."""
    decimal_columns = []
    column_count = 0
    for before, node in pairwise([" ", *specification]):
        follows_at_sign = isinstance(before, str) and before.endswith("@")
        if isinstance(node, str) and not node.startswith("\\"):
            column_count += sum(map(str.isalpha, node))
        elif follows_at_sign and isinstance(node, BraceGroup) and source_of(node.nodes) == ".":
            decimal_columns.append(column_count)
    return decimal_columns


def _take_rows(cursor: Cursor) -> list[TypedRow]:
    """Give the rows as a reader meets them: a long table's head once, and its foot at the end."""
    parts: dict[TexNode, list[TypedRow]] = {}
    rows: list[TypedRow] = []
    row: list[TexNodes] = []
    cell: list[TexNode] = []
    for node in cursor:
        if node not in _CELL_ENDS:
            cell.append(node)
            continue
        row.append(tuple(cell))
        cell.clear()
        if node == "&":
            continue
        rows.append(tuple(row))
        row.clear()
        if node in _ROW_ENDS:
            skip_row_spacing(cursor)
        else:
            parts[node] = rows
            rows = []
    rows.append((*row, tuple(cell)))
    head = parts.get("\\endfirsthead") or parts.get("\\endhead", [])
    foot = parts.get("\\endlastfoot") or parts.get("\\endfoot", [])
    return [*head, *rows, *foot]


def place_cells(table: TypedTable, text_of: Callable[[TexNodes], StyledText]) -> tuple[list[Cell], int]:
    """Place the cells, and count the rows. A line that holds only rules or spacing is no row."""
    cells: list[Cell] = []
    row = 0
    for typed_row in table.rows:
        column = 0
        for nodes in typed_row:
            text = text_of(nodes)
            if _SPANNING_COMMANDS.isdisjoint(nodes):
                cells.append(Cell(row, column, text))
                column += 1
            else:
                extent = _extent(nodes)
                cells.append(_spanning_cell(row, column, text, extent))
                column += extent.advance
        if len(typed_row) == 1 and not cells[-1].text.content:
            cells.pop()
        else:
            row += 1
    if table.decimal_columns:
        cells = _with_decimals_joined(cells, table.decimal_columns)
    return cells, row


def _extent(nodes: TexNodes) -> _Extent:
    height = width = advance = 1
    cursor = Cursor(nodes)
    for node in cursor:
        if node == "\\multicolumn":
            width = advance = max(_count(cursor.argument()), 1)
            cursor.argument()
            cursor.put_back(cursor.argument())  # its text may hold a \multirow
        elif node in ("\\multirow", "\\multirowcell"):
            cursor.option()
            height = _count(cursor.argument())
        elif node == "\\SetCell":
            spans = dict(_SPAN_OPTION.findall(source_of(cursor.option() or ())))
            height = int(spans.get("r", 1))
            width = max(int(spans.get("c", 1)), 1)
    return _Extent(height, width, advance)


def _count(nodes: TexNodes) -> int:
    count = _WHOLE_NUMBER.match(source_of(nodes))
    return int(count["number"]) if count else 1


def _spanning_cell(row: int, column: int, text: StyledText, extent: _Extent) -> Cell:
    if extent.height >= 0:
        return Cell(row, column, text, max(extent.height, 1), extent.width)
    height = min(-extent.height, row + 1)
    return Cell(row + 1 - height, column, text, height, extent.width)


def _with_decimals_joined(cells: list[Cell], decimal_columns: list[int]) -> list[Cell]:
    """Make one column of each two that a decimal point is set between."""

    def joined_column(column: int) -> int:
        return column - bisect_right(decimal_columns, column)

    joined: list[Cell] = []
    for cell in cells:
        first = joined_column(cell.column)
        last = joined_column(cell.column + cell.width - 1)
        if joined and joined[-1].row == cell.row and joined[-1].column == first:
            whole_part = joined.pop()
            number = f"{whole_part.text.content}.{cell.text.content}".removesuffix(".")
            cell = replace(whole_part, text=replace(whole_part.text, content=number))
        joined.append(replace(cell, column=first, width=last - first + 1))
    return joined
