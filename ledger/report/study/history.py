"""What happened to a study: its records, its analyses, and when it stopped."""

from ledger.decide.outcome import Outcome
from ledger.decide.stages import Progress
from ledger.grammar import count, some
from ledger.model import records
from ledger.model.chain import Entry, Ledger
from ledger.model.hashes import short_hash
from ledger.model.plan import Stage
from ledger.report.document import Block, Bullet, Bullets, DocumentParagraph, DocumentTable
from ledger.report.study import plan_text

_MOST_LISTED = 200  # records, analyses or looks


def when(entry: Entry[records.Record]) -> str:
    """Give a record's time to the minute, as "2027-03-31 14:05"."""
    return entry.record.time[:16].replace("T", " ")


def timeline(ledger: Ledger) -> DocumentTable:
    entries = ledger.entries
    if len(entries) <= _MOST_LISTED:
        return log(entries, "Every record")
    half = _MOST_LISTED // 2
    return log(entries[:half] + entries[-half:], f"The first and last {half} of {len(entries):,} records")


def log(entries: list[Entry[records.Record]], caption: str = "") -> DocumentTable:
    rows = []
    for entry in entries:
        rows.append([str(entry.number), entry.record.kind, when(entry), short_hash(entry.hash), _summary(entry.record)])
    return DocumentTable(["No.", "Kind", "When (UTC)", "Hash", "What"], rows, caption)


def _summary(record: records.Record) -> str:
    match record:
        case records.Root():
            return record.content.title
        case records.Amendment():
            return record.reason
        case records.Deviation():
            subjects = "".join(f"about {short_hash(subject)}: " for subject in record.about)
            return subjects + record.reason
        case records.Enrolment():
            return f"{some(record.ids)} in {record.family}"
        case records.Run():
            return record.command
        case records.Result():
            return _summary_of_a_result(record)
        case records.Failure():
            cause = record.why.replace("-", " ")
            exit_code = f", exit code {record.exit_code}" if record.exit_code else ""
            return f"run {short_hash(record.run)}: {cause}{exit_code}"
        case records.Note():
            return record.text
    witnessed = [short_hash(parent) for parent in record.parents]
    return f"over {some(witnessed)}"


def _summary_of_a_result(result: records.Result) -> str:
    value_by_lead = {
        "stage": result.stage,
        "look": result.look,
        "n =": result.n,
        "through": result.through,
        "reason:": result.reason,
    }
    stated = [f"{lead} {value}" for lead, value in value_by_lead.items() if value]
    return ", ".join([count(result.table.rows, "row"), *stated])


def analyses(ledger: Ledger) -> Block:
    """List every run, and then the results that were made elsewhere."""
    runs_with_results = {entry.record.run for entry in ledger.of(records.Result)}
    items = [_run(entry, has_a_result=entry.hash in runs_with_results) for entry in ledger.of(records.Run)]
    for entry in ledger.of(records.Result):
        if not entry.record.run and len(items) < _MOST_LISTED:
            items.append(_result_made_elsewhere(entry))
    if not items:
        return DocumentParagraph("No analysis has been recorded.")
    return Bullets(items)


def _run(entry: Entry[records.Run], *, has_a_result: bool) -> Bullet:
    run = entry.record
    text = f"{when(entry)} UTC, `{run.command}`."
    if run.clean:
        text += " It was clean: its folder held only the code and the data."
    if not has_a_result:
        text += " No result of it is recorded."

    lines = []
    if run.seed is not None:
        lines.append(f"seed {run.seed}")
    lines += [f"code {path} {plan_text.hash_of(file)}" for path, file in run.code.items()]
    lines += [f"data {path} {digest.sha256}" for path, digest in run.data.items()]
    if run.environment:
        lines += [f"lock file {path} {plan_text.hash_of(file)}" for path, file in run.environment.items()]
    if run.commit:
        lines.append(f"git commit {run.commit}")
    lines.append(", ".join(f"{name} {version}" for name, version in run.versions.items()))
    return Bullet(text, lead=f"Run {entry.number}", detail="\n".join(lines))


def _result_made_elsewhere(entry: Entry[records.Result]) -> Bullet:
    text = f"{when(entry)} UTC, made outside the ledger and recorded."
    hashes = [f"{name} {digest.sha256}" for name, digest in entry.record.digests().items()]
    return Bullet(text, lead=f"Result {entry.number}", detail="\n".join(hashes))


def stopping_observed(progress: Progress) -> str:
    if not progress.results:
        return "There are no results yet."
    if progress.terms.has_looks:
        looks = [_look_taken(progress, look) for look in progress.taken[-_MOST_LISTED:]]
        return f"What happened: {'; '.join(looks)}."
    stated = []
    if size := progress.collected(1):
        stated.append(f"n = {size:,}")
    last_days = [entry.record.through for entry in progress.results.values() if entry.record.through]
    if last_days:
        stated.append(f"data through {last_days[-1]}")
    if not stated:
        return "No sample size or end date was recorded."
    return f"What happened: {', '.join(stated)}."


def _look_taken(progress: Progress, look: int) -> str:
    size = progress.collected(look)
    return f"look {look} at n = {size:,}" if size else f"look {look}"


def origin(outcome: Outcome, stage: Stage) -> str | None:
    """If a stage was added or changed once another's analysis had begun, say when, and what was known then."""
    state = outcome.state
    registration = state.since(stage)
    earlier_analyses = state.analyses_before(registration)
    if not earlier_analyses:
        return None
    known_stages = dict.fromkeys(state.stage_in(outcome.plan, analysis).id for analysis in earlier_analyses)
    prior_data = plan_text.PRIOR_DATA_OF_A_STAGE[outcome.plan.prior_data_of(stage)]
    day = registration.record.time[:10]
    return (
        f"Stage {stage.id} was registered on {day}, when the results of {some(known_stages)} were known. {prior_data}"
    )
