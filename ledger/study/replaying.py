"""`replay`: the one checking verb that runs the authors' code."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import polars as pl
from msgspec import Struct

from ledger.decide.standing import Standing
from ledger.errors import InputError, LedgerError
from ledger.model import commands, names, numbers
from ledger.model.chain import Entry
from ledger.model.plan import by_family
from ledger.model.records import Digest, Result, Run
from ledger.prose import count, some
from ledger.store import files
from ledger.study import attachments, intake, opening, running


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
        if unmatched := [
            name
            for name, digest in run.record.data.items()
            if not (home / name).exists()
            or not _has_digest(home / name, digest, standing, [home / each for each in run.record.outputs])
        ]:
            found.append(
                Replay(
                    run.hash,
                    None,
                    f"The {run} was not replayed: {some(unmatched)} is absent, or is not the file that it hashed.",
                )
            )
        else:
            found.append(_replay(root, home, standing, run, result, announce))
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


def _has_digest(path: Path, digest: Digest, standing: Standing, outputs: list[Path]) -> bool:
    ways = (outputs, [*outputs, *attachments.recorded_files(path, standing)])
    return any(files.digest(path, without, [digest]) == digest for without in dict.fromkeys(map(tuple, ways)))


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
        if commands.public(drafted, analysis) == program and program.removeprefix(commands.ELIDED) not in analysis.code:
            return drafted + space + rest.replace(commands.ELIDED, "")
    return recorded.replace(commands.ELIDED, "")


def _replay(
    root: Path,
    home: Path,
    standing: Standing,
    run: Entry[Run],
    result: Entry[Result],
    announce: Callable[[str], None],
) -> Replay:
    record, command = run.record, _command(root, standing, run)
    announce(
        f"About to run the authors' code from the {run}, with your permissions, in a scratch folder:\n  {command}\n"
        f"  code: {some(record.code) or 'none was frozen'}; data: {some(record.data) or 'none'}; seed: {record.seed}"
    )
    paths = [*record.code, *record.data, *record.outputs]
    with tempfile.TemporaryDirectory(prefix="ledger-replay-") as scratch:
        # Deep enough that a path such as ../data/x.csv still ends inside the scratch folder.
        folder = Path(scratch, *["study"] * (1 + max(path.split("/").count("..") for path in paths)))
        folder.mkdir(parents=True)
        place = {path: Path(os.path.normpath(folder / path)) for path in paths}
        for path in paths:
            place[path].parent.mkdir(parents=True, exist_ok=True)
        for path, file in record.code.items():
            place[path].write_bytes(standing.ledger.files[file])
            place[path].chmod(0o700)
        for path in record.data:
            if (home / path).is_dir():
                shutil.copytree(home / path, place[path], dirs_exist_ok=True)
            else:
                shutil.copyfile(home / path, place[path])
        running.require_startable(command, folder)
        if exit_code := running.execute(command, folder, record.seed):
            if not record.code:
                raise InputError(
                    f"The {run} cannot be replayed: its command failed, and the plan froze no code for it."
                )
            return Replay(run.hash, False, f"The {run} did not come back: its code ended with exit code {exit_code}.")
        results, draws = (
            {family: place[name] for family, name in by_family(files).items()}
            for files in (record.results, record.draws)
        )
        try:
            again = intake.read(results, draws, folder, standing.plan, standing.roster)
        except LedgerError as error:
            return Replay(run.hash, False, f"The {run} did not come back: {error}")
    recorded = standing.ledger.table(result.record.table)
    if differences := _differences(recorded, again.found.table):
        return Replay(run.hash, False, f"The {run} did not come back: {differences}.")
    for family, stored in (result.record.draws or {}).items():
        if family not in again.draws or numbers.differences(standing.ledger.table(stored), again.draws[family]):
            return Replay(run.hash, False, f"The {run} did not come back: the draws of '{family}' differ.")
    return Replay(run.hash, True, f"The {run} came back: {count(len(recorded), 'row')} as recorded.")


def _differences(recorded: pl.DataFrame, again: pl.DataFrame) -> str:
    rows = names.locate(recorded["id"], again["id"])
    if (rows < 0).any() or len(again) > len(recorded):
        odd = pl.concat([recorded["id"], again["id"]])
        return f"only one of the two tables has {some(odd.filter(odd.is_unique()).head(5))}"
    again, found = again[rows], []
    for column, wrong in numbers.differences(recorded, again).items():
        was, now = numbers.floats(recorded, column), numbers.floats(again, column)
        for row in wrong[:5].tolist():
            found.append(f"{column} of {recorded['id'][row]} was {was[row]:.10g} and is now {now[row]:.10g}")
    return some(found, separator="; ")
