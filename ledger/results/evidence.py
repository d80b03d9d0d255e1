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

_FORMS = {  # the roles of the columns that can give each kind of evidence, the usual one first
    "p": numbers.forms_of("p"),
    "e": numbers.forms_of("e"),
    "w": ("w",),
    "bf10": numbers.BAYES_FACTORS,
    "external": ("adjusted",),
}
_BOUND_OR_NS = "^[<>n]"
_BELOW_ZERO = r"^<[0.]+$|^-[0.]*[1-9]"  # "<0.000"; or negative by less than a float can show
_ROUNDED_TO_ZERO = r"^(0?\.00+|\.0)$"  # SPSS's ".000"
_PADDED = r"^0?\.\d*[1-9]0+$"  # "0.030", whose last 0 tells how it was rounded
_NOT_ZERO = r"[1-9]\.?\d*[eE]|^0?\.0{200}0*[1-9]"  # "1e-400", or the same written out


def read(columns: Columns, families: list[Family], remarks: list[str]) -> list[pl.Series]:
    """`families` have rows here. One that decides by anything but p-values, e-values or scores may give a p too."""
    kinds = list(dict.fromkeys(map(columns.plan.evidence, families)))
    needed = [kind for kind in kinds if kind in _FORMS]
    roles = columns.roles
    if len(kinds) == 1 and needed and (VALUE,) in columns.sheet.header:  # a plain mapping of ids to values
        roles = roles | {_FORMS[needed[0]][0]: columns.sheet.named(VALUE)}
    evidence = []
    for kind in needed:
        evidence += _read_kind(kind, columns, roles, remarks)
    if not evidence and needed == kinds:
        raise _absent(needed, columns)
    may_give_a_p_too = "p" not in needed and not {*kinds} <= {"e", "w"}
    if may_give_a_p_too and len(roles.get("p", [])) == 1:
        evidence += _read_kind("p", columns, roles, remarks)
    return evidence


def _read_kind(kind: str, columns: Columns, roles: dict[str, list[int]], remarks: list[str]) -> list[pl.Series]:
    """Give the value as it counts and, where a float would lose something, its text; or nothing, with no column."""
    forms = [form for form in _FORMS[kind] if form in roles]
    if not forms:
        return []
    form = forms[0]
    usual = _FORMS[kind][0]
    if len(roles[form]) > 1:
        raise InputError(
            f"{columns.sheet.place} has more than one column of {usual}-values: {columns.titles(form)}. Name the "
            f"registered one in plan.yaml, as columns: {{{form}: NAME}}."
        )
    (column,) = roles[form]
    if form != usual:
        in_words = form.replace("neg_", "minus ").replace("_", " ")
        remarks.append(f"Read '{columns.sheet.title(column)}' as {in_words}.")
    if form in numbers.LOG_SCALES:
        logarithms, _ = _possible_values(columns, column, form)
        return _from_logarithms(logarithms, numbers.LOG_SCALES[form])
    values, texts = _possible_values(columns, column, kind)
    if kind == "w":
        return [values.alias(kind)]
    counted = _with_telling_texts(values, texts, kind)
    if form == "bf01":
        return [(1 / counted[0]).alias(kind)]
    return counted


def _absent(kinds: Sequence[str], columns: Columns) -> InputError:
    sheet = columns.sheet
    names = [_FORMS[kind][0] for kind in kinds]
    adjusted = ""
    if "adjusted" in columns.roles:
        adjusted = f" {columns.titles('adjusted')} is already adjusted, and is never taken for the raw value."
    return InputError(
        f"{sheet.place} has no column of {' or '.join(names)}-values; it has {sheet.titles()}.{adjusted} "
        f"Call the column '{names[0]}', or name it in plan.yaml, as columns: {{{names[0]}: NAME}}."
    )


def _possible_values(columns: Columns, column: int, form: str) -> tuple[pl.Series, pl.Series]:
    """Give a column's numbers and their texts, or raise an error that names one which cannot be of this form."""
    sheet = columns.sheet
    parsed = columns.readable(column, columns.parse(column, form))
    values = parsed.values[0]
    texts = parsed.texts[0]
    low, high = (0.0, np.inf) if form == "neg_log10_p" else RANGES.get(form, RANGES["w"])
    is_impossible = ~values.is_between(low, high)
    if values.min() == 0:
        if sheet.unit == "line":
            _require_whole_cells(sheet, column, texts)
        is_impossible |= (values == 0) & texts.str.contains(_BELOW_ZERO).fill_null(False)
    if form in numbers.LOG_SCALES or form == "w":
        is_impossible = is_impossible.fill_null(False) | texts.str.contains(_BOUND_OR_NS).fill_null(False)
    if is_impossible.any():
        row = int(is_impossible.arg_true()[0])
        raise InputError(
            f"{sheet.at(row)}, column '{sheet.title(column)}': {texts[row] or values[row]} is not "
            f"possible as {form.replace('_', ' ')}, which is a number from {low:g} to {high:g}. "
            "Correct it, or check that this is the right column."
        )
    return values, texts


def _from_logarithms(logarithms: pl.Series, scale: numbers.LogScale) -> list[pl.Series]:
    log10 = pl.first() * (1 / scale.factor)
    value = 10.0**log10
    text = pl.when(log10.abs().is_between(300, 1e15)).then(numbers.from_log10(log10))  # beyond a float
    named = [value.alias(scale.evidence), text.alias(numbers.text_of(scale.evidence))]
    return logarithms.to_frame().select(named).get_columns()


def _with_telling_texts(values: pl.Series, texts: pl.Series, kind: str) -> list[pl.Series]:
    """Keep the texts that say more than their float: `<0.001`, `ns`, `0.030` and `1e-400`. `.000` is `<0.0005`."""
    value = pl.col("value")
    text = pl.col("text")
    # Most rows of a long table are ruled out by these cheap tests, before any pattern is tried.
    may_be_padded = (text.str.len_bytes() <= 7) & text.str.ends_with("0")
    is_a_bound = pl.any_horizontal(text.str.starts_with(sign) for sign in "<>n")
    may_tell = text.is_not_null() & (numbers.extreme(value) | may_be_padded | is_a_bound)
    rows = pl.LazyFrame({"value": values, "text": texts}).with_row_index().filter(may_tell).collect()

    if kind in ("p", "external"):
        as_a_bound = "<0." + text.str.extract(r"\.(0+)") + "5"
        rows = rows.with_columns(text=pl.when(text.str.contains(_ROUNDED_TO_ZERO)).then(as_a_bound).otherwise(text))
    is_beyond_a_float = numbers.extreme(value) & text.str.contains(_NOT_ZERO)
    rows = rows.filter(is_a_bound | text.str.contains(_PADDED) | is_beyond_a_float)
    if rows.is_empty():
        return [values.alias(kind)]
    rows = rows.with_columns(value=numbers.counted(text, kind))
    counted = values.clone().scatter(rows["index"], rows["value"])
    telling = texts.clear(len(texts)).scatter(rows["index"], rows["text"])
    return [counted.alias(kind), telling.alias(numbers.text_of(kind))]


def _require_whole_cells(sheet: Sheet, column: int, texts: pl.Series) -> None:
    """0,03 between commas is two cells, the first of which would be a p of 0."""
    if column + 1 >= len(sheet.header):
        return
    next_cells = sheet.text(column + 1)
    has_digits_next = next_cells.str.contains("^[0-9]+([eE]-[0-9]+)?$")
    next_column_is_of_counts = (has_digits_next & texts.str.contains(".", literal=True)).any()
    split = (texts.is_in(["0", "<0"]) & has_digits_next & next_cells.str.contains("[1-9]")).arg_true()
    if len(split) and not next_column_is_of_counts:
        row = int(split[0])
        raise InputError(
            f"{sheet.at(row)}: '{texts[row]},{next_cells[row]}' may be one number with a decimal comma. "
            "Write it with a point; or, if the value is 0, write 0.0."
        )
