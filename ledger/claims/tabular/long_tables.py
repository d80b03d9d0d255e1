"""A program's long output, read a column at a time. Each row is one test, and the only mark is a star."""

from collections.abc import Iterator

import polars as pl

from ledger.claims import cells, meanings
from ledger.claims.collector import with_constants
from ledger.claims.sheets import Sheet
from ledger.claims.tabular import kinds
from ledger.claims.tabular.column_sets import ColumnGroup
from ledger.claims.tabular.columns import TableColumn
from ledger.claims.tabular.schemes import Scheme
from ledger.frames import numbers
from ledger.model.claims import AnalysisKind, Role, Says

_SeriesByField = dict[str, pl.Series]


def frames(sheet: Sheet, scheme: Scheme, passage: int) -> Iterator[pl.DataFrame]:
    """Yield a frame of claims for each group of columns."""
    of_rows = _names(sheet, scheme)
    for column in scheme.columns.row_numbers:
        of_rows |= _numbers(sheet, column, scheme)
    row_numbers = pl.int_range(sheet.first_row, sheet.first_row + len(sheet.cells), dtype=pl.Int32, eager=True)
    for position, (group, blank) in enumerate(scheme.blanks):
        if group.is_unknown:
            continue
        labels = group.labels.under(scheme.labels)
        constants = {name: getattr(blank, name) for name in ("measure", "percent", "confidence", "sides", "corrected")}
        constants |= {"passage": passage, "column": position, "role": labels.role, "analysis": labels.analysis}
        frame = pl.DataFrame(of_rows | _results(sheet, group, scheme) | {"start": row_numbers, "stop": row_numbers})
        yield _with_exploratory_rows(with_constants(frame, constants), sheet, scheme)


def _names(sheet: Sheet, scheme: Scheme) -> _SeriesByField:
    names = {}
    for field, indices in scheme.columns.of_texts.items():
        names[field] = cells.joined([sheet.text(index) for index in indices])
    return names


def _results(sheet: Sheet, group: ColumnGroup, scheme: Scheme) -> _SeriesByField:
    results: _SeriesByField = {}
    for column in group.columns:
        if column.kind == "marks":
            continue
        read = _decisions if column.kind == "decision" else _numbers
        of_column = read(sheet, column, scheme)
        if "says" in results and "says" in of_column:
            of_column["says"] = _combined_decisions(results["says"], of_column["says"])
        results |= of_column
    return results


def _combined_decisions(earlier: pl.Series, later: pl.Series) -> pl.Series:
    """Take the later column's decision where it has one, but believe an earlier star over a word."""
    keeps_earlier = (earlier == Says.SIGNIFICANT) | (later == Says.NOTHING)
    return earlier.zip_with(keeps_earlier, later)


def _numbers(sheet: Sheet, column: TableColumn, scheme: Scheme) -> _SeriesByField:
    parsed = cells.parse(sheet.cells.to_series(column.index), column.kind, scheme.decimal or ".")
    fields: _SeriesByField = {}
    for part, value, text in zip(cells.parts_of(column.kind), parsed.values, parsed.texts, strict=False):
        if value.count() or text.count():
            fields[part] = value
            fields[numbers.text_of(part)] = text
    if parsed.bad_rows and column.kind in kinds.RAW_OR_ADJUSTED:
        text = sheet.text(column.index)
        first_bad_row = parsed.bad_rows[0]
        fields["unreadable"] = text.clear(len(text)).scatter(first_bad_row, text[first_bad_row])
    if parsed.stars is not None and column.kind in kinds.RESULTS:
        fields |= _stars(parsed.stars, column, scheme)
    return fields


def _stars(is_starred: pl.Series, column: TableColumn, scheme: Scheme) -> _SeriesByField:
    meaning = scheme.meaning_of("*", column)
    if not meaning.bound:
        return {"says": is_starred.cast(pl.Int8) * meaning.says}  # which leaves 0, Says.NOTHING, where there is none
    bound = pl.select(pl.when(is_starred).then(pl.lit(meaning.bound))).to_series()
    quantity = meaning.bounded_quantity
    return {quantity: bound.str.slice(1).cast(pl.Float64), numbers.text_of(quantity): bound}


def _decisions(sheet: Sheet, column: TableColumn, scheme: Scheme) -> _SeriesByField:
    text = sheet.text(column.index)
    decisions = {cell: scheme.decision_in(cell, column) for cell in cells.distinct(text)}
    codes = {cell: int(decision or Says.NOTHING) for cell, decision in decisions.items()}
    of_a_blank = int(Says.NO_EFFECT)
    coded = pl.first().replace_strict(codes, default=of_a_blank, return_dtype=pl.Int8)
    fields = {"says": text.to_frame().lazy().select(coded).collect().to_series()}
    if unclear := [cell for cell, decision in decisions.items() if decision is None]:
        is_unclear = text.is_in(unclear).fill_null(False)
        fields["unreadable"] = text.zip_with(is_unclear, text.clear(len(text)))
    return fields


def _with_exploratory_rows(frame: pl.DataFrame, sheet: Sheet, scheme: Scheme) -> pl.DataFrame:
    """A column of decisions or of remarks may call some rows exploratory."""
    for column in [*scheme.columns.of_kind("decision"), *scheme.columns.of_kind("status")]:
        text = sheet.text(column.index)
        candidates = text
        if column.kind == "decision":
            says_nothing = frame["says"] == Says.NOTHING
            candidates = text.filter(says_nothing) if says_nothing.any() else text.clear()
        if remarks := [cell for cell in cells.distinct(candidates) if meanings.is_exploratory(cell.lower())]:
            if_exploratory = pl.when(text.is_in(remarks))
            frame = frame.with_columns(
                role=if_exploratory.then(int(Role.EXPLORATORY)).otherwise("role"),
                analysis=if_exploratory.then(int(AnalysisKind.FURTHER)).otherwise("analysis"),
            )
    return frame
