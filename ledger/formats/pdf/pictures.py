"""A PDF's pages as pictures, and where on them a box falls."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pypdfium2
from msgspec import Struct

from ledger.formats.pdf.pages import PDFIUM
from ledger.model.manuscript import Box

MEDIA_TYPE = "image/webp"

_LONGER_SIDE = 1_600  # pixels, or about two to a point, at which a table's small type can be read
_QUALITY = 60  # of 100, since one web page may hold dozens of these pictures
_FASTEST_METHOD = 0  # of WebP's seven ways to compress
_ENCODERS = 4  # threads
_QUARTER_TURN = 90  # degrees


class PageView(Struct, frozen=True):
    """The part of a page that is seen, and how it is turned."""

    bounds: Box
    quarter_turns: int
    """Clockwise."""

    @property
    def ratio(self) -> float:
        """Its width over its height, as it is shown."""
        width, height = self._size()
        upright = width / height
        is_on_its_side = self.quarter_turns % 2 == 1
        return 1 / upright if is_on_its_side else upright

    def shares(self, box: Box) -> Box:
        """Give a box's left, top, width and height as shares of the page, from its top left corner as it is shown."""
        page_left, _, _, page_top = self.bounds
        width, height = self._size()
        left, bottom, right, top = box
        xs = [(x - page_left) / width for x in (left, right)]
        ys = [(page_top - y) / height for y in (bottom, top)]
        for _ in range(self.quarter_turns):
            turned_xs = [1 - y for y in ys]
            ys = xs
            xs = turned_xs
        return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)

    def _size(self) -> tuple[float, float]:
        """A damaged file may give a page no width or no height."""
        left, bottom, right, top = self.bounds
        return max(right - left, 1), max(top - bottom, 1)


def page_views(data: bytes) -> list[PageView]:
    views = []
    with PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
        for index in range(len(document)):
            with closing(document[index]) as page:
                views.append(PageView(page.get_bbox(), page.get_rotation() // _QUARTER_TURN))
    return views


def pictures(data: bytes, numbers: Sequence[int]) -> dict[int, bytes]:
    """Draw the pages with these numbers, which count from 1."""
    with ThreadPoolExecutor(_ENCODERS) as pool:
        return dict(zip(numbers, pool.map(partial(_picture, data), numbers), strict=True))


def _picture(data: bytes, number: int) -> bytes:
    """PDFium draws one page at a time. Most of the work is compressing it, which needs no lock."""
    with PDFIUM, closing(pypdfium2.PdfDocument(data)) as document, closing(document[number - 1]) as page:
        scale = _LONGER_SIDE / max(page.get_size())
        with closing(page.render(scale)) as bitmap:
            image = bitmap.to_pil().copy()
    buffer = io.BytesIO()
    image.save(buffer, "webp", quality=_QUALITY, method=_FASTEST_METHOD)
    return buffer.getvalue()
