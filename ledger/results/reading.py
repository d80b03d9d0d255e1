"""A results file to the one canonical table that a record stores."""

import re

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.claims import cells, headers, kinds, sheets
from ledger.claims.sheets import Sheet
from ledger.errors import InputError
from ledger.formats import VALUE
from ledger.model import names, numbers
from ledger.model.claims import RATIOS
from ledger.model.manuscript import Manuscript
from ledger.model.plan import Plan
from ledger.model.roster import Roster
from ledger.procedures.core import Ints
from ledger.procedures.vectors import RANGES
from ledger.prose import count, some
from ledger.results import naming
from ledger.results.columns import Columns

_FORMS = {"p": ("p", "neg_log10_p"), "e": ("e", "log_e", "log10_e"), "w": ("w",)}
_TO_LOG10 = {"neg_log10_p": -1.0, "log_e": 1 / np.log(10), "log10_e": 1.0}


class Results(Struct, frozen=True):
    table: pl.DataFrame
    positions: Ints
    """Each row's place in the roster, or -1."""
    remarks: list[str]
    """How the file was read, where that was not obvious."""


def read_results(file: Manuscript, plan: Plan, roster: Roster) -> Results:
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
    way = naming.id_columns(columns, roster)
    ids = columns.joined(way)
    table = pl.DataFrame([ids.alias("id"), *_evidence(columns, remarks), *_details(columns, remarks)])
    positions = naming.positions(ids, roster, remarks)
    if (positions < 0).all():
        raise InputError(
            f"{sheet.place}: no row names a registered hypothesis, so nothing was recorded. Column "
            f"{sheet.titles(way)} has {some(ids.drop_nulls().head(3))}; "
            f"the plan has {some(roster.ids.head(3)) or 'none yet'}. "
            f"Name the ids in plan.yaml, as {naming.finding_ids(columns, roster)}, or enroll the hypotheses first."
        )
    table = table.with_columns(_side_columns(columns, table, positions, roster))
    table, positions = _in_registered_order(table, positions, columns, way, roster)
    return Results(table.select(name for name in table.columns if numbers.given(table, name).any()), positions, remarks)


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
    for role, named in stated.items():
        for each in named if role == "id" else [named]:
            usual = "p" if role == "neg_log10_p" else "e" if role == "log_e" else role
            others = role in headers.EVIDENCE and len({columns.plan.evidence(f) for f in columns.plan.families}) > 1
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
    valued = np.logical_or.reduce([numbers.given(table, name).to_numpy() for name in numbers.EVIDENCE])
    others = np.flatnonzero((positions < 0) & valued)
    strangers = table["id"].gather(others)
    if strangers.null_count():
        raise InputError(
            f"{sheet.at(others[strangers.is_null().arg_true()[0]])}: this row has a value and no id. Give it one."
        )
    twins = None
    if len(present) < len(known):
        twins = np.flatnonzero(positions == positions[known[np.argmax(row_of[positions[known]] != known)]])
    elif (repeat := names.first_repeat(strangers)) is not None:
        twins = others[(strangers == strangers[repeat]).to_numpy()]
    if twins is not None:
        raise InputError(
            f"{sheet.at(twins[1])}: the id '{table['id'][int(twins[1])]}' is repeated; it is also on {sheet.unit} "
            f"{twins[0] + sheet.first_row}. Keep one row for each test{naming.telling_apart(columns, way)}."
        )
    ids = pl.concat(
        [roster.ids if len(present) == len(roster.ids) else roster.ids.filter(row_of >= 0), strangers], rechunk=False
    )
    values = table.drop("id").rechunk()[np.concatenate([row_of[present], others])]
    return values.insert_column(0, ids), np.concatenate([present, np.full(len(others), -1)])


def _readable(columns: Columns, column: int, parsed: cells.Parsed) -> cells.Parsed:
    if not parsed.bad:
        return parsed
    sheet, others = columns.sheet, parsed.bad_rows[1:]
    message = f"{sheet.at(parsed.bad[0])}, column '{sheet.title(column)}': {parsed.bad[1]}"
    if others:
        cells_at_fault = [
            f"'{sheet.text(column)[row][:60]}' ({sheet.unit} {row + sheet.first_row})" for row in others[:20]
        ]
        message += f" Nor can {count(len(others), 'more cell')} be read: {some(cells_at_fault, len(others), 20)}."
    raise InputError(message)


def _evidence(columns: Columns, remarks: list[str]) -> list[pl.Series]:
    sheet, plan = columns.sheet, columns.plan
    needed = list(dict.fromkeys(map(plan.evidence, plan.families)))
    roles = columns.roles | ({needed[0]: sheet.named(VALUE)} if len(needed) == 1 and (VALUE,) in sheet.header else {})
    found = []
    for kind in needed:
        if form := next((form for form in _FORMS[kind] if form in roles), None):
            if len(roles[form]) > 1:
                raise InputError(
                    f"{sheet.place} has more than one column of {kind}-values: {columns.titles(form)}. Name the "
                    f"registered one in plan.yaml, as columns: {{{form}: NAME}}."
                )
            found += _values(columns, roles[form][0], kind, form)
            if form != kind:
                remarks.append(
                    f"Read '{sheet.title(roles[form][0])}' as {form.replace('neg_', 'minus ').replace('_', ' ')}."
                )
    if not found:
        adjusted = (
            f" {columns.titles('adjusted')} is already adjusted, and is never taken for the raw value."
            if "adjusted" in roles
            else ""
        )
        raise InputError(
            f"{sheet.place} has no column of {' or '.join(needed)}-values; it has {sheet.titles()}.{adjusted} "
            f"Call the column '{needed[0]}', or name it in plan.yaml, as columns: {{{needed[0]}: NAME}}."
        )
    return found


def _values(columns: Columns, column: int, kind: str, form: str) -> list[pl.Series]:
    """The value as it counts and, where a float would lose something, its text."""
    parsed = _readable(columns, column, columns.parse(column, form))
    value, text = parsed.values[0], parsed.texts[0]
    low, high = (0.0, np.inf) if form == "neg_log10_p" else RANGES.get(form, RANGES["w"])
    wrong = ~value.is_between(low, high)
    if value.min() == 0 and columns.sheet.unit == "line":
        _require_whole_cells(columns.sheet, column, text)
    if value.min() == 0:  # below nothing, or negative by less than a float can show
        wrong = wrong | (value == 0) & text.str.contains(r"^<[0.]+$|^-[0.]*[1-9]").fill_null(False)
    if form != kind or kind == "w":
        wrong = wrong.fill_null(False) | text.str.contains("^[<>n]").fill_null(False)
    if wrong.any():
        row = int(wrong.arg_true()[0])
        raise InputError(
            f"{columns.sheet.at(row)}, column '{columns.sheet.title(column)}': {text[row] or value[row]} is not "
            f"possible as {form.replace('_', ' ')}, which is a number from {low:g} to {high:g}. "
            "Correct it, or check that this is the right column."
        )
    frame = pl.DataFrame({"value": value, "text": text})
    number, written = pl.col("value"), pl.col("text")
    if form != kind:
        logs = number * _TO_LOG10[form]
        kept = pl.when(logs.abs().is_between(300, 1e15)).then(numbers.from_log10(logs))
        return frame.select((10.0**logs).alias(kind), kept.alias(numbers.text_of(kind))).get_columns()
    if kind == "w":
        return [value.alias(kind)]
    padded = (written.str.len_bytes() <= 7) & written.str.ends_with("0")
    unusual = numbers.extreme(number) | padded | pl.any_horizontal(written.str.starts_with(sign) for sign in "<>n")
    rows = frame.lazy().with_row_index().filter(unusual & written.is_not_null()).collect()
    rounded_zero = written.str.contains(r"^(0?\.00+|\.0)$") & (kind == "p")
    as_bound = pl.when(rounded_zero).then("<0." + written.str.extract(r"\.(0+)") + "5").otherwise(written)
    telling = written.str.contains(r"^[<>n]|^0?\.\d*[1-9]0+$") | numbers.extreme(number) & written.str.contains(
        r"[1-9]\.?\d*[eE]|^0?\.0{200}0*[1-9]"
    )
    rows = rows.with_columns(text=as_bound).filter(telling).with_columns(value=numbers.counted(written, kind))
    if rows.is_empty():
        return [value.alias(kind)]
    kept_text = text.clear(len(text)).scatter(rows["index"], rows["text"])
    return [
        value.clone().scatter(rows["index"], rows["value"]).alias(kind),
        kept_text.alias(numbers.text_of(kind)),
    ]


def _require_whole_cells(sheet: Sheet, column: int, text: pl.Series) -> None:
    """0,03 between commas is two cells, the first of which would be a p of 0."""
    if column + 1 < len(sheet.header):
        zero, digits = text.is_in(["0", "<0"]), sheet.text(column + 1).str.contains("^[0-9]+([eE]-[0-9]+)?$")
        counts_follow = (digits & text.str.contains(".", literal=True)).any()
        split = (zero & digits & sheet.text(column + 1).str.contains("[1-9]")).arg_true()
        if len(split) and not counts_follow:
            row = int(split[0])
            raise InputError(
                f"{sheet.at(row)}: '{text[row]},{sheet.text(column + 1)[row]}' may be one number with a decimal comma. "
                "Write it with a point; or, if the value is 0, write 0.0."
            )


def _details(columns: Columns, remarks: list[str]) -> list[pl.Series]:
    found: dict[str, pl.Series] = {}
    for role in (each for each in ("estimate", "interval", "lower", "upper", "n") if each in columns.roles):
        if (column := columns.only(role)) is None:
            key = "lower" if role == "interval" else role
            remarks.append(f"Kept no {role}: it could be {columns.titles(role)}. Choose with columns: {{{key}: NAME}}.")
        elif (
            (parsed := columns.parse(column, role)).bad
            and not parsed.values[0].count()
            and not columns.has_fractions(column)
        ):
            remarks.append(f"Kept no {role}: {columns.titles(role)} holds no plain numbers.")
        else:
            found |= zip(cells.PARTS.get(role, (role,)), _readable(columns, column, parsed).values, strict=False)
    details = [found[name].alias(name) for name in numbers.DETAILS if name in found]
    if "estimate" in found and _needs_marking_as_ratios(columns):
        details.append(pl.repeat(1.0, len(columns.sheet.cells), eager=True).alias(numbers.IS_RATIO))
    return details


def _needs_marking_as_ratios(columns: Columns) -> bool:
    """A direction with no reference of its own is held against 1 if the estimates are ratios, and else against 0."""
    listed = [each for family in columns.plan.families for each in family.listed]
    if not any(each.direction and not each.reference for each in listed):
        return False
    header = columns.sheet.title(columns.only("estimate") or 0)
    return kinds.measure((re.sub(r"[_.]", " ", header),)) in RATIOS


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
                _readable(columns, named[0], columns.parse(named[0], "side")).values[0].alias(numbers.side_column(name))
            )
            copied = [each for each in (*numbers.EVIDENCE, "estimate") if each in table and values.equals(table[each])]
            if copied and values.n_unique() > 2:
                raise InputError(
                    f"{sheet.place}: column '{name}' is a copy of the {copied[0]} column, and choosing tests by "
                    "their outcome voids the guarantee. Give the independent column that the plan describes."
                )
    return list(found.values())
