"""What is on a page and is no part of the paper: running heads, page numbers and line numbers."""

import re
from collections import Counter
from itertools import pairwise

from ledger.formats.pdf.lines import Phrase
from ledger.formats.pdf.pages import Piece, Sheet

_MARGIN = 0.1  # of the page's height, at its top and foot
_NUMBERS_MARGIN = 0.15
_LEAST_NUMBERED = 8  # lines
_PAGE_NUMBER = re.compile(r"\W*(?:page )?#(?: ?(?:of|/) ?#)?\W*")
_OF_A_TABLE = re.compile(r"table|#\.#|^\W*[pq]\b")


def without_line_numbers(sheet: Sheet) -> list[Piece]:
    """They count upwards in a margin, outside all other text of their lines."""
    numbers = [piece for piece in sheet.pieces if piece.text.isdecimal() and len(piece.text) < 5]
    if len(numbers) < _LEAST_NUMBERED:
        return sheet.pieces
    words = [piece for piece in sheet.pieces if not piece.text.isdecimal()]
    lefts, rights = sorted(piece.left for piece in words), sorted(piece.right for piece in words)
    stray = len(words) // 60  # a running head may reach into the margin
    dropped: set[int] = set()
    in_margins = [
        [piece for piece in numbers if lefts and piece.right < lefts[stray]],
        [piece for piece in numbers if rights and piece.left > rights[-1 - stray]],
    ]
    for in_margin in in_margins:
        in_margin.sort(key=lambda piece: piece.baseline)
        steps = Counter(int(lower.text) - int(upper.text) for upper, lower in pairwise(in_margin))
        if max(steps[1], steps[5]) >= max(_LEAST_NUMBERED - 1, 0.7 * steps.total()):
            dropped.update(map(id, in_margin))
    return [piece for piece in sheet.pieces if id(piece) not in dropped]


def without_running_heads(sheets: list[tuple[Sheet, list[Phrase]]]) -> list[tuple[Sheet, list[Phrase]]]:
    """They stand near the edge of many pages, with the same words at the same height."""
    keys = [[_key(sheet, phrase) for phrase in phrases] for sheet, phrases in sheets]
    pages = Counter(key for on_page in keys for key in set(on_page) if key)
    least = max(2, 0.3 * len({sheet.page for sheet, _ in sheets}))
    kept = []
    for (sheet, phrases), on_page in zip(sheets, keys, strict=True):
        repeated = [key and pages[key] >= least for key in on_page]
        kept.append((sheet, [phrase for phrase, repeats in zip(phrases, repeated, strict=True) if not repeats]))
    return kept


def _key(sheet: Sheet, phrase: Phrase) -> tuple[str, int] | None:
    """None for a phrase that is too far from the edge, or that a continued table could repeat."""
    _, top, _, bottom = sheet.bounds
    from_edge = min(phrase.baseline - top, bottom - phrase.baseline)
    if from_edge > _NUMBERS_MARGIN * (bottom - top):
        return None
    text = re.sub(r"\d+", "#", phrase.text.lower())
    is_near = from_edge < _MARGIN * (bottom - top) and not (_OF_A_TABLE.search(text) and len(text) < 25)
    is_at_the_foot = bottom - phrase.baseline < phrase.baseline - top
    if is_near or (is_at_the_foot and _PAGE_NUMBER.fullmatch(text)):
        return text, round(from_edge / 6)
    return None
