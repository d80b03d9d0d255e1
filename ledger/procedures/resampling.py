"""Step-down procedures that learn the tests' dependence from draws under the null."""

from functools import partial

import numpy as np

from ledger.procedures import ranking
from ledger.procedures.core import Decisions, Floats, Procedure, ProcedureOptions, Setup
from ledger.procedures.options import whole_number

_MOST_RESAMPLES = 10_000_000


def romano_wolf(t: Floats, setup: Setup) -> Decisions:
    """Romano and Wolf 2016: step-down max-T, on absolute values."""
    strength = np.where(np.isnan(t), 0, np.abs(t))
    drawn_strength = np.abs(_draws_by_test(setup, t.shape[-1]), order="C")
    return _step_down(strength, drawn_strength, setup.level)


def westfall_young(p: Floats, setup: Setup) -> Decisions:
    """Westfall and Young 1993, Algorithm 2.8: step-down min-P, which is max-T on −p.

    As in `romano_wolf`, the observed data count as one more resample.
    """
    drawn_strength = np.negative(_draws_by_test(setup, p.shape[-1]), order="C")
    return _step_down(-p, drawn_strength, setup.level)


def _step_down(strength: Floats, draws: Floats, level: float) -> Decisions:
    return Decisions(
        level,
        lambda: _max_t_adjusted(strength, draws),
        thresholds=lambda: np.full(strength.shape, np.nan),
    )


def _max_t_adjusted(strength: Floats, draws: Floats) -> Floats:
    """With the statistics in the order t_1 ≥ … ≥ t_m, and t* for those of one of the B resamples:

    p_s = (1 + #{resamples with max(t*_s, …, t*_m) ≥ t_s}) / (B + 1),  and the adjusted value is max(p_1, …, p_s).
    """
    resamples = draws.shape[1]
    order, ordered = ranking.strongest_first(strength)

    # Going up from the weakest test, each resample's maximum takes in one more test at each step.
    maxima = np.full((*strength.shape[:-1], resamples), -np.inf)
    as_extreme = np.empty(strength.shape)
    for step in reversed(range(strength.shape[-1])):
        np.maximum(maxima, draws[order[..., step]], out=maxima)
        as_extreme[..., step] = np.count_nonzero(maxima >= ordered[..., step, None], axis=-1)

    p_by_step = (1 + as_extreme) / (resamples + 1)
    return ranking.unsort(order, np.maximum.accumulate(p_by_step, axis=-1))


def _draws_by_test(setup: Setup, m: int) -> Floats:
    if setup.draws is None:
        return np.empty((m, 0))  # every adjusted value is then 1
    return setup.draws.T


def _options(level: float, given: ProcedureOptions) -> ProcedureOptions:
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
