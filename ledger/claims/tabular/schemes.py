"""All that a table's headers, caption and notes say, before its rows are read."""

from msgspec import Struct
from msgspec.structs import replace

from ledger.claims import meanings, numerals, typography, vocabulary
from ledger.claims.meanings import Labels
from ledger.claims.phrases import Phrases
from ledger.claims.tabular import column_sets, columns, kinds, legends, marks
from ledger.claims.tabular.column_sets import ColumnGroup, ColumnSet
from ledger.claims.tabular.columns import PlannedHeaders, TableColumn
from ledger.claims.tabular.layouts import TableLayout
from ledger.claims.tabular.legends import Legend, MarkMeaning
from ledger.frames.numbers import BAYES_FACTORS
from ledger.model.claims import AnalysisKind, Claim, Role, Says

_INVERTED_ANSWERS = {
    **dict.fromkeys(("yes", "y", "true"), Says.NOT_SIGNIFICANT),
    **dict.fromkeys(("no", "n", "false"), Says.SIGNIFICANT),
}
_ANSWERS_OF_SUPPORT = {"yes": Says.SUPPORTED, "no": Says.UNSUPPORTED}
_SHOW_THE_DECIMAL_MARK = (*kinds.RESULTS, "level", "threshold")
# Note. All analyses are exploratory.
_ALL_EXPLORATORY = Phrases(rf"(?:^|(?<=\. ))(?:notes?\W+)?(?:all|these)(?: \w+){{1,3}} {vocabulary.UNPLANNED}")


class Scheme(Struct, frozen=True):
    columns: ColumnSet
    legend: Legend
    caption: str
    about: str
    """The caption and the general notes, in lower case."""
    labels: Labels
    """Those of the whole table."""
    decimal: numerals.DecimalMark
    rejects_hypotheses: bool
    """Its decisions are "supported" and "rejected", so both speak of the research hypothesis and not of the null."""
    blanks: list[tuple[ColumnGroup, Claim]]
    """Each group, the unknown ones last, with what the headers and notes say of every claim in it."""

    @property
    def has_evidence(self) -> bool:
        return not self.columns.by_kind.keys().isdisjoint(kinds.RAW_OR_ADJUSTED)

    @property
    def has_adjusted(self) -> bool:
        in_columns = any("adjusted" in (column.kind, column.in_brackets) for column in self.columns.all)
        return in_columns or "adjusted" in self.legend.brackets.values()

    def decision_in(self, cell: str, column: TableColumn) -> Says | None:
        """Read a cell as the answer to its header's question. None means that it is unclear."""
        word = cell.strip().lower()
        if column.is_inverted and word in _INVERTED_ANSWERS:
            return _INVERTED_ANSWERS[word]
        if column.asks_for_support and word in _ANSWERS_OF_SUPPORT:
            return _ANSWERS_OF_SUPPORT[word]
        if self.rejects_hypotheses and word == "rejected":
            return Says.UNSUPPORTED
        return meanings.decision_in_cell(cell)

    def meaning_of(self, mark: str, column: TableColumn) -> MarkMeaning:
        """An undefined star claims a rejection, unless adjusted values stand elsewhere to show that it is a raw one."""
        is_on_adjusted = column.kind == "adjusted"
        if mark in self.legend.marks:
            meaning = self.legend.marks[mark]
            return replace(meaning, corrected=True) if is_on_adjusted else meaning
        if not marks.is_star(mark):
            return MarkMeaning()
        if self.has_adjusted and not is_on_adjusted:
            return MarkMeaning(bound=legends.ANY_STAR)
        return MarkMeaning(Says.SIGNIFICANT)


def read(layout: TableLayout, caption: str, legend: Legend, planned: PlannedHeaders) -> Scheme:
    samples = layout.samples()
    column_set = column_sets.arrange(columns.read(layout.header, samples, legend, planned), planned)
    numbers = []
    for column, sample in zip(column_set.all, samples, strict=True):
        if column.kind in _SHOW_THE_DECIMAL_MARK:
            numbers += sample
    about = f"{typography.lowered(caption)} {legend.general}"
    groups = [*column_set.groups, *column_set.unknown_groups]
    return Scheme(
        column_set,
        legend,
        caption,
        about,
        labels=_labels(caption, column_set, legend),
        decimal=numerals.decimal_mark_in(numbers),
        rejects_hypotheses=_rejects_hypotheses(layout, column_set),
        blanks=[(group, _blank_claim(group, caption, about, legend)) for group in groups],
    )


def _rejects_hypotheses(layout: TableLayout, column_set: ColumnSet) -> bool:
    """A Bayes factor is "supported" where a p-value's null is "rejected", so only rows of one kind are compared."""
    decision_columns = [column.index for column in column_set.all if column.kind == "decision"]
    bayes_columns = [column.index for column in column_set.all if column.kind in BAYES_FACTORS]
    with_a_bayes_factor: set[str] = set()
    without: set[str] = set()
    for row in layout.rows:
        has_a_bayes_factor = any(row.cells[index] for index in bayes_columns)
        words = with_a_bayes_factor if has_a_bayes_factor else without
        words.update(row.cells[index].lower() for index in decision_columns)
    return any({"supported", "rejected"} <= words for words in (with_a_bayes_factor, without))


def _labels(caption: str, column_set: ColumnSet, legend: Legend) -> Labels:
    """The caption's footnotes come first, then the caption, the first header, and last the general notes."""
    labels = meanings.labels_of_heading(marks.unmarked(caption))
    for mark in marks.marks_on(caption):
        if mark in legend.marks:
            labels = legend.marks[mark].labels.under(labels)
    if column_set.all:
        labels = labels.under(meanings.labels_of_heading(column_set.all[0].title))
    if _ALL_EXPLORATORY.search(legend.general):
        labels = labels.under(Labels(Role.EXPLORATORY, AnalysisKind.FURTHER))
    return labels


def _blank_claim(group: ColumnGroup, caption: str, about_table: str, legend: Legend) -> Claim:
    about = f"{group.heading.lower()} {about_table}"
    return replace(
        group.blank_claim,
        percent=meanings.is_percent(about),
        unsigned=vocabulary.REVERSED.search(about) is not None,
        sides=meanings.sides(about),
        corrected=group.blank_claim.corrected or "adjusted" in legend.brackets.values(),
        context=caption,
    )
