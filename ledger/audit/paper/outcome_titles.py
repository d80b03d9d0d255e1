"""A registry's title for an outcome, brought down to the words that a paper would have to use, and its times."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from ledger.claims import stemming, wordlists
from ledger.patterns import pattern

SHORTEST_TIME = 1 / 24  # of a day; minutes are mostly part of a name, as in "six-minute walk"
_BRACKETS = pattern(r" ?[(\[][^()\[\]]*[)\]]")
_LAST_BRACKETS = pattern(r" \(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)$")
_HOW_MEASURED = pattern(
    r"(?i),? (?:as )?(?:(?:measured|assessed|evaluated|determined|defined|graded|judged|reported|rated) "
    r"(?:by|with|using|as|on|per|via)|using|via|according to|based on|per|by) "
)
_WHEN_OR_IN_WHOM = pattern(
    r"(?i) (?:occurring|post|after|following|during|throughout|over|within|between|since|before|among|compared"
    r"|in (?:the |all )?(?:participants|patients|subjects))[ -]| --? "
)
_EVERY_KIND = pattern(r"(?i)\b(?:overall|all[- ]cause|any cause)\b")
_SHORT_FORM = pattern(r"\((\w[\w-]*[A-Z][\w-]*)\)")
_A_PERIOD = pattern(r"(?i)\b(?:up to|approx|until|median|maximum|through|duration|about|average)|~|\d \w* ?(?:to|-) ")


class Title(Struct, frozen=True):
    names: list[frozenset[str]]
    """The stems of each way to name it, the fullest first."""
    times: frozenset[float]
    """In days: those at which it is taken. None where it is followed over a period."""
    is_of_every_kind: bool
    """It says "overall" or "all-cause", so that any further word narrows it."""


def split(label: str) -> tuple[str, str]:
    """Into a title and the time frame that follows it in brackets."""
    brackets = _LAST_BRACKETS.search(label)
    is_a_time_frame = brackets and (" " in brackets[1] or stemming.read(brackets[1]).times)
    return (label[: brackets.start()], brackets[1]) if brackets and is_a_time_frame else (label, "")


def with_time(label: str, time: str | None) -> str:
    """As a registry would give it."""
    return f"{label} ({time})" if time and not stemming.read(label).times else label


def of(label: str, abbreviations: Mapping[str, str]) -> Title:
    title, frame = split(label)
    in_title = frozenset(days for days in stemming.read(title).times if days >= SHORTEST_TIME)
    times = in_title or (frozenset() if _A_PERIOD.search(frame) else stemming.read(frame).times)
    spellings = [spelt for text in _ways_to_name(title) for spelt in (stemming.spelled_out(text, abbreviations), text)]
    names = list(dict.fromkeys(filter(None, map(_stems, spellings))))
    return Title(names, frozenset(days for days in times if days >= SHORTEST_TIME), bool(_EVERY_KIND.search(title)))


def _ways_to_name(title: str) -> Iterator[str]:
    what, *how = _HOW_MEASURED.split(_BRACKETS.sub("", title), maxsplit=1)
    yield what
    when = _WHEN_OR_IN_WHOM.search(what)
    if when and _has_own_words(head := what[: when.start()]) and 3 * len(_stems(head)) > len(_stems(what)):
        yield head
    heading, colon, _ = what.partition(": ")
    if colon and _has_own_words(heading):
        yield heading
    short = _SHORT_FORM.search(title)
    if short and len(short[1]) > 1 and 0 < len(_stems(title[: short.start()])) <= len(short[1].removesuffix("s")):
        yield short[1]
    yield from (tool for tool in how if re.search(r"(?i)scale|index|questionnaire|inventory|score", tool))


def _has_own_words(text: str) -> bool:
    return bool(stemming.read(text).telling - stemming.read(wordlists.REGISTRY_WORDS).telling)


def _stems(text: str) -> frozenset[str]:
    """Without the words that registries say of any outcome, unless nothing else is left."""
    telling = stemming.read(text).telling
    telling = telling or frozenset(stem for stem in stemming.read(text).stems if re.fullmatch(r"\d+[a-z]{2,}", stem))
    return telling - stemming.read(wordlists.REGISTRY_WORDS).telling or telling
