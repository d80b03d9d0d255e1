"""Results that only say again, of the same table, how many were collected, until when, or at which look."""

from itertools import pairwise

from ledger.model.chain import Entry
from ledger.model.records import Result

Results = list[Entry[Result]]


def looks(results: Results) -> list[int]:
    """Each result's look. One whose table is at once recorded again, at the same size and another look, is of that."""
    numbers = [entry.record.look or 1 for entry in results]
    typed = list(numbers)
    for index, (slip, mended) in reversed(list(enumerate(pairwise(entry.record for entry in results)))):
        is_the_same = slip.table.is_that_of(mended.table) and slip.n is not None and slip.n == mended.n
        # A look that would be left with no result was no slip: its values only stayed as they were.
        leaves_no_gap = typed[index] >= typed[index + 1] or typed[index] in typed[:index]
        if is_the_same and leaves_no_gap:
            numbers[index] = numbers[index + 1]
    return numbers


def restated(results: Results, look_of_result: list[int]) -> dict[int, int]:
    """By the index of each result that was stated otherwise afterwards: that of the last one with its table."""
    tables = [entry.record.table for entry in results]
    # A later release may store more columns of the same file.
    first_of_source = {table.source: table.file for table in reversed(tables) if table.source}
    files = [first_of_source[table.source] if table.source else table.file for table in tables]
    keys = list(zip(files, look_of_result, strict=True))
    last = {key: index for index, key in enumerate(keys)}
    pairs = {index: last[key] for index, key in enumerate(keys)}
    return {slip: mended for slip, mended in pairs.items() if corrections(results[slip].record, results[mended].record)}


def corrections(slip: Result, mended: Result) -> list[str]:
    """The fields in which a later result overrules an earlier. It must leave none of the earlier one's unsaid."""
    stated = [field for field in ("n", "through", "look") if getattr(slip, field) is not None]
    if any(getattr(mended, field) is None for field in stated):
        return []
    return [field for field in stated if getattr(slip, field) != getattr(mended, field)]
