"""The verdict on a paper that has no ledger: for the editor's terminal, and as a letter that can go to the authors."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ledger.grammar import count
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
from ledger.report.verdict import verdicts

if TYPE_CHECKING:
    from ledger.model.manuscript import Location
    from ledger.model.verdict import TestSummary, Verdict

_MOST_OUTCOMES = 200
_STATUSES = {"reported": "Reported", "not found": "Not found", "unsure": "Unclear"}
_SECTIONS = {
    "refuses": "Please correct",
    "asks": "Please answer",
    "note": "For your information",
}
_METHOD = (
    "This check was made by a program, from the wording and the numbers of the files named above. It has not seen the "
    "data or any record of the analysis, and it does not read pictures. A question is no accusation: if something is "
    "there under another name, saying where settles it."
)


def banner(verdict: Verdict) -> Banner:
    against = f" against {verdict.registration}" if verdict.registration else ""
    checked = f"Checked {', '.join(verdict.reports)}{against}."
    if verdict.verdict == "verified":
        return Banner(
            "verified", f"{checked} That does not show that the study kept to a plan.", verdicts.NOTHING_FOUND
        )
    return Banner(
        verdict.verdict, f"{checked} No ledger was checked. {verdicts.meaning(verdict)}", verdict.verdict.capitalize()
    )


def _recomputed(verdict: Verdict) -> DocumentParagraph:
    counts = verdict.p_values
    if not counts.recomputed:
        return DocumentParagraph(f"{count(counts.read, 'p-value')} read; none could be recomputed.")
    return DocumentParagraph(
        f"{count(counts.read, 'p-value')} read; {counts.recomputed:,} recomputed from a statistic, an interval or a "
        f"standard error; {counts.inconsistent:,} of those at odds with it."
    )


def _where(location: Location) -> str:
    return ", ".join(filter(None, [location.where or location.file, f"page {location.page}" if location.page else ""]))


def _row(test: TestSummary) -> dict[str, str]:
    places = dict.fromkeys(map(_where, test.locations if test.status != "not found" else []))
    return {
        "Outcome": test.label or test.id,
        "Registered as": test.family,
        "In the paper": _STATUSES[test.status],
        "Called": test.role or "",
        "At": test.time or "",
        "Where": "; ".join(list(places)[:2]),
    }


def _outcomes(verdict: Verdict) -> Iterator[Block]:
    """The registered ones, those not plainly reported first if there are too many; then the paper's own primaries."""
    tests = verdict.tests
    if len(tests) > _MOST_OUTCOMES:
        tests = sorted(tests, key=lambda test: test.status == "reported")[:_MOST_OUTCOMES]
    rows = list(map(_row, tests))
    for finding in verdict.findings:
        for location in finding.locations if finding.code == "test-unregistered" else []:
            cells = [f"“{location.quote}”", "no match", "Reported", "primary", "", _where(location)]
            rows.append(dict(zip(rows[0], cells, strict=True)))
    if rows:
        reported = sum(test.status == "reported" for test in verdict.tests)
        caption = f"Of {count(len(verdict.tests), 'registered outcome')}, {reported:,} found in the paper"
        yield table(rows, caption)


def _not_checked(verdict: Verdict) -> list[Block]:
    return [Heading("Not checked"), Bullets(list(map(Bullet, verdict.not_checked)))] if verdict.not_checked else []


def _as_lines(outcomes: DocumentTable) -> Bullets:
    """A registry's titles are too long for columns on a terminal."""
    items = []
    for cells in outcomes.rows:
        row = dict(zip(outcomes.header, cells, strict=True))
        details = [f"{name.lower()} {row[name]}" for name in ("Registered as", "Called", "At") if row.get(name)]
        text = f"{row['Outcome']}; {', '.join(details)}. {row.get('Where', '')}"
        items.append(Bullet(text.strip(), row["In the paper"]))
    return Bullets(items)


def for_the_terminal(verdict: Verdict) -> list[Block]:
    blocks: list[Block] = [banner(verdict), *verdicts.findings(verdict.findings), *verdicts.how_to_answer(verdict)]
    for outcomes in _outcomes(verdict):
        assert isinstance(outcomes, DocumentTable)
        blocks += [Heading(outcomes.caption), _as_lines(outcomes)]
    return [*blocks, _recomputed(verdict), *_not_checked(verdict)]


def letter(verdict: Verdict) -> Document:
    """It has no codes, keys or commands, which would mean nothing to an author."""
    blocks: list[Block] = [banner(verdict)]
    if verdict.tests:
        blocks += [Heading("Registered and reported outcomes"), *_outcomes(verdict)]
    for severity, heading in _SECTIONS.items():
        if items := [Bullet(finding.message) for finding in verdict.findings if finding.severity == severity]:
            blocks += [Heading(heading), Bullets(items)]
    return Document("Statistical check", verdict.title or "", [*blocks, *closing(verdict)])


def closing(verdict: Verdict) -> list[Block]:
    return [Heading("How this was checked"), _recomputed(verdict), DocumentParagraph(_METHOD), *_not_checked(verdict)]
