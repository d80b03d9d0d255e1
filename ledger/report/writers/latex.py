"""Tables to \\input into a manuscript. They need no package, and fit the page of LaTeX's plainest class."""

import math
import textwrap

from msgspec import Struct
from msgspec.structs import replace

from ledger.report.document import DocumentTable, JournalStyle
from ledger.report.writers import columns, latex_text, symbols
from ledger.report.writers.columns import ColumnNeeds
from ledger.report.writers.latex_text import escaped

_PAGE_WIDTH = 345  # points
_PAGE_HEIGHT = 460  # points, less room for a caption
_HEIGHT_ABOVE_A_NOTE = 0.7 * _PAGE_HEIGHT
_GAP = 6  # points between columns
_LONGEST_WORD = 10  # characters, after which a name may break
_WORKINGS = ("Rank", "Threshold", "Local FDR")  # left to the full report, sooner than shrink the type
_MOST_FLOATS = 12  # that LaTeX is asked to hold at once


class _Font(Struct, frozen=True):
    command: str
    character_width: float
    """In points, on the wide side."""
    line_height: float


_USUAL_FONTS = [_Font("small", 4.9, 11), _Font("footnotesize", 4.5, 9.5)]
_SMALL_FONTS = [_Font("scriptsize", 4.2, 8), _Font("tiny", 3.7, 6)]


class _Column(Struct, frozen=True):
    wraps_at: int | None
    """In characters. It is None if the column is as wide as its widest cell."""
    is_numeric: bool


class _Layout(Struct, frozen=True):
    font: _Font
    columns: list[_Column]


def tables(given: list[DocumentTable], style: JournalStyle = "report") -> str:
    floats = []
    for table in given:
        floats += _floats(table, style)
    batches = ["\n".join(floats[start : start + _MOST_FLOATS]) for start in range(0, len(floats), _MOST_FLOATS)]
    return latex_text.with_stand_ins("\\clearpage\n\n".join(batches))


def _floats(table: DocumentTable, style: JournalStyle) -> list[str]:
    """Write a float for each page that the table takes."""
    layout = _fit(table)
    if layout.font not in _USUAL_FONTS:
        table = _without_workings(table)
        layout = _fit(table)
    floats = []
    caption = table.caption
    for rows in _rows_by_page(table, layout):
        floats.append(_float(replace(table, rows=rows, caption=caption), layout, style))
        caption = f"{table.caption} (continued)"
    return floats


def _without_workings(table: DocumentTable) -> DocumentTable:
    return _with_columns(table, [index for index, title in enumerate(table.header) if title not in _WORKINGS])


def _with_columns(table: DocumentTable, indices: list[int]) -> DocumentTable:
    header = [table.header[index] for index in indices]
    rows = [[row[index] for index in indices] for row in table.rows]
    return replace(table, header=header, rows=rows)


def _fit(table: DocumentTable) -> _Layout:
    needs = columns.measure(table, _width, _LONGEST_WORD)
    font = _largest_font(needs)
    spare = _room(font, len(needs)) - columns.least_width(needs)

    # Text is served first, since a name that wraps looks worse than a header that does.
    of_text = [column for column in needs if not column.is_numeric]
    of_numbers = [column for column in needs if column.is_numeric]
    share_for_text = columns.share_granted(of_text, spare)
    spare -= share_for_text * sum(column.lacking for column in of_text)
    share_for_numbers = columns.share_granted(of_numbers, spare)

    fitted = []
    for column in needs:
        share = share_for_numbers if column.is_numeric else share_for_text
        width = column.least + int(share * column.lacking)
        wraps_at = width if width < column.wanted else None
        fitted.append(_Column(wraps_at, column.is_numeric))
    return _Layout(font, fitted)


def _largest_font(needs: list[ColumnNeeds]) -> _Font:
    for font in _USUAL_FONTS:
        if _room(font, len(needs)) >= columns.comfortable_width(needs, slack=_LONGEST_WORD):
            return font
    for font in _SMALL_FONTS:
        if _room(font, len(needs)) >= columns.least_width(needs):
            return font
    return _SMALL_FONTS[-1]


def _room(font: _Font, column_count: int) -> float:
    """Count the characters that fit across the page."""
    return (_PAGE_WIDTH - _GAP * column_count) / font.character_width


def _width(text: str) -> int:
    """Measure text in characters. A stop, a space or a bracket is about half of one, and a sign one and a half."""
    narrow = sum(map(text.count, " .,[]()"))
    wide = sum(map(text.count, "−<>×%"))
    return math.ceil(len(text) - 0.45 * narrow + 0.5 * wide)


def _rows_by_page(table: DocumentTable, layout: _Layout) -> list[list[list[str]]]:
    room = _HEIGHT_ABOVE_A_NOTE if table.note else _PAGE_HEIGHT
    pages: list[list[list[str]]] = [[]]
    height = 0.0
    for row in table.rows:
        row_height = max(map(_line_count, row, layout.columns)) * layout.font.line_height
        height += row_height
        goes_with_the_row_above = not row[0]
        if height > room and pages[-1] and not goes_with_the_row_above:
            pages.append([])
            height = row_height
        pages[-1].append(row)
    return pages


def _line_count(cell: str, column: _Column) -> int:
    if not column.wraps_at:
        return 1
    return len(textwrap.wrap(latex_text.at_its_longest(cell), column.wraps_at))


def _float(table: DocumentTable, layout: _Layout, style: JournalStyle) -> str:
    lines = [r"\begin{table}[htbp]", rf"\centering\{layout.font.command}\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}"]
    if style != "report":
        lines.append(r"\renewcommand{\arraystretch}{1.15}\setlength{\belowcaptionskip}{4pt}")
    all_rows = [[table.caption, table.note], table.header, *table.rows]
    if any(latex_text.needs_t1("".join(row)) for row in all_rows):
        lines.append(r"\fontencoding{T1}\selectfont")
    if table.caption:
        lines.append(rf"\caption{{{escaped(table.caption)}}}")
    lines += _tabular(table, layout, style)
    if table.note:
        lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{{_with_symbols(table.note, style)}}}")
    lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"


def _tabular(table: DocumentTable, layout: _Layout, style: JournalStyle) -> list[str]:
    column_types = "".join(_column_type(column, layout.font, style) for column in layout.columns)
    if style == "report":
        opening = rf"\begin{{tabular}}{{{column_types}}}"
        closing = r"\end{tabular}"
    else:  # a journal's table is as wide as its note
        opening = rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{column_types}@{{}}}}"
        closing = r"\end{tabular*}"
    top_rule = r"\hline\hline" if style == "economics" else r"\hline"
    body = [_row(row, layout) for row in table.rows]
    return [opening, top_rule, _header(table.header, layout, style), r"\hline", *body, r"\hline", closing]


def _column_type(column: _Column, font: _Font, style: JournalStyle) -> str:
    if column.wraps_at is not None:
        share_of_the_line = column.wraps_at * font.character_width / _PAGE_WIDTH
        return rf"p{{{share_of_the_line:.3f}\linewidth}}"
    if not column.is_numeric:
        return "l"
    return "r" if style == "report" else "c"


def _header(titles: list[str], layout: _Layout, style: JournalStyle) -> str:
    if style == "report":
        return _row(titles, layout)
    cells = [_with_symbols(title, style) for title in titles]
    if style == "medical":
        cells = [rf"\textbf{{{cell}}}" for cell in cells]
    return _joined(cells, layout)


def _with_symbols(text: str, style: JournalStyle) -> str:
    return symbols.in_markup(text, style, r"\textit{{}}", escaped)


def _row(texts: list[str], layout: _Layout) -> str:
    return _joined([_cell(text, column) for text, column in zip(texts, layout.columns, strict=True)], layout)


def _cell(text: str, column: _Column) -> str:
    """A word that is wider than its column may break after any character."""
    words = text.split()
    if not column.wraps_at or max(map(len, words), default=0) <= column.wraps_at:
        return escaped(text)
    breakable_words = []
    for word in words:
        pieces = list(word) if len(word) > column.wraps_at else [word]
        breakable_words.append(r"\allowbreak{}".join(map(escaped, pieces)))
    return " ".join(breakable_words)


def _joined(cells: list[str], layout: _Layout) -> str:
    aligned = [_alignment(column) + cell for cell, column in zip(cells, layout.columns, strict=True)]
    # An alignment in the last cell gives \\ another meaning.
    end_of_row = r"\tabularnewline" if layout.columns[-1].wraps_at else r"\\"
    return f"{' & '.join(aligned)} {end_of_row}"


def _alignment(column: _Column) -> str:
    if not column.wraps_at:
        return ""
    return r"\centering " if column.is_numeric else r"\raggedright "
