"""A paper in plain text: hard-wrapped paragraphs, and the tables that are typed among them."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from ledger.formats import conventions
from ledger.formats.builder import Builder
from ledger.formats.characters import as_seen, lines_of, squeezed
from ledger.formats.styled import StyledText, plain_text
from ledger.formats.text import drawn_tables, typed_tables
from ledger.formats.text.drawn_tables import DrawnTable
from ledger.formats.text.layout import ANY_SPACE, RateHeader, TextLayout, find_layout, first_lines, split_cells
from ledger.formats.text.typed_tables import FUNCTION_WORD, P_VALUE_IN_PROSE, is_sentence
from ledger.model.manuscript import Manuscript
from ledger.patterns import pattern

# The only small letter after a digit is e, as in 1e-5.
_NUMBER_CELL = pattern(r"[-−<>=(\[ ]{0,4}+\d*+[.,]?\d[^a-df-z]*+|NA|ns")
_TWO_DECIMALS = pattern(r"\.\d\d")
_BULLETS = ("- ", "• ")
_MOST_SENTENCES_AROUND_A_TABLE = 2
_WIDEST_WRAPPED_LINE = 200  # a longer line is a whole paragraph
_LONGEST_UNUSUAL_HEADING = 49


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
    if _TWO_DECIMALS.search(code) and trial.manuscript().tables:
        builder.unread("a table inside a block of code, whose columns are not read")
    for is_filled, run_of_lines in groupby(lines, key=lambda line: bool(line.strip())):
        if is_filled:
            builder.paragraph(plain_text(" ".join(run_of_lines)), "code")


def is_prose(data: bytes, name: str, rate_header: RateHeader) -> bool:
    """Tell a paper from a file that is one table, perhaps with a title and notes."""
    lines = first_lines(data, name)
    layout = find_layout(lines, rate_header)
    sentences = [line for line in lines if is_sentence(line) and not _is_row(line, layout)]
    has_table = layout.has_columns and layout.has_likely_header and lines[layout.header_index] not in sentences
    if has_table:
        return _has_prose_besides_a_table(lines, sentences)
    rows = [line for line in lines[layout.lines_above_body :] if _is_row(line, layout)]
    return len(sentences) > len(rows) or any(map(P_VALUE_IN_PROSE.search, sentences))


def _has_prose_besides_a_table(lines: list[str], sentences: list[str]) -> bool:
    sentences = [line for line in sentences if not conventions.is_note(line) and not conventions.table_caption(line)]
    if not sentences:
        return False
    if len(sentences) > _MOST_SENTENCES_AROUND_A_TABLE or any(map(P_VALUE_IN_PROSE.search, sentences)):
        return True
    has_headings = any(conventions.is_usual_heading(line.strip()) for line in lines[1:])
    return has_headings or any(drawn_tables.find(lines, index) for index in range(len(lines)))


def _is_row(line: str, layout: TextLayout) -> bool:
    if "\t" in line.strip():
        return True
    if layout.separator in (" ", ANY_SPACE) and FUNCTION_WORD.search(line):
        return False
    cells = split_cells(line, layout.separator)
    return len(cells) > 1 and len(cells) == layout.width and any(map(_NUMBER_CELL.fullmatch, cells))


def _add_lines(lines: Sequence[str], builder: Builder) -> None:
    """Add the paragraphs and tables in these lines."""
    paragraph: list[str] = []
    searched_to = 0  # columns are looked for once in each run of lines
    index = 0
    while index < len(lines):
        line = lines[index]
        table = drawn_tables.find(lines, index)
        if table is None and index >= searched_to and typed_tables.has_columns(line):
            table, searched_to = typed_tables.find(lines, index)
        is_break = not line.strip() or typed_tables.is_rule(line)
        if paragraph and (table or is_break or _starts_a_paragraph(line, paragraph)):
            builder.paragraph(_unwrapped(paragraph))
            paragraph = []
        if table:
            _add_table(table, builder)
            index = table.end
            continue
        if not is_break:
            paragraph.append(line)
        index += 1
    builder.paragraph(_unwrapped(paragraph))


def _add_table(table: DrawnTable, builder: Builder) -> None:
    cells = []
    for cell in table.cells:
        text = StyledText(squeezed(as_seen(cell.text.content)), indent=cell.text.indent)
        cells.append(replace(cell, text=text))
    builder.table(cells, table.height, table.header_rows)


def _unwrapped(lines: list[str]) -> StyledText:
    parts = []
    for line in map(str.strip, lines):
        parts.append(line)
        breaks_at_a_hyphen = line.endswith("-") and line[-2:-1].isalpha()
        if not breaks_at_a_hyphen:
            parts.append(" ")
    return plain_text("".join(parts))


def _starts_a_paragraph(line: str, paragraph: list[str]) -> bool:
    """Say whether a line starts a paragraph, though no blank line stands before it."""
    text = line.strip()
    previous_line = paragraph[-1]
    previous_text = previous_line.strip()
    follows_a_lone_line = len(paragraph) == 1
    if text.startswith(_BULLETS) and paragraph[0].lstrip().startswith(_BULLETS):
        return True
    if follows_a_lone_line and _is_heading(previous_text):
        return True
    follows_a_sentence = previous_text.endswith((".", "?", "!"))
    if not follows_a_sentence:
        return follows_a_lone_line and conventions.is_usual_heading(text) and text[0].isupper()
    is_set_in = line[0].isspace() and not previous_line[0].isspace()
    is_caption_or_note = bool(conventions.table_caption(text)) or conventions.is_surely_note(text) or text[0] in "*†‡"
    return is_set_in or is_caption_or_note or _is_heading(text) or len(previous_text) > _WIDEST_WRAPPED_LINE


def _is_heading(text: str) -> bool:
    if conventions.is_usual_heading(text):
        return text[0].isupper() or text[0].isdigit()
    stands_out = conventions.starts_as_numbered_heading(text) or text.isupper()
    return stands_out and len(text) <= _LONGEST_UNUSUAL_HEADING and text[-1].isalpha()
