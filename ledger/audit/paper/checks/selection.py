"""Sentences that tell an author what harm is done by reporting only some results."""

import numpy as np

from ledger.audit.paper.matching.ties import Ties
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.procedures.core import Ints

DROPPED_DISCOVERIES = "Dropping some discoveries is not cautious: it can raise the false discovery rate among the rest."


def best_of_many(family: FamilyOutcome, members: Ints) -> str:
    """If the only member claimed has the family's smallest p-value, say how likely that is by chance; else ""."""
    p = numbers.floats(family.values, "p")
    if family.evidence != "p" or len(p) < 2 or len(members) != 1:
        return ""
    claimed_p = p[members[0]]
    if not claimed_p <= np.fmin.reduce(p) < 1:
        return ""
    chance = -np.expm1(len(p) * np.log1p(-claimed_p))  # 1 - (1 - p)^m, which stays exact for a tiny p
    return (
        f"This is the smallest p-value of {len(p):,}: "
        f"with no true effect, and independent tests, one as small would turn up with probability {chance:.3g}."
    )


def best_of_many_among(ties: Ties, rows: Ints) -> str:
    """Do as `best_of_many`, for some ties of one family."""
    family = ties.expected.family_of(int(ties.test[rows[0]]))
    tests = np.unique(ties.test[rows])
    if not family or tests[-1] not in family.span:
        return ""
    return best_of_many(family, tests - family.span.start)
