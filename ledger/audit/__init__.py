"""From records and reported tables to a verdict. It is pure, and trusts no stored conclusion."""

from dataclasses import dataclass, field

from ledger.audit import departures, integrity, remarks, reports, stopping, witnesses
from ledger.decide.outcome import Outcome
from ledger.decide.standing import Standing
from ledger.model.chain import Ledger
from ledger.model.evidence import Evidence
from ledger.model.verdict import FamilySummary, Finding, Verdict

_ORDER = ("refuses", "qualifies", "note")


@dataclass(frozen=True)
class Audit:
    verdict: Verdict
    outcome: Outcome | None = field(repr=False)
    """None if the ledger is too damaged to give one."""


def audit(standing: Standing, evidence: Evidence) -> Audit:
    """Every way to be refused or qualified is called from here."""
    ledger = standing.ledger
    damage = integrity.damage(standing, evidence.damage)
    findings = [
        *damage,
        *integrity.removed_records(evidence.history, evidence.damage),
        *witnesses.unknown_receipts(ledger, evidence.receipts),
        *witnesses.invalid(ledger, evidence.attestations),
    ]
    if damage:
        return Audit(_verdict(ledger, evidence, None, findings, [remarks.NOTHING_RECOMPUTED]), None)

    outcome = Outcome.of(standing)
    departed = [
        *departures.missing_results(outcome),
        *departures.replaced_results(outcome),
        *stopping.violations(outcome),
        *stopping.ended_early(outcome),
        *departures.changed_analyses(standing),
        *departures.changed_data(standing),
        *departures.plan_after_data(standing, evidence.history),
        *departures.late_amendments(standing),
        *departures.forks(standing),
    ]
    checked = reports.check(outcome, evidence.reports, evidence.pairs)
    findings += [
        *integrity.edited_draft(standing, evidence.draft),
        *integrity.other_plans(standing),
        *checked.findings,
        *departed,
        *departures.deviations(standing, departed),
        *departures.data_seen(standing),
        *witnesses.registered_in_time(standing, evidence.attestations),
        *remarks.listed(outcome, departed),
    ]
    unchecked = [*checked.unchecked, *remarks.unchecked(outcome, evidence)]
    return Audit(_verdict(ledger, evidence, outcome, findings, unchecked), outcome)


def _verdict(
    ledger: Ledger, evidence: Evidence, outcome: Outcome | None, findings: list[Finding], unchecked: list[str]
) -> Verdict:
    severities = {finding.severity for finding in findings}
    named = [entry.record.plan or entry.hash for entry in ledger.entries[-1:]]
    return Verdict(
        verdict="refused" if "refuses" in severities else "qualified" if "qualifies" in severities else "verified",
        plan=outcome.standing.in_force.hash if outcome else next(iter(named), None),
        head=ledger.entries[-1].hash if ledger.entries else None,
        bound=outcome.bound.value if outcome else None,
        reports=[report.name for report in evidence.reports],
        findings=sorted(findings, key=lambda finding: _ORDER.index(finding.severity)),
        families=[
            FamilySummary(
                id=each.family.id,
                criterion=str(each.family.criterion),
                level=each.family.level,
                procedure=each.family.procedure,
                tests=each.m,
                rejected=int(each.rejected.sum()),
            )
            for each in (outcome.families if outcome else [])
        ],
        witnesses=witnesses.summary(ledger, evidence.receipts, evidence.attestations),
        not_checked=[*unchecked, *filter(None, [evidence.history.unchecked])],
        title=outcome.plan.title if outcome else None,
        guarantee=str(outcome.bound) if outcome else None,
    )
