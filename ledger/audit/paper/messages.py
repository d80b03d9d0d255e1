"""The parts that messages about a paper share. They are for an author who has never seen this product."""

import textwrap

from ledger.model.claims import Passage
from ledger.model.manuscript import Location

MOST_EXAMPLES = 3
AS_REGISTERED = "Report the family as it was registered; no explanation can change it after the fact."

_LONGEST_QUOTE = 320


def place(location: Location) -> str:
    """Name a place with its file: "paper.md, Table 2, row 3"."""
    return ", ".join(filter(None, [location.file, location.where]))


def quoted(location: Location) -> str:
    opening = location.quote[: 2 * _LONGEST_QUOTE]  # `shorten` would go through all the words, however many
    return f"“{textwrap.shorten(opening, _LONGEST_QUOTE, placeholder=' …')}”"


def subject(location: Location, passage: Passage) -> str:
    """Start a sentence about a claim: 'In paper.md, Abstract, “It worked.”'."""
    is_a_row = passage.is_table and location.span != (0, 0)  # a caption or a header has no rows
    if is_a_row:
        return f"In {place(location)}, the row {quoted(location)}"
    return f"In {place(location)}, {quoted(location)}"


def listed(examples: list[str], total: int) -> str:
    """Join some sentences about a fault, and say how many more of the `total` places have it."""
    more = total - len(examples)
    if more > 1:
        return " ".join([*examples, f"So do {more:,} more."])
    if more == 1:
        return " ".join([*examples, "So does one more."])
    return " ".join(examples)
