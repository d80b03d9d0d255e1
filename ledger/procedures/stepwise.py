"""Procedures that compare p_(k) with a threshold that depends on k alone."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ledger.errors import InputError
from ledger.procedures import ranking
from ledger.procedures.core import (
    TOLERANCE,
    Bools,
    Decisions,
    Floats,
    Procedure,
    ProcedureOptions,
    Setup,
    at_most,
    divide,
    harmonic,
)
from ledger.procedures.options import is_number, number
from ledger.procedures.step_rules import StepRule, chance_of_any, linear_step_up


def none(p: Floats, setup: Setup) -> Decisions:
    """Reject where p ≤ α."""
    return _single_step(p, setup.level, adjusted=p.copy, threshold=setup.level)


def bonferroni(p: Floats, setup: Setup) -> Decisions:
    """Dunn 1961: reject where p_i ≤ w_i α / m, for weights w of mean 1."""
    m = p.shape[-1]
    level = setup.level
    weights = mean_one(setup.weights)
    if weights is None:
        return _single_step(p, level, adjusted=lambda: p * m, threshold=level / m)
    return _single_step(p, level, adjusted=lambda: divide(p * m, weights), threshold=level * weights / m)


def sidak(p: Floats, setup: Setup) -> Decisions:
    """Šidák 1967: reject where p ≤ 1 − (1 − α)^(1/m)."""
    m = p.shape[-1]
    threshold = chance_of_any(setup.level, 1 / m)
    return _single_step(p, setup.level, adjusted=lambda: chance_of_any(p, m), threshold=threshold)


def _single_step(p: Floats, level: float, adjusted: Callable[[], Floats], threshold: Floats | float) -> Decisions:
    return Decisions(
        level,
        adjusted,
        rejected=lambda: at_most(adjusted(), level),
        thresholds=lambda: np.broadcast_to(threshold, p.shape),
    )


def holm(p: Floats, setup: Setup) -> Decisions:
    """Holm 1979: step down, with the thresholds α / (m − k + 1)."""
    weights = mean_one(setup.weights)
    if weights is not None:
        return _weighted_holm(p, setup.level, weights)
    factor = _holms_factor(p.shape[-1], setup.options.get("truncation"))
    return StepRule(steps_up=False, factor=factor).decide(p, setup.level)


def _weighted_holm(p: Floats, level: float, weights: Floats) -> Decisions:
    """Holm 1979: order by p / w and step down, with the thresholds α w_(k) / (w_(k) + … + w_(m))."""
    order, p_over_weight = ranking.sort(divide(p, weights))
    ordered_weights = weights[order]
    weight_left = np.cumsum(ordered_weights[..., ::-1], axis=-1)[..., ::-1]
    weight_left[weight_left == 0] = 1.0  # only weightless tests remain, and their p / w is infinite
    return Decisions(
        level,
        lambda: ranking.unsort(order, np.maximum.accumulate(p_over_weight * weight_left, axis=-1)),
        thresholds=lambda: ranking.unsort(order, level * ordered_weights / weight_left),
    )


def holm_sidak(p: Floats, setup: Setup) -> Decisions:
    """Holland and Copenhaver 1987: step down, with the thresholds 1 − (1 − α)^(1 / (m − k + 1))."""
    factor = _holms_factor(p.shape[-1], truncation=None)
    return StepRule(steps_up=False, factor=factor, is_sidak=True).decide(p, setup.level)


def hochberg(p: Floats, setup: Setup) -> Decisions:
    """Hochberg 1988: step up, with Holm's thresholds α / (m − k + 1)."""
    factor = _holms_factor(p.shape[-1], setup.options.get("truncation"))
    return StepRule(steps_up=True, factor=factor).decide(p, setup.level)


def _holms_factor(m: int, truncation: float | None) -> Callable[[Floats], Floats]:
    """A truncation γ mixes Holm's thresholds with Bonferroni's: α (γ / (m − k + 1) + (1 − γ) / m).

    The source is Dmitrienko, Tamhane and Wiens 2008.
    """
    if truncation is None:
        return lambda k: m + 1 - k
    return lambda k: 1 / (truncation / (m + 1 - k) + (1 - truncation) / m)


def bh(p: Floats, setup: Setup) -> Decisions:
    """Benjamini and Hochberg 1995, equation 1: step up, with the thresholds k α / m.

    With weights w of mean 1, the same is done to p / w (Genovese, Roeder and Wasserman 2006).
    """
    return linear_step_up(p.shape[-1]).decide(p, setup.level, mean_one(setup.weights))


def by(p: Floats, setup: Setup) -> Decisions:
    """Benjamini and Yekutieli 2001, Theorem 1.3: step up, with the thresholds k α / (m H_m)."""
    m = p.shape[-1]
    return linear_step_up(m, divisor=harmonic(m)).decide(p, setup.level, mean_one(setup.weights))


def lehmann_romano(p: Floats, setup: Setup) -> Decisions:
    """Lehmann and Romano 2005: step down, with the thresholds (⌊γk⌋ + 1) α / (m + ⌊γk⌋ + 1 − k).

    Under arbitrary dependence they are divided by H_(⌊γm⌋ + 1).
    """
    m = p.shape[-1]
    gamma = setup.options["gamma"]

    def too_many_false(k: Any) -> Floats:
        """Of k rejections, ⌊γk⌋ + 1 false ones are more than the share γ."""
        return np.asarray(np.floor(gamma * k * (1 + TOLERANCE)) + 1)

    divisor = harmonic(int(too_many_false(m))) if setup.dependence == "arbitrary" else 1.0

    def factor(k: Floats) -> Floats:
        return np.asarray(divisor * (m + too_many_false(k) - k) / too_many_false(k))

    return StepRule(steps_up=False, factor=factor).decide(p, setup.level)


def mean_one(weights: Floats | None) -> Floats | None:
    """Scale the weights to a mean of 1, unless a filter has left none but zeros."""
    if weights is None or not weights.any():
        return weights
    return divide(weights, weights.mean())


def _bonferronis_shares(rejected: Bools, setup: Setup) -> Floats:
    return _shared_by_weight(np.ones_like(rejected), setup.weights)


def _holms_shares(rejected: Bools, setup: Setup) -> Floats:
    return _shared_by_weight(~rejected, setup.weights)


def _shared_by_weight(has_a_share: Bools, weights: Floats | None) -> Floats:
    sharing_weights = has_a_share.astype(float) if weights is None else has_a_share * weights
    total = sharing_weights.sum(axis=-1, keepdims=True)
    return np.asarray(sharing_weights / np.where(total > 0, total, 1.0))


def _truncation_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    truncation = given.get("truncation", 0)
    if not is_number(truncation) or not 0 <= truncation <= 1:
        raise InputError(
            f"option 'truncation' is {truncation!r}. Give a number from 0 (Bonferroni) to 1 (untruncated)."
        )
    return given


def _refuse_weights_with_truncation(m: int, setup: Setup) -> None:
    if "truncation" in setup.options and setup.weights is not None:
        raise InputError("a truncated procedure takes no weights. Remove them, or use a graph.")


def _lehmann_romano_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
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
        shares=_bonferronis_shares,
        intervals="simultaneous", aliases=("bonf",),
    ),
    Procedure(
        "holm", "Holm", "fwer", "arbitrary", holm,
        summary="Bonferroni, step by step; it never rejects less.",
        source="Holm 1979",
        weights="relative", anytime=True, opens_gates=True,
        shares=_holms_shares,
        option_names=("truncation",), settle=_truncation_options, check=_refuse_weights_with_truncation,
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
        option_names=("truncation",), settle=_truncation_options,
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
        option_names=("gamma",), settle=_lehmann_romano_options,
    ),
)  # fmt: skip
