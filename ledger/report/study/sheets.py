"""Every row at full precision, as CSV or XLSX; and the blank sheet that `record --template` writes."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
import polars as pl

from ledger.decide import intervals
from ledger.decide.outcome import Outcome
from ledger.decide.roster import Roster
from ledger.errors import InputError
from ledger.frames import numbers
from ledger.model.dossier import STATES
from ledger.model.plan import Plan
from ledger.report.document import printable
from ledger.report.study import results

SUFFIXES = ("csv", "tsv", "xlsx")
_EXCEL_ROWS = 2**20 - 1
_NAMES = ("id", "label", "stage", "family")


def full_table(outcome: Outcome) -> pl.DataFrame:
    frame, families = outcome.table(), [each.family for each in outcome.families]

    def of_family(values: Sequence[str | float | None]) -> pl.Expr:
        return pl.lit(pl.Series(values)).gather("family")

    columns = {name: pl.col(name) for name in ("id", "label") if name in frame}
    if outcome.plan.own_stages:
        columns["stage"] = of_family([each.stage.stage.id for each in outcome.families])
    columns["family"] = of_family([each.id for each in families])
    columns |= {name: pl.col(name) for name in ("look", *numbers.DETAILS) if name in frame}
    for name in (name for name in ("n", "n_control", "events", "df") if name in frame):
        if (frame[name].cast(pl.Int64, strict=False) == frame[name]).sum() == frame[name].count():
            columns[name] = pl.col(name).cast(pl.Int64)
    adjusted = pl.col("adjusted")
    for kind in dict.fromkeys(kind for each in outcome.families for kind in each.shown_evidence):
        columns[kind] = pl.col(kind) if kind in frame else pl.lit(None, pl.Float64)
        if (text := numbers.text_of(kind)) in frame:
            columns[kind] = pl.coalesce(text, pl.col(kind).cast(pl.String))
            beyond = pl.col(text).is_not_null() & (pl.col("adjusted") < numbers.TINY)
            adjusted = pl.when(beyond).then(pl.lit(f"<{numbers.TINY}")).otherwise(adjusted.cast(pl.String))
    columns |= {
        "adjusted": adjusted,
        "decision": pl.lit(pl.Series(STATES)).gather("state"),
        "level": of_family([each.level for each in families]),
        "procedure": of_family([each.procedure for each in families]),
    }
    if against := [id_ for each in outcome.families for id_ in each.against_direction]:
        columns["remark"] = pl.when(pl.col("id").is_in(against)).then(pl.lit(results.OPPOSITE))
    described = [results.described(each) for each in outcome.families]
    if any(described):
        local = np.full(len(frame), np.nan)
        for each, description in zip(outcome.families, described, strict=True):
            local[each.span.start : each.span.stop] = description[1] if description else np.nan
        columns["local_fdr"] = pl.lit(pl.Series(local, nan_to_null=True)).round_sig_figs(3)
    ends = intervals.ends(outcome.families, len(frame))
    if not np.isnan(ends).all():
        columns["selective_from"], columns["selective_to"] = (pl.lit(pl.Series(end, nan_to_null=True)) for end in ends)
    is_pending = [each.is_pending for each in outcome.families]
    rows = frame.select(**columns)
    return rows.filter(~pl.Series(is_pending).gather(frame["family"]).fill_null(False)) if any(is_pending) else rows


def blank_table(plan: Plan, roster: Roster) -> pl.DataFrame:
    evidence = ["adjusted" if kind == "external" else kind for kind in map(plan.evidence, plan.families)]
    read = [name for family in plan.families for name in (*family.method.reads, *family.side_columns)]
    counted = [each.information for family in plan.families for each in family.listed if each.information]
    blanks = dict.fromkeys([*evidence, "estimate", "lower", "upper", "n", *counted, *read])
    return roster.frame.with_columns(pl.lit(None, pl.String).alias(name) for name in blanks if name not in roster.frame)


def write(frame: pl.DataFrame, suffix: str, file: BinaryIO) -> None:
    if suffix == "xlsx":
        _workbook(frame, file)
        return
    # A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
    risky = [name for name in _NAMES if name in frame and frame[name].str.contains(r"^'*[-=+@]").any()]
    frame = frame.with_columns(pl.col(name).str.replace(r"^('*[-=+@])", "'$1") for name in risky)
    frame.write_csv(file, separator="\t" if suffix == "tsv" else ",")


def _workbook(frame: pl.DataFrame, file: BinaryIO) -> None:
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
        if not isinstance(value, str) and value not in (np.inf, -np.inf):
            return value
        text = WriteOnlyCell(sheet, printable(str(value)))
        text.data_type = "s"  # never a formula
        return text

    for row in [frame.columns, *frame.iter_rows()]:
        sheet.append([cell(value) for value in row])
    book.save(file)
