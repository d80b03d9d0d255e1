"""Checking reports: each row on its own, then all of them together against the registered family."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from ledger.audit import completeness, matching, rows, statements, stories
from ledger.audit.matching import Matched, Truth, column, flag
from ledger.audit.rows import Fault
from ledger.decide.outcome import Outcome
from ledger.errors import InputError
from ledger.model import numbers
from ledger.model.evidence import REJECTED, Report, ReportedTable
from ledger.model.records import Registration
from ledger.model.verdict import MOST_IDS, Finding, note
from ledger.procedures.core import Bools
from ledger.prose import count, some

_REMEDIES = {
    "value-mismatch": "Print the recorded and recomputed values; `ledger report` writes them.",
    "decision-mismatch": "Report the registered procedure's decisions, and keep stars for its rejections.",
    "correction-missing": "A reader would draw the wrong conclusion. Add a column of decisions.",
}


@dataclass
class Checked:
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)


def check(outcome: Outcome, reports: list[Report], pairs: dict[str, str]) -> Checked:
    checked = Checked()
    if not reports:
        return checked
    truth = Truth(outcome, pairs)
    tables = [[_match(table, truth) for table in report.tables] for report in reports]
    covered = np.zeros(truth.registered, bool)
    for results in (each for found in tables for each in found if each and each.registered):
        covered[completeness.reported(results, truth)] = True
    for report, found in zip(reports, tables, strict=True):
        if report.given and truth.registered and not any(found):
            raise InputError(_no_tests(report, truth))
        checked.findings += _other_ledgers(report, outcome)
        strangers = []
        for table, matched in zip(report.tables, found, strict=True):
            if matched:
                checked.findings += _table(matched, truth, covered)
                checked.unchecked += _not_compared(matched)
            elif (summary := statements.in_summary(table, outcome)) is not None:
                checked.findings += summary
            else:
                strangers.append(table)
        if others := dict.fromkeys(title for each in found if each for title in _other_numbers(each, outcome)):
            checked.unchecked.append(f"{report.name}: the numbers under {some(map(repr, others), most=20)}.")
        if strangers:
            checked.unchecked.append(_strangers(report, strangers))
    checked.findings[:0] = completeness.omitted(outcome, covered)
    return checked


def _match(table: ReportedTable, truth: Truth) -> Matched | None:
    """A table that calls itself a further analysis may have other values, so long as it claims nothing."""
    matched = matching.match(table, truth)
    if matched and table.purpose == "further analysis" and matched.registered:
        claims = matched.rows.with_columns(claims=rows.claims_rejection(matched.rows))["claims"].any()
        if not claims and any(rows.wrong_values(matched, truth.outcome)):
            return None
    return matched


def _other_numbers(matched: Matched, outcome: Outcome) -> list[str]:
    """With interim looks, no adjusted value is recomputed."""
    titles = matched.table.headers
    unchecked = [
        name for name in titles if (name == "adjusted" and outcome.looks) or rows.is_other_scale(matched, name)
    ]
    return [*matched.table.other_numbers, *(titles[name] for name in unchecked)]


def _table(matched: Matched, truth: Truth, covered: Bools) -> Iterator[Finding]:
    outcome = truth.outcome
    faults = [
        *rows.wrong_values(matched, outcome),
        *rows.contradictory_adjusted(matched, outcome),
        *rows.wrong_decisions(matched, outcome),
        *rows.missing_corrections(matched, outcome),
    ]
    yield from completeness.unregistered(matched, truth, covered)
    yield from _conflicts(matched)
    stated = list(statements.in_rows(matched, outcome))
    yield from stated
    yield from (
        story for story in _stories(matched, faults, outcome) if story.code not in {each.code for each in stated}
    )
    for fault in faults:
        for (index,), faulty in fault.rows.group_by("true_family", maintain_order=True):
            yield _finding(fault, faulty, matched, outcome, index)


def _finding(fault: Fault, faulty: pl.DataFrame, matched: Matched, outcome: Outcome, index: int | None) -> Finding:
    table = matched.table
    examples = (f"{row['wording']} ({table.at(row['row'])}) {fault.describe(row)}" for row in faulty.head(3).to_dicts())
    message = f"{table.place}: {some(examples, len(faulty), separator='; ')}."
    family = None if index is None else outcome.families[index]
    if family and fault.column == "decision":
        members = faulty.filter(pl.col("position").is_between(family.span.start, family.span.stop, "left"))
        dropped = members["true_decision"] == REJECTED
        message += stories.best_of_many(
            family, members.filter(~dropped)["position"].unique().to_numpy() - family.span.start
        )
        message += f" {stories.DROPPING}" if dropped.any() and family.family.criterion == "fdr" else ""
    return Finding(
        code=fault.code,
        family=family.family.id if family else None,
        ids=faulty["true_id"].unique(maintain_order=True).head(MOST_IDS).to_list(),
        message=f"{message} {_REMEDIES[fault.code]}",
    )


def _stories(matched: Matched, faults: list[Fault], outcome: Outcome) -> Iterator[Finding]:
    def families(column_: str, code: str) -> set[int]:
        return {
            index
            for fault in faults
            if (fault.column, fault.code) == (column_, code)
            for index in fault.rows["true_family"].unique().drop_nulls()
        }

    adjusted, decided = families("adjusted", "value-mismatch"), families("decision", "decision-mismatch")
    for index in sorted(adjusted | decided):
        each = outcome.families[index]
        own = matched.rows.filter(
            pl.col("position").is_between(each.span.start, each.span.stop, "left") & ~flag(matched.rows, "true_aside")
        )
        if each.started and each.is_open and len(own):
            told = stories.Stories(matched.table.place, each, own)
            yield from told.of_adjusted() if index in adjusted else told.of_decisions()


def _conflicts(matched: Matched) -> Iterator[Finding]:
    if matched.conflicts:
        pairs = (
            f"'{matched.wordings[row]}' beside '{other}' ({matched.table.at(row)})" for row, other in matched.conflicts
        )
        yield Finding(
            code="value-mismatch",
            ids=[matched.wordings[row] for row, _ in matched.conflicts],
            message=f"{matched.table.place} has {some(pairs)}, but the plan does not give that id that label. "
            "Use the registered label, so that no result is shown under another's name.",
        )


def _other_ledgers(report: Report, outcome: Outcome) -> Iterator[Finding]:
    ledger = outcome.standing.ledger
    in_columns = [
        each
        for table in report.tables
        if "plan" in table.frame
        for each in table.frame["plan"].str.extract(r"^\s*([0-9a-f]{8,64})\s*$").unique().drop_nulls()
    ]
    strange = [
        plan
        for plan in dict.fromkeys([*report.plans, *in_columns])
        if not any(each.hash.startswith(plan) for each in ledger.of(Registration))
    ]
    for plan in strange:
        yield Finding(
            code="plan-mismatch",
            message=f"{report.name} names the plan {plan}, but this ledger's is {outcome.standing.in_force.hash}. "
            "Ask for the report of this study, or for the ledger of that one.",
        )
    for head in report.heads if not strange else []:
        if head not in ledger.position:
            yield Finding(
                code="record-missing",
                record=head,
                message=f"{report.name} was written from a ledger whose last record was {head}, and that record is "
                "not here. Ask for the whole ledger.",
            )
        elif later := [entry for entry in outcome.standing.results if not ledger.descends(head, entry.hash)]:
            yield note(
                f"{report.name} was written before the {later[-1]}. If it is out of date, run `ledger report` again."
            )


def _not_compared(matched: Matched) -> Iterator[str]:
    frame, table = matched.rows, matched.table
    yield from (f"{message.partition('. Write')[0].rstrip('.')}." for message in table.unread)
    unrecorded = [
        name
        for name in numbers.DETAILS
        if name in frame
        and frame.select((pl.col(name).is_not_null() & column(frame, f"true_{name}").is_null()).any()).item()
    ]
    if unrecorded:
        yield f"{table.place}: {', '.join(unrecorded)}, where none was recorded."


def _strangers(report: Report, tables: list[ReportedTable]) -> str:
    def name(table: ReportedTable) -> str:
        return (
            f"{table.caption[:60] or table.place.removeprefix(report.name + ', ')} ({count(table.p_values, 'p-value')})"
        )

    ordered = sorted(tables, key=lambda table: -table.p_values)
    return (
        f"{report.name}: {count(len(tables), 'table')} with no results of registered tests: "
        f"{some(map(name, ordered), most=12, separator='; ')}."
    )


def _no_tests(report: Report, truth: Truth) -> str:
    wordings = [table.wordings[0] for table in report.tables if table.wordings and matching.has_evidence(table)]
    found = f" Its rows are called {some(wordings[0].drop_nulls().head(3))}." if wordings else ""
    advice = (
        completeness.map_advice(pl.concat(each.alias("") for each in wordings), truth, np.zeros(truth.registered, bool))
        if wordings
        else ""
    )
    return (
        f"{report.name} has no table of registered tests: one with a column of ids or labels (such as "
        f"{some(truth.frame['id'].head(3))}) and a column of p-values or decisions.{found} Give the file that holds "
        f"the results, or pair its wording with the ids in a --map file.{advice}"
    )
