"""The results as a field's journals print them: a table for each family, with a note that states its correction."""

from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import directions, estimands
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.errors import InputError, did_you_mean
from ledger.grammar import some
from ledger.report.digits import Manner
from ledger.report.document import DocumentTable, JournalStyle, table
from ledger.report.study import methods, printed_tests, results
from ledger.report.study.printed_tests import Headers, Printed

Cells = dict[str, str]

_NONE = "—"
_DECISIONS = {
    "rejected": "Significant",
    "not rejected": "Not significant",
    "supported": "Supported",
    "null supported": "Null supported",
    "inconclusive": "Inconclusive",
    "not tested": "Not tested",
    "descriptive": "Descriptive",
    "exploratory": "Exploratory",
}
_OF_A_MARGIN = {
    ("equivalence", "rejected"): "Equivalent",
    ("equivalence", "not rejected"): "Not shown",
    ("non-inferiority", "rejected"): "Non-inferior",
    ("non-inferiority", "not rejected"): "Not shown",
}


class Contents(Struct, frozen=True):
    """What one table holds."""

    tests: list[Printed]
    family: FamilyOutcome | None
    """None for the exploratory results."""

    @property
    def headers(self) -> Headers:
        return Headers.of(self.tests)

    @property
    def needs_words(self) -> bool:
        """Whether a reader could not tell every decision from a p-value, raw or adjusted, and the level."""
        if self.family is None or self.family.evidence == "estimate":
            return False
        is_plain = all(test.adjusted and test.decision.endswith("rejected") for test in self.tests)
        is_plain &= not any(test.is_opposite or test.margin for test in self.tests)
        return not is_plain or self.family.evidence in ("e", "w")

    def name(self, test: Printed) -> str:
        apart = self.headers.apart(test)
        return f"{test.name} ({apart})" if apart else test.name

    def adjusted(self, test: Printed) -> str:
        return test.adjusted if self.family and is_corrected(self.family) else ""

    def statistic(self, test: Printed) -> Cells:
        reads_a_t = self.family is not None and self.family.family.method.raw_p is not None
        headed = estimands.as_headed(self.family).statistic if self.family else None
        return {"t" if reads_a_t else headed or "Statistic": test.statistic, "df": test.df if test.statistic else ""}

    def deciding_statistic(self, test: Printed) -> Cells:
        return self.statistic(test) if self.family and self.family.evidence == "statistic" else {}

    def boundary(self, test: Printed) -> Cells:
        is_sequential = self.family is not None and self.family.schedule.is_sequential
        return {"Boundary": test.threshold if is_sequential else ""}

    def decision(self, test: Printed) -> Cells:
        kind = test.hypothesis.kind if test.hypothesis else None
        words = _OF_A_MARGIN.get((kind or "", test.decision), _DECISIONS[test.decision])
        against = " (opposite direction)" if test.is_opposite else ""
        return {"Result": words + against if self.needs_words else ""}


def is_corrected(family: FamilyOutcome) -> bool:
    return family.family.method.criterion != "per-test"


def _other_evidence(test: Printed) -> Cells:
    return {"e value": test.e, "W": test.w, "BF10": test.bf10}


def _error(test: Printed) -> str:
    """A ratio's may be that of its logarithm, so its interval serves better."""
    return "" if not test.estimate or (test.has_interval and directions.is_a_ratio(test.measure)) else test.se


def _has_a_star(test: Printed) -> bool:
    return bool(test.estimate) and test.decision == "rejected" and not test.margin


def _open_interval(test: Printed) -> Cells:
    lower, upper = ("", "") if test.has_interval else (test.lower, test.upper)
    return {"Lower limit": lower, "Upper limit": upper}


def _apa(contents: Contents, headers: Headers, test: Printed) -> list[Cells]:
    cells = {
        "Outcome": contents.name(test),
        "Look": test.look,
        "n": test.n,
        headers.estimate: test.estimate,
        "SE": "" if test.has_interval and test.statistic else _error(test),
        headers.interval: f"[{test.lower}, {test.upper}]" if test.has_interval else "",
        **_open_interval(test),
        **contents.statistic(test),
        **_other_evidence(test),
        "p": test.p,
        "Adjusted p": contents.adjusted(test),
        **contents.boundary(test),
        **contents.decision(test),
    }
    return [cells]


def _medical(contents: Contents, headers: Headers, test: Printed) -> list[Cells]:
    has_intervals = any(other.has_interval for other in contents.tests)
    interval = f" ({test.lower} to {test.upper})" if test.has_interval else ""
    cells = {
        "Outcome": contents.name(test),
        "Look": test.look,
        "No. analysed": test.n,
        "No. of events": test.events,
        f"{headers.estimate} ({headers.interval})" if has_intervals else headers.estimate: test.estimate + interval,
        "SE": "" if has_intervals else test.se,
        **_open_interval(test),
        **contents.deciding_statistic(test),
        **_other_evidence(test),
        "P value": test.p,
        "Adjusted P value": contents.adjusted(test),
        **contents.boundary(test),
        **contents.decision(test),
    }
    return [cells]


def _economics(contents: Contents, headers: Headers, test: Printed) -> list[Cells]:
    """The standard error goes under the estimate, and a star marks a rejection."""
    has_errors, star = bool(_error(test)), "*" if _has_a_star(test) else ""
    cells = {
        "Outcome": contents.name(test),
        "Look": test.look,
        headers.estimate: test.estimate + star,
        headers.interval: f"[{test.lower}, {test.upper}]" if test.has_interval and not has_errors else "",
        **_open_interval(replace(test, lower="", upper="") if has_errors else test),
        **contents.deciding_statistic(test),
        **_other_evidence(test),
        "p-value": test.p,
        "Adjusted p-value": contents.adjusted(test),
        **contents.boundary(test),
        "Observations": test.n,
        **contents.decision(test),
    }
    return [cells, {headers.estimate: f"({test.se})"}] if has_errors else [cells]


class Field(Struct, frozen=True):
    style: JournalStyle
    manner: Manner
    rows: Callable[[Contents, Headers, Printed], list[Cells]]
    p: str
    """What it calls a p-value."""
    opening: str = ""
    """Of a note."""


FIELDS = {
    "apa": Field("apa", Manner(3, 3, floor=0.001, ceiling=0.999, has_leading_zero=False), _apa, "p value", "Note. "),
    "medical": Field("medical", Manner(2, 3, floor=0.001, ceiling=0.99), _medical, "P value"),
    "economics": Field("economics", Manner(3, 3, floor=0.001), _economics, "p-value", "Notes: "),
}


def field_called(name: str) -> Field:
    if name.lower() not in FIELDS:
        raise InputError(f"There is no style '{name}'. {did_you_mean(name, FIELDS)}")
    return FIELDS[name.lower()]


def tables(outcome: Outcome, field: Field, companion: str) -> list[DocumentTable]:
    """`companion` names the CSV that has all the rows of a long family."""
    parts = [
        Contents(printed_tests.of_family(outcome, family, printed_tests.shown_rows(family), field.manner), family)
        for family in results.reportable(outcome)
    ]
    if exploratory := printed_tests.exploratory(outcome, field.manner):
        parts.append(Contents(exploratory, None))
    made = []
    for number, contents in enumerate(parts, 1):
        total = len(contents.family.span) if contents.family else len(outcome.exploratory)
        sentences = list(_note(outcome, contents, field))
        if len(contents.tests) < total:
            sentences.append(f"These are the strongest {len(contents.tests)} of {total:,}; {companion} has them all.")
        grid = _grid(contents, field)
        note = field.opening + " ".join(sentences)
        made.append(replace(grid, caption=_caption(contents, field), label=f"Table {number}", note=note))
    return made


def _grid(contents: Contents, field: Field) -> DocumentTable:
    headers = contents.headers
    by_test = [field.rows(contents, headers, test) for test in contents.tests]
    used = [title for title in by_test[0][0] if any(rows[0].get(title) for rows in by_test)]
    filled = []
    for first, *beneath in by_test:
        filled.append({title: first.get(title) or _NONE for title in used})
        filled += [{title: row.get(title, "") for title in used} for row in beneath]
    grid = table(filled)
    numeric = grid.numeric
    with_minus_signs = [
        [cell.replace("-", "−") if is_numeric else cell for cell, is_numeric in zip(row, numeric, strict=True)]
        for row in grid.rows
    ]
    return replace(grid, rows=with_minus_signs)


def _caption(contents: Contents, field: Field) -> str:
    def cased(words: str) -> str:
        return words.title().replace(" Of The ", " of the ") if field.style != "medical" else words

    if contents.family is None:
        return cased("Exploratory results")
    family, stage = contents.family.family, contents.family.stage.stage.id
    role = family.role or (family.id.lower() if family.id.lower() in ("primary", "secondary") else None)
    subject = cased(f"{role.capitalize()} outcomes" if role else "Outcomes of the {} family")
    subject = subject.format(family.id[0].upper() + family.id[1:] if field.style != "medical" else family.id)
    return f"{subject} ({stage})" if stage else subject


def _note(outcome: Outcome, contents: Contents, field: Field) -> Iterator[str]:
    family, tests = contents.family, contents.tests
    if family is None:
        yield "These exploratory results were not registered. They are uncorrected, and need new data to confirm them."
    else:
        yield from _of_the_correction(outcome, family, contents, field)
    for test in tests:
        if test.margin and test.hypothesis:
            yield f"For {test.name}, the test is of {test.hypothesis.kind}, with a margin of {test.margin}."
    if any(_error(test) and directions.is_a_ratio(test.measure) for test in tests):
        yield "A ratio's standard error is as the analysis gave it, and may be that of its logarithm."
    if field.style == "economics":
        yield from ["Standard errors are in parentheses."] if any(map(_error, tests)) else []
        if any(map(_has_a_star, tests)):
            yield "* Significant after the correction." if family and is_corrected(family) else "* Significant."
    elif any(test.has_interval for test in tests):
        yield "CI = confidence interval." if field.style == "apa" else "CI denotes confidence interval."
        if {test.confidence for test in tests} <= {"90%", "95%"}:  # another level may be such an adjustment
            yield "The widths of the intervals are not adjusted for multiplicity."


def _of_the_correction(outcome: Outcome, family: FamilyOutcome, contents: Contents, field: Field) -> Iterator[str]:
    yield methods.of_family(outcome, family)
    with_p = [test for test in contents.tests if test.p]
    if one_sided := [test.name for test in with_p if family.sides(test.hypothesis) == 1]:
        whose = "" if len(one_sided) == len(with_p) else f" of {some(one_sided, most=20)}"
        yield f"Each {field.p}{whose} is one-sided."
    if family.schedule.is_sequential:
        yield f"Each {field.p} was held against its boundary, at the look shown."
    if family.evidence == "e":
        yield "Adjusted values are on the scale of 1/e."
    if family.started and not family.is_open:
        yield "The gate did not open, so these values confirm nothing."
