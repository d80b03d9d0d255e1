"""The pieces of text on a page, in one layer for each direction in which they run.

A layer's coordinates are points to the right and down, with its text upright. A page's own go to the right and up.
"""

from msgspec import Struct

from ledger.model.manuscript import Box


class Piece(Struct, gc=False):  # a long paper has too many for the collector to visit
    """A word, or the part of one that is in one typeface."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    follows_space: bool


class TextLayer(Struct):
    page: int
    turns: int
    """Quarter turns of its text, anticlockwise."""
    bounds: Box
    """The page's left, top, right and bottom, in the layer's coordinates."""
    pieces: list[Piece] = []

    def on_page(self, box: Box) -> Box:
        """Turn a box back into the page's own coordinates, to a tenth of a point."""
        left, bottom, right, top = turned_box(box, self.turns)
        return round(left, 1), round(bottom, 1), round(right, 1), round(top, 1)


def turned_point(x: float, y: float, turns: int) -> tuple[float, float]:
    """Go from a page's coordinates to a layer's. The same step also goes back."""
    if turns == 0:
        return x, -y
    if turns == 1:
        return y, x
    if turns == 2:
        return -x, y
    return -y, -x


def turned_box(box: Box, turns: int) -> Box:
    """Turn two opposite corners. The result has the smaller x and y first."""
    x, y = turned_point(*box[:2], turns)
    far_x, far_y = turned_point(*box[2:], turns)
    return min(x, far_x), min(y, far_y), max(x, far_x), max(y, far_y)
