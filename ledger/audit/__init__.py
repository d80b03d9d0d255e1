"""From records and the claims of reports to a verdict. It is pure, and trusts no stored conclusion."""

from msgspec import Struct
from msgspec.structs import replace

from ledger.audit import departures, integrity, notes, provenance, qualifications, reruns, stopping, witnesses
from ledger.audit.checked import Checked
from ledger.decide.hypothetical import Promise
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.model.chain import Ledger
from ledger.model.claims import Claims
from ledger.model.dossier import Answers, Dossier
from ledger.model.verdict import FamilySummary, Severity, Verdict, VerdictName, explained_by

_VERDICTS: dict[Severity, VerdictName] = {
    "refuses": "refused",
    "asks": "unsettled",
    "qualifies": "qualified",
    "note": "verified",
}
_GRAVEST_FIRST = list(_VERDICTS)


class Audit(Struct, frozen=True):
    verdict: Verdict
    outcome: Outcome | None
    """None if the ledger is too damaged to give one."""


def audit(state: State, evidence: Dossier, *, outcome: Outcome | None = None, listings: bool = False) -> Audit:
    """Every way to be refused or qualified is called from here. `outcome` is the standing's, if the caller has it."""
    ledger = state.ledger
    damage = integrity.damage(state, evidence.damage)
    findings = [
        *damage,
        *integrity.removed_records(evidence.history, evidence.damage),
        *integrity.unread_history(evidence.history),
        *witnesses.unknown_receipts(ledger, evidence.receipts),
        *witnesses.invalid(ledger, evidence.attestations),
    ]
    if damage:
        unchecked = [notes.NOTHING_RECOMPUTED]
        return Audit(_verdict(ledger, evidence, None, Checked(findings, unchecked)), None)

    outcome = outcome or Outcome.of(state)
    departed = [
        *departures.missing_results(outcome),
        *departures.replaced_results(outcome),
        *departures.seen_beforehand(outcome),
        *stopping.violations(outcome),
        *stopping.ended_early(outcome),
        *reruns.changed_analyses(outcome),
        *reruns.changed_data(outcome),
        *departures.plan_after_data(state, evidence.history),
        *departures.late_amendments(state),
        *departures.forks(state),
    ]
    checked = _reports(outcome, evidence, listings=listings)
    findings += [
        *integrity.edited_draft(state, evidence.draft),
        *integrity.other_plans(state),
        *checked.findings,
        *departed,
        *qualifications.deviations(outcome, departed),
        *qualifications.harm_as_support(outcome),
        *qualifications.data_seen(state),
        *qualifications.pending_stages(outcome, has_a_report=bool(evidence.claims)),
        *witnesses.registered_in_time(state, evidence.attestations),
    ]
    findings += notes.listed(outcome, explained_by(findings))
    unchecked = [*checked.not_checked, *notes.unchecked(outcome, evidence)]
    return Audit(
        _verdict(ledger, evidence, outcome, replace(checked, findings=findings, not_checked=unchecked)), outcome
    )


def audit_alone(claims: Claims, promise: Promise | None, answers: Answers, *, listings: bool) -> Verdict:
    """The verdict on a paper that has no ledger."""
    from ledger.audit import paper

    checked = paper.check_alone(claims, promise, answers, listings=listings)
    verdict = _verdict(Ledger([]), Dossier(claims=claims, answers=answers), None, checked)
    title = next(iter(claims.titles), None)
    return verdict.model_copy(update={"has_ledger": False, "registration": promise and promise.source, "title": title})


def _reports(outcome: Outcome, evidence: Dossier, *, listings: bool) -> Checked:
    if not evidence.claims:
        return Checked()
    from ledger.audit import paper

    return paper.check(evidence.claims, outcome, evidence.answers, listings=listings)


def _verdict(ledger: Ledger, evidence: Dossier, outcome: Outcome | None, checked: Checked) -> Verdict:
    findings = sorted(checked.findings, key=lambda finding: _GRAVEST_FIRST.index(finding.severity))
    named = [entry.record.plan or entry.hash for entry in ledger.entries[-1:]]
    return Verdict(
        verdict=_VERDICTS[findings[0].severity] if findings else "verified",
        plan=outcome.state.in_force.hash if outcome else next(iter(named), None),
        head=ledger.entries[-1].hash if ledger.entries else None,
        bound=outcome.bound.value if outcome else None,
        reports=evidence.claims.files if evidence.claims else [],
        findings=findings,
        families=[
            FamilySummary(
                id=each.family.id,
                stage=each.stage.stage.id or None,
                criterion=each.family.criterion,
                level=each.family.level,
                procedure=each.family.procedure,
                recomputed=each.family.method.is_recomputed,
                tests=each.m,
                rejected=int(each.rejected.sum()),
            )
            for each in (outcome.families if outcome else [])
        ],
        runs=provenance.summaries(outcome.state) if outcome else [],
        witnesses=witnesses.summary(ledger, evidence.receipts, evidence.attestations),
        not_checked=[*checked.not_checked, *filter(None, [evidence.history.unchecked])],
        tests=checked.tests,
        claims=checked.claims,
        p_values=checked.p_values,
        manuscripts_unchecked=evidence.manuscripts_unchecked,
        pending=[stage.stage.id for stage in outcome.stages if stage.stage.id and not stage.results] if outcome else [],
        on_trust=list(notes.on_trust(outcome)) if outcome else [],
        seen=evidence.answers.shown,
        no_git=evidence.history.no_git,
        title=outcome.plan.title if outcome else None,
        guarantee=str(outcome.bound) if outcome else None,
    )
