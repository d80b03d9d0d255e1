"""A page's regions to blocks: its tables, and its rows of prose joined into paragraphs."""

from collections import Counter, defaultdict
from itertools import pairwise

from msgspec import Struct

from ledger.formats import conventions
from ledger.formats.pdf.lanes import Lane
from ledger.formats.pdf.layers import TextLayer
from ledger.formats.pdf.line_joins import joined
from ledger.formats.pdf.phrases import SAME_SIZE
from ledger.formats.pdf.regions import Region
from ledger.formats.pdf.rows import PhraseRow
from ledger.model.manuscript import Place
from ledger.patterns import pattern

_NO_ABBREVIATION = r"(?<!\bvs)(?<!\bal)(?<!\be\.g)"  # vs., et al., e.g.
_CLOSING_SIGN = r"[\"”’)\]]?"
_CITATION_MARKS = r"[⁰¹²³⁴-⁹⁻,]*"  # ¹²,¹⁴
_SENTENCE_END = pattern(f"{_NO_ABBREVIATION}[.!?:]{_CLOSING_SIGN}{_CITATION_MARKS}$")
_LONGEST_SENTENCE_END = 12  # characters; only so many are searched, since the text may be long

# Measuring a lane. Leading is the drop from one line's baseline to the next.
_MOST_LEADING = 3  # ems, which is more than double spacing
_LEAST_LEADINGS = 3  # pairs of lines in one size; fewer may be headings
_RIGHT_EDGE_QUANTILE = 0.85  # of the lines' ends: past the short lines, and before any that stick out
_ASSUMED_LEADING = 1.4  # ems, on the loose side, where a size has too few lines to measure
_LEAST_LEADING = 1.15  # ems; a smaller drop was measured in a formula or a figure

# Whether a line goes on with the paragraph above it
_MOST_STRETCH = 1.3  # times the leading; a line with a tall formula drops further than the others
_LEADING_ROUNDING = 1  # points, since the leading is measured in whole ones
_SIZE_TOLERANCE = 0.06  # times the paragraph's size, or about half a point
_MID_SENTENCE_SIZE_TOLERANCE = 0.12  # the same, for a line that plainly goes on; a formula may sway its size
_RAGGED_SLACK = 2.5  # ems that a line may leave free, besides room for the next word, and still be full
_CENTRING_TOLERANCE = 2  # points, for the side bearings of the glyphs at the ends
_LEAST_INDENT = 0.6  # ems; a paragraph's indent is usually 1 or more
_MOST_INDENT = 5  # ems; a line that starts further in is centred or displayed


class TextBlock(Struct, eq=False):
    """A paragraph, or the part of one that is in one lane."""

    text: str
    size: float
    is_bold: bool
    starts_bold: bool
    is_indented: bool
    places: list[Place]
    """One for each line."""
    first_row: PhraseRow
    last_row: PhraseRow

    @property
    def page(self) -> int:
        """The page on which it starts."""
        return self.places[0].page

    @property
    def line_count(self) -> int:
        return len(self.places)

    @property
    def ends_a_sentence(self) -> bool:
        return _SENTENCE_END.search(self.text[-_LONGEST_SENTENCE_END:]) is not None

    @property
    def is_caption(self) -> bool:
        return conventions.any_caption(self.text, is_set_off=self.starts_bold) is not None

    @property
    def table_caption(self) -> conventions.Caption | None:
        return conventions.table_caption(self.text, is_set_off=self.starts_bold)

    def extend(self, rest: "TextBlock") -> None:
        self.text = joined(self.text, rest.text)
        offset = len(self.text) - len(rest.text)
        for place in rest.places:
            self.places.append(Place(offset + place.start, place.page, place.box))
        self.last_row = rest.last_row


class TableBlock(Struct, eq=False):
    """A table's rows, before they are parted into cells."""

    layer: TextLayer
    rows: list[PhraseRow]
    caption: conventions.Caption | None = None
    title: str = ""
    """The bold line over a table that has no caption."""
    notes: list[str] = []

    @property
    def page(self) -> int:
        return self.layer.page

    @property
    def left(self) -> float:
        return min(row.left for row in self.rows)

    @property
    def right(self) -> float:
        return max(row.right for row in self.rows)


PageBlock = TextBlock | TableBlock


class _LaneLayout(Struct, frozen=True):
    """Where the lines of a lane's prose usually start and end, and how far apart they are in each size of type."""

    left: float
    right: float
    leadings: dict[float, int]


def blocks_of(layer: TextLayer, regions: list[Region]) -> list[PageBlock]:
    layouts = _lane_layouts(regions)
    blocks: list[PageBlock] = []
    paragraph: TextBlock | None = None
    paragraph_lane: Lane = None
    for region in regions:
        if region.is_table:
            blocks.append(TableBlock(layer, region.rows))
            paragraph = None
            continue
        (row,) = region.rows
        layout = layouts[region.lane]
        line = _block_of_row(row, layer, layout)
        if paragraph and paragraph_lane == region.lane and _goes_on(paragraph, row, layout):
            paragraph.extend(line)
            paragraph.is_bold &= line.is_bold
        else:
            blocks.append(line)
            paragraph = line
            paragraph_lane = region.lane
    return blocks


def _lane_layouts(regions: list[Region]) -> dict[Lane, _LaneLayout]:
    prose_by_lane: dict[Lane, list[PhraseRow]] = defaultdict(list)
    for region in regions:
        if not region.is_table:
            prose_by_lane[region.lane] += region.rows
    return {lane: _layout(rows) for lane, rows in prose_by_lane.items()}


def _layout(rows: list[PhraseRow]) -> _LaneLayout:
    lefts = [round(row.left) for row in rows]
    rights = sorted(row.right for row in rows)
    right = rights[int(_RIGHT_EDGE_QUANTILE * (len(rights) - 1))]
    return _LaneLayout(_commonest(lefts), right, _leadings(rows))


def _leadings(rows: list[PhraseRow]) -> dict[float, int]:
    drops_by_size: dict[float, list[int]] = defaultdict(list)
    for upper, lower in pairwise(rows):
        drop = lower.baseline - upper.baseline
        if abs(upper.size - lower.size) < SAME_SIZE and 0 < drop < _MOST_LEADING * lower.size:
            drops_by_size[lower.size].append(round(drop))
    return {size: _commonest(drops) for size, drops in drops_by_size.items() if len(drops) >= _LEAST_LEADINGS}


def _commonest(values: list[int]) -> int:
    [(value, _)] = Counter(values).most_common(1)
    return value


def _block_of_row(row: PhraseRow, layer: TextLayer, layout: _LaneLayout) -> TextBlock:
    box = layer.on_page((row.left, row.top, row.right, row.bottom))
    indent = row.left - layout.left
    return TextBlock(
        row.line.text,
        row.size,
        is_bold=row.line.styled.is_bold,
        starts_bold=row.line.starts_bold,
        is_indented=_LEAST_INDENT * row.size < indent < _MOST_INDENT * row.size,
        places=[Place(0, layer.page, box)],
        first_row=row,
        last_row=row,
    )


def _goes_on(paragraph: TextBlock, row: PhraseRow, layout: _LaneLayout) -> bool:
    """Say whether a row is the next line of the paragraph above it."""
    line = row.line
    above = paragraph.last_row
    is_mid_sentence = line.text[:1].islower() and not paragraph.is_bold and not paragraph.ends_a_sentence
    size_tolerance = _MID_SENTENCE_SIZE_TOLERANCE if is_mid_sentence else _SIZE_TOLERANCE
    if abs(row.size - paragraph.size) >= size_tolerance * paragraph.size or not _is_one_line_down(row, above, layout):
        return False
    if is_mid_sentence:
        return True
    if line.styled.is_bold and not paragraph.is_bold:  # a heading starts
        return False
    broke_early = _had_room_for(row, above, layout)
    if paragraph.is_bold and not line.styled.is_bold and broke_early:  # a heading has ended
        return False
    if paragraph.is_bold or _is_centred_under(row, above):  # the lines of a heading or a title may break anywhere
        return not conventions.is_usual_heading(paragraph.text) and not conventions.section_depth(line.text)
    starts_a_caption = line.starts_bold and conventions.table_caption(line.text, is_set_off=True)
    starts_a_paragraph = row.left - above.left > _LEAST_INDENT * row.size and paragraph.ends_a_sentence
    return not (broke_early or starts_a_caption or starts_a_paragraph)


def _is_one_line_down(row: PhraseRow, above: PhraseRow, layout: _LaneLayout) -> bool:
    leading = layout.leadings.get(row.size, _ASSUMED_LEADING * row.size)
    leading = max(leading, _LEAST_LEADING * row.size)
    return 0 < row.baseline - above.baseline < _MOST_STRETCH * leading + _LEADING_ROUNDING


def _had_room_for(row: PhraseRow, above: PhraseRow, layout: _LaneLayout) -> bool:
    """Say whether this row's first word would have fitted on the line above."""
    first_word = row.line.pieces[0]
    room = max(layout.right, row.right) - above.right
    return room > first_word.right - first_word.left + _RAGGED_SLACK * row.size


def _is_centred_under(row: PhraseRow, above: PhraseRow) -> bool:
    """Two full lines have the same middle too, but they also have the same left edge."""
    middle_above = (above.left + above.right) / 2
    has_same_middle = abs(row.line.middle - middle_above) < _CENTRING_TOLERANCE
    return has_same_middle and abs(row.left - above.left) > _CENTRING_TOLERANCE
