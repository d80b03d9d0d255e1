"""Pieces to phrases. A phrase is a cell's text on one line, or a line of prose."""

from collections import Counter
from functools import cached_property
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from ledger.formats.pdf import signs
from ledger.formats.pdf.layers import Piece, TextLayer
from ledger.formats.styled import Line, RunStyle, StyledText
from ledger.model.manuscript import UNKNOWN_SIGN

SAME_SIZE = 0.3  # points; sizes that differ by less are one type, since the smallest usual step is 0.5
LARGEST_SCRIPT = 0.87  # times the size of its line; superscripts are usually 0.6 to 0.8
LEAST_PROSE_WORDS = 4  # in a line; most cells have fewer

# Which pieces follow one another, in ems.
_MOST_SHIFT = 0.56  # up or down; a superscript is raised by less, and the next line is twice as far
_MOST_OVERLAP = 1  # an accent or a subscript steps back over the glyph before it
_WIDEST_SPACE = 1.7  # that justifying gives

# Where a run of pieces is cut, in ems.
_NARROWEST_WORD_SPACE = 0.12  # a smaller gap is kerning
_NARROWEST_CELL_GAP = 0.62  # over twice an ordinary space
_STRETCHED_SPACE = 0.3  # if all of a line's spaces are wider, it has been justified
# The spaces of a justified line are all alike. These two are times its narrowest space.
_EVEN_SPACING = 1.15  # where none is wider, the line is not cut at all
_WIDEST_JUSTIFIED_SPACE = 1.45  # else it is cut only at a gap that is wider than this
_LEAST_EVEN_SPACES = 3  # fewer may be alike by chance
_LEAST_WORD_SPACES = 2  # between words in lower case; one may be that between two cells
_WORDS_ARE_ONE_IN = 3  # in prose more of the pieces than this are words in lower case
_LEAST_COLUMN_STARTS = 3  # runs that start at one point across the page, which show a column there

# How a phrase's text is put together, in ems.
_LEAST_RAISE = 0.14  # small capitals and subscripts are small too, but are not raised
_SURE_SPACE = 0.24  # a whole space, even where the file has no character for it
_NARROWEST_TYPED_SPACE = 0.06  # where the file has one, the least that shows it

# Which piece gives a phrase its size and baseline.
_LONE_SIGN_WEIGHT = 0.8  # times its size, since a bullet or a bracket may be larger than its line
_CHARACTERS_TO_A_POINT = 100  # length only breaks ties, as sizes go in tenths of a point
_MOST_CHARACTERS_WEIGHED = 9  # so that it adds less than that tenth


class Phrase(Struct, dict=True, eq=False):
    pieces: list[Piece]
    left: float
    right: float
    baseline: float
    size: float

    @classmethod
    def of(cls, pieces: list[Piece]) -> "Phrase":
        main = max(pieces, key=_weight)
        left = min(piece.left for piece in pieces)
        return cls(pieces, left, pieces[-1].right, main.baseline, main.size)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def starts_bold(self) -> bool:
        return self.pieces[0].is_bold

    @property
    def text(self) -> str:
        return self.styled.content

    @cached_property
    def styled(self) -> StyledText:
        line = Line()
        previous_right = self.left
        for piece in self.pieces:
            is_small = piece.size < LARGEST_SCRIPT * self.size
            is_raised = is_small and self.baseline - piece.baseline > _LEAST_RAISE * self.size
            gap = (piece.left - previous_right) / self.size
            if gap > _SURE_SPACE or (gap > _NARROWEST_TYPED_SPACE and piece.follows_space and not is_raised):
                line.add(" ")
            line.add(piece.text, RunStyle(bold=piece.is_bold, raised=is_raised))
            previous_right = piece.right
        text = line.text()
        if UNKNOWN_SIGN in text.content:
            return replace(text, content=signs.guess_between_numbers(text.content))
        return text

    @cached_property
    def word_count(self) -> int:
        """Numbers and signs are not counted."""
        return sum(piece.follows_space and piece.text[:2].isalpha() for piece in self.pieces)

    @property
    def is_wordy(self) -> bool:
        return self.word_count >= LEAST_PROSE_WORDS


class PhrasedLayer(Struct, frozen=True):
    layer: TextLayer
    phrases: list[Phrase]


def phrases_of(pieces: list[Piece]) -> list[Phrase]:
    """Join the pieces that follow one another closely, in the order that the file draws them."""
    runs = _runs(pieces)
    run_starts = Counter(round(run[0].left) for run in runs)
    phrases: list[Phrase] = []
    for run in runs:
        phrases += map(Phrase.of, _cut_at_gaps(run, run_starts))
    return phrases


def _runs(pieces: list[Piece]) -> list[list[Piece]]:
    """A run is on one line, and may still hold several cells. Its largest piece so far gives it its baseline."""
    runs: list[list[Piece]] = []
    baseline = size = right = 0.0
    for piece in pieces:
        em = max(size, piece.size)
        is_level = abs(piece.baseline - baseline) < _MOST_SHIFT * em
        is_next = -_MOST_OVERLAP * em < piece.left - right < _WIDEST_SPACE * em
        if runs and is_level and is_next:
            runs[-1].append(piece)
        else:
            runs.append([piece])
            size = 0
        if piece.size >= size:
            baseline = piece.baseline
            size = piece.size
        right = piece.right
    return runs


def _cut_at_gaps(run: list[Piece], run_starts: Counter[int]) -> list[list[Piece]]:
    """Cut at each gap between cells or columns. Justified prose has wide gaps too, but they are all alike."""
    gaps = [(after.left - before.right) / max(after.size, before.size) for before, after in pairwise(run)]
    if not gaps or max(gaps) < _NARROWEST_CELL_GAP or _is_evenly_spaced_prose(run, gaps):
        return [run]
    word_spaces = _spaces_between_words(run, gaps)
    is_prose = len(word_spaces) >= _LEAST_WORD_SPACES
    widest_space = _NARROWEST_CELL_GAP
    if is_prose and min(word_spaces) > _STRETCHED_SPACE:
        widest_space = max(_WIDEST_JUSTIFIED_SPACE * min(word_spaces), _NARROWEST_CELL_GAP)
    parts = [[run[0]]]
    for (before, piece), gap in zip(pairwise(run), gaps, strict=True):
        if gap > widest_space:
            ends_a_clause = is_prose and before.text[-1] in ".,;:"  # typesetters put more space there
            starts_a_column = run_starts[round(piece.left)] >= _LEAST_COLUMN_STARTS
            if starts_a_column or not ends_a_clause:
                parts.append([])
        parts[-1].append(piece)
    return parts


def _is_evenly_spaced_prose(run: list[Piece], gaps: list[float]) -> bool:
    spaces = [gap for gap in gaps if gap > _NARROWEST_WORD_SPACE]
    if len(spaces) < _LEAST_EVEN_SPACES or max(spaces) >= _EVEN_SPACING * min(spaces):
        return False
    lower_case_words = sum(piece.text[:2].isalpha() and piece.text[0].islower() for piece in run)
    return _WORDS_ARE_ONE_IN * lower_case_words > len(run)


def _spaces_between_words(run: list[Piece], gaps: list[float]) -> list[float]:
    """Give the gaps that are surely within a sentence: after a letter, and before a small one."""
    spaces = []
    for (before, after), gap in zip(pairwise(run), gaps, strict=True):
        if gap > _NARROWEST_WORD_SPACE and before.text[-1].isalpha() and after.text[0].islower():
            spaces.append(gap)
    return spaces


def _weight(piece: Piece) -> float:
    """The largest piece weighs most, since a superscript is smaller than its line though it may be longer."""
    length = len(piece.text)
    size = piece.size
    if length <= 1 and not piece.text.isalnum():
        size *= _LONE_SIGN_WEIGHT
    return size + min(length, _MOST_CHARACTERS_WEIGHED) / _CHARACTERS_TO_A_POINT
