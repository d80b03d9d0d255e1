"""The statistics in running text: `t(34) = 2.1, p = .04`, `HR 0.79 (95% CI 0.68 to 0.92)`, `q = .002 and .027`.

Every function here takes text that has been through `meanings.plain`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ledger.claims import cells, meanings, vocabulary
from ledger.model.claims import Measure

_DIGITS = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,5}(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)"  # 1,234.5
_POWER = r"(?:e[-+]?\d{1,4}| ?[×x*.] ?10(?:\^?[({]?-\d{1,3}[)}]?|⁻[⁰¹²³⁴-⁹]{1,3}))"  # e-5, × 10⁻⁵
_NUMBER = rf"(?:[-+] ?)?{_DIGITS}{_POWER}?"
_PROBABILITY = rf"(?:\d(?:\.\d+)?{_POWER}|10⁻[⁰¹²³⁴-⁹]{{1,3}}|[01]?\.\d+|0[.,] ?\d+|[01](?![\d%]|,\d)|n\.?s\b)"
_RELATION = r"(?:[<>] ?=?|= ?[<>]?|(?:less|greater|smaller) than |below |above )"
_IS = r"(?: ?: ?| (?:of|was|were|is|are|being)(?: all| both)? )"

_P_NAME = r"(?:p'?s?(?:[- ]?val(?:ue)?s?)?)"  # p, ps, P value
_P_KIND = r"(?:[-_ ]?\(?(?:adj|corr|holm|bonf|fdr|fwe|bh|unadj|uncorr|trend|int|two|one|log|perm|boot)[\w.-]{0,14}\)?)"
_P_FOR = r"(?: for(?: [\w-]{1,16}){1,3}?)"  # P for interaction
_Q_NAME = r"(?:q'?s?(?:[- ]?values?)?|fdr|(?:adjusted|corrected) (?:one|value)s?)"
_STATISTIC_NAME = r"(?:[tfzuwh]|(?-i:Q)|[χx] ?[²2]|chi[- ]?squared?|wald)"
_DEGREES = r"(?: ?[(\[][\d., ]{1,20}(?:n ?= ?[\d,]{1,9})?[)\]]|[\d,]{1,9})?"  # (1, 344)
_CONFIDENCE = r"(?:(?P<confidence>\d\d(?:\.\d{1,3})?) ?(?:%|per ?cent)[ -]?)?"
_INTERVAL_NAME = r"(?:c\.?i\.?s?|cri|(?:confidence|credible) (?:interval|limit)s?(?: ?[(\[]ci[)\]])?)"
_UNIT = r"(?: ?%| [^\W\d]{1,6}(?= to ))?"
_RANGE = rf"(?P<lower>{_NUMBER}){_UNIT} ?(?:to|and|[,;~-]) ?(?P<upper>{_NUMBER})"

_QUANTITY = rf"""(?<![\w./])(?:
    (?P<p>{_P_NAME}(?:{_P_KIND}|{_P_FOR})?|(?P<q>{_Q_NAME}))
        (?:{_IS}(?:{_RELATION})?|[ ]?{_RELATION})[ ]?(?P<probability>{_PROBABILITY})
    |(?P<e>e(?:-values?)?)(?:{_IS}|[ ]?=[ ]?)(?P<evidence>{_NUMBER})
    |(?P<se>s\.?e\.?m?|standard[ ]error)(?:{_IS}|[ ]?[=,]?[ ]?)(?P<error>{_NUMBER})
    |(?P<statistic>{_STATISTIC_NAME}){_DEGREES}[ ]?=[ ]?(?P<test_statistic>{_NUMBER})
    |(?P<other>(?:n|df|sd|m|iqr|range)[ ]?[=:][ ]?{_NUMBER}|(?<=r)\(\d{{1,9}}\))
    |(?:(?P<interval>{_CONFIDENCE}{_INTERVAL_NAME})(?:{_IS}|[ ,=]{{0,3}})(?:from[ ])?[(\[]?|(?<=[(\[])|(?<=[,;][ ])(?=\S+[ ]to[ ]))
        {_RANGE}(?(interval)|(?=[ ]?%?[)\];,]))
    |(?P<number>{_NUMBER})(?![\w/]|\.\d|-[^\W\d])
)"""
_MORE = r"(?:,? and |, |; (?=\S+, respectively))"
_CORRECTED = r"holm|bonf|fdr|fwe|bh\b|hochberg|hommel|id[aá]k|multipl|family|corr"
_NAMED_JUST_BEFORE = re.compile(
    r"(?P<name>(?:[^\W\d][\w'²-]{0,16} ){0,2}[^\W\d][\w'²-]{0,16})(?: ?[(\[]\w{1,9}[)\]])?(?: in \w{1,9})?"
    r"(?P<link> ?[=:,] ?| (?:of|was|were|is|are) | )$"
)


@dataclass(frozen=True)
class Quantity:
    kind: str
    """p, adjusted, e, se, statistic, interval; estimate where a measure is named; or else number."""
    values: tuple[str, ...]
    """Clean. An interval has two, and a list has one for each item."""
    start: int
    stop: int
    is_named: bool = True
    """False for a bare range, which may be no confidence interval."""
    corrected: bool = False
    measure: Measure = Measure.UNNAMED
    confidence: float | None = None


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


@cache
def _any_quantity() -> re.Pattern[str]:
    """Spaces inside the named parts are meant, and those of the layout are not."""
    return _pattern(re.sub(r"\n *", "", _QUANTITY))


def clean(number: str) -> str:
    """In the form of `model.numbers`."""
    joined = re.sub(r"^0, ?", "0.", number).replace(" ", "")
    joined = re.sub(r"(?<=\d)[*.](?=10[-^⁻])", "×", joined)
    try:
        return cells.clean(joined, ".") or ""
    except cells.UnreadableError:
        return ""


def _bound(words: str) -> str:
    if re.search("<|less|smaller|below", words):
        return "<"
    return ">" if re.search(">|greater|above", words) else ""


def scan(text: str) -> Iterator[Quantity]:
    position = 0
    while match := _any_quantity().search(text, position):
        quantity = _quantity(match, text)
        position = quantity.stop if quantity else match.end()
        if quantity and all(quantity.values):
            yield quantity


def _quantity(match: re.Match[str], text: str) -> Quantity | None:
    start, stop = match.span()
    if match["p"]:
        return _probability(match, text)
    if match["lower"]:
        bounds = clean(match["lower"]), clean(match["upper"])
        confidence = float(match["confidence"]) if match["confidence"] else None
        return Quantity("interval", bounds, start, stop, is_named=bool(match["interval"]), confidence=confidence)
    if match["number"]:
        return _number(match, text)
    for kind, group in (("e", "evidence"), ("se", "error"), ("statistic", "test_statistic")):
        if match[group]:
            return Quantity(kind, (clean(match[group]),), start, stop)
    return None


def _probability(match: re.Match[str], text: str) -> Quantity:
    first = _bound(text[match.end("p") : match.start("probability")]) + clean(match["probability"])
    more, stop = _rest_of_list(text, match.end(), rf"(?:[<>=] ?)?(?=\d?\.\d){_PROBABILITY}")
    word_before = re.search(r"(?:[\w-]{1,30} ){0,2}$", text[max(match.start() - 62, 0) : match.start()])
    name = ((word_before[0] if word_before else "") + match["p"]).lower()
    is_raw = re.search(r"unadj|uncorr|nominal|\braw", name)
    corrected = bool(match["q"] and "adjusted" not in match["q"].lower()) or bool(re.search(_CORRECTED, name))
    is_adjusted = not is_raw and (match["q"] or re.search(r"adj|corrected|holm|bonf|fdr|fwe|bh\b", name))
    kind = "adjusted" if is_adjusted else "p"
    return Quantity(kind, (first, *more), match.start(), stop, corrected=bool(is_adjusted and corrected))


def _number(match: re.Match[str], text: str) -> Quantity:
    before = text[max(match.start() - 70, 0) : match.start()]
    named = _NAMED_JUST_BEFORE.search(before)
    measure = meanings.measure(named["name"]) if named else Measure.UNNAMED
    if named and measure and not _ends_in_a_measure(named["name"], named["link"]):
        measure = Measure.UNNAMED
    if not measure and re.search(r"\b(?:was|were|is|are) $", before):  # "the hazard ratio for death was 0.8"
        subject = re.search(
            r"\b((?:\w+ ){0,2}(?:ratio|difference|risk)s?) (?:for|of|in|between)\b[^()]*$", text[: match.start()]
        )
        measure = meanings.measure(subject[1]) if subject else measure
    if not measure or re.match(r" ?(?:% ?ci|days?|weeks?|months?|years?)\b", text[match.end() :], re.IGNORECASE):
        return Quantity("number", (clean(match[0]),), *match.span())
    more, stop = _rest_of_list(text, match.end(), rf"(?=[-\d]*\.\d){_NUMBER}")
    return Quantity("estimate", (clean(match[0]), *more), match.start(), stop, measure=measure)


def _ends_in_a_measure(name: str, link: str) -> bool:
    """True for "mean difference", false for "effect on week". A single letter needs its equals sign."""
    last = name.split()[-1]
    if len(last) == 1 and "=" not in link:
        return False
    return bool(meanings.measure(last)) or last.lower() in ("risk", "risks", "size")


def _rest_of_list(text: str, position: int, item: str) -> tuple[list[str], int]:
    """The further items of "0.84, 0.68 and 0.94", and where they stop. A list ends with "and" or "respectively"."""
    items: list[str] = []
    stop = position
    following = _pattern(rf"({_MORE})({item})(?![\d%]|\.\d| to | ?- ?\d)")
    while match := following.match(text, stop):
        items.append(_bound(match[2]) + clean(match[2].lstrip("<>= ")))
        stop = match.end()
        if "and" in match[1]:
            return items, stop
    if items and re.match(r"\)?,? respectively", text[stop : stop + 20]):
        return items, stop
    return [], position


def is_percent(text: str) -> bool:
    """Whether some words speak of per cents, other than a confidence level's."""
    without_level = re.sub(r"\d\d(?:\.\d+)? ?% ?(?:c\.?i|conf)", "", text.lower())
    return "%" in without_level or vocabulary.PERCENT.search(without_level) is not None
