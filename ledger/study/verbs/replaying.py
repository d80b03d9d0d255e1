"""`replay`: the one checking verb that runs the authors' code."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.analysis import commands
from ledger.decide import sensitivity
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.errors import InputError, LedgerError
from ledger.frames import lookup, numbers
from ledger.grammar import count, some
from ledger.model.chain import Entry
from ledger.model.plan import by_family
from ledger.model.records import Result, Run
from ledger.store import datafiles
from ledger.study import attachments, intake, loading
from ledger.study.runs import programs, scratch


class Replay(Struct, frozen=True):
    run: str
    reproduced: bool | None
    """None if its data were not at hand, or it came from no run."""
    message: str


def replay(root: Path, data: Path | None, announce: Callable[[str], None]) -> list[Replay]:
    """Each run whose values still count, on the data files that match its hashes."""
    state = loading.undamaged(root)
    if root.is_file() and data is None and any(stage.analysis.data for stage in state.plan.stages):
        raise InputError("A bundle holds no data. Give the folder that has them, with --data DIR.")
    home, found = (data or root).resolve(), []
    for result in _counting(state):
        run = state.ledger[result.record.run or ""]
        left_out = {name: _left_out(home, name, run.record, state) for name in run.record.data}
        if unmatched := [name for name, files in left_out.items() if files is None]:
            problem = f"{some(unmatched)} is absent, or is not the file that it hashed"
            found.append(Replay(run.hash, None, f"The {run} was not replayed: {problem}."))
        else:
            without = [path for files in left_out.values() for path in files or []]
            found.append(_replay(root, home, without, state, result, announce))
    if not found:
        raise InputError("No result came from `ledger run`, so there is nothing to replay.")
    if all(each.reproduced is None for each in found):
        raise InputError(
            f"{found[-1].message} Ask the authors for the data, "
            "and put them in place or name their folder with --data DIR."
        )
    by_hand = [entry for entry in state.results if not entry.record.run]
    return found + [
        Replay(each.hash, None, f"The {each} was recorded from a file, and was not replayed.") for each in by_hand
    ]


def _left_out(home: Path, name: str, run: Run, state: State) -> list[Path] | None:
    """The results that lie among some data, without which those have the run's hash. None if they have not."""
    path, outputs = home / name, [home / output for output in run.outputs]
    if not path.exists():
        return None
    recorded = attachments.recorded_files(path, state)
    known = attachments.digests_of_format_1(state) & {run.data[name]}
    ways = [outputs, [*outputs, *recorded]] if recorded else [outputs]
    return next((without for without in ways if datafiles.digest(path, without, known) == run.data[name]), None)


def _counting(state: State) -> list[Entry[Result]]:
    """The results of runs, less those whose every row a later run gave again."""
    kept, later = [], dict[tuple[str | None, int | None], pl.Series]()
    for entry in reversed(state.results):
        ids, look = state.ledger.table(entry.record.table)["id"], (entry.record.stage, entry.record.look)
        seen = later.get(look, ids.clear())
        if (
            entry.record.run
            and isinstance(state.ledger[entry.record.run].record, Run)
            and not ids.is_in(seen.implode()).all()
        ):
            kept.append(entry)
            later[look] = pl.concat([seen, ids])
    return kept[::-1]


def _command(root: Path, state: State, run: Entry[Run]) -> str:
    """A record holds no absolute path. The draft may still know where the program is; else the PATH must."""
    recorded = run.record.command
    program, space, rest = recorded.partition(" ")
    with suppress(InputError):
        analysis = state.stage_in(loading.read_draft(root)[0], run).analysis
        drafted = (analysis.command or "").partition(" ")[0]
        is_installed = program.removeprefix(commands.ELIDED) not in run.record.code
        if commands.public(drafted, analysis) == program and is_installed:
            return drafted + space + rest.replace(commands.ELIDED, "")
    return recorded.replace(commands.ELIDED, "")


def _replay(
    root: Path,
    home: Path,
    without: list[Path],
    state: State,
    result: Entry[Result],
    announce: Callable[[str], None],
) -> Replay:
    run: Entry[Run] = state.ledger[result.record.run or ""]
    record, command = run.record, scratch.moved(_command(root, state, run), home)
    announce(
        f"About to run the authors' code from the {run}, with your permissions, in a scratch folder:\n  {command}\n"
        f"  code: {some(record.code) or 'none was frozen'}; data: {some(record.data) or 'none'}; seed: {record.seed}"
    )
    code = {path: state.ledger.files[file] for path, file in record.code.items()}
    with scratch.folder_with(code, record.data, record.outputs, home, without) as folder:
        programs.require_startable(command, folder)
        if exit_code := programs.execute(command, folder, record.seed):
            if not record.code:
                raise InputError(
                    f"The {run} cannot be replayed: its command failed, and the plan froze no code for it."
                )
            return Replay(run.hash, False, f"The {run} did not come back: its code ended with exit code {exit_code}.")
        results, draws = (
            {family: scratch.place(folder, name) for family, name in by_family(files).items()}
            for files in (record.results, record.draws)
        )
        try:
            again = intake.read(results, draws, folder, state.plan, state.roster)
        except LedgerError as error:
            return Replay(run.hash, False, f"The {run} did not come back: {error}")
    recorded = state.ledger.table(result.record.table)
    problem = _differences(recorded, again.found.table) or _other_draws(state, result, again)
    if problem := problem or _other_decisions(state, result, again):
        return Replay(run.hash, False, f"The {run} did not come back: {problem}.")
    return Replay(run.hash, True, f"The {run} came back: {count(len(recorded), 'row')} as recorded.")


def _other_draws(state: State, result: Entry[Result], again: intake.Intake) -> str:
    for family, stored in (result.record.draws or {}).items():
        recorded = state.ledger.table(stored)
        if family not in again.draws or numbers.differences(recorded, again.draws[family], numbers.RERUN):
            return f"the draws of '{family}' differ"
    return ""


def _other_decisions(state: State, result: Entry[Result], again: intake.Intake) -> str:
    """What would have been decided otherwise, had the result held the values that came back."""
    stored = attachments.Attachments()
    tables = {
        "table": stored.add_table(again.found.table, None),
        "draws": {family: stored.add_table(again.draws[family], None) for family in result.record.draws or {}},
    }
    replayed = replace(result, record=result.record.model_copy(update=tables))
    entries = [replayed if entry is result else entry for entry in state.ledger.entries]
    supposed = state.extended(stored.beside(replace(state.ledger, entries=entries)))
    counted = range(state.results.index(result) + 1)
    before, after = Outcome.of(state).counting(counted), Outcome.of(supposed).counting(counted)
    turned = sensitivity.turned(before, after)
    return some(sensitivity.turns(before, after, turned[:5]), len(turned), separator="; ")


def _differences(recorded: pl.DataFrame, again: pl.DataFrame) -> str:
    rows = lookup.locate(recorded["id"], again["id"])
    if (rows < 0).any() or len(again) > len(recorded):
        odd = pl.concat([recorded["id"], again["id"]])
        return f"only one of the two tables has {some(odd.filter(odd.is_unique()).head(5))}"
    again, found = again[rows], []
    for column, wrong in numbers.differences(recorded, again, numbers.RERUN).items():
        was, now = numbers.floats(recorded, column), numbers.floats(again, column)
        for row in wrong[:5].tolist():
            found.append(f"{column} of {recorded['id'][row]} was {was[row]:.10g} and is now {now[row]:.10g}")
    return some(found, separator="; ")
