"""The claims in one row of a table that a person would read."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ledger.claims import cells, meanings, statistics
from ledger.claims.meanings import Labels
from ledger.claims.prose import quantities
from ledger.claims.tabular import composites, kinds, legends
from ledger.claims.tabular.fields import Field, Group
from ledger.claims.tabular.layouts import BodyRow
from ledger.claims.tabular.legends import Meaning
from ledger.claims.tabular.schemes import Scheme
from ledger.model.claims import CAUTIONS, WINS, AnalysisKind, Claim, Role, Says, Statistic
from ledger.patterns import pattern

_WORDS_BEFORE_A_P = pattern(r"[^=<>]{6,60}(?=[=<>])")  # "Interaction: p = .6"
_WORDS_IN_A_P = pattern(r"(?i)[a-z]{2}[a-z. ]*|n\.s")  # "0.03 (not significant)"
_MOST_QUOTED_CELLS, _LONGEST_QUOTE = 20, 300


def claims_in(row: BodyRow, scheme: Scheme, error_row: BodyRow | None = None) -> Iterator[Claim]:
    """One for each group of columns. A row with no result still gives one, so that its name is seen.

    `error_row` is the next row of residuals, in an analysis of variance.
    """
    names = _names(row, scheme)
    marks = [mark for name in filter(None, [*row.headings, *names.values()]) for mark in legends.marks_on(name)]
    row_marks = [mark for mark in marks if mark in scheme.legend.marks]
    quote = " | ".join(filter(None, row.cells[:_MOST_QUOTED_CELLS])).replace(legends.BOLD, "")[:_LONGEST_QUOTE]
    is_in_per_cent = quantities.is_percent(row.cells[0])
    for column, (group, blank) in enumerate(scheme.blanks):
        is_lone = group.fields[0].kind == "number"
        cell = row.cells[group.fields[0].column]
        is_a_result = not is_lone or composites.may_hold_a_result(cell, scheme.legend)
        is_a_stray = not is_a_result and not scheme.has_evidence and quantities.PROBABILITY_LIKE.fullmatch(cell)
        if not is_a_result and not is_a_stray:
            continue
        claim = replace(blank, quote=quote, start=row.number, stop=row.number + 1, column=column, printed={})
        for kind, name in names.items():
            setattr(claim, kind, name)
        if is_a_stray:
            yield replace(claim, printed={"stray": cell})
            continue
        claim.heading = "; ".join([*map(legends.unmarked, row.headings), group.heading])
        claim.percent |= is_in_per_cent or any("%" in row.cells[field.column] for field in group.fields)
        further = _read_cells(claim, row, group, scheme)
        claim.test = _test(claim, row, group, scheme, error_row) if claim.printed and not further else None
        _label(claim, row, group, scheme, row_marks)
        if claim.printed or claim.says or claim.unreadable or (column == 0 and not is_lone):
            _add_row_numbers(claim, row, scheme)
            yield claim
        yield from (replace(claim, printed=printed) for printed in further)


def _names(row: BodyRow, scheme: Scheme) -> dict[str, str | None]:
    """By the claim's field that holds each."""

    def text(column: int) -> str | None:
        return re.sub(cells.ESCAPED, r"\1", row.cells[column].replace(legends.BOLD, "")) or None

    names: dict[str, str | None] = dict(zip(("wording", "other_name"), map(text, scheme.name_columns), strict=False))
    if any(map(text, scheme.id_columns)):
        names["id"] = "/".join(text(column) or "" for column in scheme.id_columns)
    for field in scheme.first("label", *kinds.ROW_WORDS):
        names[field.kind] = text(field.column)
    return names


def _read_cells(claim: Claim, row: BodyRow, group: Group, scheme: Scheme) -> list[dict[str, str]]:
    """Fills in the claim's numbers and decision. Returns the further results of a cell that has several."""
    further: list[dict[str, str]] = []
    for field in group.fields:
        cell = row.cells[field.column]
        if field.kind == "decision":
            _read_decision(claim, cell, field, scheme)
        elif bare := legends.unmarked(cell):
            results = composites.read(bare, field, scheme.legend, scheme.decimal)
            if results:
                claim.printed |= results[0]
                further += filter(None, results[1:])
            elif field.kind in kinds.EVIDENCE:
                claim.unreadable = cell
            if field.kind in kinds.P_VALUES:
                _read_words_beside_p(claim, bare)
    return further


def _test(claim: Claim, row: BodyRow, group: Group, scheme: Scheme, error_row: BodyRow | None) -> Statistic | None:
    """Under a header that names its distribution, or written out in a cell."""
    for field in scheme.fields[1:] if len(scheme.groups) == 1 and group is scheme.groups[0] else group.fields:
        cell = legends.unmarked(row.cells[field.column])
        if re.search("[=<]", cell[1:_LONGEST_QUOTE]):
            tests = [quantity.test for quantity in quantities.scan(meanings.plain(cell)) if quantity.test]
            if len(tests) == 1:
                return tests[0]
        value = claim.printed.get("statistic") if field.kind == "statistic" and field.lines else None
        if value and value != "ns":
            rows = [row, error_row] if error_row and field.lines[-1].startswith("F") else [row]
            degrees = ", ".join(one.cells[column] for one in rows for column in scheme.columns_of_degrees)
            return statistics.in_table(field.lines[-1], cell, value, degrees)
    return None


def _read_words_beside_p(claim: Claim, cell: str) -> None:
    remark = _WORDS_IN_A_P.search(cell)
    if not remark:
        return
    said = meanings.cell_says(remark[0])
    if said and said != Says.DASH and not claim.says:  # "NA" is a missing p-value, and no decision
        claim.says = said
    if meanings.is_exploratory(cell.lower()):
        claim.role = Role.EXPLORATORY


def _read_decision(claim: Claim, cell: str, field: Field, scheme: Scheme) -> None:
    bare = legends.unmarked(cell)
    if not bare:  # where only the rejections are marked, a blank says no
        claim.says = claim.says if "*" in cell else Says.NO_EFFECT
        return
    said = scheme.says(bare, field)
    if said is None:
        claim.unreadable = cell
    claim.says = said or Says.NOTHING
    if meanings.is_exploratory(bare.lower()):
        claim.role = Role.EXPLORATORY


def _label(claim: Claim, row: BodyRow, group: Group, scheme: Scheme, row_marks: list[str]) -> None:
    """The nearest label holds: the cell's, the row's, the column's, the panel's, and last the table's."""
    labels = group.labels.under(row.labels).under(scheme.labels)
    remarks = [row.cells[field.column] for field in scheme.by_kind.get("status", [])]
    for remark in filter(None, [*remarks, claim.family]):
        labels = meanings.of_heading(remark).under(labels)
    if any(row.cells[field.column].lower().startswith("no") for field in scheme.first("planned")):
        labels = Labels(Role.EXPLORATORY)
    for field in group.fields:
        if lead := _WORDS_BEFORE_A_P.match(row.cells[field.column]):
            labels = Labels(analysis=meanings.analysis(lead[0].lower())).under(labels)
    for name in filter(None, (claim.other_name, claim.wording, claim.id)):
        labels = meanings.of_row(legends.unmarked(name)).under(labels)
    header_marks = [mark for field in group.fields for mark in field.marks if mark in scheme.legend.marks]
    for mark in [*header_marks, *row_marks]:
        meaning = scheme.legend.marks[mark]
        labels = meaning.labels.under(labels)
        if meaning.says in CAUTIONS or (meaning.says in WINS and mark in row_marks):
            claim.says = claim.says or meaning.says
    labels = _read_marks(claim, row, group, scheme, labels)
    claim.says = claim.says or (row.says if claim.printed else Says.NOTHING)
    claim.role = claim.role or labels.role
    claim.analysis = AnalysisKind.FURTHER if claim.role == Role.EXPLORATORY else labels.analysis


def _read_marks(claim: Claim, row: BodyRow, group: Group, scheme: Scheme, labels: Labels) -> Labels:
    is_marked = False
    for field in group.fields:
        marks = legends.marks_on(row.cells[field.column])
        stars = [mark for mark in marks if mark.startswith("*")]
        for mark in [*stars[:1], *(mark for mark in marks if mark not in stars)]:
            meaning = scheme.meaning_of(mark, on_adjusted=field.kind == "adjusted")
            labels = meaning.labels.under(labels)
            is_marked |= meaning.says in WINS or (meaning.corrected and bool(meaning.bound))
            _apply(meaning, claim)
            claim.borrowed |= field.kind == "number" and mark not in scheme.legend.marks and "se" not in claim.printed
    if scheme.legend.marks_rejections and not is_marked and claim.printed:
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


def _add_row_numbers(claim: Claim, row: BodyRow, scheme: Scheme) -> None:
    for field in scheme.first(*kinds.ROW_NUMBERS):
        results = composites.read(legends.unmarked(row.cells[field.column]), field, scheme.legend, scheme.decimal)
        if results and results[0].get(field.kind, "ns") != "ns":
            claim.printed[field.kind] = results[0][field.kind]
