"""With a plan and no ledger: the paper's own p-values, put through the registered procedure."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ledger.audit.paper.answers import AppliedAnswers
from ledger.audit.paper.arithmetic import recomputing
from ledger.audit.paper.checks import corrections, decisions, family_statements
from ledger.audit.paper.checks.findings import ask_instead
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching.ties import Ties, tie
from ledger.audit.paper.promises.outcomes import Outcomes
from ledger.claims import meanings
from ledger.decide import gates, hypothetical, stages
from ledger.decide.hypothetical import Promise
from ledger.decide.outcome import Outcome
from ledger.model.claims import AnalysisKind, Claims
from ledger.model.dossier import REJECTED
from ledger.model.plan import Plan
from ledger.model.verdict import Finding
from ledger.procedures.core import Bools, Floats

_EVEN_AT_BEST = "That is so even if every test whose p-value was not found had the smallest one possible."


def check_conclusions_survive_the_procedure(outcomes: Outcomes, promise: Promise) -> Iterator[Finding]:
    """The paper must describe the registered procedure, and claim no result that its own p-values cannot give.

    Every doubt goes to the authors: a p counts as the least that rounds to it, and one that was not found as 0.
    """
    if not promise.has_procedures:
        return
    roster = promise.outcome.roster
    obstacles = _obstacles(promise.outcome.plan)
    if obstacles.keys() == roster.spans.keys():
        return

    printed_p, least_p = _printed_p_values(outcomes)
    as_printed = _outcome_with(promise, printed_p)
    at_best = _outcome_with(promise, least_p)
    # The values as printed make for plainer messages, where they decide alike.
    expected = Expected(as_printed if np.array_equal(as_printed.decision, at_best.decision) else at_best)
    ties = tie(outcomes.claims, expected, outcomes.answers)
    yield from family_statements.check_families_are_described_as_registered(ties)

    is_found = ~np.isnan(printed_p)
    can_be_decided = np.repeat([id_ not in obstacles for id_ in roster.spans], list(roster.sizes.values()))
    cannot_pass = np.flatnonzero(is_found & can_be_decided & (at_best.decision != REJECTED))
    is_surely_of_its_test = outcomes.test_by_claim[ties.claim] == ties.test
    surely_fails = np.isin(ties.test, cannot_pass) & is_surely_of_its_test

    may_be_adjusted = _speaks_of_adjusted_p_values(outcomes.claims)
    for finding in _check_failing_tests(ties, surely_fails):
        if not is_found.all():
            finding = finding.model_copy(update={"message": f"{finding.message} {_EVEN_AT_BEST}"})
        if may_be_adjusted and finding.severity == "refuses":
            finding = _ask_whether_adjusted(finding, outcomes.answers)
        yield finding


def not_checked(promise: Promise | None) -> Iterator[str]:
    """Say what could not be checked for want of a plan, of its procedures, or of what they need."""
    if promise is None:
        yield "Whether the outcomes are the registered ones, since no plan was given."
    elif not promise.has_procedures:
        yield f"Any correction for multiple tests, since {promise.source} names none."
    else:
        plan = promise.outcome.plan
        obstacles = _obstacles(plan)
        for family in plan.families:
            if family.id in obstacles and family.level:
                yield f"The registered procedure of family '{family.id}', which needs {obstacles[family.id]}."


def _obstacles(plan: Plan) -> dict[str, str]:
    """Return, by family, what it needs that a paper's p-values do not give."""
    needs = {}
    for family in gates.in_order(plan.families):
        stage = plan.stage_of(family.id)
        if stage and stages.terms(stage).has_looks:
            needs[family.id] = "the sizes of its looks"
        elif family.side_columns or family.online or family.method.takes_draws or plan.evidence(family) != "p":
            needs[family.id] = "more than a p-value for each test"
        elif family.after in needs:
            needs[family.id] = f"the decisions of '{family.after}'"
    return needs


def _printed_p_values(outcomes: Outcomes) -> tuple[Floats, Floats]:
    """Return each test's smallest raw p, or NaN: as it is printed, and at the least that it may stand for."""
    claims = outcomes.claims.frame.select("p", "p_text", "analysis").with_columns(test=outcomes.test_by_claim)
    is_main_analysis = pl.col("analysis") <= AnalysisKind.MAIN
    claims = claims.filter(pl.col("test") >= 0, pl.col("p").is_not_null(), is_main_analysis)
    smallest = claims.sort("p").unique("test", keep="first")
    printed_p, least_p = np.full((2, outcomes.expected.registered_count), np.nan)
    for test, p, text in smallest.select("test", "p", "p_text").rows():
        printed_p[test] = p
        least_p[test] = p
        if text:
            least, _ = recomputing.unrounded(text)
            least_p[test] = max(least, 0)
    return printed_p, least_p


def _outcome_with(promise: Promise, p: Floats) -> Outcome:
    state = promise.outcome.state
    values = pl.DataFrame({"id": state.roster.ids, "p": np.nan_to_num(p, nan=0.0)})
    return hypothetical.outcome(state.plan, state.ledger.lists(state.in_force.record), values)


def _check_failing_tests(ties: Ties, surely_fails: Bools) -> Iterator[Finding]:
    """The other ties are passed to each check as reported already, so that it lets them be."""
    let_be = ~surely_fails
    faults = decisions.find_faults(ties, already_reported=let_be)
    yield from decisions.check_decisions_are_the_registered_ones(ties, faults)
    let_be |= faults.is_refused_or_asked
    yield from corrections.check_no_unrejected_test_looks_significant(ties, already_reported=let_be)


def _speaks_of_adjusted_p_values(claims: Claims) -> bool:
    return any(meanings.calls_p_corrected(statement.location.quote.lower()) for statement in claims.statements)


def _ask_whether_adjusted(refusal: Finding, answers: AppliedAnswers) -> Finding:
    location = refusal.locations[0]
    key = answers.keys.of_place(location.file, location.where, "adjusted")
    message = f"{refusal.message} But the paper speaks of adjusted p-values. Are these already adjusted?"
    return ask_instead(refusal, answers, code="match-unsure", key=key, message=message)
