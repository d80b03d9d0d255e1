"""The title and headings of a paper whose file does not mark them, or marks only some."""

from msgspec.structs import replace

from ledger.formats import conventions
from ledger.formats.stream import Exhibit, RawParagraph, StreamItem
from ledger.patterns import pattern

_LONGEST_TITLE = 300
_MOST_WORDS_IN_A_HEADING = 14
_STATED_VALUE = pattern(r"[=<>≤≥]\s?[-−]?\.?\d")  # = .03
_RUN_IN_ABSTRACT = pattern(r"(?:Abstract|ABSTRACT) ?[.:—–] ?(?=\S)")  # Abstract: We study
_WORD_IN_CAPITALS = pattern("[A-Z]{4}")


def infer(items: list[StreamItem], *, trust_markup: bool) -> list[StreamItem]:
    """Mark the title and the headings. With `trust_markup`, a file that marks headings gains only the usual ones."""
    items = _with_abstract_heading(items)
    _mark_title(items)
    _guess_headings(items, trust_markup)
    _nest_abstract(_headings(items))
    return items


def _headings(items: list[StreamItem]) -> list[RawParagraph]:
    return [item for item in items if isinstance(item, RawParagraph) and item.role == "heading"]


def _with_abstract_heading(items: list[StreamItem]) -> list[StreamItem]:
    """Split the first paragraph that starts with "Abstract:" in two."""
    for index, item in enumerate(items):
        if not isinstance(item, RawParagraph) or item.role != "text":
            continue
        if run_in := _RUN_IN_ABSTRACT.match(item.text):
            cut = run_in.end()
            item.text = item.text[cut:]
            item.places = [replace(place, start=max(place.start - cut, 0)) for place in item.places]
            return [*items[:index], RawParagraph("Abstract"), *items[index:]]
    return items


def _mark_title(items: list[StreamItem]) -> None:
    paragraphs = [item for item in items if isinstance(item, RawParagraph)]
    titles = [paragraph for paragraph in paragraphs if paragraph.role == "title"]
    for later in titles[1:]:  # the title's style is also used to set off other lines
        later.role = "text"
        later.is_bold = True
    if titles:
        return
    if title := _heading_that_is_the_title(paragraphs, _headings(items)) or _first_line_that_is_the_title(items):
        title.role = "title"


def _heading_that_is_the_title(paragraphs: list[RawParagraph], headings: list[RawParagraph]) -> RawParagraph | None:
    if not headings:
        return None
    first, *others = headings
    is_above_the_others = bool(others) and all(other.level > first.level for other in others)
    if not (first.level == 1 or is_above_the_others) or not _may_be_title(first.text):
        return None
    earlier = paragraphs[: paragraphs.index(first)]
    if any(conventions.is_usual_heading(paragraph.text) for paragraph in earlier):
        return None
    return first


def _first_line_that_is_the_title(items: list[StreamItem]) -> RawParagraph | None:
    """A line that is all of the file, or that has a table right under it, is no title."""
    blocks = [item for item in items if isinstance(item, RawParagraph | Exhibit)]
    if len(blocks) < 2:
        return None
    first, second = blocks[:2]
    if isinstance(first, Exhibit) or isinstance(second, Exhibit):
        return None
    if first.role == "text" and _may_be_title(first.text) and not first.text.endswith((".", ":")):
        return first
    return None


def _may_be_title(text: str) -> bool:
    if len(text) > _LONGEST_TITLE or conventions.is_usual_heading(text) or conventions.table_caption(text):
        return False
    is_first_section = text.startswith(("1 ", "1. "))
    return not is_first_section


def _guess_headings(items: list[StreamItem], trust_markup: bool) -> None:
    marked_levels = {heading.level for heading in _headings(items)}
    goes_by_looks = not (marked_levels and trust_markup)
    previous: StreamItem | None = None
    for item in items:
        if isinstance(item, RawParagraph) and _may_be_heading(item, previous):
            level = _level_by_wording(item.text, marked_levels)
            if level is None and goes_by_looks:
                level = _level_by_looks(item, marked_levels)
            if level is not None:
                item.role = "heading"
                item.level = level
                item.is_guessed = True
        previous = item


def _may_be_heading(paragraph: RawParagraph, previous: StreamItem | None) -> bool:
    text = paragraph.text
    is_bold_list_item = paragraph.role == "list item" and paragraph.is_bold
    if not (paragraph.role == "text" or is_bold_list_item) or len(text) > conventions.LONGEST_HEADING:
        return False
    if conventions.any_caption(text, is_set_off=True):
        return False
    if isinstance(previous, RawParagraph):
        caption = conventions.any_caption(previous.text)
        if caption and not caption.title:
            return False  # this is the title under a label
    return not conventions.is_note(text) and not _STATED_VALUE.search(text)


def _level_by_wording(text: str, marked_levels: set[int]) -> int | None:
    """Give the level of a heading that most papers have, such as "Methods"."""
    if not conventions.is_usual_heading(text) or text[0].islower():
        return None
    top_level = min(marked_levels, default=1)
    return top_level + max(conventions.section_depth(text) - 1, 0)


def _level_by_looks(paragraph: RawParagraph, marked_levels: set[int]) -> int | None:
    """Give the level of a short line that is numbered, in capitals or bold."""
    text = paragraph.text
    top_level = min(marked_levels, default=1)
    is_short = text.count(" ") < _MOST_WORDS_IN_A_HEADING and not text.endswith((",", ";"))
    is_phrase = is_short and not text.endswith((".", ":"))
    if conventions.starts_as_numbered_heading(text) and (is_phrase or paragraph.is_bold):
        return top_level + conventions.section_depth(text) - 1
    if is_phrase and text.isupper() and _WORD_IN_CAPITALS.search(text):
        return top_level + 1 if marked_levels else top_level
    if is_short and paragraph.is_bold:
        return max(marked_levels, default=top_level) + 1
    return None


def _nest_abstract(headings: list[RawParagraph]) -> None:
    """Put the parts of a structured abstract under it, where their headings look like those of the main text."""
    names = [conventions.section_name(heading.text) for heading in headings]
    if "abstract" not in names:
        return
    abstract_index = names.index("abstract")
    abstract_level = headings[abstract_index].level
    first_part = abstract_index + 1
    after_abstract = first_part + _count_abstract_parts(names[first_part:])
    for part in headings[first_part:after_abstract]:
        part.level = abstract_level + 1
    if after_abstract < len(headings):
        following = headings[after_abstract]
        if following.is_guessed and not conventions.is_abstract_part(following.text):
            following.level = min(following.level, abstract_level)


def _count_abstract_parts(names: list[str]) -> int:
    """Count the headings after "Abstract" that are its own. They are so only if the results come twice."""
    parts: list[str] = []
    for name in names:
        starts_again = bool(parts) and name in ("introduction", "background", *parts)
        if starts_again or not conventions.is_abstract_part(name):
            break
        parts.append(name)
    if _has_results(parts) and _has_results(names[len(parts) :]):
        return len(parts)
    return 0


def _has_results(names: list[str]) -> bool:
    return any(name.startswith(("result", "finding")) for name in names)
