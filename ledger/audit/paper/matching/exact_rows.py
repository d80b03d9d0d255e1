"""The rows of tables that bear a test's very id or label. This alone names the rows of a long table."""

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper.answers import NAME_COLUMNS
from ledger.audit.paper.expected import Expected
from ledger.frames import lookup
from ledger.model.claims import Claims
from ledger.model.verdict import MOST_IDS
from ledger.procedures.core import Ints


class Named(Struct, frozen=True):
    tests: Ints
    """For each claim, or -1."""
    conflicts: dict[int, str]
    """The claims that have a second name which is not that test's, with that name."""


def by_name(claims: Claims, expected: Expected) -> Named:
    """In each table, the column of names that finds the most tests decides, and the others fill its gaps."""
    frame = claims.frame
    in_text = [index for index, claim in enumerate(claims.typeset) if not claims.passages[claim.passage].is_table]
    found: dict[str, Ints] = {}
    for column in NAME_COLUMNS:
        if frame[column].count():
            is_settled = any((tests >= 0).all() for tests in found.values())
            found[column] = _positions(frame[column], expected, loosely=not is_settled)
            found[column][in_text] = -1
    if not found:
        return Named(np.full(len(frame), -1), {})
    if len(found) == 1:
        return Named(found.popitem()[1], {})
    passage = frame["passage"].to_numpy()
    hits = [np.bincount(passage[tests >= 0], minlength=len(claims.passages)) for tests in found.values()]
    deciding = np.argmax(hits, axis=0)[passage]
    tests = np.choose(deciding, list(found.values()))
    for theirs in found.values():
        tests = np.where(tests < 0, theirs, tests)
    conflicts: dict[int, str] = {}
    for (column, theirs), own_hits in zip(found.items(), hits, strict=True):
        names_tests = (own_hits > 0)[passage] | (column == "label")
        differ = np.flatnonzero((theirs != tests) & (tests >= 0) & names_tests & frame[column].is_not_null().to_numpy())
        conflicts |= _conflicts(frame[column], differ, theirs, tests, expected)
    return Named(tests, conflicts)


def _positions(wordings: pl.Series, expected: Expected, *, loosely: bool) -> Ints:
    ids = expected.frame["id"]
    if len(wordings) <= len(ids) and _are_equal(wordings, ids.head(len(wordings))):
        return np.arange(len(wordings))
    named = wordings.is_not_null().arg_true().to_numpy()
    positions = np.full(len(wordings), -1)
    positions[named] = expected.known.match(wordings.drop_nulls(), loosely=loosely)
    return positions


def _are_equal(one: pl.Series, other: pl.Series) -> bool:
    """`Series.equals` would first copy two long columns into the same chunks."""
    both = pl.concat([one.to_frame("one").lazy(), other.to_frame("other").lazy()], how="horizontal")
    return bool(both.select(pl.col("one").eq_missing(pl.col("other")).all()).collect().item())


def _conflicts(wordings: pl.Series, rows: Ints, theirs: Ints, tests: Ints, expected: Expected) -> dict[int, str]:
    if not len(rows):
        return {}
    labels = expected.frame["label"]
    own_label, their_label = labels.gather(tests[rows]), labels.gather(np.maximum(theirs[rows], 0))
    if wordings.name == "label":  # two hypotheses may share a label, and one with none may be given any
        is_reworded = lookup.folded(wordings.gather(rows)).ne_missing(lookup.folded(own_label))
        rows = rows[(is_reworded & (own_label.is_not_null() | pl.Series(theirs[rows] >= 0))).to_numpy()]
    elif wordings.name == "id":
        rows = rows[expected.known.match(wordings.gather(rows)) != tests[rows]]
    else:
        rows = rows[(theirs[rows] >= 0) & their_label.is_not_null().to_numpy()]
    return {row: wordings[row] for row in rows[:MOST_IDS].tolist()}
