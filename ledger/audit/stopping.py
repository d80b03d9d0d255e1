"""The findings on each stage's stopping rule."""

from ledger.audit.departures import departure, doubtful, excused
from ledger.decide import restatements, sensitivity, stopping
from ledger.decide.outcome import Outcome
from ledger.decide.stages import Progress
from ledger.decide.stopping import Violation
from ledger.model.verdict import Finding, note


def violations(outcome: Outcome) -> list[Finding]:
    findings = []
    for stage in outcome.stages:
        slips = _slips(outcome, stage)
        findings += [_finding(outcome, violation) for violation in stopping.violations(outcome, stage, slips)]
        findings += slips.values()
        if n := stopping.used_slack(stage):
            message = (
                f"{stage.name} stopped at n = {n:,}, as it allows. Its level assumes stopping blind to the results."
            )
            findings.append(note(message))
    return findings


def ended_early(outcome: Outcome) -> list[Finding]:
    found = (stopping.ended_early(outcome, stage) for stage in outcome.stages)
    return [_finding(outcome, violation) for violation in found if violation]


def _finding(outcome: Outcome, violation: Violation) -> Finding:
    finding_of = departure if violation.is_sure else doubtful
    last, ids = violation.results[-1], list(violation.ids)
    return finding_of(
        outcome.state,
        "stopping-violated",
        last,
        violation.problem,
        mend=violation.mend,
        also=violation.results,
        ids=ids,
    )


def _slips(outcome: Outcome, stage: Progress) -> dict[str, Finding]:
    """By hash: a note on each result whose size, date or look was put right for the same table, to no advantage."""
    state, results = outcome.state, list(stage.results.values())
    slips = {}
    for index, later in restatements.restated(results, list(stage.look_of.values())).items():
        slip, mended = results[index], results[later]
        if stage.looks and sensitivity.newly_rejects(state, mended):
            continue
        corrections = [
            f"`--{field}` from {getattr(slip.record, field)} to {getattr(mended.record, field)}"
            for field in restatements.corrections(slip.record, mended.record)
        ]
        problem = f"The {mended} has the table of the {slip}, and corrects {' and '.join(corrections)}."
        also = [mended]
        if slip.record.look != mended.record.look:  # the true results of the mistyped look may speak of it too
            also += [entry for entry in results[later:] if entry.record.look == slip.record.look][:1]
        slips[slip.hash] = excused(state, "stopping-violated", slip, problem, also=also)
    return slips
