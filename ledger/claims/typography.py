"""The many characters that typesetters have for one sign, brought to one."""

import unicodedata

from ledger.patterns import pattern

# These two go inside a pattern's square brackets.
RAISED_DIGITS = "⁰¹²³⁴-⁹"
RAISED_LETTERS = "ᵃ-ᵿʰ-ʸᶜ-ᶿ"

_USUAL_SIGNS = {
    **dict.fromkeys("−–‒‐‑", "-"),
    **dict.fromkeys("≤⩽≦＜", "<"),
    **dict.fromkeys("≥⩾≧＞", ">"),
    **dict.fromkeys("’‘′", "'"),
    "（": "(",
    "）": ")",
    "＝": "=",
    **dict.fromkeys("∗⋆★", "*"),
    "İ": "I",  # which would be two characters in lower case
    "ß": "β",
    "𝑝": "p",
    "𝑃": "P",
    "\u200b": " ",
}
_UNUSUAL_SIGN = pattern(f"[{''.join(_USUAL_SIGNS)}]")
_RAISED_POINT = pattern(r"[·⋅∙•](?<=[\d =<>].)(?=\d)")  # 0·05
_SUPERSCRIPT = pattern(f"[{RAISED_LETTERS}{RAISED_DIGITS}]")
_ACCENT = pattern("[\u0300-\u036f]")


def plain(text: str) -> str:
    """Give the text one kind of minus, of decimal point and of each sign. Every character keeps its position."""
    if text.isascii():
        return text
    with_usual_signs = _UNUSUAL_SIGN.sub(lambda sign: _USUAL_SIGNS[sign[0]], text)
    return _RAISED_POINT.sub(".", with_usual_signs)


def lowered(text: str) -> str:
    """Make the text plain, and put it in lower case. Every character keeps its position."""
    return plain(text).lower()


def base_letters(text: str) -> str:
    """Drop superscripts and accents, and spell out ligatures: "Šidák²" gives "Sidak"."""
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", _SUPERSCRIPT.sub("", text))
    return _ACCENT.sub("", decomposed)
