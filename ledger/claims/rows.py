"""The claims in one row of a table that a person would read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ledger.claims import cells, composites, fields, legends, meanings, quantities, vocabulary
from ledger.claims.fields import Field, Group
from ledger.claims.layouts import Row
from ledger.claims.legends import Legend, Meaning
from ledger.claims.meanings import Labels
from ledger.model.claims import CAUTIONS, WINS, Analysis, Claim, Measure, Role, Says

_INVERTED = {
    **dict.fromkeys(("yes", "y", "true"), Says.NOT_SIGNIFICANT),
    **dict.fromkeys(("no", "n", "false"), Says.SIGNIFICANT),
}
_WORDS_BEFORE_A_P = re.compile(r"[^=<>]{6,60}(?=[=<>])")
_ANY_STAR = "<0.1"  # the weakest p-value that a star is ever given to


@dataclass(frozen=True)
class Reading:
    """All that is known of a table before its rows are read."""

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
        noted = re.search(
            rf"(?:^|\. )(?:notes?\W+)?(?:all|these)(?: \w+){{1,3}} {vocabulary.EXPLORATORY}", self.legend.general
        )
        return labels.under(first_header).under(Labels(Role.EXPLORATORY, Analysis.FURTHER) if noted else Labels())

    @cached_property
    def about(self) -> str:
        return f"{meanings.lowered(self.caption)} {self.legend.general}"

    @cached_property
    def has_evidence(self) -> bool:
        return not self.by_kind.keys().isdisjoint(fields.EVIDENCE)

    @cached_property
    def has_adjusted(self) -> bool:
        return any("adjusted" in (field.kind, field.in_brackets) for field in self.fields) or (
            "adjusted" in self.legend.brackets.values()
        )

    def with_marks(self, labels: Labels, marks: list[str] | tuple[str, ...]) -> Labels:
        for mark in marks:
            labels = self.legend.marks.get(mark, Meaning()).labels.under(labels)
        return labels

    def blank_claim(self, group: Group) -> Claim:
        """What the headers and notes say of every claim in a group's columns."""
        estimates = [
            field for field in group.fields if field.kind in ("estimate", "number", "interval", "lower", "upper")
        ]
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
        lone = [
            Group([field], field.title, meanings.of_heading(field.title)) for field in self.by_kind.get("number", [])
        ]
        return [(group, self.blank_claim(group)) for group in [*self.groups, *lone]]

    def says(self, cell: str, field: Field) -> Says | None:
        if field.is_inverted and cell.strip().lower() in _INVERTED:
            return _INVERTED[cell.strip().lower()]
        if self.rejects_hypotheses and cell.strip().lower() == "rejected":
            return Says.UNSUPPORTED
        if field.asks_for_support and cell.strip().lower() in ("yes", "no"):
            return Says.SUPPORTED if cell.strip().lower() == "yes" else Says.UNSUPPORTED
        return meanings.cell_says(cell)

    def meaning_of(self, mark: str, *, on_adjusted: bool) -> Meaning:
        """An undefined star claims a rejection, unless adjusted values stand elsewhere to show that it is a raw one."""
        if mark in self.legend.marks:
            meaning = self.legend.marks[mark]
            return replace(meaning, corrected=True) if on_adjusted else meaning
        if not mark.startswith("*"):
            return Meaning()
        return Meaning(bound=_ANY_STAR) if self.has_adjusted and not on_adjusted else Meaning(Says.SIGNIFICANT)


def claims_in(row: Row, reading: Reading) -> Iterator[Claim]:
    named, row_marks = _named(row, reading)
    quote = " | ".join(cell.replace(legends.BOLD, "") for cell in row.cells[:20] if cell)[:300]
    for column, (group, blank) in enumerate(reading.blanks):
        is_lone = group.fields[0].kind == "number"
        cell = row.cells[group.fields[0].column]
        if is_lone and not composites.may_hold_a_result(cell, reading.legend):
            if not reading.has_evidence and quantities.PROBABILITY_LIKE.fullmatch(cell):
                yield replace(
                    blank,
                    **named,
                    quote=quote,
                    start=row.number,
                    stop=row.number + 1,
                    column=column,
                    printed={"stray": cell},
                )
            continue
        claim = replace(blank, **named, quote=quote, start=row.number, stop=row.number + 1, column=column, printed={})
        claim.heading = "; ".join([*map(legends.unmarked, row.headings), group.heading])
        claim.percent |= "%" in " ".join(row.cells[field.column] for field in group.fields) or quantities.is_percent(
            row.cells[0]
        )
        further = _read_cells(claim, row, group, reading)
        _label(claim, row, group, reading, row_marks)
        has_something = claim.printed or claim.says or claim.unreadable
        if has_something or (column == 0 and not is_lone):
            _add_row_numbers(claim, row, reading)
            yield claim
        yield from (replace(claim, printed=printed) for printed in further)


def _named(row: Row, reading: Reading) -> tuple[dict[str, str | None], list[str]]:
    def text(column: int) -> str | None:
        return re.sub(cells.ESCAPED, r"\1", row.cells[column].replace(legends.BOLD, "")) or None

    named: dict[str, str | None] = dict(zip(("wording", "other_name"), map(text, reading.name_columns), strict=False))
    if any(map(text, reading.id_columns)):
        named["id"] = "/".join(text(column) or "" for column in reading.id_columns)
    for kind in ("label", *fields.ROW_WORDS):
        for field in reading.by_kind.get(kind, [])[:1]:
            named[kind] = text(field.column)
    marks = [mark for name in [*row.headings, *named.values()] if name for mark in legends.marks_on(name)]
    return named, [mark for mark in marks if mark in reading.legend.marks]


def _read_cells(claim: Claim, row: Row, group: Group, reading: Reading) -> list[dict[str, str]]:
    """Fills in the claim's numbers and decision. Returns the further results of a cell that has several."""
    further = []
    for field in group.fields:
        cell = row.cells[field.column]
        bare = legends.unmarked(cell)
        if field.kind == "decision":
            _read_decision(claim, cell, field, reading)
        elif bare:
            first, *others = composites.read(bare, field, reading.legend, reading.decimal) or [None]
            if first is None and field.kind in fields.EVIDENCE:
                claim.unreadable = cell
            claim.printed |= first or {}
            further += [other for other in others if other]
            if field.kind in fields.P_VALUES and (remark := re.search(r"(?i)[a-z]{2}[a-z. ]*|n\.s", bare)):
                said = meanings.cell_says(remark[0])
                claim.says = claim.says or (said if said in (*CAUTIONS, *WINS) else Says.NOTHING)
                claim.role = Role.EXPLORATORY if meanings.is_exploratory(bare.lower()) else claim.role
    return further


def _read_decision(claim: Claim, cell: str, field: Field, reading: Reading) -> None:
    bare = legends.unmarked(cell)
    if not bare:  # where only the rejections are marked, a blank says no
        claim.says = claim.says if "*" in cell else Says.NO_EFFECT
        return
    said = reading.says(bare, field)
    if said is None:
        claim.unreadable = cell
    claim.says = said or Says.NOTHING
    if meanings.is_exploratory(bare.lower()):
        claim.role = Role.EXPLORATORY


def _label(claim: Claim, row: Row, group: Group, reading: Reading, row_marks: list[str]) -> None:
    """The nearest label holds: the cell's, the row's, the column's, the panel's, and last the table's."""
    labels = group.labels.under(row.labels).under(reading.labels)
    remarks = [row.cells[field.column] for field in reading.by_kind.get("status", [])]
    for remark in filter(None, [*remarks, claim.family]):
        labels = meanings.of_heading(remark).under(labels)
    for field in group.fields:  # "Interaction: p = .6"
        if lead := _WORDS_BEFORE_A_P.match(row.cells[field.column]):
            labels = Labels(analysis=meanings.analysis(lead[0].lower())).under(labels)
    for name in filter(None, (claim.other_name, claim.wording, claim.id)):
        labels = meanings.of_row(legends.unmarked(name)).under(labels)
    header_marks = [mark for field in group.fields for mark in field.marks if mark in reading.legend.marks]
    for mark in [*header_marks, *row_marks]:
        meaning = reading.legend.marks[mark]
        labels = meaning.labels.under(labels)
        if meaning.says in CAUTIONS or (meaning.says in WINS and mark in row_marks):
            claim.says = claim.says or meaning.says
    labels = _read_marks(claim, row, group, reading, labels)
    claim.says = claim.says or (row.says if claim.printed else Says.NOTHING)
    claim.role = claim.role or labels.role
    claim.analysis = Analysis.FURTHER if claim.role == Role.EXPLORATORY else labels.analysis


def _read_marks(claim: Claim, row: Row, group: Group, reading: Reading, labels: Labels) -> Labels:
    is_marked = False
    for field in group.fields:
        marks = legends.marks_on(row.cells[field.column])
        stars = [mark for mark in marks if mark.startswith("*")]
        for mark in [*stars[:1], *(mark for mark in marks if mark not in stars)]:
            meaning = reading.meaning_of(mark, on_adjusted=field.kind == "adjusted")
            labels = meaning.labels.under(labels)
            is_marked |= meaning.says in WINS or (meaning.corrected and bool(meaning.bound))
            _apply(meaning, claim)
            claim.borrowed |= field.kind == "number" and mark not in reading.legend.marks and "se" not in claim.printed
    if reading.legend.marks_rejections and not is_marked and claim.printed:
        claim.says = claim.says or Says.NO_EFFECT
    return labels


def _apply(meaning: Meaning, claim: Claim) -> None:
    if meaning.bound:
        claim.printed["marked_adjusted" if meaning.corrected else "marked_p"] = meaning.bound
    elif meaning.says in WINS or (meaning.says and not claim.says):
        claim.says = meaning.says
    elif meaning.adjusted:
        claim.printed["adjusted"], claim.corrected = meaning.adjusted, meaning.corrected
    elif meaning.corrected and "p" in claim.printed and "adjusted" not in claim.printed:
        claim.printed["adjusted"], claim.corrected = claim.printed.pop("p"), True


def _add_row_numbers(claim: Claim, row: Row, reading: Reading) -> None:
    for kind in fields.ROW_NUMBERS:
        for field in reading.by_kind.get(kind, [])[:1]:
            printed = composites.read(legends.unmarked(row.cells[field.column]), field, reading.legend, reading.decimal)
            if printed and printed[0].get(kind, "ns") != "ns":
                claim.printed[kind] = printed[0][kind]
