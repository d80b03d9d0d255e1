"""Where the readers of paragraphs and tables put what they find, and how it becomes one frame."""

from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any, Literal

import polars as pl
from msgspec import Struct

from ledger.claims.statements import Declaration
from ledger.frames import numbers
from ledger.model.claims import CLAIM_COLUMNS, Claim, Mention, Passage, Statement
from ledger.model.manuscript import Location


class Collector(Struct):
    wants_numbers_only: bool = False
    """With no plan, what a sentence says without numbers can be held to nothing."""
    wants_mentions: bool = False
    mentions: list[Mention] = []
    passages: list[Passage] = []
    claims: list[Claim] = []
    long_tables: list[pl.DataFrame] = []
    """The claims of long tables, which come as frames with some of the schema's columns."""
    statements: list[Statement] = []
    hashes: list[tuple[Literal["plan", "head"], str, Location]] = []

    def add_passage(self, passage: Passage) -> int:
        """Return the number by which claims and statements refer to the passage."""
        self.passages.append(passage)
        return len(self.passages) - 1

    def add_statements(self, declarations: Iterable[Declaration], passage: int, location: Location) -> None:
        for declaration in declarations:
            statement = Statement(declaration.kind, declaration.value, passage, location, out_of=declaration.out_of)
            self.statements.append(statement)

    def frame(self) -> pl.DataFrame:
        """Give a row for each claim, with those of long tables last."""
        parts = [_frame_of(self.claims), *self.long_tables]
        return pl.concat(map(_with_whole_schema, parts), rechunk=False)


def _frame_of(claims: list[Claim]) -> pl.DataFrame:
    columns = []
    for name in Claim.__struct_fields__:
        if name in CLAIM_COLUMNS:
            columns.append(pl.Series(name, list(map(attrgetter(name), claims)), CLAIM_COLUMNS[name]))
    printed = [claim.printed for claim in claims]
    for quantity in set().union(*printed):
        texts = [of_claim.get(quantity) for of_claim in printed]
        columns.append(pl.Series(quantity, list(map(_magnitude, texts)), pl.Float64))
        columns.append(pl.Series(numbers.text_of(quantity), texts, pl.String))
    return pl.DataFrame(columns)


def _magnitude(text: str | None) -> float | None:
    if text is None or text == "ns":
        return None
    return numbers.value_of(text)


def _with_whole_schema(frame: pl.DataFrame) -> pl.DataFrame:
    blank = Claim()
    defaults = {name: getattr(blank, name, None) for name in CLAIM_COLUMNS if name not in frame}
    return with_constants(frame, defaults)[list(CLAIM_COLUMNS)]  # `select` would write the constants out


def with_constants(frame: pl.DataFrame, constants: Mapping[str, Any]) -> pl.DataFrame:
    """Add columns of one value each, which take no memory. Unlike `with_columns`, this copies none of the frame."""
    columns = [pl.repeat(value, len(frame), dtype=CLAIM_COLUMNS[name]).alias(name) for name, value in constants.items()]
    return frame.hstack(pl.select(columns))
