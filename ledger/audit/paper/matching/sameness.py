"""Is a claim that names a test surely about the same comparison? Papers give one outcome many p-values."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from enum import Enum, auto
from functools import cached_property
from itertools import chain

from msgspec import Struct

from ledger.audit.paper.matching.candidates import Candidate
from ledger.audit.paper.matching.name_scores import Names
from ledger.audit.paper.matching.scales import PARTS
from ledger.claims import stemming, vocabulary
from ledger.claims.stemming import Wording
from ledger.model.claims import DENIALS, WINS, AnalysisKind, Claim, Claims, Role, Says
from ledger.model.dossier import NOT_TESTED
from ledger.patterns import pattern

Panel = tuple[int, int, int]

_MOST_STRANGE_WORDS = 3
_MOST_OTHER_RESULTS = 2
_MOST_COMPARED = 50  # of the claims that agree with one test
_SUBGROUP = pattern(  # among those with diabetes; in women
    r"(?i)\b(?:among|in|for) (?:(?:those|\w+s) (?:with|without|who|aged)|(?=(?:wo)?men|girls|boys|older|younger))"
    r"([^,;()]{1,60})"
)
_CIRCUMSTANCE = pattern(  # after adjusting for weight
    r"(?i)\b(?:before|after|during|following|than|(?:adjusting|controlling) for)\b(?:(?! and )[^,;]){1,80}"
)
_FOLLOW_UP = pattern(r"(?i)\bfollow\w* (?:up )?(?:for|of) (?:\S+ ){1,5}?(?:years?|months?|weeks?|days?)")
_EXCEPTION = pattern(r"(?i)\b(?:except|other than|apart from|only|otherwise)\b")
_ONE_GROUP = pattern(r"(?i)\bin the (?:control|placebo|sham) (?:group|arm)")
_COMPARES = pattern(r"(?i)\b(?:than|compared|between|versus|vs|from)\b")


class About(Enum):
    """Whether some words are said of a test."""

    SURELY = auto()
    PERHAPS = auto()
    SOMETHING_ELSE = auto()


class Sameness(Struct, frozen=True, dict=True):
    claims: Claims
    names: Names
    agreeing: Mapping[int, list[Candidate]]
    """By test, the claims that are tied to it and have its numbers."""
    rivals: Mapping[int, list[Candidate]]
    """By test, the claims that seem to be about it and have other numbers."""

    def is_the_same_comparison(self, rival: Candidate, *, is_known_by_numbers: bool) -> bool:
        claim, is_a_row = rival.claim, rival.passage.is_table
        beside = self._agreeing_by_passage.get((rival.test, claim.passage), [])
        if claim.analysis == AnalysisKind.FURTHER:  # a word in a caption is easily planted
            return is_a_row and rival.naming.is_exact and self._majority(claim) > 0
        if any(other.start == claim.start for other in beside):
            return is_a_row and rival.wrong <= set(PARTS) and self._majority(claim) > 0
        if is_known_by_numbers and claim.analysis != AnalysisKind.ASIDE:
            return not (beside and is_a_row)
        if not rival.naming.is_full:
            return False
        return self._is_the_same_row(rival, beside) if is_a_row else self._is_the_same_sentence(rival)

    def may_be_the_same_comparison(self, rival: Candidate) -> bool:
        in_text = not rival.passage.is_table
        is_named = rival.naming.is_full and not self._has_another_time(self.names.own_words(rival.claim), rival)
        return in_text and rival.is_unlabelled and is_named and self._gives_little_else

    def _is_the_same_row(self, rival: Candidate, beside: list[Claim]) -> bool:
        """A table is judged by what it holds: rows that agree with the ledger outweigh a word in its caption."""
        claim = rival.claim
        if "look" in claim.printed and rival.naming.is_exact:
            return True
        if beside:
            return any(_row_name(other) == _row_name(claim) for other in beside)
        if not rival.naming.is_exact:
            return False
        if claim.analysis == AnalysisKind.ASIDE:
            return self._majority(claim) > 0
        if self._majority(claim) >= 0:
            return True
        around = self.names.read(claim.heading, claim.context)
        is_unqualified = claim.role == Role.PRIMARY or not self._strange(around)
        return is_unqualified and not self._has_another_time(around, rival) and self._is_the_only_rival(rival)

    def _is_the_same_sentence(self, rival: Candidate) -> bool:
        if rival.claim.analysis == AnalysisKind.ASIDE or not self._is_the_only_rival(rival):
            return False
        if not rival.passage.prominent:
            return self._gives_little_else and self._is_plainly_named(rival, most_strange=1)
        return self._is_plainly_named(rival) and (self._gives_little_else or self._is_only_in_summary(rival))

    def of_words(self, candidate: Candidate) -> About:
        """Of a claim that names a test, and has no number to compare."""
        claim, naming = candidate.claim, candidate.naming
        is_further = claim.analysis == AnalysisKind.FURTHER and claim.role != Role.EXPLORATORY
        is_sure = not is_further and not claim.borrowed and self._is_plainly_named(candidate)
        if "inferior" in (claim.wording or "").lower():  # that may rest on an interval, and not on the recorded p
            is_sure &= self._tests_non_inferiority
        about = About.SURELY if is_sure else About.PERHAPS
        if candidate.passage.is_table or claim.role:
            return about
        if claim.says == Says.UNTESTED:
            is_true = self.names.expected.frame["decision"][candidate.test] == NOT_TESTED
            return about if is_sure or is_true else About.SOMETHING_ELSE
        has_other_results = self._unlabelled_values[candidate.test]
        if has_other_results or self._is_named_in_passing(candidate) or self._is_named_by_chance(candidate):
            return About.SOMETHING_ELSE
        if claim.says in DENIALS:
            return self._of_a_denial(candidate, is_sure=is_sure)
        is_vague = is_further or (naming.is_shared and not naming.is_full and not claim.printed)
        return About.SOMETHING_ELSE if is_vague and claim.says == Says.EFFECT else about

    def _of_a_denial(self, candidate: Candidate, *, is_sure: bool) -> About:
        """Authors seldom deny their own findings, and often deny an effect at another time or in one group."""
        if is_sure and not self.names.expected.is_rejected(candidate.test):
            return About.SURELY
        wording = candidate.claim.wording or ""
        is_of_one_group = _ONE_GROUP.search(wording) and not _COMPARES.search(wording)
        if is_of_one_group or self.rivals.get(candidate.test) or _EXCEPTION.search(candidate.claim.quote or ""):
            return About.SOMETHING_ELSE
        if self._gives_little_else:
            return About.SURELY if is_sure and self._is_plainly_named(candidate, most_strange=2) else About.PERHAPS
        if is_sure and candidate.passage.prominent and self._is_plainly_named(candidate, most_strange=0):
            return About.SURELY
        return About.SOMETHING_ELSE

    def _is_named_in_passing(self, candidate: Candidate) -> bool:
        main_words = self.names.read(_CIRCUMSTANCE.sub("", candidate.claim.wording or ""))
        return bool(candidate.naming.matched) and candidate.naming.matched.isdisjoint(main_words.stems)

    def _is_named_by_chance(self, candidate: Candidate) -> bool:
        """A part of the name is among many words that the registered results never use."""
        most_strange = 2 * _MOST_STRANGE_WORDS if self._gives_little_else else _MOST_STRANGE_WORDS
        strange = self._strange(self.names.own_words(candidate.claim))
        return not candidate.naming.is_full and bool(candidate.naming.matched) and len(strange) > most_strange

    def _is_plainly_named(self, candidate: Candidate, most_strange: int = _MOST_STRANGE_WORDS) -> bool:
        """It has the test's whole name, and no word that makes it another outcome, time or group."""
        claim, naming = candidate.claim, candidate.naming
        if naming.is_exact or not naming.matched:  # with no word matched, it is named by its role
            return naming.is_full
        if not naming.is_full:  # where there is little else to mean, a part of a name will do if no other test has it
            if naming.is_shared or not self._gives_little_else:
                return False
            most_strange = min(most_strange, 1)
        without_verbs = vocabulary.EFFECT.pattern.sub("the", _FOLLOW_UP.sub("", claim.wording or ""))
        wording = self.names.read(without_verbs, claim.heading)
        is_of_a_subgroup = any(self._strange(stemming.read(group)) for group in _SUBGROUP.findall(claim.quote or ""))
        if is_of_a_subgroup or self._has_another_time(wording, candidate) or self._is_modified(wording, candidate):
            return False
        has_nothing_else_to_mean = self._gives_little_else and not self.rivals.get(candidate.test)
        may_run_on = claim.says in WINS and naming.is_full and has_nothing_else_to_mean
        return may_run_on or len(self._strange(wording)) <= most_strange

    def _is_modified(self, wording: Wording, candidate: Candidate) -> bool:
        """A word stands against the name, as in "morning cortisol", that the claims which agree do not have."""
        matched = candidate.naming.matched
        modifiers = wording.modifiers_of(matched)
        for other in self._agreeing(candidate):
            modifiers -= self.names.own_words(other.claim).modifiers_of(matched)
        declares_a_role = candidate.claim.role in (Role.PRIMARY, Role.SECONDARY)  # in the fuller words of a protocol
        is_excused = declares_a_role and self._gives_little_else and len(self._strange(wording)) <= 1
        return bool(modifiers) and not is_excused

    def _has_another_time(self, wording: Wording, candidate: Candidate) -> bool:
        known = [name.wording for name in self.names.by_test.get(candidate.test, [])]
        known += [self.names.read(one.claim.quote) for one in self._agreeing(candidate)]
        return any(not any(other.has_time(time) for other in known) for time in wording.times)

    def _is_the_only_rival(self, rival: Candidate) -> bool:
        return len(self._unlabelled_values[rival.test]) <= 1

    def _is_only_in_summary(self, rival: Candidate) -> bool:
        """An abstract repeats the paper's results. Here it has numbers that stand nowhere else, and not the test's."""
        in_body = (claim for claim in self.claims.typeset if not self.claims.passages[claim.passage].prominent)
        is_repeated = any(_has_the_same_numbers(rival.claim, claim) for claim in in_body)
        return not is_repeated and not any(one.passage.prominent for one in self._agreeing(rival))

    def _agreeing(self, candidate: Candidate) -> list[Candidate]:
        return self.agreeing.get(candidate.test, [])[:_MOST_COMPARED]

    @cached_property
    def _agreeing_by_passage(self) -> dict[tuple[int, int], list[Claim]]:
        by_passage: dict[tuple[int, int], list[Claim]] = {}
        for one in chain(*self.agreeing.values()):
            claims = by_passage.setdefault((one.test, one.claim.passage), [])
            if len(claims) < _MOST_COMPARED:
                claims.append(one.claim)
        return by_passage

    @cached_property
    def _unlabelled_values(self) -> dict[int, set[str | None]]:
        """By test, the different values that its unlabelled rivals give."""
        values = defaultdict(set)
        for rival in chain(*self.rivals.values()):
            if rival.is_unlabelled:
                values[rival.test].add(rival.claim.printed.get("p") or rival.claim.printed.get("estimate"))
        return values

    def _strange(self, wording: Wording) -> frozenset[str]:
        return wording.telling - self._familiar

    @cached_property
    def _familiar(self) -> frozenset[str]:
        """The words of the study as a whole: its titles, its tests' names, and the claims that agree."""
        wordings = [self.names.read(title) for title in [*self.claims.titles, self.names.expected.outcome.plan.title]]
        wordings += [name.wording for name in chain(*self.names.by_test.values())]
        for one in chain(*self.agreeing.values()):
            wordings.append(self.names.read(one.claim.wording, one.claim.heading, one.claim.quote))
        return frozenset().union(*(wording.telling for wording in wordings))

    @cached_property
    def _tests_non_inferiority(self) -> bool:
        return "inferior" in self.names.expected.outcome.plan.model_dump_json().lower()

    @cached_property
    def _gives_little_else(self) -> bool:
        """Nearly all of the paper's unlabelled results are registered ones, so it gives no outcome many p-values."""
        agreeing = {one.index for one in chain(*self.agreeing.values())}
        others = set()
        for index, claim in enumerate(self.claims.typeset):
            if (
                index not in agreeing
                and claim.analysis <= AnalysisKind.MAIN
                and claim.printed.keys() & {"p", "adjusted"}
            ):
                others.add(tuple(claim.printed.items()))
        return len(others) <= max(_MOST_OTHER_RESULTS, len(self.agreeing) / 4)

    def _majority(self, claim: Claim) -> int:
        """By how many the rows of its panel that agree with the ledger outnumber those that do not."""
        return self._majorities[_panel(claim)]

    @cached_property
    def _majorities(self) -> Counter[Panel]:
        telling = (one for one in chain(*self.agreeing.values()) if one.chance < 1 or one.naming.is_exact)
        majorities = Counter(_panel(one.claim) for one in telling)
        majorities.subtract(_panel(one.claim) for one in chain(*self.rivals.values()))
        return majorities


def _has_the_same_numbers(claim: Claim, other: Claim) -> bool:
    shared = claim.printed.keys() & other.printed.keys() & {"p", "adjusted", "estimate"}
    return bool(shared) and all(
        claim.printed[name].lstrip("<>0") == other.printed[name].lstrip("<>0") for name in shared
    )


def _panel(claim: Claim) -> Panel:
    return claim.passage, claim.column, claim.panel


def _row_name(claim: Claim) -> tuple[object, ...]:
    return claim.id, claim.label, claim.wording, claim.other_name, claim.heading, claim.column
