"""A page's columns of prose. They are called lanes here, so that a column is always a table's.

A gutter is the place across the page at which one lane ends and the next starts.
"""

from bisect import bisect
from collections import Counter
from itertools import pairwise

from ledger.formats.pdf import text_kinds
from ledger.formats.pdf.phrases import SAME_SIZE, Phrase, PhrasedLayer
from ledger.formats.pdf.rows import SAME_LEVEL, rows_of

Lane = int | None
"""Lanes count from 0 at the left. None is for what runs across them."""

# Finding a lane by the left edge of its prose
_NARROWEST_LANE = 0.2  # of the page's width; a page has at most three or four
_LEFT_MARGIN = 0.06  # of the page's width; the first lane starts no further left
_EDGE_STEP = 3  # points to which left edges are rounded, so that those of one lane are counted together
_EDGE_TOLERANCE = 2  # points from a rounded edge, which takes in all the lines that were rounded to it
_LEAST_LINES = 3  # that show a lane; two may share an edge by chance
_LEAST_LINES_IN_OTHER_TYPE = 8  # on both sides, as in a list of references; a table seldom has so many
_LEAST_CROSSING = 20  # points on both sides of an edge, so that a hanging number or an overlong word is no crossing
_GUTTER_CLEARANCE = 4  # points from the prose, which is less than the space between lanes
_FURTHEST_HANGING_MARK = 30  # points left of the prose, which is room for "[12]"
_MARK_CLEARANCE = 3  # points from such marks, which already hang into that space

# Finding a lone left lane by its right edge, as shares of the page's width: it ends near the middle
_EARLIEST_HALF_END = 0.44
_LATEST_HALF_END = 0.53
_JUSTIFIED_TOLERANCE = 3  # points; a hyphen or a stop may hang out of a justified line
_LEAST_SHARE_IN_HALF = 0.6  # of the body's lines; on a page with one lane only the last of a paragraph is so short

# Placing a phrase in a lane
_LEFT_OVERHANG = 2  # points by which it may start before the gutter, as an opening quotation mark does
_RIGHT_OVERHANG = 4  # points by which it may end past the gutter, as an overfull line does
_NARROWEST_CROSSING_PHRASE = 6  # points; one character does not run across
_WIDEST_GAP_IN_A_LINE = 4  # ems, as between a caption's label and its title
_MOST_DROP_TO_LAST_LINE = 1.5  # ems, which is one line down and not two
_LAST_LINE_SIZE_TOLERANCE = 0.1  # points; the lines of one paragraph are in the very same type
_LAST_LINE_EDGE_TOLERANCE = 2  # points, which is less than any indent

# Telling a lane's prose from a table's rows
_FULL_LINE = 0.75  # of the lane's width; the rest allows for the gutter and a ragged edge
_BLOCK_REACH = 2  # rows above and below
_LEAST_FULL_IN_BLOCK = 4  # of those five rows; one may be the end of a paragraph


def find_gutters(phrased: PhrasedLayer, body_size: float) -> list[float]:
    """Give a place just left of each lane but the first; or, failing that, just right of a narrow first one."""
    page_left, _, page_right, _ = phrased.layer.bounds
    page_width = page_right - page_left
    narrowest_lane = _NARROWEST_LANE * page_width
    prose = [phrase for phrase in phrased.phrases if phrase.is_wordy and phrase.width > narrowest_lane]
    lines_by_edge = Counter(round(line.left / _EDGE_STEP) * _EDGE_STEP for line in prose)
    gutters = []
    lane_start = page_left + _LEFT_MARGIN * page_width
    for edge, line_count in sorted(lines_by_edge.items()):
        leaves_room = edge > lane_start + narrowest_lane
        if leaves_room and line_count >= _LEAST_LINES and _starts_a_lane(edge, prose, body_size):
            lane_start = _gutter_before(edge, phrased.phrases)
            gutters.append(lane_start)
    return gutters or _gutter_after_left_half(_in_size(prose, body_size), page_left, page_width)


def _in_size(phrases: list[Phrase], size: float) -> list[Phrase]:
    return [phrase for phrase in phrases if abs(phrase.size - size) < SAME_SIZE]


def _starts_a_lane(edge: float, prose: list[Phrase], body_size: float) -> bool:
    """A table's column of words is in smaller type than the body, and has no such column level with it."""
    at_edge = [line for line in prose if abs(line.left - edge) <= _EDGE_TOLERANCE]
    lines_to_the_left = sum(line.right < edge for line in prose)
    if min(lines_to_the_left, len(at_edge)) >= _LEAST_LINES_IN_OTHER_TYPE:
        return True
    if len(_in_size(at_edge, body_size)) < _LEAST_LINES:
        return False
    crossing = [line for line in prose if line.left < edge - _LEAST_CROSSING and line.right > edge + _LEAST_CROSSING]
    return lines_to_the_left >= _LEAST_LINES or not _in_size(crossing, body_size)


def _gutter_before(edge: float, phrases: list[Phrase]) -> float:
    """The numbers of a list may hang to the left of their lane's prose."""
    gutter = edge - _GUTTER_CLEARANCE
    hanging = [phrase for phrase in phrases if edge - _FURTHEST_HANGING_MARK < phrase.left < gutter]
    mark_lefts = [phrase.left for phrase in hanging if text_kinds.LIST_MARK.fullmatch(phrase.text)]
    if len(mark_lefts) > 1:
        return min(mark_lefts) - _MARK_CLEARANCE
    return gutter


def _gutter_after_left_half(body_lines: list[Phrase], page_left: float, page_width: float) -> list[float]:
    """Where a table fills the right lane, only the justified prose of the left one shows that there are two."""
    latest_end = page_left + _LATEST_HALF_END * page_width
    ends = sorted(line.right for line in body_lines if line.right < latest_end)
    if len(ends) < _LEAST_LINES or len(ends) <= _LEAST_SHARE_IN_HALF * len(body_lines):
        return []
    lane_end = ends[-1]
    is_justified = lane_end - ends[-_LEAST_LINES] < _JUSTIFIED_TOLERANCE
    if is_justified and lane_end > page_left + _EARLIEST_HALF_END * page_width:
        return [lane_end + _GUTTER_CLEARANCE]
    return []


def starting_lane(phrase: Phrase, gutters: list[float]) -> int:
    return bisect(gutters, phrase.left + _LEFT_OVERHANG)


def lane_of(phrase: Phrase, gutters: list[float]) -> Lane:
    lane = starting_lane(phrase, gutters)
    ending_lane = bisect(gutters, phrase.right - _RIGHT_OVERHANG)
    if lane == ending_lane or phrase.width < _NARROWEST_CROSSING_PHRASE:
        return lane
    return None


def by_lane(phrases: list[Phrase], gutters: list[float]) -> dict[Lane, list[Phrase]]:
    """What is level with a phrase that runs across, or is the short last line under it, runs across too."""
    lanes = {phrase: lane_of(phrase, gutters) for phrase in phrases}
    across = [phrase for phrase in phrases if lanes[phrase] is None]
    phrases_by_lane: dict[Lane, list[Phrase]] = {}
    for phrase, lane in lanes.items():
        if lane is not None and any(_belongs_with(phrase, wide) for wide in across):
            lane = None
        phrases_by_lane.setdefault(lane, []).append(phrase)
    return phrases_by_lane


def _belongs_with(phrase: Phrase, wide: Phrase) -> bool:
    drop = (phrase.baseline - wide.baseline) / wide.size
    if abs(drop) < SAME_LEVEL:
        gap = min(abs(phrase.left - wide.right), abs(wide.left - phrase.right))
        return gap < _WIDEST_GAP_IN_A_LINE * wide.size
    if not 0 < drop < _MOST_DROP_TO_LAST_LINE:
        return False
    is_same_type = abs(phrase.size - wide.size) < _LAST_LINE_SIZE_TOLERANCE
    return is_same_type and abs(phrase.left - wide.left) < _LAST_LINE_EDGE_TOLERANCE


def prose_in_lanes(phrases: list[Phrase], gutters: list[float], body_size: float) -> set[Phrase]:
    """Find the lines of prose. Two that are level, in two lanes, would otherwise look like a row of cells."""
    text_left = min(phrase.left for phrase in phrases)
    text_right = max(phrase.right for phrase in phrases)
    widths = [right - left for left, right in pairwise([text_left, *gutters, text_right])]
    prose = set()
    for lane, in_lane in by_lane(phrases, gutters).items():
        if lane is not None:
            lane_width = min(widths[lane], widths[-1])  # a running head or a margin note may widen the first
            prose |= _prose_in_lane(in_lane, lane_width, body_size)
    return prose


def _prose_in_lane(phrases: list[Phrase], lane_width: float, body_size: float) -> set[Phrase]:
    """Prose is among several lines that fill the lane, or is in the body's type and next to one."""
    rows = rows_of(phrases)
    is_full = [len(row.phrases) == 1 and row.phrases[0].width > _FULL_LINE * lane_width for row in rows]
    prose = set()
    for index, row in enumerate(rows):
        is_in_a_block = sum(_around(is_full, index, _BLOCK_REACH)) >= _LEAST_FULL_IN_BLOCK
        is_a_body_line = len(row.phrases) == 1 and abs(row.size - body_size) < SAME_SIZE
        if is_in_a_block or (is_a_body_line and any(_around(is_full, index, 1))):
            prose.update(row.phrases)
    return prose


def _around(flags: list[bool], index: int, reach: int) -> list[bool]:
    return flags[max(index - reach, 0) : index + reach + 1]
