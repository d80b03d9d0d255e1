"""Questions, their answers, and how a verdict about a paper is told."""

import shutil

import pytest
import yaml
from paper_support import HEAD, ROWS, TABLE, check, expect, findings, knee_trial, paper, table
from support import Lab, command, message

from ledger import InputError
from ledger.limits import LimitError

# Neither the wording nor so round a p settles that this row is fatigue.
UNSURE = paper(table(HEAD, ROWS[:4]) + table(["Outcome", "P"], [["Tiredness", "0.3"]], caption="Table 3. Energy"))
UNPLACED = paper(TABLE + table(["Outcome", "P"], [["Anxiety", "0.007"], ["Worry", "0.012"]], caption="Table 3. Mood"))
PICTURED = paper(table(HEAD, ROWS[:4]), results="![Figure 2. Fatigue](fatigue.png)")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return knee_trial(tmp_path_factory)


@pytest.fixture
def trial(recorded, tmp_path):
    """A copy with no manuscript in it."""
    return Lab(shutil.copytree(recorded.path, tmp_path / "study"))


def verify(lab, text, *options):
    return lab.cli("verify", "--report", lab.write("paper.md", text).name, *options)


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("text", "code"), [(UNSURE, "match-unsure"), (UNPLACED, "claim-unplaced")], ids=["match", "claim"]
)
def test_an_open_question_is_exit_4(trial, text, code):
    ran = verify(trial, text, "--json")
    asked = [(each["code"], each["severity"]) for each in ran.json["findings"] if each["severity"] != "note"]
    assert (ran.code, ran.json["verdict"], asked) == (4, "unsettled", [(code, "asks")])


def test_a_question_outranks_a_deviation_and_a_refusal_outranks_both(trial):
    trial.deviate("One clinic closed early")
    texts = [paper(), UNPLACED, UNPLACED.replace("0.0041", "0.0014")]
    assert [verify(trial, text).code for text in texts] == [3, 4, 1]


def test_a_test_that_a_question_could_supply_is_unsure_and_not_omitted(trial):
    verdict = check(trial, UNSURE)
    expect(verdict, "match-unsure fatigue")
    assert findings(verdict)[0].candidates[0] == "fatigue"
    assert {test.id: test.status for test in verdict.tests if test.status != "reported"} == {"fatigue": "unsure"}


ANSWERS = {
    "it is that test": (UNSURE, "fatigue", "fatigue"),
    "it is something else": (UNPLACED, {"aside": "Added for a referee"}, "Added for a referee"),
}


@pytest.mark.parametrize("case", ANSWERS)
def test_questions_are_written_answered_and_read_back(trial, case):
    text, answer, printed = ANSWERS[case]
    assert verify(trial, text, "--questions", "asked.yaml").code == 4
    asked = yaml.safe_load(trial.read("asked.yaml"))
    assert set(asked.values()) == {None}
    assert verify(trial, text, "--map", "asked.yaml").code == 4
    trial.write("asked.yaml", yaml.safe_dump(dict.fromkeys(asked, answer)))
    ran = verify(trial, text, "--map", "asked.yaml")
    assert ran.code == 0, ran.out
    assert all(words in flat(ran.out) for words in (printed, *asked))
    assert verify(trial, text).code == 4  # the file lies in the study, but the checker did not pass it


def test_the_candidates_are_in_comments(trial):
    check(trial, UNSURE, questions="asked.yaml")
    assert any(line.startswith("#") and "fatigue" in line for line in trial.read("asked.yaml").splitlines())


def test_a_test_that_the_checker_saw_in_a_picture(trial):
    verdict = check(trial, PICTURED)
    expect(verdict, "test-omitted fatigue")
    assert "picture" in message(verdict, "test-omitted").lower()
    verify(trial, PICTURED, "--questions", "asked.yaml")
    trial.write("asked.yaml", trial.read("asked.yaml") + "fatigue: {shown: the second forest plot}\n")
    ran = verify(trial, PICTURED, "--map", "asked.yaml")
    assert ran.code == 0, ran.out
    assert "the second forest plot" in flat(ran.out)


FOLLOWED = {
    "a wording": (UNSURE, {"Tiredness": "fatigue"}, "verified"),
    "a place": (UNPLACED, {"Table 3": {"aside": "Another study"}}, "verified"),
    "the only candidate set aside": (UNSURE, {"Table 3": {"aside": "Another study"}}, "test-omitted fatigue"),
    "a row with other numbers": (
        UNSURE.replace("| 0.3 |", "| 0.7 |"),
        {"Tiredness": "fatigue"},
        "value-mismatch fatigue",
    ),
    "shown, but printed wrongly": (
        paper(TABLE.replace("0.0041", "0.0014")),
        {"grip": {"shown": "Figure 2"}},
        "value-mismatch grip",
    ),
}


@pytest.mark.parametrize("case", FOLLOWED)
def test_what_follows_from_an_answer(trial, case):
    text, answers, expected = FOLLOWED[case]
    expect(check(trial, text, map=answers), expected)


def test_a_file_with_answers_is_not_overwritten(trial):
    trial.write("asked.yaml", "Tiredness: fatigue\n")
    ran = verify(trial, UNSURE, "--questions", "asked.yaml")
    assert (ran.code, trial.read("asked.yaml")) == (2, "Tiredness: fatigue\n")
    assert "asked.yaml" in ran.err


@pytest.mark.parametrize("answers", [{"Tiredness": "fatgue"}, {"fatgue": {"shown": "Figure 2"}}])
def test_an_unknown_id_in_a_map(trial, answers):
    with pytest.raises(InputError, match="fatgue"):
        check(trial, UNSURE, map=answers)


def test_the_json_of_tests_claims_and_findings(trial):
    text = UNSURE.replace("## Results", "## Results\n\nKnee pain was lower (t(118) = -3.23, p < .01).")
    data = verify(trial, text, "--json").json
    place = {"file", "page", "where", "quote"}

    (question,) = (each for each in data["findings"] if each["severity"] == "asks")
    assert question["key"] and question["candidates"] == question["ids"] == ["fatigue"]
    assert set(question["locations"][0]) == place
    assert question["locations"][0]["file"] == "paper.md"
    assert "Table 3" in question["locations"][0]["where"]

    walking = next(test for test in data["tests"] if test["id"] == "walking")
    assert set(walking.pop("locations")[0]) == place
    assert walking == {
        "id": "walking",
        "label": "Walking distance",
        "family": "primary",
        "p": pytest.approx(0.0312, abs=1e-4),
        "adjusted": pytest.approx(0.0625, abs=1e-4),
        "decision": "not rejected",
        "status": "reported",
        "role": None,
        "time": None,
    }

    numbers = ["p", "relation", "statistic", "estimate", "lower", "upper"]
    assert all(set(claim) == {*place, *numbers, "id", "consistent"} for claim in data["claims"])
    pain = {tuple(claim[key] for key in numbers) for claim in data["claims"] if claim["id"] == "pain"}
    assert pain == {(0.01, "<", -3.23, None, None, None), (0.0012, "=", None, -1.42, -2.28, -0.56)}


def test_with_no_report_the_first_line_names_the_unchecked_manuscript(trial):
    trial.write("manuscript.md", paper())
    first = trial.cli("verify").out.splitlines()[0]
    assert "no report" in first.lower() and "manuscript.md" in first


def latex(lab):
    lab.write("paper/main.tex", r"\documentclass{article}\begin{document}\input{parts/results}\end{document}")
    lab.write("paper/parts/results.tex", "\\section{Results}\nKnee pain fell significantly.\n\n\\input{parts/table}\n")
    rows = "".join(" & ".join(row).replace("%", r"\%") + " \\\\\n" for row in [HEAD, *ROWS])
    tabular = rf"\begin{{tabular}}{{lccc}}{rows}\end{{tabular}}"
    lab.write("paper/parts/table.tex", rf"\begin{{table}}\caption{{Outcomes}}{tabular}\end{{table}}")
    return "paper/main.tex"


def test_a_bundle_holds_the_files_that_a_manuscript_inputs(trial, tmp_path):
    trial.bundle(tmp_path / "sent.zip", reports=latex(trial))
    shutil.rmtree(trial.path / "paper")
    ran = command(tmp_path, "verify", "sent.zip", "--json")
    assert ran.code == 0, ran.out
    assert [test["status"] for test in ran.json["tests"]] == ["reported"] * 5


@pytest.mark.parametrize("lost", ["appendix", "table"])
def test_a_missing_input_asks_and_nothing_is_called_omitted(trial, lost):
    main = latex(trial)
    if lost == "table":
        (trial.path / "paper/parts/table.tex").unlink()
    else:
        trial.edit(main, r"\end{document}", r"\input{parts/appendix}\end{document}")
    verdict = trial.verify(main)
    expect(verdict, "unread")
    assert f"parts/{lost}" in message(verdict, "unread")


FAULTS = {
    "a wrong cell": (
        paper(TABLE.replace("0.0041", "0.0014").replace("Table 2", "Table 7")),
        "value-mismatch grip",
        ["Grip strength", "Table 7", "0.0014"],
    ),
    "an unearned word": (
        paper(discussion="Sleep quality improved significantly."),
        "decision-mismatch sleep",
        ["Sleep quality", "improved significantly"],
    ),
    "the same word in three places": (
        paper(**dict.fromkeys(["abstract", "results", "conclusion"], "Sleep quality improved significantly.")),
        "decision-mismatch sleep",
        ["Sleep quality"],
    ),
    "a small p called significant": (
        paper(abstract="Walking distance rose significantly (p = 0.031)."),
        "decision-mismatch walking",
        ["Walking distance", "rose significantly"],
    ),
    "a dropped row": (paper(table(HEAD, ROWS[:2] + ROWS[3:])), "test-omitted sleep", ["Sleep quality"]),
    "another level": (paper(methods="The significance level was 0.20."), "level-changed", ["0.20", "0.05"]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_one_fault_gives_one_finding_in_the_papers_own_words(trial, fault):
    text, expected, words = FAULTS[fault]
    verdict = check(trial, text)
    expect(verdict, expected)
    told = findings(verdict)[0].message
    assert [each for each in words if each not in told] == [], told


def test_a_manuscript_with_more_prose_than_any_paper_gets_one_message(trial):
    with pytest.raises(LimitError, match="characters in a manuscript, outside its tables"):
        check(trial, "<p>" + "word " * 2_100_000, "paper.html")
