"""With a plan and no ledger: which outcome each claim is about, and whether the paper reports each outcome."""

from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.audit.paper import outcome_titles
from ledger.audit.paper.answers import AppliedAnswers
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching import exact_rows
from ledger.audit.paper.promises.occurrences import Occurrence, OutcomeSearch, ReportingStatus
from ledger.claims import stemming
from ledger.model.claims import AnalysisKind, Claim, Claims, Mention, Role
from ledger.model.manuscript import Location
from ledger.procedures.core import Bools, Ints

MOST_PLACES_OF_AN_OUTCOME = 5
_MOST_BY_WORDS = 500  # a longer list is of genes or the like, which a paper calls by their ids
_WHOLE_NAME = 0.95  # as a share of its weight
_RESULT_COLUMNS = ("p", "adjusted", "e", "w", "bf10", "bf01", "estimate")


class Outcomes(Struct, frozen=True, dict=True):
    """An outcome is known by the position of its test."""

    claims: Claims
    expected: Expected
    answers: AppliedAnswers

    @cached_property
    def search(self) -> OutcomeSearch:
        labels = {}
        for test, hypothesis in islice(self.expected.hypotheses.items(), _MOST_BY_WORDS):
            label = hypothesis.label or hypothesis.claim or hypothesis.id
            labels[test] = [outcome_titles.with_time(label, hypothesis.time)]
        for wording, test in self.answers.wordings().items():
            labels.setdefault(test, [wording]).append(wording)
        return OutcomeSearch(self.claims, labels)

    @cached_property
    def _occurrences(self) -> dict[int, list[Occurrence]]:
        return {test: self.search.find(test) for test in self.search.labels}

    def name(self, test: int) -> str:
        """Return its title as a message gives it, without its time frame."""
        label = self.search.label(test)
        if not label:
            return self.expected.name(test)
        title, _ = outcome_titles.split(label)
        return f"'{title}'"

    def locate(self, occurrence: Occurrence) -> Location:
        mention = occurrence.mention
        return self.claims.passages[mention.passage].locate(mention.start, mention.stop, mention.quote)

    def score(self, claim: Claim, test: int) -> Occurrence:
        """Say how well the claim's own words name the outcome."""
        wording = " ; ".join(filter(None, [claim.heading, claim.id, claim.label, claim.wording, claim.other_name]))
        mention = Mention(claim.passage, claim.start, claim.stop, "", wording, claim.context or "", Role(claim.role))
        return self.search.score(test, mention)

    # Which outcome each claim is about.

    @cached_property
    def test_by_claim(self) -> Ints:
        """Each claim has the one test that the checker gives it or that it surely names, or else -1."""
        tests = exact_rows.by_name(self.claims, self.expected).tests.copy()
        for index, named in self._surely_named_by_claim.items():
            if tests[index] < 0 and len(named) == 1:
                tests[index] = named[0]
        by_claim = self.answers.by_claim
        tests[by_claim.is_aside] = -1
        return np.where(by_claim.test >= 0, by_claim.test, tests)

    @cached_property
    def _surely_named_by_claim(self) -> dict[int, list[int]]:
        """A list of outcomes names several."""
        tests_by_sentence: dict[tuple[int, int], list[int]] = {}
        for test, occurrences in self._occurrences.items():
            for occurrence in occurrences:
                mention = occurrence.mention
                tests_by_sentence.setdefault((mention.passage, mention.start), []).append(test)

        named = {}
        for index, claim in enumerate(self.claims.typeset):
            says_something = claim.printed or claim.role or claim.says
            if says_something and claim.analysis != AnalysisKind.ASIDE:
                candidates = tests_by_sentence.get((claim.passage, claim.start), [])
                named[index] = [test for test in candidates if self._surely_names(claim, test)]
        return named

    def _surely_names(self, claim: Claim, test: int) -> bool:
        """All of its name must be there, with no word beside it that would make another outcome of it."""
        occurrence = self.score(claim, test)
        if occurrence.share < _WHOLE_NAME or not occurrence.is_distinct or occurrence.at_another_time:
            return False
        stems = self.search.stems(test)
        wording = self.search.read(occurrence.mention.wording)
        in_label = stemming.read(self.search.label(test) or "").telling
        has_a_modifier = wording.modifiers_of(stems) - in_label
        is_of_a_composite = (wording.telling - stems) & stemming.read("composite").telling
        if has_a_modifier or is_of_a_composite:
            return False
        return occurrence.is_on_time or not self._shares_its_name(test)

    def _shares_its_name(self, test: int) -> bool:
        """One outcome may be registered at two times, and then only the time tells them apart."""
        full_name = self.search.title(test).names[:1]
        return any(other != test and self.search.title(other).names[:1] == full_name for other in self.search.labels)

    def _tests_named_by(self, claim: int) -> list[int]:
        test = int(self.test_by_claim[claim])
        if test >= 0:
            return [test]
        if self.answers.by_claim.is_aside[claim]:
            return []
        return self._surely_named_by_claim.get(claim, [])

    # Whether each outcome is reported.

    @cached_property
    def statuses(self) -> list[ReportingStatus]:
        """There is one for each registered test."""
        is_shown = self._is_shown_with_numbers()
        statuses: list[ReportingStatus] = ["reported" if shown else "not found" for shown in is_shown.tolist()]
        primaries = self.in_role(Role.PRIMARY)
        for test, occurrences in self._occurrences.items():
            if not is_shown[test]:
                statuses[test] = self.search.status(test, occurrences, is_the_only_primary=primaries == [test])
        if any(part.may_hold_results for _, part in self.claims.unread):
            return ["unsure" if status == "not found" else status for status in statuses]
        return statuses

    def _is_shown_with_numbers(self) -> Bools:
        has_numbers = pl.any_horizontal(pl.col(_RESULT_COLUMNS).is_not_null())
        is_a_result = self.claims.frame.select(has_numbers & (pl.col("analysis") != AnalysisKind.ASIDE)).to_series()
        shown_tests = np.append(self.test_by_claim[is_a_result.to_numpy()], np.array(self.answers.shown, np.int64))
        return np.isin(np.arange(self.expected.registered_count), shown_tests)

    def best_occurrences(self, test: int) -> list[Occurrence]:
        """Return the places that a checker should look at first."""
        occurrences = self._occurrences.get(test, [])
        naming = [occurrence for occurrence in occurrences if occurrence.names_it]
        if self.statuses[test] == "not found":
            return naming[:MOST_PLACES_OF_AN_OUTCOME]
        results = [occurrence for occurrence in naming if occurrence.is_a_result]
        return (results or occurrences)[:MOST_PLACES_OF_AN_OUTCOME]

    # What role each outcome is given.

    def registered_role(self, test: int) -> Role:
        family = self.expected.frame["family"][test]
        return Role(self.expected.roles[family])

    def in_role(self, role: int) -> list[int]:
        """Return the outcomes that were registered in this role, of those that are looked for by words."""
        return [test for test in self.search.labels if self.registered_role(test) == role]

    def is_given_its_role(self, test: int) -> bool:
        role = self.registered_role(test)
        occurrences = self._occurrences.get(test, [])
        return any(occurrence.names_it and occurrence.mention.role == role for occurrence in occurrences)

    @cached_property
    def switching_claims(self) -> dict[int, int]:
        """This has, by test, the first claim that gives it another role than the registered one."""
        first_claims: dict[int, int] = {}
        for index, claim in enumerate(self.claims.typeset):
            if not claim.role:
                continue
            for test in self._tests_named_by(index):
                if self._switches_role(claim, test):
                    first_claims.setdefault(test, index)
        return first_claims

    def _switches_role(self, claim: Claim, test: int) -> bool:
        if self.registered_role(test) in (Role.UNSTATED, claim.role):
            return False
        if is_an_exploratory_result(claim) and self.is_given_its_role(test):
            return False  # it is another analysis of the same outcome
        return not self._names_a_kindred_outcome_in_its_role(claim, test)

    def _names_a_kindred_outcome_in_its_role(self, claim: Claim, test: int) -> bool:
        stems = self.search.stems(test)
        kindred = [other for other in self.in_role(claim.role) if stems & self.search.stems(other)]
        without_context = replace(claim, context="")
        return any(self.score(without_context, other).names_it_as_registered for other in kindred)


def is_an_exploratory_result(claim: Claim) -> bool:
    return claim.role == Role.EXPLORATORY and bool(claim.printed)
