"""What is on a page and is no part of the paper: running heads, page numbers and line numbers."""

from collections import Counter
from itertools import pairwise

from msgspec import Struct

from ledger.formats.pdf.layers import Piece, TextLayer
from ledger.formats.pdf.phrases import Phrase, PhrasedLayer
from ledger.patterns import pattern

# Line numbers
_MOST_DIGITS = 4  # no paper has 10,000 lines
_LEAST_NUMBERED_LINES = 8  # on a page; fewer may be a list
_USUAL_STEPS = (1, 5)  # every line is numbered, or every fifth
_LEAST_REGULAR_SHARE = 0.7  # of the steps; the page's own number, or a list's, may be among them
_WORDS_TO_A_STRAY = 60  # one word in so many may reach into the margin, as a running head does

# Running heads and page numbers
_HEAD_MARGIN = 0.1  # of the page's height, at its top and foot; it is about the usual margin of an inch
_PAGE_NUMBER_MARGIN = 0.15  # of the page's height, at its foot; LaTeX sets the number further in
_HEIGHT_STEP = 6  # points, about half a line, to which heights are rounded for comparing
_LEAST_PAGES = 2
_LEAST_SHARE_OF_PAGES = 0.3  # under half, since left and right pages have different heads and the first has none
_LONGEST_CELL = 24  # characters; a longer phrase with "table" or "#.#" in it is a title or a DOI
_NUMBER = pattern(r"\d+")
_PAGE_NUMBER = pattern(r"\W*(?:page )?#(?: ?(?:of|/) ?#)?\W*")  # "- # -", "page # of #"
_PART_OF_A_TABLE = pattern(r"table|#\.#|^\W*[pq]\b")  # "table # (continued)", "#.#", "p value"


class _Head(Struct, frozen=True):
    """What a running head has in common on all its pages."""

    text: str
    """In lower case, with "#" for each number."""
    steps_from_edge: int


def without_line_numbers(pieces: list[Piece]) -> list[Piece]:
    """Drop the numbers that count upwards in a margin, outside all other text."""
    numbers = [piece for piece in pieces if piece.text.isdecimal() and len(piece.text) <= _MOST_DIGITS]
    if len(numbers) < _LEAST_NUMBERED_LINES:
        return pieces
    words = [piece for piece in pieces if not piece.text.isdecimal()]
    if not words:
        return pieces
    strays = len(words) // _WORDS_TO_A_STRAY
    text_left = sorted(word.left for word in words)[strays]
    text_right = sorted(word.right for word in words)[-1 - strays]
    in_left_margin = [number for number in numbers if number.right < text_left]
    in_right_margin = [number for number in numbers if number.left > text_right]
    dropped: set[int] = set()
    for in_margin in (in_left_margin, in_right_margin):
        if _are_line_numbers(in_margin):
            dropped.update(map(id, in_margin))
    return [piece for piece in pieces if id(piece) not in dropped]


def _are_line_numbers(numbers: list[Piece]) -> bool:
    """Say whether these numbers go up by a usual step, down the page."""
    from_the_top = sorted(numbers, key=lambda number: number.baseline)
    steps = Counter(int(lower.text) - int(upper.text) for upper, lower in pairwise(from_the_top))
    regular_steps = max(steps[step] for step in _USUAL_STEPS)
    return regular_steps >= _LEAST_NUMBERED_LINES - 1 and regular_steps >= _LEAST_REGULAR_SHARE * steps.total()


def without_running_heads(layers: list[PhrasedLayer]) -> list[PhrasedLayer]:
    """Drop what stands near the edge of many pages, with the same words at the same height."""
    heads_by_layer = list(map(_possible_heads, layers))
    repeats: Counter[_Head] = Counter()
    for heads in heads_by_layer:
        repeats.update(set(heads.values()))
    page_count = len({phrased.layer.page for phrased in layers})
    least_repeats = max(_LEAST_PAGES, _LEAST_SHARE_OF_PAGES * page_count)
    cleared = []
    for phrased, heads in zip(layers, heads_by_layer, strict=True):
        running = {phrase for phrase, head in heads.items() if repeats[head] >= least_repeats}
        others = [phrase for phrase in phrased.phrases if phrase not in running]
        cleared.append(PhrasedLayer(phrased.layer, others))
    return cleared


def _possible_heads(phrased: PhrasedLayer) -> dict[Phrase, _Head]:
    heads = {}
    for phrase in phrased.phrases:
        head = _as_head(phrase, phrased.layer)
        if head is not None:
            heads[phrase] = head
    return heads


def _as_head(phrase: Phrase, layer: TextLayer) -> _Head | None:
    """Give None for a phrase that is too far from the edge, or that a continued table could repeat."""
    _, top, _, bottom = layer.bounds
    page_height = bottom - top
    from_top = phrase.baseline - top
    from_foot = bottom - phrase.baseline
    from_edge = min(from_top, from_foot)
    if from_edge > _PAGE_NUMBER_MARGIN * page_height:
        return None
    text = _NUMBER.sub("#", phrase.text.lower())
    may_be_in_a_table = len(text) <= _LONGEST_CELL and _PART_OF_A_TABLE.search(text)
    may_be_a_head = from_edge < _HEAD_MARGIN * page_height and not may_be_in_a_table
    may_be_a_page_number = from_foot < from_top and _PAGE_NUMBER.fullmatch(text)
    if may_be_a_head or may_be_a_page_number:
        return _Head(text, round(from_edge / _HEIGHT_STEP))
    return None
