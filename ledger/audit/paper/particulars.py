"""Is each result given the time, measure, confidence, sides and margin that were registered for it?"""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np
from msgspec import Struct

from ledger.audit.paper import messages, titles
from ledger.audit.paper.ties import Ties
from ledger.claims import meanings, vocabulary, words
from ledger.decide import directions
from ledger.model import numbers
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
        registered = words.read(self.hypothesis.time or "")
        of_its_name = words.read(self.hypothesis.label or self.hypothesis.id)
        own = self.ties.names.own_words(self.claim).times or self.ties.names.read(self.claim.heading).times
        stated = [days for days in own if days >= titles.SHORTEST_TIME and not of_its_name.has_time(days)]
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
        said = "claims superiority for {}, but it was registered as a test of non-inferiority"
        return (
            _Fault(said, self._covers_no_effect(), "decision-mismatch") if vocabulary.SUPERIOR.search(wording) else None
        )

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
    if not described:
        return
    typeset = ties.claims.typeset
    for row in np.flatnonzero((ties.claim < len(typeset)) & np.isin(ties.test, list(described))).tolist():
        result = _Result(ties, row, typeset[ties.claim[row]], described[ties.test[row]])
        for fault in filter(
            None, (result.time(), result.measure(), result.confidence(), result.sides(), result.kind())
        ):
            yield _finding(ties, row, fault)
    yield from _margins(ties, [each for each in described.values() if each.margin is not None])


def _finding(ties: Ties, row: int, fault: _Fault) -> Finding:
    def describe(row: int) -> str:
        return fault.said.replace("{}", ties.name(row), 1)

    if fault.is_sure and ties.is_sure[row]:
        return ties.finding(fault.code, np.array([row]), describe, messages.AS_REGISTERED)
    ask = "Is this said of that registered test? If so, it must be described as registered."
    return ties.question("match-unsure", np.array([row]), lambda row: f"seems to say this: it {describe(row)}", ask)


def _margins(ties: Ties, with_margins: list[Hypothesis]) -> Iterator[Finding]:
    """A paper that states a registered margin may give it again in other units."""
    stated = [statement for statement in ties.claims.statements if statement.kind == "margin"]
    margins = np.abs([each for one in with_margins for each in np.ravel([one.margin])]).astype(float)
    forms = np.concatenate([margins, 1 / margins, np.abs(1 - margins)])
    forms = np.concatenate([forms, 100 * forms, forms / 100])
    if not with_margins or any(
        (np.abs(forms - float(one.value)) <= np.minimum(numbers.last_digit(one.value) / 2, forms / 50)).any()
        for one in stated
    ):
        return
    for statement in stated[:1]:
        subject = messages.subject(statement.location, ties.claims.passages[statement.passage])
        registered = " and ".join(dict.fromkeys(f"{margin:g}" for margin in margins))
        yield Finding(
            code="value-mismatch",
            ids=[each.id for each in with_margins],
            locations=[statement.location],
            message=f"{subject} gives the margin as {statement.value}, where the plan has {registered}. "
            + messages.AS_REGISTERED,
        )
