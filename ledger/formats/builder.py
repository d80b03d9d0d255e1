"""Headings, paragraphs and tables, as any reader meets them, to a Manuscript."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ledger import limits
from ledger.formats import captions, conventions, grid, headings
from ledger.formats.stream import Exhibit, Gap, Item, Passage, Role, SectionEnd
from ledger.formats.styled import Text
from ledger.model.manuscript import Manuscript, Paragraph, Place, Table, Unread
from ledger.patterns import pattern

_ABSTRACT = "Abstract"
_KEYWORDS = pattern(r"(?:key ?words?|JEL)\b", re.IGNORECASE)
_YEAR = pattern(r"\b(?:19|20)\d\d[a-z]?\b")
_P_VALUE = pattern(r"\b[pP] ?[=<>≤] ?0?\.\d")


class Builder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._items: list[Item] = []
        self._expander = grid.Expander(name)
        self._tables = 0
        self._characters = 0

    def paragraph(self, text: Text, role: Role = "text", level: int = 0, places: Sequence[Place] = ()) -> None:
        self._characters += len(text.content)
        limits.DOCUMENT_PROSE.check(self._characters, self.name)
        if text.content:
            self._items.append(
                Passage(text.content, role, level, text.is_bold, footnotes=text.footnotes, places=list(places))
            )
            return
        for footnote in text.footnotes:
            self._items.append(Passage(footnote, "footnote"))

    def heading(self, text: Text, level: int) -> None:
        self.paragraph(text, "heading", level)

    def end_section(self, level: int) -> None:
        """Close the sections at this level and below, where no new heading does."""
        self._items.append(SectionEnd(level))

    def table(self, cells: Sequence[grid.Cell], height: int, header_rows: int = 0) -> Exhibit | None:
        """Add a table, unless it is blank. The reader may then give it the label, caption and notes that it knows."""
        self._tables += 1
        rectangle = self._expander.expand(cells, height)
        if not any(cell.text.content for cell in cells):
            return None
        if header_rows >= height > 1:  # every row is marked, so the mark says nothing
            header_rows = 0
        exhibit = Exhibit(grid.table_of(rectangle, header_rows), self._tables)
        for cell in cells:
            exhibit.notes += cell.text.footnotes
        self._items.append(exhibit)
        return exhibit

    def picture(self, what: str = "a picture", where: str = "") -> None:
        self._items.append(Gap(what, may_hold_results=False, where=where))

    def unread(self, what: str, where: str = "", page: int | None = None) -> None:
        """Name something that may hold results and was not read."""
        self._items.append(Gap(what, may_hold_results=True, where=where, page=page))

    def infer_headings(self, *, trust_markup: bool = True) -> None:
        """Find the title and headings that the file does not mark. Call this once all has been added."""
        self._items = headings.infer(self._items, trust_markup=trust_markup)

    def manuscript(self, inputs: Sequence[str] = ()) -> Manuscript:
        items = captions.attach(self._items)
        _name_continuations(items)
        _name_pictures(items)
        outline = _Outline()
        for item in items:
            outline.add(item)
        return Manuscript(self.name, outline.blocks, list(dict.fromkeys(outline.unread)), list(inputs))


def _name_continuations(items: list[Item]) -> None:
    """The parts of a table that is broken over pages share the caption of the first and the notes of the last."""
    parts = [item for item in items if isinstance(item, Exhibit) and item.continues]
    parts = [part for part in parts if not (part.label or part.caption)]
    for part in parts:
        assert part.continues
        part.label, part.caption, part.position = part.continues.label, part.continues.caption, part.continues.position
    for part in reversed(parts):
        assert part.continues
        part.continues.notes = list(dict.fromkeys([*part.continues.notes, *part.notes]))


def _name_pictures(items: list[Item]) -> None:
    """Place a picture by the label of the caption beside it."""
    named_by = set()
    for index, item in enumerate(items):
        if not isinstance(item, Gap) or item.where or item.may_hold_results:
            continue
        for neighbour in (index - 1, index + 1, index - 2):
            label = _label(items[neighbour]) if 0 <= neighbour < len(items) else ""
            if label and neighbour not in named_by:
                item.where = label
                named_by.add(neighbour)
                break


def _label(item: Item) -> str:
    if not isinstance(item, Passage):
        return ""
    caption = conventions.table_caption(item.text) or conventions.figure_caption(item.text)
    return caption.label if caption else ""


class _Outline:
    """Gives each block its sections, and leaves out the reference list."""

    def __init__(self) -> None:
        self.blocks: list[Paragraph | Table] = []
        self.unread: list[Unread] = []
        self._open: list[tuple[int, str]] = []
        self._references_level: int | None = None
        self._has_headings = False

    @property
    def _sections(self) -> tuple[str, ...]:
        return tuple(heading for _, heading in self._open)

    def add(self, item: Item) -> None:
        if isinstance(item, SectionEnd):
            self._close(item.level)
        elif isinstance(item, Gap):
            where = item.where or ", ".join(self._sections) or "the text"
            self.unread.append(Unread(where, item.what, item.may_hold_results, page=item.page))
        elif isinstance(item, Exhibit):
            self._references_level = None
            label = item.label or f"table {item.position}"
            table = replace(item.table, label=label, caption=item.caption, notes=item.notes, sections=self._sections)
            self.blocks.append(table)
        elif self._references_level is None or not self._is_reference(item, self._references_level):
            self._add_passage(item)

    def _close(self, level: int) -> None:
        while self._open and self._open[-1][0] >= level:
            self._open.pop()
        if self._references_level is not None and level <= self._references_level:
            self._references_level = None

    def _is_reference(self, passage: Passage, level: int) -> bool:
        if passage.role == "heading":
            ends_the_list = conventions.is_usual_heading(passage.text) or not passage.is_guessed
            return not (ends_the_list or (passage.level <= level and not passage.text[0].isdigit()))
        if passage.role in ("footnote", "figure caption") or _label(passage):
            return False
        is_a_result = _P_VALUE.search(passage.text) and not _YEAR.search(passage.text)
        return not is_a_result  # a result is read wherever it stands, and a reference has its year

    def _add_passage(self, passage: Passage) -> None:
        text = passage.text
        is_figure = conventions.figure_caption(text, is_set_off=passage.role == "caption")
        if passage.role == "title":
            self.blocks.append(Paragraph(text, (), "title", passage.places))
        elif passage.role == "footnote":
            self.blocks.append(Paragraph(text, self._sections, "footnote"))
        elif passage.role == "figure caption" or is_figure:
            self._references_level = None
            self.blocks.append(Paragraph(text, self._sections, "figure caption", passage.places))
        elif passage.role == "heading":
            self._add_heading(passage)
        else:
            if _label(passage):
                self._references_level = None
            if self._open and self._open[0][1] == _ABSTRACT and _KEYWORDS.match(text):
                self._open.clear()
            self.blocks.append(Paragraph(text, self._sections, places=passage.places))
        for footnote in passage.footnotes:
            self.blocks.append(Paragraph(footnote, self._sections, "footnote"))

    def _add_heading(self, heading: Passage) -> None:
        self._close(heading.level)
        self._references_level = None
        if conventions.is_references(heading.text):
            self._references_level = heading.level
            return
        self.blocks.append(Paragraph(heading.text, self._sections, "heading", heading.places))
        name = conventions.section_name(heading.text)
        is_abstract = name in ("abstract", "structured abstract") or (name == "summary" and not self._has_headings)
        self._open.append((heading.level, _ABSTRACT if is_abstract else heading.text))
        self._has_headings = True
