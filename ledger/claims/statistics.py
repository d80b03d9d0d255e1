"""Which distribution a test statistic has, and with what degrees of freedom: `F(1, 344)`, `χ² = 4.1, df = 2`."""

import re

from ledger.claims.phrases import any_of
from ledger.model.claims import Distribution, Statistic
from ledger.patterns import pattern

# These patterns ignore case, except inside (?-i:…).
_CHI_SQUARED = any_of(
    r"[χx𝜒] ?[²2]",
    r"chi[- ]?squared?",
    r"(?-i:Q)(?:[bwem]|between|within)?",  # of heterogeneity
    r"(?-i:H|G[²2])",  # Kruskal and Wallis's; the likelihood ratio
)
_SYMBOLS: dict[Distribution, str] = {
    "t": r"ts?",
    "F": r"(?-i:F)s?",
    "z": r"zs?",
    "χ²": rf"{_CHI_SQUARED}s?",
    "r": r"(?-i:r)",
}
_DEGREES_NEEDED = {"t": 1, "F": 2, "z": 0, "χ²": 1, "r": 1}

TEST_SYMBOL = "|".join(symbol for distribution, symbol in _SYMBOLS.items() if distribution != "r")
"""This leaves out r, which in running text is first of all an estimate."""

_IN_BRACKETS = r"[12]? ?[(\[](?:df ?= ?)?[\d., ]{1,20}(?:n ?= ?[\d,]{1,9})?[)\]]"  # F(1, 344), F1(1, 20), χ²(2, N = 90)
_AS_A_SUBSCRIPT = r"[\d,.]{1,12}"  # F1,344
DEGREES_AFTER_SYMBOL = rf"(?:{_IN_BRACKETS}|{_AS_A_SUBSCRIPT})?"

_OPENING_BRACKET = pattern(r"^[12]? ?[(\[]")
_SIZE_AMONG_DEGREES = pattern(r"(?i),? ?n ?= ?[\d,]+")
_NUMBER = pattern(r"\d+(?:\.\d+)?")
_NUMBER_WITH_THOUSANDS = pattern(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?")

# These stand beside a statistic in running text.
_DF = pattern(r"(?i)\bd\.?f\.? ?[=:] ?(\d[\d.]*(?:, ?\d[\d.]*)?)(?![\d.]* ?%)")  # df = 2, 40
_DF_JUST_BEFORE = pattern(rf"{_DF.pattern}[,;] $")
_SIZE_JUST_AFTER = pattern(r"(?i)(?:[,;] p ?[=<>] ?[\d.]+)?[,;] n ?= ?(\d{1,9})(?![\d,]\d)")  # , p = .02, n = 80
_NS_JUST_AFTER = pattern(r"[,;] ?(?:n\.? ?s\b|NS\b)")
_BEFORE_A_Z_SCORE = pattern(r"(?i)\b(?:mean|median|average|bmi|age|height|weight|score|composite)\W{1,2}$")

# These are in tables.
_AUTHOR = r"(?:wald|welch's|student's) "
_SUFFIX = r"[- _]?(?:value|stat(?:istic)?|score|ratio|test)"
_DEGREES_IN_HEADER = r" ?\((?:df|(?P<degrees>[\d., ]+))\)"
_HEADER = pattern(  # Welch's t-value (df); F(2, 87)
    rf"(?i)(?:{_AUTHOR})?(?P<symbol>{TEST_SYMBOL}|{_SYMBOLS['r']})(?:{_SUFFIX})?(?:{_DEGREES_IN_HEADER})?"
)
_DEGREES_IN_CELL = pattern(r"[^()]+\(([\d., ]+)\)")  # 2.31 (38)
_HEADER_OF_DEGREES = pattern(r"(?i)(?:num|den)?[ .]?d\.?f\.? ?[12]?|degrees of freedom")
_ROW_OF_ERROR = pattern(r"(?i)residuals?\b|error\b|within(?:[- ]groups)?$")

_COUNT = r"(\d{1,3}(?:,\d{3})+|\d{1,9})"
_PEOPLE = (
    r"(?:participant|subject|patient|student|adult|children|observer|volunteer|undergraduate|respondent|people"
    r"|individual)"
)
_SAMPLE_SIZE = pattern(
    any_of(
        rf"\b[Nn]s? ?= ?{_COUNT}",  # N = 1,204
        rf"(?<![\w.,]){_COUNT} (?:[a-z]{{1,14}} ){{0,2}}{_PEOPLE}",  # 80 healthy adults
    )
)


def in_text(symbol: str, degrees: str, value: str, before: str = "", after: str = "") -> Statistic | None:
    """Read a statistic in running text. `degrees` is whatever stands between the symbol and the value."""
    distribution = _distribution(symbol)
    if distribution is None:
        return None
    if distribution == "z" and ("." not in value or _BEFORE_A_Z_SCORE.search(before)):  # z = 12 is a place in the brain
        return None
    if degrees:
        is_sure = degrees.endswith((")", "]")) or "," in degrees  # the 1 of "t1" may be a time
    else:
        is_sure = symbol != "T"  # which may be Wilcoxon's
        degrees = _degrees_beside(distribution, before, after)
    is_denied = _NS_JUST_AFTER.match(after) is not None
    return Statistic(distribution, value, _degrees(degrees, distribution), is_sure, is_denied)


def _degrees_beside(distribution: Distribution, before: str, after: str) -> str:
    """Find the degrees of freedom in "df = 2" or, for a correlation, by "n = 80"."""
    if df := _DF.match(after.lstrip(",;( ")) or _DF_JUST_BEFORE.search(before):
        return df[1]
    if distribution == "r" and (size := _SIZE_JUST_AFTER.match(after)):
        return str(max(int(size[1]) - 2, 0))
    return ""


def in_table(header: str, cell: str, value: str, degrees_in_row: str) -> Statistic | None:
    """Read a statistic whose degrees of freedom are in its header, in its cell, or in other cells of its row."""
    parts = _HEADER.fullmatch(header)
    if not parts:
        return None
    distribution = _distribution(parts["symbol"])
    if not distribution:
        return None
    degrees = degrees_in_row
    if parts["degrees"]:
        degrees = parts["degrees"]
    elif "df" in header.lower() and (in_cell := _DEGREES_IN_CELL.fullmatch(cell)):
        degrees = in_cell[1]
    return Statistic(distribution, value, _degrees(degrees, distribution))


def _distribution(symbol: str) -> Distribution | None:
    for distribution, symbols in _SYMBOLS.items():
        if re.fullmatch(symbols, symbol, re.IGNORECASE):
            return distribution
    return None


def _degrees(written: str, distribution: Distribution) -> tuple[float, ...]:
    """Read the degrees of freedom. Give none, unless there are just as many as the distribution needs."""
    text = _SIZE_AMONG_DEGREES.sub("", _OPENING_BRACKET.sub("", written))
    for number in (_NUMBER, _NUMBER_WITH_THOUSANDS):  # F(1,344) has two, and t(1,344) has one
        degrees = tuple(float(digits.replace(",", "")) for digits in number.findall(text))
        if len(degrees) == _DEGREES_NEEDED[distribution] and all(degrees):
            return degrees
    if len(degrees) != 2 or not all(degrees):
        return ()
    first, second = degrees
    if distribution == "χ²" and first < second:  # χ²(2, 155), where 155 is the sample
        return (first,)
    if distribution == "t" and first == 1:  # t(1, 67), as if it were an F
        return (second,)
    return ()


def sample_sizes(text: str) -> set[int]:
    sizes = set()
    for after_n, before_people in _SAMPLE_SIZE.findall(text):
        digits = after_n or before_people
        sizes.add(int(digits.replace(",", "")))
    return sizes


def is_row_of_error(name: str) -> bool:
    """Tell whether this names the residuals in an analysis of variance."""
    return _ROW_OF_ERROR.match(name) is not None


def is_header_of_degrees(header: str) -> bool:
    return _HEADER_OF_DEGREES.fullmatch(header) is not None
