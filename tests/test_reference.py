"""Answers computed by other packages; each file in reference/ names its source.

Set LEDGER_REFERENCE to a folder of files in the same form to run a larger set.
"""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ledger import adjust
from ledger.procedures import Setup, closed, evalues
from ledger.procedures.boundaries import Spending, nominal_levels, total_spent, z_of_nominal

FOLDER = Path(os.environ.get("LEDGER_REFERENCE", Path(__file__).parent / "reference"))


def cases(name, *methods):
    found = json.loads((FOLDER / f"{name}.json").read_text())["cases"]
    chosen = [case for case in found if not methods or case["method"] in methods]
    assert chosen
    return pytest.mark.parametrize(
        ("method", "params", "given", "expected"),
        [(c["method"].replace("_", "-"), c["params"], c["input"], c["expected"]) for c in chosen],
        ids=[case["name"] for case in chosen],
    )


def floats(values):
    return np.array(values, dtype=float)


def agrees(result, expected, rtol):
    assert result.rejected.tolist() == expected["rejected"]
    assert (result.adjusted <= result.level).tolist() == expected["rejected"]
    if adjusted := expected.get("adjusted") or expected.get("adjusted_at_this_alpha"):
        assert_allclose(result.adjusted, adjusted, rtol=rtol)


@cases("flat")
def test_flat(method, params, given, expected):
    agrees(adjust(given["p"], method, params["alpha"]), expected, 1e-12)


@cases("weighted")
def test_weighted(method, params, given, expected):
    result = adjust(given["p"], method.removeprefix("weighted-"), params["alpha"], weights=params["weights"])
    agrees(result, expected, 1e-10)


@cases("storey", "storey_plus_one")
def test_storey(method, params, given, expected):
    p = floats(given["p"])
    result = adjust(p, "storey", params["alpha"], lambda_=params["lambda"])
    agrees(result, expected, 0)
    if expected["pi0"] <= 1:
        small = floats(expected["adjusted_pi0_capped"]) < params["lambda"] * expected["pi0"]
        assert_allclose(result.adjusted[small], floats(expected["adjusted_pi0_capped"])[small], rtol=1e-12)


@cases("graphs")
def test_graphs(method, params, given, expected):
    p, level, weights = given["p"], params["alpha"], params["weights"]
    result = adjust(p, "graph", level, weights=weights, transitions=params["transitions"])
    agrees(result, expected, 1e-9)
    assert_allclose(result.thresholds() * ~result.rejected / level, expected["final_weights"], atol=1e-9)
    if method == "fixed-sequence":
        agrees(adjust(p, method, level), expected, 1e-9)
    if method == "fallback" and np.array_equal(params["transitions"], np.eye(len(p), k=1)):
        agrees(adjust(p, method, level, weights=weights), expected, 1e-9)


@cases("treebh")
def test_tree(method, params, given, expected):
    ids = ["/".join(map(str, path)) for path in given["groups"]]
    result = adjust(given["p"], "tree-bh", params["q"][-1], ids=ids, levels=params["q"])
    agrees(result, expected, 0)
    branches = result.branches()
    for depth, selected in enumerate(expected["selected"][:-1], 1):
        chosen = branches.ids.filter(branches.selected & (branches.depth == depth))
        assert sorted(int(path.split("/")[-1]) for path in chosen) == selected


@cases("fdp_bounds")
def test_bounds_for_subsets(method, params, given, expected):
    p, robust = floats(given["p"]), "robust" in method
    bounds = [closed.true_discoveries(p, np.array(s), params["alpha"], robust) for s in given["subsets"]]
    assert bounds == expected["true_discoveries"]
    assert_allclose(np.minimum(closed.closed_adjusted(p, robust), 1), expected["adjusted"], rtol=1e-12)


@cases("knockoff")
def test_knockoff(method, params, given, expected):
    result = adjust(given["w"], method, params["q"])
    agrees(result, expected, 0)
    assert result.thresholds()[0] == float(expected["threshold"])


def gamma(params):
    name = params["gamma_name"].replace("_", "-")
    return name if name in ("javanmard-montanari", "power-1.6") else params["gamma"]


@cases("online")
def test_online(method, params, given, expected):
    dependence = {"lond-max1": "positive", "lond-dependent": "arbitrary"}.get(method, "independent")
    procedure = method if method == "alpha-spending" else method.split("-")[0]
    options = {name: params[name] for name in ("w0", "lambda", "tau") if name in params}
    result = adjust(given["p"], procedure, params["alpha"], dependence=dependence, gamma=gamma(params), **options)
    agrees(result, expected, 0)
    assert_allclose(result.thresholds(), expected["thresholds"], rtol=1e-10)


@cases("evalues", "e_bh", "e_lond")
def test_e_values(method, params, given, expected):
    result = adjust(floats(given["e"]), method, params["alpha"])
    agrees(result, expected, 0)
    if method == "e-lond":
        assert_allclose(1 / result.thresholds(), expected["levels"], rtol=1e-12)


@cases("evalues", "calibrator_power")
def test_power_calibrator(method, params, given, expected):
    setup = Setup(0.05, options={"calibrator": "power", **params})
    assert_allclose(evalues.calibrate(floats(given["p"]), setup), floats(expected["e"]), rtol=1e-12)


@cases("group_sequential")
def test_boundaries(method, params, given, expected):
    spending = Spending(method, params["sides"], params.get("gamma"))
    fractions = tuple(given["information_fractions"])
    levels = nominal_levels(spending, params["alpha"], fractions, False)
    assert_allclose([spending.spent(params["alpha"], t) for t in fractions], expected["cumulative_alpha"], atol=1e-14)
    assert_allclose([z_of_nominal(level, params["sides"]) for level in levels], floats(expected["z"]), atol=1e-5)
    assert_allclose(levels, expected["nominal_levels"], rtol=1e-4)


@cases("boundaries", "haybittle-peto")
def test_haybittle_peto(method, params, given, expected):
    fractions, level = tuple(params["information_fractions"]), params["alpha"]
    ceilings = (*[params["interim_p"] / level] * (len(fractions) - 1), 1.0)
    levels = nominal_levels(Spending(method, params["sides"], ceilings=ceilings), level, fractions, True)
    assert_allclose(levels, expected["nominal_levels"], rtol=1e-4)


@cases("boundaries", "explicit")
def test_what_given_boundaries_spend(method, params, given, expected):
    spent = total_spent(tuple(params["nominal_levels"]), tuple(params["information_fractions"]), params["sides"])
    assert spent == pytest.approx(expected["total_alpha"], rel=1e-6)


@cases("parametric")
def test_dunnett_and_tukey(method, params, given, expected):
    options = {name: value for name, value in params.items() if name != "alpha"}
    result = adjust(given["statistic"], method, params["alpha"], **options)
    assert result.rejected.tolist() == expected["rejected"]
    assert_allclose(result.adjusted, expected["adjusted"], atol=1e-7, rtol=0)


@cases("resampling")
def test_resampling(method, params, given, expected):
    result = adjust(given.get("statistic") or given["p"], method, params["alpha"], draws=given["draws"])
    agrees(result, expected, 1e-12)


@cases("sharpened")
def test_sharpened(method, params, given, expected):
    for level in (0.01, 0.05, 0.1):
        result = adjust(given["p"], method, level)
        assert_allclose(result.adjusted, expected["adjusted"], atol=1e-9, rtol=0)
        assert result.rejected.tolist() == [q <= level for q in expected["adjusted"]]
