"""A document before it has a format. Every string in it is plain text, whoever wrote it."""

import re
from collections.abc import Callable
from typing import Any, ClassVar, Literal

from msgspec import Struct

JournalStyle = Literal["report", "apa", "medical", "economics"]

_CELL_OF_NUMBERS = re.compile(
    r"""
      (?: [-−—<>\d.,+*×⁻⁰¹²³⁴-⁹ ()\[\]]  # <0.001, 2.1 × 10⁻⁵, [−1.2, 0.4], 0.31*
        | to                             # 0.48 to 0.80
        | e(?=[-+\d])                    # 1e+06
        | ∞ | inf                        # an open end; the degrees of freedom of a z
      )*
    | ns
    | missing
    """,
    re.VERBOSE,
)
# Control characters would drive a terminal. Neither they, nor surrogates, nor the last two are allowed in XML.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"


class Heading(Struct, frozen=True):
    kind: ClassVar = "heading"
    text: str
    level: int = 2


class DocumentParagraph(Struct, frozen=True):
    kind: ClassVar = "paragraph"
    text: str


class Banner(Struct, frozen=True):
    """The verdict, set apart from the text."""

    kind: ClassVar = "banner"
    verdict: str
    """Its name, which chooses the colour."""
    text: str
    label: str


class Bullet(Struct, frozen=True):
    text: str
    lead: str = ""
    """Words in bold before the text."""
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
    has_decisions: bool = False
    """Whether its last column holds decisions."""
    label: str = ""
    """Such as "Table 2", where it is numbered."""
    note: str = ""
    second_panel_from: int | None = None
    """The index of a column. If the page is too narrow, those from there on may go in a panel beneath the others."""

    def numeric_columns(self) -> list[bool]:
        """Say of each column whether it holds only numbers. The first never does, since it names the rows."""
        return [index > 0 and self._holds_only_numbers(index) for index in range(len(self.header))]

    def _holds_only_numbers(self, column: int) -> bool:
        return all(_CELL_OF_NUMBERS.fullmatch(row[column]) for row in self.rows)


class Figure(Struct, frozen=True):
    kind: ClassVar = "figure"
    caption: str
    draw: Callable[[Any], None]
    """Draws on matplotlib axes."""
    height: float = 3.0
    """In inches."""


Block = Heading | DocumentParagraph | Banner | Bullets | DocumentTable | Figure


class Document(Struct, frozen=True):
    title: str
    byline: str = ""
    blocks: list[Block] = []
    style: JournalStyle = "report"


def table(
    rows: list[dict[str, str]], caption: str = "", *, keep: tuple[str, ...] = (), has_decisions: bool = False
) -> DocumentTable:
    """Make a table of rows that share their keys. A column that is blank throughout is left out, unless in `keep`."""
    titles = list(rows[0]) if rows else list(keep)
    header = [title for title in titles if title in keep or any(row[title] for row in rows)]
    body = [[row[title] for title in header] for row in rows]
    return DocumentTable(header, body, caption, has_decisions)


def printable(text: str) -> str:
    return re.sub(_UNPRINTABLE, "\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def comma_separated(*parts: str | None) -> str:
    """Join the parts that are not blank."""
    return ", ".join(filter(None, parts))
