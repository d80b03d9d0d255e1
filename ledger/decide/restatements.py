"""Results that only say again, of the same table, how many were collected, until when, or at which look."""

from ledger.model.chain import Entry
from ledger.model.records import Digest, Result


def looks(results: list[Entry[Result]]) -> list[int]:
    """Give each result's look. If its table is at once recorded again at the same size, the later look is its own."""
    typed = [entry.record.look or 1 for entry in results]
    meant = list(typed)
    for index in reversed(range(len(results) - 1)):
        slip = results[index].record
        mended = results[index + 1].record
        is_the_same = slip.table.is_that_of(mended.table) and slip.n is not None and slip.n == mended.n
        # A look that would be left with no result was no slip: its values only stayed as they were.
        leaves_no_gap = typed[index] >= typed[index + 1] or typed[index] in typed[:index]
        if is_the_same and leaves_no_gap:
            meant[index] = meant[index + 1]
    return meant


def restated(results: list[Entry[Result]], look_of_result: list[int]) -> dict[int, int]:
    """Map the index of each result that was later stated otherwise to that of the last result with its table."""
    first_of_source: dict[Digest, str] = {}
    keys = []
    for entry, look in zip(results, look_of_result, strict=True):
        table = entry.record.table
        # A later release may store more columns of the same file, so the file is what tells that they are one.
        stored = first_of_source.setdefault(table.source, table.file) if table.source else table.file
        keys.append((stored, look))
    last_with = {key: index for index, key in enumerate(keys)}
    mended_by = {}
    for index, key in enumerate(keys):
        if corrections(results[index].record, results[last_with[key]].record):
            mended_by[index] = last_with[key]
    return mended_by


def corrections(slip: Result, mended: Result) -> list[str]:
    """List the fields in which a later result overrules an earlier. It must leave none of the earlier one's unsaid."""
    stated = [field for field in ("n", "through", "look") if getattr(slip, field) is not None]
    if any(getattr(mended, field) is None for field in stated):
        return []
    return [field for field in stated if getattr(slip, field) != getattr(mended, field)]
