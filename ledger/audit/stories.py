"""When a table's numbers are wrong, the simple story that fits all of them, if there is one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ledger.audit import printed
from ledger.audit.rows import claims_rejection
from ledger.decide import engine
from ledger.decide.family import FamilyOutcome
from ledger.model import numbers
from ledger.model.verdict import Code, Finding
from ledger.procedures import REGISTRY, Procedure, Setup, apply
from ledger.procedures.core import Floats, Ints, at_most
from ledger.prose import count

_USUAL = ("none", "bh", "holm", "bonferroni", "by", "hochberg", "hommel", "sidak", "holm-sidak")
_OR = "or, since decisions alone cannot tell the two apart, "
DROPPING = "Dropping some discoveries is not cautious: it can raise the false discovery rate among the rest."


def best_of_many(each: FamilyOutcome, claimed: Ints) -> str:
    """For a claim that rests on the smallest p-value alone."""
    p = numbers.floats(each.values, "p")
    if each.evidence != "p" or len(p) < 2 or len(claimed) != 1 or not p[claimed[0]] <= np.fmin.reduce(p) < 1:
        return ""
    chance = -np.expm1(len(p) * np.log1p(-p[claimed[0]]))
    return (
        f" This is the smallest p-value of {len(p):,}: "
        f"the best of as many independent true nulls does as well with probability {chance:.3g}."
    )


@dataclass(frozen=True)
class Stories:
    """About one family's rows in one table."""

    place: str
    each: FamilyOutcome
    rows: pl.DataFrame

    @cached_property
    def members(self) -> Ints:
        return np.asarray(self.rows["position"].to_numpy() - self.each.span.start)

    @cached_property
    def values(self) -> Floats:
        return numbers.floats(self.each.values, self.each.evidence)

    def _finding(self, code: Code, story: str) -> Finding:
        family = self.each.family
        return Finding(
            code=code,
            family=family.id,
            message=f"{self.place}: {story}. Family '{family.id}' registered {family.method.short} at "
            f"{family.level:.10g} "
            f"over {count(self.each.m, 'test')}; report that, "
            "and label any other analysis exploratory.",
        )

    def _adjusted(self, procedure: Procedure, subset: Ints | None, level: float | None = None) -> Floats:
        """Each row's adjusted value under another procedure, or over a subset of the family."""
        given = replace(
            self.each.given, values=[self.values], scope=self.each.given.scope if subset is None else subset
        )
        values, setup, log10 = engine.scoped(given)
        whole = np.full(len(self.values), np.nan)
        if len(values):
            own = replace(setup, level=level or setup.level)
            plain = Setup(own.level, own.evidence)
            whole[slice(None) if given.scope is None else given.scope] = apply(
                procedure, values, own if procedure is self.each.family.method else plain, log10
            ).adjusted
        return whole[self.members]

    def _candidates(self, subset: Ints) -> Iterator[list[tuple[Procedure, Ints | None]]]:
        """In kinds: the family cut, the procedure swapped, and both."""
        own = self.each.family.method
        others = [REGISTRY[name] for name in _USUAL if name != own.name and self.each.evidence == "p"]
        cut = 0 < len(subset) != self.each.m
        yield [(own, subset)] if cut and own.shape == "flat" and not self.each.ruling.boundaries else []
        yield [(other, None) for other in others]
        yield [(other, subset) for other in others[1:] if cut]

    def _tell(self, what: str, fitting: list[tuple[Procedure, Ints | None]], kept: str) -> Iterator[Finding]:
        procedure, subset = fitting[0]
        story = f"{what} are " + " or ".join(
            "uncorrected" if each.name == "none" else each.short for each, _ in fitting[:3]
        )
        if subset is not None:
            story += f" over the {len(subset):,} {kept}, not the {self.each.m:,} registered"
            yield self._finding("family-changed", story)
        if procedure is not self.each.family.method:
            yield self._finding("procedure-changed", story)

    def of_adjusted(self) -> Iterator[Finding]:
        given = self.rows["adjusted"].is_not_null().to_numpy()
        subset = np.unique(self.members[given])
        kept = (
            "tests shown" if given.all() else "rows that have an adjusted value (as when DESeq2 filters by mean count)"
        )

        def fits(procedure: Procedure, subset: Ints | None) -> bool:
            true = pl.Series(self._adjusted(procedure, subset), nan_to_null=True)
            return printed.disagree(self.rows.with_columns(other=true), "adjusted", pl.col("other")).is_empty()

        for kind in self._candidates(subset):
            if fitting := [candidate for candidate in kind if fits(*candidate)]:
                yield from self._tell("these adjusted values", fitting, kept)
                return

    def of_decisions(self) -> Iterator[Finding]:
        """Decisions alone may fit several stories, and then each is told."""
        claims = self.rows.select(claims_rejection(self.rows), "position").to_series()
        stated, claimed = claims.is_not_null().to_numpy(), claims.fill_null(False).to_numpy()
        family, level = self.each.family, self.each.family.level
        if not claimed.any():
            return

        def fits(adjusted: Floats, level: float) -> bool:
            return bool((at_most(adjusted, level) == claimed)[stated].all())

        adjusted, lead = self.each.adjusted[self.members], ""
        needed = float(adjusted[claimed].max())
        if 0 < needed < 1 and not fits(adjusted, level) and fits(self._adjusted(family.method, None, needed), needed):
            under = np.fmin.reduce(adjusted[stated & ~claimed], initial=1.0)
            band = f"{needed:.3g} or more" if needed > level else f"less than {under:.3g}"
            yield self._finding("level-changed", f"these decisions are {family.method.short} at a level of {band}")
            lead = _OR
        if "adjusted" in self.rows and self.rows["adjusted"].count():
            return  # the adjusted values are right, so the procedure and the family are too
        for kind in list(self._candidates(np.unique(self.members)))[:2]:
            if fitting := [candidate for candidate in kind if fits(self._adjusted(*candidate), level)]:
                yield from self._tell(f"{lead}these decisions", fitting, "tests shown")
                lead = _OR
