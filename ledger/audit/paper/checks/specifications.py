"""Is each result given the time, look, measure, confidence, sides and kind that were registered for it?"""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np
from msgspec import Struct

from ledger.audit.paper import messages, outcome_titles
from ledger.audit.paper.checks import margins
from ledger.audit.paper.matching.ties import Ties
from ledger.claims import meanings, statements, stemming, vocabulary
from ledger.decide import directions, stages
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.model.claims import WINS, Claim, Measure
from ledger.model.plan import Hypothesis
from ledger.model.verdict import Code, Finding

_SPECIFIC = (Measure.DIFFERENCE, Measure.HAZARD_RATIO, Measure.ODDS_RATIO, Measure.RISK_RATIO)
_SIDES = {1: "one-sided", 2: "two-sided"}


class _Fault(Struct, frozen=True):
    said: str
    """Ends a sentence, with {} for the test's name."""
    is_sure: bool = True
    code: Code = "value-mismatch"


class _Result(Struct, frozen=True):
    """One tie."""

    ties: Ties
    row: int
    claim: Claim
    hypothesis: Hypothesis

    def has_the_recorded(self, name: str) -> bool:
        """On the recorded scale, to the digits printed."""
        text, recorded = self.claim.printed.get(name, "ns"), self.ties.comparison.recorded[name][self.row]
        is_a_number = text[0] not in "<>n" and recorded is not None
        return is_a_number and abs(float(text) - recorded) <= numbers.last_digit(text) * 0.51

    def time(self) -> _Fault | None:
        registered = stemming.read(self.hypothesis.time or "")
        of_its_name = stemming.read(self.hypothesis.label or self.hypothesis.id)
        own = self.ties.names.own_words(self.claim).times or self.ties.names.read(self.claim.heading).times
        stated = [days for days in own if days >= outcome_titles.SHORTEST_TIME and not of_its_name.has_time(days)]
        if not (registered.times and stated and self.claim.printed) or any(map(registered.has_time, own)):
            return None
        said = f"gives the result of {{}} for another time than the registered one, {self.hypothesis.time}"
        return _Fault(said, is_sure=bool(self.ties.in_table[self.row]))

    def measure(self) -> _Fault | None:
        registered, stated = meanings.measure(self.hypothesis.measure or ""), Measure(self.claim.measure)
        if registered == stated or not {registered, stated} <= {*_SPECIFIC} or not self.has_the_recorded("estimate"):
            return None
        named = stated.name.lower().replace("_", " ")
        return _Fault(f"calls the estimate of {{}} a {named}, but it was registered as a {self.hypothesis.measure}")

    def confidence(self) -> _Fault | None:
        stated, registered = self.claim.confidence, 100 * (self.hypothesis.confidence or 0)
        if not (stated and registered and self.has_the_recorded("lower") and self.has_the_recorded("upper")):
            return None
        is_its_one_sided_equal = self.claim.sides == 1 and abs(2 * stated - 100 - registered) < 0.1
        lower, upper = self.claim.printed["lower"], self.claim.printed["upper"]
        z_stated, z_registered = (
            NormalDist().inv_cdf(0.5 + min(level, 99.999) / 200) for level in (stated, registered)
        )
        shift = abs(z_stated / z_registered - 1) * abs(float(upper) - float(lower)) / 2
        if is_its_one_sided_equal or shift <= numbers.last_digit(lower):
            return None
        return _Fault(
            f"calls the interval of {{}} a {stated:g}% one, but it is the registered {registered:g}% interval"
        )

    def sides(self) -> _Fault | None:
        stated, registered = self.claim.sides, self.hypothesis.sides
        if not stated or registered in (None, stated) or not self.has_the_recorded("p"):
            return None
        p, last_digit = float(self.claim.printed["p"]), numbers.last_digit(self.claim.printed["p"])
        if p < 2 * last_digit:  # its half or double may round to the same
            return None
        said = f"calls the p-value of {{}} {_SIDES[stated]}, but it is that of the registered {_SIDES[3 - stated]} test"
        return _Fault(said, is_sure=meanings.sides(meanings.lowered(self.claim.quote or "")) == stated)

    def kind(self) -> _Fault | None:
        wording = meanings.lowered(self.claim.wording or "")
        if vocabulary.NEGATION.search(wording):
            return None
        is_rejected = self.ties.comparison.rejected[self.row]
        if self.hypothesis.kind == "equivalence" and not is_rejected and vocabulary.EQUIVALENT.search(wording):
            said = (
                f"claims equivalence for {{}}, but {self.ties.expected.decision_with_reason(self.ties.test[self.row])}"
            )
            return _Fault(said, code="decision-mismatch")
        if self.hypothesis.kind != "non-inferiority" or self.claim.says not in WINS:
            return None
        if not vocabulary.SUPERIOR.search(wording):
            return None
        said = "claims superiority for {}, but it was registered as a test of non-inferiority"
        return _Fault(said, self._covers_no_effect(), "decision-mismatch")

    def look(self) -> _Fault | None:
        family = self.ties.expected.family_of(int(self.ties.test[self.row]))
        if self.claim.interim < 1 or not family or not family.schedule.is_sequential:
            return None
        if not self.has_the_recorded("p") or self.claim.interim in self._looks_with_its_p(family):
            return None
        return _Fault(f"gives {{}} at interim analysis {self.claim.interim} the p-value of another look", is_sure=False)

    def _looks_with_its_p(self, family: FamilyOutcome) -> list[int]:
        index, text = self.ties.test[self.row] - family.span.start, self.claim.printed["p"]
        by_look = zip(family.schedule.deciding, family.frames, strict=True)
        distances = {look: abs(numbers.floats(frame, "p")[index] - float(text)) for look, frame in by_look}
        return [look for look, distance in distances.items() if distance <= numbers.last_digit(text)]

    def _covers_no_effect(self) -> bool:
        lower, upper = (self.ties.comparison.recorded[name][self.row] for name in ("lower", "upper"))
        no_effect = float(directions.is_of_a_ratio(self.hypothesis))
        return lower is not None and upper is not None and lower <= no_effect <= upper


def changed(ties: Ties) -> Iterator[Finding]:
    described = {
        test: each
        for test, each in ties.expected.hypotheses.items()
        if each.time or each.measure or each.confidence or each.sides or each.kind
    }
    typeset = ties.claims.typeset
    is_of_an_interim = ties.column("interim") > 0 if typeset else False
    rows = np.flatnonzero((ties.claim < len(typeset)) & (np.isin(ties.test, list(described)) | is_of_an_interim))
    for row in rows.tolist():
        hypothesis = described.get(ties.test[row]) or Hypothesis(id="any")
        result = _Result(ties, row, typeset[ties.claim[row]], hypothesis)
        checks = (result.time, result.measure, result.confidence, result.sides, result.kind, result.look)
        yield from (_finding(ties, row, fault) for check in checks if (fault := check()))
    yield from margins.changed(ties)
    yield from _spending(ties)


def _finding(ties: Ties, row: int, fault: _Fault) -> Finding:
    def describe(row: int) -> str:
        return fault.said.replace("{}", ties.name(row), 1)

    if fault.is_sure and ties.is_sure[row]:
        return ties.finding(fault.code, np.array([row]), describe, messages.AS_REGISTERED)
    ask = "Is this said of that registered test? If so, it must be described as registered."
    return ties.question("match-unsure", np.array([row]), lambda row: f"seems to say this: it {describe(row)}", ask)


def _spending(ties: Ties) -> Iterator[Finding]:
    """Boundaries that are given outright, or by Hwang-Shih-DeCani, may fairly go by the name of any function."""
    tracks = [track for family in ties.expected.families for track in family.schedule.tracks]
    registered = {track.spending.name: stages.spending_name(track.spending) for track in tracks}
    stated = [statement for statement in ties.claims.statements if statement.kind == "spending"]
    if not stated or not registered or not registered.keys() <= statements.SPENDING.keys():
        return
    if not any(statement.value in registered for statement in stated):
        subject = messages.subject(stated[0].location, ties.claims.passages[stated[0].passage])
        planned = " and ".join(registered.values())
        message = f"{subject} names other boundaries than the plan's, which are {planned}. {messages.AS_REGISTERED}"
        yield Finding(code="procedure-changed", locations=[stated[0].location], message=message)
