"""The statistics in running text: `t(34) = 2.1, p = .04`, `HR 0.79 (95% CI 0.68 to 0.92)`, `q = .002 and .027`.

Every function here takes text that has been through `meanings.plain`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from ledger.claims import cells, meanings, statistics, vocabulary
from ledger.model.claims import Measure, Statistic
from ledger.patterns import pattern

_DIGITS = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,5}(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)"  # 1,234.5
_POWER = (  # e-5, × 10⁻⁵, × 10⁵
    r"(?:e[-+]?\d{1,4}| ?[×x*.] ?10(?:\^?[({]?-\d{1,3}[)}]?|⁻[⁰¹²³⁴-⁹]{1,3})| ?[×x] ?10(?:\^\d{1,3}|[⁰¹²³⁴-⁹]{1,3}))"
)
_NUMBER = rf"(?:[-+] ?)?{_DIGITS}{_POWER}?"
_A_FRACTION = rf"(?=[-\d]*\.\d){_NUMBER}"
_PROBABILITY = rf"(?:\d(?:\.\d+)?{_POWER}|10⁻[⁰¹²³⁴-⁹]{{1,3}}|[01]?\.\d+|0[.,] ?\d+|[01](?![\d%]|[,:]\d)|n\.?s\b)"
_RELATION = r"(?:[<>] ?=?|= ?[<>]?|(?:less|greater|smaller) than |below |above )"
_IS = r"(?: ?: ?| (?:of|was|were|is|are|being)(?: all| both)? )"

_P_NAME = r"(?:p'?s?(?:[- ]?val(?:ue)?s?)?)"  # p, ps, P value
_P_KIND = r"(?:[-_ ]?\(?(?:adj|corr|holm|bonf|fdr|fwe|bh|unadj|uncorr|trend|int|two|one|log|perm|boot)[\w.-]{0,14}\)?)"
_P_FOR = r"(?: for(?: [\w-]{1,16}){1,3}?)"  # P for interaction
_Q_NAME = r"(?:q'?s?(?:[- ]?values?)?|fdr|(?:adjusted|corrected) (?:one|value)s?)"
_STATISTIC_NAME = rf"(?:{statistics.NAME}|[fuwh]|wald)"
_CONFIDENCE = r"(?:(?P<confidence>\d\d(?:\.\d{1,3})?) ?(?:%|per ?cent)[ -]?)?"
_INTERVAL_NAME = r"(?:c\.?i\.?s?|cri|(?:confidence|credible) (?:interval|limit)s?(?: ?[(\[]ci[)\]])?)"
_UNIT = r"(?: ?%| [^\W\d]{1,6}(?= to ))?"
_BEFORE_A_BARE_RANGE = r"(?<=[(\[])|(?<=[,;] )(?=\S{1,20} to |[\d.]{1,9}-\.?\d)"  # (0.2, 0.5); 0.3, 0.2 to 0.5
_RANGE = rf"(?P<lower>{_NUMBER}){_UNIT} ?(?:to|and|[,;~-]) ?(?P<upper>{_NUMBER})"

_QUANTITY = rf"""(?<![\w./])(?:
    (?P<p>{_P_NAME}(?:{_P_KIND}|{_P_FOR})?|{_Q_NAME})
        (?:{_IS}(?:{_RELATION})?|[ ]?{_RELATION})[ ]?(?P<probability>{_PROBABILITY})
    |(?P<e>e(?:-values?)?)(?:{_IS}|[ ]?=[ ]?)(?P<evidence>{_NUMBER})
    |(?P<bayes>(?:bf|bayes[ ]factor)(?:[ _]?[({{]?(?:10|01|₁₀|₀₁|[-+₊₋][0₀]|[0₀][-+₊₋])[)}}]?)?)
        (?:{_IS}(?:{_RELATION})?|[ ]?{_RELATION})[ ]?(?P<factor>{_NUMBER})
    |(?P<se>s\.?e\.?m?|standard[ ]error)(?:{_IS}|[ ]?[=,]?[ ]?)(?P<error>{_NUMBER})
    |(?P<statistic>{_STATISTIC_NAME})(?:[- ](?:stat(?:istic)?|value|ratio))?
        (?P<degrees>{statistics.DEGREES})[ ]?(?P<relation>[=<>])[ ]?
        (?P<test_statistic>{_NUMBER})
    |(?P<other>(?:n|df|sd|m|iqr|range)[ ]?[=:][ ]?{_NUMBER})
    |(?:(?P<interval>{_CONFIDENCE}{_INTERVAL_NAME})(?:{_IS}|[ ,=]{{0,3}})(?:from[ ])?[(\[]?|{_BEFORE_A_BARE_RANGE})
        {_RANGE}(?(interval)|(?=[ ]?%?[)\];,]))
    |(?P<number>{_NUMBER})(?![\w/]|\.\d|-[^\W\d])
)"""
# Spaces inside the named parts are meant, and those of the layout are not.
_ANY_QUANTITY = pattern(re.sub(r"\n *", "", _QUANTITY), re.IGNORECASE)
_A_PROBABILITY = pattern(_PROBABILITY, re.IGNORECASE)
_MORE = r"(?:,? and |, |; (?=\S+, respectively))"
_CORRECTED = r"holm|bonf|fdr|fwe|bh\b|hochberg|hommel|id[aá]k|multiplicity|corr(?:ected|\b)|\bq(?:'?s)?\b"
PROBABILITY_LIKE = pattern(r"(?<![\w.-])0?\.\d{2,}(?![\d%])")
_FOR_A_NAME = pattern(r" for [^();=]{1,80}(?:,| and) ")
_CORRELATION = pattern(r"(?<![\w²])(?:rs?|ρ|rho) ?(\([\d,]{1,9}\))? ?= ?$")
_LONGEST_SUBJECT = 200  # characters
_SUBJECT = pattern(  # "the hazard ratio for death was", "adjusted P values for A and B were"
    r"(?i)\b(?P<name>(?:[\w-]{1,20} ){0,2}"
    r"(?:ratios?|differences?|risks?|effects?|estimates?|coefficients?|(?P<p>[pq][- ]values?)))"
    r" (?:for|of|in|on|between)\b(?:[^();=]|\([^()=]{1,20}\))*$"
)
_A_TIME_OR_A_LEVEL = pattern(r"(?i) ?(?:% ?ci|(?<![.]\d)(?<![.]\d\d)(?: ?(?:days?|weeks?|months?|years?)))\b")
_NAMED_JUST_BEFORE = pattern(
    r"(?<!\w)(?P<name>(?:[^\W\d][\w'²-]{0,16}+ ){0,2}[^\W\d][\w'²-]{0,16})(?: ?[(\[]\w{1,9}[)\]])?(?: in \w{1,9})?"
    r"(?P<link> ?[=:,] ?| (?:of|was|were|is|are) | )$"
)


class Quantity(Struct, frozen=True):
    kind: str
    """One of a claim's quantities, or interval. It is an estimate only where a measure is named, and else a number."""
    values: tuple[str, ...]
    """Clean. An interval has two, and a list has one for each item."""
    start: int
    stop: int
    is_named: bool = True
    """False for a bare range, which may be no confidence interval."""
    corrected: bool = False
    measure: Measure = Measure.UNNAMED
    confidence: float | None = None
    test: Statistic | None = None


def clean(number: str) -> str:
    """In the form of `model.numbers`."""
    joined = re.sub(r"^0, ?", "0.", number).replace(" ", "")
    joined = re.sub(r"(?<=\d)[*.](?=10[-^⁻])", "×", joined)
    try:
        return cells.clean(joined, ".") or ""
    except cells.BadCellError:
        return ""


def _bound(words: str) -> str:
    if re.search("<|less|smaller|below", words):
        return "<"
    return ">" if re.search(">|greater|above", words) else ""


def scan(text: str, *, with_errors: bool = False) -> Iterator[Quantity]:
    """With `with_errors`, a number after ± is a standard error."""
    position = 0
    last: Quantity | None = None
    while match := _ANY_QUANTITY.search(text, position):
        quantity = _quantity(match, text)
        position = quantity.stop if quantity else match.end()
        if not quantity or not all(quantity.values):
            continue
        if quantity.kind == "number" and with_errors and text.endswith(("±", "± "), 0, quantity.start):
            quantity = replace(quantity, kind="se")
        elif quantity.kind == "number" and last and _is_of_the_same_kind(last, quantity, text):
            quantity = replace(last, values=quantity.values, start=quantity.start, stop=quantity.stop)
        last = quantity if quantity.kind in ("p", "adjusted") else last
        yield quantity


def _is_of_the_same_kind(last: Quantity, number: Quantity, text: str) -> bool:
    """As in "P values were .02 for pain and .30 for function"."""
    is_between_names = _FOR_A_NAME.fullmatch(text, last.stop, number.start) and text.startswith(" for ", number.stop)
    return bool(is_between_names and PROBABILITY_LIKE.fullmatch(number.values[0]))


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
    if match["statistic"]:
        return _statistic(match, text)
    if match["bayes"]:
        return _bayes_factor(match, text)
    for kind, group in (("e", "evidence"), ("se", "error")):
        if match[group]:
            return Quantity(kind, (clean(match[group]),), start, stop)
    return None


def _bayes_factor(match: re.Match[str], text: str) -> Quantity:
    """One with no subscript is for the effect, unless the words beside it say that it is for the null."""
    subscript = re.search(r"[-+01₊₋₀₁]", match["bayes"])
    beside = text[max(match.start() - 60, 0) : match.end() + 40].lower()
    value = _bound(text[match.end("bayes") : match.start("factor")]) + clean(match["factor"])
    is_inverted = not subscript and vocabulary.NULL_SUPPORTED.search(beside) and not re.match(r"<|0?\.", value)
    is_for_the_null = subscript[0] in "0₀" if subscript else is_inverted
    is_logged = text.lower().endswith(("log ", "ln ", "log(", "ln("), 0, match.start())
    return Quantity("log_bf10" if is_logged else "bf01" if is_for_the_null else "bf10", (value,), *match.span())


def _statistic(match: re.Match[str], text: str) -> Quantity | None:
    start, stop = match.span()
    number = clean(match["test_statistic"])
    is_a_bound = match["relation"] != "="
    if not number or (is_a_bound and match["statistic"][0].lower() in "uwh"):
        return None
    value = match["relation"] + number if is_a_bound else number
    around = text[max(start - 20, 0) : start], text[stop : stop + 24]
    test = statistics.in_text(match["statistic"], match["degrees"], value, *around)
    return Quantity("statistic", (value,), start, stop, test=test)


def _probability(match: re.Match[str], text: str) -> Quantity:
    first = _bound(text[match.end("p") : match.start("probability")]) + clean(match["probability"])
    words_before = re.split(r"[^\w -]", text[max(match.start() - 60, 0) : match.start()])[-1].split()[-2:]
    return _probabilities(" ".join([*words_before, match["p"]]), first, match.span(), text)


def _probabilities(name: str, first: str, span: tuple[int, int], text: str) -> Quantity:
    """A p-value, or a list of them, that is raw or adjusted by its name."""
    more, stop = _rest_of_list(text, span[1], rf"(?:[<>=] ?)?(?=\d?\.\d){_PROBABILITY}")
    name = name.lower()
    is_raw = re.search(r"unadj|uncorr|nominal|\braw", name)
    corrected = not is_raw and re.search(_CORRECTED, name) is not None
    is_adjusted = corrected or (not is_raw and "adj" in name)
    return Quantity("adjusted" if is_adjusted else "p", (first, *more), span[0], stop, corrected=corrected)


def _number(match: re.Match[str], text: str) -> Quantity:
    """A number is bare unless a measure is named just before it, or is the subject of its sentence."""
    before = text[max(match.start() - _LONGEST_SUBJECT, 0) : match.start()]
    subject = _SUBJECT.search(before) if before.endswith((" was ", " were ", " is ", " are ")) else None
    if subject and subject["p"] and _A_PROBABILITY.fullmatch(match[0]):
        return _probabilities(subject["name"], clean(match[0]), match.span(), text)
    if (correlation := _CORRELATION.search(before[-16:])) and (r := clean(match[0])):
        test = statistics.in_text("r", correlation[1] or "", r, after=text[match.end() : match.end() + 40])
        more, stop = _rest_of_list(text, match.end(), _A_FRACTION)
        return Quantity("estimate", (r, *more), match.start(), stop, measure=Measure.ESTIMATE, test=test)
    named = _NAMED_JUST_BEFORE.search(before[-70:])
    measure = Measure.UNNAMED
    if named and _ends_in_a_measure(named["name"], named["link"]):
        measure = meanings.measure(named["name"])
    if subject and not measure and not subject["p"]:
        measure = meanings.measure(subject["name"])
    if not measure or _A_TIME_OR_A_LEVEL.match(text, match.end()):
        return Quantity("number", (clean(match[0]),), *match.span())
    more, stop = _rest_of_list(text, match.end(), _A_FRACTION)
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
    following = re.compile(rf"({_MORE})({item})(?![\d%]|\.\d| to | ?- ?\d)", re.IGNORECASE)
    while match := following.match(text, stop):
        items.append(_bound(match[2]) + clean(match[2].lstrip("<>= ")))
        stop = match.end()
        if "and" in match[1]:
            return items, stop
    if items and re.match(r"\)?,? respectively", text[stop : stop + 20]):
        return items, stop
    return [], position


@lru_cache(maxsize=256)
def is_percent(text: str) -> bool:
    """Whether some words speak of per cents, other than a confidence level's."""
    without_level = re.sub(r"\d\d(?:\.\d+)? ?% ?(?:c\.?i|conf)", "", text.lower())
    return "%" in without_level or vocabulary.PERCENT.search(without_level) is not None
