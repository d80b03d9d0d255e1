"""Dunnett's and Tukey's tests, for normal errors with one pooled variance.

Each tail is a double integral of a smooth function that dies away at both ends. The trapezoid rule gives such an
integral to many digits from a few dozen points, and with no random numbers it gives the same ones on every run.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import combinations

import numpy as np

from ledger.errors import InputError
from ledger.procedures import ranking
from ledger.procedures.core import Decisions, Floats, Options, Procedure, Setup, whole_number
from ledger.procedures.tails import f_tail

Tail = Callable[[Floats], Floats]

_WIDEST_Z = 8.5
_TRUSTED = 1e-10  # a smaller tail is lost in the integral's error, and Bonferroni's bound is then as good as exact
_EQUAL = math.sqrt(0.5)  # the loading of an arm that is as large as the control
_MOST_NODES = 4_000
_SOFTWARES_ERROR = 1e-3  # of packages that integrate by random numbers


def _normal_tail(z: Floats) -> Floats:
    from scipy.special import ndtr  # slow to import, and needed by few studies

    return np.asarray(ndtr(-z))


def _normal_nodes(step: float) -> tuple[Floats, Floats]:
    z = np.linspace(-_WIDEST_Z, _WIDEST_Z, min(math.ceil(2 * _WIDEST_Z / step) + 1, _MOST_NODES))
    density = np.exp(-(z**2) / 2)
    return z, density / density.sum()


def _spread_nodes(df: float) -> tuple[Floats, Floats]:
    """The estimated standard deviation over the true one, which is √(χ²/df), evenly spaced in its logarithm."""
    if df > 1e7:
        return np.ones(1), np.ones(1)
    error = 1 / math.sqrt(2 * df)
    logs = np.arange(-7.5 * error - 25 / df, 7.5 * error, min(0.6 * error, 0.12))
    log_density = df * (logs - np.expm1(2 * logs) / 2)
    kept = log_density > -30
    density = np.exp(log_density[kept])
    return np.exp(logs[kept]), density / density.sum()


def _single(t: Floats, df: float, sides: int) -> Floats:
    """The p-value of one comparison, uncorrected."""
    two_sided = np.array([f_tail(value * value, 1, df) for value in t.tolist()])
    return two_sided if sides == 2 else np.where(t > 0, two_sided / 2, 1 - two_sided / 2)


def _bounded(tail: Floats, single: Floats, m: int) -> Floats:
    return np.where(single < _TRUSTED, m * single, np.clip(tail, single, m * single))


def _largest_exceeds(t: Floats, loadings: Floats, df: float, sides: int) -> Floats:
    """Dunnett 1955, section 2. Given the control's mean z and the spread s, the comparisons are independent."""
    distinct, counts = np.unique(loadings, return_counts=True)
    own = np.sqrt(1 - distinct**2)
    z, z_weights = _normal_nodes(min(0.4, 0.5 * float((own / distinct).min())))
    spreads, spread_weights = _spread_nodes(df)
    limit = t[:, None, None] * spreads[:, None]
    log_none_exceeds = np.zeros((len(t), len(spreads), len(z)))
    for loading, scale, count in zip(distinct, own, counts, strict=True):
        exceeds = _normal_tail((limit - loading * z) / scale)
        if sides == 2:
            exceeds = exceeds + exceeds[..., ::-1]  # the nodes are symmetric
        with np.errstate(divide="ignore"):
            log_none_exceeds += count * np.log1p(-np.minimum(exceeds, 1))
    tail = -np.expm1(log_none_exceeds) @ z_weights @ spread_weights
    return _bounded(tail, _single(t, df, sides), len(loadings))


def _range_exceeds(t: Floats, groups: int, df: float) -> Floats:
    """The studentised range at √2 t. Given that the largest mean is z, the others must lie within the range of it."""
    z, z_weights = _normal_nodes(0.15)
    spreads, spread_weights = _spread_nodes(df)
    below = _normal_tail(-z)
    tails = []
    for value in t.tolist():
        too_far_below = _normal_tail(math.sqrt(2) * value * spreads[:, None] - z)
        differences = below ** (groups - 1) - (below - too_far_below) ** (groups - 1)
        tails.append(groups * differences @ z_weights @ spread_weights)
    return _bounded(np.array(tails), _single(t, df, 2), math.comb(groups, 2))


def _critical(tail: Tail, level: float) -> float:
    """The statistic at which a tail falls to the level, by bisection."""
    low, high = -1.0, 1.0
    while tail(np.array([high]))[0] > level and high < 1e150:
        low, high = high, 2 * high
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if tail(np.array([max(middle, 0.0)]))[0] > level else (low, middle)
    return high


@lru_cache(maxsize=4096)
def _dunnetts_critical(loadings: tuple[float, ...], df: float, sides: int, level: float) -> float:
    return _critical(partial(_largest_exceeds, loadings=np.array(loadings), df=df, sides=sides), level)


@lru_cache(maxsize=256)
def _tukeys_critical(groups: int, df: float, level: float) -> float:
    return _critical(partial(_range_exceeds, groups=groups, df=df), level)


def _pooled_df(setup: Setup) -> float:
    """`record` takes only one. Of several in a forged table, the fewest help least."""
    return float(np.fmin.reduce(setup.columns["df"], initial=np.inf))


def _strength(t: Floats, setup: Setup) -> Floats:
    """Larger is more evidence. A statistic that is missing, or has no degrees of freedom beside it, gives none."""
    one_sided = setup.options.get("sides") == 1
    strength = t * setup.signs if one_sided else np.abs(t)
    is_missing = np.isnan(strength + setup.columns["df"])
    return np.where(is_missing, -1e150 if one_sided else 0, np.clip(strength, -1e150, 1e150))


def _loadings(setup: Setup) -> Floats:
    """Two comparisons share the control, and their correlation is the product of their loadings."""
    n, n_control = setup.columns["n"], setup.columns["n_control"]
    return np.where(np.minimum(n, n_control) > 0, np.sqrt(np.abs(n / np.maximum(n + n_control, 1e-9))), _EQUAL)


def raw_p(t: Floats, setup: Setup) -> Floats:
    p = _single(_strength(t, setup), _pooled_df(setup), setup.options.get("sides", 2))
    return np.where(np.isnan(t + setup.columns["df"]), np.nan, p)


def dunnett(t: Floats, setup: Setup) -> Decisions:
    strength, loadings, df, sides = _strength(t, setup), _loadings(setup), _pooled_df(setup), setup.options["sides"]

    def critical() -> Floats:
        return np.broadcast_to(_dunnetts_critical(tuple(loadings), df, sides, setup.level), t.shape)

    return Decisions(
        setup.level,
        lambda: _largest_exceeds(strength, loadings, df, sides),
        rejected=(lambda: strength >= critical()) if t.ndim > 1 else None,
        thresholds=critical,
    )


def dunnett_stepdown(t: Floats, setup: Setup) -> Decisions:
    """Dunnett and Tamhane 1991: each comparison is held against itself and the weaker ones alone."""
    df, sides = _pooled_df(setup), setup.options["sides"]
    order, strength = ranking.strongest_first(_strength(t, setup))
    loadings = _loadings(setup)[order.reshape(-1, t.shape[-1])[0]]  # simulated arms are all of one size
    steps = range(t.shape[-1])

    def adjusted() -> Floats:
        tails = [_largest_exceeds(strength[[step]], loadings[step:], df, sides)[0] for step in steps]
        return ranking.unsort(order, np.maximum.accumulate(tails))

    def critical() -> Floats:
        return np.array([_dunnetts_critical(tuple(loadings[step:]), df, sides, setup.level) for step in steps])

    def rejected_in_many() -> np.ndarray:
        return ranking.unsort(order, np.logical_and.accumulate(strength >= critical(), axis=-1).astype(float)) > 0

    return Decisions(
        setup.level,
        adjusted,
        rejected=rejected_in_many if t.ndim > 1 else None,
        thresholds=lambda: ranking.unsort(order, critical()),
    )


def tukey(t: Floats, setup: Setup) -> Decisions:
    strength, groups, df = _strength(t, setup), setup.options["groups"], _pooled_df(setup)

    def critical() -> Floats:
        return np.broadcast_to(_tukeys_critical(groups, df, setup.level), t.shape)

    return Decisions(
        setup.level,
        lambda: _range_exceeds(strength, groups, df),
        rejected=(lambda: strength >= critical()) if t.ndim > 1 else None,
        thresholds=critical,
    )


def _dunnetts_options(level: float, given: Options) -> Options:
    return {"sides": whole_number(given, "sides", 2, low=1, high=2)}


def _require_all_pairs(m: int, setup: Setup) -> None:
    groups = setup.options["groups"]
    if m != math.comb(groups, 2):
        raise InputError(
            f"tukey compares every pair, and {groups} groups have {math.comb(groups, 2)} pairs, not {m}. List them "
            "all; or use dunnett for comparisons with a control, or holm for any others."
        )


def _against_a_control(m: int, options: Options) -> Floats:
    return np.hstack([-np.ones((m, 1)), np.eye(m)]) * _EQUAL


def _between_pairs(m: int, options: Options) -> Floats:
    means = np.eye(options["groups"])
    return np.array([second - first for first, second in combinations(means, 2)]) * _EQUAL


_of_normal_means = partial(
    Procedure,
    evidence="statistic",
    raw_p=raw_p,
    opens_gates=True,
    assumes="The errors are normal, with one variance in all groups.",
    slack=lambda options: _SOFTWARES_ERROR,
)

PROCEDURES = (
    _of_normal_means(
        "dunnett", "Dunnett", "fwer", "arbitrary", dunnett,
        summary="Compares each arm's t with the largest that as many arms would give against one control by chance.",
        source="Dunnett 1955",
        reads=("df", "n", "n_control"), option_names=("sides",), settle=_dunnetts_options,
        contrasts=_against_a_control,
    ),
    _of_normal_means(
        "dunnett-stepdown", "Step-down Dunnett", "fwer", "arbitrary", dunnett_stepdown,
        summary="Dunnett, step by step; it never rejects less.",
        source="Dunnett and Tamhane 1991",
        reads=("df", "n", "n_control"), option_names=("sides",), settle=_dunnetts_options,
        contrasts=_against_a_control, kind_of="dunnett",
    ),
    _of_normal_means(
        "tukey", "Tukey-Kramer", "fwer", "arbitrary", tukey,
        summary="Compares each pair's t with the range of all the groups' means.",
        source="Tukey 1953; Kramer 1956",
        reads=("df",), option_names=("groups",),
        settle=lambda level, given: {"groups": whole_number(given, "groups", None, low=2, high=200)},
        check=_require_all_pairs, contrasts=_between_pairs, aliases=("tukey hsd",),
    ),
)  # fmt: skip
