"""`status` and `log`: where a study stands, and what to do next."""

from pathlib import Path
from typing import Literal

from ledger.audit import Audit, stopping
from ledger.decide.outcome import Outcome
from ledger.errors import InputError
from ledger.model import draft
from ledger.model.chain import Entry
from ledger.model.plan import Anytime, Dated, Fixed, GroupSequential, Model
from ledger.model.records import Record
from ledger.model.verdict import MOST_IDS, FamilySummary, Finding
from ledger.store.reading import FOLDER, Reading
from ledger.study import manuscripts, opening, verifying


class Looks(Model):
    latest: int
    planned: int | None
    crossed: dict[str, int]
    """The look at which each rejected hypothesis crossed its boundary."""
    go_on: bool
    """Whether the rule leaves no choice but to take the next look."""
    may_go_on: bool


class NextTest(Model):
    family: str
    id: str
    level: float


class Status(Model):
    stage: Literal["draft", "frozen", "results", "reported", "damaged"]
    title: str | None = None
    plan: str | None = None
    head: str | None = None
    records: int = 0
    families: list[FamilySummary] = []
    findings: list[Finding] = []
    looks: Looks | None = None
    next_tests: list[NextTest] = []
    next: str


def status(root: Path) -> Status:
    source = opening.source_of(root)
    opening.require_checked_out(root)
    if not opening.has_records(source) and draft.FILE in source.names(""):
        return Status(
            stage="draft",
            next="Fill in plan.yaml, try it with `ledger check`, then register it with `ledger freeze`.",
        )
    return status_of(verifying.verify(root, verifying.Checker()), manuscripts.own_reports(source))


def status_of(checked: Audit, reports: list[str]) -> Status:
    verdict, outcome = checked.verdict, checked.outcome
    if outcome is None:
        return Status(
            stage="damaged",
            plan=verdict.plan,
            head=verdict.head,
            findings=verdict.findings,
            next="Restore the records named above.",
        )
    # An interim look is a departure only if it turns out to be the last.
    unfinished = stopping.ended_early(outcome)
    findings = [each for each in verdict.findings if each not in unfinished]
    looks = _looks(outcome)
    return Status(
        stage="frozen" if not outcome.standing.results else "reported" if reports else "results",
        title=outcome.plan.title,
        plan=verdict.plan,
        head=verdict.head,
        records=len(outcome.standing.ledger.entries),
        families=verdict.families,
        findings=findings,
        looks=looks,
        next_tests=[
            NextTest(family=each.family.id, id=each.next_test[0], level=each.next_test[1])
            for each in outcome.families
            if each.next_test
        ],
        next=_next_step(outcome, findings, looks, reports),
    )


def _looks(outcome: Outcome) -> Looks | None:
    rule = outcome.plan.stopping
    if not outcome.plan.has_looks or not outcome.values.looks:
        return None
    crossed = {
        id_: outcome.deciding_looks[index] or 0
        for each in outcome.families
        for id_, index in zip(
            each.values["id"].filter(each.rejected).head(MOST_IDS), each.deciding[each.rejected], strict=False
        )
    }
    latest, planned = outcome.values.looks[-1], len(rule.looks) if isinstance(rule, GroupSequential) else None
    undecided = not all(each.rejected.all() for each in outcome.families)
    may_go_on = planned is None or (latest < planned and undecided)
    return Looks(
        latest=latest,
        planned=planned,
        crossed=crossed,
        go_on=bool(stopping.ended_early(outcome)),
        may_go_on=may_go_on,
    )


def _analyse(outcome: Outcome, look: int) -> str:
    """The command that records the next results."""
    rule = outcome.plan.stopping
    options = {
        Fixed: " --n N",
        Dated: " --through DATE",
        GroupSequential: f" --look {look} --n N",
        Anytime: f" --look {look}",
    }
    verb = "run" if outcome.plan.analysis.command else "record FILE"
    return f"`ledger {verb}{options.get(type(rule), '')}`"


def _next_step(outcome: Outcome, findings: list[Finding], looks: Looks | None, reports: list[str]) -> str:
    if any(each.severity == "refuses" for each in findings):
        return "Mend or explain the findings marked 'refuses'; until then, `ledger verify` refuses the study."
    if any(each.next_test for each in outcome.families) or (not outcome.standing.results and len(outcome.roster.ids)):
        return f"Collect the data, then record the analysis with {_analyse(outcome, 1)}."
    if looks and looks.go_on:
        return f"No boundary was crossed, so the rule says to go on: {_analyse(outcome, looks.latest + 1)}."
    finish = "check the report with `ledger verify`" if reports else "write the report with `ledger report`"
    if looks and looks.may_go_on:
        why = "A boundary was crossed" if looks.crossed else "No boundary was crossed"
        only = " (for futility only)" if looks.planned and not looks.crossed else ""
        return f"{why}. The rule lets you stop{only} and {finish}, or go on with {_analyse(outcome, looks.latest + 1)}."
    if any(each.family.online for each in outcome.families):
        return f"Enroll the next hypothesis with `ledger enroll ID`, or {finish}."
    return f"The rule says to stop: {finish}." if looks else f"{finish[0].upper()}{finish[1:]}."


def log(root: Path) -> list[Entry[Record]]:
    reading = Reading(source := opening.source_of(root))
    entries = reading.records()
    if reading.damage:
        raise InputError(
            f"{FOLDER}/{reading.damage[0].name} {reading.damage[0].problem}. `ledger verify` lists all the damage."
        )
    if not entries:
        raise opening.not_frozen(source, root)
    return entries
