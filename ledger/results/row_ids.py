"""Which columns of a results file name its rows, and which hypothesis each row is.

A "way" of naming the rows is a list of columns: one, or several whose cells are joined by "/".
"""

from itertools import permutations

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.claims import headers
from ledger.decide.roster import Roster
from ledger.errors import InputError
from ledger.frames import lookup
from ledger.grammar import some
from ledger.procedures.core import Bools, Ints
from ledger.results.columns import Columns

_SAMPLE = 200  # rows
_LONG = 100_000  # hypotheses; with more, a column called `id` is taken without trying the others


class _Attempt(Struct, frozen=True):
    way: list[int]
    positions: Ints
    tests: int
    """How many registered tests it finds."""

    @classmethod
    def of(cls, way: list[int], columns: Columns, roster: Roster, prefix: str) -> "_Attempt":
        positions = roster.known.match(prefixed(columns.joined(way), prefix))
        return cls(way, positions, len(np.unique(positions[positions >= 0])))


def prefixed(ids: pl.Series, prefix: str) -> pl.Series:
    return prefix + ids.str.strip_prefix(prefix) if prefix else ids


def id_columns(columns: Columns, roster: Roster, prefix: str) -> list[int]:
    """Give the way that finds the most registered tests, unless another that is as credible disagrees with it."""
    sheet = columns.sheet
    ways = columns.names()
    if not ways:
        raise InputError(
            f"{sheet.place} has no column of ids; it has {sheet.titles()}. Row order cannot stand in for "
            "them. Export the ids too or, if they are there, name their column in plan.yaml, as columns: {id: NAME}."
        )
    stated = columns.plan.columns.id
    if len(ways) == 1 or (stated and all(map(sheet.named, stated))):
        return ways[0]
    if len(roster.ids) > _LONG and columns.roles.get("id") == ways[0]:
        return ways[0]
    attempts = [_Attempt.of(way, columns, roster, prefix) for way in ways]
    best = max(attempts, key=lambda attempt: attempt.tests)
    for attempt in attempts:
        is_as_good = attempt.tests == best.tests and columns.roles.get("id") != best.way
        if attempt is not best and (is_as_good or _is_called_a_name(columns, attempt.way)):
            _require_agreement(columns, best, attempt)
    return best.way


def _is_called_a_name(columns: Columns, way: list[int]) -> bool:
    named = [*columns.roles.get("id", []), *columns.roles.get("name", [])]
    return len(way) == 1 and (way[0] in named or _is_unnamed(columns, way))


def _require_agreement(columns: Columns, best: _Attempt, rival: _Attempt) -> None:
    differs = (rival.positions != best.positions) & (rival.positions >= 0)
    if _is_unnamed(columns, best.way):
        differs |= _made_unique(columns.joined(best.way), columns.joined(rival.way))
    rows = np.flatnonzero(differs & (best.positions >= 0))
    if not len(rows):
        return
    row = int(rows[0])
    sheet = columns.sheet
    cells = [f"'{columns.joined(way)[row]}' under {sheet.titles(way)}" for way in (best.way, rival.way)]
    with_a_header = rival.way if _is_unnamed(columns, best.way) else best.way
    raise InputError(
        f"{sheet.at(row)}: two columns hold ids, and they disagree: {' and '.join(cells)}. "
        f"Say in plan.yaml which is right, as {_setting(columns, with_a_header)}."
    )


def _is_unnamed(columns: Columns, way: list[int]) -> bool:
    """Tell whether these are R's or pandas's row names."""
    return way == [0] and headers.key(columns.sheet.title(0)) in ("", "x", "unnamed0", "rownames", "rowname")


def _made_unique(row_names: pl.Series, ids: pl.Series) -> Bools:
    """R numbers a repeated row name: a second RPS2 is RPS21 or RPS2.1, and the first of those is another gene."""
    pairs = pl.DataFrame({"row": row_names, "id": ids})
    ending = pl.col("row").str.strip_prefix(pl.col("id"))
    is_numbered = (ending != pl.col("row")) & ending.str.contains(r"^[._-]?\d+$")
    return pairs.select(is_numbered.fill_null(False)).to_series().to_numpy()


def positions(ids: pl.Series, roster: Roster, remarks: list[str]) -> Ints:
    """Place each row by its id; or else by a label, or but for case and spacing, if no other row has that test."""
    places = lookup.locate(ids, roster.ids)
    if (places >= 0).all():
        return places
    is_unclaimed = np.ones(len(roster.ids), bool)
    is_unclaimed[places[places >= 0]] = False
    unclaimed = lookup.Known(*roster.frame.filter(is_unclaimed).get_columns())
    unplaced = np.flatnonzero(places < 0)
    matches = unclaimed.match(ids.gather(unplaced))
    rows = unplaced[matches >= 0]
    places[rows] = np.flatnonzero(is_unclaimed)[matches[matches >= 0]]
    if len(rows):
        pairs = (f"'{ids[row]}' as {roster.ids[int(places[row])]}" for row in rows[:3].tolist())
        remarks.append(f"Read {some(pairs, len(rows))}.")
    return places


def _key_columns(columns: Columns) -> list[int]:
    """List the first columns that could be part of an id: they hold no outcomes and no fractions."""
    sheet = columns.sheet
    outcomes = {column for role in headers.OUTCOMES for column in columns.roles.get(role, [])}
    keys = []
    for column in range(len(sheet.header)):
        if column in outcomes or not sheet.title(column):
            continue
        if not sheet.text(column).head(_SAMPLE).str.contains(r"^-?\d*[.,]\d").any():
            keys.append(column)
    return keys[:8]


def _setting(columns: Columns, way: list[int]) -> str:
    listed = ", ".join(f'"{columns.sheet.title(column)}"' for column in way)
    return f"columns: {{id: [{listed}]}}"


def finding_ids(columns: Columns, roster: Roster) -> str:
    """Suggest the `columns` entry that would find the registered ids, as far as the first rows show one."""
    cells = {column: columns.joined([column]).head(_SAMPLE).fill_null("").to_list() for column in _key_columns(columns)}
    known = set(roster.ids.head(_LONG))
    for size in (1, 2, 3):
        for way in permutations(cells, size):
            rows = zip(*(cells[column] for column in way), strict=True)
            if not known.isdisjoint(map("/".join, rows)):
                return _setting(columns, list(way))
    return "columns: {id: NAME}"


def telling_apart(columns: Columns, way: list[int]) -> str:
    """Advise on repeated ids: name the fewest further columns that make them differ, if any do."""

    def unique(chosen: list[int]) -> bool:
        return lookup.first_repeat(columns.joined(chosen).drop_nulls()) is None

    chosen = sorted({*way, *_key_columns(columns)})
    if not unique(chosen):
        return (
            ". No other column tells these rows apart; if they are different tests, add one, and set columns: "
            "{id: [A, B]}"
        )
    for spare in sorted(set(chosen) - set(way), reverse=True):
        fewer = [column for column in chosen if column != spare]
        if unique(fewer):
            chosen = fewer
    return f" or, if these are different tests, register ids joined by '/' and set {_setting(columns, chosen)}"
