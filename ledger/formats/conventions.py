"""How papers word their captions, notes and headings. Every pattern is tried at the start of a paragraph only."""

import re
from typing import NamedTuple

from ledger.formats.characters import RAISED_MARKS
from ledger.patterns import pattern

_SERIES = r"(?i:(?:supplementa(?:ry|l)|suppl?\.|appendix|online|web|additional|extended\ data)\ ){0,2}"
_ARABIC = r"(?:[A-Za-z]{1,2}[-.]?)?\d{1,3}(?:[.-]\d{1,3}(?!\d)){0,2}+[A-Za-z]?"  # 2, S4, A.1, 3.2, 2b
_NUMBER = rf"(?:{_ARABIC}|[IVXL]{{1,7}}|[A-Z])(?![A-Za-z0-9])"
_SEPARATOR = r"\ ?(?:[.:|—–]|-(?=\ ))\ ?"
_TITLE_START = r"\ (?=[A-Z0-9]|\((?i:cont)|[pq]-val)"  # "Table 1 Outcomes", but not "Table 1 shows"


def _caption_pattern(noun: str) -> re.Pattern[str]:
    numbered = rf"{_SERIES}(?i:e-?)?{noun}\ ?{_NUMBER}"  # Table 2, eTable 3, Supplementary Table S4
    reversed_ = rf"S\d{{1,3}}\ {noun}"  # S4 Table
    unnumbered = rf"{_SERIES}{noun}(?=\ ?[.:—]|$)"  # Table: Outcomes
    label = rf"(?P<label>{numbered}|{reversed_}|(?P<bare>{unnumbered}))"
    return re.compile(rf"{label}(?:$|{_SEPARATOR}|{_TITLE_START}|(?P<runs_on>\ ))", re.VERBOSE)


_TABLE_CAPTION = _caption_pattern(r"(?i:table|tab\.(?=\ ?\d))")
_FIGURE_CAPTION = _caption_pattern(r"(?i:figure|fig\.?)")

_NOTE_MARK = rf"[{RAISED_MARKS}†‡§¶‖#]|\+\ ?[pP]\b|\(?[a-h]\)\ |[a-h]\.?\ (?=[A-Z])"
_NOTE_HEAD = r"(?i:(?:notes?|n\.?b|abbreviations?|sources?|legend|key|footnotes?|signif\.\ codes)\ ?(?:[.:—–-]|$))"
_NOTE_OPENING = r"""
    (?:Notes?\ (?!that|also|how)|NOTES?\b|Abbreviations?\b|Bold|Boldface|Italics?\b|Asterisks?\b|Stars\b|Plus[–-]minus
      |(?:Values|Data|Numbers|Entries|Cells|Figures)\ (?:are|in\ (?:bold|parenth|bracket)|represent|show|denote)
      |(?:(?:Robust|Clustered)\ s|S)tandard\ errors\b|Significance\ (?:levels?|codes?)
      |[A-Z]{2,6}(?:,|:|\ ?=|\ denotes|\ indicates)\ ?[a-z][a-z -]{3,60}[;,.])
"""
_NOTE = pattern(rf"{_NOTE_MARK}|{_NOTE_HEAD}|{_NOTE_OPENING}", re.VERBOSE)
_SURE_NOTE = pattern(rf"{_NOTE_HEAD}|[*†‡+]{{1,4}}\ ?[pP]\ ?[<≤=]", re.VERBOSE)

_SECTION_NUMBER = pattern(r"(?P<number>\d{1,2}(?:\.\d{1,2}){0,3})\.?\ (?=[^\W\d])|[IVX]{1,4}\.\ ")
_REFERENCES = r"references?(?:\ list|\ cited|\ and\ notes)?|bibliography|(?:works|literature)\ cited"
_BACK_MATTER = r"""
    (?:online\ |web\ )?appendi(?:x|ces)(?:\ \w{1,4})?(?:\ ?[.:—–-].{0,100})?
    |supplement(?:a(?:ry|l)\ (?:materials?|information|tables?|results|appendix|data))?|supporting\ information
    |tables?(?:\ and\ figures)?|figures?(?:\ legends?|\ captions?|\ and\ tables)?|(?:foot|end)notes
    |acknowledge?ments?|funding|declarations
"""
_MAIN_PARTS = r"""
    abstract|summary|introduction|background|(?:(?:materials?|patients|subjects)\ and\ )?methods?|methodology
    |results?(?:\ and\ discussion)?|findings|(?:general\ )?discussion|conclusions?|concluding\ remarks
"""
_ABSTRACT_PARTS = r"""
    background|introduction|importance|context|purpose|objectives?|aims?|design|settings?|participants|interventions?
    |methods?|main\ outcomes?(?:\ and)?(?:\ measures?)?|results?|findings|conclusions?(?:\ and\ relevance)?
    |interpretation|discussion|funding|(?:trial\ )?registration
"""
_IS_REFERENCES = pattern(_REFERENCES, re.VERBOSE)
_IS_USUAL = pattern(f"{_MAIN_PARTS}|{_REFERENCES}|{_BACK_MATTER}", re.VERBOSE)
_IS_ABSTRACT_PART = pattern(_ABSTRACT_PARTS, re.VERBOSE)

LONGEST_HEADING = 120


class Caption(NamedTuple):
    label: str
    title: str


def table_caption(text: str, *, is_set_off: bool = False) -> Caption | None:
    """Split a table's caption from its label. Text that `is_set_off` as a caption may go on in lower case."""
    return _caption(_TABLE_CAPTION, text, is_set_off)


def figure_caption(text: str, *, is_set_off: bool = False) -> Caption | None:
    return _caption(_FIGURE_CAPTION, text, is_set_off)


def _caption(pattern: re.Pattern[str], text: str, is_set_off: bool) -> Caption | None:
    start = pattern.match(text)
    if start is None or (start["runs_on"] and not is_set_off):
        return None
    title = text[start.end() :].strip()
    if start["bare"]:
        return Caption("", title)
    return Caption(start["label"], title)


def is_note(text: str) -> bool:
    """Say whether text that follows a table starts as its notes do."""
    return bool(_NOTE.match(text))


def is_surely_note(text: str) -> bool:
    """Say whether a line starts as only a note does, and no row of a table."""
    return bool(_SURE_NOTE.match(text))


def section_depth(heading: str) -> int:
    """Count the parts of a heading's number: 2 for "3.1 Design", and 0 if it has none."""
    numbered = _SECTION_NUMBER.match(heading)
    if numbered is None:
        return 0
    return (numbered["number"] or "").count(".") + 1


def section_name(heading: str) -> str:
    """Give a heading in lower case, without its number and its closing punctuation."""
    numbered = _SECTION_NUMBER.match(heading)
    if numbered:
        heading = heading[numbered.end() :]
    return heading[:LONGEST_HEADING].lower().replace("&", "and").rstrip(".: ")


def is_usual_heading(text: str) -> bool:
    return len(text) < LONGEST_HEADING and bool(_IS_USUAL.fullmatch(section_name(text)))


def is_references(heading: str) -> bool:
    return bool(_IS_REFERENCES.fullmatch(section_name(heading)))


def is_abstract_part(heading: str) -> bool:
    return bool(_IS_ABSTRACT_PART.fullmatch(section_name(heading)))
