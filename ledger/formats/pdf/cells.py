"""A table's rows of phrases to a grid of cells. Columns are where phrases stand under one another."""

from itertools import pairwise

from msgspec import Struct

from ledger.formats.grid import Cell
from ledger.formats.pdf.line_joins import joined
from ledger.formats.pdf.lines import Phrase, Row
from ledger.formats.styled import Text
from ledger.patterns import pattern

_A_VALUE = pattern(r"[^\w(]{0,3}(?:[pP] ?[=<] ?)?\.?\d[^a-zA-Z]*(?:(?:to|e)[^a-zA-Z]*)?|.*\d[.·]\d+\W*[(\[].*")
_A_FRACTION = pattern(r"\d[.·]\d|\.\d\d")
_GOES_ON = pattern(r"[a-z]{2}|[(\[±]|& ")
_IS_UNFINISHED = pattern(r"(?:[-,/±\x02\ufffe–]|\b(?:of|and|or|to|in|for|at|with|the|from|vs\.?)|\([^)]*)$")
_SECOND_PART = pattern(r"[(\[±]|to\b|[-–]$")
_MOST_HEADER_ROWS = 7


class Grid(Struct):
    cells: list[Cell]
    bands: list[tuple[float, float]]
    """The top and foot of each row."""
    header_rows: int
    is_doubtful: bool
    """Some value lies across the border of two columns."""


class _Column(Struct):
    left: float
    right: float


class _Placed(Struct):
    """A phrase with its first and last columns."""

    phrase: Phrase
    first: int
    last: int


def grid(rows: list[Row]) -> Grid:
    header_count = _header_count(rows)
    columns = _columns(rows[header_count:] or rows, rows[:header_count])
    placed = [_place(row, columns, is_header=index < header_count) for index, row in enumerate(rows)]
    header = _header(placed[:header_count], columns)
    cells = [cell._replace(row=index) for index, cells in enumerate(header) for cell in cells]
    bands = [(rows[0].top, rows[max(header_count - 1, 0)].bottom)] * len(header)
    body_rows, body = rows[header_count:], placed[header_count:]
    margin = min((row[0].phrase.left for row in body if row[0].first == 0), default=0)
    for group in _logical_rows(body_rows, body):
        cells += _cells([one for index in group for one in body[index]], len(bands), margin)
        bands.append((body_rows[group[0]].top, body_rows[group[-1]].bottom))
    straddling = [one for row in body for one in row if one.first < one.last and len(row) > 1]
    is_doubtful = any(
        len(_A_FRACTION.findall(one.phrase.text)) > 1 and "(" not in one.phrase.text for one in straddling
    )
    return Grid(cells, bands, len(header), is_doubtful)


def _is_of_values(row: Row) -> bool:
    values = [phrase.text for phrase in row.phrases[1:] or row.phrases if _A_VALUE.fullmatch(phrase.text)]
    has_fraction = any(map(_A_FRACTION.search, values))
    is_named = len(values) < len(row.phrases)
    return bool(values) and (has_fraction or (is_named and len(values) >= min(2, len(row.phrases) / 2)))


def _header_count(rows: list[Row]) -> int:
    """The rows before the first with values, less the names of panels just over that."""
    first_values = next((index for index, row in enumerate(rows) if _is_of_values(row)), None)
    if first_values is None or first_values > _MOST_HEADER_ROWS + 2:
        return 1 + next((index for index, row in enumerate(rows[:3]) if len(row.phrases) > 1), 0)
    first_value = rows[first_values].phrases[:2][-1]
    count = first_values
    while count > 1 and _names_a_panel(rows[count - 1], first_value):
        count -= 1
    return count


def _names_a_panel(row: Row, first_value: Phrase) -> bool:
    return len(row.phrases) == 1 and row.left < first_value.left - 3 * row.size


def _overlapping(phrase: Phrase, columns: list[_Column]) -> list[int]:
    return [index for index, column in enumerate(columns) if phrase.left < column.right and column.left < phrase.right]


def _columns(body: list[Row], header: list[Row]) -> list[_Column]:
    """The fullest rows lay them out, and the others widen them or add to them. A header only adds."""
    columns: list[_Column] = []
    fullest_first = sorted(body, key=lambda row: -len(row.phrases))
    for row in fullest_first:
        if columns and len(row.phrases) == 1 and not _A_VALUE.fullmatch(row.phrases[0].text):
            continue  # the name of a panel may run under any columns
        for phrase in row.phrases:
            hit = _overlapping(phrase, columns)
            if not hit:
                columns = sorted([*columns, _Column(phrase.left, phrase.right)], key=lambda column: column.left)
            elif len(hit) == 1:
                column = columns[hit[0]]
                column.left, column.right = min(column.left, phrase.left), max(column.right, phrase.right)
    return _merged(columns, body, header)


def _merged(columns: list[_Column], body: list[Row], header: list[Row]) -> list[_Column]:
    """Two columns are one if the second only goes on from the first, as "(0.2 to 0.9)" or "± 1.2" does."""
    merged = columns[:1]
    for column in columns[1:]:
        if _are_one(merged[-1], column, body, header):
            merged[-1].right = column.right
        else:
            merged.append(column)
    return merged


def _are_one(first: _Column, second: _Column, body: list[Row], header: list[Row]) -> bool:
    both = _Column(first.left, second.right)
    titles = next(filter(None, (_within(row, both) for row in reversed(header))), [])
    if len(titles) > 1:
        return False
    pairs = [(_within(row, first), _within(row, second)) for row in body]
    goes_on = all(_SECOND_PART.match(phrase.text) for _, theirs in pairs for phrase in theirs)
    breaks_off = all(phrase.text.endswith(("±", "to", ",")) for own, _ in pairs for phrase in own)
    take_turns = not any(own and theirs for own, theirs in pairs) and second.left - first.right < 1.5 * body[0].size
    return goes_on or breaks_off or take_turns


def _within(row: Row, column: _Column) -> list[Phrase]:
    return [phrase for phrase in row.phrases if phrase.left < column.right and column.left < phrase.right]


def _nearest(x: float, columns: list[_Column]) -> int:
    return min(range(len(columns)), key=lambda index: max(columns[index].left - x, x - columns[index].right, 0))


def _place(row: Row, columns: list[_Column], *, is_header: bool) -> list[_Placed]:
    placed = []
    for whole in row.phrases:
        for phrase in _apart(whole, columns) if len(row.phrases) > 1 else [whole]:
            hit = _overlapping(phrase, columns) or [_nearest(phrase.middle, columns)]
            is_a_long_name = hit[0] == 0 and not is_header
            placed.append(_Placed(phrase, hit[0], hit[0] if is_a_long_name else hit[-1]))
    return placed


def _apart(phrase: Phrase, columns: list[_Column]) -> list[Phrase]:
    """Cells that were set so close as to make one phrase are parted where a wide space falls between columns."""
    hit = _overlapping(phrase, columns)
    if len(hit) < 2:
        return [phrase]
    borders = [(columns[index].right, columns[index + 1].left) for index in hit[:-1]]
    parts = [[phrase.pieces[0]]]
    for before, piece in pairwise(phrase.pieces):
        is_at_border = any(before.right < stop + 1 and start - 1 < piece.left for start, stop in borders)
        are_values = bool(_A_VALUE.fullmatch(piece.text) and before.text[-1] in "0123456789)]*%")
        gap = (piece.left - before.right) / phrase.size
        if is_at_border and gap > (0.15 if are_values else 0.42):
            parts.append([])
        parts[-1].append(piece)
    return list(map(Phrase.of, parts))


def _header(rows: list[list[_Placed]], columns: list[_Column]) -> list[list[Cell]]:
    """One row for the columns' own titles, whose lines are joined, and one above it for each level of spanning ones."""
    own: dict[int, list[Phrase]] = {}
    spanning: list[list[Cell]] = []
    for index, row in enumerate(rows):
        titled_below = {one.first for lower in rows[index + 1 :] for one in lower if one.first == one.last}
        spans = []
        for one in row:
            first, last = _span(one, row, titled_below, columns)
            if first == last:
                own.setdefault(first, []).append(one.phrase)
            else:
                spans.append(Cell(0, first, Text(one.phrase.text), width=last - first + 1))
        spanning += [spans] if spans else []
    titles = [Cell(0, column, _text(phrases, 0)) for column, phrases in own.items()]
    return [*spanning, titles] if rows else []


def _span(one: _Placed, row: list[_Placed], titled_below: set[int], columns: list[_Column]) -> tuple[int, int]:
    """A title over others covers as many as it is centred on or, if it is set left, those up to the next title."""
    if one.first == 0 or (one.first not in titled_below and one.last not in titled_below):
        return one.first, one.last
    start = max((other.last + 1 for other in row if other.last < one.first), default=1)
    stop = min((other.first for other in row if other.first > one.last), default=len(columns))
    spans = [
        (first, last)
        for first in range(start, one.first + 1)
        for last in range(one.last, stop)
        if all(column in titled_below for column in range(first, last + 1))
    ]

    def off_centre(span: tuple[int, int]) -> float:
        return abs((columns[span[0]].left + columns[span[1]].right) / 2 - one.phrase.middle)

    if not spans:
        return one.first, one.last
    centred = min(spans, key=lambda span: (off_centre(span) // one.phrase.size, span[1] - span[0]))
    is_set_left = abs(one.phrase.left - columns[one.first].left) < 0.5 * one.phrase.size
    titles_start_here = any(other.first not in titled_below for other in row[1:])  # so a blank here is under a span
    if is_set_left and (titles_start_here or len(row) < len(titled_below) - 1) and not _is_unfinished(one.phrase):
        return max((span for span in spans if span[0] == one.first), default=centred)
    return centred


def _is_unfinished(phrase: Phrase) -> bool:
    return _IS_UNFINISHED.search(phrase.text) is not None


def _logical_rows(rows: list[Row], placed: list[list[_Placed]]) -> list[list[int]]:
    """A cell's text may wrap over several lines, and the values beside it stand level with any of them."""
    groups: list[list[int]] = []
    for index, row in enumerate(rows):
        above = [one for earlier in groups[-1] for one in placed[earlier]] if groups else []
        drop = (row.baseline - rows[index - 1].baseline) / row.size
        if above and _goes_on(above, placed[index], drop):
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


def _goes_on(above: list[_Placed], row: list[_Placed], drop: float) -> bool:
    last_in = {one.first: one.phrase for one in above}
    clashes = [(last_in[one.first], one) for one in row if one.first in last_in]
    if drop < 0.85 and all(one.first == 0 or _GOES_ON.match(one.phrase.text) for _, one in clashes):
        return True
    if drop > 1.7 and not any(_is_unfinished(upper) for upper, _ in clashes):
        return False
    is_nameless = row[0].first > 0
    if not clashes:
        return is_nameless and len(last_in) == 1 and 0 in last_in and drop < 1.3
    upper, lower = clashes[0]
    is_set_in_under_a_heading = lower.first == 0 and len(last_in) == 1 < len(row) and lower.phrase.left > upper.left + 2
    if is_set_in_under_a_heading and drop > 1.3 and not _is_unfinished(upper):
        return False
    return all(_GOES_ON.match(one.phrase.text) or _is_unfinished(upper) for upper, one in clashes)


def _cells(placed: list[_Placed], row: int, margin: float) -> list[Cell]:
    by_column: dict[int, list[Phrase]] = {}
    for one in placed:
        by_column.setdefault(one.first if one.first == one.last else _middle_column(one), []).append(one.phrase)
    return [Cell(row, column, _text(phrases, margin if column == 0 else None)) for column, phrases in by_column.items()]


def _middle_column(one: _Placed) -> int:
    return (one.first + one.last) // 2


def _text(phrases: list[Phrase], margin: float | None) -> Text:
    first = phrases[0]
    content = first.text
    for phrase in phrases[1:]:
        content = joined(content, phrase.text)
    indent = round(3 * (first.left - margin) / first.size) if margin else 0
    has_bold_number = any(phrase.styled.has_bold_number for phrase in phrases)
    return Text(joined(content, ""), first.styled.is_bold, has_bold_number, indent)
