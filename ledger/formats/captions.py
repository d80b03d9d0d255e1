"""Which of the paragraphs around a table are its caption and its notes."""

from msgspec import Struct

from ledger.formats import conventions
from ledger.formats.conventions import Caption
from ledger.formats.stream import Exhibit, Gap, Item, Passage

_SHORT = 300


class _Candidate(Struct):
    """A caption, and the items that it is made of."""

    caption: Caption
    indices: range


class _Choice(Struct):
    """A table with no caption yet, and those that stand next to it."""

    exhibit: Exhibit
    above: _Candidate | None
    below: _Candidate | None


def attach(items: list[Item]) -> list[Item]:
    """Move each caption and note into its table, and give the items that remain."""
    exhibits = {index: item for index, item in enumerate(items) if isinstance(item, Exhibit)}
    choices = []
    for index, exhibit in exhibits.items():
        if not (exhibit.floats or exhibit.caption or exhibit.label):
            choices.append(_Choice(exhibit, _above(items, index), _below(items, index)))
    taken: dict[int, Exhibit] = {}
    for exhibit, candidate in _settled(choices):
        exhibit.label, exhibit.caption = candidate.caption
        taken.update(dict.fromkeys(candidate.indices, exhibit))
    for index, exhibit in exhibits.items():
        _take_notes(items, index, exhibit, taken)
    remaining = []
    for index, item in enumerate(items):
        if index not in taken:
            remaining.append(item)
        elif isinstance(item, Passage):
            taken[index].notes += item.footnotes
    return remaining


def _passage(items: list[Item], index: int) -> Passage | None:
    if 0 <= index < len(items) and isinstance(item := items[index], Passage):
        return item
    return None


def _caption(passage: Passage | None) -> Caption | None:
    if passage is None or passage.role in ("footnote", "figure caption", "code"):
        return None
    is_set_off = passage.is_bold or passage.role in ("caption", "heading")
    caption = conventions.table_caption(passage.text, is_set_off=is_set_off)
    if caption is None and passage.role == "caption" and not conventions.figure_caption(passage.text, is_set_off=True):
        return Caption("", passage.text)
    return caption


def _above(items: list[Item], index: int) -> _Candidate | None:
    nearest = _passage(items, index - 1)
    if nearest is None:
        return None
    caption = _caption(nearest)
    if caption and caption.label:
        return _Candidate(caption, range(index - 1, index))
    opening = _caption(_passage(items, index - 2))
    if opening and opening.label:
        follows_a_table = index >= 3 and isinstance(items[index - 3], Exhibit)
        is_subtitle = len(nearest.text) < _SHORT and nearest.role != "heading" and not follows_a_table
        if not opening.title or is_subtitle:
            title = f"{opening.title} {nearest.text}".strip()
            return _Candidate(Caption(opening.label, title), range(index - 2, index))
    if caption:
        return _Candidate(caption, range(index - 1, index))
    return None


def _below(items: list[Item], index: int) -> _Candidate | None:
    index += 1
    while (passage := _passage(items, index)) and conventions.is_note(passage.text):
        index += 1
    caption = _caption(passage)
    if passage is None or caption is None or passage.role == "heading":
        return None
    if any(isinstance(item, Gap) for item in items[index + 1 : index + 2]):
        return None  # it heads a table that is a picture
    following = _passage(items, index + 1)
    if not caption.title and following and following.role == "text" and len(following.text) < _SHORT:
        return _Candidate(Caption(caption.label, following.text), range(index, index + 2))
    return _Candidate(caption, range(index, index + 1))


def _settled(choices: list[_Choice]) -> list[tuple[Exhibit, _Candidate]]:
    """A caption between two tables goes the way that the ends of their run show, or else the paper's habit."""
    runs: list[list[_Choice]] = []
    for choice in choices:
        if runs and _share_a_caption(runs[-1][-1], choice):
            runs[-1].append(choice)
        else:
            runs.append([choice])
    habit_is_below = sum(bool(run[-1].below) - bool(run[0].above) for run in runs) > 0
    settled = []
    for run in runs:
        is_below = habit_is_below
        if bool(run[0].above) != bool(run[-1].below):
            is_below = bool(run[-1].below)
        for choice in run:
            candidate = choice.below if is_below else choice.above
            if candidate:
                settled.append((choice.exhibit, candidate))
    return settled


def _share_a_caption(upper: _Choice, lower: _Choice) -> bool:
    return upper.below is not None and lower.above is not None and upper.below.indices[0] in lower.above.indices


def _take_notes(items: list[Item], index: int, exhibit: Exhibit, taken: dict[int, Exhibit]) -> None:
    is_first = True
    while passage := _passage(items, index := index + 1):
        if taken.get(index) is exhibit:
            continue
        if index in taken or passage.role not in ("text", "list item", "footnote"):
            return
        if exhibit.floats and not conventions.is_surely_note(passage.text):
            return
        if not conventions.is_note(passage.text) and not (is_first and _is_short_remark(passage)):
            return
        exhibit.notes.append(passage.text)
        taken[index] = exhibit
        is_first = passage.text.lower().rstrip(".:") in ("note", "notes")


def _is_short_remark(passage: Passage) -> bool:
    text = passage.text
    if passage.role != "text" or len(text) >= _SHORT or text.endswith(":"):
        return False
    names_an_exhibit = conventions.table_caption(text, is_set_off=True) or conventions.figure_caption(text)
    return not names_an_exhibit
