"""The marked-up paper: the verdict, its findings and the registered tests, beside the paper that they are about."""

import base64
import textwrap
from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property, partial
from importlib.resources import files

from jinja2 import Environment
from markupsafe import Markup
from msgspec import Struct

from ledger.model.manuscript import Location, Paper
from ledger.model.verdict import Finding, TestSummary, Verdict
from ledger.report.digits import PValueFormat
from ledger.report.document import Banner, Block, comma_separated, printable
from ledger.report.verdict import paper_layout, verdicts, without_ledger
from ledger.report.verdict.marks import MarkAgreement, Marks, agreement_of, worst
from ledger.report.verdict.paper_layout import LaidOutPage, LaidOutPaper
from ledger.report.writers import templating

_MOST_TESTS = 300
_MOST_NOTES = 100
_MOST_LINKS = 12  # from one finding or test
_P_FORMAT = PValueFormat(decimals=3, small_decimals=4)
_PLAINER_DECISIONS = {"rejected": "significant", "not rejected": "not significant"}
_COMMAND_OR_OPTION = "ledger [^`]+|--[^`]+"  # other backticks may be in a quotation from the paper


class PlaceLink(Struct, frozen=True):
    mark: int
    where: str


class ListedFinding(Struct, frozen=True):
    number: int
    finding: Finding
    links: list[PlaceLink]

    @property
    def css_class(self) -> str:
        agreement = agreement_of(self.finding)
        return "note" if agreement == "other" else agreement


class ListedTest(Struct, frozen=True):
    number: int
    summary: TestSummary
    agreement: MarkAgreement
    status: str
    details: str
    links: list[PlaceLink]
    findings: list[int]


class VerdictView(Struct, frozen=True, dict=True):
    """All that the templates show."""

    verdict: Verdict
    banner: Banner
    findings: list[ListedFinding]
    notes_left_out: int
    tests: list[ListedTest]
    papers: list[LaidOutPaper]
    closing: list[Block]
    """What the verdict rests on, and what it leaves unchecked."""
    marks: Marks

    @cached_property
    def numbers_of_listed_tests(self) -> set[int]:
        return {test.number for test in self.tests}


_LinksTo = Callable[[list[Location]], list[PlaceLink]]


def page(verdict: Verdict, papers: list[Paper]) -> bytes:
    """Write one file, which runs no script and loads nothing."""
    view = view_of(verdict, papers)
    picture_urls = [_picture_urls(paper, laid_out) for paper, laid_out in zip(papers, view.papers, strict=True)]

    def picture_url(paper_index: int, page_number: int) -> str:
        return picture_urls[paper_index][page_number]

    template = environment().get_template("marked.html")
    html = template.render(view=view, style=Markup(style_sheet()), picture_url=picture_url)
    return printable(html).encode()


@cache
def environment() -> Environment:
    return templating.environment("ledger.report.verdict", code=_COMMAND_OR_OPTION)


def style_sheet() -> str:
    return (files("ledger.report.verdict") / "templates/marked.css").read_text(encoding="utf-8")


def _picture_urls(paper: Paper, laid_out: LaidOutPaper) -> dict[int, str]:
    """Give each page of a PDF as a data URL, by its number."""
    if not paper.pdf:
        return {}
    from ledger.formats.pdf import pictures

    page_numbers = [part.number for part in laid_out.parts if isinstance(part, LaidOutPage)]
    urls = {}
    for number, picture in pictures.pictures(paper.pdf, page_numbers).items():
        urls[number] = f"data:{pictures.MEDIA_TYPE};base64,{base64.b64encode(picture).decode()}"
    return urls


def view_of(verdict: Verdict, papers: list[Paper]) -> VerdictView:
    marks = Marks(verdict)
    laid_out = [paper_layout.lay_out(paper, marks.in_file(paper.manuscript.name)) for paper in papers]
    links_to = partial(_links, marks, names_files=len(papers) > 1)
    if verdict.has_ledger:
        banner = verdicts.banner(verdict)
        closing = verdicts.closing(verdict)
    else:
        banner = without_ledger.banner(verdict)
        closing = without_ledger.closing(verdict)

    note_count = sum(finding.severity == "note" for finding in verdict.findings)
    notes_left_out = max(note_count - _MOST_NOTES, 0)
    listed = verdict.findings[: len(verdict.findings) - notes_left_out]  # the notes come last
    findings = [ListedFinding(number, finding, links_to(finding.locations)) for number, finding in enumerate(listed, 1)]
    tests = _listed_tests(verdict, links_to)
    return VerdictView(verdict, banner, findings, notes_left_out, tests, laid_out, list(closing), marks)


def _links(marks: Marks, locations: list[Location], *, names_files: bool) -> list[PlaceLink]:
    where_by_mark = {marks.at(location).number: _where(location, names_files) for location in locations}
    links = [PlaceLink(mark, where) for mark, where in where_by_mark.items()]
    return links[:_MOST_LINKS]


def _where(location: Location, names_files: bool) -> str:
    where = location.where
    if where == "Text" and location.quote:  # it is under no heading
        first_words = textwrap.shorten(location.quote, 32, placeholder="…")
        where = f"“{first_words}”"
    file = location.file if names_files or not where else ""
    page = f"page {location.page}" if location.page else ""
    return comma_separated(file, where, page)


def _listed_tests(verdict: Verdict, links_to: _LinksTo) -> list[ListedTest]:
    findings_by_id = _open_findings_by_id(verdict)

    def least_urgent_last(numbered_test: tuple[int, TestSummary]) -> tuple[bool, bool]:
        _, test = numbered_test
        return test.id not in findings_by_id, test.decision != "rejected"

    numbered = list(enumerate(verdict.tests, 1))
    if len(numbered) > _MOST_TESTS:
        numbered.sort(key=least_urgent_last)

    listed = []
    for number, test in numbered[:_MOST_TESTS]:
        finding_numbers = findings_by_id.get(test.id, [])
        seen_in = verdict.seen.get(test.id)
        agreements = [agreement_of(verdict.findings[finding_number - 1]) for finding_number in finding_numbers]
        if test.status == "reported" and not seen_in:
            agreements.append("agrees")
        agreement = worst([*agreements, "other"])
        status = _status(test, agreement, seen_in)
        links = links_to(test.locations)
        listed.append(ListedTest(number, test, agreement, status, _details(test), links, finding_numbers))
    return listed


def _open_findings_by_id(verdict: Verdict) -> dict[str, list[int]]:
    """Give the numbers of the findings that refuse or ask about each test."""
    numbers_by_id = defaultdict(list)
    for number, finding in enumerate(verdict.findings, 1):
        if finding.severity in ("refuses", "asks"):
            for id_ in finding.ids:
                numbers_by_id[id_].append(number)
    return dict(numbers_by_id)


def _status(test: TestSummary, agreement: MarkAgreement, seen_in: str | None) -> str:
    if seen_in:
        return f"Seen by the checker in {seen_in}; its values there were not checked"
    if test.status == "reported" and agreement == "disagrees":
        return "Misreported"
    if test.status == "reported" and agreement == "question":
        return "Reported, with a question"
    return without_ledger.STATUS_IN_WORDS[test.status]


def _details(test: TestSummary) -> str:
    parts = []
    if test.decision:
        parts.append(_PLAINER_DECISIONS.get(test.decision, test.decision))
    if test.p is not None:
        parts.append(f"p {_P_FORMAT.show(test.p)}")
    if test.adjusted is not None and test.adjusted != test.p:
        parts.append(f"adjusted {_P_FORMAT.show(test.adjusted)}")
    if test.role:
        parts.append(f"called {test.role}")
    if test.time:
        parts.append(f"at {test.time}")
    return ", ".join(parts)
