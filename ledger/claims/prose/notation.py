"""How statistics are written in running text. The patterns are for text that has been through `typography.plain`."""

import re

from ledger.claims import statistics
from ledger.claims.phrases import any_of
from ledger.claims.typography import RAISED_DIGITS
from ledger.patterns import pattern

# Numbers

_DIGITS = any_of(
    r"[1-9]\d{0,2}(?:,\d{3}){1,5}(?!\d)(?:\.\d+)?",  # 1,234.5
    r"\d+(?:\.\d+)?",  # 12, 0.5
    r"\.\d+",  # .5
)
_RAISED_EXPONENT = rf"[{RAISED_DIGITS}]{{1,3}}"
_NEGATIVE_EXPONENT = any_of(r"\^?[({]?-\d{1,3}[)}]?", rf"⁻{_RAISED_EXPONENT}")  # ^-5, ^(-5), -5, ⁻⁵
_POSITIVE_EXPONENT = any_of(r"\^\d{1,3}", _RAISED_EXPONENT)  # ^5, ⁵
_POWER_OF_TEN = any_of(
    r"e[-+]?\d{1,4}",  # e-5
    rf" ?[×x*.] ?10{_NEGATIVE_EXPONENT}",  # × 10⁻⁵
    rf" ?[×x] ?10{_POSITIVE_EXPONENT}",  # × 10⁵
)
_NUMBER = rf"(?:[-+] ?)?{_DIGITS}{_POWER_OF_TEN}?"
_PROBABILITY = any_of(
    rf"\d(?:\.\d+)?{_POWER_OF_TEN}",  # 2.1e-5
    rf"10⁻{_RAISED_EXPONENT}",  # 10⁻⁵
    r"[01]?\.\d+",  # .03
    r"0[.,] ?\d+",  # 0,03 and 0. 03
    r"[01](?![\d%]|[,:]\d)",  # 1, but not 1% or 1:2
    r"n\.?s\b",  # ns
)

# What stands between a name and its number

_IS = r"(?: ?: ?| (?:of|was|were|is|are|being)(?: all| both)? )"
_RELATION = r"(?:[<>] ?=?|= ?[<>]?|(?:less|greater|smaller) than |below |above )"
_IS_OR_IS_BEYOND = rf"(?:{_IS}(?:{_RELATION})?| ?{_RELATION}) ?"  # " was ", " = ", " was less than "

# Each kind of quantity

_P_NAME = r"(?:p'?s?(?:[- ]?val(?:ue)?s?)?)"  # p, ps, P value
_P_QUALIFIER = r"(?:adj|corr|holm|bonf|fdr|fwe|bh|unadj|uncorr|trend|int|two|one|log|perm|boot)[\w.-]{0,14}"
_P_SUBSCRIPT = rf"[-_ ]?\(?{_P_QUALIFIER}\)?"  # p_adj, p(Holm)
_P_FOR = r" for(?: [\w-]{1,16}){1,3}?"  # P for interaction
_Q_NAME = r"(?:q'?s?(?:[- ]?values?)?|fdr|(?:adjusted|corrected) (?:one|value)s?)"  # q, FDR, the adjusted value
_P_VALUE = rf"(?P<p_name>{_P_NAME}(?:{_P_SUBSCRIPT}|{_P_FOR})?|{_Q_NAME}){_IS_OR_IS_BEYOND}(?P<p>{_PROBABILITY})"

_E_VALUE = rf"e(?:-values?)?(?:{_IS}| ?= ?)(?P<e>{_NUMBER})"  # the e-value was 25

_BAYES_SUBSCRIPT = r"[ _]?[({]?(?:10|01|₁₀|₀₁|[-+₊₋][0₀]|[0₀][-+₊₋])[)}]?"  # BF10, BF₀₁, BF(+0)
_BAYES_FACTOR = rf"(?P<bayes_name>(?:bf|bayes factor)(?:{_BAYES_SUBSCRIPT})?){_IS_OR_IS_BEYOND}(?P<bayes>{_NUMBER})"

_STANDARD_ERROR = rf"(?:s\.?e\.?m?|standard error)(?:{_IS}| ?[=,]? ?)(?P<se>{_NUMBER})"  # SE 0.05

_SYMBOL = rf"(?P<symbol>{statistics.TEST_SYMBOL}|[fuwh]|wald)(?:[- ](?:stat(?:istic)?|value|ratio))?"  # t, F ratio
_TEST_STATISTIC = (  # t(34) = 2.1; F < 1
    rf"{_SYMBOL}(?P<degrees>{statistics.DEGREES_AFTER_SYMBOL}) ?(?P<relation>[=<>]) ?(?P<statistic>{_NUMBER})"
)

_DESCRIPTIVE = rf"(?:n|df|sd|m|iqr|range) ?[=:] ?{_NUMBER}"  # SD = 1.2, which is matched only to be passed over

_CONFIDENCE = r"(?P<confidence>\d\d(?:\.\d{1,3})?) ?(?:%|per ?cent)[ -]?"  # 95%
_INTERVAL_NAME = r"(?:c\.?i\.?s?|cri|(?:confidence|credible) (?:interval|limit)s?(?: ?[(\[]ci[)\]])?)"
_BEFORE_A_NAMED_RANGE = (  # 95% CI [
    rf"(?P<interval_name>(?:{_CONFIDENCE})?{_INTERVAL_NAME})(?:{_IS}|[ ,=]{{0,3}})(?:from )?[(\[]?"
)
_BEFORE_A_BARE_RANGE = r"(?<=[(\[])|(?<=[,;] )(?=\S{1,20} to |[\d.]{1,9}-\.?\d)"  # (0.2, 0.5); 0.3, 0.2 to 0.5
_UNIT = r"(?: ?%| [^\W\d]{1,6}(?= to ))?"  # the " kg" of "1 kg to 3 kg"
_RANGE = rf"(?P<lower>{_NUMBER}){_UNIT} ?(?:to|and|[,;~-]) ?(?P<upper>{_NUMBER})"
_CLOSED_UNLESS_NAMED = r"(?(interval_name)|(?= ?%?[)\];,]))"
_INTERVAL = rf"(?:{_BEFORE_A_NAMED_RANGE}|{_BEFORE_A_BARE_RANGE}){_RANGE}{_CLOSED_UNLESS_NAMED}"

_BARE_NUMBER = rf"(?P<number>{_NUMBER})(?![\w/]|\.\d|-[^\W\d])"  # 0.21, but not 3/4 or 12-week

ANY_QUANTITY = pattern(
    r"(?<![\w./])"
    + any_of(
        _P_VALUE, _E_VALUE, _BAYES_FACTOR, _STANDARD_ERROR, _TEST_STATISTIC, _DESCRIPTIVE, _INTERVAL, _BARE_NUMBER
    ),
    re.IGNORECASE,
)
"""Which of its groups matched tells the kind of quantity. Where two kinds would fit, the earlier is taken."""

PROBABILITY = pattern(_PROBABILITY, re.IGNORECASE)

# Further items of a list, as in "0.84, 0.68 and 0.94"

_JOINT = r"(?P<joint>,? and |, |; (?=\S+, respectively))"
_END_OF_AN_ITEM = r"(?![\d%]|\.\d| to | ?- ?\d)"  # so that it is no part of a longer number, or of a range
NEXT_PROBABILITY = pattern(rf"{_JOINT}(?P<item>(?:[<>=] ?)?(?=\d?\.\d){_PROBABILITY}){_END_OF_AN_ITEM}", re.IGNORECASE)
NEXT_ESTIMATE = pattern(rf"{_JOINT}(?P<item>(?=[-\d]*\.\d){_NUMBER}){_END_OF_AN_ITEM}", re.IGNORECASE)

# What may name a number from before it

CORRELATION_BEFORE = pattern(r"(?<![\w²])(?:rs?|ρ|rho) ?(?P<degrees>\([\d,]{1,9}\))? ?= ?$")  # r(48) =

_WORD = r"[^\W\d][\w'²-]{0,16}"
_ABBREVIATION = r" ?[(\[]\w{1,9}[)\]]"  # [HR]
_LINK = r" ?[=:,] ?| (?:of|was|were|is|are) | "
NAME_BEFORE = pattern(  # adjusted hazard ratio [HR], ; mean difference in pain was
    # The + after a word's own repeat keeps the search from trying each shorter word.
    rf"(?<!\w)(?P<name>(?:{_WORD}+ ){{0,2}}{_WORD})(?:{_ABBREVIATION})?(?: in \w{{1,9}})?(?P<link>{_LINK})$"
)

_QUANTITY_NOUN = r"(?:ratios?|differences?|risks?|effects?|estimates?|coefficients?|(?P<p_name>[pq][- ]values?))"
_WORDS_WITHOUT_RESULTS = r"(?:[^();=]|\([^()=]{1,20}\))*"
SUBJECT_BEFORE = pattern(  # the hazard ratio for death was; adjusted P values for A and B were
    rf"(?i)\b(?P<name>(?:[\w-]{{1,20}} ){{0,2}}{_QUANTITY_NOUN}) (?:for|of|in|on|between)\b{_WORDS_WITHOUT_RESULTS}$"
)
