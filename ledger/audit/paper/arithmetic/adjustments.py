"""A table's own correction, done again over the rows that it shows."""

from bisect import bisect_left
from collections.abc import Container, Iterator

import numpy as np
from msgspec import Struct

from ledger.audit.paper import messages
from ledger.audit.paper.arithmetic import recomputing
from ledger.grammar import count
from ledger.model.claims import Claim, Claims
from ledger.model.verdict import Finding
from ledger.procedures import REGISTRY, adjust
from ledger.procedures.core import Floats

_BY_P_ALONE = ("bonferroni", "sidak", "holm", "holm-sidak", "hochberg", "hommel", "bh", "by")
_LARGEST_FAMILY = 100_000


class _Rows(Struct, frozen=True):
    """The least and the greatest value that each printed one may stand for, in two rows."""

    raw: Floats
    adjusted: Floats

    @classmethod
    def of(cls, claims: list[Claim]) -> "_Rows":
        raw, adjusted = ([recomputing.rounding(one.printed[name]) for one in claims] for name in ("p", "adjusted"))
        return cls(np.clip(raw, 0, 1).T, np.clip(adjusted, 0, 1).T)

    @property
    def size(self) -> int:
        return int(self.raw.shape[1])

    def _recomputed(self, raw: Floats, procedure: str, family: int) -> Floats:
        """The tests that are not shown are taken to have the largest p-values."""
        return adjust(np.concatenate([raw, np.ones(family - self.size)]), procedure).adjusted[: self.size]

    def reaches_printed(self, procedure: str, family: int) -> bool:
        return bool((self._recomputed(self.raw[1], procedure, family) >= self.adjusted[0] - 1e-12).all())

    def exceeds_printed(self, procedure: str, family: int) -> bool:
        return bool((self._recomputed(self.raw[0], procedure, family) > self.adjusted[1] + 1e-12).any())

    def fits(self, procedure: str) -> bool:
        return self.reaches_printed(procedure, self.size) and not self.exceeds_printed(procedure, self.size)

    def implied_sizes(self, procedure: str) -> range:
        """An adjusted value grows with its family, so the sizes that fit lie together."""
        ceiling = self.size
        while ceiling < _LARGEST_FAMILY and not self.exceeds_printed(procedure, ceiling):
            ceiling *= 4
        sizes = range(self.size, ceiling + 1)
        start = bisect_left(sizes, True, key=lambda size: self.reaches_printed(procedure, size))
        stop = bisect_left(sizes, True, key=lambda size: self.exceeds_printed(procedure, size))
        return sizes[start:stop]


def redone(claims: Claims, but_for: Container[int] = ()) -> Iterator[Finding]:
    """`but_for` has the tables that are held to a ledger instead."""
    by_table: dict[int, list[Claim]] = {}
    for claim in claims.typeset:
        has_both = all(claim.printed.get(name, "ns") != "ns" for name in ("p", "adjusted"))
        if has_both and claim.passage not in but_for and claims.passages[claim.passage].is_table:
            by_table.setdefault(claim.passage, []).append(claim)
    for index, rows in by_table.items():
        if procedure := _procedure_of(index, claims):
            passage = claims.passages[index]
            location = passage.locate(0, 0, passage.caption)
            message = f"In {messages.place(location)}, {_described(rows, procedure)}."
            yield Finding(code="note", severity="note", locations=[location], message=message)


def _procedure_of(table: int, claims: Claims) -> str | None:
    """The one that the table names or, if it names none, the only one that the paper does."""
    named = [statement for statement in claims.statements if statement.kind == "procedure" and not statement.family]
    in_table = {statement.value for statement in named if statement.passage == table}
    procedures = in_table or {statement.value for statement in named} - {"none"}
    return procedures.pop() if len(procedures) == 1 and procedures <= {*_BY_P_ALONE} else None


def _described(claims: list[Claim], procedure: str) -> str:
    name, whole = REGISTRY[procedure].short, _Rows.of(claims)
    shown = f"the {count(whole.size, 'p-value')} shown"
    if whole.fits(procedure):
        return f"the adjusted values are those that {name} gives over {shown}"
    for fields in (("column",), ("panel",), ("family",), ("column", "panel")):
        parts: dict[tuple[object, ...], list[Claim]] = {}
        for claim in claims:
            parts.setdefault(tuple(getattr(claim, field) for field in fields), []).append(claim)
        if len(parts) > 1 and all(_Rows.of(part).fits(procedure) for part in parts.values()):
            sizes = ", ".join(str(len(part)) for part in parts.values())
            return f"the adjusted values are those that {name} gives within each part, as families of {sizes} tests"
    if implied := whole.implied_sizes(procedure):
        most = "or more" if implied[-1] >= _LARGEST_FAMILY else f"to {implied[-1]:,}"
        size = f"{implied[0]:,}" if len(implied) == 1 else f"{implied[0]:,} {most}"
        return f"the adjusted values imply {name} over a family of {size} tests, of which {whole.size:,} are shown"
    if whole.exceeds_printed(procedure, whole.size):
        return f"some adjusted values are smaller than {name} gives over {shown}: a smaller family, or an error"
    return f"the adjusted values are not those that {name} gives over {shown}, nor over these and any larger ones"
