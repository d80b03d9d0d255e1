"""Pieces to phrases, and phrases to rows. A phrase is a cell's text on one line, or a line of prose."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from ledger.formats.pdf import signs
from ledger.formats.pdf.pages import Piece
from ledger.formats.styled import Line, Style, Text
from ledger.model.manuscript import UNKNOWN_SIGN

# In units of the type's size.
_BETWEEN_CELLS = 0.62
_WIDEST_SPACE = 1.7  # in justified prose
_WORD_SPACE = 0.12
_SCRIPT = 0.87  # the largest superscript
_RAISED = 0.14
_LEAST_WORDS = 4  # in a line of prose


class Phrase(Struct, dict=True, eq=False):
    pieces: list[Piece]
    left: float
    right: float
    baseline: float
    size: float

    @classmethod
    def of(cls, pieces: list[Piece]) -> "Phrase":
        main = max(pieces, key=_weight)
        return cls(pieces, min(piece.left for piece in pieces), pieces[-1].right, main.baseline, main.size)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @cached_property
    def styled(self) -> Text:
        line = Line()
        right = self.left
        for piece in self.pieces:
            is_raised = piece.size < _SCRIPT * self.size and self.baseline - piece.baseline > _RAISED * self.size
            gap = (piece.left - right) / self.size
            is_spaced = gap > 2 * _WORD_SPACE or (piece.follows_space and not is_raised and gap > _WORD_SPACE / 2)
            line.add(" " if is_spaced else "")
            line.add(piece.text, Style(bold=piece.is_bold, raised=is_raised))
            right = piece.right
        text = line.text()
        return text._replace(content=signs.between_numbers(text.content)) if UNKNOWN_SIGN in text.content else text

    @property
    def text(self) -> str:
        return self.styled.content

    @cached_property
    def words(self) -> int:
        return sum(piece.follows_space and piece.text[:2].isalpha() for piece in self.pieces)


def _weight(piece: Piece) -> float:
    """A superscript is smaller than its line, though it may be longer; a bullet or an initial is larger, and short."""
    return piece.size * (1 if len(piece.text) > 1 or piece.text.isalnum() else 0.8) + min(len(piece.text), 9) / 100


def phrases(pieces: list[Piece]) -> list[Phrase]:
    """Each stretch of pieces that follow one another closely, in the order that the file draws them."""
    runs = _runs(pieces)
    starts = Counter(round(run[0].left) for run in runs)
    return [Phrase.of(part) for run in runs for part in _split(run, starts)]


def _runs(pieces: list[Piece]) -> list[list[Piece]]:
    runs: list[list[Piece]] = []
    baseline = size = right = 0.0
    for piece in pieces:
        largest = max(size, piece.size)
        is_level = abs(piece.baseline - baseline) < 0.56 * largest
        if runs and is_level and -largest < piece.left - right < _WIDEST_SPACE * largest:
            runs[-1].append(piece)
        else:
            runs.append([piece])
            size = 0
        if piece.size >= size:
            baseline, size = piece.baseline, piece.size
        right = piece.right
    return runs


def _split(run: list[Piece], starts: Counter[int]) -> list[list[Piece]]:
    """At each gap between cells or columns. Justified prose has wide gaps too, but they are all alike."""
    gaps = [(after.left - before.right) / max(after.size, before.size) for before, after in zip(run, run[1:])]  # noqa: B905, RUF007
    if not gaps or max(gaps) < _BETWEEN_CELLS:
        return [run]
    between_words = sorted(
        gap
        for gap, before, after in zip(gaps, run, run[1:])  # noqa: B905
        if gap > _WORD_SPACE and before.text[-1].isalpha() and after.text[0].islower()
    )
    spaces = [gap for gap in gaps if gap > _WORD_SPACE]
    is_of_words = 3 * sum(piece.text[:2].isalpha() and piece.text[0].islower() for piece in run) > len(run)
    if len(spaces) >= 3 and max(spaces) < 1.15 * min(spaces) and is_of_words:
        return [run]
    is_justified = len(between_words) >= 2 and between_words[0] > 0.3
    widest = max(1.45 * between_words[0], _BETWEEN_CELLS) if is_justified else _BETWEEN_CELLS
    parts = [[run[0]]]
    for gap, before, piece in zip(gaps, run, run[1:]):  # noqa: B905
        ends_a_clause = before.text[-1] in ".,;:" and len(between_words) >= 2 and starts[round(piece.left)] < 3
        if gap > widest and not ends_a_clause:
            parts.append([])
        parts[-1].append(piece)
    return parts


class Row(Struct, eq=False):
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
        return self.baseline - 0.8 * self.size

    @property
    def bottom(self) -> float:
        return self.baseline + 0.25 * self.size

    def whole(self) -> Phrase:
        if len(self.phrases) == 1:
            return self.phrases[0]
        return Phrase.of([piece for phrase in self.phrases for piece in phrase.pieces])


def rows(given: Iterable[Phrase]) -> list[Row]:
    """From the top. A superscript that was drawn apart joins the row that it is raised from."""
    levels: list[list[Phrase]] = []
    main: Phrase | None = None
    for phrase in sorted(given, key=lambda phrase: phrase.baseline):
        is_raised = main is not None and main.size < _SCRIPT * phrase.size
        if main and phrase.baseline - main.baseline < (0.55 if is_raised else 0.35) * max(phrase.size, main.size):
            levels[-1].append(phrase)
            main = phrase if is_raised else main
        else:
            levels.append([phrase])
            main = phrase
    return list(map(_row, levels))


def _row(level: list[Phrase]) -> Row:
    joined: list[Phrase] = []
    for phrase in sorted(level, key=lambda phrase: phrase.left):
        if joined and phrase.text == joined[-1].text and abs(phrase.left - joined[-1].left) < 1:
            continue  # drawn twice, to look bold
        if joined and phrase.left - joined[-1].right < 0.4 * phrase.size:
            phrase = Phrase.of(sorted([*joined.pop().pieces, *phrase.pieces], key=lambda piece: piece.left))
        joined.append(phrase)
    main = max(joined, key=lambda phrase: phrase.width)
    return Row(joined, main.baseline, main.size)


def is_wordy(phrase: Phrase) -> bool:
    return phrase.words >= _LEAST_WORDS
