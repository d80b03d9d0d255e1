"""A batch of simulated studies, which every variant of a plan then decides.

Each hypothesis has a normal test statistic whose mean at its last look is its effect. The statistics of a stage
share one correlation, and accumulate over looks as a Brownian motion does. Stages are independent.
"""

from collections.abc import Collection

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy.special import ndtr

from ledger.decide import engine, schedules, stages
from ledger.decide.engine import Given, Ruling
from ledger.decide.roster import Roster
from ledger.model.plan import Anytime, Family, GroupSequential, Plan, Stage
from ledger.procedures.core import EvidenceKind, Floats, Ints, Setup

ANYTIME_LOOKS = 10
MOST_RESAMPLES = 999
_PRIOR_VARIANCE = 9.0  # of the effect, in the normal-mixture e-value


class Truth(Struct, frozen=True):
    """What the studies are drawn from. The arrays follow the roster."""

    effects: Floats
    sides: Ints
    correlation: float


def _information(stage: Stage, roster: Roster) -> Floats:
    """By look and hypothesis: the share of its final information."""
    rule, span = stage.stopping, roster.of_stage(stage)
    sizes = np.arange(1.0, ANYTIME_LOOKS + 1) if isinstance(rule, Anytime) else np.ones(1)
    if isinstance(rule, GroupSequential):
        sizes = np.array(rule.looks, float)
    shares: Floats = (sizes / sizes[-1])[:, None]
    if not any(family.at or any(each.looks for each in family.listed) for family in stage.families):
        return shares
    shares = np.tile(shares, len(span))
    for family in stage.families:
        first = roster.spans[family.id].start - span.start
        if family.at:
            up_to_its_look = np.minimum(sizes / sizes[family.at - 1], 1)
            shares[:, first : first + len(roster.spans[family.id])] = up_to_its_look[:, None]
        for index, own in enumerate((each.looks for each in family.listed), first):
            if own:
                reached = np.maximum.accumulate([own.get(look, 1e-9) for look in range(1, len(sizes) + 1)])
                shares[:, index] = reached / reached[-1]
    return shares


class Batch:
    def __init__(self, plan: Plan, roster: Roster, truth: Truth, rng: np.random.Generator, count: int) -> None:
        self.roster, self.truth, self.rng, self.count = roster, truth, rng, count
        self.scores: dict[str, Floats] = {}  # by family; each is by look, study and hypothesis
        self.times: dict[str, Floats] = {}
        self.values: dict[tuple[str, EvidenceKind], Floats] = {}
        for stage in plan.stages:
            self._draw(stage)

    def _correlated(self, *shape: int) -> Floats:
        noise, correlation = self.rng.standard_normal(shape), self.truth.correlation
        if not correlation:
            return noise
        common = max(1 + (shape[-1] - 1) * correlation, 0) ** 0.5 - (1 - correlation) ** 0.5
        return np.asarray((1 - correlation) ** 0.5 * noise + common * noise.mean(axis=-1, keepdims=True))

    def _draw(self, stage: Stage) -> None:
        span, times = self.roster.of_stage(stage), _information(stage, self.roster)[:, None, :]
        steps = np.diff(times, prepend=0.0, axis=0)
        noise = self._correlated(len(times), self.count, len(span))
        for family in stage.families:
            own = self.roster.spans[family.id]
            part = slice(own.start - span.start, own.stop - span.start)
            if family.method.contrasts:  # the design sets their correlation
                contrasts = family.method.contrasts(len(own), family.options)
                noise[..., part] = self.rng.standard_normal((len(times), self.count, contrasts.shape[1])) @ contrasts.T
            of_times = part if times.shape[-1] > 1 else slice(None)
            step, effects = steps[..., of_times], self.truth.effects[own.start : own.stop]
            self.scores[family.id] = np.cumsum(noise[..., part] * np.sqrt(step) + effects * step, axis=0)
            self.times[family.id] = times[..., of_times]

    def _sides(self, family: Family) -> Ints:
        span = self.roster.spans[family.id]
        return self.truth.sides[span.start : span.stop]

    def _evidence(self, score: Floats, time: Floats, sides: Ints, setup: Setup) -> Floats:
        if setup.evidence == "statistic":
            return np.asarray(score / np.sqrt(time) * setup.signs)
        if setup.evidence == "p":
            return np.asarray(sides * ndtr(-np.where(sides == 2, np.abs(score), score) / np.sqrt(time)))
        if setup.evidence == "w":
            return np.asarray(np.abs(score) - np.abs(self.rng.standard_normal(score.shape)))
        z = score / np.sqrt(time + 1 / _PRIOR_VARIANCE)
        e = np.exp(np.minimum(z**2 / 2, 700)) / np.sqrt(1 + _PRIOR_VARIANCE * time)
        return np.asarray(e if (sides == 2).all() else e * np.where(sides == 2, 1, 2 * ndtr(z)))

    def _setup(self, plan: Plan, family: Family) -> Setup:
        setup = engine.setup_of(plan, family, self.roster)
        m = len(setup.ids)
        columns = {name: np.full(m, np.inf if name == "df" else np.nan) for name in family.method.reads}
        setup = replace(setup, covariate=np.zeros(m), columns=columns)
        if not family.method.takes_draws:
            return setup
        under_the_null = self._correlated(min(family.options["resamples"], MOST_RESAMPLES), m)
        return replace(setup, draws=self._evidence(under_the_null, np.ones(1), self._sides(family), setup))

    def _given(self, plan: Plan, family: Family, stage: Stage) -> Given:
        setup, scores = self._setup(plan, family), self.scores[family.id]
        if (family.id, setup.evidence) not in self.values:
            drawn = self._evidence(scores, self.times[family.id], self._sides(family), setup)
            self.values[family.id, setup.evidence] = drawn
        schedule = schedules.planned(family, stage)
        looks = [number - 1 for number in schedule.deciding]
        values = [self.values[family.id, setup.evidence][look] for look in looks]
        is_directed = np.array([bool(each.direction) for each in family.listed])
        opposite = [is_directed & (scores[look] < 0) for look in looks] if is_directed.any() else None
        return Given(values, setup, schedule, opposite=None if schedule.latest_alone_decides else opposite)

    def decide(self, plan: Plan, families: Collection[str]) -> dict[str, Ruling]:
        """A stage that may stop at any time does so at its first rejection: the most eager rule that it allows."""
        placed = [(family, stage) for stage in plan.stages for family in stage.families if family.id in families]
        given = {family.id: self._given(plan, family, stage) for family, stage in placed}
        rulings = engine.decide(plan, given)
        anytime = [stage for stage in plan.stages if isinstance(stage.stopping, Anytime)]
        for look in range(1, ANYTIME_LOOKS) if anytime else ():
            for stage in anytime:
                ids = [family.id for family in stage.families if family.id in families]
                has_stopped = np.any([rulings[id_].rejected.any(axis=1, keepdims=True) for id_ in ids], axis=0)
                given |= {id_: self._gone_on(id_, given[id_], has_stopped, look) for id_ in ids}
            rulings = engine.decide(plan, given)
        return rulings

    def _gone_on(self, family: str, given: Given, has_stopped: np.ndarray, look: int) -> Given:
        values = np.where(has_stopped, given.values[0], self.values[family, given.setup.evidence][look])
        return replace(given, values=[values])


def sample_sizes(plan: Plan, rulings: dict[str, Ruling]) -> Floats | None:
    """Of each study, if every stage with interim looks stops once all its hypotheses are decided. Else None."""
    total: Floats | int = 0
    for stage in plan.stages:
        crossings = [rulings[family.id].crossed for family in stage.families if family.id in rulings]
        ends = [crossed.max(axis=-1) for crossed in crossings if crossed is not None]
        if isinstance(stage.stopping, GroupSequential) and ends:
            last = np.maximum(np.max(ends, axis=0), max(family.at or 1 for family in stage.families))
            total = total + np.array(stage.stopping.looks, float).take(last - 1, mode="clip")
        else:
            total = total + (stages.terms(stage).planned_n or 0)
    return None if isinstance(total, int) else total
