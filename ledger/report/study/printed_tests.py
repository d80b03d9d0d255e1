"""Each test's numbers as they are printed, for the full report, a journal's tables and the values file alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import directions, estimands
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.frames import numbers
from ledger.model.dossier import CONCLUSIONS
from ledger.model.plan import USUAL_LEVEL, Hypothesis
from ledger.model.records import Estimand
from ledger.procedures.core import Ints
from ledger.report import digits
from ledger.report.digits import EstimateParts, PValueFormat
from ledger.report.document import comma_separated
from ledger.report.study import plan_text

LONGEST_TABLE = 200  # rows; a longer table shows only its top ones, and the companion CSV has them all
TOP_ROWS = 50
IN_FULL = PValueFormat(decimals=4, small_decimals=4)

_MOST_DECIMALS_OF_A_CONFIDENCE = 12
_FAMILIAR_MEASURES = frozenset({
    "difference", "mean difference", "risk difference", "ratio", "hazard ratio", "odds ratio", "risk ratio",
    "rate ratio", "relative risk", "coefficient", "fold change", "log2 fold change", "lift",
})  # fmt: skip

RecordedValues = dict[str, Any]
"""One test's values, by column."""


class PrintedTest(Struct):
    """A test's values as text, ready for a table or a sentence. Whatever the test lacks is blank."""

    id: str
    label: str = ""
    hypothesis: Hypothesis | None = None
    measure: str = ""
    confidence: str = ""
    """Such as "95%"."""
    estimate: str = ""
    lower: str = ""
    upper: str = ""
    se: str = ""
    statistic: str = ""
    df: str = ""
    n: str = ""
    events: str = ""
    p: str = ""
    e: str = ""
    w: str = ""
    bf10: str = ""
    adjusted: str = ""
    threshold: str = ""
    look: str = ""
    decision: str = "exploratory"
    is_opposite: bool = False
    """Whether it was rejected against its registered direction."""

    @property
    def name(self) -> str:
        return self.label or self.id

    @property
    def kind(self) -> str:
        """This is the kind of its hypothesis, such as "equivalence", or a blank."""
        if self.hypothesis is None:
            return ""
        return self.hypothesis.kind or ""

    @property
    def margin(self) -> str:
        return plan_text.margin(self.hypothesis) if self.hypothesis else ""

    @property
    def has_interval(self) -> bool:
        """An interval counts only if it has both ends, and neither is open."""
        return bool(self.lower and self.upper) and digits.INFINITY not in self.lower + self.upper


def shown_rows(family: FamilyOutcome, most: int = LONGEST_TABLE, top: int = TOP_ROWS) -> Ints:
    """Choose all of a family's rows, as registered; or, if it has more than `most`, the `top` strongest."""
    size = len(family.span)
    if size <= most:
        return np.arange(size)
    ranks = np.nan_to_num(family.ranks, nan=np.inf)
    rejections_first = np.where(family.rejected, ranks - size, ranks)
    strongest = np.argpartition(rejections_first, top)[:top]
    return strongest[np.argsort(rejections_first[strongest], kind="stable")]


def of_family(
    outcome: Outcome, family: FamilyOutcome, indices: Ints, p_format: PValueFormat = IN_FULL
) -> list[PrintedTest]:
    """Print some of a family's tests, with their decisions and the values that decided them."""
    if len(family.span) > LONGEST_TABLE:
        p_format = _without_a_floor(p_format)
    rows = family.values[indices].to_dicts()
    tests = of_rows(outcome, family, indices, rows, family.thresholds[indices].tolist(), p_format)
    for test, index, row in zip(tests, indices.tolist(), rows, strict=True):
        test.adjusted = _adjusted(family, index, row, p_format)
        if family.schedule.has_looks and family.value_looks[index]:
            test.look = str(family.value_looks[index])
        test.decision = CONCLUSIONS[family.conclusion[index]]
        test.is_opposite = test.id in family.against_direction
    return tests


def of_rows(
    outcome: Outcome,
    family: FamilyOutcome,
    indices: Ints,
    rows: list[RecordedValues],
    thresholds: list[float],
    p_format: PValueFormat,
) -> list[PrintedTest]:
    """Print values without decisions. There is a row and a threshold for each index, and they may be of any look."""
    registered = outcome.roster.of_family(family.family.id)[indices].to_dicts()
    tests = _with_estimates(rows, estimands.of(family, indices.tolist()))
    p_format = _no_finer_than_recorded(p_format, rows)
    for test, index, row, names, threshold in zip(tests, indices.tolist(), rows, registered, thresholds, strict=True):
        test.label = names.get("label") or ""
        test.hypothesis = family.family.listed_at(index)
        test.threshold = _threshold(family, threshold, p_format)
        for kind in family.shown_evidence:
            setattr(test, kind, _evidence(row, kind, p_format, _cutoffs(family, kind, threshold)))
    return tests


def exploratory(outcome: Outcome, p_format: PValueFormat = IN_FULL) -> list[PrintedTest]:
    """Print all the exploratory results, or the strongest of many."""
    frame = outcome.exploratory
    kinds = [kind for kind in numbers.PRINTED_EVIDENCE if kind in frame]
    if len(frame) > LONGEST_TABLE:
        p_format = _without_a_floor(p_format)
        if kinds:
            frame = frame.sort(pl.col(kinds[0]), descending=kinds[0] != "p", nulls_last=True)
        frame = frame.head(TOP_ROWS)
    rows = frame.to_dicts()
    tests = _with_estimates(rows, estimands.of_unregistered(outcome.families, rows))
    p_format = _no_finer_than_recorded(p_format, rows)
    for kind in kinds:
        cutoffs = [USUAL_LEVEL] if kind == "p" else []
        for test, row in zip(tests, rows, strict=True):
            setattr(test, kind, _evidence(row, kind, p_format, cutoffs))
    return tests


def _without_a_floor(p_format: PValueFormat) -> PValueFormat:
    """Print small p-values in full, since among thousands of tests "<0.001" says too little."""
    return replace(p_format, floor=None)


def _no_finer_than_recorded(p_format: PValueFormat, rows: list[RecordedValues]) -> PValueFormat:
    """The full report adds no zeros to p-values that were all recorded with fewer decimals. A journal's style may."""
    if p_format != IN_FULL:
        return p_format
    smallest_in_decimals = 10.0**-p_format.decimals
    p_values = [row.get("p") or 0 for row in rows]
    recorded = [digits.recorded_decimals(p) for p in p_values if p >= smallest_in_decimals]
    if not recorded:
        return p_format
    decimals = min(max(*recorded, 2), p_format.decimals)
    return replace(p_format, decimals=decimals, small_decimals=decimals)


def _with_estimates(rows: list[RecordedValues], row_estimands: list[Estimand]) -> list[PrintedTest]:
    estimates = [estimate_parts(row, estimand) for row, estimand in zip(rows, row_estimands, strict=True)]
    tests = []
    for row, estimand, decimals in zip(rows, row_estimands, digits.shared_decimals(estimates), strict=True):
        test = PrintedTest(
            row["id"],
            measure=estimand.measure or "",
            confidence=per_cent(estimand.confidence),
            estimate=digits.fixed(row.get("estimate"), decimals),
            lower=digits.fixed(row.get("lower"), decimals),
            upper=digits.fixed(row.get("upper"), decimals),
            se=digits.fixed(row.get("se"), decimals),
            statistic=digits.evidence(row.get("statistic")),
            df=numbers.show(row.get("df")),
            n=numbers.show(row.get("n")),
            events=numbers.show(row.get("events")),
        )
        tests.append(test)
    return tests


def estimate_parts(row: RecordedValues, estimand: Estimand) -> EstimateParts:
    no_effect = 1.0 if directions.is_a_ratio(estimand.measure) else 0.0
    return EstimateParts(row.get("estimate"), row.get("lower"), row.get("upper"), row.get("se"), no_effect)


def per_cent(confidence: float | None) -> str:
    """Print a confidence with two decimals at most, or with more where it is so near 100% as to need them."""
    if confidence is None:
        return ""
    percentage = 100 * confidence
    decimals = 2
    while decimals < _MOST_DECIMALS_OF_A_CONFIDENCE and round(percentage, decimals - 1) >= 100:
        decimals += 1
    return f"{round(percentage, decimals):.12g}%"


def _evidence(row: RecordedValues, kind: str, p_format: PValueFormat, cutoffs: list[float]) -> str:
    value = row.get(kind)
    written = row.get(numbers.text_of(kind))
    if kind != "p":
        return digits.evidence(value, written, cutoffs)
    if value is None:
        value = np.nan
    return p_format.show(value, cutoffs, written)


def _cutoffs(family: FamilyOutcome, kind: str, threshold: float) -> list[float]:
    """List what a reader will hold a value of this kind against."""
    if kind == "bf10":
        return [threshold, *family.family.options.values()]
    if kind != "p":
        return [threshold]
    level = family.family.working_level
    if family.evidence == "p" and (family.schedule.is_sequential or threshold < 1e-3):
        return [level, threshold]
    return [level]


def _threshold(family: FamilyOutcome, threshold: float, p_format: PValueFormat) -> str:
    """A threshold for p is never printed as a bound, and has a digit more than the values that are held against it."""
    if family.evidence != "p":
        return digits.evidence(threshold)
    if 0 < threshold < 1e-4:
        return digits.scientific(threshold, 3)
    if not 0 < threshold <= 1:
        return digits.fixed(threshold, 0)
    decimals = 4 if p_format.ceiling or p_format.floor else 5
    return PValueFormat(decimals, small_decimals=5, has_leading_zero=p_format.has_leading_zero).show(threshold)


def _adjusted(family: FamilyOutcome, index: int, row: RecordedValues, p_format: PValueFormat) -> str:
    adjusted = float(family.adjusted[index])
    is_beyond_floats = adjusted < numbers.TINY and row.get(numbers.text_of(family.evidence))
    written = f"<{numbers.TINY}" if is_beyond_floats and not p_format.floor else None
    return p_format.show(adjusted, [family.family.working_level], written)


class EstimateHeaders(Struct, frozen=True):
    """What a table's columns of estimates and of intervals are called."""

    measure: str
    """It is blank if the tests have several, or none that is known. So is the confidence."""
    confidence: str

    @classmethod
    def of(cls, tests: Sequence[PrintedTest]) -> "EstimateHeaders":
        measures = {test.measure for test in tests if test.estimate}
        confidences = {test.confidence for test in tests if test.lower or test.upper}
        measure = measures.pop() if len(measures) == 1 else ""
        confidence = confidences.pop() if len(confidences) == 1 else ""
        return cls(measure, confidence)

    @property
    def estimate(self) -> str:
        """Head the estimates so that a measure in the plan's own words cannot be taken for another column."""
        if self.measure.lower() in _FAMILIAR_MEASURES:
            return self.measure[0].upper() + self.measure[1:]
        return f"Estimate ({self.measure})" if self.measure else "Estimate"

    @property
    def interval(self) -> str:
        return f"{self.confidence} CI".strip()

    def unsaid_of(self, test: PrintedTest) -> str:
        """Give what the headers cannot say of one test, such as "hazard ratio, 90% CI"."""
        unsaid = []
        if test.estimate and not self.measure:
            unsaid.append(test.measure)
        if test.confidence and test.lower and not self.confidence:
            unsaid.append(f"{test.confidence} CI")
        return comma_separated(*unsaid)
