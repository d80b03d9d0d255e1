"""With a plan and no ledger: is each registered outcome in the paper, in its role and at its time?"""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ledger.audit.paper import messages, outcome_titles
from ledger.audit.paper.answers import Answered
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching import exact_rows
from ledger.audit.paper.promises import sightings
from ledger.audit.paper.promises.sightings import Search, Sighting, Status
from ledger.claims import meanings, stemming, vocabulary
from ledger.grammar import count, some
from ledger.model.claims import AnalysisKind, Claim, Claims, Mention, Role
from ledger.model.manuscript import Location
from ledger.model.verdict import MOST_IDS, MOST_LISTED, MOST_LOCATIONS, Code, Finding, Question, TestSummary
from ledger.patterns import pattern
from ledger.procedures.core import Ints

_MOST_BY_WORDS = 500  # a longer list is of genes or the like, which a paper calls by their ids
_MOST_PLACES = 5
_MOST_TIMES = 3  # a sentence with more lists visits, and says nothing of when this outcome was taken
_SEVERAL_PRIMARIES = pattern(r"primary (?:outcome|end ?point)s were (.*)")
_A_RANGE_OF_VALUES = pattern(r"\([^()]{0,60}\b(?:CI|IQR|range)\b[^()]{0,80}\)")  # (95% CI, 4-10 months)
_SURE = 0.95  # of a name


def _items(claim: Claim) -> list[Claim]:
    """Each of "the co-primary outcomes were the pain score and the walking distance"."""
    listed = _SEVERAL_PRIMARIES.search(claim.wording or "")
    items = re.split(r",? and the |; ", listed[1]) if listed else []
    return [replace(claim, wording=item) for item in items if stemming.names_something(item)] or [claim]


class Outcomes(Struct, frozen=True, dict=True):
    claims: Claims
    expected: Expected
    answered: Answered

    @cached_property
    def _search(self) -> Search:
        labels: dict[int, list[str]] = {}
        for test, hypothesis in list(self.expected.hypotheses.items())[:_MOST_BY_WORDS]:
            labels[test] = [
                outcome_titles.with_time(hypothesis.label or hypothesis.claim or hypothesis.id, hypothesis.time)
            ]
        for wording, test in self.answered.wordings().items():
            labels.setdefault(test, [wording]).append(wording)
        return Search(self.claims, labels)

    @cached_property
    def _sightings(self) -> dict[int, list[Sighting]]:
        return {test: self._search.of_test(test) for test in self._search.labels}

    def _registered_role(self, test: int) -> Role:
        return Role(self.expected.roles[self.expected.frame["family"][test]])

    def _naming(self, claim: Claim, test: int) -> Sighting:
        wording = " ; ".join(filter(None, [claim.heading, claim.id, claim.label, claim.wording, claim.other_name]))
        mention = Mention(claim.passage, claim.start, claim.stop, "", wording, claim.context or "", Role(claim.role))
        return self._search.of_words(test, mention)

    @cached_property
    def about(self) -> Ints:
        """By claim: the one test that the checker gives it or that it surely names, or else -1."""
        answer, is_aside = self.answered.by_claim
        about = exact_rows.by_name(self.claims, self.expected).tests.copy()
        for index, named in self._surely_named.items():
            if about[index] < 0 and len(named) == 1:
                about[index] = named[0]
        return np.where(answer >= 0, answer, np.where(is_aside, -1, about))

    @cached_property
    def _surely_named(self) -> dict[int, list[int]]:
        """By claim. A list of outcomes names several."""
        named = {}
        for index, claim in enumerate(self.claims.typeset):
            if claim.analysis != AnalysisKind.ASIDE and (claim.printed or claim.role or claim.says):
                candidates = self._candidates.get((claim.passage, claim.start), [])
                named[index] = [test for test in candidates if self._is_sure(claim, test)]
        return named

    def _tests_of(self, index: int) -> list[int]:
        if self.about[index] >= 0 or self.answered.by_claim[1][index]:
            return [int(self.about[index])] if self.about[index] >= 0 else []
        return self._surely_named.get(index, [])

    @cached_property
    def _other_roles(self) -> dict[int, int]:
        """By test: the first claim that gives it another role than the registered one."""
        claims: dict[int, int] = {}
        for index, claim in enumerate(self.claims.typeset):
            for test in self._tests_of(index) if claim.role else []:
                if self._is_switched(claim, test):
                    claims.setdefault(test, index)
        return claims

    @cached_property
    def _candidates(self) -> dict[tuple[int, int], list[int]]:
        """By sentence or row."""
        candidates: dict[tuple[int, int], list[int]] = {}
        for test, of_test in self._sightings.items():
            for sighting in of_test:
                candidates.setdefault((sighting.mention.passage, sighting.mention.start), []).append(test)
        return candidates

    def _stems(self, test: int) -> frozenset[str]:
        return frozenset(stem for title in self._search.titles.get(test, []) for name in title.names for stem in name)

    def _is_sure(self, claim: Claim, test: int) -> bool:
        """All of its name is there, with no word beside it that would make another outcome of it."""
        naming, title = self._naming(claim, test), self._search.titles[test][0]
        if naming.share < _SURE or not naming.is_distinct or naming.at_another_time:
            return False
        stems = self._stems(test)
        has_a_twin = any(
            other != test and rest[0].names[:1] == title.names[:1] for other, rest in self._search.titles.items()
        )
        wording = self._search.read(naming.mention.wording)
        is_modified = (
            wording.modifiers_of(stems) - stemming.read(self._search.labels[test][0]).telling
            or (wording.telling - stems) & stemming.read("composite").telling
        )
        return not is_modified and (naming.is_on_time or not has_a_twin)

    @cached_property
    def statuses(self) -> list[Status]:
        frame = self.claims.frame
        has_numbers = frame.select(
            frame[name].is_not_null() for name in ("p", "adjusted", "e", "w", "bf10", "bf01", "estimate")
        )
        is_shown = has_numbers.to_numpy().any(axis=1) & (frame["analysis"].to_numpy() != AnalysisKind.ASIDE)
        shown = np.isin(np.arange(self.expected.registered), [*self.about[is_shown], *self.answered.shown])
        statuses: list[Status] = ["reported" if is_there else "not found" for is_there in shown.tolist()]
        primaries = [test for test in self._sightings if self._registered_role(test) == Role.PRIMARY]
        for test, of_test in self._sightings.items():
            if not shown[test]:
                title, is_alone = self._search.titles[test][0], primaries == [test]
                statuses[test] = sightings.status(of_test, title, stands_for_primary=is_alone, claims=self.claims)
        if any(one.may_hold_results for _, one in self.claims.unread):
            return ["unsure" if status == "not found" else status for status in statuses]
        return statuses

    def _best(self, test: int) -> list[Sighting]:
        """The places that a checker should look at first."""
        of_test = self._sightings.get(test, [])
        if self.statuses[test] == "not found":
            return [one for one in of_test if one.names_it][:_MOST_PLACES]
        return ([one for one in of_test if one.names_it and one.is_a_result] or of_test)[:_MOST_PLACES]

    def _locate(self, mention: Mention) -> Location:
        return self.claims.passages[mention.passage].locate(mention.start, mention.stop, mention.quote)

    def ids(self) -> dict[int, str]:
        """By claim."""
        claims = np.flatnonzero(self.about[: len(self.claims.typeset) + MOST_LISTED] >= 0)
        return dict(zip(claims.tolist(), self.expected.ids(self.about[claims]), strict=True))

    def tests(self) -> list[TestSummary]:
        claims_of: dict[int, list[int]] = {}
        for index in np.flatnonzero((self.about >= 0) & (self.about < MOST_LISTED)).tolist():
            claims_of.setdefault(int(self.about[index]), []).append(index)
        rows = self.expected.frame.head(min(self.expected.registered, MOST_LISTED)).select("id", "label", "family")
        return [
            self._summary(test, id_, label, family, claims_of.get(test, []))
            for test, (id_, label, family) in enumerate(rows.rows())
        ]

    def _summary(self, test: int, id_: str, label: str | None, family: int, claims: list[int]) -> TestSummary:
        best = self._best(test)
        with_p = [index for index in claims if self.claims.frame["p"][index] is not None]
        tied = (with_p or ([] if best else claims))[:_MOST_PLACES]
        locations = [
            *self.claims.locate(tied),
            *(self._locate(one.mention) for one in best),
        ]
        role = self._registered_role(test) if self._has_its_role(test) else None
        if not role and test in self._other_roles:
            role = Role(self.claims.typeset[self._other_roles[test]].role)
        timed = [one for one in best if one.is_on_time] or best[:1]
        wordings = [_A_RANGE_OF_VALUES.sub("", one.mention.wording) for one in timed[:1] if one.is_a_result]
        times = [time for wording in wordings for time in stemming.times_in(wording)]
        return TestSummary(
            id=id_,
            label=label or (self._search.labels[test][0] if test in self._search.labels else None),
            family=self.expected.families[family].family.id,
            p=self.claims.frame["p"][with_p[0]] if with_p else None,
            adjusted=None,
            decision=None,
            status=self.statuses[test],
            role=role.name.lower() if role else None,
            time=", ".join(dict.fromkeys(times)) if 0 < len(set(times)) <= _MOST_TIMES else None,
            locations=list(dict.fromkeys(locations)),
        )

    def findings(self) -> Iterator[Finding]:
        yield from self._switched()
        yield from self._unregistered_primaries()
        for status in ("not found", "unsure"):
            tests = [test for test, own in enumerate(self.statuses) if own == status][:MOST_IDS]
            ids = self.expected.ids(tests)
            if open_ := [test for test, id_ in zip(tests, ids, strict=True) if not self.answered.is_aside(id_, "")]:
                yield self._not_found(open_) if status == "not found" else self._unsure(open_)

    def _question(self, code: Code, tests: list[int], message: str) -> Finding:
        """Each outcome is a part, whose key is its id."""
        ids = self.expected.ids(tests)
        places = [[self._locate(one.mention) for one in self._best(test)[:1]] for test in tests]
        quotes = ["".join(f"{messages.place(one)}: {one.quote}" for one in of_test) for of_test in places]
        parts = [Question(key=id_, quote=quote, candidates=[id_]) for id_, quote in zip(ids, quotes, strict=True)]
        locations = [one for of_test in places for one in of_test] or [Location(self.claims.files[0], "")]
        return Finding(
            code=code,
            severity="asks",
            ids=ids,
            key=ids[0],
            candidates=ids,
            parts=parts,
            locations=locations[:MOST_LOCATIONS],
            message=message,
        )

    def _called(self, test: int) -> str:
        label = self._search.labels[test][0] if test in self._search.labels else None
        return f"'{outcome_titles.split(label)[0]}'" if label else self.expected.name(test)

    def _not_found(self, tests: list[int]) -> Finding:
        total = self.statuses.count("not found") if len(tests) == MOST_IDS else len(tests)
        names = some(map(self._called, tests[:20]), total, most=20, separator="; ")
        message = (
            f"No result was found for {count(total, 'registered outcome')}: {names}. Is each reported under another "
            "name, in a figure or in a supplement? If not, the paper should give it, or say why it does not."
        )
        return self._question("test-omitted", tests, message)

    def _unsure(self, tests: list[int]) -> Finding:
        doubts = [f"{self._called(test)} ({self._doubt(test)})" for test in tests[:20]]
        message = (
            f"It is not clear that the paper reports {some(doubts, len(tests), most=20, separator='; ')}. "
            "Where is each given, as it was registered?"
        )
        return self._question("match-unsure", tests, message)

    def _doubt(self, test: int) -> str:
        if not (best := self._best(test)):
            return "it may be in the part that could not be read"
        where = self._locate(best[0].mention).where
        if best[0].names_it and best[0].at_another_time:
            registered = outcome_titles.split(self._search.labels[test][0])[1] or "another time"
            return f"registered for {registered}, but {where} has {some(stemming.times_in(best[0].mention.wording))}"
        return f"{where} names it, with no values" if best[0].names_it else f"{where} has something like it"

    def _switched(self) -> Iterator[Finding]:
        """It is sure only where the paper never gives the outcome its registered role, and the time is the same."""
        for test, index in self._other_roles.items():
            claim = self.claims.typeset[index]
            registered = self._registered_role(test)
            location = self.claims.locate([index])[0]
            said = (
                f"{messages.subject(location, self.claims.passage_of(index))} calls {self._called(test)} "
                f"{Role(claim.role).name.lower()}, but it was registered as {registered.name.lower()}."
            )
            finding = Finding(code="family-changed", ids=self.expected.ids([test]), locations=[location], message=said)
            if self._has_only_that_role(claim, test):
                remedy = "Give it its registered role, or say that it was changed, when and why."
                yield finding.model_copy(update={"message": f"{said} {remedy}"})
            else:
                key, message = self.answered.keys.of_claim(index), f"{said} Is that the registered outcome?"
                as_a_question = {"code": "match-unsure", "severity": "asks", "key": key, "candidates": finding.ids}
                yield finding.model_copy(update=as_a_question | {"message": message})

    def _is_switched(self, claim: Claim, test: int) -> bool:
        registered = self._registered_role(test)
        is_another_analysis = claim.role == Role.EXPLORATORY and bool(claim.printed) and self._has_its_role(test)
        if not claim.role or not registered or claim.role == registered or is_another_analysis:
            return False
        in_that_role = (other for other in self._search.labels if self._registered_role(other) == claim.role)
        stems = self._stems(test)
        namings = (
            self._naming(replace(claim, context=""), other) for other in in_that_role if stems & self._stems(other)
        )
        return not any(naming.names_it and not naming.at_another_time for naming in namings)

    def _has_its_role(self, test: int) -> bool:
        role = self._registered_role(test)
        return any(one.names_it and one.mention.role == role for one in self._sightings.get(test, []))

    def _has_only_that_role(self, claim: Claim, test: int) -> bool:
        is_of_a_further_analysis = claim.role == Role.EXPLORATORY and bool(claim.printed)
        return not self._has_its_role(test) and not is_of_a_further_analysis and not self.claims.discloses_changes

    @cached_property
    def unregistered(self) -> list[int]:
        """The claims that call something primary which no registered outcome is much like, or is so at another time."""
        is_aside = self.answered.by_claim[1]
        firsts: dict[frozenset[str], int] = {}
        for index, claim in enumerate(self.claims.typeset):
            is_open = self.about[index] < 0 and not is_aside[index] and claim.analysis <= AnalysisKind.MAIN
            if claim.role != Role.PRIMARY or not is_open or not self._says_what_is_primary(claim):
                continue
            stems = self._search.read(claim.wording or "").telling
            is_new = not any(stems <= earlier or earlier <= stems for earlier in firsts)
            if is_new and not all(map(self._is_like_a_registered_one, _items(claim))):
                firsts[stems] = index
        return list(firsts.values())

    def _is_like_a_registered_one(self, claim: Claim) -> bool:
        """One at another time is asked about already, unless it is also reported at its own."""
        for test in self._search.labels:
            naming = self._naming(claim, test)
            if naming.share >= sightings.HINTED and not (naming.at_another_time and self.statuses[test] == "reported"):
                return True
        return False

    def _says_what_is_primary(self, claim: Claim) -> bool:
        """Under a heading of primary outcomes stand many rows and sentences that are none."""
        passage, wording = self.claims.passages[claim.passage], claim.wording or ""
        if passage.part in ("introduction", "discussion") or not stemming.names_something(wording):
            return False
        if vocabulary.POWER.search(wording.lower()):
            return False
        return "p" in claim.printed if passage.is_table else meanings.defines_a_role(meanings.lowered(wording))

    def _unregistered_primaries(self) -> Iterator[Finding]:
        if not (claims := self.unregistered[:MOST_LOCATIONS]):
            return
        locations = self.claims.locate(claims)
        examples = [
            f"{messages.subject(location, self.claims.passage_of(index))} gives a primary outcome that was not found "
            "among the registered ones, or not at that time."
            for index, location in zip(claims[: messages.MOST_EXAMPLES], locations, strict=False)
        ]
        primaries = [test for test in self._search.labels if self._registered_role(test) == Role.PRIMARY]
        candidates = self.expected.ids(primaries)
        parts = [
            Question(key=self.answered.keys.of_claim(index), quote=location.quote, candidates=candidates)
            for index, location in zip(claims, locations, strict=True)
        ]
        yield Finding(
            code="test-unregistered",
            severity="asks",
            key=parts[0].key,
            candidates=candidates,
            parts=parts,
            locations=locations,
            message=f"{messages.listed(examples, len(claims))} Is it a registered outcome under another name? If not, "
            "the paper should say that it was added or changed, when and why.",
        )
