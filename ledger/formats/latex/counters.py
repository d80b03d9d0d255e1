"""The numbers that LaTeX would give to tables, figures and sections, and the labels that refer to them."""

import re
from collections import Counter
from string import ascii_uppercase

from ledger.patterns import pattern

_LEVELS = ("chapter", "section", "subsection", "subsubsection")
_PRINTED_COUNTER = pattern(r"\\(arabic|Roman|roman|Alph|alph) ?(table|section)|\\the(section|chapter)")
_NUMERALS = ((50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"))
_LARGEST = 9999


class Counters:
    def __init__(self) -> None:
        self.labels: dict[str, tuple[str, str]] = {}
        """For each key, the kind of thing that it names and that thing's number."""
        self.table_format = r"\arabic table"
        self._values: Counter[str] = Counter()
        self._tables_within = ""
        self._in_appendix = False
        self._latest = ("Section", "")

    def step(self, counter: str) -> str:
        """Count one more, and give its number as printed."""
        self._values[counter] += 1
        if counter == "chapter" and not self._tables_within:
            self.number_tables_within("chapter")
        if counter == self._tables_within:
            self._values["table"] = 0
        if counter in _LEVELS:
            for lower in _LEVELS[_LEVELS.index(counter) + 1 :]:
                self._values[lower] = 0
            self._latest = ("Section", self._section_number(counter))
        elif counter == "table":
            self._latest = ("Table", _PRINTED_COUNTER.sub(self._printed, self.table_format).replace(" ", ""))
        else:
            self._latest = (counter.title(), str(self._values[counter]))
        return self._latest[1]

    def set(self, counter: str, value: int, *, is_added: bool) -> None:
        if is_added:
            value += self._values[counter]
        self._values[counter] = min(max(value, 0), _LARGEST)

    def number_tables_within(self, counter: str) -> None:
        self._tables_within = counter
        self.table_format = rf"\the{counter}.\arabic table"

    def start_appendix(self) -> None:
        self._in_appendix = True
        for level in _LEVELS:
            self._values[level] = 0

    def label(self, key: str) -> None:
        self.labels[key] = self._latest

    def _section_number(self, counter: str) -> str:
        values = [self._values[level] for level in _LEVELS[: _LEVELS.index(counter) + 1]]
        if len(values) > 1 and not values[0]:
            values = values[1:]
        parts = list(map(str, values))
        if self._in_appendix:
            parts[0] = _letter(values[0])
        return ".".join(parts)

    def _printed(self, counter: re.Match[str]) -> str:
        if counter[3]:
            return self._section_number(counter[3])
        value = self._values[counter[2]]
        if counter[1] == "arabic":
            return str(value)
        printed = _letter(value) if counter[1].lower() == "alph" else _roman(value)
        return printed if counter[1].istitle() else printed.lower()


def _letter(value: int) -> str:
    return ascii_uppercase[(max(value, 1) - 1) % len(ascii_uppercase)]


def _roman(value: int) -> str:
    numeral = ""
    for worth, letters in _NUMERALS:
        times, value = divmod(value, worth)
        numeral += letters * times
    return numeral
