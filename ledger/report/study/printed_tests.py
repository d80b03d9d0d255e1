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
from ledger.model.dossier import STATES
from ledger.model.plan import USUAL_LEVEL, Hypothesis
from ledger.model.records import Estimand
from ledger.procedures.core import Ints
from ledger.report import digits
from ledger.report.digits import Estimate, Manner
from ledger.report.study import plan_text

LONG = 200  # a longer table shows its top rows, and the companion CSV has them all
TOP = 50
IN_FULL = Manner(4, 4)
_PLAINLY_MEASURES = frozenset(
    "difference,mean difference,risk difference,ratio,hazard ratio,odds ratio,risk ratio,rate ratio,relative risk,"
    "coefficient,fold change,log2 fold change,lift".split(",")
)

Row = dict[str, Any]


class Printed(Struct):
    """One test. Whatever it lacks is blank."""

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

    @property
    def name(self) -> str:
        return self.label or self.id

    @property
    def margin(self) -> str:
        return plan_text.margin(self.hypothesis) if self.hypothesis else ""

    @property
    def has_interval(self) -> bool:
        return bool(self.lower and self.upper) and "inf" not in self.lower + self.upper


def shown_rows(family: FamilyOutcome, most: int = LONG, top: int = TOP) -> Ints:
    """As registered; or of a family with more than `most`, the `top` strongest."""
    if len(family.span) <= most:
        return np.arange(len(family.span))
    ranks = np.nan_to_num(family.ranks, nan=np.inf) - family.rejected * len(family.span)
    strongest = np.argpartition(ranks, top)[:top]
    return strongest[np.argsort(ranks[strongest], kind="stable")]


def of_family(outcome: Outcome, family: FamilyOutcome, indices: Ints, manner: Manner = IN_FULL) -> list[Printed]:
    """With the values that decided them."""
    if len(family.span) > LONG:  # among thousands of tests, a bound says too little
        manner = replace(manner, floor=None)
    rows, level = family.values[indices].to_dicts(), family.family.working_level
    tests = of_rows(outcome, family, indices, rows, family.thresholds[indices].tolist(), manner)
    for test, index, row in zip(tests, indices.tolist(), rows, strict=True):
        is_beyond_floats = family.adjusted[index] < numbers.TINY and row.get(numbers.text_of(family.evidence))
        text = f"<{numbers.TINY}" if is_beyond_floats and not manner.floor else None
        test.adjusted = manner.probability(float(family.adjusted[index]), [level], text)
        test.look = str(family.value_looks[index] or "") if family.schedule.has_looks else ""
        test.decision = STATES[family.state[index]]
        test.is_opposite = test.id in family.against_direction
    return tests


def of_rows(
    outcome: Outcome, family: FamilyOutcome, indices: Ints, rows: list[Row], thresholds: list[float], manner: Manner
) -> list[Printed]:
    """Without their decisions. There is a row and a threshold for each index, which may be of any look."""
    labels = outcome.roster.part(outcome.roster.frame, family.family.id)[indices].to_dicts()
    tests = _with_estimates(rows, estimands.of(family, indices.tolist()))
    level = family.family.working_level
    manner = _no_finer_than_recorded(manner, rows) if manner == IN_FULL else manner
    for test, index, row, named, threshold in zip(tests, indices.tolist(), rows, labels, thresholds, strict=True):
        test.label = named.get("label") or ""
        test.hypothesis = family.family.listed_at(index)
        is_of_p = family.evidence == "p"
        test.threshold = _threshold(threshold, manner) if is_of_p else digits.evidence(threshold)
        marks = [level, threshold] if is_of_p and (family.schedule.is_sequential or threshold < 1e-3) else [level]
        _add_evidence(test, row, family.shown_evidence, manner, marks)
        if family.evidence in ("e", "w", "bf10"):
            bounds = [threshold, *(family.family.options.values() if family.evidence == "bf10" else ())]
            text = row.get(numbers.text_of(family.evidence))
            setattr(test, family.evidence, digits.evidence(row.get(family.evidence), text, bounds))
    return tests


def exploratory(outcome: Outcome, manner: Manner = IN_FULL) -> list[Printed]:
    """All of them, or the strongest of many."""
    frame = outcome.exploratory
    kinds = [name for name in numbers.PRINTED_EVIDENCE if name in frame]
    if len(frame) > LONG:
        manner = replace(manner, floor=None)
        frame = frame.sort(pl.col(kinds[0]), descending=kinds[0] != "p", nulls_last=True) if kinds else frame
        frame = frame.head(TOP)
    rows = frame.to_dicts()
    tests = _with_estimates(rows, estimands.of_unregistered(outcome.families, rows))
    manner = _no_finer_than_recorded(manner, rows) if manner == IN_FULL else manner
    for test, row in zip(tests, rows, strict=True):
        _add_evidence(test, row, kinds, manner, [USUAL_LEVEL])
    return tests


def _no_finer_than_recorded(manner: Manner, rows: list[Row]) -> Manner:
    recorded = [digits.decimals_of(row["p"]) for row in rows if (row.get("p") or 0) >= 10.0**-manner.decimals]
    decimals = min(manner.decimals, max(recorded, default=manner.decimals))
    return replace(manner, decimals=max(decimals, 2), small_decimals=max(decimals, 2))


def _threshold(value: float, manner: Manner) -> str:
    """Never as a bound, and with a digit more than the values that are held against it."""
    if not 1e-4 <= value <= 1:
        return digits.with_a_power(value, 3) if 0 < value < 1e-4 else digits.fixed(value, 0)
    return Manner(4 if manner.ceiling or manner.floor else 5, 5, has_leading_zero=manner.has_leading_zero).probability(
        value
    )


def estimate_of(row: Row, estimand: Estimand) -> Estimate:
    no_effect = float(directions.is_a_ratio(estimand.measure))
    return Estimate(row.get("estimate"), row.get("lower"), row.get("upper"), row.get("se"), no_effect)


def _with_estimates(rows: list[Row], described: list[Estimand]) -> list[Printed]:
    estimates = [estimate_of(row, estimand) for row, estimand in zip(rows, described, strict=True)]
    tests = []
    for row, estimand, decimals in zip(rows, described, digits.shared_decimals(estimates), strict=True):
        test = Printed(row["id"], measure=estimand.measure or "", confidence=per_cent(estimand.confidence))
        test.estimate, test.lower, test.upper, test.se = (
            digits.fixed(row.get(name), decimals) for name in ("estimate", "lower", "upper", "se")
        )
        test.statistic = digits.evidence(row.get("statistic"))
        test.df, test.n, test.events = (numbers.show(row.get(name)) for name in ("df", "n", "events"))
        tests.append(test)
    return tests


def per_cent(confidence: float | None) -> str:
    if confidence is None:
        return ""
    decimals = next((count for count in range(2, 12) if round(100 * confidence, count - 1) < 100), 12)
    return f"{round(100 * confidence, decimals):.12g}%"


def _add_evidence(test: Printed, row: Row, kinds: Sequence[str], manner: Manner, marks: list[float]) -> None:
    for kind in kinds:
        value, text = row.get(kind), row.get(numbers.text_of(kind))
        if kind == "p":
            test.p = manner.probability(np.nan if value is None else value, marks, text)
        else:
            setattr(test, kind, digits.evidence(value, text))


class Headers(Struct, frozen=True):
    """What a column of estimates and one of intervals can be called, for some tests."""

    measure: str
    """Blank if they have several, or none that is known."""
    confidence: str

    @classmethod
    def of(cls, tests: Sequence[Printed]) -> "Headers":
        measures = {test.measure for test in tests if test.estimate}
        confidences = {test.confidence for test in tests if test.lower or test.upper}
        return cls(measures.pop() if len(measures) == 1 else "", confidences.pop() if len(confidences) == 1 else "")

    @property
    def estimate(self) -> str:
        """A measure in the plan's own words might be taken for any other column, so it follows a word that cannot."""
        if self.measure.lower() in _PLAINLY_MEASURES:
            return self.measure[0].upper() + self.measure[1:]
        return f"Estimate ({self.measure})" if self.measure else "Estimate"

    @property
    def interval(self) -> str:
        return f"{self.confidence} CI".strip()

    def apart(self, test: Printed) -> str:
        """What they leave unsaid of one test."""
        measure = test.measure if test.estimate and not self.measure else ""
        confidence = f"{test.confidence} CI" if test.confidence and test.lower and not self.confidence else ""
        return ", ".join(filter(None, [measure, confidence]))
