"""Is a claim that names a test surely about the same comparison? Papers give one outcome many p-values."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ledger.audit.paper.candidates import Candidate
from ledger.audit.paper.names import Names
from ledger.audit.paper.scales import PARTS
from ledger.claims import vocabulary, words
from ledger.claims.words import Wording
from ledger.model.claims import DENIALS, WINS, Analysis, Claim, Passage, Role, Says
from ledger.model.evidence import NOT_TESTED

_MOST_STRANGE_WORDS = 3
_MOST_OTHER_RESULTS = 2
_POPULATION = re.compile(
    r"(?i)\b(?:among|in|for) (?:(?:those|\w+s) (?:with|without|who|aged)|(?=(?:wo)?men|girls|boys|older|younger))([^,;()]{1,60})"
)
_CIRCUMSTANCE = re.compile(
    r"(?i)\b(?:before|after|during|following|than|(?:adjusting|controlling) for)\b(?:(?! and )[^,;]){1,80}"
)
_EXCEPTION = re.compile(r"(?i)\b(?:except|other than|apart from|only|otherwise)\b")
_ONE_GROUP = re.compile(r"(?i)\bin the (?:control|placebo|sham) (?:group|arm)")
_COMPARES = re.compile(r"(?i)\b(?:than|compared|between|versus|vs|from)\b")
_FOLLOW_UP = re.compile(r"(?i)\bfollow\w* (?:up )?(?:for|of) (?:\S+ ){1,5}?(?:years?|months?|weeks?|days?)")


@dataclass(frozen=True)
class Sameness:
    claims: list[Claim]
    passages: list[Passage]
    titles: list[str]
    names: Names
    agreeing: Mapping[int, list[Candidate]]
    rivals: Mapping[int, list[Candidate]]
    """Both by test."""

    @cached_property
    def _familiar(self) -> Wording:
        """The words of the study as a whole: its titles, its tests' names, and the claims that agree with the ledger."""
        wordings = [self.names.read(title) for title in [*self.titles, self.names.expected.outcome.plan.title]]
        wordings += [name.wording for names in self.names.by_test.values() for name in names]
        for candidate in (one for of_test in self.agreeing.values() for one in of_test):
            claim = self.claims[candidate.claim]
            wordings.append(self.names.read(claim.wording, claim.heading, claim.quote))
        return Wording(tuple({stem for wording in wordings for stem in wording.stems}), frozenset())

    @cached_property
    def _panels(self) -> tuple[Counter[tuple[int, int, int]], Counter[tuple[int, int, int]]]:
        """How many rows of each panel agree with the ledger, and how many disagree."""
        agree = Counter(
            _panel(self.claims[one.claim])
            for of_test in self.agreeing.values()
            for one in of_test
            if one.chance < 1 or one.naming.is_exact
        )
        return agree, Counter(_panel(self.claims[one.claim]) for of_test in self.rivals.values() for one in of_test)

    def is_the_same_comparison(self, rival: Candidate, *, is_known_by_numbers: bool) -> bool:
        claim = self.claims[rival.claim]
        right = [self.claims[candidate.claim] for candidate in self.agreeing.get(rival.test, [])]
        beside = [other for other in right if other.passage == claim.passage]
        is_a_row = self.passages[claim.passage].is_table
        if claim.analysis == Analysis.FURTHER:  # a word in a caption is easily planted
            return is_a_row and not beside and rival.naming.is_exact and self._is_among_registered_rows(rival)
        if any(other.start == claim.start for other in beside):
            return is_a_row and rival.wrong <= set(PARTS) and self._is_among_registered_rows(rival)
        if is_known_by_numbers and claim.analysis != Analysis.ASIDE:
            return not (beside and is_a_row)
        if not rival.naming.is_full:
            return False
        if is_a_row:
            return self._is_the_same_row(rival, beside)
        if claim.analysis == Analysis.ASIDE or not self._is_the_only_rival(rival):
            return False
        if not self.passages[claim.passage].prominent:
            return self.gives_little_else and self.is_plainly_named(rival, most_strange=1)
        return self.is_plainly_named(rival) and (self.gives_little_else or self._is_only_in_summary(rival))

    def may_be_the_same_comparison(self, rival: Candidate) -> bool:
        claim = self.claims[rival.claim]
        is_unlabelled = claim.analysis <= Analysis.MAIN and not self.passages[claim.passage].is_table
        return is_unlabelled and self.gives_little_else and rival.naming.is_full

    def _is_among_registered_rows(self, rival: Candidate) -> bool:
        agree, disagree = (count[_panel(self.claims[rival.claim])] for count in self._panels)
        return agree > disagree

    @cached_property
    def gives_little_else(self) -> bool:
        """Nearly all of the paper's unlabelled results are registered ones, so it is not one to give an outcome many."""
        agreeing = {one.claim for of_test in self.agreeing.values() for one in of_test}
        others = {
            tuple(claim.printed.items())
            for index, claim in enumerate(self.claims)
            if index not in agreeing and claim.analysis <= Analysis.MAIN and claim.printed.keys() & {"p", "adjusted"}
        }
        return len(others) <= max(_MOST_OTHER_RESULTS, len(self.agreeing) / 4)

    def _is_only_in_summary(self, rival: Candidate) -> bool:
        """An abstract repeats the paper's results. Here it has numbers that stand nowhere else, in place of the test's."""
        claim = self.claims[rival.claim]
        numbers = {(name, text) for name, text in claim.printed.items() if name in ("p", "adjusted", "estimate")}
        in_body = (other for other in self.claims if not self.passages[other.passage].prominent)
        is_repeated = any(_same_numbers(numbers, other) for other in in_body)
        right = (self.claims[one.claim] for one in self.agreeing.get(rival.test, []))
        is_also_right = any(self.passages[other.passage].prominent for other in right)
        return self.passages[claim.passage].prominent and not is_repeated and not is_also_right

    def _is_the_same_row(self, rival: Candidate, beside: list[Claim]) -> bool:
        """A table is judged by what it holds: rows that agree with the ledger outweigh a word in its caption."""
        claim = self.claims[rival.claim]
        if "look" in claim.printed and rival.naming.is_exact:
            return True
        if beside:
            return any(_row_name(other) == _row_name(claim) for other in beside)
        agree, disagree = (count[_panel(claim)] for count in self._panels)
        if not rival.naming.is_exact:
            return False
        if claim.analysis == Analysis.ASIDE:
            return agree > disagree
        around = self.names.read(claim.heading, claim.context)
        is_unqualified = not self._strange(around) and not self._has_another_time(around, rival.test)
        is_called_primary = claim.role == Role.PRIMARY and not self._has_another_time(around, rival.test)
        return agree >= disagree or ((is_unqualified or is_called_primary) and self._is_the_only_rival(rival))

    def _is_the_only_rival(self, rival: Candidate) -> bool:
        others = [self.claims[one.claim] for one in self.rivals[rival.test]]
        values = {
            claim.printed.get("p") or claim.printed.get("estimate")
            for claim in others
            if claim.analysis <= Analysis.MAIN
        }
        return len(values) <= 1

    def _strange(self, wording: Wording) -> frozenset[str]:
        return wording.telling - self._familiar.telling

    def _has_another_time(self, wording: Wording, test: int) -> bool:
        known = [name.wording for name in self.names.by_test.get(test, [])]
        known += [self.names.read(self.claims[one.claim].quote) for one in self.agreeing.get(test, [])]
        return any(not any(other.has_time(time) for other in known) for time in wording.times)

    def is_plainly_named(self, candidate: Candidate, most_strange: int = _MOST_STRANGE_WORDS) -> bool:
        """It has the test's whole name, and no word that makes it another outcome, time or group."""
        claim, naming = self.claims[candidate.claim], candidate.naming
        if naming.is_exact or not naming.matched:  # with no word matched, it is named by its role
            return naming.is_full
        if not naming.is_full:  # where there is little else to mean, a part of a name will do if no other test has it
            if naming.is_shared or not self.gives_little_else:
                return False
            most_strange = min(most_strange, 1)
        text = vocabulary.EFFECT.pattern.sub("the", _FOLLOW_UP.sub("", claim.wording or ""))
        wording = self.names.read(text, claim.heading)
        right = [self.names.own_words(self.claims[one.claim]) for one in self.agreeing.get(candidate.test, [])]
        usual = {stem for other in right for stem in other.modifiers_of(naming.matched)}
        is_modified = bool(wording.modifiers_of(naming.matched) - usual) and not (
            claim.role
            and self.gives_little_else
            and claim.role != Role.EXPLORATORY
            and len(self._strange(wording)) <= 1
        )
        is_of_a_subgroup = any(self._strange(words.read(group)) for group in _POPULATION.findall(claim.quote or ""))
        if is_of_a_subgroup or self._has_another_time(wording, candidate.test):
            return False
        has_nothing_else_to_mean = self.gives_little_else and not self.rivals.get(candidate.test)
        may_run_on = claim.says in WINS and naming.is_full and has_nothing_else_to_mean
        return not is_modified and (may_run_on or len(self._strange(wording)) <= most_strange)

    def of_words(self, candidate: Candidate) -> bool | None:
        """Whether a claim with no numbers is surely said of the test that it names, or None if it is not said of it."""
        claim, naming = self.claims[candidate.claim], candidate.naming
        is_further = claim.analysis == Analysis.FURTHER and claim.role != Role.EXPLORATORY
        is_sure = not is_further and not claim.borrowed and self.is_plainly_named(candidate)
        if "inferior" in (claim.wording or "").lower():  # that may rest on an interval, and not on the recorded p
            is_sure &= "inferior" in self.names.expected.outcome.plan.model_dump_json().lower()
        if self.passages[claim.passage].is_table or claim.role:
            return is_sure
        if claim.says == Says.UNTESTED:
            return is_sure or (False if self.names.expected.frame["decision"][candidate.test] == NOT_TESTED else None)
        analyses = [self.claims[rival.claim].analysis for rival in self.rivals.get(candidate.test, [])]
        is_incidental = naming.matched and not naming.matched & set(
            self.names.read(_CIRCUMSTANCE.sub("", claim.wording or "")).stems
        )
        if is_incidental or min(analyses, default=Analysis.ASIDE) <= Analysis.MAIN:
            return None  # it may well be said of another result that the paper gives for that outcome
        if claim.says in DENIALS:
            is_of_one_group = _ONE_GROUP.search(claim.wording or "") and not _COMPARES.search(claim.wording or "")
            has_exceptions = analyses or is_of_one_group or _EXCEPTION.search(claim.quote or "")
            is_sure = is_sure and self.is_plainly_named(candidate, most_strange=2)
            is_of_this_result = self.gives_little_else or (
                self.passages[claim.passage].prominent and self.is_plainly_named(candidate, most_strange=0)
            )
            return is_sure if is_of_this_result and not has_exceptions and (is_sure or self.gives_little_else) else None
        is_vague = is_further or (naming.is_shared and not naming.is_full and not claim.printed)
        return None if is_vague and claim.says == Says.EFFECT else is_sure


def _same_numbers(numbers: set[tuple[str, str]], other: Claim) -> bool:
    shared = [(text, other.printed[name]) for name, text in numbers if name in other.printed]
    return bool(shared) and all(own.lstrip("<>0") == theirs.lstrip("<>0") for own, theirs in shared)


def _panel(claim: Claim) -> tuple[int, int, int]:
    return claim.passage, claim.column, claim.panel


def _row_name(claim: Claim) -> tuple[object, ...]:
    return (
        claim.id,
        claim.label,
        claim.wording,
        claim.other_name,
        claim.heading,
        claim.column,
    )
