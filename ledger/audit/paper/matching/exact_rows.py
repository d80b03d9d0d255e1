"""The rows of tables that bear a test's very id or label. The rows of a long table are found in no other way."""

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper.answers import NAME_COLUMNS
from ledger.audit.paper.expected import Expected
from ledger.frames import lookup, numbers
from ledger.model.claims import Claims
from ledger.model.verdict import MOST_IDS
from ledger.procedures.core import Ints


class NamedRows(Struct, frozen=True):
    tests: Ints
    """For each claim: the test that it names, or -1."""
    conflicts: dict[int, str]
    """The claims that have a second name which is not that test's, with that name."""


def by_name(claims: Claims, expected: Expected) -> NamedRows:
    """In each table, the column of names that finds the most tests decides, and the others fill its gaps."""
    tests_by_column = _look_up_columns(claims, expected)
    if not tests_by_column:
        return NamedRows(np.full(len(claims.frame), -1), {})
    if len(tests_by_column) == 1:
        (tests,) = tests_by_column.values()
        return NamedRows(tests, {})

    passage = claims.frame["passage"].to_numpy()
    hits_by_column = {
        column: np.bincount(passage[column_tests >= 0], minlength=len(claims.passages))
        for column, column_tests in tests_by_column.items()
    }
    deciding_column = np.argmax(list(hits_by_column.values()), axis=0)
    tests = np.choose(deciding_column[passage], list(tests_by_column.values()))
    for column_tests in tests_by_column.values():
        np.copyto(tests, column_tests, where=tests < 0)

    conflicts: dict[int, str] = {}
    for column, column_tests in tests_by_column.items():
        names = claims.frame[column]
        differs = (column_tests != tests) & (tests >= 0) & numbers.is_present(names)
        if column != "label":  # where a column names no test of its table, it holds something else
            differs &= (hits_by_column[column] > 0)[passage]
        conflicts |= _conflicts(names, np.flatnonzero(differs), column_tests, tests, expected)
    return NamedRows(tests, conflicts)


def _look_up_columns(claims: Claims, expected: Expected) -> dict[str, Ints]:
    """For each column of names that is not blank, give the test that it names in each row of a table, or -1."""
    is_table = [passage.is_table for passage in claims.passages]
    sentences = [index for index, claim in enumerate(claims.typeset) if not is_table[claim.passage]]
    tests_by_column: dict[str, Ints] = {}
    for column in NAME_COLUMNS:
        if claims.frame[column].count():
            is_settled = any(earlier.min() >= 0 for earlier in tests_by_column.values())
            tests = _look_up(claims.frame[column], expected, loosely=not is_settled)
            tests[sentences] = -1
            tests_by_column[column] = tests
    return tests_by_column


def _look_up(names: pl.Series, expected: Expected, *, loosely: bool) -> Ints:
    if not names.has_nulls():
        return expected.known.match(names, loosely=loosely)
    tests = np.full(len(names), -1)
    tests[names.is_not_null().to_numpy()] = expected.known.match(names.drop_nulls(), loosely=loosely)
    return tests


def _conflicts(names: pl.Series, rows: Ints, column_tests: Ints, tests: Ints, expected: Expected) -> dict[int, str]:
    """Of the rows where one column of names does not find the row's test, keep those where it truly goes against it."""
    if not len(rows):
        return {}
    labels = expected.frame["label"]
    names_another = column_tests[rows] >= 0
    if names.name == "id":  # it may not have been looked up loosely yet
        is_conflict = expected.known.match(names.gather(rows)) != tests[rows]
    elif names.name == "label":  # two hypotheses may share a label, and one with none may be given any
        registered_label = labels.gather(tests[rows])
        is_reworded = lookup.folded(names.gather(rows)).ne_missing(lookup.folded(registered_label)).to_numpy()
        is_conflict = is_reworded & (numbers.is_present(registered_label) | names_another)
    else:
        other_label = labels.gather(np.maximum(column_tests[rows], 0))
        is_conflict = names_another & numbers.is_present(other_label)
    return {row: names[row] for row in rows[is_conflict][:MOST_IDS].tolist()}
