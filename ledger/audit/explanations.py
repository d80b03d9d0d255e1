"""The finding on a departure from the plan, which depends on whether the authors have explained it."""

from collections.abc import Iterable
from typing import Any

from ledger.decide.state import State
from ledger.model.chain import Entry
from ledger.model.hashes import short_hash
from ledger.model.verdict import Code, Finding, Severity


def departure(
    state: State,
    code: Code,
    entry: Entry[Any],
    problem: str,
    *,
    remedy: str = "",
    related: Iterable[Entry[Any]] = (),
    diff: str = "",
    family: str | None = None,
    ids: Iterable[str] = (),
    is_certain: bool = True,
) -> Finding:
    """A departure refuses until the authors explain `entry` or a `related` record. Then it qualifies.

    One that is not certain may well be no departure, or was none under the format of its record. It never refuses.
    """
    reasons = _reasons_for(state, [entry, *related])
    advice = quote_reasons(reasons) if reasons else _how_to_settle(entry, remedy)
    message = f"{problem} {advice}"
    if diff:
        message += f"\n{diff}"
    severity: Severity = "refuses" if is_certain and not reasons else "qualifies"
    return Finding(
        code=code,
        severity=severity,
        record=entry.hash,
        message=message,
        problem=problem,
        reasons=reasons,
        family=family,
        ids=list(ids),
    )


def harmless_departure(
    state: State, code: Code, entry: Entry[Any], problem: str, *, related: Iterable[Entry[Any]] = ()
) -> Finding:
    """A departure that changed no value and made no rejection is only listed, with any reasons for it."""
    reasons = _reasons_for(state, [entry, *related])
    message = f"{problem} {quote_reasons(reasons)}" if reasons else problem
    return Finding(code=code, severity="note", record=entry.hash, message=message, problem=problem, reasons=reasons)


def quote_reasons(reasons: list[str]) -> str:
    return "The authors explain: " + " ".join(f'"{reason}"' for reason in reasons)


def _reasons_for(state: State, entries: list[Entry[Any]]) -> list[str]:
    reasons = []
    for entry in entries:
        reasons += state.explanations.get(entry.hash, [])
    return list(dict.fromkeys(reasons))


def _how_to_settle(entry: Entry[Any], remedy: str) -> str:
    command = f"`ledger deviate --about {short_hash(entry.hash)} --reason TEXT`"
    if remedy:
        return f"{remedy}, or explain it with {command}."
    return f"Explain it with {command}."
