"""A pipeline with nothing to do writes no results. Those on the disk count only if an earlier run vouches for them."""

from pathlib import Path

from ledger.analysis import commands, file_kinds
from ledger.decide.amendments import code_of
from ledger.decide.state import State
from ledger.errors import LedgerError
from ledger.frames import numbers
from ledger.model.chain import Entry
from ledger.model.records import Result, Run
from ledger.store import datafiles
from ledger.study import intake
from ledger.study.runs.outputs import Outputs


def is_of_a_pipeline(run: Run) -> bool:
    return file_kinds.is_pipeline(commands.words(run.command), run.code)


def left_as_it_was(root: Path, state: State, run: Run, outputs: Outputs) -> Entry[Result] | None:
    """The result that the same analysis gave earlier, from the same data, if the files still hold its values."""
    if run.clean or not is_of_a_pipeline(run):
        return None
    try:
        on_disk = intake.read(outputs.results, outputs.draws, root, state.plan, state.roster)
    except LedgerError:
        return None
    made_at = max(path.stat().st_mtime_ns for path in outputs.paths)
    for result in reversed(state.results):
        earlier = state.ledger[result.record.run or result.hash].record
        if not isinstance(earlier, Run) or _method(state, earlier) != _method(state, run):
            continue
        if _has_the_same_data(root, earlier, run, made_at) and _holds(on_disk, result, state):
            return result
    return None


def _method(state: State, run: Run) -> tuple[object, ...]:
    return run.command, run.seed, run.stage, run.look, run.results, code_of(state.ledger, run.code)


def _has_the_same_data(root: Path, earlier: Run, run: Run, made_at: int) -> bool:
    """A folder of data may have gained the pipeline's own files, none of which is newer than its results."""
    changed = [root / name for name, digest in run.data.items() if digest != earlier.data.get(name)]
    if not all(path.is_dir() for path in changed):
        return False
    members = [member for folder in changed for member in datafiles.data_in(folder)]
    return all(Path(member.path).stat().st_mtime_ns <= made_at for member in members)


def _holds(on_disk: intake.Intake, result: Entry[Result], state: State) -> bool:
    recorded, found = state.ledger.table(result.record.table), on_disk.found.table
    if not recorded["id"].equals(found["id"]) or numbers.differences(recorded, found):
        return False
    draws = {family: state.ledger.table(table) for family, table in (result.record.draws or {}).items()}
    return all(family in on_disk.draws and draws[family].equals(on_disk.draws[family]) for family in draws)


def why_not_taken(run: Run, name: str) -> str:
    problem = f"The analysis did not write {name}; an empty file, or one from before, is not taken for its output."
    if is_of_a_pipeline(run) and not run.clean:
        return f"{problem} If the pipeline had nothing to do, use `ledger run --clean`, which makes everything anew."
    return problem
