"""Families that share one list of ids, whose rows and sentences leave out the prefix."""

import re

import numpy as np
import polars as pl

from ledger.audit.paper.answers import NAME_COLUMNS
from ledger.audit.paper.expected import Expected
from ledger.frames import numbers
from ledger.model.claims import Claim, Claims
from ledger.patterns import pattern
from ledger.procedures.core import Floats, Ints

_OPENING = pattern(r"(?:In|For|Among|Under) [^,]{1,80},")


def resolved(tests: Ints, claims: Claims, expected: Expected) -> Ints:
    """`tests`, with its gaps filled. Each set of rows goes, as a whole, to the family that most of its numbers fit."""
    prefixes = list(dict.fromkeys(filter(None, (each.family.prefix for each in expected.families))))
    if not prefixes:
        return tests
    in_table = np.array([passage.is_table for passage in claims.passages])[claims.frame["passage"].to_numpy()]
    tests = tests.copy()
    for index, claim in enumerate(claims.typeset):
        if tests[index] < 0 and not in_table[index] and claim.printed:
            tests[index] = _of_a_sentence(claim, prefixes, expected)
    for column in (name for name in NAME_COLUMNS if claims.frame[name].count()):
        rows = np.flatnonzero((tests < 0) & in_table & claims.frame[column].is_not_null().to_numpy())
        printed = claims.frame[rows]
        candidates = np.array([expected.known.match(prefix + printed[column]) for prefix in prefixes])
        if not len(rows) or not (candidates >= 0).any():
            continue
        distances = np.array([_distance(printed, found, expected) for found in candidates])
        is_nearest = (distances == distances.min(axis=0)) & (candidates >= 0)
        sets = _sets(printed, column, len(prefixes))
        votes = np.array([np.bincount(sets, weights=nearest) for nearest in is_nearest])
        tests[rows] = np.choose(votes.argmax(axis=0)[sets], candidates)
    return tests


def _of_a_sentence(claim: Claim, prefixes: list[str], expected: Expected) -> int:
    """The one id in its words, within the one family that its sentence opens with: "In the knockout contrast, …"."""
    opening = _OPENING.match(claim.quote or "")
    said = f"{opening[0] if opening else ''} {claim.wording}"
    named = [prefix for prefix in prefixes if re.search(rf"(?i)(?<!\w){re.escape(prefix[:-1])}(?![\w/])", said)]
    if not opening or len(named) != 1:
        return -1
    words = pl.Series(re.findall(r"[\w-]+(?:\.\w+)*", claim.wording or ""), dtype=pl.String)
    tests = set(expected.known.match(named[0] + words, loosely=False).tolist()) - {-1}
    return tests.pop() if len(tests) == 1 else -1


def _distance(printed: pl.DataFrame, tests: Ints, expected: Expected) -> Floats:
    total = np.zeros(len(tests))
    for name in ("p", "adjusted", "estimate"):
        shown, recorded = numbers.floats(printed, name), numbers.floats(expected.frame, name)[tests]
        total += np.nan_to_num(np.abs(shown - recorded) / (np.abs(shown) + np.abs(recorded)))
    return np.where(tests < 0, np.inf, total)


def _sets(printed: pl.DataFrame, names: str, most: int) -> Ints:
    """A number for each row that it shares with those of its columns and panel, and of its word for the contrast."""
    keys: list[pl.Expr] = [pl.col("passage", "column", "panel")]
    for words in (pl.col(name) for name in (*NAME_COLUMNS, "family") if name != names):
        keys.append(pl.when(words.n_unique().over("passage") <= most).then(words))
    return printed.select(pl.struct(keys).rank("dense")).to_series().to_numpy().astype(np.int64)
