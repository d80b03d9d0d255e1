"""What kind of thing one column of a paper's table holds, by its header and some of its cells."""

import re
from collections.abc import Callable

from ledger.claims import headers, meanings
from ledger.model.claims import Measure, Says
from ledger.patterns import pattern

NAMES = ("id", "label", "name")
P_VALUES = ("p", "adjusted")
EVIDENCE = (*headers.EVIDENCE, "adjusted")
RESULTS = (*EVIDENCE, "estimate", "interval", "lower", "upper", "se", "statistic", "decision", "marks")
ROW_NUMBERS = ("n", "level", "threshold", "look", "rank")
ROW_WORDS = ("family", "procedure", "criterion")

_FAMILY_NUMBERS = ("tests", "discoveries")
_LONGEST_DECISION = 6  # words

_LEVEL = r"(?:[\d.]+ ?% ?)?"  # 95%
_OF_A_BOUND = r"\b(?: [\d.]+ ?%)?(?: (?:c[il]|confidence|limit|bound))*$"
_P = r"(?:p(?:[- ]values?)?,? )?"
_CORRECTION = r"(?:\S+ )?(?:correction|adjustment for multipl\w+)"
# Headers that journals use and statistics packages do not. The first that fits decides.
_JOURNAL_HEADERS = {
    "threshold": r"^(?!.*\bq\b)(?:[\w-]+ ){0,2}(?:threshold|boundary|critical (?:p|value|alpha|α)|cut-?off)\b"
    r"|^(?:adjusted|corrected|local|nominal|holm\S*|bonferroni\S*) (?:α|alpha|significance level)",
    "level": r"^(?:family-?wise|overall|study)[ _](?:α|alpha)(?:[ _]level)?$",
    "adjusted": rf"^{_P}after {_CORRECTION}$|^ap$",
    "p": rf"^{_P}before {_CORRECTION}$|^probability$",
    "rank": r"^(?:rank|step|(?:test(?:ing)? )?order|position|hierarchy)\b(?![- ]?(?:down|up))",
    "se": r"^\(?(?:robust )?(?:s\.?e\.?|std\.? ?err(?:or)?\.?|standard errors?|lfcse)\)?(?: ?\(?b\)?)?$",
    "interval": rf"^[(\[]?{_LEVEL}(?:ci|cri|c\.i\.|confidence (?:limits|intervals?|bounds))[)\]]?(?: for \w+)?$",
    "lower": rf"^{_LEVEL}(?:c[il] )?(?:lower|lc[il]|ll){_OF_A_BOUND}",
    "upper": rf"^{_LEVEL}(?:c[il] )?(?:upper|uc[il]|ul){_OF_A_BOUND}",
    "n": r"^(?:total |analy[sz]ed )?(?:n|no\.?|number)(?: of)?(?: (?:analy[sz]ed|participants|patients|total))?$",
    "statistic": r"^(?:t|f|z|χ[²2]) ?\((?:[\d., ]+|df)\)$|^(?:wald )?(?:χ[²2]|chi[- ]?squared?)$|^[tf][- ]ratio$",
}
_STARTS_WITH_P = pattern(r"^p(?:[- ]?values?)? ?(?:\(|,|vs\b|v\b|versus\b|for\b|between\b|of\b|by\b|\d?$)")
_POSES = pattern(r"claim|predict|expect|direction|test$|remark|note|comment")
DECIDES = pattern(
    r"\b(?:differentially|met|inference|retained|decision|passe[sd]|success|h0|win)\b"
    r"|after (?:\w+ )?(?:correction|adjustment)"
    r"|superior|inferior|demonstrat|surviv(?:es|ed)|signific|reject|support|confirm"
)
OF_ANOTHER_QUESTION = pattern(
    r"\b(?:before|prior to|without|unadjusted|uncorrected|nominal(?:ly)?|raw|clinical(?:ly)?|assumptions?)\b"
)
HAS_INTERVAL = pattern(r"\b(?:ci|cri|confidence)\b")

_A_NUMBER = pattern(r"[^\w]{0,4}(?:[a-z]{1,3} ?[=<>] ?|(?-i:[A-Z]{2,3}) (?=-?\d+\.))?-?[.,]?\d", re.IGNORECASE)
_A_PROBABILITY = pattern(r"[(\[]?(?:p ?)?[<>=]{0,2} ?(?:[01]?[.,]\d|\d(?:\.\d+)? ?[e×]|[01]$|n\.?s)", re.IGNORECASE)
_A_LEVEL = pattern(r"0?[.,][0-2]|\d(\.\d+)?(e|%)")
_A_DEGREE = pattern("[12][°º]")  # primary or secondary
_ASKS_IF_PLANNED = pattern(r"(?:pre-? ?(?:specified|registered|planned)|registered|planned|a priori)(?: \w+)?\??")
_NO_P = pattern(r"(?i)n\.?s\.?|[-.—]")
_AN_ANSWER = pattern(r"(?i)yes|no|y|n|true|false|none|[01](\.0)?|up|down|\W")


def of_column(lines: tuple[str, ...], role: str | None, sample: list[str], *, is_first: bool) -> str:
    """A role of `headers`, or se; "planned" or "answer" for yes or no; or else "number" or "text".

    An "answer" is to an unknown question. `role` is what the header alone would be taken for.
    """
    if sample and all(map(_A_DEGREE.fullmatch, sample)):
        return "status"
    is_numeric = _most(_A_NUMBER.match, sample)
    if role == "id" and not is_first and not is_numeric and _are_decisions(sample):  # "Hypothesis", over "Supported"
        return "decision"
    if role in (*NAMES, "family", "plan", "criterion"):
        return str(role)
    if is_numeric and (kind := _by_a_journals_header(lines)):
        return kind
    if is_first and not is_numeric and role not in ("status", "procedure"):
        return "name"
    if not sample:
        return role or "text"
    if is_numeric and not set(sample) <= {"0", "1", "0.0", "1.0"}:
        return _of_numbers(lines, role, sample) or ("name" if is_first else "number")
    return _of_words(" ".join(lines).lower(), role, sample)


def _most(test: Callable[[str], object], sample: list[str]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in sample) > len(sample)


def _by_a_journals_header(lines: tuple[str, ...]) -> str | None:
    for kind, header in _JOURNAL_HEADERS.items():
        is_of_one_arm = kind == "n" and len(lines) > 1
        if lines and not is_of_one_arm and re.search(header, lines[-1].lower()):
            return kind
    return None


def _of_numbers(lines: tuple[str, ...], role: str | None, sample: list[str]) -> str | None:
    title = " ".join(lines).lower()
    has_intervals = HAS_INTERVAL.search(title) and _most(re.compile(r"[(\[]").search, sample)
    is_called_p = role in (*P_VALUES, "decision") or any(_STARTS_WITH_P.match(line.lower()) for line in lines)
    are_probabilities = _most(_A_PROBABILITY.match, sample) or re.search(r"\b[pq](?:[- ]values?)? \(%\)$", title)
    if is_called_p and not has_intervals and are_probabilities:
        return "adjusted" if role == "adjusted" and not _leads_with_raw_p(lines) else "p"
    if role == "level":
        return role if any(map(_A_LEVEL.match, sample)) else None
    if role in (*RESULTS, *ROW_NUMBERS, *_FAMILY_NUMBERS) and role not in (*P_VALUES, "decision"):
        return role if role != "n" or len(lines) == 1 else None
    if measure(lines):
        return "estimate"
    return role if role in P_VALUES and not has_intervals and "p" not in title.split()[1:] else None


def _leads_with_raw_p(lines: tuple[str, ...]) -> bool:
    leading = re.split(r"[;(]|,? p\b", lines[-1])[0]
    return len(lines) == 1 and headers.role(leading) == "p" and names_a_second_p(lines[0].lower())


def names_a_second_p(title: str) -> bool:
    """The header "P value (Holm-adjusted P value)" is over two numbers, where "P value (Holm)" is over one."""
    return re.search(r"[(\[/].*\b[pq]\b", title) is not None


def measure(lines: tuple[str, ...]) -> Measure:
    """A single letter must stand alone, or else "Group B" would be a coefficient."""
    for line in reversed(lines):
        if line.lower().startswith("exp("):
            return Measure.RATIO
        name = re.sub(r"[(\[;,].*|[\d.]+ ?% ?ci.*", "", line, flags=re.IGNORECASE).strip()
        if len(name) > 2 and "'" not in name:
            name = re.sub(r"\b[^\W\d_]\b", "", name)
        if named := meanings.measure(name):
            return named
    return Measure.UNNAMED


def _is_short(cell: str) -> bool:
    return len(cell.split()) <= _LONGEST_DECISION


def _are_decisions(sample: list[str]) -> bool:
    said = [meanings.cell_says(cell) for cell in filter(_is_short, sample)]
    decisions = [says for says in said if says not in (None, Says.NOTHING, Says.DASH)]
    return bool(sample) and 2 * len(decisions) >= len(sample)


def _of_words(title: str, role: str | None, sample: list[str]) -> str:
    are_decisions = _are_decisions(sample)
    if role in P_VALUES and all(map(_NO_P.fullmatch, sample)) and "sig" not in title:
        return str(role)
    if role in P_VALUES and are_decisions and not re.search(r"\d", "".join(sample)):
        return "decision"  # "Sig.", over stars or ticks
    if role in (*EVIDENCE, *ROW_NUMBERS, *_FAMILY_NUMBERS, "estimate", "lower", "upper", "procedure"):
        return str(role)
    if are_decisions and _ASKS_IF_PLANNED.fullmatch(title):
        return "planned"
    if OF_ANOTHER_QUESTION.search(title):
        return "text"
    if DECIDES.search(title) or (role == "decision" and are_decisions):
        return "decision" if 2 * sum(map(_is_short, sample)) >= len(sample) else "text"
    if are_decisions and not _POSES.search(title):
        return "answer" if role != "status" and any(map(_AN_ANSWER.fullmatch, sample)) else "decision"
    return "status" if role == "status" else "text"
