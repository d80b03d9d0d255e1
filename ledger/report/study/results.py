"""The full report's tables of results."""

from collections.abc import Iterator

import numpy as np

from ledger.decide import estimands, intervals
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.frames import numbers
from ledger.model.dossier import DECISIONS, NOT_REJECTED, NOT_TESTED, STATES
from ledger.procedures.core import Floats
from ledger.report import digits
from ledger.report.document import Block, DocumentParagraph, DocumentTable, table
from ledger.report.study import plan_text, printed_tests
from ledger.report.study.printed_tests import IN_FULL, LONG, TOP, Headers, Printed

OPPOSITE = "opposite: against the registered direction"
_ALWAYS = ("Id", "Decision")
_HEADERS = {"bf10": "BF10"}


def is_long(outcome: Outcome) -> bool:
    return max(len(outcome.exploratory), *(len(family.span) for family in outcome.families)) > LONG


def _details(test: Printed, headers: Headers) -> dict[str, str]:
    return {
        headers.estimate: test.estimate,
        headers.interval: f"{test.lower} to {test.upper}" if test.has_interval else "",
        "Lower": "" if test.has_interval else test.lower,
        "Upper": "" if test.has_interval else test.upper,
        "SE": "" if test.lower or test.upper else test.se,
        "Given as": headers.apart(test),
        "Events": test.events,
        "n": test.n,
    }


def _evidence(family: FamilyOutcome, test: Printed) -> dict[str, str]:
    """What it is decided by, and beside anything else a p-value, if there is one."""
    shown = {_HEADERS.get(kind, kind): getattr(test, kind) for kind in family.shown_evidence}
    if family.evidence == "statistic":
        return {"Statistic": test.statistic or "missing", "df": test.df, **shown}
    if family.evidence in family.shown_evidence:
        shown[_HEADERS.get(family.evidence, family.evidence)] = getattr(test, family.evidence) or "missing"
    return shown


def top_rows(shown: int, total: int) -> str:
    """Ends a caption."""
    return f": the top {shown} of {total:,}" if shown < total else ""


def family_table(outcome: Outcome, family: FamilyOutcome, local: Floats | None = None) -> DocumentTable:
    indices, method = printed_tests.shown_rows(family), family.family.method
    tests = printed_tests.of_family(outcome, family, indices)
    headers, rows = Headers.of(tests), []
    goes_by_strength = method.shape in ("flat", "tree") and not family.schedule.is_sequential
    is_ranked = family.started and method.criterion and not method.is_joint and goes_by_strength
    for index, test in zip(indices.tolist(), tests, strict=True):
        rows.append(
            {
                "Id": test.id,
                "Label": test.label,
                "Look": test.look,
                **_details(test, headers),
                **_evidence(family, test),
                "Adjusted": test.adjusted,
                "Rank": numbers.show(family.ranks[index], digits=9) if is_ranked else "",
                "Threshold": test.threshold,
                "Local FDR": "" if local is None else IN_FULL.probability(local[index]),
                "Decision": test.decision + (f" ({OPPOSITE})" if test.is_opposite else ""),
            }
        )
    caption = f"Results of family {family.family.id}{top_rows(len(rows), len(family.span))}"
    return table(rows, caption, keep=_ALWAYS, results=True)


def selective_intervals(
    outcome: Outcome, family: FamilyOutcome, selective: intervals.Intervals | None
) -> Iterator[Block]:
    if selective is None:
        return
    indices = printed_tests.shown_rows(family)
    indices = indices[~np.isnan(selective.lower[indices])]
    if not len(indices):
        return
    level, each_at = plan_text.level(family.family.working_level), printed_tests.per_cent(selective.confidence)
    if selective.kind == "simultaneous":
        promise = f"The chance that even one of the intervals below misses its true value is at most {level}."
    else:
        promise = (
            f"Intervals for the discoveries alone miss more often than they say. Of those below, the expected share "
            f"that miss is at most {level}: their false coverage rate. That is proved for independent tests."
        )
    yield DocumentParagraph(f"{promise} Each is made from its standard error, by t or z, as its p-value is.")
    tests = printed_tests.of_family(outcome, family, indices)
    headers, rows = Headers(Headers.of(tests).measure, each_at), []
    estimates = [
        printed_tests.estimate_of(row | {"lower": selective.lower[index], "upper": selective.upper[index]}, estimand)
        for index, row, estimand in zip(
            indices, family.values[indices].to_dicts(), estimands.of(family, indices.tolist()), strict=True
        )
    ]
    for test, estimate, decimals in zip(tests, estimates, digits.shared_decimals(estimates), strict=True):
        value, lower, upper = (
            digits.fixed(part, decimals) for part in (estimate.value, estimate.lower, estimate.upper)
        )
        rows.append(
            {"Id": test.id, headers.estimate: value, headers.interval: f"{lower} to {upper}", "Decision": test.decision}
        )
    whole = int(np.count_nonzero(~np.isnan(selective.lower)))
    caption = f"{selective.kind.capitalize()} intervals of family {family.family.id}{top_rows(len(rows), whole)}"
    yield table(rows, caption, results=True)


def looks_table(outcome: Outcome, family: FamilyOutcome) -> Iterator[DocumentTable]:
    """Every value of every look, whether or not it could decide."""
    looks, indices = family.schedule.shown, printed_tests.shown_rows(family)
    is_all_shown = len(looks) <= family.started
    if is_all_shown or (family.schedule.latest_alone_decides and len(looks) * len(indices) > 2 * LONG):
        return
    frames = {look: outcome.roster.part(outcome.frame(look), family.family.id)[indices].to_dicts() for look in looks}
    shown = [
        (index, look, frames[look][place], family.boundary_faced(index, look))
        for place, index in enumerate(indices.tolist())
        for look in looks
        if _has_a_row(family, index, look, frames[look][place])
    ]
    if not shown or not (family.schedule.is_sequential or len(shown) > len(indices) * family.started):
        return
    members, _, values, boundaries = zip(*shown, strict=True)
    tests = printed_tests.of_rows(
        outcome, family, np.array(members), [*values], [one or np.nan for one in boundaries], IN_FULL
    )
    headers, rows = Headers.of(tests), []
    for test, (index, look, _, boundary) in zip(tests, shown, strict=True):
        deciding = family.value_looks[index]
        stands = look == deciding or (look > deciding and family.rejected[index] and family.has_look(index, look))
        decision = family.state[index] if stands else NOT_REJECTED if boundary else NOT_TESTED
        cells = {"Id": test.id, "Look": str(look), **_details(test, headers), **_evidence(family, test)}
        rows.append(cells | {"Boundary": test.threshold, "Decision": STATES[decision]})
    yield table(rows, f"Every look at family {family.family.id}", keep=_ALWAYS, results=True)


def _has_a_row(family: FamilyOutcome, index: int, look: int, row: printed_tests.Row) -> bool:
    has_a_value = row.get(family.evidence) is not None or row.get(numbers.text_of(family.evidence)) is not None
    return has_a_value or look == family.value_looks[index] or family.boundary_faced(index, look) > 0


def branches_table(family: FamilyOutcome) -> Iterator[DocumentTable]:
    if (branches := family.branches) and len(branches.p):
        chosen = np.arange(len(branches.p)) if len(branches.p) <= LONG else np.sort(np.argsort(branches.p)[:TOP])
        rows = [
            {
                "Id": branches.ids[index],
                "Depth": str(branches.depth[index]),
                "p": IN_FULL.probability(p, text=f"<{numbers.TINY}" if p < numbers.TINY else None),
                "Decision": DECISIONS[family.branch_decisions[index]],
            }
            for index, p in zip(chosen.tolist(), branches.p[chosen].tolist(), strict=True)
        ]
        caption = f"Branches of family {family.family.id}, each with the Simes p-value of its children"
        yield table(rows, caption, results=True)


def exploratory_table(outcome: Outcome) -> Iterator[DocumentTable]:
    tests = printed_tests.exploratory(outcome)
    headers = Headers.of(tests)
    rows = [
        {
            "Id": test.id,
            **_details(test, headers),
            **{_HEADERS.get(kind, kind): getattr(test, kind) for kind in numbers.PRINTED_EVIDENCE},
            "Decision": test.decision,
        }
        for test in tests
    ]
    if rows:
        caption = f"Exploratory results, uncorrected{top_rows(len(rows), len(outcome.exploratory))}"
        yield table(rows, caption, results=True)


def reportable(outcome: Outcome) -> list[FamilyOutcome]:
    return [family for family in outcome.families if len(family.span) and not family.is_pending]


def all_tables(outcome: Outcome) -> list[DocumentTable]:
    return [*(family_table(outcome, family) for family in reportable(outcome)), *exploratory_table(outcome)]
