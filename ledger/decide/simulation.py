"""Error rates and power of a plan, by putting simulated studies through the real decisions."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.decide import batches, gates, plan_rules, stages
from ledger.decide.batches import Batch, Truth
from ledger.decide.roster import Roster
from ledger.errors import InputError, did_you_mean
from ledger.frames import lookup
from ledger.model.plan import Anytime, Family, Plan
from ledger.procedures.core import Bools, Floats, Ints

_CELLS = 400_000  # simulated at once: this many stay in the processor's cache
_SHARING_DRAWS = 50  # studies
_USUAL_VALUES = 20_000_000  # by default, at most this many are simulated: a screen gets fewer replications


class SimulatedRate(Struct, frozen=True):
    value: float
    error: float
    """The Monte Carlo standard error."""


class Rates(Struct, frozen=True):
    family: str | None
    procedure: str | None
    fwer: SimulatedRate
    fdr: SimulatedRate
    power: SimulatedRate | None
    """The average share of the true effects that is found."""


class Simulation(Struct, frozen=True):
    replications: int
    seed: int
    correlation: float
    sides: int
    study: Rates
    families: list[Rates]
    alternatives: list[Rates]
    """Each family under the other procedures that it could validly choose."""
    hypotheses: pl.DataFrame
    """id, effect, power (the chance of rejection) and error."""
    expected_n: SimulatedRate | None
    """If the study stops once every hypothesis is rejected."""
    left_out: list[str]
    """The families that claim no error rate, or whose correction is made elsewhere."""


class _Mean:
    def __init__(self) -> None:
        self.count, self.total, self.squares = 0, 0.0, 0.0

    def add(self, values: Floats | Bools) -> None:
        self.count += len(values)
        self.total += float(values.sum())
        self.squares += float((values * values).sum())

    def estimate(self) -> SimulatedRate:
        mean = self.total / self.count
        return SimulatedRate(mean, (max(self.squares / self.count - mean**2, 0) / self.count) ** 0.5)


class _Tally:
    def __init__(self, family: Family | None, null: Bools) -> None:
        self.family, self.sorter = family, np.stack([null, ~null], axis=1).astype(np.float32)
        self.effects = int((~null).sum())
        self.fwer, self.fdr, self.power = _Mean(), _Mean(), _Mean()

    def add(self, rejected: Bools) -> None:
        false, true = (rejected.astype(np.float32) @ self.sorter).T.astype(float)
        self.fwer.add(false > 0)
        self.fdr.add(false / np.maximum(false + true, 1))
        self.power.add(true / max(self.effects, 1))

    def rates(self) -> Rates:
        name, procedure = (self.family.id, self.family.procedure) if self.family else (None, None)
        power = self.power.estimate() if self.effects else None
        return Rates(name, procedure, self.fwer.estimate(), self.fdr.estimate(), power)


def effects_of(roster: Roster, given: Mapping[str, float]) -> Floats:
    """Keys are ids, families or '*' for all; the more specific wins. The rest have no effect."""
    effects = np.full(len(roster.ids), float(given.get("*", 0.0)))
    keys = [key for key in given if key != "*"]
    positions = lookup.locate(pl.Series(keys, dtype=pl.String), roster.ids)
    for key, position in sorted(zip(keys, positions, strict=True), key=lambda pair: pair[1]):
        if position < 0 and key not in roster.spans:
            choices = [*roster.spans, *roster.ids.head(10_000)]
            raise InputError(f"'{key}' is no hypothesis or family of the plan. {did_you_mean(key, choices)}")
        effects[position if position >= 0 else roster.spans[key]] = given[key]
    if not np.isfinite(effects).all():
        raise InputError("An effect must be a finite number, such as 2.8.")
    return effects


def from_cohens_d(plan: Plan, roster: Roster, effects: Floats) -> Floats:
    """For two equal arms at each stage's planned n."""
    expected_z = effects.copy()
    for stage in plan.stages:
        span, n = roster.of_stage(stage), stages.terms(stage).planned_n
        if n is None:
            raise InputError(
                "Cohen's d needs a planned sample size, and this stopping rule has none. "
                "Give each effect as an expected z."
            )
        expected_z[span.start : span.stop] *= n**0.5 / 2
    return expected_z


def usual_replications(plan: Plan, roster: Roster) -> int:
    costs = (roster.sizes[family.id] * (100 if family.method.takes_draws else 1) for family in plan.families)
    return min(10_000, max(_USUAL_VALUES // max(sum(costs), 1), 20))


def _sides(plan: Plan, roster: Roster, usual: int | None) -> Ints:
    """Of each test: as the plan states them for it or its family, or else as asked, or else as the stopping rule's."""
    sides = np.zeros(len(roster.ids), np.int64)
    for stage in plan.stages:
        for family in stage.families:
            span = roster.spans[family.id]
            is_on_absolute_values = family.method.evidence == "statistic"
            of_family = family.options.get("sides", 2) if is_on_absolute_values else usual or stages.terms(stage).sides
            sides[span.start : span.stop] = of_family
            for position, hypothesis in zip(span, [] if is_on_absolute_values else family.listed, strict=False):
                sides[position] = hypothesis.sides or of_family
    return sides


def simulate(
    plan: Plan,
    roster: Roster,
    effects: Floats,
    *,
    correlation: float,
    sides: int | None,
    replications: int,
    seed: int,
    compare: bool,
    advance: Callable[[int], None],
) -> Simulation:
    families = [family for family in plan.families if family.method.criterion]
    _check(families, roster, correlation, sides, replications, seed)
    ids = [family.id for family in families]
    positions = np.concatenate([np.arange(roster.spans[id_].start, roster.spans[id_].stop) for id_ in ids])
    truth = Truth(effects, _sides(plan, roster, sides), correlation)
    null = np.where(truth.sides == 2, effects == 0, effects <= 0)
    study, sizes, power = _Tally(None, null[positions]), _Mean(), np.zeros(len(positions))
    own = {family.id: _Tally(family, null[roster.spans[family.id]]) for family in families}
    variants = list(_variants(plan, families, roster)) if compare else []
    others = [_Tally(variant.family, null[roster.spans[variant.family.id]]) for variant in variants]
    rng, at_once = np.random.default_rng(seed), max(_CELLS // len(effects), 1)
    if any(family.method.takes_draws for family in families):
        at_once = min(at_once, _SHARING_DRAWS)
    for done in range(0, replications, at_once):
        batch = Batch(plan, roster, truth, rng, min(at_once, replications - done))
        rulings = batch.decide(plan, ids)
        everything = np.concatenate([rulings[id_].rejected for id_ in ids], axis=1)
        study.add(everything)
        power += everything.sum(axis=0)
        if (n := batches.sample_sizes(plan, rulings)) is not None:
            sizes.add(n)
        for id_, tally in own.items():
            tally.add(rulings[id_].rejected)
        for variant, tally in zip(variants, others, strict=True):
            tally.add(batch.decide(variant.plan, variant.needs)[variant.family.id].rejected)
        advance(done + len(everything))
    power /= replications
    by_hypothesis = {
        "id": roster.ids.gather(positions),
        "effect": effects[positions],
        "power": power,
        "error": np.sqrt(power * (1 - power) / replications),
    }
    return Simulation(
        replications, seed, correlation, int(np.bincount(truth.sides[positions]).argmax()), study.rates(),
        families=[tally.rates() for tally in own.values()],
        alternatives=[tally.rates() for tally in others],
        hypotheses=pl.DataFrame(by_hypothesis),
        expected_n=sizes.estimate() if sizes.count else None,
        left_out=[family.id for family in plan.families if family.id not in ids],
    )  # fmt: skip


def _check(
    families: list[Family], roster: Roster, correlation: float, sides: int | None, replications: int, seed: int
) -> None:
    if not families:
        raise InputError("No family of this plan has an error rate that can be simulated here.")
    if not sum(roster.sizes[family.id] for family in families):
        raise InputError("The plan lists no hypotheses yet. List some in the draft to simulate them.")
    least = -1 / max(len(roster.ids) - 1, 1)
    if not least <= correlation <= 1 or sides not in (None, 1, 2) or replications < 1 or seed < 0:
        raise InputError(
            f"Give a correlation from {least:.3g} to 1, sides of 1 or 2, one replication or more, "
            "and a seed of 0 or more."
        )


class _Variant(Struct, frozen=True):
    """The plan with one family's procedure swapped for another that needs nothing new."""

    plan: Plan
    family: Family
    needs: list[str]
    """The families that bear on its decisions."""


def _variants(plan: Plan, families: list[Family], roster: Roster) -> Iterator[_Variant]:
    by_id = {family.id: family for family in families}
    stop_together = any(isinstance(stage.stopping, Anytime) for stage in plan.stages)
    for family in families:
        stage, weighted = plan.stage_of(family.id), roster.weights[family.id] is not None
        children = [each for each in plan.families if each.after == family.id]
        chain = [family]
        while chain[-1].after:
            chain.append(by_id[chain[-1].after])
        assert stage
        own_evidence = "p" if family.method.evidence == "statistic" else family.method.evidence
        for other in [] if any(each.gate for each in children) else plan_rules.valid_procedures(family, stage):
            is_plain = other.shape in ("flat", "online") and "covariate" not in other.option_names
            has_its_values = other.evidence == own_evidence or isinstance(stage.stopping, Anytime)
            fits = is_plain and has_its_values and (not weighted or other.weights == "relative")
            if other is family.method or not fits or other.is_joint:
                continue
            if any(each.gate for each in chain) and other.criterion != "fwer":
                continue
            options = other.settle(family.working_level, {})
            swapped = family.model_copy(update={"procedure": other.name, "options": options})
            if gates.can_open(swapped, weighted) or not children:
                needs = [each.id for each in (families if stop_together else chain)]
                yield _Variant(plan.with_family(swapped), swapped, needs)
