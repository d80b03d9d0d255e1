"""Error rates and power of a plan, by putting simulated studies through the real decisions."""

from collections.abc import Callable, Mapping

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.decide import batches, stages, variants
from ledger.decide.batches import SimulatedStudies, Truth
from ledger.decide.roster import Roster
from ledger.errors import InputError, did_you_mean
from ledger.frames import lookup
from ledger.model.plan import Family, Plan
from ledger.procedures.core import Bools, Floats, Ints

_VALUES_PER_BATCH = 400_000  # this many stay in the processor's cache
_STUDIES_PER_SET_OF_DRAWS = 50

# By default, a large plan gets fewer replications, so that no more than so many values are simulated.
_USUAL_VALUES = 20_000_000
_USUAL_REPLICATIONS = 10_000
_FEWEST_USUAL_REPLICATIONS = 20
_COST_OF_RESAMPLING = 100  # a test that is held against draws takes about as long as so many others

_MOST_IDS_FOR_A_HINT = 10_000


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
    """Has the columns id, effect, power (the chance of rejection) and error."""
    expected_n: SimulatedRate | None
    """The mean sample size, if the study stops once every hypothesis is rejected."""
    left_out: list[str]
    """The families that claim no error rate, or whose correction is made elsewhere."""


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
    """`effects` has the expected z of each hypothesis. `advance` is told how many replications are done."""
    families = [family for family in plan.families if family.method.criterion]
    _check_families(families, roster)
    _check_settings(roster, correlation, sides, replications, seed)
    truth = Truth(effects, _sides(plan, roster, sides), correlation)
    alternatives = variants.of(plan, families, roster) if compare else []
    tallies = _Tallies(plan, roster, families, alternatives, truth)

    rng = np.random.default_rng(seed)
    batch_size = _batch_size(families, len(effects))
    for done in range(0, replications, batch_size):
        count = min(batch_size, replications - done)
        tallies.add(SimulatedStudies(plan, roster, truth, rng, count))
        advance(done + count)

    commonest_sides = int(np.bincount(truth.sides[tallies.positions]).argmax())
    expected_n = tallies.sample_size.estimate() if tallies.sample_size.count else None
    return Simulation(
        replications,
        seed,
        correlation,
        commonest_sides,
        study=tallies.study.rates(),
        families=[tally.rates() for tally in tallies.by_family.values()],
        alternatives=[tally.rates() for _, tally in tallies.by_variant],
        hypotheses=_by_hypothesis(roster, effects, tallies, replications),
        expected_n=expected_n,
        left_out=[family.id for family in plan.families if not family.method.criterion],
    )


def _check_families(families: list[Family], roster: Roster) -> None:
    if not families:
        raise InputError("No family of this plan has an error rate that can be simulated here.")
    if not sum(roster.sizes[family.id] for family in families):
        raise InputError("The plan lists no hypotheses yet. List some in the draft to simulate them.")


def _check_settings(roster: Roster, correlation: float, sides: int | None, replications: int, seed: int) -> None:
    least_correlation = -1 / max(len(roster.ids) - 1, 1)  # that so many statistics can all share
    if not least_correlation <= correlation <= 1 or sides not in (None, 1, 2) or replications < 1 or seed < 0:
        raise InputError(
            f"Give a correlation from {least_correlation:.3g} to 1, sides of 1 or 2, one replication or more, "
            "and a seed of 0 or more."
        )


def _sides(plan: Plan, roster: Roster, asked: int | None) -> Ints:
    """A test has the sides that the plan states for it or its family, or else as asked, or else the stopping rule's."""
    sides = np.zeros(len(roster.ids), np.int64)
    for stage in plan.stages:
        for family in stage.families:
            span = roster.spans[family.id]
            if family.method.evidence == "statistic":  # the procedure makes the p-values, and alike for all
                sides[span.start : span.stop] = family.options.get("sides", 2)
                continue
            sides[span.start : span.stop] = asked or stages.terms(stage).sides
            for position, hypothesis in zip(span, family.listed, strict=False):
                if hypothesis.sides:
                    sides[position] = hypothesis.sides
    return sides


def _batch_size(families: list[Family], hypotheses: int) -> int:
    studies = max(_VALUES_PER_BATCH // hypotheses, 1)
    if any(family.method.takes_draws for family in families):
        return min(studies, _STUDIES_PER_SET_OF_DRAWS)
    return studies


class _RunningMean:
    def __init__(self) -> None:
        self.count = 0
        self._sum = 0.0
        self._sum_of_squares = 0.0

    def add(self, values: Floats | Bools) -> None:
        self.count += len(values)
        self._sum += float(values.sum())
        self._sum_of_squares += float((values * values).sum())

    def estimate(self) -> SimulatedRate:
        mean = self._sum / self.count
        variance = max(self._sum_of_squares / self.count - mean**2, 0)
        return SimulatedRate(mean, error=(variance / self.count) ** 0.5)


class _Tally:
    """The error rates and power of one family or, with no family, of the whole study."""

    def __init__(self, family: Family | None, is_null: Bools) -> None:
        self._family = family
        self._effect_count = int((~is_null).sum())
        # A product with this matrix counts the false and the true rejections, far faster than masks and sums do.
        self._null_or_not = np.stack([is_null, ~is_null], axis=1).astype(np.float32)
        self._fwer = _RunningMean()
        self._fdr = _RunningMean()
        self._power = _RunningMean()

    def add(self, rejected: Bools) -> None:
        counts = rejected.astype(np.float32) @ self._null_or_not
        false_rejections, true_rejections = counts.T.astype(float)
        self._fwer.add(false_rejections > 0)
        self._fdr.add(false_rejections / np.maximum(false_rejections + true_rejections, 1))
        self._power.add(true_rejections / max(self._effect_count, 1))

    def rates(self) -> Rates:
        fwer = self._fwer.estimate()
        fdr = self._fdr.estimate()
        power = self._power.estimate() if self._effect_count else None
        if self._family is None:
            return Rates(None, None, fwer, fdr, power)
        return Rates(self._family.id, self._family.procedure, fwer, fdr, power)


class _Tallies:
    """All that is counted over the batches of a simulation."""

    def __init__(
        self, plan: Plan, roster: Roster, families: list[Family], alternatives: list[variants.Variant], truth: Truth
    ) -> None:
        is_null = np.where(truth.sides == 2, truth.effects == 0, truth.effects <= 0)

        def tally_of(family: Family) -> _Tally:
            return _Tally(family, is_null[roster.spans[family.id]])

        spans = [roster.spans[family.id] for family in families]
        self._plan = plan
        self.positions = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        """Where the hypotheses of these families are in the roster."""
        self.rejections = np.zeros(len(self.positions))
        self.study = _Tally(None, is_null[self.positions])
        self.by_family = {family.id: tally_of(family) for family in families}
        self.by_variant = [(variant, tally_of(variant.family)) for variant in alternatives]
        self.sample_size = _RunningMean()

    def add(self, studies: SimulatedStudies) -> None:
        rulings = studies.decide(self._plan, self.by_family.keys())
        for family_id, tally in self.by_family.items():
            tally.add(rulings[family_id].rejected)

        rejected = np.concatenate([rulings[family_id].rejected for family_id in self.by_family], axis=1)
        self.study.add(rejected)
        self.rejections += rejected.sum(axis=0)

        sample_sizes = batches.sample_sizes(self._plan, rulings)
        if sample_sizes is not None:
            self.sample_size.add(sample_sizes)

        for variant, tally in self.by_variant:
            variant_rulings = studies.decide(variant.plan, variant.needs)
            tally.add(variant_rulings[variant.family.id].rejected)


def _by_hypothesis(roster: Roster, effects: Floats, tallies: _Tallies, replications: int) -> pl.DataFrame:
    power = tallies.rejections / replications
    return pl.DataFrame(
        {
            "id": roster.ids.gather(tallies.positions),
            "effect": effects[tallies.positions],
            "power": power,
            "error": np.sqrt(power * (1 - power) / replications),
        }
    )


def effects_of(roster: Roster, given: Mapping[str, float]) -> Floats:
    """Give each hypothesis its effect. Keys are ids, families or '*' for all; the more specific wins, and else 0."""
    effects = np.full(len(roster.ids), float(given.get("*", 0.0)))
    keys = [key for key in given if key != "*"]
    positions = dict(zip(keys, lookup.locate(pl.Series(keys, dtype=pl.String), roster.ids), strict=True))
    for key, position in positions.items():
        if position >= 0:
            continue
        if key not in roster.spans:
            choices = [*roster.spans, *roster.ids.head(_MOST_IDS_FOR_A_HINT)]
            raise InputError(f"'{key}' is no hypothesis or family of the plan. {did_you_mean(key, choices)}")
        effects[roster.spans[key]] = given[key]
    for key, position in positions.items():
        if position >= 0:
            effects[position] = given[key]
    if not np.isfinite(effects).all():
        raise InputError("An effect must be a finite number, such as 2.8.")
    return effects


def from_cohens_d(plan: Plan, roster: Roster, effects: Floats) -> Floats:
    """The expected z is d √n / 2, for two equal arms that together have the stage's planned n."""
    expected_z = effects.copy()
    for stage in plan.stages:
        n = stages.terms(stage).planned_n
        if n is None:
            raise InputError(
                "Cohen's d needs a planned sample size, and this stopping rule has none. "
                "Give each effect as an expected z."
            )
        span = roster.of_stage(stage)
        expected_z[span.start : span.stop] *= n**0.5 / 2
    return expected_z


def usual_replications(plan: Plan, roster: Roster) -> int:
    values_per_study = 0
    for family in plan.families:
        cost = _COST_OF_RESAMPLING if family.method.takes_draws else 1
        values_per_study += roster.sizes[family.id] * cost
    affordable = _USUAL_VALUES // max(values_per_study, 1)
    return min(_USUAL_REPLICATIONS, max(affordable, _FEWEST_USUAL_REPLICATIONS))
