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
from ledger.procedures.core import Ints, at_most, over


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
    plan_family, level = family.family, family.given.setup.level * float(family.ruling.gate.share)
    values, setup, log10 = engine.scoped(family.given)
    scope = np.arange(len(values)) if family.given.scope is None else family.given.scope
    inside = np.flatnonzero(np.isin(scope, members))  # the filtered-out count in the size, and for nothing else
    ranked = registry.as_p(plan_family.method, values, setup, log10)
    robust = plan_family.dependence == "arbitrary"
    p = np.nan_to_num(values, nan=1.0) if family.evidence == "p" else np.minimum(ranked, 1.0)
    true = closed.true_discoveries(p, inside, level, robust)
    consistent = None
    if plan_family.method.subset_price:
        weights = stepwise.mean_one(setup.weights)
        price = len(p) * plan_family.method.subset_price(len(p))
        scaled = (ranked if weights is None else over(ranked, weights))[inside] * price
        consistent = len(inside) == len(members) and bool(at_most(scaled, level * len(members)).all())
    test = "Hommel's robust test" if robust else "Simes tests"
    return Subset(plan_family.id, level, len(members), true, 1 - true / len(members), consistent, test)


def _members(outcome: Outcome, ids: list[str]) -> tuple[FamilyOutcome, Ints]:
    if not ids:
        raise InputError("Name at least one hypothesis.")
    roster = outcome.roster
    positions = lookup.locate(pl.Series(ids), roster.ids)
    if (positions < 0).any():
        unknown = ids[int(np.argmin(positions))]
        raise InputError(f"'{unknown}' is not registered. {did_you_mean(unknown, roster.ids.head(10_000))}")
    families = [outcome.families[index] for index in np.unique(roster.family_at(positions))]
    family, name = families[0], families[0].family.id
    if len(families) > 1:
        raise InputError(
            f"These ids are in both '{name}' and '{families[1].family.id}'. Ask about one family at a time."
        )
    obstacles = {
        "is decided by neither p-values nor e-values": family.evidence not in ("p", "e"),
        "is online, and so never finished": family.family.online,
        "has interim boundaries": family.schedule.is_sequential,
    }
    if obstacle := next((text for text, holds in obstacles.items() if holds), None):
        raise InputError(f"No bound holds for subsets of '{name}', which {obstacle}. Report its own decisions.")
    if not family.ruling.decisions:
        raise InputError(f"'{name}' was not tested: it has no results, or its gate is closed. See `ledger status`.")
    return family, positions - family.span.start
