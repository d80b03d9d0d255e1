"""Counts and lists as a sentence needs them."""

from collections.abc import Iterable


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: Iterable[object], total: int | None = None, most: int = 5, separator: str = ", ") -> str:
    """The first few of a list, and how many more there are."""
    listed = [str(item) for item in items]
    more = (len(listed) if total is None else total) - len(listed[:most])
    return separator.join(listed[:most]) + (f" and {more:,} more" if more > 0 else "")
