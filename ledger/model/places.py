"""Where on a PDF's pages some part of a paragraph or table is printed."""

from bisect import bisect_right
from collections.abc import Sequence

from ledger.model.manuscript import Box, Place

_GUTTER = 8  # points; a line that starts further to the right is in another column


def covering(places: Sequence[Place], start: int, stop: int, length: int) -> list[Place]:
    """Give the lines that hold some characters or rows; a `stop` of 0 stands for the end.

    `length` is a paragraph's count of characters. Where it is known, each line is cut to the characters wanted.
    """
    first = max(bisect_right(places, start, key=lambda place: place.start) - 1, 0)
    lines = []
    for index in range(first, len(places)):
        line = places[index]
        if index > first and stop and line.start >= stop:
            break
        end = places[index + 1].start if index + 1 < len(places) else length
        if length and end > line.start:
            line = _cut(line, end, start, stop or end)
        lines.append(line)
    return lines


def _cut(line: Place, end: int, start: int, stop: int) -> Place:
    """Within a line, characters are taken to be of one width."""
    left, bottom, right, top = line.box

    def x_of(character: int) -> float:
        share = (character - line.start) / (end - line.start)
        return round(left + min(max(share, 0), 1) * (right - left), 1)

    return Place(line.start, line.page, (x_of(start), bottom, x_of(stop), top))


def around_the_first_column(lines: Sequence[Place]) -> Box | None:
    """Give one box around the lines, as far as they stay on one page and in one column."""
    if not lines:
        return None
    left, bottom, right, top = lines[0].box
    for line in lines[1:]:
        line_left, line_bottom, line_right, line_top = line.box
        if line.page != lines[0].page or line_left > right + _GUTTER:
            break
        left = min(left, line_left)
        bottom = min(bottom, line_bottom)
        right = max(right, line_right)
        top = max(top, line_top)
    return left, bottom, right, top
