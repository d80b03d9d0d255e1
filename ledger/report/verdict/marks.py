"""What to mark in a paper: each place that a claim or a finding has, with how it stands to the ledger."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from ledger.model.manuscript import Location
from ledger.model.verdict import MOST_LOCATIONS, ClaimSummary, Finding, Verdict

State = Literal["disagrees", "question", "agrees", "other"]
WORST_FIRST: tuple[State, ...] = ("disagrees", "question", "agrees", "other")

_A_RESULT = re.compile(r"\d ?%|\d[.·/]\d|\d of (?:the )?\d| \| \d")


class Mark(Struct):
    number: int
    location: Location
    claims: list[ClaimSummary] = []
    findings: list[int] = []
    """By their place in the verdict, from 1."""
    tests: list[int] = []
    """Likewise."""
    state: State = "other"


class Marks:
    def __init__(self, verdict: Verdict) -> None:
        self._by_place: dict[tuple[object, ...], Mark] = {}
        self._number_of_test = {test.id: number for number, test in enumerate(verdict.tests, 1)}
        self._faulted = {id_ for finding in verdict.findings if finding.severity == "refuses" for id_ in finding.ids}
        for claim in verdict.claims:
            self._add_claim(claim)
        for number, test in enumerate(verdict.tests, 1):
            for mark in map(self.at, test.locations):
                mark.tests += [] if number in mark.tests else [number]
                if not verdict.has_ledger and test.status == "reported" and _A_RESULT.search(mark.location.quote):
                    mark.state = "agrees"
        for mark in self._by_place.values():
            if any(claim.consistent is False for claim in mark.claims):
                mark.state = "other"
        for number, finding in enumerate(verdict.findings, 1):
            for mark in self._of_finding(finding):
                mark.findings += [] if number in mark.findings else [number]
                mark.state = worst([mark.state, state_of(finding)])

    def at(self, location: Location) -> Mark:
        """One for each sentence or row, however many results it holds."""
        has_no_span = location.span in (None, (0, 0)) or location.unit is None
        place = (
            location.file,
            location.block,
            location.unit,
            location.span,
            location.where,
            has_no_span and location.quote,
        )
        if place not in self._by_place:
            self._by_place[place] = Mark(len(self._by_place) + 1, location)
        return self._by_place[place]

    def in_file(self, file: str) -> list[Mark]:
        return [mark for mark in self._by_place.values() if mark.location.file == file]

    def _add_claim(self, claim: ClaimSummary) -> None:
        mark = self.at(claim.location)
        mark.claims.append(claim)
        test = self._number_of_test.get(claim.id or "")
        if test and test not in mark.tests:
            mark.tests.append(test)
        has_numbers = any(number is not None for number in (claim.p, claim.estimate, claim.lower, claim.statistic))
        is_in_doubt = claim.id in self._faulted and not has_numbers  # one fault gives one finding, at its surest place
        agrees = bool(test) if self._number_of_test else bool(claim.consistent)
        if agrees and not is_in_doubt:
            mark.state = "agrees"

    def _of_finding(self, finding: Finding) -> list[Mark]:
        """A finding names only its first places. Where it has more, none about its tests may pass for agreeing."""
        named = list(map(self.at, finding.locations))
        if len(finding.locations) < MOST_LOCATIONS:
            return named
        blocks, ids = {(one.file, one.block) for one in finding.locations}, set(finding.ids)
        beside = (mark for mark in self._by_place.values() if (mark.location.file, mark.location.block) in blocks)
        return [*named, *(mark for mark in beside if any(claim.id in ids for claim in mark.claims))]


def state_of(finding: Finding) -> State:
    return "disagrees" if finding.severity == "refuses" else "question" if finding.severity == "asks" else "other"


def worst(states: Iterable[State]) -> State:
    return min(states, key=WORST_FIRST.index)
