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
"""The number of a look that never comes."""

_LEVEL_DECIMALS = 15  # simulated levels that agree this far differ only by rounding, and share one boundary


class FamilyValues(Struct, frozen=True):
    """One family's values, with hypotheses along the last axis and NaN where one is missing.

    In a simulation, each array has a row for each study.
    """

    values: Sequence[Floats]
    """There is one array for each look that can decide, and one if there is no such look yet."""
    setup: Setup
    schedule: Schedule
    scope: Ints | None = None
    """The hypotheses that the procedure sees, where a filter or an online queue leaves some out."""
    log10: Floats | None = None
    """The logarithms of the last look's values, where they are beyond a float."""
    opposite: Sequence[Bools] | None = None
    """Marks, at each look, the estimates that go against their direction. Rejecting those passes nothing on."""


class GateOpening(Struct, frozen=True):
    """When and how far a family's gate opens. One that has no gate is wholly open from the start."""

    opens: Ints
    """The first look at which it is open: 0 if it is so from the start, and NEVER if it stays closed."""
    share: Floats
    """The share of its own level that the family may use. Only a parallel gate opens in part."""


class Ruling(Struct, frozen=True):
    """What was decided of one family."""

    rejected: Bools
    gate: GateOpening
    passing: Bools
    """The rejections that are not opposite."""
    decisions: Decisions | None = None
    """The procedure's answers, over the scope. There are none with interim looks, a closed gate or an empty scope."""
    crossed: Ints | None = None
    """With interim looks, the one at which each hypothesis was rejected, or NEVER."""
    boundaries: list[Floats] = []
    """With interim looks, the p-value that each hypothesis needed at each; 0 where it had no share."""
    steps: Ints | None = None
    """With interim looks, how many rounds of testing each hypothesis outlasted. That orders the rejections."""


def decide(plan: Plan, inputs: Mapping[str, FamilyValues]) -> dict[str, Ruling]:
    """Decide the families that are given, which must include those that gate them."""
    families = {family.id: family for family in plan.families if family.id in inputs}
    rulings: dict[str, Ruling] = {}
    for family in gates.in_order(families.values()):
        if family.after:
            gate = _opening(plan, family, families[family.after], rulings[family.after])
        else:
            gate = GateOpening(opens=np.array(0), share=np.array(1.0))
        if inputs[family.id].schedule.is_sequential:
            rulings[family.id] = _decide_over_looks(family, inputs[family.id], gate)
        else:
            rulings[family.id] = _decide_once(family, inputs[family.id], gate)
    return rulings


def _opening(plan: Plan, family: Family, parent: Family, parent_ruling: Ruling) -> GateOpening:
    rejections = parent_ruling.passing.sum(axis=-1)
    share = parent_ruling.gate.share * share_left(parent, family, rejections, m=parent_ruling.passing.shape[-1])
    if plan.stage_of(parent.id) is not plan.stage_of(family.id):
        first_look = np.array(0)  # across stages, a gate reads the parent's final decisions
    elif parent_ruling.crossed is None:
        first_look = parent_ruling.gate.opens
    else:
        first_look = parent_ruling.crossed.max(axis=-1)
    return GateOpening(opens=np.where(share > 0, first_look, NEVER), share=share)


def share_left(parent: Family, family: Family, rejections: Ints, m: int) -> Floats:
    """Give the share of its level that a family may use, once its parent has rejected r of its m hypotheses.

    That is 1 if r = m. Otherwise a serial gate gives 0, and a parallel gate (1 − γ) r / m, for the parent's truncation
    γ (Dmitrienko, Tamhane and Wiens 2008).
    """
    if not family.gate:
        return np.where(rejections == m, 1.0, 0.0)
    return np.where(rejections == m, 1.0, (1 - parent.options["truncation"]) * rejections / m)


def _decide_once(family: Family, inputs: FamilyValues, gate: GateOpening) -> Ruling:
    values, setup, log10 = scoped(inputs)
    in_scope = slice(None) if inputs.scope is None else inputs.scope
    opposite = inputs.opposite[-1] if inputs.opposite else None
    rejected = np.zeros(inputs.values[-1].shape, bool)
    decisions = None

    # A real study has one share at most. Simulated ones may differ, and are decided once for each.
    open_shares = np.unique(gate.share[gate.share > 0]).tolist() if values.size else []
    for share in open_shares:
        setup_at_share = replace(setup, level=setup.level * share)
        decisions = apply(family.method, values, setup_at_share, log10)
        if opposite is not None and family.method.shape == "ordered":
            decisions = _with_opposite_passing_nothing(decisions, family, values, setup_at_share, opposite)
        has_that_share = (gate.share == share)[..., None]
        if has_that_share.all():  # this spares a copy of a long vector
            rejected[..., in_scope] |= decisions.rejected
        else:
            rejected[..., in_scope] |= decisions.rejected & has_that_share

    passing = rejected if opposite is None else rejected & ~opposite
    return Ruling(rejected, gate, passing, decisions)


def _with_opposite_passing_nothing(
    usual: Decisions, family: Family, p: Floats, setup: Setup, opposite: Bools
) -> Decisions:
    """In a sequence or graph, the others fare as if the opposite ones were not rejected. Adjusted values stay."""
    assert family.method.shares
    others = apply(family.method, np.where(opposite, 1.0, p), setup)
    final_levels = family.method.shares(others.rejected, setup) * setup.level
    return Decisions(
        setup.level,
        lambda: usual.adjusted,
        rejected=lambda: others.rejected | (opposite & passes(p, final_levels)),
        thresholds=others.thresholds,
        tested=others.tested,
        order=others.order,
    )


class _SoFar(Struct, frozen=True):
    """What the looks so far have decided. Each array has a row for each study, and is changed in place."""

    crossed: Ints
    rejected_as_opposite: Bools
    rounds_outlasted: Ints


def _decide_over_looks(family: Family, inputs: FamilyValues, gate: GateOpening) -> Ruling:
    """Maurer and Bretz 2013. At each look k, with I for the hypotheses that are not rejected yet:

    1. Hypothesis i in I has the level w_i(I) α, where w(I) are the procedure's shares.
    2. Its boundary is α*_ik(w_i(I) α): the nominal level at look k of a group-sequential test at that level.
    3. It is rejected if p_ik ≤ α*_ik. If any is, I has changed, and look k is tested again from step 1.

    The p-values of earlier looks are not tried again.
    """
    shape = inputs.values[-1].shape
    by_study = np.atleast_2d(inputs.values[-1]).shape
    so_far = _SoFar(
        crossed=np.full(by_study, NEVER),
        rejected_as_opposite=np.zeros(by_study, bool),
        rounds_outlasted=np.zeros(by_study, np.int64),
    )
    boundaries = []
    for look_index in range(len(inputs.schedule.deciding)):
        faced = _test_at_look(family, inputs, gate, look_index, so_far)
        boundaries.append(faced.reshape(shape))

    crossed = so_far.crossed.reshape(shape)
    rejected = crossed < NEVER
    passing = rejected & ~so_far.rejected_as_opposite.reshape(shape)
    steps = so_far.rounds_outlasted.reshape(shape)
    return Ruling(rejected, gate, passing, crossed=crossed, boundaries=boundaries, steps=steps)


def _test_at_look(family: Family, inputs: FamilyValues, gate: GateOpening, look_index: int, so_far: _SoFar) -> Floats:
    """Repeat steps 1 to 3 until they reject nothing more. Give the boundary that each hypothesis faced last."""
    assert family.method.shares
    schedule = inputs.schedule
    look = schedule.deciding[look_index]
    is_simulated = inputs.values[-1].ndim > 1
    p = np.atleast_2d(np.nan_to_num(latest(inputs.values, schedule, look_index), nan=1.0))
    opposite = np.atleast_2d(latest(inputs.opposite, schedule, look_index)) if inputs.opposite else None
    alpha = np.broadcast_to(inputs.setup.level * gate.share, len(p))[:, None]

    faced = np.zeros(p.shape)
    studies = np.flatnonzero(np.broadcast_to(gate.opens <= look, len(p)))
    while len(studies):
        # Step 1. In a sequence or graph, an opposite rejection passes nothing on.
        is_left = so_far.crossed[studies] == NEVER
        passes_on = ~is_left
        if family.method.shape == "ordered":
            passes_on &= ~so_far.rejected_as_opposite[studies]
        levels = family.method.shares(passes_on, inputs.setup) * alpha[studies] * is_left

        # Step 2. A simulation shows no boundaries, so it skips those that p cannot cross: none exceeds its level.
        if is_simulated:
            levels = levels.round(_LEVEL_DECIMALS) * passes(p[studies], levels)
        boundaries = _boundaries(levels, schedule, look_index)
        faced[studies] = np.where(is_left, boundaries, faced[studies])

        # Step 3
        crosses = passes(p[studies], boundaries)
        so_far.crossed[studies] = np.where(crosses, look, so_far.crossed[studies])
        so_far.rounds_outlasted[studies] += is_left & ~crosses
        if opposite is not None:
            so_far.rejected_as_opposite[studies] |= crosses & opposite[studies]
        studies = studies[crosses.any(axis=1)]
    return faced


def _boundaries(levels: Floats, schedule: Schedule, look_index: int) -> Floats:
    boundaries = np.zeros(levels.shape)
    for track in schedule.tracks:
        is_tested = track.members & (levels > 0)
        distinct_levels = np.unique(levels[is_tested])
        nominal = np.array([track.boundary(level, look_index) for level in distinct_levels.tolist()])
        boundaries[is_tested] = nominal[np.searchsorted(distinct_levels, levels[is_tested])]
    return boundaries


def latest(by_look: Sequence[np.ndarray], schedule: Schedule, index: int) -> np.ndarray:
    """Give a look's array, in which a hypothesis that has no look there keeps what it had at its last."""
    values = by_look[index]
    for track in schedule.tracks:
        last_index = track.latest(index)
        if last_index is not None and last_index != index:
            values = np.where(track.members, by_look[last_index], values)
    return values


def scoped(inputs: FamilyValues) -> tuple[Floats, Setup, Floats | None]:
    """Give what `procedures.apply` takes: the last look's values, setup and logarithms, for the hypotheses in scope."""
    scope = inputs.scope
    if scope is None:
        return inputs.values[-1], inputs.setup, inputs.log10

    def in_scope(column: Floats | None) -> Floats | None:
        return None if column is None else column[scope]

    setup = replace(
        inputs.setup,
        weights=in_scope(inputs.setup.weights),
        covariate=in_scope(inputs.setup.covariate),
        ids=inputs.setup.ids.gather(scope),
        columns={name: column[scope] for name, column in inputs.setup.columns.items()},
    )
    return inputs.values[-1][..., scope], setup, in_scope(inputs.log10)


def setup_of(plan: Plan, family: Family, roster: Roster, key: int = 0) -> Setup:
    """Give as much of a family's setup as the plan fixes. What comes with the results is left blank."""
    setup = Setup(
        family.working_level,
        plan.evidence(family),
        family.dependence,
        family.options,
        ids=roster.of_family(family.id)["id"],
        weights=roster.weights[family.id],
        key=key,
    )
    if family.method.takes_transitions:
        setup = replace(setup, transitions=_transitions(family))
    if family.listed and setup.evidence == "statistic":
        signs = [directions.SIGNS[hypothesis.direction or "greater"] for hypothesis in family.listed]
        setup = replace(setup, signs=np.array(signs))
    return setup


def _transitions(family: Family) -> Floats:
    rows = []
    for giver in family.listed:
        share_by_id = giver.passes or {}
        rows.append([share_by_id.get(receiver.id, 0.0) for receiver in family.listed])
    return np.array(rows)


def starting_shares(plan: Plan, family: Family, roster: Roster) -> Floats:
    """Give each hypothesis's share of the level before any is rejected."""
    assert family.method.shares
    none_rejected = np.zeros(len(roster.spans[family.id]), bool)
    return family.method.shares(none_rejected, setup_of(plan, family, roster))
