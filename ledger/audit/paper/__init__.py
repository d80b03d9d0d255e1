"""Every check of a paper. What a paper says either agrees, or is refused, or is asked about."""

import numpy as np

from ledger.audit.paper import summaries
from ledger.audit.paper.answers import AppliedAnswers
from ledger.audit.paper.arithmetic import adjustments, p_values
from ledger.audit.paper.arithmetic.consistency import Consistency
from ledger.audit.paper.checks import (
    completeness,
    corrections,
    decisions,
    family_columns,
    family_statements,
    grouping,
    hashes,
    hierarchies,
    margins,
    roles,
    specifications,
    unread_text,
    unregistered,
    values,
)
from ledger.audit.paper.checks.findings import finalise
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching.ties import tie
from ledger.audit.paper.promises import listing, omissions, reanalysis, switching
from ledger.audit.paper.promises.outcomes import Outcomes
from ledger.audit.paper_audit import PaperAudit
from ledger.decide.hypothetical import Promise
from ledger.decide.outcome import Outcome
from ledger.model.claims import Claims
from ledger.model.dossier import Answers


@np.errstate(all="ignore")  # NaN is a blank here, and an infinite bound is an open one
def check(claims: Claims, outcome: Outcome, answers: Answers, *, listings: bool) -> PaperAudit:
    """Check a paper against a ledger. With `listings`, also list each test and each claim."""
    expected = Expected(outcome)
    applied_answers = AppliedAnswers(answers, claims, expected)
    ties = tie(claims, expected, applied_answers)

    # A fault is reported once: a wrong value is not also a wrong decision, an omission or a missing correction.
    has_wrong_value = values.find_wrong(ties)
    decision_faults = decisions.find_faults(ties, already_reported=has_wrong_value)
    has_a_fault = has_wrong_value | decision_faults.is_refused_or_asked
    coverage = completeness.find_coverage(ties, has_wrong_value)
    consistency = Consistency.of_ties(ties)

    findings = [
        *hashes.check_report_is_of_this_ledger(claims, outcome.state),
        *completeness.check_every_test_is_shown(ties, coverage),
        *family_statements.check_families_are_described_as_registered(ties),
        *family_columns.check_levels_and_procedures_beside_tests(ties),
        *values.check_values_are_the_recorded_ones(ties, has_wrong_value),
        *values.check_labels_go_with_their_ids(ties),
        *values.ask_about_doubtful_estimates(ties, has_wrong_value),
        *values.ask_about_other_statistics(ties, has_wrong_value),
        *values.ask_about_unreadable_cells(ties),
        *decisions.check_decisions_are_the_registered_ones(ties, decision_faults),
        *specifications.check_tests_are_described_as_registered(ties),
        *margins.check_margins_are_the_registered_ones(ties),
        *specifications.check_spending_function_is_the_registered_one(ties),
        *corrections.check_no_unrejected_test_looks_significant(ties, already_reported=has_a_fault),
        *roles.check_tests_keep_their_roles(ties),
        *grouping.check_tests_keep_their_families(ties),
        *hierarchies.check_tests_keep_their_order(ties),
        *unregistered.check_other_results_are_labelled(ties),
        *p_values.note_disagreements_with_statistics(consistency),
        *adjustments.note_corrections_of_other_tables(ties),
    ]
    findings = finalise(findings, applied_answers)

    not_checked = list(summaries.not_checked(ties))
    if not listings:
        return PaperAudit(findings, not_checked)
    listed_tests, listed_claims = summaries.tests_and_claims(ties, coverage, consistency)
    return PaperAudit(findings, not_checked, listed_tests, listed_claims)


@np.errstate(all="ignore")
def check_alone(claims: Claims, promise: Promise | None, answers: Answers, *, listings: bool) -> PaperAudit:
    """Check a paper that has no ledger: against itself, and against a plan or a registry's record if one is given.

    Only words can then find the tests, so most findings are questions.
    """
    expected = Expected(promise.outcome) if promise else None
    applied_answers = AppliedAnswers(answers, claims, expected)
    consistency = Consistency(claims)
    outcomes = Outcomes(claims, expected, applied_answers) if expected else None

    findings = [
        *p_values.check_p_values_follow_from_statistics(consistency, applied_answers),
        *unread_text.ask_whether_it_holds_results(applied_answers),
        *adjustments.note_corrections_of_tables(claims),
    ]
    if promise and outcomes:
        findings += [
            *switching.check_outcomes_keep_their_roles(outcomes),
            *switching.check_primary_outcomes_are_registered(outcomes),
            *omissions.check_every_outcome_is_reported(outcomes),
            *reanalysis.check_conclusions_survive_the_procedure(outcomes, promise),
        ]
    findings = finalise(findings, applied_answers)

    not_checked = [*summaries.pictures(claims), *reanalysis.not_checked(promise)]
    listed_tests = listing.tests(outcomes) if outcomes else []
    id_by_claim = listing.ids(outcomes) if outcomes else {}
    listed_claims = summaries.claims(consistency, id_by_claim) if listings else []
    return PaperAudit(findings, not_checked, listed_tests, listed_claims, consistency.counts())
