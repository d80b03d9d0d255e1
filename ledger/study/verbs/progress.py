"""`status` and `log`: where a study stands, and what to do next."""

import shlex
from pathlib import Path
from typing import Literal

from ledger.audit import Audit, stopping
from ledger.decide import draft
from ledger.decide.outcome import Outcome
from ledger.decide.stages import Progress
from ledger.decide.stopping import ended_early
from ledger.errors import InputError
from ledger.model.chain import Entry
from ledger.model.fields import Model
from ledger.model.records import Record
from ledger.model.verdict import MOST_IDS, FamilySummary, Finding
from ledger.store.reading import FOLDER, Reading
from ledger.study import loading, manuscripts
from ledger.study.verbs import verifying


class Looks(Model):
    stage: str | None = None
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
    """Of the stage with looks that has the latest result."""
    pending: list[str] = []
    """The stages that have no results."""
    next_tests: list[NextTest] = []
    next: str


def status(root: Path) -> Status:
    source = loading.source_of(root)
    loading.require_checked_out(root)
    if not loading.has_records(source) and draft.FILE in source.names(""):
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
        stage="frozen" if not outcome.state.results else "reported" if reports else "results",
        title=outcome.plan.title,
        plan=verdict.plan,
        head=verdict.head,
        records=len(outcome.state.ledger.entries),
        families=verdict.families,
        findings=findings,
        looks=looks,
        pending=verdict.pending,
        next_tests=[
            NextTest(family=each.family.id, id=each.next_test[0], level=each.next_test[1])
            for each in outcome.families
            if each.next_test
        ],
        next=_next_step(outcome, findings, looks, reports),
    )


def _looks(outcome: Outcome) -> Looks | None:
    with_looks = [stage for stage in outcome.stages if stage.terms.has_looks and stage.results]
    if not with_looks:
        return None
    stage = max(with_looks, key=lambda each: max(each.results))
    families = outcome.families_of(stage)
    crossed = {
        id_: int(look)
        for each in families
        for id_, look in zip(
            each.values["id"].filter(each.rejected).head(MOST_IDS), each.deciding_looks[each.rejected], strict=False
        )
    }
    latest, planned = stage.taken[-1], stage.terms.planned_looks
    undecided = not all(each.rejected.all() for each in families)
    return Looks(
        stage=stage.stage.id or None,
        latest=latest,
        planned=planned,
        crossed=crossed,
        go_on=ended_early(outcome, stage) is not None,
        may_go_on=planned is None or (latest < planned and undecided),
    )


def _analyse(stage: Progress) -> str:
    """The command that records its next results."""
    verb = "run" if stage.stage.analysis.command else "record FILE"
    needs_draws = verb != "run" and any(family.method.takes_draws for family in stage.stage.families)
    options = [
        f"--stage {shlex.quote(stage.stage.id)}" if stage.stage.id else "",
        "--draws FILE" if needs_draws else "",
        stage.terms.options.format(look=max(stage.taken, default=0) + 1),
    ]
    return f"`{' '.join(filter(None, ['ledger', verb, *options]))}`"


def _next_step(outcome: Outcome, findings: list[Finding], looks: Looks | None, reports: list[str]) -> str:
    if any(each.severity == "refuses" for each in findings):
        return "Mend or explain the findings marked 'refuses'; until then, `ledger verify` refuses the study."
    running = next((stage for stage in outcome.stages if looks and stage.stage.id == (looks.stage or "")), None)
    if looks and running and looks.go_on:
        return f"No boundary was crossed, so the rule says to go on: {_analyse(running)}."
    for family in outcome.families:
        if family.next_test or (not family.stage.results and len(family.span) and family.is_open):
            return f"Collect the data, then record the analysis with {_analyse(family.stage)}."
    finish = "check the report with `ledger verify`" if reports else "write the report with `ledger report`"
    if looks and running and looks.may_go_on:
        why = "A boundary was crossed" if looks.crossed else "No boundary was crossed"
        only = " (for futility only)" if looks.planned and not looks.crossed else ""
        return f"{why}. The rule lets you stop{only} and {finish}, or go on with {_analyse(running)}."
    if any(each.family.online for each in outcome.families):
        return f"Enroll the next hypothesis with `ledger enroll ID`, or {finish}."
    return f"The rule says to stop: {finish}." if looks else f"{finish[0].upper()}{finish[1:]}."


def log(root: Path) -> list[Entry[Record]]:
    reading = Reading(source := loading.source_of(root))
    entries = reading.records()
    if reading.damage:
        raise InputError(
            f"{FOLDER}/{reading.damage[0].name} {reading.damage[0].problem}. `ledger verify` lists all the damage."
        )
    if not entries:
        raise loading.not_frozen(source, root)
    return entries
