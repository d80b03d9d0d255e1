"""FDR procedures that learn from the p-values how many nulls are true, or where."""

import zlib
from typing import Any

import numpy as np
from msgspec.structs import replace

from ledger.errors import InputError
from ledger.procedures import ranking
from ledger.procedures.core import TOLERANCE, Decisions, Floats, Ints, Options, Procedure, Setup, at_most, number, over
from ledger.procedures.stepwise import linear

FOLDS = 5
_GRID = 1000
_TESTS_PER_BIN = 200
_MOST_BINS = 20


def _censored_bh(p: Floats, level: float, weights: Any, ceiling: float) -> Decisions:
    """BH on p / weights, in which no p-value above `ceiling` is rejected."""
    steps = linear(p.shape[-1])
    weighted = np.where(at_most(p, ceiling), over(p, weights), np.inf)
    return Decisions(
        level,
        lambda: steps.adjusted(weighted),
        rejected=lambda: steps.rejected(weighted, level),
        thresholds=lambda: np.minimum(steps.thresholds(over(p, weights), level) * weights, ceiling),
    )


def bky(p: Floats, setup: Setup) -> Decisions:
    """Definition 6 of the paper. Its adjusted values mean something at this level only."""
    m, level = p.shape[-1], setup.level
    first = linear(m).rejected(p, level / (1 + level)).sum(axis=-1, keepdims=True)
    nulls = np.where(first == m, m, m - first)
    return _censored_bh(p, level, m / ((1 + level) * nulls), 1.0)


def sharpened(p: Floats, setup: Setup) -> Decisions:
    """As Anderson's loop over the levels 0.001, 0.002, … prints them, but with no loop."""
    on_the_grid = replace(setup, level=np.floor(setup.level * _GRID * (1 + TOLERANCE)) / _GRID)

    def q_values() -> Floats:
        least = _least_first_stage_level(np.minimum(linear(len(p)).adjusted(p), 1))
        exact = over(least, 1 - least)
        return np.maximum(np.ceil(exact * _GRID * (1 - TOLERANCE)), 1) / _GRID

    at_its_level = bky(p, on_the_grid) if on_the_grid.level else None
    return Decisions(
        setup.level,
        q_values,
        rejected=lambda: at_its_level.rejected if at_its_level else np.zeros(p.shape, bool),
        thresholds=lambda: at_its_level.thresholds() if at_its_level else np.zeros(p.shape),
    )


def _least_first_stage_level(bh: Floats) -> Floats:
    """The least c = q / (1 + q) at which BH rejects some r, and then rejects the test at c m / (m - r).

    That is the least over r of max(the r-th smallest BH value, its own × (m - r) / m). The first rises with r and the
    second falls, so it lies where they cross.
    """
    m, ordered = len(bh), np.sort(bh)
    nulls = (m - ranking.ranks(m)) / m
    crossing = np.searchsorted(over(ordered, nulls), bh)
    at_each_side = [np.maximum(ordered[r], bh * nulls[r]) for r in (crossing, np.maximum(crossing - 1, 0))]
    return np.asarray(np.minimum(*at_each_side))


def null_share(p: Floats, cut: float = 0.5) -> Floats:
    """Storey's estimate. The +1, and no cap at 1, are what the finite-sample proof needs."""
    return np.asarray((1 + np.sum(~at_most(p, cut), axis=-1, keepdims=True)) / (p.shape[-1] * (1 - cut)))


def storey(p: Floats, setup: Setup) -> Decisions:
    """The q-values are the usual ones, unless those would reject a p-value above lambda."""
    cut = setup.options["lambda"]
    weights = 1 / null_share(p, cut)
    usual = _censored_bh(p, setup.level, weights, 1.0)
    return _censored_bh(p, setup.level, weights, cut) if (usual.rejected & ~at_most(p, cut)).any() else usual


def folds(ids: Any, m: int, key: int) -> Ints:
    """Each id's fold: the CRC-32 of its UTF-8 plus the key, through SplitMix64's finaliser."""
    mixed = np.arange(m, dtype=np.uint64)
    if ids is not None:
        for start in range(0, m, 100_000):
            chunk = ids[start : start + 100_000].cast(bytes).to_list()
            mixed[start : start + len(chunk)] = np.fromiter(map(zlib.crc32, chunk), np.uint64, len(chunk))
    mixed += np.uint64(key)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed % np.uint64(FOLDS)).astype(np.int64)


def _bins(covariate: Floats) -> Ints:
    """Quantile bins that never split ties. Blank covariates have the last bin to themselves."""
    known = np.sort(covariate[~np.isnan(covariate)])
    count = min(max(len(known) // _TESTS_PER_BIN, 1), _MOST_BINS)
    edges = known[np.arange(1, count) * len(known) // count]
    return np.where(np.isnan(covariate), count, np.searchsorted(edges, covariate, side="right"))


def _cross_weights(p: Floats, cells: Ints, tau: float) -> Floats:
    """Weights of mean 1 in each fold, learned from which p-values of the other folds exceed tau."""
    shape = (FOLDS, _MOST_BINS + 1)
    tests = np.bincount(cells, minlength=FOLDS * shape[1]).reshape(shape)
    small = np.bincount(cells, at_most(p, tau), minlength=tests.size).reshape(shape)
    seen, hits = tests.sum(axis=0) - tests, small.sum(axis=0) - small
    overall = (hits.sum(axis=1, keepdims=True) + 0.5) / (seen.sum(axis=1, keepdims=True) + 1)
    rate = hits / np.maximum(seen, 1)
    # James-Stein: bins that differ by no more than chance are pulled together, so that a useless
    # covariate costs almost nothing.
    chi_square = (seen * (rate - overall) ** 2).sum(axis=1, keepdims=True) / (overall * (1 - overall))
    trust = np.maximum(1 - over(np.count_nonzero(seen, axis=1, keepdims=True), chi_square), 0)
    effects = np.clip((overall + trust * (seen > 0) * (rate - overall) - tau) / (1 - tau), 0.005, 0.95)
    odds = effects / (1 - effects)
    mean = (odds * tests).sum(axis=1, keepdims=True) / np.maximum(tests.sum(axis=1, keepdims=True), 1)
    return over(odds, mean).ravel()[cells]


def ihw(p: Floats, setup: Setup) -> Decisions:
    assert setup.covariate is not None
    tau = setup.options["tau"]
    cells = folds(setup.ids, p.shape[-1], setup.key) * (_MOST_BINS + 1) + _bins(setup.covariate)
    return _censored_bh(p, setup.level, np.apply_along_axis(_cross_weights, -1, p, cells, tau), tau)


def local_fdr(p: Floats, most_nulls: float = 1.0) -> tuple[float, Floats]:
    """A description, with no guarantee: the share of true nulls, and each test's chance of being one.

    The density of p is Grenander's estimate, the slope of the least concave majorant of its distribution.
    `most_nulls` caps the share, which p-values that pile up near 1 would otherwise drive to 1.
    """
    from scipy.optimize import isotonic_regression

    share = min(float(null_share(p)[0]), most_nulls)
    order, ordered = ranking.sort(p)
    ends = np.flatnonzero(np.diff(ordered, append=np.inf))
    ties = np.diff(ends, prepend=-1)
    sparsity = isotonic_regression(np.diff(ordered[ends], prepend=0.0) * len(p) / ties, weights=ties).x
    return share, ranking.unsort(order, np.repeat(np.minimum(share * sparsity, 1.0), ties))


def _ihw_options(level: float, given: Options) -> Options:
    for name in ("covariate", "why_independent"):
        if not isinstance(given.get(name), str):
            raise InputError(
                f"ihw needs option '{name}'. Write options: {{covariate: COLUMN, why_independent: TEXT}}, "
                "saying why that column is independent of the p-values under the null."
            )
    return given | {"tau": number(given, "tau", max(0.1, level))}


PROCEDURES = (
    Procedure(
        "bky", "Two-stage BKY", "fdr", "independent", bky,
        summary="BH twice: the first pass estimates how many nulls are true.",
        source="Benjamini, Krieger and Yekutieli 2006",
        is_tied_to_level=True, aliases=("fdr_tsbky", "benjamini-krieger-yekutieli"),
    ),
    Procedure(
        "sharpened", "Sharpened q-values", "fdr", "positive", sharpened,
        summary="The least level, in steps of 0.001, at which two-stage BKY rejects.",
        source="Anderson 2008",
        assumes="Its guarantee is proved for independent tests; under positive dependence the evidence is simulation.",
        kind_of="bky",
    ),
    Procedure(
        "storey", "Storey", "fdr", "independent", storey,
        summary="BH at the level divided by the estimated share of true nulls; gives q-values.",
        source="Storey, Taylor and Siegmund 2004",
        option_names=("lambda",), settle=lambda level, given: {"lambda": number(given, "lambda", 0.5)},
    ),
    Procedure(
        "ihw", "Independent hypothesis weighting", "fdr", "independent", ihw,
        summary="Weighted BH; each fold's weights come from a covariate and the other folds' censored p-values.",
        source="Ignatiadis and Huber 2021",
        option_names=("covariate", "why_independent", "tau"), settle=_ihw_options,
        assumes="The covariate is independent of the p-value under the null.",
    ),
)  # fmt: skip
