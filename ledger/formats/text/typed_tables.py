"""Tables that are typed among paragraphs with no rules to show their columns, and how their rows differ from prose."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from ledger.formats import conventions
from ledger.formats.grid import Cell
from ledger.formats.styled import StyledText
from ledger.formats.text import drawn_tables
from ledger.formats.text.drawn_tables import DrawnTable
from ledger.formats.text.layout import split_cells
from ledger.patterns import pattern

FUNCTION_WORD = pattern(r"\b(?:[Tt]he|of|and|was|were|is|are|in|with|[Ww]e|to|did|not|than|for|on|by)\b")
P_VALUE_IN_PROSE = pattern(r"\w\W{1,3}[pP] ?[=<>] ?0?\.\d")  # lower (p = .03
_FEWEST_WORDS_IN_A_SENTENCE = 5

_RULE = pattern(r"\s*+[-=_─━═+|]{3}[-=_─━═+| ]*+")
_STARTS_WITH_A_NUMBER = pattern(r"[-−+<>≤=(\[pP ]{0,5}+\.?\d")  # −1.2, (0.4), p < .01
_SENTENCE_GAP = r"(?<=[a-z)][.?!:])  (?=[A-Z])"  # typists put two spaces after a sentence
_ALIGNED_CELL = pattern(rf"\S++(?:(?: |{_SENTENCE_GAP})\S++)*+")  # words with single spaces between them
_MOST_LINES_WITHOUT_COLUMNS = 2  # in a row, such as a heading within the table


def find(lines: Sequence[str], start: int) -> tuple[DrawnTable | None, int]:
    """Read the table that starts at this line, if one does. Also give the index of the first line not searched."""
    end = _end_of_columns(lines, start)
    rows = [line for line in lines[start:end] if not is_rule(line)]
    if len(rows) < 2:
        return None, end
    separator = _separator(lines[start])
    if separator == "|":
        table = drawn_tables.from_rows([drawn_tables.pipe_cells(row) for row in rows], header_rows=0, end=end)
    elif separator:
        table = drawn_tables.from_rows([split_cells(row, separator) for row in rows], header_rows=0, end=end)
    else:
        table = DrawnTable(_aligned_cells(rows), len(rows), header_rows=0, end=end)
    if not _holds_values(table):
        return None, end
    return table, end


def is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line))


def has_columns(line: str) -> bool:
    if is_rule(line):
        return False
    return bool(_separator(line)) or len(_ALIGNED_CELL.findall(line)) > 1


def is_sentence(line: str) -> bool:
    words = line.split(maxsplit=_FEWEST_WORDS_IN_A_SENTENCE)
    if line.startswith("#") or len(words) < _FEWEST_WORDS_IN_A_SENTENCE:
        return False
    return bool(FUNCTION_WORD.search(line) or P_VALUE_IN_PROSE.search(line))


def _end_of_columns(lines: Sequence[str], start: int) -> int:
    end = start
    for index in range(start, len(lines)):
        text = lines[index].strip()
        if not text or conventions.is_surely_note(text):
            break
        if has_columns(lines[index]):
            end = index + 1
        elif index + 1 - end > _MOST_LINES_WITHOUT_COLUMNS:
            break
    return end


def _separator(line: str) -> str:
    """Give the sign between this line's cells, if it is one of a table's and not a sentence's."""
    if "\t" in line.strip():
        return "\t"
    if "|" in line:
        return "|"
    for sign in ",;":
        if sign in line and f"{sign} " not in line and not is_sentence(line.partition(sign)[2]):
            return sign
    return ""


def _holds_values(table: DrawnTable) -> bool:
    """Two rows must go past the first column, and a cell there, under the first row, must be a number."""
    later_cells = [cell for cell in table.cells if cell.column > 0]
    if len({cell.row for cell in later_cells}) < 2:
        return False
    contents = [cell.text.content for cell in later_cells if cell.row > 0]
    return any(_STARTS_WITH_A_NUMBER.match(content) and not is_sentence(content) for content in contents)


def _aligned_cells(lines: list[str]) -> list[Cell]:
    """Take the columns from the fullest lines, and put each other cell in those that it stands over."""
    rows = [list(_ALIGNED_CELL.finditer(line)) for line in lines]
    width = max(map(len, rows))
    gutters = _gutters([row for row in rows if len(row) == width], width)
    cells = []
    for row_index, row in enumerate(rows):
        first_free = 0
        for typed in row:
            first = last = first_free
            if len(row) < width:  # a cell may overhang a gutter by a character and still not span it
                first = max(bisect_right(gutters, typed.start() + 1), first_free)
                last = max(bisect_right(gutters, typed.end() - 2), first)
            cells.append(Cell(row_index, first, StyledText(typed[0], indent=typed.start()), width=last - first + 1))
            first_free = last + 1
    return cells


def _gutters(full_rows: list[list[re.Match[str]]], width: int) -> list[float]:
    """Give the middle of the space between each column and the next."""
    gutters = []
    for column in range(1, width):
        left_end = max(row[column - 1].end() for row in full_rows)
        right_start = min(row[column].start() for row in full_rows)
        gutters.append((left_end + right_start) / 2)
    return sorted(gutters)
