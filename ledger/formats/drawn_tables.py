"""Tables drawn with rules in plain characters: pandoc's pipe, grid, simple and multiline tables.

Each finder is asked whether a table starts at a line. A cell's text is left as it was typed.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from ledger.formats.grid import Cell
from ledger.formats.styled import Text
from ledger.patterns import pattern

_PIPE = pattern(r"(?<!\\)\|")
_PIPE_RULE_CELL = pattern(r"\s*+:?-++:?\s*+")
_GRID_RULE = pattern(r"\s*+\+(?:[-=:]++\+)++\s*+")
_GRID_RULE_PART = pattern(r"\+[-=:]++\+")
_DASHES = pattern(r"-+")
_DASHED_RULE = pattern(r" *+--++(?: ++-++)*+ *+")


class DrawnTable(Struct, frozen=True):
    cells: list[Cell]
    height: int
    header_rows: int
    end: int
    """The index of the first line after it."""


def from_rows(rows: Sequence[Sequence[str]], header_rows: int, end: int) -> DrawnTable:
    cells = []
    for row, texts in enumerate(rows):
        for column, text in enumerate(texts):
            cells.append(Cell(row, column, Text(text.strip(), indent=_indent(text))))
    return DrawnTable(cells, len(rows), header_rows, end)


def _indent(text: str) -> int:
    """One space is only padding."""
    return max(len(text) - len(text.lstrip()) - 1, 0)


def find(lines: Sequence[str], start: int) -> DrawnTable | None:
    """Read the table with rules that starts at this line, if one does."""
    return pipe_table(lines, start) or _grid_table(lines, start) or _dashed_table(lines, start)


def pipe_cells(line: str) -> list[str]:
    cells = _PIPE.split(line.strip())
    if not cells[0]:
        cells = cells[1:]
    if cells and not cells[-1]:
        cells = cells[:-1]
    return [cell.replace("\\|", "|") for cell in cells]


def is_pipe_rule(line: str) -> bool:
    return "|" in line and "-" in line and all(map(_PIPE_RULE_CELL.fullmatch, pipe_cells(line.replace("+", "|"))))


def pipe_table(lines: Sequence[str], start: int) -> DrawnTable | None:
    if start + 1 >= len(lines) or "|" not in lines[start] or not is_pipe_rule(lines[start + 1]):
        return None
    alignments = pipe_cells(lines[start + 1].replace("+", "|"))
    header = pipe_cells(lines[start])
    width = max(len(alignments), len(header))  # as in every renderer, the cells past this are not shown
    rows = [header]
    end = start + 2
    while end < len(lines) and "|" in lines[end] and not lines[end].lstrip().startswith("<!--"):
        row = pipe_cells(lines[end])[:width]
        if row and alignments[0].rstrip().endswith(":"):
            row[0] = row[0].strip()  # its spaces align it, and do not set it in
        rows.append(row)
        end += 1
    if not "".join(header).strip():
        return from_rows(rows[1:], 0, end)
    return from_rows(rows, 1, end)


def _grid_table(lines: Sequence[str], start: int) -> DrawnTable | None:
    if not _GRID_RULE.fullmatch(lines[start]):
        return None
    end = start + 1
    while end < len(lines) and lines[end].lstrip().startswith(("|", "+")):
        end += 1
    drawing = [line.strip() for line in lines[start:end]]
    bands: list[tuple[str, list[str]]] = []  # each rule, with the lines under it
    for line in drawing:
        if _GRID_RULE_PART.search(line):
            bands.append((line, []))
        else:
            bands[-1][1].append(line)
    rules = [rule for rule, _ in bands]
    bands = [band for band in bands if band[1]]
    header_rows = next((index for index, rule in enumerate(rules[: len(bands)]) if index and "=" in rule), 0)
    if not bands:
        return DrawnTable([], 0, 0, end)
    last_lines = bands[-1][1]
    if len(bands) <= 2 and len(last_lines) > 1 and all(pipe_cells(line)[-1:] != [""] for line in last_lines):
        # As databases print them, with no rule between the rows.
        rows = [pipe_cells(line) for _, band in bands for line in band]
        return from_rows(rows, len(rows) - len(last_lines), end)
    if len(set(map(len, drawing))) > 1:
        return from_rows([_joined([pipe_cells(line) for line in band]) for _, band in bands], header_rows, end)
    return DrawnTable(_grid_cells(bands, rules), len(bands), header_rows, end)


def _grid_cells(bands: list[tuple[str, list[str]]], rules: list[str]) -> list[Cell]:
    """Read cells by the borders that are drawn: a missing one merges two cells."""
    corners: set[int] = set()
    for rule in rules:
        corners.update(index for index, sign in enumerate(rule) if sign == "+")
    borders = sorted(corners)
    cells: list[Cell] = []
    above: dict[int, int] = {}  # for a column, the index of the last cell that starts in it
    for row, (rule, band) in enumerate(bands):
        drawn = [column for column, border in enumerate(borders) if all(line[border] in "|+" for line in band)]
        for left, right in pairwise(drawn):
            inside = slice(borders[left] + 1, borders[right])
            text = " ".join(line[inside].strip().removesuffix("\\") for line in band).strip()
            is_ruled_off = set(rule[inside]) <= set("-=:+")
            if is_ruled_off or left not in above:
                above[left] = len(cells)
                cells.append(Cell(row, left, Text(text), 1, right - left))
                continue
            upper = cells[above[left]]
            whole = f"{upper.text.content} {rule[inside].strip()} {text}".strip()
            cells[above[left]] = upper._replace(text=Text(whole), height=upper.height + 1)
    return cells


def _joined(lines: Sequence[Sequence[str]]) -> list[str]:
    """Join the lines of one row, cell by cell."""
    parts: list[list[str]] = [[] for _ in range(max(map(len, lines)))]
    for line in lines:
        for column, text in enumerate(line):
            parts[column].append(text.rstrip().removesuffix("\\"))
    return [" ".join(cell) for cell in parts]


def _column_starts(line: str) -> list[int]:
    if not _DASHED_RULE.fullmatch(line):
        return []
    return [dashes.start() for dashes in _DASHES.finditer(line)]


def _dashed_table(lines: Sequence[str], start: int) -> DrawnTable | None:
    """Read a simple or multiline table, whose columns are shown by a line of dashes with gaps in it."""
    has_top_rule = bool(_column_starts(lines[start]))
    rule = start
    if len(_column_starts(lines[start])) < 2:
        rule += 1
        while has_top_rule and rule < len(lines) and lines[rule].strip() and not _column_starts(lines[rule]):
            rule += 1
    if rule + 1 >= len(lines) or not lines[start].strip() or not lines[rule + 1].strip():
        return None
    starts = _column_starts(lines[rule])
    if len(starts) < 2:
        return None
    header = [_sliced(line, starts) for line in lines[start + has_top_rule : rule]]
    groups, end = _line_groups(lines, rule + 1, may_have_gaps=has_top_rule)
    rows = [_joined(header)] if header else []
    header_rows = len(rows)
    for group in filter(None, groups):
        sliced = [_sliced(line, starts) for line in group]
        rows += [_joined(sliced)] if len(groups) > 1 else sliced
    return from_rows(rows, header_rows, end)


def _line_groups(lines: Sequence[str], start: int, *, may_have_gaps: bool) -> tuple[list[list[str]], int]:
    """Give the runs of lines up to the closing rule or, if there is none, the first run; and where they end."""
    groups: list[list[str]] = [[]]
    for index in range(start, len(lines)):
        if _column_starts(lines[index]):
            closes = index + 1 == len(lines) or not lines[index + 1].strip()
            if closes or len(groups) == 1:
                return groups, index + 1
            break
        if lines[index].strip():
            groups[-1].append(lines[index])
        elif may_have_gaps and groups[-1]:
            groups.append([])
        else:
            break
    return groups[:1], start + len(groups[0])


def _sliced(line: str, starts: list[int]) -> list[str]:
    """Cut a line into columns. A word that overhangs its column stays whole, in the one that holds its middle."""
    words: list[list[str]] = [[] for _ in starts]
    for word in re.finditer(r"\S+", line):
        middle = (word.start() + word.end()) // 2
        words[max(bisect_right(starts, middle) - 1, 0)].append(word[0])
    return [" ".join(cell) for cell in words]
