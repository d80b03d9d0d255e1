"""Which parts of a page are tables and which are prose, and the order in which they are read."""

import re
from bisect import bisect
from collections import Counter
from itertools import pairwise

from msgspec import Struct

from ledger.formats import conventions
from ledger.formats.pdf import lines
from ledger.formats.pdf.lines import Phrase, Row
from ledger.formats.pdf.pages import Sheet
from ledger.patterns import pattern

_LEAST_LINES = 3  # that show a column of prose
_WIDE = 0.2  # of the page: the narrowest column
_ROW_GAP = 3.6  # times the type's size, from one row of a table to the next
_MOST_BETWEEN = 6  # rows of one phrase, between two rows of cells
_LIST_MARK = pattern(r"[(\[]?(?:\d{1,3}(?:\.\d{1,2}){0,3}|[a-zA-Z]|[ivx]{1,4}|H\d\w?)[.:)\]]?|\W{1,3}|[ᵃ-ᶿʰ-ʸ⁰-⁹¹²³]+")
_A_NUMBER = pattern(r"[^\w]{0,3}(?:[pP] ?[=<] ?)?\.?\d")


class Region(Struct):
    rows: list[Row]
    is_table: bool
    lane: int | None
    """Its column of the page, or None if it runs across."""


def of_sheet(sheet: Sheet, phrases: list[Phrase], body_size: float) -> list[Region]:
    """In reading order: down each column in turn, between the things that run across them."""
    gutters = _gutters(sheet, phrases, body_size)
    regions: list[Region] = []
    if gutters:
        prose = _column_prose(phrases, gutters, body_size)
        captions = [phrase for phrase in phrases if phrase.pieces[0].text[:3] in ("Tab", "TAB") and _is_a_label(phrase)]
        across = [rows for rows in _tables(lines.rows(phrases), prose) if _runs_across(rows, gutters, captions)]
        regions += [Region(rows, True, None) for rows in across]
        taken = {id(piece) for rows in across for row in rows for phrase in row.phrases for piece in phrase.pieces}
        phrases = [phrase for phrase in phrases if id(phrase.pieces[0]) not in taken]
    for lane, in_lane in _by_lane(phrases, gutters).items():
        rows = lines.rows(in_lane)
        tables = _tables(rows, set())
        in_tables = {row for table in tables for row in table}
        regions += [Region(table, True, lane) for table in tables]
        regions += [Region([row], False, lane) for row in rows if row not in in_tables]
    return _in_reading_order(regions)


def _gutters(sheet: Sheet, phrases: list[Phrase], body_size: float) -> list[float]:
    """Just left of each column of prose but the first; or, failing that, just right of a narrow first one."""
    left, _, right, _ = sheet.bounds
    width = right - left
    wordy = [phrase for phrase in phrases if lines.is_wordy(phrase) and phrase.width > _WIDE * width]
    gutters: list[float] = []
    for edge, count in sorted(Counter(round(phrase.left / 3) * 3 for phrase in wordy).items()):
        is_apart = edge > (gutters[-1] if gutters else left + 0.06 * width) + _WIDE * width
        if is_apart and count >= _LEAST_LINES and _is_a_column(edge, wordy, body_size):
            marks = [one.left for one in phrases if edge - 30 < one.left < edge - 4 and _LIST_MARK.fullmatch(one.text)]
            gutters.append(min(marks) - 3 if len(marks) > 1 else edge - 4)
    body = [phrase for phrase in wordy if abs(phrase.size - body_size) < 0.3]
    on_the_left = sorted(phrase.right for phrase in body if phrase.right < left + 0.53 * width)
    is_justified = len(on_the_left) >= _LEAST_LINES and on_the_left[-1] - on_the_left[-_LEAST_LINES] < 3
    if not gutters and is_justified and len(on_the_left) > 0.6 * len(body) and on_the_left[-1] > left + 0.44 * width:
        gutters.append(on_the_left[-1] + 4)
    return gutters


def _is_a_column(edge: float, wordy: list[Phrase], body_size: float) -> bool:
    """A table's column of words is in smaller type than the body, and has no such column level with it."""
    own = [phrase for phrase in wordy if abs(phrase.left - edge) <= 2]
    in_body_type = sum(abs(phrase.size - body_size) < 0.3 for phrase in own)
    crossing = sum(
        phrase.left < edge - 20 and phrase.right > edge + 20 and abs(phrase.size - body_size) < 0.3 for phrase in wordy
    )
    beside = sum(phrase.right < edge for phrase in wordy)
    return (in_body_type >= _LEAST_LINES and (beside >= _LEAST_LINES or not crossing)) or min(beside, len(own)) >= 8


def _lane(phrase: Phrase, gutters: list[float]) -> int | None:
    lane = bisect(gutters, phrase.left + 2)
    return lane if lane == bisect(gutters, phrase.right - 4) or phrase.width < 6 else None


def _by_lane(phrases: list[Phrase], gutters: list[float]) -> dict[int | None, list[Phrase]]:
    """What is level with a phrase that runs across, or is the short last line under it, runs across too."""
    lanes: dict[int | None, list[Phrase]] = {}
    across = [phrase for phrase in phrases if _lane(phrase, gutters) is None]
    for phrase in phrases:
        lane = _lane(phrase, gutters)
        if lane is not None and any(_goes_with(phrase, wide) for wide in across):
            lane = None
        lanes.setdefault(lane, []).append(phrase)
    return lanes


def _goes_with(phrase: Phrase, wide: Phrase) -> bool:
    drop = (phrase.baseline - wide.baseline) / wide.size
    if abs(drop) < 0.35:
        return min(abs(phrase.left - wide.right), abs(wide.left - phrase.right)) < 4 * wide.size
    return 0 < drop < 1.5 and abs(phrase.size - wide.size) < 0.1 and abs(phrase.left - wide.left) < 2


def _column_prose(phrases: list[Phrase], gutters: list[float], body_size: float) -> set[Phrase]:
    """The lines that fill a column, in the body's type or several in a row."""
    edges = [min(phrase.left for phrase in phrases), *gutters, max(phrase.right for phrase in phrases)]
    widths = [right - left for left, right in pairwise(edges)]
    prose = set()
    for lane, in_lane in _by_lane(phrases, gutters).items():
        if lane is None:
            continue
        rows = lines.rows(in_lane)
        is_full = [
            len(row.phrases) == 1 and row.phrases[0].width > 0.75 * min(widths[lane], widths[-1]) for row in rows
        ]
        for index, row in enumerate(rows):
            is_in_a_block = sum(is_full[max(index - 2, 0) : index + 3]) >= 4
            is_body = abs(row.size - body_size) < 0.3 and any(is_full[max(index - 1, 0) : index + 2])
            if is_in_a_block or (is_body and len(row.phrases) == 1):
                prose.update(row.phrases)
    return prose


def _is_a_label(phrase: Phrase) -> bool:
    return conventions.table_caption(phrase.text, is_set_off=phrase.pieces[0].is_bold) is not None


def _runs_across(rows: list[Row], gutters: list[float], captions: list[Phrase]) -> bool:
    """Two tables side by side have a caption each, or rows of their own with a name at the left."""
    top, bottom = rows[0].baseline - 8 * rows[0].size, rows[-1].baseline
    if len({bisect(gutters, caption.left + 2) for caption in captions if top < caption.baseline < bottom}) > 1:
        return False
    with_cells = list(filter(_has_cells, rows))
    on_both_sides = named_twice = 0
    for row in with_cells:
        in_lanes = [_lane(phrase, gutters) for phrase in row.phrases]
        on_both_sides += len(set(in_lanes)) > 1
        firsts = [row.phrases[index] for index in range(1, len(in_lanes)) if in_lanes[index] != in_lanes[index - 1]]
        named_twice += None not in in_lanes and any(re.match("[A-Za-z]{3}", phrase.text) for phrase in firsts)
    numbers = sum(_has_number(row) for row in with_cells)
    return on_both_sides > len(with_cells) / 2 and not (numbers and named_twice > 0.7 * len(with_cells))


def _has_cells(row: Row) -> bool:
    """Not a numbered heading, an item of a list, a caption after its label, or a formula with its number."""
    if len(row.phrases) < 2 or _is_a_caption(row):
        return False
    if sum(phrase.text.endswith((",", ";")) for phrase in row.phrases) >= max(len(row.phrases) / 2, 2):
        return False  # a line of statistics that justifying has spread out
    first, last = row.phrases[0], row.phrases[-1]
    if len(row.phrases) == 2:
        is_a_marked_line = _LIST_MARK.fullmatch(first.text) and not _A_NUMBER.match(last.text)
        return not is_a_marked_line and not re.fullmatch(r"\(\d{1,2}\)", last.text)
    return True


def _has_number(row: Row) -> bool:
    return any(_A_NUMBER.match(phrase.text) for phrase in row.phrases[1:])


def _is_a_caption(row: Row) -> bool:
    text = row.whole().text[:200] if row.phrases[0].text[:1] in "TFSAEeOW" else ""
    is_set_off = row.phrases[0].pieces[0].is_bold or len(row.phrases) > 1
    return bool(
        conventions.table_caption(text, is_set_off=is_set_off)
        or conventions.figure_caption(text, is_set_off=is_set_off)
    )


def _tables(rows: list[Row], prose: set[Phrase]) -> list[list[Row]]:
    """Each is a run of rows that have cells, with the rows of one phrase that lie between and belong to them."""
    tables: list[list[Row]] = []
    table: list[Row] = []
    between: list[Row] = []
    for row in rows:
        is_prose = not prose.isdisjoint(row.phrases)
        last = (between or table or [row])[-1]
        ends_it = is_prose or row.baseline - last.baseline > _ROW_GAP * max(row.size, last.size) or _is_a_caption(row)
        if table and (
            ends_it
            or len(between) > _MOST_BETWEEN
            or _is_text_after(row, table, between)
            or _is_in_other_type(row, table)
        ):
            tables.append([*table, *_last_cells(table, between)])
            table, between = [], []
        if _has_cells(row) and not is_prose:
            table += [*(between if table else _headers_above(row, between)), row]
            between = []
        elif is_prose or _is_a_caption(row):
            between = [] if is_prose else [row]
        else:
            between.append(row)
    tables += [[*table, *_last_cells(table, between)]] if table else []
    return [table for table in tables if _is_a_table(table, rows)]


def _is_a_table(table: list[Row], rows: list[Row]) -> bool:
    top = table[0].phrases
    has_a_header = len(top) > 2 and all(phrase.styled.is_bold for phrase in top) and len(table) > 1
    if has_a_header or not _is_a_grid(table):
        return has_a_header
    return _has_a_caption(table, rows) or (_has_values(table) and not _is_loose_prose(table, rows))


def _is_loose_prose(table: list[Row], rows: list[Row]) -> bool:
    """A few lines of a justified paragraph may be spaced as widely as cells. They fill the column, as it does."""
    index = rows.index(table[0])
    if not index or len(table) > 4:
        return False
    above, first = rows[index - 1], table[0]
    is_close = first.baseline - above.baseline < 1.6 * first.size and abs(first.size - above.size) < 0.2
    return is_close and lines.is_wordy(above.whole()) and abs(above.right - first.right) < 2


def _has_values(table: list[Row]) -> bool:
    cells = [phrase.text for row in table for phrase in row.phrases[1:]]
    return (
        sum(bool(_A_NUMBER.match(cell)) and not re.search(r"\d[.;:]$|\d:\d", cell) for cell in cells) > len(cells) / 4
    )


def _has_a_caption(table: list[Row], rows: list[Row]) -> bool:
    start, stop = rows.index(table[0]), rows.index(table[-1])
    return any(map(_is_a_caption, [*rows[max(start - 6, 0) : start], *rows[stop + 1 : stop + 3]]))


def _is_in_other_type(row: Row, table: list[Row]) -> bool:
    """After a space, as the labels of a figure under a table are. A table's own rows are all in one size."""
    is_apart = row.baseline - table[-1].baseline > 2 * table[-1].size
    return is_apart and len(table) > 1 and all(abs(row.size - above.size) > 0.15 for above in table)


def _is_text_after(row: Row, table: list[Row], between: list[Row]) -> bool:
    """A note or a paragraph: in other type, or running under several columns for more than a line."""
    if _has_cells(row):
        return False
    left, right = min(one.left for one in table), max(one.right for one in table)
    phrase = row.whole()
    is_wide = phrase.width > 0.7 * (right - left) and lines.is_wordy(phrase)
    follows_a_wide_one = any(one.whole().width > 0.7 * (right - left) for one in between[-1:])
    is_larger = row.size > 1.08 * table[-1].size and lines.is_wordy(phrase)
    return conventions.is_surely_note(phrase.text) or is_larger or (is_wide and follows_a_wide_one)


def _headers_above(first: Row, above: list[Row]) -> list[Row]:
    """A header over several columns may be alone in its row. It is set in, and is no line of a caption."""
    headers: list[Row] = []
    below = first
    for row, upper in zip(reversed(above[-3:]), reversed([None, *above][-4:-1]), strict=False):
        is_close = below.baseline - row.baseline < 2.4 * first.size and abs(row.size - first.size) < 0.12 * first.size
        goes_on = upper is not None and row.baseline - upper.baseline < below.baseline - row.baseline + 0.5
        is_in_a_caption = _is_a_caption(row) or (goes_on and upper is not None and abs(upper.left - row.left) < 3)
        is_centred = goes_on and upper is not None and abs(upper.whole().middle - row.whole().middle) < 3
        is_set_in = row.left > first.left + first.size or first.left > row.right
        if not is_close or is_in_a_caption or (is_centred and upper and _is_wide_text(upper)) or not is_set_in:
            break
        if row.whole().words > 8:
            break
        headers.insert(0, row)
        below = row
    return headers


def _is_wide_text(row: Row) -> bool:
    return _is_a_caption(row) or row.whole().words > 8


def _last_cells(table: list[Row], after: list[Row]) -> list[Row]:
    """The rows of one phrase under a table's last row that still belong to it: a wrapped cell, or a lone value."""
    kept: list[Row] = []
    for row in after:
        last, phrase = (kept or table)[-1], row.whole()
        is_close = row.baseline - last.baseline < 1.9 * row.size and abs(row.size - last.size) < 0.3
        is_a_value = row.left > table[-1].left + 4 * row.size and phrase.words < 4
        second_column = min((one.phrases[1].left for one in table[-5:] if len(one.phrases) > 1), default=row.left)
        is_wrapped = re.match(r"[a-z]{2}|[(\[]", phrase.text) and row.right < second_column
        if not is_close or not (is_a_value or is_wrapped):
            break
        kept.append(row)
    return kept


def _is_a_grid(rows: list[Row]) -> bool:
    """Cells stand under one another. Gaps in prose, in a formula or in a list of authors do not."""
    with_cells = list(filter(_has_cells, rows))
    aligned = 0
    for index, row in enumerate(with_cells[1:], 1):
        edges = [_edges(phrase) for above in with_cells[max(index - 4, 0) : index] for phrase in above.phrases[1:]]
        aligned += any(
            abs(own - other) < 0.7 * row.size
            for phrase in row.phrases[1:]
            for theirs in edges
            for own, other in zip(_edges(phrase), theirs, strict=True)
        )
    cells = [phrase for row in with_cells for phrase in row.phrases[1:]]
    is_of_sentences = sum(map(lines.is_wordy, cells)) > len(cells) / 2 and len(with_cells) < 4
    return aligned >= max(1, (len(with_cells) - 1) / 2) and not is_of_sentences


def _edges(phrase: Phrase) -> tuple[float, float, float]:
    return phrase.left, phrase.middle, phrase.right


def _in_reading_order(regions: list[Region]) -> list[Region]:
    dividers = sorted(region.rows[0].baseline for region in regions if region.lane is None)

    def place(region: Region) -> tuple[int, int, float]:
        baseline = region.rows[0].baseline
        return bisect(dividers, baseline), -1 if region.lane is None else region.lane, baseline

    return sorted(regions, key=place)
