"""What may honestly be said of some hypotheses picked after the fact."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.decide import engine
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.errors import InputError, did_you_mean
from ledger.frames import lookup
from ledger.procedures import closed, registry, stepwise
from ledger.procedures.core import Ints, at_most, divide


class Subset(Struct, frozen=True):
    family: str
    level: float
    size: int
    true_discoveries: int
    """At least this many are real, with confidence 1 - level for all subsets at once."""
    fdp_bound: float
    self_consistent: bool | None
    """For by and e-bh: whether reporting just this subset keeps the FDR guarantee."""
    local_test: str


def subset(outcome: Outcome, ids: Sequence[str]) -> Subset:
    family, members = _members(outcome, list(dict.fromkeys(ids)))
    procedure = family.family.method
    level = family.inputs.setup.level * float(family.ruling.gate.share)
    values, setup, log10 = engine.scoped(family.inputs)
    scope = np.arange(len(values)) if family.inputs.scope is None else family.inputs.scope
    inside = np.flatnonzero(np.isin(scope, members))  # the filtered-out count in the size, and for nothing else
    as_p = registry.as_p(procedure, values, setup, log10)
    p = np.nan_to_num(values, nan=1.0) if family.evidence == "p" else np.minimum(as_p, 1.0)
    is_robust = family.family.dependence == "arbitrary"
    true_discoveries = closed.true_discoveries(p, inside, level, is_robust)

    is_self_consistent = None
    if procedure.subset_price:  # each member must pass at the threshold for a list of just this size
        weights = stepwise.mean_one(setup.weights)
        weighted = as_p if weights is None else divide(as_p, weights)
        price = len(p) * procedure.subset_price(len(p))
        all_pass = at_most(weighted[inside] * price, level * len(members)).all()
        is_self_consistent = len(inside) == len(members) and bool(all_pass)
    return Subset(
        family=family.family.id,
        level=level,
        size=len(members),
        true_discoveries=true_discoveries,
        fdp_bound=1 - true_discoveries / len(members),
        self_consistent=is_self_consistent,
        local_test="Hommel's robust test" if is_robust else "Simes tests",
    )


def _members(outcome: Outcome, ids: list[str]) -> tuple[FamilyOutcome, Ints]:
    if not ids:
        raise InputError("Name at least one hypothesis.")
    roster = outcome.roster
    positions = lookup.locate(pl.Series(ids), roster.ids)
    if (positions < 0).any():
        unknown = ids[int(np.argmin(positions))]
        raise InputError(f"'{unknown}' is not registered. {did_you_mean(unknown, roster.ids.head(10_000))}")
    families = [outcome.families[index] for index in np.unique(roster.family_at(positions))]
    family = families[0]
    name = family.family.id
    if len(families) > 1:
        raise InputError(
            f"These ids are in both '{name}' and '{families[1].family.id}'. Ask about one family at a time."
        )
    if obstacle := _obstacle(family):
        raise InputError(f"No bound holds for subsets of '{name}', which {obstacle}. Report its own decisions.")
    if not family.ruling.decisions:
        raise InputError(f"'{name}' was not tested: it has no results, or its gate is closed. See `ledger status`.")
    return family, positions - family.span.start


def _obstacle(family: FamilyOutcome) -> str | None:
    if family.evidence not in ("p", "e"):
        return "is decided by neither p-values nor e-values"
    if family.family.online:
        return "is online, and so never finished"
    if family.schedule.is_sequential:
        return "has interim boundaries"
    return None
