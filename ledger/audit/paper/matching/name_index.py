"""Finding the registered tests that a claim's words may name: by their names, or by their role in the plan."""

import re
from collections.abc import Collection, Iterable, Mapping

from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching import aliases, name_scores
from ledger.audit.paper.matching.aliases import Alias
from ledger.audit.paper.matching.name_scores import SHARE_TO_NAME, ClaimWords, Naming
from ledger.claims import stemming, vocabulary
from ledger.claims.phrases import Phrases
from ledger.claims.stemming import Wording
from ledger.model.claims import AnalysisKind, Claim, Role

_MOST_SCORED = 40  # names, for one claim
_MOST_KEPT = 8  # tests, for one claim
_SHARE_OF_A_ROLE = 0.4  # more than a hint, and less than a name

_THE_PRIMARY = Phrases(  # primary efficacy end point
    r"primary(?: \w{1,12}){0,2}? (?:outcome|end[- ]?point|metric|composite|hypothesis)"
)

_ALL = r"(?:all|both|each of|every|none of|neither of)(?: of)?(?: the| our| its)?"  # all of the
_HOW_MANY = rf"(?: (?P<count>{vocabulary.COUNT}))?(?: of (?:the|our|its))?"  # three of our
_STATUS = rf"(?: (?:{vocabulary.REGISTERED}|ranked|key|main))?"  # registered
_ROLE = rf"(?: (?:(?P<primary>{vocabulary.PRIMARY})|(?P<secondary>{vocabulary.SECONDARY})))?"  # secondary
_ALL_OF_THEM = Phrases(
    # all three of our registered secondary outcomes
    rf"{_ALL}{_HOW_MANY}{_STATUS}{_ROLE} {vocabulary.OUTCOME}",
    # our hypotheses were all
    rf"(?<!of )(?:our|the)(?: {vocabulary.REGISTERED})? (?:hypotheses|predictions) were(?: all| fully)?",
)


class NameIndex:
    """The names of some tests, to be looked up by their words."""

    def __init__(
        self,
        expected: Expected,
        tests: list[int],
        abbreviations: Mapping[str, str],
        checkers_wordings: Mapping[str, int],
    ) -> None:
        """`abbreviations` are the paper's. `checkers_wordings` are further names, each with its test."""
        self.expected = expected
        self.by_test: dict[int, list[Alias]] = {}
        self.by_stem: dict[str, list[Alias]] = {}
        self._by_plain_name: dict[str, int] = {}  # the names such as "Outcome 3", which have no word that tells
        self._wordings: dict[tuple[str | None, ...], Wording] = {}

        names = list(aliases.registered_names(expected, tests))
        self._abbreviations = aliases.abbreviations([name for _, name in names], abbreviations)
        for test, name in names:
            self._add(test, name)
        for name, test in checkers_wordings.items():
            self._add(test, name)

    def _add(self, test: int, name: str) -> None:
        alias = aliases.weigh(test, name, self.read)
        self.by_test.setdefault(test, []).append(alias)
        if not alias.wording.telling:
            self._by_plain_name[name.lower()] = test
            return
        for stem in alias.weights:
            if not stemming.is_generic(stem):
                self.by_stem.setdefault(stem, []).append(alias)

    def read(self, *texts: str | None) -> Wording:
        """Read some texts as one wording, with their abbreviations spelled out."""
        if texts not in self._wordings:
            joined = " ; ".join(filter(None, texts))
            self._wordings[texts] = stemming.read(stemming.spelled_out(joined, self._abbreviations))
        return self._wordings[texts]

    def own_words(self, claim: Claim) -> Wording:
        """Read what a claim itself calls its result, without its headings or context."""
        return self.read(claim.id, claim.label, claim.wording, claim.other_name)

    def of_claim(self, claim: Claim, *, is_a_row: bool, also: Collection[int] = ()) -> dict[int, Naming]:
        """Score the tests that a claim's words come closest to, and `also` some others whatever its words."""
        scores = self._score_tests(self._words_of(claim, is_a_row=is_a_row), also)
        best = sorted(scores.values(), key=_closeness, reverse=True)[:_MOST_KEPT]
        best_tests = {naming.test for naming in best}
        namings = {}
        for test, naming in scores.items():
            if test in best_tests or test in also:
                namings[test] = name_scores.among_others(naming, best)
        if not is_a_row and not any(naming.names_it for naming in namings.values()):
            namings |= self._by_role(claim) or self._by_subject(claim)
        return namings

    def order_in(self, text: str, tests: Iterable[int]) -> list[int]:
        """Give those of the tests that a text names, in the order in which it first does so."""
        stems = self.read(text).stems
        first_position = {}
        for test in tests:
            if test not in self.by_test:
                continue
            alias = self.by_test[test][0]
            positions = [stems.index(stem) for stem in self._distinctive_stems(alias) if stem in stems]
            if positions and alias.weight_in(frozenset(stems)) >= SHARE_TO_NAME * alias.weight:
                first_position[test] = min(positions)
        return sorted(first_position, key=lambda test: first_position[test])

    def _distinctive_stems(self, alias: Alias) -> Iterable[str]:
        """Yield the stems that are in no other test's name."""
        for stem in alias.wording.telling:
            if all(other.test == alias.test for other in self.by_stem[stem]):
                yield stem

    # By name

    def _words_of(self, claim: Claim, *, is_a_row: bool) -> ClaimWords:
        if is_a_row and claim.analysis == AnalysisKind.FURTHER:
            # The caption may be all that names the outcome: "Sensitivity analyses of stroke", over "Per protocol".
            heading = self.read(claim.heading, claim.context)
        else:
            heading = self.read(claim.heading)
        return ClaimWords(self.own_words(claim), heading, self.read(claim.context), is_a_row)

    def _score_tests(self, words: ClaimWords, also: Collection[int]) -> dict[int, Naming]:
        """Each test gets the score of its closest name."""
        to_score = self._look_up(words)
        for test in also:
            to_score += self.by_test.get(test, [])
        scores = {test: Naming(test) for test in also}
        for alias in to_score:
            naming = name_scores.score(alias, words)
            earlier = scores.get(alias.test)
            if naming.share_nearby > 0 and (earlier is None or _closeness(naming) > _closeness(earlier)):
                scores[alias.test] = naming
        return scores

    def _look_up(self, words: ClaimWords) -> list[Alias]:
        """Take the rarest words first, since a common one may be in thousands of names."""
        by_identity: dict[int, Alias] = {}
        for wording in (words.wording, words.heading, words.context):
            hits_by_stem = {stem: self.by_stem[stem] for stem in wording.stems if stem in self.by_stem}
            for hits in sorted(hits_by_stem.values(), key=len):
                if by_identity and len(by_identity) + len(hits) > _MOST_SCORED:
                    break
                by_identity |= {id(alias): alias for alias in hits[:_MOST_SCORED]}
        return list(by_identity.values())

    def _by_subject(self, claim: Claim) -> dict[int, Naming]:
        """A name with no word that tells must be the whole subject of a result: "Outcome 3 rose (p = .01)"."""
        text = (claim.wording or "").lower()
        may_be_a_result = claim.printed or text.startswith("the outcome ")
        if not self._by_plain_name or not may_be_a_result:
            return {}
        verb = vocabulary.VERB.search(text)
        subject = text[: verb.start()] if verb else ""
        test = self._by_plain_name.get(subject.strip().removeprefix("the outcome "))
        if test is None:
            return {}
        return {test: Naming(test, 1.0, 1.0, is_full=True)}

    # By role

    def _by_role(self, claim: Claim) -> dict[int, Naming]:
        """The words "the primary outcome" name the only primary test, and "all three hypotheses" name them all."""
        text = (claim.wording or "").lower()
        is_of_one_result = claim.printed.keys() - {"estimate"}
        if not is_of_one_result and (phrase := _ALL_OF_THEM.search(text)):
            return self._all_of_them(text, phrase)
        if _THE_PRIMARY.search(text):
            return self._the_primary(claim)
        return {}

    def _the_primary(self, claim: Claim) -> dict[int, Naming]:
        primary_tests = self._tests_with_roles([Role.PRIMARY])
        if len(primary_tests) != 1:
            return {}
        (test,) = primary_tests
        if claim.role != Role.PRIMARY:
            return {test: Naming(test, 1.0, 1.0, is_full=True)}
        # The claim says what the primary outcome is, which only its numbers can confirm.
        if claim.printed:
            return {test: Naming(test, _SHARE_OF_A_ROLE, 1.0)}
        return {}

    def _all_of_them(self, text: str, phrase: re.Match[str]) -> dict[int, Naming]:
        """They are named in full if the count is right or, with no count, if no other word narrows them."""
        stated_roles = []
        if phrase["primary"]:
            stated_roles.append(Role.PRIMARY)
        if phrase["secondary"]:
            stated_roles.append(Role.SECONDARY)
        tests = self._tests_with_roles(stated_roles) or self._tests_with_roles(list(Role))

        count = "2" if phrase[0].startswith("both") else phrase["count"]
        if count:
            is_full = stemming.number_of(count) == len(tests)
        else:
            other_words = self.read(_ALL_OF_THEM.blank(text)).telling
            is_full = other_words <= stemming.read("experiment").telling
        return {test: Naming(test, 1.0, 1.0, is_full=is_full) for test in tests}

    def _tests_with_roles(self, roles: list[Role]) -> list[int]:
        """Of a long family, it gives only the first tests."""
        tests: list[int] = []
        for family, role in zip(self.expected.families, self.expected.roles, strict=False):
            if role in roles:
                tests += family.span[: _MOST_SCORED + 1]
        return tests


def _closeness(naming: Naming) -> tuple[float, float]:
    return naming.share, naming.share_nearby
