"""What the full report says of estimates: their measure, their precision, and intervals that allow for selection."""

import math

import docx
import numpy as np
import pytest
from matplotlib.figure import Figure
from paper_support import NORMAL, check, expect, paper, result
from scipy import stats
from support import family, verified
from test_reference import cases

from ledger.decide.outcome import Outcome
from ledger.report.study import figures
from ledger.study import loading


def markdown(lab):
    return lab.report("own.md")[0].read_text()


def cells(lab, start):
    row = next(line for line in markdown(lab).splitlines() if line.startswith(f"| {start} "))
    return [cell.strip() for cell in row.strip("|").split("|")]


def with_errors(estimates, errors):
    pairs = enumerate(zip(estimates, errors, strict=True))
    return [
        {"id": f"t{n}", "estimate": one, "se": se, "p": math.erfc(abs(one / se) / 2**0.5)} for n, (one, se) in pairs
    ]


def selective(lab):
    rows = lab.rows()
    return np.array([[float(row.get(end) or "nan") for row in rows] for end in ("selective_from", "selective_to")])


@cases("intervals")
def test_intervals_agree_with_r(lab, method, params, given, expected):
    rows = with_errors(given["estimate"], given["se"])
    procedure = "bh" if method == "fcr" else method
    lab.recorded(family(procedure, [row["id"] for row in rows], level=params["alpha"]), values=rows)
    ends = np.array([expected["lower"], expected["upper"]], float)
    np.testing.assert_allclose(selective(lab), ends, atol=1e-9 * max(given["se"]), rtol=0)
    assert ("intervals of family" in markdown(lab)) == (not np.isnan(ends).all())
    verified(lab.verify("own.md"))


ROWS = with_errors([3.1, 0.4, 2.2], [1.0, 1.0, 0.5])
IDS = ["t0", "t1", "t2"]


@pytest.mark.parametrize("design", ["weighted", "gated", "looks", "holm"])
def test_there_are_none_where_their_guarantee_would_not_hold(lab, design):
    weighted = [{"id": id_, "weight": 1 + index} for index, id_ in enumerate(IDS)]
    families = {
        "weighted": [family("bh", weighted)],
        "gated": [family("holm", ["t0"], id="first"), family("bonferroni", IDS[1:], after="first")],
        "looks": [family("bonferroni", IDS)],
        "holm": [family("holm", IDS)],
    }[design]
    looks = {"stopping": {"rule": "group-sequential", "looks": [100]}} if design == "looks" else {}
    lab.frozen(*families, **looks).record(ROWS, **({"look": 1, "n": 100} if looks else {}))
    assert np.isnan(selective(lab)).all() and "intervals of family" not in markdown(lab)


def test_weights_and_degrees_of_freedom_set_each_simultaneous_interval(lab):
    weighted = [{"id": id_, "weight": weight} for id_, weight in zip(IDS, (2, 1, 1), strict=True)]
    lab.recorded(family("bonferroni", weighted), values=[row | {"df": 12} for row in ROWS])
    expected = [
        stats.t.interval(1 - 0.05 * share, 12, row["estimate"], row["se"])
        for row, share in zip(ROWS, (0.5, 0.25, 0.25), strict=True)
    ]
    np.testing.assert_allclose(selective(lab).T, expected)


@pytest.mark.parametrize("package", ["R", "Stata"])
def test_a_ratio_s_interval_is_made_on_the_log_scale(lab, package):
    ratios = [math.exp(row["estimate"] / 4) for row in ROWS]
    rows = [
        {"id": row["id"], "p": row["p"], "HR": ratio, "se": row["se"] / 4 * (ratio if package == "Stata" else 1)}
        for row, ratio in zip(ROWS, ratios, strict=True)
    ]
    lab.recorded(family("bonferroni", IDS), values=rows)
    z = NORMAL.inv_cdf(1 - 0.05 / 6)
    expected = [[math.exp((row["estimate"] + sign * z * row["se"]) / 4) for row in ROWS] for sign in (-1, 1)]
    np.testing.assert_allclose(selective(lab), expected)


def test_a_paper_may_print_them_in_place_of_the_recorded_ones(lab):
    rows = [result("pain", 3.1, 1.0) | {"se": 1.0}, result("sleep", 2.2, 0.5) | {"se": 0.5}]
    lab.recorded(family("bonferroni", ["pain", "sleep"]), values=rows)
    text = "Pain rose (difference 3.10, simultaneous 95% CI 0.86 to {}; p = .002). Sleep rose (p < .001)."
    expect(check(lab, paper("", results=text.format("5.34"))), "verified")
    expect(check(lab, paper("", results=text.format("5.94"))), "value-mismatch")


@pytest.mark.parametrize(
    ("columns", "registered", "expected"),
    [
        (("Hazard ratio", "2.5 %", "97.5 %"), {}, ["Hazard ratio", "95% CI"]),
        (("coef", "[0.05", "0.95]"), {}, ["Coefficient", "90% CI"]),
        (("OR", "ci_90_lower", "ci_90_upper"), {}, ["Odds ratio", "90% CI"]),
        (("log2FoldChange", "L95", "U95"), {}, ["Log2 fold change", "95% CI"]),
        (("HR", "lower", "upper"), {"measure": "win ratio", "confidence": 0.99}, ["Estimate (win ratio)", "99% CI"]),
        (("estimate", "lower", "upper"), {}, ["Estimate", "CI"]),
    ],
)
def test_the_headers_name_the_measure_and_the_confidence_where_they_are_known(lab, columns, registered, expected):
    row = {"id": "a", "p": "<0.001"} | dict(zip(columns, (0.7, 0.48, 0.8), strict=True))
    lab.recorded(family("holm", [{"id": "a"} | registered]), values=[row])
    assert cells(lab, "Id")[1:3] == expected and cells(lab, "a")[1:3] == ["0.70", "0.48 to 0.80"]
    verified(lab.verify("own.md"))


@pytest.mark.parametrize(("z", "sides", "expected"), [(1.96, 2, "95% CI"), (1.645, 2, "90% CI"), (1.645, 1, "CI")])
def test_the_confidence_is_told_from_the_numbers_only_where_they_all_fit_it(lab, z, sides, expected):
    rows = [
        {"id": id_, "estimate": one, "lower": one - z, "upper": one + z, "p": sides * NORMAL.cdf(-one)}
        for id_, one in zip(IDS, (1.65, 2.4, 3.3), strict=True)
    ]
    assert cells(lab.recorded(family("holm", IDS), values=rows), "Id")[2] == expected


def test_precision_is_even_and_rounds_no_bound_onto_no_effect(lab):
    rows = [
        {"id": "a", "HR": 0.7, "lower": 0.48123, "upper": 0.9962, "p": 0.048765},
        {"id": "b", "HR": 0.51234, "lower": 0.4, "upper": 0.7, "p": 1e-05},
    ]
    lab.recorded(family("holm", ["a", "b"]), values=rows)
    assert cells(lab, "a")[1:4] == ["0.700", "0.481 to 0.996", "0.0488"]
    assert cells(lab, "b")[1:4] == ["0.512", "0.400 to 0.700", "1.0 × 10⁻⁵"]


def test_ratios_are_plotted_on_a_log_scale_with_no_empty_row(lab):
    rows = [{"id": id_, "p": 0.01, "HR": 0.7, "lower": 0.5, "upper": 0.9} for id_ in "ab"] + [{"id": "c", "p": 0.3}]
    outcome = Outcome.of(loading.undamaged(lab.recorded(family("holm", list("abc")), values=rows).path))
    (forest,) = (figure for figure in figures.of_family(outcome, outcome.families[0]) if "estimates" in figure.caption)
    forest.draw(axes := Figure().add_subplot())
    assert (axes.get_xscale(), axes.get_xlabel()) == ("log", "hazard ratio")
    assert [label.get_text() for label in axes.get_yticklabels()] == ["a", "b"]


def test_a_graph_has_no_ranks_and_a_trial_alone_has_consort(lab, tmp_path):
    lab.recorded(family("fixed-sequence", IDS), values=ROWS, title="A phase 3 trial")
    assert "Rank" not in cells(lab, "Id") and "CONSORT" in markdown(lab)
    other = type(lab)(tmp_path / "other").recorded(family("holm", IDS), values=ROWS)
    assert "Rank" in cells(other, "Id") and "CONSORT" not in markdown(other)


def test_the_share_of_true_nulls_leaves_room_for_the_discoveries(lab):
    rng = np.random.default_rng(0)
    p = np.concatenate([rng.random(100) * 1e-6, rng.random(900) ** 0.3])  # the nulls pile up near 1
    lab.write("genes.txt", "\n".join(ids := [f"g{number}" for number in range(1000)]))
    lab.recorded(family("bh", {"file": "genes.txt"}), values={"id": ids, "p": p})
    assert "true nulls is estimated at 0.91 or less" in markdown(lab)


def test_the_word_file_is_upright_and_has_no_coloured_grid(lab, no_figures):
    rows = [result(f"a rather long name of an outcome {n}", 1234.5 * n, 999.9) | {"n": 12345} for n in range(4)]
    file = docx.Document(lab.recorded(family("holm", [row["id"] for row in rows]), values=rows).report("a.docx")[0])
    page = file.sections[0]
    assert page.page_width < page.page_height and {table.style.name for table in file.tables} == {"Normal Table"}
    room = page.page_width - page.left_margin - page.right_margin
    assert all(sum(column.width for column in table.columns) <= room * 1.01 for table in file.tables)


def test_degrees_of_freedom_that_were_not_recorded_are_found_from_the_p_values(lab):
    rows = [row | {"p": 2 * stats.t.sf(row["estimate"] / row["se"], 9)} for row in ROWS]
    lab.recorded(family("bonferroni", IDS), values=rows)
    expected = [stats.t.interval(1 - 0.05 / 3, 9, row["estimate"], row["se"]) for row in ROWS]
    np.testing.assert_allclose(selective(lab).T, expected, rtol=1e-6)
