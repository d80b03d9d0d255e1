"""A verdict in words: on the terminal, at the top of a report, and as a letter to the authors."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from ledger.grammar import count, some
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


def banner(verdict: Verdict) -> Banner:
    checked = f"Checked {', '.join(verdict.reports)} against the ledger."
    if not verdict.reports:
        checked = "No report was checked, only the ledger."
    if verdict.manuscripts_unchecked:
        checked += f" The study holds {some(verdict.manuscripts_unchecked)}: to check a paper, give it with --report."
    if verdict.no_git:
        checked += " Its git history was not checked, since git is not installed."
    return Banner(
        verdict.verdict, " ".join([checked, meaning(verdict), *verdict.on_trust]), verdict.verdict.capitalize()
    )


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


def findings(found: list[Finding]) -> Iterator[Block]:
    notes = [finding for finding in found if finding.severity == "note"]
    items = []
    for finding in [*(each for each in found if each.severity != "note"), *notes[:_MOST_NOTES]]:
        text, _, detail = finding.message.partition("\n")
        lead = "note" if finding.code == "note" else f"{finding.code} ({finding.severity})"
        items.append(Bullet(text, lead, f'Key: "{finding.key}"' if finding.key else detail))
    if len(notes) > _MOST_NOTES:
        items.append(Bullet(f"{len(notes) - _MOST_NOTES:,} more; `ledger verify --json` lists them all.", "note"))
    if items:
        yield Bullets(items)


def how_to_answer(verdict: Verdict) -> Iterator[Block]:
    if any(finding.severity == "asks" for finding in verdict.findings):
        yield DocumentParagraph(_HOW_TO_ANSWER)


def families(summaries: list[FamilySummary], *, decided: bool = True, pending: Collection[str] = ()) -> DocumentTable:
    rows = [
        {
            "Family": each.id,
            "Stage": each.stage or "",
            "Criterion": each.criterion or "",
            "Level": f"{each.level:.10g}" if each.level else "",
            "Procedure": each.procedure,
            "Tests": str(each.tests),
            "Discoveries": str(each.rejected) if decided and each.stage not in pending else "",
        }
        for each in summaries
    ]
    return table(rows)


def hashes(verdict: Verdict) -> DocumentTable:
    return DocumentTable(
        ["Item", "SHA-256"], [["Plan", verdict.plan or "unknown"], ["Ledger head", verdict.head or "unknown"]]
    )


def _witness(witness: Witness) -> Bullet:
    source = "".join([f" by {witness.by}" if witness.by else "", f" at {witness.time}" if witness.time else ""])
    later = f"{count(len(witness.after), 'record')} after it" if witness.after else "none after it"
    status = {
        "trusted": "Trusted",
        "unconfirmed": "Unconfirmed (it could not be traced to a source that you trust)",
        "absent": "Detached",
    }
    return Bullet(
        f"{status[witness.status]}{source}. It covers {count(len(witness.covers), 'record')}, "
        f"up to {witness.record[:8]}, with {later}.",
        witness.kind,
    )


def basis(verdict: Verdict) -> str:
    trusted = [each for each in verdict.witnesses if each.status == "trusted"]
    if any(each.kind != "signature" for each in trusted):
        unpinned = len(set.intersection(*(set(each.after) for each in trusted if each.kind != "signature")))
        rests = "This rests on the ledger and on the witnesses above"
        rests += f"; for {count(unpinned, 'later record')}, times are the authors' own word." if unpinned else "."
    else:
        rests = (
            "This rests on the ledger as the authors hold it: without a receipt or timestamp, times are their own word."
        )
    return (
        f"{rests} No ledger can show that nobody saw the data earlier, "
        "ran other analyses elsewhere or registered a rival plan."
    )


def letter(verdict: Verdict) -> Document:
    blocks = [banner(verdict), *findings(verdict.findings), *how_to_answer(verdict), *closing(verdict)]
    return Document(f"Verdict on {verdict.title}" if verdict.title else "Verdict", blocks=blocks)


def closing(verdict: Verdict) -> list[Block]:
    blocks: list[Block] = []
    if verdict.families:
        blocks += [
            Heading("Recomputed from the ledger"),
            families(verdict.families, pending=verdict.pending),
            DocumentParagraph(verdict.guarantee or ""),
        ]
    if clean := [str(run.number) for run in verdict.runs if run.clean]:
        subject = f"Run {clean[0]} was" if len(clean) == 1 else f"Runs {some(clean)} were"
        blocks.append(
            DocumentParagraph(f"{subject} clean: made in a scratch folder that held only the code and the data.")
        )
    blocks.append(hashes(verdict))
    if verdict.witnesses:
        blocks += [Heading("Witnesses"), Bullets([_witness(each) for each in verdict.witnesses])]
    if verdict.not_checked:
        blocks += [Heading("Not checked"), Bullets([Bullet(each) for each in verdict.not_checked])]
    return [*blocks, DocumentParagraph(basis(verdict))]
