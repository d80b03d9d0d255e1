"""One test's cells in each field's tables. A column that is blank for every test is left out later."""

from functools import cached_property

from msgspec import Struct

from ledger.decide import directions, estimands
from ledger.decide.family import FamilyOutcome
from ledger.report.study.printed_tests import EstimateHeaders, PrintedTest

CellsByTitle = dict[str, str]

LAST_OF_AN_ESTIMATE = "Upper limit"
"""In each field's cells, the estimate's end with this title, and the evidence follows."""

_RESULTS = {
    "rejected": "Significant",
    "not rejected": "Not significant",
    "supported": "Supported",
    "null supported": "Null supported",
    "inconclusive": "Inconclusive",
    "not tested": "Not tested",
    "descriptive": "Descriptive",
    "exploratory": "Exploratory",
}
_RESULTS_AGAINST_A_MARGIN = {
    ("equivalence", "rejected"): "Equivalent",
    ("equivalence", "not rejected"): "Not shown",
    ("non-inferiority", "rejected"): "Non-inferior",
    ("non-inferiority", "not rejected"): "Not shown",
}


class TableContents(Struct, frozen=True, dict=True):
    tests: list[PrintedTest]
    family: FamilyOutcome | None
    """It is None for the exploratory results."""

    @cached_property
    def headers(self) -> EstimateHeaders:
        return EstimateHeaders.of(self.tests)

    @cached_property
    def has_intervals(self) -> bool:
        return any(test.has_interval for test in self.tests)

    @cached_property
    def title_of_the_statistic(self) -> str:
        if self.family is None:
            return "Statistic"
        if self.family.family.method.raw_p is not None:  # the procedure computes each p from a t
            return "t"
        return estimands.as_headed(self.family).statistic or "Statistic"

    @cached_property
    def needs_results_in_words(self) -> bool:
        """Say whether some decision cannot be told from the level and a p-value, raw or adjusted."""
        if self.family is None or self.family.evidence == "estimate":
            return False
        return self.family.evidence in ("e", "w") or not all(map(_speaks_for_itself, self.tests))


def apa(contents: TableContents, test: PrintedTest) -> list[CellsByTitle]:
    error = "" if test.has_interval and test.statistic else standard_error(test)
    cells = {
        "Outcome": _name(contents, test),
        "Look": test.look,
        "n": test.n,
        contents.headers.estimate: test.estimate,
        "SE": error,
        contents.headers.interval: _interval_in_brackets(test),
        **_open_interval(test),
        **_statistic(contents, test),
        **_other_evidence(test),
        "p": test.p,
        "Adjusted p": _adjusted(contents, test),
        "Boundary": _boundary(contents, test),
        "Result": _result(contents, test),
    }
    return [cells]


def medical(contents: TableContents, test: PrintedTest) -> list[CellsByTitle]:
    """An interval shares its estimate's cell."""
    headers = contents.headers
    title = f"{headers.estimate} ({headers.interval})" if contents.has_intervals else headers.estimate
    interval = f" ({test.lower} to {test.upper})" if test.has_interval else ""
    error = "" if contents.has_intervals else test.se
    cells = {
        "Outcome": _name(contents, test),
        "Look": test.look,
        "No. analysed": test.n,
        "No. of events": test.events,
        title: test.estimate + interval,
        "SE": error,
        **_open_interval(test),
        **_deciding_statistic(contents, test),
        **_other_evidence(test),
        "P value": test.p,
        "Adjusted P value": _adjusted(contents, test),
        "Boundary": _boundary(contents, test),
        "Result": _result(contents, test),
    }
    return [cells]


def economics(contents: TableContents, test: PrintedTest) -> list[CellsByTitle]:
    """A standard error goes under the estimate, in place of any interval, and a star marks a rejection."""
    headers = contents.headers
    star = "*" if has_a_star(test) else ""
    interval = {headers.interval: _interval_in_brackets(test), **_open_interval(test)}
    rows_beneath = []
    if standard_error(test):
        interval = dict.fromkeys(interval, "")
        rows_beneath.append({headers.estimate: f"({test.se})"})
    cells = {
        "Outcome": _name(contents, test),
        "Look": test.look,
        headers.estimate: test.estimate + star,
        **interval,
        **_deciding_statistic(contents, test),
        **_other_evidence(test),
        "p-value": test.p,
        "Adjusted p-value": _adjusted(contents, test),
        "Boundary": _boundary(contents, test),
        "Observations": test.n,
        "Result": _result(contents, test),
    }
    return [cells, *rows_beneath]


def is_corrected(family: FamilyOutcome | None) -> bool:
    return family is not None and family.family.method.criterion != "per-test"


def standard_error(test: PrintedTest) -> str:
    """Give the error to print. A ratio's may be that of its logarithm, so its interval serves better."""
    if not test.estimate or (test.has_interval and directions.is_a_ratio(test.measure)):
        return ""
    return test.se


def has_a_star(test: PrintedTest) -> bool:
    return bool(test.estimate) and test.decision == "rejected" and not test.margin


def _speaks_for_itself(test: PrintedTest) -> bool:
    if test.is_opposite or test.margin:
        return False
    return bool(test.adjusted) and test.decision in ("rejected", "not rejected")


def _name(contents: TableContents, test: PrintedTest) -> str:
    unsaid = contents.headers.unsaid_of(test)
    return f"{test.name} ({unsaid})" if unsaid else test.name


def _interval_in_brackets(test: PrintedTest) -> str:
    return f"[{test.lower}, {test.upper}]" if test.has_interval else ""


def _open_interval(test: PrintedTest) -> CellsByTitle:
    if test.has_interval:
        return {"Lower limit": "", LAST_OF_AN_ESTIMATE: ""}
    return {"Lower limit": test.lower, LAST_OF_AN_ESTIMATE: test.upper}


def _statistic(contents: TableContents, test: PrintedTest) -> CellsByTitle:
    df = test.df if test.statistic else ""
    return {contents.title_of_the_statistic: test.statistic, "df": df}


def _deciding_statistic(contents: TableContents, test: PrintedTest) -> CellsByTitle:
    if contents.family and contents.family.evidence == "statistic":
        return _statistic(contents, test)
    return {}


def _other_evidence(test: PrintedTest) -> CellsByTitle:
    return {"e value": test.e, "W": test.w, "BF10": test.bf10}


def _adjusted(contents: TableContents, test: PrintedTest) -> str:
    return test.adjusted if is_corrected(contents.family) else ""


def _boundary(contents: TableContents, test: PrintedTest) -> str:
    if contents.family and contents.family.schedule.is_sequential:
        return test.threshold
    return ""


def _result(contents: TableContents, test: PrintedTest) -> str:
    if not contents.needs_results_in_words:
        return ""
    words = _RESULTS_AGAINST_A_MARGIN.get((test.kind, test.decision), _RESULTS[test.decision])
    return f"{words} (opposite direction)" if test.is_opposite else words
