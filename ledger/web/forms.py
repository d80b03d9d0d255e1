"""The form that answers each question, and the lines of a map that a filled form stands for."""

from functools import cached_property
from typing import Any, Literal

from msgspec import Struct
from werkzeug.datastructures import MultiDict

from ledger.errors import InputError
from ledger.model.verdict import ClaimSummary, Finding, Question
from ledger.report.verdict.marked_paper import VerdictView
from ledger.report.verdict.questions import questions_of

_MOST_CHOICES = 300  # tests in a list to pick from; with more, an id is typed
_MOST_CANDIDATES = 4
_IF_LEFT_BLANK = {"test": "Pick a test first.", "shown": "Say where you saw it."}


class AnswerForm(Struct, frozen=True):
    asks: Literal["which test", "where", "what"]
    """It asks which test some words are about, where a test is, or what a whole place holds."""
    key: str
    quote: str = ""
    candidates: list[str] = []
    is_optional: bool = False
    """Whether it is for one result of a refusal, or of a place that has a form of its own."""
    result_keys: list[str] = []
    """Of a place's results. An answer for just those cannot cover any that a later version of the paper adds."""


class AnswerForms(Struct, frozen=True, dict=True):
    view: VerdictView

    def of(self, finding: Finding) -> list[AnswerForm]:
        if finding.severity == "refuses":  # the paper may have been misread
            return self._of_each_result(finding)
        if finding.severity != "asks" or not finding.key:
            return []
        if finding.parts or self._is_of_one_test_or_result(finding.key):
            questions = questions_of(finding)
            return [self._of_a_question(question, is_alone=len(questions) == 1) for question in questions]
        forms = [AnswerForm("what", finding.key, result_keys=finding.claim_keys)]
        if finding.claim_keys:
            forms += [form for form in self._of_each_result(finding) if form.key in finding.claim_keys]
        return forms

    def _is_of_one_test_or_result(self, key: str) -> bool:
        """A verdict lists only its first claims, so a later one is known by the wording of its key."""
        return key in self.test_names or key in self.quotes or " claim " in key

    def _of_a_question(self, question: Question, *, is_alone: bool) -> AnswerForm:
        if question.key in self.test_names:
            return AnswerForm("where", question.key, question.quote)
        quote = "" if is_alone else question.quote  # the finding itself quotes a lone one
        return AnswerForm("which test", question.key, quote, question.candidates[:_MOST_CANDIDATES])

    def _of_each_result(self, finding: Finding) -> list[AnswerForm]:
        candidates = finding.candidates[:_MOST_CANDIDATES]
        form_by_key = {}
        for location in finding.locations:
            claims = self.view.marks.at(location).claims
            for claim in claims:
                quote = f"{claim.quote} ({_numbers(claim)})" if len(claims) > 1 else claim.quote
                form_by_key[claim.key] = AnswerForm("which test", claim.key, quote, candidates, is_optional=True)
        return list(form_by_key.values())

    @cached_property
    def test_names(self) -> dict[str, str]:
        """Each test's label, or else its id, by its id."""
        return {test.id: test.label or test.id for test in self.view.verdict.tests}

    @cached_property
    def quotes(self) -> dict[str, str]:
        """Each result's words, by its key."""
        return {claim.key: claim.quote for claim in self.view.verdict.claims}

    @property
    def has_few_tests(self) -> bool:
        return len(self.test_names) <= _MOST_CHOICES

    @property
    def results_by_mark(self) -> dict[int, list[tuple[str, str]]]:
        """The key of each result that can be pointed to, with what tells it from the others in its place."""
        results = {}
        for paper in self.view.papers:
            for mark in self.view.marks.in_file(paper.name):
                if mark.claims:
                    results[mark.number] = [(claim.key, _numbers(claim)) for claim in mark.claims]
        return results


def _numbers(claim: ClaimSummary) -> str:
    parts = []
    if claim.estimate is not None:
        parts.append(f"estimate {claim.estimate:g}")
    if claim.p is not None:
        parts.append(f"p {claim.relation} {claim.p:g}")
    return ", ".join(parts) or "its words"


def answer(form: "MultiDict[str, str]") -> dict[str, Any]:
    """Read a filled form. Its answer is in the field named by `kind`, unless a candidate's button was pressed."""
    kind = "test" if "candidate" in form else form["kind"]
    typed = form.get("candidate") or form.get(kind, "")
    text = " ".join(typed.split())
    if not text:
        raise InputError(_IF_LEFT_BLANK.get(kind, "Say what it is."))
    value = text if kind == "test" else {kind: text}
    return dict.fromkeys(form.getlist("key"), value)
