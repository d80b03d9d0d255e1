"""A paper's claims against what is expected of it. Of each thing: it agrees, it disagrees, or a question is asked."""

import numpy as np
from msgspec.structs import replace

from ledger.audit.checked import Checked
from ledger.audit.paper import summaries
from ledger.audit.paper.answers import Answered
from ledger.audit.paper.arithmetic import adjustments
from ledger.audit.paper.arithmetic.consistency import Consistency
from ledger.audit.paper.checks import (
    completeness,
    corrections,
    decisions,
    families,
    hashes,
    roles,
    specifications,
    unregistered,
    values,
)
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching import ties
from ledger.audit.paper.promises import reanalysis
from ledger.audit.paper.promises.outcomes import Outcomes
from ledger.decide.hypothetical import Promise
from ledger.decide.outcome import Outcome
from ledger.model.claims import Claims
from ledger.model.dossier import Answers
from ledger.model.verdict import Finding

_OF_A_WHOLE_FAMILY = ("level-changed", "procedure-changed")


@np.errstate(all="ignore")  # NaN is a blank here, and an infinite bound is an open one
def check(claims: Claims, outcome: Outcome, answers: Answers, *, listings: bool) -> Checked:
    """Every way for a paper to be refused or questioned is called from here."""
    expected = Expected(outcome)
    answered = Answered(answers, claims, expected)
    tied = ties.tie(claims, expected, answered)

    has_wrong_value = values.is_wrong(tied)
    has_wrong_decision, of_decisions = decisions.wrong(tied, has_wrong_value)
    consistency = Consistency(
        claims, apart_from=set(tied.claim[np.isin(tied.test, expected.with_other_nulls)].tolist())
    )
    coverage = completeness.check(tied, has_wrong_value)
    findings = [
        *hashes.of_other_ledgers(claims, expected.outcome.state),
        *coverage.findings,
        *families.in_words(tied),
        *families.in_columns(tied),
        *values.mismatches(tied, has_wrong_value),
        *values.under_other_names(tied),
        *values.doubtful_estimates(tied, has_wrong_value),
        *values.unreadable(tied),
        *of_decisions,
        *specifications.changed(tied),
        *corrections.missing(tied, has_wrong_value | has_wrong_decision),
        *roles.switched(tied),
        *roles.regrouped(tied),
        *roles.reordered(tied),
        *unregistered.findings(tied),
        *consistency.findings(may_refuse=False),
        *adjustments.redone(claims, but_for=set(tied.passage[: len(tied.tying.ties)].tolist())),
    ]
    findings = [softened(finding, answered) for finding in _one_for_each_fault(findings)]
    checked = Checked([*findings, *answered.notes()], list(summaries.not_checked(tied)))
    if not listings:
        return checked
    return replace(
        checked, tests=summaries.tests(tied, coverage), claims=summaries.claims(consistency, summaries.ids(tied))
    )


@np.errstate(all="ignore")
def check_alone(claims: Claims, promise: Promise | None, answers: Answers, *, listings: bool) -> Checked:
    """The same road with no ledger. Words alone then find the tests, so that little is sure."""
    expected = Expected(promise.outcome) if promise else None
    answered = Answered(answers, claims, expected)
    consistency = Consistency(claims)
    findings = [
        *consistency.findings(may_refuse=True, is_aside=answered.by_claim[1]),
        *completeness.unread(answered),
        *adjustments.redone(claims),
    ]
    not_checked = list(summaries.pictures(claims))
    tests, ids = [], {}
    if promise and expected:
        outcomes = Outcomes(claims, expected, answered)
        findings += outcomes.findings()
        tests, ids = outcomes.tests(), outcomes.ids()
        if not promise.has_procedures:
            not_checked.append(f"Any correction for multiple tests, since {promise.source} names none.")
        else:
            not_checked += reanalysis.not_checked(promise.outcome.plan)
            findings += reanalysis.findings(outcomes)
    else:
        not_checked.append("Whether the outcomes are the registered ones, since no plan was given.")
    findings = [softened(finding, answered) for finding in _one_for_each_fault(findings)]
    listed = summaries.claims(consistency, ids) if listings else []
    return Checked([*findings, *answered.notes()], not_checked, tests, listed, consistency.counts())


def softened(finding: Finding, answered: Answered) -> Finding:
    """A misreading must never refuse, so what rests only on doubtful glyphs or cells is a question."""
    if finding.severity != "refuses" or not finding.locations or not all(one.is_doubtful for one in finding.locations):
        return finding
    place = finding.locations[0]
    key = answered.keys.of_place(place.file, place.where, "reading")
    message = f"{finding.message} But a sign or a border there was hard to read in the PDF. Does it say this?"
    severity = "note" if answered.is_aside(key, place.file) else "asks"
    return finding.model_copy(update={"code": "unread", "severity": severity, "key": key, "message": message})


def _one_for_each_fault(findings: list[Finding]) -> list[Finding]:
    """A family's changed level or procedure is one fault, however many places state it or follow from it."""
    merged: dict[object, Finding] = {}
    for index, finding in enumerate(findings):
        fault = (finding.code, finding.family) if finding.code in _OF_A_WHOLE_FAMILY else index
        if first := merged.get(fault):
            finding = first.model_copy(
                update={
                    "message": f"{first.message} {finding.message}" if finding.ids else first.message,
                    "ids": list(dict.fromkeys([*first.ids, *finding.ids])),
                    "locations": [*first.locations, *finding.locations],
                }
            )
        merged[fault] = finding
    return list(merged.values())
