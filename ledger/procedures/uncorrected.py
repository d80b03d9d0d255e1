"""Families for which nothing is corrected here: a joint claim, Bayes factors, descriptions and outside corrections."""

import numpy as np

from ledger.errors import InputError
from ledger.procedures.core import Decisions, Floats, Ints, Procedure, ProcedureOptions, Setup, at_most
from ledger.procedures.options import number

_BAYES_CONCLUSIONS = ("supported", "null supported", "inconclusive")


def all_of(p: Floats, setup: Setup) -> Decisions:
    """Berger 1982: reject all if the largest p-value is at most α, and else none."""
    return Decisions(
        setup.level,
        lambda: np.repeat(p.max(axis=-1, keepdims=True), p.shape[-1], axis=-1),
        thresholds=lambda: np.full(p.shape, setup.level),
    )


def bayes_factor(bf10: Floats, setup: Setup) -> Decisions:
    """An effect is supported if BF₁₀ is at least the option `for`, and the null if it is at most `against`."""
    is_supported = at_most(setup.options["for"], bf10)

    def conclusions() -> Ints:
        is_null_supported = at_most(bf10, setup.options["against"])
        supported, null_supported, inconclusive = range(len(_BAYES_CONCLUSIONS))
        return np.select([is_supported, is_null_supported], [supported, null_supported], inconclusive)

    return Decisions(
        setup.level,
        lambda: _blank_like(bf10),
        rejected=lambda: is_supported,
        thresholds=lambda: np.full(bf10.shape, setup.options["for"]),
        conclusions=conclusions,
    )


def descriptive(estimates: Floats, setup: Setup) -> Decisions:
    return Decisions(
        setup.level,
        lambda: _blank_like(estimates),
        thresholds=lambda: _blank_like(estimates),
        tested=lambda: np.zeros(estimates.shape, bool),
        conclusions=lambda: np.zeros(estimates.shape, np.int64),
    )


def external(adjusted: Floats, setup: Setup) -> Decisions:
    """A test that has a p-value and no adjusted one was filtered out, as DESeq2 does to genes with few reads."""
    is_filtered = np.isnan(adjusted) & ~np.isnan(setup.columns["p"])
    return Decisions(
        setup.level,
        lambda: np.where(is_filtered, np.nan, np.nan_to_num(adjusted, nan=1.0)),
        thresholds=lambda: _blank_like(adjusted),
        tested=lambda: ~is_filtered,
    )


def _blank_like(values: Floats) -> Floats:
    return np.full(values.shape, np.nan)


def _bayes_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    if "for" not in given:
        raise InputError("bayes-factor needs its thresholds. Write, for example, options: {for: 6, against: 1/6}.")
    supporting = number(given, "for", 0, low=1, high=np.inf)
    against = number(given, "against", 1 / supporting, high=np.inf)
    if against == 1:
        raise InputError("option 'against' is 1, which is no evidence for the null. Give a threshold such as 1/6.")
    if against > 1:  # it was written as the evidence for the null: 6 for 1/6
        against = 1 / against
    return {"for": supporting, "against": against}


def _external_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    method = given.get("method")
    if not isinstance(method, str) or not method.strip():
        raise InputError("external needs to name the correction. Write, for example, options: {method: DESeq2's padj}.")
    return given


PROCEDURES = (
    Procedure(
        "all-of", "Intersection-union test", "fwer", "arbitrary", all_of,
        summary="Rejects all or none, by the largest p-value: co-primary outcomes, two one-sided tests, guardrails.",
        source="Berger 1982",
        opens_gates=True, is_uncorrected=True, is_joint=True, aliases=("intersection-union", "tost"),
    ),
    Procedure(
        "bayes-factor", "Bayes factors", None, "arbitrary", bayes_factor,
        summary="Each Bayes factor is held against the registered thresholds for and against an effect.",
        source="Jeffreys 1961",
        evidence="bf10", has_level=False, option_names=("for", "against"), settle=_bayes_options,
        conclusions=_BAYES_CONCLUSIONS, is_uncorrected=True,
    ),
    Procedure(
        "descriptive", "Description only", None, "arbitrary", descriptive,
        summary="Must be reported, and may claim nothing: safety, estimation, checks.",
        source="",
        evidence="estimate", has_level=False, conclusions=("descriptive",), is_uncorrected=True,
    ),
    Procedure(
        "external", "External correction", None, "arbitrary", external,
        summary="Takes adjusted values that were made elsewhere, and holds them against the level.",
        source="",
        evidence="external", reads=("p",), option_names=("method",), settle=_external_options, is_recomputed=False,
    ),
)  # fmt: skip
