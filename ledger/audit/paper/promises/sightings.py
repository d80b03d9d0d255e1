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

Status = Literal["reported", "not found", "unsure"]

NAMED = 0.72  # of a title's weight
HINTED = 0.38
_NEARBY = 0.6  # what a word is worth in the sentence before, or in a table's caption and header
_UNUSED = 0.6  # what a word weighs that the paper never uses, and may have another word for
_SHORT = 3  # words
_SPREAD = 4  # words over which a name may be spread, for each of its own


_COMPOUND = pattern(r"\b\w*[A-Z]\w*(?:-\w+)+")
_CAPITALS = pattern(r"\b\w*[A-Z]\w*[A-Z\d]\w*")


class Sighting(Struct, frozen=True):
    mention: Mention
    share: float
    """How much of the outcome's name is there, from 0 to 1."""
    is_distinct: bool
    """It has the words that tell the outcome from the registered ones that are named much like it."""
    at_another_time: bool
    is_on_time: bool

    @property
    def names_it(self) -> bool:
        return self.share >= NAMED and self.is_distinct

    @property
    def is_a_result(self) -> bool:
        return self.mention.is_among_results and self.mention.has_values


class Search(Struct, frozen=True, dict=True):
    claims: Claims
    labels: dict[int, list[str]]
    """By test: the wordings to look for, the registered one first."""

    @cached_property
    def titles(self) -> dict[int, list[Title]]:
        return {
            test: [outcome_titles.of(text, self.claims.abbreviations) for text in texts]
            for test, texts in self.labels.items()
        }

    def read(self, text: str) -> Wording:
        """With both forms of each abbreviation, since a title may use either."""
        abbreviations = self.claims.abbreviations

        def both(word: re.Match[str]) -> str:
            long = abbreviations.get(word[0]) or abbreviations.get(word[0].removesuffix("s"))
            return f"{long} {word[0].removesuffix('s')}" if long else word[0]

        return stemming.read(_CAPITALS.sub(both, _COMPOUND.sub(both, stemming.numbered(text))))

    @cached_property
    def _with_stem(self) -> dict[str, list[int]]:
        with_stem: dict[str, list[int]] = {}
        for index, mention in enumerate(self.claims.mentions):
            for stem in set(self.read(mention.wording).stems):
                with_stem.setdefault(stem, []).append(index)
        return with_stem

    def _weight(self, stem: str) -> float:
        """A word that is all over the paper, as its disease is, says little of which outcome is meant."""
        uses = len(self._with_stem.get(stem, []))
        if not uses:
            return _UNUSED
        return min(1.0, max(0.3, math.log(len(self.claims.mentions) / uses + 1) / 3.5))

    def _share(self, name: frozenset[str], own: Wording, near: Wording) -> float:
        together = _together(name, own)
        weights = {stem: self._weight(stem) for stem in name}
        nearby = (name - together) & (own.telling | near.telling) if together else frozenset()
        found = sum(weights[stem] for stem in together) + _NEARBY * sum(weights[stem] for stem in nearby)
        return found / sum(weights.values())

    @cached_property
    def _differences(self) -> dict[int, list[frozenset[str]]]:
        """By test: for each other that is named much like it, the words that only its own name has."""
        stems = {test: of_test[0].names[0] for test, of_test in self.titles.items() if of_test[0].names}
        return {
            test: [own - other for other in set(stems.values()) if own - other and len(own & other) >= len(own - other)]
            for test, own in stems.items()
        }

    def of_words(self, test: int, mention: Mention) -> Sighting:
        own, near = self.read(mention.wording), self.read(mention.context)
        registered, *answered = self.titles[test]
        share = max((self._share(name, own, near) for title in self.titles[test] for name in title.names), default=0)
        is_answered = any(name <= own.telling for title in answered for name in title.names[:1])
        is_a_row = self.claims.passages[mention.passage].is_table
        stems_there = own.telling | near.telling if is_a_row else own.telling
        is_distinct = all(
            2 * len(stems & stems_there) > len(stems) - (len(stems) > 2) for stems in self._differences.get(test, [])
        )
        has_own_time = any(days >= outcome_titles.SHORTEST_TIME for days in own.times)
        times = own if has_own_time else near
        is_on_time = any(map(times.has_time, registered.times))
        has_a_time = has_own_time or (is_a_row and any(days >= outcome_titles.SHORTEST_TIME for days in near.times))
        is_distinct &= not _is_narrowed(registered, own)
        at_another_time = bool(registered.times) and has_a_time and not is_on_time and not is_answered
        return Sighting(mention, share, is_distinct or is_answered, at_another_time, is_on_time)

    def of_test(self, test: int) -> list[Sighting]:
        """The likeliest first."""
        stems = {stem for title in self.titles[test] for name in title.names for stem in name}
        indices = sorted({index for stem in stems for index in self._with_stem.get(stem, [])})
        sightings = [self.of_words(test, self.claims.mentions[index]) for index in indices]
        return sorted((one for one in sightings if one.share >= HINTED), key=_likelihood, reverse=True)


def _is_narrowed(title: Title, wording: Wording) -> bool:
    """Of another outcome: "non-severe" for "severe", a composite for its part, "cardiac death" for "any death"."""
    own_words = frozenset().union(*title.names) | stemming.read(wordlists.REGISTRY_WORDS).telling
    if not title.names or len(title.names[0]) > 2:
        return False
    if (stemming.read("composite").telling & wording.telling) - own_words:
        return True
    padded = ("~", *wording.stems)
    before = {padded[index] for index, stem in enumerate(wording.stems) if stem in title.names[0]} - title.names[0]
    narrowing = wording.telling if title.is_of_every_kind else stemming.read("non").telling
    return bool(before) and before <= narrowing - own_words


def _together(name: frozenset[str], wording: Wording) -> frozenset[str]:
    """The most words of a name that stand close enough to be one phrase."""
    starts = [index for index, stem in enumerate(wording.stems) if stem in name]
    reach = _SPREAD * len(name) - 2
    return max(
        (name & frozenset(wording.stems[start : start + reach]) for start in starts), key=len, default=frozenset()
    )


def _likelihood(sighting: Sighting) -> tuple[object, ...]:
    is_shown = sighting.is_a_result and sighting.names_it and not sighting.at_another_time
    return is_shown, sighting.is_a_result, round(sighting.share, 1), sighting.is_on_time


def status(sightings: list[Sighting], title: Title, *, stands_for_primary: bool, claims: Claims) -> Status:
    """With `stands_for_primary`, it is the only primary outcome, so that a result may go by that name."""
    results = [one for one in sightings if one.is_a_result]
    if any(one.names_it and not one.at_another_time for one in results):
        return "reported"
    is_defined = any(one.mention.role == Role.PRIMARY and not one.at_another_time for one in sightings)
    if stands_for_primary and is_defined and any(map(_is_a_primary_result, claims.mentions)):
        return "reported"
    if any(one.names_it and one.mention.is_among_results for one in sightings):
        return "unsure"
    # Where the paper lists it among its outcomes by a short name, a result would have that name too.
    is_listed = any(one.share == 1 and one.mention.role for one in sightings) and len(title.names[0]) <= _SHORT
    is_listed &= not any(one.share >= NAMED for one in results)
    return "unsure" if (results and not is_listed) or (is_defined and not is_listed) else "not found"


def _is_a_primary_result(mention: Mention) -> bool:
    return mention.role == Role.PRIMARY and mention.is_among_results and mention.has_values
