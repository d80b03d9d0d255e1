"""Did each result come from the frozen analysis, and all of one look from the same data?"""

import difflib
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ledger.analysis import commands
from ledger.audit.explanations import departure, harmless_departure
from ledger.decide.amendments import code_of, frozen_code
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.grammar import some
from ledger.model.chain import Entry, Ledger
from ledger.model.hashes import short_hash
from ledger.model.plan import Analysis
from ledger.model.records import Enrolment, Failure, Result, Run
from ledger.model.verdict import Finding

_MOST_FILES_DIFFED = 5
_MOST_BYTES_DIFFED = 2**17  # of one file, since difflib is slow on long ones
_MOST_DIFF_LINES = 40
_LONGEST_DIFF_LINE = 200
_BLANK_OR_COMMENT_LINE = re.compile(
    rb"""^ [ \t]*+
         (?: (?: \# | //[ ] | \*[ ] ) .*+ )?    # as Python and R, C, and Stata start a comment
         (?: \n | \Z )""",
    re.VERBOSE | re.MULTILINE,
)


class _ChangeOfAnalysis(Struct, frozen=True):
    problem: str
    diff: str = ""


class _Sighting(Struct, frozen=True):
    """An occasion on which the authors could see results."""

    entry: Entry[Run | Result]
    """This is the record that has the hashes of the data."""
    look: int
    result: int | None
    """This is an index into the state's results, or None if the run failed after it had written some."""


def changed_analyses(outcome: Outcome) -> Iterator[Finding]:
    """Find results that the frozen analysis did not make. That costs nothing if the frozen one gave the same values."""
    state = outcome.state
    results = state.results
    changes = [_change_of_analysis(state, result) for result in results]
    run_as_frozen = [index for index, result in enumerate(results) if result.record.run and not changes[index]]
    tables_of_runs = {result.record.table.file for result in results if result.record.run}
    for index, (result, change) in enumerate(zip(results, changes, strict=True)):
        restates_a_run = not result.record.run and result.record.table.file in tables_of_runs
        if not change or restates_a_run:
            continue
        origin = origin_of(state.ledger, result)
        if reruns := [results[rerun] for rerun in run_as_frozen if _confirms(outcome, rerun, index)]:
            problem = f"{change.problem} The frozen analysis gave the same values, in the {reruns[0]}."
            yield harmless_departure(state, "analysis-changed", origin, problem, related=reruns)
        else:
            remedy = "Run it as frozen"
            yield departure(state, "analysis-changed", origin, change.problem, remedy=remedy, diff=change.diff)


def origin_of(ledger: Ledger, result: Entry[Result]) -> Entry[Any]:
    """Give the record that a result names as its run, or the result itself if it was recorded from a file."""
    return ledger[result.record.run or result.hash]


def _change_of_analysis(state: State, result: Entry[Result]) -> _ChangeOfAnalysis | None:
    origin = origin_of(state.ledger, result)
    registration = state.plan_of(origin)
    stage = state.stage_in(registration.content, result)
    run = origin.record
    if not isinstance(run, Run):
        if command := stage.analysis.command:
            problem = f"The {result} was recorded from a file, where the plan says that `{command}` produces it."
            return _ChangeOfAnalysis(problem)
        return None
    old_code = code_of(state.ledger, frozen_code(registration, stage))
    new_code = code_of(state.ledger, run.code)
    differences = [*_differences_in_command(stage.analysis, run), *_differences_in_code(old_code, new_code)]
    if not differences:
        return None
    problem = f"The {origin} was not the frozen analysis: {some(differences, separator='; ')}."
    return _ChangeOfAnalysis(problem, _diff_of_code(old_code, new_code))


def _differences_in_command(frozen: Analysis, run: Run) -> Iterator[str]:
    if frozen.command and not commands.are_same(frozen.command, run.command):
        yield f"the command was `{run.command}`, not `{frozen.command}`"
    if frozen.seed != run.seed:
        yield f"the seed was {run.seed}, not {frozen.seed}"


def _differences_in_code(old: dict[str, bytes], new: dict[str, bytes]) -> Iterator[str]:
    for path in old:
        if path not in new:
            yield f"{path} was absent"
        elif new[path] != old[path]:
            yield f"{path} had changed"
    for path in new:
        if path not in old:
            yield f"{path} had been added"


def _diff_of_code(old: dict[str, bytes], new: dict[str, bytes]) -> str:
    changed = [path for path in old if old[path] != new.get(path)]
    diffs = [_diff_of_file(path, old[path], new[path]) for path in changed[:_MOST_FILES_DIFFED] if path in new]
    return "\n".join(diffs)


def _diff_of_file(path: str, old: bytes, new: bytes) -> str:
    old_lines = old[:_MOST_BYTES_DIFFED].decode(errors="replace").splitlines()
    new_lines = new[:_MOST_BYTES_DIFFED].decode(errors="replace").splitlines()
    lines = list(difflib.unified_diff(old_lines, new_lines, f"{path} (frozen)", f"{path} (run)", n=1, lineterm=""))
    shown = [line[:_LONGEST_DIFF_LINE] for line in lines[:_MOST_DIFF_LINES]]
    if len(lines) > _MOST_DIFF_LINES:
        shown.append("...")
    return "\n".join(shown)


def _confirms(outcome: Outcome, rerun: int, result: int) -> bool:
    """A rerun confirms a result if it has its values, from the same data or from code that differs only in comments."""
    state = outcome.state
    first = origin_of(state.ledger, state.results[rerun]).record
    second = origin_of(state.ledger, state.results[result]).record
    if not (isinstance(first, Run | Result) and isinstance(second, Run | Result)):
        return False
    if not outcome.values.agree(rerun, result):
        return False
    if not _changed_data_files(first, second):
        return True
    return isinstance(first, Run) and isinstance(second, Run) and _differ_only_in_comments(state.ledger, first, second)


def _differ_only_in_comments(ledger: Ledger, first: Run, second: Run) -> bool:
    if first.command != second.command or first.seed != second.seed:
        return False
    return _code_without_comments(ledger, first) == _code_without_comments(ledger, second)


def _code_without_comments(ledger: Ledger, run: Run) -> dict[str, bytes]:
    return {path: _BLANK_OR_COMMENT_LINE.sub(b"", text) for path, text in code_of(ledger, run.code).items()}


def changed_data(outcome: Outcome) -> Iterator[Finding]:
    """Find data that changed between two analyses that should have had the same.

    New data are expected in another stage, at a new look, and for a newly enrolled hypothesis.
    """
    state = outcome.state
    position = state.ledger.position
    enrolment_positions = [position[enrolment.hash] for enrolment in state.ledger.of(Enrolment)]
    on_the_same_data: dict[tuple[str, int, int], list[_Sighting]] = {}
    for sighting in _sightings(outcome):
        stage = state.stage_in(state.plan, sighting.entry)
        enrolments_before = bisect_left(enrolment_positions, position[sighting.entry.hash])
        earlier = on_the_same_data.setdefault((stage.id, sighting.look, enrolments_before), [])
        if earlier and (changed := _changed_data_files(earlier[-1].entry.record, sighting.entry.record)):
            if sighting.result is None and earlier[-1].result is not None:
                continue  # a failed run replaces nothing, so the next is held against the last result
            yield _data_changed(outcome, earlier, sighting, changed)
        earlier.append(sighting)


def _data_changed(outcome: Outcome, earlier: list[_Sighting], sighting: _Sighting, changed: list[str]) -> Finding:
    """A change costs nothing if the analysis of the new data repeats every value, and adds none."""
    state = outcome.state
    previous = earlier[-1]
    entry = sighting.entry
    problem = f"The data changed between the {previous.entry} and the {entry}: {some(changed)}."
    if previous.result is None:
        problem += " The earlier one wrote results, which could be seen and were not recorded."
    elif sighting.result is not None:
        earlier_results = [before.result for before in earlier if before.result is not None]
        if outcome.values.repeats(sighting.result, earlier_results):
            return harmless_departure(state, "data-changed", entry, f"{problem} The values are the same.")
    # Format 1 promised to compare only the runs that finished.
    is_certain = entry.record.format > 1 or (_is_a_finished_run(previous) and _is_a_finished_run(sighting))
    # A failed run takes no `--reason`, so that of the next result explains it.
    related = _results_after(state, entry)[:1] if sighting.result is None else []
    return departure(state, "data-changed", entry, problem, related=related, is_certain=is_certain)


def _is_a_finished_run(sighting: _Sighting) -> bool:
    return sighting.result is not None and isinstance(sighting.entry.record, Run)


def _results_after(state: State, entry: Entry[Run | Result]) -> list[Entry[Result]]:
    position = state.ledger.position
    return [result for result in state.results if position[result.hash] > position[entry.hash]]


def _changed_data_files(earlier: Run | Result, later: Run | Result) -> list[str]:
    """Name each file that both have with different contents, as in `trial.csv (3fa2c81b, then 9c0de177)`."""
    changed = []
    for path, new in later.data.items():
        old = earlier.data.get(path, new)
        if old != new:
            changed.append(f"{path} ({short_hash(old.sha256)}, then {short_hash(new.sha256)})")
    return changed


def _sightings(outcome: Outcome) -> list[_Sighting]:
    """List every occasion on which known data gave results, in the order of the ledger."""
    state = outcome.state
    ledger = state.ledger
    runs = {run.hash: run for run in ledger.of(Run)}
    looks = outcome.values.look_of_result.tolist()
    sightings = []
    for index, result in enumerate(state.results):
        if result.record.run in runs:
            sightings.append(_Sighting(runs[result.record.run], looks[index], index))
        elif result.record.data and not _is_of_an_online_stage(state, result):
            sightings.append(_Sighting(result, looks[index], index))
    for failure in ledger.of(Failure):
        if failure.record.showed_results and failure.record.run in runs:
            run = runs[failure.record.run]
            sightings.append(_Sighting(run, run.record.look or 1, None))
    return sorted(sightings, key=lambda sighting: ledger.position[sighting.entry.hash])


def _is_of_an_online_stage(state: State, result: Entry[Result]) -> bool:
    """Online tests end one by one, so their data are expected to grow between results."""
    return any(family.online for family in state.stage_in(state.plan, result).families)
