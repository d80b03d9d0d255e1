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
_FAILURES = {
    "failed": "failed",
    "interrupted": "was interrupted",
    "no-results": "wrote no results file",
    "unusable-results": "wrote results and then failed, or they could not be read",
}


def listed(outcome: Outcome, quoted_reasons: set[str]) -> Iterator[Finding]:
    state = outcome.state
    yield from _amendments(state)
    yield from _runs_without_results(state)
    yield from provenance.changed_sources(state)
    for family in outcome.families:
        yield from _against_direction(family)
        yield from _unfiltered(family)
    if len(fragile := sensitivity.fragile(outcome)):
        ids = outcome.roster.ids.gather(fragile[:MOST_IDS]).to_list()
        yield note(
            f"The rejection of {some(ids, len(fragile))} would flip within the rounding of the values recorded.",
            ids=ids,
        )
    if (untaken := state.enrolled.untaken) is not None and untaken.any():
        ids = state.rows.frame["id"].filter(untaken).unique(maintain_order=True).to_list()
        yield note(
            f"A result for {some(ids)} does not follow from its enrolment, and is not used.",
            ids=ids[:MOST_IDS],
        )
    for result in state.results:
        if result.record.reason and result.record.reason not in quoted_reasons:
            yield note(f'With the {result}, the authors remark: "{result.record.reason}"', result.hash)
    for entry in state.ledger.of(Note):
        yield note(f'Note {entry.number}: "{entry.record.text}"', entry.hash)


def _amendments(state: State) -> Iterator[Finding]:
    for each in state.amendments:
        if each.late_stages and not each.qualifies:
            added = some(f"'{stage.id}'" for stage in each.late_stages)
            yield note(
                f"The {each.entry} registered the stage {added} after the analysis of another had begun: "
                f'"{each.entry.record.reason}"',
                each.entry.hash,
            )
        elif not each.qualifies and not each.void:
            when = "after the analysis had begun" if each.late else "before any recorded analysis"
            changed = " and ".join(each.intended) or "nothing"
            yield note(f'The {each.entry} changed {changed}, {when}: "{each.entry.record.reason}"', each.entry.hash)


def _runs_without_results(state: State) -> Iterator[Finding]:
    finished = provenance.finished_runs(state)
    failures = {entry.record.run: entry.record for entry in state.ledger.of(Failure)}
    for entry in sorted(set(state.ledger.of(Run)) - set(finished), key=lambda each: state.ledger.position[each.hash]):
        failure = failures.get(entry.hash)
        ending = _FAILURES[failure.why] if failure else "never finished"
        code = f" (exit code {failure.exit_code})" if failure and failure.exit_code else ""
        other_data = finished and entry.record.data != finished[-1].record.data
        data = " Its data differ from the last run's." if other_data else ""
        yield note(f"The {entry} {ending}{code}, and no result of it is recorded.{data}", entry.hash)


def _against_direction(family: FamilyOutcome) -> Iterator[Finding]:
    if ids := family.against_direction:
        yield note(
            f"The estimate of {some(ids)} goes against the registered direction. It is marked opposite, and supports "
            "no claim.",
            family=family.family.id,
            ids=ids[:MOST_IDS],
        )


def _unfiltered(each: FamilyOutcome) -> Iterator[Finding]:
    family, given = each.family, each.given
    if family.filter and each.started and each.is_open:
        rejected = np.count_nonzero(apply(family.method, given.values[-1], given.setup, given.log10).rejected)
        yield note(
            f"In family '{family.id}', {each.m:,} of {count(len(each.span), 'registered test')} pass the frozen filter "
            f"({family.filter.column} at least {numbers.show(family.filter.at_least, digits=8)}), "
            f"and {each.rejected.sum():,} are rejected. "
            f"Unfiltered, {rejected:,} would be.",
            family=family.id,
        )


def on_trust(outcome: Outcome) -> Iterator[str]:
    for family in outcome.plan.families:
        if not family.method.is_recomputed:
            method = family.options["method"]
            yield f"The correction of '{family.id}' ({method}) was made elsewhere, and not recomputed."
    if drawn := [f"'{family.id}'" for family in outcome.plan.families if family.method.takes_draws]:
        yield f"The draws of {some(drawn)} are taken on trust."


def unchecked(outcome: Outcome, evidence: Dossier) -> Iterator[str]:
    state = outcome.state
    if not evidence.claims and state.results:
        yield "No report was found or given; only the plan and the recorded results were checked."
    elif not evidence.claims:
        yield "There are no results and no report yet; only the registration was checked."
    for stage in outcome.stages:
        if not stage.terms.is_checkable:
            whose = f" of stage '{stage.stage.id}'" if stage.stage.id else ""
            yield f'The stopping rule{whose}, which is only described: "{stage.terms.quoted}"'
    if unsigned := [id_ for family in outcome.families for id_ in family.direction_unknown]:
        yield f"The direction of {some(unsigned)}, for which no estimate is recorded."
    if state.ledger.authors(state.in_force.record) is None:
        yield "The authors' names, which have been detached."
    yield from provenance.unchecked(outcome)
    yield from on_trust(outcome)
    yield from evidence.set_aside
    if absent := sum(each.status == "absent" for each in evidence.attestations):
        yield f"{count(absent, 'detached signature')}."
