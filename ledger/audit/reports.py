"""Checking reports: each row on its own, then all of them together against the registered family."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from ledger.audit import matching, rows, statements, stories
from ledger.audit.matching import Matched, Truth, column, flag
from ledger.audit.rows import Fault
from ledger.decide.outcome import Outcome
from ledger.errors import InputError
from ledger.model import headers, names, numbers
from ledger.model.evidence import EXPLORATORY, NOT_TESTED, REJECTED, Report, ReportedTable
from ledger.model.records import Registration
from ledger.model.verdict import MOST_IDS, Finding
from ledger.procedures.core import Bools
from ledger.prose import count, some

_REMEDIES = {
    "value-mismatch": "Print the recorded and recomputed values; `ledger report` writes them.",
    "decision-mismatch": "Report the decisions of the registered procedure; `ledger report` writes them.",
    "correction-missing": "A reader would draw the wrong conclusion. Add the decision or the adjusted value.",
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
    tables = [[matching.match(table, truth) for table in report.tables] for report in reports]
    covered = np.zeros(truth.registered, bool)
    for results in (each for found in tables for each in found if each and each.registered):
        covered[_covered(results, truth)] = True
    for report, found in zip(reports, tables, strict=True):
        if report.given and truth.registered and not any(each and each.registered for each in found):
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
        if strangers:
            checked.unchecked.append(_strangers(report, strangers))
    checked.findings[:0] = _omitted(outcome, covered)
    return checked


def _table(matched: Matched, truth: Truth, covered: Bools) -> Iterator[Finding]:
    outcome = truth.outcome
    faults = [
        *rows.wrong_values(matched, outcome),
        *rows.wrong_decisions(matched, outcome),
        *rows.missing_corrections(matched, outcome),
    ]
    yield from _unregistered(matched, truth, covered)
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


def _covered(matched: Matched, truth: Truth) -> pl.Series:
    """A row reports its test if it shows the value, or if there is no value that it could be hiding."""
    frame = matched.rows
    evidence = [name for name in headers.EVIDENCE if name in frame]
    shows = [pl.col(each).is_not_null() for name in evidence for each in (name, numbers.text_of(name))]
    recorded = pl.any_horizontal(column(frame, f"true_{name}").is_not_null() for name in numbers.EVIDENCE)
    reports = pl.any_horizontal(
        *shows or [matching.says_something(matched.table)], ~recorded, pl.col("true_decision") == NOT_TESTED
    )
    kept = reports & ~flag(frame, "true_early") & (pl.col("position") < truth.registered)
    return frame.lazy().filter(kept).select("position").collect().to_series()


def _omitted(outcome: Outcome, covered: Bools) -> Iterator[Finding]:
    for each in outcome.families:
        shown = covered[each.span.start : each.span.stop]
        if len(absent := np.flatnonzero(~shown)):
            ids = each.values["id"].gather(absent[:MOST_IDS]).to_list()
            message = (
                f"Family '{each.family.id}' registered {count(len(shown), 'test')}, but the report leaves out "
                f"{len(absent):,}, or their values: {some(ids, len(absent))}.{stories.best_of_many(each, np.flatnonzero(shown))}"
            )
            if each.family.criterion == "fdr" and each.rejected[absent].any():
                message += f" {stories.DROPPING}"
            message += " Every registered test must be shown, whatever its result, in the paper or in a supplement that is checked with it."
            yield Finding(code="test-omitted", family=each.family.id, ids=ids, message=message)


def _unregistered(matched: Matched, truth: Truth, covered: Bools) -> Iterator[Finding]:
    """Strangers in a table of registered tests: unmarked ones, and marked ones that claim a rejection."""
    table, positions = matched.table, matched.positions
    others = np.flatnonzero((positions < 0) | (positions >= truth.registered))
    if not matched.registered or not len(others):
        return
    is_branch = (truth.frame["decision"].gather(np.maximum(positions[others], 0)) != EXPLORATORY).to_numpy() & (
        positions[others] >= 0
    )
    others = others[~is_branch]
    frame = table.frame[others].with_columns(
        row=others,
        wording=matched.wordings.gather(others).fill_null("(no name)"),
        known=positions[others] >= 0,
    )
    claim = column(frame, "claim", pl.Int8)
    marked = (
        flag(frame, "exploratory")
        | (claim == EXPLORATORY).fill_null(False)
        | pl.col("wording").str.contains(names.EXPLORATORY)
    )
    marked |= column(frame, "family", pl.String).str.contains(names.EXPLORATORY).fill_null(False)
    frame = frame.filter(matching.says_something(table))

    def listing(found: pl.DataFrame) -> str:
        return some((f"'{row['wording']}' ({table.at(row['row'])})" for row in found.head(5).to_dicts()), len(found))

    if len(unmarked := frame.filter(~marked)):
        yield Finding(
            code="test-unregistered",
            ids=unmarked["wording"].head(MOST_IDS).to_list(),
            message=f"{table.place} shows {listing(unmarked)} among the registered tests, but the plan does not register "
            f"that. Mark it exploratory, or leave it out.{_map_advice(unmarked['wording'], truth, covered)}",
        )
    if len(claiming := frame.filter(marked & ~pl.col("known") & rows.claims_rejection(frame))):
        yield Finding(
            code="decision-mismatch",
            ids=claiming["wording"].head(MOST_IDS).to_list(),
            message=f"{table.place} claims a rejection for {listing(claiming)}, which is exploratory and needs new data "
            "to confirm it. Remove the star or the claim.",
        )


def _map_advice(wordings: pl.Series, truth: Truth, covered: Bools) -> str:
    absent, lines = np.flatnonzero(~covered), dict[str, str]()
    for wording in wordings.drop_nulls().head(20):
        if id_ := truth.near_match(wording, absent):
            lines.setdefault(id_, ": ".join(json.dumps(each, ensure_ascii=False) for each in (wording, id_)))
    advice = "\nIf only the wording differs, put this in a file and give it with --map:"
    return "\n".join([advice, *lines.values()]) if lines else ""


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
    return f"{report.name}: {count(len(tables), 'table')} with no registered test: {some(map(name, ordered), most=12, separator='; ')}."


def _no_tests(report: Report, truth: Truth) -> str:
    wordings = [table.wordings[0] for table in report.tables if table.wordings and matching.has_evidence(table)]
    found = f" Its rows are called {some(wordings[0].drop_nulls().head(3))}." if wordings else ""
    advice = (
        _map_advice(pl.concat(each.alias("") for each in wordings), truth, np.zeros(truth.registered, bool))
        if wordings
        else ""
    )
    return (
        f"{report.name} has no table of registered tests: one with a column of ids or labels (such as "
        f"{some(truth.frame['id'].head(3))}) and a column of p-values or decisions.{found} Give the file that holds "
        f"the results, or pair its wording with the ids in a --map file.{advice}"
    )
