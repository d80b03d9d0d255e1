"""Is each result given the time, look, measure, confidence, sides and kind that were registered for it?"""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from ledger.audit.paper import messages, outcome_titles
from ledger.audit.paper.checks.findings import hedged
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching import scales
from ledger.audit.paper.matching.ties import Ties
from ledger.claims import meanings, statements, stemming, typography, vocabulary
from ledger.decide import directions, stages
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.model.claims import WINS, Claim, Measure
from ledger.model.plan import Hypothesis
from ledger.model.verdict import Code, Finding

_SPECIFIC_MEASURES = {Measure.DIFFERENCE, Measure.HAZARD_RATIO, Measure.ODDS_RATIO, Measure.RISK_RATIO}
_SIDES = {1: "one-sided", 2: "two-sided"}
_ROUNDING = 0.51  # of the last digit printed: a half, and room for arithmetic
_SAME_CONFIDENCE = 0.1  # percentage points
_GREATEST_CONFIDENCE = 99.999  # per cent; 100 has no quantile


class _Misdescription(Struct, frozen=True):
    description: str
    """It ends a sentence whose subject is the claim."""
    is_sure: bool = True
    code: Code = "value-mismatch"


class _TiedClaim(Struct, frozen=True):
    """One tie, of a claim that a person wrote."""

    ties: Ties
    row: int
    claim: Claim
    test: int

    @property
    def name(self) -> str:
        return self.ties.name(self.row)

    def recorded(self, quantity: str) -> float | None:
        value: float | None = self.ties.comparison.recorded[quantity][self.row]
        return value

    def prints_the_recorded(self, quantity: str) -> bool:
        """Say whether the claim prints the recorded number itself: on no other scale, and not as a bound."""
        printed = self.claim.printed.get(quantity)
        recorded = self.recorded(quantity)
        if printed is None or not numbers.is_plain(printed) or recorded is None:
            return False
        return abs(float(printed) - recorded) <= numbers.last_digit(printed) * _ROUNDING


def check_tests_are_described_as_registered(ties: Ties) -> Iterator[Finding]:
    """A recorded result must not be passed off as that of another time, measure, interval, test or look."""
    described = _described_hypotheses(ties.expected)
    written_ties = len(ties.matches.ties)  # they come before those of long tables, which have no words
    for row, test in enumerate(ties.test[:written_ties].tolist()):
        claim = ties.claims.typeset[ties.claim[row]]
        if test not in described and claim.interim < 1:
            continue
        tied = _TiedClaim(ties, row, claim, test)
        faults = []
        if hypothesis := described.get(test):
            faults += [
                _another_time(tied, hypothesis),
                _another_measure(tied, hypothesis),
                _another_confidence(tied, hypothesis),
                _other_sides(tied, hypothesis),
                _another_kind(tied, hypothesis),
            ]
        faults.append(_another_look(tied))
        for fault in filter(None, faults):
            yield _finding(tied, fault)


def _described_hypotheses(expected: Expected) -> dict[int, Hypothesis]:
    """Give them by test. One-sided looks or options make a test one-sided; two sides there may be only the default."""
    described = {}
    for test, hypothesis in expected.hypotheses.items():
        if test in expected.one_sided:
            described[test] = hypothesis.model_copy(update={"sides": 1})
        elif _is_described(hypothesis):
            described[test] = hypothesis
    return described


def _is_described(hypothesis: Hypothesis) -> bool:
    return bool(hypothesis.time or hypothesis.measure or hypothesis.confidence or hypothesis.sides or hypothesis.kind)


def _another_time(tied: _TiedClaim, hypothesis: Hypothesis) -> _Misdescription | None:
    registered = stemming.read(hypothesis.time or "")
    if not registered.times or not tied.claim.printed:
        return None
    names = tied.ties.names
    stated_times = names.own_words(tied.claim).times or names.read(tied.claim.heading).times
    if any(map(registered.has_time, stated_times)):
        return None
    label = stemming.read(hypothesis.label or hypothesis.id)  # the time in "30-day mortality" is a part of its name
    if not any(days >= outcome_titles.SHORTEST_TIME and not label.has_time(days) for days in stated_times):
        return None
    description = f"gives the result of {tied.name} for another time than the registered one, {hypothesis.time}"
    return _Misdescription(description, is_sure=bool(tied.ties.in_table[tied.row]))


def _another_measure(tied: _TiedClaim, hypothesis: Hypothesis) -> _Misdescription | None:
    registered = meanings.measure(hypothesis.measure or "")
    stated = Measure(tied.claim.measure)
    are_both_specific = {registered, stated} <= _SPECIFIC_MEASURES
    if registered == stated or not are_both_specific or not tied.prints_the_recorded("estimate"):
        return None
    called = stated.name.lower().replace("_", " ")
    return _Misdescription(
        f"calls the estimate of {tied.name} a {called}, but it was registered as a {hypothesis.measure}"
    )


def _another_confidence(tied: _TiedClaim, hypothesis: Hypothesis) -> _Misdescription | None:
    stated = tied.claim.confidence
    if not stated or not hypothesis.confidence:
        return None
    if not (tied.prints_the_recorded("lower") and tied.prints_the_recorded("upper")):
        return None
    registered = 100 * hypothesis.confidence
    as_two_sided = 2 * stated - 100  # a one-sided 97.5% bound is an end of a 95% interval
    if tied.claim.sides == 1 and abs(as_two_sided - registered) < _SAME_CONFIDENCE:
        return None

    lower = tied.claim.printed["lower"]
    width = abs(float(tied.claim.printed["upper"]) - float(lower))
    widening = scales.widening_between(min(registered, _GREATEST_CONFIDENCE), min(stated, _GREATEST_CONFIDENCE))
    shift_of_each_end = abs(widening - 1) * width / 2
    if shift_of_each_end <= numbers.last_digit(lower):
        return None
    return _Misdescription(
        f"calls the interval of {tied.name} a {stated:g}% one, but it is the registered {registered:g}% interval"
    )


def _other_sides(tied: _TiedClaim, hypothesis: Hypothesis) -> _Misdescription | None:
    stated = tied.claim.sides
    registered = hypothesis.sides
    if not stated or registered is None or registered == stated or not tied.prints_the_recorded("p"):
        return None
    printed_p = tied.claim.printed["p"]
    if float(printed_p) < 2 * numbers.last_digit(printed_p):  # its half or double may round to the same
        return None
    description = (
        f"calls the p-value of {tied.name} {_SIDES[stated]}, but it is that of the registered {_SIDES[registered]} test"
    )
    sides_in_its_words = meanings.sides(typography.lowered(tied.claim.quote or ""))
    return _Misdescription(description, is_sure=sides_in_its_words == stated)


def _another_kind(tied: _TiedClaim, hypothesis: Hypothesis) -> _Misdescription | None:
    wording = typography.lowered(tied.claim.wording or "")
    if vocabulary.NEGATION.search(wording):
        return None
    is_rejected = tied.ties.comparison.rejected[tied.row]
    if hypothesis.kind == "equivalence" and not is_rejected and vocabulary.EQUIVALENT.search(wording):
        truth = tied.ties.expected.decision_with_reason(tied.test)
        return _Misdescription(f"claims equivalence for {tied.name}, but {truth}", code="decision-mismatch")
    if hypothesis.kind == "non-inferiority" and tied.claim.says in WINS and vocabulary.SUPERIOR.search(wording):
        description = f"claims superiority for {tied.name}, but it was registered as a test of non-inferiority"
        return _Misdescription(description, is_sure=_covers_no_effect(tied, hypothesis), code="decision-mismatch")
    return None


def _covers_no_effect(tied: _TiedClaim, hypothesis: Hypothesis) -> bool:
    lower = tied.recorded("lower")
    upper = tied.recorded("upper")
    no_effect = 1 if directions.is_of_a_ratio(hypothesis) else 0
    return lower is not None and upper is not None and lower <= no_effect <= upper


def _another_look(tied: _TiedClaim) -> _Misdescription | None:
    stated_look = tied.claim.interim
    if stated_look < 1:  # it speaks of no interim analysis, or does not say which
        return None
    family = tied.ties.expected.family_of(tied.test)
    if not family or not family.schedule.is_sequential:
        return None
    if not tied.prints_the_recorded("p") or stated_look in _looks_with_its_p(tied, family):
        return None
    description = f"gives {tied.name} at interim analysis {stated_look} the p-value of another look"
    return _Misdescription(description, is_sure=False)


def _looks_with_its_p(tied: _TiedClaim, family: FamilyOutcome) -> Iterator[int]:
    member = tied.test - family.span.start
    printed_p = tied.claim.printed["p"]
    for look, values in zip(family.schedule.deciding, family.frames, strict=True):
        recorded_p = numbers.floats(values, "p")[member]
        if abs(recorded_p - float(printed_p)) <= numbers.last_digit(printed_p):
            yield look


def _finding(tied: _TiedClaim, fault: _Misdescription) -> Finding:
    def describe(_row: int) -> str:
        return fault.description

    rows = np.array([tied.row])
    if fault.is_sure and tied.ties.is_sure[tied.row]:
        return tied.ties.finding(fault.code, rows, describe, messages.AS_REGISTERED)
    ask = "Is this said of that registered test? If so, it must be described as registered."
    return tied.ties.question("match-unsure", rows, hedged(describe), ask)


def check_spending_function_is_the_registered_one(ties: Ties) -> Iterator[Finding]:
    """A paper that names the boundaries of its interim looks must name the registered ones."""
    stated = [statement for statement in ties.claims.statements if statement.kind == "spending"]
    registered = _spending_functions(ties.expected.families)
    if not stated or not registered:
        return
    if not registered.keys() <= statements.SPENDING.keys():
        return  # boundaries that are given outright, or by Hwang-Shih-DeCani, may fairly go by any function's name
    if any(statement.value in registered for statement in stated):
        return
    first = stated[0]
    subject = messages.subject(first.location, ties.claims.passages[first.passage])
    planned = " and ".join(registered.values())
    message = f"{subject} names other boundaries than the plan's, which are {planned}. {messages.AS_REGISTERED}"
    yield Finding(code="procedure-changed", locations=[first.location], message=message)


def _spending_functions(families: list[FamilyOutcome]) -> dict[str, str]:
    """Map each one's name in the plan to its name in a message."""
    functions: dict[str, str] = {}
    for family in families:
        for track in family.schedule.tracks:
            functions[track.spending.name] = stages.spending_name(track.spending)
    return functions
