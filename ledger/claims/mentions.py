"""Every sentence and row as words that may name an outcome. Many a registered one is only counted, and never tested."""

import re

from ledger.claims import meanings, stemming, vocabulary
from ledger.claims.meanings import Labels
from ledger.claims.prose.sentences import Setting
from ledger.claims.tabular import legends
from ledger.claims.tabular.layouts import TableLayout
from ledger.claims.tabular.schemes import Scheme
from ledger.model.claims import AnalysisKind, Mention, Role
from ledger.patterns import pattern

_NO_VALUE = pattern(
    r"\b(?:table|fig(?:ure|s?\.)?|appendix|supplement\w*|grade|phase|cycle|trial|study|group|type)s? s?\d+\w?"
    r"|\[[\d, -]+\]|\b(?:19|20)\d\d\b|[^\W\d]-?\d[\w.-]*|[<>] ?\d+(?![.\d])"
)
# A covariate names no outcome, and a length of time that is a result is no time point.
_NO_NAME = pattern(
    r"\b(?:adjust|controll)\w+ for [^,;()]*"
    r"|(?:\b(?:was|were|versus|vs\.?|median|mean) \d+|\d\.\d+) (?:day|week|month|year)s"
)
_A_COUNT = pattern(rf"\b(?:no|none|neither|all|{vocabulary.COUNT})\b|\d")
_ELSEWHERE = pattern(
    r"\b(?:elsewhere|separately|will be|underway"
    r"|not (?:yet )?(?:been )?(?:reported|analy|avail|presented|shown|collected))"
)


def _role(text: str) -> Role:
    roles = meanings.roles_in(text) if re.search(vocabulary.OUTCOME, text) else set()
    return roles.pop() if len(roles) == 1 else Role.UNSTATED


def of_sentence(quote: str, passage: int, span: tuple[int, int], setting: Setting) -> Mention:
    text = meanings.lowered(quote)
    has_values = _A_COUNT.search(_NO_VALUE.sub(" ", stemming.without_times(text))) or meanings.says(text)
    is_of_results = setting.part in ("results", "unknown") and not vocabulary.OTHERS.search(text)
    is_a_finding = is_of_results and not _ELSEWHERE.search(text) and meanings.analysis(text) != AnalysisKind.ASIDE
    return Mention(
        passage,
        *span,
        quote,
        wording=_NO_NAME.sub(" ", quote),
        context=setting.before,
        role=_role(text),
        is_among_results=is_a_finding,
        has_values=bool(has_values),
    )


def of_table(layout: TableLayout, scheme: Scheme, passage: int) -> list[Mention]:
    """Each row with numbers; and the header, which names the outcomes of a table that has them in columns."""
    mentions = []
    for row in layout.rows:
        if not any(re.search(r"\d", cell) for cell in row.cells[1:]):
            continue
        names = [legends.unmarked(row.cells[column]) for column in dict.fromkeys([0, *scheme.name_columns])]
        labels = meanings.of_row(names[0]).under(row.labels).under(scheme.labels)
        wording = " ; ".join([*map(legends.unmarked, row.headings), *names])
        quote = " | ".join(filter(None, row.cells)).replace(legends.BOLD, "")
        mentions.append(_of_cells(passage, row.number, quote, wording, labels, scheme))
    if mentions:
        for title in dict.fromkeys([scheme.caption, *(field.title for field in scheme.fields[1:])]):
            mentions.append(_of_cells(passage, 0, title, title, scheme.labels, scheme))
    return mentions


def _of_cells(passage: int, row: int, quote: str, wording: str, labels: Labels, scheme: Scheme) -> Mention:
    context = " ; ".join([scheme.caption, *(field.title for field in scheme.fields)])
    is_a_finding = AnalysisKind.ASIDE not in (labels.analysis, scheme.labels.analysis)
    return Mention(passage, row, row and row + 1, quote, wording, context, labels.role, is_a_finding, has_values=True)
