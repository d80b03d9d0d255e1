"""The errors that users see. Each message names the place, the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import IntEnum


class Exit(IntEnum):
    VERIFIED = 0
    REFUSED = 1
    UNUSABLE = 2
    QUALIFIED = 3
    UNSETTLED = 4


BEST_TO_WORST = (Exit.VERIFIED, Exit.QUALIFIED, Exit.UNSETTLED, Exit.UNUSABLE, Exit.REFUSED)


class LedgerError(Exception):
    """Anything that stops a command for a reason that the user can act on."""

    exit_code = 2


class InputError(LedgerError, ValueError):
    """A wrong call, or input that cannot be used. Nothing was recorded."""


class UpgradeError(LedgerError):
    """A record that a later release wrote. This is never a refusal."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what}, which this release does not know. Please upgrade study-ledger.")


class RefusedError(LedgerError):
    """The command would have produced something that `verify` refuses."""

    exit_code = 1


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Write a sentence with the likely intended spelling or, when none is close, the choices."""
    known = list(choices)
    if close := get_close_matches(word.lower(), known, n=1):
        return f"Did you mean '{close[0]}'?"
    if not known:
        return "Remove it."
    ending = ", ..." if len(known) > 30 else "."
    return f"Use one of: {', '.join(known[:30])}{ending}"
