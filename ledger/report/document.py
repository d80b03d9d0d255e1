"""A document before it has a format. Every string in it is plain text, whoever wrote it."""

import re
from collections.abc import Callable
from typing import Any, ClassVar, Literal

from msgspec import Struct

JournalStyle = Literal["report", "apa", "medical", "economics"]

_NUMBERS = re.compile(r"(?:[-−—<>\d.,+*×⁻⁰¹²³⁴-⁹ ()\[\]]|to|e(?=[-+\d])|inf)*|ns|missing")
_SYMBOLS = re.compile(r"^(?:Note(?=\.)|Notes(?=:))|(?<![\w'’-])(?:[pntzeqW]|df|SE)(?![\w'’])")


class Heading(Struct, frozen=True):
    kind: ClassVar = "heading"
    text: str
    level: int = 2


class DocumentParagraph(Struct, frozen=True):
    kind: ClassVar = "paragraph"
    text: str


class Banner(Struct, frozen=True):
    """The verdict."""

    kind: ClassVar = "banner"
    verdict: str
    text: str
    label: str


class Bullet(Struct, frozen=True):
    text: str
    lead: str = ""
    detail: str = ""
    """Lines to be shown as they are, such as a diff."""


class Bullets(Struct, frozen=True):
    kind: ClassVar = "bullets"
    items: list[Bullet]


class DocumentTable(Struct, frozen=True):
    kind: ClassVar = "table"
    header: list[str]
    rows: list[list[str]]
    caption: str = ""
    results: bool = False
    """Whether it shows decisions."""
    label: str = ""
    """Such as "Table 2", where it is numbered."""
    note: str = ""

    @property
    def numeric(self) -> list[bool]:
        """Which columns to set flush right."""
        columns = ([row[index] for row in self.rows] for index in range(len(self.header)))
        return [index > 0 and all(map(_NUMBERS.fullmatch, cells)) for index, cells in enumerate(columns)]


class Figure(Struct, frozen=True):
    kind: ClassVar = "figure"
    caption: str
    draw: Callable[[Any], None]
    """Draws on matplotlib axes."""
    height: float = 3.0


Block = Heading | DocumentParagraph | Banner | Bullets | DocumentTable | Figure


class Document(Struct, frozen=True):
    title: str
    byline: str = ""
    blocks: list[Block] = []
    style: JournalStyle = "report"


def table(
    rows: list[dict[str, str]], caption: str = "", *, keep: tuple[str, ...] = (), results: bool = False
) -> DocumentTable:
    """From rows that share their keys, less the columns that are blank throughout."""
    header = [name for name in (rows[0] if rows else keep) if name in keep or any(row[name] for row in rows)]
    return DocumentTable(header, [[row[name] for name in header] for row in rows], caption, results)


def runs(text: str, style: JournalStyle) -> list[tuple[str, bool]]:
    """A header or a note in parts, each with whether it is in italics, as a journal sets a statistician's symbols."""
    if style not in ("apa", "economics"):
        return [(text, False)]
    parts = re.split(f"({_SYMBOLS.pattern})", text)
    return [(part, index % 2 == 1) for index, part in enumerate(parts) if part]


def with_symbols(text: str, style: JournalStyle, italic: str, escaped: Callable[[str], str]) -> str:
    """In a markup language. `italic` has {} for a symbol, and `escaped` may drop the spaces at a part's ends."""
    typed = []
    for part, is_italic in runs(one_line(text), style):
        inner = italic.replace("{}", part) if is_italic else escaped(part)
        typed.append(" " * part.startswith(" ") + inner + " " * (part.endswith(" ") and part != " "))
    return "".join(typed)


def printable(text: str) -> str:
    """Control characters would drive a terminal, and are not allowed in XML."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))
