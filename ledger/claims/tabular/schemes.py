"""All that a table's headers, caption and notes say, before its rows are read."""

from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from ledger.claims import cells, meanings, statistics, vocabulary
from ledger.claims.meanings import Labels
from ledger.claims.prose import quantities
from ledger.claims.tabular import fields, kinds, legends
from ledger.claims.tabular.fields import Field, Group
from ledger.claims.tabular.legends import Legend, Meaning
from ledger.claims.vocabulary import Phrases
from ledger.model.claims import AnalysisKind, Claim, Measure, Role, Says

_INVERTED = {
    **dict.fromkeys(("yes", "y", "true"), Says.NOT_SIGNIFICANT),
    **dict.fromkeys(("no", "n", "false"), Says.SIGNIFICANT),
}
_OF_SUPPORT = {"yes": Says.SUPPORTED, "no": Says.UNSUPPORTED}
_ALL_EXPLORATORY = Phrases(rf"(?:^|(?<=\. ))(?:notes?\W+)?(?:all|these)(?: \w+){{1,3}} {vocabulary.EXPLORATORY}")
_OF_AN_ESTIMATE = ("estimate", "number", "interval", "lower", "upper")
_ANY_STAR = "<0.1"  # the weakest p-value that a star is ever given to


class Scheme(Struct, frozen=True, dict=True):
    fields: list[Field]
    id_columns: list[int]
    legend: Legend
    caption: str
    decimal: cells.Decimal
    rejects_hypotheses: bool
    """Its decisions are "supported" and "rejected", so both speak of the research hypothesis and not of the null."""

    @cached_property
    def groups(self) -> list[Group]:
        return fields.groups(self.fields)

    @cached_property
    def name_columns(self) -> list[int]:
        return [column for column in fields.name_columns(self.fields) if column not in self.id_columns]

    @cached_property
    def by_kind(self) -> dict[str, list[Field]]:
        by_kind: dict[str, list[Field]] = {}
        for field in self.fields:
            by_kind.setdefault(field.kind, []).append(field)
        return by_kind

    @cached_property
    def labels(self) -> Labels:
        """Of the whole table: by its caption, its first header, or a note that opens "All analyses are exploratory"."""
        labels = self.with_marks(meanings.of_heading(legends.unmarked(self.caption)), legends.marks_on(self.caption))
        first_header = meanings.of_heading(self.fields[0].title) if self.fields else Labels()
        labels = labels.under(first_header)
        if _ALL_EXPLORATORY.search(self.legend.general):
            return labels.under(Labels(Role.EXPLORATORY, AnalysisKind.FURTHER))
        return labels

    @cached_property
    def about(self) -> str:
        return f"{meanings.lowered(self.caption)} {self.legend.general}"

    @cached_property
    def columns_of_degrees(self) -> list[int]:
        """Where there are several statistics, nothing says whose these would be."""
        columns = [one.column for one in self.fields if one.lines and statistics.is_header_of_degrees(one.lines[-1])]
        return columns if len(self.by_kind.get("statistic", [])) == 1 else []

    @cached_property
    def has_evidence(self) -> bool:
        return not self.by_kind.keys().isdisjoint(kinds.EVIDENCE)

    @cached_property
    def has_adjusted(self) -> bool:
        in_columns = any("adjusted" in (field.kind, field.in_brackets) for field in self.fields)
        return in_columns or "adjusted" in self.legend.brackets.values()

    def first(self, *wanted: str) -> list[Field]:
        """The first column of each of these kinds, where there is one."""
        return [self.by_kind[kind][0] for kind in wanted if kind in self.by_kind]

    def with_marks(self, labels: Labels, marks: list[str] | tuple[str, ...]) -> Labels:
        for mark in marks:
            labels = self.legend.marks.get(mark, Meaning()).labels.under(labels)
        return labels

    def blank_claim(self, group: Group) -> Claim:
        """What the headers and notes say of every claim in a group's columns."""
        estimates = [field for field in group.fields if field.kind in _OF_AN_ESTIMATE]
        about = f"{group.heading.lower()} {self.about}"
        return Claim(
            measure=next((field.measure for field in estimates if field.measure), Measure.UNNAMED),
            guessed=group.fields[0].kind == "number",
            percent=quantities.is_percent(about),
            unsigned=vocabulary.REVERSED.search(about) is not None,
            confidence=next((field.confidence for field in estimates if field.confidence), None),
            sides=meanings.sides(about),
            corrected=any(field.corrected for field in group.fields) or "adjusted" in self.legend.brackets.values(),
            borrowed=any(field.is_doubtful for field in group.fields),
            context=self.caption,
        )

    @cached_property
    def blanks(self) -> list[tuple[Group, Claim]]:
        """Each group, and each column of other numbers as a group of its own, since its cells may hold results."""
        others = self.by_kind.get("number", [])
        lone = [Group([field], field.title, meanings.of_heading(field.title)) for field in others]
        return [(group, self.blank_claim(group)) for group in [*self.groups, *lone]]

    def says(self, cell: str, field: Field) -> Says | None:
        word = cell.strip().lower()
        if field.is_inverted and word in _INVERTED:
            return _INVERTED[word]
        if field.asks_for_support and word in _OF_SUPPORT:
            return _OF_SUPPORT[word]
        if self.rejects_hypotheses and word == "rejected":
            return Says.UNSUPPORTED
        return meanings.cell_says(cell)

    def meaning_of(self, mark: str, *, on_adjusted: bool) -> Meaning:
        """An undefined star claims a rejection, unless adjusted values stand elsewhere to show that it is a raw one."""
        if mark in self.legend.marks:
            meaning = self.legend.marks[mark]
            return replace(meaning, corrected=True) if on_adjusted else meaning
        if not mark.startswith("*"):
            return Meaning()
        return Meaning(bound=_ANY_STAR) if self.has_adjusted and not on_adjusted else Meaning(Says.SIGNIFICANT)
