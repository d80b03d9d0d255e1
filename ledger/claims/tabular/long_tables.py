"""A program's long output, read a column at a time. Each row is one test, and the only mark is a star."""

from collections.abc import Iterator

import polars as pl

from ledger.claims import cells, meanings
from ledger.claims.collector import with_constants
from ledger.claims.sheets import Sheet
from ledger.claims.tabular import kinds
from ledger.claims.tabular.fields import Field, Group
from ledger.claims.tabular.schemes import Scheme
from ledger.frames import numbers
from ledger.model.claims import AnalysisKind, Role, Says

Columns = dict[str, pl.Series]


def frames(sheet: Sheet, scheme: Scheme, passage: int) -> Iterator[pl.DataFrame]:
    shared = _names(sheet, scheme)
    for field in scheme.first(*kinds.ROW_NUMBERS):
        shared |= _numbers(sheet, field, scheme)
    start = pl.int_range(sheet.first_row, sheet.first_row + len(sheet.cells), dtype=pl.Int32, eager=True)
    for column, group in enumerate(scheme.groups):
        labels = group.labels.under(scheme.labels)
        blank = scheme.blank_claim(group)
        fixed = {name: getattr(blank, name) for name in ("measure", "percent", "confidence", "sides", "corrected")}
        fixed |= {"passage": passage, "column": column, "role": labels.role, "analysis": labels.analysis}
        columns = shared | _results(sheet, group, scheme) | {"start": start, "stop": start}
        frame = with_constants(pl.DataFrame(columns), fixed)
        yield _with_exploratory_rows(frame, sheet, scheme)


def _names(sheet: Sheet, scheme: Scheme) -> Columns:
    texts = (cells.tidy(sheet.text(column)) for column in scheme.name_columns)
    names = dict(zip(("wording", "other_name"), texts, strict=False))
    if scheme.id_columns:
        names["id"] = cells.joined([sheet.text(column) for column in scheme.id_columns])
    for field in scheme.first("label", *kinds.ROW_WORDS):
        names[field.kind] = cells.tidy(sheet.text(field.column))
    return names


def _numbers(sheet: Sheet, field: Field, scheme: Scheme) -> Columns:
    parsed = cells.parse(sheet.cells.to_series(field.column), field.kind, scheme.decimal or ".")
    columns: Columns = {}
    for name, value, text in zip(cells.PARTS.get(field.kind, (field.kind,)), parsed.values, parsed.texts, strict=False):
        if value.null_count() < len(value) or text.null_count() < len(text):
            columns |= {name: value, numbers.text_of(name): text}
    if parsed.bad and field.kind in kinds.EVIDENCE:
        cell = sheet.text(field.column)
        columns["unreadable"] = cell.clear(len(cell)).scatter(parsed.bad[0], cell[parsed.bad[0]])
    if parsed.stars is not None and field.kind in kinds.RESULTS:
        columns |= _of_stars(parsed.stars, field, scheme)
    return columns


def _of_stars(starred: pl.Series, field: Field, scheme: Scheme) -> Columns:
    meaning = scheme.meaning_of("*", on_adjusted=field.kind == "adjusted")
    if not meaning.bound:
        return {"says": starred.cast(pl.Int8) * meaning.says}
    name = "marked_adjusted" if meaning.corrected else "marked_p"
    text = pl.select(pl.when(starred).then(pl.lit(meaning.bound))).to_series()
    return {name: text.str.slice(1).cast(pl.Float64), numbers.text_of(name): text}


def _results(sheet: Sheet, group: Group, scheme: Scheme) -> Columns:
    columns: Columns = {}
    for field in group.fields:
        if field.kind == "marks":
            continue
        read = _decisions(sheet, field, scheme) if field.kind == "decision" else _numbers(sheet, field, scheme)
        if "says" in read and "says" in columns:  # a star is believed over a word
            is_starred = columns["says"] == Says.SIGNIFICANT
            read["says"] = columns["says"].zip_with(is_starred | (read["says"] == Says.NOTHING), read["says"])
        columns |= read
    return columns


def _decisions(sheet: Sheet, field: Field, scheme: Scheme) -> Columns:
    text = sheet.text(field.column)
    said = {cell: scheme.says(cell, field) for cell in cells.distinct(text)}
    codes = {cell: int(says or Says.NOTHING) for cell, says in said.items()}
    coded = pl.first().replace_strict(codes, default=int(Says.NO_EFFECT), return_dtype=pl.Int8)
    columns = {"says": text.to_frame().lazy().select(coded).collect().to_series()}
    if unclear := [cell for cell, says in said.items() if says is None]:
        columns["unreadable"] = text.zip_with(text.is_in(unclear).fill_null(False), text.clear(len(text)))
    return columns


def _with_exploratory_rows(frame: pl.DataFrame, sheet: Sheet, scheme: Scheme) -> pl.DataFrame:
    """A column of decisions or of remarks may call some rows exploratory."""
    remarks = [field for kind in ("decision", "status") for field in scheme.by_kind.get(kind, [])]
    for field in remarks:
        text = sheet.text(field.column)
        candidates = text
        if field.kind == "decision":
            says_nothing = frame["says"] == Says.NOTHING
            candidates = text.filter(says_nothing) if says_nothing.any() else text.clear()
        if words := [cell for cell in cells.distinct(candidates) if meanings.is_exploratory(cell.lower())]:
            marked = pl.when(text.is_in(words))
            frame = frame.with_columns(
                role=marked.then(int(Role.EXPLORATORY)).otherwise("role"),
                analysis=marked.then(int(AnalysisKind.FURTHER)).otherwise("analysis"),
            )
    return frame
