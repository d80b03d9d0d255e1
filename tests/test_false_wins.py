"""Rejections that the procedure makes, and that support no claim."""

import pytest
from paper_support import result
from support import family, message, qualified, refused, verified

GRAPH = [{"id": "pfs", "weight": 0.38, "passes": {"os": 1}}, {"id": "os", "weight": 0.62, "passes": {"pfs": 1}}]
LOOKS = {"rule": "group-sequential", "looks": [370, 468], "sides": 1}


def at_the_interim(lab, p, n):
    lab.frozen(family("graph", GRAPH, level=0.025), stopping=LOOKS)
    lab.record([{"id": "pfs", "p": 0.00001, "n": 410}, {"id": "os", "p": p, "n": n}], look=1, n=410)
    return lab


def test_a_boundary_crossed_on_another_endpoints_events(lab):
    verdict = at_the_interim(lab, 0.012, 235).verify()
    refused(verdict, "stopping-violated")
    assert verdict.findings[0].ids == ["os"]


# At 235 of 468, O'Brien-Fleming spending of 0.025 is 2 - 2 Φ(2.2414 / √0.502) = 0.00156.
@pytest.mark.parametrize(("p", "n", "stands"), [(0.0015, 235, True), (0.0016, 235, False), (0.012, 310, True)])
def test_it_stands_if_it_would_at_its_own_size_or_has_three_quarters(lab, p, n, stands):
    verdict = at_the_interim(lab, p, n).verify()
    assert verdict.codes == (set() if stands else {"stopping-violated"})


def test_the_last_look_can_make_it_good(lab):
    at_the_interim(lab, 0.012, 235).record([{"id": "os", "p": 0.004, "n": 416}], look=2, n=468)
    verified(lab.verify())


def test_a_test_that_is_analysed_only_at_the_first_look_may_be_printed_so(lab):
    lab.frozen(family("holm", ["os", "orr"], missing="Only at look 1"), stopping=LOOKS)
    lab.record({"os": 0.3, "orr": 0.1}, look=1, n=370)
    lab.record({"os": 0.2}, look=2, n=468)
    verified(lab.verify(lab.write("paper.csv", "id,look,p\nos,2,0.2\norr,1,0.1\n")))
    verified(lab.verify(lab.write("paper.csv", "id,p\nos,0.2\norr,0.1\n")))
    refused(lab.verify(lab.write("paper.csv", "id,look,p\nos,1,0.3\norr,1,0.1\n")), "test-omitted")


@pytest.mark.parametrize(
    ("direction", "row", "is_harm"),
    [
        ("greater", {"estimate": -0.008}, True),
        ("greater", {"estimate": 0.008}, False),
        ("less", {"estimate": 0.7}, True),
        ("less", {"HR": 0.7}, False),
        ("less", {"Odds ratio": 1.4}, True),
        ("greater", {"risk_ratio": 0.7}, True),
        ("less", {"log2FoldChange": 0.7}, True),
        ("less", {"estimate": 0.7, "lower": 0.56, "upper": 0.87}, False),  # only a ratio would give this p
        ("greater", result("a", 0.5, 0.16), False),
        ("greater", {"estimate": 0.5, "lower": 0.4, "upper": 0.6, "p": "<0.001"}, False),
    ],
)
@pytest.mark.parametrize("format_", [1, 2])
def test_harm_opens_no_gate_and_in_format_1_qualifies(lab, direction, row, is_harm, format_):
    primary = family("holm", [{"id": "a", "direction": direction}], id="primary")
    values = [{"id": "a", "p": 0.0016} | row, {"id": "b", "p": 0.03}]
    (lab.frozen_in_format_1 if format_ == 1 else lab.frozen)(primary, family("holm", ["b"], after="primary"))
    lab.record(values)
    verdict = lab.verify()
    assert [each.rejected for each in verdict.families] == [1, format_ == 1 or not is_harm]
    assert verdict.codes == ({"deviation"} if is_harm and format_ == 1 else set())


@pytest.mark.parametrize(("p", "codes"), [(0.03, {"deviation"}), (0.3, set())])
def test_harm_that_passes_its_level_on_in_format_1(lab, p, codes):
    sequence = family("fixed-sequence", [{"id": "a", "direction": "less"}, "b"])
    lab.frozen_in_format_1(sequence).record([{"id": "a", "p": 0.001, "estimate": 2}, {"id": "b", "p": p}])
    assert lab.verify().codes == codes


@pytest.mark.parametrize("procedure", ["fixed-sequence", "fallback", "graph", "holm", "bh"])
@pytest.mark.parametrize("estimate", [2, -2])
def test_harm_passes_on_no_level_in_a_sequence_or_graph(lab, procedure, estimate):
    first = {"id": "a", "direction": "less"} | ({"passes": {"b": 1}} if procedure == "graph" else {})
    rows = [{"id": "a", "p": 0.001, "estimate": estimate}, {"id": "b", "p": 0.04}]
    a, b = lab.recorded(family(procedure, [first, "b"]), values=rows).rows("report.csv")
    assert (a["decision"], "opposite" in a.get("remark", "")) == ("rejected", estimate > 0)
    assert (b["decision"] == "rejected", b["adjusted"]) == (estimate < 0 or procedure in ("holm", "bh"), "0.04")
    verified(lab.verify(lab.report("report.md")))


@pytest.mark.parametrize("hypothesis", ["a", {"id": "a", "direction": "greater"}])
def test_a_replacement_that_turns_harm_into_benefit(lab, hypothesis):
    lab.recorded(family("holm", [hypothesis]), values=[{"id": "a", "p": 0.001, "estimate": -2}])
    lab.record([{"id": "a", "p": 0.001, "estimate": 2}], reason="The arms were swapped")
    verdict = lab.verify()
    qualified(verdict, "result-replaced")
    assert "estimate -2) to rejected (p 0.001, estimate 2)" in message(verdict, "result-replaced")


def test_a_replaced_difference_that_passes_one_is_only_listed(lab):
    lab.recorded(family("holm", ["a"]), values=[{"id": "a", "p": 0.001, "estimate": 0.9}])
    lab.record([{"id": "a", "p": 0.001, "estimate": 1.1}], reason="A typo")
    verified(lab.verify())


def test_the_report_does_not_deny_what_an_amendment_changed(lab):
    lab.scripted().edit("plan.yaml", "level: 0.05", "level: 0.1")
    lab.amend("More power")
    text = lab.report("report.md")[0].read_text()
    assert "may exceed the level if the data influenced the plan" in text
    assert "data existed" in text
    assert "There are no results yet." in text.partition("## Methods")[2]


def test_the_methods_do_not_say_that_a_broken_rule_was_kept(lab):
    lab.frozen(family("holm", ["a", "b"], missing="A scale broke"), stopping={"rule": "fixed", "n": 200})
    lab.record({"a": 0.01}, n=150, reason="The money ran out")
    methods = lab.report("report.md")[0].read_text().partition("## Methods")[2]
    assert "which was not kept" in methods
    assert "1 of them had no value" in methods


@pytest.mark.parametrize("row", [{"Exp(B)": 0.5}, {"exp(coef)": 0.5}, {"lower": -3, "upper": -1}])
def test_harm_that_only_a_ratio_or_an_interval_shows(lab, row):
    primary = family("holm", [{"id": "a", "direction": "greater"}], id="primary")
    values = [{"id": "a", "p": 0.001} | row, {"id": "b", "p": 0.03}]
    lab.recorded(primary, family("holm", ["b"], after="primary"), values=values)
    assert lab.decisions() == {"a": "rejected", "b": "not tested"}


def test_a_direction_that_nothing_shows_is_not_called_checked(lab):
    verdict = lab.recorded(family("holm", [{"id": "a", "direction": "less"}]), values={"a": 0.001}).verify()
    assert "The direction of a, for which no estimate is recorded." in verdict.not_checked
