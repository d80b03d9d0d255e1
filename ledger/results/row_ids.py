"""Which columns of a results file name its rows, and which hypothesis each row is."""

from itertools import permutations

import numpy as np
import polars as pl

from ledger.claims import headers
from ledger.decide.roster import Roster
from ledger.errors import InputError
from ledger.frames import lookup
from ledger.grammar import some
from ledger.procedures.core import Bools, Ints
from ledger.results.columns import Columns

_SAMPLE = 200


def prefixed(ids: pl.Series, prefix: str) -> pl.Series:
    return prefix + ids.str.strip_prefix(prefix) if prefix else ids


def id_columns(columns: Columns, roster: Roster, prefix: str) -> list[int]:
    sheet, ways = columns.sheet, columns.names()
    if not ways:
        raise InputError(
            f"{sheet.place} has no column of ids; it has {sheet.titles()}. Row order cannot stand in for "
            "them. Export the ids too or, if they are there, name their column in plan.yaml, as columns: {id: NAME}."
        )
    stated = columns.plan.columns.id
    if len(ways) == 1 or (stated and all(map(sheet.named, stated))):
        return ways[0]
    if len(roster.ids) > 10**5 and columns.roles.get("id") == ways[0]:
        return ways[0]
    found = [roster.known.match(prefixed(columns.joined(way), prefix)) for way in ways]
    hits = [len(np.unique(each[each >= 0])) for each in found]
    best = hits.index(max(hits))
    chosen = ways[best]
    for way, theirs, their_hits in zip(ways, found, hits, strict=True):
        is_a_name = any(way[0] in columns.roles.get(role, []) for role in ("id", "name")) or _is_unnamed(columns, way)
        ties_with_it = their_hits == hits[best] and columns.roles.get("id") != chosen
        if way == chosen or not (ties_with_it or (is_a_name and len(way) == 1)):
            continue
        differ = (theirs != found[best]) & (theirs >= 0)
        if _is_unnamed(columns, chosen):
            differ |= _made_unique(columns.joined(chosen), columns.joined(way))
        if len(rows := np.flatnonzero(differ & (found[best] >= 0))):
            raise _disagreement(columns, int(rows[0]), chosen, way)
    return chosen


def _is_unnamed(columns: Columns, way: list[int]) -> bool:
    """R's and pandas's row names."""
    return way == [0] and headers.key(columns.sheet.title(0)) in ("", "x", "unnamed0", "rownames", "rowname")


def _made_unique(row_names: pl.Series, ids: pl.Series) -> Bools:
    """R numbers a repeated row name: a second RPS2 is RPS21 or RPS2.1, and the first of those is another gene."""
    pairs = pl.DataFrame({"row": row_names, "id": ids})
    ending = pl.col("row").str.strip_prefix(pl.col("id"))
    is_numbered = (ending != pl.col("row")) & ending.str.contains(r"^[._-]?\d+$")
    return pairs.select(is_numbered.fill_null(False)).to_series().to_numpy()


def _disagreement(columns: Columns, row: int, one: list[int], other: list[int]) -> InputError:
    sheet = columns.sheet
    named = other if _is_unnamed(columns, one) else one
    cells = [f"'{columns.joined(way)[row]}' under {sheet.titles(way)}" for way in (one, other)]
    return InputError(
        f"{sheet.at(row)}: two columns hold ids, and they disagree: {' and '.join(cells)}. "
        f"Say in plan.yaml which is right, as {_setting(columns, named)}."
    )


def positions(ids: pl.Series, roster: Roster, remarks: list[str]) -> Ints:
    """By id; or by label, or but for case and spacing, where no other row has that id."""
    found = lookup.locate(ids, roster.ids)
    if (found >= 0).all():
        return found
    free = np.ones(len(roster.ids), bool)
    free[found[found >= 0]] = False
    left, spare = np.flatnonzero(found < 0), np.flatnonzero(free)
    unclaimed = roster.frame.filter(free)
    near = lookup.Known(*unclaimed.get_columns()).match(ids.gather(left))
    rows = left[near >= 0]
    found[rows] = spare[near[near >= 0]]
    if len(rows):
        pairs = (f"'{ids[int(row)]}' as {roster.ids[int(found[row])]}" for row in rows[:3])
        remarks.append(f"Read {some(pairs, len(rows))}.")
    return found


def _key_columns(columns: Columns) -> list[int]:
    """Those that could be part of an id: they hold no outcomes and no fractions."""
    sheet = columns.sheet
    outcomes = {column for role in headers.OUTCOMES for column in columns.roles.get(role, [])}
    titled = [column for column in range(len(sheet.header)) if column not in outcomes and sheet.title(column)]
    return [column for column in titled if not sheet.text(column).head(_SAMPLE).str.contains(r"^-?\d*[.,]\d").any()][:8]


def _setting(columns: Columns, way: list[int]) -> str:
    listed = ", ".join(f'"{columns.sheet.title(column)}"' for column in way)
    return f"columns: {{id: [{listed}]}}"


def finding_ids(columns: Columns, roster: Roster) -> str:
    """The `columns` entry that would find the registered ids, as far as the first rows show one."""
    keys = {column: columns.joined([column]).head(_SAMPLE).to_list() for column in _key_columns(columns)}
    known = set(roster.ids.head(100_000))
    for way in (each for size in (1, 2, 3) for each in permutations(keys, size)):
        if any(
            "/".join(part or "" for part in parts) in known for parts in zip(*map(keys.__getitem__, way), strict=True)
        ):
            return _setting(columns, list(way))
    return "columns: {id: NAME}"


def telling_apart(columns: Columns, way: list[int]) -> str:
    """Advice on repeated ids: the fewest further columns that make them differ, if any do."""

    def unique(chosen: list[int]) -> bool:
        return lookup.first_repeat(columns.joined(chosen).drop_nulls()) is None

    chosen = sorted({*way, *_key_columns(columns)})
    if not unique(chosen):
        return (
            ". No other column tells these rows apart; if they are different tests, add one, and set columns: "
            "{id: [A, B]}"
        )
    for column in [each for each in reversed(chosen) if each not in way]:
        if unique(fewer := [each for each in chosen if each != column]):
            chosen = fewer
    return f" or, if these are different tests, register ids joined by '/' and set {_setting(columns, chosen)}"
