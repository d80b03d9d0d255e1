"""`run`: the start of an analysis is committed before it begins, so that no attempt goes unrecorded."""

import os
import platform
import posixpath
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ledger import __version__
from ledger.analysis import commands, file_kinds
from ledger.decide import amendments, stages
from ledger.decide.state import State
from ledger.errors import InputError, LedgerError
from ledger.grammar import some
from ledger.model.chain import Entry
from ledger.model.plan import Analysis, Plan, Stage
from ledger.model.records import Failure, Note, Result, Run
from ledger.store import files, worktree
from ledger.store.reading import FOLDER
from ledger.study import analysis_output, digests, loading, locking, proposals
from ledger.study.analysis_output import AnalysisOutput
from ledger.study.attachments import Attachments
from ledger.study.runs import output_files, pipelines, programs, scratch
from ledger.study.runs.codebase import Codebase
from ledger.study.runs.output_files import OutputFiles
from ledger.study.verbs import recording
from ledger.study.verbs.recording import Circumstances, Recorded

_INTERRUPTED = 130  # a shell's exit code for Ctrl-C
_MOST_FILES_NAMED = 20


class RunRequest(Struct, frozen=True):
    """What the researcher asks for. The plan gives the command and the files that are None here."""

    command: str | Sequence[str] | None
    results: Path | None
    draws: Path | None
    circumstances: Circumstances
    clean: bool


class _StartedRun(Struct, frozen=True):
    """A run that is on record, and about to begin."""

    hash: str
    command: str
    folder: Path
    """It runs here: in the study's own folder, or in a scratch folder."""
    seed: int | None
    outputs: OutputFiles
    circumstances: Circumstances


def run(root: Path, request: RunRequest) -> Recorded:
    """The lock is held to record the start and the end, and not while the analysis runs."""
    with ExitStack() as scratch_folders:
        with locking.writing(root) as writer:
            started = _record_start(root, writer, request, scratch_folders)
        stamps = output_files.stamps(started.outputs)
        try:
            exit_code = programs.execute(started.command, started.folder, started.seed)
        except KeyboardInterrupt:
            _record_interruption(root, started, output_files.written_since(stamps))
            raise
        if request.clean and not exit_code:
            _copy_outputs_back(root, started)
    return _record_end(root, started, exit_code, output_files.written_since(stamps))


def _record_start(root: Path, writer: locking.Writer, request: RunRequest, scratch_folders: ExitStack) -> _StartedRun:
    """Check all that can be checked first, since the record can never be taken back."""
    state = writer.state
    drafted = proposals.require_frozen_draft(root, state)
    possible_stages = _possible_stages(root, state, request)
    stage = possible_stages[0]
    circumstances = request.circumstances
    if len(possible_stages) == 1:
        circumstances.check(stage)
        circumstances = replace(circumstances, stage=stage.id or None)
    planned_command = _planned_command(stage, drafted)
    command = _command_to_run(request.command, planned_command)
    outputs = output_files.expected(root, possible_stages, request.results, request.draws)
    programs.require_startable(command, root)
    _require_inputs(root, stage.analysis)

    attachments = Attachments()
    provenance = _provenance(root, state, stage, command, attachments)
    data = digests.of_data(root, state, stage.analysis, outputs.paths)
    recorded_command = _command_to_record(command, planned_command, root, stage.analysis)
    folder = root
    if request.clean:
        code = attachments.contents_of(provenance["code"])
        folder = scratch_folders.enter_context(_clean_folder(root, state, stage.analysis, code, outputs))
        command = scratch.adapt_command(command, root)
        programs.require_startable(command, folder)

    _note_changes_since_format_1(root, writer, stage.analysis)
    has_looks = any(stages.terms(possible).has_looks for possible in possible_stages)
    look = circumstances.look if has_looks else None
    entry = writer.append(
        Run,
        attachments,
        stage=circumstances.stage,
        command=recorded_command,
        seed=stage.analysis.seed,
        look=look,
        data=data,
        results=output_files.as_recorded(outputs.results, root),
        draws=output_files.as_recorded(outputs.draws, root),
        clean=bool(request.clean),
        **provenance,
    )
    return _StartedRun(entry.hash, command, folder, stage.analysis.seed, outputs, circumstances)


def _possible_stages(root: Path, state: State, request: RunRequest) -> list[Stage]:
    """A run may be of several stages only if they share one analysis. The ids of its results will then tell."""
    possible = request.circumstances.possible_stages(state.plan)
    with_that_file = [stage for stage in possible if _writes(stage, request.results, root)]
    possible = with_that_file or possible
    if len(possible) > 1 and not _share_one_analysis(possible, state):
        raise InputError(f"Say which stage to run, with `--stage ID`: {some(stage.id for stage in possible)}.")
    return possible


def _writes(stage: Stage, path: Path | None, root: Path) -> bool:
    return any(root / name == path for name in stage.analysis.outputs)


def _share_one_analysis(possible_stages: list[Stage], state: State) -> bool:
    first, *others = possible_stages
    has_a_file_for_each_family = isinstance(first.analysis.results, dict)
    if has_a_file_for_each_family or any(other.analysis != first.analysis for other in others):
        return False
    registration = state.in_force.record
    code = amendments.frozen_code(registration, first)
    return all(amendments.frozen_code(registration, other) == code for other in others)


def _planned_command(stage: Stage, drafted: Plan | None) -> str | None:
    """The draft has the command with its absolute paths, which the frozen plan lacks."""
    in_draft = amendments.counterpart(stage, drafted) if drafted else None
    return (in_draft or stage).analysis.command


def _command_to_run(given: str | Sequence[str] | None, planned: str | None) -> str:
    command = _as_command_line(given) or planned
    if not command:
        raise InputError(
            "The plan has no analysis.command. Give one, "
            "as in `ledger run --results results.csv -- python analysis.py`."
        )
    if command != planned:
        commands.require_fit_to_record(command)
    return command


def _as_command_line(given: str | Sequence[str] | None) -> str:
    if isinstance(given, str):
        return given
    words = [os.fspath(word) for word in given or []]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _command_to_record(command: str, planned: str | None, root: Path, analysis: Analysis) -> str:
    """The plan's own command must come out as it was frozen. In another, the study's paths are made relative."""
    is_as_planned = planned and commands.words(command) == commands.words(planned)
    if not is_as_planned:
        command = command.replace(f"{root}{os.sep}", "")
    return commands.public(command, analysis)


def _require_inputs(root: Path, analysis: Analysis) -> None:
    for kind, names in (("data", analysis.data), ("environment", analysis.environment)):
        for name in names:
            if not (root / name).exists():
                raise InputError(
                    f"The plan's {kind} file {name} is not there. Put it in place, and run again. Nothing was recorded."
                )


def _provenance(root: Path, state: State, stage: Stage, command: str, attachments: Attachments) -> dict[str, Any]:
    """Gather the fields of a run that say what it is made from, and attach the files that they name."""
    codebase = Codebase(root, state.plan)
    frozen = amendments.frozen_code(state.in_force.record, stage)
    code = attachments.add_code(root, codebase.code_now(stage.analysis, frozen))
    interpreters = programs.interpreters_for(attachments.contents_of(code))
    return {
        "code": code,
        "commit": worktree.commit(root),
        "other_sources": codebase.other_sources(code),
        "environment": attachments.add_lock_files(root, codebase.lock_files(stage.analysis)) or None,
        "versions": {
            **programs.versions(command, root, interpreters),
            "study-ledger": __version__,
            "platform": f"{platform.system()} {platform.machine()}",
        },
    }


def _clean_folder(
    root: Path, state: State, analysis: Analysis, code: dict[str, bytes], outputs: OutputFiles
) -> AbstractContextManager[Path]:
    if not code and not analysis.data:
        raise InputError(
            "A clean run has only the plan's code and data, and this plan has neither. "
            "List them under `analysis`, and run `ledger amend --reason TEXT`."
        )
    output_names = [Path(os.path.relpath(path, root)).as_posix() for path in outputs.paths]
    not_data = list(outputs.paths)
    for name in analysis.data:
        not_data += digests.recorded_results_in(root / name, state)
    return scratch.folder_with(code, analysis.data, output_names, root, without=not_data)


def _note_changes_since_format_1(root: Path, writer: locking.Writer, analysis: Analysis) -> None:
    """A plan of format 1 has no hashes of its other source, so only git can tell what has changed, and only here."""
    state = writer.state
    if state.root.record.other_sources is not None or not analysis.command:
        return
    frozen = {posixpath.normpath(path) for path in state.in_force.record.code}
    changed_files = worktree.changed_since_added(root, f"{FOLDER}/{state.in_force.name}")
    changed_source = [path for path in changed_files if file_kinds.is_source(path) and path not in frozen]
    if not changed_source:
        return
    names = some(changed_source, most=_MOST_FILES_NAMED)
    text = f"Changed since the plan was frozen, and not listed in its analysis.code: {names}."
    if all(note.record.text != text for note in state.ledger.of(Note)):
        writer.append(Note, text=text)


def _copy_outputs_back(root: Path, started: _StartedRun) -> None:
    """Copy what a clean run wrote to where a run in the study's folder would have left it."""
    for path in started.outputs.paths:
        in_scratch = scratch.make_place(started.folder, os.path.relpath(path, root))
        if in_scratch.is_file() and in_scratch.stat().st_size:
            with in_scratch.open("rb") as source, files.replacing(path) as target:
                shutil.copyfileobj(source, target)


def _record_interruption(root: Path, started: _StartedRun, written: list[Path]) -> None:
    with locking.ending_a_run(root) as writer:
        if written:
            writer.append(Failure, run=started.hash, why="unusable-results", exit_code=_INTERRUPTED)
        else:
            writer.append(Failure, run=started.hash, why="interrupted")


def _record_end(root: Path, started: _StartedRun, exit_code: int, written: list[Path]) -> Recorded:
    """Record the run's result. If it has none that can be used, record its failure and raise InputError."""
    with locking.ending_a_run(root) as writer:
        state = writer.state
        run_record: Run = state.ledger[started.hash].record
        try:
            _require_success(run_record, exit_code)
            output, repeated = _read_output(root, state, run_record, started.outputs, written)
            stage = recording.stage_to_record(output, state, started.circumstances)
        except LedgerError as error:
            _record_failure(writer, started, exit_code, written)
            raise InputError(f"{error}\n{_advice_after_failure(written)}") from error

        recorded = recording.append_result(writer, output, stage, started.circumstances, run=started.hash)
        if repeated:
            recorded.remarks.append(f"The pipeline had nothing to do, so these are the values of the {repeated}.")
        if writer.why_uncommitted:
            recorded.remarks.append(
                f"It is safe in records/, but not yet committed ({writer.why_uncommitted}). "
                "The next command that adds a record will commit it, or you can."
            )
        return recorded


def _require_success(run_record: Run, exit_code: int) -> None:
    if exit_code:
        problem = f"The analysis ended with exit code {exit_code}."
        if run_record.clean:
            problem += " It had only the plan's code and data to work with."
        raise InputError(problem)


def _read_output(
    root: Path, state: State, run_record: Run, outputs: OutputFiles, written: list[Path]
) -> tuple[AnalysisOutput, Entry[Result] | None]:
    """Read what the run wrote. If it was a pipeline with nothing to do, give also the result that it repeats."""
    if any(path not in written for path in outputs.paths):
        unchanged = pipelines.unchanged_output(root, state, run_record, outputs)
        if unchanged:
            return unchanged
    for path in outputs.results.values():
        if path not in written:
            raise InputError(_describe_unwritten(run_record, loading.display_name(path, root)))
    draws = {family_id: path for family_id, path in outputs.draws.items() if path in written}
    return analysis_output.read(outputs.results, draws, root, state.plan, state.roster), None


def _describe_unwritten(run_record: Run, name: str) -> str:
    problem = f"The analysis did not write {name}; an empty file, or one from before, is not taken for its output."
    if pipelines.may_have_skipped(run_record):
        problem += " If the pipeline had nothing to do, use `ledger run --clean`, which makes everything anew."
    return problem


def _record_failure(writer: locking.Writer, started: _StartedRun, exit_code: int, written: list[Path]) -> None:
    if written:  # even an exit code of 0 is recorded, which marks that results could be seen
        writer.append(Failure, run=started.hash, why="unusable-results", exit_code=exit_code)
    elif exit_code:
        writer.append(Failure, run=started.hash, why="failed", exit_code=exit_code)
    else:
        writer.append(Failure, run=started.hash, why="no-results")


def _advice_after_failure(written: list[Path]) -> str:
    watched = "the frozen code or, since this run wrote results, the data" if written else "the frozen code"
    return (
        "The attempt is recorded as a failed run, which costs nothing. "
        f"Run again once it is mended; if that changes {watched}, add --reason."
    )
