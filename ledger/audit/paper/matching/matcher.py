"""Choosing among each claim's candidates. The numbers are asked first, and the words settle what they leave open.

A test is *shown* once a claim that agrees with it gives its result. A test's *rivals* are the claims that seem to be
about it and have a number wrong: each either misreports it, or is of some other analysis.
"""

from collections import defaultdict
from functools import cached_property
from itertools import chain, product

from msgspec import Struct

from ledger.audit.paper.matching.candidates import Candidate
from ledger.audit.paper.matching.name_index import NameIndex
from ledger.audit.paper.matching.name_scores import SHARE_TO_HINT, SHARE_TO_NAME
from ledger.audit.paper.matching.sameness import Relevance, Sameness
from ledger.audit.paper.matching.scales import ESTIMATE_PARTS
from ledger.model.claims import WINS, AnalysisKind, Claims

# Bounds on a candidate's `coincidences`.
_BEYOND_DOUBT = 0.001
_UNLIKELY = 0.03
_UNCOMMON = 0.2
_PLAUSIBLE = 1.0

# Bounds on the share of a name.
_CLEARLY_NAMED = 0.75
_HINTED_NEARBY = 1.5 * SHARE_TO_HINT

_MOST_BLAMED = 3  # rivals of one test

_ByTest = dict[int, list[Candidate]]


class Matches(Struct):
    """What is decided of the claims that a person wrote. A claim is known by its index."""

    ties: dict[tuple[int, int], bool] = {}
    """Each tied claim and test, with whether it is sure that the claim's words are said of that test."""
    other_analyses: dict[int, Candidate] = {}
    """The claims that name a test and have other numbers, where it is not surely the same comparison."""
    unexplained: set[int] = set()
    """Those of them that may be the same comparison, so that they need a label even if they are not significant."""
    repeats: set[int] = set()
    """The claims that seem only to repeat a result that is surely shown elsewhere."""
    unsure: dict[int, list[int]] = {}
    """The claims that may be what shows a test, each with those tests."""


class Matcher:
    def __init__(self, claims: Claims, candidates: list[list[Candidate]], names: NameIndex, shown: set[int]) -> None:
        """`candidates` are by claim. `shown` has the tests that a long table, or the checker, shows already."""
        self.claims = claims
        self.candidates = candidates
        self.names = names
        self.shown = set(shown)
        self.agreeing: _ByTest = defaultdict(list)
        self.tied_claims: set[int] = set()
        self.matches = Matches()

    def match(self, checkers_tests: dict[int, int]) -> Matches:
        """`checkers_tests` has the test that the checker gives to some claims."""
        self._tie_as_answered(checkers_tests)
        self._tie_convincing()
        self._tie_plausible()
        rivals = self._find_rivals()
        agreeing_so_far = {test: list(candidates) for test, candidates in self.agreeing.items()}
        sameness = Sameness(self.claims, self.names, agreeing_so_far, rivals)
        for rival in chain(*rivals.values()):
            self._judge_rival(rival, sameness)
        self._doubt_weak_ties(rivals)
        self._account_for_unshown_tests(rivals)
        for candidate in chain(*self.candidates):
            self._tie_by_words(candidate, sameness)
        return self.matches

    # What every step needs

    def _tie(self, candidate: Candidate, *, is_sure: bool = True) -> None:
        self.matches.ties[candidate.index, candidate.test] = is_sure
        self.tied_claims.add(candidate.index)
        if candidate.agrees:
            self.agreeing[candidate.test].append(candidate)
            if candidate.shows:
                self.shown.add(candidate.test)

    def _of_untied_claims(self) -> list[list[Candidate]]:
        return [candidates for claim, candidates in enumerate(self.candidates) if claim not in self.tied_claims]

    def _fits(self, candidate: Candidate) -> bool:
        """Its numbers agree. But a part of a name does not stand against another test that more of them agree with."""
        if not candidate.agrees:
            return False
        if candidate.naming.is_full:
            return True
        for other in self.candidates[candidate.index]:
            if other.agrees and other.agreed > candidate.agreed and other.coincidences < _BEYOND_DOUBT:
                return False
        return True

    def _named_instead(self, candidate: Candidate) -> Candidate | None:
        """Find another test that the claim's words clearly point to, when they do not point to this one."""
        if candidate.naming.names_it:
            return None
        for other in self.candidates[candidate.index]:
            if not other.naming.names_it:
                continue
            if other.naming.share >= _CLEARLY_NAMED or (candidate.test, other.test) in self._mix_ups:
                return other
        return None

    @cached_property
    def _mix_ups(self) -> set[tuple[int, int]]:
        """The pairs of tests of which some claim has the first's name and the second's numbers."""
        mix_ups: set[tuple[int, int]] = set()
        for candidates in self.candidates:
            by_name = []
            by_numbers = []
            for candidate in candidates:
                if candidate.naming.names_it:
                    if candidate.differs:
                        by_name.append(candidate.test)
                elif candidate.agrees and candidate.chance < 1:
                    by_numbers.append(candidate.test)
            mix_ups.update(product(by_name, by_numbers))
        return mix_ups

    # The claims that agree

    def _tie_as_answered(self, checkers_tests: dict[int, int]) -> None:
        for claim, test in checkers_tests.items():
            by_test = {candidate.test: candidate for candidate in self.candidates[claim]}
            self._tie(by_test[test])

    def _tie_convincing(self) -> None:
        for candidates in self._of_untied_claims():
            convincing = list(filter(self._convinces, candidates))
            if len(convincing) > 1:
                convincing = _named_apart(convincing)
            for candidate in convincing:
                self._tie(candidate)

    def _convinces(self, candidate: Candidate) -> bool:
        naming = candidate.naming
        if not self._fits(candidate):
            return False
        if naming.names_it:
            return candidate.is_unlabelled or candidate.chance < 1
        if self._named_instead(candidate):
            return False
        if candidate.is_unlabelled and not naming.at_another_time:
            return candidate.coincidences < _UNLIKELY
        return candidate.coincidences < _BEYOND_DOUBT

    def _tie_plausible(self) -> None:
        """A test that nothing shows yet takes the best of the weaker claims, if no other test has taken it."""
        plausible = []
        for candidate in chain(*self.candidates):
            is_settled = candidate.index in self.tied_claims and candidate.test in self.shown
            if not is_settled and self._is_plausible(candidate):
                plausible.append(candidate)
        plausible.sort(key=_likelihood, reverse=True)

        for candidate in plausible:
            is_free = candidate.index not in self.tied_claims or _may_be_of_several_tests(candidate)
            if candidate.test not in self.shown and is_free and not self._has_a_twin(candidate):
                is_sure = candidate.naming.share >= SHARE_TO_HINT or candidate.coincidences < _UNLIKELY
                self._tie(candidate, is_sure=is_sure)

        for candidate in plausible:  # a sentence may repeat a result in other words
            is_left_over = candidate.index not in self.tied_claims and candidate.test in self.shown
            if is_left_over and candidate.naming.share > 0 and not candidate.passage.is_table:
                self.matches.repeats.add(candidate.index)

    def _is_plausible(self, candidate: Candidate) -> bool:
        if not candidate.shows or not self._fits(candidate) or candidate.naming.at_another_time:
            return False
        instead = self._named_instead(candidate)
        if instead and (instead.naming.is_exact or instead.test not in self.shown):
            return False
        return _has_enough_evidence(candidate)

    def _has_a_twin(self, candidate: Candidate) -> bool:
        """Another unshown test fits the claim just as well, and its words do not tell them apart."""
        naming = candidate.naming
        if naming.names_it:
            return False
        for other in self.candidates[candidate.index]:
            is_alike = other.naming.matched == naming.matched and other.naming.share_nearby == naming.share_nearby
            if is_alike and other is not candidate and other.test not in self.shown and self._is_plausible(other):
                return True
        return False

    # The claims that have a number wrong

    def _find_rivals(self) -> _ByTest:
        rivals: _ByTest = defaultdict(list)
        for candidate in chain(*self._of_untied_claims()):
            if candidate.wrong and self._seems_to_be_about_its_test(candidate):
                rivals[candidate.test].append(candidate)
        return rivals

    def _seems_to_be_about_its_test(self, candidate: Candidate) -> bool:
        naming = candidate.naming
        if naming.names_it:
            return True
        if candidate.coincidences < _BEYOND_DOUBT and not self._named_instead(candidate):
            return True
        is_hinted = naming.share >= SHARE_TO_HINT and not naming.is_outdone and not naming.at_another_time
        return is_hinted and candidate.claim.analysis == AnalysisKind.FURTHER

    def _judge_rival(self, rival: Candidate, sameness: Sameness) -> None:
        """Tie it if it misreports the registered comparison, and otherwise note it as another analysis."""
        if sameness.is_the_same_comparison(rival, is_known_by_numbers=self._is_known_by_numbers(rival)):
            self._tie(rival)
        elif rival.index not in self.matches.other_analyses or rival.naming.is_full:
            self.matches.other_analyses[rival.index] = rival
            if sameness.may_be_the_same_comparison(rival):
                self.matches.unexplained.add(rival.index)

    def _is_known_by_numbers(self, rival: Candidate) -> bool:
        """Its numbers show that it is a registered result: the rest are its test's, or they are all another test's."""
        if rival.coincidences < _BEYOND_DOUBT:
            return True
        if rival.naming.names_it and rival.agreed.issuperset(ESTIMATE_PARTS):
            return True
        others = self.candidates[rival.index]
        return rival.naming.is_full and any(other.agrees and other.coincidences < _BEYOND_DOUBT for other in others)

    def _doubt_weak_ties(self, rivals: _ByTest) -> None:
        """A test is not surely shown by a common number, where a claim that names it better has another."""
        for test, its_rivals in rivals.items():
            showing = [candidate for candidate in self.agreeing[test] if candidate.shows]
            rival_share = max((rival.naming.share for rival in its_rivals if rival.is_unlabelled), default=0)
            if showing and rival_share and all(_is_weaker(candidate, rival_share) for candidate in showing):
                self.matches.unsure.setdefault(showing[0].index, []).append(test)

    # The tests that nothing shows

    def _account_for_unshown_tests(self, rivals: _ByTest) -> None:
        """Ask about the likeliest claim that has such a test's numbers. If there is none, blame its rivals."""
        may_show: _ByTest = defaultdict(list)
        for candidate in chain(*self.candidates):
            if candidate.test not in self.shown and self._may_show(candidate):
                may_show[candidate.test].append(candidate)
        for test, candidates in may_show.items():
            likeliest = max(candidates, key=_likelihood)
            self.matches.unsure.setdefault(likeliest.index, []).append(test)
        for test, its_rivals in rivals.items():
            if test not in self.shown and test not in may_show:
                self._blame(its_rivals)

    def _may_show(self, candidate: Candidate) -> bool:
        naming = candidate.naming
        if candidate.may_be_its_p:
            return naming.share_nearby >= SHARE_TO_HINT and not naming.is_outdone
        if not candidate.shows or not self._fits(candidate) or self._is_surely_of_something_else(candidate):
            return False
        is_hinted = naming.share >= SHARE_TO_HINT
        is_aside = candidate.claim.analysis == AnalysisKind.ASIDE
        if candidate.is_tight:
            return is_hinted or candidate.chance < 1 or not is_aside
        return is_hinted and not naming.is_outdone and not is_aside

    def _is_surely_of_something_else(self, candidate: Candidate) -> bool:
        if candidate.naming.at_another_time and candidate.differs:
            return True
        instead = self._named_instead(candidate)
        if not instead:
            return False
        misreports_the_other = bool(instead.wrong) and (candidate.index, instead.test) in self.matches.ties
        have_changed_places = instead.differs and instead.test not in self.shown and candidate.coincidences < _UNLIKELY
        return instead.naming.is_exact or misreports_the_other or have_changed_places

    def _blame(self, rivals: list[Candidate]) -> None:
        """Tie the best named of a test's rivals, so that it counts as misreported and not as omitted."""
        reporting = [rival for rival in rivals if rival.claim.analysis != AnalysisKind.ASIDE]
        likely = [rival for rival in reporting if rival.naming.names_it or rival.agreed]
        likely.sort(key=lambda rival: (rival.is_unlabelled, rival.naming.share), reverse=True)
        for rival in likely[:_MOST_BLAMED]:
            if rival.naming.share == likely[0].naming.share:
                self._tie(rival)
                self.matches.other_analyses.pop(rival.index, None)

    # The claims that have only words

    def _tie_by_words(self, candidate: Candidate, sameness: Sameness) -> None:
        """A claim with no number to compare is about the tests that it names."""
        if not candidate.wrong and not self._rests_on_words(candidate):
            return
        if not candidate.naming.names_it or candidate.claim.analysis == AnalysisKind.ASIDE:
            return
        if candidate.wrong:
            self._note_win_with_anothers_numbers(candidate)
            return
        relevance = sameness.relevance_of_words(candidate)
        if relevance != Relevance.NONE:
            self._tie(candidate, is_sure=relevance == Relevance.SURE)

    def _rests_on_words(self, candidate: Candidate) -> bool:
        """No number agrees; or it claims a win with a bare estimate, which was too coarse to tie it."""
        if not candidate.agreed:
            return True
        is_untied = candidate.index not in self.tied_claims
        return is_untied and candidate.agreed == {"estimate"} and candidate.claim.says in WINS

    def _note_win_with_anothers_numbers(self, candidate: Candidate) -> None:
        is_tied = candidate.index in self.tied_claims
        is_tied_to_another = is_tied and (candidate.index, candidate.test) not in self.matches.ties
        if is_tied_to_another and candidate.naming.is_full and candidate.claim.says in WINS:
            self.matches.other_analyses.setdefault(candidate.index, candidate)


def _named_apart(candidates: list[Candidate]) -> list[Candidate]:
    """One claim may be about several tests if it names each by other words: "A and B rose (both ps < .001)"."""
    named = [candidate for candidate in candidates if candidate.naming.names_it]
    distinct_words = {candidate.naming.matched for candidate in named}
    return named if len(distinct_words) == len(named) else []


def _may_be_of_several_tests(candidate: Candidate) -> bool:
    has_only_bounds = candidate.chance == 1
    return candidate.naming.names_it or (has_only_bounds and not candidate.naming.is_outdone)


def _has_enough_evidence(candidate: Candidate) -> bool:
    """The commoner the numbers that agree, the more of the name is needed."""
    naming = candidate.naming
    is_hinted = naming.share >= SHARE_TO_HINT
    is_unlikely = candidate.coincidences < _UNLIKELY
    if candidate.claim.analysis == AnalysisKind.ASIDE:
        return (is_hinted and is_unlikely) or (naming.is_exact and candidate.is_tight)
    if naming.names_it or is_unlikely:
        return True
    if candidate.chance < 1:
        has_a_hint = is_hinted or naming.share_nearby >= _HINTED_NEARBY
        return naming.share_nearby >= SHARE_TO_NAME or (has_a_hint and candidate.coincidences < _PLAUSIBLE)
    has_more_than_a_hint = naming.share > SHARE_TO_HINT or naming.share_nearby > SHARE_TO_NAME
    return candidate.is_tight and has_more_than_a_hint and not naming.is_outdone


def _likelihood(candidate: Candidate) -> tuple[float, float, float]:
    return candidate.naming.share, candidate.naming.share_nearby, -candidate.chance


def _is_weaker(candidate: Candidate, rival_share: float) -> bool:
    """Whether a claim that agrees is poorer evidence than one that disagrees and has this share of the name."""
    naming = candidate.naming
    if not candidate.is_tight:
        return naming.share <= rival_share
    is_named_nearby = naming.share_nearby >= _CLEARLY_NAMED and not candidate.passage.is_table
    rare_enough = _UNCOMMON if is_named_nearby else _UNLIKELY
    if candidate.chance == 1 or candidate.coincidences < rare_enough:
        return False
    is_outnamed = not naming.names_it and not is_named_nearby and rival_share >= _CLEARLY_NAMED
    return naming.share < SHARE_TO_HINT or (is_outnamed and candidate.coincidences > _UNCOMMON)
