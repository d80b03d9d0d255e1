"""What a sentence, a caption or a header says of a whole family: its level, procedure, criterion, size and order."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ledger.claims import meanings, stemming, vocabulary
from ledger.claims.prose import quantities
from ledger.claims.prose.clauses import Span
from ledger.claims.vocabulary import Phrases
from ledger.model.claims import WINS, AnalysisKind, StatementKind
from ledger.patterns import pattern

_HIGHEST_LEVEL = 0.3  # a larger alpha is Cronbach's
_DECIMAL = r"(?:\d(?:\.\d+)?(?:e-| ?[×x] ?10(?:\^?-|⁻))[\d⁰¹²³⁴-⁹]{1,2}|0?\.\d+|0,\d+)"
_PER_CENT = r"(?:\d{1,2}(?:\.\d+)?|one|five|ten|twenty) ?(?:%|per ?cent)"
_LEVEL = rf"(?P<level>{_DECIMAL}(?: ?/ ?[1-9]\d{{0,6}}(?![\d.]\d))?|{_PER_CENT})(?! ?(?:%|ci\b|confidence))"
_WORDS = r"(?: [^\s\d]{1,24}){0,10}?"
_RATE = r"(?:false[- ]discovery rate|fdr|fwer|family-? ?wise(?: error| rate| level)|type (?:i|1) error|error rate)"
_BELOW = r"(?:[pq](?:[- ]values?)?(?: of)? ?(?:<=?|=|less than(?: or equal to)?|below|under) ?)"
_LEVELS = (
    # α = .05; an alpha level of 5%; alpha was set at .05
    Phrases(rf"(?:α|alpha)(?:[- ](?:level|error|threshold))?(?: was| is)?(?: set)? ?(?:=|of|at|to|:|<)? ?{_LEVEL}"),
    # controlled the false discovery rate across four outcomes at q = 0.10
    Phrases(rf"{_RATE}{_WORDS} (?:at(?: most)?|of|to|below|was|is)(?: an?| the)?(?: level)?(?: of)? {_BELOW}?{_LEVEL}"),
    # a significance level of .05; statistical significance was set at p < .05
    Phrases(
        rf"(?:significance(?= (?:level|threshold|was|is))|level of (?:statistical )?significance"
        r"|(?:sided|tailed|overall) level)"
        rf"{_WORDS} (?:at|of|as|to|was|=) {_BELOW}?{_LEVEL}(?! level)"
    ),
    # tested at the 5% level; the 5% error rate
    Phrases(rf"(?<!significant at the )(?<!significant at a ){_LEVEL}(?: significance)? (?:level|{_RATE})"),
    # 18 genes at FDR < 0.1; a lower bound only picks out the strongest
    Phrases(rf"at (?:an? )?(?:fdr|fwer) ?(?:<=?|=) ?(?!0?\.0[0-4]|[1-4] ?%|\d(?:\.\d+)?e){_LEVEL}"),
    # Holm's procedure at 0.05
    Phrases(rf"(?:procedure|correction|corrected|method|tested|rejecting|holm|hochberg){_WORDS} at {_BELOW}?{_LEVEL}"),
)
_THRESHOLD = Phrases(rf"{vocabulary.THRESHOLD}{_WORDS}(?: of| was| is| =|:)? {_BELOW}?{_LEVEL}")  # a threshold of .0125
_COMPARED_WITH = Phrases(rf"(?:compared|tested|judged|smallest|next|largest) (?:with|against|to) {_LEVEL}")
_DEFINED_LEVEL = Phrases(rf"{_BELOW}{_LEVEL}")  # P < 0.05 was considered significant
_HEADED_LEVEL = Phrases(rf"(?:q|fdr|fwer|level|significant if(?: p)?) ?(?:=|<|:) ?{_LEVEL}")  # in a caption or a header

_OF_SIGNIFICANCE = pattern(r"(?:significance|corrected|adjusted) (?:\w+ )?(?:threshold|criteri|cut)")
_BEFORE_A_RESULT = pattern(r"\([^()]*\bp ?[=<] ?$")
_A_GRADE = pattern(r"[^\d.]{0,50}\b(?:marginal|borderline|trend|tendency|suggestive|highly)")  # after "p < .10"

_KIND = rf"(?:{vocabulary.PRIMARY}|{vocabulary.SECONDARY}|{vocabulary.REGISTERED}|main|key|co-equal|statistical)"
_TESTS = r"(?:tests|outcomes|hypotheses|comparisons|end[- ]?points|correlations|metrics|predictions)"
_MANY = rf"(?:\d{{1,3}}(?:,\d{{3}}){{1,3}}|{vocabulary.COUNT})"
_SIZE = Phrases(
    r"(?<![\d.,-])(?<!other )(?<!first )(?<!last )(?<!remaining )(?<!these )"
    rf"(?P<size>{_MANY})(?: {_KIND}){{0,3}} {_TESTS}"
)
_SCORE = Phrases(
    rf"(?P<won>{vocabulary.COUNT}) (?:out )?of (?:the |our )?(?P<size>{_MANY})(?: {_KIND}){{0,3}} {_TESTS}"
)
_HITS = Phrases(  # 18 genes were differentially expressed
    rf"(?<![\d.,-])(?<!of )(?<!of the )(?P<won>{_MANY})"
    r" (?:genes|transcripts|proteins|metabolites|variants|snps|features)"
    r" (?:(?:that )?(?:were|are) )?(?:significant(?:ly)?|differentially|at (?:an? )?fdr)"
)
_MARGIN = Phrases(  # a non-inferiority margin of 1.3; equivalence bounds were set at d = ±0.3
    r"(?:(?:inferiority|equivalence|with) (?:bounds?|limits?)|margins?)"
    r"(?:(?: (?:of|was|were|is|are|set|at|to|=)){1,3}|[,:]|(?= [\d.±]))"
    r"(?: \w{1,2} =)? ?(?:±|\+/-|-)? ?(?P<margin>\d{1,6}(?:\.\d+)?|\.\d+)"
)
SPENDING = {
    "obrien-fleming": Phrases(r"o\W?brien(?:\W{1,3}| and )fleming"),
    "pocock": Phrases(r"pocock"),
    "haybittle-peto": Phrases(r"haybittle"),
}
_DECLINED = pattern(r"\b(?:(?:than|instead of|unlike)(?: \w+){0,3}|(?:not(?: \w+)?|without|no)(?: an?| the)?) $")
_CONTROLS = Phrases(r"(?:control|correct|adjust|protect|maintain)\w{0,5}|held|kept")
_NOT_OF_A_FAMILY = Phrases(
    vocabulary.POWER.source,
    vocabulary.OTHERS.source,
    r"cronbach\S{0,2}|reliab\w{1,6}|consistency|would|^had|post[- ]?hoc|other (?:analyses|outcomes|tests|comparisons)",
    r"(?:widths?|intervals) .{0,40}not",
    r"stepwise|backward|forward",  # choosing covariates
    r"(?:enter|entry|remain|retain|inclu)\w{0,4} (?:\w{1,12} ){0,3}models?",
)


class Stated(Struct, frozen=True):
    kind: StatementKind
    value: str
    span: Span = (0, 0)
    """Of a level."""
    out_of: int | None = None


def in_sentence(text: str, *, is_heading: bool = False) -> list[Stated]:
    """`text` is in lower case. A sentence about another analysis, or other people's, states nothing of a family."""
    if _NOT_OF_A_FAMILY.search(text):
        return []
    if meanings.analysis(text) in (AnalysisKind.FURTHER, AnalysisKind.ASIDE):
        return list(_spending(text))  # "interim" marks a further analysis too
    procedures = list(_procedures(text))
    of_testing = [*_levels(text, is_heading), *procedures, *_criteria(text), *_sizes(text, bool(procedures))]
    return [*of_testing, *_order(text), *_margins(text), *_spending(text)]


def _spending(text: str) -> Iterator[Stated]:
    is_of_efficacy = ("spending" in text or "boundar" in text) and not re.search("futility|safety|harm", text)
    for name, phrases in SPENDING.items() if is_of_efficacy else ():
        if (match := phrases.search(text)) and not _DECLINED.search(text[: match.start()]):
            yield Stated("spending", name)


def _margins(text: str) -> Iterator[Stated]:
    for match in _MARGIN.every(text) if "inferior" in text or "equivalen" in text else ():
        yield Stated("margin", quantities.clean(match["margin"]))


def _levels(text: str, is_heading: bool) -> Iterator[Stated]:
    if not re.search(r"\d|cent\b", text):
        return
    patterns = list(_LEVELS)
    is_of_a_correction = vocabulary.MULTIPLICITY.search(text)
    if "significan" in text and vocabulary.DEFINITION.search(text) and not re.search(r"[*†‡]", text):
        patterns.append(_DEFINED_LEVEL)
    if is_of_a_correction or _OF_SIGNIFICANCE.search(text):
        patterns.append(_THRESHOLD)
    if is_of_a_correction:
        patterns.append(_COMPARED_WITH)
    if is_heading:
        patterns.append(_HEADED_LEVEL)
    matches = {match.span("level"): match for phrases in patterns for match in phrases.every(text)}
    for (start, stop), match in matches.items():
        level = _as_a_number(match["level"])
        is_a_result = _BEFORE_A_RESULT.search(text[:start]) and not re.search("level|threshold", text[:start])
        if level and 0 < float(level) <= _HIGHEST_LEVEL and not is_a_result and not _A_GRADE.match(text, stop):
            yield Stated("level", level, (start, stop))


def _as_a_number(level: str) -> str:
    """Of "0.05", "ten per cent" or "0.05/3"."""
    amount, is_per_cent, _ = re.sub(r" ?per ?cent", "%", level).partition("%")
    amount, _, divisor = amount.partition("/")
    number = quantities.clean(f"{vocabulary.NUMBER_WORDS.get(amount, amount)}{is_per_cent}")
    return f"{float(number) / int(divisor):.3g}" if number and divisor else number


def _procedures(text: str) -> Iterator[Stated]:
    if not vocabulary.MULTIPLICITY.search(text) and not re.search("storey|sequence|hierarchical|bky", text):
        return
    for name, phrases in vocabulary.PROCEDURES.items():
        if match := phrases.search(text):
            if not _DECLINED.search(text[: match.start()]):
                yield Stated("procedure", name)
            text = phrases.blank(text)


def _criteria(text: str) -> Iterator[Stated]:
    if _CONTROLS.search(text) and not vocabulary.NEGATION.search(text):
        for name in ("fwer", "fdr"):
            if vocabulary.CRITERIA[name].search(text):
                yield Stated("criterion", name)


def _count(word: str) -> int:
    return int(stemming.number_of(word.replace(",", "")))


def _sizes(text: str, names_a_procedure: bool) -> Iterator[Stated]:
    if hits := _HITS.search(text):
        yield Stated("discoveries", str(_count(hits["won"])))
    size = _SIZE.search(text)
    if not size:
        return
    said = meanings.says(text)
    if score := _SCORE.search(text):
        if said in WINS:
            yield Stated("discoveries", str(_count(score["won"])), out_of=_count(score["size"]))
        return
    is_about_the_plan = names_a_procedure or vocabulary.MULTIPLICITY.search(text) or re.search("registered", text)
    is_about_results = vocabulary.SIGNIFICANCE.search(text) or vocabulary.SUPPORT.search(text)
    if is_about_the_plan and not is_about_results:
        yield Stated("tests", str(_count(size["size"])))


def _order(text: str) -> Iterator[Stated]:
    is_of_one_step = re.search(r"\b(?:after|before|if|because|since|not)\b", text)
    if vocabulary.ORDER.search(text) and not is_of_one_step:
        yield Stated("order", text)
