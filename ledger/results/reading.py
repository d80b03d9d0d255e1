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
from ledger.frames import lookup, numbers
from ledger.grammar import count, some
from ledger.model.manuscript import Manuscript
from ledger.model.plan import Family, Plan
from ledger.model.records import Estimand
from ledger.procedures.core import Ints
from ledger.results import details, evidence, row_ids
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
        """Those that have rows in it."""
        return _with_rows(self.positions, plan, roster)


def _with_rows(positions: Ints, plan: Plan, roster: Roster) -> list[Family]:
    if len(plan.families) == 1:
        return plan.families
    return [plan.families[index] for index in np.unique(roster.family_at(positions[positions >= 0])).tolist()]


def read_results(file: Manuscript, plan: Plan, roster: Roster, family: Family | None = None) -> ResultsTable:
    """With a family, ids may lack its prefix."""
    wanted = sheets.wanted(plan)
    in_file = [sheet for table in file.tables for sheet in sheets.sheets_of(table, file.name, wanted)]
    columns = Columns(_one_sheet(in_file, file.name, plan), plan)
    remarks: list[str] = []
    if _ends_in_a_total(columns):
        columns = Columns(replace(columns.sheet, cells=columns.sheet.cells.head(-1)), plan)
        remarks.append("Left out the last row, which is the sum of the others.")
    sheet = columns.sheet
    if sheet.cells.is_empty():
        raise InputError(f"{sheet.place} has a header and no rows. Add a row for each test.")
    _check_named(columns)
    prefix = family.prefix if family else ""
    way = row_ids.id_columns(columns, roster, prefix)
    ids = row_ids.prefixed(columns.joined(way), prefix)
    positions = row_ids.positions(ids, roster, remarks)
    families = _with_rows(positions, plan, roster) or plan.families
    table = pl.DataFrame(
        [ids.alias("id"), *evidence.read(columns, families, remarks), *details.shown(columns, remarks)]
    )
    if (positions < 0).all():
        raise _none_registered(columns, way, roster)
    table = table.with_columns(details.supporting(columns, families))
    table = table.with_columns(_side_columns(columns, table, positions, roster))
    table, positions = _in_registered_order(table, positions, columns, way, roster)
    for pooled in (each for each in families if "df" in each.method.reads):
        span = roster.spans[pooled.id]
        own_rows = table.filter((positions >= span.start) & (positions < span.stop))
        details.require_one_variance(own_rows, pooled, sheet.place)
    table = table.select(name for name in table.columns if numbers.given(table, name).any())
    estimand = details.estimand(columns)
    return ResultsTable(table, positions, remarks, {one.id: estimand for one in families} if estimand else {})


def _none_registered(columns: Columns, way: list[int], roster: Roster) -> InputError:
    sheet = columns.sheet
    remedy = f"Name the ids in plan.yaml, as {row_ids.finding_ids(columns, roster)}, or enroll the hypotheses first."
    if prefixed := [family.id for family in columns.plan.families if family.prefix]:
        remedy = f"If they only lack a prefix, say whose they are with `--family ID`: {some(prefixed)}."
    return InputError(
        f"{sheet.place}: no row names a registered hypothesis, so nothing was recorded. Column "
        f"{sheet.titles(way)} has {some(columns.joined(way).drop_nulls().head(3))}; "
        f"the plan has {some(roster.ids.head(3)) or 'none yet'}. {remedy}"
    )


def joined(by_family: dict[str, ResultsTable], roster: Roster) -> ResultsTable:
    """From a file for each family. Where another family has its own file, that alone gives its rows."""
    registered, others, positions = [], [], []
    for family, span in roster.spans.items():
        for part in [by_family[family]] if family in by_family else by_family.values():
            is_its = (part.positions >= span.start) & (part.positions < span.stop)
            registered.append(part.table.filter(is_its))
            positions.append(part.positions[is_its])
    for family, part in by_family.items():
        others.append(part.table.filter(part.positions < 0).with_columns(file=pl.lit(family)))
    is_repeated = pl.col("id").is_duplicated()
    told_apart = pl.when(is_repeated).then(pl.format("{}/{}", "file", "id")).otherwise("id").alias("id")
    exploratory = pl.concat(others, how="diagonal").with_columns(told_apart).drop("file")
    in_order, first = np.unique(np.concatenate(positions), return_index=True)
    table = pl.concat([pl.concat(registered, how="diagonal")[first], exploratory], how="diagonal")
    remarks = list(dict.fromkeys(remark for part in by_family.values() for remark in part.remarks))
    estimands = {
        family: estimand
        for owner, part in by_family.items()
        for family, estimand in part.estimands.items()
        if family == owner or family not in by_family
    }
    return ResultsTable(table, np.concatenate([in_order, np.full(len(exploratory), -1)]), remarks, estimands)


def _one_sheet(sheets: list[Sheet], name: str, plan: Plan) -> Sheet:
    if plan.columns.sheet and any(sheet.table.sheet for sheet in sheets):
        chosen = [sheet for sheet in sheets if sheet.table.sheet.casefold() == plan.columns.sheet.casefold()]
        if not chosen:
            raise InputError(
                f"{name} has no sheet '{plan.columns.sheet}', only {some(s.table.sheet for s in sheets)}. "
                "Correct columns.sheet."
            )
        sheets = chosen
    if not sheets:
        raise InputError(f"{name} holds no table. It needs a header such as 'id,p' and a row for each test.")
    useful = [sheet for sheet in sheets if Columns(sheet, plan).roles.keys() & headers.EVIDENCE] or sheets[:1]
    if all(sheet.header == useful[0].header and sheet.place == useful[0].place for sheet in useful[1:]):
        gap = useful[0].cells.clear(1)  # where the header was repeated, so that rows keep their numbers
        joined = pl.concat([part for sheet in useful for part in (gap, sheet.cells)][1:])
        return replace(useful[0], cells=joined)
    if len(titles := list(dict.fromkeys(sheet.table.sheet for sheet in useful))) > 1:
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
    sheet, stated = columns.sheet, columns.plan.columns.plain()
    stated.pop("sheet", None)
    kinds = set(map(columns.plan.evidence, columns.plan.families))
    for role, named in stated.items():
        for each in named if role == "id" else [named]:
            usual = "p" if role == "neg_log10_p" else "e" if role == "log_e" else role
            is_of_some_families = role in (*headers.EVIDENCE, "adjusted") and len(kinds) > 1
            others = is_of_some_families or (role in numbers.SUPPORTING and len(columns.plan.families) > 1)
            if not (sheet.named(each) or sheet.named(usual) or sheet.named(VALUE) or others):
                raise InputError(
                    f"{sheet.place} has no column '{each}', which the plan names as {role}. It has "
                    f"{sheet.titles()}. Rename the column, or change 'columns' in plan.yaml and amend."
                )
    if "p" in stated and headers.role(stated["p"]) == "adjusted":
        raise InputError(
            f"The plan names '{stated['p']}' as p, but that is an adjusted column, and corrections start from "
            "raw p-values. Name the raw column in 'columns', or rename this one if it is raw."
        )


def _in_registered_order(
    table: pl.DataFrame, positions: Ints, columns: Columns, way: list[int], roster: Roster
) -> tuple[pl.DataFrame, Ints]:
    """The registered rows under their own ids, then the others that have a value. Blank rows and footnotes go."""
    everything = len(positions) == len(roster.ids) and positions.min() == 0
    if everything and (positions[1:] > positions[:-1]).all():
        return table.with_columns(id=roster.ids), positions
    sheet, known = columns.sheet, np.flatnonzero(positions >= 0)
    row_of = np.full(len(roster.ids), -1)
    row_of[positions[known]] = known
    present = np.flatnonzero(row_of >= 0)
    kinds = {*numbers.EVIDENCE, *map(columns.plan.evidence, columns.plan.families)}
    kinds -= {"estimate"} if len(kinds & {*table.columns}) > 1 else set()
    valued = np.logical_or.reduce([numbers.given(table, name).to_numpy() for name in kinds])
    others = np.flatnonzero((positions < 0) & valued)
    strangers = table["id"].gather(others)
    if strangers.null_count():
        raise InputError(
            f"{sheet.at(others[strangers.is_null().arg_true()[0]])}: this row has a value and no id. Give it one."
        )
    twins = None
    if len(present) < len(known):
        twins = np.flatnonzero(positions == positions[known[np.argmax(row_of[positions[known]] != known)]])
    elif (repeat := lookup.first_repeat(strangers)) is not None:
        twins = others[(strangers == strangers[repeat]).to_numpy()]
    if twins is not None:
        raise InputError(
            f"{sheet.at(twins[1])}: the id '{table['id'][int(twins[1])]}' is repeated; it is also on {sheet.unit} "
            f"{twins[0] + sheet.first_row}. Keep one row for each test{row_ids.telling_apart(columns, way)}."
        )
    ids = pl.concat(
        [roster.ids if len(present) == len(roster.ids) else roster.ids.filter(row_of >= 0), strangers], rechunk=False
    )
    values = table.drop("id").rechunk()[np.concatenate([row_of[present], others])]
    return values.insert_column(0, ids), np.concatenate([present, np.full(len(others), -1)])


def _side_columns(columns: Columns, table: pl.DataFrame, positions: Ints, roster: Roster) -> list[pl.Series]:
    sheet, found = columns.sheet, {}
    for family in columns.plan.families:
        span = roster.spans[family.id]
        if not family.side_columns or not ((positions >= span.start) & (positions < span.stop)).any():
            continue
        for name in family.side_columns:
            if len(named := sheet.named(name)) != 1:
                raise InputError(
                    f"{sheet.place} has {count(len(named), 'column')} called '{name}', and family '{family.id}' "
                    "reads it. Give exactly one."
                )
            values = found[name] = (
                columns.readable(named[0], columns.parse(named[0], "side")).values[0].alias(numbers.side_column(name))
            )
            copied = [each for each in (*numbers.EVIDENCE, "estimate") if each in table and values.equals(table[each])]
            if copied and values.n_unique() > 2:
                raise InputError(
                    f"{sheet.place}: column '{name}' is a copy of the {copied[0]} column, and choosing tests by "
                    "their outcome voids the guarantee. Give the independent column that the plan describes."
                )
    return list(found.values())
