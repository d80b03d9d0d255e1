"""A page's glyphs, as PDFium gives them, to pieces of text.

A call into PDFium costs more than all else here, so a word in one typeface is measured only at its ends.
"""

import math
import re
from ctypes import c_double, create_string_buffer
from itertools import groupby, repeat

import pypdfium2
import pypdfium2.raw as pdfium
from msgspec import Struct

from ledger.formats.pdf import signs
from ledger.formats.pdf.layers import Piece, TextLayer, turned_box, turned_point
from ledger.formats.pdf.line_joins import LINE_END_HYPHENS
from ledger.model.manuscript import Box
from ledger.patterns import pattern

_WORD = pattern(rf"[^\s{LINE_END_HYPHENS}]+[{LINE_END_HYPHENS}]?")
_NO_UNICODE = "\x01"  # a control character, which `signs` takes for a glyph with no meaning
_LAST_UNICODE = 0x10FFFF
_BOLD_FONT = pattern(
    r"""
      (?i:bold|black|heavy|demi|semib)  # Arial-BoldMT
    | [.+-]BI?(?:\+\w+)?$               # AdvOT1ef757c0.B, AdvOT1ef757c0.BI+20
    | BX | CMB\d                        # TeX's CMBX10 and CMB10
    | -Bd | -Medi(?:Ital)?$             # HelveticaNeue-Bd, NimbusRomNo9L-Medi
    """,
    re.VERBOSE,
)
_LONGEST_FONT_NAME = 128  # bytes; the PDF standard allows a name 127
_SMALLEST_TYPE = 2  # points; nobody reads smaller
_MOST_SLANT = 0.05  # quarter turns, or 4.5 degrees; text at more of an angle is a watermark or an axis's label


class _Typeface(Struct, frozen=True):
    size: float
    turns: int
    font: str
    is_bold: bool


class _Stretch(Struct, frozen=True, gc=False):
    """Characters of one word in one typeface, by their indices in the page's text."""

    start: int
    stop: int
    typeface: _Typeface


def text_layers(text: pypdfium2.PdfTextPage, page_number: int, page_box: Box) -> list[TextLayer]:
    """Give the text that can be seen on the page. The layer that has the most comes first."""
    glyphs = _Glyphs(text)
    layers: dict[int, TextLayer] = {}
    for word in _WORD.finditer(glyphs.characters):
        word_start, word_stop = word.span()
        for stretch in glyphs.visible_stretches(word_start, word_stop):
            turns = stretch.typeface.turns
            if turns not in layers:
                layers[turns] = TextLayer(page_number, turns, turned_box(page_box, turns))
            layer = layers[turns]
            piece = glyphs.piece(stretch, follows_space=stretch.start == word_start)
            left, top, right, bottom = layer.bounds
            if left <= piece.left <= right and top <= piece.baseline <= bottom:
                layer.pieces.append(piece)
    return sorted(layers.values(), key=lambda layer: -len(layer.pieces))


class _Glyphs:
    """A page's glyphs, which PDFium knows by their indices in `characters`."""

    def __init__(self, text: pypdfium2.PdfTextPage) -> None:
        self._page = text.raw
        codes = map(pdfium.FPDFText_GetUnicode, repeat(self._page), range(text.count_chars()))
        characters = [chr(code) if 0 < code <= _LAST_UNICODE else _NO_UNICODE for code in codes]
        self.characters = signs.with_ligatures("".join(characters))
        self._typefaces: dict[bytes, _Typeface | None] = {}
        """By the address of a text object, all of whose glyphs have one typeface."""
        # PDFium writes its answers into these.
        self._x = c_double()
        self._y = c_double()
        self._rectangle = pdfium.FS_RECTF()

    def visible_stretches(self, start: int, stop: int) -> list[_Stretch]:
        first_object = bytes(pdfium.FPDFText_GetTextObject(self._page, start))
        is_one_object = stop - start == 1 or first_object == bytes(pdfium.FPDFText_GetTextObject(self._page, stop - 1))
        if is_one_object:
            typeface = self._typeface(first_object, start)
            return [_Stretch(start, stop, typeface)] if typeface else []
        stretches = []
        for typeface, group in groupby(range(start, stop), self._typeface_at):
            indices = list(group)
            if typeface:
                stretches.append(_Stretch(indices[0], indices[-1] + 1, typeface))
        return stretches

    def _typeface_at(self, index: int) -> _Typeface | None:
        return self._typeface(bytes(pdfium.FPDFText_GetTextObject(self._page, index)), index)

    def _typeface(self, text_object: bytes, index: int) -> _Typeface | None:
        if text_object not in self._typefaces:
            self._typefaces[text_object] = self._read_typeface(index)
        return self._typefaces[text_object]

    def _read_typeface(self, index: int) -> _Typeface | None:
        """Give None for text that is not read: tiny, slanted like a watermark, or invisible like that over a scan."""
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._page, index, matrix)
        size = pdfium.FPDFText_GetFontSize(self._page, index) * math.hypot(matrix.c, matrix.d)
        turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        if size < 0:  # which draws the text upside down
            size = -size
            turns += 2
        is_slanted = abs(turns - round(turns)) > _MOST_SLANT
        mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(self._page, index))
        if size < _SMALLEST_TYPE or is_slanted or mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:
            return None
        font_name = create_string_buffer(_LONGEST_FONT_NAME)
        pdfium.FPDFText_GetFontInfo(self._page, index, font_name, _LONGEST_FONT_NAME, None)
        font = font_name.value.decode(errors="replace")
        is_outlined = mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE  # to look bold, in a font that has no bold
        is_bold = is_outlined or _BOLD_FONT.search(font) is not None
        return _Typeface(round(size, 1), round(turns) % 4, font, is_bold)

    def piece(self, stretch: _Stretch, *, follows_space: bool) -> Piece:
        typeface = stretch.typeface
        pdfium.FPDFText_GetCharOrigin(self._page, stretch.start, self._x, self._y)
        left, baseline = turned_point(self._x.value, self._y.value, typeface.turns)
        right = max(self._right_edge(stretch.stop - 1, typeface.turns), left)
        text = self.characters[stretch.start : stretch.stop]
        if signs.may_be_garbled(text):
            text = self._text_by_shape(stretch, baseline)
        if not text.isascii():  # a letter of a formula comes as the two halves that UTF-16 gives it
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Piece(text, left, right, baseline, typeface.size, typeface.is_bold, follows_space)

    def _right_edge(self, index: int, turns: int) -> float:
        """Give where a glyph ends, in its layer's coordinates."""
        box = self._rectangle
        pdfium.FPDFText_GetLooseCharBox(self._page, index, box)
        if turns == 0:
            return float(box.right)
        if turns == 1:
            return float(box.top)
        if turns == 2:
            return -float(box.left)
        return -float(box.bottom)

    def _text_by_shape(self, stretch: _Stretch, baseline: float) -> str:
        text = ""
        for index in range(stretch.start, stretch.stop):
            shape = self._shape(index, baseline, stretch.typeface)
            text += signs.meant(self.characters[index], shape, stretch.typeface.font)
        return text

    def _shape(self, index: int, baseline: float, typeface: _Typeface) -> signs.Shape:
        x, far_x, y, far_y = c_double(), c_double(), c_double(), c_double()
        pdfium.FPDFText_GetCharBox(self._page, index, x, far_x, y, far_y)
        left, top, right, bottom = turned_box((x.value, y.value, far_x.value, far_y.value), typeface.turns)
        em = typeface.size
        return signs.Shape(width=(right - left) / em, height=(bottom - top) / em, lift=(baseline - bottom) / em)
