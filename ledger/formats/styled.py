"""What "visible" means, and how the runs of a paragraph or cell become its text.

Each reader only says what its format's markup does to a run's style. What is then seen is decided here.

A long table makes these objects for every cell. None can be part of a cycle, so the garbage collector skips them.
"""

from msgspec import Struct

from ledger.formats.characters import as_seen, raised, squeezed
from ledger.patterns import pattern

_LETTER_OR_DIGIT = pattern(r"[^\W_]")
_DIGIT = pattern("[0-9]")
_RUNS_IN_AN_ENDING = 40
_CHARACTERS_FROM_EACH_RUN = 80


class RunStyle(Struct, frozen=True, gc=False):
    bold: bool = False
    raised: bool = False
    hidden: bool = False
    """It is hidden, struck out or deleted, so a reader does not take it as said."""


PLAIN = RunStyle()


class StyledText(Struct, frozen=True, gc=False):
    """The text of one paragraph or cell."""

    content: str = ""
    is_bold: bool = False
    """All its letters and digits are bold, leaving aside those that are raised."""
    has_bold_number: bool = False
    indent: float = 0
    """How far it is set in, roughly in spaces. Only the differences within a table count."""
    footnotes: tuple[str, ...] = ()


NO_TEXT = StyledText()


class Line(Struct, eq=False, gc=False):
    """Gathers the runs of one paragraph or cell."""

    indent: float = 0.0
    footnotes: list[str] = []
    is_blank: bool = True
    _runs: list[str] = []
    _bold_runs: list[str] = []
    _light_runs: list[str] = []

    def add(self, run: str, style: RunStyle = PLAIN) -> None:
        if style.hidden or not run:
            return
        if self.is_blank:
            self.is_blank = run.isspace()
        if style.raised:
            run = raised(run)
        elif style.bold:
            self._bold_runs.append(run)
        else:
            self._light_runs.append(run)
        self._runs.append(run)

    def add_spaced(self, run: str, style: RunStyle = PLAIN) -> None:
        """Add a run from a format in which leading spaces are seen."""
        if self.is_blank and not style.hidden:
            self.indent += len(run) - len(run.lstrip())
        self.add(run, style)

    def set_in(self, spaces: float) -> None:
        """Add space that counts as an indent if no text has come yet."""
        if self.is_blank:
            self.indent += spaces
        self._runs.append(" ")

    def ending(self) -> str:
        """Give the last few words so far."""
        last_runs = self._runs[-_RUNS_IN_AN_ENDING:]
        return "".join(run[-_CHARACTERS_FROM_EACH_RUN:] for run in last_runs)

    def text(self) -> StyledText:
        content = squeezed(as_seen("".join(self._runs)))
        is_bold = has_bold_number = False
        if bold_characters := "".join(self._bold_runs).strip():
            is_bold = not _LETTER_OR_DIGIT.search("".join(self._light_runs))
            has_bold_number = bool(_DIGIT.search(bold_characters))
        return StyledText(content, is_bold, has_bold_number, self.indent, tuple(self.footnotes))


def plain_text(characters: str) -> StyledText:
    """Give the text of characters that have no markup. Their leading spaces are its indent."""
    indent = len(characters) - len(characters.lstrip())
    return StyledText(squeezed(as_seen(characters)), indent=indent)
