"""Error rates and power of a plan, by putting simulated studies through the real decisions.

Each hypothesis has a normal test statistic whose mean at the full sample is its effect. The statistics
share one correlation, and accumulate over looks as a Brownian motion does.
"""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace
from scipy.special import ndtr

from ledger.decide import engine
from ledger.decide.engine import Given, Look
from ledger.errors import InputError, did_you_mean
from ledger.model import names, rules
from ledger.model.plan import Anytime, Family, GroupSequential, Plan
from ledger.model.roster import Roster
from ledger.procedures.core import Bools, Evidence, Floats

ANYTIME_LOOKS = 10
_PRIOR_VARIANCE = 9.0  # of the effect, in the normal-mixture e-value
_CELLS = 400_000  # simulated at once: this many stay in the processor's cache


class Estimate(Struct, frozen=True):
    value: float
    error: float
    """The Monte Carlo standard error."""


class Rates(Struct, frozen=True):
    family: str | None
    procedure: str | None
    fwer: Estimate
    fdr: Estimate
    power: Estimate | None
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
    expected_n: Estimate | None
    """If the study stops once every hypothesis is rejected."""


class _Mean:
    def __init__(self) -> None:
        self.count, self.total, self.squares = 0, 0.0, 0.0

    def add(self, values: Floats | Bools) -> None:
        self.count += len(values)
        self.total += float(values.sum())
        self.squares += float((values * values).sum())

    def estimate(self) -> Estimate:
        mean = self.total / self.count
        return Estimate(mean, (max(self.squares / self.count - mean**2, 0) / self.count) ** 0.5)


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
    positions = names.locate(pl.Series(keys, dtype=pl.String), roster.ids)
    for key, position in sorted(zip(keys, positions, strict=True), key=lambda pair: pair[1]):
        if position < 0 and key not in roster.spans:
            choices = [*roster.spans, *roster.ids.head(10_000)]
            raise InputError(f"'{key}' is no hypothesis or family of the plan. {did_you_mean(key, choices)}")
        effects[position if position >= 0 else roster.spans[key]] = given[key]
    if not np.isfinite(effects).all():
        raise InputError("An effect must be a finite number, such as 2.8.")
    return effects


def simulate(
    plan: Plan,
    roster: Roster,
    effects: Floats,
    *,
    correlation: float,
    sides: int,
    replications: int,
    seed: int,
    compare: bool,
    advance: Callable[[int], None],
) -> Simulation:
    if not (m := len(effects)):
        raise InputError("The plan lists no hypotheses yet. List some in the draft to simulate them.")
    if not -1 / max(m - 1, 1) <= correlation <= 1 or sides not in (1, 2) or replications < 1 or seed < 0:
        raise InputError(
            f"Give a correlation from {-1 / max(m - 1, 1):.3g} to 1, sides of 1 or 2, "
            "one replication or more, and a seed of 0 or more."
        )
    null = effects == 0 if sides == 2 else effects <= 0
    study, sizes, power = _Tally(None, null), _Mean(), np.zeros(m)
    own = [_Tally(family, null[roster.spans[family.id]]) for family in plan.families]
    others = [
        (other, _Tally(family, null[roster.spans[family.id]])) for other, family in _variants(plan, roster) if compare
    ]
    rng = np.random.default_rng(seed)
    for done in range(0, replications, batch := max(_CELLS // m, 1)):
        draw = _Draw(plan, roster, rng, effects, correlation, sides, min(batch, replications - done))
        rejected, n = draw.decide(plan)
        everything = np.concatenate([rejected[family.id] for family in plan.families], axis=1)
        study.add(everything)
        power += everything.sum(axis=0)
        if n is not None:
            sizes.add(n)
        for family, tally in zip(plan.families, own, strict=True):
            tally.add(rejected[family.id])
        for other, tally in others:
            tally.add(draw.decide(other)[0][tally.family.id if tally.family else ""])
        advance(done + len(everything))
    power /= replications
    error = np.sqrt(power * (1 - power) / replications)
    return Simulation(
        replications, seed, correlation, sides, study.rates(),
        families=[tally.rates() for tally in own],
        alternatives=[tally.rates() for _, tally in others],
        hypotheses=pl.DataFrame({"id": roster.ids, "effect": effects, "power": power, "error": error}),
        expected_n=sizes.estimate() if sizes.count else None,
    )  # fmt: skip


def _variants(plan: Plan, roster: Roster) -> Iterator[tuple[Plan, Family]]:
    """The plan with one family's procedure swapped for another that needs nothing new."""
    by_id = {family.id: family for family in plan.families}
    for family in plan.families:
        weighted = roster.weights[family.id] is not None
        gates = [family]
        while gates[-1].after:
            gates.append(by_id[gates[-1].after])
        for other in rules.valid_procedures(family, plan):
            plain = other.shape in ("flat", "online") and "covariate" not in other.option_names
            same_values = other.evidence == family.method.evidence or isinstance(plan.stopping, Anytime)
            if other is family.method or not (plain and same_values) or (weighted and other.weights != "relative"):
                continue
            swapped = family.model_copy(update={"procedure": other.name, "options": other.settle(family.level, {})})
            if rules.can_open_gate(swapped, weighted) or all(each.after != family.id for each in plan.families):
                kept = plan.families if isinstance(plan.stopping, Anytime) else gates
                yield (
                    plan.model_copy(update={"families": [swapped if each is family else each for each in kept]}),
                    swapped,
                )


class _Draw:
    """A batch of simulated studies, which every variant of the plan then decides."""

    def __init__(
        self,
        plan: Plan,
        roster: Roster,
        rng: np.random.Generator,
        effects: Floats,
        correlation: float,
        sides: int,
        count: int,
    ) -> None:
        self.roster, self.rng, self.sides = roster, rng, sides
        rule = plan.stopping
        sizes = (
            rule.looks if isinstance(rule, GroupSequential) else range(1, 1 + (ANYTIME_LOOKS if plan.has_looks else 1))
        )
        self.looks = [Look(number, n) for number, n in enumerate(sizes, 1)]
        self.fractions = np.array(sizes) / sizes[-1]
        steps = np.diff(self.fractions, prepend=0.0)[:, None, None]
        noise = rng.standard_normal((len(steps), count, len(effects)))
        if correlation:
            common = max(1 + (len(effects) - 1) * correlation, 0) ** 0.5 - (1 - correlation) ** 0.5
            noise = (1 - correlation) ** 0.5 * noise + common * noise.mean(axis=-1, keepdims=True)
        self.scores = np.cumsum(noise * np.sqrt(steps) + effects * steps, axis=0)
        self.values: dict[tuple[str, Evidence], Floats] = {}

    def _values(self, family: str, evidence: Evidence) -> Floats:
        if (family, evidence) not in self.values:
            span, time = self.roster.spans[family], self.fractions[:, None, None]
            score = self.scores[..., span.start : span.stop]
            if evidence == "p":
                values = self.sides * ndtr(-(np.abs(score) if self.sides == 2 else score) / np.sqrt(time))
            elif evidence == "w":
                values = np.abs(score) - np.abs(self.rng.standard_normal(score.shape))
            else:
                z = score / np.sqrt(time + 1 / _PRIOR_VARIANCE)
                values = np.exp(np.minimum(z**2 / 2, 700)) / np.sqrt(1 + _PRIOR_VARIANCE * time)
                values *= 1 if self.sides == 2 else 2 * ndtr(z)
            self.values[family, evidence] = values
        return self.values[family, evidence]

    def _given(self, plan: Plan, looks: slice) -> dict[str, Given]:
        given = {}
        for family in plan.families:
            setup = engine.setup_of(plan, family, self.roster)
            setup = replace(setup, covariate=np.zeros(len(setup.ids)))
            given[family.id] = Given(list(self._values(family.id, setup.evidence)[looks]), setup)
        return given

    def decide(self, plan: Plan) -> tuple[dict[str, Bools], Floats | None]:
        """What each family rejects, and with group-sequential looks, the size at which each study ends."""
        if isinstance(plan.stopping, Anytime):
            return self._stop_at_first_rejection(plan), None
        rulings = engine.decide(plan, self._given(plan, slice(None)), self.looks)
        rejected = {name: ruling.rejected for name, ruling in rulings.items()}
        ends = [ruling.crossed.max(axis=-1) for ruling in rulings.values() if ruling.crossed is not None]
        sizes = np.array([look.n for look in self.looks], float)
        return rejected, sizes.take(np.max(ends, axis=0), mode="clip") if ends else None

    def _stop_at_first_rejection(self, plan: Plan) -> dict[str, Bools]:
        """The most eager rule that anytime stopping allows."""
        rejected: dict[str, Bools] = {}
        going: Bools = np.ones((self.scores.shape[1], 1), bool)
        for look in range(len(self.looks)):
            for name, ruling in engine.decide(plan, self._given(plan, slice(look, look + 1))).items():
                rejected[name] = rejected.get(name, False) | ruling.rejected & going
            going = np.concatenate(list(rejected.values()), axis=1).sum(axis=1, keepdims=True) == 0
        return rejected
