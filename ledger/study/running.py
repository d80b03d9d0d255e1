"""`run`: the start of an analysis is committed before it begins, so that no attempt goes unrecorded."""

import os
import platform
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ledger import __version__
from ledger.errors import InputError, LedgerError
from ledger.model import commands, draft
from ledger.model.plan import Plan
from ledger.model.records import Failure, Run
from ledger.study import opening, recording, registering
from ledger.study.attachments import Attachments, data_digests
from ledger.study.recording import Recorded, Stated

_SHELL_WORDS = frozenset({"cd", "export", "set", "exec", "source", ".", "for", "if", "exit", "echo", "copy", "type"})


def execute(command: str, folder: Path, seed: int | None) -> int:
    """Through the shell, as the plan's writer would type it."""
    environment = {name: value for name, value in os.environ.items() if name != "LEDGER_SEED"}
    environment |= {} if seed is None else {"LEDGER_SEED": str(seed)}
    return subprocess.run(command, shell=True, cwd=folder, env=environment, check=False).returncode


def require_startable(command: str, folder: Path) -> None:
    words = command.replace('"', " ").split() if os.name == "nt" and '"' not in command[:1] else commands.words(command)
    program = next((word for word in words if not re.match(r"\w+=", word)), "")
    if program in _SHELL_WORDS or re.search(r"[$(){}~%;&|]", program):
        return  # only the shell can tell
    if not (program and shutil.which(folder / program if re.search(r"[/\\]", program) else program)):
        raise InputError(
            f"`{command}` cannot start: '{program}' is not a program here. Install it, or correct the command. "
            "Nothing was recorded."
        )


def _command(root: Path, given: str | Sequence[str] | None, plan: Plan) -> tuple[str, str]:
    """As it is run, and as it is recorded: with no absolute path."""
    drafted = (opening.read_draft(root)[0] if (root / draft.FILE).exists() else plan).analysis.command
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command = given if isinstance(given, str) else join([os.fspath(word) for word in given or []])
    if not (command := command or drafted or ""):
        raise InputError(
            "The plan has no analysis.command. Give one, "
            "as in `ledger run --results results.csv -- python analysis.py`."
        )
    commands.require_no_secret(command)
    as_frozen = drafted and commands.words(command) == commands.words(drafted)
    return command, commands.public(command if as_frozen else command.replace(f"{root}{os.sep}", ""), plan.analysis)


def _fingerprint(path: Path) -> tuple[int, ...] | None:
    status = path.stat() if path.is_file() else None
    return status and (status.st_mtime_ns, status.st_ino, status.st_size)


def run(root: Path, given: str | Sequence[str] | None, results: Path | None, stated: Stated) -> Recorded:
    with opening.writing(root) as writer:
        plan = writer.standing.plan
        registering.require_frozen_draft(root, writer.standing)
        fields, analysis = stated.fields(plan), plan.analysis
        command, recorded = _command(root, given, plan)
        if not (results := results or (root / analysis.results if analysis.results else None)):
            raise InputError("Say which file the analysis writes, with --results FILE or analysis.results in the plan.")
        require_startable(command, root)
        if absent := [name for name in analysis.data if not (root / name).exists()]:
            raise InputError(
                f"The plan's data file {absent[0]} is not there. Put it in place, and run again. Nothing was recorded."
            )
        attachments = Attachments()
        started = writer.append(
            Run,
            attachments.files,
            command=recorded,
            seed=analysis.seed,
            look=stated.look if plan.has_looks else None,
            code=attachments.add_code(root, [name for name in analysis.code if (root / name).exists()]),
            data=data_digests(root, analysis.data, results),
            results=opening.shown(Path(os.path.normpath(results)), root),
            versions={
                "study-ledger": __version__,
                "python": platform.python_version(),
                "platform": f"{platform.system()} {platform.machine()}",
            },
        )
    before = _fingerprint(results)
    try:
        exit_code = execute(command, root, analysis.seed)
    except KeyboardInterrupt:
        with opening.writing(root) as writer:
            writer.append(Failure, run=started.hash, why="interrupted")
        raise
    return _finish(root, started.hash, exit_code, results, _fingerprint(results) not in (None, before), fields)


def _finish(root: Path, run: str, exit_code: int, results: Path, written: bool, fields: dict[str, Any]) -> Recorded:
    with opening.writing(root) as writer:

        def failure(why: str, problem: str) -> InputError:
            writer.append(Failure, run=run, why=why, exit_code=exit_code or None)
            return InputError(
                f"{problem}\nThe attempt is recorded as a failed run, which costs nothing. "
                "Run again once it is mended; if that changes the frozen code, add --reason."
            )

        if exit_code:
            raise failure("failed", f"The analysis ended with exit code {exit_code}.")
        if not written:
            raise failure(
                "no-results",
                f"The analysis did not write {opening.shown(results, root)}; "
                "a file from before is not taken for its output.",
            )
        try:
            found, source = recording.read(results, root, writer.standing.plan, writer.standing.roster)
        except LedgerError as error:
            raise failure("unusable-results", str(error)) from error
        return recording.append_result(writer, found, source, run=run, **fields)
