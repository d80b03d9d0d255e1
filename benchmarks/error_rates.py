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

from ledger.decide import engine, plan_rules, roster, simulation
from ledger.model.plan import Plan
from ledger.procedures import REGISTRY, apply

LEVEL = 0.1
IDS = [f"{index // 4}/{index % 4}" for index in range(20)]
LOOKS = {"rule": "group-sequential", "looks": [100, 200, 300], "spending": "pocock", "sides": 1}
OPTIONS = {"tukey": {"groups": 6}, "romano-wolf": {"resamples": 199}, "westfall-young": {"resamples": 199}}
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
        "options": OPTIONS.get(procedure, {}),
        "hypotheses": hypotheses[:15] if procedure == "tukey" else hypotheses,
    } | keys


def plan_of(families: list[dict[str, Any]], stopping: dict[str, Any] | None = None) -> Plan:
    stopping = stopping or {"rule": "fixed", "n": 100}
    return plan_rules.settle(Plan.model_validate({"title": "Simulated", "stopping": stopping, "families": families}))


def scenarios() -> dict[str, Plan]:
    special = ("none", "ihw", "lehmann-romano", "tree-bh")  # these have functions of their own below
    plans = {name: plan_of([family(name)]) for name, each in REGISTRY.items() if each.criterion and name not in special}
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
    for name in ("dunnett", "dunnett-stepdown"):
        plans[f"{name}, one-sided"] = plan_of([family(name, options={"sides": 1})])
    plans["sharpened, independent"] = plan_of([family("sharpened", dependence="independent")])
    plans["all-of, one true null"] = plan_of([family("all-of", IDS[:9])])
    return plans | gated() | scheduled()


def gated() -> dict[str, Plan]:
    """The first eight tests are those that may have effects."""
    first, second = family("holm", IDS[:8]), family("bonferroni", IDS[8:], after="holm")
    plans = {"a gate": plan_of([first, second]), "a gate, three looks": plan_of([first, second], LOOKS)}
    for name in ("holm", "hochberg"):
        parent = family(name, IDS[:10], options={"truncation": 0.5})
        plans[f"a parallel gate, {name}"] = plan_of(
            [parent, second | {"hypotheses": IDS[10:], "after": name, "gate": "parallel"}]
        )
    for label, stopping in (("", {"rule": "fixed", "n": 100}), (", three looks", LOOKS)):
        stages = [{"id": each["id"], "stopping": stopping, "families": [each]} for each in (first, second)]
        plans[f"two stages with a gate{label}"] = plan_rules.settle(
            Plan.model_validate({"title": "Simulated", "stages": stages})
        )
    return plans


def scheduled() -> dict[str, Plan]:
    ways = [{1: 235, 2: 330, 3: 416}, {1: 370, 2: 468}, {1: 400}, {2: 90, 3: 300}]
    graph = family("graph", IDS[:12])
    own = [each | {"looks": ways[index % 4]} for index, each in enumerate(graph["hypotheses"])]
    directed = [each | {"direction": "greater", "sides": 2} for each in graph["hypotheses"]]
    once = family("hochberg", IDS[8:], after="holm", at=2)
    without_spending = LOOKS | {"spending": None}
    return {
        "own looks": plan_of([graph | {"hypotheses": own}], LOOKS),
        "two-sided with directions, three looks": plan_of([graph | {"hypotheses": directed}], LOOKS),
        "a family at one look": plan_of([family("holm", IDS[:8]), once], LOOKS),
        "haybittle-peto": plan_of([family("holm")], LOOKS | {"spending": "haybittle-peto", "interim_p": 0.01}),
        "given boundaries": plan_of([family("fixed-sequence")], without_spending | {"boundaries": [0.02, 0.04, 0.078]}),
    }


def simulated(name: str, plan: Plan, replications: int) -> Iterator[Rate]:
    first, hypotheses = plan.families[0], roster.build(plan, {})
    correlation = 0.0 if first.procedure == "knockoff-plus" else CORRELATION[first.dependence]
    for label, size in (("none", 0.0), ("some", 4.0)):
        effects = np.where(
            np.arange(len(hypotheses.ids)) < (14 if first.procedure == "knockoff-plus" else 8), size, 0.0
        )
        study = simulation.simulate(
            plan, hypotheses, effects, correlation=correlation, sides=1, replications=replications, seed=1,
            compare=False, advance=lambda done: None,
        ).study  # fmt: skip
        rate = study.fwer if first.criterion == "fwer" else study.fdr
        yield Rate(name, label, str(first.criterion), rate.value, rate.error)


def _decide(plan: Plan, p: np.ndarray, **more: Any) -> np.ndarray:
    setup = engine.setup_of(plan, plan.families[0], roster.build(plan, {}))
    return apply(plan.families[0].method, p, replace(setup, **more)).rejected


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


def small_samples(replications: int) -> Iterator[Rate]:
    """Five groups of three, whose pooled variance is estimated, and in which every null is true."""
    groups = np.random.default_rng(4).standard_normal((replications, 5, 3))
    error = np.sqrt(groups.var(axis=2, ddof=1).mean(axis=1, keepdims=True) * 2 / 3)
    for name, m in (("dunnett", 4), ("dunnett-stepdown", 4), ("tukey", 10)):
        plan = plan_of([family(name, IDS[:m], options={"groups": 5} if name == "tukey" else {})])
        one, other = np.triu_indices(5, 1)
        t = (groups.mean(axis=2)[:, other[:m]] - groups.mean(axis=2)[:, one[:m]]) / error
        columns = {"df": np.full(m, 10.0), "n": np.full(m, 3.0), "n_control": np.full(m, 3.0)}
        yield _rate(f"{name}, 10 df", 0, "fwer", _decide(plan, t, columns=columns).any(axis=1))


def weighting(replications: int, size: float, m: int = 3000) -> tuple[Rate, float, float]:
    """ihw's FDR, and the mean discoveries of ihw and of bh, where effects grow commoner with the covariate."""
    rng = np.random.default_rng(3)
    covariate, ids = rng.random(m), [f"g{index}" for index in range(m)]
    effects = size * (rng.random((replications, m)) < 0.5 * covariate**4)
    p = ndtr(-effects - rng.standard_normal(effects.shape))
    ihw = _decide(
        plan_of([family("ihw", ids, options={"covariate": "x", "why_independent": "Simulated"})]),
        p,
        covariate=covariate,
    )
    bh = _decide(plan_of([family("bh", ids)]), p)
    return _rate("ihw", size, "fdr", _fdp(ihw, effects == 0)), ihw.sum() / replications, bh.sum() / replications


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200_000
    rates = [rate for name, plan in scenarios().items() for rate in simulated(name, plan, count)]
    (without, *_), (with_effects, by_ihw, by_bh) = (weighting(count // 50, size) for size in (0.0, 2.5))
    rates += [*other_criteria(count), *small_samples(count), without, with_effects]
    print(f"| Scenario | True effects | Criterion | Rate (level {LEVEL}) | Standard error |\n|---|---|---|--:|--:|")
    for rate in rates:
        print(f"| {rate.scenario} | {rate.effects} | {rate.criterion} | {rate.value:.4f} | {rate.error:.4f} |")
    print(f"\nOn an informative covariate, ihw finds {by_ihw:.0f} where bh finds {by_bh:.0f}.")
    sys.exit(not all(rate.holds for rate in rates))
