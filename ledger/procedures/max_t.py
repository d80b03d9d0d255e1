"""The null distribution of the largest of several t statistics: against one control, or between all pairs.

Each tail is a double integral, over a standard normal z and over s = √(χ²/df), the estimated standard deviation as a
multiple of the true one. The integrand is smooth and dies away at both ends. The trapezoid rule gives such an integral
to many digits from a few dozen points, and with no random numbers it gives the same ones on every run.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from ledger.procedures.core import Floats
from ledger.procedures.tails import AS_GOOD_AS_INFINITE, f_tail

LARGEST_T = 1e150  # its square is still a float

_WIDEST_Z = 8.5
_MOST_Z_NODES = 4_000
_LEAST_LOG_DENSITY = -30  # of s, against its peak
_LEAST_TRUSTED_TAIL = 1e-10  # a smaller one is lost in the integral's error, and Bonferroni's bound is as good as exact
_BISECTIONS = 40


def t_tail(t: Floats, df: float, sides: int) -> Floats:
    """Give the uncorrected p-value of each statistic."""
    two_sided: Floats = np.array([f_tail(value * value, 1, df) for value in t.tolist()])
    if sides == 2:
        return two_sided
    return np.where(t > 0, two_sided / 2, 1 - two_sided / 2)


def dunnett_tail(t: Floats, loadings: Floats, df: float, sides: int) -> Floats:
    """Give P(max T_j ≥ t) for each t, where T_i and T_j have the correlation λ_i λ_j (Dunnett 1955).

    Given the control's standardised mean z and the deviation s, the comparisons are independent. So with one side

        P = 1 − E[ Π_j Φ((t s − λ_j z) / √(1 − λ_j²)) ]
    """
    distinct_loadings, arm_counts = np.unique(loadings, return_counts=True)
    residual_sds = np.sqrt(1 - distinct_loadings**2)
    # A factor of the product goes from 0 to 1 over about this much of z, and the nodes must resolve that.
    narrowest_rise = float((residual_sds / distinct_loadings).min())
    z, z_weights = _z_nodes(spacing=min(0.4, 0.5 * narrowest_rise))
    s, s_weights = _s_nodes(df)

    limits = t[:, None, None] * s[:, None]  # the axes are t, s and z
    log_none_exceeds = np.zeros((len(t), len(s), len(z)))
    for loading, residual_sd, arms in zip(distinct_loadings, residual_sds, arm_counts, strict=True):
        exceeds = _normal_tail((limits - loading * z) / residual_sd)
        if sides == 2:
            exceeds = exceeds + exceeds[..., ::-1]  # the lower tail at z is the upper tail at −z
        with np.errstate(divide="ignore"):
            log_none_exceeds += arms * np.log1p(-np.minimum(exceeds, 1))
    tails = -np.expm1(log_none_exceeds) @ z_weights @ s_weights
    return _within_bonferronis_bounds(tails, t_tail(t, df, sides), len(loadings))


def tukey_tail(t: Floats, groups: int, df: float) -> Floats:
    """Give P(Q ≥ √2 t) for each t, where Q is the studentised range of k groups.

    Any of the k means may be the largest, z. The others all lie below it, but not all within √2 t s of it:

        P = k E[ Φ(z)^(k−1) − (Φ(z) − Φ(z − √2 t s))^(k−1) ]
    """
    z, z_weights = _z_nodes(spacing=0.15)
    s, s_weights = _s_nodes(df)
    below = _normal_tail(-z)
    tails = []
    for value in t.tolist():
        far_below = _normal_tail(math.sqrt(2) * value * s[:, None] - z)
        any_far_below = below ** (groups - 1) - (below - far_below) ** (groups - 1)
        tails.append(groups * any_far_below @ z_weights @ s_weights)
    return _within_bonferronis_bounds(np.array(tails), t_tail(t, df, sides=2), math.comb(groups, 2))


@lru_cache(maxsize=4096)
def dunnett_critical_value(loadings: tuple[float, ...], df: float, sides: int, level: float) -> float:
    return _critical_value(partial(dunnett_tail, loadings=np.array(loadings), df=df, sides=sides), level)


@lru_cache(maxsize=256)
def tukey_critical_value(groups: int, df: float, level: float) -> float:
    return _critical_value(partial(tukey_tail, groups=groups, df=df), level)


def _critical_value(tail: Callable[[Floats], Floats], level: float) -> float:
    """Find the statistic at which a tail falls to the level, by bisection."""

    def is_too_small(t: float) -> bool:
        return bool(tail(np.array([max(t, 0.0)]))[0] > level)

    low = -1.0
    high = 1.0
    while is_too_small(high) and high < LARGEST_T:
        low = high
        high *= 2
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if is_too_small(middle):
            low = middle
        else:
            high = middle
    return high


def _within_bonferronis_bounds(tails: Floats, raw_p: Floats, m: int) -> Floats:
    """The chance that any of m statistics is as large lies between that of one and m times that."""
    return np.where(raw_p < _LEAST_TRUSTED_TAIL, m * raw_p, np.clip(tails, raw_p, m * raw_p))


def _z_nodes(spacing: float) -> tuple[Floats, Floats]:
    """Give values of z, symmetric about 0, and their weights."""
    count = min(math.ceil(2 * _WIDEST_Z / spacing) + 1, _MOST_Z_NODES)
    z = np.linspace(-_WIDEST_Z, _WIDEST_Z, count)
    density = np.exp(-(z**2) / 2)
    return z, density / density.sum()


def _s_nodes(df: float) -> tuple[Floats, Floats]:
    """Give values of s, evenly spaced in their logarithm, and their weights."""
    if df > AS_GOOD_AS_INFINITE:
        return np.ones(1), np.ones(1)
    # With many degrees of freedom, log s is nearly normal. With few, it has a long lower tail, like exp(df log s).
    sd = 1 / math.sqrt(2 * df)
    highest = 7.5 * sd
    lowest = -highest - 25 / df
    log_s = np.arange(lowest, highest, min(0.6 * sd, 0.12))
    log_density = df * (log_s - np.expm1(2 * log_s) / 2)
    matters = log_density > _LEAST_LOG_DENSITY
    density = np.exp(log_density[matters])
    return np.exp(log_s[matters]), density / density.sum()


def _normal_tail(z: Floats) -> Floats:
    from scipy.special import ndtr  # slow to import, and needed by few studies

    return np.asarray(ndtr(-z))
