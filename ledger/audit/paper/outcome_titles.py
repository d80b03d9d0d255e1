"""A registry's title for an outcome, brought down to the words that a paper would have to use, and its times."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from ledger.claims import stemming, wordlists
from ledger.patterns import pattern

SHORTEST_TIME = 1 / 24  # of a day; minutes are mostly part of a name, as in "six-minute walk"
_MOST_SHORTENED = 3  # a title's first words name it only if it has under this many times as many

_BRACKETS = pattern(r" ?[(\[][^()\[\]]*[)\]]")
_INNERMOST_BRACKETS = r"\([^()]*\)"
_INNER_BRACKETS = rf"\((?:[^()]|{_INNERMOST_BRACKETS})*\)"
_LAST_BRACKETS = pattern(rf" \(((?:[^()]|{_INNER_BRACKETS})*)\)$")  # Pain (Week 12 (end of treatment))

_MEASURED = r"(?:measured|assessed|evaluated|determined|defined|graded|judged|reported|rated)"
_MEASURED_BY = rf"{_MEASURED} (?:by|with|using|as|on|per|via)"
_HOW_MEASURED = pattern(  # Pain, as measured by the Brief Pain Inventory
    rf"(?i),? (?:as )?(?:{_MEASURED_BY}|using|via|according to|based on|per|by) "
)
_INSTRUMENT = pattern(r"(?i)scale|index|questionnaire|inventory|score")

_WHEN = r"occurring|post|after|following|during|throughout|over|within|between|since|before"
_IN_WHOM = r"among|compared|in (?:the |all )?(?:participants|patients|subjects)"
_WHEN_OR_IN_WHOM = pattern(rf"(?i) (?:{_WHEN}|{_IN_WHOM})[ -]| --? ")  # Pain after surgery; Pain - Part A

_OPEN_ENDED = r"\b(?:up to|approx|until|median|maximum|through|duration|about|average)"
_FROM_TO = r"\d \w* ?(?:to|-) "  # Day 1 to day 28
_A_PERIOD = pattern(rf"(?i){_OPEN_ENDED}|~|{_FROM_TO}")

_EVERY_KIND = pattern(r"(?i)\b(?:overall|all[- ]cause|any cause)\b")
_SHORT_FORM = pattern(r"\((\w[\w-]*[A-Z][\w-]*)\)")  # (PFS)
_NUMBER_THEN_LETTERS = pattern(r"\d+[a-z]{2,}")  # 6mwd


class Title(Struct, frozen=True):
    names: list[frozenset[str]]
    """The stems of each way to name the outcome, the fullest first."""
    times: frozenset[float]
    """The days on which it is taken. There are none if it is followed over a period."""
    is_of_every_kind: bool
    """It says "overall" or "all-cause", so that any further word narrows it."""


def of(label: str, abbreviations: Mapping[str, str]) -> Title:
    """Read a label, which may end in a time frame: "Pain as measured by the BPI (12 weeks)"."""
    title, time_frame = split(label)
    return Title(
        names=_names(title, abbreviations),
        times=_times(title, time_frame),
        is_of_every_kind=bool(_EVERY_KIND.search(title)),
    )


def split(label: str) -> tuple[str, str]:
    """Split "Pain (12 weeks)" into its title and its time frame. "Pain (VAS)" is all title."""
    brackets = _LAST_BRACKETS.search(label)
    if not brackets:
        return label, ""
    bracketed = brackets[1]
    if " " in bracketed or stemming.read(bracketed).times:
        return label[: brackets.start()], bracketed
    return label, ""


def with_time(label: str, time: str | None) -> str:
    """Add a time frame as a registry would, unless the label has a time already."""
    if time and not stemming.read(label).times:
        return f"{label} ({time})"
    return label


def _times(title: str, time_frame: str) -> frozenset[float]:
    in_title = _without_minutes(stemming.read(title).times)
    if in_title or _A_PERIOD.search(time_frame):
        return in_title
    return _without_minutes(stemming.read(time_frame).times)


def _without_minutes(times: Iterable[float]) -> frozenset[float]:
    return frozenset(days for days in times if days >= SHORTEST_TIME)


def _names(title: str, abbreviations: Mapping[str, str]) -> list[frozenset[str]]:
    names = []
    for text in _ways_to_name(title):
        for spelling in (stemming.spelled_out(text, abbreviations), text):
            stems = _stems(spelling)
            if stems and stems not in names:
                names.append(stems)
    return names


def _ways_to_name(title: str) -> Iterator[str]:
    """Yield what is measured, then shorter forms of that, and last the instrument that measures it."""
    measure, *how = _HOW_MEASURED.split(_BRACKETS.sub("", title), maxsplit=1)
    yield measure

    qualifier = _WHEN_OR_IN_WHOM.search(measure)
    if qualifier:
        unqualified = measure[: qualifier.start()]
        if _specific_stems(unqualified) and _MOST_SHORTENED * len(_stems(unqualified)) > len(_stems(measure)):
            yield unqualified

    heading, colon, _ = measure.partition(": ")
    if colon and _specific_stems(heading):
        yield heading

    brackets = _SHORT_FORM.search(title)
    if brackets and _abbreviates(brackets[1], title[: brackets.start()]):
        yield brackets[1]

    yield from filter(_INSTRUMENT.search, how)


def _abbreviates(short_form: str, words: str) -> bool:
    """A short form stands for all the words before it only if it has a letter for each that counts."""
    return 0 < len(_stems(words)) <= len(short_form.removesuffix("s"))


def _specific_stems(text: str) -> frozenset[str]:
    """Give the stems that tell, less those that registries say of any outcome."""
    return stemming.read(text).telling - stemming.read(wordlists.REGISTRY_WORDS).telling


def _stems(text: str) -> frozenset[str]:
    """Give the specific stems; failing those, any that tell; and failing those, any such as "6mwd"."""
    wording = stemming.read(text)
    if wording.telling:
        return _specific_stems(text) or wording.telling
    return frozenset(filter(_NUMBER_THEN_LETTERS.fullmatch, wording.stems))
