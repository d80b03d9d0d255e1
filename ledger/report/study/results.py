"""The full report's tables of results."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from ledger.decide import estimands
from ledger.decide.family import FamilyOutcome
from ledger.decide.intervals import Intervals
from ledger.decide.outcome import Outcome
from ledger.frames import numbers
from ledger.model.dossier import CONCLUSIONS, DECISIONS, NOT_REJECTED, NOT_TESTED
from ledger.procedures.core import Ints
from ledger.report import digits
from ledger.report.digits import EstimateParts
from ledger.report.document import Block, DocumentParagraph, DocumentTable, table
from ledger.report.study import plan_text, printed_tests
from ledger.report.study.printed_tests import (
    IN_FULL,
    LONGEST_TABLE,
    TOP_ROWS,
    EstimateHeaders,
    PrintedTest,
    RecordedValues,
)
from ledger.report.study.supplements import LocalFdr

OPPOSITE = "opposite: against the registered direction"

_ALWAYS_SHOWN = ("Id", "Decision")
_EVIDENCE_TITLES = {"p": "p", "e": "e", "w": "w", "bf10": "BF10"}


def all_tables(outcome: Outcome) -> list[DocumentTable]:
    of_families = [family_table(outcome, family) for family in reportable(outcome)]
    return [*of_families, *exploratory_table(outcome)]


def reportable(outcome: Outcome) -> list[FamilyOutcome]:
    return [family for family in outcome.families if len(family.span) and not family.is_pending]


def is_long(outcome: Outcome) -> bool:
    """Say whether some table shows only its top rows."""
    sizes = [len(family.span) for family in outcome.families]
    return max(len(outcome.exploratory), *sizes) > LONGEST_TABLE


def family_table(outcome: Outcome, family: FamilyOutcome, local_fdr: LocalFdr | None = None) -> DocumentTable:
    indices = printed_tests.shown_rows(family)
    tests = printed_tests.of_family(outcome, family, indices)
    headers = EstimateHeaders.of(tests)
    is_ranked = _is_ranked(family)
    rows = []
    for index, test in zip(indices.tolist(), tests, strict=True):
        rank = numbers.show(family.ranks[index], digits=9) if is_ranked else ""
        chance_of_a_true_null = IN_FULL.show(local_fdr.by_test[index]) if local_fdr else ""
        decision = f"{test.decision} ({OPPOSITE})" if test.is_opposite else test.decision
        row = {
            "Id": test.id,
            "Label": test.label,
            "Look": test.look,
            **_estimate_cells(test, headers),
            **_evidence_cells(family, test),
            "Adjusted": test.adjusted,
            "Rank": rank,
            "Threshold": test.threshold,
            "Local FDR": chance_of_a_true_null,
            "Decision": decision,
        }
        rows.append(row)
    caption = _with_count(f"Results of family {family.family.id}", len(rows), len(family.span))
    return table(rows, caption, keep=_ALWAYS_SHOWN, has_decisions=True)


def _is_ranked(family: FamilyOutcome) -> bool:
    """Say whether its procedure takes the tests in the order of their strength."""
    method = family.family.method
    if not family.started or not method.criterion or method.is_joint:
        return False
    return method.shape in ("flat", "tree") and not family.schedule.is_sequential


def _estimate_cells(test: PrintedTest, headers: EstimateHeaders) -> dict[str, str]:
    cells = {
        headers.estimate: test.estimate,
        headers.interval: "",
        "Lower": "",
        "Upper": "",
        "SE": "",
        "Given as": headers.unsaid_of(test),
        "Events": test.events,
        "n": test.n,
    }
    if test.has_interval:
        cells[headers.interval] = f"{test.lower} to {test.upper}"
    elif test.lower or test.upper:
        cells["Lower"] = test.lower
        cells["Upper"] = test.upper
    else:
        cells["SE"] = test.se
    return cells


def _evidence_cells(family: FamilyOutcome, test: PrintedTest) -> dict[str, str]:
    """Show what decides a test and, if that is not its p-value, any p-value beside it."""
    cells = {}
    if family.evidence == "statistic":
        cells["Statistic"] = test.statistic or "missing"
        cells["df"] = test.df
    for kind in family.shown_evidence:
        if_blank = "missing" if kind == family.evidence else ""
        cells[_EVIDENCE_TITLES[kind]] = getattr(test, kind) or if_blank
    return cells


def _with_count(caption: str, shown: int, total: int) -> str:
    return f"{caption}: the top {shown} of {total:,}" if shown < total else caption


def selective_intervals(outcome: Outcome, family: FamilyOutcome, intervals: Intervals) -> Iterator[Block]:
    has_interval = ~np.isnan(intervals.lower)
    indices = printed_tests.shown_rows(family)
    indices = indices[has_interval[indices]]
    if not len(indices):
        return
    tests = printed_tests.of_family(outcome, family, indices)
    headers = EstimateHeaders(EstimateHeaders.of(tests).measure, printed_tests.per_cent(intervals.confidence))
    estimates = _selective_estimates(family, intervals, indices)
    rows = []
    for test, estimate, decimals in zip(tests, estimates, digits.shared_decimals(estimates), strict=True):
        row = {
            "Id": test.id,
            headers.estimate: digits.fixed(estimate.value, decimals),
            headers.interval: f"{digits.fixed(estimate.lower, decimals)} to {digits.fixed(estimate.upper, decimals)}",
            "Decision": test.decision,
        }
        rows.append(row)
    subject = f"{intervals.kind.capitalize()} intervals of family {family.family.id}"
    yield DocumentParagraph(_coverage_sentences(family, intervals))
    yield table(rows, _with_count(subject, len(rows), int(has_interval.sum())), has_decisions=True)


def _selective_estimates(family: FamilyOutcome, intervals: Intervals, indices: Ints) -> list[EstimateParts]:
    rows = family.values[indices].to_dicts()
    estimates = []
    for index, row, estimand in zip(indices, rows, estimands.of(family, indices.tolist()), strict=True):
        ends = {"lower": intervals.lower[index], "upper": intervals.upper[index]}
        estimates.append(printed_tests.estimate_parts(row | ends, estimand))
    return estimates


def _coverage_sentences(family: FamilyOutcome, intervals: Intervals) -> str:
    level = plan_text.level(family.family.working_level)
    if intervals.kind == "simultaneous":
        promise = f"The chance that even one of the intervals below misses its true value is at most {level}."
    else:
        promise = (
            f"Intervals for the discoveries alone miss more often than they say. Of those below, the expected share "
            f"that miss is at most {level}: their false coverage rate. That is proved for independent tests."
        )
    return f"{promise} Each is made from its standard error, by t or z, as its p-value is."


class _TestAtLook(Struct, frozen=True):
    index: int
    look: int
    values: RecordedValues
    boundary: float
    """It is 0 if the test faced none."""


def looks_table(outcome: Outcome, family: FamilyOutcome) -> Iterator[DocumentTable]:
    """Show every value of every look, whether or not it could decide; unless the family's table has them all."""
    indices = printed_tests.shown_rows(family)
    look_count = len(family.schedule.shown)
    looks_in_family_table = 1 if family.started else 0
    if look_count <= looks_in_family_table:
        return
    if family.schedule.latest_alone_decides and look_count * len(indices) > 2 * LONGEST_TABLE:
        return
    entries = _tests_at_looks(outcome, family, indices)
    has_more_rows = len(entries) > len(indices) * looks_in_family_table
    if not entries or not (family.schedule.is_sequential or has_more_rows):
        return

    tests = printed_tests.of_rows(
        outcome,
        family,
        indices=np.array([entry.index for entry in entries]),
        rows=[entry.values for entry in entries],
        thresholds=[entry.boundary or np.nan for entry in entries],
        p_format=IN_FULL,
    )
    headers = EstimateHeaders.of(tests)
    rows = []
    for test, entry in zip(tests, entries, strict=True):
        row = {
            "Id": test.id,
            "Look": str(entry.look),
            **_estimate_cells(test, headers),
            **_evidence_cells(family, test),
            "Boundary": test.threshold,
            "Decision": _decision_at_look(family, entry),
        }
        rows.append(row)
    yield table(rows, f"Every look at family {family.family.id}", keep=_ALWAYS_SHOWN, has_decisions=True)


def _tests_at_looks(outcome: Outcome, family: FamilyOutcome, indices: Ints) -> list[_TestAtLook]:
    """List each test at each look where it has a value, is decided, or faces a boundary."""
    rows_by_look = {}
    for look in family.schedule.shown:
        rows_by_look[look] = outcome.roster.part(outcome.frame(look), family.family.id)[indices].to_dicts()
    written = numbers.text_of(family.evidence)
    entries = []
    for position, index in enumerate(indices.tolist()):
        for look, rows in rows_by_look.items():
            values = rows[position]
            has_a_value = values.get(family.evidence) is not None or values.get(written) is not None
            boundary = family.boundary_faced(index, look)
            if has_a_value or look == family.value_looks[index] or boundary > 0:
                entries.append(_TestAtLook(index, look, values, boundary))
    return entries


def _decision_at_look(family: FamilyOutcome, entry: _TestAtLook) -> str:
    deciding_look = family.value_looks[entry.index]
    was_rejected_earlier = entry.look > deciding_look and family.rejected[entry.index]
    if entry.look == deciding_look or (was_rejected_earlier and family.has_look(entry.index, entry.look)):
        conclusion: int = family.conclusion[entry.index]
    elif entry.boundary:
        conclusion = NOT_REJECTED
    else:
        conclusion = NOT_TESTED
    return CONCLUSIONS[conclusion]


def branches_table(family: FamilyOutcome) -> Iterator[DocumentTable]:
    branches = family.branches
    if not branches or not len(branches.p):
        return
    indices = np.arange(len(branches.p))
    if len(indices) > LONGEST_TABLE:
        indices = np.sort(np.argsort(branches.p)[:TOP_ROWS])
    rows = []
    for index, p in zip(indices.tolist(), branches.p[indices].tolist(), strict=True):
        written = f"<{numbers.TINY}" if p < numbers.TINY else None
        row = {
            "Id": branches.ids[index],
            "Depth": str(branches.depth[index]),
            "p": IN_FULL.show(p, written=written),
            "Decision": DECISIONS[family.branch_decisions[index]],
        }
        rows.append(row)
    caption = f"Branches of family {family.family.id}, each with the Simes p-value of its children"
    yield table(rows, caption, has_decisions=True)


def exploratory_table(outcome: Outcome) -> Iterator[DocumentTable]:
    tests = printed_tests.exploratory(outcome)
    if not tests:
        return
    headers = EstimateHeaders.of(tests)
    rows = []
    for test in tests:
        evidence = {title: getattr(test, kind) for kind, title in _EVIDENCE_TITLES.items()}
        rows.append({"Id": test.id, **_estimate_cells(test, headers), **evidence, "Decision": test.decision})
    caption = _with_count("Exploratory results, uncorrected", len(rows), len(outcome.exploratory))
    yield table(rows, caption, has_decisions=True)
