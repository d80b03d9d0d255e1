"""The tools from which the patterns for words and phrases are built."""

import re
from collections.abc import Iterator

from ledger.patterns import pattern


class Phrases:
    """Any of some phrases, as whole words. Each phrase is a regular expression."""

    def __init__(self, *phrases: str) -> None:
        self.source = any_of(*phrases)
        self.pattern = pattern(rf"(?<!\w){self.source}(?!\w)")

    def search(self, text: str) -> re.Match[str] | None:
        return self.pattern.search(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self.pattern.finditer(text)

    def blank(self, text: str) -> str:
        """Put spaces in place of the phrases, so that positions in the text still hold."""
        return self.pattern.sub(_as_spaces, text)


def _as_spaces(phrase: re.Match[str]) -> str:
    return " " * len(phrase[0])


def any_of(*alternatives: str) -> str:
    return f"(?:{'|'.join(alternatives)})"


def not_after(*openings: str) -> str:
    """Match only where none of these has just ended. Each must be of a fixed length."""
    return "".join(f"(?<!{opening})" for opening in openings)


def within(words: int) -> str:
    """Match a space, and up to so many words after it.

    Every gap in a phrase is bounded like this one, so that the time to search a text grows in step with its length.
    """
    return rf" (?:[^ ]{{1,30}} ){{0,{words}}}?"
