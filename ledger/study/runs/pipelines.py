"""A pipeline with nothing to do writes no results. Those on the disk count only if an earlier run vouches for them."""

from pathlib import Path

from ledger.analysis import commands, file_kinds
from ledger.audit.reruns import origin_of
from ledger.decide.amendments import code_of
from ledger.decide.state import State
from ledger.errors import LedgerError
from ledger.frames import numbers
from ledger.model.chain import Entry, Ledger
from ledger.model.records import Result, Run
from ledger.store import datafiles
from ledger.study import analysis_output
from ledger.study.analysis_output import AnalysisOutput
from ledger.study.runs.output_files import OutputFiles


def unchanged_output(
    root: Path, state: State, run: Run, outputs: OutputFiles
) -> tuple[AnalysisOutput, Entry[Result]] | None:
    """Read the files on the disk, if they hold a result that the same pipeline gave earlier from the same data.

    That result is given too.
    """
    if not may_have_skipped(run):
        return None
    try:
        on_disk = analysis_output.read(outputs.results, outputs.draws, root, state.plan, state.roster)
    except LedgerError:
        return None
    written_at_ns = max(path.stat().st_mtime_ns for path in outputs.paths)
    for result in reversed(state.results):
        earlier = origin_of(state.ledger, result).record
        if (
            isinstance(earlier, Run)
            and _is_the_same_analysis(state.ledger, earlier, run)
            and _has_the_same_data(root, earlier, run, written_at_ns)
            and _has_the_same_values(state.ledger, result.record, on_disk)
        ):
            return on_disk, result
    return None


def may_have_skipped(run: Run) -> bool:
    """A clean run has nothing from before, so it skips no step."""
    return not run.clean and file_kinds.is_pipeline(commands.words(run.command), run.code)


def _is_the_same_analysis(ledger: Ledger, earlier: Run, run: Run) -> bool:
    return (
        earlier.command == run.command
        and earlier.seed == run.seed
        and earlier.stage == run.stage
        and earlier.look == run.look
        and earlier.results == run.results
        and code_of(ledger, earlier.code) == code_of(ledger, run.code)
    )


def _has_the_same_data(root: Path, earlier: Run, run: Run, written_at_ns: int) -> bool:
    """A folder of data may have gained the pipeline's own files, none of which is newer than its results."""
    changed = [root / name for name, digest in run.data.items() if digest != earlier.data.get(name)]
    if not all(path.is_dir() for path in changed):
        return False
    for folder in changed:
        if any(Path(member.path).stat().st_mtime_ns > written_at_ns for member in datafiles.data_in(folder)):
            return False
    return True


def _has_the_same_values(ledger: Ledger, result: Result, on_disk: AnalysisOutput) -> bool:
    recorded = ledger.table(result.table)
    present = on_disk.results.table
    if not recorded["id"].equals(present["id"]) or numbers.differences(recorded, present):
        return False
    for family_id, stored in (result.draws or {}).items():
        if family_id not in on_disk.draws or not ledger.table(stored).equals(on_disk.draws[family_id]):
            return False
    return True
