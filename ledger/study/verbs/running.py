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
from ledger.decide import amendments, draft, stages
from ledger.decide.state import State
from ledger.errors import InputError, LedgerError
from ledger.grammar import some
from ledger.model.plan import Analysis, Stage
from ledger.model.records import Failure, Note, Run
from ledger.store import files, worktree
from ledger.store.reading import FOLDER
from ledger.study import intake, loading, locking
from ledger.study.attachments import Attachments, data_digests, recorded_files
from ledger.study.runs import pipelines, programs, scratch
from ledger.study.runs.codebase import Codebase
from ledger.study.runs.outputs import Outputs, as_recorded, written_since
from ledger.study.verbs import recording, registering
from ledger.study.verbs.recording import Circumstances, Recorded

_INTERRUPTED = 130  # a shell's exit code for Ctrl-C


class Started(Struct, frozen=True):
    """A run that is on record, and about to begin."""

    hash: str
    command: str
    folder: Path
    """Where it runs: the study's own, or a scratch folder."""
    seed: int | None
    outputs: Outputs
    stated: Circumstances


def run(
    root: Path,
    given: str | Sequence[str] | None,
    results: Path | None,
    draws: Path | None,
    stated: Circumstances,
    clean: bool,
) -> Recorded:
    with ExitStack() as cleanup:
        with locking.writing(root) as writer:
            started = _start(root, writer, given, results, draws, stated, cleanup if clean else None)
        before = started.outputs.fingerprints()
        try:
            exit_code = programs.execute(started.command, started.folder, started.seed)
        except KeyboardInterrupt:
            _note_interruption(root, started.hash, has_written=bool(written_since(before)))
            raise
        if not exit_code:
            _bring_back(started, root)
    return _finish(root, started, exit_code, written_since(before))


def _start(
    root: Path,
    writer: locking.Writer,
    given: str | Sequence[str] | None,
    results: Path | None,
    draws: Path | None,
    stated: Circumstances,
    cleanup: ExitStack | None,
) -> Started:
    """With `cleanup`, the run is clean, and its scratch folder lasts until that closes."""
    registering.require_frozen_draft(root, writer.state)
    stage, *others = candidates = _stages(root, writer.state, stated, results)
    if not others:
        stated.fields(stage)
        stated = replace(stated, stage=stage.id or None)
    command, public_command = _command(root, given, stage)
    outputs = Outputs.of(root, candidates, results, draws)
    programs.require_startable(command, root)
    _require_inputs(root, stage.analysis)
    attachments = Attachments()
    provenance = _provenance(root, writer.state, stage, command, attachments)
    data = data_digests(root, writer.state, stage.analysis, outputs.paths)
    folder = root
    if cleanup is not None:
        code = {path: attachments.files[file] for path, file in provenance["code"].items()}
        folder = cleanup.enter_context(_clean_folder(root, writer.state, stage.analysis, code, outputs))
        command = scratch.moved(command, root)
        programs.require_startable(command, folder)
    _note_changes_since_format_1(root, writer, stage.analysis)
    entry = writer.append(
        Run,
        attachments.files,
        stage=stated.stage,
        command=public_command,
        seed=stage.analysis.seed,
        look=stated.look if any(stages.terms(candidate).has_looks for candidate in candidates) else None,
        data=data,
        results=as_recorded(outputs.results, root),
        draws=as_recorded(outputs.draws, root),
        clean=cleanup is not None,
        **provenance,
    )
    return Started(entry.hash, command, folder, stage.analysis.seed, outputs, stated)


def _stages(root: Path, state: State, stated: Circumstances, results: Path | None) -> list[Stage]:
    """Those that the run may be of. There are several only if they share one analysis, whose ids will tell."""
    candidates, registration = stated.candidates(state.plan), state.in_force.record
    writing = [stage for stage in candidates if results in [root / name for name in stage.analysis.outputs]]
    first, *others = candidates = writing or candidates
    analyses = [(stage.analysis, amendments.frozen_code(registration, stage)) for stage in candidates]
    if others and (isinstance(first.analysis.results, dict) or any(one != analyses[0] for one in analyses)):
        raise InputError(f"Say which stage to run, with `--stage ID`: {some(stage.id for stage in candidates)}.")
    return candidates


def _command(root: Path, given: str | Sequence[str] | None, stage: Stage) -> tuple[str, str]:
    """As it is run, and as it is recorded: with no absolute path."""
    in_draft = amendments.counterpart(stage, loading.read_draft(root)[0]) if (root / draft.FILE).exists() else None
    drafted = (in_draft or stage).analysis.command
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command = given if isinstance(given, str) else join([os.fspath(word) for word in given or []])
    if not (command := command or drafted or ""):
        raise InputError(
            "The plan has no analysis.command. Give one, "
            "as in `ledger run --results results.csv -- python analysis.py`."
        )
    commands.require_no_secret(command)
    as_frozen = drafted and commands.words(command) == commands.words(drafted)
    return command, commands.public(command if as_frozen else command.replace(f"{root}{os.sep}", ""), stage.analysis)


def _require_inputs(root: Path, analysis: Analysis) -> None:
    for kind, names in (("data", analysis.data), ("environment", analysis.environment)):
        if absent := [name for name in names if not (root / name).exists()]:
            raise InputError(
                f"The plan's {kind} file {absent[0]} is not there. Put it in place, and run again. "
                "Nothing was recorded."
            )


def _provenance(root: Path, state: State, stage: Stage, command: str, attachments: Attachments) -> dict[str, Any]:
    """The fields of a run that say what it is made from."""
    codebase = Codebase(root, state.plan)
    frozen = amendments.frozen_code(state.in_force.record, stage)
    code = attachments.add_code(root, codebase.code_now(stage.analysis, frozen))
    languages = programs.languages_of({path: attachments.files[file] for path, file in code.items()})
    return {
        "code": code,
        "commit": worktree.commit(root),
        "other_sources": codebase.other_sources(code),
        "environment": attachments.add_lock_files(root, codebase.lock_files(stage.analysis)) or None,
        "versions": {
            **programs.versions(command, root, languages),
            "study-ledger": __version__,
            "platform": f"{platform.system()} {platform.machine()}",
        },
    }


def _note_changes_since_format_1(root: Path, writer: locking.Writer, analysis: Analysis) -> None:
    """A plan of format 1 has no hashes of its other source, so only git can tell what has changed, and only here."""
    state = writer.state
    if state.root.record.other_sources is not None or not analysis.command:
        return
    listed = set(map(posixpath.normpath, state.in_force.record.code))
    since = worktree.changed_since_added(root, f"{FOLDER}/{state.in_force.name}")
    changed = [path for path in since if file_kinds.is_source(path) and path not in listed]
    text = f"Changed since the plan was frozen, and not listed in its analysis.code: {some(changed, most=20)}."
    if changed and all(note.record.text != text for note in state.ledger.of(Note)):
        note = writer.append(Note, text=text)
        writer.state = state.extended(Attachments().beside(state.ledger, note))


def _clean_folder(
    root: Path, state: State, analysis: Analysis, code: dict[str, bytes], outputs: Outputs
) -> AbstractContextManager[Path]:
    if not code and not analysis.data:
        raise InputError(
            "A clean run has only the plan's code and data, and this plan has neither. "
            "List them under `analysis`, and run `ledger amend --reason TEXT`."
        )
    names = [Path(os.path.relpath(path, root)).as_posix() for path in outputs.paths]
    recorded = [path for name in analysis.data for path in recorded_files(root / name, state)]
    return scratch.folder_with(code, analysis.data, names, root, without=[*outputs.paths, *recorded])


def _bring_back(started: Started, root: Path) -> None:
    """Copy what a clean run wrote to where a run in the study's folder would have left it."""
    for path in started.outputs.paths if started.folder != root else []:
        written = scratch.place(started.folder, os.path.relpath(path, root))
        if written.is_file() and written.stat().st_size:
            with written.open("rb") as source, files.replacing(path) as target:
                shutil.copyfileobj(source, target)


def _note_interruption(root: Path, run: str, *, has_written: bool) -> None:
    with locking.ending_a_run(root) as writer:
        if has_written:
            writer.append(Failure, run=run, why="unusable-results", exit_code=_INTERRUPTED)
        else:
            writer.append(Failure, run=run, why="interrupted")


def _finish(root: Path, started: Started, exit_code: int, written: list[Path]) -> Recorded:
    with locking.ending_a_run(root) as writer:
        state, outputs = writer.state, started.outputs
        run: Run = state.ledger[started.hash].record

        def failure(problem: str) -> InputError:
            why = "unusable-results" if written else "failed" if exit_code else "no-results"
            writer.append(Failure, run=started.hash, why=why, exit_code=exit_code if written else exit_code or None)
            changes = "the frozen code or, since this run wrote results, the data" if written else "the frozen code"
            return InputError(
                f"{problem}\nThe attempt is recorded as a failed run, which costs nothing. "
                f"Run again once it is mended; if that changes {changes}, add --reason."
            )

        if exit_code:
            had_only = " It had only the plan's code and data to work with." if run.clean else ""
            raise failure(f"The analysis ended with exit code {exit_code}.{had_only}")
        absent = [path for path in outputs.paths if path not in written]
        repeated = pipelines.left_as_it_was(root, state, run, outputs) if absent else None
        if not repeated and (unwritten := [path for path in outputs.results.values() if path in absent]):
            raise failure(pipelines.why_not_taken(run, loading.display_name(unwritten[0], root)))
        draws = {family: path for family, path in outputs.draws.items() if path in written or repeated}
        try:
            given = intake.read(outputs.results, draws, root, state.plan, state.roster)
            stage, fields = recording.placed(given, state, started.stated)
        except LedgerError as error:
            raise failure(str(error)) from error
        recorded = recording.append_result(writer, given, stage, run=started.hash, **fields)
        if repeated:
            recorded.remarks.append(f"The pipeline had nothing to do, so these are the values of the {repeated}.")
        if writer.uncommitted:
            recorded.remarks.append(
                f"It is safe in records/, but not yet committed ({writer.uncommitted}). "
                "The next command that adds a record will commit it, or you can."
            )
        return recorded
