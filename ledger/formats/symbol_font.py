"""The Symbol font, whose letters and signs sit at the codes of other characters."""

_LOWER_HALF = " !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~"
_UPPER_HALF = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√·¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
_PRIVATE_USE = 0xF000  # Word adds this to the code of a character in a font of symbols

_BY_CODE = dict(enumerate(_LOWER_HALF, start=0x20)) | dict(enumerate(_UPPER_HALF, start=0xA0))
_BY_PRIVATE_CODE = {_PRIVATE_USE + code: character for code, character in _BY_CODE.items()}
_BY_EITHER_CODE = _BY_CODE | _BY_PRIVATE_CODE
_WINGDINGS = {0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑", 0xE0: "→", 0xE1: "↑", 0xE2: "↓", 0x9F: "•", 0xA7: "▪"}


def as_shown(text: str, font: str) -> str:
    """Give the characters that a reader sees when text is set in this font."""
    if font.lower() == "symbol":
        return text.translate(_BY_EITHER_CODE)
    if text.isascii():
        return text
    if font.lower().startswith(("wingdings", "webdings")):
        return "".join(map(_wingding, text))
    return text.translate(_BY_PRIVATE_CODE)


def _wingding(character: str) -> str:
    code = ord(character) & 0xFF  # the same with or without the private offset
    return _WINGDINGS.get(code, "•")
