"""Opening a PDF with PDFium, and what is on each of its pages."""

import threading
from collections.abc import Iterable
from contextlib import closing

import pypdfium2
import pypdfium2.raw as pdfium
from msgspec import Struct

from ledger import limits
from ledger.errors import InputError
from ledger.formats.pdf import glyphs
from ledger.formats.pdf.layers import TextLayer

PDFIUM = threading.RLock()
"""Held by whoever uses that library, which has no locks of its own."""

_LEAST_PICTURE = 0.04  # of the page's area; a smaller one is a logo
_LEAST_SCAN = 0.6  # of the page's area; a scan may leave out the margins
_OBJECTS_AT_EACH_END = 200  # enough to find a scan, and most figures; a drawing may have millions


class PageContents(Struct, frozen=True):
    number: int
    layers: list[TextLayer]
    """The one with the most text comes first."""
    largest_picture: float
    """As a share of the page's area."""

    @property
    def piece_count(self) -> int:
        return sum(len(layer.pieces) for layer in self.layers)

    @property
    def has_picture(self) -> bool:
        return self.largest_picture > _LEAST_PICTURE

    @property
    def is_a_picture(self) -> bool:
        return self.largest_picture > _LEAST_SCAN


def read(data: bytes, name: str) -> list[PageContents]:
    pages = []
    characters = 0
    with PDFIUM, closing(_open(data, name)) as document:
        limits.PDF_PAGES.check(len(document), name)
        for number in range(1, len(document) + 1):
            with closing(document[number - 1]) as page, closing(page.get_textpage()) as text:
                characters += text.count_chars()
                limits.DOCUMENT_PROSE.check(characters, name)
                layers = glyphs.text_layers(text, number, page.get_bbox())
                pages.append(PageContents(number, layers, _largest_picture(page)))
    return pages


def _open(data: bytes, name: str) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is encrypted. Save a copy with no password, and give that.") from error
        raise InputError(f"{name} is damaged, or is not a PDF. Download or export it again.") from error


def _largest_picture(page: pypdfium2.PdfPage) -> float:
    largest_area = 0.0
    for index in _first_and_last(pdfium.FPDFPage_CountObjects(page.raw)):
        page_object = pdfium.FPDFPage_GetObject(page.raw, index)
        if pdfium.FPDFPageObj_GetType(page_object) == pdfium.FPDF_PAGEOBJ_IMAGE:
            area = _area(*pypdfium2.PdfObject(page_object, page=page).get_bounds())
            largest_area = max(largest_area, area)
    return largest_area / max(_area(*page.get_bbox()), 1)


def _first_and_last(count: int) -> Iterable[int]:
    if count < 2 * _OBJECTS_AT_EACH_END:
        return range(count)
    return [*range(_OBJECTS_AT_EACH_END), *range(count - _OBJECTS_AT_EACH_END, count)]


def _area(left: float, bottom: float, right: float, top: float) -> float:
    return (right - left) * (top - bottom)
