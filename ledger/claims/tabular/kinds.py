"""What kind of thing one column of a paper's table holds, by its header and some of its cells."""

import re
from collections.abc import Callable
from functools import lru_cache

from ledger.claims import headers, meanings
from ledger.claims.phrases import any_of
from ledger.claims.prose.quantities import P_VALUES
from ledger.claims.sheets import HeaderLines
from ledger.model.claims import Measure, Says
from ledger.patterns import pattern

RAW_OR_ADJUSTED = (*headers.EVIDENCE_ROLES, "adjusted")
"""The kinds that a test is decided by."""
RESULTS = (*RAW_OR_ADJUSTED, "estimate", "interval", "lower", "upper", "se", "statistic", "decision", "marks")
"""The kinds that belong to one result. A row may have several results side by side."""
ROW_NUMBERS = ("n", "level", "threshold", "look", "rank")
ROW_WORDS = ("family", "procedure", "criterion")
"""These and ROW_NUMBERS are the kinds that belong to every result in their row."""

_FAMILY_NUMBERS = ("tests", "discoveries")
_SURE_BY_HEADER = ("id", "label", "name", "family", "plan", "criterion")
_SURE_OVER_WORDS = (*RAW_OR_ADJUSTED, *ROW_NUMBERS, *_FAMILY_NUMBERS, "estimate", "lower", "upper", "procedure")
_LONGEST_DECISION = 6  # words
_BINARY = {"0", "1", "0.0", "1.0"}

# These match a header in lower case.
_CONFIDENCE = r"(?:[\d.]+ ?% ?)?"  # 95%
_LIMIT = r"\b(?: [\d.]+ ?%)?(?: (?:c[il]|confidence|limit|bound))*$"  # the end of "lower 95% confidence limit"
_P_VALUE = r"(?:p(?:[- ]values?)?,? )?"
_CORRECTION = r"(?:\S+ )?(?:correction|adjustment for multipl\w+)"
_THRESHOLD = r"^(?!.*\bq\b)(?:[\w-]+ ){0,2}(?:threshold|boundary|critical (?:p|value|alpha|α)|cut-?off)\b"
_LOCAL_LEVEL = r"^(?:adjusted|corrected|local|nominal|holm\S*|bonferroni\S*) (?:α|alpha|significance level)"
_STANDARD_ERROR = r"(?:s\.?e\.?|std\.? ?err(?:or)?\.?|standard errors?|lfcse)"
_INTERVAL = r"(?:ci|cri|c\.i\.|confidence (?:limits|intervals?|bounds))"
_OF_PEOPLE = r"(?: of)?(?: (?:analy[sz]ed|participants|patients|total))?"
# Journals use these headers, and statistics packages do not. The first that fits decides.
_JOURNAL_HEADERS = {
    "threshold": any_of(_THRESHOLD, _LOCAL_LEVEL),  # Holm threshold; adjusted alpha
    "level": r"^(?:family-?wise|overall|study)[ _](?:α|alpha)(?:[ _]level)?$",
    "adjusted": rf"^{_P_VALUE}after {_CORRECTION}$|^ap$",  # P after Holm correction
    "p": rf"^{_P_VALUE}before {_CORRECTION}$|^probability$",
    "rank": r"^(?:rank|step|(?:test(?:ing)? )?order|position|hierarchy)\b(?![- ]?(?:down|up))",
    "se": rf"^\(?(?:robust )?{_STANDARD_ERROR}\)?(?: ?\(?b\)?)?$",  # (Robust SE); SE B
    "interval": rf"^[(\[]?{_CONFIDENCE}{_INTERVAL}[)\]]?(?: for \w+)?$",  # 95% CI for B
    "lower": rf"^{_CONFIDENCE}(?:c[il] )?(?:lower|lc[il]|ll){_LIMIT}",
    "upper": rf"^{_CONFIDENCE}(?:c[il] )?(?:upper|uc[il]|ul){_LIMIT}",
    "n": rf"^(?:total |analy[sz]ed )?(?:n|no\.?|number){_OF_PEOPLE}$",  # No. of patients
    "statistic": any_of(
        r"^(?:t|f|z|χ[²2]) ?\((?:[\d., ]+|df)\)$",  # F(1, 98)
        r"^(?:wald )?(?:χ[²2]|chi[- ]?squared?)$",
        r"^[tf][- ]ratio$",
    ),
}
_STARTS_WITH_P = pattern(r"^p(?:[- ]?values?)? ?(?:\(|,|vs\b|v\b|versus\b|for\b|between\b|of\b|by\b|\d?$)")
_P_IN_PER_CENT = pattern(r"\b[pq](?:[- ]values?)? \(%\)$")
_SECOND_P = pattern(r"[(\[/].*\b[pq]\b")
_ASKS_IF_PLANNED = pattern(r"(?:pre-? ?(?:specified|registered|planned)|registered|planned|a priori)(?: \w+)?\??")
_OF_A_PREDICTION = pattern(r"claim|predict|expect|direction|test$|remark|note|comment")
DECIDES = pattern(
    any_of(
        r"\b(?:differentially|met|inference|retained|decision|passe[sd]|success|h0|win)\b",
        r"after (?:\w+ )?(?:correction|adjustment)",
        r"superior|inferior|demonstrat|surviv(?:es|ed)|signific|reject|support|confirm",
    )
)
OF_ANOTHER_QUESTION = pattern(  # Significant before correction; Clinically significant
    r"\b(?:before|prior to|without|unadjusted|uncorrected|nominal(?:ly)?|raw|clinical(?:ly)?|assumptions?)\b"
)
HAS_INTERVAL = pattern(r"\b(?:ci|cri|confidence)\b")
_AFTER_THE_MEASURE = pattern(r"[(\[;,].*|[\d.]+ ?% ?ci.*", re.IGNORECASE)
_SINGLE_LETTER = pattern(r"\b[^\W\d_]\b")

# These match a cell, or its start.
_SYMBOL = r"[a-z]{1,3} ?[=<>] ?|(?-i:[A-Z]{2,3}) (?=-?\d+\.)"  # "p = ", "HR "
_A_NUMBER = pattern(rf"[^\w]{{0,4}}(?:{_SYMBOL})?-?[.,]?\d", re.IGNORECASE)
_SMALL_NUMBER = any_of(r"[01]?[.,]\d", r"\d(?:\.\d+)? ?[e×]", r"[01]$", r"n\.?s")  # .03, 2e-5, 1, ns
_A_PROBABILITY = pattern(rf"[(\[]?(?:p ?)?[<>=]{{0,2}} ?{_SMALL_NUMBER}", re.IGNORECASE)
_A_LEVEL = pattern(r"0?[.,][0-2]|\d(\.\d+)?(e|%)")
_A_DEGREE = pattern("[12][°º]")  # primary or secondary
_A_BRACKET = pattern(r"[(\[]")
_IN_PLACE_OF_A_P = pattern(r"(?i)n\.?s\.?|[-.—]")
_AN_ANSWER = pattern(r"(?i)yes|no|y|n|true|false|none|[01](\.0)?|up|down|\W")


def of_column(lines: HeaderLines, role: str | None, sample: list[str], *, is_first: bool) -> str:
    """Give a role of `headers`, or "se"; "planned" or "answer" for yes and no; or else "number" or "text".

    An "answer" is to an unknown question. `role` is what the header alone would be taken for.
    """
    if sample and all(map(_A_DEGREE.fullmatch, sample)):
        return "status"
    is_numeric = _most(_A_NUMBER.match, sample)
    if role == "id" and not is_first and not is_numeric and _are_decisions(sample):  # "Hypothesis", over "Supported"
        return "decision"
    if role in _SURE_BY_HEADER:
        return role
    if is_numeric and (kind := _by_a_journals_header(lines)):
        return kind
    if is_first and not is_numeric and role not in ("status", "procedure"):
        return "name"
    if not sample:
        return role or "text"
    if not is_numeric or _BINARY.issuperset(sample):
        return _of_words(" ".join(lines).lower(), role, sample)
    if kind := _of_numbers(lines, role, sample):
        return kind
    return "name" if is_first else "number"


def _count(test: Callable[[str], object], sample: list[str]) -> int:
    return len(list(filter(test, sample)))


def _most(test: Callable[[str], object], sample: list[str]) -> bool:
    return _count(test, sample) > len(sample) / 2


def _half_or_more(test: Callable[[str], object], sample: list[str]) -> bool:
    return _count(test, sample) >= len(sample) / 2


@lru_cache(maxsize=1024)
def _by_a_journals_header(lines: HeaderLines) -> str | None:
    if not lines:
        return None
    for kind, header in _JOURNAL_HEADERS.items():
        if not _is_size_of_one_arm(kind, lines) and re.search(header, lines[-1].lower()):
            return kind
    return None


def _is_size_of_one_arm(kind: str, lines: HeaderLines) -> bool:
    return kind == "n" and len(lines) > 1


def _of_numbers(lines: HeaderLines, role: str | None, sample: list[str]) -> str | None:
    title = " ".join(lines).lower()
    has_intervals = HAS_INTERVAL.search(title) and _most(_A_BRACKET.search, sample)
    is_called_p = role in (*P_VALUES, "decision") or any(_STARTS_WITH_P.match(line.lower()) for line in lines)
    if is_called_p and not has_intervals and (_most(_A_PROBABILITY.match, sample) or _P_IN_PER_CENT.search(title)):
        is_adjusted = role == "adjusted" and not _leads_with_raw_p(lines)
        return "adjusted" if is_adjusted else "p"
    if role == "level":
        return role if any(map(_A_LEVEL.match, sample)) else None
    if role == "n":
        return role if len(lines) == 1 else None
    if role in (*RESULTS, *ROW_NUMBERS, *_FAMILY_NUMBERS) and role not in (*P_VALUES, "decision"):
        return role
    if measure(lines):
        return "estimate"
    if role in P_VALUES and not has_intervals and "p" not in title.split()[1:]:  # "Serum P" may be phosphorus
        return role
    return None


def _leads_with_raw_p(lines: HeaderLines) -> bool:
    if len(lines) != 1 or not names_a_second_p(lines[0].lower()):
        return False
    leading = re.split(r"[;(]|,? p\b", lines[0])[0]
    return headers.role(leading) == "p"


def names_a_second_p(title: str) -> bool:
    """The header "p value (holm-adjusted p value)" is over two numbers, where "p value (holm)" is over one."""
    return _SECOND_P.search(title) is not None


def measure(lines: HeaderLines) -> Measure:
    """Find the measure of effect in the lowest line of a header that names one."""
    for line in reversed(lines):
        if line.lower().startswith("exp("):
            return Measure.RATIO
        name = _AFTER_THE_MEASURE.sub("", line).strip()
        if len(name) > 2 and "'" not in name:  # or "Group B" would be a coefficient; but "Cohen's d" needs its letter
            name = _SINGLE_LETTER.sub("", name)
        if named := meanings.measure(name):
            return named
    return Measure.UNNAMED


def _of_words(title: str, role: str | None, sample: list[str]) -> str:
    are_decisions = _are_decisions(sample)
    if role in P_VALUES and all(map(_IN_PLACE_OF_A_P.fullmatch, sample)) and "sig" not in title:
        return role
    if role in P_VALUES and are_decisions and not re.search(r"\d", "".join(sample)):
        return "decision"  # "Sig.", over stars or ticks
    if role in _SURE_OVER_WORDS:
        return role
    if are_decisions and _ASKS_IF_PLANNED.fullmatch(title):
        return "planned"
    if OF_ANOTHER_QUESTION.search(title):
        return "text"
    if DECIDES.search(title) or (role == "decision" and are_decisions):
        return "decision" if _half_or_more(_is_short, sample) else "text"
    if are_decisions and not _OF_A_PREDICTION.search(title):
        has_bare_answers = role != "status" and any(map(_AN_ANSWER.fullmatch, sample))
        return "answer" if has_bare_answers else "decision"
    return "status" if role == "status" else "text"


def _are_decisions(sample: list[str]) -> bool:
    return bool(sample) and _half_or_more(_is_a_decision, sample)


@lru_cache(maxsize=1024)
def _is_a_decision(cell: str) -> bool:
    return _is_short(cell) and meanings.decision_in_cell(cell) not in (None, Says.NOTHING, Says.DASH)


def _is_short(cell: str) -> bool:
    return len(cell.split()) <= _LONGEST_DECISION
