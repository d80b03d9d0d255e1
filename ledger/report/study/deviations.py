"""Where a study left its plan: the full report's section on deviations and amendments."""

from collections.abc import Iterator

from ledger.decide import sensitivity
from ledger.decide.amendments import Amended
from ledger.decide.outcome import Outcome
from ledger.grammar import count
from ledger.model.verdict import Finding, Verdict
from ledger.report.document import Block, DocumentParagraph, DocumentTable, table
from ledger.report.study import history, plan_text

_MOST_TURNED = 2_000  # tests that are listed
_PLANNED = {
    "result-missing": "A value for every registered test",
    "result-replaced": "One result for each test",
    "analysis-changed": "The frozen command, code and seed",
    "data-changed": "One set of data for each look",
    "plan-after-data": "A plan frozen before any data",
    "data-seen": "A plan made without sight of the data",
    "amendment-late": "Hypotheses, families and stopping rule fixed before their results",
    "fork": "One agreed order of changes",
    "deviation": "The frozen plan",
}
_EFFECTS = {
    "result-missing": "The missing tests count as the value that helps least.",
    "result-replaced": "A decision or the sign of a rejection changed, as the finding says.",
    "amendment-late": "None: the change is void.",
    "stopping-violated": "The error rate may exceed the level if the results influenced when to stop.",
    "data-seen": "The error rate may exceed the level if the data influenced the plan.",
    "plan-after-data": "The error rate may exceed the level if the data influenced the plan.",
    "fork": "Levels and decisions may depend on which change stands.",
}


def section(outcome: Outcome, verdict: Verdict) -> Iterator[Block]:
    yield _deviations(outcome, verdict)
    if outcome.values.replacements:
        yield from _turned_by_replacements(outcome)
    if outcome.state.amendments:
        yield _amendments(outcome.state.amendments)


def _deviations(outcome: Outcome, verdict: Verdict) -> Block:
    rows = []
    for finding in verdict.findings:
        if not finding.problem or not finding.record:
            continue
        entry = outcome.state.ledger[finding.record]
        planned = _PLANNED.get(finding.code) or plan_text.stopping(outcome.state.stage_in(outcome.plan, entry))
        row = {
            "What was planned": planned,
            "What happened": finding.problem,
            "When (UTC)": history.when(entry),
            "Why": " ".join(finding.reasons) or "Not stated.",
            "Effect on the conclusions": _effect(finding),
        }
        rows.append(row)
    if not rows:
        return DocumentParagraph("No deviation from the plan was found or disclosed.")
    return table(rows, "Deviations from the plan")


def _effect(finding: Finding) -> str:
    if finding.severity == "note":
        return "None: no decision rests on it."
    return finding.effect or _EFFECTS.get(finding.code, "The ledger cannot measure it.")


def _turned_by_replacements(outcome: Outcome) -> Iterator[DocumentTable]:
    with_first_values = outcome.counting(range(0))
    turned = sensitivity.turned(with_first_values, outcome)
    turns = sensitivity.turns(with_first_values, outcome, turned[:_MOST_TURNED])
    rows = [[turn.id, turn.was, turn.now] for turn in turns]
    if rows:
        caption = f"{count(len(turned), 'test')} that the first values would have decided otherwise"
        yield DocumentTable(["Test", "With the first values", "As reported"], rows, caption)


def _amendments(amendments: list[Amended]) -> DocumentTable:
    rows = []
    for amended in amendments:
        changed = ", ".join(amended.intended)
        rows.append([history.when(amended.entry), changed, _timeliness(amended), amended.entry.record.reason])
    return DocumentTable(["When (UTC)", "What changed", "Standing", "Why"], rows, "Amendments")


def _timeliness(amended: Amended) -> str:
    if amended.void:
        return "void"
    if amended.late_stages and not amended.qualifies:
        return "in time for its stage"
    if amended.late:
        return "late"
    if amended.entry.record.data_present:
        return "data existed"
    return "in time"
