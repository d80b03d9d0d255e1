"""Which of a page's paragraphs are a table's caption and notes, and which grids are only the labels of a figure."""

from ledger.formats import conventions
from ledger.formats.pdf.flow import Block, Grid
from ledger.formats.pdf.line_joins import joined

# In units of the table's type.
_CAPTION_ABOVE = 9
_NOTE_BELOW = 3.2
_FIGURE_CAPTION_BELOW = 45


def attach(parts: list[Block | Grid], body_size: float) -> list[Block | Grid]:
    """Move each caption that is over a table, and each note under it, into that table. Give what remains."""
    blocks = [part for part in parts if isinstance(part, Block)]
    grids = sorted((part for part in parts if isinstance(part, Grid)), key=lambda grid: grid.rows[0].top)
    taken: list[Block | Grid] = []
    for grid in grids:
        beside = sorted((block for block in blocks if _is_in_line(block, grid)), key=lambda block: block.first.top)
        beside = [block for block in beside if block not in taken]
        if captions := _caption_above(grid, beside, grids):
            grid.caption = captions[0].table_caption
            assert grid.caption
            title = grid.caption.title
            for block in captions[1:]:
                title = joined(title, block.text)
            grid.caption = grid.caption._replace(title=joined(title, ""))
        elif _is_in_a_figure(grid, beside, body_size):
            taken.append(grid)
            continue
        else:
            captions = _title_above(grid, beside, body_size)
            grid.title = joined(captions[0].text, "") if captions else ""
        notes = _notes_below(grid, beside, grids, body_size)
        grid.notes = [joined(note.text, "") for note in notes]
        taken += [*captions, *notes]
    return [part for part in parts if part not in taken]


def _is_in_line(block: Block, grid: Grid) -> bool:
    """A short label may stand left of a centred table."""
    return block.first.left < grid.right and grid.left - 8 * block.size < block.first.right


def _has_a_grid_within(top: float, bottom: float, grid: Grid, grids: list[Grid]) -> bool:
    others = [other for other in grids if other is not grid and other.left < grid.right and grid.left < other.right]
    return any(top < other.rows[0].baseline < bottom for other in others)


def _caption_above(grid: Grid, beside: list[Block], grids: list[Grid]) -> list[Block]:
    """With the lines between it and the table. One that is nearer to a table above it may be that table's."""
    top = grid.rows[0]
    above = [block for block in beside if block.last.baseline < top.baseline - 1]
    for start in reversed(range(max(len(above) - 4, 0), len(above))):
        block = above[start]
        if not block.table_caption:
            continue
        gap = top.baseline - block.last.baseline
        just_above = block.first.baseline - gap
        is_under_another = any(
            just_above < other.rows[-1].baseline < block.first.baseline and not other.caption for other in grids
        )
        is_cut_off = _has_a_grid_within(block.last.baseline, top.baseline, grid, grids)
        is_prose_between = any(len(other.places) > 3 for other in above[start + 1 :])
        if gap < _CAPTION_ABOVE * top.size and not (is_under_another or is_cut_off or is_prose_between):
            return above[start:]
        break
    return []


def _title_above(grid: Grid, beside: list[Block], body_size: float) -> list[Block]:
    """With no label, a table's title is a bold line just over it, in type no larger than the body's."""
    top = grid.rows[0]
    above = [block for block in beside if 1 < top.baseline - block.last.baseline < _NOTE_BELOW * top.size][-1:]
    titles = [block for block in above if block.is_bold and block.size <= body_size]
    return [block for block in titles if not conventions.is_usual_heading(block.text)]


def _notes_below(grid: Grid, beside: list[Block], grids: list[Grid], body_size: float) -> list[Block]:
    """They follow closely. They are in smaller type than the body, or start as notes do."""
    notes: list[Block] = []
    last = grid.rows[-1]
    for block in (block for block in beside if block.first.baseline > grid.rows[-1].baseline):
        is_small = block.size < 0.93 * body_size and block.size < last.size + 1.1
        is_close = block.first.baseline - last.baseline < _NOTE_BELOW * max(last.size, block.size)
        is_cut_off = _has_a_grid_within(last.baseline, block.first.baseline, grid, grids)
        if (
            block.is_a_caption
            or block.is_bold
            or is_cut_off
            or not is_close
            or not (is_small or conventions.is_note(block.text))
        ):
            break
        notes.append(block)
        last = block.last
    return notes


def _is_in_a_figure(grid: Grid, beside: list[Block], body_size: float) -> bool:
    """The labels of axes line up as cells do. They have a figure's caption under them, before any prose."""
    last = grid.rows[-1]
    for block in (block for block in beside if block.first.baseline > last.baseline):
        if block.is_a_caption:
            return not block.table_caption and block.first.baseline - last.baseline < _FIGURE_CAPTION_BELOW * body_size
        if (len(block.places) > 1 and len(block.text) > 100) or conventions.is_note(block.text):
            return False
    return False
