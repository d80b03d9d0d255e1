"""Is a claim that names a test surely about the same comparison? Papers give one outcome many p-values.

A word is *strange* if it tells outcomes apart and is in no title, no test's name, and no claim that agrees with the
ledger. Strange words suggest another outcome, time or group.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import cached_property
from itertools import chain

from msgspec import Struct

from ledger.audit.paper.matching.candidates import Candidate
from ledger.audit.paper.matching.name_index import NameIndex
from ledger.audit.paper.matching.scales import ESTIMATE_PARTS
from ledger.claims import stemming, vocabulary
from ledger.claims.stemming import Wording
from ledger.model.claims import DENIALS, WINS, AnalysisKind, Claim, Claims, Role, Says
from ledger.model.dossier import NOT_TESTED
from ledger.patterns import pattern

_MOST_STRANGE_WORDS = 3
_MOST_COMPARED = 50  # of the claims that agree with one test

# A paper gives little else if its other results are this few, or this few for each test that it reports.
_FEW_OTHER_RESULTS = 2
_FEW_FOR_EACH_TEST = 0.25

_PEOPLE_WHO = r"(?:those|\w+s) (?:with|without|who|aged)"  # patients with
_BEFORE_SEX_OR_AGE = r"(?=(?:wo)?men|girls|boys|older|younger)"
_SUBGROUP = pattern(  # among those with diabetes; in women
    rf"(?i)\b(?:among|in|for) (?:{_PEOPLE_WHO}|{_BEFORE_SEX_OR_AGE})([^,;()]{{1,60}})"
)
_REST_OF_CLAUSE = r"(?:(?! and )[^,;]){1,80}"
_CIRCUMSTANCE = pattern(  # after adjusting for weight
    rf"(?i)\b(?:before|after|during|following|than|(?:adjusting|controlling) for)\b{_REST_OF_CLAUSE}"
)
_FOLLOW_UP = pattern(  # followed up for a median of 3 years
    r"(?i)\bfollow\w* (?:up )?(?:for|of) (?:\S+ ){1,5}?(?:years?|months?|weeks?|days?)"
)
_EXCEPTION = pattern(r"(?i)\b(?:except|other than|apart from|only|otherwise)\b")
_ONE_GROUP = pattern(r"(?i)\bin the (?:control|placebo|sham) (?:group|arm)")
_COMPARES = pattern(r"(?i)\b(?:than|compared|between|versus|vs|from)\b")


class Relevance(Enum):
    """Whether some words are said of a test."""

    SURE = auto()
    POSSIBLE = auto()
    NONE = auto()


class _Panel(Struct, frozen=True):
    """The rows of a table that share a set of columns and a heading."""

    passage: int
    column: int
    panel: int

    @classmethod
    def of(cls, claim: Claim) -> "_Panel":
        return cls(claim.passage, claim.column, claim.panel)


class Sameness(Struct, frozen=True, dict=True):
    """It judges by the ties that numbers have made. Each fact about the whole paper is worked out when first needed."""

    claims: Claims
    names: NameIndex
    agreeing: Mapping[int, list[Candidate]]
    """By test, the claims that are tied to it and have its numbers."""
    rivals: Mapping[int, list[Candidate]]
    """By test, the claims that seem to be about it and have other numbers."""

    # A claim with other numbers

    def is_the_same_comparison(self, rival: Candidate, *, is_known_by_numbers: bool) -> bool:
        """Whether a rival surely misreports its test, and is not of another analysis."""
        claim = rival.claim
        is_a_row = rival.passage.is_table
        agreeing_beside = self._agreeing_by_passage.get((rival.test, claim.passage), [])
        if claim.analysis == AnalysisKind.FURTHER:  # a word in a caption is easily planted
            return is_a_row and rival.naming.is_exact and self._majority(claim) > 0
        if any(other.start == claim.start for other in agreeing_beside):  # its own row or sentence has the true result
            return is_a_row and rival.wrong.issubset(ESTIMATE_PARTS) and self._majority(claim) > 0
        if is_known_by_numbers and claim.analysis != AnalysisKind.ASIDE:
            return not (is_a_row and agreeing_beside)
        if not rival.naming.is_full:
            return False
        if is_a_row:
            return self._is_the_same_row(rival, agreeing_beside)
        return self._is_the_same_sentence(rival)

    def may_be_the_same_comparison(self, rival: Candidate) -> bool:
        if rival.passage.is_table or not rival.is_unlabelled or not rival.naming.is_full:
            return False
        if self._has_another_time(self.names.own_words(rival.claim), rival):
            return False
        return self._gives_little_else

    def _is_the_same_row(self, rival: Candidate, agreeing_beside: list[Claim]) -> bool:
        """A table is judged by what it holds: rows that agree with the ledger outweigh a word in its caption."""
        claim = rival.claim
        if "look" in claim.printed and rival.naming.is_exact:
            return True
        if agreeing_beside:
            return any(_row_name(other) == _row_name(claim) for other in agreeing_beside)
        if not rival.naming.is_exact:
            return False
        if claim.analysis == AnalysisKind.ASIDE:
            return self._majority(claim) > 0
        if self._majority(claim) >= 0:
            return True
        headings = self.names.read(claim.heading, claim.context)
        is_unqualified = claim.role == Role.PRIMARY or not self._strange_words(headings)
        return is_unqualified and not self._has_another_time(headings, rival) and self._is_the_only_rival(rival)

    def _is_the_same_sentence(self, rival: Candidate) -> bool:
        if rival.claim.analysis == AnalysisKind.ASIDE or not self._is_the_only_rival(rival):
            return False
        if rival.passage.prominent:
            return self._is_plainly_named(rival) and (self._gives_little_else or self._is_only_in_summary(rival))
        return self._gives_little_else and self._is_plainly_named(rival, most_strange=1)

    def _is_the_only_rival(self, rival: Candidate) -> bool:
        return len(self._unlabelled_values[rival.test]) <= 1

    def _is_only_in_summary(self, rival: Candidate) -> bool:
        """An abstract repeats the paper's results. This one has numbers that stand nowhere else, and not the test's."""
        if any(other.passage.prominent for other in self._agreeing_with(rival.test)):
            return False
        in_body = [claim for claim in self.claims.typeset if not self.claims.passages[claim.passage].prominent]
        return not any(_have_the_same_numbers(rival.claim, claim) for claim in in_body)

    # A claim with no numbers

    def relevance_of_words(self, candidate: Candidate) -> Relevance:
        """Judge a claim that names a test, and has no number to compare."""
        claim = candidate.claim
        naming = candidate.naming
        is_further = claim.analysis == AnalysisKind.FURTHER and claim.role != Role.EXPLORATORY
        is_sure = not is_further and not claim.borrowed and self._is_plainly_named(candidate)
        if "inferior" in (claim.wording or "").lower():  # that may rest on an interval, and not on the recorded p
            is_sure = is_sure and self._tests_non_inferiority
        relevance = Relevance.SURE if is_sure else Relevance.POSSIBLE

        if candidate.passage.is_table or claim.role != Role.UNSTATED:
            return relevance
        if claim.says == Says.UNTESTED:
            is_true = self.names.expected.frame["decision"][candidate.test] == NOT_TESTED
            return relevance if is_sure or is_true else Relevance.NONE
        has_other_results = self._unlabelled_values[candidate.test]
        if has_other_results or self._is_named_in_passing(candidate) or self._is_named_by_chance(candidate):
            return Relevance.NONE
        if claim.says in DENIALS:
            return self._relevance_of_denial(candidate, is_sure=is_sure)
        is_vague = is_further or (naming.is_shared and not naming.is_full and not claim.printed)
        if is_vague and claim.says == Says.EFFECT:
            return Relevance.NONE
        return relevance

    def _relevance_of_denial(self, candidate: Candidate, *, is_sure: bool) -> Relevance:
        """Authors seldom deny their own findings, and often deny an effect at another time or in one group."""
        if is_sure and not self.names.expected.is_rejected(candidate.test):
            return Relevance.SURE
        wording = candidate.claim.wording or ""
        is_of_one_group = _ONE_GROUP.search(wording) and not _COMPARES.search(wording)
        makes_an_exception = _EXCEPTION.search(candidate.claim.quote or "")
        if is_of_one_group or makes_an_exception or self.rivals.get(candidate.test):
            return Relevance.NONE
        if self._gives_little_else:
            is_plain = is_sure and self._is_plainly_named(candidate, most_strange=2)
            return Relevance.SURE if is_plain else Relevance.POSSIBLE
        if is_sure and candidate.passage.prominent and self._is_plainly_named(candidate, most_strange=0):
            return Relevance.SURE
        return Relevance.NONE

    def _is_named_in_passing(self, candidate: Candidate) -> bool:
        """The name is only in a circumstance, as "weight" is in "pain fell after adjusting for weight"."""
        matched = candidate.naming.matched
        main_words = self.names.read(_CIRCUMSTANCE.sub("", candidate.claim.wording or ""))
        return bool(matched) and matched.isdisjoint(main_words.stems)

    def _is_named_by_chance(self, candidate: Candidate) -> bool:
        """A part of the name is among many strange words."""
        most_strange = 2 * _MOST_STRANGE_WORDS if self._gives_little_else else _MOST_STRANGE_WORDS
        strange_words = self._strange_words(self.names.own_words(candidate.claim))
        is_partly_named = bool(candidate.naming.matched) and not candidate.naming.is_full
        return is_partly_named and len(strange_words) > most_strange

    # How plainly a claim names its test

    def _is_plainly_named(self, candidate: Candidate, most_strange: int = _MOST_STRANGE_WORDS) -> bool:
        """The claim has the test's whole name, and no word that makes it another outcome, time or group."""
        claim = candidate.claim
        naming = candidate.naming
        if naming.is_exact or not naming.matched:  # with no word matched, it is named by its role
            return naming.is_full
        if not naming.is_full:  # where there is little else to mean, a part of a name will do if no other test has it
            if naming.is_shared or not self._gives_little_else:
                return False
            most_strange = min(most_strange, 1)

        without_follow_up = _FOLLOW_UP.sub("", claim.wording or "")
        without_verbs = vocabulary.EFFECT.pattern.sub("the", without_follow_up)
        wording = self.names.read(without_verbs, claim.heading)
        if self._is_of_a_subgroup(claim):
            return False
        if self._has_another_time(wording, candidate) or self._is_modified(wording, candidate):
            return False
        has_nothing_else_to_mean = self._gives_little_else and not self.rivals.get(candidate.test)
        may_run_on = claim.says in WINS and naming.is_full and has_nothing_else_to_mean
        return may_run_on or len(self._strange_words(wording)) <= most_strange

    def _is_of_a_subgroup(self, claim: Claim) -> bool:
        groups = _SUBGROUP.findall(claim.quote or "")
        return any(self._strange_words(stemming.read(group)) for group in groups)

    def _has_another_time(self, wording: Wording, candidate: Candidate) -> bool:
        """The wording has a time point that is neither in the test's name nor in a claim that agrees with it."""
        of_the_test = [alias.wording for alias in self.names.by_test.get(candidate.test, [])]
        of_the_test += [self.names.read(other.claim.quote) for other in self._agreeing_with(candidate.test)]

        def is_known(days: float) -> bool:
            return any(known.has_time(days) for known in of_the_test)

        return not all(map(is_known, wording.times))

    def _is_modified(self, wording: Wording, candidate: Candidate) -> bool:
        """A word stands against the name, as in "morning cortisol", that the claims which agree do not have."""
        matched = candidate.naming.matched
        modifiers = wording.modifiers_of(matched)
        for other in self._agreeing_with(candidate.test):
            modifiers -= self.names.own_words(other.claim).modifiers_of(matched)
        declares_a_role = candidate.claim.role in (Role.PRIMARY, Role.SECONDARY)  # in the fuller words of a protocol
        is_excused = declares_a_role and self._gives_little_else and len(self._strange_words(wording)) <= 1
        return bool(modifiers) and not is_excused

    # Facts about the whole paper

    def _all_agreeing(self) -> Iterator[Candidate]:
        return chain(*self.agreeing.values())

    def _agreeing_with(self, test: int) -> list[Candidate]:
        return self.agreeing.get(test, [])[:_MOST_COMPARED]

    @cached_property
    def _agreeing_by_passage(self) -> dict[tuple[int, int], list[Claim]]:
        """The keys are a test and a passage."""
        by_passage: dict[tuple[int, int], list[Claim]] = {}
        for candidate in self._all_agreeing():
            claims = by_passage.setdefault((candidate.test, candidate.claim.passage), [])
            if len(claims) < _MOST_COMPARED:
                claims.append(candidate.claim)
        return by_passage

    @cached_property
    def _unlabelled_values(self) -> dict[int, set[str | None]]:
        """By test, the different values that its unlabelled rivals give."""
        values = defaultdict(set)
        for rival in chain(*self.rivals.values()):
            if rival.is_unlabelled:
                values[rival.test].add(rival.claim.printed.get("p") or rival.claim.printed.get("estimate"))
        return values

    def _strange_words(self, wording: Wording) -> frozenset[str]:
        return wording.telling - self._familiar_words

    @cached_property
    def _familiar_words(self) -> set[str]:
        words: set[str] = set()
        for title in [*self.claims.titles, self.names.expected.outcome.plan.title]:
            words |= self.names.read(title).telling
        for alias in chain(*self.names.by_test.values()):
            words |= alias.wording.telling
        for candidate in self._all_agreeing():
            claim = candidate.claim
            words |= self.names.read(claim.wording, claim.heading, claim.quote).telling
        return words

    @cached_property
    def _tests_non_inferiority(self) -> bool:
        return "inferior" in self.names.expected.outcome.plan.model_dump_json().lower()

    @cached_property
    def _gives_little_else(self) -> bool:
        """Nearly all of the paper's unlabelled results are registered ones, so it gives no outcome many p-values."""
        agreeing_claims = {candidate.index for candidate in self._all_agreeing()}
        other_results = set()
        for index, claim in enumerate(self.claims.typeset):
            has_a_p = "p" in claim.printed or "adjusted" in claim.printed
            if has_a_p and index not in agreeing_claims and claim.analysis <= AnalysisKind.MAIN:
                other_results.add(tuple(claim.printed.items()))
        return len(other_results) <= max(_FEW_OTHER_RESULTS, _FEW_FOR_EACH_TEST * len(self.agreeing))

    def _majority(self, claim: Claim) -> int:
        """Count by how many the rows of its panel that agree with the ledger outnumber those that do not."""
        return self._majorities[_Panel.of(claim)]

    @cached_property
    def _majorities(self) -> Counter[_Panel]:
        majorities: Counter[_Panel] = Counter()
        for candidate in self._all_agreeing():
            if candidate.naming.is_exact or candidate.chance < 1:
                majorities[_Panel.of(candidate.claim)] += 1
        for rival in chain(*self.rivals.values()):
            majorities[_Panel.of(rival.claim)] -= 1
        return majorities


def _have_the_same_numbers(claim: Claim, other: Claim) -> bool:
    shared = claim.printed.keys() & other.printed.keys() & {"p", "adjusted", "estimate"}
    if not shared:
        return False
    return all(claim.printed[name].lstrip("<>0") == other.printed[name].lstrip("<>0") for name in shared)


def _row_name(claim: Claim) -> tuple[object, ...]:
    """Give all that tells a row's result from the others in its table. It serves only to be compared."""
    return claim.id, claim.label, claim.wording, claim.other_name, claim.heading, claim.column
