"""The form that answers each question, and the line of a map that a filled form stands for."""

from functools import cached_property
from typing import Any, Literal

from msgspec import Struct
from werkzeug.datastructures import MultiDict

from ledger.errors import InputError
from ledger.model.verdict import ClaimSummary, Finding, Question
from ledger.report.verdict.marked_paper import View

MOST_CHOICES = 300  # tests in a list to pick from; with more, an id is typed
_MOST_CANDIDATES = 4


class Form(Struct, frozen=True):
    asks: Literal["which test", "where", "what"]
    """Of some words, which test they are; of a test, where it is; or of a whole place, what it holds."""
    key: str
    quote: str = ""
    candidates: list[str] = []
    is_optional: bool = False
    """It is for one result of a refusal, or of a place that has a form of its own."""
    results: list[str] = []
    """The keys of a place's results. An answer for just those cannot cover any that a later version adds."""


class Forms(Struct, frozen=True, dict=True):
    view: View

    @cached_property
    def names(self) -> dict[str, str]:
        """Of the tests, by id."""
        return {test.id: test.label or test.id for test in self.view.verdict.tests}

    @cached_property
    def quotes(self) -> dict[str, str]:
        """Of the results, by key."""
        return {claim.key: claim.quote for claim in self.view.verdict.claims}

    @property
    def has_few_tests(self) -> bool:
        return len(self.names) <= MOST_CHOICES

    def of(self, finding: Finding) -> list[Form]:
        if finding.severity == "refuses":  # the paper may have been misread
            return self._of_each_result(finding)
        if finding.severity != "asks" or not finding.key:
            return []
        if finding.parts or finding.key in self.names or finding.key in self.quotes or " claim " in finding.key:
            parts = finding.parts or [Question(key=finding.key, quote="", candidates=finding.candidates)]
            return [self._of_a_part(part, len(parts) > 1) for part in parts]
        of_each = self._of_each_result(finding) if finding.claim_keys else []
        in_question = [form for form in of_each if form.key in finding.claim_keys]
        return [Form("what", finding.key, results=finding.claim_keys), *in_question]

    def _of_each_result(self, finding: Finding) -> list[Form]:
        forms = {}
        for location in finding.locations:
            claims = self.view.marks.at(location).claims
            for claim in claims:
                quote = f"{claim.quote} ({_numbers(claim)})" if len(claims) > 1 else claim.quote
                forms[claim.key] = Form("which test", claim.key, quote, finding.candidates[:_MOST_CANDIDATES], True)
        return list(forms.values())

    def _of_a_part(self, part: Question, is_one_of_several: bool) -> Form:
        if part.key in self.names:
            return Form("where", part.key, part.quote)
        return Form("which test", part.key, part.quote * is_one_of_several, part.candidates[:_MOST_CANDIDATES])

    @property
    def places(self) -> dict[int, list[tuple[str, str]]]:
        """By mark: the key of each result that can be pointed at, with what tells it from the others there."""
        return {
            mark.number: [(claim.key, _numbers(claim)) for claim in mark.claims]
            for paper in self.view.papers
            for mark in self.view.marks.in_file(paper.name)
            if mark.claims
        }


def _numbers(claim: ClaimSummary) -> str:
    estimate = "" if claim.estimate is None else f"estimate {claim.estimate:g}"
    p = "" if claim.p is None else f"p {claim.relation} {claim.p:g}"
    return ", ".join(filter(None, [estimate, p])) or "its words"


def answer(form: "MultiDict[str, str]") -> dict[str, Any]:
    """The button that was pressed says which kind it is. A candidate's button gives its id."""
    kind = "test" if "candidate" in form else form["kind"]
    text = " ".join((form.get("candidate") or form.get(kind, "")).split())
    if not text:
        raise InputError({"test": "Pick a test first.", "shown": "Say where you saw it."}.get(kind, "Say what it is."))
    return dict.fromkeys(form.getlist("key"), text if kind == "test" else {kind: text})
