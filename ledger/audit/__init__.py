"""From records and the claims of reports to a verdict. It is pure, and trusts no stored conclusion.

`recompute` checks that the ledger is whole, and decides its hypotheses anew. `audit` then calls every check.
"""

from collections.abc import Sequence

from msgspec import Struct

from ledger.audit import departures, integrity, notes, provenance, qualifications, reruns, stopping, witnesses
from ledger.audit.paper_audit import PaperAudit
from ledger.decide.family import FamilyOutcome
from ledger.decide.hypothetical import Promise
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.model.chain import Ledger
from ledger.model.claims import Claims
from ledger.model.dossier import Answers, Damage, Dossier, History
from ledger.model.verdict import FamilySummary, Finding, Severity, Verdict, VerdictName, explained_by

_VERDICT_BY_SEVERITY: dict[Severity, VerdictName] = {
    "refuses": "refused",
    "asks": "unsettled",
    "qualifies": "qualified",
    "note": "verified",
}
_GRAVEST_FIRST = list(_VERDICT_BY_SEVERITY)


class Recomputation(Struct, frozen=True):
    """A ledger with its outcome, or else with the damage that keeps it from having one."""

    state: State
    outcome: Outcome | None
    damage: list[Finding] = []


class Audit(Struct, frozen=True):
    verdict: Verdict
    outcome: Outcome | None
    """It is None if the ledger is too damaged to give one."""


def recompute(state: State, damaged_files: Sequence[Damage] = ()) -> Recomputation:
    if damage := integrity.damage(state, damaged_files):
        return Recomputation(state, None, damage)
    return Recomputation(state, Outcome.of(state))


def audit(recomputation: Recomputation, dossier: Dossier, *, listings: bool = False) -> Audit:
    """Every way to be refused or qualified is called from here."""
    state = recomputation.state
    outcome = recomputation.outcome
    findings = [
        *recomputation.damage,
        *integrity.removed_records(dossier.history, dossier.damage),
        *integrity.unread_history(dossier.history),
        *witnesses.unknown_receipts(state.ledger, dossier.receipts),
        *witnesses.invalid_attestations(state.ledger, dossier.attestations),
    ]
    if outcome is None:
        return Audit(_verdict(state.ledger, dossier, findings, [notes.NOTHING_RECOMPUTED], PaperAudit()), None)

    departure_findings = _departures(outcome, dossier.history)
    of_reports = _check_reports(outcome, dossier, listings=listings)
    findings += [
        *integrity.edited_draft(state, dossier.draft),
        *integrity.other_plans(state),
        *of_reports.findings,
        *departure_findings,
        *qualifications.deviations(outcome, departure_findings),
        *qualifications.harm_as_support(outcome),
        *qualifications.data_seen(state),
        *qualifications.pending_stages(outcome, has_a_report=bool(dossier.claims)),
        *witnesses.registered_in_time(state, dossier.attestations),
    ]
    findings += notes.all_notes(outcome, explained_by(findings))
    not_checked = [*of_reports.not_checked, *notes.not_checked(outcome, dossier)]
    verdict = _verdict(state.ledger, dossier, findings, not_checked, of_reports)
    return Audit(_with_outcome(verdict, outcome), outcome)


def audit_alone(claims: Claims, promise: Promise | None, answers: Answers, *, listings: bool) -> Verdict:
    """Give the verdict on a paper that has no ledger."""
    from ledger.audit import paper

    of_paper = paper.check_alone(claims, promise, answers, listings=listings)
    dossier = Dossier(claims=claims, answers=answers)
    verdict = _verdict(Ledger([]), dossier, of_paper.findings, of_paper.not_checked, of_paper)
    registration = promise.source if promise else None
    title = next(iter(claims.titles), None)
    return verdict.model_copy(update={"has_ledger": False, "registration": registration, "title": title})


def _departures(outcome: Outcome, history: History) -> list[Finding]:
    return [
        *departures.missing_results(outcome),
        *departures.replaced_results(outcome),
        *departures.seen_beforehand(outcome),
        *stopping.violations(outcome),
        *stopping.ended_early(outcome),
        *reruns.changed_analyses(outcome),
        *reruns.changed_data(outcome),
        *departures.plan_after_data(outcome.state, history),
        *departures.late_amendments(outcome.state),
        *departures.forked_amendments(outcome.state),
        *departures.forked_enrolments(outcome.state),
    ]


def _check_reports(outcome: Outcome, dossier: Dossier, *, listings: bool) -> PaperAudit:
    if not dossier.claims:
        return PaperAudit()
    from ledger.audit import paper

    return paper.check(dossier.claims, outcome, dossier.answers, listings=listings)


def _verdict(
    ledger: Ledger, dossier: Dossier, findings: list[Finding], not_checked: list[str], of_reports: PaperAudit
) -> Verdict:
    """Fill in all of a verdict that needs no outcome."""
    gravest_first = sorted(findings, key=lambda finding: _GRAVEST_FIRST.index(finding.severity))
    gravest: Severity = gravest_first[0].severity if findings else "note"
    head = plan = None
    if ledger.entries:
        head = ledger.entries[-1].hash
        plan = ledger.entries[-1].record.plan or head
    if dossier.history.unchecked:
        not_checked = [*not_checked, dossier.history.unchecked]
    reports = dossier.claims.files if dossier.claims else []
    return Verdict(
        verdict=_VERDICT_BY_SEVERITY[gravest],
        plan=plan,
        head=head,
        bound=None,
        reports=reports,
        findings=gravest_first,
        families=[],
        witnesses=witnesses.summaries(ledger, dossier.receipts, dossier.attestations),
        not_checked=not_checked,
        tests=of_reports.tests,
        claims=of_reports.claims,
        p_values=of_reports.p_values,
        manuscripts_unchecked=dossier.manuscripts_unchecked,
        seen=dossier.answers.shown,
        no_git=dossier.history.no_git,
    )


def _with_outcome(verdict: Verdict, outcome: Outcome) -> Verdict:
    fields = {
        "plan": outcome.state.in_force.hash,
        "title": outcome.plan.title,
        "bound": outcome.bound.value,
        "guarantee": str(outcome.bound),
        "families": [_family_summary(family) for family in outcome.families],
        "runs": provenance.run_summaries(outcome.state),
        "pending": [progress.stage.id for progress in outcome.stages if progress.stage.id and not progress.results],
        "on_trust": list(notes.taken_on_trust(outcome)),
    }
    return verdict.model_copy(update=fields)


def _family_summary(decided: FamilyOutcome) -> FamilySummary:
    family = decided.family
    return FamilySummary(
        id=family.id,
        stage=decided.stage.stage.id or None,
        criterion=family.criterion,
        level=family.level,
        procedure=family.procedure,
        recomputed=family.method.is_recomputed,
        tests=decided.m,
        rejected=int(decided.rejected.sum()),
    )
