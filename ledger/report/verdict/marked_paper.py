"""The marked-up paper: the verdict, its findings and the registered tests, beside the paper that they are about."""

import base64
import re
import textwrap
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from msgspec import Struct

from ledger.model.manuscript import Location, Paper
from ledger.model.verdict import Finding, TestSummary, Verdict
from ledger.report.digits import Manner
from ledger.report.document import Banner, Block, printable
from ledger.report.verdict import paper_layout, verdicts, without_ledger
from ledger.report.verdict.marks import Marks, State, state_of, worst
from ledger.report.verdict.paper_layout import Page, Shown

_MOST_TESTS = 300
_MOST_NOTES = 100
_MOST_LINKS = 12  # from one finding
_P = Manner(3, 4)
_DECISIONS = {"rejected": "significant", "not rejected": "not significant"}


class Link(Struct, frozen=True):
    """To a place in the paper."""

    mark: int
    where: str


class Listed(Struct, frozen=True):
    """A finding, by its number."""

    number: int
    finding: Finding
    links: list[Link]

    @property
    def state(self) -> str:
        state = state_of(self.finding)
        return "note" if state == "other" else state


class Test(Struct, frozen=True):
    number: int
    summary: TestSummary
    state: State
    status: str
    values: str
    links: list[Link]
    findings: list[int]


class View(Struct, frozen=True, dict=True):
    verdict: Verdict
    banner: Banner
    findings: list[Listed]
    notes_left_out: int
    tests: list[Test]
    papers: list[Shown]
    closing: list[Block]
    """What the verdict rests on, and what it leaves unchecked."""
    marks: Marks

    @cached_property
    def numbers_of_tests(self) -> set[int]:
        """Of those that are listed."""
        return {test.number for test in self.tests}


def view(verdict: Verdict, papers: list[Paper]) -> View:
    marks = Marks(verdict)
    papers_shown = [paper_layout.shown(paper, marks.in_file(paper.manuscript.name)) for paper in papers]
    names_files = len(papers) > 1

    def links(locations: list[Location]) -> list[Link]:
        by_mark = {marks.at(location).number: _where(location, names_files) for location in locations}
        return [Link(*pair) for pair in by_mark.items()][:_MOST_LINKS]

    listed = [Listed(number, one, links(one.locations)) for number, one in enumerate(verdict.findings, 1)]
    notes = sum(finding.severity == "note" for finding in verdict.findings)
    left_out = max(notes - _MOST_NOTES, 0)
    banner = verdicts.banner(verdict) if verdict.has_ledger else without_ledger.banner(verdict)
    closing = verdicts.closing(verdict) if verdict.has_ledger else without_ledger.closing(verdict)
    tests = _tests(verdict, links)
    return View(verdict, banner, listed[: len(listed) - left_out], left_out, tests, papers_shown, closing, marks)


def _where(location: Location, with_file: bool) -> str:
    has_no_heading = location.where == "Text" and location.quote
    where = f"“{textwrap.shorten(location.quote, 32, placeholder='…')}”" if has_no_heading else location.where
    parts = [location.file if with_file or not where else "", where]
    return ", ".join(filter(None, [*parts, f"page {location.page}" if location.page else ""]))


def _tests(verdict: Verdict, links: Callable[[list[Location]], list[Link]]) -> list[Test]:
    """Of very many, those that need attention come first."""
    concerning: dict[str, list[int]] = {}
    for number, finding in enumerate(verdict.findings, 1):
        for id_ in finding.ids if finding.severity in ("refuses", "asks") else []:
            concerning.setdefault(id_, []).append(number)
    numbered = list(enumerate(verdict.tests, 1))
    if len(numbered) > _MOST_TESTS:
        numbered.sort(key=lambda pair: (pair[1].id not in concerning, pair[1].decision != "rejected"))
    tests = []
    for number, test in numbered[:_MOST_TESTS]:
        findings = concerning.get(test.id, [])
        states = [state_of(verdict.findings[n - 1]) for n in findings]
        seen = verdict.seen.get(test.id)
        state = worst([*states, "agrees" if test.status == "reported" and not seen else "other"])
        status = f"Seen by the checker in {seen}; its values there were not checked" if seen else _status(test, state)
        tests.append(Test(number, test, state, status, _values(test), links(test.locations), findings))
    return tests


def _status(test: TestSummary, state: State) -> str:
    if test.status != "reported":
        return {"not found": "Not found", "unsure": "Unclear"}[test.status]
    return {"disagrees": "Misreported", "question": "Reported, with a question"}.get(state, "Reported")


def _values(test: TestSummary) -> str:
    named = {"p": test.p, "adjusted": test.adjusted if test.adjusted != test.p else None}
    parts = [f"{name} {_P.probability(value)}" for name, value in named.items() if value is not None]
    called = f"called {test.role}" if test.role else None
    return ", ".join(
        filter(
            None, [_DECISIONS.get(test.decision or "", test.decision), *parts, called, test.time and f"at {test.time}"]
        )
    )


@cache
def environment() -> Environment:
    def prose(text: str) -> Markup:
        return Markup(re.sub("`(ledger [^`]+|--[^`]+)`", r"<code>\1</code>", str(escape(text))))

    templates = Environment(
        loader=PackageLoader("ledger.report.verdict"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    templates.filters["prose"] = prose
    return templates


def style() -> str:
    return (files("ledger.report.verdict") / "templates/marked.css").read_text(encoding="utf-8")


def page(verdict: Verdict, papers: list[Paper]) -> bytes:
    """One file, which runs no script and loads nothing."""
    seen = view(verdict, papers)
    pictures = [_pictures(paper, one) for paper, one in zip(papers, seen.papers, strict=True)]
    text = (
        environment()
        .get_template("marked.html")
        .render(view=seen, style=Markup(style()), picture=lambda paper, number: pictures[paper][number])
    )
    return printable(text).encode()


def _pictures(paper: Paper, as_shown: Shown) -> Mapping[int, str]:
    if not paper.pdf:
        return {}
    from ledger.formats.pdf import pictures

    drawn = pictures.pictures(paper.pdf, [part.number for part in as_shown.parts if isinstance(part, Page)])
    return {
        number: f"data:{pictures.MEDIA_TYPE};base64,{base64.b64encode(data).decode()}" for number, data in drawn.items()
    }
