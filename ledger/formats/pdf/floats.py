"""Which of a page's paragraphs are a table's caption and notes, and which tables are only the labels of a figure."""

from ledger.formats import conventions
from ledger.formats.pdf.blocks import PageBlock, TableBlock, TextBlock
from ledger.formats.pdf.line_joins import joined, with_plain_hyphen

_LABEL_REACH = 8  # ems left of a table; a short label stays at the margin when the table is centred
_LEAST_RISE = 1  # points above a table's first row; what is less is level with it

_MOST_CAPTION_BLOCKS = 4  # the label, the title and a description may each be a block
_MOST_CAPTION_LINES = 3  # in a block after the label; a longer one is a paragraph of the body
_MOST_CAPTION_RISE = 9  # ems from the table up to the label, with those blocks between
_MOST_TITLE_RISE = 3.2  # ems, which is a line and a rule with its spacing

_MOST_NOTE_DROP = 3.2  # ems, for the same reason
_LARGEST_NOTE = 0.93  # times the body's size; notes are a point or more smaller
_MOST_NOTE_GROWTH = 1.1  # points by which a note's type may be larger than the table's: one step, and rounding

_TALLEST_FIGURE = 45  # ems of the body's type, or over half a page, from a figure's labels down to its caption
_LONGEST_FIGURE_LABEL = 100  # characters; a longer block of several lines is prose


def attach_captions_and_notes(blocks: list[PageBlock], body_size: float) -> list[PageBlock]:
    """Move each caption that is over a table, and each note under it, into that table. Give what remains."""
    texts = [block for block in blocks if isinstance(block, TextBlock)]
    texts.sort(key=lambda text: text.first_row.top)
    tables = [block for block in blocks if isinstance(block, TableBlock)]
    tables.sort(key=lambda table: table.rows[0].top)
    taken: set[PageBlock] = set()
    for table in tables:
        in_line = [text for text in texts if text not in taken and _is_in_line(text, table)]
        below = [text for text in in_line if text.first_row.baseline > table.rows[-1].baseline]
        caption_blocks = _caption_above(table, in_line, tables)
        if caption_blocks:
            table.caption = _whole_caption(caption_blocks)
            taken.update(caption_blocks)
        elif _is_in_a_figure(table, below, body_size):
            taken.add(table)
            continue
        elif title := _title_above(table, in_line, body_size):
            table.title = with_plain_hyphen(title.text)
            taken.add(title)
        notes = _notes(table, below, tables, body_size)
        table.notes = [with_plain_hyphen(note.text) for note in notes]
        taken.update(notes)
    return [block for block in blocks if block not in taken]


def _is_in_line(text: TextBlock, table: TableBlock) -> bool:
    """Say whether the text is over or under the table, and not in another lane."""
    row = text.first_row
    return row.left < table.right and table.left - _LABEL_REACH * text.size < row.right


def _has_a_table_between(top: float, bottom: float, table: TableBlock, tables: list[TableBlock]) -> bool:
    for other in tables:
        starts_between = other is not table and top < other.rows[0].baseline < bottom
        if starts_between and other.left < table.right and table.left < other.right:
            return True
    return False


def _caption_above(table: TableBlock, in_line: list[TextBlock], tables: list[TableBlock]) -> list[TextBlock]:
    """Give the block that has the table's label, and those between it and the table."""
    top = table.rows[0]
    above = [text for text in in_line if text.last_row.baseline < top.baseline - _LEAST_RISE]
    blocks = _from_last_label(above[-_MOST_CAPTION_BLOCKS:])
    if not blocks:
        return []
    label, *rest = blocks
    rise = top.baseline - label.last_row.baseline
    is_far = rise >= _MOST_CAPTION_RISE * top.size
    has_prose_between = any(text.line_count > _MOST_CAPTION_LINES for text in rest)
    is_cut_off = _has_a_table_between(label.last_row.baseline, top.baseline, table, tables)
    if is_far or has_prose_between or is_cut_off or _is_nearer_to_a_table_above(label, rise, tables):
        return []
    return blocks


def _from_last_label(texts: list[TextBlock]) -> list[TextBlock]:
    for index in reversed(range(len(texts))):
        if texts[index].table_caption:
            return texts[index:]
    return []


def _is_nearer_to_a_table_above(label: TextBlock, distance: float, tables: list[TableBlock]) -> bool:
    """Some journals put captions under their tables, so it may belong to one that has none yet."""
    baseline = label.first_row.baseline
    return any(not table.caption and baseline - distance < table.rows[-1].baseline < baseline for table in tables)


def _whole_caption(blocks: list[TextBlock]) -> conventions.Caption:
    first, *rest = blocks
    caption = first.table_caption
    assert caption is not None
    title = caption.title
    for block in rest:
        title = joined(title, block.text)
    return conventions.Caption(caption.label, with_plain_hyphen(title))


def _title_above(table: TableBlock, in_line: list[TextBlock], body_size: float) -> TextBlock | None:
    """With no label, a table's title is a bold line just over it, in type no larger than the body's."""
    top = table.rows[0]
    most_rise = _MOST_TITLE_RISE * top.size
    just_above = [text for text in in_line if _LEAST_RISE < top.baseline - text.last_row.baseline < most_rise]
    if not just_above:
        return None
    nearest = just_above[-1]
    if nearest.is_bold and nearest.size <= body_size and not conventions.is_usual_heading(nearest.text):
        return nearest
    return None


def _notes(table: TableBlock, below: list[TextBlock], tables: list[TableBlock], body_size: float) -> list[TextBlock]:
    """Notes follow closely. They are in smaller type than the body, or start as notes do."""
    notes = []
    above = table.rows[-1]
    for text in below:
        baseline = text.first_row.baseline
        is_close = baseline - above.baseline < _MOST_NOTE_DROP * max(above.size, text.size)
        if not is_close or _has_a_table_between(above.baseline, baseline, table, tables):
            break
        is_small = text.size < _LARGEST_NOTE * body_size and text.size < above.size + _MOST_NOTE_GROWTH
        looks_like_a_note = is_small or conventions.is_note(text.text)
        if text.is_caption or text.is_bold or not looks_like_a_note:
            break
        notes.append(text)
        above = text.last_row
    return notes


def _is_in_a_figure(table: TableBlock, below: list[TextBlock], body_size: float) -> bool:
    """The labels of axes line up as cells do. They have a figure's caption under them, before any prose."""
    for text in below:
        if text.is_caption:
            drop = text.first_row.baseline - table.rows[-1].baseline
            return not text.table_caption and drop < _TALLEST_FIGURE * body_size
        is_prose = text.line_count > 1 and len(text.text) > _LONGEST_FIGURE_LABEL
        if is_prose or conventions.is_note(text.text):
            return False
    return False
