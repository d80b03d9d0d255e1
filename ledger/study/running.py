"""`run`: the start of an analysis is committed before it begins, so that no attempt goes unrecorded."""

import os
import platform
import posixpath
import re
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ledger import __version__
from ledger.decide import amendments, draft, stages
from ledger.errors import InputError, LedgerError
from ledger.model import commands
from ledger.model.plan import Analysis, Plan, Stage, by_family
from ledger.model.records import Failure, Note, Run
from ledger.prose import some
from ledger.study import intake, opening, recording, registering
from ledger.study.attachments import Attachments, data_digests
from ledger.study.recording import Recorded, Stated

_SOURCE_SUFFIXES = frozenset(
    ".py .r .rmd .qmd .ipynb .do .ado .sas .sps .jl .m .sh .bash .ps1 .bat .sql .stan .smk .nf .mk .c .cpp .js".split()
)
_INTERRUPTED = 130  # a shell's exit code for Ctrl-C
_SOURCE_NAMES = frozenset({"makefile", "snakefile"})


def execute(command: str, folder: Path, seed: int | None) -> int:
    """Through the shell, as the plan's writer would type it."""
    environment = {name: value for name, value in os.environ.items() if name != "LEDGER_SEED"}
    environment |= {} if seed is None else {"LEDGER_SEED": str(seed)}
    return subprocess.run(command, shell=True, cwd=folder, env=environment, check=False).returncode


def require_startable(command: str, folder: Path) -> None:
    """A run is on record once it starts, so a mistyped program is caught before. Windows's shell cannot be asked."""
    program = next((word for word in commands.words(command) if not re.match(r"\w+=", word)), "")
    if os.name == "nt" or re.search(r"[$(){}~%;&|<>`*?#]", program):
        return
    question = f"test -x {shlex.quote(program)}" if "/" in program else f"command -v {shlex.quote(program)}"
    if subprocess.run(question, shell=True, cwd=folder, capture_output=True, check=False).returncode:
        raise InputError(
            f"`{command}` cannot start: '{program}' is not a program here. Install it, or correct the command. "
            "Nothing was recorded."
        )


def _note_unlisted_changes(writer: opening.Writer, analysis: Analysis) -> None:
    """Source files that git tracks may take part in the analysis, though the plan does not list them."""
    standing = writer.standing
    listed = {posixpath.normpath(path) for path in standing.in_force.record.code}
    changed = [
        path
        for path in writer.appender.changed_since(standing.in_force)
        if path not in listed and (Path(path).suffix.lower() in _SOURCE_SUFFIXES or path.lower() in _SOURCE_NAMES)
    ]
    text = f"Changed since the plan was frozen, and not listed in its analysis.code: {some(changed, most=20)}."
    if changed and analysis.command and all(note.record.text != text for note in standing.ledger.of(Note)):
        note = writer.append(Note, text=text)
        writer.standing = standing.extended(Attachments().beside(standing.ledger, note))


def _command(root: Path, given: str | Sequence[str] | None, stage: Stage) -> tuple[str, str]:
    """As it is run, and as it is recorded: with no absolute path."""
    in_draft = amendments.counterpart(stage, opening.read_draft(root)[0]) if (root / draft.FILE).exists() else None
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


def _fingerprint(path: Path) -> tuple[int, ...] | None:
    status = path.stat() if path.is_file() else None
    return status and (status.st_mtime_ns, status.st_ino, status.st_size)


class Outputs(Struct, frozen=True):
    """The files that a run is to write, by family. One that serves all families is under None."""

    results: dict[str | None, Path]
    draws: dict[str | None, Path]

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys([*self.results.values(), *self.draws.values()]))


def _stages(root: Path, plan: Plan, stated: Stated, results: Path | None) -> list[Stage]:
    """Those that the run may be of. There are several only if they share one analysis, whose ids will tell."""
    candidates = stated.candidates(plan)
    writing = [stage for stage in candidates if results in [root / name for name in stage.analysis.outputs]]
    first, *others = candidates = writing or candidates
    if others and (isinstance(first.analysis.results, dict) or any(one.analysis != first.analysis for one in others)):
        raise InputError(f"Say which stage to run, with `--stage ID`: {some(stage.id for stage in candidates)}.")
    return candidates


def _outputs(root: Path, candidates: list[Stage], results: Path | None, draws: Path | None) -> Outputs:
    analysis, families = candidates[0].analysis, {None, *(family.id for one in candidates for family in one.families)}

    def files(given: Path | None, planned: dict[str | None, str]) -> dict[str | None, Path]:
        paths = {family: root / name for family, name in planned.items() if family in families}
        return {family: path for family, path in paths.items() if given in (None, path)} or (
            {None: given} if given else {}
        )

    if not (written := files(results, by_family(analysis.results))):
        raise InputError("Say which file the analysis writes, with --results FILE or analysis.results in the plan.")
    needs_draws = any(family.method.takes_draws for stage in candidates for family in stage.families)
    return Outputs(written, files(draws, by_family(analysis.draws)) if needs_draws else {})


def _as_recorded(paths: dict[str | None, Path], root: Path) -> str | dict[str | None, str] | None:
    names = {family: opening.shown(Path(os.path.normpath(path)), root) for family, path in paths.items()}
    return names.get(None, names or None)


def run(
    root: Path, given: str | Sequence[str] | None, results: Path | None, draws: Path | None, stated: Stated
) -> Recorded:
    with opening.writing(root) as writer:
        registering.require_frozen_draft(root, writer.standing)
        stage, *others = candidates = _stages(root, writer.standing.plan, stated, results)
        if not others:
            stated.fields(stage)
            stated = replace(stated, stage=stage.id or None)
        analysis = stage.analysis
        command, recorded = _command(root, given, stage)
        outputs = _outputs(root, candidates, results, draws)
        require_startable(command, root)
        if absent := [name for name in analysis.data if not (root / name).exists()]:
            raise InputError(
                f"The plan's data file {absent[0]} is not there. Put it in place, and run again. Nothing was recorded."
            )
        attachments = Attachments()
        code = attachments.add_code(root, [name for name in analysis.code if (root / name).exists()])
        _note_unlisted_changes(writer, analysis)
        started = writer.append(
            Run,
            attachments.files,
            stage=stated.stage,
            command=recorded,
            seed=analysis.seed,
            look=stated.look if any(stages.terms(each).has_looks for each in candidates) else None,
            code=code,
            data=data_digests(root, writer.standing, analysis, outputs.paths),
            results=_as_recorded(outputs.results, root),
            draws=_as_recorded(outputs.draws, root),
            versions={
                "study-ledger": __version__,
                "python": platform.python_version(),
                "platform": f"{platform.system()} {platform.machine()}",
            },
        )
    before = {path: _fingerprint(path) for path in outputs.paths}
    try:
        exit_code = execute(command, root, analysis.seed)
    except KeyboardInterrupt:
        with opening.ending_a_run(root) as writer:
            if _written(before):
                writer.append(Failure, run=started.hash, why="unusable-results", exit_code=_INTERRUPTED)
            else:
                writer.append(Failure, run=started.hash, why="interrupted")
        raise
    return _finish(root, started.hash, exit_code, outputs, _written(before), stated)


def _written(before: dict[Path, tuple[int, ...] | None]) -> list[Path]:
    """A shell makes the file of `> results.csv` before the analysis starts, so an empty one does not count."""
    return [
        path for path, earlier in before.items() if _fingerprint(path) not in (None, earlier) and path.stat().st_size
    ]


def _finish(root: Path, run: str, exit_code: int, outputs: Outputs, written: list[Path], stated: Stated) -> Recorded:
    with opening.ending_a_run(root) as writer:

        def failure(why: str, problem: str) -> InputError:
            writer.append(Failure, run=run, why=why, exit_code=exit_code if written else exit_code or None)
            changes = "the frozen code or, since this run wrote results, the data" if written else "the frozen code"
            return InputError(
                f"{problem}\nThe attempt is recorded as a failed run, which costs nothing. "
                f"Run again once it is mended; if that changes {changes}, add --reason."
            )

        if exit_code:
            raise failure(
                "unusable-results" if written else "failed", f"The analysis ended with exit code {exit_code}."
            )
        if absent := [path for path in outputs.results.values() if path not in written]:
            raise failure(
                "unusable-results" if written else "no-results",
                f"The analysis did not write {opening.shown(absent[0], root)}; "
                "an empty file, or one from before, is not taken for its output.",
            )
        standing = writer.standing
        draws = {family: path for family, path in outputs.draws.items() if path in written}
        try:
            given = intake.read(outputs.results, draws, root, standing.plan, standing.roster)
            stage, fields = recording.placed(given, standing, stated)
        except LedgerError as error:
            raise failure("unusable-results", str(error)) from error
        recorded = recording.append_result(writer, given, stage, run=run, **fields)
        if writer.uncommitted:
            recorded.remarks.append(
                f"It is safe in records/, but not yet committed ({writer.uncommitted}). "
                "The next command that adds a record will commit it, or you can."
            )
        return recorded
