"""The decisions of a whole plan: gates, filters and looks. A study and its simulation both come here."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import directions, gates
from ledger.decide.roster import Roster
from ledger.decide.schedules import Schedule
from ledger.model.plan import Family, Plan
from ledger.procedures import Decisions, Setup, apply
from ledger.procedures.core import Bools, Floats, Ints, passes

NEVER = 10**6
"""As the number of a look."""


class Given(Struct, frozen=True):
    """One family's values, with hypotheses along the last axis and NaN where one is missing."""

    values: Sequence[Floats]
    """One array for each look that can decide, and one if there is none yet."""
    setup: Setup
    schedule: Schedule
    scope: Ints | None = None
    """The hypotheses that the procedure sees, where a filter or an online queue leaves some out."""
    log10: Floats | None = None
    opposite: Sequence[Bools] | None = None
    """Like `values`: where the estimate goes against its direction, so that a rejection would pass nothing on."""


class Gate(Struct, frozen=True):
    opens: Ints
    """The first look at which it is open: 0 if it is so from the start."""
    share: Floats
    """Of the family's own level: less than 1 only below a parallel gate."""


class Ruling(Struct, frozen=True):
    rejected: Bools
    gate: Gate
    passing: Bools
    """The rejections that are not opposite."""
    decisions: Decisions | None = None
    """Over the scope. There are none with interim looks, a closed gate or an empty scope."""
    crossed: Ints | None = None
    """With interim looks, the one at which each hypothesis was rejected, or NEVER."""
    boundaries: list[Floats] = []
    """With interim looks, the p-value that each hypothesis needed at each; 0 where it had no share."""
    steps: Ints | None = None
    """With interim looks, a number that rises in the order of rejection."""


def setup_of(plan: Plan, family: Family, roster: Roster, key: int = 0) -> Setup:
    ids = roster.part(roster.frame, family.id)["id"]
    setup = Setup(family.working_level, plan.evidence(family), family.dependence, family.options)
    setup = replace(setup, weights=roster.weights[family.id], ids=ids, key=key)
    if family.method.takes_transitions:
        transitions = [[(one.passes or {}).get(other.id, 0.0) for other in family.listed] for one in family.listed]
        setup = replace(setup, transitions=np.array(transitions))
    if family.listed and setup.evidence == "statistic":
        setup = replace(
            setup, signs=np.array([directions.SIGNS[each.direction or "greater"] for each in family.listed])
        )
    return setup


def decide(plan: Plan, given: Mapping[str, Given]) -> dict[str, Ruling]:
    """Of the families that are given, which must include those that gate them."""
    rulings: dict[str, Ruling] = {}
    by_id = {family.id: family for family in plan.families if family.id in given}
    for family in gates.in_order(by_id.values()):
        gate = Gate(np.array(0), np.array(1.0))
        if family.after:
            is_within_a_stage = plan.stage_of(family.after) is plan.stage_of(family.id)
            gate = _gate(family, by_id[family.after], rulings[family.after], is_within_a_stage)
        decide_family = _over_looks if given[family.id].schedule.is_sequential else _once
        rulings[family.id] = decide_family(family, given[family.id], gate)
    return rulings


def _gate(family: Family, parent: Family, ruling: Ruling, is_within_a_stage: bool) -> Gate:
    """Across stages, a gate reads the parent's final decisions."""
    share = ruling.gate.share * left_by(parent, family, ruling.passing.sum(axis=-1), ruling.passing.shape[-1])
    since = ruling.gate.opens if ruling.crossed is None else ruling.crossed.max(axis=-1)
    return Gate(np.where(share > 0, since if is_within_a_stage else 0, NEVER), share)


def left_by(parent: Family, family: Family, rejections: Ints, m: int) -> Floats:
    """The share of its level that a family may use, once its parent has rejected so many of m."""
    in_part = (1 - parent.options["truncation"]) * rejections / m if family.gate else 0.0
    return np.where(rejections == m, 1.0, in_part)


def scoped(given: Given) -> tuple[Floats, Setup, Floats | None]:
    """The last look's values, their setup and their logs, for the hypotheses in scope."""
    setup, scope = given.setup, given.scope
    if scope is None:
        return given.values[-1], setup, given.log10
    weights, covariate, log10 = (
        None if each is None else each[scope] for each in (setup.weights, setup.covariate, given.log10)
    )
    columns = {name: column[scope] for name, column in setup.columns.items()}
    setup = replace(setup, weights=weights, covariate=covariate, ids=setup.ids.gather(scope), columns=columns)
    return given.values[-1][..., scope], setup, log10


def _once(family: Family, given: Given, gate: Gate) -> Ruling:
    values, setup, log10 = scoped(given)
    rejected = np.zeros(given.values[-1].shape, bool)
    opposite = given.opposite[-1] if given.opposite else None
    members = slice(None) if given.scope is None else given.scope
    decisions = None
    for share in np.unique(gate.share[gate.share > 0]).tolist() if values.size else []:  # a study has one at most
        at_its_share = replace(setup, level=setup.level * share)
        decisions = apply(family.method, values, at_its_share, log10)
        if opposite is not None and family.method.shape == "ordered":
            decisions = _passing_nothing_on(opposite, decisions, family, values, at_its_share)
        has_that_share = (gate.share == share)[..., None]
        rejected[..., members] |= decisions.rejected if has_that_share.all() else decisions.rejected & has_that_share
    return Ruling(rejected, gate, rejected if opposite is None else rejected & ~opposite, decisions)


def _passing_nothing_on(opposite: Bools, usual: Decisions, family: Family, p: Floats, setup: Setup) -> Decisions:
    """In a sequence or graph, the others fare as if the opposite ones were not rejected. Adjusted values stay."""
    assert family.method.shares
    others = apply(family.method, np.where(opposite, 1.0, p), setup)
    levels = family.method.shares(others.rejected, setup) * setup.level
    return Decisions(
        setup.level,
        lambda: usual.adjusted,
        rejected=lambda: others.rejected | (opposite & passes(p, levels)),
        thresholds=others.thresholds,
        tested=others.tested,
        order=others.order,
    )


def _over_looks(family: Family, given: Given, gate: Gate) -> Ruling:
    """Maurer and Bretz 2013: each hypothesis faces its own boundary, recomputed at its current share."""
    assert family.method.shares
    shape, schedule = given.values[-1].shape, given.schedule
    crossed = np.full(shape, NEVER).reshape(-1, shape[-1])  # a row for each simulated study
    is_opposite, steps = np.zeros(crossed.shape, bool), np.zeros(crossed.shape, np.int64)
    whole_level = np.broadcast_to(given.setup.level * gate.share, len(crossed))[:, None]
    boundaries = []
    for index, number in enumerate(schedule.deciding):
        p = np.nan_to_num(latest(given.values, schedule, index), nan=1.0).reshape(crossed.shape)
        goes_against = latest(given.opposite, schedule, index).reshape(crossed.shape) if given.opposite else None
        faced = np.zeros(crossed.shape)
        moving = np.flatnonzero(np.broadcast_to(gate.opens <= number, len(crossed)))
        while len(moving):  # each round of rejections passes levels on, which may allow another
            waiting = crossed[moving] == NEVER
            giving = ~waiting & ~is_opposite[moving] if family.method.shape == "ordered" else ~waiting
            levels = family.method.shares(giving, given.setup) * whole_level[moving] * waiting
            if len(shape) > 1:  # a simulation shows no boundaries, so it needs only those that may be crossed
                levels = levels.round(15) * passes(p[moving], levels)
            needed = _boundaries(levels, schedule, index)
            new = passes(p[moving], needed)
            faced[moving] = np.where(waiting, needed, faced[moving])
            crossed[moving] = np.where(new, number, crossed[moving])
            if goes_against is not None:
                is_opposite[moving] |= new & goes_against[moving]
            steps[moving] += waiting & ~new
            moving = moving[new.any(axis=1)]
        boundaries.append(faced.reshape(shape))
    rejected = (crossed < NEVER).reshape(shape)
    passing = rejected & ~is_opposite.reshape(shape)
    return Ruling(rejected, gate, passing, None, crossed.reshape(shape), boundaries, steps.reshape(shape))


def latest(by_look: Sequence[np.ndarray], schedule: Schedule, index: int) -> np.ndarray:
    """A look's array, in which a hypothesis that has no look there keeps what it had at its last."""
    kept = by_look[index]
    for track in schedule.tracks:
        if (own := track.latest(index)) not in (None, index):
            kept = np.where(track.members, by_look[own or 0], kept)
    return kept


def _boundaries(levels: Floats, schedule: Schedule, index: int) -> Floats:
    needed = np.zeros(levels.shape)
    for track in schedule.tracks:
        cells = track.members & (levels > 0)
        distinct = np.unique(levels[cells])
        nominal = np.array([track.boundary(level, index) for level in distinct.tolist()])
        needed[cells] = nominal[np.searchsorted(distinct, levels[cells])]
    return needed


def starting_shares(plan: Plan, family: Family, roster: Roster) -> Floats:
    """Each hypothesis's share of the level before any is rejected."""
    assert family.method.shares
    return family.method.shares(np.zeros(len(roster.spans[family.id]), bool), setup_of(plan, family, roster))
