"""Tables drawn with rules in plain characters: pandoc's pipe, grid, simple and multiline tables.

    | id | p    |      +----+------+      id   p
    |----|------|      | id | p    |      ---  ----
    | a  | 0.03 |      +====+======+      a    0.03
                       | a  | 0.03 |
                       +----+------+

Each finder is asked whether a table starts at a line. A cell's text is left as it was typed.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from ledger.formats.grid import Cell
from ledger.formats.styled import StyledText
from ledger.patterns import pattern

_PIPE = pattern(r"(?<!\\)\|")
_PIPE_RULE_CELL = pattern(r"\s*+:?-++:?\s*+")  # :---:
_GRID_RULE = pattern(r"\s*+\+(?:[-=:]++\+)++\s*+")  # +----+------+
_GRID_RULE_PART = pattern(r"\+[-=:]++\+")  # a rule stops at a cell that reaches down through it
_GRID_RULE_SIGNS = frozenset("-=:+")
_DASHED_RULE = pattern(r" *+--++(?: ++-++)*+ *+")  # ---  ----
_DASHES = pattern(r"-+")
_WORD = pattern(r"\S+")


class DrawnTable(Struct, frozen=True):
    cells: list[Cell]
    height: int
    header_rows: int
    end: int
    """The index of the first line after it."""


def find(lines: Sequence[str], start: int) -> DrawnTable | None:
    """Read the table with rules that starts at this line, if one does."""
    return pipe_table(lines, start) or _grid_table(lines, start) or _dashed_table(lines, start)


def from_rows(rows: Sequence[Sequence[str]], header_rows: int, end: int) -> DrawnTable:
    cells = []
    for row, texts in enumerate(rows):
        for column, text in enumerate(texts):
            leading_spaces = len(text) - len(text.lstrip())
            indent = max(leading_spaces - 1, 0)  # one space is only padding
            cells.append(Cell(row, column, StyledText(text.strip(), indent=indent)))
    return DrawnTable(cells, len(rows), header_rows, end)


def _as_one_row(lines: Sequence[Sequence[str]]) -> list[str]:
    """Join the lines of one row, cell by cell."""
    width = max(map(len, lines))
    parts_by_column: list[list[str]] = [[] for _ in range(width)]
    for line in lines:
        for column, text in enumerate(line):
            parts_by_column[column].append(text.rstrip().removesuffix("\\"))
    return [" ".join(parts) for parts in parts_by_column]


# Pipe tables


def pipe_table(lines: Sequence[str], start: int) -> DrawnTable | None:
    if start + 1 >= len(lines) or "|" not in lines[start] or not _is_pipe_rule(lines[start + 1]):
        return None
    header = pipe_cells(lines[start])
    alignments = _rule_cells(lines[start + 1])
    width = max(len(alignments), len(header))  # as in every renderer, the cells past this are not shown
    rows = []
    end = start + 2
    while end < len(lines) and "|" in lines[end] and not lines[end].lstrip().startswith("<!--"):
        row = pipe_cells(lines[end])[:width]
        if row and alignments[0].rstrip().endswith(":"):
            row[0] = row[0].strip()  # its spaces align it, and do not set it in
        rows.append(row)
        end += 1
    if "".join(header).strip():
        return from_rows([header, *rows], header_rows=1, end=end)
    return from_rows(rows, header_rows=0, end=end)


def pipe_cells(line: str) -> list[str]:
    cells = _PIPE.split(line.strip())
    if not cells[0]:
        cells = cells[1:]
    if cells and not cells[-1]:
        cells = cells[:-1]
    return [cell.replace("\\|", "|") for cell in cells]


def _rule_cells(rule: str) -> list[str]:
    return pipe_cells(rule.replace("+", "|"))


def _is_pipe_rule(line: str) -> bool:
    return "|" in line and "-" in line and all(map(_PIPE_RULE_CELL.fullmatch, _rule_cells(line)))


# Grid tables


class _Band(Struct, frozen=True):
    """A rule, with the lines between it and the next."""

    rule: str
    lines: list[str]

    def cells_by_line(self) -> list[list[str]]:
        return [pipe_cells(line) for line in self.lines]


def _grid_table(lines: Sequence[str], start: int) -> DrawnTable | None:
    if not _GRID_RULE.fullmatch(lines[start]):
        return None
    end = start + 1
    while end < len(lines) and lines[end].lstrip().startswith(("|", "+")):
        end += 1
    drawing = [line.strip() for line in lines[start:end]]
    all_bands = _bands(drawing)
    rules = [band.rule for band in all_bands]
    bands = [band for band in all_bands if band.lines]
    if not bands:
        return DrawnTable([], height=0, header_rows=0, end=end)
    if _has_a_row_on_each_line(bands):
        rows = []
        for band in bands:
            rows += band.cells_by_line()
        return from_rows(rows, header_rows=len(rows) - len(bands[-1].lines), end=end)
    header_rows = _rows_above_double_rule(rules[: len(bands)])
    is_ragged = len(set(map(len, drawing))) > 1
    if is_ragged:
        rows = [_as_one_row(band.cells_by_line()) for band in bands]
        return from_rows(rows, header_rows, end)
    return DrawnTable(_cells_by_borders(bands, _border_positions(rules)), len(bands), header_rows, end)


def _bands(drawing: list[str]) -> list[_Band]:
    bands = []
    for line in drawing:
        if _GRID_RULE_PART.search(line):
            bands.append(_Band(line, []))
        else:
            bands[-1].lines.append(line)
    return bands


def _has_a_row_on_each_line(bands: list[_Band]) -> bool:
    """Databases print a table with no rule between its rows: it has one band, perhaps under a header's."""
    body = bands[-1]
    if len(bands) > 2 or len(body.lines) < 2:
        return False
    return not any(cells and cells[-1] == "" for cells in body.cells_by_line())


def _rows_above_double_rule(rules: list[str]) -> int:
    for index in range(1, len(rules)):
        if "=" in rules[index]:
            return index
    return 0


def _border_positions(rules: list[str]) -> list[int]:
    corners: set[int] = set()
    for rule in rules:
        corners.update(position for position, sign in enumerate(rule) if sign == "+")
    return sorted(corners)


def _cells_by_borders(bands: list[_Band], borders: list[int]) -> list[Cell]:
    """Read cells by the borders that are drawn: a missing one merges two cells."""
    cells: list[Cell] = []
    last_in_column: dict[int, int] = {}  # as an index into `cells`
    for row, band in enumerate(bands):
        drawn = [column for column, position in enumerate(borders) if _has_border(band, position)]
        for left, right in pairwise(drawn):
            inside = slice(borders[left] + 1, borders[right])
            text = " ".join(line[inside].strip().removesuffix("\\") for line in band.lines).strip()
            rule_above = band.rule[inside]
            if set(rule_above) <= _GRID_RULE_SIGNS or left not in last_in_column:
                last_in_column[left] = len(cells)
                cells.append(Cell(row, left, StyledText(text), width=right - left))
            else:  # the cell above goes on, and may have words where the rule would be
                upper = cells[last_in_column[left]]
                whole_text = f"{upper.text.content} {rule_above.strip()} {text}".strip()
                cells[last_in_column[left]] = replace(upper, text=StyledText(whole_text), height=upper.height + 1)
    return cells


def _has_border(band: _Band, position: int) -> bool:
    return all(line[position] in "|+" for line in band.lines)


# Simple and multiline tables


def _dashed_table(lines: Sequence[str], start: int) -> DrawnTable | None:
    """Read a table whose columns are shown by a line of dashes with gaps in it."""
    has_top_rule = bool(_column_starts(lines[start]))
    rule = _index_of_column_rule(lines, start)
    if rule + 1 >= len(lines) or not lines[start].strip() or not lines[rule + 1].strip():
        return None
    starts = _column_starts(lines[rule])
    if len(starts) < 2:
        return None
    header_start = start + 1 if has_top_rule else start
    rows = []
    if header_lines := lines[header_start:rule]:
        rows.append(_as_one_row([_cut(line, starts) for line in header_lines]))
    header_rows = len(rows)
    groups, end = _line_groups(lines, rule + 1, may_have_gaps=has_top_rule)
    is_multiline = len(groups) > 1  # then blank lines part the rows
    for group in groups:
        cells_by_line = [_cut(line, starts) for line in group]
        if not is_multiline:
            rows += cells_by_line
        elif group:
            rows.append(_as_one_row(cells_by_line))
    return from_rows(rows, header_rows, end)


def _column_starts(line: str) -> list[int]:
    """Give where each run of dashes starts, or nothing if the line is no rule."""
    if not _DASHED_RULE.fullmatch(line):
        return []
    return [dashes.start() for dashes in _DASHES.finditer(line)]


def _index_of_column_rule(lines: Sequence[str], start: int) -> int:
    """Say where the dashes that show the columns must stand, if a table starts here."""
    runs_of_dashes = len(_column_starts(lines[start]))
    if runs_of_dashes > 1:  # the table has no header
        return start
    index = start + 1
    if runs_of_dashes == 1:  # under an unbroken rule, the header may take several lines
        while index < len(lines) and lines[index].strip() and not _column_starts(lines[index]):
            index += 1
    return index


def _line_groups(lines: Sequence[str], start: int, *, may_have_gaps: bool) -> tuple[list[list[str]], int]:
    """Give the runs of lines up to the closing rule or, if there is none, the first run; and where they end."""
    groups: list[list[str]] = [[]]
    for index in range(start, len(lines)):
        if _column_starts(lines[index]):
            ends_the_block = index + 1 == len(lines) or not lines[index + 1].strip()
            if ends_the_block or len(groups) == 1:
                return groups, index + 1
            break
        if lines[index].strip():
            groups[-1].append(lines[index])
        elif may_have_gaps and groups[-1]:
            groups.append([])
        else:
            break
    first_group = groups[0]
    return [first_group], start + len(first_group)


def _cut(line: str, starts: list[int]) -> list[str]:
    """Cut a line into columns. A word that overhangs its column stays whole, in the one that holds its middle."""
    words_by_column: list[list[str]] = [[] for _ in starts]
    for word in _WORD.finditer(line):
        middle = (word.start() + word.end()) // 2
        column = max(bisect_right(starts, middle) - 1, 0)
        words_by_column[column].append(word[0])
    return [" ".join(words) for words in words_by_column]
