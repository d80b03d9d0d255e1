"""A verdict in words: on the terminal, at the top of a report, and as a letter to the authors."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from ledger.grammar import count, some
from ledger.model.hashes import short_hash
from ledger.report.document import (
    Banner,
    Block,
    Bullet,
    Bullets,
    Document,
    DocumentParagraph,
    DocumentTable,
    Heading,
    table,
)

if TYPE_CHECKING:
    from ledger.model.verdict import FamilySummary, Finding, Verdict, Witness

NOTHING_FOUND = "Nothing found, no ledger checked"

_MOST_NOTES = 20
_HOW_TO_ANSWER = (
    "A question is no accusation. The authors can settle it by rewording the paper. The person checking can answer it: "
    "`--questions answers.yaml` writes a file to fill in, and `--map answers.yaml` reads it back."
)
_STATUSES_OF_A_WITNESS = {
    "trusted": "Trusted",
    "unconfirmed": "Unconfirmed (it could not be traced to a source that you trust)",
    "absent": "Detached",
}


def letter(verdict: Verdict) -> Document:
    title = f"Verdict on {verdict.title}" if verdict.title else "Verdict"
    blocks = [banner(verdict), *findings(verdict.findings), *how_to_answer(verdict), *closing(verdict)]
    return Document(title, blocks=blocks)


def banner(verdict: Verdict) -> Banner:
    if verdict.reports:
        sentences = [f"Checked {', '.join(verdict.reports)} against the ledger."]
    else:
        sentences = ["No report was checked, only the ledger."]
    if verdict.manuscripts_unchecked:
        manuscripts = some(verdict.manuscripts_unchecked)
        sentences.append(f"The study holds {manuscripts}: to check a paper, give it with --report.")
    if verdict.no_git:
        sentences.append("Its git history was not checked, since git is not installed.")
    sentences += [meaning(verdict), *verdict.on_trust]
    return Banner(verdict.verdict, " ".join(sentences), verdict.verdict.capitalize())


def meaning(verdict: Verdict) -> str:
    if verdict.verdict == "refused":
        refusals = sum(finding.severity == "refuses" for finding in verdict.findings)
        return f"{count(refusals, 'finding')} must be dealt with."
    if verdict.verdict == "unsettled":
        questions = sum(finding.severity == "asks" for finding in verdict.findings)
        return f"Nothing was found wrong, but {count(questions, 'question')} must be answered before it can pass."
    if verdict.verdict == "qualified":
        return "It is consistent with the frozen plan, apart from the findings that qualify it."
    return "It keeps to the frozen plan."


def findings(all_findings: list[Finding]) -> Iterator[Block]:
    """List the findings that bear on the verdict, and then the first notes."""
    weighty = [finding for finding in all_findings if finding.severity != "note"]
    notes = [finding for finding in all_findings if finding.severity == "note"]
    items = [_finding(finding) for finding in [*weighty, *notes[:_MOST_NOTES]]]
    if len(notes) > _MOST_NOTES:
        items.append(Bullet(f"{len(notes) - _MOST_NOTES:,} more; `ledger verify --json` lists them all.", "note"))
    if items:
        yield Bullets(items)


def _finding(finding: Finding) -> Bullet:
    first_line, _, later_lines = finding.message.partition("\n")
    lead = "note" if finding.code == "note" else f"{finding.code} ({finding.severity})"
    detail = f'Key: "{finding.key}"' if finding.key else later_lines
    return Bullet(first_line, lead, detail)


def how_to_answer(verdict: Verdict) -> Iterator[Block]:
    if any(finding.severity == "asks" for finding in verdict.findings):
        yield DocumentParagraph(_HOW_TO_ANSWER)


def closing(verdict: Verdict) -> Iterator[Block]:
    """Say what the verdict rests on, and what it leaves unchecked."""
    if verdict.families:
        yield Heading("Recomputed from the ledger")
        yield families(verdict.families, pending=verdict.pending)
        yield DocumentParagraph(verdict.guarantee or "")
    if clean_runs := [run.number for run in verdict.runs if run.clean]:
        subject = f"Run {clean_runs[0]} was" if len(clean_runs) == 1 else f"Runs {some(clean_runs)} were"
        yield DocumentParagraph(f"{subject} clean: made in a scratch folder that held only the code and the data.")
    yield hashes(verdict)
    if verdict.witnesses:
        yield Heading("Witnesses")
        yield Bullets([_witness(witness) for witness in verdict.witnesses])
    yield from not_checked(verdict)
    yield DocumentParagraph(basis(verdict))


def families(summaries: list[FamilySummary], *, decided: bool = True, pending: Collection[str] = ()) -> DocumentTable:
    """No discoveries are shown unless the study is `decided`, nor for the stages that are `pending`."""
    rows = []
    for family in summaries:
        level = f"{family.level:.10g}" if family.level else ""
        has_decisions = decided and family.stage not in pending
        discoveries = str(family.rejected) if has_decisions else ""
        row = {
            "Family": family.id,
            "Stage": family.stage or "",
            "Criterion": family.criterion or "",
            "Level": level,
            "Procedure": family.procedure,
            "Tests": str(family.tests),
            "Discoveries": discoveries,
        }
        rows.append(row)
    return table(rows)


def hashes(verdict: Verdict) -> DocumentTable:
    rows = [["Plan", verdict.plan or "unknown"], ["Ledger head", verdict.head or "unknown"]]
    return DocumentTable(["Item", "SHA-256"], rows)


def _witness(witness: Witness) -> Bullet:
    status = _STATUSES_OF_A_WITNESS[witness.status]
    if witness.by:
        status += f" by {witness.by}"
    if witness.time:
        status += f" at {witness.time}"
    covered = count(len(witness.covers), "record")
    later = count(len(witness.after), "record") if witness.after else "none"
    reach = f"It covers {covered}, up to {short_hash(witness.record)}, with {later} after it."
    return Bullet(f"{status}. {reach}", witness.kind)


def not_checked(verdict: Verdict) -> Iterator[Block]:
    if verdict.not_checked:
        yield Heading("Not checked")
        yield Bullets([Bullet(text) for text in verdict.not_checked])


def basis(verdict: Verdict) -> str:
    return (
        f"{_what_it_rests_on(verdict.witnesses)} No ledger can show that nobody saw the data earlier, "
        "ran other analyses elsewhere or registered a rival plan."
    )


def _what_it_rests_on(witnesses: list[Witness]) -> str:
    """Only receipts and timestamps count here, since a signature says who but not when."""
    of_time = [witness for witness in witnesses if witness.status == "trusted" and witness.kind != "signature"]
    if not of_time:
        return (
            "This rests on the ledger as the authors hold it: without a receipt or timestamp, times are their own word."
        )
    after_each_witness = [set(witness.after) for witness in of_time]
    uncovered = set.intersection(*after_each_witness)
    if not uncovered:
        return "This rests on the ledger and on the witnesses above."
    return (
        "This rests on the ledger and on the witnesses above; "
        f"for {count(len(uncovered), 'later record')}, times are the authors' own word."
    )
