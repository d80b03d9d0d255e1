"""What a sentence, a caption or a header says of a whole family: its level, procedure, criterion, size and order."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from ledger.claims import levels, meanings, stemming, vocabulary
from ledger.claims.phrases import Phrases, any_of, not_after
from ledger.claims.prose import quantities
from ledger.claims.prose.clauses import Span
from ledger.model.claims import WINS, AnalysisKind, StatementKind
from ledger.patterns import pattern

_NOT_OF_A_FAMILY = Phrases(
    vocabulary.POWER.source,
    vocabulary.OTHERS.source,
    r"cronbach\S{0,2}|reliab\w{1,6}|consistency|would|^had|post[- ]?hoc|other (?:analyses|outcomes|tests|comparisons)",
    r"(?:widths?|intervals) .{0,40}not",  # the widths of the intervals were not adjusted
    # These are about choosing covariates.
    r"stepwise|backward|forward",
    r"(?:enter|entry|remain|retain|inclu)\w{0,4} (?:\w{1,12} ){0,3}models?",
)
# This stands before a method that was not used: "rather than Holm's", "without a Bonferroni".
_DECLINED = pattern(r"\b(?:(?:than|instead of|unlike)(?: \w+){0,3}|(?:not(?: \w+)?|without|no)(?: an?| the)?) $")
_OTHER_PROCEDURES = pattern("storey|sequence|hierarchical|bky")  # than those in vocabulary.MULTIPLICITY
_CONTROLS = Phrases(r"(?:control|correct|adjust|protect|maintain)\w{0,5}|held|kept")
_OF_ONE_STEP = pattern(r"\b(?:after|before|if|because|since|not)\b")  # B was tested only if A was significant

_COUNT = rf"(?:\d{{1,3}}(?:,\d{{3}}){{1,3}}|{vocabulary.COUNT})"  # 12,400; twelve
_NOT_INSIDE_A_NUMBER = r"(?<![\d.,-])"
_NOT_A_SUBSET = not_after("other ", "first ", "last ", "remaining ", "these ")
_ADJECTIVE = any_of(vocabulary.PRIMARY, vocabulary.SECONDARY, vocabulary.REGISTERED, "main|key|co-equal|statistical")
_TESTS = r"(?:tests|outcomes|hypotheses|comparisons|end[- ]?points|correlations|metrics|predictions)"
_SO_MANY_TESTS = rf"(?P<size>{_COUNT})(?: {_ADJECTIVE}){{0,3}} {_TESTS}"
_FEATURES = r"(?:genes|transcripts|proteins|metabolites|variants|snps|features)"
_WERE_SIGNIFICANT = r"(?:(?:that )?(?:were|are) )?(?:significant(?:ly)?|differentially|at (?:an? )?fdr)"
# four key secondary outcomes
_SIZE = Phrases(rf"{_NOT_INSIDE_A_NUMBER}{_NOT_A_SUBSET}{_SO_MANY_TESTS}")
# two of our five hypotheses
_SOME_OF_THE_TESTS = Phrases(rf"(?P<discoveries>{vocabulary.COUNT}) (?:out )?of (?:the |our )?{_SO_MANY_TESTS}")
# 18 genes were differentially expressed
_DISCOVERED_FEATURES = Phrases(
    rf"{_NOT_INSIDE_A_NUMBER}(?<!of )(?<!of the )(?P<discoveries>{_COUNT}) {_FEATURES} {_WERE_SIGNIFICANT}"
)

_MARGIN_NAME = r"(?:(?:inferiority|equivalence|with) (?:bounds?|limits?)|margins?)"
_WAS_SET_AT = r"(?:(?: (?:of|was|were|is|are|set|at|to|=)){1,3}|[,:]|(?= [\d.±]))"
_SYMBOL_AND_SIGN = r"(?: \w{1,2} =)? ?(?:±|\+/-|-)? ?"
# a non-inferiority margin of 1.3; equivalence bounds were set at d = ±0.3
_MARGIN = Phrases(rf"{_MARGIN_NAME}{_WAS_SET_AT}{_SYMBOL_AND_SIGN}(?P<margin>\d{{1,6}}(?:\.\d+)?|\.\d+)")

SPENDING = {
    "obrien-fleming": Phrases(r"o\W?brien(?:\W{1,3}| and )fleming"),
    "pocock": Phrases(r"pocock"),
    "haybittle-peto": Phrases(r"haybittle"),
}
_NOT_OF_EFFICACY = pattern("futility|safety|harm")


class Declaration(Struct, frozen=True):
    """A statement that does not yet know its place in the paper."""

    kind: StatementKind
    value: str
    span: Span = (0, 0)
    """Where a level stands in its sentence. The other kinds have no span."""
    out_of: int | None = None


@lru_cache(maxsize=256)
def in_sentence(text: str, *, is_heading: bool = False) -> tuple[Declaration, ...]:
    """Read a sentence in lower case. One about another analysis, or other people's, states nothing of a family."""
    if _NOT_OF_A_FAMILY.search(text):
        return ()
    if meanings.analysis_kind(text) in (AnalysisKind.FURTHER, AnalysisKind.ASIDE):
        return tuple(_spending(text))  # since "interim" marks a further analysis too
    procedures = list(_procedures(text))
    return (
        *_levels(text, is_heading=is_heading),
        *procedures,
        *_criteria(text),
        *_discovered_features(text),
        *_size(text, names_a_procedure=bool(procedures)),
        *_order(text),
        *_margins(text),
        *_spending(text),
    )


def _levels(text: str, *, is_heading: bool) -> Iterator[Declaration]:
    for level, span in levels.stated_in(text, is_heading=is_heading):
        yield Declaration("level", level, span)


def _procedures(text: str) -> Iterator[Declaration]:
    if not vocabulary.MULTIPLICITY.search(text) and not _OTHER_PROCEDURES.search(text):
        return
    for procedure, names in vocabulary.PROCEDURE_NAMES.items():
        if name := names.search(text):
            if not _is_declined(name):
                yield Declaration("procedure", procedure)
            text = names.blank(text)  # so that "Benjamini-Hochberg" is not read as Hochberg's too


def _is_declined(method: re.Match[str]) -> bool:
    before = method.string[: method.start()]
    return _DECLINED.search(before) is not None


def _criteria(text: str) -> Iterator[Declaration]:
    if not _CONTROLS.search(text) or vocabulary.NEGATION.search(text):
        return
    for criterion in ("fwer", "fdr"):
        if vocabulary.CRITERION_NAMES[criterion].search(text):
            yield Declaration("criterion", criterion)


def _discovered_features(text: str) -> Iterator[Declaration]:
    if match := _DISCOVERED_FEATURES.search(text):
        yield Declaration("discoveries", str(_count(match["discoveries"])))


def _size(text: str, *, names_a_procedure: bool) -> Iterator[Declaration]:
    """Yield how many tests there are or, from "two of five tests were significant", how many discoveries."""
    size = _SIZE.search(text)
    if not size:
        return
    if share := _SOME_OF_THE_TESTS.search(text):
        if meanings.decision_in(text) in WINS:
            yield Declaration("discoveries", str(_count(share["discoveries"])), out_of=_count(share["size"]))
        return
    is_about_the_plan = names_a_procedure or vocabulary.MULTIPLICITY.search(text) or "registered" in text
    is_about_results = vocabulary.SIGNIFICANCE.search(text) or vocabulary.SUPPORT.search(text)
    if is_about_the_plan and not is_about_results:
        yield Declaration("tests", str(_count(size["size"])))


def _count(written: str) -> int:
    return int(stemming.number_of(written.replace(",", "")))


def _order(text: str) -> Iterator[Declaration]:
    if vocabulary.ORDER.search(text) and not _OF_ONE_STEP.search(text):
        yield Declaration("order", text)


def _margins(text: str) -> Iterator[Declaration]:
    if "inferior" in text or "equivalen" in text:
        for match in _MARGIN.finditer(text):
            yield Declaration("margin", quantities.clean(match["margin"]))


def _spending(text: str) -> Iterator[Declaration]:
    is_of_boundaries = "spending" in text or "boundar" in text
    if not is_of_boundaries or _NOT_OF_EFFICACY.search(text):
        return
    for function, names in SPENDING.items():
        name = names.search(text)
        if name and not _is_declined(name):
            yield Declaration("spending", function)
