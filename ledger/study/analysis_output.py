"""Reading what an analysis gave, from files or from Python objects: its results, and any draws."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import polars as pl
from msgspec import Struct

from ledger import formats
from ledger.decide.roster import Roster
from ledger.errors import InputError, did_you_mean
from ledger.frames import numbers
from ledger.model.manuscript import Manuscript
from ledger.model.plan import Family, Plan
from ledger.model.records import Digest
from ledger.results import ResultsTable, draws, joined, read_results
from ledger.study import digests, loading, manuscripts

TablesByFamily = Mapping[str | None, Any]
"""Each table is a file or an object in memory. One that serves all families is under None."""


class AnalysisOutput(Struct, frozen=True):
    results: ResultsTable
    source: Digest | None
    """This is the digest of the results file, if there was just one."""
    draws: dict[str, pl.DataFrame]
    """The draws are keyed by family."""


def read(
    results_given: TablesByFamily, draws_given: TablesByFamily, root: Path, plan: Plan, roster: Roster
) -> AnalysisOutput:
    results, source = _read_all_results(results_given, root, plan, roster)
    draws_by_family = _read_draws(draws_given, results.families(plan, roster), root, roster)
    return AnalysisOutput(results, source, draws_by_family)


def for_all_families(table: Any) -> TablesByFamily:
    return {} if table is None else {None: table}


def _read_all_results(
    tables: TablesByFamily, root: Path, plan: Plan, roster: Roster
) -> tuple[ResultsTable, Digest | None]:
    if len(tables) == 1:
        ((family_id, table),) = tables.items()
        return _read_results(table, family_id, root, plan, roster)
    parts = {}
    for family_id, table in tables.items():
        parts[family_id or ""], _ = _read_results(table, family_id, root, plan, roster)
    return joined(parts, roster), None


def _read_results(
    table: Any, family_id: str | None, root: Path, plan: Plan, roster: Roster
) -> tuple[ResultsTable, Digest | None]:
    family = None if family_id is None else _family_called(family_id, plan)
    if not isinstance(table, Path):
        return read_results(manuscripts.of_object(table, "The results", plan), plan, roster, family), None
    name = loading.display_name(table, root)
    data = manuscripts.read_bytes(table, name)
    with ThreadPoolExecutor(1) as pool:  # a long file is hashed while it is parsed
        hashing = pool.submit(digests.of_bytes, data)
        results = read_results(manuscripts.of_results(data, name, plan), plan, roster, family)
    _require_filled_in(results, name, plan, roster)
    return results, hashing.result()


def _family_called(family_id: str, plan: Plan) -> Family:
    families = {family.id: family for family in plan.families}
    if family_id not in families:
        raise InputError(f"The plan has no family '{family_id}'. {did_you_mean(family_id, families)}")
    return families[family_id]


def _require_filled_in(results: ResultsTable, name: str, plan: Plan, roster: Roster) -> None:
    """Turn away a file with no values at all, such as a template that was saved too soon."""
    kinds = [plan.evidence(family) for family in results.families(plan, roster)]
    if set(kinds) == {"estimate"} or any(family.missing or family.online for family in plan.families):
        return
    if not any(numbers.given(results.table, kind).any() for kind in (*numbers.EVIDENCE, *kinds)):
        raise InputError(
            f"{name} has ids and no values. Fill in its column of {kinds[0]}-values, save it, and try again."
        )


def _read_draws(tables: TablesByFamily, families: list[Family], root: Path, roster: Roster) -> dict[str, pl.DataFrame]:
    """Read the draws of each of these families that needs some, and for which a table is given."""
    parsed: dict[str | None, Manuscript] = {}  # a table that serves several families is parsed once
    draws_by_family = {}
    for family in families:
        key = family.id if family.id in tables else None
        if family.method.takes_draws and key in tables:
            if key not in parsed:
                parsed[key] = _parse_draws(tables[key], root, roster)
            draws_by_family[family.id] = draws.read_draws(parsed[key], family, roster)
    return draws_by_family


def _parse_draws(table: Any, root: Path, roster: Roster) -> Manuscript:
    rate_header = draws.rate_header(roster)
    if not isinstance(table, Path):
        return Manuscript("The draws", [formats.from_object(table, "The draws", rate_header)])
    name = loading.display_name(table, root)
    return formats.read(manuscripts.read_bytes(table, name), name, rate_header, visible_only=False)
