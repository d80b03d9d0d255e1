"""The findings on each stage's stopping rule."""

from ledger.audit.explanations import departure, harmless_departure
from ledger.decide import restatements, sensitivity, stopping
from ledger.decide.outcome import Outcome
from ledger.decide.stages import Progress
from ledger.decide.state import State
from ledger.decide.stopping import Violation
from ledger.model.chain import Entry
from ledger.model.records import Result
from ledger.model.verdict import Finding, note


def violations(outcome: Outcome) -> list[Finding]:
    findings = []
    for progress in outcome.stages:
        slips = _harmless_slips(outcome.state, progress)
        for violation in stopping.violations(outcome, progress, slips):
            findings.append(_finding_on(outcome.state, violation))
        findings += slips.values()
        if n := stopping.used_slack(progress):
            message = (
                f"{progress.name} stopped at n = {n:,}, as it allows. Its level assumes stopping blind to the results."
            )
            findings.append(note(message))
    return findings


def ended_early(outcome: Outcome) -> list[Finding]:
    findings = []
    for progress in outcome.stages:
        if violation := stopping.ended_early(outcome, progress):
            findings.append(_finding_on(outcome.state, violation))
    return findings


def _finding_on(state: State, violation: Violation) -> Finding:
    return departure(
        state,
        "stopping-violated",
        violation.results[-1],
        violation.problem,
        remedy=violation.mend,
        related=violation.results,
        ids=violation.ids,
        is_certain=violation.is_sure,
    )


def _harmless_slips(state: State, progress: Progress) -> dict[str, Finding]:
    """Note, under its hash, each result whose size, date or look was put right for the same table, to no advantage."""
    results = list(progress.results.values())
    looks = list(progress.look_of.values())
    findings = {}
    for slip_index, mended_index in restatements.restated(results, looks).items():
        slip = results[slip_index]
        mended = results[mended_index]
        if progress.looks and sensitivity.newly_rejects(state, mended):
            continue
        related = [mended]
        if slip.record.look != mended.record.look:  # the true result of the mistyped look may explain the slip too
            at_mistyped_look = [result for result in results[mended_index:] if result.record.look == slip.record.look]
            related += at_mistyped_look[:1]
        problem = _describe_correction(slip, mended)
        findings[slip.hash] = harmless_departure(state, "stopping-violated", slip, problem, related=related)
    return findings


def _describe_correction(slip: Entry[Result], mended: Entry[Result]) -> str:
    corrections = [
        f"`--{field}` from {getattr(slip.record, field)} to {getattr(mended.record, field)}"
        for field in restatements.corrections(slip.record, mended.record)
    ]
    return f"The {mended} has the table of the {slip}, and corrects {' and '.join(corrections)}."
