"""Dunnett's and Tukey's tests, for normal errors with one pooled variance."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np

from ledger.errors import InputError
from ledger.procedures import max_t, ranking
from ledger.procedures.core import Bools, Decisions, Floats, Procedure, ProcedureOptions, Setup
from ledger.procedures.options import whole_number

_EQUAL_LOADING = math.sqrt(0.5)  # of an arm that is as large as the control
_MOST_GROUPS = 200
_SOFTWARES_ERROR = 1e-3  # of packages that integrate by random numbers


def dunnett(t: Floats, setup: Setup) -> Decisions:
    """Dunnett 1955: the adjusted p-value of arm i is P(max T_j ≥ t_i), over all the arms j, under the null.

    With two sides it is P(max |T_j| ≥ |t_i|).
    """
    strength = _strength(t, setup)
    loadings = _loadings(setup)
    df = _pooled_df(setup)
    sides = setup.options["sides"]
    return _single_step(
        strength,
        setup.level,
        adjusted=lambda: max_t.dunnett_tail(strength, loadings, df, sides),
        critical_value=lambda: max_t.dunnett_critical_value(tuple(loadings), df, sides, setup.level),
    )


def dunnett_stepdown(t: Floats, setup: Setup) -> Decisions:
    """Dunnett and Tamhane 1991: from the strongest arm down, apply Dunnett's test to each and the weaker ones alone."""
    m = t.shape[-1]
    df = _pooled_df(setup)
    sides = setup.options["sides"]
    order, strength = ranking.strongest_first(_strength(t, setup))
    first_order = order.reshape(-1, m)[0]  # simulated arms are all of one size, so any study's order serves
    loadings = _loadings(setup)[first_order]

    def adjusted() -> Floats:
        tails = [max_t.dunnett_tail(strength[[step]], loadings[step:], df, sides)[0] for step in range(m)]
        return ranking.unsort(order, np.maximum.accumulate(tails))

    def critical_values() -> Floats:
        by_step = [max_t.dunnett_critical_value(tuple(loadings[step:]), df, sides, setup.level) for step in range(m)]
        return np.array(by_step)

    def rejected_in_many() -> Bools:
        all_passed = np.logical_and.accumulate(strength >= critical_values(), axis=-1)
        return ranking.unsort(order, all_passed.astype(float)) > 0

    return Decisions(
        setup.level,
        adjusted,
        rejected=rejected_in_many if t.ndim > 1 else None,
        thresholds=lambda: ranking.unsort(order, critical_values()),
    )


def tukey(t: Floats, setup: Setup) -> Decisions:
    """Tukey 1953 and Kramer 1956: a pair's adjusted p-value is P(Q ≥ √2 |t|), for the studentised range Q."""
    strength = _strength(t, setup)
    groups = setup.options["groups"]
    df = _pooled_df(setup)
    return _single_step(
        strength,
        setup.level,
        adjusted=lambda: max_t.tukey_tail(strength, groups, df),
        critical_value=lambda: max_t.tukey_critical_value(groups, df, setup.level),
    )


def _single_step(
    strength: Floats, level: float, adjusted: Callable[[], Floats], critical_value: Callable[[], float]
) -> Decisions:
    """Many studies at once are decided by the critical value, which spares an integral for each statistic."""

    def rejected_in_many() -> Bools:
        return strength >= critical_value()

    return Decisions(
        level,
        adjusted,
        rejected=rejected_in_many if strength.ndim > 1 else None,
        thresholds=lambda: np.broadcast_to(critical_value(), strength.shape),
    )


def _raw_p(t: Floats, setup: Setup) -> Floats:
    p = max_t.t_tail(_strength(t, setup), _pooled_df(setup), setup.options.get("sides", 2))
    return np.where(np.isnan(t + setup.columns["df"]), np.nan, p)


def _strength(t: Floats, setup: Setup) -> Floats:
    """Turn t so that larger is more evidence. One that is missing, or has no degrees of freedom beside it, is none."""
    if setup.options.get("sides") == 1:
        strength = t * setup.signs
        no_evidence = -max_t.LARGEST_T
    else:
        strength = np.abs(t)
        no_evidence = 0.0
    is_missing = np.isnan(strength + setup.columns["df"])
    return np.where(is_missing, no_evidence, np.clip(strength, -max_t.LARGEST_T, max_t.LARGEST_T))


def _pooled_df(setup: Setup) -> float:
    """`record` takes only one number of degrees of freedom. Of several in a forged table, the fewest help least."""
    return float(np.fmin.reduce(setup.columns["df"], initial=np.inf))


def _loadings(setup: Setup) -> Floats:
    """Give λ_i = √(n_i / (n_i + n_control)). Two comparisons share the control, and have the correlation λ_i λ_j."""
    n = setup.columns["n"]
    n_control = setup.columns["n_control"]
    has_sizes = np.minimum(n, n_control) > 0
    with np.errstate(all="ignore"):  # for the rows that have no sizes
        return np.where(has_sizes, np.sqrt(n / (n + n_control)), _EQUAL_LOADING)


def _dunnett_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    return {"sides": whole_number(given, "sides", 2, low=1, high=2)}


def _tukey_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    return {"groups": whole_number(given, "groups", None, low=2, high=_MOST_GROUPS)}


def _require_all_pairs(m: int, setup: Setup) -> None:
    groups = setup.options["groups"]
    pairs = math.comb(groups, 2)
    if m != pairs:
        raise InputError(
            f"tukey compares every pair, and {groups} groups have {pairs} pairs, not {m}. List them "
            "all; or use dunnett for comparisons with a control, or holm for any others."
        )


def _contrasts_with_a_control(m: int, options: ProcedureOptions) -> Floats:
    return np.hstack([-np.ones((m, 1)), np.eye(m)]) * _EQUAL_LOADING


def _contrasts_of_all_pairs(m: int, options: ProcedureOptions) -> Floats:
    means = np.eye(options["groups"])
    return np.array([second - first for first, second in combinations(means, 2)]) * _EQUAL_LOADING


_of_normal_means = partial(
    Procedure,
    evidence="statistic",
    raw_p=_raw_p,
    opens_gates=True,
    assumes="The errors are normal, with one variance in all groups.",
    slack=lambda options: _SOFTWARES_ERROR,
)


PROCEDURES = (
    _of_normal_means(
        "dunnett", "Dunnett", "fwer", "arbitrary", dunnett,
        summary="Compares each arm's t with the largest that as many arms would give against one control by chance.",
        source="Dunnett 1955",
        reads=("df", "n", "n_control"), option_names=("sides",), settle=_dunnett_options,
        contrasts=_contrasts_with_a_control,
    ),
    _of_normal_means(
        "dunnett-stepdown", "Step-down Dunnett", "fwer", "arbitrary", dunnett_stepdown,
        summary="Dunnett, step by step; it never rejects less.",
        source="Dunnett and Tamhane 1991",
        reads=("df", "n", "n_control"), option_names=("sides",), settle=_dunnett_options,
        contrasts=_contrasts_with_a_control, kind_of="dunnett",
    ),
    _of_normal_means(
        "tukey", "Tukey-Kramer", "fwer", "arbitrary", tukey,
        summary="Compares each pair's t with the range of all the groups' means.",
        source="Tukey 1953; Kramer 1956",
        reads=("df",), option_names=("groups",), settle=_tukey_options,
        check=_require_all_pairs, contrasts=_contrasts_of_all_pairs, aliases=("tukey hsd",),
    ),
)  # fmt: skip
