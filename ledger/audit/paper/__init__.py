"""A paper's claims against what is expected of it. Of each thing: it agrees, it disagrees, or a question is asked."""

from dataclasses import dataclass, field

import numpy as np

from ledger.audit.paper import (
    completeness,
    corrections,
    decisions,
    families,
    hashes,
    listing,
    roles,
    ties,
    unplaced,
    values,
)
from ledger.audit.paper.answers import Answered
from ledger.audit.paper.expected import Expected
from ledger.model.claims import Claims
from ledger.model.evidence import Answers
from ledger.model.verdict import ClaimSummary, Finding, TestSummary

_OF_A_WHOLE_FAMILY = ("level-changed", "procedure-changed")


@dataclass(frozen=True)
class Checked:
    findings: list[Finding] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    tests: list[TestSummary] = field(default_factory=list)
    claims: list[ClaimSummary] = field(default_factory=list)


@np.errstate(all="ignore")  # NaN is a blank here, and an infinite bound is an open one
def check(claims: Claims, expected: Expected, answers: Answers) -> Checked:
    """Every way for a paper to be refused or questioned is called from here."""
    answered = Answered(answers, claims, expected)
    tied = ties.tie(claims, expected, answered)

    has_wrong_value = values.is_wrong(tied)
    has_wrong_decision, of_decisions = decisions.wrong(tied, has_wrong_value)
    coverage = completeness.check(tied, has_wrong_value)
    findings = [
        *hashes.of_other_ledgers(claims, expected.outcome.standing),
        *coverage.findings,
        *families.in_words(tied),
        *families.in_columns(tied),
        *values.mismatches(tied, has_wrong_value),
        *values.under_other_names(tied),
        *values.doubtful_estimates(tied, has_wrong_value),
        *values.unreadable(tied),
        *of_decisions,
        *corrections.missing(tied, has_wrong_value | has_wrong_decision),
        *roles.switched(tied),
        *roles.regrouped(tied),
        *roles.reordered(tied),
        *unplaced.findings(tied),
    ]
    return Checked(
        [*_one_for_each_fault(findings), *answered.notes()],
        list(listing.not_checked(tied)),
        listing.tests(tied, coverage),
        listing.claims(tied),
    )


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
