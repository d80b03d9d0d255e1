"""What qualifies a verdict outright: there is nothing to mend, and no explanation is asked for."""

from collections.abc import Iterable, Iterator
from typing import Any

from ledger.audit.explanations import quote_reasons
from ledger.audit.provenance import finished_runs
from ledger.decide import borrowed
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.grammar import some
from ledger.model.chain import Entry
from ledger.model.plan import Stage
from ledger.model.records import Amendment, Deviation, Registration, Result, Run
from ledger.model.verdict import MOST_IDS, Finding, explained_by, note


def deviations(outcome: Outcome, departures: list[Finding]) -> Iterator[Finding]:
    """Find what the authors disclose that explains none of the departures, and late amendments of substance."""
    state = outcome.state
    used_reasons = explained_by(departures)
    for deviation in state.ledger.of(Deviation):
        if not deviation.record.about or deviation.record.reason not in used_reasons:
            yield _disclosure(deviation, f"The study deviated from its plan (record {deviation.number}).")
    for index, result in enumerate(state.results):
        reason = result.record.reason
        if reason and reason not in used_reasons and not _may_have_mended(outcome, index):
            yield _disclosure(result, f"The {result} comes with a reason, for something that the ledger cannot see.")
    for amended in state.amendments:
        if not amended.qualifies:
            continue
        if amended.withdrawn:
            deed = f"withdrew the stage {some(amended.withdrawn)}"
        else:
            deed = f"changed {' and '.join(amended.intended)}"
        yield _disclosure(amended.entry, f"The {amended.entry} {deed} after the analysis had begun.")


def _disclosure(entry: Entry[Deviation | Amendment | Result], problem: str) -> Finding:
    reasons = [entry.record.reason or ""]
    message = f"{problem} {quote_reasons(reasons)}"
    return Finding(
        code="deviation", severity="qualifies", record=entry.hash, message=message, problem=problem, reasons=reasons
    )


def _may_have_mended(outcome: Outcome, index: int) -> bool:
    """A rerun or a restatement may have mended a departure, which is then no longer there to explain."""
    results = outcome.state.results
    result = results[index].record
    if not result.run and any(_states_the_same(result, earlier.record) for earlier in results[:index]):
        return False
    return outcome.values.overlaps_earlier(index)


def _states_the_same(result: Result, other: Result) -> bool:
    return (
        result.table.file == other.table.file
        and result.n == other.n
        and result.look == other.look
        and result.through == other.through
    )


def harm_as_support(outcome: Outcome) -> Iterator[Finding]:
    """A rejection against its direction supports no claim, yet format 1 goes on from it as from any other."""
    if outcome.state.root.record.format != 1:
        return
    for decided in outcome.families:
        if decided.against_direction:
            yield from _uses_of_harm(outcome, decided)


def _uses_of_harm(outcome: Outcome, decided: FamilyOutcome) -> Iterator[Finding]:
    uses = []
    for gated in outcome.families:
        if gated.family.after == decided.family.id and gated.is_open:
            uses.append(f"opened the gate to family '{gated.family.id}'")
    if dependent := borrowed.on_a_harmful_result(outcome, decided):
        uses.append(f"passed on the level by which {some(dependent)} was rejected")
    if not uses:
        return
    harmful = decided.against_direction
    problem = f"The rejection of {some(harmful)} goes against its registered direction, yet {' and '.join(uses)}."
    yield Finding(
        code="deviation",
        severity="qualifies",
        family=decided.family.id,
        ids=[*harmful, *dependent][:MOST_IDS],
        record=outcome.state.results[-1].hash,
        message=f"{problem} Read what follows from it as exploratory.",
        problem=problem,
        effect="What was tested on the strength of that rejection confirms nothing.",
    )


def data_seen(state: State) -> Iterator[Finding]:
    """Find each way in which the data may have shaped the plan."""
    yield from _declared_as_analysed(state)
    if len(state.plan.stages) > 1:
        for stage in state.plan.stages:
            yield from _data_of_an_earlier_stage(state, stage)
    yield from _amended_with_data_in_sight(state)
    yield from _data_of_an_earlier_study(state)


def _declared_as_analysed(state: State) -> Iterator[Finding]:
    registrations = state.ledger.of(Registration)
    for registration in registrations:
        if registration.record.content.prior_data == "analysed":
            problem = "The data had been analysed before the plan was frozen (prior_data: analysed)."
            yield _data_seen(registration, problem)
            break
    latest_by_stage = {}
    for registration in registrations:
        for stage in registration.record.content.stages:
            if stage.prior_data == "analysed":
                latest_by_stage[stage.id] = registration
    for stage_id, registration in latest_by_stage.items():
        problem = f"The data of stage '{stage_id}' had been analysed before it was frozen (prior_data: analysed)."
        yield _data_seen(registration, problem)


def _data_of_an_earlier_stage(state: State, stage: Stage) -> Iterator[Finding]:
    """Find a stage's first analysis of files that had been analysed before the stage was added or changed."""
    used_hashes: set[str] = set()
    for earlier in state.analyses_before(state.since(stage)):
        used_hashes.update(digest.sha256 for digest in earlier.record.digests().values())
    if not used_hashes:
        return
    for analysis in state.analyses:
        if state.stage_in(state.plan, analysis) is stage and (reused := _files_among(analysis, used_hashes)):
            problem = (
                f"Stage '{stage.id}' was registered after an analysis of {some(reused)}, which the {analysis} uses too."
            )
            yield _data_seen(analysis, problem)
            return


def _amended_with_data_in_sight(state: State) -> Iterator[Finding]:
    for amended in state.amendments:
        if amended.data_in_sight:
            amendment = amended.entry
            problem = f"The {amendment} changed {' and '.join(amended.whole.keys())} while the data files existed."
            yield _data_seen(amendment, problem, reasons=[amendment.record.reason])


def _data_of_an_earlier_study(state: State) -> Iterator[Finding]:
    """Find the first analysis of the very data from which the plan took its hypotheses."""
    used_hashes: set[str] = set()
    for registration in state.ledger.of(Registration):
        if earlier_study := registration.record.content.follows:
            used_hashes.update(earlier_study.data)
    if not used_hashes:
        return
    analyses: list[Entry[Run | Result]] = [*finished_runs(state), *state.results]
    for analysis in analyses:
        if reused := _files_among(analysis, used_hashes):
            problem = f"The {analysis} uses the same {some(reused)} as the study that suggested these hypotheses."
            yield _data_seen(analysis, problem)
            return


def _files_among(analysis: Entry[Run | Result], hashes: set[str]) -> list[str]:
    """Name the files of an analysis that have one of these hashes. That two empty files agree shows nothing."""
    return [name for name, digest in analysis.record.digests().items() if digest.sha256 in hashes and digest.size]


def _data_seen(entry: Entry[Any], problem: str, reasons: Iterable[str] = ()) -> Finding:
    advice = "Read the results as exploratory unless the authors can show that the data did not shape the plan."
    return Finding(
        code="data-seen",
        severity="qualifies",
        record=entry.hash,
        message=f"{problem} {advice}",
        problem=problem,
        reasons=list(reasons),
    )


def pending_stages(outcome: Outcome, *, has_a_report: bool) -> Iterator[Finding]:
    """A paper that shows only the stages that worked is the file drawer over again."""
    if not outcome.state.results:
        return
    for progress in outcome.stages:
        if progress.results:
            continue
        problem = f"{progress.name} is registered, and has no results."
        if progress.stage.reported:
            yield note(f"{problem} The plan has it reported separately.")
        elif not has_a_report:
            yield note(problem)
        else:
            message = f"{problem} The report covers only a part of the plan; ask what became of the rest."
            yield Finding(code="stage-pending", severity="qualifies", message=message)
