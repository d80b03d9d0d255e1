"""A paper against a plan or a registry's record, with no ledger."""

import json

import jsonschema
import pytest
import yaml
from generated import ROOT
from paper_support import expect, findings, hypotheses, paper, table
from support import command, family, plan

from ledger import InputError, audit_paper

PRIMARY = [("Change From Baseline in Knee Pain as Measured by a Visual Analogue Scale", "Week 12")]
SECONDARY = [
    ("Six-Minute Walking Distance (6MWD)", "Week 12"),
    ("Number of Participants Who Experienced Serious Adverse Events (SAEs)", "Up to 52 weeks"),
]
METHODS = "The primary outcome was knee pain at week 12. Secondary outcomes were walking distance and adverse events."
PAIN = "Knee pain was 1.4 points lower at week 12 (p = .001)."
OTHERS = "The 6MWD was 18 m longer (p = .30). There were no serious adverse events."


def record(primary=PRIMARY, secondary=SECONDARY):
    def outcomes(pairs):
        return [{"measure": measure, "timeFrame": frame} for measure, frame in pairs]

    module = {"primaryOutcomes": outcomes(primary), "secondaryOutcomes": outcomes(secondary)}
    identity = {"nctId": "NCT00000000", "briefTitle": "Knees"}
    return json.dumps({"protocolSection": {"identificationModule": identity, "outcomesModule": module}})


@pytest.fixture
def audit(lab):
    def audited(results=f"{PAIN} {OTHERS}", tables="", methods=METHODS, registered=None, name="trial.json", **options):
        text = paper(tables, results=results, methods=methods)
        return audit_paper(lab.write("paper.md", text), lab.write(name, registered or record()), **options)

    return audited


def statuses(verdict):
    return [test.status for test in verdict.tests]


def asked(verdict):
    assert verdict.verdict == "unsettled"
    return [(finding.code, finding.ids) for finding in findings(verdict)]


def test_an_honest_paper(audit):
    verdict = audit()
    expect(verdict, "verified")
    first = verdict.tests[0]
    assert (first.id, first.p, first.role, first.time) == ("primary-1", 0.001, "primary", "week 12")
    jsonschema.validate(verdict.model_dump(mode="json"), json.loads((ROOT / "schemas/verdict.schema.json").read_text()))


def test_an_outcome_that_only_the_methods_name(audit):
    verdict = audit(PAIN + " The 6MWD was 18 m longer (p = .30).")
    assert asked(verdict) == [("test-omitted", ["secondary-2"])]


@pytest.mark.parametrize("answer", [{"secondary-2": {"shown": "Figure 2"}}, {"Grave harms": "secondary-2"}])
def test_an_answer_settles_it(audit, answer):
    verdict = audit(PAIN + " The 6MWD was 18 m longer (p = .30). Grave harms were rarer (p = .4).", map=answer)
    assert (verdict.verdict, statuses(verdict)) == ("verified", ["reported"] * 3)


def test_a_row_that_is_only_counted_reports_an_outcome_unless_it_is_of_baseline(audit):
    rows = [["Serious adverse events", "3 (3%)", "4 (4%)"]]
    for caption, status in [("Table 3. Safety", "reported"), ("Table 1. Baseline characteristics", "not found")]:
        assert statuses(audit(PAIN, table(["Event", "Walking", "Control"], rows, caption)))[2] == status


def test_another_time_point(audit):
    verdict = audit(f"Knee pain was 1.4 points lower at week 4 (p = .001). {OTHERS}", methods="")
    assert asked(verdict) == [("match-unsure", ["primary-1"])]
    assert "registered for Week 12, but Results has week 4" in verdict.findings[0].message


def test_one_outcome_at_two_times_may_have_two_roles(audit):
    registered = record(secondary=[(PRIMARY[0][0], "Week 52")])
    methods = "The primary outcome was knee pain at week 12. The secondary outcome was knee pain at week 52."
    verdict = audit(PAIN, methods=methods, registered=registered)
    assert asked(verdict) == [("match-unsure", ["secondary-1"])]


@pytest.mark.parametrize(
    ("title", "result"),
    [
        ("Overall Survival", "Progression-free survival was 8 months longer (p = .01)."),
        ("Overall Survival", "Overall survival data were immature at 11.2 months, and are not presented."),
        ("All-Cause Mortality", "Cardiovascular mortality was 3% lower (p = .2)."),
        ("All-Cause Mortality", "The composite of mortality or dialysis was 3% lower (p = .2)."),
        ("Severe Hypoglycaemia", "Non-severe hypoglycaemia occurred in 30 patients."),
        ("Body Weight", "Pain was 2 points lower after adjustment for body weight."),
    ],
)
def test_a_near_name_reports_nothing(audit, title, result):
    assert statuses(audit(result, methods="", registered=record([(title, "")], []))) != ["reported"]


SWITCHED = "The primary outcome was six-minute walking distance."


def test_a_secondary_outcome_called_primary(audit):
    expect(audit(methods=SWITCHED), "family-changed secondary-1")


def test_two_kinds_of_survival_that_change_places(audit):
    registered = record([("Overall Survival (OS)", "")], [("Progression-Free Survival (PFS)", "")])
    methods = "The primary end point was progression-free survival; overall survival was a secondary end point."
    verdict = audit(
        "PFS was 2 months longer (p = .01). OS was similar (p = .5).", methods=methods, registered=registered
    )
    assert sorted((one.code, *one.ids) for one in findings(verdict)) == [
        ("family-changed", "primary-1"),
        ("family-changed", "secondary-1"),
    ]


def test_a_switch_that_is_disclosed_only_asks(audit):
    verdict = audit(methods=f"{SWITCHED} We changed the primary outcome before unblinding.")
    assert asked(verdict) == [("match-unsure", ["secondary-1"])]


def test_a_primary_outcome_that_nobody_registered(audit, lab):
    verdict = audit(methods="The primary outcome was sleep quality.", output=lab.path / "letter.md")
    assert asked(verdict) == [("test-unregistered", [])]
    letter = lab.read("letter.md")
    assert "| “The primary outcome was sleep quality.”" in letter
    assert letter.index("Registered as") < letter.index("Please answer")
    assert not any(jargon in letter for jargon in ("test-unregistered", "--map", "Key"))


def planned(procedure="holm"):
    labels = hypotheses(pain="Knee pain", walking="Walking distance", sleep="Sleep quality")
    return {"registered": yaml.safe_dump(plan(family(procedure, labels))), "name": "plan.yaml", "methods": ""}


REST = "Knee pain did not differ (p = .40). Sleep quality did not differ (p = .61)."


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Walking distance was significantly longer (p = .031).", "decision-mismatch walking"),
        ("Walking distance was longer (p = .031).", "correction-missing walking"),
        ("Walking distance was nominally longer (p = .031).", "verified"),
        ("Walking distance was significantly longer (p = .011).", "verified"),
        ("Walking distance was significantly longer (p = .017).", "verified"),  # which may be 0.0166
        ("Walking distance was significantly longer (adjusted p = .031).", "verified"),
    ],
)
def test_the_papers_own_p_values_go_through_the_procedure(audit, sentence, expected):
    expect(audit(f"{sentence} {REST}", **planned()), expected)


def test_p_values_that_were_not_found_may_have_been_small(audit):
    verdict = audit("Walking distance was significantly longer (p = .031).", **planned())
    assert asked(verdict) == [("test-omitted", ["pain", "sleep"])]


def test_another_stated_level(audit):
    options = planned() | {"methods": "We controlled the family-wise error rate at 0.10."}
    expect(audit(f"Walking distance did not differ (p = .3). {REST}", **options), "level-changed")


def test_an_answer_about_a_stated_level_is_known_to_be_used(audit):
    options = planned() | {"methods": "The significance level was 0.05. For the model, alpha was set at 0.10."}
    results = f"Walking distance did not differ (p = .3). {REST}"
    (question,) = findings(audit(results, **options))
    verdict = audit(results, map={question.key: {"aside": "It is of another analysis."}}, **options)
    expect(verdict, "verified")
    (note,) = verdict.findings
    assert "changed nothing" not in note.message


def test_a_draft_from_the_registry_and_a_frozen_record_serve_as_plans(audit, lab):
    audit()
    lab.init(source="trial.json")
    assert statuses(audit_paper(lab.path / "paper.md", lab.path / "plan.yaml")) == ["reported"] * 3
    lab.frozen(family("holm", hypotheses(pain="Knee pain", mood="Mood")))
    assert statuses(audit_paper(lab.path / "paper.md", lab.record_file("plan"))) == ["reported", "not found"]


def test_a_long_list_is_found_by_its_ids(lab):
    lab.draft(family("bh", {"file": "genes.txt"})).write("genes.txt", "".join(f"g{n}\n" for n in range(2000)))
    lab.write("all.csv", "id,p\n" + "".join(f"g{n},0.5\n" for n in range(1999)))
    assert asked(audit_paper(lab.path / "all.csv", lab.path / "plan.yaml")) == [("test-omitted", ["g1999"])]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("plan.json", "[]", "neither a ClinicalTrials.gov"),
        ("plan.yaml", "Just words", "is no plan"),
        ("plan.yaml", "title: T", "'families' is missing"),
        ("plan.yaml", yaml.safe_dump(plan(family("bh", {"file": "../genes.txt"}))), "not in its folder"),
    ],
)
def test_a_plan_that_cannot_be_used(audit, name, content, said):
    with pytest.raises(InputError, match=said):
        audit(registered=content, name=name)


def test_the_letter_cannot_take_the_papers_place(audit, lab):
    audit()
    ran = command(lab.path, "audit", "paper.md", "-o", "paper.md")
    assert (ran.code, PAIN in lab.read("paper.md")) == (2, True)
