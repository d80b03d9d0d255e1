"""Paragraphs that go on over lanes and pages, past the tables and footnotes in their way."""

from ledger.formats import conventions
from ledger.formats.pdf.blocks import PageBlock, TableBlock, TextBlock
from ledger.patterns import pattern

_BODY_SIZE_TOLERANCE = 0.05  # times the body's size, or half a point; footnotes are a whole point smaller
_PART_SIZE_TOLERANCE = 0.4  # points between two parts of a paragraph, which is under the smallest usual step
_LONGEST_STRAY_LINE = 40  # characters; one line that is no longer is a label or a formula, and is not prose
_MID_SENTENCE_START = pattern(r"[a-z]{2}|[=<>)]")  # "was lower", "= 0.03)"


def with_paragraphs_joined(blocks: list[PageBlock], body_size: float) -> list[PageBlock]:
    """Join the parts of each paragraph. What interrupts one of the body is put after it."""
    joined: list[PageBlock] = []
    open_paragraph: TextBlock | None = None
    for block in blocks:
        if isinstance(block, TableBlock):
            joined.append(block)
        elif not _is_body_text(block, body_size):
            _add_aside(joined, block)
        elif open_paragraph and _is_continued_by(open_paragraph, block):
            open_paragraph.extend(block)
        else:
            joined.append(block)
            if open_paragraph is None or block.is_bold or _is_prose(block):
                open_paragraph = block
    return joined


def _is_body_text(block: TextBlock, body_size: float) -> bool:
    return abs(block.size - body_size) <= _BODY_SIZE_TOLERANCE * body_size and not block.is_caption


def _add_aside(joined: list[PageBlock], block: TextBlock) -> None:
    """Text in other type, such as a footnote or a reference, can go on only from the block just before it."""
    previous = joined[-1] if joined else None
    if isinstance(previous, TextBlock) and _is_continued_by(previous, block):
        previous.extend(block)
    else:
        joined.append(block)


def _is_prose(block: TextBlock) -> bool:
    return block.line_count > 1 or len(block.text) > _LONGEST_STRAY_LINE


def _is_continued_by(paragraph: TextBlock, block: TextBlock) -> bool:
    """The sentence has not ended, and the block starts in the middle of one or at the head of another lane or page."""
    if paragraph.ends_a_sentence or paragraph.is_bold or not _is_prose(paragraph):
        return False
    if block.is_bold or block.is_caption or abs(paragraph.size - block.size) > _PART_SIZE_TOLERANCE:
        return False
    if _MID_SENTENCE_START.match(block.text):
        return True
    starts_afresh = block.is_indented or conventions.is_usual_heading(block.text)
    return _is_in_a_later_lane(block, paragraph) and not starts_afresh


def _is_in_a_later_lane(block: TextBlock, paragraph: TextBlock) -> bool:
    """It starts on another page, or higher up than the paragraph ended."""
    end = paragraph.places[-1]
    start = block.places[0]
    _, _, _, end_top = end.box
    _, start_bottom, _, _ = start.box
    return start.page != end.page or start_bottom > end_top
