"""The claims in the rows of a table that a person would read: their names, numbers and decisions."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ledger.claims import cells, meanings, statistics, typography, vocabulary
from ledger.claims.phrases import Phrases
from ledger.claims.prose import quantities
from ledger.claims.prose.quantities import P_VALUES
from ledger.claims.tabular import composites, kinds, marks, row_labels
from ledger.claims.tabular.column_sets import ColumnGroup
from ledger.claims.tabular.columns import TableColumn
from ledger.claims.tabular.composites import PrintedNumbers
from ledger.claims.tabular.layouts import BodyRow, TableLayout
from ledger.claims.tabular.schemes import Scheme
from ledger.model.claims import AnalysisKind, Claim, Role, Says, Statistic
from ledger.patterns import pattern

_MOST_QUOTED_CELLS = 20
_LONGEST_QUOTE = 300  # characters
_WORDS_BESIDE_A_P = pattern(r"(?i)[a-z]{2}[a-z. ]*|n\.s")  # 0.03 (not significant)
_RELATION = pattern("[=<]")
_OF_A_REGRESSION = pattern(r"(?i)\b(?:intercept|constant|predictors?|regressions?|covariates?|term)\b")
# A regression table has these rows beside its outcomes.
_USUAL_COVARIATE = Phrases(r"^(?:age|sex|gender|female|male|education|race|ethnicity|site|cent(?:re|er)|pretest)")


def claims_in(layout: TableLayout, scheme: Scheme, passage: int) -> list[Claim]:
    is_a_regression = _is_a_regression(layout, scheme)
    is_in_testing_order = "order" in scheme.about and _states_an_order(scheme.about)
    error_rows = _error_rows(layout, scheme)
    panels: dict[tuple[str, ...], int] = {}
    claims = []
    for row in layout.rows:
        for claim in _claims_in_row(row, scheme, error_rows):
            claim.passage = passage
            claim.panel = panels.setdefault(row.headings, len(panels))
            if is_a_regression and _USUAL_COVARIATE.search(_term(claim, row, layout).lower()):
                claim.analysis = AnalysisKind.ASIDE
            if is_in_testing_order and claim.printed:
                claim.printed.setdefault("rank", str(row.number))
            if not claim.printed and claim.says == Says.NO_EFFECT and claim.role != Role.EXPLORATORY:
                claim.says = Says.NOTHING  # a blank decision says no only beside a result
            claims.append(claim)
    return claims


def _is_a_regression(layout: TableLayout, scheme: Scheme) -> bool:
    names = [row.cells[0] for row in layout.rows]
    return _OF_A_REGRESSION.search(" ".join([scheme.caption, scheme.columns.all[0].title, *names])) is not None


def _term(claim: Claim, row: BodyRow, layout: TableLayout) -> str:
    """Name the regression's term that a claim is of. In a table that has been turned, that is its last heading."""
    if layout.unit == "column":
        return (claim.heading or "").rpartition("; ")[2]
    return row.cells[0]


def _states_an_order(text: str) -> bool:
    return bool(vocabulary.ORDER.search(text) and re.search(r"\border\b", text))


def _error_rows(layout: TableLayout, scheme: Scheme) -> list[BodyRow]:
    """In an analysis of variance, each F has its second degrees of freedom in the next of these rows."""
    if not scheme.columns.of_degrees:
        return []
    return [row for row in layout.rows if statistics.is_row_of_error(row.cells[0])]


def _claims_in_row(row: BodyRow, scheme: Scheme, error_rows: list[BodyRow]) -> list[Claim]:
    """Give a claim for each group of columns. A row with no result still gives one, so that its name is seen."""
    names = _names(row, scheme)
    quote = " | ".join(filter(None, row.cells[:_MOST_QUOTED_CELLS])).replace(marks.BOLD, "")[:_LONGEST_QUOTE]
    claims = []
    for position, (group, blank) in enumerate(scheme.blanks):
        stray = None
        if group.is_unknown:
            cell = row.cells[group.columns[0].index]
            if not composites.may_hold_a_result(cell, scheme.legend):
                if scheme.has_evidence or not quantities.PROBABILITY_LIKE.fullmatch(cell):
                    continue
                stray = cell
        claim = replace(blank, quote=quote, start=row.number, stop=row.number + 1, column=position, printed={}, **names)
        if stray:
            claim.printed["stray"] = stray
            claims.append(claim)
            continue

        claim.heading = "; ".join([*map(marks.unmarked, row.headings), group.heading])
        claim.percent |= meanings.is_percent(row.cells[0])
        further_results = _read_cells(claim, row, group, scheme)
        if claim.printed and not further_results:
            claim.test = _test(claim, row, group, scheme, error_rows)
        row_labels.label(claim, row, group, scheme, names.values())
        shows_the_name = position == 0 and not group.is_unknown
        if claim.printed or claim.says or claim.unreadable or shows_the_name:
            _add_row_numbers(claim, row, scheme)
            claims.append(claim)
        for printed in further_results:
            claims.append(replace(claim, printed=printed))
    return claims


def _names(row: BodyRow, scheme: Scheme) -> dict[str, str | None]:
    """Give the row's texts by the claim's field that holds each."""
    names: dict[str, str | None] = {}
    for field, indices in scheme.columns.of_texts.items():
        parts = [_text(row.cells[index]) for index in indices]
        names[field] = "/".join(parts) if any(parts) else None
    return names


def _text(cell: str) -> str:
    text = cell.replace(marks.BOLD, "")
    return re.sub(cells.ESCAPED, r"\1", text) if text.startswith("'") else text


def _read_cells(claim: Claim, row: BodyRow, group: ColumnGroup, scheme: Scheme) -> list[PrintedNumbers]:
    """Fill in the claim's numbers and decision. Return the further results of any cell that has several."""
    further_results: list[PrintedNumbers] = []
    for column in group.columns:
        cell = row.cells[column.index]
        claim.percent |= "%" in cell
        if column.kind == "decision":
            _read_decision(claim, cell, column, scheme)
        elif bare := marks.unmarked(cell):
            results = composites.read(bare, column, scheme.legend, scheme.decimal)
            if results:
                claim.printed |= results[0]
                further_results += filter(None, results[1:])
            elif column.kind in kinds.RAW_OR_ADJUSTED:
                claim.unreadable = cell
            if column.kind in P_VALUES and (remark := _WORDS_BESIDE_A_P.search(bare)):
                _read_remark(claim, remark[0], bare)
    return further_results


def _read_decision(claim: Claim, cell: str, column: TableColumn, scheme: Scheme) -> None:
    bare = marks.unmarked(cell)
    if not bare:
        if "*" not in cell:  # where only the rejections are marked, a blank says no
            claim.says = Says.NO_EFFECT
        return
    decision = scheme.decision_in(bare, column)
    if decision is None:
        claim.unreadable = cell
    claim.says = decision or Says.NOTHING
    if meanings.is_exploratory(bare.lower()):
        claim.role = Role.EXPLORATORY


def _read_remark(claim: Claim, remark: str, cell: str) -> None:
    decision = meanings.decision_in_cell(remark)
    if decision and decision != Says.DASH and not claim.says:  # "NA" is a missing p-value, and no decision
        claim.says = decision
    if meanings.is_exploratory(cell.lower()):
        claim.role = Role.EXPLORATORY


def _test(
    claim: Claim, row: BodyRow, group: ColumnGroup, scheme: Scheme, error_rows: list[BodyRow]
) -> Statistic | None:
    """Find the claim's statistic: written out in a cell, or under a header that names its distribution."""
    columns: Sequence[TableColumn] = group.columns
    if len(scheme.columns.groups) == 1 and not group.is_unknown:  # then the whole row is of this one result
        columns = scheme.columns.all[1:]
    for column in columns:
        cell = marks.unmarked(row.cells[column.index])
        if _RELATION.search(cell, 1, _LONGEST_QUOTE):
            tests = [quantity.test for quantity in quantities.scan(typography.plain(cell)) if quantity.test]
            if len(tests) == 1:
                return tests[0]
        if column.kind == "statistic" and column.lines:
            value = claim.printed.get("statistic")
            if value and value != "ns":
                header = column.lines[-1]
                return statistics.in_table(header, cell, value, _degrees(header, row, scheme, error_rows))
    return None


def _degrees(header: str, row: BodyRow, scheme: Scheme, error_rows: list[BodyRow]) -> str:
    """List what the columns of degrees of freedom hold for a statistic, such as "2, 87"."""
    degrees = [row.cells[index] for index in scheme.columns.of_degrees]
    later_error_rows = [error_row for error_row in error_rows if error_row.number > row.number]
    if header.startswith("F") and later_error_rows:
        degrees += [later_error_rows[0].cells[index] for index in scheme.columns.of_degrees]
    return ", ".join(degrees)


def _add_row_numbers(claim: Claim, row: BodyRow, scheme: Scheme) -> None:
    for column in scheme.columns.row_numbers:
        results = composites.read(marks.unmarked(row.cells[column.index]), column, scheme.legend, scheme.decimal)
        number = results[0].get(column.kind) if results else None
        if number is not None and number != "ns":
            claim.printed[column.kind] = number
