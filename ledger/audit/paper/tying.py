"""Which test each claim is about. The numbers are asked first, and the words settle what they leave open."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ledger.audit.paper.candidates import Candidate
from ledger.audit.paper.names import HINTED, NAMED, Names
from ledger.audit.paper.sameness import Sameness
from ledger.model.claims import WINS, Analysis, Claims

# How many of the paper's results would agree as well by chance, at most.
_BEYOND_DOUBT = 0.001
_UNLIKELY = 0.03
_UNCOMMON = 0.2
_PLAUSIBLE = 1.0

_FEWEST_RESULTS = 5  # so that two digits alone, such as p = .22, never tie
_CLEARLY_NAMED = 0.75
_MOST_QUOTED = 3


@dataclass
class Tying:
    """What is decided of the claims that a person wrote."""

    ties: dict[tuple[int, int], bool] = field(default_factory=dict)
    """By claim and test: whether it is sure that the claim's words are said of that test."""
    other_analyses: dict[int, Candidate] = field(default_factory=dict)
    """The claims that name a test and have other numbers, where it is not surely the same comparison."""
    unexplained: set[int] = field(default_factory=set)
    """Those of them that may be, so that they need a label whether they are significant or not."""
    repeats: set[int] = field(default_factory=set)
    """The claims that seem only to repeat a result that is surely shown elsewhere."""
    unsure: dict[int, list[int]] = field(default_factory=dict)
    """The claims that may be what shows a test, each with those tests."""


class Tier:
    def __init__(self, claims: Claims, candidates: list[list[Candidate]], names: Names, shown: set[int]) -> None:
        """`shown` has the tests that a long table, or the checker, shows already."""
        self.claims, self.candidates, self.names = claims.typeset, candidates, names
        self.passages, self.titles = claims.passages, claims.titles
        self.shown = set(shown)
        self.agreeing: dict[int, list[Candidate]] = defaultdict(list)
        self.tied_claims: set[int] = set()
        self.tying = Tying()

    def tie(self, answered: dict[int, int]) -> Tying:
        for claim, test in answered.items():
            self._add(next(one for one in self.candidates[claim] if one.test == test))
        self._tie_convincing()
        self._tie_fallbacks()
        rivals = self._rivals()
        sameness = Sameness(self.claims, self.passages, self.titles, self.names, self.agreeing, rivals)
        self._judge_rivals(rivals, sameness)
        self._doubt_weak_ties(rivals)
        self._account_for_unshown(rivals)
        self._tie_words(sameness)
        return self.tying

    @cached_property
    def _results(self) -> int:
        """How many different results the paper has, any of which might agree by chance."""
        return max(
            len({tuple(claim.printed.items()) for claim in self.claims if claim.printed.keys() - {"stray"}}),
            _FEWEST_RESULTS,
        )

    def _by_chance(self, candidate: Candidate) -> float:
        return candidate.chance * self._results

    def _open(self) -> Iterator[list[Candidate]]:
        for claim, candidates in enumerate(self.candidates):
            if candidates and claim not in self.tied_claims:
                yield candidates

    def _add(self, candidate: Candidate, *, is_sure: bool = True) -> None:
        self.tying.ties[candidate.claim, candidate.test] = is_sure
        self.tied_claims.add(candidate.claim)
        if candidate.agrees:
            self.agreeing[candidate.test].append(candidate)
        if candidate.agrees and candidate.shows:
            self.shown.add(candidate.test)

    def _named_instead(self, candidate: Candidate) -> Candidate | None:
        """Another test that the claim's words clearly point to, when they do not point to this one."""
        if candidate.naming.names_it:
            return None
        others = (other for other in self.candidates[candidate.claim] if other.naming.names_it)
        is_clear = (
            other
            for other in others
            if other.naming.own >= _CLEARLY_NAMED or (candidate.test, other.test) in self._crossings
        )
        return next(is_clear, None)

    @cached_property
    def _crossings(self) -> set[tuple[int, int]]:
        """The pairs of tests of which some claim has the first's name and the second's numbers."""
        return {
            (named.test, numbered.test)
            for candidates in self.candidates
            for named in candidates
            if named.naming.names_it and named.differs
            for numbered in candidates
            if numbered.agrees and numbered.chance < 1 and not numbered.naming.names_it
        }

    def _is_outfitted(self, candidate: Candidate) -> bool:
        """More of the claim's numbers agree with another test, and only a part of a name stands against that."""
        return not candidate.naming.is_full and any(
            other.agrees and candidate.agreed < other.agreed and self._by_chance(other) < _BEYOND_DOUBT
            for other in self.candidates[candidate.claim]
        )

    def _convinces(self, candidate: Candidate) -> bool:
        if not candidate.agrees or self._named_instead(candidate) or self._is_outfitted(candidate):
            return False
        naming, by_chance = candidate.naming, self._by_chance(candidate)
        analysis = self.claims[candidate.claim].analysis
        if naming.at_another_time:
            return by_chance < _BEYOND_DOUBT
        if analysis in (Analysis.ASIDE, Analysis.FURTHER):
            return (naming.names_it and candidate.chance < 1) or by_chance < _BEYOND_DOUBT
        return naming.names_it or by_chance < _UNLIKELY

    def _tie_convincing(self) -> None:
        """One claim may be about several tests that it names, as in "A and B rose (both ps < .001)"."""
        for candidates in list(self._open()):
            convincing = [candidate for candidate in candidates if self._convinces(candidate)]
            named = [candidate for candidate in convincing if candidate.naming.names_it]
            is_one_reading = len({candidate.naming.matched for candidate in named}) == len(named)
            if named and is_one_reading:
                for candidate in named:
                    self._add(candidate)
            elif len(convincing) == 1:
                self._add(convincing[0])

    def _is_plausible(self, candidate: Candidate) -> bool:
        naming, by_chance = candidate.naming, self._by_chance(candidate)
        instead = self._named_instead(candidate)
        if not (candidate.agrees and candidate.shows) or naming.at_another_time or self._is_outfitted(candidate):
            return False
        if instead and (instead.naming.is_exact or instead.test not in self.shown):
            return False
        if self.claims[candidate.claim].analysis == Analysis.ASIDE:
            return (naming.own >= HINTED and by_chance < _UNLIKELY) or (naming.is_exact and candidate.is_tight)
        if naming.names_it or by_chance < _UNLIKELY:
            return True
        if candidate.chance < 1:
            return naming.near >= NAMED or (by_chance < _PLAUSIBLE and max(naming.own, naming.near / 1.5) >= HINTED)
        return candidate.is_tight and not naming.is_outdone and (naming.own > HINTED or naming.near > NAMED)

    def _tie_fallbacks(self) -> None:
        """A test that nothing shows yet takes the best of the weaker claims, if no other test has taken it."""
        plausible = [one for candidates in self.candidates for one in candidates if self._is_plausible(one)]
        plausible.sort(key=lambda one: (-one.naming.own, -one.naming.near, one.chance))
        for candidate in plausible:
            is_free = (
                candidate.claim not in self.tied_claims
                or candidate.naming.names_it
                or (candidate.chance == 1 and not candidate.naming.is_outdone)
            )
            if candidate.test not in self.shown and is_free and not self._has_a_twin(candidate):
                self._add(candidate, is_sure=candidate.naming.own >= HINTED or self._by_chance(candidate) < _UNLIKELY)

        for candidate in plausible:  # a sentence may repeat a result in other words
            in_text = not self.passages[self.claims[candidate.claim].passage].is_table
            if (
                in_text
                and candidate.claim not in self.tied_claims
                and candidate.test in self.shown
                and candidate.naming.own
            ):
                self.tying.repeats.add(candidate.claim)

    def _has_a_twin(self, candidate: Candidate) -> bool:
        """Another unshown test fits the claim just as well, and its words do not tell them apart."""
        return not candidate.naming.names_it and any(
            other.test not in (candidate.test, *self.shown)
            and self._is_plausible(other)
            and (other.naming.matched, other.naming.near) == (candidate.naming.matched, candidate.naming.near)
            for other in self.candidates[candidate.claim]
        )

    def _rivals(self) -> dict[int, list[Candidate]]:
        """By test, the claims that seem to be about it and have a number wrong."""
        rivals: dict[int, list[Candidate]] = defaultdict(list)
        for candidates in self._open():
            for candidate in candidates:
                is_known_by_numbers = self._by_chance(candidate) < _BEYOND_DOUBT and not self._named_instead(candidate)
                naming, is_further = candidate.naming, self.claims[candidate.claim].analysis == Analysis.FURTHER
                is_hinted = is_further and naming.own >= HINTED and not naming.is_outdone and not naming.at_another_time
                if candidate.wrong and (naming.names_it or is_known_by_numbers or is_hinted):
                    rivals[candidate.test].append(candidate)
        return rivals

    def _judge_rivals(self, rivals: dict[int, list[Candidate]], sameness: Sameness) -> None:
        for rival in (rival for of_test in rivals.values() for rival in of_test):
            others = self.candidates[rival.claim]
            has_anothers_numbers = any(other.agrees and self._by_chance(other) < _BEYOND_DOUBT for other in others)
            is_known = self._by_chance(rival) < _BEYOND_DOUBT or (has_anothers_numbers and rival.naming.is_full)
            is_known |= rival.naming.names_it and {"estimate", "lower", "upper"} <= rival.agreed
            if sameness.is_the_same_comparison(rival, is_known_by_numbers=is_known):
                self._add(rival)
            elif rival.claim not in self.tying.other_analyses or rival.naming.is_full:
                self.tying.other_analyses[rival.claim] = rival
                if sameness.may_be_the_same_comparison(rival):
                    self.tying.unexplained.add(rival.claim)

    def _doubt_weak_ties(self, rivals: dict[int, list[Candidate]]) -> None:
        """A test is not shown by a common number, where a claim that names it better has another."""
        for test, against in rivals.items():
            showing = [candidate for candidate in self.agreeing[test] if candidate.shows]
            unlabelled = [rival for rival in against if self.claims[rival.claim].analysis <= Analysis.MAIN]
            best_rival = max((rival.naming.own for rival in unlabelled), default=0)
            if showing and best_rival and all(self._is_weaker(candidate, best_rival) for candidate in showing):
                self.tying.unsure.setdefault(showing[0].claim, []).append(test)

    def _is_weaker(self, candidate: Candidate, rival_name: float) -> bool:
        if not candidate.is_tight:
            return candidate.naming.own <= rival_name
        naming, by_chance = candidate.naming, self._by_chance(candidate)
        is_named_nearby = (
            naming.near >= _CLEARLY_NAMED and not self.passages[self.claims[candidate.claim].passage].is_table
        )
        if candidate.chance == 1 or by_chance < (_UNCOMMON if is_named_nearby else _UNLIKELY):
            return False
        return naming.own < HINTED or (not naming.names_it and rival_name >= _CLEARLY_NAMED and by_chance > _UNCOMMON)

    def _account_for_unshown(self, rivals: dict[int, list[Candidate]]) -> None:
        """Asks about the likeliest claim that has an unshown test's numbers. With none, its rivals are in the wrong."""
        possible: dict[int, list[Candidate]] = defaultdict(list)
        for candidate in (one for candidates in self.candidates for one in candidates):
            if candidate.test not in self.shown and self._may_show(candidate):
                possible[candidate.test].append(candidate)
        for test, candidates in possible.items():
            likeliest = max(candidates, key=lambda one: (one.naming.own, one.naming.near, -one.chance))
            self.tying.unsure.setdefault(likeliest.claim, []).append(test)
        for test, against in rivals.items():
            if test not in self.shown and test not in possible:
                self._blame(against)

    def _may_show(self, candidate: Candidate) -> bool:
        naming, instead = candidate.naming, self._named_instead(candidate)
        if candidate.may_be_its_p:
            return naming.near >= HINTED and not naming.is_outdone
        if not (candidate.agrees and candidate.shows) or self._is_outfitted(candidate):
            return False
        if instead and (
            instead.naming.is_exact or (candidate.claim, instead.test) in self.tying.ties and instead.wrong
        ):
            return False
        if naming.at_another_time and candidate.differs:
            return False
        if instead and instead.differs and instead.test not in self.shown and self._by_chance(candidate) < _UNLIKELY:
            return False  # the two have changed places
        if not candidate.is_tight:
            return (
                naming.own >= HINTED
                and not naming.is_outdone
                and self.claims[candidate.claim].analysis != Analysis.ASIDE
            )
        if candidate.chance == 1 and self.claims[candidate.claim].analysis == Analysis.ASIDE:
            return naming.own >= HINTED
        return True

    def _blame(self, rivals: list[Candidate]) -> None:
        free = [
            rival
            for rival in rivals
            if self.claims[rival.claim].analysis != Analysis.ASIDE and (rival.naming.names_it or rival.agreed)
        ]
        free.sort(key=lambda rival: (self.claims[rival.claim].analysis == Analysis.FURTHER, -rival.naming.own))
        for rival in free[:_MOST_QUOTED]:
            if rival.naming.own == free[0].naming.own:
                self._add(rival)
                self.tying.other_analyses.pop(rival.claim, None)

    def _tie_words(self, sameness: Sameness) -> None:
        """A claim with no number to compare is about the tests that it names."""
        for candidates in self.candidates:
            for candidate in candidates:
                claim = self.claims[candidate.claim]
                is_wordy = not candidate.agreed and not candidate.wrong
                is_also_named = (
                    candidate.claim in self.tied_claims and bool(candidate.wrong) and candidate.naming.is_full
                )
                if not candidate.naming.names_it or claim.analysis == Analysis.ASIDE:
                    continue
                if is_wordy and (is_sure := sameness.of_words(candidate)) is not None:
                    self._add(candidate, is_sure=is_sure)
                elif is_also_named and (candidate.claim, candidate.test) not in self.tying.ties and claim.says in WINS:
                    self.tying.other_analyses.setdefault(candidate.claim, candidate)
