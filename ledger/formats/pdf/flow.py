"""Lines to paragraphs, which go on over columns and pages, past the tables and footnotes in their way."""

import re
from collections import Counter
from itertools import pairwise

from msgspec import Struct

from ledger.formats import conventions
from ledger.formats.pdf.line_joins import joined
from ledger.formats.pdf.lines import Phrase, Row
from ledger.formats.pdf.pages import Sheet
from ledger.formats.pdf.regions import Region
from ledger.model.manuscript import Place
from ledger.patterns import pattern

_ENDS_A_SENTENCE = pattern(r"(?<!\bvs)(?<!\bal)(?<!\be\.g)[.!?:][\"”’)\]]?[⁰¹²³⁴-⁹⁻,]*$")


class Block(Struct, eq=False):
    """A paragraph, or the part of one that is in one column."""

    text: str
    size: float
    is_bold: bool
    starts_bold: bool
    is_indented: bool
    places: list[Place]
    first: Row
    last: Row

    @property
    def is_finished(self) -> bool:
        return _ENDS_A_SENTENCE.search(self.text[-12:]) is not None

    @property
    def is_a_caption(self) -> bool:
        return bool(self.table_caption or conventions.figure_caption(self.text, is_set_off=self.starts_bold))

    @property
    def table_caption(self) -> conventions.Caption | None:
        return conventions.table_caption(self.text, is_set_off=self.starts_bold)

    def extend(self, text: str, places: list[Place], last: Row) -> None:
        self.text = joined(self.text, text)
        start = len(self.text) - len(text)
        self.places += [Place(start + place.start, place.page, place.box) for place in places]
        self.last = last


class Grid(Struct, eq=False):
    sheet: Sheet
    rows: list[Row]
    caption: conventions.Caption | None = None
    title: str = ""
    """Of one with no caption."""
    notes: list[str] = []

    @property
    def left(self) -> float:
        return min(row.left for row in self.rows)

    @property
    def right(self) -> float:
        return max(row.right for row in self.rows)


def blocks(sheet: Sheet, regions: list[Region]) -> list[Block | Grid]:
    rows_by_lane: dict[int | None, list[Row]] = {}
    for region in regions:
        if not region.is_table:
            rows_by_lane.setdefault(region.lane, []).extend(region.rows)
    measures = {lane: _Measure.of(rows) for lane, rows in rows_by_lane.items()}
    found: list[Block | Grid] = []
    lane: int | None = None
    for region in regions:
        if region.is_table:
            found.append(Grid(sheet, region.rows))
            continue
        row, measure = region.rows[0], measures[region.lane]
        line = row.whole()
        place = Place(0, sheet.page, sheet.box(row.left, row.top, row.right, row.bottom))
        block = found[-1] if found and lane == region.lane else None
        if isinstance(block, Block) and _goes_on(block, row, line, measure):
            block.extend(line.text, [place], row)
            block.is_bold &= line.styled.is_bold
        else:
            is_indented = 0.6 * row.size < row.left - measure.left < 5 * row.size
            found.append(
                Block(line.text, row.size, line.styled.is_bold, line.pieces[0].is_bold, is_indented, [place], row, row)
            )
        lane = region.lane
    return found


class _Measure(Struct):
    """Of a column's prose."""

    left: float
    right: float
    leading: dict[float, float]
    """By size of type, from one line to the next."""

    @classmethod
    def of(cls, rows: list[Row]) -> "_Measure":
        drops: dict[float, Counter[int]] = {}
        for upper, lower in pairwise(rows):
            if abs(upper.size - lower.size) < 0.3 and 0 < lower.baseline - upper.baseline < 3 * lower.size:
                drops.setdefault(lower.size, Counter())[round(lower.baseline - upper.baseline)] += 1
        leading = {size: float(counts.most_common(1)[0][0]) for size, counts in drops.items() if counts.total() > 2}
        left = Counter(round(row.left) for row in rows).most_common(1)[0][0]
        return cls(left, sorted(row.right for row in rows)[int(0.85 * (len(rows) - 1))], leading)


def _goes_on(block: Block, row: Row, line: Phrase, measure: _Measure) -> bool:
    last = block.last
    drop = row.baseline - last.baseline
    is_unfinished = not block.is_finished and not block.is_bold
    leading = max(measure.leading.get(row.size, 1.4 * row.size), 1.15 * row.size)
    is_alike = abs(row.size - block.size) < (0.12 if is_unfinished and line.text[:1].islower() else 0.06) * block.size
    if not is_alike or not 0 < drop < 1.3 * leading + 1:
        return False
    if line.text[:1].islower() and is_unfinished:
        return True
    first_word = line.pieces[0].right - line.pieces[0].left
    had_room = max(measure.right, row.right) - last.right > first_word + 2.5 * row.size
    is_centred = abs(line.middle - (last.left + last.right) / 2) < 2 and abs(row.left - last.left) > 2
    if block.is_bold != line.styled.is_bold and (had_room or not block.is_bold):
        return False
    if block.is_bold or is_centred:
        return not conventions.is_usual_heading(block.text) and not conventions.section_depth(line.text)
    is_indented = row.left - last.left > 0.6 * row.size
    starts_a_caption = line.pieces[0].is_bold and conventions.table_caption(line.text, is_set_off=True)
    return not had_room and not starts_a_caption and not (block.is_finished and is_indented)


def paragraphs(parts: list[Block | Grid], body_size: float) -> list[Block | Grid]:
    """Join the parts of each paragraph of the body. What interrupts one is put after it."""
    whole: list[Block | Grid] = []
    open_block: Block | None = None
    for part in parts:
        if isinstance(part, Grid) or abs(part.size - body_size) > 0.05 * body_size or part.is_a_caption:
            if isinstance(part, Block) and whole and isinstance(last := whole[-1], Block) and _is_rest_of(last, part):
                last.extend(part.text, part.places, part.last)
            else:
                whole.append(part)
        elif open_block and _is_rest_of(open_block, part):
            open_block.extend(part.text, part.places, part.last)
        else:
            whole.append(part)
            is_prose = len(part.places) > 1 or len(part.text) > 40
            open_block = part if (is_prose and not part.is_bold) or not open_block or part.is_bold else open_block
    return whole


def _is_rest_of(block: Block, part: Block) -> bool:
    """It stands at the head of another column or page, or under a table, and the sentence has not ended."""
    if block.is_finished or block.is_bold or part.is_bold or part.is_a_caption or abs(block.size - part.size) > 0.4:
        return False
    has_moved = part.places[0].page != block.places[-1].page or part.places[0].box[1] > block.places[-1].box[3]
    is_long = len(block.places) > 1 or len(block.text) > 40
    goes_on = re.match(r"[a-z]{2}|[=<>)]", part.text) is not None
    return is_long and (goes_on or (has_moved and not part.is_indented and not conventions.is_usual_heading(part.text)))
