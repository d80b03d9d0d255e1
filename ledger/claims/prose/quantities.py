"""The statistics in running text: `t(34) = 2.1, p = .04`, `HR 0.79 (95% CI 0.68 to 0.92)`, `q = .002 and .027`.

Every function here takes text that has been through `typography.plain`.
"""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ledger.claims import meanings, numerals, statistics, vocabulary
from ledger.claims.prose import notation
from ledger.claims.prose.clauses import Span, just_before
from ledger.model.claims import Measure, Statistic
from ledger.patterns import pattern

P_VALUES = ("p", "adjusted")
PROBABILITY_LIKE = pattern(r"(?<![\w.-])0?\.\d{2,}(?![\d%])")

# These say how many characters from a number its words are looked for.
_REACH_OF_A_SUBJECT = 200
_REACH_OF_A_NAME = 70
_REACH_OF_A_SYMBOL = 16
_REACH_BEFORE = 60
_REACH_AFTER = 40
_REACH_BEFORE_A_STATISTIC = 20
_REACH_AFTER_A_STATISTIC = 24

_RAW = pattern(r"unadj|uncorr|nominal|\braw")
_CORRECTED = pattern(r"holm|bonf|fdr|fwe|bh\b|hochberg|hommel|id[aá]k|multiplicity|corr(?:ected|\b)|\bq(?:'?s)?\b")
_FOR_A_NAME = pattern(r" for [^();=]{1,80}(?:,| and) ")
_RESPECTIVELY = pattern(r"\)?,? respectively")
_NOT_AFTER_DECIMALS = r"(?<![.]\d)(?<![.]\d\d)"  # a difference may well be 1.5 days
_TIME_OR_CONFIDENCE = pattern(rf"(?i) ?(?:% ?ci|{_NOT_AFTER_DECIMALS}(?: ?(?:days?|weeks?|months?|years?)))\b")


class Quantity(Struct, frozen=True):
    kind: str
    """One of a claim's quantities, or "interval". It is "estimate" only where a measure is named, and else "number"."""
    values: tuple[str, ...]
    """They are clean numbers. An interval has two, and a list has one for each item."""
    start: int
    stop: int
    is_named: bool = True
    """This is false of a bare range, which may be no confidence interval."""
    corrected: bool = False
    measure: Measure = Measure.UNNAMED
    confidence: float | None = None
    test: Statistic | None = None


def scan(text: str, *, with_errors: bool = False) -> Iterator[Quantity]:
    """Yield the quantities in order. With `with_errors`, a number after ± is a standard error."""
    position = 0
    last_p: Quantity | None = None
    while match := notation.ANY_QUANTITY.search(text, position):
        quantity = _quantity(match, text)
        position = quantity.stop if quantity else match.end()
        if not quantity or not all(quantity.values):
            continue
        if quantity.kind == "number":
            if with_errors and text.endswith(("±", "± "), 0, quantity.start):
                quantity = replace(quantity, kind="se")
            elif last_p and _is_another_p(last_p, quantity, text):
                quantity = replace(last_p, values=quantity.values, start=quantity.start, stop=quantity.stop)
        if quantity.kind in P_VALUES:
            last_p = quantity
        yield quantity


def clean(number: str) -> str:
    """Give the clean form of a number in running text, or "" if it has none."""
    text = re.sub(r"^0, ?", "0.", number).replace(" ", "")
    text = re.sub(r"(?<=\d)[*.](?=10[-^⁻])", "×", text)  # 2.10-5
    try:
        return numerals.clean(text, ".") or ""
    except numerals.BadCellError:
        return ""


def _is_another_p(last_p: Quantity, number: Quantity, text: str) -> bool:
    """This is true of the second number in "P values were .02 for pain and .30 for function"."""
    is_between_names = _FOR_A_NAME.fullmatch(text, last_p.stop, number.start) and text.startswith(" for ", number.stop)
    return bool(is_between_names and PROBABILITY_LIKE.fullmatch(number.values[0]))


def _quantity(match: re.Match[str], text: str) -> Quantity | None:
    if match["p"]:
        return _p_value(match, text)
    if match["lower"]:
        return _interval(match)
    if match["number"]:
        return _number(match, text)
    if match["statistic"]:
        return _statistic(match, text)
    if match["bayes"]:
        return _bayes_factor(match, text)
    for kind in ("e", "se"):
        if match[kind]:
            return Quantity(kind, (clean(match[kind]),), *match.span())
    return None


def _bounded(relation: str, number: str) -> str:
    """Clean a number, with the < or > that the words before it stand for."""
    value = clean(number)
    if value in ("", "ns"):  # which nothing can be above or below
        return value
    if re.search("<|less|smaller|below", relation):
        return "<" + value
    if re.search(">|greater|above", relation):
        return ">" + value
    return value


def _p_value(match: re.Match[str], text: str) -> Quantity:
    relation = text[match.end("p_name") : match.start("p")]
    since_punctuation = re.split(r"[^\w -]", just_before(text, match.start(), _REACH_BEFORE))[-1]
    name = " ".join([*since_punctuation.split()[-2:], match["p_name"]])  # Holm adjusted p
    return _p_values(name, _bounded(relation, match["p"]), match.span(), text)


def _p_values(name: str, first: str, span: Span, text: str) -> Quantity:
    """Read a p-value, and any that are listed after it. Their name says whether they are raw or adjusted."""
    start, stop = span
    further, stop = _rest_of_list(text, stop, notation.NEXT_PROBABILITY)
    values = (first, *further)
    name = name.lower()
    if _RAW.search(name):
        return Quantity("p", values, start, stop)
    if _CORRECTED.search(name):
        return Quantity("adjusted", values, start, stop, corrected=True)
    kind = "adjusted" if "adj" in name else "p"
    return Quantity(kind, values, start, stop)


def _interval(match: re.Match[str]) -> Quantity:
    bounds = (clean(match["lower"]), clean(match["upper"]))
    confidence = float(match["confidence"]) if match["confidence"] else None
    return Quantity("interval", bounds, *match.span(), is_named=bool(match["interval_name"]), confidence=confidence)


def _statistic(match: re.Match[str], text: str) -> Quantity | None:
    value = clean(match["statistic"])
    if not value:
        return None
    if match["relation"] != "=":
        if match["symbol"][0].lower() in "uwh":  # beside < or >, these letters more likely stand for something else
            return None
        value = match["relation"] + value
    start, stop = match.span()
    before = just_before(text, start, _REACH_BEFORE_A_STATISTIC)
    after = text[stop : stop + _REACH_AFTER_A_STATISTIC]
    test = statistics.in_text(match["symbol"], match["degrees"], value, before, after)
    return Quantity("statistic", (value,), start, stop, test=test)


def _bayes_factor(match: re.Match[str], text: str) -> Quantity:
    relation = text[match.end("bayes_name") : match.start("bayes")]
    value = _bounded(relation, match["bayes"])
    if text.lower().endswith(("log ", "ln ", "log(", "ln("), 0, match.start()):
        return Quantity("log_bf10", (value,), *match.span())
    kind = "bf01" if _is_for_the_null(match, value, text) else "bf10"
    return Quantity(kind, (value,), *match.span())


def _is_for_the_null(bayes_factor: re.Match[str], value: str, text: str) -> bool:
    """A bare "BF" is for the effect, unless it is large and the words beside it support the null."""
    if subscript := re.search(r"[-+01₊₋₀₁]", bayes_factor["bayes_name"]):
        return subscript[0] in "0₀"
    beside = text[max(bayes_factor.start() - _REACH_BEFORE, 0) : bayes_factor.end() + _REACH_AFTER]
    is_small = value.startswith(("<", "0.", "."))
    return not is_small and vocabulary.NULL_SUPPORTED.search(beside.lower()) is not None


def _number(match: re.Match[str], text: str) -> Quantity:
    """A number is bare unless a measure is named just before it, or is the subject of its sentence."""
    start, stop = match.span()
    value = clean(match[0])
    before = just_before(text, start, _REACH_OF_A_SUBJECT)
    follows_a_verb = before.endswith((" was ", " were ", " is ", " are "))
    subject = notation.SUBJECT_BEFORE.search(before) if follows_a_verb else None
    if subject and subject["p_name"] and notation.PROBABILITY.fullmatch(match[0]):
        return _p_values(subject["name"], value, match.span(), text)

    correlation = notation.CORRELATION_BEFORE.search(before[-_REACH_OF_A_SYMBOL:])
    if correlation and value:
        test = statistics.in_text("r", correlation["degrees"] or "", value, after=text[stop : stop + _REACH_AFTER])
        return replace(_estimates(Measure.ESTIMATE, value, match.span(), text), test=test)

    measure = _measure_at_end(before[-_REACH_OF_A_NAME:])
    if not measure and subject and not subject["p_name"]:
        measure = meanings.measure(subject["name"])
    if not measure or _TIME_OR_CONFIDENCE.match(text, stop):
        return Quantity("number", (value,), start, stop)
    return _estimates(measure, value, match.span(), text)


def _measure_at_end(text: str) -> Measure:
    """Find the measure in "mean difference = ". There is none in "effect on week ", which ends in another word."""
    named = notation.NAME_BEFORE.search(text)
    if not named:
        return Measure.UNNAMED
    last_word = named["name"].split()[-1]
    if len(last_word) == 1 and "=" not in named["link"]:  # a single letter needs its equals sign
        return Measure.UNNAMED
    if meanings.measure(last_word) or last_word.lower() in ("risk", "risks", "size"):
        return meanings.measure(named["name"])
    return Measure.UNNAMED


def _estimates(measure: Measure, first: str, span: Span, text: str) -> Quantity:
    start, stop = span
    further, stop = _rest_of_list(text, stop, notation.NEXT_ESTIMATE)
    return Quantity("estimate", (first, *further), start, stop, measure=measure)


def _rest_of_list(text: str, position: int, next_item: re.Pattern[str]) -> tuple[list[str], int]:
    """Give the further items of "0.84, 0.68 and 0.94", and where they stop. A list needs "and" or "respectively"."""
    items: list[str] = []
    stop = position
    while match := next_item.match(text, stop):
        item = match["item"]
        items.append(_bounded(item, item.lstrip("<>= ")))
        stop = match.end()
        if "and" in match["joint"]:
            return items, stop
    if items and _RESPECTIVELY.match(text, stop):
        return items, stop
    return [], position
