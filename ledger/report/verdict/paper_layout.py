"""A paper with its marks laid in, ready for a template: text in stretches, tables in rows, a PDF in pages."""

from collections.abc import Iterable
from itertools import groupby
from typing import ClassVar

from msgspec import Struct

from ledger.model.manuscript import Box, Paper, Paragraph, Table
from ledger.report.verdict.marks import WORST_FIRST, Mark, State

_MOST_ROWS = 300  # of one table, besides those with a finding
_MOST_COLUMNS = 60
_MOST_PAGES = 80  # of one PDF, besides those with a mark
_MOST_MARKED_PAGES = 300


class Spot(Struct, frozen=True):
    """The marks that fall in one place. The gravest comes first."""

    marks: list[Mark]

    @classmethod
    def of(cls, marks: Iterable[Mark]) -> "Spot | None":
        gravest_first = sorted(marks, key=lambda mark: WORST_FIRST.index(mark.state))
        return cls(gravest_first) if gravest_first else None

    @property
    def state(self) -> State:
        return self.marks[0].state

    @property
    def findings(self) -> list[int]:
        return sorted({number for mark in self.marks for number in mark.findings})

    @property
    def tests(self) -> list[int]:
        return sorted({number for mark in self.marks for number in mark.tests})


Stretches = list[tuple[str, Spot | None]]


class Text(Struct, frozen=True):
    kind: ClassVar = "text"
    role: str
    depth: int
    place: str
    stretches: Stretches


class Row(Struct, frozen=True):
    cells: list[tuple[str, int]]
    """Each with how many columns it covers."""
    is_header: bool
    spot: Spot | None
    skipped_before: int = 0
    bold: frozenset[int] = frozenset()
    is_indented: bool = False


class Grid(Struct, frozen=True):
    kind: ClassVar = "grid"
    label: str
    spot: Spot | None
    """What is said of it as a whole, or of words that are nowhere else in it."""
    caption: Stretches
    columns: dict[int, Spot]
    """Of a table that has a result in each column, from 0."""
    width: int
    rows: list[Row]
    skipped_after: int
    notes: list[Stretches]


class Page(Struct, frozen=True):
    kind: ClassVar = "page"
    number: int
    ratio: float
    boxes: list[tuple[Box, Spot]] = []
    """Around each spot that starts here, in shares of the page: down one half of it, and then the other."""
    lines: list[tuple[Box, Spot]] = []
    """What is drawn of each spot."""


class Shown(Struct, frozen=True):
    name: str
    spot: Spot | None
    """What has no place of its own in it."""
    parts: list[Text | Grid | Page]
    pages_left_out: int = 0


def shown(paper: Paper, marks: list[Mark]) -> Shown:
    if paper.pdf:
        return _as_pages(paper.manuscript.name, paper.pdf, marks)
    blocks = paper.manuscript.blocks
    by_label = {block.label: index for index, block in enumerate(blocks) if isinstance(block, Table) and block.label}
    by_block: dict[int | None, list[Mark]] = {}
    for mark in marks:
        index = by_label.get(mark.location.where) if mark.location.block is None else mark.location.block
        by_block.setdefault(index, []).append(mark)
    parts: list[Text | Grid | Page] = [
        _text(block, by_block.get(index, [])) if isinstance(block, Paragraph) else _grid(block, by_block.get(index, []))
        for index, block in enumerate(blocks)
    ]
    return Shown(paper.manuscript.name, Spot.of(by_block.get(None, [])), parts)


def _text(paragraph: Paragraph, marks: list[Mark]) -> Text:
    spans = [(mark.location.span or (0, len(paragraph.text)), mark) for mark in marks]
    place = paragraph.sections[-1] if paragraph.sections else "the text"
    return Text(paragraph.kind, len(paragraph.sections), place, _stretches(paragraph.text, spans))


def _stretches(text: str, spans: list[tuple[tuple[int, int], Mark]]) -> Stretches:
    """Spans that overlap become one."""
    merged: list[tuple[int, int, list[Mark]]] = []
    for (start, stop), mark in sorted(spans, key=lambda pair: pair[0]):
        if merged and start < merged[-1][1]:
            first, last, marks = merged.pop()
            merged.append((first, max(last, stop), [*marks, mark]))
        else:
            merged.append((start, stop, [mark]))
    stretches: Stretches = []
    done = 0
    for start, stop, marks in merged:
        words = text[start:stop].rstrip()
        stretches += [(text[done:start], None), (words, Spot.of(marks))]
        done = start + len(words)
    return [*stretches, (text[done:], None)]


def _grid(table: Table, marks: list[Mark]) -> Grid:
    texts = [table.caption, *table.notes]
    in_texts: list[list[tuple[tuple[int, int], Mark]]] = [[] for _ in texts]
    by_row: dict[int, list[Mark]] = {}
    by_column: dict[int, list[Mark]] = {}
    of_the_whole = []
    for mark in marks:
        location, (number, _) = mark.location, mark.location.span or (0, 0)
        if location.unit and number:
            (by_column if location.unit == "column" else by_row).setdefault(number, []).append(mark)
        elif found := _among(texts, location.quote):
            in_texts[found[0]].append(((found[1], found[1] + len(location.quote)), mark))
        else:
            of_the_whole.append(mark)
    rows, skipped = _rows(table, by_row)
    width = min(table.body.width, _MOST_COLUMNS)
    columns = {number - 1: Spot.of(by_column.pop(number)) for number in list(by_column) if number <= width}
    unplaced = [mark for left in (*by_row.values(), *by_column.values()) for mark in left if mark.findings]
    caption, *notes = (_stretches(text, spans) for text, spans in zip(texts, in_texts, strict=True))
    spots = {index: spot for index, spot in columns.items() if spot}
    return Grid(table.label, Spot.of([*of_the_whole, *unplaced]), caption, spots, width, rows, skipped, notes)


def _among(texts: list[str], quote: str) -> tuple[int, int] | None:
    """Which text has it, and where."""
    return next(((index, text.index(quote)) for index, text in enumerate(texts) if quote and quote in text), None)


def _rows(table: Table, by_row: dict[int, list[Mark]]) -> tuple[list[Row], int]:
    """It takes the marks that it places out of `by_row`. Returns too how many rows are left out at the end."""
    is_the_whole_file = not table.label and len(table.header) == 1
    first = table.first_row if is_the_whole_file else len(table.header) + 1
    with_findings = [number - first for number, marks in by_row.items() if any(mark.findings for mark in marks)]
    kept = sorted(
        {*range(min(len(table.body), _MOST_ROWS)), *(row for row in with_findings if 0 <= row < len(table.body))}
    )
    rows = [
        Row(_merged(texts[:_MOST_COLUMNS]), True, Spot.of(by_row.pop(number, [])))
        for number, texts in enumerate(table.header, first - len(table.header))
    ]
    last = -1
    for index, values in zip(kept, table.body[kept, :_MOST_COLUMNS].rows() if kept else [], strict=True):
        texts = ["" if value is None else f"{value:.6g}" if isinstance(value, float) else value for value in values]
        runs_across = len(texts) > 2 and len(set(texts)) == 1
        cells = _merged(texts) if runs_across else [(text, 1) for text in texts]
        bold = frozenset(column for column in range(len(texts)) if (index, column) in table.bold)
        spot = Spot.of(by_row.pop(index + first, []))
        rows.append(Row(cells, False, spot, index - last - 1, bold, index in table.indented))
        last = index
    return rows, len(table.body) - last - 1


def _merged(texts: list[str]) -> list[tuple[str, int]]:
    """A merged cell's text stands in every column that it covers."""
    return [(text, len(list(same))) for text, same in groupby(texts)]


def _as_pages(name: str, pdf: bytes, marks: list[Mark]) -> Shown:
    from ledger.formats.pdf import pictures

    frames = pictures.frames(pdf)
    by_box: dict[tuple[int, Box], list[Mark]] = {}
    for mark in marks:
        if page := mark.location.page:
            by_box.setdefault((page, mark.location.box or frames[page - 1].bounds), []).append(mark)
    gravest_first = sorted(by_box, key=lambda place: min(WORST_FIRST.index(mark.state) for mark in by_box[place]))
    marked = list(dict.fromkeys(page for page, _ in gravest_first))[:_MOST_MARKED_PAGES]
    pages = {
        number: Page(number, frames[number - 1].ratio)
        for number in sorted({*range(1, min(len(frames), _MOST_PAGES) + 1), *marked})
    }
    for (number, box), own in by_box.items():
        if number in pages and (spot := Spot.of(own)):
            pages[number].boxes.append((frames[number - 1].shares(box), spot))
            for own_page, line in spot.marks[0].location.lines or [(number, box)]:
                if own_page in pages:
                    pages[own_page].lines.append((frames[own_page - 1].shares(line), spot))
    for page_shown in pages.values():
        page_shown.boxes.sort(key=lambda pair: (round(pair[0][0] > 0.45), pair[0][1]))
    unplaced = (mark for mark in marks if mark.location.page not in pages)
    return Shown(name, Spot.of(unplaced), [*pages.values()], len(frames) - len(pages))
