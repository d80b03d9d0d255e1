"""`status` and `log`: where a study stands, and what to do next."""

import shlex
from pathlib import Path
from typing import Literal

from ledger.audit import Audit, stopping
from ledger.decide import draft
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.stages import Progress
from ledger.decide.stopping import ended_early
from ledger.errors import InputError
from ledger.model.chain import Entry
from ledger.model.fields import Model
from ledger.model.records import Record
from ledger.model.verdict import MOST_IDS, FamilySummary, Finding
from ledger.store.reading import FOLDER, Reading
from ledger.study import loading, report_names
from ledger.study.verbs import verifying


class Looks(Model):
    stage: str | None = None
    latest: int
    planned: int | None
    crossed: dict[str, int]
    """Each rejected hypothesis has the look at which it crossed its boundary."""
    go_on: bool
    """It is set if the rule leaves no choice but to take the next look."""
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
    """Among the stages with looks, these are of the one that has the latest result."""
    pending: list[str] = []
    """These stages have no results."""
    next_tests: list[NextTest] = []
    next: str


def status(root: Path) -> Status:
    source = loading.source_of(root)
    if not loading.has_records(source) and draft.FILE in source.names(""):
        loading.require_checked_out(root)
        advice = "Fill in plan.yaml, try it with `ledger check`, then register it with `ledger freeze`."
        return Status(stage="draft", next=advice)
    audited = verifying.examine(root).audit()
    return status_of(audited, has_a_report=bool(report_names.own_reports(source)))


def log(root: Path) -> list[Entry[Record]]:
    source = loading.source_of(root)
    reading = Reading(source)
    entries = reading.records()
    if reading.damage:
        first = reading.damage[0]
        raise InputError(f"{FOLDER}/{first.name} {first.problem}. `ledger verify` lists all the damage.")
    if not entries:
        raise loading.not_frozen(source, root)
    return entries


def status_of(audited: Audit, *, has_a_report: bool) -> Status:
    verdict = audited.verdict
    outcome = audited.outcome
    if outcome is None:
        advice = "Restore the records named above."
        return Status(stage="damaged", plan=verdict.plan, head=verdict.head, findings=verdict.findings, next=advice)
    # An interim look is a departure only if it turns out to be the last.
    unfinished = stopping.ended_early(outcome)
    findings = [finding for finding in verdict.findings if finding not in unfinished]
    with_looks = _latest_stage_with_looks(outcome)
    looks = _looks_of(outcome, with_looks) if with_looks else None
    return Status(
        stage=_phase(outcome, has_a_report),
        title=outcome.plan.title,
        plan=verdict.plan,
        head=verdict.head,
        records=len(outcome.state.ledger.entries),
        families=verdict.families,
        findings=findings,
        looks=looks,
        pending=verdict.pending,
        next_tests=_next_tests(outcome),
        next=_next_step(outcome, findings, looks, has_a_report),
    )


def _phase(outcome: Outcome, has_a_report: bool) -> Literal["frozen", "results", "reported"]:
    if not outcome.state.results:
        return "frozen"
    return "reported" if has_a_report else "results"


def _latest_stage_with_looks(outcome: Outcome) -> Progress | None:
    with_looks = [progress for progress in outcome.stages if progress.terms.has_looks and progress.results]
    return max(with_looks, key=lambda progress: max(progress.results), default=None)


def _looks_of(outcome: Outcome, progress: Progress) -> Looks:
    families = outcome.families_of(progress)
    latest = progress.taken[-1]
    planned = progress.terms.planned_looks
    is_all_rejected = all(decided.rejected.all() for decided in families)
    return Looks(
        stage=progress.stage.id or None,
        latest=latest,
        planned=planned,
        crossed=_look_of_each_rejection(families),
        go_on=ended_early(outcome, progress) is not None,
        may_go_on=planned is None or (latest < planned and not is_all_rejected),
    )


def _look_of_each_rejection(families: list[FamilyOutcome]) -> dict[str, int]:
    look_by_id: dict[str, int] = {}
    for decided in families:
        ids = decided.values["id"].filter(decided.rejected).head(MOST_IDS)
        looks = decided.deciding_looks[decided.rejected][:MOST_IDS].tolist()
        look_by_id.update(zip(ids, looks, strict=True))
    return look_by_id


def _next_tests(outcome: Outcome) -> list[NextTest]:
    next_tests = []
    for decided in outcome.families:
        if decided.next_test:
            id_, level = decided.next_test
            next_tests.append(NextTest(family=decided.family.id, id=id_, level=level))
    return next_tests


def _next_step(outcome: Outcome, findings: list[Finding], looks: Looks | None, has_a_report: bool) -> str:
    if any(finding.severity == "refuses" for finding in findings):
        return "Mend or explain the findings marked 'refuses'; until then, `ledger verify` refuses the study."
    if looks and looks.go_on:
        return f"No boundary was crossed, so the rule says to go on: {_command_for_next_look(outcome)}."
    for decided in outcome.families:
        awaits_results = not decided.stage.results and len(decided.span) > 0 and decided.is_open
        if decided.next_test or awaits_results:
            return f"Collect the data, then record the analysis with {_command_to_record(decided.stage)}."

    finish = "check the report with `ledger verify`" if has_a_report else "write the report with `ledger report`"
    if looks and looks.may_go_on:
        return f"{_leave_to_stop(looks)} and {finish}, or go on with {_command_for_next_look(outcome)}."
    if any(family.online for family in outcome.plan.families):
        return f"Enroll the next hypothesis with `ledger enroll ID`, or {finish}."
    if looks:
        return f"The rule says to stop: {finish}."
    return f"{finish.capitalize()}."


def _leave_to_stop(looks: Looks) -> str:
    if looks.crossed:
        return "A boundary was crossed. The rule lets you stop"
    if looks.planned:
        return "No boundary was crossed. The rule lets you stop (for futility only)"
    return "No boundary was crossed. The rule lets you stop"


def _command_for_next_look(outcome: Outcome) -> str:
    progress = _latest_stage_with_looks(outcome)
    assert progress
    return _command_to_record(progress)


def _command_to_record(progress: Progress) -> str:
    """Write out the command that records a stage's next results, as in `ledger run --stage pilot --look 2`."""
    stage = progress.stage
    words = ["ledger run"] if stage.analysis.command else ["ledger record FILE"]
    if stage.id:
        words.append(f"--stage {shlex.quote(stage.id)}")
    if not stage.analysis.command and any(family.method.takes_draws for family in stage.families):
        words.append("--draws FILE")
    next_look = max(progress.taken, default=0) + 1
    if options := progress.terms.options.format(look=next_look):
        words.append(options)
    return f"`{' '.join(words)}`"
