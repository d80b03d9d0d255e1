"""One test's result in words, ready to go into a paper."""

from collections.abc import Iterator

from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.report.digits import with_minus_signs
from ledger.report.study.journal_rows import is_corrected
from ledger.report.study.journals import HouseStyle
from ledger.report.study.printed_tests import PrintedTest

_PREDICATES = {
    "rejected": "showed a statistically significant effect",
    "not rejected": "showed no statistically significant effect",
    "supported": "showed evidence for an effect",
    "null supported": "showed evidence for the null hypothesis",
    "inconclusive": "gave inconclusive evidence",
    "not tested": "was not formally tested",
    "descriptive": "is reported for description only",
    "exploratory": "was an exploratory outcome",
}
_PREDICATES_AGAINST_A_MARGIN = {
    ("equivalence", "rejected"): "was statistically equivalent",
    ("equivalence", "not rejected"): "was not shown to be equivalent",
    ("non-inferiority", "rejected"): "was non-inferior",
    ("non-inferiority", "not rejected"): "was not shown to be non-inferior",
}


def sentence(test: PrintedTest, family: FamilyOutcome | None, in_brackets: str) -> str:
    """Say what was found. An exploratory result has no family."""
    subject = test.label[0].upper() + test.label[1:] if test.label else f"The outcome {test.id}"
    words = f"{subject} {_predicate(test)}"
    if family and _is_interim(test, family):
        words += f" at interim analysis {test.look}"
    if in_brackets:
        words += f" ({in_brackets})"
    return f"{words}."


def _predicate(test: PrintedTest) -> str:
    if test.is_opposite:
        return "showed a statistically significant effect, opposite to the registered direction"
    has_a_value = test.p or test.e or test.w or test.statistic
    if test.decision == "not rejected" and not has_a_value:
        return "had no value, and is not counted as significant"
    return _PREDICATES_AGAINST_A_MARGIN.get((test.kind, test.decision), _PREDICATES[test.decision])


def _is_interim(test: PrintedTest, family: FamilyOutcome) -> bool:
    if not test.look:
        return False
    last_look = family.stage.terms.planned_looks
    return last_look is not None and int(test.look) != last_look


def result(test: PrintedTest, family: FamilyOutcome | None, house: HouseStyle) -> str:
    """Give a test's numbers, as in "hazard ratio = 0.70, 95% CI 0.48 to 0.80, p < 0.001"."""
    parts = [*_estimate_parts(test, house), *_evidence_parts(test, family, house)]
    return ", ".join(parts)


def interval(test: PrintedTest, house: HouseStyle) -> str:
    if not test.has_interval:
        return ""
    ends = f"[{test.lower}, {test.upper}]" if house.style == "apa" else f"{test.lower} to {test.upper}"
    return with_minus_signs(f"{test.confidence} CI {ends}".strip())


def _estimate_parts(test: PrintedTest, house: HouseStyle) -> Iterator[str]:
    if test.estimate:
        yield _equation(test.measure or "estimate", test.estimate)
    if test.has_interval:
        yield interval(test, house)
    elif test.estimate and test.se:
        yield _equation("SE", test.se)


def _evidence_parts(test: PrintedTest, family: FamilyOutcome | None, house: HouseStyle) -> Iterator[str]:
    if family and family.evidence == "statistic" and test.statistic:
        name_of_t = f"t({test.df})" if test.df else "t"
        yield _equation(name_of_t, test.statistic)

    name_of_p = house.p_symbol
    if family and family.sides(test.hypothesis) == 1:
        name_of_p = f"one-sided {name_of_p}"
    if test.decision == "not tested":
        name_of_p = f"nominal {name_of_p}"
    value_by_name = {"e": test.e, "W": test.w, "BF10": test.bf10, name_of_p: test.p}
    if is_corrected(family):
        value_by_name[f"adjusted {house.p_symbol}"] = test.adjusted
    for name, value in value_by_name.items():
        if value:
            yield _equation(name, value)


def _equation(name: str, value: str) -> str:
    """Give "p = 0.03", "p < 0.001", or a bare "ns"."""
    if value == "ns":
        return value
    value = with_minus_signs(value)
    if numbers.is_bound(value):
        return f"{name} {value[0]} {value[1:]}"
    return f"{name} = {value}"
