"""The significance levels that a sentence, a caption or a header states. All text here is in lower case."""

import re
from collections.abc import Iterator

from ledger.claims import vocabulary
from ledger.claims.phrases import Phrases, any_of, not_after
from ledger.claims.prose import quantities
from ledger.claims.prose.clauses import Span
from ledger.claims.typography import RAISED_DIGITS
from ledger.patterns import pattern

_HIGHEST = 0.3  # a larger alpha is Cronbach's

_SCIENTIFIC = rf"\d(?:\.\d+)?(?:e-| ?[×x] ?10(?:\^?-|⁻))[\d{RAISED_DIGITS}]{{1,2}}"  # 5e-8, 5 × 10⁻⁸
_DECIMAL = any_of(_SCIENTIFIC, r"0?\.\d+", r"0,\d+")
_DIVISOR = r" ?/ ?[1-9]\d{0,6}(?![\d.]\d)"  # the end of 0.05/3
_PER_CENT = r"(?:\d{1,2}(?:\.\d+)?|one|five|ten|twenty) ?(?:%|per ?cent)"
_LEVEL = rf"(?P<level>{_DECIMAL}(?:{_DIVISOR})?|{_PER_CENT})(?! ?(?:%|ci\b|confidence))"

_P_BELOW = r"(?:[pq](?:[- ]values?)?(?: of)? ?(?:<=?|=|less than(?: or equal to)?|below|under) ?)"  # p values below
_LEVEL_OR_P_BELOW_IT = rf"{_P_BELOW}?{_LEVEL}"
_SOME_WORDS = r"(?: [^\s\d]{1,24}){0,10}?"
_ALPHA = r"(?:α|alpha)(?:[- ](?:level|error|threshold))?"
_ERROR_RATE = (
    r"(?:false[- ]discovery rate|fdr|fwer|family-? ?wise(?: error| rate| level)|type (?:i|1) error|error rate)"
)
_AT_A_LEVEL_OF = r"(?:at(?: most)?|of|to|below|was|is)(?: an?| the)?(?: level)?(?: of)?"
_SIGNIFICANCE_LEVEL = any_of(
    r"significance(?= (?:level|threshold|was|is))",
    r"level of (?:statistical )?significance",
    r"(?:sided|tailed|overall) level",
)
_NOT_OF_ONE_RESULT = not_after("significant at the ", "significant at a ")
_NOT_UNDER_5_PER_CENT = r"(?!0?\.0[0-4]|[1-4] ?%|\d(?:\.\d+)?e)"  # a lower bound only picks out the strongest
_PROCEDURE = r"(?:procedure|correction|corrected|method|tested|rejecting|holm|hochberg)"

_IN_ANY_SENTENCE = (
    # α = .05; an alpha level of 5%; alpha was set at .05
    Phrases(rf"{_ALPHA}(?: was| is)?(?: set)? ?(?:=|of|at|to|:|<)? ?{_LEVEL}"),
    # controlled the false discovery rate across four outcomes at q = 0.10
    Phrases(rf"{_ERROR_RATE}{_SOME_WORDS} {_AT_A_LEVEL_OF} {_LEVEL_OR_P_BELOW_IT}"),
    # a significance level of .05; statistical significance was set at p < .05
    Phrases(rf"{_SIGNIFICANCE_LEVEL}{_SOME_WORDS} (?:at|of|as|to|was|=) {_LEVEL_OR_P_BELOW_IT}(?! level)"),
    # tested at the 5% level; the 5% error rate
    Phrases(rf"{_NOT_OF_ONE_RESULT}{_LEVEL}(?: significance)? (?:level|{_ERROR_RATE})"),
    # 18 genes at FDR < 0.1
    Phrases(rf"at (?:an? )?(?:fdr|fwer) ?(?:<=?|=) ?{_NOT_UNDER_5_PER_CENT}{_LEVEL}"),
    # Holm's procedure at 0.05
    Phrases(rf"{_PROCEDURE}{_SOME_WORDS} at {_LEVEL_OR_P_BELOW_IT}"),
)
# P < 0.05 was considered significant
_IN_A_DEFINITION = Phrases(rf"{_P_BELOW}{_LEVEL}")
# a threshold of .0125
_AS_A_THRESHOLD = Phrases(rf"{vocabulary.THRESHOLD}{_SOME_WORDS}(?: of| was| is| =|:)? {_LEVEL_OR_P_BELOW_IT}")
# the smallest was compared with .0125
_IN_A_COMPARISON = Phrases(rf"(?:compared|tested|judged|smallest|next|largest) (?:with|against|to) {_LEVEL}")
# Discoveries (FDR = 0.05)
_IN_A_HEADING = Phrases(rf"(?:q|fdr|fwer|level|significant if(?: p)?) ?(?:=|<|:) ?{_LEVEL}")

_ANY_NUMBER = pattern(r"\d|cent\b")
_MARK_OF_A_LEGEND = pattern(r"[*†‡]")
_THRESHOLD_OF_SIGNIFICANCE = pattern(r"(?:significance|corrected|adjusted) (?:\w+ )?(?:threshold|criteri|cut)")
_P_IN_BRACKETS = pattern(r"\([^()]*\bp ?[=<] ?$")  # "(t = 2.1, p = ", before a result
_ANOTHER_GRADE = pattern(r"[^\d.]{0,50}\b(?:marginal|borderline|trend|tendency|suggestive|highly)")  # after "p < .10"


def stated_in(text: str, *, is_heading: bool) -> Iterator[tuple[str, Span]]:
    """Yield each level as a clean number, with where it stands."""
    if not _ANY_NUMBER.search(text):
        return
    written_levels = {}
    for phrases in _ways_to_state_one(text, is_heading=is_heading):
        for match in phrases.finditer(text):
            written_levels[match.span("level")] = match["level"]
    for (start, stop), written in written_levels.items():
        level = _as_a_number(written)
        is_possible = level and 0 < float(level) <= _HIGHEST
        if is_possible and not _is_a_result(before=text[:start]) and not _ANOTHER_GRADE.match(text, stop):
            yield level, (start, stop)


def is_a_legend(text: str) -> bool:
    """A legend's bounds, as in "* p < .05", are no family's level."""
    return _MARK_OF_A_LEGEND.search(text) is not None


def _ways_to_state_one(text: str, *, is_heading: bool) -> list[Phrases]:
    """The looser ways count only where the rest of the text shows that a level is meant."""
    ways = list(_IN_ANY_SENTENCE)
    is_of_a_correction = vocabulary.MULTIPLICITY.search(text)
    if "significan" in text and vocabulary.DEFINITION.search(text) and not is_a_legend(text):
        ways.append(_IN_A_DEFINITION)
    if is_of_a_correction or _THRESHOLD_OF_SIGNIFICANCE.search(text):
        ways.append(_AS_A_THRESHOLD)
    if is_of_a_correction:
        ways.append(_IN_A_COMPARISON)
    if is_heading:
        ways.append(_IN_A_HEADING)
    return ways


def _is_a_result(before: str) -> bool:
    return bool(_P_IN_BRACKETS.search(before)) and "level" not in before and "threshold" not in before


def _as_a_number(level: str) -> str:
    """Read "0.05", "ten per cent" or "0.05/3"."""
    amount, percent_sign, _ = re.sub(r" ?per ?cent", "%", level).partition("%")
    amount, _, divisor = amount.partition("/")
    digits = vocabulary.NUMBER_WORDS.get(amount, amount)
    number = quantities.clean(f"{digits}{percent_sign}")
    if number and divisor:
        return f"{float(number) / int(divisor):.3g}"
    return number
