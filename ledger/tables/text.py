"""Bytes to text, and the typesetting that changes what a cell means."""

import re

_RAISED = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")


def utf8(data: bytes) -> bytes:
    if data.isascii():  # nothing to convert, which saves two copies of a long table
        return data
    from bs4.dammit import UnicodeDammit

    return (UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "").encode()


def raised(text: str) -> str:
    """Superscript text as plain text: exponents and stars stay, and a footnote's letter goes."""
    return re.sub("[^*∗⁰¹²³⁴-⁹⁻⁺]", "", text.translate(_RAISED))


def squeezed(text: str) -> str:
    return " ".join(text.split())
