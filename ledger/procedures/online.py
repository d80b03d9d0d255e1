"""Online procedures: each test's level depends on the tests before it, and on no later one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace

from ledger.errors import InputError, did_you_mean
from ledger.procedures import ranking
from ledger.procedures.core import (
    Bools,
    Decisions,
    Floats,
    Ints,
    Options,
    Procedure,
    Setup,
    at_most,
    number,
    over,
    passes,
)

# The constants are those of the R package onlineFDR, so that the two agree.
SEQUENCES: dict[str, Callable[[Floats], Any]] = {
    "javanmard-montanari": lambda j: 0.07720838 * np.log(np.maximum(j, 2)) / (j * np.exp(np.sqrt(np.log(j)))),
    "power-1.6": lambda j: 0.4374901658 / j**1.6,
}


def _gamma(setup: Setup, count: int) -> Floats:
    """The first terms of the spending sequence. A list is followed by zeros."""
    gamma = setup.options["gamma"]
    if isinstance(gamma, str):
        return np.asarray(SEQUENCES[gamma](ranking.ranks(count)))
    return np.pad(np.array(gamma[:count], float), (0, max(count - len(gamma), 0)))


def _decisions(p: Floats, thresholds: Floats, level: float) -> Decisions:
    """The adjusted value is level * p / threshold: it means something at this level only."""
    return Decisions(level, lambda: over(p, thresholds / level), thresholds=lambda: thresholds)


def alpha_spending(p: Floats, setup: Setup) -> Decisions:
    return _decisions(p, np.broadcast_to(setup.level * _gamma(setup, p.shape[-1]), p.shape), setup.level)


def lond(p: Floats, setup: Setup) -> Decisions:
    """gamma_t * level * (D + 1); max(D, 1) under positive dependence; over H_t under any."""
    count = p.shape[-1]
    base = setup.level * _gamma(setup, count)
    if setup.dependence == "arbitrary":
        base /= np.cumsum(1 / ranking.ranks(count))
    head_start = setup.dependence != "positive"
    rejected = np.zeros(p.shape, bool)
    found = np.zeros(p.shape[:-1])
    hopeful = passes(p, base * ranking.ranks(count)).reshape(-1, count).any(axis=0)
    for t in np.flatnonzero(hopeful):
        rejected[..., t] = passes(p[..., t], base[t] * np.maximum(found + head_start, 1))
        found += rejected[..., t]
    earlier = np.cumsum(rejected, axis=-1) - rejected
    return _decisions(p, base * np.maximum(earlier + head_start, 1), setup.level)


def _invest(p: Floats, setup: Setup, charged: Bools, scale: float, cap: float) -> Decisions:
    """Alpha-investing. Each rejection earns wealth that is paid out along gamma, on a clock that
    ticks once for each `charged` test."""
    count, level, w0 = p.shape[-1], setup.level, setup.options["w0"]
    values, ticks = p.reshape(-1, count).T.copy(), charged.reshape(-1, count).T
    after = np.cumsum(ticks, axis=0)
    before: Ints = after - ticks
    gamma = scale * _gamma(setup, count + 1)
    reward, first_reward = level * gamma, (level - w0) * gamma
    streams = np.arange(values.shape[1])
    payout = np.tile(w0 * gamma, (len(streams), 1))  # by stream and clock
    earned = np.zeros(len(streams), bool)
    thresholds = np.empty(values.shape)
    for t in range(count):
        thresholds[t] = np.minimum(payout[streams, before[t]], cap)
        hits = np.flatnonzero(passes(values[t], thresholds[t]))
        if not len(hits):
            continue
        kinds = 2 * after[t, hits] + earned[hits]
        for kind in set(kinds.tolist()):
            clock, rows = kind // 2, hits[kinds == kind] if len(streams) > 1 else 0
            payout[rows, clock : clock + count - t] += (reward if kind % 2 else first_reward)[: count - t]
        earned[hits] = True
    return _decisions(p, thresholds.T.reshape(p.shape), level)


def lord(p: Floats, setup: Setup) -> Decisions:
    return _invest(p, setup, np.ones(p.shape, bool), scale=1.0, cap=1.0)


def addis(p: Floats, setup: Setup) -> Decisions:
    """Also SAFFRON, which discards nothing: its tau is 1."""
    cut, tau = setup.options["lambda"], setup.options.get("tau", 1.0)
    return _invest(p, setup, ~at_most(p, cut) & at_most(p, tau), scale=tau - cut, cap=cut)


def _sequence(given: Options, default: str, falling: bool = False) -> Options:
    gamma = given.get("gamma", default)
    if isinstance(gamma, str):
        if gamma not in SEQUENCES:
            raise InputError(f"there is no gamma sequence '{gamma}'. {did_you_mean(gamma, SEQUENCES)}")
        return {"gamma": gamma}
    terms = np.asarray(gamma if isinstance(gamma, list | tuple | np.ndarray) else [], float)
    if not len(terms) or not (terms >= 0).all() or not at_most(terms.sum(), 1.0):
        raise InputError("option 'gamma' must name a sequence, or list shares of 0 or more that sum to 1 at most.")
    if falling and (np.diff(terms) > 0).any():
        raise InputError("option 'gamma' rises, and this procedure's guarantee needs it not to. Sort it downward.")
    return {"gamma": terms.tolist()}


def _spending_options(level: float, given: Options) -> Options:
    return _sequence(given, "javanmard-montanari")


def _wealth(level: float, given: Options, share: float, sequence: str) -> Options:
    w0 = number(given, "w0", float(f"{level * share:.15g}"), high=np.nextafter(level, 1))
    return {"w0": w0} | _sequence(given, sequence, falling=True)


def _saffron_options(level: float, given: Options) -> Options:
    return _wealth(level, given, 0.5, "power-1.6") | {"lambda": number(given, "lambda", 0.5)}


def _addis_options(level: float, given: Options) -> Options:
    tau = number(given, "tau", 0.5)
    return _wealth(level, given, 0.5, "power-1.6") | {
        "lambda": number(given, "lambda", 0.25, high=tau),
        "tau": tau,
    }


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
        "e-lond", "e-LOND", "fdr", "arbitrary", lambda p, setup: lond(p, replace(setup, dependence="independent")),
        summary="LOND on e-values, with no penalty for dependence.",
        source="Xu and Ramdas 2024",
        evidence="e", shape="online", option_names=("gamma",), settle=_spending_options,
    ),
    Procedure(
        "lord", "LORD++", "fdr", "independent", lord,
        summary="Each discovery earns level for the tests that follow it.",
        source="Ramdas, Yang, Wainwright and Jordan 2017",
        shape="online", option_names=("w0", "gamma"),
        settle=lambda level, given: _wealth(level, given, 0.1, "javanmard-montanari"),
    ),
    Procedure(
        "saffron", "SAFFRON", "fdr", "independent", addis,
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
