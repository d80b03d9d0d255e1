"""What to mark in a paper: each place that a claim or a finding has, and whether it agrees with the ledger."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from ledger.model.manuscript import Location
from ledger.model.verdict import MOST_LOCATIONS, ClaimSummary, Finding, TestSummary, Verdict

MarkAgreement = Literal["disagrees", "question", "agrees", "other"]
WORST_FIRST: tuple[MarkAgreement, ...] = ("disagrees", "question", "agrees", "other")

_AGREEMENT_BY_SEVERITY: dict[str, MarkAgreement] = {"refuses": "disagrees", "asks": "question"}
_SIGN_OF_A_RESULT = re.compile(
    r"""
      \d[ ]?%                 # 12%
    | \d[.·/]\d               # 0.87 or 12/40
    | \d[ ]of[ ](?:the[ ])?\d # 12 of the 40
    | [ ]\|[ ]\d              # a number in a table's row
    """,
    re.VERBOSE,
)


class Mark(Struct):
    """One sentence or row, however many results it holds."""

    number: int
    location: Location
    claims: list[ClaimSummary] = []
    findings: list[int] = []
    """Findings and tests are numbered by their order in the verdict, from 1."""
    tests: list[int] = []
    agreement: MarkAgreement = "other"


class Marks:
    """All the marks of a verdict. Each step in making them may overrule the agreement that an earlier one gave."""

    def __init__(self, verdict: Verdict) -> None:
        self._by_place: dict[tuple[object, ...], Mark] = {}
        self._mark_claims(verdict)
        for number, test in enumerate(verdict.tests, 1):
            self._mark_test(number, test, verdict.has_ledger)
        for mark in self._by_place.values():
            if any(claim.consistent is False for claim in mark.claims):
                mark.agreement = "other"
        for number, finding in enumerate(verdict.findings, 1):
            self._mark_finding(number, finding)

    def at(self, location: Location) -> Mark:
        """Give the mark of a place, which is made if there is none yet."""
        is_in_a_row_or_column = location.unit is not None and location.span not in (None, (0, 0))
        quote = None if is_in_a_row_or_column else location.quote
        place = (location.file, location.block, location.unit, location.span, location.where, quote)
        if place not in self._by_place:
            self._by_place[place] = Mark(len(self._by_place) + 1, location)
        return self._by_place[place]

    def in_file(self, file: str) -> list[Mark]:
        return [mark for mark in self._by_place.values() if mark.location.file == file]

    def _mark_claims(self, verdict: Verdict) -> None:
        number_of_test = {test.id: number for number, test in enumerate(verdict.tests, 1)}
        refused_ids = set()
        for finding in verdict.findings:
            if finding.severity == "refuses":
                refused_ids.update(finding.ids)

        for claim in verdict.claims:
            mark = self.at(claim.location)
            mark.claims.append(claim)
            test_number = number_of_test.get(claim.id or "")
            if test_number:
                _add_once(mark.tests, test_number)
            # With no registered tests, a result can agree only with itself.
            agrees = test_number is not None if verdict.tests else claim.consistent
            # One fault gives one finding, at its surest place, so mere words elsewhere may repeat the fault.
            is_in_doubt = claim.id in refused_ids and not _has_numbers(claim)
            if agrees and not is_in_doubt:
                mark.agreement = "agrees"

    def _mark_test(self, number: int, test: TestSummary, has_ledger: bool) -> None:
        """With no ledger, it is enough that a registered outcome is named beside some result."""
        for location in test.locations:
            mark = self.at(location)
            _add_once(mark.tests, number)
            if not has_ledger and test.status == "reported" and _SIGN_OF_A_RESULT.search(mark.location.quote):
                mark.agreement = "agrees"

    def _mark_finding(self, number: int, finding: Finding) -> None:
        marks = [self.at(location) for location in finding.locations]
        if len(finding.locations) >= MOST_LOCATIONS:
            marks += self._about_the_same_tests(finding)
        for mark in marks:
            _add_once(mark.findings, number)
            mark.agreement = worst([mark.agreement, agreement_of(finding)])

    def _about_the_same_tests(self, finding: Finding) -> list[Mark]:
        """A finding names only its first places. Where it has more, none about its tests may pass for agreeing."""
        blocks = {(location.file, location.block) for location in finding.locations}
        ids = set(finding.ids)
        marks = []
        for mark in self._by_place.values():
            is_beside_them = (mark.location.file, mark.location.block) in blocks
            if is_beside_them and any(claim.id in ids for claim in mark.claims):
                marks.append(mark)
        return marks


def _has_numbers(claim: ClaimSummary) -> bool:
    return any(number is not None for number in (claim.p, claim.estimate, claim.lower, claim.statistic))


def _add_once(numbers: list[int], number: int) -> None:
    if number not in numbers:
        numbers.append(number)


def agreement_of(finding: Finding) -> MarkAgreement:
    return _AGREEMENT_BY_SEVERITY.get(finding.severity, "other")


def worst(agreements: Iterable[MarkAgreement]) -> MarkAgreement:
    return min(agreements, key=WORST_FIRST.index)


class Highlight(Struct, frozen=True):
    """The marks that fall in one place on the page. The worst comes first."""

    marks: list[Mark]

    @classmethod
    def of(cls, marks: Iterable[Mark]) -> "Highlight | None":
        worst_first = sorted(marks, key=lambda mark: WORST_FIRST.index(mark.agreement))
        return cls(worst_first) if worst_first else None

    @property
    def agreement(self) -> MarkAgreement:
        return self.marks[0].agreement

    @property
    def findings(self) -> list[int]:
        return sorted({number for mark in self.marks for number in mark.findings})

    @property
    def tests(self) -> list[int]:
        return sorted({number for mark in self.marks for number in mark.tests})
