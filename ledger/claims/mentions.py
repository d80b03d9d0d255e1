"""Every sentence and row as words that may name an outcome. Many a registered one is only counted, and never tested."""

import re

from ledger.claims import meanings, stemming, typography, vocabulary
from ledger.claims.meanings import Labels
from ledger.claims.phrases import any_of
from ledger.claims.prose.clauses import Span
from ledger.claims.prose.sentences import Setting
from ledger.claims.tabular import marks
from ledger.claims.tabular.layouts import BodyRow, TableLayout
from ledger.claims.tabular.schemes import Scheme
from ledger.model.claims import AnalysisKind, Mention, Role
from ledger.patterns import pattern

_NUMBERED_THING = r"(?:table|fig(?:ure|s?\.)?|appendix|supplement\w*|grade|phase|cycle|trial|study|group|type)s?"
_NUMBER_THAT_IS_NO_VALUE = pattern(
    any_of(
        rf"\b{_NUMBERED_THING} s?\d+\w?",  # Table S2, grade 3
        r"\[[\d, -]+\]",  # a citation
        r"\b(?:19|20)\d\d\b",  # a year
        r"[^\W\d]-?\d[\w.-]*",  # COVID-19, HbA1c
        r"[<>] ?\d+(?![.\d])",  # aged > 65
    )
)
_COUNT = pattern(rf"\b(?:no|none|neither|all|{vocabulary.COUNT})\b|\d")
_NO_PART_OF_A_NAME = pattern(
    any_of(
        r"\b(?:adjust|controll)\w+ for [^,;()]*",  # a covariate is no outcome
        # A length of time that is a result is no time point: "median 14 days", "3.5 months".
        r"(?:\b(?:was|were|versus|vs\.?|median|mean) \d+|\d\.\d+) (?:day|week|month|year)s",
    )
)
_REPORTED_ELSEWHERE = pattern(
    r"\b(?:elsewhere|separately|will be|underway"
    r"|not (?:yet )?(?:been )?(?:reported|analy|avail|presented|shown|collected))"
)


def of_sentence(quote: str, passage: int, span: Span, setting: Setting) -> Mention:
    text = typography.lowered(quote)
    return Mention(
        passage,
        *span,
        quote,
        wording=_NO_PART_OF_A_NAME.sub(" ", quote),
        context=setting.before,
        role=_role(text),
        is_among_results=setting.part in ("results", "unknown") and _may_be_a_finding(text),
        has_values=_has_values(text),
    )


def _role(text: str) -> Role:
    if not re.search(vocabulary.OUTCOME, text):
        return Role.UNSTATED
    roles = meanings.roles_in(text)
    return roles.pop() if len(roles) == 1 else Role.UNSTATED


def _may_be_a_finding(text: str) -> bool:
    if vocabulary.OTHERS.search(text) or _REPORTED_ELSEWHERE.search(text):
        return False
    return meanings.analysis_kind(text) != AnalysisKind.ASIDE


def _has_values(text: str) -> bool:
    """A count in words is a value, and so is a decision."""
    without_labels = _NUMBER_THAT_IS_NO_VALUE.sub(" ", stemming.without_times(text))
    return bool(_COUNT.search(without_labels) or meanings.decision_in(text))


def of_table(layout: TableLayout, scheme: Scheme, passage: int) -> list[Mention]:
    """Give a mention for each row with numbers. Give some for the caption and headers too, which may name outcomes."""
    rows = [row for row in layout.rows if row.has_numbers]
    if not rows:
        return []
    titles = [column.title for column in scheme.columns.all]
    context = " ; ".join([scheme.caption, *titles])
    mentions = [_of_row(row, scheme, passage, context) for row in rows]
    is_among_results = _is_among_results(scheme.labels, scheme)
    for title in dict.fromkeys([scheme.caption, *titles[1:]]):
        mentions.append(Mention(passage, 0, 0, title, title, context, scheme.labels.role, is_among_results))
    return mentions


def _of_row(row: BodyRow, scheme: Scheme, passage: int, context: str) -> Mention:
    name_columns = dict.fromkeys([0, *scheme.columns.of_names])
    names = [marks.unmarked(row.cells[column]) for column in name_columns]
    labels = meanings.labels_of_row(names[0]).under(row.labels).under(scheme.labels)
    stop = row.number + 1 if row.number else 0
    return Mention(
        passage,
        row.number,
        stop,
        quote=" | ".join(filter(None, row.cells)).replace(marks.BOLD, ""),
        wording=" ; ".join([*map(marks.unmarked, row.headings), *names]),
        context=context,
        role=labels.role,
        is_among_results=_is_among_results(labels, scheme),
    )


def _is_among_results(labels: Labels, scheme: Scheme) -> bool:
    return AnalysisKind.ASIDE not in (labels.analysis, scheme.labels.analysis)
