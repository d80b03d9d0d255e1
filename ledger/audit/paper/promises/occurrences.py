"""Where a paper gives each registered outcome, going by words alone."""

import math
import re
from functools import cached_property
from typing import Literal

from msgspec import Struct

from ledger.audit.paper import outcome_titles
from ledger.audit.paper.outcome_titles import Title
from ledger.claims import stemming, wordlists
from ledger.claims.stemming import Wording
from ledger.model.claims import Claims, Mention, Role
from ledger.patterns import pattern

ReportingStatus = Literal["reported", "not found", "unsure"]

# How much of a title's weight some words must have, to name its outcome and to resemble it.
_SHARE_TO_NAME = 0.72
_SHARE_TO_RESEMBLE = 0.38

_NEARBY_WORTH = 0.6  # of a word in the sentence before, or in a table's caption and header
_UNUSED_WEIGHT = 0.6  # of a word that the paper never uses, and may have another word for
_LEAST_WEIGHT = 0.3
_FULL_RARITY = 3.5  # as a logarithm: a word in one mention of about thirty has its full weight
_SHORT_NAME = 3  # words
_EASILY_NARROWED = 2  # words of a name; one more beside so few makes another outcome of it
_SPREAD = 4  # words over which a name may be spread, for each of its own

_HYPHENATED_ABBREVIATION = pattern(r"\b\w*[A-Z]\w*(?:-\w+)+")  # HAM-D
_ABBREVIATION = pattern(r"\b\w*[A-Z]\w*[A-Z\d]\w*")  # PFS, HbA1c


class Occurrence(Struct, frozen=True):
    """A sentence or a row, and how well it names one outcome."""

    mention: Mention
    share: float
    """How much of the outcome's name is there, from 0 to 1."""
    is_distinct: bool
    """It has the words that tell the outcome from the registered ones that are named much like it."""
    at_another_time: bool
    is_on_time: bool
    """It gives the registered time. Words that give no time are neither on time nor at another."""

    @property
    def resembles_it(self) -> bool:
        return self.share >= _SHARE_TO_RESEMBLE

    @property
    def names_it(self) -> bool:
        return self.share >= _SHARE_TO_NAME and self.is_distinct

    @property
    def names_it_as_registered(self) -> bool:
        return self.names_it and not self.at_another_time

    @property
    def is_a_result(self) -> bool:
        return _is_a_result(self.mention)


class OutcomeSearch(Struct, frozen=True, dict=True):
    claims: Claims
    labels: dict[int, list[str]]
    """The wordings to look for, by test: the registered one, and then any that the checker gives."""

    def find(self, test: int) -> list[Occurrence]:
        """Return every sentence and row that resembles the outcome, the likeliest first."""
        indices = set()
        for stem in self.stems(test):
            indices.update(self._mentions_by_stem.get(stem, []))
        occurrences = [self.score(test, self.claims.mentions[index]) for index in sorted(indices)]
        resembling = [occurrence for occurrence in occurrences if occurrence.resembles_it]
        return sorted(resembling, key=_likelihood, reverse=True)

    def score(self, test: int, mention: Mention) -> Occurrence:
        words = self.read(mention.wording)
        context = self.read(mention.context)
        is_a_row = self.claims.passages[mention.passage].is_table
        registered, *checkers_titles = self.titles[test]
        share = max((self._share(name, words, context) for name in self._names(test)), default=0)
        is_answered = any(title.names and title.names[0] <= words.telling for title in checkers_titles)

        stems = words.telling | context.telling if is_a_row else words.telling
        is_distinct = self._tells_from_namesakes(test, stems) and not _is_narrowed(registered, words)

        timed_words = words if _gives_a_time(words) else context
        is_on_time = any(map(timed_words.has_time, registered.times))
        gives_a_time = _gives_a_time(words) or (is_a_row and _gives_a_time(context))
        at_another_time = bool(registered.times) and gives_a_time and not is_on_time
        return Occurrence(
            mention,
            share,
            is_distinct=is_distinct or is_answered,
            at_another_time=at_another_time and not is_answered,
            is_on_time=is_on_time,
        )

    def status(self, test: int, occurrences: list[Occurrence], *, is_the_only_primary: bool) -> ReportingStatus:
        """The only primary outcome may be defined in one place, and reported elsewhere as "the primary outcome"."""
        results = [occurrence for occurrence in occurrences if occurrence.is_a_result]
        if any(result.names_it_as_registered for result in results):
            return "reported"
        is_defined_as_primary = any(map(_defines_the_primary, occurrences))
        if is_the_only_primary and is_defined_as_primary and any(map(_is_a_primary_result, self.claims.mentions)):
            return "reported"
        if any(occurrence.names_it and occurrence.mention.is_among_results for occurrence in occurrences):
            return "unsure"

        # Where the paper lists it among its outcomes by a short name, a result would have that name too.
        is_listed = any(occurrence.share == 1 and occurrence.mention.role for occurrence in occurrences)
        is_listed_by_short_name = is_listed and len(self.title(test).names[0]) <= _SHORT_NAME
        if is_listed_by_short_name and all(result.share < _SHARE_TO_NAME for result in results):
            return "not found"
        return "unsure" if results or is_defined_as_primary else "not found"

    @cached_property
    def titles(self) -> dict[int, list[Title]]:
        titles = {}
        for test, labels in self.labels.items():
            titles[test] = [outcome_titles.of(label, self.claims.abbreviations) for label in labels]
        return titles

    def label(self, test: int) -> str | None:
        """Return the registered wording, with its time; or None for a test that is looked for only by its id."""
        return self.labels[test][0] if test in self.labels else None

    def title(self, test: int) -> Title:
        return self.titles[test][0]

    def stems(self, test: int) -> frozenset[str]:
        return frozenset().union(*self._names(test))

    def _names(self, test: int) -> list[frozenset[str]]:
        names = []
        for title in self.titles.get(test, []):
            names += title.names
        return names

    def read(self, text: str) -> Wording:
        """Read some words with both forms of each abbreviation, since a title may use either."""
        abbreviations = self.claims.abbreviations

        def with_long_form(match: re.Match[str]) -> str:
            word = match[0]
            singular = word.removesuffix("s")
            long_form = abbreviations.get(word) or abbreviations.get(singular)
            return f"{long_form} {singular}" if long_form else word

        text = stemming.numbered(text)
        text = _HYPHENATED_ABBREVIATION.sub(with_long_form, text)
        text = _ABBREVIATION.sub(with_long_form, text)
        return stemming.read(text)

    @cached_property
    def _mentions_by_stem(self) -> dict[str, list[int]]:
        by_stem: dict[str, list[int]] = {}
        for index, mention in enumerate(self.claims.mentions):
            for stem in set(self.read(mention.wording).stems):
                by_stem.setdefault(stem, []).append(index)
        return by_stem

    def _share(self, name: frozenset[str], words: Wording, context: Wording) -> float:
        """The stems that make one phrase count in full, and the name's other stems for less."""
        in_phrase = _longest_phrase(name, words)
        if not in_phrase:
            return 0.0
        nearby = (name - in_phrase) & (words.telling | context.telling)
        weights = {stem: self._weight(stem) for stem in name}
        phrase_weight = sum(weights[stem] for stem in in_phrase)
        nearby_weight = sum(weights[stem] for stem in nearby)
        return (phrase_weight + _NEARBY_WORTH * nearby_weight) / sum(weights.values())

    def _weight(self, stem: str) -> float:
        """A word that is all over the paper, as its disease is, says little of which outcome is meant."""
        uses = len(self._mentions_by_stem.get(stem, []))
        if not uses:
            return _UNUSED_WEIGHT
        rarity = math.log(len(self.claims.mentions) / uses + 1)
        return min(1.0, max(_LEAST_WEIGHT, rarity / _FULL_RARITY))

    def _tells_from_namesakes(self, test: int, stems: frozenset[str]) -> bool:
        """Of the words that tell it from each namesake, one or two must all be there, and half of any more."""
        for difference in self._differences_from_namesakes.get(test, []):
            needed = len(difference) if len(difference) <= 2 else len(difference) / 2
            if len(difference & stems) < needed:
                return False
        return True

    @cached_property
    def _differences_from_namesakes(self) -> dict[int, list[frozenset[str]]]:
        """A namesake has at least half of a test's name, and the difference is the rest."""
        full_names = {test: self.title(test).names[0] for test in self.titles if self.title(test).names}
        distinct_names = set(full_names.values())
        differences = {}
        for test, name in full_names.items():
            namesakes = [other for other in distinct_names if len(name) / 2 <= len(name & other) < len(name)]
            differences[test] = [name - namesake for namesake in namesakes]
        return differences


def _gives_a_time(wording: Wording) -> bool:
    return any(days >= outcome_titles.SHORTEST_TIME for days in wording.times)


def _is_narrowed(title: Title, wording: Wording) -> bool:
    """Say whether the words make another outcome of a short name.

    So do "non-severe" of "severe", a composite of its part, and "cardiac death" of "any death".
    """
    if not title.names or len(title.names[0]) > _EASILY_NARROWED:
        return False
    name = title.names[0]
    harmless_stems = stemming.read(wordlists.REGISTRY_WORDS).telling.union(*title.names)
    other_stems = wording.telling - harmless_stems
    if other_stems & stemming.read("composite").telling:
        return True

    previous_stems = ("~", *wording.stems)  # a tilde stands for no word
    pairs = zip(previous_stems, wording.stems, strict=False)
    before_the_name = {previous for previous, stem in pairs if stem in name} - name
    narrowing = other_stems if title.is_of_every_kind else stemming.read("non").telling - harmless_stems
    return bool(before_the_name) and before_the_name <= narrowing


def _longest_phrase(name: frozenset[str], wording: Wording) -> frozenset[str]:
    """Return the most stems of a name that stand close enough to be one phrase."""
    reach = _SPREAD * len(name) - 2
    starts = [index for index, stem in enumerate(wording.stems) if stem in name]
    phrases = (name & frozenset(wording.stems[start : start + reach]) for start in starts)
    return max(phrases, key=len, default=frozenset())


def _likelihood(occurrence: Occurrence) -> tuple[object, ...]:
    reports_it = occurrence.is_a_result and occurrence.names_it_as_registered
    return reports_it, occurrence.is_a_result, round(occurrence.share, 1), occurrence.is_on_time


def _defines_the_primary(occurrence: Occurrence) -> bool:
    return occurrence.mention.role == Role.PRIMARY and not occurrence.at_another_time


def _is_a_result(mention: Mention) -> bool:
    return mention.is_among_results and mention.has_values


def _is_a_primary_result(mention: Mention) -> bool:
    return mention.role == Role.PRIMARY and _is_a_result(mention)
