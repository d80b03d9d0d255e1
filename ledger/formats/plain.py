"""A paper in plain text: hard-wrapped paragraphs, and the tables that are typed among them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

from ledger.formats import conventions, drawn_tables, text_layout
from ledger.formats.builder import Builder
from ledger.formats.characters import lines_of
from ledger.formats.drawn_tables import DrawnTable
from ledger.formats.grid import Cell
from ledger.formats.styled import Text, plain_text
from ledger.formats.text_layout import RateHeader, TextLayout
from ledger.model.manuscript import Manuscript
from ledger.patterns import pattern

_FUNCTION_WORD = pattern(r"\b(?:[Tt]he|of|and|was|were|is|are|in|with|[Ww]e|to|did|not|than|for|on|by)\b")
_STATED_P = pattern(r"\w\W{1,3}[pP] ?[=<>] ?0?\.\d")
_NUMBER_CELL = pattern(r"[-−<>=(\[ ]{0,4}+\d*+[.,]?\d[^a-df-z]*+|NA|ns")
_STARTS_WITH_A_NUMBER = pattern(r"[-−+<>≤=(\[pP ]{0,5}+\.?\d")
_SENTENCE_GAP = r"(?<=[a-z)][.?!:])  (?=[A-Z])"  # typists put two spaces after a sentence
_ALIGNED_CELL = pattern(rf"\S++(?:(?: |{_SENTENCE_GAP})\S++)*+")
_RULE = pattern(r"\s*+[-=_─━═+|]{3}[-=_─━═+| ]*+")
_DECIMAL = pattern(r"\.\d\d")
_BULLETS = ("- ", "• ")
_FEWEST_WORDS = 5
_WIDEST_WRAP = 200


def is_prose(data: bytes, name: str, rate_header: RateHeader) -> bool:
    """Tell a paper from a file that is one table, perhaps with a title and notes."""
    lines = text_layout.first_lines(data, name)
    shape = text_layout.find(lines, rate_header)
    sentences = [line for line in lines if _is_sentence(line) and not _is_row(line, shape)]
    rows = [line for line in lines[shape.line + 1 :] if _is_row(line, shape)]
    has_table = len(shape.header) > 1 and shape.rating > 1 and lines[shape.line] not in sentences
    if not has_table:
        return len(sentences) > len(rows) or any(map(_STATED_P.search, sentences))
    sentences = [line for line in sentences if not conventions.is_note(line) and not conventions.table_caption(line)]
    if not sentences:
        return False
    has_headings = any(conventions.is_usual_heading(line.strip()) for line in lines[1:])
    has_drawn_table = any(drawn_tables.find(lines, index) for index in range(len(lines)))
    return has_headings or has_drawn_table or len(sentences) > 2 or any(map(_STATED_P.search, sentences))


def _is_sentence(line: str) -> bool:
    if line.startswith("#") or len(line.split(maxsplit=_FEWEST_WORDS)) < _FEWEST_WORDS:
        return False
    return bool(_FUNCTION_WORD.search(line) or _STATED_P.search(line))


def _is_row(line: str, shape: TextLayout) -> bool:
    if "\t" in line.strip():
        return True
    cells = text_layout.split(line, shape.separator)
    if shape.separator in (" ", text_layout.ALIGNED[1]) and _FUNCTION_WORD.search(line):
        return False
    return len(cells) == shape.width > 1 and any(_NUMBER_CELL.fullmatch(cell) for cell in cells)


def read(source: str, name: str) -> Manuscript:
    builder = Builder(name)
    _add_lines(lines_of(source), builder)
    builder.infer_headings(trust_markup=False)
    return builder.manuscript()


def add_code(code: str, builder: Builder) -> None:
    """Add a block of code or a program's printout. It is only text, so name any table of values that it shows."""
    lines = lines_of(code)
    trial = Builder(builder.name)
    _add_lines(lines, trial)
    if _DECIMAL.search(code) and trial.manuscript().tables:
        builder.unread("a table inside a block of code, whose columns are not read")
    for is_filled, run in groupby(lines, key=lambda line: bool(line.strip())):
        if is_filled:
            builder.paragraph(plain_text(" ".join(run)), "code")


def _add_lines(lines: Sequence[str], builder: Builder) -> None:
    """Add the paragraphs and tables in these lines."""
    paragraph: list[str] = []
    searched_to = 0  # columns are looked for once in each run of lines
    index = 0
    while index < len(lines):
        line = lines[index]
        table = drawn_tables.find(lines, index)
        if table is None and index >= searched_to and _has_columns(line):
            table, searched_to = _typed_table(lines, index)
        is_break = not line.strip() or bool(_RULE.fullmatch(line))
        if paragraph and (table or is_break or _starts_a_paragraph(line, paragraph)):
            builder.paragraph(plain_text(_unwrapped(paragraph)))
            paragraph = []
        if table:
            cells = [cell._replace(text=_as_seen(cell.text)) for cell in table.cells]
            builder.table(cells, table.height, table.header_rows)
            index = table.end
            continue
        if not is_break:
            paragraph.append(line)
        index += 1
    builder.paragraph(plain_text(_unwrapped(paragraph)))


def _as_seen(text: Text) -> Text:
    return plain_text(text.content)._replace(indent=text.indent)


def _unwrapped(lines: list[str]) -> str:
    parts = []
    for line in map(str.strip, lines):
        breaks_at_a_hyphen = line.endswith("-") and line[-2:-1].isalpha()
        parts.append(line if breaks_at_a_hyphen else f"{line} ")
    return "".join(parts)


def _starts_a_paragraph(line: str, paragraph: list[str]) -> bool:
    """Say whether a line starts a paragraph, though no blank line stands before it."""
    text = line.strip()
    previous = paragraph[-1].strip()
    if text.startswith(_BULLETS) and paragraph[0].lstrip().startswith(_BULLETS):
        return True
    if len(paragraph) == 1 and _is_heading(previous):
        return True
    if not previous.endswith((".", "?", "!")):
        return len(paragraph) == 1 and conventions.is_usual_heading(text) and text[0].isupper()
    is_set_in = line[0].isspace() and not paragraph[-1][0].isspace()
    is_announced = conventions.table_caption(text) or conventions.is_surely_note(text) or text[0] in "*†‡"
    return bool(is_set_in or is_announced or _is_heading(text) or len(previous) > _WIDEST_WRAP)


def _is_heading(text: str) -> bool:
    if conventions.is_usual_heading(text):
        return text[0].isupper() or text[0].isdigit()
    is_numbered = conventions.section_depth(text) and text.partition(" ")[2][:1].isupper()
    return len(text) < 50 and bool(is_numbered or text.isupper()) and text[-1].isalpha()


def _cells(line: str) -> list[re.Match[str]]:
    return list(_ALIGNED_CELL.finditer(line))


def _separator(line: str) -> str:
    """Give the sign between this line's cells, if it is one of a table's and not a sentence's."""
    if "\t" in line.strip():
        return "\t"
    if "|" in line:
        return "|"
    for sign in ",;":
        if sign in line and f"{sign} " not in line and not _is_sentence(line.partition(sign)[2]):
            return sign
    return ""


def _has_columns(line: str) -> bool:
    return not _RULE.fullmatch(line) and (bool(_separator(line)) or len(_cells(line)) > 1)


def _typed_table(lines: Sequence[str], start: int) -> tuple[DrawnTable | None, int]:
    """Read a table that has no rules to show its columns. Also say how far the search went."""
    end = index = start
    while index < len(lines) and lines[index].strip() and not conventions.is_surely_note(lines[index].strip()):
        index += 1
        if _has_columns(lines[index - 1]):
            end = index
        elif index - end > 2:
            break
    rows = [line for line in lines[start:end] if not _RULE.fullmatch(line)]
    separator = _separator(lines[start])
    if len(rows) < 2:
        return None, end
    if separator == "|":
        table = drawn_tables.from_rows([drawn_tables.pipe_cells(row) for row in rows], 0, end)
    elif separator:
        table = drawn_tables.from_rows([text_layout.split(row, separator) for row in rows], 0, end)
    else:
        table = DrawnTable(_aligned_cells(rows), len(rows), 0, end)
    values = [cell for cell in table.cells if cell.column and _STARTS_WITH_A_NUMBER.match(cell.text.content)]
    full_rows = {cell.row for cell in table.cells if cell.column}
    if len(full_rows) < 2 or not any(cell.row and not _is_sentence(cell.text.content) for cell in values):
        return None, end
    return table, end


def _aligned_cells(lines: list[str]) -> list[Cell]:
    """Take the columns from the fullest lines, and put each other cell in those that it stands over."""
    rows = [_cells(line) for line in lines]
    width = max(map(len, rows))
    fullest = [row for row in rows if len(row) == width]
    gutters = []
    for column in range(1, width):
        left_end = max(row[column - 1].end() for row in fullest)
        right_start = min(row[column].start() for row in fullest)
        gutters.append((left_end + right_start) / 2)
    gutters.sort()
    cells = []
    for index, row in enumerate(rows):
        free = 0
        for position, typed in enumerate(row):
            first = last = position
            if len(row) < width:
                first = max(bisect_right(gutters, typed.start() + 1), free)
                last = max(bisect_right(gutters, typed.end() - 2), first)
            cells.append(Cell(index, first, Text(typed[0], indent=typed.start()), 1, last - first + 1))
            free = last + 1
    return cells
