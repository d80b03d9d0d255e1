"""The numbers that LaTeX would give to tables, figures and sections, and the labels that refer to them."""

import re
from collections import Counter
from string import ascii_uppercase

from msgspec import Struct

from ledger.patterns import pattern

_LEVELS = ("chapter", "section", "subsection", "subsubsection")
_STYLED_COUNTER = r"\\(?P<style>arabic|Roman|roman|Alph|alph) ?(?P<counter>table|section)"  # \Roman{table}, less braces
_SECTION_NUMBER = r"\\the(?P<level>section|chapter)"  # \thesection
_PRINTED_COUNTER = pattern(f"{_STYLED_COUNTER}|{_SECTION_NUMBER}")
_NUMERALS = {"L": 50, "XL": 40, "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}
_LARGEST_VALUE = 9999  # which keeps a Roman numeral short


class LabelTarget(Struct, frozen=True):
    """What a \\label names, such as "Table" and "S2"."""

    kind: str
    number: str


class Counters:
    def __init__(self, labels: dict[str, LabelTarget]) -> None:
        self.labels = dict(labels)
        self.table_format = r"\arabic table"
        """The definition of \\thetable, without its braces."""
        self._values: Counter[str] = Counter()
        self._tables_within = ""
        """The level at which the count of tables starts again, if there is one."""
        self._in_appendix = False
        self._latest = LabelTarget("Section", "")

    def step(self, counter: str) -> str:
        """Count one more, and give its number as printed."""
        self._values[counter] += 1
        if counter == "chapter" and not self._tables_within:
            self.number_tables_within("chapter")
        if counter == self._tables_within:
            self._values["table"] = 0
        if counter in _LEVELS:
            for lower_level in _LEVELS[_LEVELS.index(counter) + 1 :]:
                self._values[lower_level] = 0
            self._latest = LabelTarget("Section", self._section_number(counter))
        elif counter == "table":
            self._latest = LabelTarget("Table", self._table_number())
        else:
            self._latest = LabelTarget(counter.title(), str(self._values[counter]))
        return self._latest.number

    def set(self, counter: str, value: int) -> None:
        self._values[counter] = min(max(value, 0), _LARGEST_VALUE)

    def add(self, counter: str, amount: int) -> None:
        self.set(counter, self._values[counter] + amount)

    def number_tables_within(self, level: str) -> None:
        self._tables_within = level
        self.table_format = rf"\the{level}.\arabic table"

    def start_appendix(self) -> None:
        self._in_appendix = True
        for level in _LEVELS:
            self._values[level] = 0

    def label(self, key: str) -> None:
        """Make the key refer to whatever was counted last."""
        self.labels[key] = self._latest

    def _section_number(self, level: str) -> str:
        values = [self._values[outer] for outer in _LEVELS[: _LEVELS.index(level) + 1]]
        has_no_chapters = not self._values["chapter"]
        if level != "chapter" and has_no_chapters:
            del values[0]
        parts = list(map(str, values))
        if self._in_appendix:
            parts[0] = _letter(values[0])
        return ".".join(parts)

    def _table_number(self) -> str:
        return _PRINTED_COUNTER.sub(self._print_counter, self.table_format).replace(" ", "")

    def _print_counter(self, command: re.Match[str]) -> str:
        if command["level"]:
            return self._section_number(command["level"])
        style = command["style"]
        value = self._values[command["counter"]]
        if style == "arabic":
            return str(value)
        capitals = _letter(value) if style.lower() == "alph" else _roman(value)
        return capitals if style.istitle() else capitals.lower()


def _letter(value: int) -> str:
    index = max(value, 1) - 1
    return ascii_uppercase[index % len(ascii_uppercase)]


def _roman(value: int) -> str:
    numeral = ""
    for letters, worth in _NUMERALS.items():
        times, value = divmod(value, worth)
        numeral += letters * times
    return numeral
