"""Does a column of families put each test in the one that was registered?"""

import re
from collections.abc import Iterator
from functools import partial

import polars as pl
from msgspec import Struct

from ledger.audit.paper import messages
from ledger.audit.paper.checks import parameters
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching.ties import Ties
from ledger.claims import meanings
from ledger.decide.family import FamilyOutcome
from ledger.frames import lookup
from ledger.model.claims import Role
from ledger.model.verdict import Finding
from ledger.patterns import pattern
from ledger.procedures.core import Bools

_MOST_CELLS = 1_000  # distinct ones
_OF_TESTS = pattern("outcome|famil|end ?point")


class _Cell(Struct, frozen=True):
    """What a table calls a registered family in some row."""

    family: int
    wording: str


def check_tests_keep_their_families(ties: Ties) -> Iterator[Finding]:
    """A column of families may use the authors' own words, but must not move a test or split a family."""
    if not ties.comparison.printed["family"].count():
        return
    is_misplaced = _is_misplaced(ties)
    if not is_misplaced.any():
        return
    has_registered_role = ties.expected.roles[ties.comparison.family] != Role.UNSTATED
    is_left_to_roles = has_registered_role & (ties.column("role") != Role.UNSTATED)
    for rows in ties.groups(is_misplaced & ~is_left_to_roles):
        yield ties.finding("family-changed", rows, partial(_describe, ties), messages.AS_REGISTERED)


def family_named(wording: str, expected: Expected) -> FamilyOutcome | None:
    """Find a family by its id, or by a phrase that holds it: "Secondary outcomes" names `secondary`."""
    for family in expected.families:
        if family.family.id == wording.strip():
            return family
    ids = [family.family.id for family in expected.families]
    folded_wording, *folded_ids = lookup.folded(pl.Series([wording, *ids]))
    named = []
    for family, folded_id in zip(expected.families, folded_ids, strict=True):
        if re.search(rf"(?<!\w){re.escape(folded_id)}(?!\w)", folded_wording):
            named.append(family)
    return max(named, key=lambda family: len(family.family.id), default=None)


def _is_misplaced(ties: Ties) -> Bools:
    column = ties.comparison.printed["family"]
    is_misplaced = ties.comparison.nowhere()
    for passage, cells in _cells_by_table(ties).items():
        for cell in _misplaced_cells(cells, ties.expected):
            has_its_wording = (column == cell.wording).fill_null(False).to_numpy()
            is_misplaced |= has_its_wording & (ties.passage == passage) & (ties.comparison.family == cell.family)
    return is_misplaced


def _cells_by_table(ties: Ties) -> dict[int, list[_Cell]]:
    column = ties.comparison.printed["family"]
    cells_by_table: dict[int, list[_Cell]] = {}
    for row in ties.first_of_each(column)[:_MOST_CELLS].tolist():
        if not parameters.is_blank(column[row]):
            cell = _Cell(ties.comparison.family[row], column[row])
            cells_by_table.setdefault(ties.passage[row], []).append(cell)
    return cells_by_table


def _misplaced_cells(cells: list[_Cell], expected: Expected) -> list[_Cell]:
    """Once a row gives a family's test some registered name, every row of that family must give the right one."""
    named_family = {cell.wording: family_named(cell.wording, expected) for cell in cells}
    held_to_their_names = {cell.family for cell in cells if named_family[cell.wording]}
    if not held_to_their_names:
        return [] if _is_a_fair_renaming(cells, expected) else cells
    misnamed = [cell for cell in cells if named_family[cell.wording] is not expected.families[cell.family]]
    return [cell for cell in misnamed if cell.family in held_to_their_names]


def _is_a_fair_renaming(cells: list[_Cell], expected: Expected) -> bool:
    """A column may give each family one new name. It may also be of other families altogether: of plants, say."""
    wordings = pl.Series([cell.wording for cell in cells], dtype=pl.String)
    names = lookup.folded(wordings).to_list()
    families = [cell.family for cell in cells]
    pairs = set(zip(families, names, strict=True))
    has_too_many_names = len(pairs) > 2 * len(expected.families) + 1
    speaks_of_tests = any(meanings.roles_in(name) or _OF_TESTS.search(name) for name in names)
    if has_too_many_names or not speaks_of_tests:
        return True
    return len(set(families)) == len(set(names)) == len(pairs)


def _describe(ties: Ties, row: int) -> str:
    stated = ties.comparison.printed["family"][row]
    registered = ties.expected.families[ties.comparison.family[row]].family.id
    return f"puts {ties.name(row)} in '{stated}', but it was registered with the rest of family '{registered}'"
