"""The signs that publishers' fonts garble. Such a font draws "=" and calls it "¼" or "5", but the shape tells."""

from msgspec import Struct

from ledger.formats import symbol_font
from ledger.formats.pdf.line_joins import LINE_END_HYPHENS
from ledger.model.manuscript import UNKNOWN_SIGN
from ledger.patterns import pattern

_CONTROL_CODES = "\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f"
_PRIVATE_CODES = "\ue000-\uf8ff"
_MEANINGLESS = pattern(f"[{_CONTROL_CODES}{_PRIVATE_CODES}{UNKNOWN_SIGN}]")
_SUSPECT = pattern(rf"^\S$|[{_CONTROL_CODES}{_PRIVATE_CODES}{UNKNOWN_SIGN}¼þðÞ]")
_TRUSTED = "-–—−=<>≤≥±+~≈" + LINE_END_HYPHENS
_MISUSED_BEYOND_ASCII = "¼þðÞÀ"
_FONT_OF_SIGNS = pattern(r"(?i)adv|math|greek|symbol|pi\b")  # AdvP4C4E74, MathematicalPi-One: they hold no letters

# What such fonts call each sign. No font is known to use one of these names for another sign.
_LOW_MARKS = {":": ".", ";": ","}  # in TeX's mathematical fonts
_BRACKETS = {"ð": "(", "Þ": ")"}
_SQUARE_SIGNS = {
    **dict.fromkeys(",\\bo!", "<"),
    **dict.fromkeys(".[N4O", ">"),
    **dict.fromkeys("þ1", "+"),
    "6": "±",
}

# TeX's bitmap fonts give only each glyph's place in the font. These are the places of ff, fi, fl, ffi and ffl.
_LIGATURES = dict(zip("\x1b\x1c\x1d\x1e\x1f\x0b\x0c\x0d\x0e\x0f", "ﬀﬁﬂﬃﬄ" * 2, strict=True))
_BEFORE_LETTERS = "(?=[a-z]{2})"  # as in "ﬁrst"
_AFTER_A_LETTER = "(?<=[a-z].)(?!\n)"  # as in "oﬀ", unless it is the \r of a line's end
_LIGATURE = pattern(f"[\x1b-\x1f\x0b-\x0f](?:{_BEFORE_LETTERS}|{_AFTER_A_LETTER})")

_BEFORE_A_POWER = pattern(rf"(?<=\d) ?{UNKNOWN_SIGN} ?(?=10[⁻⁰¹²³⁴-⁹])")  # 2 ? 10⁻³
_BETWEEN_DIGITS = pattern(rf"(?<=\d) ?{UNKNOWN_SIGN} ?(?=\d)")  # 5.1 ? 0.4

# All in ems. A small letter is about 0.45 tall and a digit about 0.7, and both stand on the baseline.
_NARROWEST_BAR = 0.35  # a minus or equals sign is wider than a hyphen
_LEAST_BAR_LIFT = 0.07  # it floats clear of the baseline
_HIGHEST_BAR_TOP = 0.5  # and lower than an accent
_TALLEST_EQUALS = 0.36  # two strokes are flatter than any letter
_TALLEST_MINUS = 0.13  # one stroke is flatter than two
_HIGHEST_LOW_MARK = 0.25  # a real colon reaches the top of the small letters
_NARROWEST_SQUARE = 0.47  # < > + and ± are wider than a digit
_SHORTEST_SQUARE = 0.4  # and taller than an equals sign
_TALLEST_SQUARE = 0.62  # but shorter than a digit or a capital
_HIGHEST_LETTER_LIFT = 0.005  # a round letter touches the baseline, or dips under it


class Shape(Struct, frozen=True):
    """The extent of a glyph's ink, in ems."""

    width: float
    height: float
    lift: float
    """From the baseline up to its lowest point."""

    @property
    def top(self) -> float:
        return self.lift + self.height


def meant(character: str, shape: Shape, font: str) -> str:
    """Give the character that a reader sees in a glyph of this name and shape."""
    is_meaningless = _MEANINGLESS.match(character) is not None
    may_be_misnamed = is_meaningless or character.isascii() or character in _MISUSED_BEYOND_ASCII
    if character in _TRUSTED or not may_be_misnamed:
        return character
    if _is_a_bar(shape):
        return _bar_sign(character, shape)
    if character in _LOW_MARKS and shape.top < _HIGHEST_LOW_MARK:
        return _LOW_MARKS[character]
    if is_meaningless:
        return _from_symbol_font(character, font)
    if not _FONT_OF_SIGNS.search(font):
        return character
    if character in _SQUARE_SIGNS and _is_a_square_sign(character, shape):
        return _SQUARE_SIGNS[character]
    return _BRACKETS.get(character, character)


def _is_a_bar(shape: Shape) -> bool:
    is_flat = shape.width > _NARROWEST_BAR and shape.height < _TALLEST_EQUALS
    return is_flat and shape.lift > _LEAST_BAR_LIFT and shape.top < _HIGHEST_BAR_TOP


def _bar_sign(character: str, shape: Shape) -> str:
    if shape.height >= _TALLEST_MINUS:
        return "="
    if character == "e":  # what such fonts call the dash of a range
        return "–"
    return "−"


def _from_symbol_font(character: str, font: str) -> str:
    family = "symbol" if "symbol" in font.lower() else font
    shown = symbol_font.as_shown(character, family)
    return UNKNOWN_SIGN if _MEANINGLESS.match(shown) else shown


def _is_a_square_sign(character: str, shape: Shape) -> bool:
    """A real letter or digit is narrower or taller than these signs. Where it is not, it stands on the baseline."""
    if character in "oNO" and shape.lift < _HIGHEST_LETTER_LIFT:
        return False
    return shape.width > _NARROWEST_SQUARE and _SHORTEST_SQUARE < shape.height < _TALLEST_SQUARE


def may_be_garbled(piece: str) -> bool:
    """Any lone character may be, since a sign is in a font of its own and so is a piece by itself."""
    return _SUSPECT.search(piece) is not None


def with_ligatures(text: str) -> str:
    """Restore the ligatures of TeX's bitmap fonts. Every character keeps its index."""
    return _LIGATURE.sub(lambda code: _LIGATURES[code[0]], text)


def guess_between_numbers(text: str) -> str:
    """An unknown sign is × before a power of ten, and ± between a mean and its spread. A dash is known by its shape."""
    text = _BEFORE_A_POWER.sub(" × ", text)
    return _BETWEEN_DIGITS.sub(" ± ", text)
