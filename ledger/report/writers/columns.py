"""Fitting a table's columns to a page, for the formats that cannot do it themselves. Widths are in characters.

Each column has a width that it must have, and one that it would like. A writer picks the largest type that leaves
enough room, and the columns share what is left over.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct

from ledger.report.document import DocumentTable


class ColumnNeeds(Struct, frozen=True):
    least: int
    """In less, a number or a word of ordinary length would break."""
    wanted: int
    """In this, nothing wraps."""
    is_numeric: bool

    @property
    def lacking(self) -> int:
        return self.wanted - self.least


def measure(table: DocumentTable, width_of: Callable[[str], int], longest_word: int) -> list[ColumnNeeds]:
    """A word of text may break if it is wider than `longest_word`. A cell of numbers never does."""
    columns = []
    for title, is_numeric, *cells in zip(table.header, table.numeric_columns(), *table.rows, strict=True):
        widest_cell = max(map(width_of, cells), default=0)
        widest_title_word = max(map(width_of, title.split(" "))) + 1  # a header may be in bold
        widest_cell_word = max(map(width_of, " ".join(cells).split(" ")))
        widest_word = max(widest_title_word, widest_cell_word)
        least = max(widest_word, widest_cell) if is_numeric else min(widest_word, longest_word)
        columns.append(ColumnNeeds(least, max(widest_cell, width_of(title)), is_numeric))
    return columns


def least_width(columns: Sequence[ColumnNeeds]) -> int:
    return sum(column.least for column in columns)


def comfortable_width(columns: Sequence[ColumnNeeds], slack: int) -> int:
    """Give the least width plus some to spare, but no more than the width at which nothing wraps."""
    return min(least_width(columns) + slack, sum(column.wanted for column in columns))


def share_granted(columns: Sequence[ColumnNeeds], spare: float) -> float:
    """Say how much of what they lack the columns can have, from 0 to 1."""
    lacking = sum(column.lacking for column in columns)
    return min(max(spare, 0) / max(lacking, 1), 1)
