"""Reading the numbers among a procedure's options."""

from typing import TypeGuard

from ledger.errors import InputError
from ledger.procedures.core import ProcedureOptions


def number(given: ProcedureOptions, name: str, default: float, low: float = 0.0, high: float = 1.0) -> float:
    """Read an option that must lie strictly between `low` and `high`."""
    value = given.get(name, default)
    if not is_number(value) or not low < value < high:
        raise InputError(f"option '{name}' is {value!r}. Give a number above {low:g} and below {high:g}.")
    return float(value)


def whole_number(given: ProcedureOptions, name: str, default: int | None, low: int, high: int) -> int:
    """Read an option that may be `low`, `high` or any whole number between. With no default it is required."""
    value = given.get(name, default)
    if not is_number(value) or not low <= value <= high or value % 1:
        shown = "missing" if value is None else repr(value)
        raise InputError(
            f"option '{name}' is {shown}. Give a whole number from {low} to {high:,}, as options: {{{name}: N}}."
        )
    return int(value)


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)
