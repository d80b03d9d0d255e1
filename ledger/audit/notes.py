"""What a verdict lists at no cost, and what it admits to not having checked."""

from collections.abc import Iterator

import numpy as np

from ledger.audit import provenance
from ledger.decide import sensitivity
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.frames import numbers
from ledger.grammar import count, some
from ledger.model.dossier import Dossier
from ledger.model.records import Failure, Note, Run
from ledger.model.verdict import MOST_IDS, Finding, note
from ledger.procedures import apply

NOTHING_RECOMPUTED = "The decisions and the reports: nothing can be recomputed from a damaged ledger."
_ENDING_BY_FAILURE = {
    "failed": "failed",
    "interrupted": "was interrupted",
    "no-results": "wrote no results file",
    "unusable-results": "wrote results and then failed, or they could not be read",
}


def all_notes(outcome: Outcome, quoted_reasons: set[str]) -> Iterator[Finding]:
    """`quoted_reasons` are those that other findings quote, and that need no note."""
    state = outcome.state
    yield from _amendments(state)
    yield from _runs_without_results(state)
    yield from provenance.changed_sources(state)
    for decided in outcome.families:
        yield from _against_direction(decided)
        yield from _effect_of_filter(decided)
    yield from _fragile_rejections(outcome)
    yield from _results_without_enrolment(state)
    yield from _authors_remarks(state, quoted_reasons)


def _amendments(state: State) -> Iterator[Finding]:
    """List the amendments that stand and cost nothing."""
    for amended in state.amendments:
        if amended.qualifies or amended.void:
            continue
        if amended.late_stages:
            added = some(f"'{stage.id}'" for stage in amended.late_stages)
            deed = f"registered the stage {added} after the analysis of another had begun"
        else:
            changed = " and ".join(amended.intended) or "nothing"
            when = "after the analysis had begun" if amended.late else "before any recorded analysis"
            deed = f"changed {changed}, {when}"
        amendment = amended.entry
        yield note(f'The {amendment} {deed}: "{amendment.record.reason}"', amendment.hash)


def _runs_without_results(state: State) -> Iterator[Finding]:
    finished = provenance.finished_runs(state)
    finished_hashes = {run.hash for run in finished}
    failure_by_run = {failure.record.run: failure.record for failure in state.ledger.of(Failure)}
    for run in state.ledger.of(Run):
        if run.hash in finished_hashes:
            continue
        message = f"The {run} {_ending(failure_by_run.get(run.hash))}, and no result of it is recorded."
        if finished and run.record.data != finished[-1].record.data:
            message += " Its data differ from the last run's."
        yield note(message, run.hash)


def _ending(failure: Failure | None) -> str:
    if failure is None:
        return "never finished"
    ending = _ENDING_BY_FAILURE[failure.why]
    if failure.exit_code:
        ending += f" (exit code {failure.exit_code})"
    return ending


def _against_direction(decided: FamilyOutcome) -> Iterator[Finding]:
    if ids := decided.against_direction:
        message = (
            f"The estimate of {some(ids)} goes against the registered direction. It is marked opposite, and supports "
            "no claim."
        )
        yield note(message, family=decided.family.id, ids=ids[:MOST_IDS])


def _effect_of_filter(decided: FamilyOutcome) -> Iterator[Finding]:
    family = decided.family
    if not (family.filter and decided.started and decided.is_open):
        return
    inputs = decided.inputs
    unfiltered = apply(family.method, inputs.values[-1], inputs.setup, inputs.log10)
    registered = count(len(decided.span), "registered test")
    threshold = numbers.show(family.filter.at_least, digits=8)
    message = (
        f"In family '{family.id}', {decided.m:,} of {registered} pass the frozen filter "
        f"({family.filter.column} at least {threshold}), and {decided.rejected.sum():,} are rejected. "
        f"Unfiltered, {np.count_nonzero(unfiltered.rejected):,} would be."
    )
    yield note(message, family=family.id)


def _fragile_rejections(outcome: Outcome) -> Iterator[Finding]:
    fragile = sensitivity.fragile(outcome)
    if len(fragile):
        ids = outcome.roster.ids.gather(fragile[:MOST_IDS]).to_list()
        message = f"The rejection of {some(ids, len(fragile))} would flip within the rounding of the values recorded."
        yield note(message, ids=ids)


def _results_without_enrolment(state: State) -> Iterator[Finding]:
    untaken = state.enrolled.untaken
    if untaken is not None and untaken.any():
        ids = state.rows.frame["id"].filter(untaken).unique(maintain_order=True).to_list()
        yield note(f"A result for {some(ids)} does not follow from its enrolment, and is not used.", ids=ids[:MOST_IDS])


def _authors_remarks(state: State, quoted_reasons: set[str]) -> Iterator[Finding]:
    for result in state.results:
        reason = result.record.reason
        if reason and reason not in quoted_reasons:
            yield note(f'With the {result}, the authors remark: "{reason}"', result.hash)
    for entry in state.ledger.of(Note):
        yield note(f'Note {entry.number}: "{entry.record.text}"', entry.hash)


def not_checked(outcome: Outcome, dossier: Dossier) -> Iterator[str]:
    """Give the lines that a verdict lists under "Not checked"."""
    state = outcome.state
    if not dossier.claims and state.results:
        yield "No report was found or given; only the plan and the recorded results were checked."
    elif not dossier.claims:
        yield "There are no results and no report yet; only the registration was checked."
    yield from _rules_only_described(outcome)
    yield from _unknown_directions(outcome)
    if state.ledger.authors(state.in_force.record) is None:
        yield "The authors' names, which have been detached."
    yield from provenance.runs_not_clean(outcome)
    yield from taken_on_trust(outcome)
    yield from dossier.set_aside
    if detached := sum(attestation.status == "absent" for attestation in dossier.attestations):
        yield f"{count(detached, 'detached signature')}."


def _rules_only_described(outcome: Outcome) -> Iterator[str]:
    for progress in outcome.stages:
        if not progress.terms.is_checkable:
            of_stage = f" of stage '{progress.stage.id}'" if progress.stage.id else ""
            yield f'The stopping rule{of_stage}, which is only described: "{progress.terms.quoted}"'


def _unknown_directions(outcome: Outcome) -> Iterator[str]:
    ids = []
    for decided in outcome.families:
        ids += decided.direction_unknown
    if ids:
        yield f"The direction of {some(ids)}, for which no estimate is recorded."


def taken_on_trust(outcome: Outcome) -> Iterator[str]:
    """Name what the decisions rest on that the ledger cannot recompute."""
    for family in outcome.plan.families:
        if not family.method.is_recomputed:
            method = family.options["method"]
            yield f"The correction of '{family.id}' ({method}) was made elsewhere, and not recomputed."
    if resampled := [f"'{family.id}'" for family in outcome.plan.families if family.method.takes_draws]:
        yield f"The draws of {some(resampled)} are taken on trust."
