"""Several studies, waves or experiments under one plan."""

import pytest
from support import PYTHON, family, message, qualified, refused, stage, verified

from ledger import InputError

FIRST = stage("one", family("holm", ["a", "b"], id="first"), n=200)
SECOND = stage("two", family("holm", ["c"], id="second"), n=350)
THIRD = stage("three", family("holm", ["d"], id="third"), prior_data="none")
GATED = stage("two", family("holm", ["c"], id="second", after="first"), n=350)


@pytest.fixture
def halfway(lab):
    lab.frozen(stages=[FIRST, SECOND]).record({"a": 0.01, "b": 0.3}, n=200)
    return lab


def test_each_stage_keeps_its_own_rule(halfway):
    halfway.record({"c": 0.04}, n=200)
    assert "Stage 'two' stops at n = 350" in message(halfway.verify(), "stopping-violated")
    halfway.record({"c": 0.04}, n=350)
    verified(halfway.verify(halfway.report("report.md")))


def test_status_names_the_next_stage(halfway):
    status = halfway.status()
    assert status.pending == ["two"]
    assert "`ledger record FILE --stage two --n N`" in status.next


def test_a_pending_stage_needs_no_rows_and_qualifies_a_report(halfway):
    verified(halfway.verify())
    verdict = halfway.verify(halfway.write("paper.csv", "id,p\na,0.01\nb,0.3\n"))
    qualified(verdict, "stage-pending")
    assert verdict.bound == 0.1
    for report in halfway.report(["report.md", "report.csv"]):
        qualified(halfway.verify(report), "stage-pending")


def test_a_pending_stage_cannot_be_claimed(halfway):
    paper = halfway.write("paper.csv", "id,p,decision\na,0.01,rejected\nb,0.3,not rejected\nc,0.001,rejected\n")
    assert halfway.verify(paper).verdict == "refused"


def test_a_stage_that_is_reported_separately(lab):
    lab.frozen(stages=[FIRST, SECOND | {"reported": "separately"}]).record({"a": 0.01, "b": 0.3}, n=200)
    paper = lab.write("paper.csv", "id,p\na,0.01\nb,0.3\n")
    verified(lab.verify(paper))
    lab.record({"c": 0.6}, n=350)
    verified(verdict := lab.verify(paper))
    assert "has results that are not in this report" in message(verdict, "note")


def test_a_stage_with_results_cannot_be_left_out(halfway):
    halfway.record({"c": 0.6}, n=350)
    refused(halfway.verify(halfway.write("paper.csv", "id,p\na,0.01\nb,0.3\n")), "test-omitted")


def test_a_file_of_two_stages_needs_to_be_told_which(lab):
    values = {"a": 0.01, "b": 0.3, "c": 0.04}
    with pytest.raises(InputError, match="--stage"):
        lab.frozen(stages=[FIRST, SECOND]).record(values, n=200)
    assert "1 row of other stages" in lab.record(values, stage="one", n=200).remarks[0]
    assert lab.status().pending == ["two"]
    lab.record(values, stage="two", n=350)
    verified(lab.verify())


def test_a_peek_at_one_stage_in_anothers_table(lab):
    lab.frozen(stages=[FIRST, SECOND]).record({"a": 0.01, "b": 0.3, "c": 0.07}, stage="one", n=200)
    with pytest.raises(InputError, match="'c' already has a result"):
        lab.draft(stages=[FIRST, stage("two", *SECOND["families"], n=500, prior_data="none")]).amend("More")
    lab.draft(stages=[FIRST, SECOND]).record({"c": 0.04}, n=350)
    refused(lab.verify(), "result-replaced")


@pytest.mark.parametrize(("b", "decision"), [(0.04, "rejected"), (0.3, "not tested")])
def test_a_gate_across_stages(lab, b, decision):
    lab.frozen(stages=[FIRST, GATED]).record({"a": 0.01, "b": b}, n=200)
    lab.record({"c": 0.04}, n=350)
    assert (lab.decisions()["c"], lab.verify().bound) == (decision, 0.05)


def test_a_result_fixes_the_stage_that_gates_it(lab):
    lab.frozen(stages=[FIRST, GATED]).record({"c": 0.04}, n=350)
    easier = stage("one", family("holm", ["a"], id="first"), n=200, prior_data="none")
    with pytest.raises(InputError, match="cannot change once the analysis has begun"):
        lab.draft(stages=[easier, GATED]).amend("Fewer")


def test_a_later_stage_can_be_amended_once_it_states_its_prior_data(halfway):
    larger = stage("two", *SECOND["families"], n=500)
    with pytest.raises(InputError, match="prior_data: none"):
        halfway.draft(stages=[FIRST, larger]).amend("The first effect was smaller than we thought")
    halfway.draft(stages=[FIRST, larger | {"prior_data": "none"}]).amend("The first effect was smaller")
    halfway.record({"c": 0.04}, n=500)
    verified(halfway.verify(halfway.report("report.md")))
    assert "when the results of one were known" in halfway.read("report.md")
    assert "It was not fixed in advance" in halfway.read("report.md")


def test_a_removed_stage_stays_in_the_bound_and_qualifies(halfway):
    halfway.draft(stages=[FIRST]).amend("No money")
    verdict = halfway.verify()
    qualified(verdict, "deviation")
    assert verdict.bound == 0.1


def test_a_new_stage_on_data_that_were_used_before(lab):
    analysis = {"data": ["people.csv"]}
    lab.frozen(stages=[FIRST | {"analysis": analysis}]).write("people.csv", "x\n1\n")
    lab.record({"a": 0.01, "b": 0.3}, n=200)
    lab.draft(stages=[FIRST | {"analysis": analysis}, THIRD | {"analysis": analysis}]).amend("One more")
    lab.record({"d": 0.01}, n=100)
    qualified(lab.verify(), "data-seen")


def test_a_new_stage_whose_data_exist_must_say_so(halfway):
    halfway.write("third.csv", "x\n1\n")
    third = THIRD | {"analysis": {"data": ["third.csv"]}}
    with pytest.raises(InputError, match=r"third\.csv already exists"):
        halfway.draft(stages=[FIRST, SECOND, third]).amend("One more")
    halfway.draft(stages=[FIRST, SECOND, third | {"prior_data": "analysed"}]).amend("One more")
    qualified(halfway.verify(), "data-seen")


@pytest.mark.parametrize(("n", "codes"), [(194, {"stopping-violated"}), (195, set()), (201, {"stopping-violated"})])
def test_shortfall(lab, n, codes):
    lab.frozen(family("holm", ["a"]), stopping={"rule": "fixed", "n": 200, "shortfall": 5}).record({"a": 0.01}, n=n)
    verdict = lab.verify()
    assert verdict.codes == codes
    assert any("assumes stopping blind" in finding.message for finding in verdict.findings) == (not codes)


def copying(name):
    return {"command": f"{PYTHON} copy.py {name}", "code": ["copy.py"], "data": [name], "results": "results.csv"}


@pytest.fixture
def copier(lab):
    lab.write("copy.py", "import sys\nopen('results.csv', 'w').write(open(sys.argv[1]).read())\n")
    return lab


def test_each_stage_runs_its_own_analysis(copier):
    copier.frozen(stages=[FIRST | {"analysis": copying("1.csv")}, SECOND | {"analysis": copying("2.csv")}])
    copier.write("1.csv", "id,p\na,0.01\nb,0.3\n")
    with pytest.raises(InputError, match="--stage ID"):
        copier.run(n=200)
    assert copier.cli("run", "--stage", "one", "--n", 200).code == 0
    copier.write("2.csv", "id,p\nc,0.04\n")
    copier.run(stage="two", n=350)
    verified(copier.verify())
    assert [each.reproduced for each in copier.replay(lambda text: None)] == [True, True]


def test_the_ids_tell_the_stage_of_a_shared_analysis(copier):
    copier.frozen(stages=[FIRST, SECOND], analysis=copying("data.csv")).write("data.csv", "id,p\nc,0.04\n")
    assert copier.run(n=350).status.pending == ["one"]
    smaller = stage("one", *FIRST["families"], n=150, prior_data="none")
    copier.draft(stages=[smaller, SECOND], analysis=copying("data.csv")).amend("Fewer will do")
    copier.write("data.csv", "id,p\na,0.01\nb,0.3\n")
    copier.run(n=150)
    verified(copier.verify())
