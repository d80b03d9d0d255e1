"""Headings, paragraphs and tables, as any reader meets them, to a Manuscript."""

from collections.abc import Sequence

from ledger import limits
from ledger.formats import captions, conventions, grid, headings, outline
from ledger.formats.stream import Exhibit, Gap, ParagraphRole, RawParagraph, SectionEnd, StreamItem
from ledger.formats.styled import StyledText
from ledger.model.manuscript import Manuscript, Place

_PLACES_OF_A_PICTURES_CAPTION = (-1, +1, -2)  # from the picture, likeliest first; at -2 a title stands between


class Builder:
    """A reader adds what it meets, in reading order, and then asks for the `manuscript`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._items: list[StreamItem] = []
        self._allowance = grid.Allowance(name)
        self._table_count = 0
        self._character_count = 0

    def paragraph(
        self, text: StyledText, role: ParagraphRole = "text", level: int = 0, places: Sequence[Place] = ()
    ) -> None:
        """Add a paragraph. Of a blank one, only the footnotes are added."""
        if not text.content:
            for footnote in text.footnotes:
                self._items.append(RawParagraph(footnote, "footnote"))
            return
        self._character_count += len(text.content)
        limits.DOCUMENT_PROSE.check(self._character_count, self.name)
        paragraph = RawParagraph(text.content, role, level, text.is_bold, footnotes=text.footnotes, places=list(places))
        self._items.append(paragraph)

    def heading(self, text: StyledText, level: int) -> None:
        self.paragraph(text, "heading", level)

    def end_section(self, level: int) -> None:
        """Close the sections at this level and below, where no new heading does."""
        self._items.append(SectionEnd(level))

    def table(self, cells: Sequence[grid.Cell], height: int, header_rows: int = 0) -> Exhibit | None:
        """Add a table, unless it is blank. The reader may then give it the label, caption and notes that it knows."""
        self._table_count += 1
        size = grid.size_of(cells, height)
        self._allowance.spend(size)
        if not size.filled:
            return None
        if header_rows >= height > 1:  # every row is marked as the header, so the mark says nothing
            header_rows = 0
        table = grid.table_of(grid.expand(cells, size), header_rows)
        exhibit = Exhibit(table, self._table_count)
        for cell in cells:
            if cell.text.footnotes:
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
        _join_continued_tables(items)
        _label_pictures(items)
        blocks, unread = outline.arrange(items)
        return Manuscript(self.name, blocks, unread, list(inputs))


def _join_continued_tables(items: list[StreamItem]) -> None:
    """Give the parts of a table that is broken over pages the caption of the first and the notes of the last."""
    breaks = []
    for item in items:
        if isinstance(item, Exhibit) and item.continues and not (item.label or item.caption):
            breaks.append((item.continues, item))
    for earlier, later in breaks:
        later.label = earlier.label
        later.caption = earlier.caption
        later.position = earlier.position
    for earlier, later in reversed(breaks):
        earlier.notes = list(dict.fromkeys(earlier.notes + later.notes))


def _label_pictures(items: list[StreamItem]) -> None:
    """Say where each picture is by the label of a caption beside it. A caption serves one picture."""
    used_captions = set()
    for index, item in enumerate(items):
        if not isinstance(item, Gap) or item.where or item.may_hold_results:
            continue
        for offset in _PLACES_OF_A_PICTURES_CAPTION:
            neighbour = captions.paragraph_at(items, index + offset)
            if neighbour is None or index + offset in used_captions:
                continue
            if label := conventions.caption_label(neighbour.text):
                item.where = label
                used_captions.add(index + offset)
                break
