"""The values that families are decided by, from their columns."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ledger.claims.sheets import Sheet
from ledger.errors import InputError
from ledger.formats import VALUE
from ledger.frames import numbers
from ledger.model.plan import Family
from ledger.procedures.vectors import RANGES
from ledger.results.columns import Columns

_FORMS = {
    "p": ("p", "neg_log10_p"),
    "e": ("e", "log_e", "log10_e"),
    "w": ("w",),
    "bf10": ("bf10", "bf01", "log_bf10"),
    "external": ("adjusted",),
}
_TO_LOG10 = {"neg_log10_p": -1.0, "log_e": 1 / np.log(10), "log10_e": 1.0, "log_bf10": 1 / np.log(10)}


def read(columns: Columns, families: list[Family], remarks: list[str]) -> list[pl.Series]:
    """`families` have rows here. One that decides by anything but p-values, e-values or scores may give a p too."""
    sheet, kinds = columns.sheet, list(dict.fromkeys(map(columns.plan.evidence, families)))
    needed = [kind for kind in kinds if kind in _FORMS]
    roles = columns.roles
    if len(kinds) == 1 and needed and (VALUE,) in sheet.header:
        roles = roles | {_FORMS[needed[0]][0]: sheet.named(VALUE)}
    found = [series for kind in needed for series in _of_kind(kind, columns, roles, remarks)]
    if not found and needed == kinds:
        raise _absent(needed, columns)
    if "p" not in needed and not {*kinds} <= {"e", "w"} and len(roles.get("p", [])) == 1:
        found += _of_kind("p", columns, roles, remarks)
    return found


def _of_kind(kind: str, columns: Columns, roles: dict[str, list[int]], remarks: list[str]) -> list[pl.Series]:
    sheet, form = columns.sheet, next((form for form in _FORMS[kind] if form in roles), None)
    if form is None:
        return []
    if len(roles[form]) > 1:
        raise InputError(
            f"{sheet.place} has more than one column of {_FORMS[kind][0]}-values: {columns.titles(form)}. Name the "
            f"registered one in plan.yaml, as columns: {{{form}: NAME}}."
        )
    if form != _FORMS[kind][0]:
        remarks.append(f"Read '{sheet.title(roles[form][0])}' as {form.replace('neg_', 'minus ').replace('_', ' ')}.")
    if form == "bf01":
        return [(1 / _values(columns, roles[form][0], kind, kind)[0]).alias(kind)]
    return _values(columns, roles[form][0], kind, kind if form == "adjusted" else form)


def _absent(kinds: Sequence[str], columns: Columns) -> InputError:
    sheet, names = columns.sheet, [_FORMS[kind][0] for kind in kinds]
    adjusted = ""
    if "adjusted" in columns.roles:
        adjusted = f" {columns.titles('adjusted')} is already adjusted, and is never taken for the raw value."
    return InputError(
        f"{sheet.place} has no column of {' or '.join(names)}-values; it has {sheet.titles()}.{adjusted} "
        f"Call the column '{names[0]}', or name it in plan.yaml, as columns: {{{names[0]}: NAME}}."
    )


def _values(columns: Columns, column: int, kind: str, form: str) -> list[pl.Series]:
    """The value as it counts and, where a float would lose something, its text."""
    parsed = columns.readable(column, columns.parse(column, form))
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
    rounded_zero = written.str.contains(r"^(0?\.00+|\.0)$") & (kind in ("p", "external"))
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
