"""A results file to the one canonical table that a record stores."""

import re

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.claims import headers, sheets
from ledger.claims.sheets import Sheet
from ledger.decide.roster import Roster
from ledger.errors import InputError
from ledger.formats import VALUE
from ledger.frames import numbers
from ledger.grammar import count, some
from ledger.model.manuscript import Manuscript
from ledger.model.plan import Family, Plan
from ledger.model.records import Estimand
from ledger.procedures.core import Bools, Ints
from ledger.results import details, evidence, ordering, row_ids
from ledger.results.columns import Columns


class ResultsTable(Struct, frozen=True):
    table: pl.DataFrame
    positions: Ints
    """Each row's place in the roster, or -1."""
    remarks: list[str]
    """How the file was read, where that was not obvious."""
    estimands: dict[str, Estimand] = {}
    """By family."""

    def families(self, plan: Plan, roster: Roster) -> list[Family]:
        """List the families that have rows in it."""
        return _with_rows(self.positions, plan, roster)


def _with_rows(positions: Ints, plan: Plan, roster: Roster) -> list[Family]:
    if len(plan.families) == 1:
        return plan.families
    return [plan.families[index] for index in np.unique(roster.family_at(positions[positions >= 0])).tolist()]


def read_results(file: Manuscript, plan: Plan, roster: Roster, family: Family | None = None) -> ResultsTable:
    """With a family, ids may lack its prefix."""
    remarks: list[str] = []
    columns = _columns_of(file, plan, remarks)
    prefix = family.prefix if family else ""
    id_columns = row_ids.id_columns(columns, roster, prefix)
    ids = row_ids.prefixed(columns.joined(id_columns), prefix)
    positions = row_ids.positions(ids, roster, remarks)
    families = _with_rows(positions, plan, roster) or plan.families

    values = [*evidence.read(columns, families, remarks), *details.shown(columns, remarks)]
    if (positions < 0).all():
        raise _none_registered(columns, id_columns, roster)
    table = pl.DataFrame([ids.alias("id"), *values])
    table = table.with_columns(details.supporting(columns, families))
    table = table.with_columns(_side_columns(columns, table, positions, roster))
    table, positions = ordering.as_registered(table, positions, columns, id_columns, roster)
    for recorded in families:
        if "df" in recorded.method.reads:
            rows = table.filter(_within(positions, roster.spans[recorded.id]))
            details.require_one_variance(rows, recorded, columns.sheet.place)
    table = table.select(name for name in table.columns if numbers.given(table, name).any())
    estimands = {}
    if estimand := details.estimand(columns):
        estimands = {recorded.id: estimand for recorded in families}
    return ResultsTable(table, positions, remarks, estimands)


def _within(positions: Ints, span: range) -> Bools:
    return (positions >= span.start) & (positions < span.stop)


def _columns_of(file: Manuscript, plan: Plan, remarks: list[str]) -> Columns:
    wanted = sheets.wanted(plan)
    in_file = [sheet for table in file.tables for sheet in sheets.sheets_of(table, file.name, wanted)]
    columns = Columns(_one_sheet(in_file, file.name, plan), plan)
    if _ends_in_a_total(columns):
        columns = Columns(replace(columns.sheet, cells=columns.sheet.cells.head(-1)), plan)
        remarks.append("Left out the last row, which is the sum of the others.")
    if columns.sheet.cells.is_empty():
        raise InputError(f"{columns.sheet.place} has a header and no rows. Add a row for each test.")
    _check_named(columns)
    return columns


def _none_registered(columns: Columns, id_columns: list[int], roster: Roster) -> InputError:
    sheet = columns.sheet
    remedy = f"Name the ids in plan.yaml, as {row_ids.finding_ids(columns, roster)}, or enroll the hypotheses first."
    if prefixed := [family.id for family in columns.plan.families if family.prefix]:
        remedy = f"If they only lack a prefix, say whose they are with `--family ID`: {some(prefixed)}."
    return InputError(
        f"{sheet.place}: no row names a registered hypothesis, so nothing was recorded. Column "
        f"{sheet.titles(id_columns)} has {some(columns.joined(id_columns).drop_nulls().head(3)) or 'no ids'}; "
        f"the plan has {some(roster.ids.head(3)) or 'none yet'}. {remedy}"
    )


def joined(by_family: dict[str, ResultsTable], roster: Roster) -> ResultsTable:
    """Join a file for each family. Where another family has its own file, that alone gives its rows."""
    tables = []
    positions = []
    for family, span in roster.spans.items():
        sources = [by_family[family]] if family in by_family else by_family.values()
        for source in sources:
            is_of_the_family = _within(source.positions, span)
            tables.append(source.table.filter(is_of_the_family))
            positions.append(source.positions[is_of_the_family])
    in_order, first_rows = np.unique(np.concatenate(positions), return_index=True)
    registered = pl.concat(tables, how="diagonal")[first_rows]
    exploratory = _exploratory_rows(by_family)
    remarks = []
    estimands = {}
    for owner, source in by_family.items():
        remarks += source.remarks
        for family, estimand in source.estimands.items():
            if family == owner or family not in by_family:
                estimands[family] = estimand
    return ResultsTable(
        table=pl.concat([registered, exploratory], how="diagonal"),
        positions=np.concatenate([in_order, np.full(len(exploratory), -1)]),
        remarks=list(dict.fromkeys(remarks)),
        estimands=estimands,
    )


def _exploratory_rows(by_family: dict[str, ResultsTable]) -> pl.DataFrame:
    """An id that several files have is told apart by its file's family: `treated/GENE`."""
    parts = []
    for family, source in by_family.items():
        parts.append(source.table.filter(source.positions < 0).with_columns(file=pl.lit(family)))
    told_apart = pl.when(pl.col("id").is_duplicated()).then(pl.format("{}/{}", "file", "id")).otherwise("id")
    return pl.concat(parts, how="diagonal").with_columns(id=told_apart).drop("file")


def _one_sheet(sheets: list[Sheet], name: str, plan: Plan) -> Sheet:
    titles = [sheet.table.sheet for sheet in sheets]
    if plan.columns.sheet and any(titles):
        sheets = [sheet for sheet in sheets if sheet.table.sheet.casefold() == plan.columns.sheet.casefold()]
        if not sheets:
            raise InputError(f"{name} has no sheet '{plan.columns.sheet}', only {some(titles)}. Correct columns.sheet.")
    if not sheets:
        raise InputError(f"{name} holds no table. It needs a header such as 'id,p' and a row for each test.")
    useful = [sheet for sheet in sheets if Columns(sheet, plan).roles.keys() & headers.EVIDENCE_ROLES] or sheets[:1]
    first, *later = useful
    if all(sheet.header == first.header and sheet.place == first.place for sheet in later):
        parts = [first.cells]
        for sheet in later:  # a blank row stands where the header was repeated, so that rows keep their numbers
            parts += [first.cells.clear(1), sheet.cells]
        return replace(first, cells=pl.concat(parts))
    titles = list(dict.fromkeys(sheet.table.sheet for sheet in useful))
    if len(titles) > 1:
        raise InputError(
            f"{name} has several sheets of results: {some(titles)}. "
            f"Name the one to read in plan.yaml, as columns: {{sheet: {titles[0]}}}."
        )
    raise InputError(
        f"{name} holds {len(useful)} tables of results. Save each in a file of its own, and record them in turn."
    )


def _ends_in_a_total(columns: Columns) -> bool:
    """A test may be called "Total" too, but its p-value is not the sum of two or more others."""
    table = columns.sheet.cells
    if len(table) < 3 or "p" not in columns.roles or not re.fullmatch(r"(?i)(grand )?total|sum", str(table[-1, 0])):
        return False
    p = columns.parse(columns.roles["p"][0], "p").values[0].to_numpy()
    return bool(np.isclose(p[-1], np.nansum(p[:-1]), rtol=1e-4, atol=0))


def _check_named(columns: Columns) -> None:
    """A header that the plan names must be there, unless the product's own name for it is."""
    sheet = columns.sheet
    stated = columns.plan.columns.plain()
    stated.pop("sheet", None)
    for role, named in stated.items():
        usual = numbers.LOG_SCALES[role].evidence if role in numbers.LOG_SCALES else role
        if sheet.named(usual) or sheet.named(VALUE) or _is_for_only_some_families(role, columns.plan):
            continue
        names = named if role == "id" else [named]
        for name in names:
            if not sheet.named(name):
                raise InputError(
                    f"{sheet.place} has no column '{name}', which the plan names as {role}. It has "
                    f"{sheet.titles()}. Rename the column, or change 'columns' in plan.yaml and amend."
                )
    if "p" in stated and headers.role(stated["p"]) == "adjusted":
        raise InputError(
            f"The plan names '{stated['p']}' as p, but that is an adjusted column, and corrections start from "
            "raw p-values. Name the raw column in 'columns', or rename this one if it is raw."
        )


def _is_for_only_some_families(role: str, plan: Plan) -> bool:
    """A file of the other families' results need not have such a column."""
    if role in (*headers.EVIDENCE_ROLES, "adjusted"):
        return len(set(map(plan.evidence, plan.families))) > 1
    return role in numbers.SUPPORTING and len(plan.families) > 1


def _side_columns(columns: Columns, table: pl.DataFrame, positions: Ints, roster: Roster) -> list[pl.Series]:
    """Read the columns that the families with rows here filter or weight by."""
    by_name: dict[str, pl.Series] = {}
    for family in columns.plan.families:
        if family.side_columns and _within(positions, roster.spans[family.id]).any():
            by_name |= {name: _side_column(name, family, columns, table) for name in family.side_columns}
    return list(by_name.values())


def _side_column(name: str, family: Family, columns: Columns, table: pl.DataFrame) -> pl.Series:
    sheet = columns.sheet
    named = sheet.named(name)
    if len(named) != 1:
        raise InputError(
            f"{sheet.place} has {count(len(named), 'column')} called '{name}', and family '{family.id}' "
            "reads it. Give exactly one."
        )
    values = columns.readable(named[0], columns.parse(named[0], "side")).values[0]
    for outcome in (*numbers.EVIDENCE, "estimate"):
        if outcome in table and values.equals(table[outcome]) and values.n_unique() > 2:
            raise InputError(
                f"{sheet.place}: column '{name}' is a copy of the {outcome} column, and choosing tests by "
                "their outcome voids the guarantee. Give the independent column that the plan describes."
            )
    return values.alias(numbers.side_column(name))
