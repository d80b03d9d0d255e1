"""Online procedures: each test's level depends on the tests before it, and on no later one.

Test t is rejected if p_t ≤ α_t. Every rule for α_t spends along a sequence γ_1, γ_2, … that sums to 1 at most.
"""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from ledger.errors import InputError, did_you_mean
from ledger.procedures import ranking
from ledger.procedures.core import (
    Bools,
    Decisions,
    Floats,
    Ints,
    Procedure,
    ProcedureOptions,
    Setup,
    at_most,
    divide,
    passes,
)
from ledger.procedures.options import number

# The constants are those of the R package onlineFDR, so that the two agree.
_GAMMA_SEQUENCES: dict[str, Callable[[Floats], Floats]] = {
    "javanmard-montanari": lambda j: 0.07720838 * np.log(np.maximum(j, 2)) / (j * np.exp(np.sqrt(np.log(j)))),
    "power-1.6": lambda j: 0.4374901658 / j**1.6,
}


def alpha_spending(p: Floats, setup: Setup) -> Decisions:
    """Foster and Stine 2008: α_t = α γ_t."""
    thresholds = setup.level * _gamma(setup, p.shape[-1])
    return _decisions(p, np.broadcast_to(thresholds, p.shape), setup.level)


def lond(p: Floats, setup: Setup) -> Decisions:
    """Javanmard and Montanari 2015: α_t = β_t (D + 1), where β_t = α γ_t and D counts the discoveries before test t.

    Under arbitrary dependence β_t is divided by H_t. Under positive dependence, α_t = β_t max(D, 1) (Zrnic, Ramdas and
    Jordan 2021).
    """
    m = p.shape[-1]
    beta = setup.level * _gamma(setup, m)
    if setup.dependence == "arbitrary":
        beta /= np.cumsum(1 / ranking.ranks(m))

    def multiplier(discoveries: Ints) -> Ints:
        if setup.dependence == "positive":
            return np.maximum(discoveries, 1)
        return discoveries + 1

    # Since α_t is at most t β_t, most tests can be passed over.
    could_pass = passes(p, beta * ranking.ranks(m)).reshape(-1, m).any(axis=0)
    rejected = np.zeros(p.shape, bool)
    discoveries = np.zeros(p.shape[:-1], np.int64)
    for t in np.flatnonzero(could_pass):
        rejected[..., t] = passes(p[..., t], beta[t] * multiplier(discoveries))
        discoveries += rejected[..., t]

    discoveries_before = np.cumsum(rejected, axis=-1) - rejected
    return _decisions(p, beta * multiplier(discoveries_before), setup.level)


def e_lond(inverse_e: Floats, setup: Setup) -> Decisions:
    """Xu and Ramdas 2024: reject test t if 1 / e_t ≤ α γ_t (D + 1), whatever the dependence."""
    return lond(inverse_e, replace(setup, dependence="independent"))


def lord(p: Floats, setup: Setup) -> Decisions:
    """Ramdas, Yang, Wainwright and Jordan 2017: α_t = W_t of `_invest`, and every test is charged."""
    return _invest(p, setup, is_charged=np.ones(p.shape, bool), scale=1.0, cap=1.0)


def saffron(p: Floats, setup: Setup) -> Decisions:
    """Ramdas, Zrnic, Wainwright and Jordan 2018: α_t = min(λ, (1 − λ) W_t), and a candidate, p ≤ λ, is not charged.

    That is ADDIS with nothing discarded.
    """
    return addis(p, replace(setup, options={**setup.options, "tau": 1.0}))


def addis(p: Floats, setup: Setup) -> Decisions:
    """Tian and Ramdas 2019: α_t = min(λ, (τ − λ) W_t), and only a test with λ < p ≤ τ is charged."""
    lambda_ = setup.options["lambda"]
    tau = setup.options["tau"]
    is_candidate = at_most(p, lambda_)
    is_discarded = ~at_most(p, tau)
    return _invest(p, setup, is_charged=~is_candidate & ~is_discarded, scale=tau - lambda_, cap=lambda_)


def _invest(p: Floats, setup: Setup, is_charged: Bools, scale: float, cap: float) -> Decisions:
    """Test at α_t = min(cap, scale W_t), the rule of alpha-investing that LORD++, SAFFRON and ADDIS share.

        W_t = w₀ γ_n(0) + (α − w₀) γ_n(r₁) + α (γ_n(r₂) + γ_n(r₃) + …)

    Here r₁ < r₂ < … are the tests rejected before t, and n(r) = 1 + the number of charged tests between r and t.
    So the initial wealth w₀ and each rejection's reward are paid out along γ, on a clock that ticks at each charged
    test. As soon as a reward is earned, all its payments are added to a table of what is due at each tick.
    """
    m = p.shape[-1]
    level = setup.level
    w0 = setup.options["w0"]
    gamma = scale * _gamma(setup, m + 1)
    first_reward = (level - w0) * gamma
    later_reward = level * gamma

    # These have a row for each test and a column for each study.
    p_by_test = p.reshape(-1, m).T.copy()
    ticks = is_charged.reshape(-1, m).T
    clock_after = np.cumsum(ticks, axis=0)
    clock_before: Ints = clock_after - ticks
    thresholds = np.empty(p_by_test.shape)

    studies = np.arange(p_by_test.shape[1])
    due = np.tile(w0 * gamma, (len(studies), 1))  # by study and tick; this is the first term of W_t
    has_rejected = np.zeros(len(studies), bool)
    for t in range(m):
        thresholds[t] = np.minimum(due[studies, clock_before[t]], cap)
        rejecting = np.flatnonzero(passes(p_by_test[t], thresholds[t]))
        if not len(rejecting):
            continue
        ticks_left = m - t
        is_later = has_rejected[rejecting]
        _add_payments(due, rejecting[~is_later], clock_after[t], first_reward[:ticks_left])  # the second term
        _add_payments(due, rejecting[is_later], clock_after[t], later_reward[:ticks_left])  # one of the others
        has_rejected[rejecting] = True
    return _decisions(p, thresholds.T.reshape(p.shape), level)


def _add_payments(due: Floats, studies: Ints, clocks: Ints, payments: Floats) -> None:
    """Add to what is due to each of `studies`, from the tick on that its own clock shows."""
    starts = clocks[studies]
    for start in set(starts.tolist()):
        # A lone study may be very long, and a plain index adds to its row without copying it.
        rows = 0 if len(due) == 1 else studies[starts == start]
        due[rows, start : start + len(payments)] += payments


def _gamma(setup: Setup, count: int) -> Floats:
    """Give the first so many terms of γ. One that was given as a list goes on with zeros."""
    gamma = setup.options["gamma"]
    if isinstance(gamma, str):
        return _GAMMA_SEQUENCES[gamma](ranking.ranks(count))
    listed = np.array(gamma[:count], float)
    return np.pad(listed, (0, count - len(listed)))


def _decisions(p: Floats, thresholds: Floats, level: float) -> Decisions:
    """The adjusted value is α p_t / α_t, which means something at this level only."""
    return Decisions(level, lambda: divide(p, thresholds / level), thresholds=lambda: thresholds)


# The defaults of the options are those of onlineFDR.


def _spending_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    return {"gamma": _gamma_option(given, "javanmard-montanari", must_fall=False)}


def _lord_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    return _investing_options(level, given, usual_w0=level * 0.1, usual_gamma="javanmard-montanari")


def _saffron_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    investing = _investing_options(level, given, usual_w0=level * 0.5, usual_gamma="power-1.6")
    return investing | {"lambda": number(given, "lambda", 0.5)}


def _addis_options(level: float, given: ProcedureOptions) -> ProcedureOptions:
    tau = number(given, "tau", 0.5)
    investing = _investing_options(level, given, usual_w0=level * 0.5, usual_gamma="power-1.6")
    return investing | {"lambda": number(given, "lambda", 0.25, high=tau), "tau": tau}


def _investing_options(level: float, given: ProcedureOptions, usual_w0: float, usual_gamma: str) -> ProcedureOptions:
    rounded_w0 = float(f"{usual_w0:.15g}")  # so that a plan shows 0.005, and not 0.005000000000000001
    just_above_the_level = np.nextafter(level, 1)
    return {
        "w0": number(given, "w0", rounded_w0, high=just_above_the_level),
        "gamma": _gamma_option(given, usual_gamma, must_fall=True),
    }


def _gamma_option(given: ProcedureOptions, default: str, must_fall: bool) -> str | list[float]:
    gamma = given.get("gamma", default)
    if isinstance(gamma, str):
        if gamma not in _GAMMA_SEQUENCES:
            raise InputError(f"there is no gamma sequence '{gamma}'. {did_you_mean(gamma, _GAMMA_SEQUENCES)}")
        return gamma
    is_a_list = isinstance(gamma, list | tuple | np.ndarray)
    terms = np.asarray(gamma, float) if is_a_list else np.empty(0)
    if not len(terms) or not (terms >= 0).all() or not at_most(terms.sum(), 1.0):
        raise InputError("option 'gamma' must name a sequence, or list shares of 0 or more that sum to 1 at most.")
    if must_fall and (np.diff(terms) > 0).any():
        raise InputError("option 'gamma' rises, and this procedure's guarantee needs it not to. Sort it downward.")
    return list(terms.tolist())


PROCEDURES = (
    Procedure(
        "alpha-spending", "Alpha-spending", "fwer", "arbitrary", alpha_spending,
        summary="Online Bonferroni: test t has the share gamma(t) of the level.",
        source="Foster and Stine 2008",
        shape="online", option_names=("gamma",), settle=_spending_options,
    ),
    Procedure(
        "lond", "LOND", "fdr", "arbitrary", lond,
        summary="Alpha-spending times the discoveries so far, in the form that the stated dependence supports.",
        source="Javanmard and Montanari 2015; Zrnic, Ramdas and Jordan 2021",
        shape="online", option_names=("gamma",), settle=_spending_options,
    ),
    Procedure(
        "e-lond", "e-LOND", "fdr", "arbitrary", e_lond,
        summary="LOND on e-values, with no penalty for dependence.",
        source="Xu and Ramdas 2024",
        evidence="e", shape="online", option_names=("gamma",), settle=_spending_options,
    ),
    Procedure(
        "lord", "LORD++", "fdr", "independent", lord,
        summary="Each discovery earns level for the tests that follow it.",
        source="Ramdas, Yang, Wainwright and Jordan 2017",
        shape="online", option_names=("w0", "gamma"), settle=_lord_options,
    ),
    Procedure(
        "saffron", "SAFFRON", "fdr", "independent", saffron,
        summary="LORD that is not charged for promising p-values.",
        source="Ramdas, Zrnic, Wainwright and Jordan 2018",
        shape="online", option_names=("w0", "lambda", "gamma"), settle=_saffron_options,
    ),
    Procedure(
        "addis", "ADDIS", "fdr", "independent", addis,
        summary="SAFFRON that also discards large p-values. A missing value is charged, not discarded.",
        source="Tian and Ramdas 2019",
        shape="online", option_names=("w0", "lambda", "tau", "gamma"), settle=_addis_options,
        missing=lambda options: float(options["tau"]),  # it discards p = 1 for free
        assumes="Null p-values are uniformly conservative.",
    ),
)  # fmt: skip
