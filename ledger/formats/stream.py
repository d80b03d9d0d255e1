"""What a reader hands to the builder, in reading order, before anything is known of what belongs to what."""

from typing import Literal

from msgspec import Struct

from ledger.model.manuscript import Place, Table

ParagraphRole = Literal["title", "heading", "text", "list item", "code", "caption", "figure caption", "footnote"]


class RawParagraph(Struct):
    """A paragraph that may yet turn out to be a heading, a table's caption or note, or a reference."""

    text: str
    role: ParagraphRole = "text"
    level: int = 0
    """A heading's level, where 1 is outermost."""
    is_bold: bool = False
    is_guessed: bool = False
    """The file does not mark it as a heading, but it looks like one."""
    footnotes: tuple[str, ...] = ()
    places: list[Place] = []


class Exhibit(Struct):
    """A table with what is known so far of its label, caption and notes."""

    table: Table
    position: int
    """It is the file's nth table, counted from 1."""
    label: str = ""
    caption: str = ""
    notes: list[str] = []
    floats: bool = False
    """The typesetter may move it, so the paragraphs around it are seldom its own."""
    continues: "Exhibit | None" = None
    """It is the rest of that table, on the next page or column, unless it has a label of its own."""


class Gap(Struct):
    """Something that was not read."""

    what: str
    may_hold_results: bool
    where: str = ""
    """If this is blank, the gap is named by the section that it stands in."""
    page: int | None = None


class SectionEnd(Struct):
    """The sections at this level and below end here, though no heading follows."""

    level: int


StreamItem = RawParagraph | Exhibit | Gap | SectionEnd
