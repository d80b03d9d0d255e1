"""Which distribution a test statistic has, and with what degrees of freedom: `F(1, 344)`, `χ² = 4.1, df = 2`."""

import re

from ledger.model.claims import Distribution, Statistic
from ledger.patterns import pattern

_NAMES: dict[Distribution, str] = {
    "t": r"ts?",
    "F": r"(?-i:F)s?",
    "z": r"zs?",
    "χ²": r"(?:[χx𝜒] ?[²2]|chi[- ]?squared?|(?-i:Q)(?:[bwem]|between|within)?|(?-i:H|G[²2]))s?",
    "r": r"(?-i:r)",
}
_DEGREES_NEEDED = {"t": 1, "F": 2, "z": 0, "χ²": 1, "r": 1}

NAME = "|".join(name for distribution, name in _NAMES.items() if distribution != "r")
DEGREES = r"(?:[12]? ?[(\[](?:df ?= ?)?[\d., ]{1,20}(?:n ?= ?[\d,]{1,9})?[)\]]|[\d,.]{1,12})?"  # (1, 344); ₁,₃₄₄

_SIZE = pattern(r"(?i),? ?n ?= ?[\d,]+")
_SIZE_BESIDE = pattern(r"(?i)(?:[,;] p ?[=<>] ?[\d.]+)?[,;] n ?= ?(\d{1,9})(?![\d,]\d)")
_A_SAMPLE = pattern(
    r"\b[Nn]s? ?= ?(\d{1,3}(?:,\d{3})+|\d{1,9})"
    r"|(?<![\w.,])(\d{1,3}(?:,\d{3})+|\d{1,9}) (?:[a-z]{1,14} ){0,2}"
    r"(?:participant|subject|patient|student|adult|children|observer|volunteer|undergraduate|respondent|people|individual)"
)
_A_SCORE = pattern(r"(?i)\b(?:mean|median|average|bmi|age|height|weight|score|composite)\W{1,2}$")
_NOT_SIGNIFICANT = pattern(r"[,;] ?(?:n\.? ?s\b|NS\b)")
_DF = pattern(r"(?i)\bd\.?f\.? ?[=:] ?(\d[\d.]*(?:, ?\d[\d.]*)?)(?![\d.]* ?%)")
_DF_JUST_BEFORE = pattern(rf"{_DF.pattern}[,;] $")
_HEADER = pattern(
    rf"(?i)(?:(?:wald|welch's|student's) )?({NAME}|(?-i:r))(?:[- _]?(?:value|stat(?:istic)?|score|ratio|test))?"
    r"(?: ?\((?:df|([\d., ]+))\))?"
)


def _distribution(name: str) -> Distribution | None:
    return next((one for one, names in _NAMES.items() if re.fullmatch(names, name, re.IGNORECASE)), None)


def _degrees(text: str, distribution: Distribution) -> tuple[float, ...]:
    """None, unless there are just as many as the distribution needs. A comma may also mark thousands."""
    inside = _SIZE.sub("", re.sub(r"^[12]? ?[(\[]", "", text))
    needed = _DEGREES_NEEDED[distribution]
    for number in (r"\d+(?:\.\d+)?", r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?"):
        degrees = tuple(float(written.replace(",", "")) for written in re.findall(number, inside))
        if len(degrees) == needed and all(degrees):
            return degrees
    if len(degrees) == 2 and all(degrees) and distribution == "χ²" and degrees[0] < degrees[1]:
        return degrees[:1]  # χ²(2, 155), where 155 is the sample
    if len(degrees) == 2 and all(degrees) and distribution == "t" and degrees[0] == 1:
        return degrees[1:]  # t(1, 67), as if it were an F
    return ()


def in_text(name: str, degrees: str, value: str, before: str = "", after: str = "") -> Statistic | None:
    """`degrees` is what stands between the name and the value. `before` and `after` may give them as "df = 2"."""
    distribution = _distribution(name)
    is_another_z = distribution == "z" and ("." not in value or _A_SCORE.search(before))  # z = 12 is in the brain
    if distribution is None or is_another_z:
        return None
    apart = _DF.match(after.lstrip(",;( ")) or _DF_JUST_BEFORE.search(before)
    given = degrees or (apart[1] if apart else "")
    if distribution == "r" and not given and (size := _SIZE_BESIDE.match(after)):
        given = str(max(int(size[1]) - 2, 0))
    # The 1 of "t1" may be a time, and a bare T may be Wilcoxon's.
    is_sure = degrees.endswith((")", "]")) or "," in degrees or (not degrees and name != "T")
    is_denied = _NOT_SIGNIFICANT.match(after) is not None
    return Statistic(distribution, value, _degrees(given, distribution), is_sure, is_denied)


def in_table(header: str, cell: str, value: str, degrees: str) -> Statistic | None:
    """The degrees of freedom are in the header, in brackets in the cell, or in the row's columns of them."""
    named = _HEADER.fullmatch(header)
    distribution = _distribution(named[1]) if named else None
    if not named or not distribution:
        return None
    in_cell = re.fullmatch(r"[^()]+\(([\d., ]+)\)", cell) if "df" in header.lower() else None
    given = named[2] or (in_cell[1] if in_cell else degrees)
    return Statistic(distribution, value, _degrees(given, distribution))


def sample_sizes(text: str) -> set[int]:
    return {int((named or counted).replace(",", "")) for named, counted in _A_SAMPLE.findall(text)}


def is_row_of_error(name: str) -> bool:
    """Of an analysis of variance."""
    return re.match(r"(?i)residuals?\b|error\b|within(?:[- ]groups)?$", name) is not None


def is_header_of_degrees(header: str) -> bool:
    return re.fullmatch(r"(?i)(?:num|den)?[ .]?d\.?f\.? ?[12]?|degrees of freedom", header) is not None
