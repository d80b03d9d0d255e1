"""A PDF's pages as pictures, and where on them a box falls."""

import io
from collections.abc import Iterable
from contextlib import closing

import pypdfium2
from msgspec import Struct

from ledger.formats.pdf.pages import PDFIUM
from ledger.model.manuscript import Box

MEDIA_TYPE = "image/webp"

_LONGER_SIDE = 1_600  # pixels


class Frame(Struct, frozen=True):
    """The part of a page that is seen, and how it is turned."""

    bounds: Box
    quarter_turns: int
    """Clockwise."""

    @property
    def ratio(self) -> float:
        """Of its width to its height, as it is shown."""
        left, bottom, right, top = self.bounds
        upright = max(right - left, 1) / max(top - bottom, 1)
        return 1 / upright if self.quarter_turns % 2 else upright

    def shares(self, box: Box) -> Box:
        """From the top left corner as it is shown, in shares of the page: left, top, width and height."""
        left, bottom, right, top = self.bounds
        xs = [(x - left) / max(right - left, 1) for x in box[::2]]
        ys = [(top - y) / max(top - bottom, 1) for y in box[1::2]]
        for _ in range(self.quarter_turns):
            xs, ys = [1 - y for y in ys], xs
        return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def frames(data: bytes) -> list[Frame]:
    with PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
        found = []
        for index in range(len(document)):
            with closing(document[index]) as page:
                found.append(Frame(page.get_bbox(), page.get_rotation() // 90))
        return found


def pictures(data: bytes, numbers: Iterable[int]) -> dict[int, bytes]:
    """Of some pages, counting from 1."""
    drawn = {}
    with PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
        for number in numbers:
            with (
                closing(document[number - 1]) as page,
                closing(page.render(_LONGER_SIDE / max(page.get_size()))) as bitmap,
            ):
                bitmap.to_pil().save(buffer := io.BytesIO(), "webp", quality=60, method=0)
                drawn[number] = buffer.getvalue()
    return drawn
