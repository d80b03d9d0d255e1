"""How papers word their captions, notes and headings. Every pattern is tried at the start of a paragraph only."""

import re

from msgspec import Struct

from ledger.formats.characters import RAISED_MARKS
from ledger.patterns import pattern

LONGEST_HEADING = 120

# Captions

_SERIES = r"(?i:(?:supplementa(?:ry|l)|suppl?\.|appendix|online|web|additional|extended\ data)\ ){0,2}"
_ARABIC = r"(?:[A-Za-z]{1,2}[-.]?)?\d{1,3}(?:[.-]\d{1,3}(?!\d)){0,2}+[A-Za-z]?"  # 2, S4, A.1, 3.2, 2b
_NUMBER = rf"(?:{_ARABIC}|[IVXL]{{1,7}}|[A-Z])(?![A-Za-z0-9])"  # also IV, and B
_SEPARATOR = r"\ ?(?:[.:|—–]|-(?=\ ))\ ?"  # between the label and the title
_TITLE_START = r"\ (?=[A-Z0-9]|\((?i:cont)|[pq]-val)"  # "Table 1 Outcomes", but not "Table 1 shows"


def _caption_pattern(noun: str) -> re.Pattern[str]:
    number_last = rf"{_SERIES}(?i:e-?)?{noun}\ ?{_NUMBER}"  # Table 2, eTable 3, Supplementary Table S4
    number_first = rf"S\d{{1,3}}\ {noun}"  # S4 Table
    unnumbered = rf"{_SERIES}{noun}(?=\ ?[.:—]|$)"  # Table: Outcomes
    label = rf"(?P<label>{number_last}|{number_first}|(?P<unnumbered>{unnumbered}))"
    return pattern(rf"{label}(?:$|{_SEPARATOR}|{_TITLE_START}|(?P<runs_on>\ ))", re.VERBOSE)


_TABLE_CAPTION = _caption_pattern(r"(?i:table|tab\.(?=\ ?\d))")
_FIGURE_CAPTION = _caption_pattern(r"(?i:figure|fig\.?)")

# Notes

_NOTE_MARK = rf"""
      [{RAISED_MARKS}†‡§¶‖#]
    | \+\ ?[pP]\b            # + p < .1
    | \(?[a-h]\)\            # (a) adjusted for age
    | [a-h]\.?\ (?=[A-Z])    # a. Adjusted for age
"""
_NOTE_WORD = r"notes?|n\.?b|abbreviations?|sources?|legend|key|footnotes?|signif\.\ codes"
_NOTE_HEAD = rf"(?i:(?:{_NOTE_WORD})\ ?(?:[.:—–-]|$))"  # Note: or Source.
_NOTE_OPENING = r"""
      Notes?\ (?!that|also|how) | NOTES?\b | Abbreviations?\b
    | Bold | Italics?\b | Asterisks?\b | Stars\b | Plus[–-]minus
    | (?:Values|Data|Numbers|Entries|Cells|Figures)\ (?:are|in\ (?:bold|parenth|bracket)|represent|show|denote)
    | (?:(?:Robust|Clustered)\ s|S)tandard\ errors\b
    | Significance\ (?:levels?|codes?)
    | [A-Z]{2,6}(?:,|:|\ ?=|\ denotes|\ indicates)\ ?[a-z][a-z -]{3,60}[;,.]    # CI, confidence interval;
"""
_STAR_LEGEND = r"[*†‡+]{1,4}\ ?[pP]\ ?[<≤=]"  # ** p < .01
_NOTE = pattern(f"{_NOTE_MARK}|{_NOTE_HEAD}|{_NOTE_OPENING}", re.VERBOSE)
_SURE_NOTE = pattern(f"{_NOTE_HEAD}|{_STAR_LEGEND}", re.VERBOSE)

# Headings

_ARABIC_SECTION = r"(?P<arabic>\d{1,2}(?:\.\d{1,2}){0,3})\.?\ (?=[^\W\d])"  # 3.1 Design
_ROMAN_SECTION = r"[IVX]{1,4}\.\ "  # II. Data
_SECTION_NUMBER = pattern(f"{_ARABIC_SECTION}|{_ROMAN_SECTION}")
_MAIN_PARTS = r"""
      abstract | summary | introduction | background
    | (?:(?:materials?|patients|subjects)\ and\ )?methods? | methodology
    | results?(?:\ and\ discussion)? | findings
    | (?:general\ )?discussion | conclusions? | concluding\ remarks
"""
_REFERENCES = r"references?(?:\ list|\ cited|\ and\ notes)? | bibliography | (?:works|literature)\ cited"
_BACK_MATTER = r"""
      (?:online\ |web\ )?appendi(?:x|ces)(?:\ \w{1,4})?(?:\ ?[.:—–-].{0,100})?    # online appendix b: proofs
    | supplement(?:a(?:ry|l)\ (?:materials?|information|tables?|results|appendix|data))?
    | supporting\ information
    | tables?(?:\ and\ figures)? | figures?(?:\ legends?|\ captions?|\ and\ tables)?
    | (?:foot|end)notes | acknowledge?ments? | funding | declarations
"""
_ABSTRACT_PARTS = r"""
      background | introduction | importance | context | purpose | objectives? | aims?
    | design | settings? | participants | interventions? | methods? | main\ outcomes?(?:\ and)?(?:\ measures?)?
    | results? | findings | conclusions?(?:\ and\ relevance)? | interpretation | discussion
    | funding | (?:trial\ )?registration
"""
_REFERENCES_HEADING = pattern(_REFERENCES, re.VERBOSE)
_USUAL_HEADING = pattern(f"{_MAIN_PARTS}|{_REFERENCES}|{_BACK_MATTER}", re.VERBOSE)
_ABSTRACT_PART_HEADING = pattern(_ABSTRACT_PARTS, re.VERBOSE)


class Caption(Struct, frozen=True):
    label: str
    """Such as "Table 2". It is blank if the caption has no number."""
    title: str


def table_caption(text: str, *, is_set_off: bool = False) -> Caption | None:
    """Split a table's caption from its label. Text that `is_set_off` as a caption may go on in lower case."""
    return _split_caption(_TABLE_CAPTION, text, is_set_off)


def figure_caption(text: str, *, is_set_off: bool = False) -> Caption | None:
    return _split_caption(_FIGURE_CAPTION, text, is_set_off)


def any_caption(text: str, *, is_set_off: bool = False) -> Caption | None:
    return table_caption(text, is_set_off=is_set_off) or figure_caption(text, is_set_off=is_set_off)


def caption_label(text: str) -> str:
    """Give the label with which a table's or a figure's caption starts, or a blank for any other text."""
    caption = any_caption(text)
    return caption.label if caption else ""


def _split_caption(opening_pattern: re.Pattern[str], text: str, is_set_off: bool) -> Caption | None:
    opening = opening_pattern.match(text)
    if opening is None or (opening["runs_on"] and not is_set_off):
        return None
    title = text[opening.end() :].strip()
    if opening["unnumbered"]:
        return Caption("", title)
    return Caption(opening["label"], title)


def is_note(text: str) -> bool:
    """Say whether text that follows a table starts as its notes do."""
    return bool(_NOTE.match(text))


def is_surely_note(text: str) -> bool:
    """Say whether a line starts as only a note does, and no row of a table."""
    return bool(_SURE_NOTE.match(text))


def section_depth(heading: str) -> int:
    """Count the parts of a heading's number: 2 for "3.1 Design", and 0 if it has none."""
    number = _SECTION_NUMBER.match(heading)
    if number is None:
        return 0
    arabic = number["arabic"] or ""
    return arabic.count(".") + 1


def starts_as_numbered_heading(text: str) -> bool:
    """Tell "3.1 Design" from "12 patients left"."""
    after_number = text.partition(" ")[2]
    return section_depth(text) > 0 and after_number[:1].isupper()


def section_name(heading: str) -> str:
    """Give a heading in lower case, without its number and its closing punctuation."""
    if number := _SECTION_NUMBER.match(heading):
        heading = heading[number.end() :]
    return heading[:LONGEST_HEADING].lower().replace("&", "and").rstrip(".: ")


def is_usual_heading(text: str) -> bool:
    """Say whether this is a heading that most papers have, such as "2. Methods"."""
    return len(text) < LONGEST_HEADING and bool(_USUAL_HEADING.fullmatch(section_name(text)))


def is_references(heading: str) -> bool:
    return bool(_REFERENCES_HEADING.fullmatch(section_name(heading)))


def is_abstract_part(heading: str) -> bool:
    """Say whether a structured abstract may have this heading."""
    return bool(_ABSTRACT_PART_HEADING.fullmatch(section_name(heading)))
