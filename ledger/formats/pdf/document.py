"""A PDF's paragraphs and tables, in reading order, to a Manuscript."""

from collections import Counter

from msgspec.structs import replace

from ledger.formats import conventions
from ledger.formats.builder import Builder
from ledger.formats.pdf import cells, floats, flow, furniture, lines, pages, regions
from ledger.formats.pdf.flow import Block, Grid
from ledger.formats.pdf.line_joins import joined
from ledger.formats.pdf.lines import Phrase
from ledger.formats.pdf.pages import Page, Sheet
from ledger.formats.stream import Exhibit, Role
from ledger.formats.styled import Text
from ledger.grammar import some
from ledger.model.manuscript import Manuscript, Place
from ledger.patterns import pattern

_FRACTION = pattern(r"\d[.·]\d|\.\d\d")
_LONGEST_ROW = 150  # characters
_LEAST_TURNED = 30  # pieces; fewer are a stamp in the margin, or the title of an axis
_LEAST_ON_A_PAGE = 25  # pieces; a scan may have a stamp or a running head


def read(data: bytes, name: str) -> Manuscript:
    all_pages = pages.read(data, name)
    sheets = [sheet for page in all_pages for sheet in _worth_reading(page)]
    with_phrases = [(sheet, lines.phrases(furniture.without_line_numbers(sheet))) for sheet in sheets]
    with_phrases = furniture.without_running_heads(with_phrases)
    body_size = _body_size([phrase for _, phrases in with_phrases for phrase in phrases])
    parts: list[Block | Grid] = []
    for sheet, phrases in with_phrases:
        if phrases:
            parts += floats.attach(flow.blocks(sheet, regions.of_sheet(sheet, phrases, body_size)), body_size)
    builder = Builder(name)
    _Paper(builder, flow.paragraphs(parts, body_size), body_size, all_pages).add_all()
    builder.infer_headings(trust_markup=False)
    return builder.manuscript()


def _worth_reading(page: Page) -> list[Sheet]:
    return [*page.sheets[:1], *(sheet for sheet in page.sheets[1:] if len(sheet.pieces) >= _LEAST_TURNED)]


def _body_size(phrases: list[Phrase]) -> float:
    """A long list of references may have more words than the text, in smaller type."""
    words: Counter[float] = Counter()
    for phrase in filter(lines.is_wordy, phrases):
        words[phrase.size] += phrase.words
    return max((size for size, count in words.items() if count > 0.25 * words.total()), default=max(words, default=10))


class _Paper:
    def __init__(self, builder: Builder, parts: list[Block | Grid], body_size: float, all_pages: list[Page]) -> None:
        self._builder, self._parts, self._body_size, self._pages = builder, parts, body_size, all_pages
        self._open: Exhibit | None = None
        """The last table, while nothing has come after it."""

    def add_all(self) -> None:
        title = self._title()
        is_front_matter = True
        for index, part in enumerate(self._parts):
            if isinstance(part, Grid):
                self._add_grid(part)
                continue
            self._open = None
            is_numbered = conventions.section_depth(part.text) > 0
            is_front_matter &= part.places[0].page == 1 and not (is_numbered or conventions.is_usual_heading(part.text))
            stands_out = (part.is_bold or part.size > 1.1 * self._body_size) and not is_front_matter
            role = "title" if part is title else self._role(part)
            self._builder.paragraph(Text(joined(part.text, ""), is_bold=stands_out), role, places=part.places)
            if part.is_a_caption:
                self._name_what_is_under(part, index)
        self._name_scans()

    def _title(self) -> Block | None:
        on_first_page = [part for part in self._parts if isinstance(part, Block) and part.places[0].page == 1]
        large = [block for block in on_first_page if block.size > 1.1 * self._body_size and block.text.count(" ") > 2]
        return max(large, key=lambda block: block.size, default=None)

    def _role(self, block: Block) -> Role:
        return "caption" if block.is_a_caption and block.starts_bold else "text"

    def _name_what_is_under(self, block: Block, index: int) -> None:
        """A caption that is left over is of a figure, or of a table whose cells were not found."""
        caption, page = block.table_caption, block.places[0].page
        if not caption:
            self._builder.picture()
            return
        near = self._parts[max(index - 3, 0) : index + 12]
        if any(isinstance(part, Grid) and part.sheet.page == page and not part.caption for part in near):
            return
        lines_under = [part.text for part in near[4:] if isinstance(part, Block) and len(part.text) < _LONGEST_ROW]
        if sum(_FRACTION.search(line) is not None for line in lines_under) >= 3:
            self._builder.unread(
                f"{caption.label or 'a table'}, whose columns could not be told apart", caption.label, page
            )
        elif self._pages[page - 1].has_picture:
            self._builder.picture("a table that is a picture", caption.label)

    def _add_grid(self, grid: Grid) -> None:
        found = cells.grid(grid.rows)
        earlier, exhibit = self._open, self._builder.table(found.cells, len(found.bands), found.header_rows)
        self._open = exhibit
        if not exhibit:
            return
        places = [
            Place(number, grid.sheet.page, grid.sheet.box(grid.left, top, grid.right, bottom))
            for number, (top, bottom) in enumerate(found.bands, 1)
        ]
        exhibit.table = replace(exhibit.table, places=places, is_doubtful=found.is_doubtful)
        exhibit.label, exhibit.caption = grid.caption or ("", grid.title)
        exhibit.notes, exhibit.floats = grid.notes, bool(grid.caption)
        if earlier and earlier.table.body.width == exhibit.table.body.width:
            exhibit.continues = earlier

    def _name_scans(self) -> None:
        with_captions = {part.places[0].page for part in self._parts if isinstance(part, Block) and part.is_a_caption}
        with_captions |= {part.sheet.page for part in self._parts if isinstance(part, Grid)}
        is_empty = not self._parts
        scanned = [
            page.number
            for page in self._pages
            if (page.is_a_picture or is_empty)
            and page.number not in with_captions
            and sum(len(sheet.pieces) for sheet in page.sheets) < _LEAST_ON_A_PAGE
        ]
        if scanned:
            where = f"page{'s' * (len(scanned) > 1)} {some(scanned, most=10)}"
            self._builder.unread(f"a scan, which holds no text ({where})", where, page=scanned[0])
