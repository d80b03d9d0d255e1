"""A table's own correction, done again over the rows that it shows."""

from bisect import bisect_left
from collections.abc import Container, Iterator
from operator import attrgetter

import numpy as np
from msgspec import Struct

from ledger.audit.paper import messages
from ledger.audit.paper.arithmetic import recomputing
from ledger.audit.paper.matching.precision import Range
from ledger.audit.paper.matching.ties import Ties
from ledger.grammar import count
from ledger.model.claims import Claim, Claims
from ledger.model.verdict import Finding
from ledger.procedures import REGISTRY, adjust
from ledger.procedures.core import Floats

_BY_P_ALONE = ("bonferroni", "sidak", "holm", "holm-sidak", "hochberg", "hommel", "bh", "by")
_LARGEST_FAMILY = 100_000
_ARITHMETIC_SLACK = 1e-12
_WAYS_TO_DIVIDE = (attrgetter("column"), attrgetter("panel"), attrgetter("family"), attrgetter("column", "panel"))


class _PrintedCorrection(Struct, frozen=True):
    """A procedure, and the ranges that some printed raw and adjusted values may stand for."""

    procedure: str
    raw: Range
    adjusted: Range

    @classmethod
    def of(cls, claims: list[Claim], procedure: str) -> "_PrintedCorrection":
        return cls(procedure, _unrounded(claims, "p"), _unrounded(claims, "adjusted"))

    @property
    def shown(self) -> int:
        return len(self.raw.low)

    def fits_the_rows_shown(self) -> bool:
        return self.is_large_enough(self.shown) and not self.is_too_large(self.shown)

    def is_large_enough(self, family_size: int) -> bool:
        """Say whether a family of this size can give adjusted values as high as those printed."""
        highest = self._adjust(self.raw.high, family_size)
        return bool((highest >= self.adjusted.low - _ARITHMETIC_SLACK).all())

    def is_too_large(self, family_size: int) -> bool:
        """Say whether a family of this size must give some adjusted value that is higher than the one printed."""
        lowest = self._adjust(self.raw.low, family_size)
        return bool((lowest > self.adjusted.high + _ARITHMETIC_SLACK).any())

    def implied_sizes(self) -> range:
        """An adjusted value grows with its family, so the sizes that fit lie together."""
        ceiling = self.shown
        while ceiling < _LARGEST_FAMILY and not self.is_too_large(ceiling):
            ceiling *= 4
        sizes = range(self.shown, ceiling + 1)
        start = bisect_left(sizes, True, key=self.is_large_enough)
        stop = bisect_left(sizes, True, key=self.is_too_large)
        return sizes[start:stop]

    def _adjust(self, p: Floats, family_size: int) -> Floats:
        """The tests that are not shown are taken to have the largest p-values."""
        whole_family = np.concatenate([p, np.ones(family_size - self.shown)])
        return adjust(whole_family, self.procedure).adjusted[: self.shown]


def note_corrections_of_tables(claims: Claims, exempt_tables: Container[int] = ()) -> Iterator[Finding]:
    """Say of each table with raw and adjusted p-values over what family its procedure would give them."""
    for table, rows in _corrected_rows_by_table(claims, exempt_tables).items():
        if procedure := _procedure_of(table, claims):
            passage = claims.passages[table]
            location = passage.locate(0, 0, passage.caption)
            message = f"In {messages.place(location)}, {_describe(rows, procedure)}."
            yield Finding(code="note", severity="note", locations=[location], message=message)


def note_corrections_of_other_tables(ties: Ties) -> Iterator[Finding]:
    """Do so for the tables with no registered test. The rest are held to the ledger."""
    with_registered_tests = {ties.claims.typeset[claim].passage for claim, _ in ties.matches.ties}
    return note_corrections_of_tables(ties.claims, with_registered_tests)


def _corrected_rows_by_table(claims: Claims, exempt_tables: Container[int]) -> dict[int, list[Claim]]:
    rows_by_table: dict[int, list[Claim]] = {}
    for claim in claims.typeset:
        if claim.passage in exempt_tables or not claims.passages[claim.passage].is_table:
            continue
        if all(claim.printed.get(quantity) not in (None, "ns") for quantity in ("p", "adjusted")):
            rows_by_table.setdefault(claim.passage, []).append(claim)
    return rows_by_table


def _procedure_of(table: int, claims: Claims) -> str | None:
    """Return the one that the table names or, if it names none, the only one that the paper does."""
    named = [statement for statement in claims.statements if statement.kind == "procedure" and not statement.family]
    in_table = {statement.value for statement in named if statement.passage == table}
    in_paper = {statement.value for statement in named} - {"none"}
    procedures = in_table or in_paper
    if len(procedures) != 1:
        return None
    (procedure,) = procedures
    return procedure if procedure in _BY_P_ALONE else None


def _unrounded(rows: list[Claim], quantity: str) -> Range:
    ends = [recomputing.unrounded(row.printed[quantity]) for row in rows]
    low, high = np.clip(ends, 0, 1).T
    return Range(low, high)


def _describe(rows: list[Claim], procedure: str) -> str:
    name = REGISTRY[procedure].short
    correction = _PrintedCorrection.of(rows, procedure)
    shown = f"the {count(len(rows), 'p-value')} shown"
    if correction.fits_the_rows_shown():
        return f"the adjusted values are those that {name} gives over {shown}"
    if parts := _parts_corrected_separately(rows, procedure):
        sizes = ", ".join(str(len(part)) for part in parts)
        return f"the adjusted values are those that {name} gives within each part, as families of {sizes} tests"
    if implied := correction.implied_sizes():
        sizes = _describe_sizes(implied)
        return f"the adjusted values imply {name} over a family of {sizes} tests, of which {len(rows):,} are shown"
    if correction.is_too_large(len(rows)):
        return f"some adjusted values are smaller than {name} gives over {shown}: a smaller family, or an error"
    return f"the adjusted values are not those that {name} gives over {shown}, nor over these and any larger ones"


def _parts_corrected_separately(rows: list[Claim], procedure: str) -> list[list[Claim]]:
    """Return the first division of the table in which each part is a family, or else no parts."""
    for part_of in _WAYS_TO_DIVIDE:
        rows_by_part: dict[object, list[Claim]] = {}
        for row in rows:
            rows_by_part.setdefault(part_of(row), []).append(row)
        parts = list(rows_by_part.values())
        if len(parts) > 1 and all(_PrintedCorrection.of(part, procedure).fits_the_rows_shown() for part in parts):
            return parts
    return []


def _describe_sizes(sizes: range) -> str:
    if len(sizes) == 1:
        return f"{sizes[0]:,}"
    if sizes[-1] >= _LARGEST_FAMILY:
        return f"{sizes[0]:,} or more"
    return f"{sizes[0]:,} to {sizes[-1]:,}"
