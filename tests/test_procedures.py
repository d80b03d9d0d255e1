"""Textbook answers, independent implementations, identities, and the traps that others have fallen into."""

from fractions import Fraction
from itertools import combinations, permutations, product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import false_discovery_control, multivariate_normal
from statsmodels.stats.multitest import multipletests
from support import TWENTY

from ledger import InputError, adjust
from ledger.procedures import REGISTRY, Setup, adaptive, apply, closed, graphs, ihw, ranking, registry
from ledger.procedures.boundaries import Spending, nominal_levels, z_of_nominal
from ledger.procedures.core import harmonic

BH_1995 = [
    0.0001,
    0.0004,
    0.0019,
    0.0095,
    0.0201,
    0.0278,
    0.0298,
    0.0344,
    0.0459,
    0.324,
    0.4262,
    0.5719,
    0.6528,
    0.759,
    1,
]
STATSMODELS = {
    "bonferroni": "bonferroni", "sidak": "sidak", "holm": "holm", "holm-sidak": "holm-sidak", "hommel": "hommel",
    "hochberg": "simes-hochberg", "bh": "fdr_bh", "by": "fdr_by", "bky": "fdr_tsbky",
}  # fmt: skip
FLAT = [*STATSMODELS, "none", "storey", "lehmann-romano"]

p_value = st.one_of(st.floats(1e-200, 1), st.floats(1e-6, 0.05), st.sampled_from([0, 0.001, 0.01, 0.025, 0.05, 1]))
p_vectors = st.lists(p_value, min_size=1, max_size=30).map(lambda values: np.array(values, float))
levels = st.sampled_from([0.01, 0.05, 0.1, 0.25])


BY_VALUES_ALONE = [name for name, each in REGISTRY.items() if each.criterion and not (each.reads or each.takes_draws)]


def count(values, procedure, level=0.05, **options):
    return int(adjust(values, procedure, level, **options).rejected.sum())


def extras(name, m):
    """What a procedure needs besides its values."""
    return {
        "graph": {"transitions": (1 - np.eye(m)) / max(m - 1, 1)},
        "ihw": {"covariate": np.arange(m)},
        "tree-bh": {"ids": [f"{index // 3}/{index}" for index in range(m)]},
    }.get(name, {})


def evidence(name, p):
    p = np.asarray(p, float)
    return {"p": p, "e": 1 / np.maximum(p, 1e-300), "w": np.round(0.7 - p, 1)}[REGISTRY[name].evidence]


@pytest.mark.parametrize(
    ("values", "level", "expected"),
    [
        (TWENTY, 0.05, {"bonferroni": 0, "sidak": 0, "holm": 0, "bh": 0, "by": 0}),
        (TWENTY, 0.10, {"bh": 2}),
        ([0.001, 0.003, *TWENTY[2:]], 0.05, {"bonferroni": 1, "holm": 1, "bh": 2}),
        ([0.003, 0.004, *TWENTY[2:]], 0.05, {"bh": 2}),
        ([0.004, 0.009, 0.012, 0.028, 0.06, 0.2], 0.05, {"bonferroni": 1, "holm": 3, "bh": 4, "by": 0}),
        ([0.013, 0.024, 0.03, 0.5], 0.05, {"bonferroni": 0, "holm": 0, "bh": 3}),
        ([0.01, 0.03, 0.045, 0.2, 0.4], 0.10, {"bh": 3}),
        ([0.01, 0.02, 0.04, 0.2], 0.10, {"bh": 3, "by": 2}),
        ([0.025, 0.035, 0.9], 0.11, {"by": 2}),
        ([0.034] * 17 + [1] * 8, 0.05, {"bh": 17}),
        ([0.035] * 7 + [1] * 3, 0.05, {"bh": 7}),
        ([40, 20, 17, 4, 1], 0.10, {"e-bh": 3}),
        ([40, 20, 16, 4, 1], 0.10, {"e-bh": 0}),
        ([40, 20, 18, 4, 1], 0.10, {"e-bh": 3}),
        (BH_1995, 0.05, {"bh": 4, "bonferroni": 3}),
    ],
)
def test_textbook_decisions(values, level, expected):
    assert {name: count(values, name, level) for name in expected} == expected
    assert {name: (adjust(values, name, level).adjusted <= level).sum() for name in expected} == expected


def test_textbook_adjusted_values():
    assert_allclose(adjust(TWENTY, "holm").adjusted[:5], [0.06, 0.171, 0.324, 0.697, 1])
    assert_allclose(adjust(TWENTY, "bh").adjusted[:5], [0.06, 0.09, 0.12, 0.205, 0.268])
    assert_allclose(adjust([0.01, 0.03, 0.045, 0.2, 0.4], "bh").adjusted, [0.05, 0.075, 0.075, 0.25, 0.4])
    assert_allclose(adjust([0.01, 0.02, 0.04, 0.2], "by").adjusted, [0.083333, 0.083333, 0.111111, 0.416667], atol=1e-6)
    assert_allclose(adjust([40, 20, 17, 4, 1], "e-bh", 0.1).thresholds(), [50, 25, 50 / 3, 12.5, 10])


@pytest.mark.parametrize(
    ("m", "x", "chance"), [(20, 0.05, 0.6415), (20, 0.003, 0.0583), (100, 0.05, 0.994079), (100, 0.0005, 0.0487825)]
)
def test_the_smallest_of_m_nulls(m, x, chance):
    assert adjust([x] * m, "sidak").adjusted[0] == pytest.approx(chance, abs=5e-5)


@pytest.mark.parametrize("q", [0.05, 0.2, 0.6])
def test_bh_needs_its_dependence_assumption(q):
    outcomes = [(q / 2, 1), (1, q / 2), (q, q)]  # two true nulls; each outcome has probability q / 2
    rates = {name: sum(q / 2 * (count(p, name, q) > 0) for p in outcomes) for name in ("bh", "holm", "by")}
    assert rates == pytest.approx({"bh": 3 * q / 2, "holm": q, "by": 0})


def test_dropping_a_discovery_can_break_fdr():
    rejections = [adjust([*nulls, 30], "e-bh", 0.1).rejected for nulls in ((15, 0), (0, 15))]
    assert sum(Fraction(int(each[:2].sum()), int(each.sum())) for each in rejections) / 15 == Fraction(1, 15)
    assert Fraction(sum(bool(each[:2].any()) for each in rejections), 15) == Fraction(2, 15)


def test_bh_is_tight():
    false = np.mean([adjust([0, 0, null], "bh", 0.12).rejected[2] for null in (np.arange(1000) + 0.5) / 1000])
    assert (false, false / 3) == pytest.approx((0.12, 0.04))


@given(p_vectors, levels, st.sampled_from(list(STATSMODELS)))
def test_statsmodels_agrees(p, level, name):
    level *= 1 + 1e-7  # clear of exact ties, which statsmodels leaves to binary rounding
    with np.errstate(divide="ignore"):
        rejected, adjusted, *_ = multipletests(p, level, STATSMODELS[name])
    result = adjust(p, name, level)
    assert_allclose(result.adjusted, adjusted, rtol=1e-11)
    assert_array_equal(result.rejected, rejected)


@given(p_vectors, st.sampled_from(["bh", "by"]))
def test_scipy_agrees(p, name):
    assert_allclose(adjust(p, name).adjusted, false_discovery_control(p, method=name), rtol=1e-12)


def awkward(shape, m, seed=0):
    rng = np.random.default_rng(seed)
    return {
        "mixed": rng.random(m) ** 6,
        "ties": rng.integers(0, 40, m) / 400,
        "zeros": np.where(rng.random(m) < 0.3, -0.0, rng.random(m)),
        "clustered": 1e-5 + rng.integers(0, 3000, m) * np.spacing(1e-5),
        "tiny": 10 ** -rng.uniform(0, 300, m),
        "convex": rng.permutation(np.linspace(0.01, 1, m) ** 2),
    }[shape]


@pytest.mark.parametrize("shape", ["mixed", "ties", "zeros", "clustered", "tiny", "convex"])
def test_long_vectors_give_the_same_answers(shape, monkeypatch):
    monkeypatch.setattr(ranking, "_LEAST_FOR_THREADS", 1000)
    p = awkward(shape, 50_000)
    assert_array_equal(ranking.sort(p)[0], np.argsort(p, kind="stable"))
    for name, values in [("bh", p), ("by", p), ("hochberg", p), ("hommel", p[:700])]:
        assert_allclose(adjust(values, name).adjusted, multipletests(values, method=STATSMODELS[name])[1], rtol=1e-11)
        assert_array_equal(adjust(values, name).rejected, adjust(values, name).adjusted <= 0.05)


@given(p_vectors, levels, st.sampled_from(BY_VALUES_ALONE))
def test_rejected_and_adjusted_never_disagree(p, level, name):
    result = adjust(evidence(name, p), name, level, **extras(name, len(p)))
    assert_array_equal(result.rejected, result.adjusted <= level)
    assert ((result.adjusted >= 0) & (result.adjusted <= 1)).all()


@given(p_vectors, st.sampled_from(FLAT), st.randoms())
def test_order_does_not_matter_and_ties_are_never_split(p, name, random):
    order = random.sample(range(len(p)), len(p))
    result = adjust(p, name)
    assert_array_equal(adjust(p[order], name).adjusted, result.adjusted[order])
    assert not set(p[result.rejected]) & set(p[~result.rejected])


@given(p_vectors, levels)
def test_identities(p, level):
    def rejected(name, values=p, **options):
        return adjust(values, name, level, **options).rejected

    for weaker, stronger in [("bonferroni", "holm"), ("holm", "hochberg"), ("hochberg", "hommel"), ("by", "bh")]:
        assert (rejected(stronger) >= rejected(weaker)).all()
    e = evidence("e-bh", p) / 3
    assert_array_equal(rejected("e-bh", e), rejected("bh", np.minimum(1, 1 / e)))
    assert_array_equal(rejected("e-bh", calibrator="by-steps"), rejected("by"))
    assert_array_equal(rejected("graph", **extras("graph", len(p))), rejected("holm"))
    assert_array_equal(rejected("lehmann-romano", gamma=1e-9), rejected("holm"))
    assert_array_equal(rejected("holm", weights=[7] * len(p)), rejected("holm"))


@given(p_vectors, st.sampled_from([0.1, 0.25]), st.sampled_from(["positive", "arbitrary"]))
def test_lehmann_romano_follows_its_definition(p, gamma, dependence):
    m, share, steps = len(p), Fraction(str(gamma)), 0
    price = sum(1 / j for j in range(1, int(share * m) + 2)) if dependence == "arbitrary" else 1
    for k, value in enumerate(sorted(p), 1):
        allowed = int(share * k) + 1
        if value > allowed * 0.0501 / (m + allowed - k) / price:
            break
        steps = k
    assert count(p, "lehmann-romano", 0.0501, gamma=gamma, dependence=dependence) == steps


@given(st.lists(p_value, min_size=1, max_size=6), st.booleans())
def test_the_subset_bound_is_that_of_closed_testing(p, robust):
    def local(members):
        price = len(members) * (harmonic(len(members)) if robust else 1)
        return any(value * price <= rank * 0.0501 for rank, value in enumerate(sorted(p[i] for i in members), 1))

    sets = [set(each) for size in range(1, len(p) + 1) for each in combinations(range(len(p)), size)]
    for subset in sets:
        most_false = max((len(subset & each) for each in sets if not local(each)), default=0)
        assert (
            closed.true_discoveries(np.array(p, float), np.array(list(subset)), 0.0501, robust)
            == len(subset) - most_false
        )


@pytest.mark.parametrize("name", BY_VALUES_ALONE)
def test_many_at_once_is_the_same_as_one_at_a_time(name):
    p = np.random.default_rng(1).random((60, 12)) ** (40 if name == "all-of" else 7)
    more = extras(name, 12)
    options = registry.settle(REGISTRY[name], 0.2, {"covariate": "", "why_independent": ""} if name == "ihw" else {})
    setup = Setup(
        0.2, REGISTRY[name].evidence, options=options, transitions=more.get("transitions"),
        weights=np.full(12, 1 / 12) if REGISTRY[name].weights == "shares" else None,
        covariate=np.arange(12.0), ids=pl.Series(more["ids"]) if "ids" in more else None,
    )  # fmt: skip
    together = apply(REGISTRY[name], evidence(name, p), setup).rejected
    assert_array_equal(together, [adjust(evidence(name, row), name, 0.2, **more).rejected for row in p])
    assert 0 < together.mean() < 1


@pytest.mark.parametrize("name", BY_VALUES_ALONE)
@pytest.mark.parametrize("p", [[0.5], [0.0], [0.0] * 30, [1.0] * 30, [np.nan] * 3])
def test_one_test_all_rejected_and_none(name, p):
    rejected = adjust(evidence(name, p), name, **extras(name, len(p))).rejected
    assert rejected.tolist() == [p[0] == 0 and (name != "knockoff-plus" or len(p) > 1)] * len(p)


def test_a_nan_is_neither_rejected_nor_dropped():
    result = adjust([0.02, None, np.nan], "bonferroni")
    assert (result.adjusted.tolist(), result.rejected.any()) == ([0.06, 1, 1], False)


def test_sidak_does_not_cancel_to_zero():
    assert adjust([1e-300] * 10, "sidak").adjusted[0] == pytest.approx(1e-299, rel=1e-12, abs=0)


def test_knockoffs_select_nothing_at_an_infinite_threshold_and_never_a_zero():
    assert count([np.inf, 3, 2], "knockoff-plus", 0.1) == 0
    assert adjust([1] * 30 + [0], "knockoff-plus", 0.1).rejected.tolist() == [True] * 30 + [False]


def test_a_blank_knockoff_score_counts_against():
    assert count([2] * 10 + [0], "knockoff-plus", 0.1) == 10
    assert count([2] * 10 + [None], "knockoff-plus", 0.1) == 0


def test_storey_has_the_plus_one_no_cap_and_no_rejection_above_lambda():
    assert adjust([0.01] * 5, "storey").adjusted[0] == pytest.approx(0.01 * 1 / 2.5)
    assert adjust([0.001, 0.6, 0.7, 0.8, 0.9], "storey").adjusted[0] == pytest.approx(0.005 * 5 / 2.5)
    assert count([0.001] * 99 + [0.11], "storey", lambda_=0.1) == 99


def test_addis_charges_for_a_missing_value():
    def level_after(first):
        return adjust([first, 0.5], "addis").thresholds()[1]

    assert level_after(None) == level_after(0.4) < level_after(0.9)


def test_a_graph_does_not_reject_zero_at_weight_zero():
    result = adjust([0.5, 0], "graph", weights=[1, 0], transitions=[[0, 1], [0, 0]])
    assert (result.rejected.tolist(), result.adjusted.tolist()) == ([False, False], [0.5, 0.5])
    assert count([0.5, 0], "holm", weights=[1, 0]) == count([0.5, 0], "bh", weights=[1, 0]) == 0


@pytest.mark.parametrize("tiny", [1e-5, 1e-12, 1e-15])
def test_tiny_edges_pass_on_the_whole_level_and_no_more(tiny):
    edges = [[0, 1 - tiny, tiny], [1, 0, 0], [0, 0, 0]]
    assert adjust([0, 0, 0.5], "graph", weights=[0.5, 0.5, 0], transitions=edges).thresholds()[2] == pytest.approx(
        0.05, rel=1e-13
    )


def shares_by_algorithm_1(weights, transitions, rejected):
    """The update of Bretz and others 2009, as printed, in exact arithmetic."""
    w, g, nodes = list(weights), transitions, range(len(weights))
    for j in np.flatnonzero(rejected):
        w = [0 if k == j else w[k] + w[j] * g[j][k] for k in nodes]
        updated = [[Fraction(0) for _ in nodes] for _ in nodes]
        for i, k in permutations(set(nodes) - {j}, 2):
            if g[i][j] * g[j][i] < 1:
                updated[i][k] = (g[i][k] + g[i][j] * g[j][k]) / (1 - g[i][j] * g[j][i])
        g = updated
    return w


@pytest.mark.parametrize("seed", range(12))
def test_a_graphs_shares_are_those_of_algorithm_1_for_every_set_of_rejections(seed):
    rng, m = np.random.default_rng(seed), 6
    sizes = rng.choice([0, 1, 10**15], (m, m + 1), p=[0.6, 0.2, 0.2])  # so there are closed loops and tiny edges
    sizes[:, m] //= 2  # this part goes to nobody
    np.fill_diagonal(sizes, 0)
    transitions = [[Fraction(int(size), max(int(row.sum()), 1)) for size in row[:m]] for row in sizes]
    weights = [Fraction(share, 10) for share in (4, 3, 2, 1, 0, 0)]
    setup = Setup(0.05, weights=np.array(weights, float), transitions=np.array(transitions, float))
    rejected_sets = np.array(list(product([False, True], repeat=m)))

    exact = np.array([shares_by_algorithm_1(weights, transitions, rejected) for rejected in rejected_sets], float)
    assert_allclose(graphs.graph_shares(rejected_sets, setup), exact, rtol=1e-13)
    for rejected, shares in zip(rejected_sets, exact, strict=True):
        one_study = graphs.graph(np.where(rejected, 0.0, 1.0), setup)
        if np.array_equal(one_study.rejected, rejected):  # else some of them never have a share
            assert_allclose(one_study.thresholds()[~rejected], 0.05 * shares[~rejected], rtol=1e-13)


def test_adjusted_values_are_not_rounded_before_comparing():
    assert count([0.02500001, 1], "graph", transitions=[[0, 1], [1, 0]]) == 0


@given(
    st.lists(p_value, min_size=2, max_size=40),
    st.sampled_from([n for n, each in REGISTRY.items() if each.shape == "online"]),
)
def test_a_later_test_never_changes_an_earlier_decision(p, name):
    whole, start = adjust(evidence(name, p), name), adjust(evidence(name, p[: len(p) // 2]), name)
    assert_array_equal(whole.thresholds()[: len(p) // 2], start.thresholds())


def test_ihw_weights_never_see_their_own_fold_or_the_size_of_a_small_p():
    rng = np.random.default_rng(2)
    covariate = rng.random(4000)
    p = np.where(rng.random(4000) < 0.4 * covariate**3, rng.beta(0.2, 20, 4000), rng.random(4000))
    fold = ihw._folds(None, 4000, 0)
    cells = fold * 21 + ihw._bins(covariate)
    weights = ihw._cross_weights(p, cells, 0.1)
    assert_allclose([weights[fold == each].mean() for each in range(5)], 1)
    assert weights[covariate > 0.9].mean() > 3 * weights[covariate < 0.3].mean()
    assert_array_equal(ihw._cross_weights(np.where(p <= 0.1, 0, p), cells, 0.1), weights)
    assert_array_equal(ihw._cross_weights(np.where(fold == 0, 1, p), cells, 0.1)[fold == 0], weights[fold == 0])


def test_local_fdr_recovers_a_known_mixture():
    rng = np.random.default_rng(3)
    p = np.where(rng.random(200_000) < 0.2, rng.beta(1, 20, 200_000), rng.random(200_000))
    share, local = adaptive.local_fdr(p)
    assert share == pytest.approx(0.8, abs=0.01)
    assert np.abs(local - 0.8 / (0.8 + 0.2 * 20 * (1 - p) ** 19)).mean() < 0.02


@pytest.mark.parametrize("fractions", [(0.5, 1.0), (0.3, 0.999, 1.0), (0.35, 0.7, 0.93), (0.5, 1.2)])
@pytest.mark.parametrize("name", ["obrien-fleming", "pocock"])
def test_boundaries_spend_the_whole_level_even_when_looks_are_close(name, fractions):
    z = [z_of_nominal(each, 1) for each in nominal_levels(Spending(name, 1), 0.025, fractions, True)]
    correlation = np.sqrt(np.minimum.outer(fractions, fractions) / np.maximum.outer(fractions, fractions))
    inside = multivariate_normal(cov=correlation, seed=0, abseps=1e-6, releps=0).cdf(z)
    assert 1 - inside == pytest.approx(0.025, abs=2e-5)


def test_the_harmonic_sum_is_exact_on_both_sides_of_its_shortcut():
    for m in (1, 10_000, 10_001, 2_000_000):
        assert harmonic(m) == pytest.approx(np.sum(1 / np.arange(m, 0, -1)), rel=1e-14)


def test_float32_and_masked_input():
    assert count(np.float32([0.05]), "none") == 1
    assert count(np.ma.array([0.001, 0.001], mask=[0, 1]), "holm") == 1
    assert adjust([], "bh").rejected.shape == (0,)


@pytest.mark.parametrize(
    ("arguments", "options", "said"),
    [
        (([0.1, 1.3], "bh"), {}, r"values\[1\] is 1.3"), ((["abc"], "bh"), {}, "must be numbers"),
        (([0.1], "fdr_bh"), {}, "Did you mean 'bh'"), (([0.1], "bh", 5), {}, "between 0 and 1"),
        (([[0.1]], "bh"), {}, "flat vector"), (([0.1], "hommel"), {"weights": [1]}, "takes no weights"),
        (([0.1], "storey"), {"lamda": 0.4}, "Did you mean 'lambda'"), (([0.1], "ihw"), {}, "covariate="),
        (([0.1, 0.2], "fallback"), {"weights": [0.6, 0.6]}, "sum to 1.2"), (([-1], "e-bh"), {}, "from 0 to inf"),
        (([0.1], "lord"), {"gamma": [0.1, 0.5]}, "rises"), (([0.1, 0.1], "tree-bh"), {"ids": ["a", "a/b"]}, "both"),
    ],
)  # fmt: skip
def test_bad_calls(arguments, options, said):
    with pytest.raises(InputError, match=said):
        adjust(*arguments, **options)
