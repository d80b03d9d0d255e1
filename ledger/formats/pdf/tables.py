"""Finding the tables among rows: first each run of rows that have cells, and then whether it really is a table."""

from ledger.formats import conventions
from ledger.formats.pdf import text_kinds
from ledger.formats.pdf.phrases import SAME_SIZE, Phrase
from ledger.formats.pdf.rows import PhraseRow
from ledger.patterns import pattern

# Where a run ends
_MOST_ROW_DROP = 3.6  # ems from one row to the next, which is three lines
_MOST_LONE_ROWS = 6  # of one phrase, between two rows of cells: a wrapped name, and the names of panels
_WIDE_LINE = 0.7  # of the table's width; a name that wraps stays in its column
_LARGER_TYPE = 1.08  # times the table's size, as the body's type is
_SPACE_AFTER_TABLE = 2  # ems, which is more than a line
_ROW_SIZE_TOLERANCE = 0.15  # points; sizes are rounded to tenths, so those of one table may differ by one

# Titles that stand alone over a run
_MOST_TITLE_ROWS = 3  # levels of titles that span columns
_MOST_TITLE_DROP = 2.4  # ems to the row under it, which is a line and a rule with its spacing
_TITLE_SIZE_TOLERANCE = 0.12  # times the table's size; a header may be a point smaller or larger
_LEAST_TITLE_INDENT = 1  # ems; a caption starts at the table's left edge, and a spanning title further in
_MOST_TITLE_WORDS = 8  # more are a sentence
_DROP_TOLERANCE = 0.5  # points, so that a row midway between two others goes with the upper one
_CAPTION_EDGE_TOLERANCE = 3  # points between the left edges, or the middles, of two lines of one caption

# Rows of one phrase that close a run
_MOST_CLOSING_DROP = 1.9  # ems, which is less than a blank line
_LEAST_VALUE_INDENT = 4  # ems; a note or a paragraph is set in by less
_RECENT_ROWS = 5  # that show where the second column starts; an earlier panel may have other columns
_WRAPPED_NAME = pattern(r"[a-z]{2}|[(\[]")  # "baseline", "(years)"

# Whether a run is a table
_LEAST_BOLD_TITLES = 3  # two bold phrases may be a heading and its number
_ALIGNMENT_REACH = 4  # rows above, since the one just above may be blank in that column
_ALIGNMENT_TOLERANCE = 0.7  # ems, or a digit and a point, by which numbers in one column may be out of line
_LEAST_SHARE_ALIGNED = 0.5  # of the rows after the first; headers and spanning cells are not aligned
_MOST_SHARE_WORDY = 0.5  # of the cells of a short run; more are sentences
_LEAST_WORDY_ROWS = 4  # for sentences that line up to be a table all the same
_ROWS_TO_CAPTION_ABOVE = 6  # a caption may have several lines, and only its first has the label
_ROWS_TO_CAPTION_BELOW = 2  # so that first line comes soon, after at most one of notes
_LEAST_SHARE_OF_VALUES = 0.25  # of the cells of a table that has no caption; headers and words are the rest
_NO_VALUE = pattern(r"\d[.;:]$|\d:\d")  # as in a reference: "2016;", "12:34"
_MOST_LOOSE_LINES = 4  # of justified prose in a row that have gaps as wide as a table's
_MOST_PROSE_DROP = 1.6  # ems from the line above; a table has more space over it
_PROSE_SIZE_TOLERANCE = 0.2  # points, for rounding
_JUSTIFIED_TOLERANCE = 2  # points between the right edges of justified lines


def find_tables(rows: list[PhraseRow], prose: set[Phrase]) -> list[list[PhraseRow]]:
    """Give the rows of each table. No table has a phrase that is known to be `prose`."""
    return [run for run in _runs(rows, prose) if _is_a_table(run, rows)]


def _runs(rows: list[PhraseRow], prose: set[Phrase]) -> list[list[PhraseRow]]:
    """A run is of rows that have cells, with the rows of one phrase that lie between them or belong at its ends."""
    runs = []
    run: list[PhraseRow] = []
    lone_rows: list[PhraseRow] = []  # since the last row of cells
    for row in rows:
        is_prose = not prose.isdisjoint(row.phrases)
        if run and (is_prose or _ends_the_run(row, run, lone_rows)):
            runs.append(run + _closing_rows(run, lone_rows))
            run = []
            lone_rows = []
        if is_prose:
            lone_rows = []
        elif row.has_cells:
            run += lone_rows if run else _titles_above(row, lone_rows)
            run.append(row)
            lone_rows = []
        elif row.is_caption:
            lone_rows = [row]
        else:
            lone_rows.append(row)
    if run:
        runs.append(run + _closing_rows(run, lone_rows))
    return runs


def _ends_the_run(row: PhraseRow, run: list[PhraseRow], lone_rows: list[PhraseRow]) -> bool:
    above = lone_rows[-1] if lone_rows else run[-1]
    is_far = row.baseline - above.baseline > _MOST_ROW_DROP * max(row.size, above.size)
    if is_far or row.is_caption or len(lone_rows) > _MOST_LONE_ROWS:
        return True
    return _is_text_after(row, run, lone_rows) or _is_in_other_type(row, run)


def _is_text_after(row: PhraseRow, run: list[PhraseRow], lone_rows: list[PhraseRow]) -> bool:
    """A note or a paragraph starts as one, is in larger type, or runs under several columns for more than a line."""
    if row.has_cells:
        return False
    if conventions.is_surely_note(row.line.text):
        return True
    if not row.line.is_wordy:
        return False
    if row.size > _LARGER_TYPE * run[-1].size:
        return True
    table_width = max(above.right for above in run) - min(above.left for above in run)
    wide = _WIDE_LINE * table_width
    return bool(lone_rows) and lone_rows[-1].line.width > wide and row.line.width > wide


def _is_in_other_type(row: PhraseRow, run: list[PhraseRow]) -> bool:
    """The labels of a figure under a table come after a space, and in a size that none of the table's rows has."""
    is_apart = row.baseline - run[-1].baseline > _SPACE_AFTER_TABLE * run[-1].size
    return is_apart and len(run) > 1 and all(abs(row.size - above.size) > _ROW_SIZE_TOLERANCE for above in run)


def _titles_above(first: PhraseRow, lone_rows: list[PhraseRow]) -> list[PhraseRow]:
    """A title over several columns may be alone in its row. It is set in, and is no line of a caption."""
    titles: list[PhraseRow] = []
    above = lone_rows.copy()
    below = first
    while above and len(titles) < _MOST_TITLE_ROWS:
        row = above.pop()
        if not _is_placed_as_a_title(row, below, first) or _is_caption_or_sentence(row):
            break
        if above and _continues_a_caption(row, above[-1], below):
            break
        titles.insert(0, row)
        below = row
    return titles


def _is_placed_as_a_title(row: PhraseRow, below: PhraseRow, first: PhraseRow) -> bool:
    em = first.size
    is_close = below.baseline - row.baseline < _MOST_TITLE_DROP * em
    is_in_like_type = abs(row.size - em) < _TITLE_SIZE_TOLERANCE * em
    is_set_in = row.left > first.left + _LEAST_TITLE_INDENT * em
    is_over_the_names = row.right < first.left  # where the header under it has no title for them
    return is_close and is_in_like_type and (is_set_in or is_over_the_names)


def _is_caption_or_sentence(row: PhraseRow) -> bool:
    return row.is_caption or row.line.word_count > _MOST_TITLE_WORDS


def _continues_a_caption(row: PhraseRow, above: PhraseRow, below: PhraseRow) -> bool:
    is_nearer_above = row.baseline - above.baseline < below.baseline - row.baseline + _DROP_TOLERANCE
    if not is_nearer_above:
        return False
    is_flush = abs(above.left - row.left) < _CAPTION_EDGE_TOLERANCE
    is_centred = abs(above.line.middle - row.line.middle) < _CAPTION_EDGE_TOLERANCE
    return is_flush or (is_centred and _is_caption_or_sentence(above))


def _closing_rows(run: list[PhraseRow], lone_rows: list[PhraseRow]) -> list[PhraseRow]:
    """Give the rows under the last row of cells that still belong to the table: a lone value, or a wrapped name."""
    closing = []
    above = run[-1]
    for row in lone_rows:
        is_close = row.baseline - above.baseline < _MOST_CLOSING_DROP * row.size
        if not is_close or abs(row.size - above.size) >= SAME_SIZE:
            break
        is_a_value = row.left > run[-1].left + _LEAST_VALUE_INDENT * row.size and not row.line.is_wordy
        if not is_a_value and not _is_a_wrapped_name(row, run):
            break
        closing.append(row)
        above = row
    return closing


def _is_a_wrapped_name(row: PhraseRow, run: list[PhraseRow]) -> bool:
    second_cell_lefts = [above.phrases[1].left for above in run[-_RECENT_ROWS:] if len(above.phrases) > 1]
    second_column = min(second_cell_lefts, default=row.left)
    return row.right < second_column and _WRAPPED_NAME.match(row.line.text) is not None


def _is_a_table(run: list[PhraseRow], all_rows: list[PhraseRow]) -> bool:
    if _has_a_bold_header(run):
        return True
    rows = [row for row in run if row.has_cells]
    if not _is_aligned(rows) or _is_a_few_sentences(rows):
        return False
    if _has_a_caption(run, all_rows):
        return True
    return _has_values(run) and not _is_loose_prose(run, all_rows)


def _has_a_bold_header(run: list[PhraseRow]) -> bool:
    titles = run[0].phrases
    return len(run) > 1 and len(titles) >= _LEAST_BOLD_TITLES and all(title.styled.is_bold for title in titles)


def _cells_after_names(rows: list[PhraseRow]) -> list[Phrase]:
    """The first phrase of a row shows nothing, since lines of prose start under one another too."""
    cells = []
    for row in rows:
        cells += row.phrases[1:]
    return cells


def _is_aligned(rows: list[PhraseRow]) -> bool:
    """Cells stand under one another. Gaps in prose, in a formula or in a list of authors do not."""
    aligned_rows = 0
    for index in range(1, len(rows)):
        cells_above = _cells_after_names(rows[max(index - _ALIGNMENT_REACH, 0) : index])
        if _has_a_cell_under(cells_above, rows[index]):
            aligned_rows += 1
    return aligned_rows > 0 and aligned_rows >= _LEAST_SHARE_ALIGNED * (len(rows) - 1)


def _has_a_cell_under(cells_above: list[Phrase], row: PhraseRow) -> bool:
    """A column may be set left, centred or set right."""
    tolerance = _ALIGNMENT_TOLERANCE * row.size
    for cell in row.phrases[1:]:
        for above in cells_above:
            offset = min(abs(cell.left - above.left), abs(cell.middle - above.middle), abs(cell.right - above.right))
            if offset < tolerance:
                return True
    return False


def _is_a_few_sentences(rows: list[PhraseRow]) -> bool:
    if len(rows) >= _LEAST_WORDY_ROWS:
        return False
    cells = _cells_after_names(rows)
    return sum(cell.is_wordy for cell in cells) > _MOST_SHARE_WORDY * len(cells)


def _has_a_caption(run: list[PhraseRow], all_rows: list[PhraseRow]) -> bool:
    start = all_rows.index(run[0])
    stop = all_rows.index(run[-1]) + 1
    above = all_rows[max(start - _ROWS_TO_CAPTION_ABOVE, 0) : start]
    below = all_rows[stop : stop + _ROWS_TO_CAPTION_BELOW]
    return any(row.is_caption for row in above + below)


def _has_values(run: list[PhraseRow]) -> bool:
    texts = [cell.text for cell in _cells_after_names(run)]
    values = [text for text in texts if text_kinds.STARTS_AS_NUMBER.match(text) and not _NO_VALUE.search(text)]
    return len(values) > _LEAST_SHARE_OF_VALUES * len(texts)


def _is_loose_prose(run: list[PhraseRow], all_rows: list[PhraseRow]) -> bool:
    """A few lines of a justified paragraph may be spaced as widely as cells. They fill the lane, as it does."""
    first = run[0]
    start = all_rows.index(first)
    if start == 0 or len(run) > _MOST_LOOSE_LINES:
        return False
    above = all_rows[start - 1]
    is_close = first.baseline - above.baseline < _MOST_PROSE_DROP * first.size
    is_same_type = abs(first.size - above.size) < _PROSE_SIZE_TOLERANCE
    ends_level = abs(above.right - first.right) < _JUSTIFIED_TOLERANCE
    return is_close and is_same_type and ends_level and above.line.is_wordy
