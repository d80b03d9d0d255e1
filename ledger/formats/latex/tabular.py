"""The rows and cells of a LaTeX table, and what its environment says of its caption and notes."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise

from msgspec import Struct

from ledger.formats.grid import Cell
from ledger.formats.latex import commands
from ledger.formats.latex.inline import skip_row_spacing
from ledger.formats.latex.syntax import Cursor, Environment, Group, Node, source_of
from ledger.formats.styled import Text
from ledger.patterns import pattern

Row = list[list[Node]]

_ROW_ENDS = ("\\\\", "\\tabularnewline", "\\cr")
_PART_ENDS = ("\\endfirsthead", "\\endhead", "\\endfoot", "\\endlastfoot")
_WHOLE_NUMBER = pattern(r"\s*+(-?\d{1,6})")
_SPAN_OPTION = pattern(r"\b([rc])\s*+=\s*+(\d{1,6})")
_KEY = pattern(r"(?:^|,)\s*+(caption|label|note|remark|entry|theme|headsep|presep|postsep)\s*+(=|$)")


class Options(Struct):
    """What a table says in its arguments. Only tabularray's have a caption, a label and notes there."""

    caption: list[Node] | None = None
    label: str = ""
    notes: list[list[Node]] = []
    decimals: list[int] = []
    """The columns that hold only the digits after a decimal point, as the second does in r@{.}l."""


def is_table(environment: Environment) -> bool:
    return environment.name in commands.TABLES or environment.name in commands.TABULARRAYS


def looks_like_table(nodes: list[Node]) -> bool:
    return "&" in nodes and any(ending in nodes for ending in _ROW_ENDS)


def split(table: Environment) -> tuple[list[Row], Options]:
    """Give a table's rows as a reader meets them: a long table's head once, and its foot at the end."""
    cursor = Cursor(table.nodes)
    options = Options()
    if table.name in commands.TABULARRAYS:
        options = _options(cursor.option() or [])
        cursor.argument()
    elif table.name in ("tabu", "longtabu"):
        while cursor and not isinstance(cursor.take(), Group):
            pass
    else:
        before_columns, _, after_columns = commands.TABLES[table.name].rpartition("{")
        cursor.skip(before_columns)
        options.decimals = _columns_of_decimals(cursor.argument())
        cursor.skip(after_columns)
    parts: dict[str, list[Row]] = {}
    rows: list[Row] = [[[]]]
    while cursor:
        node = cursor.take()
        if node == "&":
            rows[-1].append([])
        elif node in _ROW_ENDS:
            skip_row_spacing(cursor)
            rows.append([[]])
        elif node in _PART_ENDS:
            parts[str(node)] = rows
            rows = [[[]]]
        else:
            rows[-1][-1].append(node)
    head = parts.get("\\endfirsthead", parts.get("\\endhead", []))
    foot = parts.get("\\endlastfoot", parts.get("\\endfoot", []))
    return [*head, *rows, *foot], options


def _columns_of_decimals(columns: list[Node]) -> list[int]:
    decimals = []
    count = 0
    for before, node in pairwise([" ", *columns]):
        if isinstance(node, str) and not node.startswith("\\"):
            count += sum(map(str.isalpha, node))
        elif isinstance(node, Group) and str(before).endswith("@") and source_of(node.nodes) == ".":
            decimals.append(count)
    return decimals


def _options(nodes: list[Node]) -> Options:
    """Read caption={...}, label={...}, note{a}={...} and remark{Source}={...}."""
    options = Options()
    for key, value in _pairs(nodes):
        if key == "caption":
            options.caption = value
        elif key == "label":
            options.label = source_of(value).strip()
        elif key in ("note", "remark") and value:
            mark, *text = value
            opening: list[Node] = ["^", mark] if key == "note" else [mark, ":"]
            options.notes.append([*opening, " ", *_after_equals(text)])
    return options


def _pairs(nodes: list[Node]) -> list[tuple[str, list[Node]]]:
    pairs: list[tuple[str, list[Node]]] = [("", [])]
    for node in nodes:
        if not isinstance(node, str) or node.startswith("\\"):
            pairs[-1][1].append(node)
            continue
        position = 0
        for key in _KEY.finditer(node):
            pairs[-1][1].extend(filter(None, [node[position : key.start()]]))
            pairs.append((key[1], []))
            position = key.end()
        rest = node[position:].removesuffix(",")
        if rest and (pairs[-1][1] or rest.strip(" =")):
            pairs[-1][1].append(rest)
    return pairs


def _after_equals(nodes: list[Node]) -> list[Node]:
    while nodes and isinstance(nodes[0], str) and not nodes[0].strip(" ="):
        nodes = nodes[1:]
    if nodes and isinstance(nodes[0], str) and nodes[0].startswith("="):
        return [nodes[0][1:], *nodes[1:]]
    return nodes


def cells_of(rows: list[Row], decimals: list[int], text_of: Callable[[list[Node]], Text]) -> tuple[list[Cell], int]:
    """Place the cells, and count the rows. A line that holds only rules or spacing is no row."""
    cells: list[Cell] = []
    height = 0
    for row in rows:
        texts = [text_of(nodes) for nodes in row]
        if len(row) == 1 and not texts[0].content:
            continue
        column = 0
        for nodes, text in zip(row, texts, strict=True):
            tall, wide, step = _spans(nodes)
            top = height
            if tall < 0:  # a negative \multirow reaches upwards
                top = max(height + tall + 1, 0)
                tall = height - top + 1
            cells.append(Cell(top, column, text, max(tall, 1), wide))
            column += step
        height += 1
    return _with_numbers_joined(cells, decimals) if decimals else cells, height


def _with_numbers_joined(cells: list[Cell], decimals: list[int]) -> list[Cell]:
    """Make one column of each two that a decimal point is set between."""
    joined: list[Cell] = []
    for cell in cells:
        left = cell.column - bisect_right(decimals, cell.column)
        last = cell.column + cell.width - 1
        right = last - bisect_right(decimals, last)
        if joined and (joined[-1].row, joined[-1].column) == (cell.row, left):
            whole = joined.pop()
            number = f"{whole.text.content}.{cell.text.content}".removesuffix(".")
            cell = whole._replace(text=whole.text._replace(content=number))
        joined.append(cell._replace(column=left, width=right - left + 1))
    return joined


def _spans(nodes: list[Node]) -> tuple[int, int, int]:
    """Give the rows and columns that a cell covers, and how many columns further on the next cell is typed."""
    tall = wide = step = 1
    cursor = Cursor(nodes)
    while cursor:
        node = cursor.take()
        if node == "\\multicolumn":
            wide = step = max(_count(cursor.argument()), 1)
            cursor.argument()
            cursor.put_back(cursor.argument())
        elif node in ("\\multirow", "\\multirowcell"):
            cursor.option()
            tall = _count(cursor.argument())
        elif node == "\\SetCell":
            spans = dict(_SPAN_OPTION.findall(source_of(cursor.option() or [])))
            tall, wide = int(spans.get("r", 1)), max(int(spans.get("c", 1)), 1)
    return tall, wide, step


def _count(nodes: list[Node]) -> int:
    number = _WHOLE_NUMBER.match(source_of(nodes))
    return int(number[1]) if number else 1
