"""What sentences say of interim looks, margins, Bayes factors and contrasts."""

import pytest
from paper_support import check, expect, findings, hypotheses, paper, study, table
from support import Lab, family, stage, verified

from ledger.errors import InputError

LOOKS = {"rule": "group-sequential", "looks": [200, 400], "sides": 1}
FINAL = "Overall survival was significantly longer (hazard ratio, 0.78; 95% CI, 0.64 to 0.95; P = 0.0056). "
INTERIM = (
    "At the first interim analysis, overall survival had a hazard ratio of 0.75 (95% CI, 0.58 to 0.97; P = 0.0141)"
)


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("trial"))
    lab.frozen(family("holm", hypotheses(os="Overall survival"), level=0.025), stopping=LOOKS)
    for look, row in enumerate([(0.0141, 0.75, 0.58, 0.97), (0.0056, 0.78, 0.64, 0.95)], 1):
        lab.record([dict(zip(("id", "p", "HR", "lower", "upper"), ("os", *row), strict=True))], look=look, n=200 * look)
    return lab


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (f"{INTERIM}.", "verified"),
        (f"{INTERIM}, which did not cross the prespecified boundary.", "verified"),
        (f"{INTERIM}, which crossed the prespecified boundary and was statistically significant.", "decision-mismatch"),
        (f"{INTERIM}, which met the prespecified boundary of 0.0211.", "decision-mismatch"),
        (f"At the first interim analysis, o{FINAL[1:]}", "match-unsure"),
        ("Interim boundaries came from an O'Brien-Fleming spending function.", "verified"),
        ("Interim boundaries came from a Pocock spending function.", "procedure-changed"),
        ("A Pocock boundary was used for futility.", "verified"),
    ],
)
def test_an_interim_look(trial, sentence, expected):
    expect(check(trial, paper("", results=FINAL + sentence)), expected)


@pytest.fixture(scope="module")
def guardrails(tmp_path_factory):
    tests = [
        {"id": id_, "label": label, "kind": "non-inferiority", "direction": "less", "margin": margin}
        for id_, label, margin in (("latency", "Page latency", 20), ("refunds", "Refund rate", 0.5))
    ]
    values = [
        {"id": "latency", "p": 0.0013, "estimate": 5, "lower": -4.8, "upper": 14.8},
        {"id": "refunds", "p": 0.0034, "estimate": 0.1, "lower": -0.19, "upper": 0.39},
    ]
    return study(tmp_path_factory, family("all-of", tests), values=values)


@pytest.mark.parametrize(
    ("said", "margin", "expected"),
    [
        ("non-inferior", "20 ms", "verified"),
        ("non-inferior", "50 ms", "value-mismatch latency"),
        ("non-inferior", "0.5 ms", "value-mismatch latency"),
        ("significantly lower than control", "20 ms", "decision-mismatch latency"),
        ("significantly lower than the margin", "20 ms", "verified"),
    ],
)
def test_a_margin(guardrails, said, margin, expected):
    text = (
        f"Page latency was {said} (difference 5, 95% CI -4.8 to 14.8, margin {margin}, p = 0.0013). "
        "Refund rate was non-inferior (difference 0.1, 95% CI -0.19 to 0.39, margin 0.5 pp, p = 0.0034)."
    )
    verdict = check(guardrails, paper("", results=text))
    expect(verdict, expected)


@pytest.mark.parametrize(("p", "expected"), [(0.012, "verified"), (0.31, "decision-mismatch latency")])
def test_a_claim_of_equivalence(lab, p, expected):
    latency = {"id": "latency", "label": "Page latency", "kind": "equivalence", "margin": [-20, 20]}
    lab.recorded(family("holm", [latency]), values={"latency": p})
    expect(check(lab, paper("", results=f"Page latency was equivalent (p = {p}).")), expected)


def test_a_p_against_a_margin_is_not_held_to_its_interval(guardrails):
    assert guardrails.verify(guardrails.report("own.md")).findings == []


def test_cohen_s_d_gives_no_power_against_a_margin(guardrails):
    with pytest.raises(InputError, match="against a margin"):
        guardrails.simulate({"latency": 0.0}, cohen=True)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The evidence on mood was inconclusive, BF10 = 0.31.", "verified"),
        (
            "The Bayes factor for mood supported neither the null nor the alternative hypothesis, BF10 = 0.31.",
            "verified",
        ),
        ("Spacing improved mood, BF10 = 0.31.", "match-unsure mood"),
        ("Spacing had no effect on mood, BF10 = 0.31.", "match-unsure mood"),
        ("Mood did not differ between the groups (BF10 = 0.31).", "match-unsure mood"),
        ("Mood did not differ between the groups, but this was inconclusive (BF10 = 0.31).", "verified"),
        ("We found no evidence that spacing affected mood, BF10 = 0.31.", "verified"),
    ],
)
def test_an_inconclusive_bayes_factor(lab, sentence, expected):
    bayes = {"id": "all", "procedure": "bayes-factor", "options": {"for": 6, "against": "1/6"}, "hypotheses": ["mood"]}
    expect(check(lab.recorded(bayes, values=[{"id": "mood", "bf10": 0.31}]), paper("", results=sentence)), expected)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("In the treated contrast, FKBP5 rose significantly (p = 0.00064). In the knockout contrast, two pathways "
         "changed, and PER1 was significantly upregulated (p = 0.00021).", "verified"),
        ("In the knockout contrast, FKBP5 was significantly upregulated (p = 0.00064).", "value-mismatch"),
        ("We found 1 genes at FDR < 0.1.", "level-changed"),
        ("In all, 45 genes were differentially expressed.", "match-unsure"),
    ],
)  # fmt: skip
def test_a_contrast_that_a_sentence_names(lab, sentence, expected):
    lab.write("genes.txt", "FKBP5\nPER1\n")
    contrasts = [family("bh", {"file": "genes.txt", "prefix": id_}, id=id_) for id_ in ("treated", "knockout")]
    values = {"treated/FKBP5": 0.00064, "treated/PER1": 0.41, "knockout/FKBP5": 0.89, "knockout/PER1": 0.00021}
    reports = [
        lab.write("paper.md", paper("", results=sentence)),
        *lab.recorded(*contrasts, values=values).report("a.csv"),
    ]
    expect(lab.verify(reports), expected)


def test_a_table_leaves_out_the_prefixes_of_many_contrasts(lab):
    tissues = [f"tissue{number}" for number in range(70)]
    lab.write("genes.txt", "FKBP5\n")
    contrasts = [family("bh", {"file": "genes.txt", "prefix": tissue}, id=tissue) for tissue in tissues]
    values = {f"{tissue}/FKBP5": (100 + 10 * number) / 1000 for number, tissue in enumerate(tissues)}
    lab.recorded(*contrasts, values=values)
    verdict = lab.verify([lab.write("last.csv", "id,p\nFKBP5,0.79\n"), *lab.report("a.csv")])
    verified(verdict)
    assert verdict.claims[0].id == "tissue69/FKBP5"


def test_a_description_of_the_last_look_after_an_early_stop(lab):
    safety = {"id": "safety", "at": 2, "procedure": "descriptive", "hypotheses": hypotheses(sae="Serious infections")}
    lab.frozen(family("holm", hypotheses(os="Overall survival"), level=0.025), safety, stopping=LOOKS)
    lab.record([{"id": "os", "p": 0.0001}, {"id": "sae", "estimate": 3}], look=1, n=200)
    text = "Overall survival was significantly longer (P = 0.0001). Serious infections were {} (difference, 3 points)."
    verified(check(lab, paper("", results=text.format("more frequent"))))
    expect(check(lab, paper("", results=text.format("significantly more frequent"))), "decision-mismatch sae")
    assert "Every look at family safety" in lab.report("own.md")[0].read_text()


def test_the_report_says_which_boundaries_were_used(lab):
    given = family("holm", ["os"], level=0.025, boundaries=[0.005, 0.0226])
    lab.frozen(given, stopping=LOOKS).record({"os": 0.2}, look=1, n=100)
    lab.record({"os": 0.0225}, look=2, n=400)
    report = lab.report("own.md")[0].read_text()
    assert "0.0226 at look 2 would overspend" in report and "given outright" in report and "Fleming" not in report


def test_no_data_are_asked_for_behind_a_closed_gate(lab):
    second = stage("two", family("holm", ["b"], id="second", after="first"))
    lab.frozen(stages=[stage("one", family("holm", ["a"], id="first")), second])
    assert "Collect" not in lab.record({"a": 0.6}, n=100).status.next


@pytest.mark.parametrize(("week", "expected"), [(1, "verified"), (4, "decision-mismatch pain/4")])
def test_a_grid_s_axis_of_weeks_tells_its_tests_apart(lab, week, expected):
    lab.recorded(
        family("holm", {"grid": {"outcome": ["pain"], "week": [1, 4]}}), values={"pain/1": 0.001, "pain/4": 0.3}
    )
    text = paper("", results=f"Pain at week {week} was significantly lower.")
    expect(lab.verify([lab.write("paper.md", text), *lab.report("a.csv")]), expected)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The incentive increased attendance.", "match-unsure attendance"),
        ("We recorded postoperative delayed attendance.", "verified"),
    ],
)
def test_a_verb_after_its_subject_states_an_effect(lab, sentence, expected):
    lab.recorded(family("holm", ["attendance"]), values=[{"id": "attendance", "p": 0.41}])
    text = paper("", abstract=sentence, results="Attendance did not differ significantly (p = .41).")
    expect(check(lab, text), expected)


@pytest.mark.parametrize(
    ("column", "written", "decision"),
    [
        ("BF10", ">100", "supported"),
        ("BF10", "<0.1", "null supported"),
        ("BF10", ">0.1", "inconclusive"),
        ("BF10", "<10", "inconclusive"),
        ("BF01", ">10", "null supported"),
        ("BF01", "<0.1", "supported"),
    ],
)
def test_a_bound_on_a_bayes_factor_counts_only_if_it_points_away_from_one(lab, column, written, decision):
    lab.recorded(
        family("bayes-factor", ["mood"], level=None, options={"for": 6, "against": 1 / 6}),
        values=[{"id": "mood", column: written}],
    )
    assert lab.decisions() == {"mood": decision}
    verified(lab.verify("honest.csv"))


def test_rejected_keeps_its_sense_beside_a_supported_bayes_factor(lab):
    bayes = family("bayes-factor", ["mood"], id="bayes", level=None, options={"for": 6, "against": 1 / 6})
    lab.recorded(family("holm", ["recall"]), bayes, values=[{"id": "recall", "p": 0.01}, {"id": "mood", "bf10": 14.2}])
    for report in lab.report(["own.csv", "own.xlsx"]):
        verified(lab.verify(report))


@pytest.fixture(scope="module")
def with_a_t(tmp_path_factory):
    row = {"id": "recall", "estimate": 2.1, "se": 0.7, "t": 3.0012, "df": 118, "p": 0.00328}
    return Lab(tmp_path_factory.mktemp("study")).recorded(family("holm", ["recall"]), values=[row])


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Estimate | SE | t", "2.10 | 0.70 | 3.00", "verified"),
        ("Estimate | SE | t", "2.10 | 0.70 | -3.00", "verified"),
        ("Estimate | SE | F", "2.10 | 0.70 | 9.01", "verified"),
        ("Cohen's d | SE | t", "0.55 | 0.19 | 3.00", "verified"),
        ("Estimate | SE | t", "2.10 | 0.20 | 3.00", "match-unsure recall"),
        ("Estimate | SE | t", "2.10 | 0.70 | 3.50", "match-unsure recall"),
        ("Estimate | SE | t", "2.90 | 0.20 | 5.00", "value-mismatch recall"),
    ],
)
def test_another_statistic_or_standard_error_than_the_recorded_one_is_asked_about(with_a_t, header, cells, expected):
    text = paper(f"| Outcome | {header} | p |\n|---|---|---|---|---|\n| recall | {cells} | .003 |\n")
    verdict = check(with_a_t, text)
    expect(verdict, expected)
    answers = {finding.key: {"aside": "Robust"} for finding in verdict.findings if finding.key}
    if answers:
        verified(check(with_a_t, text, map=answers))


def test_a_question_that_no_id_can_answer_offers_none_and_says_what_would(with_a_t):
    text = paper(table(["Outcome", "Estimate", "t", "p"], [["recall", "2.10", "3.50", ".003"]]))
    (question,) = findings(check(with_a_t, text))
    assert question.candidates == []
    (still_open,) = findings(check(with_a_t, text, map={question.key: "recall"}))
    assert still_open.message.startswith(question.message) and "{aside: " in still_open.message


def test_a_doubtful_estimate_offers_its_test_and_is_refused_if_that_is_the_answer(with_a_t):
    text = paper("", results="Recall differed (9.4, 95% CI 3.2 to 15.6, p = .003).")
    (question,) = findings(check(with_a_t, text))
    assert question.key.endswith("estimates") and question.candidates == ["recall"]
    expect(check(with_a_t, text, map={question.key: "recall"}), "value-mismatch recall")


def test_a_further_table_may_give_the_recorded_estimate_with_another_standard_error(with_a_t):
    main = table(["Outcome", "Estimate", "SE", "p"], [["recall", "2.10", "0.70", ".003"]], "Table 1. Results")
    further = table(["Outcome", "Estimate", "SE"], [["recall", "2.10", "0.85"]], "Table A1. Clustered by school")
    expect(check(with_a_t, paper(main + further)), "verified")


@pytest.mark.parametrize(("sides", "expected"), [("one", "verified"), ("two", "value-mismatch death")])
def test_one_sided_looks_make_their_tests_one_sided(lab, sides, expected):
    lab.frozen(family("holm", ["death"], level=0.025), stopping={"rule": "group-sequential", "looks": [90], "sides": 1})
    lab.record({"death": 0.0162}, look=1, n=90)
    expect(check(lab, paper("", results=f"Death was significantly less common ({sides}-sided P=0.016).")), expected)
