"""What an analysis gave, from files or Python objects, to one result of one stage."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct

from ledger import formats
from ledger.decide.roster import Roster
from ledger.errors import InputError, did_you_mean
from ledger.frames import numbers
from ledger.grammar import some
from ledger.model.manuscript import Manuscript
from ledger.model.plan import Family, Plan, Stage
from ledger.model.records import Digest
from ledger.results import ResultsTable, draws, joined, read_results
from ledger.study import loading, manuscripts
from ledger.study.attachments import digest_of

Sources = Mapping[str | None, Any]
"""Files or tables by family. One that serves all families is under None."""


class Intake(Struct, frozen=True):
    found: ResultsTable
    source: Digest | None
    """Of the file, if there was just one."""
    draws: dict[str, pl.DataFrame]


def stage_called(id_: str, plan: Plan) -> Stage:
    ids = [stage.id for stage in plan.own_stages or []]
    if id_ not in ids:
        raise InputError(f"The plan has no stage '{id_}'. {did_you_mean(id_, ids) if ids else 'Leave out --stage.'}")
    return plan.stages[ids.index(id_)]


def family_called(id_: str, plan: Plan) -> Family:
    families = {family.id: family for family in plan.families}
    if id_ not in families:
        raise InputError(f"The plan has no family '{id_}'. {did_you_mean(id_, families)}")
    return families[id_]


def read(results: Sources, resamples: Sources, root: Path, plan: Plan, roster: Roster) -> Intake:
    """The draws are read for each family that needs some, has rows in the results, and has a source."""
    parts = {id_: _one_table(given, root, plan, roster, id_) for id_, given in results.items()}
    found, source = next(iter(parts.values()))
    if len(parts) > 1:
        found, source = joined({id_ or "": part for id_, (part, _) in parts.items()}, roster), None
    drawn, files = {}, dict[str | None, Manuscript]()
    for family in found.families(plan, roster):
        key = family.id if family.id in resamples else None
        if family.method.takes_draws and key in resamples:
            if key not in files:
                files[key] = _file_of_draws(resamples[key], root, roster)
            drawn[family.id] = draws.read_draws(files[key], family, roster)
    return Intake(found, source, drawn)


def _one_table(
    results: Any, root: Path, plan: Plan, roster: Roster, id_: str | None
) -> tuple[ResultsTable, Digest | None]:
    family = None if id_ is None else family_called(id_, plan)
    if not isinstance(results, Path):
        table = formats.from_object(results, "The results", manuscripts.rate_header(plan))
        return read_results(Manuscript("The results", [table]), plan, roster, family), None
    name = loading.display_name(results, root)
    data = manuscripts.content_of(results, name)
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(digest_of, data)
        found = read_results(manuscripts.of_results(data, name, plan), plan, roster, family)
    kinds = [plan.evidence(each) for each in found.families(plan, roster)]
    allows_blanks = any(each.missing or each.online for each in plan.families) or {*kinds} == {"estimate"}
    if not allows_blanks and not any(numbers.given(found.table, kind).any() for kind in (*numbers.EVIDENCE, *kinds)):
        raise InputError(
            f"{name} has ids and no values. Fill in its column of {kinds[0]}-values, save it, and try again."
        )
    return found, digest.result()


def _file_of_draws(given: Any, root: Path, roster: Roster) -> Manuscript:
    if not isinstance(given, Path):
        return Manuscript("The draws", [formats.from_object(given, "The draws", draws.rate_header(roster))])
    name = loading.display_name(given, root)
    return formats.read(manuscripts.content_of(given, name), name, draws.rate_header(roster), visible_only=False)


def stage_of(found: ResultsTable, plan: Plan, roster: Roster, stated: Stage | None) -> Stage:
    """The one that was stated, or else the one that the ids tell."""
    ids = {family.id for family in found.families(plan, roster)}
    with_rows = [stage for stage in plan.stages if any(family.id in ids for family in stage.families)]
    names = some(stage.id for stage in with_rows)
    if stated is None and len(with_rows) > 1:
        raise InputError(
            f"The results have tests of the stages {names}, and each stage is recorded on its own. "
            "Say which this is, with `--stage ID`; the same file can then be recorded for the next."
        )
    if stated and all(stage.id != stated.id for stage in with_rows):
        raise InputError(f"The results have no test of stage '{stated.id}', only of {names}. Correct --stage.")
    return stated or with_rows[0]


def of_other_stages(found: ResultsTable, roster: Roster, stage: Stage) -> int:
    """How many of its rows do not count in this stage."""
    span = roster.of_stage(stage)
    return int(
        np.count_nonzero((found.positions >= 0) & ((found.positions < span.start) | (found.positions >= span.stop)))
    )
