"""Naming what a reader sees in a PDF and what was not read: pictures, scans, and tables that were not made out."""

from ledger.formats.builder import Builder
from ledger.formats.pdf import text_kinds
from ledger.formats.pdf.blocks import PageBlock, TableBlock, TextBlock
from ledger.formats.pdf.pages import PageContents
from ledger.grammar import some

_BLOCKS_BEFORE = 3  # a caption may stand under its table, with notes between
_BLOCKS_AFTER = 11  # each row of a table that was taken for prose is a block, and this many show it
_LONGEST_ROW = 150  # characters; a longer block is a paragraph
_LEAST_ROWS = 3  # with a decimal fraction; one or two such lines may be prose
_LEAST_PIECES_OF_TEXT = 25  # on a page; a scan may have a stamp or a running head
_MOST_PAGES_NAMED = 10


def name_what_is_captioned(
    builder: Builder, blocks: list[PageBlock], index: int, all_pages: list[PageContents]
) -> None:
    """A caption that no table took is of a figure, or of a table whose cells were not found."""
    block = blocks[index]
    assert isinstance(block, TextBlock)
    caption = block.table_caption
    if caption is None:
        builder.picture()
        return
    preceding = blocks[max(index - _BLOCKS_BEFORE, 0) : index]
    following = blocks[index + 1 : index + 1 + _BLOCKS_AFTER]
    if any(_is_uncaptioned_table(neighbour, block.page) for neighbour in preceding + following):
        return
    if sum(map(_looks_like_a_row, following)) >= _LEAST_ROWS:
        table = caption.label or "a table"
        builder.unread(f"{table}, whose columns could not be told apart", caption.label, block.page)
    elif all_pages[block.page - 1].has_picture:
        builder.picture("a table that is a picture", caption.label)


def _is_uncaptioned_table(block: PageBlock, page: int) -> bool:
    return isinstance(block, TableBlock) and block.page == page and not block.caption


def _looks_like_a_row(block: PageBlock) -> bool:
    if not isinstance(block, TextBlock) or len(block.text) >= _LONGEST_ROW:
        return False
    return text_kinds.DECIMAL_FRACTION.search(block.text) is not None


def name_scans(builder: Builder, blocks: list[PageBlock], all_pages: list[PageContents]) -> None:
    """A page with a table or a caption is no scan, however large its picture. In a file with no text, every page is."""
    pages_with_exhibits = {block.page for block in blocks if isinstance(block, TableBlock) or block.is_caption}
    scanned = []
    for page in all_pages:
        has_text = page.number in pages_with_exhibits or page.piece_count >= _LEAST_PIECES_OF_TEXT
        if not has_text and (page.is_a_picture or not blocks):
            scanned.append(page.number)
    if not scanned:
        return
    noun = "pages" if len(scanned) > 1 else "page"
    where = f"{noun} {some(scanned, most=_MOST_PAGES_NAMED)}"
    builder.unread(f"a scan, which holds no text ({where})", where, page=scanned[0])
