"""A table's columns, which are where its phrases stand under one another, and the columns that each phrase is in."""

from itertools import pairwise

from msgspec import Struct

from ledger.formats.pdf import text_kinds
from ledger.formats.pdf.layers import Piece
from ledger.formats.pdf.phrases import Phrase
from ledger.formats.pdf.rows import PhraseRow
from ledger.patterns import pattern

_WIDEST_GAP_IN_A_COLUMN = 1.5  # ems between cells that take turns, as centred dashes and numbers set right do
_BORDER_TOLERANCE = 1  # points by which a cell may reach past the border that other rows give its column
_LEAST_GAP_BETWEEN_VALUES = 0.15  # ems; at a border, any space parts two numbers
_LEAST_GAP_BETWEEN_WORDS = 0.42  # ems; words need more than an ordinary space

_SECOND_PART = pattern(r"[(\[±]|to\b|[-–]$")  # "(0.2, 0.9)", "± 1.2", "to 0.9", "–"
_FIRST_PART_ENDINGS = ("±", "to", ",")
_VALUE_ENDINGS = "0123456789)]*%"


class ColumnExtent(Struct):
    left: float
    right: float


class PlacedPhrase(Struct, frozen=True):
    """A phrase with the indices of its first and last columns."""

    phrase: Phrase
    first: int
    last: int


def find_columns(body: list[PhraseRow], header: list[PhraseRow]) -> list[ColumnExtent]:
    columns = _lay_out(body)
    merged = columns[:1]
    for column in columns[1:]:
        if _are_one_column(merged[-1], column, body, header):
            merged[-1].right = column.right
        else:
            merged.append(column)
    return merged


def _lay_out(body: list[PhraseRow]) -> list[ColumnExtent]:
    """The fullest rows lay the columns out, and the others widen them or add to them."""
    columns: list[ColumnExtent] = []
    for row in sorted(body, key=lambda row: -len(row.phrases)):
        is_a_lone_name = len(row.phrases) == 1 and not text_kinds.CELL_VALUE.fullmatch(row.phrases[0].text)
        if columns and is_a_lone_name:  # the name of a panel may run under any columns
            continue
        for phrase in row.phrases:
            overlapped = _overlapped(phrase, columns)
            if not overlapped:
                columns.append(ColumnExtent(phrase.left, phrase.right))
                columns.sort(key=lambda column: column.left)
            elif len(overlapped) == 1:
                column = columns[overlapped[0]]
                column.left = min(column.left, phrase.left)
                column.right = max(column.right, phrase.right)
    return columns


def _overlapped(phrase: Phrase, columns: list[ColumnExtent]) -> list[int]:
    return [index for index, column in enumerate(columns) if phrase.left < column.right and column.left < phrase.right]


def _texts_within(row: PhraseRow, column: ColumnExtent) -> list[str]:
    return [phrase.text for phrase in row.phrases if phrase.left < column.right and column.left < phrase.right]


def _are_one_column(first: ColumnExtent, second: ColumnExtent, body: list[PhraseRow], header: list[PhraseRow]) -> bool:
    """Under one title, they are if each cell is typed in two parts, as "5.1  ± 1.2" is, or if no row fills both."""
    if _title_count(ColumnExtent(first.left, second.right), header) > 1:
        return False
    first_texts = []
    second_texts = []
    take_turns = True
    for row in body:
        in_first = _texts_within(row, first)
        in_second = _texts_within(row, second)
        first_texts += in_first
        second_texts += in_second
        if in_first and in_second:
            take_turns = False
    second_goes_on = all(map(_SECOND_PART.match, second_texts))
    first_breaks_off = all(text.endswith(_FIRST_PART_ENDINGS) for text in first_texts)
    are_close = second.left - first.right < _WIDEST_GAP_IN_A_COLUMN * body[0].size
    return second_goes_on or first_breaks_off or (take_turns and are_close)


def _title_count(extent: ColumnExtent, header: list[PhraseRow]) -> int:
    """Count the titles in the lowest row of the header that has any here."""
    for row in reversed(header):
        titles = _texts_within(row, extent)
        if titles:
            return len(titles)
    return 0


def place_row(row: PhraseRow, columns: list[ColumnExtent], *, is_header: bool) -> list[PlacedPhrase]:
    phrases = row.phrases
    if len(phrases) > 1:
        phrases = []
        for phrase in row.phrases:
            phrases += _parted_at_borders(phrase, columns)
    placed = []
    for phrase in phrases:
        indices = _overlapped(phrase, columns) or [_nearest(phrase.middle, columns)]
        is_a_name = indices[0] == 0 and not is_header  # a long one runs on under blank cells, and does not span them
        last = 0 if is_a_name else indices[-1]
        placed.append(PlacedPhrase(phrase, indices[0], last))
    return placed


def _nearest(x: float, columns: list[ColumnExtent]) -> int:
    distances = [max(column.left - x, x - column.right, 0) for column in columns]
    return distances.index(min(distances))


def _parted_at_borders(phrase: Phrase, columns: list[ColumnExtent]) -> list[Phrase]:
    """Cells that were set so close as to make one phrase are parted where a wide space falls between columns."""
    overlapped = _overlapped(phrase, columns)
    if len(overlapped) < 2:
        return [phrase]
    neighbours = [(columns[index], columns[index + 1]) for index in overlapped[:-1]]
    parts = [[phrase.pieces[0]]]
    for before, after in pairwise(phrase.pieces):
        is_at_a_border = any(_is_at_border(before, after, left, right) for left, right in neighbours)
        gap = (after.left - before.right) / phrase.size
        if is_at_a_border and gap > _least_parting_gap(before, after):
            parts.append([])
        parts[-1].append(after)
    return list(map(Phrase.of, parts))


def _is_at_border(before: Piece, after: Piece, left_column: ColumnExtent, right_column: ColumnExtent) -> bool:
    ends_in_time = before.right < right_column.left + _BORDER_TOLERANCE
    starts_late_enough = left_column.right - _BORDER_TOLERANCE < after.left
    return ends_in_time and starts_late_enough


def _least_parting_gap(before: Piece, after: Piece) -> float:
    if text_kinds.CELL_VALUE.fullmatch(after.text) and before.text[-1] in _VALUE_ENDINGS:
        return _LEAST_GAP_BETWEEN_VALUES
    return _LEAST_GAP_BETWEEN_WORDS
