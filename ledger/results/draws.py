"""A file of resamples to the table that a record stores: a row for each resample, and a column for each test."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from ledger.claims import cells, sheets
from ledger.claims.sheets import Sheet
from ledger.decide.roster import Roster
from ledger.errors import InputError
from ledger.frames import lookup, numbers
from ledger.grammar import some
from ledger.model.manuscript import Manuscript
from ledger.model.plan import Family
from ledger.procedures import vectors


def rate_header(roster: Roster) -> Callable[[Sequence[str]], int]:
    """The more tests a row names, the likelier it is to be the header."""

    def rating(row: Sequence[str]) -> int:
        return 3 * int((roster.known.match(pl.Series(row, dtype=pl.String)) >= 0).sum())

    return rating


def read_draws(file: Manuscript, family: Family, roster: Roster) -> pl.DataFrame:
    in_file = [sheet for table in file.tables for sheet in sheets.sheets_of(table, file.name)]
    if not in_file:
        raise InputError(f"{file.name} holds no table. It needs a column for each test, and a row for each resample.")
    tests = roster.of_family(family.id)
    candidates = [(sheet, _columns(sheet, tests, family)) for sheet in in_file]
    sheet, columns = max(candidates, key=lambda candidate: len(candidate[1]))
    if absent := [id_ for index, id_ in enumerate(tests["id"]) if index not in columns]:
        raise InputError(
            f"{sheet.place} has no column for {some(absent)}; it has {sheet.titles()}. The draws of family "
            f"'{family.id}' need a column for each test, headed by its id."
        )
    in_order = [columns[index] for index in range(len(tests))]
    draws = _numbers(sheet, in_order)
    draws.columns = list(map(numbers.draw_column, tests["id"]))
    try:
        vectors.check_draws(draws.to_numpy(), (family.options["resamples"], len(tests)), family.method.evidence)
    except InputError as error:
        raise InputError(f"{sheet.place}: {error}") from error
    return draws


def _columns(sheet: Sheet, tests: pl.DataFrame, family: Family) -> dict[int, int]:
    """Give the column of each test that has one, by the test's index. A family with a prefix may leave it out."""
    titles = cells.tidy(pl.Series([sheet.title(column) for column in range(len(sheet.header))], dtype=pl.String))
    known = lookup.Known(*tests.get_columns())
    test_of_column = np.maximum(known.match(titles), known.match(family.prefix + titles))
    columns_per_test = np.bincount(test_of_column[test_of_column >= 0], minlength=1)
    if columns_per_test.max() > 1:
        repeated = tests["id"][int(columns_per_test.argmax())]
        raise InputError(f"{sheet.place} has two columns for '{repeated}'. Keep one.")
    return {test: column for column, test in enumerate(test_of_column.tolist()) if test >= 0}


def _numbers(sheet: Sheet, columns: list[int]) -> pl.DataFrame:
    """Programs write plain numbers, which are cast in bulk. A column with anything else goes to `cells.parse`."""
    given = sheet.cells[:, columns]
    if given[:, 0].null_count():
        given = given.filter(pl.any_horizontal(pl.all().is_not_null()))
    draws = given.select(pl.all().cast(pl.Float64, strict=False))
    odd = [index for index, series in enumerate(draws) if series.null_count() > given[:, index].null_count()]
    decimal = cells.decimal_mark([given[:, index] for index in odd[:20]])
    for index in odd:
        parsed = cells.parse(given[:, index], "draw", decimal)
        if parsed.bad_rows:
            raise InputError(
                f"{sheet.at(parsed.bad_rows[0])}, column '{sheet.title(columns[index])}': {parsed.problem}"
            )
        draws.replace_column(index, parsed.values[0].alias(draws.columns[index]))
    return draws
