"""Does each procedure and stopping rule hold its error rate, with true effects present and with none?

Prints a table, and exits 1 if any rate is more than four standard errors above its level. The tests run
the same scenarios with fewer replications.

python benchmarks/error_rates.py [REPLICATIONS]
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy.special import ndtr

from ledger.decide import engine, simulation
from ledger.model import roster, rules
from ledger.model.plan import Plan
from ledger.procedures import REGISTRY, apply

LEVEL = 0.1
IDS = [f"{index // 4}/{index % 4}" for index in range(20)]
LOOKS = {"rule": "group-sequential", "looks": [100, 200, 300], "spending": "pocock", "sides": 1}
CORRELATION = {"independent": 0.0, "positive": 0.5, "arbitrary": -0.05}


@dataclass(frozen=True)
class Rate:
    scenario: str
    effects: str
    criterion: str
    value: float
    error: float

    @property
    def holds(self) -> bool:
        return self.value <= LEVEL + 4 * self.error


def family(procedure: str, ids: list[str] = IDS, **keys: Any) -> dict[str, Any]:
    hypotheses: list[Any] = ids
    if procedure == "graph":
        hypotheses = [
            {"id": id_, "passes": {ids[index - 1]: 0.5, ids[index - 3]: 0.5}} for index, id_ in enumerate(ids)
        ]
    return {
        "id": procedure,
        "level": LEVEL,
        "procedure": procedure,
        "dependence": REGISTRY[procedure].needs,
        "hypotheses": hypotheses,
    } | keys


def plan_of(families: list[dict[str, Any]], stopping: dict[str, Any] | None = None) -> Plan:
    stopping = stopping or {"rule": "fixed", "n": 100}
    return rules.settle(Plan.model_validate({"title": "Simulated", "stopping": stopping, "families": families}))


def scenarios() -> dict[str, Plan]:
    special = ("none", "ihw", "lehmann-romano", "tree-bh")  # these have functions of their own below
    plans = {name: plan_of([family(name)]) for name in REGISTRY if name not in special}
    plans |= {
        f"e-bh, {name}": plan_of([family("e-bh", options={"calibrator": name})]) for name in ("power", "by-steps")
    }
    plans |= {f"lond, {name}": plan_of([family("lond", dependence=name)]) for name in ("positive", "independent")}
    weighted = [{"id": id_, "weight": 1 + index % 5} for index, id_ in enumerate(IDS)]
    plans |= {
        f"{name}, weighted": plan_of([family(name, hypotheses=weighted)]) for name in ("bonferroni", "holm", "bh", "by")
    }
    plans |= {f"{name}, three looks": plan_of([family(name)], LOOKS) for name, each in REGISTRY.items() if each.shares}
    plans |= {
        f"{name}, anytime": plan_of([family(name)], {"rule": "anytime"})
        for name, each in REGISTRY.items()
        if each.anytime
    }
    gated = [family("holm", IDS[:8]), family("bonferroni", IDS[8:], after="holm")]
    return plans | {"a gate": plan_of(gated), "a gate, three looks": plan_of(gated, LOOKS)}


def simulated(name: str, plan: Plan, replications: int) -> Iterator[Rate]:
    first = plan.families[0]
    correlation = 0.0 if first.procedure == "knockoff-plus" else CORRELATION[first.dependence]
    for label, size in (("none", 0.0), ("some", 4.0)):
        effects = np.where(np.arange(20) < (14 if first.procedure == "knockoff-plus" else 8), size, 0.0)
        study = simulation.simulate(
            plan, roster.build(plan, {}), effects, correlation=correlation, sides=1, replications=replications, seed=1,
            compare=False, advance=lambda done: None,
        ).study  # fmt: skip
        rate = study.fwer if first.criterion == "fwer" else study.fdr
        yield Rate(name, label, str(first.criterion), rate.value, rate.error)


def _decide(plan: Plan, p: np.ndarray, covariate: np.ndarray | None = None) -> np.ndarray:
    setup = engine.setup_of(plan, plan.families[0], roster.build(plan, {}))
    return apply(plan.families[0].method, p, replace(setup, covariate=covariate)).rejected


def _rate(scenario: str, size: float, criterion: str, errors: np.ndarray) -> Rate:
    return Rate(scenario, "some" if size else "none", criterion, errors.mean(), errors.std() / len(errors) ** 0.5)


def _fdp(rejected: np.ndarray, null: np.ndarray) -> np.ndarray:
    return (rejected & null).sum(axis=-1) / np.maximum(rejected.sum(axis=-1), 1)


def other_criteria(replications: int) -> Iterator[Rate]:
    rng = np.random.default_rng(2)
    for size in (0.0, 3.5):
        effects = np.where(np.isin(np.arange(20), [0, 1, 2, 4, 5, 8, 9, 10, 11, 12]), size, 0.0)
        null, p = effects == 0, ndtr(-effects - rng.standard_normal((replications, 20)))
        yield _rate("none", size, "per-test", _decide(plan_of([family("none")]), p)[:, null].mean(axis=1))
        for dependence in ("arbitrary", "positive"):
            plan = plan_of([family("lehmann-romano", dependence=dependence, options={"gamma": 0.2})])
            yield _rate(f"lehmann-romano, {dependence}", size, "fdx", _fdp(_decide(plan, p), null) > 0.2)
        leaves = _decide(plan_of([family("tree-bh")]), p).reshape(-1, 5, 4)
        selected = leaves.any(axis=-1)  # with Simes values and one level, a selected branch has a rejected leaf
        yield _rate("tree-bh, branches", size, "fdr", _fdp(selected, null.reshape(5, 4).all(axis=1)))
        within = _fdp(leaves, null.reshape(5, 4)).sum(axis=1) / np.maximum(selected.sum(axis=1), 1)
        yield _rate("tree-bh, leaves", size, "selective fdr", within)


def weighting(replications: int, size: float, m: int = 3000) -> tuple[Rate, float, float]:
    """ihw's FDR, and the mean discoveries of ihw and of bh, where effects grow commoner with the covariate."""
    rng = np.random.default_rng(3)
    covariate, ids = rng.random(m), [f"g{index}" for index in range(m)]
    effects = size * (rng.random((replications, m)) < 0.5 * covariate**4)
    p = ndtr(-effects - rng.standard_normal(effects.shape))
    ihw = _decide(
        plan_of([family("ihw", ids, options={"covariate": "x", "why_independent": "Simulated"})]), p, covariate
    )
    bh = _decide(plan_of([family("bh", ids)]), p)
    return _rate("ihw", size, "fdr", _fdp(ihw, effects == 0)), ihw.sum() / replications, bh.sum() / replications


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200_000
    rates = [rate for name, plan in scenarios().items() for rate in simulated(name, plan, count)]
    (without, *_), (with_effects, by_ihw, by_bh) = (weighting(count // 50, size) for size in (0.0, 2.5))
    rates += [*other_criteria(count), without, with_effects]
    print(f"| Scenario | True effects | Criterion | Rate (level {LEVEL}) | Standard error |\n|---|---|---|--:|--:|")
    for rate in rates:
        print(f"| {rate.scenario} | {rate.effects} | {rate.criterion} | {rate.value:.4f} | {rate.error:.4f} |")
    print(f"\nOn an informative covariate, ihw finds {by_ihw:.0f} where bh finds {by_bh:.0f}.")
    sys.exit(not all(rate.holds for rate in rates))
