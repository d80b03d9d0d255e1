"""A cell that may hold several numbers: `0.72 (0.58–0.90); p=0.004`, `0.15 (0.05) [0.01]`, `0.004 (0.016)`."""

import re
from contextlib import suppress

from ledger.claims import cells
from ledger.claims.prose import quantities, results
from ledger.claims.tabular import legends
from ledger.claims.tabular.fields import Field
from ledger.claims.tabular.kinds import EVIDENCE, P_VALUES
from ledger.claims.tabular.legends import Legend
from ledger.patterns import pattern

Printed = dict[str, str]

_LONGEST = 200  # characters
_IN_BRACKETS = pattern(r"([(\[{]) ?([<>]? ?-?[\d.,]{1,20}(?:e-?\d{1,3})?) ?[)\]}]")
_NO_VALUE = pattern(
    r"(?i)ref(?:erence|erent|\.)?|n[ec]|n\.a\.?|x|/|not (?:\w+ )?\w+"
    r"|nominal|exploratory|filtered|see \w+|\(\d+[:/]\d+\)|[-—·.…]+"
)
_IN_PER_CENT = pattern(r"(?<![\d ]) ?\(?(?:%|per ?cent)\)?$")
_A_RESULT = pattern(r"(?i)\b[pq] ?[=<>]|\d ?[(\[][^()]*\d ?(?:to|[,;-]) ?-?\.?\d|[)\]] ?\[")


def may_hold_a_result(cell: str, legend: Legend) -> bool:
    """Of a cell under a header of no known role: it has a mark, a p-value, an interval or a standard error."""
    has_error = "(" in cell and legend.brackets.get("(") in ("se", *P_VALUES)
    has_mark = any(mark.startswith("*") or mark in legend.marks for mark in legends.marks_on(cell))
    return has_error or has_mark or _A_RESULT.search(legends.unmarked(cell[:_LONGEST])) is not None


def read(cell: str, field: Field, legend: Legend, decimal: cells.Decimal) -> list[Printed]:
    """The results in a cell that has lost its marks: mostly one, and none if it cannot be read."""
    kind = "estimate" if field.kind == "number" else field.kind
    alone = _IN_BRACKETS.fullmatch(cell)
    with suppress(cells.BadCellError):
        if kind == "interval":
            return [_named(("lower", "upper"), cells.interval_parts(cell, decimal or "."))]
        if kind == "n":
            cell = re.sub(r"^(\d{1,3})\.(\d{3})$", r"\1\2", cell) if decimal == "," else cell
        if kind in P_VALUES and _IN_PER_CENT.search(field.title) and cell[-1].isdigit():
            cell += "%"
        number = cells.clean(alone[2] if alone else cell, decimal or ".")
        return [_named((kind,), (number if kind in EVIDENCE else _without_percent(number, cell),))]
    if _NO_VALUE.fullmatch(cell):
        return [{}]
    if len(cell) > _LONGEST:
        return []
    text = re.sub(r"(?<=\d),(?=\d)", ".", cell) if decimal == "," else cell
    return _several_p(text, field) if kind in P_VALUES else _estimate_and_more(text, kind, field, legend)


def _named(kinds: tuple[str, ...], numbers: tuple[str | None, ...]) -> Printed:
    return {kind: number for kind, number in zip(kinds, numbers, strict=True) if number}


def _without_percent(number: str | None, cell: str) -> str | None:
    """An estimate of "7%" is held against the recorded one as 7 and as 0.07."""
    return number.removesuffix("e-2") if number and "%" in cell else number


def _several_p(text: str, field: Field) -> list[Printed]:
    labelled = [result.claim.printed for result in results.in_text(text)]
    if any(printed.keys() & {*P_VALUES, "statistic"} for printed in labelled) and not re.match(r"[<> ]*[\d.]", text):
        return labelled
    each_called_p = re.sub(r"([<>]?) ?(?<![\w.-])(?=[01]?\.\d)", r" p=\1", text)
    values = [value for found in quantities.scan(each_called_p) if found.kind in P_VALUES for value in found.values]
    if any(float(value.lstrip("<>")) > 1 for value in values if value != "ns"):
        return []
    if field.in_brackets and len(values) == 2:
        return [{field.kind: values[0], field.in_brackets: values[1]}]
    if len(values) == 2 and re.search(r"(?i)adj|corr|holm|\bq\b", text):
        return [{"p": values[0], "adjusted": values[1]}]
    return [{field.kind: value} for value in values]


def _estimate_and_more(text: str, kind: str, field: Field, legend: Legend) -> list[Printed]:
    printed: Printed = {}
    for bracket, number in _IN_BRACKETS.findall(text):
        held = legend.brackets.get(bracket) or (field.in_brackets if bracket == "(" or not printed else None)
        held = held or ("se" if not printed else "p")
        value = quantities.clean(number)
        is_possible = value and (held not in P_VALUES or 0 <= float(value.lstrip("<>")) <= 1)
        if is_possible and kind == "estimate":
            printed.setdefault(held, value)
    printed.pop("other", None)
    rest = _IN_BRACKETS.sub("", text)
    trailing_p = re.search(r"[)\]][;,]? ([<>]? ?0?\.\d+)$", rest) if re.search(r"(?i)\bp\b", field.title) else None
    if trailing_p:
        printed["p"] = quantities.clean(trailing_p[1])
    for quantity in quantities.scan(rest):
        if quantity.kind == "interval" and "lower" not in printed:
            printed["lower"], printed["upper"] = quantity.values
        elif quantity.kind in ("number", "estimate") and kind != "interval":
            printed.setdefault(kind, quantity.values[0])
        elif quantity.kind in (*P_VALUES, "se", "statistic"):
            printed.setdefault(quantity.kind, quantity.values[0])
    if kind == "estimate" and "lower" not in printed:
        with suppress(cells.BadCellError):
            printed |= _named(("estimate", "lower", "upper"), cells.estimate_parts(rest, "."))
    return [printed] if printed else []
