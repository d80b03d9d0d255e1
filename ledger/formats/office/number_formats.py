"""What a spreadsheet's number format adds to a value, or shows in its place. The value itself is never rounded.

A code has up to four sections, as in `0.00;(0.00);"nil";@`: for positive numbers, negative ones, zero and text.
A section may instead have a condition, as in `[<0.001]"<.001";0.000`.
"""

import operator
import re
from datetime import datetime, timedelta
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from ledger.patterns import pattern

GENERAL = "General"
BUILT_IN_DATES = {str(format_id): "yyyy-mm-dd" for format_id in [*range(14, 23), 45, 46, 47]}
"""A workbook does not spell out the codes of these ids. The other built-in formats add nothing to a value."""

_TOKEN = pattern(
    r"""
      "(?P<quoted>[^"]*+)"
    | \\(?P<escaped>.)
    | [_*].                     # padding
    | \[(?P<relation>[<>=]{1,2})\s*+(?P<bound>-?\d*+\.?\d++(?:[eE][-+]?\d++)?)\]    # [<0.001]
    | \[[^\[\]]*+\]             # a colour or a locale
    | (?P<value>(?i:general) | @ | [0\#?](?:[0\#?.,/]|[eE][-+])*+ | \.[0\#?]++)     # 0.00E+00
    | (?P<section_end>;)
    | (?P<date>[dmyhsDMYHS])
    | (?P<bare>.)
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
_BOUND_SIGNS = "<>≤≥"
_MEANINGFUL_BEFORE = "<>≤≥([*†‡"
_MEANINGFUL_AFTER = ")]*†‡"
_SECTIONS_FOR_NUMBERS = 3
_LONGEST_CODE = 255  # as in Excel
_LAST_DAY = 2_957_000  # from either epoch, late in the last century that a date can have
_SECONDS_IN_A_DAY = 86_400


class _Section(Struct, frozen=True):
    before: str = ""
    """The literal text before the value, or in its place."""
    after: str = ""
    shows_value: bool = False
    is_date: bool = False
    is_in_per_cent: bool = False
    """The stored number is itself a percentage, as a quoted "%" says. A bare % multiplies it by 100 instead."""
    relation: str = ""
    bound: float = 0


_VALUE_ALONE = _Section(shows_value=True)


def shown_number(text: str, number: float, code: str) -> str:
    """Give what a reader sees of a number, spelled `text`: a word in its place, or it with its stars and brackets."""
    section = _section_for(number, code)
    if not section.shows_value:
        return section.before.strip()
    before = _only(_MEANINGFUL_BEFORE, section.before)
    after = _only(_MEANINGFUL_AFTER, section.after)
    if number < 0 and len(_sections(code)) > 1:  # accountants' brackets stand for the minus sign
        before = before.replace("(", "")
        after = after.replace(")", "")
    return f"{before}{text}{after}"


def meant_number(text: str, number: float, code: str) -> str:
    """A result keeps the digits that its format hides. Only a bound, a unit or a word for 0 changes it."""
    section = _section_for(number, code)
    if not section.shows_value:
        return section.before.strip() if number == 0 else text
    bound_sign = _only(_BOUND_SIGNS, section.before)
    unit = "%" if section.is_in_per_cent else ""
    return f"{bound_sign}{text}{unit}"


def shown_text(text: str, code: str) -> str:
    sections = _sections(code)
    has_section_for_text = len(sections) > _SECTIONS_FOR_NUMBERS or "@" in code
    if not has_section_for_text:
        return text
    section = sections[-1]
    if not section.shows_value:
        return section.before.strip()
    return text + _only(_MEANINGFUL_AFTER, section.after).strip(")]")


def as_date(number: float, code: str, epoch: datetime) -> str | None:
    """Spell the date and time that a number of days stands for, if its format is a date's."""
    if not (_sections(code)[0].is_date and 0 <= number < _LAST_DAY):
        return None
    return str(epoch + timedelta(seconds=round(number * _SECONDS_IN_A_DAY)))


def may_alter_numbers(code: str) -> bool:
    """Say whether a format does more than to round, as `0.00"*"` does and `0.00` does not."""
    return any(section != _VALUE_ALONE for section in _sections(code))


def _only(signs: str, literal: str) -> str:
    return "".join(sign for sign in literal if sign in signs)


def _section_for(number: float, code: str) -> _Section:
    sections = _sections(code)[:_SECTIONS_FOR_NUMBERS]
    if any(section.relation for section in sections):
        for section in sections:
            if not section.relation or _RELATIONS[section.relation](number, section.bound):
                return section
        return _VALUE_ALONE
    if number < 0 and len(sections) > 1:
        return sections[1]
    if number == 0 and len(sections) > 2:
        return sections[2]
    return sections[0]


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    sections = [_Section()]
    for token in _TOKEN.finditer(code[:_LONGEST_CODE]):
        if token["section_end"]:
            sections.append(_Section())
        else:
            sections[-1] = _with_token(sections[-1], token)
    return sections


def _with_token(section: _Section, token: re.Match[str]) -> _Section:
    if token["relation"] in _RELATIONS:
        return replace(section, relation=token["relation"], bound=float(token["bound"]))
    if token["date"]:
        return replace(section, shows_value=True, is_date=True)
    if token["value"]:
        return replace(section, shows_value=True)
    literal = token["quoted"] or token["escaped"] or token["bare"] or ""
    if not section.shows_value:
        return replace(section, before=section.before + literal)
    if literal.strip() == "%" and not token["bare"]:
        return replace(section, is_in_per_cent=True)
    return replace(section, after=section.after + literal)
