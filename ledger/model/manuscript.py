"""A paper as its reader sees it, whatever file it came from.

All text is plain, with single spaces. Raised text is in Unicode's superscripts (`10⁻³`, `0.04ᵃ`), so that an exponent
and a footnote's mark both survive. Lowered text is set level with the rest (`H0`).
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import polars as pl
from msgspec import Struct
from pydantic import Field

CITATION = "[ref]"
"""Stands where the source has a citation that only a typesetter could print, such as LaTeX's \\cite."""

UNKNOWN_SIGN = "\ufffd"
"""Stands for a glyph that the file gives no meaning to."""

Box = tuple[float, float, float, float]
"""In a PDF's own points: left, bottom, right and top."""

_NOT_IN_JSON = Field(exclude=True)


class Place(Struct, frozen=True):
    """Where a line of a paragraph, or a row of a table, is printed."""

    start: int
    """Its first character, or its number as a row."""
    page: int
    box: Box


@dataclass(frozen=True)  # which pydantic can hold, in a verdict
class Location:
    file: str
    where: str
    """As a reader names it: "Table 3, row 4", "Abstract"."""
    quote: str = ""
    page: int | None = None
    box: Annotated[Box | None, Field(exclude_if=lambda box: box is None)] = None
    """Around its lines on that page."""
    is_doubtful: Annotated[bool, _NOT_IN_JSON] = False
    """It may have been misread."""
    block: Annotated[int | None, _NOT_IN_JSON] = None
    """An index into the manuscript's blocks."""
    span: Annotated[tuple[int, int] | None, _NOT_IN_JSON] = None
    """What to highlight there: a paragraph's characters, or a table's rows."""
    unit: Annotated[str | None, _NOT_IN_JSON] = None
    """What the span counts in a table: row, line or column."""
    lines: Annotated[tuple[tuple[int, Box], ...], _NOT_IN_JSON] = ()
    """A page and a box for each line or row, less the words of other sentences."""


class Paragraph(Struct, frozen=True):
    text: str
    sections: tuple[str, ...] = ()
    """The headings above it, outermost first. The title is not among them, and an abstract is under "Abstract"."""
    kind: Literal["title", "heading", "text", "footnote", "figure caption"] = "text"
    places: list[Place] = []


class Table(Struct, frozen=True):
    """A grid of cells that nothing has interpreted yet. A merged cell's text is repeated in all that it covers."""

    header: list[list[str]]
    """The top rows, where the file shows them to be the header. Each is as wide as the body."""
    body: pl.DataFrame
    """The other rows. A column is text with null for blank, or floats where the file stores them so."""
    label: str = ""
    """As printed or as the typesetter would number it, "Table 2"; else "sheet 'Results'" or "table 3" by position.

    Blank where the table is the whole file.
    """
    caption: str = ""
    """Without the label."""
    notes: list[str] = []
    """Its notes and legend. A note that belongs to a mark starts with that mark."""
    sections: tuple[str, ...] = ()
    bold: frozenset[tuple[int, int]] = frozenset()
    """The row and column, in the body, of each cell whose text or whose number is bold."""
    indented: frozenset[int] = frozenset()
    """The rows of the body whose first cell is set in."""
    first_row: int = 1
    """The number by which a reader would find the body's first row."""
    unit: Literal["row", "line"] = "row"
    sheet: str = ""
    """In a workbook, the name of its sheet."""
    places: list[Place] = []
    is_doubtful: bool = False
    """The borders of its cells had to be guessed."""


class Unread(Struct, frozen=True):
    """Something that a reader sees, or may see, and that was not read."""

    where: str
    what: str
    """A phrase that names it and says why: "the file tables/main.tex, which is missing"."""
    may_hold_results: bool
    """False for a picture, which is only listed."""
    remedy: str = ""
    """Where results could be misrecorded for it: what to do."""
    page: int | None = None


class Manuscript(Struct, frozen=True):
    name: str
    blocks: list[Paragraph | Table]
    """In reading order, without the reference list. A table's caption and notes are in the table alone."""
    unread: list[Unread] = []
    inputs: list[str] = []
    """The other files that it drew in, as paths from its folder."""

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]


class Paper(Struct, frozen=True):
    """A manuscript as it can be shown."""

    manuscript: Manuscript
    pdf: bytes | None = None
    """The file itself, if it is to be shown as its pages."""
