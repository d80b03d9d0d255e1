"""What qualifies a verdict outright: there is nothing to mend, and no explanation is asked for."""

from collections.abc import Iterator
from typing import Any

from ledger.audit.departures import quoted
from ledger.audit.provenance import finished_runs
from ledger.decide import borrowed
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.grammar import some
from ledger.model.chain import Entry
from ledger.model.records import Amendment, Deviation, Registration, Result, Run
from ledger.model.verdict import MOST_IDS, Finding, explained_by, note


def deviations(outcome: Outcome, departed: list[Finding]) -> Iterator[Finding]:
    """What the authors disclose that explains no departure, and late amendments of substance."""

    def disclosed(entry: Entry[Deviation | Amendment | Result], problem: str) -> Finding:
        reasons = [entry.record.reason or ""]
        return Finding(
            code="deviation",
            severity="qualifies",
            record=entry.hash,
            message=f"{problem} {quoted(reasons)}",
            problem=problem,
            reasons=reasons,
        )

    state, used = outcome.state, explained_by(departed)
    for entry in state.ledger.of(Deviation):
        if not entry.record.about or entry.record.reason not in used:
            yield disclosed(entry, f"The study deviated from its plan (record {entry.number}).")
    for index, result in enumerate(state.results):
        if result.record.reason and result.record.reason not in used and not _may_mend(outcome, index):
            yield disclosed(result, f"The {result} comes with a reason, for something that the ledger cannot see.")
    for each in state.amendments:
        if each.qualifies:
            changed = (
                f"withdrew the stage {some(each.withdrawn)}"
                if each.withdrawn
                else f"changed {' and '.join(each.intended)}"
            )
            yield disclosed(each.entry, f"The {each.entry} {changed} after the analysis had begun.")


def _may_mend(outcome: Outcome, index: int) -> bool:
    """A rerun or a restatement may have mended a departure, which is then no longer there to explain."""
    *earlier, result = (entry.record for entry in outcome.state.results[: index + 1])
    if not result.run and any(_stated(result) == _stated(other) for other in earlier):
        return False
    return outcome.values.overlaps_earlier(index)


def _stated(result: Result) -> tuple[object, ...]:
    return result.table.file, result.n, result.look, result.through


def harm_as_support(outcome: Outcome) -> Iterator[Finding]:
    """A rejection against its direction supports no claim, yet format 1 goes on from it as from any other."""
    for family in outcome.families if outcome.state.root.record.format == 1 else []:
        if not (harmful := family.against_direction):
            continue
        uses = [
            f"opened the gate to family '{child.family.id}'"
            for child in outcome.families
            if child.family.after == family.family.id and child.is_open
        ]
        if dependent := borrowed.on_a_harmful_result(outcome, family):
            uses.append(f"passed on the level by which {some(dependent)} was rejected")
        if uses:
            problem = (
                f"The rejection of {some(harmful)} goes against its registered direction, yet {' and '.join(uses)}."
            )
            yield Finding(
                code="deviation",
                severity="qualifies",
                family=family.family.id,
                ids=[*harmful, *dependent][:MOST_IDS],
                record=outcome.state.results[-1].hash,
                message=f"{problem} Read what follows from it as exploratory.",
                problem=problem,
                effect="What was tested on the strength of that rejection confirms nothing.",
            )


def data_seen(state: State) -> Iterator[Finding]:
    def seen(entry: Entry[Any], problem: str, *reasons: str) -> Finding:
        message = (
            f"{problem} Read the results as exploratory unless the authors can show that the data did not shape "
            "the plan."
        )
        return Finding(
            code="data-seen",
            severity="qualifies",
            record=entry.hash,
            message=message,
            problem=problem,
            reasons=list(reasons),
        )

    ledger = state.ledger
    plans = ledger.of(Registration)
    if analysed := [entry for entry in plans if entry.record.content.prior_data == "analysed"]:
        yield seen(analysed[0], "The data had been analysed before the plan was frozen (prior_data: analysed).")
    staged = {
        stage.id: entry for entry in plans for stage in entry.record.content.stages if stage.prior_data == "analysed"
    }
    for id_, entry in staged.items():
        yield seen(entry, f"The data of stage '{id_}' had been analysed before it was frozen (prior_data: analysed).")
    for analysis, problem in _data_used_before(state):
        yield seen(analysis, problem)
    for each in state.amendments:
        if each.data_in_sight:
            problem = f"The {each.entry} changed {' and '.join(each.whole.keys())} while the data files existed."
            yield seen(each.entry, problem, each.entry.record.reason)
    earlier = {
        digest for entry in plans if entry.record.content.follows for digest in entry.record.content.follows.data
    }
    finished: list[Entry[Run | Result]] = [*finished_runs(state), *state.results]
    for analysis in finished if earlier else []:
        if again := _among(analysis, earlier):
            yield seen(
                analysis, f"The {analysis} uses the same {some(again)} as the study that suggested these hypotheses."
            )
            return


def _among(analysis: Entry[Run | Result], hashes: set[str]) -> list[str]:
    return [name for name, digest in analysis.record.digests().items() if digest.sha256 in hashes and digest.size]


def _data_used_before(state: State) -> Iterator[tuple[Entry[Run | Result], str]]:
    """Of each stage that was added or changed late: its first analysis of files that one before that had used."""
    plan = state.plan
    for stage in plan.stages if len(plan.stages) > 1 else []:
        earlier = state.analyses_before(state.since(stage))
        known = {digest.sha256 for each in earlier for digest in each.record.digests().values()}
        for entry in state.analyses if known else []:
            if state.stage_in(plan, entry) is stage and (again := _among(entry, known)):
                problem = (
                    f"Stage '{stage.id}' was registered after an analysis of {some(again)}, which the {entry} uses too."
                )
                yield entry, problem
                break


def pending_stages(outcome: Outcome, *, has_a_report: bool) -> Iterator[Finding]:
    """A paper that shows only the stages that worked is the file drawer over again."""
    for stage in outcome.stages if outcome.state.results else []:
        if stage.results:
            continue
        problem = f"{stage.name} is registered, and has no results."
        if stage.stage.reported or not has_a_report:
            yield note(problem + " The plan has it reported separately." * bool(stage.stage.reported))
        else:
            message = f"{problem} The report covers only a part of the plan; ask what became of the rest."
            yield Finding(code="stage-pending", severity="qualifies", message=message)
