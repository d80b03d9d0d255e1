"""A table's rows of phrases to a grid of cells. One row of the grid may be printed on several lines."""

from msgspec import Struct

from ledger.formats.grid import Cell
from ledger.formats.pdf import headers, text_kinds
from ledger.formats.pdf.columns import PlacedPhrase, find_columns, place_row
from ledger.formats.pdf.line_joins import joined, with_plain_hyphen
from ledger.formats.pdf.phrases import Phrase
from ledger.formats.pdf.rows import PhraseRow
from ledger.formats.styled import StyledText

# Drops from one line to the next, in ems.
_HALF_LINE_DROP = 0.85  # less than any leading, so the line is centred beside a cell of two lines
_TIGHT_DROP = 1.3  # the leading within a cell; rows have some padding besides
_LOOSE_DROP = 1.7  # more than a cell's leading, unless the table is double-spaced

_LEAST_INDENT = 2  # points, which is more than a glyph's side bearing
_SPACES_TO_AN_EM = 3  # since an indent is given in spaces


class RowBand(Struct, frozen=True):
    """How far down the layer a row of the grid starts and ends."""

    top: float
    bottom: float


class CellGrid(Struct, frozen=True):
    cells: list[Cell]
    bands: list[RowBand]
    header_rows: int
    is_doubtful: bool
    """Some value lies across the border of two columns."""


class _GridRow(Struct):
    first_line: PhraseRow
    last_line: PhraseRow
    placed: list[PlacedPhrase]


def grid_of(lines: list[PhraseRow]) -> CellGrid:
    header_count = headers.count_header_rows(lines)
    header_lines = lines[:header_count]
    body_lines = lines[header_count:]
    columns = find_columns(body_lines or lines, header_lines)
    placed_header = [place_row(line, columns, is_header=True) for line in header_lines]
    placed_body = [place_row(line, columns, is_header=False) for line in body_lines]

    cells: list[Cell] = []
    bands: list[RowBand] = []
    if header_lines:
        header = headers.header_of(placed_header, columns)
        cells += _header_cells(header)
        header_band = RowBand(header_lines[0].top, header_lines[-1].bottom)
        bands += [header_band] * (len(header.spanning_rows) + 1)
    header_rows = len(bands)

    margin = _margin_of_names(placed_body)
    for row in _grid_rows(body_lines, placed_body):
        cells += _body_cells(row.placed, len(bands), margin)
        bands.append(RowBand(row.first_line.top, row.last_line.bottom))
    return CellGrid(cells, bands, header_rows, is_doubtful=any(map(_has_values_run_together, placed_body)))


def _header_cells(header: headers.TableHeader) -> list[Cell]:
    """The columns' own titles make one row, under those that span."""
    cells = []
    for row, titles in enumerate(header.spanning_rows):
        cells += [Cell(row, title.columns.start, StyledText(title.text), width=len(title.columns)) for title in titles]
    last_row = len(header.spanning_rows)
    cells += [Cell(last_row, column, _cell_text(phrases)) for column, phrases in header.column_titles.items()]
    return cells


def _margin_of_names(placed_body: list[list[PlacedPhrase]]) -> float:
    leftmost = [line[0] for line in placed_body]
    return min((placed.phrase.left for placed in leftmost if placed.first == 0), default=0)


def _grid_rows(lines: list[PhraseRow], placed_lines: list[list[PlacedPhrase]]) -> list[_GridRow]:
    """A cell's text may wrap over several lines, and the values beside it stand level with any of them."""
    rows: list[_GridRow] = []
    for line, placed in zip(lines, placed_lines, strict=True):
        if rows and _goes_on(rows[-1], line, placed):
            rows[-1].placed += placed
            rows[-1].last_line = line
        else:
            rows.append(_GridRow(line, line, placed.copy()))
    return rows


def _goes_on(row: _GridRow, line: PhraseRow, placed: list[PlacedPhrase]) -> bool:
    """Say whether a line is more of the row above it. That depends most on the columns in which both have text."""
    drop = (line.baseline - row.last_line.baseline) / line.size
    above = {upper.first: upper.phrase for upper in row.placed}
    stacked = [lower for lower in placed if lower.first in above]
    if drop < _HALF_LINE_DROP and all(_may_wrap(lower) for lower in stacked):
        return True
    is_under_a_lone_name = above.keys() == {0}
    if not stacked:
        is_nameless = placed[0].first > 0
        return is_nameless and is_under_a_lone_name and drop < _TIGHT_DROP
    unfinished = {lower.first for lower in stacked if text_kinds.is_unfinished(above[lower.first].text)}
    if drop > _LOOSE_DROP and not unfinished:
        return False
    if is_under_a_lone_name and len(placed) > 1 and drop > _TIGHT_DROP and not unfinished:
        is_set_in_under_a_panel = stacked[0].phrase.left > above[0].left + _LEAST_INDENT
        if is_set_in_under_a_panel:
            return False
    return all(lower.first in unfinished or text_kinds.is_continuation(lower.phrase.text) for lower in stacked)


def _may_wrap(lower: PlacedPhrase) -> bool:
    """A name's second line may start in any way, but a value's must look like one."""
    return lower.first == 0 or text_kinds.is_continuation(lower.phrase.text)


def _body_cells(placed_phrases: list[PlacedPhrase], row: int, margin: float) -> list[Cell]:
    by_column: dict[int, list[Phrase]] = {}
    for placed in placed_phrases:
        middle_column = (placed.first + placed.last) // 2
        by_column.setdefault(middle_column, []).append(placed.phrase)
    cells = []
    for column, phrases in by_column.items():
        indent = 0
        if column == 0 and margin:
            indent = round(_SPACES_TO_AN_EM * (phrases[0].left - margin) / phrases[0].size)
        cells.append(Cell(row, column, _cell_text(phrases, indent)))
    return cells


def _cell_text(phrases: list[Phrase], indent: int = 0) -> StyledText:
    first, *rest = phrases
    content = first.text
    for phrase in rest:
        content = joined(content, phrase.text)
    has_bold_number = any(phrase.styled.has_bold_number for phrase in phrases)
    return StyledText(with_plain_hyphen(content), first.styled.is_bold, has_bold_number, indent)


def _has_values_run_together(line: list[PlacedPhrase]) -> bool:
    """A phrase across two columns with two numbers in it may be two cells, unless one of them is in brackets."""
    if len(line) == 1:
        return False
    straddling = [placed.phrase.text for placed in line if placed.first < placed.last]
    return any(len(text_kinds.DECIMAL_FRACTION.findall(text)) > 1 and "(" not in text for text in straddling)
