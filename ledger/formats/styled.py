"""What "visible" means, and how the runs of a paragraph or cell become its text.

Each reader only says what its format's markup does to a run's Style. What is then seen is decided here.
"""

from typing import NamedTuple

from ledger.formats.characters import as_seen, raised, squeezed
from ledger.patterns import pattern

_LETTER_OR_DIGIT = pattern(r"[^\W_]")
_DIGIT = pattern("[0-9]")


class Style(NamedTuple):
    bold: bool = False
    raised: bool = False
    hidden: bool = False
    """It is hidden, struck out or deleted, so a reader does not take it as said."""


PLAIN = Style()


class Text(NamedTuple):
    """The text of one paragraph or cell."""

    content: str = ""
    is_bold: bool = False
    has_bold_number: bool = False
    indent: float = 0
    """How far it is set in, roughly in spaces. Only the differences within a table count."""
    footnotes: tuple[str, ...] = ()


BLANK = Text()


class Line:
    """Gathers runs into a Text."""

    def __init__(self) -> None:
        self.indent = 0.0
        self.footnotes: list[str] = []
        self.is_blank = True
        self._runs: list[str] = []
        self._has_bold = False
        self._has_light = False
        self._has_bold_number = False

    def add(self, run: str, style: Style = PLAIN) -> None:
        if style.hidden or not run:
            return
        if self.is_blank:
            self.is_blank = run.isspace()
        if style.raised:
            self._runs.append(raised(run))
            return
        self._runs.append(run)
        if style.bold:
            self._has_bold = self._has_bold or not run.isspace()
            self._has_bold_number = self._has_bold_number or bool(_DIGIT.search(run))
        elif not self._has_light:
            self._has_light = bool(_LETTER_OR_DIGIT.search(run))

    def set_in(self, spaces: float) -> None:
        """Add space that counts as an indent if no text has come yet."""
        if self.is_blank:
            self.indent += spaces
        self._runs.append(" ")

    def add_spaced(self, run: str, style: Style = PLAIN) -> None:
        """Add a run from a format in which leading spaces are seen."""
        if self.is_blank and not style.hidden:
            self.indent += len(run) - len(run.lstrip())
        self.add(run, style)

    def ending(self) -> str:
        """Give the last few words so far."""
        return "".join(run[-80:] for run in self._runs[-40:])

    def text(self) -> Text:
        content = squeezed(as_seen("".join(self._runs)))
        is_bold = self._has_bold and not self._has_light
        return Text(content, is_bold, self._has_bold_number, self.indent, tuple(self.footnotes))


def plain_text(run: str) -> Text:
    """Make a Text of characters that have no markup."""
    return Text(squeezed(as_seen(run)), indent=len(run) - len(run.lstrip()))
