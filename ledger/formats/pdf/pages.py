"""The pieces of text on each page, from PDFium. A piece is a word, or the part of one that is in one style."""

import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double, create_string_buffer
from itertools import groupby, repeat
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium
from msgspec import Struct

from ledger import limits
from ledger.errors import InputError
from ledger.formats.pdf import signs
from ledger.model.manuscript import Box
from ledger.patterns import pattern

PDFIUM = threading.RLock()
"""Held by whoever uses that library, which has no locks of its own."""

_WORD = pattern(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # PDFium gives one of those two for a hyphen that ends a line
_BOLD = re.compile(r"(?i:bold|black|heavy|demi|semib)|[.+-]BI?(?:\+\w+)?$|BX|-Bd|-Medi(?:Ital)?$|CMB\d")
_SMALLEST = 2  # points; nobody reads smaller type
_LARGE_PICTURE = 0.04  # of the page
_SCAN = 0.6


class Piece(Struct):
    """Its place is measured with the text upright: to the right, and down."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool
    follows_space: bool


class Sheet(Struct):
    """The text of one page that runs one way."""

    page: int
    turns: int
    """Quarter turns, anticlockwise."""
    bounds: Box
    """Of the page, measured as its pieces are: left, top, right, bottom."""
    pieces: list[Piece] = []

    def box(self, left: float, top: float, right: float, bottom: float) -> Box:
        """Turn a rectangle back into the page's own coordinates."""
        (x, y), (other_x, other_y) = (_upright(*corner, self.turns) for corner in ((left, top), (right, bottom)))
        corners = min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y)
        return round(corners[0], 1), round(corners[1], 1), round(corners[2], 1), round(corners[3], 1)


class Page(Struct):
    number: int
    sheets: list[Sheet]
    largest_picture: float
    """As a share of the page."""

    @property
    def has_picture(self) -> bool:
        return self.largest_picture > _LARGE_PICTURE

    @property
    def is_a_picture(self) -> bool:
        return self.largest_picture > _SCAN


class _Style(NamedTuple):
    size: float
    turns: int
    font: str
    is_bold: bool


def _upright(x: float, y: float, turns: int) -> tuple[float, float]:
    """From a page's coordinates to those of text that is turned so. Done twice, it gives the point back."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


def read(data: bytes, name: str) -> list[Page]:
    with PDFIUM:
        return list(_pages(data, name))


def _pages(data: bytes, name: str) -> Iterator[Page]:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is encrypted. Save a copy with no password, and give that.") from error
        raise InputError(f"{name} is damaged, or is not a PDF. Download or export it again.") from error
    characters = 0
    with closing(document):
        limits.PDF_PAGES.check(len(document), name)
        for index in range(len(document)):
            with closing(document[index]) as page, closing(page.get_textpage()) as text:
                characters += text.count_chars()
                limits.DOCUMENT_PROSE.check(characters, name)
                yield Page(index + 1, _Text(text).sheets(index + 1, page.get_bbox()), _largest_picture(page))


def _largest_picture(page: pypdfium2.PdfPage) -> float:
    """A page's first and last objects are enough to find a scan, and most figures; a drawing may have millions."""
    left, bottom, right, top = page.get_bbox()
    count = pdfium.FPDFPage_CountObjects(page.raw)
    largest = 0.0
    for index in range(count) if count < 400 else [*range(200), *range(count - 200, count)]:
        part = pdfium.FPDFPage_GetObject(page.raw, index)
        if pdfium.FPDFPageObj_GetType(part) == pdfium.FPDF_PAGEOBJ_IMAGE:
            bounds = pypdfium2.PdfObject(part, page=page).get_bounds()
            largest = max(largest, (bounds[2] - bounds[0]) * (bounds[3] - bounds[1]))
    return largest / max(float((right - left) * (top - bottom)), 1)


class _Text:
    """A call into PDFium costs more than all else here, so a word in one style is measured only at its ends."""

    def __init__(self, text: pypdfium2.PdfTextPage) -> None:
        self._page = text.raw
        codes = map(pdfium.FPDFText_GetUnicode, repeat(self._page), range(text.count_chars()))
        characters = "".join([chr(code) if 0 < code < 0x110000 else "\x01" for code in codes])
        self._characters = signs.with_ligatures(characters)
        self._styles: dict[bytes, _Style | None] = {}
        self._x, self._y, self._rectangle = c_double(), c_double(), pdfium.FS_RECTF()

    def sheets(self, number: int, bounds: Box) -> list[Sheet]:
        sheets: dict[int, Sheet] = {}
        for word in _WORD.finditer(self._characters):
            for start, stop, style in self._parts(*word.span()):
                if style.turns not in sheets:
                    xs, ys = zip(_upright(*bounds[:2], style.turns), _upright(*bounds[2:], style.turns), strict=True)
                    sheets[style.turns] = Sheet(number, style.turns, (min(xs), min(ys), max(xs), max(ys)))
                piece = self._piece(start, stop, style, follows_space=start == word.start())
                left, top, right, bottom = sheets[style.turns].bounds
                if left <= piece.left <= right and top <= piece.baseline <= bottom:
                    sheets[style.turns].pieces.append(piece)
        return sorted(sheets.values(), key=lambda sheet: -len(sheet.pieces))

    def _parts(self, start: int, stop: int) -> list[tuple[int, int, _Style]]:
        """The stretches of a word that are visible, each in one style."""
        first = bytes(pdfium.FPDFText_GetTextObject(self._page, start))
        if stop - start == 1 or first == bytes(pdfium.FPDFText_GetTextObject(self._page, stop - 1)):
            style = self._style(first, start)
            return [(start, stop, style)] if style else []
        parts = []
        styles = (self._style(bytes(pdfium.FPDFText_GetTextObject(self._page, at)), at) for at in range(start, stop))
        for style, run in groupby(styles):
            length = len(list(run))
            if style:
                parts.append((start, start + length, style))
            start += length
        return parts

    def _style(self, key: bytes, index: int) -> _Style | None:
        if key not in self._styles:
            self._styles[key] = self._style_at(index)
        return self._styles[key]

    def _style_at(self, index: int) -> _Style | None:
        """None for what is not read: invisible text, such as a scan's, and slanted text, such as a watermark."""
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._page, index, matrix)
        size = pdfium.FPDFText_GetFontSize(self._page, index) * math.hypot(matrix.c, matrix.d)
        turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2) + 2 * (size < 0)
        mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(self._page, index))
        if abs(size) < _SMALLEST or abs(turns - round(turns)) > 0.05 or mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:
            return None
        name = create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(self._page, index, name, len(name), None)
        font = name.value.decode(errors="replace")
        is_bold = mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE or _BOLD.search(font) is not None
        return _Style(round(abs(size), 1), round(turns) % 4, font, is_bold)

    def _piece(self, start: int, stop: int, style: _Style, *, follows_space: bool) -> Piece:
        pdfium.FPDFText_GetCharOrigin(self._page, start, self._x, self._y)
        left, baseline = _upright(self._x.value, self._y.value, style.turns)
        last = self._rectangle
        pdfium.FPDFText_GetLooseCharBox(self._page, stop - 1, last)
        right = (last.right, last.top, -last.left, -last.bottom)[style.turns]
        text = self._characters[start:stop]
        if signs.may_be_garbled(text):
            shapes = (self._shape(index, baseline, style) for index in range(start, stop))
            text = "".join(map(signs.meant, text, shapes, repeat(style.font)))
        if not text.isascii():  # a letter of a formula comes as the two halves that UTF-16 gives it
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Piece(text, left, max(right, left), baseline, style.size, style.is_bold, follows_space)

    def _shape(self, index: int, baseline: float, style: _Style) -> signs.Shape:
        left, right, bottom, top = c_double(), c_double(), c_double(), c_double()
        pdfium.FPDFText_GetCharBox(self._page, index, left, right, bottom, top)
        corners = _upright(left.value, top.value, style.turns), _upright(right.value, bottom.value, style.turns)
        (x, y), (other_x, other_y) = corners
        lift = baseline - max(y, other_y)
        return signs.Shape(abs(x - other_x) / style.size, abs(y - other_y) / style.size, lift / style.size)
