"""A batch of simulated studies, which every variant of a plan then decides.

Each hypothesis has a normal test statistic whose mean at its last look is its effect. At the information fraction t,
its score S = Z √t is a Brownian motion that drifts by the effect. The statistics of a stage share one correlation, and
stages are independent.
"""

from collections.abc import Collection

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy.special import ndtr

from ledger.decide import engine, schedules, stages
from ledger.decide.engine import FamilyValues, Ruling
from ledger.decide.roster import Roster
from ledger.model.plan import Anytime, Family, GroupSequential, Plan, Stage
from ledger.procedures.core import EvidenceKind, Floats, Ints, Setup

_ANYTIME_LOOKS = 10
_MOST_RESAMPLES = 999
_PRIOR_VARIANCE = 9.0  # of the effect, in the normal-mixture e-value
_LARGEST_LOG = 700  # a little more would overflow a float
_NEXT_TO_NO_SIZE = 1e-9  # before a hypothesis's first look; 0 would make its z undefined


class Truth(Struct, frozen=True):
    """What the studies are drawn from. The arrays follow the roster."""

    effects: Floats
    sides: Ints
    correlation: float


class _Paths(Struct, frozen=True):
    """The course of one family's statistics. The axes are look, study and hypothesis."""

    scores: Floats
    fractions: Floats
    """The information fractions, which broadcast against the scores."""


class SimulatedStudies:
    def __init__(self, plan: Plan, roster: Roster, truth: Truth, rng: np.random.Generator, count: int) -> None:
        self._roster = roster
        self._truth = truth
        self._rng = rng
        self._count = count
        self._paths: dict[str, _Paths] = {}  # by family
        self._values: dict[tuple[str, EvidenceKind], Floats] = {}  # made from the paths when first needed
        for stage in plan.stages:
            self._draw(stage)

    def decide(self, plan: Plan, family_ids: Collection[str]) -> dict[str, Ruling]:
        """A stage that may stop at any time does so at its first rejection: the most eager rule that it allows."""
        inputs: dict[str, FamilyValues] = {}
        anytime_stages = []
        for stage in plan.stages:
            families = [family for family in stage.families if family.id in family_ids]
            inputs |= {family.id: self._inputs(plan, family, stage) for family in families}
            if isinstance(stage.stopping, Anytime):
                anytime_stages.append(families)

        rulings = engine.decide(plan, inputs)
        if not anytime_stages:
            return rulings
        for look_index in range(1, _ANYTIME_LOOKS):
            for families in anytime_stages:
                inputs |= self._going_on(families, inputs, rulings, look_index)
            rulings = engine.decide(plan, inputs)
        return rulings

    def _going_on(
        self, families: list[Family], inputs: dict[str, FamilyValues], rulings: dict[str, Ruling], look_index: int
    ) -> dict[str, FamilyValues]:
        """Take one stage to its next look, in the studies in which it has rejected nothing yet."""
        has_stopped = np.zeros((self._count, 1), bool)
        for family in families:
            has_stopped |= rulings[family.id].rejected.any(axis=1, keepdims=True)
        at_next_look = {}
        for family in families:
            before = inputs[family.id]
            next_values = self._values[family.id, before.setup.evidence][look_index]
            at_next_look[family.id] = replace(before, values=[np.where(has_stopped, before.values[0], next_values)])
        return at_next_look

    def _inputs(self, plan: Plan, family: Family, stage: Stage) -> FamilyValues:
        setup = self._setup(plan, family)
        paths = self._paths[family.id]
        if (family.id, setup.evidence) not in self._values:
            self._values[family.id, setup.evidence] = self._evidence(paths, family, setup)
        values_by_look = self._values[family.id, setup.evidence]

        schedule = schedules.planned(family, stage)
        values = [values_by_look[look - 1] for look in schedule.deciding]
        has_direction = np.array([bool(hypothesis.direction) for hypothesis in family.listed])
        if not has_direction.any() or schedule.latest_alone_decides:
            return FamilyValues(values, setup, schedule)
        opposite = [has_direction & (paths.scores[look - 1] < 0) for look in schedule.deciding]
        return FamilyValues(values, setup, schedule, opposite=opposite)

    def _setup(self, plan: Plan, family: Family) -> Setup:
        """The covariate tells nothing, the arms are equal, and the variance is known."""
        setup = engine.setup_of(plan, family, self._roster)
        m = len(setup.ids)
        columns = {name: np.full(m, np.nan) for name in family.method.reads}
        if "df" in columns:
            columns["df"] = np.full(m, np.inf)
        setup = replace(setup, covariate=np.zeros(m), columns=columns)
        if not family.method.takes_draws:
            return setup
        resamples = min(family.options["resamples"], _MOST_RESAMPLES)
        under_the_null = _Paths(self._correlated_noise(resamples, m), fractions=np.ones(1))
        return replace(setup, draws=self._evidence(under_the_null, family, setup))

    def _evidence(self, paths: _Paths, family: Family, setup: Setup) -> Floats:
        span = self._roster.spans[family.id]
        sides = self._truth.sides[span.start : span.stop]
        if setup.evidence == "statistic":
            return np.asarray(paths.scores / np.sqrt(paths.fractions) * setup.signs)
        if setup.evidence == "p":
            return _p_values(paths, sides)
        if setup.evidence == "w":
            knockoffs = self._rng.standard_normal(paths.scores.shape)
            return np.asarray(np.abs(paths.scores) - np.abs(knockoffs))
        return _e_values(paths, sides)

    def _draw(self, stage: Stage) -> None:
        stage_span = self._roster.of_stage(stage)
        stage_fractions = _information_fractions(stage, self._roster)[:, None, :]
        looks = len(stage_fractions)
        stage_noise = self._correlated_noise(looks, self._count, len(stage_span))
        for family in stage.families:
            span = self._roster.spans[family.id]
            columns = _within(span, stage_span)
            noise = stage_noise[..., columns]
            if family.method.contrasts:  # the design sets their correlation
                contrasts = family.method.contrasts(len(span), family.options)
                group_means = self._rng.standard_normal((looks, self._count, contrasts.shape[1]))
                noise = group_means @ contrasts.T
            fractions = stage_fractions[..., columns] if stage_fractions.shape[-1] > 1 else stage_fractions
            gains = np.diff(fractions, prepend=0.0, axis=0)
            effects = self._truth.effects[span.start : span.stop]
            scores = np.cumsum(noise * np.sqrt(gains) + effects * gains, axis=0)
            self._paths[family.id] = _Paths(scores, fractions)

    def _correlated_noise(self, *shape: int) -> Floats:
        """Draw standard normal values, any two of which along the last axis have the correlation ρ."""
        noise = self._rng.standard_normal(shape)
        rho = self._truth.correlation
        if not rho:
            return noise
        # The correlation matrix has the eigenvalue 1 + (m − 1) ρ along the mean, and 1 − ρ across it.
        along = max(1 + (shape[-1] - 1) * rho, 0) ** 0.5
        across = (1 - rho) ** 0.5
        return np.asarray(across * noise + (along - across) * noise.mean(axis=-1, keepdims=True))


def _p_values(paths: _Paths, sides: Ints) -> Floats:
    z = np.where(sides == 2, np.abs(paths.scores), paths.scores) / np.sqrt(paths.fractions)
    return np.asarray(sides * ndtr(-z))


def _e_values(paths: _Paths, sides: Ints) -> Floats:
    """Mix the likelihood ratio over effects from N(0, v): e = exp(z² / 2) / √(1 + v t), with z = S / √(t + 1/v).

    A one-sided test mixes over the positive half alone, which multiplies e by 2 Φ(z).
    """
    z = paths.scores / np.sqrt(paths.fractions + 1 / _PRIOR_VARIANCE)
    e = np.exp(np.minimum(z**2 / 2, _LARGEST_LOG)) / np.sqrt(1 + _PRIOR_VARIANCE * paths.fractions)
    if (sides == 2).all():
        return np.asarray(e)
    return np.asarray(e * np.where(sides == 2, 1, 2 * ndtr(z)))


def _information_fractions(stage: Stage, roster: Roster) -> Floats:
    """Give a row for each look, with a column for each hypothesis; or with one column, if they are all alike."""
    sizes = _sizes_at_looks(stage)
    common: Floats = (sizes / sizes[-1])[:, None]
    if not any(_has_other_looks(family) for family in stage.families):
        return common

    stage_span = roster.of_stage(stage)
    fractions = np.tile(common, len(stage_span))
    for family in stage.families:
        columns = _within(roster.spans[family.id], stage_span)
        if family.at:
            fractions[:, columns] = np.minimum(sizes / sizes[family.at - 1], 1)[:, None]
        for column, hypothesis in enumerate(family.listed, columns.start):
            if hypothesis.looks:
                own_sizes = [hypothesis.looks.get(look, _NEXT_TO_NO_SIZE) for look in range(1, len(sizes) + 1)]
                reached = np.maximum.accumulate(own_sizes)
                fractions[:, column] = reached / reached[-1]
    return fractions


def _sizes_at_looks(stage: Stage) -> Floats:
    if isinstance(stage.stopping, GroupSequential):
        return np.array(stage.stopping.looks, float)
    if isinstance(stage.stopping, Anytime):
        return np.arange(1.0, _ANYTIME_LOOKS + 1)
    return np.ones(1)


def _has_other_looks(family: Family) -> bool:
    return bool(family.at) or any(hypothesis.looks for hypothesis in family.listed)


def _within(span: range, stage_span: range) -> slice:
    return slice(span.start - stage_span.start, span.stop - stage_span.start)


def sample_sizes(plan: Plan, rulings: dict[str, Ruling]) -> Floats | None:
    """Give each study's total size over its stages, or None if no stage can stop early."""
    fixed_size = 0
    varying_sizes = []
    for stage in plan.stages:
        sizes = _sizes_at_stopping(stage, rulings)
        if sizes is None:
            fixed_size += stages.terms(stage).planned_n or 0
        else:
            varying_sizes.append(sizes)
    if not varying_sizes:
        return None
    return np.asarray(fixed_size + np.sum(varying_sizes, axis=0))


def _sizes_at_stopping(stage: Stage, rulings: dict[str, Ruling]) -> Floats | None:
    """A stage with interim looks stops once all its sequential tests are rejected, and every `at` is reached."""
    crossings = [rulings[family.id].crossed for family in stage.families if family.id in rulings]
    last_crossings = [crossed.max(axis=-1) for crossed in crossings if crossed is not None]
    if not last_crossings:
        return None
    last_at = max(family.at or 1 for family in stage.families)
    last_look = np.maximum(np.max(last_crossings, axis=0), last_at)
    return np.asarray(_sizes_at_looks(stage).take(last_look - 1, mode="clip"))  # NEVER becomes the final look
