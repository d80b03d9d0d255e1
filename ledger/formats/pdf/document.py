"""A PDF's paragraphs and tables, in reading order, to a Manuscript."""

from collections import Counter

from msgspec.structs import replace

from ledger.formats import conventions
from ledger.formats.builder import Builder
from ledger.formats.pdf import cells, floats, flow, furniture, omissions, pages, regions
from ledger.formats.pdf.blocks import PageBlock, TableBlock, TextBlock, blocks_of
from ledger.formats.pdf.line_joins import with_plain_hyphen
from ledger.formats.pdf.pages import PageContents
from ledger.formats.pdf.phrases import PhrasedLayer, phrases_of
from ledger.formats.stream import Exhibit, ParagraphRole
from ledger.formats.styled import StyledText
from ledger.model.manuscript import Manuscript, Place

_LEAST_TURNED_PIECES = 30  # fewer are a stamp in the margin, or the title of an axis
_LEAST_BODY_SHARE = 0.25  # of all words; the references may have more of them, but in smaller type
_USUAL_BODY_SIZE = 10  # points, for a file that has no prose
_LARGE_TYPE = 1.1  # times the body's size; a heading that is not bold is at least a step larger
_LEAST_TITLE_WORDS = 4  # fewer are the journal's name, or "Research Article"


def read(data: bytes, name: str) -> Manuscript:
    all_pages = pages.read(data, name)
    layers = furniture.without_running_heads(_phrased_layers(all_pages))
    body_size = _body_size(layers)
    blocks = flow.with_paragraphs_joined(_blocks(layers, body_size), body_size)
    builder = Builder(name)
    _add_blocks(builder, blocks, body_size, all_pages)
    omissions.name_scans(builder, blocks, all_pages)
    builder.infer_headings(trust_markup=False)
    return builder.manuscript()


def _phrased_layers(all_pages: list[PageContents]) -> list[PhrasedLayer]:
    layers = []
    for page in all_pages:
        for rank, layer in enumerate(page.layers):
            if rank == 0 or len(layer.pieces) >= _LEAST_TURNED_PIECES:
                pieces = furniture.without_line_numbers(layer.pieces)
                layers.append(PhrasedLayer(layer, phrases_of(pieces)))
    return layers


def _body_size(layers: list[PhrasedLayer]) -> float:
    """Give the largest size of type in which much of the prose is set."""
    words_by_size: Counter[float] = Counter()
    for layer in layers:
        for phrase in layer.phrases:
            if phrase.is_wordy:
                words_by_size[phrase.size] += phrase.word_count
    least_words = _LEAST_BODY_SHARE * words_by_size.total()
    common_sizes = [size for size, words in words_by_size.items() if words > least_words]
    return max(common_sizes or words_by_size, default=_USUAL_BODY_SIZE)


def _blocks(layers: list[PhrasedLayer], body_size: float) -> list[PageBlock]:
    blocks: list[PageBlock] = []
    for phrased in layers:
        if phrased.phrases:
            page_regions = regions.in_reading_order(phrased, body_size)
            page_blocks = blocks_of(phrased.layer, page_regions)
            blocks += floats.attach_captions_and_notes(page_blocks, body_size)
    return blocks


def _add_blocks(builder: Builder, blocks: list[PageBlock], body_size: float, all_pages: list[PageContents]) -> None:
    title = _title(blocks, body_size)
    in_front_matter = True  # where the authors' names stand out, and are no headings
    table_just_before: Exhibit | None = None
    for index, block in enumerate(blocks):
        if isinstance(block, TableBlock):
            table_just_before = _add_table(builder, block, table_just_before)
            continue
        table_just_before = None
        if in_front_matter and _ends_front_matter(block):
            in_front_matter = False
        stands_out = block.is_bold or _is_large(block, body_size)
        text = StyledText(with_plain_hyphen(block.text), is_bold=stands_out and not in_front_matter)
        builder.paragraph(text, _role(block, title), places=block.places)
        if block.is_caption:
            omissions.name_what_is_captioned(builder, blocks, index, all_pages)


def _title(blocks: list[PageBlock], body_size: float) -> TextBlock | None:
    candidates = []
    for block in blocks:
        if isinstance(block, TextBlock) and block.page == 1 and _is_large(block, body_size):
            word_count = block.text.count(" ") + 1
            if word_count >= _LEAST_TITLE_WORDS:
                candidates.append(block)
    return max(candidates, key=lambda block: block.size, default=None)


def _is_large(block: TextBlock, body_size: float) -> bool:
    return block.size > _LARGE_TYPE * body_size


def _ends_front_matter(block: TextBlock) -> bool:
    is_numbered = conventions.section_depth(block.text) > 0
    return block.page != 1 or is_numbered or conventions.is_usual_heading(block.text)


def _role(block: TextBlock, title: TextBlock | None) -> ParagraphRole:
    if block is title:
        return "title"
    if block.starts_bold and block.is_caption:
        return "caption"
    return "text"


def _add_table(builder: Builder, table: TableBlock, table_just_before: Exhibit | None) -> Exhibit | None:
    grid = cells.grid_of(table.rows)
    exhibit = builder.table(grid.cells, len(grid.bands), grid.header_rows)
    if exhibit is None:
        return None
    left = table.left
    right = table.right
    places = []
    for number, band in enumerate(grid.bands, 1):
        box = table.layer.on_page((left, band.top, right, band.bottom))
        places.append(Place(number, table.page, box))
    exhibit.table = replace(exhibit.table, places=places, is_doubtful=grid.is_doubtful)
    exhibit.notes = table.notes
    if table.caption:
        exhibit.label = table.caption.label
        exhibit.caption = table.caption.title
        exhibit.floats = True
    else:
        exhibit.caption = table.title
    if table_just_before and table_just_before.table.body.width == exhibit.table.body.width:
        exhibit.continues = table_just_before
    return exhibit
