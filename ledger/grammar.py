"""Counts and lists as a sentence needs them."""

from collections.abc import Iterable


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Write "1 test" or "2,000 tests"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def some(items: Iterable[object], total: int | None = None, most: int = 5, separator: str = ", ") -> str:
    """Write the first few of a list, and how many more there are: "a, b and 7 more"."""
    texts = [str(item) for item in items]
    shown = texts[:most]
    if total is None:
        total = len(texts)
    if total <= len(shown):
        return separator.join(shown)
    return f"{separator.join(shown)} and {total - len(shown):,} more"
