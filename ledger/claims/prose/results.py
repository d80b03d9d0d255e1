"""The quantities of a sentence or a cell, gathered into results: a p-value goes with its statistic and estimate."""

import re
from collections.abc import Iterable

from msgspec import Struct, field
from msgspec.structs import replace

from ledger.claims import stemming
from ledger.claims.prose import quantities
from ledger.claims.prose.quantities import Quantity
from ledger.model.claims import Claim, Measure
from ledger.patterns import pattern

_ADJACENT = 5  # words between an estimate and the interval or standard error that is surely its own
_IS_OF_THE_SAME = pattern(
    r"(?i)^\W*(?:\w+ ){0,6}(?:after|with\w*|surviv\w+) (?:\S+ ){0,2}(?:correction|adjustment)\W*\w*\W*$"
)
_ONLY_PUNCTUATION = pattern(r"[,; (]*")
_WORDS_OR_A_BREAK = pattern(r"[a-z]{4}|\b(?:and|but|or|all)\b|\)[^()]*\(")
_WHICH_GIVES = pattern(r"(?:which )?(?:correspond\w+ to|giv(?:es|ing)|yield\w+|with)(?: an?)? $")
_A_P_FOLLOWS = pattern(r"(?i)[,;] ?(?:df ?= ?[\d., ]{1,12}[,;] ?)?ps? ?[=<>]")
_NOT_AN_EFFECT_BEFORE = pattern(r"(?i)(?:\b(?:day|week|month|year|table|figure|fig\.|vs\.?|versus|to|sd)|±) ?$")
_NOT_AN_EFFECT_AFTER = pattern(r"(?i)%? ?(?:(?:months?|years?|weeks?)\b|vs\b|versus)")


class ProseResult(Struct):
    start: int
    stop: int
    claim: Claim = field(default_factory=Claim)
    is_listed: bool = False
    """It is one item of a list of numbers, so the words beside it are not its own."""
    has_bare_estimate: bool = False
    test_stop: int = 0

    def holds(self, kind: str) -> bool:
        if kind == "estimate" and self.has_bare_estimate and "lower" not in self.claim.printed:
            return False  # a named estimate may take its place
        return ("lower" if kind == "interval" else kind) in self.claim.printed


def gather(text: str, scanned: Iterable[Quantity]) -> list[ProseResult]:
    results: list[ProseResult] = []
    bare_numbers: list[Quantity] = []
    for quantity in scanned:
        if quantity.kind == "number":
            bare_numbers.append(quantity)
            continue
        if quantity.kind != "interval" and len(quantity.values) > 1:
            _add_list(results, quantity)
        else:
            _add(results, quantity, bare_numbers, text)
        bare_numbers = []
    return results


def _add_list(results: list[ProseResult], quantity: Quantity) -> None:
    """A list completes as many results before it, if they lack its kind, and otherwise starts new ones."""
    size = len(quantity.values)
    if len(results) < size or any(result.holds(quantity.kind) for result in results[-size:]):
        results += [ProseResult(quantity.start, quantity.stop, is_listed=True) for _ in range(size)]
    for result, value in zip(results[-size:], quantity.values, strict=True):
        _put(result, quantity, value)


def _add(results: list[ProseResult], quantity: Quantity, bare_numbers: list[Quantity], text: str) -> None:
    if _completes_a_list(results, quantity, text):
        return
    if not results or not _continues(results[-1], quantity, text):
        is_next_in_a_list = bool(results and quantity.test) and _ends_a_list_of_tests(results[-1], quantity, text)
        if is_next_in_a_list:
            results[-1].is_listed = True
        results.append(ProseResult(quantity.start, quantity.stop, is_listed=is_next_in_a_list))
    result = results[-1]
    _add_test(result, quantity, text)
    result.stop = quantity.stop
    _put(result, quantity, quantity.values[0])
    if quantity.kind == "interval":
        follows_a_sure_one = any(other.holds("interval") and not other.claim.guessed for other in results[:-1])
        is_named = quantity.is_named or follows_a_sure_one
        result.claim.guessed = not is_named and (result.has_bare_estimate or not result.holds("estimate"))
    if "estimate" not in result.claim.printed:
        _adopt_estimate(result, quantity, bare_numbers, text)


def _ends_a_list_of_tests(last: ProseResult, quantity: Quantity, text: str) -> bool:
    """As in "t(39) = 2.9 and t(39) = 0.8, p = .006 and p = .43, respectively"."""
    is_bare = last.claim.printed.keys() == {"statistic"} and text[last.stop : quantity.start] in (
        ", ",
        " and ",
        ", and ",
    )
    return is_bare and "respectively" in text[quantity.stop :]


def _add_test(result: ProseResult, quantity: Quantity, text: str) -> None:
    """A statistic is surely that of a p-value if only numbers and symbols stand between them."""
    claim = result.claim
    has_p = result.holds("p") or result.holds("adjusted")
    if quantity.test and not (has_p and (claim.test or quantity.kind == "estimate")):
        is_sure = not has_p or _ONLY_PUNCTUATION.fullmatch(text, result.stop, quantity.start)
        claim.test = quantity.test if is_sure else replace(quantity.test, is_sure=False)
        result.test_stop = quantity.stop
    elif claim.test and quantity.kind in ("p", "adjusted") and not has_p:
        is_apart = _WORDS_OR_A_BREAK.search(_WHICH_GIVES.sub("", text[result.test_stop : quantity.start]))
        claim.test = replace(claim.test, is_sure=claim.test.is_sure and not is_apart)


def _completes_a_list(results: list[ProseResult], quantity: Quantity, text: str) -> bool:
    """Gives a p to the first listed result that lacks one, as in "0.4 and 0.1 (p = .01 and p = .3)"; or to all."""
    waiting = [result for result in results if result.is_listed and not result.holds(quantity.kind)]
    if not waiting or not results[-1].is_listed or quantity.kind not in ("p", "adjusted"):
        return False
    if stemming.names_something(text[results[-1].stop : quantity.start]):
        return False
    around = text[quantity.start - 6 : quantity.stop + 8]
    is_shared = quantity.values[0][0] in "<>" and re.search(r"(?i)\b(?:all|both|ps)\b", around)
    for result in waiting if is_shared else waiting[:1]:
        _put(result, quantity, quantity.values[0])
    return True


def _continues(result: ProseResult, quantity: Quantity, text: str) -> bool:
    if result.holds(quantity.kind) or result.is_listed:
        return False
    if quantity.test and result.holds("p") and _A_P_FOLLOWS.match(text, quantity.stop):
        return False
    gap = text[result.stop : quantity.start]
    named = len(stemming.read(gap).telling)
    if quantity.kind == "adjusted" and result.holds("p") and _IS_OF_THE_SAME.search(gap):
        return True
    has_left = re.search(r"[)\]]|\b(?:and|but|whereas|while|nor|or)\b", gap) is not None
    if has_left and quantity.kind not in ("p", "adjusted") and result.holds("p"):
        return False
    return named < (1 if has_left else 3)


def _put(result: ProseResult, quantity: Quantity, value: str) -> None:
    claim = result.claim
    if quantity.kind == "interval":
        claim.printed["lower"], claim.printed["upper"] = quantity.values
        claim.confidence = quantity.confidence
        return
    claim.printed[quantity.kind] = value
    claim.corrected |= quantity.corrected
    if quantity.kind == "estimate":
        is_beside_a_test = "statistic" in claim.printed and "p" in claim.printed  # t = 2.1, p = .04, r = .2
        is_an_effect_size = is_beside_a_test and quantity.measure == Measure.ESTIMATE
        claim.measure = Measure.STANDARDISED if is_an_effect_size else quantity.measure
        claim.guessed = result.has_bare_estimate = False


def _adopt_estimate(result: ProseResult, quantity: Quantity, bare_numbers: list[Quantity], text: str) -> None:
    """Takes "0.21" from "rose by 0.21 (95% CI…)". Only a number that is hard by an interval or error is sure."""
    claim = result.claim
    candidates = [number for number in bare_numbers if _may_be_an_effect(number, text)]
    if quantity.kind == "interval":
        candidates = [number for number in candidates if _lies_within(number.values[0], quantity.values)]
    elif quantity.kind != "se":
        candidates = [
            number for number in candidates if "." in number.values[0] and not text.startswith((" ±", "±"), number.stop)
        ]
    if not candidates:
        return
    number = candidates[-1]
    is_adjacent = len(text[number.stop : quantity.start].split()) <= _ADJACENT
    is_sure = quantity.kind in ("interval", "se") and (is_adjacent or text.endswith("by ", 0, number.start))
    if quantity.kind == "interval" and not is_sure and not claim.guessed:
        return  # a doubtful estimate would cast doubt on a sure interval
    claim.printed["estimate"] = number.values[0]
    claim.guessed |= not is_sure
    result.has_bare_estimate = True


def _may_be_an_effect(number: Quantity, text: str) -> bool:
    before = text[max(number.start - 12, 0) : number.start]
    return not _NOT_AN_EFFECT_BEFORE.search(before) and not _NOT_AN_EFFECT_AFTER.match(text, number.stop)


def _lies_within(number: str, bounds: tuple[str, ...]) -> bool:
    low, high = sorted(map(float, bounds))
    return low <= float(number) <= high or low <= -float(number) <= high


def in_text(text: str) -> list[ProseResult]:
    return gather(text, quantities.scan(text))
