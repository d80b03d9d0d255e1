"""What a reader hands to the builder, in reading order, before anything is known of what belongs to what."""

from typing import Literal

from msgspec import Struct

from ledger.model.manuscript import Place, Table

Role = Literal["title", "heading", "text", "list item", "code", "caption", "figure caption", "footnote"]


class Passage(Struct):
    text: str
    role: Role = "text"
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
    label: str = ""
    caption: str = ""
    notes: list[str] = []
    floats: bool = False
    """The typesetter may move it, so the paragraphs around it are seldom its own."""
    continues: "Exhibit | None" = None
    """The table of which it is more, on the next page or column, unless it has a label of its own."""


class Gap(Struct):
    """Something that was not read."""

    what: str
    may_hold_results: bool
    where: str = ""
    """If blank, the section that it stands in."""
    page: int | None = None


class SectionEnd(Struct):
    level: int


Item = Passage | Exhibit | Gap | SectionEnd
