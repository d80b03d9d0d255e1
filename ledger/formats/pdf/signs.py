"""The signs that publishers' fonts garble. Such a font draws "=" and calls it "¼" or "5", but the shape tells."""

import re
from typing import NamedTuple

from ledger.formats import symbol_font
from ledger.model.manuscript import UNKNOWN_SIGN
from ledger.patterns import pattern

_NO_CHARACTER = pattern("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_SUSPECT = pattern("^[^\\s]$|[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd¼þðÞ]")
_OF_SIGNS = re.compile(r"(?i)adv|math|greek|symbol|pi\b")  # the names of fonts that hold no letters
_LOW_MARKS = {":": ".", ";": ","}  # where TeX's mathematical fonts keep them
_BRACKETS = {"ð": "(", "Þ": ")"}
# What such fonts call the signs that are as tall as they are wide. No font is known to use one for another.
_SQUARE = {**dict.fromkeys(",\\bo!", "<"), **dict.fromkeys(".[N4O", ">"), **dict.fromkeys("þ1", "+"), "6": "±"}


# TeX's bitmap fonts give only each glyph's place in the font. These are the places of ff, fi, fl, ffi and ffl.
_LIGATURES = dict(zip("\x1b\x1c\x1d\x1e\x1f\x0b\x0c\x0d\x0e\x0f", "ﬀﬁﬂﬃﬄ" * 2, strict=True))
_LIGATURE = pattern("[\x1b-\x1f\x0b-\x0f](?:(?=[a-z]{2})|(?<=[a-z].)(?!\n))")


class Shape(NamedTuple):
    """Of a glyph's ink, in units of the type's size."""

    width: float
    height: float
    lift: float
    """From the baseline to its lowest point."""


def with_ligatures(text: str) -> str:
    """Every character keeps its position."""
    return _LIGATURE.sub(lambda code: _LIGATURES[code[0]], text)


def may_be_garbled(piece: str) -> bool:
    """A sign is in a font of its own, so it is a piece by itself."""
    return _SUSPECT.search(piece) is not None


def meant(character: str, shape: Shape, font: str) -> str:
    is_unknown = _NO_CHARACTER.match(character) is not None
    if character in "-–—−=<>≤≥±+~≈\x02\ufffe" or not (is_unknown or character.isascii() or character in "¼þðÞÀ"):
        return character
    if shape.width > 0.35 and shape.lift > 0.07 and shape.height < 0.36 and shape.lift + shape.height < 0.5:
        if shape.height < 0.13:
            return "–" if character == "e" else "−"
        return "="
    if character in _LOW_MARKS and shape.lift + shape.height < 0.25:
        return _LOW_MARKS[character]
    if is_unknown:
        known = symbol_font.as_shown(character, "symbol" if "symbol" in font.lower() else font)
        return UNKNOWN_SIGN if _NO_CHARACTER.match(known) else known
    if not _OF_SIGNS.search(font):
        return character
    if character in _SQUARE and _is_square(character, shape):
        return _SQUARE[character]
    return _BRACKETS.get(character, character)


def between_numbers(text: str) -> str:
    """An unknown sign is × before a power of ten, and ± between a mean and its spread. A dash is known by its shape."""
    text = re.sub(rf"(?<=\d) ?{UNKNOWN_SIGN} ?(?=10[⁻⁰¹²³⁴-⁹])", " × ", text)
    return re.sub(rf"(?<=\d) ?{UNKNOWN_SIGN} ?(?=\d)", " ± ", text)


def _is_square(character: str, shape: Shape) -> bool:
    """A letter or digit of this name is narrower, or taller; the letter o is told by sitting on the baseline."""
    is_letter_like = character in "oNO" and shape.lift < 0.005
    return shape.width > 0.47 and 0.4 < shape.height < 0.62 and not is_letter_like
