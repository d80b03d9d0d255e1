"""The rows of a results file in the order that a record stores them."""

import numpy as np
import polars as pl

from ledger.decide.roster import Roster
from ledger.errors import InputError
from ledger.frames import lookup, numbers
from ledger.model.plan import Plan
from ledger.procedures.core import Bools, Ints
from ledger.results import row_ids
from ledger.results.columns import Columns


def as_registered(
    table: pl.DataFrame, positions: Ints, columns: Columns, id_columns: list[int], roster: Roster
) -> tuple[pl.DataFrame, Ints]:
    """Give the registered rows under their own ids, then the others that have a value; and their positions.

    Blank rows and footnotes go. A repeated id is an error.
    """
    has_every_test = len(positions) == len(roster.ids) and positions.min() == 0
    if has_every_test and (positions[1:] > positions[:-1]).all():
        return table.with_columns(id=roster.ids), positions

    registered_rows = np.flatnonzero(positions >= 0)
    row_of = np.full(len(roster.ids), -1)
    row_of[positions[registered_rows]] = registered_rows  # of two rows for one test, the later is kept
    present = np.flatnonzero(row_of >= 0)
    other_rows = np.flatnonzero((positions < 0) & _has_evidence(table, columns.plan))
    other_ids = table["id"].gather(other_rows)

    if other_ids.null_count():
        row = other_rows[other_ids.is_null().arg_true()[0]]
        raise InputError(f"{columns.sheet.at(row)}: this row has a value and no id. Give it one.")
    if len(present) < len(registered_rows):
        displaced = registered_rows[row_of[positions[registered_rows]] != registered_rows]
        raise _repeated(np.flatnonzero(positions == positions[displaced[0]]), table, columns, id_columns)
    if (repeat := lookup.first_repeat(other_ids)) is not None:
        raise _repeated(other_rows[(other_ids == other_ids[repeat]).to_numpy()], table, columns, id_columns)

    registered_ids = roster.ids if len(present) == len(roster.ids) else roster.ids.filter(row_of >= 0)
    ids = pl.concat([registered_ids, other_ids], rechunk=False)
    values = table.drop("id").rechunk()[np.concatenate([row_of[present], other_rows])]
    return values.insert_column(0, ids), np.concatenate([present, np.full(len(other_rows), -1)])


def _has_evidence(table: pl.DataFrame, plan: Plan) -> Bools:
    kinds = {*numbers.EVIDENCE, *map(plan.evidence, plan.families)}
    if len(kinds.intersection(table.columns)) > 1:  # an estimate is a descriptive family's evidence, as a last resort
        kinds.discard("estimate")
    return np.asarray(np.logical_or.reduce([numbers.given(table, kind).to_numpy() for kind in kinds]))


def _repeated(rows: Ints, table: pl.DataFrame, columns: Columns, id_columns: list[int]) -> InputError:
    sheet = columns.sheet
    first, second = rows[:2].tolist()
    return InputError(
        f"{sheet.at(second)}: the id '{table['id'][second]}' is repeated; it is also on {sheet.unit} "
        f"{first + sheet.first_row}. Keep one row for each test{row_ids.telling_apart(columns, id_columns)}."
    )
