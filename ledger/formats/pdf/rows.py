"""Phrases to rows, and what kind of row each is."""

from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from ledger.formats import conventions
from ledger.formats.pdf import text_kinds
from ledger.formats.pdf.phrases import LARGEST_SCRIPT, Phrase
from ledger.patterns import pattern

SAME_LEVEL = 0.35  # ems between baselines; a cell that is centred on two lines is 0.6 from each

_MOST_RAISE = 0.55  # ems; a superscript is raised by less, and the line above is twice as far
_ASCENT = 0.8  # ems that tall letters reach above the baseline
_DESCENT = 0.25  # ems that tails reach below it
_OVERPRINT = 1  # points between two printings of one text, which make it look bold
_WIDEST_JOINED_GAP = 0.4  # ems; phrases that were drawn apart, with only a space between them, are one

_CAPTION_INITIALS = "TFSAEeOW"  # Table, Figure, Supplementary, Appendix, Extended, eTable, Online, Web
_CAPTION_START = 200  # characters, which are more than any label needs
_LEAST_CLAUSES = 2  # phrases that end in a comma; one may be a cell that wraps
_EQUATION_NUMBER = pattern(r"\(\d{1,2}\)")


class PhraseRow(Struct, dict=True, eq=False):
    """The phrases that stand level with one another, from left to right."""

    phrases: list[Phrase]
    baseline: float
    size: float

    @property
    def left(self) -> float:
        return self.phrases[0].left

    @property
    def right(self) -> float:
        return max(phrase.right for phrase in self.phrases)

    @property
    def top(self) -> float:
        return self.baseline - _ASCENT * self.size

    @property
    def bottom(self) -> float:
        return self.baseline + _DESCENT * self.size

    @cached_property
    def line(self) -> Phrase:
        """The whole row as one phrase."""
        if len(self.phrases) == 1:
            return self.phrases[0]
        pieces = []
        for phrase in self.phrases:
            pieces += phrase.pieces
        return Phrase.of(pieces)

    @property
    def is_caption(self) -> bool:
        """It is the first line of the caption of a table or a figure."""
        first = self.phrases[0]
        if first.text[:1] not in _CAPTION_INITIALS:  # which spares most rows the joining of their phrases
            return False
        text = self.line.text[:_CAPTION_START]
        is_set_off = first.starts_bold or len(self.phrases) > 1
        return conventions.any_caption(text, is_set_off=is_set_off) is not None

    @property
    def has_cells(self) -> bool:
        """It has several phrases, and there is no reason for that but a table."""
        if len(self.phrases) < 2 or self.is_caption or _is_spread_out_prose(self.phrases):
            return False
        return len(self.phrases) > 2 or not _is_a_marked_line(*self.phrases)


def rows_of(phrases: Iterable[Phrase]) -> list[PhraseRow]:
    """Give the rows from the top. A superscript that was drawn apart joins the row that it is raised from."""
    levels: list[list[Phrase]] = []
    main: Phrase | None = None
    for phrase in sorted(phrases, key=lambda phrase: phrase.baseline):
        if main is None or not _is_level_with(phrase, main):
            levels.append([phrase])
            main = phrase
            continue
        levels[-1].append(phrase)
        if _may_be_superscript(main, phrase):
            main = phrase
    return list(map(_row, levels))


def _is_level_with(lower: Phrase, upper: Phrase) -> bool:
    most_drop = _MOST_RAISE if _may_be_superscript(upper, lower) else SAME_LEVEL
    return lower.baseline - upper.baseline < most_drop * max(lower.size, upper.size)


def _may_be_superscript(upper: Phrase, lower: Phrase) -> bool:
    return upper.size < LARGEST_SCRIPT * lower.size


def _row(level: list[Phrase]) -> PhraseRow:
    leftmost, *others = sorted(level, key=lambda phrase: phrase.left)
    phrases = [leftmost]
    for phrase in others:
        previous = phrases[-1]
        if abs(phrase.left - previous.left) < _OVERPRINT and phrase.text == previous.text:
            continue
        if phrase.left - previous.right < _WIDEST_JOINED_GAP * phrase.size:
            pieces = sorted([*previous.pieces, *phrase.pieces], key=lambda piece: piece.left)
            phrases[-1] = Phrase.of(pieces)
        else:
            phrases.append(phrase)
    widest = max(phrases, key=lambda phrase: phrase.width)
    return PhraseRow(phrases, widest.baseline, widest.size)


def _is_spread_out_prose(phrases: list[Phrase]) -> bool:
    """Justifying may part a line of statistics at its commas: "t = 2.1,   p = .04,   d = 0.3"."""
    clauses = sum(phrase.text.endswith((",", ";")) for phrase in phrases)
    return clauses >= _LEAST_CLAUSES and clauses >= len(phrases) / 2


def _is_a_marked_line(first: Phrase, second: Phrase) -> bool:
    """It is a numbered heading, an item of a list, or a formula with its number."""
    if text_kinds.LIST_MARK.fullmatch(first.text) and not text_kinds.STARTS_AS_NUMBER.match(second.text):
        return True
    return _EQUATION_NUMBER.fullmatch(second.text) is not None
