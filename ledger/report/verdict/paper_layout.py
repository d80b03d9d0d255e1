"""A paper with its marks laid in, ready for a template: text in stretches, tables in rows, a PDF in pages."""

from collections import defaultdict
from itertools import groupby
from typing import Any, ClassVar

from msgspec import Struct

from ledger.model.manuscript import Box, Paper, Paragraph, Table
from ledger.report.verdict.marks import WORST_FIRST, Highlight, Mark, worst

_MOST_ROWS = 300  # of one table, besides those with a finding
_MOST_COLUMNS = 60
_MOST_PAGES = 80  # of one PDF, besides those with a mark
_MOST_MARKED_PAGES = 300
_START_OF_THE_RIGHT_COLUMN = 0.45  # of a page's width

Stretches = list[tuple[str, Highlight | None]]
"""A text in pieces, each with its highlight if it has one."""


class LaidOutParagraph(Struct, frozen=True):
    kind: ClassVar = "paragraph"
    role: str
    depth: int
    """How many headings it is under."""
    place: str
    """What it is called, if a checker points to it."""
    stretches: Stretches


class LaidOutRow(Struct, frozen=True):
    cells: list[tuple[str, int]]
    """Each text, with how many columns it covers."""
    is_header: bool
    highlight: Highlight | None
    skipped_before: int = 0
    bold_columns: frozenset[int] = frozenset()
    is_indented: bool = False


class LaidOutTable(Struct, frozen=True):
    kind: ClassVar = "table"
    label: str
    highlight: Highlight | None
    """Of what is said of the whole table, or of words that are nowhere in it."""
    caption: Stretches
    column_highlights: dict[int, Highlight]
    """By index, where there is a result in each column."""
    width: int
    rows: list[LaidOutRow]
    skipped_after: int
    notes: list[Stretches]


class LaidOutPage(Struct, frozen=True):
    """A page of a PDF. Its boxes are a left, a top, a width and a height, in shares of the page."""

    kind: ClassVar = "page"
    number: int
    ratio: float
    boxes: list[tuple[Box, Highlight]] = []
    """A box around each highlight that starts here, in reading order."""
    lines: list[tuple[Box, Highlight]] = []
    """What is drawn of each highlight."""


class LaidOutPaper(Struct, frozen=True):
    name: str
    highlight: Highlight | None
    """Of what has no place of its own in the paper."""
    parts: list[LaidOutParagraph | LaidOutTable | LaidOutPage]
    pages_left_out: int = 0


class _MarkedSpan(Struct, frozen=True):
    start: int
    stop: int
    marks: list[Mark]


def lay_out(paper: Paper, marks: list[Mark]) -> LaidOutPaper:
    if paper.pdf:
        return _as_pages(paper.manuscript.name, paper.pdf, marks)
    blocks = paper.manuscript.blocks
    marks_by_block = _marks_by_block(paper, marks)
    parts: list[LaidOutParagraph | LaidOutTable | LaidOutPage] = []
    for index, block in enumerate(blocks):
        if isinstance(block, Paragraph):
            parts.append(_paragraph(block, marks_by_block[index]))
        else:
            parts.append(_table(block, marks_by_block[index]))
    return LaidOutPaper(paper.manuscript.name, Highlight.of(marks_by_block[None]), parts)


def _marks_by_block(paper: Paper, marks: list[Mark]) -> defaultdict[int | None, list[Mark]]:
    """A mark with no block goes to the table that it names, or else under None."""
    index_by_label = {}
    for index, block in enumerate(paper.manuscript.blocks):
        if isinstance(block, Table) and block.label:
            index_by_label[block.label] = index
    by_block: defaultdict[int | None, list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.location.block is None:
            by_block[index_by_label.get(mark.location.where)].append(mark)
        else:
            by_block[mark.location.block].append(mark)
    return by_block


def _paragraph(paragraph: Paragraph, marks: list[Mark]) -> LaidOutParagraph:
    spans = []
    for mark in marks:
        start, stop = mark.location.span or (0, len(paragraph.text))
        spans.append(_MarkedSpan(start, stop, [mark]))
    place = paragraph.sections[-1] if paragraph.sections else "the text"
    return LaidOutParagraph(paragraph.kind, len(paragraph.sections), place, _stretches(paragraph.text, spans))


def _stretches(text: str, spans: list[_MarkedSpan]) -> Stretches:
    stretches: Stretches = []
    position = 0
    for span in _without_overlaps(spans):
        words = text[span.start : span.stop].rstrip()
        stretches.append((text[position : span.start], None))
        stretches.append((words, Highlight.of(span.marks)))
        position = span.start + len(words)
    stretches.append((text[position:], None))
    return stretches


def _without_overlaps(spans: list[_MarkedSpan]) -> list[_MarkedSpan]:
    """Sort the spans, and make one of any that overlap."""
    merged: list[_MarkedSpan] = []
    for span in sorted(spans, key=lambda span: (span.start, span.stop)):
        if merged and span.start < merged[-1].stop:
            last = merged[-1]
            merged[-1] = _MarkedSpan(last.start, max(last.stop, span.stop), last.marks + span.marks)
        else:
            merged.append(span)
    return merged


class _TableMarks(Struct, frozen=True):
    """A table's marks, by where they fall. Rows and columns are numbered as a reader counts them."""

    by_row: dict[int, list[Mark]]
    by_column: dict[int, list[Mark]]
    by_text: list[list[_MarkedSpan]]
    """For its caption, and then for each of its notes."""
    of_the_whole: list[Mark]


def _table(table: Table, marks: list[Mark]) -> LaidOutTable:
    texts = [table.caption, *table.notes]
    sorted_marks = _sort_table_marks(marks, texts)
    rows_by_number, skipped_after = _rows(table, sorted_marks.by_row)
    width = min(table.body.width, _MOST_COLUMNS)

    # A finding about a row or a column that is not shown goes to the whole table.
    out_of_sight = []
    for number, row_marks in sorted_marks.by_row.items():
        if number not in rows_by_number:
            out_of_sight += row_marks
    column_highlights = {}
    for number, column_marks in sorted_marks.by_column.items():
        if number > width:
            out_of_sight += column_marks
        elif highlight := Highlight.of(column_marks):
            column_highlights[number - 1] = highlight
    of_the_whole = sorted_marks.of_the_whole + [mark for mark in out_of_sight if mark.findings]

    caption, *notes = map(_stretches, texts, sorted_marks.by_text)
    return LaidOutTable(
        label=table.label,
        highlight=Highlight.of(of_the_whole),
        caption=caption,
        column_highlights=column_highlights,
        width=width,
        rows=list(rows_by_number.values()),
        skipped_after=skipped_after,
        notes=notes,
    )


def _sort_table_marks(marks: list[Mark], texts: list[str]) -> _TableMarks:
    sorted_marks = _TableMarks(by_row={}, by_column={}, by_text=[[] for _ in texts], of_the_whole=[])
    for mark in marks:
        location = mark.location
        number, _ = location.span or (0, 0)
        if number and location.unit == "column":
            sorted_marks.by_column.setdefault(number, []).append(mark)
        elif number and location.unit:
            sorted_marks.by_row.setdefault(number, []).append(mark)
        elif place := _find(location.quote, texts):
            text_index, start = place
            sorted_marks.by_text[text_index].append(_MarkedSpan(start, start + len(location.quote), [mark]))
        else:
            sorted_marks.of_the_whole.append(mark)
    return sorted_marks


def _find(quote: str, texts: list[str]) -> tuple[int, int] | None:
    """Say which text is the first to have a quotation, and where."""
    for index, text in enumerate(texts):
        if quote and quote in text:
            return index, text.index(quote)
    return None


def _rows(table: Table, marks_by_row: dict[int, list[Mark]]) -> tuple[dict[int, LaidOutRow], int]:
    """Give the rows that are shown, by number, and how many are left out after the last."""
    is_the_whole_file = not table.label and len(table.header) == 1
    first_of_the_body = table.first_row if is_the_whole_file else len(table.header) + 1

    rows = {}
    for number, titles in enumerate(table.header, first_of_the_body - len(table.header)):
        highlight = Highlight.of(marks_by_row.get(number, []))
        rows[number] = LaidOutRow(_merged(titles[:_MOST_COLUMNS]), is_header=True, highlight=highlight)

    indices = _shown_indices(len(table.body), marks_by_row, first_of_the_body)
    values_by_row = table.body[indices, :_MOST_COLUMNS].rows() if indices else []
    next_index = 0
    for index, values in zip(indices, values_by_row, strict=True):
        number = first_of_the_body + index
        rows[number] = LaidOutRow(
            _body_cells(values),
            is_header=False,
            highlight=Highlight.of(marks_by_row.get(number, [])),
            skipped_before=index - next_index,
            bold_columns=frozenset(column for column in range(len(values)) if (index, column) in table.bold),
            is_indented=index in table.indented,
        )
        next_index = index + 1
    return rows, len(table.body) - next_index


def _shown_indices(row_count: int, marks_by_row: dict[int, list[Mark]], first_number: int) -> list[int]:
    """Choose the first rows of a table's body, and any later one that has a finding."""
    indices = set(range(min(row_count, _MOST_ROWS)))
    for number, marks in marks_by_row.items():
        index = number - first_number
        if 0 <= index < row_count and any(mark.findings for mark in marks):
            indices.add(index)
    return sorted(indices)


def _body_cells(values: tuple[Any, ...]) -> list[tuple[str, int]]:
    """Equal cells in the body may be a coincidence, so they are merged only if they run right across."""
    texts = [_cell_text(value) for value in values]
    if len(texts) > 2 and len(set(texts)) == 1:
        return _merged(texts)
    return [(text, 1) for text in texts]


def _cell_text(value: str | float | None) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else str(value)


def _merged(texts: list[str]) -> list[tuple[str, int]]:
    """In a manuscript's table, a merged cell's text stands in every column that it covers."""
    return [(text, len(list(repeats))) for text, repeats in groupby(texts)]


def _as_pages(name: str, pdf: bytes, marks: list[Mark]) -> LaidOutPaper:
    from ledger.formats.pdf import pictures

    frames = dict(enumerate(pictures.page_views(pdf), 1))
    marks_by_box = defaultdict(list)
    for mark in marks:
        if number := mark.location.page:
            box = mark.location.box or frames[number].bounds
            marks_by_box[number, box].append(mark)
    pages = {number: LaidOutPage(number, frames[number].ratio) for number in _shown_pages(len(frames), marks_by_box)}

    for (number, box), marks_in_box in marks_by_box.items():
        highlight = Highlight.of(marks_in_box)
        if number not in pages or not highlight:
            continue
        pages[number].boxes.append((frames[number].shares(box), highlight))
        for page_of_line, line in highlight.marks[0].location.lines or [(number, box)]:
            if page_of_line in pages:
                pages[page_of_line].lines.append((frames[page_of_line].shares(line), highlight))
    for page in pages.values():
        page.boxes.sort(key=_reading_order)

    unplaced = [mark for mark in marks if mark.location.page not in pages]
    return LaidOutPaper(name, Highlight.of(unplaced), [*pages.values()], pages_left_out=len(frames) - len(pages))


def _shown_pages(page_count: int, marks_by_box: dict[tuple[int, Box], list[Mark]]) -> list[int]:
    """Choose the first pages, and those with a mark; of too many such, the ones with the worst marks."""

    def rank(place: tuple[int, Box]) -> int:
        return WORST_FIRST.index(worst(mark.agreement for mark in marks_by_box[place]))

    worst_first = list(dict.fromkeys(number for number, _ in sorted(marks_by_box, key=rank)))
    first_pages = range(1, min(page_count, _MOST_PAGES) + 1)
    return sorted({*first_pages, *worst_first[:_MOST_MARKED_PAGES]})


def _reading_order(boxed: tuple[Box, Highlight]) -> tuple[bool, float]:
    """Go down the left half of the page, and then down the right."""
    (left, top, _, _), _ = boxed
    return left > _START_OF_THE_RIGHT_COLUMN, top
