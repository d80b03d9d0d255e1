"""Which parts of a page are tables and which are prose, and the order in which they are read."""

from bisect import bisect

from msgspec import Struct

from ledger.formats import conventions
from ledger.formats.pdf import lanes, text_kinds
from ledger.formats.pdf.lanes import Lane
from ledger.formats.pdf.phrases import Phrase, PhrasedLayer
from ledger.formats.pdf.rows import PhraseRow, rows_of
from ledger.formats.pdf.tables import find_tables
from ledger.patterns import pattern

_CAPTION_REACH = 8  # ems above a table's first row, which is room for a caption of several lines
_LEAST_SHARE_ACROSS = 0.5  # of a table's rows; those of two tables side by side are level only by chance
_MOST_SHARE_NAMED_TWICE = 0.7  # of a table's rows; in two tables side by side nearly all have a second name
_NAME = pattern("[A-Za-z]{3}")


class Region(Struct, frozen=True):
    """A table, or one row of prose."""

    rows: list[PhraseRow]
    lane: Lane
    is_table: bool

    @property
    def baseline(self) -> float:
        return self.rows[0].baseline


def in_reading_order(phrased: PhrasedLayer, body_size: float) -> list[Region]:
    """Give the regions down each lane in turn, between the things that run across the lanes."""
    gutters = lanes.find_gutters(phrased, body_size)
    wide_tables = _tables_across(phrased.phrases, gutters, body_size)
    regions = [Region(rows, lane=None, is_table=True) for rows in wide_tables]
    remaining = _outside(wide_tables, phrased.phrases)
    for lane, phrases in lanes.by_lane(remaining, gutters).items():
        regions += _regions_of_lane(lane, phrases)
    return _ordered(regions)


def _tables_across(phrases: list[Phrase], gutters: list[float], body_size: float) -> list[list[PhraseRow]]:
    if not gutters:
        return []
    prose = lanes.prose_in_lanes(phrases, gutters, body_size)
    captions = list(filter(_is_table_caption, phrases))
    return [
        table
        for table in find_tables(rows_of(phrases), prose)
        if not _has_two_captions(table, captions, gutters) and _runs_across(table, gutters)
    ]


def _is_table_caption(phrase: Phrase) -> bool:
    if not phrase.pieces[0].text.startswith(("Tab", "TAB")):
        return False
    return conventions.table_caption(phrase.text, is_set_off=phrase.starts_bold) is not None


def _has_two_captions(table: list[PhraseRow], captions: list[Phrase], gutters: list[float]) -> bool:
    """Captions in two lanes show that these are two tables side by side."""
    top = table[0].baseline - _CAPTION_REACH * table[0].size
    bottom = table[-1].baseline
    caption_lanes = {lanes.starting_lane(caption, gutters) for caption in captions if top < caption.baseline < bottom}
    return len(caption_lanes) > 1


def _runs_across(table: list[PhraseRow], gutters: list[float]) -> bool:
    """Most of its rows are in several lanes. In two tables of numbers side by side, each half has a name of its own."""
    rows = [row for row in table if row.has_cells]
    across = 0
    named_twice = 0
    for row in rows:
        row_lanes = [lanes.lane_of(phrase, gutters) for phrase in row.phrases]
        if len(set(row_lanes)) > 1:
            across += 1
        if None not in row_lanes and _starts_a_lane_with_a_name(row, row_lanes):
            named_twice += 1
    are_two_tables = any(map(_has_number, rows)) and named_twice > _MOST_SHARE_NAMED_TWICE * len(rows)
    return across > _LEAST_SHARE_ACROSS * len(rows) and not are_two_tables


def _starts_a_lane_with_a_name(row: PhraseRow, row_lanes: list[Lane]) -> bool:
    for index in range(1, len(row_lanes)):
        if row_lanes[index] != row_lanes[index - 1] and _NAME.match(row.phrases[index].text):
            return True
    return False


def _has_number(row: PhraseRow) -> bool:
    return any(text_kinds.STARTS_AS_NUMBER.match(phrase.text) for phrase in row.phrases[1:])


def _outside(tables: list[list[PhraseRow]], phrases: list[Phrase]) -> list[Phrase]:
    """A row may have joined two phrases into a new one, so it is the pieces that are looked for."""
    in_tables: set[int] = set()
    for table in tables:
        for row in table:
            for phrase in row.phrases:
                in_tables.update(map(id, phrase.pieces))
    return [phrase for phrase in phrases if id(phrase.pieces[0]) not in in_tables]


def _regions_of_lane(lane: Lane, phrases: list[Phrase]) -> list[Region]:
    rows = rows_of(phrases)
    regions = []
    in_tables: set[PhraseRow] = set()
    for table in find_tables(rows, prose=set()):
        regions.append(Region(table, lane, is_table=True))
        in_tables.update(table)
    regions += [Region([row], lane, is_table=False) for row in rows if row not in in_tables]
    return regions


def _ordered(regions: list[Region]) -> list[Region]:
    """Each region that runs across starts a new band of the page, and is read first in it."""
    dividers = sorted(region.baseline for region in regions if region.lane is None)

    def position(region: Region) -> tuple[int, int, float]:
        band = bisect(dividers, region.baseline)
        lane = -1 if region.lane is None else region.lane
        return band, lane, region.baseline

    return sorted(regions, key=position)
