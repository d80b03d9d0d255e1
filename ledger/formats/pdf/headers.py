"""Which of a table's rows are its header, and which columns each title there covers."""

from msgspec import Struct

from ledger.formats.pdf import text_kinds
from ledger.formats.pdf.columns import ColumnExtent, PlacedPhrase
from ledger.formats.pdf.phrases import Phrase
from ledger.formats.pdf.rows import PhraseRow

_MOST_ROWS_BEFORE_VALUES = 9  # seven of titles and two of panels' names; if there are more, the table is of words
_MOST_ROWS_IN_A_HEADER_OF_WORDS = 3  # two titles that span columns, and then the columns' own
_LEAST_WHOLE_NUMBERS = 2  # in a long row of values; one may be a title, such as a year
_LEAST_PANEL_OUTDENT = 3  # ems left of the first value; a title that wraps stays over its column
_SET_LEFT_TOLERANCE = 0.5  # ems from a column's left edge, which is about the width of a minus sign


class SpanningTitle(Struct, frozen=True):
    text: str
    columns: range


class TableHeader(Struct, frozen=True):
    spanning_rows: list[list[SpanningTitle]]
    """One for each level of titles that cover several columns."""
    column_titles: dict[int, list[Phrase]]
    """The lines of each column's own title."""


def count_header_rows(rows: list[PhraseRow]) -> int:
    """Count the rows before the first with values, less the names of panels just over that."""
    for index, row in enumerate(rows[: _MOST_ROWS_BEFORE_VALUES + 1]):
        if _is_of_values(row):
            return _count_without_panel_names(rows[:index], row)
    for count, row in enumerate(rows[:_MOST_ROWS_IN_A_HEADER_OF_WORDS], 1):
        if len(row.phrases) > 1:
            return count
    return 1


def _after_the_name(row: PhraseRow) -> list[Phrase]:
    """A row's only phrase may be a value."""
    return row.phrases[1:] or row.phrases


def _is_of_values(row: PhraseRow) -> bool:
    """A header may have whole numbers too, so they count only in a row that also has a name."""
    values = [phrase.text for phrase in _after_the_name(row) if text_kinds.CELL_VALUE.fullmatch(phrase.text)]
    if any(map(text_kinds.DECIMAL_FRACTION.search, values)):
        return True
    is_named = len(values) < len(row.phrases)
    return is_named and len(values) >= min(_LEAST_WHOLE_NUMBERS, len(row.phrases) / 2)


def _count_without_panel_names(rows_above: list[PhraseRow], first_of_values: PhraseRow) -> int:
    first_value = _after_the_name(first_of_values)[0]
    count = len(rows_above)
    while count > 1 and _names_a_panel(rows_above[count - 1], first_value):
        count -= 1
    return count


def _names_a_panel(row: PhraseRow, first_value: Phrase) -> bool:
    return len(row.phrases) == 1 and row.left < first_value.left - _LEAST_PANEL_OUTDENT * row.size


def header_of(rows: list[list[PlacedPhrase]], columns: list[ColumnExtent]) -> TableHeader:
    spanning_rows = []
    column_titles: dict[int, list[Phrase]] = {}
    for index, row in enumerate(rows):
        titled_below = _titled_columns(rows[index + 1 :])
        spanning = []
        for title in row:
            covered = _covered_columns(title, row, titled_below, columns)
            if len(covered) == 1:
                column_titles.setdefault(covered.start, []).append(title.phrase)
            else:
                spanning.append(SpanningTitle(title.phrase.text, covered))
        if spanning:
            spanning_rows.append(spanning)
    return TableHeader(spanning_rows, column_titles)


def _titled_columns(rows: list[list[PlacedPhrase]]) -> set[int]:
    """Give the columns that have a title to themselves in these rows."""
    titled = set()
    for row in rows:
        titled |= {title.first for title in row if title.first == title.last}
    return titled


def _covered_columns(
    title: PlacedPhrase, row: list[PlacedPhrase], titled_below: set[int], columns: list[ColumnExtent]
) -> range:
    """A title over others covers as many as it is centred on or, if it is set left, those up to the next title."""
    spans = _possible_spans(title, row, titled_below, len(columns))
    if not spans:
        return range(title.first, title.last + 1)
    from_here = [span for span in spans if span.start == title.first]
    if from_here and _spans_rightwards(title, row, titled_below, columns):
        return max(from_here, key=len)
    return min(spans, key=lambda span: (_whole_ems_off_centre(title.phrase, span, columns), len(span)))


def _possible_spans(
    title: PlacedPhrase, row: list[PlacedPhrase], titled_below: set[int], column_count: int
) -> list[range]:
    """A span reaches neither the column of names nor a neighbour, and each of its columns has a title further down."""
    if title.first == 0 or not titled_below.issuperset((title.first, title.last)):
        return []
    earliest = max((other.last + 1 for other in row if other.last < title.first), default=1)
    limit = min((other.first for other in row if other.first > title.last), default=column_count)
    spans = []
    for first in range(earliest, title.first + 1):
        for last in range(title.last, limit):
            span = range(first, last + 1)
            if titled_below.issuperset(span):
                spans.append(span)
    return spans


def _whole_ems_off_centre(title: Phrase, span: range, columns: list[ColumnExtent]) -> float:
    middle = (columns[span[0]].left + columns[span[-1]].right) / 2
    return abs(middle - title.middle) // title.size


def _spans_rightwards(
    title: PlacedPhrase, row: list[PlacedPhrase], titled_below: set[int], columns: list[ColumnExtent]
) -> bool:
    """A title that is set left may also be just the first line of its own column's title, with blanks beside it."""
    phrase = title.phrase
    is_set_left = abs(phrase.left - columns[title.first].left) < _SET_LEFT_TOLERANCE * phrase.size
    if not is_set_left or text_kinds.is_unfinished(phrase.text):
        return False
    titles_start_here = any(other.first not in titled_below for other in row[1:])  # so a blank here is under a span
    has_few_titles = len(row) < len(titled_below) - 1
    return titles_start_here or has_few_titles
