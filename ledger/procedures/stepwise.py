"""Procedures that compare the k-th smallest p-value with a threshold that depends on k alone."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from msgspec import Struct

from ledger.errors import InputError
from ledger.procedures import ranking
from ledger.procedures.core import (
    TOLERANCE,
    Bools,
    Decisions,
    Floats,
    Options,
    Procedure,
    Setup,
    at_most,
    harmonic,
    number,
    over,
)


class Steps(Struct, frozen=True):
    """A step-up or step-down rule."""

    up: bool
    factor: Callable[[Floats], Floats]
    """By rank: the threshold is level / factor. It is at least 1 and never grows with the rank."""
    sidak: bool = False

    def scale(self, ordered: Floats) -> Floats:
        """The level at which each of the smallest values, in order, would just pass its own step.

        It may overwrite `ordered`.
        """
        factor = self.factor(ranking.ranks(ordered.shape[-1]))
        return _any_of(ordered, factor) if self.sidak else np.multiply(ordered, factor, out=ordered)

    def adjusted(self, p: Floats) -> Floats:
        order, ordered = ranking.sort(p)
        scaled = self.scale(ordered)
        if self.up:
            return ranking.unsort(order, ranking.least_from_right(scaled))
        return ranking.unsort(order, np.maximum.accumulate(scaled, axis=-1, out=scaled))

    def rejected(self, p: Floats, level: float) -> Bools:
        # No value above the level can pass, so a long vector needs only its small values sorted.
        ordered = np.sort(p.compress(at_most(p, level)) if p.ndim == 1 else p, axis=-1)
        passed = at_most(self.scale(ordered.copy()), level)
        if not self.up:
            passed = np.logical_and.accumulate(passed, axis=-1)
        return np.asarray(p <= np.max(ordered, axis=-1, where=passed, initial=-1.0, keepdims=True))

    def thresholds(self, p: Floats, level: float) -> Floats:
        factor = self.factor(ranking.ranks(p.shape[-1]))
        return ranking.unsort(ranking.sort(p)[0], _any_of(level, 1 / factor) if self.sidak else level / factor)

    def decide(self, p: Floats, level: float, weights: Floats | None = None) -> Decisions:
        """`weights` have mean 1."""
        weighted = p if weights is None else over(p, weights)
        return Decisions(
            level,
            lambda: self.adjusted(weighted),
            rejected=lambda: self.rejected(weighted, level),
            thresholds=lambda: self.thresholds(weighted, level) * (1.0 if weights is None else weights),
        )


def _any_of(p: Any, count: Any) -> Floats:
    """1 - (1 - p)^count, without the cancellation that turns a tiny p into 0."""
    with np.errstate(divide="ignore"):
        return np.asarray(-np.expm1(count * np.log1p(-p)))


def linear(m: int, price: float = 1.0) -> Steps:
    """The step-up rule of Benjamini and Hochberg, at the level divided by `price`."""
    return Steps(up=True, factor=lambda k: m * price / k)


def mean_one(weights: Floats | None) -> Floats | None:
    return None if weights is None else over(weights, weights.mean()) if weights.any() else weights


def _single_step(level: float, p: Floats, scaled: Callable[[], Floats], threshold: Any) -> Decisions:
    return Decisions(
        level,
        scaled,
        rejected=lambda: at_most(scaled(), level),
        thresholds=lambda: np.broadcast_to(threshold, p.shape),
    )


def none(p: Floats, setup: Setup) -> Decisions:
    return _single_step(setup.level, p, p.copy, setup.level)


def bonferroni(p: Floats, setup: Setup) -> Decisions:
    m, level = p.shape[-1], setup.level
    if (weights := mean_one(setup.weights)) is None:
        return _single_step(level, p, lambda: p * m, level / m)
    return _single_step(level, p, lambda: over(p * m, weights), level * weights / m)


def sidak(p: Floats, setup: Setup) -> Decisions:
    m = p.shape[-1]
    return _single_step(setup.level, p, lambda: _any_of(p, m), _any_of(setup.level, 1 / m))


def _holms_factor(m: int, options: Mapping[str, Any]) -> Callable[[Floats], Floats]:
    """Truncated (Dmitrienko, Tamhane and Wiens 2008), each threshold is a mixture of Holm's and Bonferroni's."""
    if (truncation := options.get("truncation")) is None:
        return lambda k: m + 1 - k
    return lambda k: 1 / (truncation / (m + 1 - k) + (1 - truncation) / m)


def _truncation(level: float, given: Options) -> Options:
    truncation = given.get("truncation", 0)
    if isinstance(truncation, bool) or not isinstance(truncation, int | float) or not 0 <= truncation <= 1:
        raise InputError(
            f"option 'truncation' is {truncation!r}. Give a number from 0 (Bonferroni) to 1 (untruncated)."
        )
    return given


def _require_no_weights(m: int, setup: Setup) -> None:
    if "truncation" in setup.options and setup.weights is not None:
        raise InputError("a truncated procedure takes no weights. Remove them, or use a graph.")


def holm(p: Floats, setup: Setup) -> Decisions:
    m, level = p.shape[-1], setup.level
    if (weights := mean_one(setup.weights)) is None:
        return Steps(up=False, factor=_holms_factor(m, setup.options)).decide(p, level)
    # Holm 1979, Theorem 2: order by p / w; each test has its share of the weight not yet rejected.
    order, ordered = ranking.sort(over(p, weights))
    left = np.cumsum(weights[order][..., ::-1], axis=-1)[..., ::-1]
    left[left == 0] = 1.0  # only weightless tests remain, and their p / w is infinite
    return Decisions(
        level,
        lambda: ranking.unsort(order, np.maximum.accumulate(ordered * left, axis=-1)),
        thresholds=lambda: ranking.unsort(order, level * weights[order] / left),
    )


def holm_sidak(p: Floats, setup: Setup) -> Decisions:
    return Steps(up=False, factor=lambda k: p.shape[-1] + 1 - k, sidak=True).decide(p, setup.level)


def hochberg(p: Floats, setup: Setup) -> Decisions:
    return Steps(up=True, factor=_holms_factor(p.shape[-1], setup.options)).decide(p, setup.level)


def bh(p: Floats, setup: Setup) -> Decisions:
    return linear(p.shape[-1]).decide(p, setup.level, mean_one(setup.weights))


def by(p: Floats, setup: Setup) -> Decisions:
    m = p.shape[-1]
    return linear(m, harmonic(m)).decide(p, setup.level, mean_one(setup.weights))


def lehmann_romano(p: Floats, setup: Setup) -> Decisions:
    m, gamma = p.shape[-1], setup.options["gamma"]

    def allowed(k: Any) -> Floats:
        return np.asarray(np.floor(gamma * k * (1 + TOLERANCE)) + 1)

    price = harmonic(int(allowed(m))) if setup.dependence == "arbitrary" else 1.0
    return Steps(up=False, factor=lambda k: price * (m + allowed(k) - k) / allowed(k)).decide(p, setup.level)


def _share_among(sharing: Bools, setup: Setup) -> Floats:
    weights = sharing * (1.0 if setup.weights is None else setup.weights)
    total = weights.sum(axis=-1, keepdims=True)
    return np.asarray(weights / np.where(total > 0, total, 1.0))


def _fdx_options(level: float, given: Options) -> Options:
    return {"gamma": number(given, "gamma", 0.1)}


PROCEDURES = (
    Procedure(
        "none", "No correction", "per-test", "arbitrary", none,
        summary="Each p-value is compared with the level, uncorrected.",
        source="",
        is_uncorrected=True, aliases=("uncorrected", "unadjusted", "raw"),
    ),
    Procedure(
        "bonferroni", "Bonferroni", "fwer", "arbitrary", bonferroni,
        summary="Each test has a fixed share of the level.",
        source="Dunn 1961",
        weights="relative", anytime=True, opens_gates=True,
        shares=lambda rejected, setup: _share_among(np.ones_like(rejected), setup),
        intervals="simultaneous", aliases=("bonf",),
    ),
    Procedure(
        "holm", "Holm", "fwer", "arbitrary", holm,
        summary="Bonferroni, step by step; it never rejects less.",
        source="Holm 1979",
        weights="relative", anytime=True, opens_gates=True,
        shares=lambda rejected, setup: _share_among(~rejected, setup),
        option_names=("truncation",), settle=_truncation, check=_require_no_weights,
        aliases=("holm-bonferroni", "bonferroni-holm"),
    ),
    Procedure(
        "sidak", "Šidák", "fwer", "independent", sidak,
        summary="The exact single-step threshold for independent tests.",
        source="Šidák 1967",
        opens_gates=True,
    ),
    Procedure(
        "holm-sidak", "Holm-Šidák", "fwer", "independent", holm_sidak,
        summary="Šidák, step by step.",
        source="Holland and Copenhaver 1987",
        opens_gates=True,
    ),
    Procedure(
        "hochberg", "Hochberg", "fwer", "positive", hochberg,
        summary="Holm's thresholds, stepping up from the largest p-value.",
        source="Hochberg 1988",
        opens_gates=True,
        option_names=("truncation",), settle=_truncation,
        aliases=("simes-hochberg",),
    ),
    Procedure(
        "bh", "Benjamini-Hochberg", "fdr", "positive", bh,
        summary="Rejects the k smallest p-values, for the largest k with p ≤ level × k / m.",
        source="Benjamini and Hochberg 1995; weights: Genovese, Roeder and Wasserman 2006",
        weights="relative", opens_gates=True,
        intervals="false-coverage", aliases=("fdr_bh", "fdr"),
    ),
    Procedure(
        "by", "Benjamini-Yekutieli", "fdr", "arbitrary", by,
        summary="BH at the level divided by 1 + 1/2 + … + 1/m.",
        source="Benjamini and Yekutieli 2001",
        weights="relative", opens_gates=True,
        subset_price=harmonic, aliases=("fdr_by",),
    ),
    Procedure(
        "lehmann-romano", "Lehmann-Romano", "fdx", "arbitrary", lehmann_romano,
        summary="Steps down; under arbitrary dependence its thresholds shrink by a harmonic sum.",
        source="Lehmann and Romano 2005",
        option_names=("gamma",), settle=_fdx_options,
    ),
)  # fmt: skip
