"""A statistician's symbols, such as p and df, which some journals set in italics in a table's header and note."""

import re
from collections.abc import Callable

from ledger.report.document import JournalStyle, one_line

_OPENING_OF_A_NOTE = r"^(?:Note(?=\.)|Notes(?=:))"  # "Note." or "Notes:"
_SYMBOL = r"(?<![\w'’-])(?:[pntzeqW]|df|SE)(?![\w'’])"  # the p of "p-value", but not the t of "don't"
_IN_ITALICS = f"({_OPENING_OF_A_NOTE}|{_SYMBOL})"


def runs(text: str, style: JournalStyle) -> list[tuple[str, bool]]:
    """Split a header or a note into runs, each with whether it is in italics."""
    if style not in ("apa", "economics"):
        return [(text, False)]
    parts = re.split(_IN_ITALICS, text)  # what matched is at the odd indices
    return [(part, index % 2 == 1) for index, part in enumerate(parts) if part]


def in_markup(text: str, style: JournalStyle, italic: str, escape: Callable[[str], str]) -> str:
    """Write a header or a note in a markup language. `italic` has {} where a symbol goes."""
    markup = ""
    for run, is_italic in runs(one_line(text), style):
        if is_italic:
            markup += italic.replace("{}", run)
        else:
            markup += escape_between_spaces(run, escape)
    return markup


def escape_between_spaces(run: str, escape: Callable[[str], str]) -> str:
    """Escape a part of a line, and put back the spaces that `escape` drops from its ends."""
    if run == " ":
        return run
    before = " " if run.startswith(" ") else ""
    after = " " if run.endswith(" ") else ""
    return before + escape(run) + after
