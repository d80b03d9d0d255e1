"""The tables of results, as a reader sees them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.model import numbers
from ledger.model.evidence import DECISIONS, NOT_REJECTED, NOT_TESTED, STATES
from ledger.procedures import adaptive
from ledger.procedures.core import Floats, Ints
from ledger.report.document import Table, table

LONG = 200  # a longer table shows its top rows, and the companion CSV has them all
TOP = 50
OPPOSITE = "opposite: against the registered direction"
_ALWAYS = ("Id", "Decision")
_HEADERS = {"bf10": "BF10"}


def is_long(outcome: Outcome) -> bool:
    return max(len(outcome.exploratory), *(len(each.span) for each in outcome.families)) > LONG


def described(each: FamilyOutcome) -> tuple[float, Floats] | None:
    """For a large family of p-values: the estimated share of true nulls, and each local FDR."""
    p = numbers.floats(each.values, "p")
    known = ~np.isnan(p) & (each.family.filter is None or each.tested)
    if each.evidence != "p" or each.ruling.boundaries or np.count_nonzero(known) < LONG:
        return None
    local = np.full(len(p), np.nan)
    share, local[known] = adaptive.local_fdr(p[known])
    return share, local


def shown_rows(each: FamilyOutcome) -> Ints:
    """As registered; or of a long family, the strongest."""
    if len(each.span) <= LONG:
        return np.arange(len(each.span))
    ranks = np.nan_to_num(each.ranks, nan=np.inf) - each.rejected * len(each.span)
    top = np.argpartition(ranks, TOP)[:TOP]
    return top[np.argsort(ranks[top], kind="stable")]


def value(row: dict[str, Any], name: str) -> str:
    """As recorded if that is short, else to four digits."""
    full = numbers.show(row.get(name), row.get(numbers.text_of(name)), digits=15)
    return full if len(full) <= 8 else numbers.show(row.get(name), row.get(numbers.text_of(name)))


def _adjusted(adjusted: float, level: float, underflow: bool) -> str:
    """With enough digits to stay on its side of the level."""
    if adjusted < numbers.TINY and not underflow:
        return f"<{numbers.TINY}"
    digits = next((n for n in range(4, 17) if (float(f"{adjusted:.{n}g}") <= level) == (adjusted <= level)), 17)
    return numbers.show(adjusted, digits=digits)


def _details(row: dict[str, Any]) -> dict[str, str]:
    lower, upper = value(row, "lower"), value(row, "upper")
    both = bool(lower and upper) and "inf" not in lower + upper
    return {
        "Estimate": value(row, "estimate"),
        "Interval": f"{lower} to {upper}" if both else "",
        "Lower": "" if both else lower,
        "Upper": "" if both else upper,
        "SE": "" if lower or upper else value(row, "se"),
        "Events": value(row, "events"),
        "n": value(row, "n"),
    }


def _evidence(each: FamilyOutcome, row: dict[str, Any]) -> dict[str, str]:
    """What it is decided by, and beside anything else a p-value, if there is one."""
    shown = {_HEADERS.get(kind, kind): value(row, kind) for kind in each.shown_evidence}
    if each.evidence == "statistic":
        return {"Statistic": value(row, "statistic") or "missing", "df": value(row, "df"), **shown}
    if each.evidence in each.shown_evidence:
        shown[_HEADERS.get(each.evidence, each.evidence)] = value(row, each.evidence) or "missing"
    return shown


def family_table(outcome: Outcome, each: FamilyOutcome, local: Floats | None = None) -> Table:
    chosen, rows = shown_rows(each), []
    labels = outcome.roster.part(outcome.roster.frame, each.family.id)[chosen].to_dicts()
    for index, row, named in zip(chosen.tolist(), each.values[chosen].to_dicts(), labels, strict=True):
        opposite = f" ({OPPOSITE})" if row["id"] in each.against_direction else ""
        underflow = row.get(numbers.text_of(each.evidence)) is None and row.get(each.evidence) in (0, np.inf)
        is_ranked = each.started and each.family.method.criterion and not each.family.method.is_joint
        rows.append(
            {
                "Id": row["id"],
                "Label": named.get("label") or "",
                "Look": str(each.value_looks[index] or "") if each.schedule.has_looks else "",
                **_details(row),
                **_evidence(each, row),
                "Adjusted": _adjusted(each.adjusted[index], each.family.working_level, underflow),
                "Rank": numbers.show(each.ranks[index], digits=9) if is_ranked else "",
                "Threshold": numbers.show(each.thresholds[index]),
                "Local FDR": "" if local is None else numbers.show(local[index], digits=2),
                "Decision": STATES[each.state[index]] + opposite,
            }
        )
    part = f": the top {len(rows)} of {len(each.span):,}" if len(rows) < len(each.span) else ""
    return table(rows, f"Results of family {each.family.id}{part}", keep=_ALWAYS, results=True)


def looks_table(outcome: Outcome, each: FamilyOutcome) -> Iterator[Table]:
    """Every value of every look, whether or not it could decide."""
    looks, chosen = each.schedule.shown, shown_rows(each)
    is_all_shown = len(looks) <= each.started
    if is_all_shown or (each.schedule.latest_alone_decides and len(looks) * len(chosen) > 2 * LONG):
        return
    frames = [outcome.roster.part(outcome.frame(look), each.family.id)[chosen].to_dicts() for look in looks]
    rows = []
    for place, index in enumerate(chosen.tolist()):
        for look, frame in zip(looks, frames, strict=True):
            row, boundary, deciding = frame[place], each.boundary_faced(index, look), each.value_looks[index]
            if not (boundary or look == deciding or value(row, each.evidence)):
                continue
            stands = look == deciding or (look > deciding and each.rejected[index] and each.has_look(index, look))
            decision = each.state[index] if stands else NOT_REJECTED if boundary else NOT_TESTED
            cells = {"Id": row["id"], "Look": str(look), **_details(row), **_evidence(each, row)}
            rows.append(cells | {"Boundary": numbers.show(boundary or None), "Decision": STATES[decision]})
    if rows and (each.schedule.is_sequential or len(rows) > len(chosen) * each.started):
        yield table(rows, f"Every look at family {each.family.id}", keep=_ALWAYS, results=True)


def branches_table(each: FamilyOutcome) -> Iterator[Table]:
    if (branches := each.branches) and len(branches.p):
        chosen = np.arange(len(branches.p)) if len(branches.p) <= LONG else np.sort(np.argsort(branches.p)[:TOP])
        rows = [
            {
                "Id": branches.ids[index],
                "Depth": str(branches.depth[index]),
                "p": numbers.show(branches.p[index]) if branches.p[index] >= numbers.TINY else f"<{numbers.TINY}",
                "Decision": DECISIONS[each.branch_decisions[index]],
            }
            for index in chosen.tolist()
        ]
        yield table(
            rows,
            f"Branches of family {each.family.id}, each with the Simes p-value of its children",
            results=True,
        )


def exploratory_table(outcome: Outcome) -> Iterator[Table]:
    frame = outcome.exploratory
    kinds = [name for name in numbers.PRINTED_EVIDENCE if name in frame]
    if len(frame) > LONG:
        frame = (
            frame.sort(pl.col(kinds[0]) * (1 if kinds[0] == "p" else -1), nulls_last=True).head(TOP)
            if kinds
            else frame.head(TOP)
        )
    rows = [
        {
            "Id": row["id"],
            **_details(row),
            **{_HEADERS.get(name, name): value(row, name) for name in kinds},
            "Decision": "exploratory",
        }
        for row in frame.to_dicts()
    ]
    if rows:
        part = f": the top {len(rows)} of {len(outcome.exploratory):,}" if len(rows) < len(outcome.exploratory) else ""
        yield table(rows, f"Exploratory results, uncorrected{part}", results=True)


def all_tables(outcome: Outcome) -> list[Table]:
    return [
        *(family_table(outcome, each) for each in outcome.families if len(each.span) and not each.is_pending),
        *exploratory_table(outcome),
    ]
