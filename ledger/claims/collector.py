"""Where the readers of paragraphs and tables put what they find, and how it becomes one frame."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import polars as pl
from msgspec import Struct

from ledger.claims.statements import Stated
from ledger.frames import numbers
from ledger.model.claims import SCHEMA, Claim, Mention, Passage, Statement
from ledger.model.manuscript import Location


class Collector(Struct):
    wants_numbers_only: bool = False
    """With no plan, what a sentence says without numbers can be held to nothing."""
    wants_mentions: bool = False
    mentions: list[Mention] = []
    passages: list[Passage] = []
    claims: list[Claim] = []
    long_tables: list[pl.DataFrame] = []
    """Each with some of the schema's columns."""
    statements: list[Statement] = []
    hashes: list[tuple[Literal["plan", "head"], str, Location]] = []

    def add_passage(self, passage: Passage) -> int:
        self.passages.append(passage)
        return len(self.passages) - 1

    def add_statements(self, stated: Iterable[Stated], passage: int, location: Location) -> None:
        self.statements += [Statement(one.kind, one.value, passage, location, out_of=one.out_of) for one in stated]

    def frame(self) -> pl.DataFrame:
        return pl.concat([_completed(part) for part in [self._typeset(), *self.long_tables]], rechunk=False)

    def _typeset(self) -> pl.DataFrame:
        names = [name for name in Claim.__struct_fields__ if name in SCHEMA]
        columns = [pl.Series(name, [getattr(claim, name) for claim in self.claims], SCHEMA[name]) for name in names]
        for quantity in {quantity for claim in self.claims for quantity in claim.printed}:
            texts = [claim.printed.get(quantity) for claim in self.claims]
            values = [None if text in (None, "ns") else float(str(text).lstrip("<>")) for text in texts]
            columns += [pl.Series(quantity, values, pl.Float64), pl.Series(numbers.text_of(quantity), texts, pl.String)]
        return pl.DataFrame(columns)


def with_constants(frame: pl.DataFrame, constants: Mapping[str, Any]) -> pl.DataFrame:
    """A column of one value takes no memory. Unlike `with_columns`, this copies none of a long frame either."""
    columns = (pl.repeat(value, len(frame), dtype=SCHEMA[name]).alias(name) for name, value in constants.items())
    return frame.hstack(pl.select(columns))


def _completed(frame: pl.DataFrame) -> pl.DataFrame:
    """With the whole schema, in its order."""
    blank = Claim()
    frame = with_constants(frame, {name: getattr(blank, name, None) for name in SCHEMA if name not in frame})
    return frame[list(SCHEMA)]  # `select` would fill the constants in
