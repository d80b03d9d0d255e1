"""Bytes to text, and typesetting as plain characters."""

import unicodedata

from ledger.patterns import pattern

_LEVEL = "0123456789-−–+=()∗⋆abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ∘"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺⁼⁽⁾**ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖ𐞥ʳˢᵗᵘᵛʷˣʸᶻᴬᴮᶜᴰᴱᶠᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾ𐞥ᴿˢᵀᵁⱽᵂˣʸᶻ°"
_TO_RAISED = str.maketrans(_LEVEL, _RAISED)
RAISED_MARKS = "".join(dict.fromkeys(_RAISED.removesuffix("°")))
"""The characters that may tie a cell to its note."""

_NO_WIDTH = pattern("[\u00ad\u200b\u200e\u200f\u2060-\u2064\ufeff]")  # soft hyphens, joiners and the like
_MATHS_LETTER = pattern("[\U0001d400-\U0001d7ff\ufb00-\ufb04]")  # as in 𝑝, and the ligatures


def utf8(data: bytes) -> bytes:
    """Convert text to UTF-8 from whatever encoding it was saved in."""
    if data.isascii():  # nothing to convert, which saves two copies of a long table
        return data
    from bs4.dammit import UnicodeDammit

    return (UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "").encode()


def squeezed(text: str) -> str:
    """Give the text with single spaces, and none at its ends."""
    return " ".join(text.split())


def raised(text: str) -> str:
    """Set text in Unicode's superscripts. A sign that has none, such as a dagger, stays as it is."""
    return as_seen(text).translate(_TO_RAISED)


def as_seen(text: str) -> str:
    """Drop the characters that have no width, and spell a formula's letters as ordinary ones."""
    if text.isascii():
        return text
    text = _NO_WIDTH.sub("", text).replace("∗", "*")
    return _MATHS_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)


def lines_of(text: str) -> list[str]:
    """Split text at the line ends of any system."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
