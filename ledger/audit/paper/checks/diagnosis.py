"""When a table's numbers or decisions are wrong, find the simple cause that fits all of them, if there is one."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ledger.audit.paper.matching.precision import Range
from ledger.audit.paper.matching.ties import Ties
from ledger.decide import engine
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.grammar import count
from ledger.model.claims import WINS, Says
from ledger.model.verdict import Code, Finding
from ledger.procedures import REGISTRY, Procedure, Setup, apply
from ledger.procedures.core import Floats, Ints, at_most

_COMMON_PROCEDURES = ("none", "bh", "holm", "bonferroni", "by", "hochberg", "hommel", "sidak", "holm-sidak")
_COMMON_LEVELS = (0.05, 0.1, 0.2, 0.01)
_ENOUGH_TO_TELL = 8  # rows
_MOST_NAMED = 3  # procedures


class _Cause(Struct, frozen=True):
    code: Code
    text: str


class _Analysis(Struct, frozen=True):
    """What the authors may have done in place of the registered analysis."""

    procedure: Procedure
    subset: Ints | None = None
    """The members that they corrected over, if not the whole family."""


class _ShownFamily(Struct, frozen=True):
    """The ties of one family in one column of a table, or in all of the text."""

    family: FamilyOutcome
    rows: Ints
    members: Ints
    """Each row's position in the family."""


def explain_adjusted_values(ties: Ties, faulty_rows: Ints, finding: Finding) -> Finding:
    """Add the cause that fits wrong adjusted values to their finding, which takes its code."""
    shown = _family_around(ties, faulty_rows[0])
    if shown is None:
        return finding
    cause = _cause_of_adjusted_values(ties, shown)
    if cause is None:
        return finding
    return _with_causes(finding, shown.family, [cause], cause.code)


def explain_decisions(ties: Ties, faulty_rows: Ints, finding: Finding) -> Finding:
    """Add the causes that fit wrong decisions to their finding.

    A few wrong decisions keep their own code, since some level or procedure will nearly always fit them.
    """
    shown = _family_around(ties, faulty_rows[0])
    if shown is None:
        return finding
    causes = list(_causes_of_decisions(ties, shown))
    if not causes:
        return finding
    is_systematic = len(faulty_rows) > 1 and len(shown.rows) >= _ENOUGH_TO_TELL
    code = causes[0].code if is_systematic else finding.code
    return _with_causes(finding, shown.family, causes, code)


def _family_around(ties: Ties, row: int) -> _ShownFamily | None:
    """Return None where there is nothing to recompute, or only one row to go by."""
    family = ties.expected.family_of(int(ties.test[row]))
    if not family or not (family.started and family.is_open and family.evidence in ("p", "e", "w")):
        return None
    if ties.in_table[row]:
        columns = ties.column("column")
        is_beside = (ties.passage == ties.passage[row]) & (columns == columns[row])
    else:
        is_beside = ~ties.in_table
    is_of_another_look = ties.comparison.recorded["other_look"].to_numpy()
    rows = np.flatnonzero(is_beside & ties.is_in(family.span) & ~is_of_another_look)
    if len(rows) < 2:
        return None
    return _ShownFamily(family, rows, ties.test[rows] - family.span.start)


def _cause_of_adjusted_values(ties: Ties, shown: _ShownFamily) -> _Cause | None:
    """Try the simplest first: the family cut, then the procedure swapped, then both."""
    is_given = ties.comparison.given("adjusted")[shown.rows]
    if is_given.sum() < 2:
        return None
    printed = ties.comparison.written("adjusted").take(shown.rows).printed_range(is_probability=True)

    def fits(analysis: _Analysis) -> bool:
        adjusted = _adjusted_values(shown, analysis)
        return bool(printed.overlaps(Range.exactly(adjusted))[is_given].all())

    family = shown.family
    subset = np.unique(shown.members[is_given])
    subset_name = "tests shown"
    if not is_given.all():
        subset_name = "rows that have an adjusted value (as when DESeq2 filters by mean count)"
    for analyses in (_family_cut(family, subset), _procedure_swapped(family), _cut_and_swapped(family, subset)):
        if fitting := list(filter(fits, analyses)):
            return _cause("these adjusted values", fitting, family, subset_name, if_uncorrected="value-mismatch")
    return None


def _causes_of_decisions(ties: Ties, shown: _ShownFamily) -> Iterator[_Cause]:
    """Decisions alone may fit several causes. Only a table states enough of them to tell."""
    says = ties.says[shown.rows]
    is_stated = says != Says.NOTHING
    is_a_win = np.isin(says, WINS)
    if not ties.in_table[shown.rows[0]] or not is_a_win.any() or is_stated.sum() < 2:
        return

    def fits(analysis: _Analysis, level: float) -> bool:
        is_rejected = at_most(_adjusted_values(shown, analysis, level), level)
        return bool((is_rejected == is_a_win)[is_stated].all())

    family = shown.family
    registered = family.family
    for level in _COMMON_LEVELS:
        if level != registered.level and fits(_Analysis(registered.method), level):
            yield _Cause("level-changed", f"these decisions are {registered.method.short} at a level of {level}")
            break
    if ties.comparison.given("adjusted")[shown.rows].any():
        return  # the adjusted values are right, so the procedure and the family are too
    for analyses in (_family_cut(family, np.unique(shown.members)), _procedure_swapped(family)):
        if fitting := [analysis for analysis in analyses if fits(analysis, registered.working_level)]:
            yield _cause("these decisions", fitting, family, "tests shown", if_uncorrected="decision-mismatch")


def _family_cut(family: FamilyOutcome, subset: Ints) -> list[_Analysis]:
    procedure = family.family.method
    can_be_cut = procedure.shape == "flat" and not procedure.takes_draws and not family.ruling.boundaries
    if can_be_cut and len(subset) != family.m:
        return [_Analysis(procedure, subset)]
    return []


def _procedure_swapped(family: FamilyOutcome) -> list[_Analysis]:
    if family.evidence != "p":
        return []
    return [_Analysis(REGISTRY[name]) for name in _COMMON_PROCEDURES if name != family.family.method.name]


def _cut_and_swapped(family: FamilyOutcome, subset: Ints) -> list[_Analysis]:
    if len(subset) == family.m:
        return []
    procedures = [swapped.procedure for swapped in _procedure_swapped(family)]
    # Uncorrected values are the same over any subset, so they cannot show that the family was cut.
    return [_Analysis(procedure, subset) for procedure in procedures if not procedure.is_uncorrected]


def _adjusted_values(shown: _ShownFamily, analysis: _Analysis, level: float | None = None) -> Floats:
    """Return what the analysis gives each row: NaN for a row that it leaves out."""
    family = shown.family
    evidence = numbers.floats(family.values, family.evidence)
    scope = family.inputs.scope if analysis.subset is None else analysis.subset
    values, setup, log10 = engine.scoped(replace(family.inputs, values=[evidence], scope=scope))
    if not len(values):
        return np.full(len(shown.members), np.nan)

    setup = replace(setup, level=level or setup.level)
    if analysis.procedure is not family.family.method:
        setup = Setup(setup.level, setup.evidence)  # the registered weights and options are not the other's
    adjusted = apply(analysis.procedure, values, setup, log10).adjusted
    if scope is None:
        return np.asarray(adjusted[shown.members])
    by_member = np.full(len(evidence), np.nan)
    by_member[scope] = adjusted
    return by_member[shown.members]


def _cause(
    subject: str, fitting: list[_Analysis], family: FamilyOutcome, subset_name: str, *, if_uncorrected: Code
) -> _Cause:
    """The analyses that fit are all of the whole family, or all of one subset."""
    procedures = [analysis.procedure for analysis in fitting[:_MOST_NAMED]]
    text = f"{subject} are {' or '.join(map(_short_name, procedures))}"
    subset = fitting[0].subset
    if subset is not None:
        sizes = f"over the {len(subset):,} {subset_name}, not the {family.m:,} registered"
        return _Cause("family-changed", f"{text} {sizes}")
    if any(procedure.is_uncorrected for procedure in procedures):
        return _Cause(if_uncorrected, text)
    return _Cause("procedure-changed", text)


def _short_name(procedure: Procedure) -> str:
    return "uncorrected" if procedure.is_uncorrected else procedure.short


def _with_causes(finding: Finding, family: FamilyOutcome, causes: list[_Cause], code: Code) -> Finding:
    registered = family.family
    guesses = "; or, since decisions alone cannot tell the two apart, ".join(cause.text for cause in causes)
    analysis = f"{registered.method.short} at {registered.working_level:.10g} over {count(family.m, 'test')}"
    message = f"{finding.message} It may be that {guesses}. Family '{registered.id}' registered {analysis}."
    return finding.model_copy(update={"code": code, "message": message})
