"""Step-down procedures that learn the tests' dependence from draws under the null."""

from functools import partial

import numpy as np

from ledger.procedures import ranking
from ledger.procedures.core import Decisions, Floats, Options, Procedure, Setup, whole_number

_MOST_RESAMPLES = 10_000_000


def _step_down(strength: Floats, draws: Floats, level: float) -> Decisions:
    """Romano and Wolf 2016, Algorithm 4.2. Larger is more extreme, and `draws` has a row for each test."""

    def adjusted() -> Floats:
        order, ordered = ranking.strongest_first(strength)
        resamples = draws.shape[1]
        as_extreme = np.empty(strength.shape)
        largest = np.full((*strength.shape[:-1], resamples), -np.inf)  # in each draw, over this test and the weaker
        for step in reversed(range(strength.shape[-1])):
            np.maximum(largest, draws[order[..., step]], out=largest)
            as_extreme[..., step] = np.count_nonzero(largest >= ordered[..., step, None], axis=-1)
        return ranking.unsort(order, np.maximum.accumulate((1 + as_extreme) / (resamples + 1), axis=-1))

    return Decisions(level, adjusted, thresholds=lambda: np.full(strength.shape, np.nan))


def _draws(setup: Setup, m: int) -> Floats:
    """By test. With none, nothing can be rejected."""
    return np.empty((m, 0)) if setup.draws is None else setup.draws.T


def romano_wolf(t: Floats, setup: Setup) -> Decisions:
    strength = np.where(np.isnan(t), 0, np.abs(t))
    return _step_down(strength, np.abs(_draws(setup, t.shape[-1]), order="C"), setup.level)


def westfall_young(p: Floats, setup: Setup) -> Decisions:
    return _step_down(-p, np.negative(_draws(setup, p.shape[-1]), order="C"), setup.level)


def _options(level: float, given: Options) -> Options:
    return {"resamples": whole_number(given, "resamples", None, low=1, high=_MOST_RESAMPLES)}


_from_draws = partial(
    Procedure,
    takes_draws=True,
    option_names=("resamples",),
    settle=_options,
    opens_gates=True,
    assumes="The draws are from the joint distribution of the tests under the null.",
    slack=lambda options: 1 / options["resamples"],  # some packages leave out the 1 +
)

PROCEDURES = (
    _from_draws(
        "romano-wolf", "Romano-Wolf", "fwer", "arbitrary", romano_wolf,
        summary="Steps down, comparing each statistic with the largest in each resample.",
        source="Romano and Wolf 2005, 2016",
        evidence="statistic", aliases=("rwolf",),
    ),
    _from_draws(
        "westfall-young", "Westfall-Young", "fwer", "arbitrary", westfall_young,
        summary="Steps down, comparing each p-value with the smallest in each resample.",
        source="Westfall and Young 1993",
        aliases=("wyoung",),
    ),
)  # fmt: skip
