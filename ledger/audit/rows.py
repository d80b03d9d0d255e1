"""Every row of a report must be right on its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from ledger.audit import printed
from ledger.audit.matching import Matched, column, flag
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.model import headers, numbers
from ledger.model.evidence import CLAIMS, DECISIONS, EXPLORATORY, NOT_REJECTED, NOT_TESTED, REJECTED
from ledger.model.verdict import Code
from ledger.procedures.core import TOLERANCE

Row = dict[str, Any]
_BLANKS = {"p": 1.0, "e": 0.0, "w": -np.inf}
_LOGS = {"neg_log10_p": ("p", -1.0), "log_e": ("e", np.log(10)), "log10_e": ("e", 1.0)}
_DECISION = pl.col("true_decision")


@dataclass(frozen=True)
class Fault:
    """Some rows of one table that are wrong in one way."""

    code: Code
    column: str
    rows: pl.DataFrame
    describe: Callable[[Row], str]


def shown(row: Row, name: str) -> str:
    return numbers.show(row.get(name), row.get(numbers.text_of(name)), digits=6)


def wrong_values(matched: Matched, outcome: Outcome) -> Iterator[Fault]:
    rows = matched.rows
    for name in (*numbers.EVIDENCE, *_LOGS, "adjusted", *numbers.DETAILS):
        if name not in rows or is_other_scale(matched, name) or (true := _true_value(rows, name, outcome)) is None:
            continue
        value, text, checked = true
        some = rows if checked is None else rows.filter(checked)
        wrong = printed.disagree(some, name, value, text, percent="%" in matched.table.headers[name].replace("95%", ""))
        if len(wrong):
            yield Fault("value-mismatch", name, some[wrong].with_columns(expected=value), _describe_value(name))


def contradictory_adjusted(matched: Matched, outcome: Outcome) -> Iterator[Fault]:
    """Where none is recomputed, as at interim looks and branches, an adjusted value must still fit the decision."""
    rows = matched.rows
    if "adjusted" in rows and rows["true_adjusted"].null_count():
        unchecked = pl.col("true_adjusted").is_null() & (_DECISION != NOT_TESTED)
        rejected = _truly_rejected(rows)
        below = (pl.col("adjusted") < _level(outcome) * (1 - 2 * TOLERANCE)) & ~pl.col("adjusted_text").str.starts_with(
            ">"
        ).fill_null(False)
        if len(faulty := rows.filter(unchecked & below & ~rejected)):
            yield Fault(
                "value-mismatch",
                "bound",
                faulty,
                lambda row: f"shows adjusted {shown(row, 'adjusted')}, but {truth_of(row, outcome)}",
            )


def _truly_rejected(rows: pl.DataFrame) -> pl.Expr:
    """By the look that the row shows."""
    return (_DECISION == REJECTED) & ~flag(rows, "true_early")


def has_true_value(rows: pl.DataFrame) -> pl.Expr:
    return pl.any_horizontal(column(rows, f"true_{name}").is_not_null() for name in numbers.EVIDENCE)


def _level(outcome: Outcome) -> pl.Expr:
    levels = pl.Series([each.family.level for each in outcome.families])
    return pl.lit(levels).gather(pl.col("true_family")) * (1 + TOLERANCE)


def is_other_scale(matched: Matched, name: str) -> bool:
    """An 'effect size' that is nowhere the recorded estimate is a standardised one."""
    rows = matched.rows
    standardised = headers.key(matched.table.headers.get("estimate", "")).startswith("effectsize")
    if not standardised or name not in ("estimate", "lower", "upper"):
        return False
    return len(printed.disagree(rows, "estimate", column(rows, "true_estimate"))) == rows["estimate"].count()


def _true_value(
    rows: pl.DataFrame, name: str, outcome: Outcome
) -> tuple[pl.Expr, pl.Expr | None, pl.Expr | None] | None:
    """A column's true value, its text, and the rows for which there is one to compare (None for all)."""
    kind, scale = _LOGS.get(name, (name, None))
    value, text = column(rows, f"true_{kind}"), column(rows, f"true_{kind}_text", pl.String)
    if name == "adjusted":
        # Branches, exploratory rows and interim looks have none here, though an author's software may give one.
        known = (pl.col("position") < len(outcome.roster.ids)) & ~flag(rows, "true_aside")
        return None if outcome.looks else (value, None, known if rows["true_adjusted"].null_count() else None)
    if kind in numbers.DETAILS:
        return (value, None, value.is_not_null()) if f"true_{kind}" in rows else None
    readers = [index for index, each in enumerate(outcome.families) if each.evidence == kind]
    if not readers:
        return None
    checked = (
        None if len(readers) == len(outcome.families) else pl.col("true_family").is_in(readers) | value.is_not_null()
    )
    value = value.fill_null(_BLANKS[kind])
    if scale is None:
        return value, text, checked
    return (
        pl.when(numbers.extreme(value)).then(numbers.log10(text)).fill_null(value.log10()) * scale,
        None,
        checked,
    )


def _describe_value(name: str) -> Callable[[Row], str]:
    def describe(row: Row) -> str:
        if name == "adjusted" and row["expected"] is None:
            true = "it was not tested, and has none"
        elif name == "adjusted":
            true = f"recomputed it is {row['expected']:.6g}"
        elif name in _LOGS:
            true = f"the ledger has {row['expected']:.6g}"
        else:
            true = f"the ledger has {shown(row, f'true_{name}') or 'no value'}"
        return f"shows {name.replace('_', ' ')} {shown(row, name)}, but {true}"

    return describe


def claims_rejection(rows: pl.DataFrame) -> pl.Expr:
    """True or false where a row says so, by a word or by stars; null where it does not."""
    claim = column(rows, "claim", pl.Int8)
    # Where only the rejections are marked, by a star or a 'yes', no mark says no.
    only_ticks = "claim" in rows and rows["claim"].min() == rows["claim"].max() == REJECTED
    silent = pl.lit(False) if "starred" in rows or only_ticks else pl.lit(None, pl.Boolean)
    return pl.when(flag(rows, "starred")).then(True).when(claim.is_not_null()).then(claim == REJECTED).otherwise(silent)


def wrong_decisions(matched: Matched, outcome: Outcome) -> Iterator[Fault]:
    rows = matched.rows
    claim, early = column(rows, "claim", pl.Int8), flag(rows, "true_early")
    says_ns = pl.any_horizontal(column(rows, numbers.text_of(name), pl.String) == "ns" for name in ("p", "adjusted"))
    rejected = _truly_rejected(rows)
    wrong = pl.any_horizontal(
        (flag(rows, "starred") | (claim == REJECTED)) & ~rejected,
        (says_ns | (claim != REJECTED)) & rejected,
        claim.is_in([NOT_TESTED, EXPLORATORY]) & (_DECISION == NOT_REJECTED) & has_true_value(rows) & ~early,
    )

    def describe(row: Row) -> str:
        claimed = None if row.get("claim") is None else CLAIMS[row["claim"]]
        said = {None: "is marked not significant", "dash": "has a dash"}.get(claimed, f"is reported as {claimed}")
        if row.get("starred") and claimed != "rejected" and row["true_decision"] != REJECTED:
            said = "is starred"
        return f"{said}, but {truth_of(row, outcome)}"

    if len(faulty := rows.filter(wrong)):
        yield Fault("decision-mismatch", "decision", faulty, describe)


def missing_corrections(matched: Matched, outcome: Outcome) -> Iterator[Fault]:
    """With no decision stated, a reader compares the adjusted value, or else the raw one, with the level."""
    rows = matched.rows
    if "claim" in rows and not rows["claim"].null_count():
        return
    level = _level(outcome)

    def passes(name: str, as_p: pl.Expr, helpful: str = "<") -> pl.Expr:
        text = column(rows, numbers.text_of(name), pl.String)
        unhelpful = (text == "ns") | text.str.starts_with("<>".replace(helpful, ""))
        vague = text.str.starts_with(helpful) & (as_p > level)  # '<0.1' at a level of 0.05 suggests neither
        return pl.when(unhelpful).then(False).when(~vague.fill_null(False)).then(as_p <= level)

    suggests = pl.coalesce(
        passes("adjusted", column(rows, "adjusted")),
        passes("p", column(rows, "p")),
        passes("neg_log10_p", 10.0 ** -column(rows, "neg_log10_p"), ">"),
        passes("e", 1 / column(rows, "e"), ">"),
    )
    rejected = _truly_rejected(rows)
    hedged = (flag(rows, "exploratory") | flag(rows, "nominal")) & (_DECISION == NOT_TESTED)
    stated = claims_rejection(rows).eq_missing(rejected) | column(rows, "claim").is_not_null() | flag(rows, "starred")
    faulty = rows.filter((suggests != rejected) & ~stated & ~hedged & (_DECISION != EXPLORATORY))

    def describe(row: Row) -> str:
        name = next(name for name in ("adjusted", "p", "neg_log10_p", "e") if shown(row, name))
        return (
            f"shows {'adjusted p' if name == 'adjusted' else 'only ' + name} {shown(row, name)} and no decision, "
            f"but {truth_of(row, outcome)}"
        )

    if len(faulty):
        yield Fault("correction-missing", "decision", faulty, describe)


def truth_of(row: Row, outcome: Outcome) -> str:
    """A row's true decision, and the reason for it."""
    decision = row["true_decision"]
    if decision == EXPLORATORY:
        return "it was not registered, and an exploratory result cannot claim a rejection"
    family = outcome.families[row["true_family"]]
    if row.get("true_early"):
        return f"look {row['look']:g} did not decide it; look {row['true_look']} did"
    if row["position"] not in family.span:
        return f"the branch is {DECISIONS[decision]}"
    return f"it is {DECISIONS[decision]} ({_reason(family, row['position'] - family.span.start, row)})"


def _reason(each: FamilyOutcome, index: int, row: Row) -> str:
    family = each.family
    if not each.started:
        return "there are no results yet"
    if not each.is_open:
        return f"the gate after '{family.after}' stayed closed"
    if row["true_decision"] == NOT_TESTED:
        return (
            "it did not pass the filter"
            if family.filter
            else "the testing stopped before it, so its value confirms nothing"
        )
    look = f" at look {row['true_look']}" if row.get("true_look") else ""
    if row["true_adjusted"] is None:
        return f"its boundary{look} is p ≤ {each.thresholds[index]:.3g}"
    return (
        f"{family.method.short} over {each.m:,} gives an adjusted {row['true_adjusted']:.4g}{look}, "
        f"against a level of {family.level:.10g}"
    )
