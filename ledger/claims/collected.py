"""Where the readers of paragraphs and tables put what they find, and how it becomes one frame."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from ledger.claims.statements import Stated
from ledger.model import numbers
from ledger.model.claims import QUANTITIES, SCHEMA, Claim, Passage, Statement
from ledger.model.manuscript import Location


@dataclass
class Collected:
    passages: list[Passage] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    long_tables: list[pl.DataFrame] = field(default_factory=list)
    """Each with some of the schema's columns."""
    statements: list[Statement] = field(default_factory=list)
    hashes: list[tuple[Literal["plan", "head"], str, Location]] = field(default_factory=list)

    def add_passage(self, passage: Passage) -> int:
        self.passages.append(passage)
        return len(self.passages) - 1

    def add_statements(self, stated: Iterable[Stated], passage: int, location: Location) -> None:
        self.statements += [Statement(one.kind, one.value, passage, location, out_of=one.out_of) for one in stated]

    def frame(self) -> pl.DataFrame:
        return pl.concat([_completed(part) for part in [self._typeset(), *self.long_tables]], rechunk=False)

    def _typeset(self) -> pl.DataFrame:
        names = [name for name in Claim.__slots__ if name in SCHEMA]
        columns = [pl.Series(name, [getattr(claim, name) for claim in self.claims], SCHEMA[name]) for name in names]
        for quantity in {quantity for claim in self.claims for quantity in claim.printed}:
            texts = [claim.printed.get(quantity) for claim in self.claims]
            values = [None if text in (None, "ns") else float(str(text).lstrip("<>")) for text in texts]
            columns += [pl.Series(quantity, values, pl.Float64), pl.Series(numbers.text_of(quantity), texts, pl.String)]
        return pl.DataFrame(columns)


def _completed(frame: pl.DataFrame) -> pl.DataFrame:
    """With the whole schema. A column of one value takes no memory, however long it is."""
    blank = Claim()
    columns = []
    for name, dtype in SCHEMA.items():
        default = None if name in QUANTITIES else getattr(blank, name, None)
        columns.append(frame[name].cast(dtype) if name in frame else pl.lit(default, dtype).alias(name))
    return frame.with_columns(columns).select(*SCHEMA)
