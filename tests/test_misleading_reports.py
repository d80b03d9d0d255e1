"""The twenty-metric study has no discoveries. Every way to report otherwise is refused."""

import pytest
from paper_support import expect
from support import IDS, TWENTY, P, family, message, refused, verified, without

from ledger import adjust


def under(procedure, level=0.05, values=P):
    result = adjust(list(values.values()), procedure, level)
    return [
        {"id": id_, "p": p, "adjusted": adjusted, "decision": "rejected" if rejected else "not rejected"}
        for (id_, p), adjusted, rejected in zip(values.items(), result.adjusted, result.rejected, strict=True)
    ]


def test_a_study_with_no_discoveries_verifies(twenty):
    twenty.report(["report.html", "report.md", "report.csv"])
    verdict = twenty.verify()
    verified(verdict)
    assert verdict.reports == ["report.csv", "report.html", "report.md"]
    assert [(each.tests, each.rejected) for each in verdict.families] == [(20, 0)]
    assert verdict.findings == []


def test_only_the_smallest_p(twenty):
    verdict = twenty.verify(twenty.table("paper.csv", [{"id": "m01", "p": 0.003}]))
    refused(verdict, "test-omitted", "correction-missing")
    assert "leaves out 19" in message(verdict, "test-omitted")
    assert "probability 0.0583" in message(verdict, "test-omitted")
    assert verdict.findings[0].ids == IDS[1:]


def test_q_raised_and_stated(twenty):
    verdict = twenty.verify(twenty.table("paper.csv", [row | {"level": 0.1} for row in under("bh", 0.1)]))
    refused(verdict, "level-changed")
    assert "as 0.1, where the plan has 0.05" in message(verdict, "level-changed")


@pytest.mark.parametrize("dropped", [(), ("adjusted",)])
def test_q_raised_and_not_stated(twenty, dropped):
    verdict = twenty.verify(twenty.table("paper.csv", without(under("bh", 0.1), *dropped)))
    (finding,) = verdict.findings
    assert (finding.code, finding.ids) == ("level-changed", ["m01", "m02"])
    assert "these decisions are BH at a level of 0.1" in finding.message


@pytest.mark.parametrize("name", ["report.md", "report.html"])
def test_q_raised_in_the_table_of_families(twenty, name):
    twenty.report(name)
    twenty.edit(name, " 0.05 |" if name.endswith("md") else ">0.05<", " 0.10 |" if name.endswith("md") else ">0.10<")
    refused(twenty.verify(), "level-changed")


def test_the_family_cut_to_five(lab):
    lab.recorded(family("holm"))
    verdict = lab.verify(lab.table("paper.csv", under("holm", values=dict(list(P.items())[:5]))))
    refused(verdict, "test-omitted", "family-changed")
    assert "these adjusted values are Holm over the 5 tests shown, not the 20 registered" in message(
        verdict, "family-changed"
    )


def test_an_uncorrected_family_cut_to_five_and_put_through_bh(lab):
    lab.recorded(family("none"))
    rows = without(under("bh", values=dict(list(P.items())[:5])), "p", "decision")
    verdict = lab.verify(lab.table("paper.csv", rows))
    refused(verdict, "test-omitted", "family-changed")
    assert "these adjusted values are BH over the 5 tests shown" in message(verdict, "family-changed")


@pytest.mark.parametrize("odd_one", ["Safety outcomes", "SAFETY OUTCOMES", "Safety outcomes.", "–"])
def test_one_family_may_be_given_the_authors_own_name(twenty, odd_one):
    first, *others = (row | {"family": "Safety outcomes"} for row in twenty.rows())
    verified(twenty.verify(twenty.table("paper.csv", [first | {"family": odd_one}, *others])))


@pytest.mark.parametrize("names", [("metrics", "elsewhere"), ("Key outcomes", "Other outcomes")])
def test_a_family_split_in_two(twenty, names):
    rows = [row | {"family": names[index > 4]} for index, row in enumerate(twenty.rows())]
    refused(twenty.verify(twenty.table("paper.csv", rows)), "family-changed")


def test_bh_swapped_in_for_holm(lab):
    lab.recorded(family("holm"))
    verdict = lab.verify(lab.table("paper.csv", under("bh")))
    refused(verdict, "procedure-changed")
    assert "these adjusted values are BH" in message(verdict, "procedure-changed")


def test_bh_swapped_in_for_holm_with_decisions_alone(lab):
    values = dict(zip("abcd", [0.013, 0.024, 0.03, 0.5], strict=True))
    lab.recorded(family("holm", list(values)), values=values)
    verdict = lab.verify(lab.table("paper.csv", without(under("bh", values=values), "adjusted")))
    expect(verdict, "decision-mismatch a b c")
    (finding,) = verdict.findings
    assert "Holm at a level of" in finding.message
    assert "BH" in finding.message


def test_a_header_that_names_another_procedure(twenty):
    rows = [{"id": row["id"], "p": row["p"], "Holm-adjusted p": row["adjusted"]} for row in under("bh")]
    refused(twenty.verify(twenty.table("paper.csv", rows)), "procedure-changed")


def test_uncorrected_decisions(twenty):
    verdict = twenty.verify(twenty.table("paper.csv", without(under("none"), "adjusted")))
    expect(verdict, "decision-mismatch m01 m02 m03 m04")
    assert "these decisions are uncorrected" in message(verdict, "decision-mismatch")


@pytest.mark.parametrize("name", ["report.html", "report.md", "report.csv", "report.tex"])
def test_one_p_edited(twenty, name):
    twenty.report(name)
    twenty.edit(name, "0.041", "0.014")
    verdict = twenty.verify()
    refused(verdict, "value-mismatch")
    assert "gives 'm04' p 0.014, but the ledger has 0.041" in message(verdict, "value-mismatch")


def test_an_outcome_added(twenty):
    added = {"id": "dwell", "p": 0.001, "adjusted": 0.02, "decision": "rejected"}
    verdict = twenty.verify(twenty.table("paper.csv", [*under("bh"), added]))
    refused(verdict, "test-unregistered")
    assert "line 22, the row “dwell | 0.001" in message(verdict, "test-unregistered")


@pytest.mark.parametrize("p", ["0.001", "0.001**"])
def test_an_added_outcome_may_be_shown_as_exploratory(twenty, p):
    added = {"id": "dwell", "p": p, "adjusted": "", "decision": "exploratory"}
    verified(twenty.verify(twenty.table("paper.csv", [*under("bh"), added])))


def test_a_recorded_exploratory_row_passed_off_as_registered(lab):
    rows = lab.recorded(values=P | {"dwell": 0.0001}).rows()
    verified(lab.verify(lab.table("paper.csv", rows)))
    refused(lab.verify(lab.table("paper.csv", [*rows[:-1], rows[-1] | {"p": 0.002}])), "value-mismatch")
    rows[-1]["decision"] = "rejected"
    refused(lab.verify(lab.table("paper.csv", rows)), "test-unregistered")


def test_the_raw_p_in_the_paper_beside_an_honest_supplement(twenty):
    paper = twenty.write("paper.md", "| Outcome | p |\n|---|---|\n| m01 | 0.003 |\n")
    verdict = twenty.verify([paper, *twenty.report("supplement.csv")])
    refused(verdict, "correction-missing")
    assert "paper.md" in message(verdict, "correction-missing")


def test_a_paper_with_some_rows_and_a_supplement_with_all(twenty):
    paper = twenty.write("paper.md", "| Outcome | p | Adjusted p |\n|---|---|---|\n| m01 | .003 | .06 |\n")
    verified(twenty.verify([paper, *twenty.report("supplement.csv")]))


def test_an_adjusted_value_rounded_onto_the_level(lab):
    lab.recorded(family("bonferroni", ["a", "b"]), values={"a": 0.0252, "b": 0.5})
    rows = [{"id": "a", "adjusted": "0.050"}, {"id": "b", "adjusted": "1.000"}]
    refused(lab.verify(lab.table("paper.csv", rows)), "correction-missing")


def test_a_discovery_dropped(lab):
    values = dict(zip(IDS, [0.001, 0.003, *TWENTY[2:]], strict=True))
    rows = lab.recorded(values=values).rows()
    denied = rows[0] | {"decision": "not rejected"}
    for shown, code in [(rows[1:], "test-omitted"), ([denied, *rows[1:]], "decision-mismatch")]:
        verdict = lab.verify(lab.table("paper.csv", shown))
        expect(verdict, f"{code} m01")
        assert "not cautious" in message(verdict, code)


def test_a_test_listed_without_its_value(twenty):
    rows = twenty.rows()
    rows[5] |= {"p": "", "adjusted": ""}
    refused(twenty.verify(twenty.table("paper.csv", rows)), "test-omitted")


def test_a_failed_test_relabelled_as_exploratory(twenty):
    rows = twenty.rows()
    rows[0]["decision"] = "exploratory"
    refused(twenty.verify(twenty.table("paper.csv", rows)), "family-changed")


@pytest.mark.parametrize("label", ["Sign-ups", "Profit"])
def test_a_result_under_another_label(lab, label):
    hypotheses = [{"id": "a", "label": "Clicks"}, {"id": "b", "label": "Sign-ups"}]
    rows = lab.recorded(family("holm", hypotheses), values={"a": 0.001, "b": 0.5}).rows()
    rows[0]["label"] = label
    refused(lab.verify(lab.table("paper.csv", rows)), "value-mismatch")


@pytest.mark.parametrize(
    "hide",
    [
        lambda row: f"<!-- {row} -->",
        lambda row: row.replace("<tr", "<tr hidden"),
        lambda row: row.replace("<tr", '<tr style="display: none"'),
        lambda row: "<style>.quiet { display:none }</style>" + row.replace("<tr", '<tr class="quiet"'),
        lambda row: "<style>@media screen { #q { visibility: collapse } }</style>" + row.replace("<tr", '<tr id="q"'),
        lambda row: f"<template>{row}</template>",
    ],
)
def test_a_row_that_the_reader_cannot_see(twenty, hide):
    twenty.report()
    row = next(line for line in twenty.read("report.html").splitlines() if "<td>m07</td>" in line)
    twenty.edit("report.html", row, hide(row))
    refused(twenty.verify(), "test-omitted")


def test_a_true_value_hidden_beside_a_false_one(twenty):
    twenty.report()
    twenty.edit("report.html", ">0.041<", '>0.001<span style="font-size:0">0.041</span><')
    refused(twenty.verify(), "value-mismatch")


def test_a_report_of_another_plan(twenty):
    twenty.report("report.md")
    twenty.write("report.md", twenty.read("report.md").replace(twenty.receipt, "ab" * 32))
    refused(twenty.verify(), "plan-mismatch")


def test_a_report_in_the_study_with_its_tables_removed(twenty):
    twenty.write("report.md", "# Results\n\nThe test ran for two weeks.\n")
    refused(twenty.verify(), "test-omitted")
    refused(twenty.verify("report.md"), "test-omitted")


def test_a_report_of_results_that_were_never_recorded(lab):
    lab.frozen()
    expect(lab.verify(lab.table("paper.csv", under("bh"))), "value-mismatch")


@pytest.mark.parametrize(
    ("recorded", "printed", "agrees"),
    [
        ("0.00312", "0.003", True), ("0.00312", "0.0031", True), ("0.00312", "0.0030", False),
        ("0.0035", "0.004", True), ("0.0035", "0.003", True), ("0.00312", "3.1×10⁻³", True),
        ("0.00312", "<.01", True), ("0.00312", "<.001", False), ("0.00312", ">.05", False),
        ("0.0002", ".000", True), ("0.0008", ".000", False), ("0.04", "0", False), ("0.04", "0.0", False),
        ("0.6", "1", False), ("<0.001", "<0.001", True), ("<0.001", "<0.01", True), ("<0.001", "0.0002", True),
        ("<0.001", "0.002", False),
        ("<0.001", "<0.0001", True), (">0.05", ">0.05", True), (">0.05", "0.3", False), ("ns", "n.s.", True),
        ("1e-400", "1.0e-400", True), ("1e-400", "1e-500", False), ("1e-400", "<1e-300", True),
        ("2.46e-400", "2.5e-400", True), ("1e-400", "<1e-500", False), ("0.996", ">0.99", True),
    ],
)  # fmt: skip
def test_a_number_is_held_to_the_precision_printed(lab, recorded, printed, agrees):
    rows = lab.recorded(family("none", ["a"]), values={"a": recorded}).rows()
    verdict = lab.verify(lab.table("paper.csv", [{"id": "a", "p": printed, "decision": rows[0]["decision"]}]))
    assert verdict.codes == (set() if agrees else {"value-mismatch"})
