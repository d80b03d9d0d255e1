"""Paragraphs into sentences, and sentences into clauses. Each is a span of the text's characters."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ledger.claims import vocabulary
from ledger.claims.phrases import Phrases, any_of
from ledger.claims.typography import RAISED_DIGITS
from ledger.patterns import pattern

Span = tuple[int, int]
"""A start and a stop, as in a slice."""

_LONGEST = 1_500  # characters; a longer sentence is cut, since each of its claims carries its words
_SHORTEST_CUT = _LONGEST // 4

_CLOSING_SIGN = r"[\"”)\]]?"
_CITATION = rf"[{RAISED_DIGITS}⁻]{{0,12}}(?: ?\[[\w, -]{{1,20}}\])?"  # ¹²⁻¹⁴ or [3, 4]
_START_OF_A_SENTENCE = any_of(r"[\"“(]?[A-Z\d]", r"[a-z]\d", r"[a-z]{1,3}[A-Z]")  # The; p53; mRNA
_FULL_STOP = pattern(rf"[.!?]{_CLOSING_SIGN}{_CITATION} (?={_START_OF_A_SENTENCE})")
_ABBREVIATION = pattern(r"(?i)\b(?:vs|al|figs?|nos?|e\.g|i\.e|cf|approx|ca|dr|eq|s\.[ed]|c\.i|adj|pct|ref)$")
_WHOLE_PART = pattern(r"\b\d?0$")  # of a number that is broken after its point, as in "0. 05"
_REACH_BEFORE_A_STOP = 8  # characters

# A new clause starts at each of these.
_CONTRAST = Phrases(
    r"(?<!not only )(?<!all )but(?! also)|whereas|whil(?:e|st)",
    r"(?:al)?though|yet|despite|unlike|(?<!all )except|apart from|because",
    r"in contrast (?:to|with)",
    r"with(?: no| little|out (?:an?|any|significantly)| an? (?:trend|numerical|non-?significant))",
    r"and(?= significantly )|(?<=, )not|and not",
    r"nor(?= (?:did|was|were|is|are|does|do))|regardless of|independent(?:ly)? of",
)
# A new clause may start at each of these.
_JOINT = pattern(r",? (?:and|so|which)\b|,|[;:—]| - ")
_OPENS_WITHOUT_A_VERB = pattern(r"\W*(?:despite|unlike|except|apart from|in contrast|regardless)")


def sentences(text: str) -> Iterator[Span]:
    start = 0
    for stop in _FULL_STOP.finditer(text):
        if _ends_a_sentence(stop, text):
            yield from _cut_to_length(text, start, stop.end() - 1)
            start = stop.end()
    yield from _cut_to_length(text, start, len(text))


def _ends_a_sentence(stop: re.Match[str], text: str) -> bool:
    before = just_before(text, stop.start(), _REACH_BEFORE_A_STOP)
    is_inside_a_number = _WHOLE_PART.search(before) and text[stop.end()].isdigit()
    return not is_inside_a_number and not _ABBREVIATION.search(before)


def _cut_to_length(text: str, start: int, stop: int) -> Iterator[Span]:
    while stop - start > _LONGEST:
        length = _length_to_cut_at(text[start : start + _LONGEST])
        yield start, start + length
        start += length
    yield start, stop


def _length_to_cut_at(text: str) -> int:
    for pause in ("; ", "), ", " "):
        if pause in text:
            length = text.rfind(pause) + 1
            return length if length > _SHORTEST_CUT else len(text)
    return len(text)


def split(sentence: str) -> list[Span]:
    """Find the clauses of a sentence in lower case, whose brackets and numbers have been blanked.

    A contrast always starts one. A comma or "and" does so only between two verbs, and otherwise joins a list.
    """
    contrasts = {match.start() for match in _CONTRAST.finditer(sentence)}
    joints = {match.start(): match[0] for match in _JOINT.finditer(sentence)}
    pieces = pairwise(sorted({0, *contrasts, *joints, len(sentence)}))

    starts = [0]
    clause_has_verb = False
    last_comma_and = None
    for start, stop in pieces:
        joint = joints.get(start, "")
        if joint == ", and":
            last_comma_and = start
        piece_has_verb = _has_verb(sentence[start:stop])
        ends_an_aside = joint == "," and _OPENS_WITHOUT_A_VERB.match(sentence, starts[-1])  # Despite A, B rose
        opens_a_list = joint == ":" and clause_has_verb and not _has_verb(sentence[start:])
        is_a_stop = joint in (";", ":", "—", " - ") and not opens_a_list

        if start and (start in contrasts or is_a_stop or ends_an_aside):
            starts.append(start)
            clause_has_verb = False
        elif clause_has_verb and piece_has_verb:
            if joint == " and" and last_comma_and:  # in "A fell, and B and C rose", the new clause began at B
                starts.append(last_comma_and)
            else:
                starts.append(start)

        clause_has_verb |= piece_has_verb
        if piece_has_verb or starts[-1] == start:
            last_comma_and = None
    return list(pairwise([*starts, len(sentence)]))


def _has_verb(text: str) -> bool:
    return vocabulary.VERB.search(text) is not None


def brackets(sentence: str) -> list[Span]:
    """Find the outermost brackets that are closed."""
    spans = []
    depth = 0
    start = 0
    for bracket in re.finditer(r"[()\[\]]", sentence):
        if bracket[0] in "([":
            if depth == 0:
                start = bracket.start()
            depth += 1
        elif depth > 0:
            depth -= 1
            if depth == 0:
                spans.append((start, bracket.end()))
    return spans


def blanked(text: str, spans: list[Span]) -> str:
    """Put spaces in these spans, so that positions in the text still hold."""
    if not spans:
        return text
    letters = list(text)
    for start, stop in spans:
        letters[start:stop] = " " * (stop - start)
    return "".join(letters)


def just_before(text: str, position: int, length: int) -> str:
    return text[max(position - length, 0) : position]
