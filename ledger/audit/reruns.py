"""Did each result come from the frozen analysis, and all of one look from the same data?"""

import difflib
import re
from collections.abc import Iterator

import numpy as np

from ledger.analysis import commands
from ledger.audit.departures import departure, doubtful, excused
from ledger.decide.amendments import code_of, frozen_code
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.grammar import some
from ledger.model.chain import Entry, Ledger
from ledger.model.records import Enrolment, Failure, Result, Run
from ledger.model.verdict import Finding

_DIFF_LINES = 40
_COMMENT_LINE = re.compile(rb"(?m)^[ \t]*+(?:(?:#|// |\* ).*+)?(?:\n|\Z)")


def changed_analyses(outcome: Outcome) -> Iterator[Finding]:
    """Another analysis costs nothing if the frozen one gave the same values."""
    state = outcome.state
    changes = [_change_of_analysis(state, result) for result in state.results]
    as_frozen = [index for index, change in enumerate(changes) if not change and state.results[index].record.run]
    tables_of_runs = {result.record.table.file for result in state.results if result.record.run}
    for index, change in enumerate(changes):
        result = state.results[index]
        if not change or (not result.record.run and result.record.table.file in tables_of_runs):
            continue
        entry = state.ledger[result.record.run or result.hash]
        problem, detail = change
        if reruns := [state.results[other] for other in as_frozen if _bears_out(outcome, other, index)]:
            problem += f" The frozen analysis gave the same values, in the {reruns[0]}."
            yield excused(state, "analysis-changed", entry, problem, also=reruns)
        else:
            yield departure(state, "analysis-changed", entry, problem, mend="Run it as frozen", detail=detail)


def _bears_out(outcome: Outcome, rerun: int, result: int) -> bool:
    """Whether one result has the values of another, from the same data or from code that differs in comments."""
    ledger, results = outcome.state.ledger, outcome.state.results
    origins = [ledger[results[index].record.run or results[index].hash].record for index in (rerun, result)]
    if not all(isinstance(origin, Run | Result) for origin in origins) or not outcome.values.agree(rerun, result):
        return False
    are_runs = all(isinstance(origin, Run) for origin in origins)
    return not _changed_paths(*origins) or (are_runs and _method(ledger, origins[0]) == _method(ledger, origins[1]))


def _method(ledger: Ledger, run: Run) -> tuple[object, ...]:
    code = {path: _COMMENT_LINE.sub(b"", text) for path, text in code_of(ledger, run.code).items()}
    return run.command, run.seed, code


def _change_of_analysis(state: State, result: Entry[Result]) -> tuple[str, str] | None:
    """What was other than frozen about the making of a result, and a diff of the code."""
    entry = state.ledger[result.record.run or result.hash]
    frozen = state.plan_of(entry)
    stage = state.stage_in(frozen.content, result)
    run, analysis, differences = entry.record, stage.analysis, []
    if not isinstance(run, Run):
        if command := analysis.command:
            return f"The {result} was recorded from a file, where the plan says that `{command}` produces it.", ""
        return None
    if analysis.command and not commands.same(analysis.command, run.command):
        differences.append(f"the command was `{run.command}`, not `{analysis.command}`")
    if analysis.seed != run.seed:
        differences.append(f"the seed was {run.seed}, not {analysis.seed}")
    old, new = code_of(state.ledger, frozen_code(frozen, stage)), code_of(state.ledger, run.code)
    edited = [path for path in old if old[path] != new.get(path)]
    differences += [f"{path} {'had changed' if path in new else 'was absent'}" for path in edited]
    differences += [f"{path} had been added" for path in new if path not in old]
    if not differences:
        return None
    detail = "\n".join(_diff(path, old[path], new[path]) for path in edited[:5] if path in new)
    return f"The {entry} was not the frozen analysis: {some(differences, separator='; ')}.", detail


def _diff(path: str, old: bytes, new: bytes) -> str:
    before, after = (text[: 2**17].decode(errors="replace").splitlines() for text in (old, new))
    lines = list(difflib.unified_diff(before, after, f"{path} (frozen)", f"{path} (run)", n=1, lineterm=""))
    shown = [line[:200] for line in lines[:_DIFF_LINES]]
    return "\n".join([*shown, "..."] if len(lines) > _DIFF_LINES else shown)


def changed_data(outcome: Outcome) -> Iterator[Finding]:
    """New data are expected at a new look, and for a newly enrolled hypothesis.

    A change costs nothing if the analysis of the new data repeats every value, and adds none.
    """
    state, ledger = outcome.state, outcome.state.ledger
    enrolments = [ledger.position[entry.hash] for entry in ledger.of(Enrolment)]
    sightings: dict[tuple[str, int, int], list[tuple[Entry[Run | Result], int | None]]] = {}
    for entry, look, result in _sights_of_results(outcome):
        enrolled = int(np.searchsorted(enrolments, ledger.position[entry.hash]))
        earlier_sightings = sightings.setdefault((state.stage_in(state.plan, entry).id, look, enrolled), [])
        if earlier_sightings:
            earlier, earlier_result = earlier_sightings[-1]
            if changed := _changed_paths(earlier.record, entry.record):
                problem = f"The data changed between the {earlier} and the {entry}: {some(changed)}."
                if earlier_result is None:
                    problem += " The earlier one wrote results, which could be seen and were not recorded."
                known = [index for _, index in earlier_sightings if index is not None]
                if earlier_result is not None and result is not None and outcome.values.repeats(result, known):
                    yield excused(state, "data-changed", entry, f"{problem} The values are the same.")
                elif result is not None or earlier_result is None:
                    is_between_finished_runs = None not in (earlier_result, result) and all(
                        isinstance(each.record, Run) for each in (earlier, entry)
                    )  # all that format 1 promised to look at
                    finding_of = departure if entry.record.format > 1 or is_between_finished_runs else doubtful
                    yield finding_of(state, "data-changed", entry, problem, also=_later(outcome, entry, result))
                else:
                    continue  # a failed run replaces nothing, so the next is held against the last result
        earlier_sightings.append((entry, result))


def _later(outcome: Outcome, entry: Entry[Run | Result], result: int | None) -> list[Entry[Result]]:
    """A failed run takes no `--reason`, so that of the next result explains it."""
    position = outcome.state.ledger.position
    following = [each for each in outcome.state.results if position[each.hash] > position[entry.hash]]
    return following[:1] if result is None else []


def _changed_paths(earlier: Run | Result, later: Run | Result) -> list[str]:
    old, new = earlier.data, later.data
    changed = [path for path in new if path in old and old[path] != new[path]]
    return [f"{path} ({old[path].sha256[:8]}, then {new[path].sha256[:8]})" for path in changed]


def _sights_of_results(outcome: Outcome) -> list[tuple[Entry[Run | Result], int, int | None]]:
    """Each record whose data gave results, in order, with its look and the index of its result, if that was kept."""
    state, ledger = outcome.state, outcome.state.ledger
    runs = {entry.hash: entry for entry in ledger.of(Run)}
    sights: list[tuple[Entry[Run | Result], int, int | None]] = []
    for index, (result, look) in enumerate(zip(state.results, outcome.values.look_of_result.tolist(), strict=True)):
        ends_one_by_one = any(family.online for family in state.stage_in(state.plan, result).families)
        if result.record.run in runs:
            sights.append((runs[result.record.run], look, index))
        elif result.record.data and not ends_one_by_one:
            sights.append((result, look, index))
    for failure in ledger.of(Failure):
        if failure.record.showed_results and failure.record.run in runs:
            run = runs[failure.record.run]
            sights.append((run, run.record.look or 1, None))
    return sorted(sights, key=lambda sight: ledger.position[sight[0].hash])
