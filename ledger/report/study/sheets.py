"""Every row at full precision, as CSV or XLSX; and the blank sheet that `record --template` writes."""

import math
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
import polars as pl

from ledger.decide.outcome import Outcome
from ledger.decide.roster import Roster
from ledger.errors import InputError
from ledger.frames import numbers
from ledger.model.dossier import CONCLUSIONS
from ledger.model.plan import Plan
from ledger.procedures.core import Floats
from ledger.report import digits
from ledger.report.document import printable
from ledger.report.study import results
from ledger.report.study.supplements import Supplements

SUFFIXES = ("csv", "tsv", "xlsx")

_EXCEL_ROWS = 2**20 - 1  # below the header
_COUNTS = ("n", "n_control", "events", "df")
_NAMED_BY_USERS = ("id", "label", "stage", "family")
_FORMULA_START = r"^('*[-=+@])"  # a spreadsheet runs such a cell, unless one more apostrophe comes first

_Columns = dict[str, pl.Expr]


def full_table(outcome: Outcome, supplements: Supplements) -> pl.DataFrame:
    """Make a row for each test, but for those of a stage that has no results yet."""
    frame = outcome.table()
    table = frame.select(
        **_name_columns(outcome, frame),
        **_detail_columns(frame),
        **_evidence_columns(outcome, frame),
        **_decision_columns(outcome),
        **_supplement_columns(supplements, len(frame)),
    )
    family_is_pending = [family.is_pending for family in outcome.families]
    if not any(family_is_pending):
        return table
    row_is_pending = pl.Series(family_is_pending).gather(frame["family"]).fill_null(False)
    return table.filter(~row_is_pending)


def _by_family(values: Sequence[str | float | None]) -> pl.Expr:
    """Spread one value for each family over the family's rows."""
    return pl.lit(pl.Series(values)).gather("family")


def _name_columns(outcome: Outcome, frame: pl.DataFrame) -> _Columns:
    columns = {name: pl.col(name) for name in ("id", "label") if name in frame}
    if outcome.plan.own_stages:
        columns["stage"] = _by_family([family.stage.stage.id for family in outcome.families])
    columns["family"] = _by_family([family.family.id for family in outcome.families])
    return columns


def _detail_columns(frame: pl.DataFrame) -> _Columns:
    columns = {name: pl.col(name) for name in ("look", *numbers.DETAILS) if name in frame}
    for name in _COUNTS:
        if name in frame and _is_all_whole(frame[name]):
            columns[name] = pl.col(name).cast(pl.Int64)
    return columns


def _is_all_whole(column: pl.Series) -> bool:
    is_whole = column.cast(pl.Int64, strict=False) == column
    return is_whole.sum() == column.count()


def _evidence_columns(outcome: Outcome, frame: pl.DataFrame) -> _Columns:
    """A value that a float cannot hold, such as `<0.001` or `1e-400`, is given as it was written."""
    kinds: list[str] = []
    for family in outcome.families:
        kinds += family.shown_evidence

    columns = {}
    adjusted = pl.col("adjusted")
    for kind in dict.fromkeys(kinds):
        written = numbers.text_of(kind)
        if written in frame:
            columns[kind] = pl.coalesce(written, pl.col(kind).cast(pl.String))
            is_beyond_floats = pl.col(written).is_not_null() & (pl.col("adjusted") < numbers.TINY)
            adjusted = pl.when(is_beyond_floats).then(pl.lit(f"<{numbers.TINY}")).otherwise(adjusted.cast(pl.String))
        elif kind in frame:
            columns[kind] = pl.col(kind)
        else:
            columns[kind] = pl.lit(None, pl.Float64)
    columns["adjusted"] = adjusted
    return columns


def _decision_columns(outcome: Outcome) -> _Columns:
    columns = {
        "decision": pl.lit(pl.Series(CONCLUSIONS)).gather("conclusion"),
        "level": _by_family([family.family.level for family in outcome.families]),
        "procedure": _by_family([family.family.procedure for family in outcome.families]),
    }
    opposite_ids: list[str] = []
    for family in outcome.families:
        opposite_ids += family.against_direction
    if opposite_ids:
        columns["remark"] = pl.when(pl.col("id").is_in(opposite_ids)).then(pl.lit(results.OPPOSITE))
    return columns


def _supplement_columns(supplements: Supplements, row_count: int) -> _Columns:
    """A column is there only if some family has values for it."""
    local_fdrs, lower, upper = np.full((3, row_count), np.nan)
    for supplement in supplements.values():
        rows = slice(supplement.family.span.start, supplement.family.span.stop)
        if supplement.local_fdr:
            local_fdrs[rows] = supplement.local_fdr.by_test
        if supplement.selective_intervals:
            lower[rows] = supplement.selective_intervals.lower
            upper[rows] = supplement.selective_intervals.upper

    columns = {}
    if any(supplement.local_fdr for supplement in supplements.values()):
        columns["local_fdr"] = _with_blanks(local_fdrs).round_sig_figs(3)
    if any(supplement.selective_intervals for supplement in supplements.values()):
        columns["selective_from"] = _with_blanks(lower)
        columns["selective_to"] = _with_blanks(upper)
    return columns


def _with_blanks(values: Floats) -> pl.Expr:
    return pl.lit(pl.Series(values, nan_to_null=True))


def blank_table(plan: Plan, roster: Roster) -> pl.DataFrame:
    """Make a row for each registered test, with an empty column for each value that the plan can use."""
    evidence: list[str] = []
    sizes: list[str] = []
    further: list[str] = []
    for family in plan.families:
        kind = plan.evidence(family)
        column = "adjusted" if kind == "external" else kind
        evidence.append(column)
        sizes += [hypothesis.information for hypothesis in family.listed if hypothesis.information]
        further += [*family.method.reads, *family.side_columns]
    names = dict.fromkeys([*evidence, "estimate", "lower", "upper", "n", *sizes, *further])
    blanks = [pl.lit(None, pl.String).alias(name) for name in names if name not in roster.frame]
    return roster.frame.with_columns(blanks)


def write(frame: pl.DataFrame, suffix: str, file: BinaryIO) -> None:
    if suffix == "xlsx":
        _write_workbook(frame, file)
        return
    separator = "\t" if suffix == "tsv" else ","
    _without_formulas(frame).write_csv(file, separator=separator)


def _without_formulas(frame: pl.DataFrame) -> pl.DataFrame:
    for name in _NAMED_BY_USERS:
        if name in frame and frame[name].str.contains(_FORMULA_START).any():
            frame = frame.with_columns(pl.col(name).str.replace(_FORMULA_START, "'$1"))
    return frame


def _write_workbook(frame: pl.DataFrame, file: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(frame) > _EXCEL_ROWS:
        raise InputError(
            f"A worksheet holds {_EXCEL_ROWS:,} rows, and this table has {len(frame):,}. Write a .csv file."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if isinstance(value, float) and math.isinf(value):  # a worksheet has no such number
            value = digits.fixed(value, 0)
        if not isinstance(value, str):
            return value
        text_cell = WriteOnlyCell(sheet, printable(value))
        text_cell.data_type = "s"  # never a formula
        return text_cell

    for row in [frame.columns, *frame.iter_rows()]:
        sheet.append([cell(value) for value in row])
    book.save(file)
