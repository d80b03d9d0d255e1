"""When a table's numbers or decisions are wrong, the simple cause that fits all of them, if there is one."""

from collections.abc import Iterator
from functools import cached_property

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
from ledger.procedures.core import Bools, Floats, Ints, at_most

_USUAL = ("none", "bh", "holm", "bonferroni", "by", "hochberg", "hommel", "sidak", "holm-sidak")
_USUAL_LEVELS = (0.05, 0.1, 0.2, 0.01)
_ENOUGH_TO_TELL = 8  # rows
DROPPING = "Dropping some discoveries is not cautious: it can raise the false discovery rate among the rest."


class Cause(Struct, frozen=True):
    code: Code
    text: str


class Alternative(Struct, frozen=True):
    procedure: Procedure
    subset: Ints | None = None


def best_of_many(family: FamilyOutcome, claimed: Ints) -> str:
    """A sentence, and a space, for a claim that rests on the smallest p-value alone."""
    p = numbers.floats(family.values, "p")
    if family.evidence != "p" or len(p) < 2 or len(claimed) != 1 or not p[claimed[0]] <= np.fmin.reduce(p) < 1:
        return ""
    chance = -np.expm1(len(p) * np.log1p(-p[claimed[0]]))
    return (
        f"This is the smallest p-value of {len(p):,}: "
        f"with no true effect, and independent tests, one as small would turn up with probability {chance:.3g}. "
    )


def best_of_many_among(ties: Ties, rows: Ints) -> str:
    family = ties.expected.family_of(int(ties.test[rows[0]]))
    tests = np.unique(ties.test[rows])
    return best_of_many(family, tests - family.span.start) if family and tests[-1] in family.span else ""


def of_adjusted(ties: Ties, faulty: Ints, finding: Finding) -> Finding:
    """One fault is one finding: it takes the code of the cause that fits."""
    table = _FamilyInTable.around(ties, faulty)
    causes = list(table.causes_of_adjusted()) if table else []
    return table.retold(finding, causes, causes[0].code) if table and causes else finding


def of_decisions(ties: Ties, faulty: Ints, finding: Finding) -> Finding:
    """A few wrong decisions keep their own code, since some level or procedure will nearly always fit them."""
    finding = finding.model_copy(update={"message": f"{finding.message} {_remark(ties, faulty)}".strip()})
    table = _FamilyInTable.around(ties, faulty)
    causes = list(table.causes_of_decisions()) if table else []
    if not table or not causes:
        return finding
    is_systematic = len(faulty) > 1 and len(table.rows) >= _ENOUGH_TO_TELL
    return table.retold(finding, causes, causes[0].code if is_systematic else finding.code)


def _remark(ties: Ties, faulty: Ints) -> str:
    is_rejected = ties.comparison.rejected[faulty]
    if not is_rejected.any():
        return best_of_many_among(ties, faulty)
    family = ties.expected.family_of(int(ties.test[faulty[0]]))
    is_dropped = is_rejected & ~np.isin(ties.says[faulty], WINS)
    return DROPPING if family and family.family.criterion == "fdr" and is_dropped.any() else ""


class _FamilyInTable(Struct, frozen=True, dict=True):
    ties: Ties
    family: FamilyOutcome
    rows: Ints

    @classmethod
    def around(cls, ties: Ties, faulty: Ints) -> "_FamilyInTable | None":
        family, first = ties.expected.family_of(int(ties.test[faulty[0]])), faulty[0]
        if not family or not (family.started and family.is_open and family.evidence in ("p", "e", "w")):
            return None
        in_table = ties.in_table
        is_beside = (ties.passage == ties.passage[first]) & (ties.column("column") == ties.column("column")[first])
        is_member = (ties.test >= family.span.start) & (ties.test < family.span.stop)
        is_member &= ~ties.comparison.recorded["other_look"].to_numpy()
        rows = np.flatnonzero(is_member & (is_beside if in_table[first] else ~in_table))
        return cls(ties, family, rows) if len(rows) > 1 else None

    @cached_property
    def members(self) -> Ints:
        return np.asarray(self.ties.test[self.rows] - self.family.span.start)

    def retold(self, finding: Finding, causes: list[Cause], code: Code) -> Finding:
        plan = self.family.family
        told = "; or, since decisions alone cannot tell the two apart, ".join(cause.text for cause in causes)
        registered = f"{plan.method.short} at {plan.working_level:.10g} over {count(self.family.m, 'test')}"
        message = f"{finding.message} It may be that {told}. Family '{plan.id}' registered {registered}."
        return finding.model_copy(update={"code": code, "message": message})

    def _adjusted(self, alternative: Alternative, level: float | None = None) -> Floats:
        """Each row's adjusted value under another procedure, or over a subset of the family."""
        family = self.family
        evidence = numbers.floats(family.values, family.evidence)
        scope = family.given.scope if alternative.subset is None else alternative.subset
        values, setup, log10 = engine.scoped(replace(family.given, values=[evidence], scope=scope))
        whole = np.full(len(evidence), np.nan)
        if len(values):
            setup = replace(setup, level=level or setup.level)
            if alternative.procedure is not family.family.method:
                setup = Setup(setup.level, setup.evidence)
            whole[slice(None) if scope is None else scope] = apply(alternative.procedure, values, setup, log10).adjusted
        return whole[self.members]

    def _alternatives(self, subset: Ints) -> Iterator[list[Alternative]]:
        """In kinds: the family cut, the procedure swapped, and both."""
        own = self.family.family.method
        others = [REGISTRY[name] for name in _USUAL if name != own.name and self.family.evidence == "p"]
        is_cut = 0 < len(subset) != self.family.m
        can_be_cut = own.shape == "flat" and not own.takes_draws and not self.family.ruling.boundaries
        yield [Alternative(own, subset)] if is_cut and can_be_cut else []
        yield [Alternative(other) for other in others]
        yield [Alternative(other, subset) for other in others[1:] if is_cut]

    def _cause(self, what: str, fitting: list[Alternative], kept: str, when_uncorrected: Code) -> Cause:
        names = ["uncorrected" if one.procedure.is_uncorrected else one.procedure.short for one in fitting[:3]]
        text = f"{what} are {' or '.join(names)}"
        subset = fitting[0].subset
        if subset is not None:
            return Cause(
                "family-changed", f"{text} over the {len(subset):,} {kept}, not the {self.family.m:,} registered"
            )
        return Cause(when_uncorrected if "uncorrected" in names else "procedure-changed", text)

    def causes_of_adjusted(self) -> Iterator[Cause]:
        printed = self.ties.comparison.written("adjusted").take(self.rows)
        given = self.ties.comparison.given("adjusted")[self.rows]
        shown = printed.printed_range(is_probability=True)
        kept = "tests shown"
        if not given.all():
            kept = "rows that have an adjusted value (as when DESeq2 filters by mean count)"

        def fits(alternative: Alternative) -> bool:
            adjusted = self._adjusted(alternative)
            return bool(shown.overlaps(Range(adjusted, adjusted))[given].all())

        if given.sum() < 2:
            return
        for kind in self._alternatives(np.unique(self.members[given])):
            if fitting := list(filter(fits, kind)):
                yield self._cause("these adjusted values", fitting, kept, "value-mismatch")
                return

    @cached_property
    def _stated(self) -> Bools:
        return np.asarray(self.ties.says[self.rows] != Says.NOTHING)

    @cached_property
    def _claimed(self) -> Bools:
        return np.isin(self.ties.says[self.rows], WINS)

    def _gives_the_decisions(self, alternative: Alternative, level: float) -> bool:
        rejected = at_most(self._adjusted(alternative, level), level)
        return bool((rejected == self._claimed)[self._stated].all())

    def causes_of_decisions(self) -> Iterator[Cause]:
        """Decisions alone may fit several causes. Only a table states enough of them to tell."""
        in_table = self.ties.claims.passages[self.ties.passage[self.rows[0]]].is_table
        if not in_table or not self._claimed.any() or self._stated.sum() < 2:
            return
        plan = self.family.family
        for level in _USUAL_LEVELS:
            if level != plan.level and self._gives_the_decisions(Alternative(plan.method), level):
                yield Cause("level-changed", f"these decisions are {plan.method.short} at a level of {level}")
                break
        if self.ties.comparison.given("adjusted")[self.rows].any():
            return  # the adjusted values are right, so the procedure and the family are too
        for kind in list(self._alternatives(np.unique(self.members)))[:2]:
            if fitting := [one for one in kind if self._gives_the_decisions(one, plan.working_level)]:
                yield self._cause("these decisions", fitting, "tests shown", "decision-mismatch")
