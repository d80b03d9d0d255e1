"""A departure is always recorded. It refuses until it is mended or explained, and then qualifies."""

from datetime import date, timedelta

import pytest
from support import IDS, PYTHON, Lab, P, family, message, qualified, refused, verified

from ledger import InputError


def explain(lab, *codes):
    """Check the refusal, explain each departure, and check that it then qualifies."""
    verdict = lab.verify()
    refused(verdict, *codes)
    lab.deviate(
        "It could not be helped", about={each.record for each in verdict.findings if each.severity == "refuses"}
    )
    qualified(lab.verify(), *codes)
    lab.report("report.md")
    qualified(lab.verify(), *codes)
    assert "It could not be helped" in lab.read("report.md").partition("## Deviations")[2]
    return verdict


def test_the_analysis_rerun_until_it_is_significant(lab):
    lab.scripted().run()
    lab.data(P | {"m01": 0.001}).run()
    verdict = explain(lab, "result-replaced", "data-changed")
    assert verdict.families[0].rejected == 0
    assert lab.verify().families[0].rejected == 1
    assert "| m01  | not rejected (p 0.003) | rejected (p 0.001) |" in lab.read("report.md")


def test_each_rerun_needs_its_own_explanation(twenty):
    twenty.record(P | {"m01": 0.004})
    twenty.record(P | {"m01": 0.001}, reason="Outliers removed")
    refused(twenty.verify(), "result-replaced")


def test_an_explained_replacement_that_changes_no_decision_is_only_listed(twenty):
    twenty.record({"m20": 0.87}, reason="A typo")
    verdict = twenty.verify()
    verified(verdict)
    assert "changes no decision" in message(verdict, "result-replaced")
    assert twenty.rows()[-1]["p"] == "0.87"


@pytest.mark.parametrize("change", [{"n": 90}, {"estimate": -1}, {"p": "ns"}])
def test_more_than_the_value_can_be_replaced(lab, change):
    row = {"id": "a", "p": 0.2, "n": 100, "estimate": 1}
    lab.recorded(family("holm", ["a"]), values=[row]).record([row | change])
    refused(lab.verify(), "result-replaced")


def test_a_missing_result_stays_in_the_family(lab):
    lab.recorded(family("holm", ["a", "b", "c"]), values={"a": 0.02, "b": None})
    assert explain(lab, "result-missing").findings[0].ids == ["b", "c"]
    assert lab.rows()[0]["adjusted"] == "0.06"


@pytest.mark.parametrize(("keys", "value"), [({"missing": "No reads"}, None), ({}, "ns"), ({}, ">0.05")])
def test_a_foreseen_or_bounded_blank_is_no_departure(lab, keys, value):
    verified(lab.recorded(family("holm", ["a", "b"], **keys), values={"a": 0.03, "b": value}).verify())
    assert set(lab.decisions().values()) == {"not rejected"}


@pytest.mark.parametrize(
    ("tolerance", "stated", "column", "kept"),
    [
        (0, 400, None, True), (0, 399, None, False), (0, 401, None, False), (0, None, None, False),
        (20, 420, None, True), (20, 421, None, False), (20, 390, None, False), ("5%", 420, None, True),
        (0, None, 400, True), (0, None, 380, False), (0, 400, 380, True), (0, 400, 950, False),
    ],
)  # fmt: skip
def test_a_fixed_sample_size(lab, tolerance, stated, column, kept):
    lab.frozen(family("holm", ["a"]), stopping={"rule": "fixed", "n": 400, "tolerance": tolerance})
    lab.record([{"id": "a", "p": 0.01, "n": column}], n=stated)
    verified(lab.verify()) if kept else explain(lab, "stopping-violated")


def test_an_unstated_sample_size_can_be_mended(lab):
    lab.scripted(stopping={"rule": "fixed", "n": 400}).run()
    refused(lab.verify(), "stopping-violated")
    lab.record("results.csv", n=400)
    verified(lab.verify())


@pytest.mark.parametrize(
    ("until", "through", "kept"), [(-3, -3, True), (0, 0, True), (-3, -9, False), (-3, None, False), (5, 5, False)]
)
def test_a_stopping_date(lab, until, through, kept):
    def day(offset):
        return None if offset is None else date.today() + timedelta(offset)

    lab.frozen(stopping={"rule": "date", "until": day(until)}).record(P, through=day(through))
    verified(lab.verify()) if kept else explain(lab, "stopping-violated")


def test_a_described_rule_is_listed_as_not_checked(twenty):
    assert any("Two weeks" in line for line in twenty.verify().not_checked)


def test_changed_code_is_shown_as_a_diff(lab):
    lab.scripted().edit("analysis.py", "import shutil", "import shutil\nDROP_OUTLIERS = True")
    lab.run()
    assert "+DROP_OUTLIERS = True" in message(explain(lab, "analysis-changed"), "analysis-changed")


def test_another_command(lab):
    lab.scripted().run([PYTHON.strip("'"), "analysis.py"])
    verified(lab.verify())
    lab.run(f"{PYTHON} -O analysis.py", reason="Faster")
    verified(lab.verify())
    lab.data(P | {"m20": 0.9}).run(f"{PYTHON} -O analysis.py", reason="Faster")
    qualified(lab.verify(), "analysis-changed", "data-changed")


def test_a_script_of_the_same_name_in_another_folder(lab):
    lab.scripted(analysis={"command": f"{PYTHON} {lab.path}/analysis.py"})
    lab.run(f"{PYTHON} {lab.write('other/analysis.py', lab.read('analysis.py'))}")
    refused(lab.verify(), "analysis-changed")
    lab.run()
    verified(lab.verify())


def test_results_kept_among_the_data_are_not_data(lab):
    analysis = {"command": "cp data/in.csv data/out.csv", "data": "data", "results": "data/out.csv"}
    lab.frozen(family("holm", ["a"]), analysis=analysis).write("data/in.csv", "id,p\na,0.5\n")
    lab.run()
    lab.run()
    verified(lab.verify())
    assert lab.cli("replay").code == 0


def test_data_stay_seen_when_the_plan_stops_naming_them(lab):
    lab.scripted().draft().amend("No script after all")
    lab.draft(family(level=0.1)).amend("Looser")
    qualified(lab.verify(), "data-seen")


def test_record_in_place_of_the_frozen_command(lab):
    lab.scripted().record("data.csv")
    explain(lab, "analysis-changed")


def test_the_seed_reaches_the_command(lab):
    command = f"""{PYTHON} -c "import os; print('id,p\\na,0.' + os.environ['LEDGER_SEED'])" > out.csv"""
    lab.frozen(family("holm", ["a"]), analysis={"command": command, "results": "out.csv", "seed": 42}).run()
    assert lab.rows()[0]["p"] == "0.42"


@pytest.mark.parametrize("prior_data", ["none", "unseen"])
def test_data_that_were_committed_before_the_plan(lab, prior_data):
    lab.draft().data(P).commit()
    (lab.path / "data.csv").unlink()
    lab.commit()
    lab.scripted(prior_data=prior_data).run()
    explain(lab, "plan-after-data") if prior_data == "none" else verified(lab.verify())


def test_no_prior_data_does_not_freeze_beside_data(lab):
    lab.data(P).draft(analysis={"data": ["data.csv"]})
    with pytest.raises(InputError, match=r"data\.csv already exists"):
        lab.freeze()


def test_analysed_data_qualify_for_good(lab):
    lab.frozen(prior_data="analysed").draft(prior_data="unseen").amend("We did not look closely")
    qualified(lab.verify(), "data-seen")


def test_families_amended_while_the_data_exist(lab):
    lab.scripted().edit("plan.yaml", "level: 0.05", "level: 0.1")
    lab.amend("Looser")
    qualified(lab.verify(), "data-seen")


@pytest.mark.parametrize("change", [{"families": [family(level=0.1)]}, {"stopping": {"rule": "fixed", "n": 9}}])
def test_families_and_stopping_cannot_be_amended_after_a_result(twenty, change):
    before = twenty.snapshot()
    with pytest.raises(InputError, match="cannot change once the analysis has begun"):
        twenty.draft(**change).amend("Please")
    assert twenty.snapshot() == before


def test_a_forged_late_amendment_is_void_however_it_is_explained(twenty):
    content = twenty.log()[0].record.content.plain()
    content["families"][0]["level"] = 0.1
    twenty.forge("amendment", content=content, reason="Looser")
    explain(twenty, "amendment-late")
    assert twenty.verify().families[0].rejected == 0


def test_a_late_amendment_of_substance_and_a_free_deviation_qualify(twenty):
    twenty.note("Only a remark")
    verified(twenty.verify())
    twenty.draft(notes={"Exclusions": "Bots"}).amend("Bots were found")
    twenty.deviate("One site closed")
    verdict = twenty.verify()
    qualified(verdict, "deviation")
    assert [each.severity for each in verdict.findings] == ["qualifies", "qualifies", "note"]


def test_a_rejection_against_its_direction_says_so(lab):
    hypotheses = [{"id": "a", "direction": "less", "reference": 1}, {"id": "b", "direction": "less", "reference": 1}]
    lab.recorded(family("holm", hypotheses), values={"a": {"p": 0.001, "HR": 1.3}, "b": {"p": 0.001, "HR": 0.7}})
    lab.report("report.md")
    verdict = lab.verify()
    verified(verdict)
    assert verdict.findings[0].ids == ["a"]
    assert lab.read("report.md").count("rejected (opposite: against the registered direction)") == 1
    assert [row["remark"] for row in lab.rows()] == ["opposite: against the registered direction", ""]


@pytest.mark.parametrize(
    ("p", "fragile"), [("0.025", True), ("0.0250", True), ("0.024", False), ("<0.025", False), ("0.02", False)]
)
def test_a_rejection_that_hangs_on_rounding_is_pointed_out(lab, p, fragile):
    verdict = lab.recorded(family("bonferroni", ["a", "b"]), values={"a": p, "b": 0.5}).verify()
    assert verdict.families[0].rejected == 1
    assert any("rounding" in each.message for each in verdict.findings) == fragile


@pytest.mark.parametrize("same_data", [True, False])
def test_from_exploration_to_confirmation(lab, tmp_path, same_data):
    lab.scripted().data(P | {"m01": 0.0001, "dwell": 0.01}).run()
    later = Lab(tmp_path / "later")
    later.init(source=lab.path)
    with pytest.raises(InputError, match="TODO"):
        later.freeze()
    later.edit("plan.yaml", ": TODO", ": 500")
    plan = later.check().plan
    assert [each.id for each in plan.families[0].listed] == [IDS[0], "dwell"]
    assert plan.follows.head == lab.log()[-1].hash
    later.freeze()
    later.record(lab.path / "data.csv" if same_data else {"m01": 0.002, "dwell": 0.3}, n=500)
    qualified(later.verify(), "data-seen") if same_data else verified(later.verify())
