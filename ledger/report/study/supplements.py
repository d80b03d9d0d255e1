"""What a report adds to a family's decisions: intervals that allow for the selection, and local FDRs.

Both are slow for a long family, so all the files of one report share them.
"""

from functools import cached_property

import numpy as np
from msgspec import Struct

from ledger.decide import intervals
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.frames import numbers
from ledger.procedures import adaptive
from ledger.procedures.core import Floats

_FEWEST_P_VALUES = 200  # from which the share of true nulls can be estimated


class LocalFdr(Struct, frozen=True):
    null_share: float
    """The estimated share of true nulls."""
    by_test: Floats
    """NaN for a test that has no p-value, or that the filter left out."""


class Supplement(Struct, frozen=True, dict=True):
    """Each part is computed when it is first asked for."""

    family: FamilyOutcome

    @cached_property
    def selective_intervals(self) -> intervals.Intervals | None:
        return intervals.of(self.family)

    @cached_property
    def local_fdr(self) -> LocalFdr | None:
        """Only a large family of p-values has local false discovery rates."""
        family = self.family
        if family.evidence != "p" or family.ruling.boundaries:
            return None
        p = numbers.floats(family.values, "p")
        is_known = ~np.isnan(p)
        if family.family.filter is not None:
            is_known &= family.tested
        known_count = np.count_nonzero(is_known)
        if known_count < _FEWEST_P_VALUES:
            return None

        true_discoveries = 0.0
        if family.family.criterion in ("fwer", "fdr"):
            true_discoveries = (1 - family.family.working_level) * family.rejected.sum()
        null_share, of_known = adaptive.local_fdr(p[is_known], most_nulls=1 - true_discoveries / known_count)
        by_test = np.full(len(p), np.nan)
        by_test[is_known] = of_known
        return LocalFdr(null_share, by_test)


Supplements = dict[str, Supplement]
"""By the id of the family."""


def supplements_of(outcome: Outcome) -> Supplements:
    return {family.family.id: Supplement(family) for family in outcome.families}
