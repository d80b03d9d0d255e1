"""`replay`: the one checking verb that runs the authors' code."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import changes
from ledger.decide.outcome import Outcome
from ledger.decide.standing import Standing
from ledger.errors import InputError, LedgerError
from ledger.model import commands, names, numbers
from ledger.model.chain import Entry
from ledger.model.plan import by_family
from ledger.model.records import Result, Run
from ledger.prose import count, some
from ledger.store import datafiles
from ledger.study import attachments, intake, opening, programs, scratch


class Replay(Struct, frozen=True):
    run: str
    reproduced: bool | None
    """None if its data were not at hand, or it came from no run."""
    message: str


def replay(root: Path, data: Path | None, announce: Callable[[str], None]) -> list[Replay]:
    """Each run whose values still count, on the data files that match its hashes."""
    standing = opening.whole(root)
    if root.is_file() and data is None and any(stage.analysis.data for stage in standing.plan.stages):
        raise InputError("A bundle holds no data. Give the folder that has them, with --data DIR.")
    home, found = (data or root).resolve(), []
    for result in _counting(standing):
        run = standing.ledger[result.record.run or ""]
        left_out = {name: _left_out(home, name, run.record, standing) for name in run.record.data}
        if unmatched := [name for name, files in left_out.items() if files is None]:
            problem = f"{some(unmatched)} is absent, or is not the file that it hashed"
            found.append(Replay(run.hash, None, f"The {run} was not replayed: {problem}."))
        else:
            without = [path for files in left_out.values() for path in files or []]
            found.append(_replay(root, home, without, standing, result, announce))
    if not found:
        raise InputError("No result came from `ledger run`, so there is nothing to replay.")
    if all(each.reproduced is None for each in found):
        raise InputError(
            f"{found[-1].message} Ask the authors for the data, "
            "and put them in place or name their folder with --data DIR."
        )
    by_hand = [entry for entry in standing.results if not entry.record.run]
    return found + [
        Replay(each.hash, None, f"The {each} was recorded from a file, and was not replayed.") for each in by_hand
    ]


def _left_out(home: Path, name: str, run: Run, standing: Standing) -> list[Path] | None:
    """The results that lie among some data, without which those have the run's hash. None if they have not."""
    path, outputs = home / name, [home / output for output in run.outputs]
    if not path.exists():
        return None
    recorded = attachments.recorded_files(path, standing)
    known = attachments.digests_of_format_1(standing) & {run.data[name]}
    ways = [outputs, [*outputs, *recorded]] if recorded else [outputs]
    return next((without for without in ways if datafiles.digest(path, without, known) == run.data[name]), None)


def _counting(standing: Standing) -> list[Entry[Result]]:
    """The results of runs, less those whose every row a later run gave again."""
    kept, later = [], dict[tuple[str | None, int | None], pl.Series]()
    for entry in reversed(standing.results):
        ids, look = standing.ledger.table(entry.record.table)["id"], (entry.record.stage, entry.record.look)
        seen = later.get(look, ids.clear())
        if (
            entry.record.run
            and isinstance(standing.ledger[entry.record.run].record, Run)
            and not ids.is_in(seen.implode()).all()
        ):
            kept.append(entry)
            later[look] = pl.concat([seen, ids])
    return kept[::-1]


def _command(root: Path, standing: Standing, run: Entry[Run]) -> str:
    """A record holds no absolute path. The draft may still know where the program is; else the PATH must."""
    recorded = run.record.command
    program, space, rest = recorded.partition(" ")
    with suppress(InputError):
        analysis = standing.stage_in(opening.read_draft(root)[0], run).analysis
        drafted = (analysis.command or "").partition(" ")[0]
        is_installed = program.removeprefix(commands.ELIDED) not in run.record.code
        if commands.public(drafted, analysis) == program and is_installed:
            return drafted + space + rest.replace(commands.ELIDED, "")
    return recorded.replace(commands.ELIDED, "")


def _replay(
    root: Path,
    home: Path,
    without: list[Path],
    standing: Standing,
    result: Entry[Result],
    announce: Callable[[str], None],
) -> Replay:
    run: Entry[Run] = standing.ledger[result.record.run or ""]
    record, command = run.record, scratch.moved(_command(root, standing, run), home)
    announce(
        f"About to run the authors' code from the {run}, with your permissions, in a scratch folder:\n  {command}\n"
        f"  code: {some(record.code) or 'none was frozen'}; data: {some(record.data) or 'none'}; seed: {record.seed}"
    )
    code = {path: standing.ledger.files[file] for path, file in record.code.items()}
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
            again = intake.read(results, draws, folder, standing.plan, standing.roster)
        except LedgerError as error:
            return Replay(run.hash, False, f"The {run} did not come back: {error}")
    recorded = standing.ledger.table(result.record.table)
    problem = _differences(recorded, again.found.table) or _other_draws(standing, result, again)
    if problem := problem or _other_decisions(standing, result, again):
        return Replay(run.hash, False, f"The {run} did not come back: {problem}.")
    return Replay(run.hash, True, f"The {run} came back: {count(len(recorded), 'row')} as recorded.")


def _other_draws(standing: Standing, result: Entry[Result], again: intake.Intake) -> str:
    for family, stored in (result.record.draws or {}).items():
        recorded = standing.ledger.table(stored)
        if family not in again.draws or numbers.differences(recorded, again.draws[family], numbers.RERUN):
            return f"the draws of '{family}' differ"
    return ""


def _other_decisions(standing: Standing, result: Entry[Result], again: intake.Intake) -> str:
    """What would have been decided otherwise, had the result held the values that came back."""
    stored = attachments.Attachments()
    tables = {
        "table": stored.add_table(again.found.table, None),
        "draws": {family: stored.add_table(again.draws[family], None) for family in result.record.draws or {}},
    }
    replayed = replace(result, record=result.record.model_copy(update=tables))
    entries = [replayed if entry is result else entry for entry in standing.ledger.entries]
    supposed = standing.extended(stored.beside(replace(standing.ledger, entries=entries)))
    counted = range(standing.results.index(result) + 1)
    before, after = Outcome.of(standing).counting(counted), Outcome.of(supposed).counting(counted)
    turned = changes.turned(before, after)
    return some(changes.turns(before, after, turned[:5]), len(turned), separator="; ")


def _differences(recorded: pl.DataFrame, again: pl.DataFrame) -> str:
    rows = names.locate(recorded["id"], again["id"])
    if (rows < 0).any() or len(again) > len(recorded):
        odd = pl.concat([recorded["id"], again["id"]])
        return f"only one of the two tables has {some(odd.filter(odd.is_unique()).head(5))}"
    again, found = again[rows], []
    for column, wrong in numbers.differences(recorded, again, numbers.RERUN).items():
        was, now = numbers.floats(recorded, column), numbers.floats(again, column)
        for row in wrong[:5].tolist():
            found.append(f"{column} of {recorded['id'][row]} was {was[row]:.10g} and is now {now[row]:.10g}")
    return some(found, separator="; ")
