"""The decisions of a whole plan: gates, filters and looks. A study and its simulation both come here."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ledger.model import rules
from ledger.model.plan import Family, GroupSequential, Plan
from ledger.model.roster import Roster
from ledger.procedures import Decisions, Setup, apply
from ledger.procedures.boundaries import Spending, nominal_levels
from ledger.procedures.core import Bools, Floats, Ints, passes


class Look(Struct, frozen=True):
    number: int
    n: float


class Given(Struct, frozen=True):
    """One family's values, with hypotheses along the last axis and NaN where one is missing."""

    values: Sequence[Floats]
    """One array for each group-sequential look; otherwise just one."""
    setup: Setup
    scope: Ints | None = None
    """The hypotheses that the procedure sees, where a filter or an online queue leaves some out."""
    log10: Floats | None = None


class Ruling(Struct, frozen=True):
    rejected: Bools
    opens: Ints
    """The index of the first look at which the family's gate is open; past the last if it never is."""
    decisions: Decisions | None = None
    """Over the scope. There are none with group-sequential looks, or an empty scope."""
    crossed: Ints | None = None
    """With looks, the index of the one at which each hypothesis was rejected; past the last if none."""
    boundaries: list[Floats] = []
    """With looks, the p-value that each hypothesis needed at each; 0 where it had no share."""
    steps: Ints | None = None
    """With looks, a number that rises in the order of rejection."""


def setup_of(plan: Plan, family: Family, roster: Roster, key: int = 0) -> Setup:
    transitions = None
    if family.procedure == "graph":
        transitions = np.array([[(a.passes or {}).get(b.id, 0.0) for b in family.listed] for a in family.listed])
    ids = roster.part(roster.frame, family.id)["id"]
    weights = roster.weights[family.id]
    return Setup(
        family.level,
        plan.evidence(family),
        family.dependence,
        family.options,
        weights,
        transitions,
        None,
        ids,
        key,
    )


def decide(plan: Plan, given: Mapping[str, Given], looks: Sequence[Look] = ()) -> dict[str, Ruling]:
    rulings: dict[str, Ruling] = {}
    for family in rules.gate_order(plan):
        opens = np.array(0) if family.after is None else _all_rejected_at(rulings[family.after])
        if isinstance(plan.stopping, GroupSequential):
            rulings[family.id] = _over_looks(family, plan.stopping, given[family.id], opens, looks)
        else:
            rulings[family.id] = _once(family, given[family.id], opens)
    return rulings


def _all_rejected_at(parent: Ruling) -> Ints:
    if parent.crossed is not None:
        return np.asarray(parent.crossed.max(axis=-1))
    return np.asarray(~parent.rejected.all(axis=-1), np.int64)


def scoped(given: Given) -> tuple[Floats, Setup, Floats | None]:
    """The last look's values, their setup and their logs, for the hypotheses in scope."""
    setup, scope = given.setup, given.scope
    if scope is None:
        return given.values[-1], setup, given.log10
    weights, covariate, log10 = (
        None if each is None else each[scope] for each in (setup.weights, setup.covariate, given.log10)
    )
    return (
        given.values[-1][..., scope],
        replace(setup, weights=weights, covariate=covariate, ids=setup.ids.gather(scope)),
        log10,
    )


def _once(family: Family, given: Given, opens: Ints) -> Ruling:
    values, setup, log10 = scoped(given)
    rejected = np.zeros(given.values[-1].shape, bool)
    if not values.size or opens.all():
        return Ruling(rejected, opens)
    decisions = apply(family.method, values, setup, log10)
    rejected[..., slice(None) if given.scope is None else given.scope] = decisions.rejected
    rejected[opens > 0] = False
    return Ruling(rejected, opens, decisions)


def spendings(family: Family, rule: GroupSequential) -> dict[Spending, Bools]:
    """Which hypotheses spend their share in which way."""
    own = [Spending(each.spending, rule.sides, each.gamma) if each.spending else None for each in family.listed]
    usual = Spending(rule.spending, rule.sides, rule.gamma)
    if not any(own):
        return {usual: np.array(True)}
    return {
        way: np.array([(each or usual) == way for each in own]) for way in dict.fromkeys(each or usual for each in own)
    }


def boundary(spending: Spending, level: float, rule: GroupSequential, looks: Sequence[Look]) -> float:
    """The p-value that crosses at the last of `looks`."""
    fractions = tuple(look.n / rule.looks[-1] for look in looks)
    return nominal_levels(spending, level, fractions, looks[-1].number == len(rule.looks))[-1]


def _over_looks(family: Family, rule: GroupSequential, given: Given, opens: Ints, looks: Sequence[Look]) -> Ruling:
    """Maurer and Bretz 2013: each hypothesis faces its own boundary, recomputed at its current share."""
    assert family.method.shares
    shape, ways = given.values[-1].shape, spendings(family, rule)
    crossed = np.full(shape, len(looks)).reshape(-1, shape[-1])
    boundaries, steps = [], np.zeros(crossed.shape, np.int64)
    for index in range(len(looks)):
        p = np.nan_to_num(given.values[index], nan=1.0).reshape(crossed.shape)
        faced = np.zeros(crossed.shape)
        moving = np.flatnonzero(np.broadcast_to(opens <= index, len(crossed)))
        while len(moving):
            waiting = crossed[moving] > index
            levels = family.method.shares(~waiting, given.setup) * family.level * waiting
            if len(shape) > 1:  # a simulation shows no boundaries, so it needs only those that may be crossed
                levels = levels.round(15) * passes(p[moving], levels)
            needed = np.zeros(levels.shape)
            for spending, members in ways.items():
                cells = members & (levels > 0)
                distinct = np.unique(levels[cells])
                nominal = np.array([boundary(spending, level, rule, looks[: index + 1]) for level in distinct.tolist()])
                needed[cells] = nominal[np.searchsorted(distinct, levels[cells])]
            new = passes(p[moving], needed)
            faced[moving] = np.where(waiting, needed, faced[moving])
            crossed[moving] = np.where(new, index, crossed[moving])
            steps[moving] += waiting & ~new
            moving = moving[new.any(axis=1)]
        boundaries.append(faced.reshape(shape))
    at = crossed.reshape(shape)
    return Ruling(at < len(looks), opens, crossed=at, boundaries=boundaries, steps=steps.reshape(shape))


def starting_shares(plan: Plan, family: Family, roster: Roster) -> Floats:
    """Each hypothesis's share of the level before any is rejected."""
    assert family.method.shares
    return family.method.shares(np.zeros(len(roster.spans[family.id]), bool), setup_of(plan, family, roster))
