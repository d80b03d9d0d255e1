"""Families that share one list of ids, whose rows and sentences leave out the prefix: TP53 for `knockout/TP53`."""

import re

import numpy as np
import polars as pl

from ledger.audit.paper.answers import NAME_COLUMNS
from ledger.audit.paper.expected import Expected
from ledger.frames import numbers
from ledger.model.claims import Claim, Claims
from ledger.patterns import pattern
from ledger.procedures.core import Floats, Ints

_OPENING = pattern(r"(?:In|For|Among|Under) [^,]{1,80},")  # In the knockout contrast,
_POSSIBLE_ID = pattern(r"[\w-]+(?:\.\w+)*")  # HLA-A; ENSG00000141510.17


def fill_gaps(tests: Ints, claims: Claims, expected: Expected) -> None:
    """`tests` has the test of each claim, or -1. Fill in those that are named but for a prefix."""
    prefixes = [decided.family.prefix for decided in expected.families if decided.family.prefix]
    prefixes = list(dict.fromkeys(prefixes))
    if not prefixes:
        return
    is_table = np.array([passage.is_table for passage in claims.passages], bool)
    in_table = is_table[claims.frame["passage"].to_numpy()]

    for index, claim in enumerate(claims.typeset):
        if tests[index] < 0 and not in_table[index] and claim.printed:
            tests[index] = _test_of_sentence(claim, prefixes, expected)

    for column in NAME_COLUMNS:
        names = claims.frame[column]
        if not names.count():
            continue
        rows = np.flatnonzero((tests < 0) & in_table & numbers.is_present(names))
        if len(rows):
            tests[rows] = _tests_of_rows(claims.frame[rows], column, prefixes, expected)


def _test_of_sentence(claim: Claim, prefixes: list[str], expected: Expected) -> int:
    """Find the one id among its words, in the one family that it names: "In the knockout contrast, TP53 rose"."""
    opening = _OPENING.match(claim.quote or "")
    if not opening:
        return -1
    named_prefixes = [prefix for prefix in prefixes if _names_family(f"{opening[0]} {claim.wording}", prefix)]
    if len(named_prefixes) != 1:
        return -1
    words = pl.Series(_POSSIBLE_ID.findall(claim.wording or ""), dtype=pl.String)
    tests = set(expected.known.match(named_prefixes[0] + words, loosely=False).tolist()) - {-1}
    return tests.pop() if len(tests) == 1 else -1


def _names_family(text: str, prefix: str) -> bool:
    family_name = re.escape(prefix[:-1])  # less the slash
    return bool(re.search(rf"(?i)(?<!\w){family_name}(?![\w/])", text))


def _tests_of_rows(printed: pl.DataFrame, name_column: str, prefixes: list[str], expected: Expected) -> Ints:
    """Each group of rows goes, as a whole, to the family that most of its numbers are nearest to."""
    tests_by_prefix = np.array([expected.known.match(prefix + printed[name_column]) for prefix in prefixes])
    is_known = tests_by_prefix >= 0
    if not is_known.any():
        return np.full(len(printed), -1)
    distances = np.array([_distance(printed, tests, expected) for tests in tests_by_prefix])
    is_nearest = is_known & (distances == distances.min(axis=0))
    group = _group_rows(printed, name_column, len(prefixes))
    votes = np.array([np.bincount(group, weights=voters) for voters in is_nearest])
    chosen_prefix = votes.argmax(axis=0)[group]
    return np.asarray(tests_by_prefix[chosen_prefix, np.arange(len(printed))])


def _distance(printed: pl.DataFrame, tests: Ints, expected: Expected) -> Floats:
    """Sum the relative differences between each row's numbers and those of the test that is tried for it."""
    distance = np.zeros(len(tests))
    for name in ("p", "adjusted", "estimate"):
        values = numbers.floats(printed, name)
        recorded = numbers.floats(expected.frame, name)[tests]
        distance += np.nan_to_num(np.abs(values - recorded) / (np.abs(values) + np.abs(recorded)))
    return np.where(tests < 0, np.inf, distance)


def _group_rows(printed: pl.DataFrame, name_column: str, family_count: int) -> Ints:
    """Number the rows alike that share a table, its columns and panel, and any word that may name their family."""
    keys: list[pl.Expr] = [pl.col("passage", "column", "panel")]
    for column in (*NAME_COLUMNS, "family"):
        if column != name_column:
            may_name_families = pl.col(column).n_unique().over("passage") <= family_count
            keys.append(pl.when(may_name_families).then(pl.col(column)))
    return printed.select(pl.struct(keys).rank("dense")).to_series().to_numpy().astype(np.int64)
