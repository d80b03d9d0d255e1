"""What happened to a study: its records, its runs, and where it left the plan."""

from collections.abc import Iterator

from ledger.decide import sensitivity
from ledger.decide.amendments import Amended
from ledger.decide.outcome import Outcome
from ledger.decide.stages import Progress
from ledger.grammar import count, some
from ledger.model import records
from ledger.model.chain import Entry, Ledger
from ledger.model.plan import Stage
from ledger.model.verdict import Finding, Verdict
from ledger.report.document import Block, Bullet, Bullets, DocumentParagraph, DocumentTable, table
from ledger.report.study import plan_text

_MOST = 200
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
_NO_EFFECT = "None: no decision rests on it."
_UNKNOWN_EFFECT = "The ledger cannot measure it."


def when(entry: Entry[records.Record]) -> str:
    return entry.record.time[:16].replace("T", " ")


def summary(record: records.Record) -> str:
    """One line, for the log."""
    match record:
        case records.Root():
            return record.content.title
        case records.Amendment() | records.Deviation():
            return "".join(f"about {each[:8]}: " for each in getattr(record, "about", [])) + record.reason
        case records.Enrolment():
            return f"{some(record.ids)} in {record.family}"
        case records.Run():
            return record.command
        case records.Result():
            stated = {
                "stage ": record.stage,
                "look ": record.look,
                "n = ": record.n,
                "through ": record.through,
                "reason: ": record.reason,
            }
            return ", ".join(
                [
                    count(record.table.rows, "row"),
                    *(f"{key}{value}" for key, value in stated.items() if value),
                ]
            )
        case records.Failure():
            return f"run {record.run[:8]}: {record.why.replace('-', ' ')}" + (
                f", exit code {record.exit_code}" if record.exit_code else ""
            )
        case records.Note():
            return record.text
    return f"over {some(parent[:8] for parent in record.parents)}"


def log(entries: list[Entry[records.Record]], caption: str = "") -> DocumentTable:
    rows = [[str(each.number), each.record.kind, when(each), each.hash[:8], summary(each.record)] for each in entries]
    return DocumentTable(["No.", "Kind", "When (UTC)", "Hash", "What"], rows, caption)


def timeline(ledger: Ledger) -> DocumentTable:
    entries = ledger.entries
    if len(entries) <= _MOST:
        return log(entries, "Every record")
    return log(
        entries[: _MOST // 2] + entries[-_MOST // 2 :],
        f"The first and last {_MOST // 2} of {len(entries):,} records",
    )


def runs(ledger: Ledger) -> Iterator[Block]:
    finished = {entry.record.run for entry in ledger.of(records.Result)}
    items = []
    for entry in ledger.of(records.Run):
        run = entry.record
        lines = [f"seed {run.seed}"] * (run.seed is not None)
        lines += [f"code {path} {file[:64]}" for path, file in run.code.items()]
        lines += [f"data {path} {digest.sha256}" for path, digest in run.data.items()]
        lines += [f"lock file {path} {file[:64]}" for path, file in (run.environment or {}).items()]
        lines += [f"git commit {run.commit}"] if run.commit else []
        lines.append(", ".join(f"{name} {version}" for name, version in run.versions.items()))
        ending = " It was clean: its folder held only the code and the data." if run.clean else ""
        ending += "" if entry.hash in finished else " No result of it is recorded."
        items.append(Bullet(f"{when(entry)} UTC, `{run.command}`.{ending}", f"Run {entry.number}", "\n".join(lines)))
    for result in ledger.of(records.Result):
        if not result.record.run and len(items) < _MOST:
            hashes = "\n".join(f"{name} {digest.sha256}" for name, digest in result.record.digests().items())
            items.append(
                Bullet(
                    f"{when(result)} UTC, made outside the ledger and recorded.",
                    f"Result {result.number}",
                    hashes,
                )
            )
    yield Bullets(items) if items else DocumentParagraph("No analysis has been recorded.")


def stopping_observed(stage: Progress) -> str:
    if not stage.results:
        return "There are no results yet."
    if stage.terms.has_looks:
        taken = (
            f"look {look}" + (f" at n = {n:,}" if (n := stage.collected(look)) else "") for look in stage.taken[-_MOST:]
        )
        return f"What happened: {'; '.join(taken)}."
    through = [entry.record.through for entry in stage.results.values() if entry.record.through]
    stated = [f"n = {n:,}"] if (n := stage.collected(1)) else []
    stated += [f"data through {day}" for day in through[-1:]]
    return f"What happened: {', '.join(stated)}." if stated else "No sample size or end date was recorded."


def origin(outcome: Outcome, stage: Stage) -> str | None:
    """Of a stage that was added or changed once another's analysis had begun: when, and what was known then."""
    state = outcome.state
    promised = state.since(stage)
    earlier = state.analyses_before(promised)
    if not earlier:
        return None
    known = dict.fromkeys(state.stage_in(outcome.plan, analysis).id for analysis in earlier)
    prior_data = plan_text.PRIOR_DATA_OF_A_STAGE[outcome.plan.prior_data_of(stage)]
    day = promised.record.time[:10]
    return f"Stage {stage.id} was registered on {day}, when the results of {some(known)} were known. {prior_data}"


def deviations(outcome: Outcome, verdict: Verdict) -> Iterator[Block]:
    ledger = outcome.state.ledger

    def effect(finding: Finding) -> str:
        if finding.severity == "note":
            return _NO_EFFECT
        return finding.effect or _EFFECTS.get(finding.code, _UNKNOWN_EFFECT)

    def planned(code: str, record: str) -> str:
        return _PLANNED.get(code) or plan_text.stopping(outcome.state.stage_in(outcome.plan, ledger[record]))

    rows = [
        {
            "What was planned": planned(finding.code, finding.record),
            "What happened": finding.problem,
            "When (UTC)": when(ledger[finding.record]),
            "Why": " ".join(finding.reasons) or "Not stated.",
            "Effect on the conclusions": effect(finding),
        }
        for finding in verdict.findings
        if finding.problem and finding.record
    ]
    yield (
        table(rows, "Deviations from the plan")
        if rows
        else DocumentParagraph("No deviation from the plan was found or disclosed.")
    )
    if outcome.values.replacements:
        first = outcome.counting(range(0))
        turned = sensitivity.turned(first, outcome)
        turns = [[each.id, each.was, each.now] for each in sensitivity.turns(first, outcome, turned[: 10 * _MOST])]
        if turns:
            yield DocumentTable(
                ["Test", "With the first values", "As reported"],
                turns,
                f"{count(len(turned), 'test')} that the first values would have decided otherwise",
            )
    amended = [
        [
            when(each.entry),
            ", ".join(each.intended),
            _standing(each),
            each.entry.record.reason,
        ]
        for each in outcome.state.amendments
    ]
    if amended:
        yield DocumentTable(["When (UTC)", "What changed", "Standing", "Why"], amended, "Amendments")


def _standing(amended: Amended) -> str:
    if amended.void:
        return "void"
    if amended.late_stages and not amended.qualifies:
        return "in time for its stage"
    if amended.late:
        return "late"
    return "data existed" if amended.entry.record.data_present else "in time"
