"""Paragraphs into sentences, and sentences into clauses. Each is a span of the text's characters."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ledger.claims import vocabulary
from ledger.patterns import pattern

Span = tuple[int, int]

_LONGEST = 1_500  # characters; a longer sentence is cut, since each of its claims carries its words
_FULL_STOP = pattern(
    r"[.!?][\"”)\]]?[⁰¹²³⁴-⁹⁻]{0,12}(?: ?\[[\w, -]{1,20}\])? (?=[\"“(]?[A-Z\d]|[a-z]\d|[a-z]{1,3}[A-Z])"
)
_ABBREVIATED = pattern(r"(?i)(?:\b(?:vs|al|figs?|nos?|e\.g|i\.e|cf|approx|ca|dr|eq|s\.[ed]|c\.i|adj|pct|ref)|\b\d?0)$")
_JOINT = pattern(r",? (?:and|so|which)\b|,|[;:—]| - ")
_OPENS_WITHOUT_A_VERB = pattern(r"\W*(?:despite|unlike|except|apart from|in contrast|regardless)")


def sentences(text: str) -> Iterator[Span]:
    start = 0
    for stop in _FULL_STOP.finditer(text):
        before = text[max(stop.start() - 8, 0) : stop.start()]
        goes_on = _ABBREVIATED.search(before) and (not before.endswith("0") or text[stop.end()].isdigit())
        if not goes_on:
            yield from _cut_short(text, start, stop.end() - 1)
            start = stop.end()
    yield from _cut_short(text, start, len(text))


def _cut_short(text: str, start: int, stop: int) -> Iterator[Span]:
    while stop - start > _LONGEST:
        window = text[start : start + _LONGEST]
        cut = window.rfind("; ") + 1 or window.rfind("), ") + 1 or window.rfind(" ") + 1 or _LONGEST
        cut = cut if cut > _LONGEST // 4 else _LONGEST
        yield start, start + cut
        start += cut
    yield start, stop


def brackets(sentence: str) -> list[Span]:
    """The outermost ones that are closed."""
    spans, depth, start = [], 0, 0
    for bracket in re.finditer(r"[()\[\]]", sentence):
        if bracket[0] in "([":
            start = start if depth else bracket.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                spans.append((start, bracket.end()))
    return spans


def blanked(text: str, spans: list[Span]) -> str:
    letters = list(text)
    for start, stop in spans:
        letters[start:stop] = " " * (stop - start)
    return "".join(letters)


def split(sentence: str) -> list[Span]:
    """The clauses of a sentence in lower case, whose brackets and numbers have been blanked.

    A contrast always starts one. A comma or "and" does so only between two verbs, and otherwise joins a list.
    """
    contrasts = {match.start() for match in vocabulary.CONTRASTING.every(sentence)}
    joints = {match.start(): match[0] for match in _JOINT.finditer(sentence)}
    cuts = sorted({0, *contrasts, *joints, len(sentence)})
    starts = [0]
    has_verb = False
    last_comma_and = None
    for start, stop in pairwise(cuts):
        piece, joint = sentence[start:stop], joints.get(start, "")
        piece_has_verb = vocabulary.VERB.search(piece) is not None
        ends_an_aside = joint == "," and _OPENS_WITHOUT_A_VERB.match(sentence, starts[-1])
        if joint == ", and":
            last_comma_and = start
        opens_a_list = joint == ":" and has_verb and not vocabulary.VERB.search(sentence[start:])
        is_a_stop = joint.strip() in (";", ":", "—", "-") and not opens_a_list
        if start and (start in contrasts or is_a_stop or ends_an_aside):
            starts.append(start)
            has_verb = False
        elif has_verb and piece_has_verb:  # in "A fell, and B and C rose", the new clause began at B
            starts.append(last_comma_and if joint == " and" and last_comma_and else start)
        has_verb |= piece_has_verb
        if piece_has_verb or starts[-1] == start:
            last_comma_and = None
    return list(pairwise([*starts, len(sentence)]))
