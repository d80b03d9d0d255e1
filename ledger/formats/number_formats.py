"""What a spreadsheet's number format adds to a value, or shows in its place. The value itself is never rounded."""

import operator
import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from ledger.patterns import pattern

BUILT_IN_DATES = dict.fromkeys(map(str, [*range(14, 23), 45, 46, 47]), "yyyy-mm-dd")

_PART = pattern(
    r"""
      "(?P<quoted>[^"]*+)" | \\(?P<escaped>.) | [_*].
    | \[(?P<relation>[<>=]{1,2})\s*+(?P<bound>-?\d*+\.?\d++(?:[eE][-+]?\d++)?)\] | \[[^\[\]]*+\]
    | (?P<value>(?i:general)|@|[0\#?](?:[0\#?.,/]|[eE][-+])*+|\.[0\#?]++)
    | (?P<end>;) | (?P<date>[dmyhsDMYHS]) | (?P<bare>.)
    """,
    re.VERBOSE,
)
_RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_MEANINGFUL_BEFORE = pattern(r"[<>≤≥(\[*†‡]")
_MEANINGFUL_AFTER = pattern(r"[)\]*†‡]")
_LONGEST_FORMAT = 255
_LAST_DAY = 2_957_000


class _Section(NamedTuple):
    before: str = ""
    after: str = ""
    shows_value: bool = False
    is_date: bool = False
    is_in_per_cent: bool = False
    """The stored number itself is. A bare % multiplies it by 100 instead."""
    relation: str = ""
    bound: float = 0


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    sections = [_Section()]
    for part in _PART.finditer(code[:_LONGEST_FORMAT]):
        section = sections[-1]
        literal = part["quoted"] or part["escaped"] or part["bare"] or ""
        if part["end"]:
            sections.append(_Section())
        elif part["relation"] in _RELATIONS:
            sections[-1] = section._replace(relation=part["relation"], bound=float(part["bound"]))
        elif part["value"] or part["date"]:
            sections[-1] = section._replace(shows_value=True, is_date=section.is_date or bool(part["date"]))
        elif section.shows_value and literal.strip() == "%" and not part["bare"]:
            sections[-1] = section._replace(is_in_per_cent=True)
        elif section.shows_value:
            sections[-1] = section._replace(after=section.after + literal)
        else:
            sections[-1] = section._replace(before=section.before + literal)
    return sections


def stored_number(written: str, code: str, epoch: datetime) -> str:
    """Give a number in its shortest spelling or, if it is formatted as a date, as that date."""
    number = float(written)
    if _sections(code)[0].is_date and 0 <= number < _LAST_DAY:
        return str(epoch + timedelta(seconds=round(number * 86_400)))
    if written.lstrip("-").isdecimal():
        return written
    return repr(number)


def shown_number(text: str, number: float, code: str) -> str:
    section = _section_for(number, _sections(code)[:3])
    if not section.shows_value:
        return section.before.strip()
    before = "".join(_MEANINGFUL_BEFORE.findall(section.before))
    after = "".join(_MEANINGFUL_AFTER.findall(section.after))
    if number < 0 and len(_sections(code)) > 1:  # accountants' brackets stand for the minus sign
        before, after = before.replace("(", ""), after.replace(")", "")
    return f"{before}{text}{after}"


def meant_number(text: str, number: float, code: str) -> str:
    """A result keeps the digits that its format hides. Only a bound, a unit or a word for 0 changes it."""
    section = _section_for(number, _sections(code)[:3])
    if not section.shows_value:
        return text if number else section.before.strip()
    bound = "".join(sign for sign in section.before if sign in "<>≤≥")
    return f"{bound}{text}%" if section.is_in_per_cent else f"{bound}{text}"


def shown_text(text: str, code: str) -> str:
    sections = _sections(code)
    if len(sections) < 4 and "@" not in code:
        return text
    section = sections[-1]
    if not section.shows_value:
        return section.before.strip()
    return text + "".join(_MEANINGFUL_AFTER.findall(section.after)).strip(")]")


def _section_for(number: float, sections: list[_Section]) -> _Section:
    if any(section.relation for section in sections):
        for section in sections:
            if not section.relation or _RELATIONS[section.relation](number, section.bound):
                return section
        return _Section(shows_value=True)
    if number < 0 and len(sections) > 1:
        return sections[1]
    if number == 0 and len(sections) > 2:
        return sections[2]
    return sections[0]
