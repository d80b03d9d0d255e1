"""A cell that may hold several numbers: `0.72 (0.58–0.90); p=0.004`, `0.15 (0.05) [0.01]`, `0.004 (0.016)`."""

import re
from contextlib import suppress

from ledger.claims import cells, numerals
from ledger.claims.phrases import any_of
from ledger.claims.prose import quantities, results
from ledger.claims.prose.quantities import P_VALUES
from ledger.claims.tabular import kinds, marks
from ledger.claims.tabular.columns import TableColumn
from ledger.claims.tabular.legends import Legend
from ledger.frames import numbers
from ledger.patterns import pattern

PrintedNumbers = dict[str, str]
"""The clean numbers of one result, by quantity, as in `Claim.printed`."""

_LONGEST = 200  # characters
_IN_BRACKETS = pattern(r"(?P<bracket>[(\[{]) ?(?P<number>[<>]? ?-?[\d.,]{1,20}(?:e-?\d{1,3})?) ?[)\]}]")
_NO_VALUE = pattern(
    any_of(
        r"ref(?:erence|erent|\.)?",  # the level that the others are compared with
        r"n[ec]|n\.a\.?|x|/|not (?:\w+ )?\w+",  # not estimable, not calculated
        r"nominal|exploratory|filtered|see \w+",
        r"\(\d+[:/]\d+\)",  # counts
        r"[-—·.…]+",
    ),
    re.IGNORECASE,
)
_PART_OF_A_RESULT = pattern(
    any_of(
        r"\b[pq] ?[=<>]",  # p = .03
        r"\d ?[(\[][^()]*\d ?(?:to|[,;-]) ?-?\.?\d",  # 0.72 (0.58-0.90)
        r"[)\]] ?\[",  # (0.05) [0.01]
    ),
    re.IGNORECASE,
)
_STARTS_WITH_A_NUMBER = pattern(r"[<> ]*[\d.]")
_BEFORE_A_PROBABILITY = pattern(r"([<>]?) ?(?<![\w.-])(?=[01]?\.\d)")
_SAYS_ADJUSTED = pattern(r"(?i)adj|corr|holm|\bq\b")
_P_AFTER_BRACKETS = pattern(r"[)\]][;,]? ([<>]? ?0?\.\d+)$")  # 0.72 (0.58-0.90); .004


def may_hold_a_result(cell: str, legend: Legend) -> bool:
    """Tell whether a cell under a header of no known role has a mark, a p-value, an interval or a standard error."""
    if "(" in cell and legend.brackets.get("(") in ("se", *P_VALUES):
        return True
    if any(marks.is_star(mark) or mark in legend.marks for mark in marks.marks_on(cell)):
        return True
    return _PART_OF_A_RESULT.search(marks.unmarked(cell[:_LONGEST])) is not None


def read(cell: str, column: TableColumn, legend: Legend, decimal: numerals.DecimalMark) -> list[PrintedNumbers]:
    """Read the results in a cell that has lost its marks. There is mostly one, and none if it cannot be read."""
    kind = "estimate" if column.kind == "number" else column.kind
    if kind == "n" and decimal == ",":
        cell = re.sub(r"^(\d{1,3})\.(\d{3})$", r"\1\2", cell)  # 1.234 people
    if kind in P_VALUES and column.is_in_per_cent and cell[-1].isdigit():
        cell += "%"
    try:
        return [_simple(cell, kind, decimal or ".")]
    except numerals.BadCellError:
        pass  # it holds more than its header says, or no number at all
    if _NO_VALUE.fullmatch(cell):
        return [{}]
    if len(cell) > _LONGEST:
        return []
    if decimal == ",":
        cell = re.sub(r"(?<=\d),(?=\d)", ".", cell)
    if kind in P_VALUES:
        return _several_p_values(cell, column)
    printed = _composite(cell, kind, column, legend)
    return [printed] if printed else []


def _simple(cell: str, kind: str, decimal: numerals.DecimalMark) -> PrintedNumbers:
    """Read a cell that holds only what its header says, or is blank. Raise BadCellError for any other."""
    if kind == "interval":
        return _named(kind, numerals.interval_parts(cell, decimal))
    in_brackets = _IN_BRACKETS.fullmatch(cell)
    without_brackets = in_brackets["number"] if in_brackets else cell
    number = numerals.clean(without_brackets, decimal)
    if not number:
        return {}
    if "%" in cell and kind not in kinds.RAW_OR_ADJUSTED:
        number = number.removesuffix("e-2")  # an estimate of "7%" is held against the recorded one as 7 and as 0.07
    return {kind: number}


def _named(kind: str, numbers: tuple[str | None, ...]) -> PrintedNumbers:
    return {part: number for part, number in zip(cells.parts_of(kind), numbers, strict=True) if number}


def _several_p_values(cell: str, column: TableColumn) -> list[PrintedNumbers]:
    if not _STARTS_WITH_A_NUMBER.match(cell):  # t = 2.1, p = .04
        labelled = [result.claim.printed for result in results.in_text(cell)]
        if any(printed.keys() & {*P_VALUES, "statistic"} for printed in labelled):
            return labelled
    values = _probabilities_in(cell)
    if any(numbers.value_of(value) > 1 for value in values if value != "ns"):
        return []
    if len(values) == 2:
        first, second = values
        if column.in_brackets:
            return [{column.kind: first, column.in_brackets: second}]
        if _SAYS_ADJUSTED.search(cell):
            return [{"p": first, "adjusted": second}]
    return [{column.kind: value} for value in values]


def _probabilities_in(cell: str) -> list[str]:
    """Each is read as running text would be, once a "p=" is put before it."""
    values: list[str] = []
    for quantity in quantities.scan(_BEFORE_A_PROBABILITY.sub(r" p=\1", cell)):
        if quantity.kind in P_VALUES:
            values += quantity.values
    return values


def _composite(cell: str, kind: str, column: TableColumn, legend: Legend) -> PrintedNumbers:
    """Read one number of the column's kind, with whatever stands after it."""
    printed = _numbers_in_brackets(cell, column, legend) if kind == "estimate" else {}
    rest = _IN_BRACKETS.sub("", cell)
    header_promises_a_p = re.search(r"(?i)\bp\b", column.title)
    if header_promises_a_p and (trailing := _P_AFTER_BRACKETS.search(rest)):
        printed["p"] = quantities.clean(trailing[1])
    for quantity in quantities.scan(rest):
        if quantity.kind == "interval" and "lower" not in printed:
            printed["lower"], printed["upper"] = quantity.values
        elif quantity.kind in ("number", "estimate") and kind != "interval":
            printed.setdefault(kind, quantity.values[0])
        elif quantity.kind in (*P_VALUES, "se", "statistic"):
            printed.setdefault(quantity.kind, quantity.values[0])
    if kind == "estimate" and "lower" not in printed:  # a cell may write an interval as no sentence would
        with suppress(numerals.BadCellError):
            printed |= _named(kind, numerals.estimate_parts(rest, "."))
    return printed


def _numbers_in_brackets(cell: str, column: TableColumn, legend: Legend) -> PrintedNumbers:
    """The notes say what each is, or else the header does. Failing both, a standard error comes before a p-value."""
    printed: PrintedNumbers = {}
    for bracket, number in _IN_BRACKETS.findall(cell):
        is_first = not printed
        if bracket in legend.brackets:
            quantity = legend.brackets[bracket]
        elif column.in_brackets and (bracket == "(" or is_first):
            quantity = column.in_brackets
        else:
            quantity = "se" if is_first else "p"
        value = quantities.clean(number)
        if value and (quantity not in P_VALUES or 0 <= numbers.value_of(value) <= 1):
            printed.setdefault(quantity, value)
    printed.pop("other", None)  # such as a standard deviation, which no claim holds
    return printed
