"""Which sections each paragraph and table stands in, and which paragraphs are only the reference list."""

import re

from msgspec import Struct
from msgspec.structs import replace

from ledger.formats import conventions
from ledger.formats.stream import Exhibit, Gap, RawParagraph, SectionEnd, StreamItem
from ledger.model.manuscript import Paragraph, Table, Unread
from ledger.patterns import pattern

_ABSTRACT = "Abstract"
_KEYWORDS = pattern(r"(?:key ?words?|JEL)\b", re.IGNORECASE)  # the line that ends an abstract
_YEAR = pattern(r"\b(?:19|20)\d\d[a-z]?\b")  # 2019b
_P_VALUE = pattern(r"\b[pP] ?[=<>≤] ?0?\.\d")  # p = .03


def arrange(items: list[StreamItem]) -> tuple[list[Paragraph | Table], list[Unread]]:
    """Give the blocks of the manuscript, each with its sections, and what was not read."""
    outline = _Outline()
    for item in items:
        if isinstance(item, SectionEnd):
            outline.close_sections(item.level)
        elif isinstance(item, Gap):
            outline.add_gap(item)
        elif isinstance(item, Exhibit):
            outline.add_table(item)
        elif not outline.is_reference(item):
            outline.add_paragraph(item)
    return outline.blocks, list(dict.fromkeys(outline.unread))


class _Section(Struct, frozen=True):
    level: int
    heading: str


class _Outline:
    def __init__(self) -> None:
        self.blocks: list[Paragraph | Table] = []
        self.unread: list[Unread] = []
        self._open_sections: list[_Section] = []
        self._has_headings = False
        self._references_level: int | None = None
        """While the reference list goes on, this is the level of its heading."""

    @property
    def _sections(self) -> tuple[str, ...]:
        return tuple(section.heading for section in self._open_sections)

    def close_sections(self, level: int) -> None:
        while self._open_sections and self._open_sections[-1].level >= level:
            self._open_sections.pop()
        if self._references_level is not None and level <= self._references_level:
            self._end_references()

    def _end_references(self) -> None:
        self._references_level = None

    def add_gap(self, gap: Gap) -> None:
        where = gap.where or ", ".join(self._sections) or "the text"
        self.unread.append(Unread(where, gap.what, gap.may_hold_results, page=gap.page))

    def add_table(self, exhibit: Exhibit) -> None:
        self._end_references()
        label = exhibit.label or f"table {exhibit.position}"
        table = replace(
            exhibit.table, label=label, caption=exhibit.caption, notes=exhibit.notes, sections=self._sections
        )
        self.blocks.append(table)

    def is_reference(self, paragraph: RawParagraph) -> bool:
        if self._references_level is None:
            return False
        if paragraph.role == "heading":
            return not _ends_references(paragraph, self._references_level)
        if paragraph.role in ("footnote", "figure caption") or conventions.caption_label(paragraph.text):
            return False
        # A result is read wherever it stands. A reference that quotes a p-value also has its year.
        is_a_result = _P_VALUE.search(paragraph.text) and not _YEAR.search(paragraph.text)
        return not is_a_result

    def add_paragraph(self, paragraph: RawParagraph) -> None:
        text = paragraph.text
        role = paragraph.role
        if role == "title":
            self.blocks.append(Paragraph(text, (), "title", paragraph.places))
        elif role == "footnote":
            self.blocks.append(Paragraph(text, self._sections, "footnote"))
        elif role == "figure caption" or conventions.figure_caption(text, is_set_off=role == "caption"):
            self._end_references()
            self.blocks.append(Paragraph(text, self._sections, "figure caption", paragraph.places))
        elif role == "heading":
            self._add_heading(paragraph)
        else:
            self._add_running_text(paragraph)
        for footnote in paragraph.footnotes:
            self.blocks.append(Paragraph(footnote, self._sections, "footnote"))

    def _add_running_text(self, paragraph: RawParagraph) -> None:
        if conventions.caption_label(paragraph.text):
            self._end_references()
        is_in_abstract = bool(self._open_sections) and self._open_sections[0].heading == _ABSTRACT
        if is_in_abstract and _KEYWORDS.match(paragraph.text):
            self._open_sections.clear()
        self.blocks.append(Paragraph(paragraph.text, self._sections, places=paragraph.places))

    def _add_heading(self, heading: RawParagraph) -> None:
        self.close_sections(heading.level)
        if conventions.is_references(heading.text):
            self._references_level = heading.level
            return
        self._end_references()
        self.blocks.append(Paragraph(heading.text, self._sections, "heading", heading.places))
        section_name = _ABSTRACT if self._opens_abstract(heading) else heading.text
        self._open_sections.append(_Section(heading.level, section_name))
        self._has_headings = True

    def _opens_abstract(self, heading: RawParagraph) -> bool:
        name = conventions.section_name(heading.text)
        if name == "summary":
            return not self._has_headings
        return name in ("abstract", "structured abstract")


def _ends_references(heading: RawParagraph, references_level: int) -> bool:
    """A heading that was only guessed may be a short reference, such as "12. WHO"."""
    if not heading.is_guessed or conventions.is_usual_heading(heading.text):
        return True
    return heading.level <= references_level and not heading.text[0].isdigit()
