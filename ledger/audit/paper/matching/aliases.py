"""The names by which a paper may call each registered test, and how much each word of a name counts."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

from msgspec import Struct

from ledger.audit.paper import outcome_titles
from ledger.audit.paper.expected import Expected
from ledger.claims import stemming, wordlists
from ledger.claims.stemming import Wording
from ledger.decide.family import FamilyOutcome
from ledger.model.plan import Grid
from ledger.patterns import pattern

# What a word weighs, where one that tells outcomes apart weighs 1.
_GENERIC_WEIGHT = 0.15
_COMMON_WEIGHT = 0.4
_NUMBER_WEIGHT = 0.7
_BRACKETED_FACTOR = 0.3

_BRACKETS = pattern(r"\([^()]*\)")
_CLOSING_SHORT_FORM = pattern(r"\(([A-Z][\w-]*[A-Z][\w-]*)\)\W*$")  # Overall survival (OS)
_SHORT_FORM = pattern(r"(?=.*[A-Z].*[A-Z\d])[\w-]{2,10}")  # PFS; HbA1c; H1
_LETTERS = pattern(r"[^\W\d]+")
_STATISTICS = ("CI", "SD", "SE", "HR", "OR", "RR", "MD")  # which no label's initials may stand for
_FEWEST_CUT_INITIALS = 3


class Alias(Struct, frozen=True, dict=True):
    """One name of one test. Its weights are summed exactly, so that the order of its words never breaks a tie."""

    test: int
    wording: Wording
    weights: dict[str, float]
    """By stem."""

    @cached_property
    def weight(self) -> float:
        return math.fsum(self.weights.values())

    def weight_in(self, stems: frozenset[str]) -> float:
        """The weight of those of its words that are among these."""
        return math.fsum(weight for stem, weight in self.weights.items() if stem in stems)


def registered_names(expected: Expected, tests: list[int]) -> Iterator[tuple[int, str]]:
    """Yield each test with each text that the plan calls it by, its label first."""
    ids_and_labels = expected.frame[tests].select("id", "label").rows()
    for test, (id_, label) in zip(tests, ids_and_labels, strict=True):
        hypothesis = expected.hypotheses.get(test)
        if label:
            time = hypothesis.time if hypothesis else None
            yield test, outcome_titles.with_time(label, time)
            for short_form in _CLOSING_SHORT_FORM.findall(label):
                yield test, short_form
        # Beside a label, an id such as "act" or "score" is a shorthand that no paper uses. One such as H1 may be used.
        if not label or re.search(r"\d", id_):
            yield test, _with_units_of_time(id_, expected.family_of(test))
        if not label and hypothesis and hypothesis.claim:
            yield test, hypothesis.claim


def _with_units_of_time(id_: str, decided: FamilyOutcome | None) -> str:
    """In a grid that has an axis "week", the id "pain/4" becomes "pain/week 4"."""
    source = decided.family.hypotheses if decided else None
    values = id_.split("/")
    if not isinstance(source, Grid) or len(values) != len(source.grid):
        return id_
    parts = []
    for axis, value in zip(source.grid, values, strict=True):
        with_unit = f"{axis} {value}"
        is_a_time = value.isdecimal() and stemming.read(with_unit).times
        parts.append(with_unit if is_a_time else value)
    return "/".join(parts)


def weigh(test: int, text: str, read: Callable[[str], Wording]) -> Alias:
    """Make an alias of a name. A word that is only in brackets counts for less, if any word outside them tells."""
    wording = read(text)
    outside_brackets = read(_BRACKETS.sub(" ", text))
    weights = {}
    for stem in wording.stems:
        if stem == "~":  # a function word or a punctuation mark
            continue
        weights[stem] = _weight(stem)
        if outside_brackets.telling and stem not in outside_brackets.stems:
            weights[stem] *= _BRACKETED_FACTOR
    return Alias(test, wording, weights)


def _weight(stem: str) -> float:
    if stemming.is_generic(stem):
        return _GENERIC_WEIGHT
    if stem[0].isdigit():
        return _NUMBER_WEIGHT
    if stem in stemming.read(wordlists.COMMON_WORDS).telling:
        return _COMMON_WEIGHT
    return 1.0


def abbreviations(labels: list[str], defined_in_paper: Mapping[str, str]) -> dict[str, str]:
    """Give the long form of each short form that the labels suggest or the paper defines. The paper prevails."""
    long_forms: dict[str, str] = {}
    for label in labels:
        name, _, bracketed = label.partition(" (")
        for initials in _initials(name):
            long_forms[initials] = name
        short_form = bracketed.removesuffix(")")
        if _SHORT_FORM.fullmatch(short_form):
            long_forms[short_form] = name
        long_forms.update(stemming.abbreviations_in(label))
    return long_forms | dict(defined_in_paper)


def _initials(name: str) -> Iterator[str]:
    """Yield HITS for "Headache Impact Test score", and also HIT, since the last word is generic."""
    words = [word for word in _LETTERS.findall(name) if word.lower() not in wordlists.FUNCTION_WORDS]
    initials = "".join(word[0] for word in words).upper()
    if len(initials) > 1 and initials not in _STATISTICS:
        yield initials
    if len(initials) > _FEWEST_CUT_INITIALS and stemming.is_generic(stemming.stem(words[-1].lower())):
        yield initials[:-1]
