"""The outcome that a plan would have with some values, with no ledger on any disk."""

from collections.abc import Mapping

import polars as pl
from msgspec import Struct

from ledger.decide import stages
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Plan
from ledger.model.records import Record, Result, Root, StoredTable

_TIME = "2000-01-01T00:00:00Z"
_ROOT = "1" * 64


class Promise(Struct, frozen=True):
    """What was registered, where there is no ledger."""

    source: str
    outcome: Outcome
    """It has no values."""
    has_procedures: bool
    """False where its levels and procedures only fill blanks."""


def outcome(
    plan: Plan,
    lists: Mapping[str, pl.DataFrame],
    values: pl.DataFrame | None = None,
    draws: Mapping[str, pl.DataFrame] | None = None,
) -> Outcome:
    """`lists` has the ids of each family that names a file. The values are taken as those of the last look."""
    tables: dict[str, pl.DataFrame] = {}

    def stored(frame: pl.DataFrame) -> StoredTable:
        name = f"{len(tables):064}.csv"
        tables[name] = frame
        return StoredTable(file=name, rows=len(frame))

    listed = {family: stored(frame) for family, frame in lists.items()}
    entries = [Entry[Record]("1", _ROOT, Root(time=_TIME, parents=[], nonce="none", content=plan, lists=listed))]
    if values is not None:
        for number, stage in enumerate(plan.stages, start=2):
            drawn = {family.id: stored(draws[family.id]) for family in stage.families if draws and family.id in draws}
            result = Result(
                time=_TIME,
                parents=[_ROOT],
                stage=stage.id or None,
                table=stored(values),
                draws=drawn,
                look=stages.terms(stage).planned_looks or 1,
            )
            entries.append(Entry(str(number), f"{number:064}", result))
    return Outcome.of(State(Ledger(entries, {}, tables)))
