"""The verdict on a paper that has no ledger: for the editor's terminal, and as a letter that can go to the authors."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from ledger.grammar import count
from ledger.report.document import (
    Banner,
    Block,
    Bullet,
    Bullets,
    Document,
    DocumentParagraph,
    Heading,
    comma_separated,
    table,
)
from ledger.report.verdict import verdicts

if TYPE_CHECKING:
    from ledger.model.manuscript import Location
    from ledger.model.verdict import TestSummary, Verdict

STATUS_IN_WORDS = {"reported": "Reported", "not found": "Not found", "unsure": "Unclear"}

_MOST_OUTCOMES = 200
_MOST_PLACES = 2  # of one outcome
_HEADING_BY_SEVERITY = {"refuses": "Please correct", "asks": "Please answer", "note": "For your information"}
_METHOD = (
    "This check was made by a program, from the wording and the numbers of the files named above. It has not seen the "
    "data or any record of the analysis, and it does not read pictures. A question is no accusation: if something is "
    "there under another name, saying where settles it."
)


class _OutcomeRow(Struct, frozen=True):
    name: str
    registered_as: str
    status: str
    called: str
    time: str
    where: str


def letter(verdict: Verdict) -> Document:
    """The letter has no codes, keys or commands, which would mean nothing to an author."""
    blocks: list[Block] = [banner(verdict)]
    if verdict.tests:
        rows = [_as_cells(outcome) for outcome in _outcomes(verdict)]
        blocks += [Heading("Registered and reported outcomes"), table(rows, _count_of_outcomes(verdict))]
    for severity, heading in _HEADING_BY_SEVERITY.items():
        items = [Bullet(finding.message) for finding in verdict.findings if finding.severity == severity]
        if items:
            blocks += [Heading(heading), Bullets(items)]
    blocks += closing(verdict)
    return Document("Statistical check", verdict.title or "", blocks)


def for_the_terminal(verdict: Verdict) -> list[Block]:
    blocks: list[Block] = [banner(verdict), *verdicts.findings(verdict.findings), *verdicts.how_to_answer(verdict)]
    if outcomes := _outcomes(verdict):
        # A registry's titles are too long for columns on a terminal.
        blocks += [Heading(_count_of_outcomes(verdict)), Bullets([_as_bullet(outcome) for outcome in outcomes])]
    return [*blocks, _recomputed(verdict), *verdicts.not_checked(verdict)]


def banner(verdict: Verdict) -> Banner:
    against = f" against {verdict.registration}" if verdict.registration else ""
    checked = f"Checked {', '.join(verdict.reports)}{against}."
    if verdict.verdict == "verified":
        text = f"{checked} That does not show that the study kept to a plan."
        return Banner(verdict.verdict, text, verdicts.NOTHING_FOUND)
    text = f"{checked} No ledger was checked. {verdicts.meaning(verdict)}"
    return Banner(verdict.verdict, text, verdict.verdict.capitalize())


def closing(verdict: Verdict) -> Iterator[Block]:
    yield Heading("How this was checked")
    yield _recomputed(verdict)
    yield DocumentParagraph(_METHOD)
    yield from verdicts.not_checked(verdict)


def _recomputed(verdict: Verdict) -> DocumentParagraph:
    counts = verdict.p_values
    if not counts.recomputed:
        return DocumentParagraph(f"{count(counts.read, 'p-value')} read; none could be recomputed.")
    return DocumentParagraph(
        f"{count(counts.read, 'p-value')} read; {counts.recomputed:,} recomputed from a statistic, an interval or a "
        f"standard error; {counts.inconsistent:,} of those at odds with it."
    )


def _count_of_outcomes(verdict: Verdict) -> str:
    reported = sum(test.status == "reported" for test in verdict.tests)
    return f"Of {count(len(verdict.tests), 'registered outcome')}, {reported:,} found in the paper"


def _outcomes(verdict: Verdict) -> list[_OutcomeRow]:
    """List the registered outcomes, and then any others that the paper calls primary."""
    tests = verdict.tests
    if len(tests) > _MOST_OUTCOMES:
        reported_last = sorted(tests, key=lambda test: test.status == "reported")
        tests = reported_last[:_MOST_OUTCOMES]
    outcomes = [_registered(test) for test in tests]
    for finding in verdict.findings:
        if finding.code == "test-unregistered":
            outcomes += map(_unregistered, finding.locations)
    return outcomes


def _registered(test: TestSummary) -> _OutcomeRow:
    places = []
    if test.status != "not found":
        places = list(dict.fromkeys(map(_where, test.locations)))
    return _OutcomeRow(
        name=test.label or test.id,
        registered_as=test.family,
        status=STATUS_IN_WORDS[test.status],
        called=test.role or "",
        time=test.time or "",
        where="; ".join(places[:_MOST_PLACES]),
    )


def _unregistered(location: Location) -> _OutcomeRow:
    return _OutcomeRow(
        name=f"“{location.quote}”",
        registered_as="no match",
        status=STATUS_IN_WORDS["reported"],
        called="primary",
        time="",
        where=_where(location),
    )


def _where(location: Location) -> str:
    page = f"page {location.page}" if location.page else ""
    return comma_separated(location.where or location.file, page)


def _as_cells(outcome: _OutcomeRow) -> dict[str, str]:
    return {
        "Outcome": outcome.name,
        "Registered as": outcome.registered_as,
        "In the paper": outcome.status,
        "Called": outcome.called,
        "At": outcome.time,
        "Where": outcome.where,
    }


def _as_bullet(outcome: _OutcomeRow) -> Bullet:
    detail_by_lead = {"registered as": outcome.registered_as, "called": outcome.called, "at": outcome.time}
    details = ", ".join(f"{lead} {detail}" for lead, detail in detail_by_lead.items() if detail)
    return Bullet(f"{outcome.name}; {details}. {outcome.where}".strip(), lead=outcome.status)
