"""What the headings, remarks and marks around a row's result say of it."""

from collections.abc import Iterable

from ledger.claims import meanings
from ledger.claims.meanings import Labels
from ledger.claims.tabular import layouts, marks
from ledger.claims.tabular.column_sets import ColumnGroup
from ledger.claims.tabular.layouts import BodyRow
from ledger.claims.tabular.legends import Legend, MarkMeaning
from ledger.claims.tabular.schemes import Scheme
from ledger.model.claims import CAUTIONS, WINS, AnalysisKind, Claim, Role, Says
from ledger.patterns import pattern

_WORDS_BEFORE_A_VALUE = pattern(r"[^=<>]{6,60}(?=[=<>])")  # "Interaction: p = .6"


def label(claim: Claim, row: BodyRow, group: ColumnGroup, scheme: Scheme, names: Iterable[str | None]) -> None:
    """Give a claim its role and kind of analysis, and whatever decision or bound its marks stand for.

    The nearest label holds: the cell's, the row's, the column's, the panel's, and last the table's.
    """
    labels = group.labels.under(row.labels).under(scheme.labels)
    labels = _by_remarks(claim, row, group, scheme, labels)
    for name in (claim.other_name, claim.wording, claim.id):
        if name:
            labels = meanings.labels_of_row(layouts.name_without_serial(name)).under(labels)
    if scheme.legend.marks:
        labels = _read_marks_on_names(claim, group, [*row.headings, *names], scheme.legend, labels)
    labels = _read_marks_on_cells(claim, row, group, scheme, labels)

    if claim.printed and not claim.says:
        claim.says = row.decision_by_heading
    claim.role = claim.role or labels.role
    claim.analysis = AnalysisKind.FURTHER if claim.role == Role.EXPLORATORY else labels.analysis


def _by_remarks(claim: Claim, row: BodyRow, group: ColumnGroup, scheme: Scheme, labels: Labels) -> Labels:
    """Read the words in a row's cells: its status, its family, whether it was planned, and any before a value."""
    for column in scheme.columns.of_kind("status"):
        labels = meanings.labels_of_heading(row.cells[column.index]).under(labels)
    if claim.family:
        labels = meanings.labels_of_heading(claim.family).under(labels)
    planned = scheme.columns.of_kind("planned")
    if planned and row.cells[planned[0].index].lower().startswith("no"):
        labels = Labels(Role.EXPLORATORY)
    for column in group.columns:
        if words := _WORDS_BEFORE_A_VALUE.match(row.cells[column.index]):
            labels = Labels(analysis=meanings.analysis_kind(words[0].lower())).under(labels)
    return labels


def _read_marks_on_names(
    claim: Claim, group: ColumnGroup, names: list[str | None], legend: Legend, labels: Labels
) -> Labels:
    """Read the marks on a result's headers, then on its row's names. Only the latter can claim a rejection."""
    on_headers: list[str] = []
    for column in group.columns:
        on_headers += column.marks
    on_names = []
    for name in filter(None, names):
        on_names += marks.marks_on(name)
    for mark in on_headers + on_names:
        if meaning := legend.marks.get(mark):
            labels = meaning.labels.under(labels)
            if meaning.says in CAUTIONS or (meaning.says in WINS and mark in on_names):
                claim.says = claim.says or meaning.says
    return labels


def _read_marks_on_cells(claim: Claim, row: BodyRow, group: ColumnGroup, scheme: Scheme, labels: Labels) -> Labels:
    is_marked_as_rejected = False
    for column in group.columns:
        for mark in _marks_to_read(row.cells[column.index]):
            meaning = scheme.meaning_of(mark, column)
            labels = meaning.labels.under(labels)
            is_marked_as_rejected |= meaning.is_a_rejection
            _apply(meaning, claim)
            # An undefined mark under an unknown header may mean anything, unless the cell is plainly a coefficient's.
            if column.kind == "number" and mark not in scheme.legend.marks and "se" not in claim.printed:
                claim.borrowed = True
    if scheme.legend.marks_rejections and not is_marked_as_rejected and claim.printed:
        claim.says = claim.says or Says.NO_EFFECT
    return labels


def _marks_to_read(cell: str) -> list[str]:
    """Of a cell's runs of stars only the first counts, and it is read before the other marks."""
    on_cell = marks.marks_on(cell)
    if not on_cell:
        return []
    stars = [mark for mark in on_cell if marks.is_star(mark)]
    others = [mark for mark in on_cell if not marks.is_star(mark)]
    return stars[:1] + others


def _apply(meaning: MarkMeaning, claim: Claim) -> None:
    printed = claim.printed
    if meaning.bound:
        printed[meaning.bounded_quantity] = meaning.bound
    elif meaning.says in WINS or (meaning.says and not claim.says):
        claim.says = meaning.says
    elif meaning.adjusted:
        printed["adjusted"] = meaning.adjusted
        claim.corrected = meaning.corrected
    elif meaning.corrected and "p" in printed and "adjusted" not in printed:
        printed["adjusted"] = printed.pop("p")
        claim.corrected = True
