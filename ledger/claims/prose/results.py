"""The quantities of a sentence or a cell, gathered into results: a p-value goes with its statistic and estimate."""

from collections.abc import Iterable

from msgspec import Struct, field
from msgspec.structs import replace

from ledger.claims import stemming
from ledger.claims.prose import quantities
from ledger.claims.prose.clauses import just_before
from ledger.claims.prose.quantities import P_VALUES, Quantity
from ledger.frames import numbers
from ledger.model.claims import Claim, Measure
from ledger.patterns import pattern

_ADJACENT = 5  # words between an estimate and the interval or standard error that is surely its own
_MOST_NAMING_WORDS = 2  # between two quantities of one result

# These match what stands between two quantities.
_AFTER_CORRECTION = pattern(  # and remained so after Holm's correction (
    r"(?i)^\W*(?:\w+ ){0,6}(?:after|with\w*|surviv\w+) (?:\S+ ){0,2}(?:correction|adjustment)\W*\w*\W*$"
)
_ONLY_PUNCTUATION = pattern(r"[,; (]*")
_WORDS_OR_A_BREAK = pattern(r"[a-z]{4}|\b(?:and|but|or|all)\b|\)[^()]*\(")
_WHICH_GIVES = pattern(r"(?:which )?(?:correspond\w+ to|giv(?:es|ing)|yield\w+|with)(?: an?)? $")
_CLOSES_A_PHRASE = pattern(r"[)\]]|\b(?:and|but|whereas|while|nor|or)\b")

# These match what stands beside one.
_A_P_FOLLOWS = pattern(r"(?i)[,;] ?(?:df ?= ?[\d., ]{1,12}[,;] ?)?ps? ?[=<>]")
_OF_SEVERAL = pattern(r"(?i)\b(?:all|both|ps)\b")
_NOT_AN_EFFECT_BEFORE = pattern(r"(?i)(?:\b(?:day|week|month|year|table|figure|fig\.|vs\.?|versus|to|sd)|±) ?$")
_NOT_AN_EFFECT_AFTER = pattern(r"(?i)%? ?(?:(?:months?|years?|weeks?)\b|vs\b|versus)")
_REACH_BEFORE_A_NUMBER = 12  # characters


class ProseResult(Struct):
    start: int
    stop: int
    claim: Claim = field(default_factory=Claim)
    is_listed: bool = False
    """It is one item of a list of numbers, so the words beside it are not its own."""
    has_bare_estimate: bool = False
    """Its estimate is a number that no measure names."""
    test_stop: int = 0
    """Where its test statistic ends."""

    def holds(self, kind: str) -> bool:
        printed = self.claim.printed
        if kind == "interval":
            return "lower" in printed
        if kind == "estimate" and self.has_bare_estimate and "lower" not in printed:
            return False  # a named estimate may take its place
        return kind in printed


def gather(text: str, scanned: Iterable[Quantity]) -> list[ProseResult]:
    results: list[ProseResult] = []
    bare_numbers: list[Quantity] = []  # since the last quantity of another kind
    for quantity in scanned:
        if quantity.kind == "number":
            bare_numbers.append(quantity)
            continue
        if quantity.kind != "interval" and len(quantity.values) > 1:
            _add_list(results, quantity)
        elif listed := _listed_results_for(quantity, results, text):
            for result in listed:
                _put(result, quantity, quantity.values[0])
        else:
            if not results or not _continues(results[-1], quantity, text):
                _start_result(results, quantity, text)
            _extend_last(results, quantity, bare_numbers, text)
        bare_numbers = []
    return results


def in_text(text: str) -> list[ProseResult]:
    return gather(text, quantities.scan(text))


def _add_list(results: list[ProseResult], quantity: Quantity) -> None:
    """A list completes as many results before it, if they lack its kind, and otherwise starts new ones."""
    size = len(quantity.values)
    if len(results) < size or any(result.holds(quantity.kind) for result in results[-size:]):
        results += [ProseResult(quantity.start, quantity.stop, is_listed=True) for _ in range(size)]
    for result, value in zip(results[-size:], quantity.values, strict=True):
        _put(result, quantity, value)


def _listed_results_for(quantity: Quantity, results: list[ProseResult], text: str) -> list[ProseResult]:
    """Find the items of a list that a p-value is of.

    In "0.4 and 0.1 (p = .01 and p = .3)" it is of the first that lacks one. In "(both p < .01)" it is of them all.
    """
    if quantity.kind not in P_VALUES or not results or not results[-1].is_listed:
        return []
    if stemming.names_something(text[results[-1].stop : quantity.start]):
        return []
    waiting = [result for result in results if result.is_listed and not result.holds(quantity.kind)]
    around = text[quantity.start - len("(both ") : quantity.stop + len(" for all")]
    is_shared = numbers.is_bound(quantity.values[0]) and _OF_SEVERAL.search(around)
    return waiting if is_shared else waiting[:1]


def _continues(result: ProseResult, quantity: Quantity, text: str) -> bool:
    if result.holds(quantity.kind) or result.is_listed:
        return False
    between = text[result.stop : quantity.start]
    has_moved_on = _CLOSES_A_PHRASE.search(between)
    if result.holds("p"):
        if quantity.test and _A_P_FOLLOWS.match(text, quantity.stop):
            return False
        if quantity.kind == "adjusted" and _AFTER_CORRECTION.search(between):
            return True
        if has_moved_on and quantity.kind not in P_VALUES:
            return False
    naming_words = stemming.read(between).telling
    if has_moved_on:
        return not naming_words
    return len(naming_words) <= _MOST_NAMING_WORDS


def _start_result(results: list[ProseResult], quantity: Quantity, text: str) -> None:
    is_listed = bool(results) and _is_next_test_in_a_list(results[-1], quantity, text)
    if is_listed:
        results[-1].is_listed = True
    results.append(ProseResult(quantity.start, quantity.stop, is_listed=is_listed))


def _is_next_test_in_a_list(last: ProseResult, quantity: Quantity, text: str) -> bool:
    """This is true of the second t in "t(39) = 2.9 and t(39) = 0.8, p = .006 and p = .43, respectively"."""
    if not quantity.test or last.claim.printed.keys() != {"statistic"}:
        return False
    between = text[last.stop : quantity.start]
    return between in (", ", " and ", ", and ") and "respectively" in text[quantity.stop :]


def _extend_last(results: list[ProseResult], quantity: Quantity, bare_numbers: list[Quantity], text: str) -> None:
    *earlier, result = results
    _add_test(result, quantity, text)
    result.stop = quantity.stop
    _put(result, quantity, quantity.values[0])
    if quantity.kind == "interval":
        # A sentence names its first confidence interval, and often leaves the rest bare.
        follows_a_sure_one = any(other.holds("interval") and not other.claim.guessed for other in earlier)
        has_named_estimate = result.holds("estimate") and not result.has_bare_estimate
        result.claim.guessed = not (quantity.is_named or follows_a_sure_one or has_named_estimate)
    if "estimate" not in result.claim.printed:
        _adopt_estimate(result, quantity, bare_numbers, text)


def _add_test(result: ProseResult, quantity: Quantity, text: str) -> None:
    """A statistic is surely that of a p-value if only numbers and symbols stand between them."""
    claim = result.claim
    has_p = result.holds("p") or result.holds("adjusted")
    is_an_afterthought = has_p and (claim.test or quantity.kind == "estimate")  # the r of "p = .04, r = .2"
    if quantity.test and not is_an_afterthought:
        is_apart = has_p and not _ONLY_PUNCTUATION.fullmatch(text, result.stop, quantity.start)
        claim.test = replace(quantity.test, is_sure=False) if is_apart else quantity.test
        result.test_stop = quantity.stop
    elif claim.test and quantity.kind in P_VALUES and not has_p:
        between = _WHICH_GIVES.sub("", text[result.test_stop : quantity.start])
        if _WORDS_OR_A_BREAK.search(between):
            claim.test = replace(claim.test, is_sure=False)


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
        claim.guessed = False
        result.has_bare_estimate = False


def _adopt_estimate(result: ProseResult, quantity: Quantity, bare_numbers: list[Quantity], text: str) -> None:
    """Take "0.21" from "rose by 0.21 (95% CI…)". Only a number that is hard by an interval or an error is sure."""
    candidates = [number for number in bare_numbers if _may_be_its_estimate(number, quantity, text)]
    if not candidates:
        return
    number = candidates[-1]
    is_adjacent = len(text[number.stop : quantity.start].split()) <= _ADJACENT
    follows_by = text.endswith("by ", 0, number.start)
    is_sure = quantity.kind in ("interval", "se") and (is_adjacent or follows_by)
    claim = result.claim
    if quantity.kind == "interval" and not is_sure and not claim.guessed:
        return  # a doubtful estimate would cast doubt on a sure interval
    claim.printed["estimate"] = number.values[0]
    claim.guessed |= not is_sure
    result.has_bare_estimate = True


def _may_be_its_estimate(number: Quantity, quantity: Quantity, text: str) -> bool:
    before = just_before(text, number.start, _REACH_BEFORE_A_NUMBER)
    if _NOT_AN_EFFECT_BEFORE.search(before) or _NOT_AN_EFFECT_AFTER.match(text, number.stop):
        return False
    value = number.values[0]
    if quantity.kind == "interval":
        low, high = sorted(map(float, quantity.values))
        return low <= float(value) <= high or low <= -float(value) <= high  # the words may give the sign
    if quantity.kind == "se":
        return True
    is_a_mean = text.startswith((" ±", "±"), number.stop)
    return "." in value and not is_a_mean
