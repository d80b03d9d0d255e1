"""`replay`: the one checking verb that runs the authors' code."""

from collections.abc import Callable
from pathlib import Path

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.analysis import commands
from ledger.audit.departures import describe_turns
from ledger.audit.reruns import origin_of
from ledger.decide import sensitivity
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.errors import InputError, LedgerError
from ledger.frames import lookup, numbers
from ledger.grammar import count, some
from ledger.model.chain import Entry
from ledger.model.plan import OutputPaths, by_family
from ledger.model.records import Result, Run
from ledger.store import datafiles
from ledger.study import analysis_output, digests, loading
from ledger.study.analysis_output import AnalysisOutput
from ledger.study.attachments import Attachments
from ledger.study.runs import programs, scratch

_MOST_ROWS_NAMED = 5


class Replay(Struct, frozen=True):
    run: str
    reproduced: bool | None
    """It is None if the data were not at hand, or the result came from no run."""
    message: str


def replay(root: Path, data_folder: Path | None, announce: Callable[[str], None]) -> list[Replay]:
    """Replay each run whose values still count, on the data files that match its hashes."""
    state = loading.undamaged(root)
    if root.is_file() and data_folder is None and any(stage.analysis.data for stage in state.plan.stages):
        raise InputError("A bundle holds no data. Give the folder that has them, with --data DIR.")
    home = (data_folder or root).resolve()
    replays = [_replay_result(root, home, state, result, announce) for result in _results_that_count(state)]
    if not replays:
        raise InputError("No result came from `ledger run`, so there is nothing to replay.")
    if all(replayed.reproduced is None for replayed in replays):
        raise InputError(
            f"{replays[-1].message} Ask the authors for the data, "
            "and put them in place or name their folder with --data DIR."
        )
    for result in state.results:
        if not result.record.run:
            replays.append(Replay(result.hash, None, f"The {result} was recorded from a file, and was not replayed."))
    return replays


def _results_that_count(state: State) -> list[Entry[Result]]:
    """List the results of runs, less those whose every row a later run gave again."""
    latest_first = []
    given_later: dict[tuple[str | None, int | None], pl.Series] = {}
    for result in reversed(state.results):
        if not isinstance(origin_of(state.ledger, result).record, Run):
            continue
        ids = state.ledger.table(result.record.table)["id"]
        stage_and_look = (result.record.stage, result.record.look)
        later_ids = given_later.get(stage_and_look, ids.clear())
        if not ids.is_in(later_ids.implode()).all():
            latest_first.append(result)
            given_later[stage_and_look] = pl.concat([later_ids, ids])
    return latest_first[::-1]


def _replay_result(
    root: Path, home: Path, state: State, result: Entry[Result], announce: Callable[[str], None]
) -> Replay:
    """`home` is the folder that has the data."""
    run: Entry[Run] = origin_of(state.ledger, result)
    not_data = []
    unmatched = []
    for name in run.record.data:
        left_out = _files_left_out_of_hash(home, name, run.record, state)
        if left_out is None:
            unmatched.append(name)
        else:
            not_data += left_out
    if unmatched:
        problem = f"{some(unmatched)} is absent, or is not the file that it hashed"
        return Replay(run.hash, None, f"The {run} was not replayed: {problem}.")

    command = scratch.adapt_command(_runnable_command(root, state, run), home)
    announce(_announcement(run, command))
    code = {path: state.ledger.files[file] for path, file in run.record.code.items()}
    with scratch.folder_with(code, run.record.data, run.record.outputs, home, not_data) as folder:
        return _run_and_compare(command, folder, state, run, result)


def _files_left_out_of_hash(home: Path, name: str, run: Run, state: State) -> list[Path] | None:
    """Find the results files without which these data have the run's hash. Give None if they do not have it."""
    path = home / name
    if not path.exists():
        return None
    expected = run.data[name]
    of_format_1 = digests.of_format_1(state) & {expected}
    outputs = [home / output for output in run.outputs]
    if datafiles.digest(path, outputs, of_format_1) == expected:
        return outputs
    recorded = digests.recorded_results_in(path, state)
    if recorded and datafiles.digest(path, outputs + recorded, of_format_1) == expected:
        return outputs + recorded
    return None


def _runnable_command(root: Path, state: State, run: Entry[Run]) -> str:
    """A record holds no absolute path. The draft may still know where the program is; else the PATH must."""
    recorded_program, space, arguments = run.record.command.partition(" ")
    program = _program_in_draft(root, state, run, recorded_program) or recorded_program.replace(commands.ELIDED, "")
    return program + space + arguments.replace(commands.ELIDED, "")


def _program_in_draft(root: Path, state: State, run: Entry[Run], recorded_program: str) -> str | None:
    """Give the draft's path for the run's program, if that is an installed one and not among the recorded code."""
    try:
        drafted = loading.read_draft(root).plan
    except InputError:
        return None
    analysis = state.stage_in(drafted, run).analysis
    program = (analysis.command or "").partition(" ")[0]
    is_installed = recorded_program.removeprefix(commands.ELIDED) not in run.record.code
    if is_installed and commands.public(program, analysis) == recorded_program:
        return program
    return None


def _announcement(run: Entry[Run], command: str) -> str:
    code = some(run.record.code) or "none was frozen"
    data = some(run.record.data) or "none"
    seed = "none" if run.record.seed is None else run.record.seed
    return (
        f"About to run the authors' code from the {run}, with your permissions, in a scratch folder:\n"
        f"  {command}\n"
        f"  code: {code}; data: {data}; seed: {seed}"
    )


def _run_and_compare(command: str, folder: Path, state: State, run: Entry[Run], result: Entry[Result]) -> Replay:
    programs.require_startable(command, folder)
    if exit_code := programs.execute(command, folder, run.record.seed):
        if not run.record.code:
            raise InputError(f"The {run} cannot be replayed: its command failed, and the plan froze no code for it.")
        return _not_reproduced(run, f"its code ended with exit code {exit_code}.")
    results_files = _places_in(folder, run.record.results)
    draws_files = _places_in(folder, run.record.draws)
    try:
        again = analysis_output.read(results_files, draws_files, folder, state.plan, state.roster)
    except LedgerError as error:
        return _not_reproduced(run, str(error))

    recorded = state.ledger.table(result.record.table)
    difference = (
        _other_values(recorded, again.results.table)
        or _other_draws(state, result, again)
        or _other_decisions(state, result, again)
    )
    if difference:
        return _not_reproduced(run, f"{difference}.")
    return Replay(run.hash, True, f"The {run} came back: {count(len(recorded), 'row')} as recorded.")


def _not_reproduced(run: Entry[Run], why: str) -> Replay:
    return Replay(run.hash, False, f"The {run} did not come back: {why}")


def _places_in(folder: Path, outputs: OutputPaths | None) -> dict[str | None, Path]:
    return {family_id: scratch.make_place(folder, name) for family_id, name in by_family(outputs).items()}


def _other_values(recorded: pl.DataFrame, again: pl.DataFrame) -> str:
    """Say how the two tables differ. Like the next two functions, give "" if they do not."""
    rows = lookup.locate(recorded["id"], again["id"])
    if (rows < 0).any() or len(again) > len(recorded):
        all_ids = pl.concat([recorded["id"], again["id"]])
        in_one_alone = all_ids.filter(all_ids.is_unique())
        return f"only one of the two tables has {some(in_one_alone.head(_MOST_ROWS_NAMED))}"
    in_recorded_order = again[rows]
    differences = []
    for column, differing_rows in numbers.differences(recorded, in_recorded_order, numbers.RERUN).items():
        was = numbers.floats(recorded, column)
        now = numbers.floats(in_recorded_order, column)
        for row in differing_rows[:_MOST_ROWS_NAMED].tolist():
            differences.append(f"{column} of {recorded['id'][row]} was {was[row]:.10g} and is now {now[row]:.10g}")
    return some(differences, separator="; ")


def _other_draws(state: State, result: Entry[Result], again: AnalysisOutput) -> str:
    for family_id, stored in (result.record.draws or {}).items():
        recorded = state.ledger.table(stored)
        if family_id not in again.draws or numbers.differences(recorded, again.draws[family_id], numbers.RERUN):
            return f"the draws of '{family_id}' differ"
    return ""


def _other_decisions(state: State, result: Entry[Result], again: AnalysisOutput) -> str:
    """Values that are close enough to pass for the same can still fall on the other side of a threshold."""
    up_to_this_result = range(state.results.index(result) + 1)
    as_recorded = Outcome.of(state).counting(up_to_this_result)
    as_replayed = Outcome.of(_with_replayed_values(state, result, again)).counting(up_to_this_result)
    return describe_turns(as_recorded, as_replayed, sensitivity.turned(as_recorded, as_replayed))


def _with_replayed_values(state: State, result: Entry[Result], again: AnalysisOutput) -> State:
    """Give the state as it would be, had this result held the values that came back."""
    attachments = Attachments()
    table = attachments.add_table(again.results.table)
    draws = {family_id: attachments.add_table(again.draws[family_id]) for family_id in result.record.draws or {}}
    replayed = replace(result, record=result.record.model_copy(update={"table": table, "draws": draws}))
    entries = list(state.ledger.entries)
    entries[state.ledger.position[result.hash]] = replayed
    return state.extended(replace(attachments.added_to(state.ledger), entries=entries))
