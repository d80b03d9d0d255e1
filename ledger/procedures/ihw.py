"""Independent hypothesis weighting: BH with weights that are learned from a covariate."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ledger.errors import InputError
from ledger.procedures.core import Decisions, Floats, Ints, Procedure, ProcedureOptions, Setup, at_most, divide
from ledger.procedures.options import number
from ledger.procedures.step_rules import censored_bh

_FOLDS = 5
_TESTS_PER_BIN = 200
_MOST_BINS = 20
_BINS_PER_FOLD = _MOST_BINS + 1  # one more is for blank covariates
_IDS_AT_ONCE = 100_000  # so that millions of ids are never all Python objects
# Of a bin's estimated share of effects. Between these, its odds are neither 0 nor infinite.
_LEAST_EFFECT_SHARE = 0.005
_MOST_EFFECT_SHARE = 0.95


def ihw(p: Floats, setup: Setup) -> Decisions:
    """Ignatiadis and Huber 2021: cross-weighted BH, in which no p-value above τ is rejected.

    Their guarantee holds for any way of learning the weights in which those of a fold have mean 1, and depend only on
    the covariates and the other folds' p-values, with those up to τ censored. `_cross_weights` is one such way.
    """
    assert setup.covariate is not None
    tau = setup.options["tau"]
    folds = _folds(setup.ids, p.shape[-1], setup.key)
    cells = folds * _BINS_PER_FOLD + _bins(setup.covariate)
    weights = np.apply_along_axis(_cross_weights, -1, p, cells, tau)
    return censored_bh(p, setup.level, weights, ceiling=tau)


def _folds(ids: Any, m: int, key: int) -> Ints:
    """A test's fold comes from the CRC-32 of its id in UTF-8, or else from its position, plus the key."""
    seeds = np.arange(m, dtype=np.uint64)
    if ids is not None:
        for start in range(0, m, _IDS_AT_ONCE):
            encoded = ids[start : start + _IDS_AT_ONCE].cast(bytes).to_list()
            seeds[start : start + len(encoded)] = np.fromiter(map(zlib.crc32, encoded), np.uint64, len(encoded))

    # This is the finaliser of SplitMix64.
    mixed: NDArray[np.uint64] = seeds + np.uint64(key)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(31)
    return (mixed % np.uint64(_FOLDS)).astype(np.int64)


def _bins(covariate: Floats) -> Ints:
    """The bins are quantiles, and never split ties. Blank covariates have the last bin to themselves."""
    is_blank = np.isnan(covariate)
    ordered = np.sort(covariate[~is_blank])
    bin_count = min(max(len(ordered) // _TESTS_PER_BIN, 1), _MOST_BINS)
    edges = ordered[np.arange(1, bin_count) * len(ordered) // bin_count]
    return np.where(is_blank, bin_count, np.searchsorted(edges, covariate, side="right"))


def _cross_weights(p: Floats, cells: Ints, tau: float) -> Floats:
    """Weigh each test by the odds of an effect in its bin, as the other folds show them.

    `cells` places each test in a table with a row for each fold and a column for each bin.
    """
    shape = (_FOLDS, _BINS_PER_FOLD)
    tests = np.bincount(cells, minlength=_FOLDS * _BINS_PER_FOLD).reshape(shape)
    small = np.bincount(cells, at_most(p, tau), minlength=tests.size).reshape(shape)

    # Each fold learns only how many of the other folds' p-values are at most τ.
    rate_of_small = _shrunken_rates(small.sum(axis=0) - small, tests.sum(axis=0) - tests)

    # Among true nulls that rate is τ, and the excess comes from effects.
    effect_share = np.clip((rate_of_small - tau) / (1 - tau), _LEAST_EFFECT_SHARE, _MOST_EFFECT_SHARE)
    odds = effect_share / (1 - effect_share)

    fold_sizes = np.maximum(tests.sum(axis=1, keepdims=True), 1)
    mean_odds = (odds * tests).sum(axis=1, keepdims=True) / fold_sizes
    return divide(odds, mean_odds).ravel()[cells]


def _shrunken_rates(successes: Floats, trials: Ints) -> Floats:
    """Pull the rates of each row together as far as they differ by chance alone, as James and Stein do.

    That is why a useless covariate costs almost nothing.
    """
    rates = successes / np.maximum(trials, 1)
    pooled = (successes.sum(axis=1, keepdims=True) + 0.5) / (trials.sum(axis=1, keepdims=True) + 1)
    chi_square = (trials * (rates - pooled) ** 2).sum(axis=1, keepdims=True) / (pooled * (1 - pooled))
    occupied_bins = np.count_nonzero(trials, axis=1, keepdims=True)
    trust = np.maximum(1 - divide(occupied_bins, chi_square), 0)
    return np.asarray(pooled + trust * (trials > 0) * (rates - pooled))


def _options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    for name in ("covariate", "why_independent"):
        if not isinstance(given.get(name), str):
            raise InputError(
                f"ihw needs option '{name}'. Write options: {{covariate: COLUMN, why_independent: TEXT}}, "
                "saying why that column is independent of the p-values under the null."
            )
    return given | {"tau": number(given, "tau", max(0.1, level))}


PROCEDURES = (
    Procedure(
        "ihw", "Independent hypothesis weighting", "fdr", "independent", ihw,
        summary="Weighted BH; each fold's weights come from a covariate and the other folds' censored p-values.",
        source="Ignatiadis and Huber 2021",
        option_names=("covariate", "why_independent", "tau"), settle=_options,
        assumes="The covariate is independent of the p-value under the null.",
    ),
)  # fmt: skip
