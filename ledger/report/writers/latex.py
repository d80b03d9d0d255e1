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
_SMALLEST_LEGIBLE_FONT = _Font("scriptsize", 4.2, 8)
_LAST_RESORT = _Font("tiny", 3.7, 6)


class _Column(Struct, frozen=True):
    wraps_at: int | None
    """In characters. It is None if the column is as wide as its widest cell."""
    is_numeric: bool


class _Panel(Struct, frozen=True):
    """A table's columns, or some of them, fitted to the page."""

    header: list[str]
    rows: list[list[str]]
    columns: list[_Column]
    font: _Font


def tables(all_tables: list[DocumentTable], style: JournalStyle = "report") -> str:
    floats = []
    for table in all_tables:
        floats += _floats(table, style)
    batches = ["\n".join(floats[start : start + _MOST_FLOATS]) for start in range(0, len(floats), _MOST_FLOATS)]
    return latex_text.with_stand_ins("\\clearpage\n\n".join(batches))


def _floats(table: DocumentTable, style: JournalStyle) -> list[str]:
    """Write a float for each page that the table takes."""
    panels = _panels(table)
    room = _HEIGHT_ABOVE_A_NOTE if table.note else _PAGE_HEIGHT
    floats = []
    caption = table.caption
    for page in _pages(panels, room):
        on_this_page = [replace(panel, rows=panel.rows[page]) for panel in panels]
        floats.append(_float(on_this_page, caption, table.note, style))
        caption = f"{table.caption} (continued)"
    return floats


def _panels(table: DocumentTable) -> list[_Panel]:
    """A table that is too wide loses its workings. If it would still be illegible, it is cut in two where it may be."""
    font = _largest_font([table])
    if font not in _USUAL_FONTS:
        table = _without_workings(table)
        font = _largest_font([table])
    parts = [table]
    if font == _LAST_RESORT and table.second_panel_from:
        indices = list(range(len(table.header)))
        first = indices[: table.second_panel_from]
        second = [0, *indices[table.second_panel_from :]]  # it names the rows again
        parts = [_with_columns(table, first), _with_columns(table, second)]
        font = _largest_font(parts)
    return [_fit(part, font) for part in parts]


def _without_workings(table: DocumentTable) -> DocumentTable:
    return _with_columns(table, [index for index, title in enumerate(table.header) if title not in _WORKINGS])


def _with_columns(table: DocumentTable, indices: list[int]) -> DocumentTable:
    header = [table.header[index] for index in indices]
    rows = [[row[index] for index in indices] for row in table.rows]
    return replace(table, header=header, rows=rows)


def _fit(table: DocumentTable, font: _Font) -> _Panel:
    needs = columns.measure(table, _width, _LONGEST_WORD)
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
    return _Panel(table.header, table.rows, fitted, font)


def _largest_font(parts: list[DocumentTable]) -> _Font:
    needs_by_part = [columns.measure(part, _width, _LONGEST_WORD) for part in parts]
    for font in [*_USUAL_FONTS, _SMALLEST_LEGIBLE_FONT]:
        if all(_fits(needs, font) for needs in needs_by_part):
            return font
    return _LAST_RESORT


def _fits(needs: list[ColumnNeeds], font: _Font) -> bool:
    """A usual font must leave some room to spare. A small one may fit tightly, to avoid a still smaller one."""
    if font in _USUAL_FONTS:
        return _room(font, len(needs)) >= columns.comfortable_width(needs, slack=_LONGEST_WORD)
    return _room(font, len(needs)) >= columns.least_width(needs)


def _room(font: _Font, column_count: int) -> float:
    """Count the characters that fit across the page."""
    return (_PAGE_WIDTH - _GAP * column_count) / font.character_width


def _width(text: str) -> int:
    """Measure text in characters. A stop, a space or a bracket is about half of one, and a sign one and a half."""
    narrow = sum(map(text.count, " .,[]()"))
    wide = sum(map(text.count, "−<>×%"))
    return math.ceil(len(text) - 0.45 * narrow + 0.5 * wide)


def _pages(panels: list[_Panel], room: float) -> list[slice]:
    """Say which rows go on each page."""
    pages = []
    start = 0
    height = 0.0
    for index, row in enumerate(panels[0].rows):
        row_height = sum(_height(panel.rows[index], panel) for panel in panels)
        height += row_height
        goes_with_the_row_above = not row[0]
        if height > room and index > start and not goes_with_the_row_above:
            pages.append(slice(start, index))
            start = index
            height = row_height
    return [*pages, slice(start, None)]


def _height(row: list[str], panel: _Panel) -> float:
    return max(map(_line_count, row, panel.columns)) * panel.font.line_height


def _line_count(cell: str, column: _Column) -> int:
    if not column.wraps_at:
        return 1
    return len(textwrap.wrap(latex_text.at_its_longest(cell), column.wraps_at))


def _float(panels: list[_Panel], caption: str, note: str, style: JournalStyle) -> str:
    font = panels[0].font
    lines = [r"\begin{table}[htbp]", rf"\centering\{font.command}\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}"]
    if style != "report":
        lines.append(r"\renewcommand{\arraystretch}{1.15}\setlength{\belowcaptionskip}{4pt}")
    all_rows = [[caption, note]]
    for panel in panels:
        all_rows += [panel.header, *panel.rows]
    if any(latex_text.needs_t1("".join(row)) for row in all_rows):
        lines.append(r"\fontencoding{T1}\selectfont")
    if caption:
        lines.append(rf"\caption{{{escaped(caption)}}}")
    tabulars = ["\n".join(_tabular(panel, style)) for panel in panels]
    lines.append("\n\\par\\medskip\n".join(tabulars))
    if note:
        lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{{_with_symbols(note, style)}}}")
    lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"


def _tabular(panel: _Panel, style: JournalStyle) -> list[str]:
    column_types = "".join(_column_type(column, panel.font, style) for column in panel.columns)
    if style == "report":
        opening = rf"\begin{{tabular}}{{{column_types}}}"
        closing = r"\end{tabular}"
    else:  # a journal's table is as wide as its note
        opening = rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{column_types}@{{}}}}"
        closing = r"\end{tabular*}"
    top_rule = r"\hline\hline" if style == "economics" else r"\hline"
    body = [_row(row, panel) for row in panel.rows if any(row)]  # a standard error's row is blank in a second panel
    return [opening, top_rule, _header(panel, style), r"\hline", *body, r"\hline", closing]


def _column_type(column: _Column, font: _Font, style: JournalStyle) -> str:
    if column.wraps_at is not None:
        share_of_the_line = column.wraps_at * font.character_width / _PAGE_WIDTH
        return rf"p{{{share_of_the_line:.3f}\linewidth}}"
    if not column.is_numeric:
        return "l"
    return "r" if style == "report" else "c"


def _header(panel: _Panel, style: JournalStyle) -> str:
    if style == "report":
        return _row(panel.header, panel)
    cells = [_with_symbols(title, style) for title in panel.header]
    if style == "medical":
        cells = [rf"\textbf{{{cell}}}" for cell in cells]
    return _joined(cells, panel)


def _with_symbols(text: str, style: JournalStyle) -> str:
    return symbols.in_markup(text, style, r"\textit{{}}", escaped)


def _row(texts: list[str], panel: _Panel) -> str:
    return _joined([_cell(text, column) for text, column in zip(texts, panel.columns, strict=True)], panel)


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


def _joined(cells: list[str], panel: _Panel) -> str:
    aligned = [_alignment(column) + cell for cell, column in zip(cells, panel.columns, strict=True)]
    # An alignment in the last cell gives \\ another meaning.
    end_of_row = r"\tabularnewline" if panel.columns[-1].wraps_at else r"\\"
    return f"{' & '.join(aligned)} {end_of_row}"


def _alignment(column: _Column) -> str:
    if not column.wraps_at:
        return ""
    return r"\centering " if column.is_numeric else r"\raggedright "
