"""Which test each claim is about. The numbers are asked first, and the words settle what they leave open."""

from collections import defaultdict
from functools import cached_property
from itertools import chain, product

from msgspec import Struct

from ledger.audit.paper.matching.candidates import Candidate
from ledger.audit.paper.matching.name_scores import HINTED, NAMED, Names
from ledger.audit.paper.matching.sameness import About, Sameness
from ledger.model.claims import WINS, AnalysisKind, Claims

# Bounds on a candidate's `coincidences`.
_BEYOND_DOUBT = 0.001
_UNLIKELY = 0.03
_UNCOMMON = 0.2
_PLAUSIBLE = 1.0

_CLEARLY_NAMED = 0.75
_HINTED_NEARBY = 1.5 * HINTED
_MOST_QUOTED = 3


class Tying(Struct):
    """What is decided of the claims that a person wrote. Each is known by its index."""

    ties: dict[tuple[int, int], bool] = {}
    """By claim and test: whether it is sure that the claim's words are said of that test."""
    other_analyses: dict[int, Candidate] = {}
    """The claims that name a test and have other numbers, where it is not surely the same comparison."""
    unexplained: set[int] = set()
    """Those of them that may be, so that they need a label whether they are significant or not."""
    repeats: set[int] = set()
    """The claims that seem only to repeat a result that is surely shown elsewhere."""
    unsure: dict[int, list[int]] = {}
    """The claims that may be what shows a test, each with those tests."""


class Matcher:
    def __init__(self, claims: Claims, candidates: list[list[Candidate]], names: Names, shown: set[int]) -> None:
        """`candidates` are by claim. `shown` has the tests that a long table, or the checker, shows already."""
        self.claims, self.candidates, self.names = claims, candidates, names
        self.shown = set(shown)
        self.agreeing: dict[int, list[Candidate]] = defaultdict(list)
        self.tied_claims: set[int] = set()
        self.tying = Tying()

    def tie(self, answered: dict[int, int]) -> Tying:
        """`answered` has the test that the checker gives to some claims."""
        for claim, test in answered.items():
            self._add(next(one for one in self.candidates[claim] if one.test == test))
        self._tie_convincing()
        self._tie_plausible()
        rivals = self._rivals()
        sameness = Sameness(self.claims, self.names, self.agreeing, rivals)
        for rival in chain(*rivals.values()):
            self._judge(rival, sameness)
        self._doubt_weak_ties(rivals)
        self._account_for_unshown(rivals)
        for candidate in chain(*self.candidates):
            self._tie_by_words(candidate, sameness)
        return self.tying

    def _untied(self) -> list[list[Candidate]]:
        return [of_claim for claim, of_claim in enumerate(self.candidates) if claim not in self.tied_claims]

    def _add(self, candidate: Candidate, *, is_sure: bool = True) -> None:
        self.tying.ties[candidate.index, candidate.test] = is_sure
        self.tied_claims.add(candidate.index)
        if candidate.agrees:
            self.agreeing[candidate.test].append(candidate)
        if candidate.agrees and candidate.shows:
            self.shown.add(candidate.test)

    def _named_instead(self, candidate: Candidate) -> Candidate | None:
        """Another test that the claim's words clearly point to, when they do not point to this one."""
        if candidate.naming.names_it:
            return None
        for other in self.candidates[candidate.index]:
            is_clear = other.naming.own >= _CLEARLY_NAMED or (candidate.test, other.test) in self._crossings
            if other.naming.names_it and is_clear:
                return other
        return None

    @cached_property
    def _crossings(self) -> set[tuple[int, int]]:
        """The pairs of tests of which some claim has the first's name and the second's numbers."""
        crossings: set[tuple[int, int]] = set()
        for of_claim in self.candidates:
            by_name = [one.test for one in of_claim if one.naming.names_it and one.differs]
            by_numbers = [one.test for one in of_claim if one.agrees and one.chance < 1 and not one.naming.names_it]
            crossings.update(product(by_name, by_numbers))
        return crossings

    def _fits(self, candidate: Candidate) -> bool:
        """Its numbers agree. A part of a name does not stand against another test that more of them agree with."""
        if not candidate.agrees or candidate.naming.is_full:
            return candidate.agrees
        others = self.candidates[candidate.index]
        return not any(
            one.agrees and candidate.agreed < one.agreed and one.coincidences < _BEYOND_DOUBT for one in others
        )

    def _tie_convincing(self) -> None:
        """One claim may be about several tests that it names, as in "A and B rose (both ps < .001)"."""
        for of_claim in self._untied():
            convincing = list(filter(self._convinces, of_claim))
            named = [candidate for candidate in convincing if candidate.naming.names_it]
            are_named_apart = len({candidate.naming.matched for candidate in named}) == len(named)
            if named and are_named_apart:
                for candidate in named:
                    self._add(candidate)
            elif len(convincing) == 1:
                self._add(convincing[0])

    def _convinces(self, candidate: Candidate) -> bool:
        naming = candidate.naming
        if not self._fits(candidate) or self._named_instead(candidate):
            return False
        if candidate.coincidences < _BEYOND_DOUBT:
            return True
        if naming.at_another_time:
            return False
        if not candidate.is_unlabelled:
            return naming.names_it and candidate.chance < 1
        return naming.names_it or candidate.coincidences < _UNLIKELY

    def _tie_plausible(self) -> None:
        """A test that nothing shows yet takes the best of the weaker claims, if no other test has taken it."""
        plausible = list(filter(self._is_plausible, chain(*self.candidates)))
        plausible.sort(key=_likelihood, reverse=True)
        for candidate in plausible:
            naming = candidate.naming
            may_be_shared = naming.names_it or (candidate.chance == 1 and not naming.is_outdone)
            is_free = candidate.index not in self.tied_claims or may_be_shared
            if candidate.test not in self.shown and is_free and not self._has_a_twin(candidate):
                self._add(candidate, is_sure=naming.own >= HINTED or candidate.coincidences < _UNLIKELY)
        for candidate in plausible:  # a sentence may repeat a result in other words
            is_left_over = candidate.index not in self.tied_claims and candidate.test in self.shown
            if is_left_over and candidate.naming.own and not candidate.passage.is_table:
                self.tying.repeats.add(candidate.index)

    def _is_plausible(self, candidate: Candidate) -> bool:
        naming, coincidences = candidate.naming, candidate.coincidences
        if not candidate.shows or not self._fits(candidate) or naming.at_another_time:
            return False
        instead = self._named_instead(candidate)
        if instead and (instead.naming.is_exact or instead.test not in self.shown):
            return False
        if candidate.claim.analysis == AnalysisKind.ASIDE:
            return (naming.own >= HINTED and coincidences < _UNLIKELY) or (naming.is_exact and candidate.is_tight)
        if naming.names_it or coincidences < _UNLIKELY:
            return True
        if candidate.chance < 1:
            is_hinted = naming.own >= HINTED or naming.near >= _HINTED_NEARBY
            return naming.near >= NAMED or (is_hinted and coincidences < _PLAUSIBLE)
        return candidate.is_tight and not naming.is_outdone and (naming.own > HINTED or naming.near > NAMED)

    def _has_a_twin(self, candidate: Candidate) -> bool:
        """Another unshown test fits the claim just as well, and its words do not tell them apart."""
        if candidate.naming.names_it:
            return False
        for other in self.candidates[candidate.index]:
            is_alike = (other.naming.matched, other.naming.near) == (candidate.naming.matched, candidate.naming.near)
            if is_alike and other is not candidate and other.test not in self.shown and self._is_plausible(other):
                return True
        return False

    def _rivals(self) -> dict[int, list[Candidate]]:
        """By test, the claims that seem to be about it and have a number wrong."""
        rivals: dict[int, list[Candidate]] = defaultdict(list)
        for candidate in chain(*self._untied()):
            naming = candidate.naming
            is_known_by_numbers = candidate.coincidences < _BEYOND_DOUBT and not self._named_instead(candidate)
            is_hinted = naming.own >= HINTED and not naming.is_outdone and not naming.at_another_time
            is_a_further_analysis = is_hinted and candidate.claim.analysis == AnalysisKind.FURTHER
            if candidate.wrong and (naming.names_it or is_known_by_numbers or is_a_further_analysis):
                rivals[candidate.test].append(candidate)
        return rivals

    def _judge(self, rival: Candidate, sameness: Sameness) -> None:
        others = self.candidates[rival.index]
        has_anothers_numbers = any(other.agrees and other.coincidences < _BEYOND_DOUBT for other in others)
        is_known_by_numbers = (
            rival.coincidences < _BEYOND_DOUBT
            or (rival.naming.is_full and has_anothers_numbers)
            or (rival.naming.names_it and {"estimate", "lower", "upper"} <= rival.agreed)
        )
        if sameness.is_the_same_comparison(rival, is_known_by_numbers=is_known_by_numbers):
            self._add(rival)
        elif rival.index not in self.tying.other_analyses or rival.naming.is_full:
            self.tying.other_analyses[rival.index] = rival
            if sameness.may_be_the_same_comparison(rival):
                self.tying.unexplained.add(rival.index)

    def _doubt_weak_ties(self, rivals: dict[int, list[Candidate]]) -> None:
        """A test is not shown by a common number, where a claim that names it better has another."""
        for test, against in rivals.items():
            showing = [candidate for candidate in self.agreeing[test] if candidate.shows]
            best_name = max((rival.naming.own for rival in against if rival.is_unlabelled), default=0)
            if showing and best_name and all(_is_weaker(candidate, best_name) for candidate in showing):
                self.tying.unsure.setdefault(showing[0].index, []).append(test)

    def _account_for_unshown(self, rivals: dict[int, list[Candidate]]) -> None:
        """Asks about the likeliest claim that has an unshown test's numbers. With none, its rivals are in the wrong."""
        possible: dict[int, list[Candidate]] = defaultdict(list)
        for candidate in chain(*self.candidates):
            if candidate.test not in self.shown and self._may_show(candidate):
                possible[candidate.test].append(candidate)
        for test, candidates in possible.items():
            self.tying.unsure.setdefault(max(candidates, key=_likelihood).index, []).append(test)
        for test, against in rivals.items():
            if test not in self.shown and test not in possible:
                self._blame(against)

    def _may_show(self, candidate: Candidate) -> bool:
        naming = candidate.naming
        if candidate.may_be_its_p:
            return naming.near >= HINTED and not naming.is_outdone
        if not candidate.shows or not self._fits(candidate) or self._is_anothers(candidate):
            return False
        is_aside = candidate.claim.analysis == AnalysisKind.ASIDE
        if not candidate.is_tight:
            return naming.own >= HINTED and not naming.is_outdone and not is_aside
        return naming.own >= HINTED or candidate.chance < 1 or not is_aside

    def _is_anothers(self, candidate: Candidate) -> bool:
        """The claim has this test's numbers, and is surely about something else."""
        if candidate.naming.at_another_time and candidate.differs:
            return True
        instead = self._named_instead(candidate)
        if not instead:
            return False
        misreports_the_other = bool(instead.wrong) and (candidate.index, instead.test) in self.tying.ties
        have_changed_places = instead.differs and instead.test not in self.shown and candidate.coincidences < _UNLIKELY
        return instead.naming.is_exact or misreports_the_other or have_changed_places

    def _blame(self, rivals: list[Candidate]) -> None:
        """Ties the best named of them, so that the test is misreported and not omitted."""
        reporting = [rival for rival in rivals if rival.claim.analysis != AnalysisKind.ASIDE]
        likely = [rival for rival in reporting if rival.naming.names_it or rival.agreed]
        likely.sort(key=lambda rival: (not rival.is_unlabelled, -rival.naming.own))
        for rival in likely[:_MOST_QUOTED]:
            if rival.naming.own == likely[0].naming.own:
                self._add(rival)
                self.tying.other_analyses.pop(rival.index, None)

    def _tie_by_words(self, candidate: Candidate, sameness: Sameness) -> None:
        """A claim with no number to compare is about the tests that it names."""
        if not candidate.naming.names_it or candidate.claim.analysis == AnalysisKind.ASIDE:
            return
        has_a_coarse_estimate = candidate.agreed == {"estimate"} and candidate.index not in self.tied_claims
        if not candidate.wrong and (not candidate.agreed or (has_a_coarse_estimate and candidate.claim.says in WINS)):
            about = sameness.of_words(candidate)
            if about != About.SOMETHING_ELSE:
                self._add(candidate, is_sure=about == About.SURELY)
        elif candidate.wrong and candidate.naming.is_full and candidate.claim.says in WINS:
            is_tied_to_another = candidate.index in self.tied_claims
            if is_tied_to_another and (candidate.index, candidate.test) not in self.tying.ties:
                self.tying.other_analyses.setdefault(candidate.index, candidate)


def _likelihood(candidate: Candidate) -> tuple[float, float, float]:
    return candidate.naming.own, candidate.naming.near, -candidate.chance


def _is_weaker(candidate: Candidate, rivals_name: float) -> bool:
    """Whether a claim that agrees is poorer evidence than one that disagrees and has this much of the name."""
    naming, coincidences = candidate.naming, candidate.coincidences
    if not candidate.is_tight:
        return naming.own <= rivals_name
    is_named_nearby = naming.near >= _CLEARLY_NAMED and not candidate.passage.is_table
    if candidate.chance == 1 or coincidences < (_UNCOMMON if is_named_nearby else _UNLIKELY):
        return False
    is_outnamed = not naming.names_it and not is_named_nearby and rivals_name >= _CLEARLY_NAMED
    return naming.own < HINTED or (is_outnamed and coincidences > _UNCOMMON)
