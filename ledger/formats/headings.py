"""The title and headings of a paper whose file does not mark them, or marks only some."""

from msgspec.structs import replace

from ledger.formats import conventions
from ledger.formats.stream import Exhibit, Item, Passage
from ledger.patterns import pattern

_LONGEST_TITLE = 300
_MOST_WORDS = 14
_STATES_A_VALUE = pattern(r"[=<>≤≥]\s?[-−]?\.?\d")
_RUN_IN_ABSTRACT = pattern(r"(?:Abstract|ABSTRACT) ?[.:—–] ?(?=\S)")
_CAPITAL_WORD = pattern("[A-Z]{4}")


def infer(items: list[Item], *, trust_markup: bool) -> list[Item]:
    """Mark the title and the headings. With `trust_markup`, a file that marks headings gains only the usual ones."""
    items = _with_abstract_heading(items)
    _mark_title(items)
    marked = {heading.level for heading in _headings(items)}
    by_looks = not (marked and trust_markup)
    previous: Item | None = None
    for item in items:
        if isinstance(item, Passage) and _may_be_heading(item, previous):
            _guess(item, marked, by_looks)
        previous = item
    _nest_abstract(_headings(items))
    return items


def _headings(items: list[Item]) -> list[Passage]:
    return [item for item in items if isinstance(item, Passage) and item.role == "heading"]


def _with_abstract_heading(items: list[Item]) -> list[Item]:
    """Split a paragraph that starts with "Abstract:" in two."""
    for index, item in enumerate(items):
        if isinstance(item, Passage) and item.role == "text" and (start := _RUN_IN_ABSTRACT.match(item.text)):
            item.text = item.text[start.end() :]
            item.places = [replace(place, start=max(place.start - start.end(), 0)) for place in item.places]
            return [*items[:index], Passage("Abstract"), *items[index:]]
    return items


def _mark_title(items: list[Item]) -> None:
    passages = [item for item in items if isinstance(item, Passage)]
    titles = [passage for passage in passages if passage.role == "title"]
    for later in titles[1:]:  # the title's style is also used to set off other lines
        later.role = "text"
        later.is_bold = True
    if titles or not passages:
        return
    headings = _headings(items)
    if headings and _is_top_heading(headings) and _may_be_title(headings[0].text):
        before = passages[: passages.index(headings[0])]
        if not any(conventions.is_usual_heading(passage.text) for passage in before):
            headings[0].role = "title"
            return
    first = passages[0]
    opening = [item for item in items if isinstance(item, Passage | Exhibit)][:2]
    opens_the_file = len(opening) == 2 and not any(isinstance(item, Exhibit) for item in opening)
    if opens_the_file and first.role == "text" and _may_be_title(first.text) and not first.text.endswith((".", ":")):
        first.role = "title"


def _is_top_heading(headings: list[Passage]) -> bool:
    first, *others = headings
    if first.level == 1:
        return True
    return bool(others) and all(other.level > first.level for other in others)


def _may_be_title(text: str) -> bool:
    if len(text) > _LONGEST_TITLE or conventions.is_usual_heading(text) or conventions.table_caption(text):
        return False
    return not text.startswith(("1 ", "1. "))


def _may_be_heading(passage: Passage, previous: Item | None) -> bool:
    text = passage.text
    if passage.role not in ("text", "list item") or len(text) > conventions.LONGEST_HEADING:
        return False
    if conventions.table_caption(text, is_set_off=True) or conventions.figure_caption(text, is_set_off=True):
        return False
    if isinstance(previous, Passage):
        caption = conventions.table_caption(previous.text) or conventions.figure_caption(previous.text)
        if caption and not caption.title:
            return False  # this is the title under a label
    return not conventions.is_note(text) and not _STATES_A_VALUE.search(text)


def _guess(passage: Passage, marked: set[int], by_looks: bool) -> None:
    text = passage.text
    top = min(marked, default=1)
    depth = conventions.section_depth(text)
    is_short = text.count(" ") < _MOST_WORDS and not text.endswith((",", ";"))
    is_phrase = is_short and not text.endswith((".", ":"))
    in_capitals = text.isupper() and bool(_CAPITAL_WORD.search(text))
    if passage.role == "list item" and not passage.is_bold:
        return
    if conventions.is_usual_heading(text) and not text[0].islower():
        level = top + max(depth - 1, 0)
    elif not by_looks:
        return
    elif depth and (is_phrase or passage.is_bold) and text.partition(" ")[2][:1].isupper():
        level = top + depth - 1
    elif in_capitals and is_phrase:
        level = top + bool(marked)
    elif passage.is_bold and is_short:
        level = max(marked, default=top) + 1
    else:
        return
    passage.role = "heading"
    passage.level = level
    passage.is_guessed = True


def _nest_abstract(headings: list[Passage]) -> None:
    """Put the parts of a structured abstract under it, where their headings look like those of the main text."""
    names = [conventions.section_name(heading.text) for heading in headings]
    if "abstract" not in names:
        return
    start = names.index("abstract") + 1
    level = headings[start - 1].level
    stop = start
    while stop < len(names) and conventions.is_abstract_part(names[stop]):
        starts_again = stop > start and names[stop] in ("introduction", "background", *names[start:stop])
        if starts_again:
            break
        stop += 1
    has_results = any(name.startswith(("result", "finding")) for name in names[start:stop])
    has_later_results = any(name.startswith(("result", "finding")) for name in names[stop:])
    if has_results and has_later_results:
        for part in headings[start:stop]:
            part.level = level + 1
        start = stop
    for following in headings[start : start + 1]:
        if following.is_guessed and not conventions.is_abstract_part(following.text):
            following.level = min(following.level, level)
