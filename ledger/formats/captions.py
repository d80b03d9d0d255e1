"""Which of the paragraphs around a table are its caption and its notes."""

from msgspec import Struct

from ledger.formats import conventions
from ledger.formats.conventions import Caption
from ledger.formats.stream import Exhibit, Gap, RawParagraph, StreamItem

_SHORT_PARAGRAPH = 300  # characters; a longer one is running text, unless it starts as a caption or a note does

_Owners = dict[int, Exhibit]
"""For the index of a paragraph, the table that has taken it as a caption or a note."""


class _Candidate(Struct, frozen=True):
    """A caption, and the paragraphs that it is made of."""

    caption: Caption
    indices: range


class _Choice(Struct, frozen=True):
    """A table with no caption yet, and the captions that stand next to it."""

    exhibit: Exhibit
    above: _Candidate | None
    below: _Candidate | None


def attach(items: list[StreamItem]) -> list[StreamItem]:
    """Move each caption and note into its table, and give the items that remain."""
    exhibits = {index: item for index, item in enumerate(items) if isinstance(item, Exhibit)}
    owners = _take_captions(items, exhibits)
    for index, exhibit in exhibits.items():
        _take_notes(items, index, exhibit, owners)
    remaining = []
    for index, item in enumerate(items):
        if index not in owners:
            remaining.append(item)
        elif isinstance(item, RawParagraph):
            owners[index].notes += item.footnotes
    return remaining


def paragraph_at(items: list[StreamItem], index: int) -> RawParagraph | None:
    """Give the item at this index, if there is one and it is a paragraph."""
    if not 0 <= index < len(items):
        return None
    item = items[index]
    return item if isinstance(item, RawParagraph) else None


def _take_captions(items: list[StreamItem], exhibits: dict[int, Exhibit]) -> _Owners:
    """A caption between two tables goes the way that the ends of their chain show, or else by the paper's habit."""
    choices = []
    for index, exhibit in exhibits.items():
        if not (exhibit.floats or exhibit.caption or exhibit.label):
            choices.append(_Choice(exhibit, _caption_above(items, index), _caption_below(items, index)))
    chains = _chains(choices)
    habit = sum(map(_vote_for_below, chains))
    owners: _Owners = {}
    for chain in chains:
        captions_are_below = (_vote_for_below(chain) or habit) > 0
        for choice in chain:
            candidate = choice.below if captions_are_below else choice.above
            if candidate:
                choice.exhibit.label = candidate.caption.label
                choice.exhibit.caption = candidate.caption.title
                owners.update(dict.fromkeys(candidate.indices, choice.exhibit))
    return owners


def _chains(choices: list[_Choice]) -> list[list[_Choice]]:
    """Group the tables that follow one another with a caption between them that either could own."""
    chains: list[list[_Choice]] = []
    for choice in choices:
        if chains and _share_a_caption(chains[-1][-1], choice):
            chains[-1].append(choice)
        else:
            chains.append([choice])
    return chains


def _share_a_caption(upper: _Choice, lower: _Choice) -> bool:
    if upper.below is None or lower.above is None:
        return False
    return upper.below.indices[0] in lower.above.indices


def _vote_for_below(chain: list[_Choice]) -> int:
    """Give 1 if a caption only ends the chain, -1 if one only starts it, and otherwise 0."""
    starts_with_caption = chain[0].above is not None
    ends_with_caption = chain[-1].below is not None
    return int(ends_with_caption) - int(starts_with_caption)


def _as_caption(paragraph: RawParagraph | None) -> Caption | None:
    if paragraph is None or paragraph.role in ("footnote", "figure caption", "code"):
        return None
    is_set_off = paragraph.is_bold or paragraph.role in ("caption", "heading")
    if caption := conventions.table_caption(paragraph.text, is_set_off=is_set_off):
        return caption
    if paragraph.role == "caption" and not conventions.figure_caption(paragraph.text, is_set_off=True):
        return Caption("", paragraph.text)
    return None


def _caption_above(items: list[StreamItem], table_index: int) -> _Candidate | None:
    nearest = paragraph_at(items, table_index - 1)
    if nearest is None:
        return None
    caption = _as_caption(nearest)
    if caption is None or not caption.label:
        in_two_paragraphs = _label_and_title_above(items, table_index, nearest)
        if in_two_paragraphs:
            return in_two_paragraphs
    if caption is None:
        return None
    return _Candidate(caption, range(table_index - 1, table_index))


def _label_and_title_above(items: list[StreamItem], table_index: int, nearest: RawParagraph) -> _Candidate | None:
    """Find a caption that has its label in one paragraph, and its title or a subtitle in the next."""
    start = table_index - 2
    opening = _as_caption(paragraph_at(items, start))
    if opening is None or not opening.label:
        return None
    follows_a_table = start > 0 and isinstance(items[start - 1], Exhibit)
    is_subtitle = len(nearest.text) < _SHORT_PARAGRAPH and nearest.role != "heading" and not follows_a_table
    if opening.title and not is_subtitle:
        return None
    title = f"{opening.title} {nearest.text}".strip()
    return _Candidate(Caption(opening.label, title), range(start, table_index))


def _caption_below(items: list[StreamItem], table_index: int) -> _Candidate | None:
    start = table_index + 1
    while (paragraph := paragraph_at(items, start)) and conventions.is_note(paragraph.text):
        start += 1
    caption = _as_caption(paragraph)
    if paragraph is None or caption is None or paragraph.role == "heading":
        return None
    heads_a_picture = start + 1 < len(items) and isinstance(items[start + 1], Gap)
    if heads_a_picture:
        return None
    following = paragraph_at(items, start + 1)
    if not caption.title and following and following.role == "text" and len(following.text) < _SHORT_PARAGRAPH:
        return _Candidate(Caption(caption.label, following.text), range(start, start + 2))
    return _Candidate(caption, range(start, start + 1))


def _take_notes(items: list[StreamItem], table_index: int, exhibit: Exhibit, owners: _Owners) -> None:
    expects_a_note = True  # as it is right under the table, and under the lone word "Notes"
    for index in range(table_index + 1, len(items)):
        if owners.get(index) is exhibit:
            continue
        paragraph = paragraph_at(items, index)
        if paragraph is None or index in owners or not _is_note_of(exhibit, paragraph, expects_a_note):
            return
        exhibit.notes.append(paragraph.text)
        owners[index] = exhibit
        expects_a_note = paragraph.text.lower().rstrip(".:") in ("note", "notes")


def _is_note_of(exhibit: Exhibit, paragraph: RawParagraph, expects_a_note: bool) -> bool:
    if paragraph.role not in ("text", "list item", "footnote"):
        return False
    if exhibit.floats and not conventions.is_surely_note(paragraph.text):
        return False
    return conventions.is_note(paragraph.text) or (expects_a_note and _is_short_remark(paragraph))


def _is_short_remark(paragraph: RawParagraph) -> bool:
    text = paragraph.text
    if paragraph.role != "text" or len(text) >= _SHORT_PARAGRAPH or text.endswith(":"):
        return False
    is_a_caption = conventions.table_caption(text, is_set_off=True) or conventions.figure_caption(text)
    return not is_a_caption
