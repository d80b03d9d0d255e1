"""How well some words name each registered test."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from ledger.audit.paper import outcome_titles
from ledger.audit.paper.expected import Expected
from ledger.claims import stemming, vocabulary, wordlists
from ledger.claims.stemming import Wording
from ledger.claims.vocabulary import Phrases
from ledger.decide.family import FamilyOutcome
from ledger.model.claims import AnalysisKind, Claim, Role
from ledger.model.plan import Grid

NAMED = 0.5
"""The share of a name that some words must have, to name it."""
HINTED = 0.25

_FULL = 0.8
_GENERIC_WEIGHT, _NUMBER_WEIGHT, _TIME_WEIGHT, _BRACKETED_WEIGHT = 0.15, 0.7, 0.5, 0.3
_COMMON_WEIGHT = 0.4
_LONG_NAME = 4.0  # a registry's label runs on, and nobody repeats it all
_ONLY_A_HEADING = 0.6
_ONLY_A_ROLE = 0.4
_MODIFIED = 0.7
_MOST_LOOKED_AT = 40
_MOST_KEPT = 8

_BY_ROLE = Phrases(r"primary(?: \w{1,12}){0,2}? (?:outcome|end[- ]?point|metric|composite|hypothesis)")
_ALL_OF_THEM = Phrases(
    # all three of our registered secondary outcomes
    r"(?:all|both|each of|every|none of|neither of)(?: of)?(?: the| our| its)?"
    rf"(?: (?P<count>{vocabulary.COUNT}))?(?: of (?:the|our|its))?(?: (?:{vocabulary.REGISTERED}|ranked|key|main))?"
    rf"(?: (?:(?P<primary>{vocabulary.PRIMARY})|(?P<secondary>{vocabulary.SECONDARY})))? {vocabulary.OUTCOME}",
    rf"(?<!of )(?:our|the)(?: {vocabulary.REGISTERED})? (?:hypotheses|predictions) were(?: all| fully)?",
)
_STATISTICS = ("CI", "SD", "SE", "HR", "OR", "RR", "MD")  # which no label's initials may stand for


class Name(Struct, frozen=True, dict=True):
    """One way that a test is called."""

    test: int
    weights: dict[str, float]
    wording: Wording

    def share_in(self, stems: frozenset[str]) -> float:
        return sum(weight for stem, weight in self.weights.items() if stem in stems)

    @cached_property
    def weight(self) -> float:
        return sum(self.weights.values())


class Naming(Struct, frozen=True):
    test: int
    own: float = 0.0
    """How much of the name is in the claim's own words, from 0 to 1."""
    near: float = 0.0
    """The same, with the words around it."""
    is_full: bool = False
    """They hold the whole name, and no other test's as well."""
    is_exact: bool = False
    """It is a row, and is called that and nothing more."""
    at_another_time: bool = False
    is_outdone: bool = False
    """Another test's name has all the same words, and more."""
    is_shared: bool = False
    """The same words are in another test's name."""
    matched: frozenset[str] = frozenset()

    @property
    def names_it(self) -> bool:
        return self.own >= NAMED and not self.at_another_time and not self.is_outdone


class Names:
    def __init__(
        self, expected: Expected, among: Iterable[int], abbreviations: Mapping[str, str], mapped: Mapping[str, int]
    ) -> None:
        """`among` are the tests that words can find, and `mapped` has the checker's own wordings."""
        self.expected = expected
        self._wordings: dict[tuple[str | None, ...], Wording] = {}
        called = list(_called(expected, list(among)))
        self.abbreviations = _with_those_of_labels(abbreviations, [text for _, text in called])
        called += [(test, wording) for wording, test in mapped.items()]
        self.by_test: dict[int, list[Name]] = {}
        self.by_stem: dict[str, list[Name]] = {}
        self.by_plain_words: dict[str, int] = {}
        """The names such as "Outcome 3", which have no word that tells."""
        for test, text in called:
            name = self._name(test, text)
            if not name.wording.telling:
                self.by_plain_words[text.lower()] = test
            self.by_test.setdefault(test, []).append(name)
            for stem in name.weights:
                if name.wording.telling and not stemming.is_generic(stem):
                    self.by_stem.setdefault(stem, []).append(name)

    def read(self, *texts: str | None) -> Wording:
        if texts not in self._wordings:
            spelled_out = stemming.spelled_out(" ; ".join(filter(None, texts)), self.abbreviations)
            self._wordings[texts] = stemming.read(spelled_out)
        return self._wordings[texts]

    def own_words(self, claim: Claim) -> Wording:
        return self.read(claim.id, claim.label, claim.wording, claim.other_name)

    def _name(self, test: int, text: str) -> Name:
        outside = self.read(re.sub(r"\([^()]*\)", " ", text))
        wording = self.read(text)
        weights = {}
        for stem in set(wording.stems) - {"~"}:
            weight = _weight(stem)
            weights[stem] = weight if stem in outside.stems or not outside.telling else weight * _BRACKETED_WEIGHT
        return Name(test, weights, wording)

    def of_claim(self, claim: Claim, *, is_a_row: bool, also: Iterable[int] = ()) -> dict[int, Naming]:
        """The tests that its words, or those around it, come close to; and `also` these, whatever its words."""
        own = self.own_words(claim)
        heading, context = self.read(claim.heading), self.read(claim.context)
        if is_a_row and claim.analysis == AnalysisKind.FURTHER:  # "Sensitivity analyses of stroke", over "Per protocol"
            heading = self.read(claim.heading, claim.context)
        names = self._looked_up(own, heading, context) + [name for test in also for name in self.by_test.get(test, [])]
        namings = {test: Naming(test) for test in also}
        for name in names:
            naming = _naming(name, own, heading, context, is_a_row=is_a_row)
            if naming.near > 0:
                namings[name.test] = max(namings.get(name.test, naming), naming, key=lambda one: (one.own, one.near))
        likeliest = sorted(namings.values(), key=lambda naming: (naming.own, naming.near), reverse=True)[:_MOST_KEPT]
        namings = {test: naming for test, naming in namings.items() if test in also or naming in likeliest}
        namings = {test: _among_others(naming, likeliest) for test, naming in namings.items()}
        if not is_a_row and not any(naming.names_it for naming in namings.values()):
            namings |= self._by_role(claim) or self._by_subject(claim)
        return namings

    def _by_subject(self, claim: Claim) -> dict[int, Naming]:
        """A name with no word that tells must be the whole subject of a result."""
        text = (claim.wording or "").lower()
        verb = (
            vocabulary.VERB.search(text)
            if self.by_plain_words and (claim.printed or text.startswith("the outcome "))
            else None
        )
        subject = text[: verb.start()].strip().removeprefix("the outcome ") if verb else None
        test = self.by_plain_words.get(subject or "")
        return {} if test is None else {test: Naming(test, 1.0, 1.0, is_full=True)}

    def _looked_up(self, *wordings: Wording) -> list[Name]:
        """By the rarest words first, since a common one may be in thousands of names."""
        names: dict[int, Name] = {}
        for wording in wordings:
            postings = sorted((self.by_stem[stem] for stem in set(wording.stems) if stem in self.by_stem), key=len)
            for posting in postings:
                if len(names) + len(posting) > _MOST_LOOKED_AT and names:
                    break
                names |= {id(name): name for name in posting[:_MOST_LOOKED_AT]}
        return list(names.values())

    def _by_role(self, claim: Claim) -> dict[int, Naming]:
        """The words "the primary outcome" name the only primary test, and "all three hypotheses" name them all."""
        text = (claim.wording or "").lower()
        has_own_result = claim.printed.keys() - {"estimate"}
        if not has_own_result and (phrase := _ALL_OF_THEM.search(text)):
            return self._all_of_them(text, phrase)
        primary = self._with_roles(Role.PRIMARY) if _BY_ROLE.search(text) else []
        if len(primary) != 1:
            return {}
        if claim.role == Role.PRIMARY:  # it says what the primary outcome is, which only its numbers can confirm
            return {primary[0]: Naming(primary[0], _ONLY_A_ROLE, 1.0)} if claim.printed else {}
        return {primary[0]: Naming(primary[0], 1.0, 1.0, is_full=True)}

    def _all_of_them(self, text: str, phrase: re.Match[str]) -> dict[int, Naming]:
        roles = [role for role in (Role.PRIMARY, Role.SECONDARY) if phrase[role.name.lower()]]
        tests = self._with_roles(*roles) or self._with_roles(*Role)
        count = "2" if phrase[0].startswith("both") else phrase["count"]
        if count:
            is_sure = stemming.number_of(count) == len(tests)
        else:
            is_sure = self.read(_ALL_OF_THEM.blank(text)).telling <= stemming.read("experiment").telling
        return {test: Naming(test, 1.0, 1.0, is_full=is_sure) for test in tests}

    def _with_roles(self, *roles: Role) -> list[int]:
        families = zip(self.expected.families, self.expected.roles, strict=False)
        spans = [family.span for family, role in families if role in roles]
        return [test for span in spans for test in span[: _MOST_LOOKED_AT + 1]]

    def order_in(self, text: str, tests: Iterable[int]) -> list[int]:
        """Those of the tests that the text names in full, in the order that it first does so."""
        stems = self.read(text).stems
        positions = {}
        for test in tests:
            for name in self.by_test.get(test, [])[:1]:
                unique = (stem for stem in name.wording.telling if self._is_unique(stem))
                own = [stems.index(stem) for stem in unique if stem in stems]
                if own and name.share_in(frozenset(stems)) >= NAMED * name.weight:
                    positions[test] = min(own)
        return sorted(positions, key=positions.__getitem__)

    def _is_unique(self, stem: str) -> bool:
        return len({name.test for name in self.by_stem[stem]}) == 1


def _weight(stem: str) -> float:
    if stemming.is_generic(stem):
        return _GENERIC_WEIGHT
    if stem[0].isdigit():
        return _NUMBER_WEIGHT
    return _COMMON_WEIGHT if stem in stemming.read(wordlists.COMMON_WORDS).telling else 1.0


def _called(expected: Expected, among: list[int]) -> Iterator[tuple[int, str]]:
    """Beside a label, an id such as "act" or "score" is a shorthand that no paper uses; one such as H1 may be."""
    for test, (id_, label) in zip(among, expected.frame[among].select("id", "label").rows(), strict=True):
        hypothesis = expected.hypotheses.get(test)
        if label:
            yield test, outcome_titles.with_time(label, hypothesis.time if hypothesis else None)
        for short in re.findall(r"\(([A-Z][\w-]*[A-Z][\w-]*)\)\W*$", label or ""):
            yield test, short
        if not label or re.search(r"\d", id_):
            yield test, _with_units_of_time(id_, expected.family_of(test))
        if hypothesis and hypothesis.claim and not label:
            yield test, hypothesis.claim


def _with_units_of_time(id_: str, family: FamilyOutcome | None) -> str:
    """Of a grid with an axis "week", the id "pain/4" is pain at week 4."""
    source = family.family.hypotheses if family else None
    if not isinstance(source, Grid) or id_.count("/") != len(source.grid) - 1:
        return id_
    parts = (
        f"{axis} {value}" if value.isdecimal() and stemming.read(f"{axis} {value}").times else value
        for axis, value in zip(source.grid, id_.split("/"), strict=True)
    )
    return "/".join(parts)


def _with_those_of_labels(abbreviations: Mapping[str, str], labels: list[str]) -> dict[str, str]:
    """A label's initials stand for it, as does a short form in its brackets, unless the paper defines them."""
    own = {}
    for label in labels:
        name, _, rest = label.partition(" (")
        parts = [word for word in re.findall(r"[^\W\d]+", name) if word.lower() not in wordlists.FUNCTION_WORDS]
        initials = "".join(word[0] for word in parts).upper()
        if len(initials) > 1 and initials not in _STATISTICS:
            own[initials] = name
        ends_generically = len(initials) > 3 and stemming.is_generic(stemming.stem(parts[-1].lower()))
        if ends_generically:  # the HIT, of "Headache Impact Test score"
            own[initials[:-1]] = name
        short = rest.removesuffix(")")
        if re.fullmatch(r"(?=.*[A-Z].*[A-Z\d])[\w-]{2,10}", short):
            own[short] = name
        own |= dict(stemming.abbreviations_in(label))
    return own | dict(abbreviations)


def _naming(name: Name, own: Wording, heading: Wording, context: Wording, *, is_a_row: bool) -> Naming:
    stems = frozenset(own.stems + heading.stems)
    times = own.times or heading.times
    wanted_times = name.wording.times
    is_on_time = any(map(Wording((), times).has_time, wanted_times))
    is_near_time = is_on_time or (not times and any(map(context.has_time, wanted_times)))
    matched = frozenset(stem for stem in name.weights if stem in stems and not stemming.is_generic(stem))
    total = name.weight + _TIME_WEIGHT * bool(wanted_times)
    total = min(total, (total * _LONG_NAME) ** 0.5)
    wider = stems | frozenset(context.stems)
    if not total or not name.wording.telling & wider:
        return Naming(name.test)
    share = (name.share_in(stems) + _TIME_WEIGHT * is_on_time) / total if name.wording.telling & stems else 0.0
    near = (name.share_in(wider) + _TIME_WEIGHT * is_near_time) / total
    is_by_heading = bool(own.telling) and not own.telling & name.wording.telling
    is_full = name.share_in(stems) >= _FULL * name.weight and not is_by_heading
    if not is_full and _has_a_word_replaced(name.wording, own, matched):
        share *= _MODIFIED
    has_more = own.telling - name.wording.telling or (times and not is_on_time)
    return Naming(
        name.test,
        own=min(share, 1.0) * (_ONLY_A_HEADING if is_by_heading else 1),
        near=min(near, 1.0),
        is_full=is_full,
        is_exact=is_a_row and is_full and not has_more,
        at_another_time=bool(wanted_times and times and not is_on_time),
        matched=matched | {"@"} if is_on_time else matched,
    )


def _has_a_word_replaced(name: Wording, own: Wording, matched: frozenset[str]) -> bool:
    """As "ablation time" has, against "ablation volume"."""
    return any(
        name.neighbours(stem, side) - matched and own.neighbours(stem, side) - name.telling
        for stem in matched
        for side in (-1, 1)
    )


def _among_others(naming: Naming, others: list[Naming]) -> Naming:
    rivals = [other for other in others if other.test != naming.test and not other.at_another_time]
    is_outdone = any(
        (naming.matched < other.matched and other.own >= naming.own - 0.25)
        or (naming.matched == other.matched and other.own > naming.own + 0.2)
        or (other.is_exact and not naming.is_exact)
        for other in rivals
    )
    twins = [other for other in rivals if naming.matched == other.matched]
    is_alone = naming.is_full and not is_outdone and not any(other.is_full for other in twins)
    return replace(
        naming,
        is_outdone=is_outdone and naming.own > 0,
        is_shared=bool(twins),
        is_full=is_alone,
        is_exact=naming.is_exact and is_alone,
    )
