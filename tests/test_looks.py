"""Group-sequential and anytime stopping, and online families."""

import pytest
from support import PYTHON, family, message, qualified, refused, verified

from ledger import InputError, adjust

RULE = {"rule": "group-sequential", "looks": [300, 600, 900], "spending": "obrien-fleming", "sides": 1}


@pytest.fixture
def trial(lab):
    return lab.frozen(family("holm", ["death"], level=0.025), stopping=RULE)


def looks(lab, *taken):
    for look, n, p in taken:
        recorded = lab.record({"death": p}, look=look, n=n)
    return recorded.status


def test_check_prints_the_boundaries(trial):
    assert all(z in str(trial.check()) for z in ("3.7103", "2.5114", "1.9930"))


def test_a_look_at_312_that_crosses_and_stops(trial):
    status = looks(trial, (1, 312, 0.00013))  # the boundary is 0.000104 at 300, and 0.000141 at 312
    assert (status.looks.crossed, status.looks.go_on, status.looks.may_go_on) == ({"death": 1}, False, False)
    trial.report(["report.html", "report.csv"])
    verified(trial.verify())


def test_status_says_to_go_on(trial):
    looks(trial, (1, 300, 0.00013))
    assert "the rule says to go on: `ledger record FILE --look 2 --n N`" in trial.cli("status").out
    assert trial.status().findings == []


def test_a_rejection_stands_and_the_report_shows_every_look(lab):
    lab.frozen(family("holm", ["death", "stroke"], level=0.025), stopping=RULE)
    for look, n, death, stroke in [(1, 300, 0.2, 0.3), (2, 600, 0.001, 0.1), (3, 880, 0.3, 0.02)]:
        lab.record({"death": death, "stroke": stroke}, look=look, n=n)
    assert [(row["look"], row["p"], row["decision"]) for row in lab.rows()] == [
        ("2", "0.001", "rejected"),
        ("3", "0.02", "rejected"),
    ]
    lab.report("report.md")
    verified(lab.verify())
    assert "look 1 at n = 300; look 2 at n = 600; look 3 at n = 880" in lab.read("report.md")
    final = [{"id": "death", "p": 0.3, "decision": "rejected"}, {"id": "stroke", "p": 0.02, "decision": "rejected"}]
    verified(lab.verify(lab.table("paper.csv", final)))
    lab.edit("report.md", " 0.200 |", " 0.020 |")
    refused(lab.verify(), "value-mismatch")


def test_an_extra_peek_decides_nothing(trial):
    looks(trial, (1, 300, 0.2), (2, 600, 0.1), (3, 900, 0.03), (4, 1000, 0.0001))
    assert "look 4 is an extra one" in message(trial.verify(), "stopping-violated")
    trial.deviate("We could not resist", about=5)
    qualified(trial.verify(), "stopping-violated")
    assert trial.decisions() == {"death": "not rejected"}


def test_an_extra_peek_under_the_same_number(trial):
    looks(trial, (1, 300, 0.01), (1, 380, 0.0001))
    assert {"stopping-violated", "result-replaced"} == trial.verify().codes


@pytest.mark.parametrize(
    ("taken", "said"),
    [
        ([(1, 300, 0.2), (3, 900, 0.01)], "look 2 was skipped"),
        ([(1, 300, 0.2)], "no boundary crossed"),
        ([(1, 890, 0.02)], "too far from its place"),
        ([(1, 300, 0.2), (2, 600, 0.02), (3, 601, 0.02)], "too far from its place"),
        ([(1, 300, 0.2), (2, 600, 0.2), (3, 9000, 0.01)], "too far from its place"),
        ([(1, 300, 0.2), (2, None, 0.012), (2, 899, 0.012)], "raised to 899"),
        ([(2, 600, 0.2), (3, 900, 0.2), (1, 450, 0.0001)], "first recorded after look 3"),
        ([(1, None, 0.00001)], "does not give its sample size"),
        ([(1, 400, 0.2), (2, 350, 0.2), (3, 900, 0.2)], "where an earlier look had 400"),
    ],
)
def test_departures_from_the_schedule(trial, taken, said):
    looks(trial, *taken)
    verdict = trial.verify()
    refused(verdict, "stopping-violated")
    assert said in message(verdict, "stopping-violated")
    trial.deviate("The committee asked", about=verdict.findings[0].record)
    qualified(trial.verify(), "stopping-violated")


def test_stopping_for_registered_futility(lab):
    looks(
        lab.frozen(family("holm", ["death"]), stopping=RULE | {"futility": "Conditional power below 20%"}),
        (1, 300, 0.8),
    )
    verified(lab.verify())


def test_the_full_level_used_at_an_interim_look(trial):
    trial.record({"death": 0.01}, look=1, n=300, reason="The sponsor stopped it")
    verdict = trial.verify(trial.table("paper.csv", [{"id": "death", "p": 0.01, "decision": "rejected"}]))
    assert verdict.verdict == "refused"
    assert "its boundary at look 1 is p ≤ 0.000104" in message(verdict, "decision-mismatch")


def test_a_gated_test_has_its_own_boundary(lab):
    lab.frozen(
        family("holm", ["death"], id="first", level=0.025),
        family("holm", ["pain"], after="first", level=0.025),
        stopping=RULE,
    )
    lab.record({"death": 0.2, "pain": 1e-9}, look=1, n=300)
    assert lab.record({"death": 0.001, "pain": 0.02}, look=2, n=600).status.looks.crossed == {"death": 2}
    assert lab.record({"pain": 0.02}, look=3, n=900).status.looks.crossed == {"death": 2, "pain": 3}
    verified(lab.verify())


@pytest.mark.parametrize(
    ("paper", "code"),
    [
        ("id,look,p\ndeath,1,0.01\ndeath,3,0.2\n", "correction-missing"),
        ("id,p,adjusted,decision\ndeath,0.2,0.001,not rejected\n", "value-mismatch"),
    ],
)
def test_numbers_that_suggest_a_rejection(trial, paper, code):
    looks(trial, (1, 300, 0.01), (2, 600, 0.1), (3, 900, 0.2))
    refused(trial.verify(trial.write("paper.csv", paper)), code)


def test_a_report_from_an_earlier_look_is_called_out_of_date(daily):
    daily.report("report.md")
    daily.record({"a": 1, "b": 1, "c": 1}, look=4)
    assert "run `ledger report` again" in message(daily.verify(), "note")


def test_a_look_must_be_named(trial):
    with pytest.raises(InputError, match="--look K"):
        trial.record({"death": 0.1}, n=300)


@pytest.fixture(params=["e-bh", "holm", "bonferroni"])
def daily(lab, request):
    lab.frozen(family(request.param, list("abc")), stopping={"rule": "anytime"})
    for look, values in enumerate([(90, 2, 1), (10, 80, 1), (5, 9, 70)], 1):
        lab.record(dict(zip("abc", values, strict=True)), look=look)
    return lab


def test_the_latest_look_alone_decides(daily):
    assert list(daily.decisions().values()) == ["not rejected", "not rejected", "rejected"]
    daily.report("report.md")
    verified(daily.verify())
    assert "valid given all the data that the decision to stop could see" in daily.read("report.md")


@pytest.mark.parametrize("says_which", [True, False])
def test_each_hypothesiss_best_look(daily, says_which):
    rows = [
        {"id": id_, "e": e, "decision": "rejected"} | ({"look": look} if says_which else {})
        for look, (id_, e) in enumerate(zip("abc", (90, 80, 70), strict=True), 1)
    ]
    codes = {"decision-mismatch", "test-omitted"} if says_which else {"value-mismatch"}
    assert daily.verify(daily.table("paper.csv", rows)).codes == codes


def test_the_union_of_daily_rejections(daily):
    rows = [row | {"decision": "rejected"} for row in daily.rows()]
    (finding,) = daily.verify(daily.table("paper.csv", rows)).findings
    assert (finding.severity, finding.ids) == ("refuses", ["a", "b"])


def test_a_hypothesis_absent_from_the_latest_look_has_nothing(daily):
    daily.record({"a": 1, "b": 1}, look=4, reason="c was switched off")
    assert daily.decisions()["c"] == "not rejected"
    qualified(daily.verify(), "result-missing")


def test_new_values_from_no_new_data(daily):
    daily.record({"a": 1, "b": 1, "c": 1}, look=4, n=500)
    daily.record({"a": 1, "b": 1, "c": 1}, look=5, n=500)
    verified(daily.verify())
    daily.record({"a": 99, "b": 1, "c": 1}, look=6, n=500)
    refused(daily.verify(), "stopping-violated")


def test_the_best_day_cannot_be_numbered_last(daily):
    daily.record({"a": 99, "b": 99, "c": 99}, look=9)
    daily.record({"a": 1, "b": 1, "c": 1}, look=4)
    refused(daily.verify(), "stopping-violated")


STREAM = {"h1": 1e-5, "h2": 0.002, "h3": 0.4, "h4": 0.001}


@pytest.mark.parametrize("procedure", ["alpha-spending", "lond", "lord", "saffron", "addis"])
def test_enroll_gives_the_level_that_then_decides(lab, procedure):
    lab.frozen(family(procedure, []))
    expected = adjust(list(STREAM.values()), procedure, dependence="independent")
    for (id_, p), level in zip(STREAM.items(), expected.thresholds(), strict=True):
        assert f"faces a level of {level:.6g}" in lab.cli("enroll", id_).out
        verified(lab.verify())
        lab.record({id_: p})
    assert [each == "rejected" for each in lab.decisions().values()] == expected.rejected.tolist()


def test_the_defaults_are_written_into_the_frozen_plan(lab):
    options = lab.frozen(family("addis", [])).log()[0].record.content.families[0].options
    assert options == {"w0": 0.025, "gamma": "power-1.6", "lambda": 0.25, "tau": 0.5}


def test_enrolling_after_seeing_the_result(lab):
    lab.recorded(family("lord", ["h1"]), values={"h1": 0.5, "h2": 1e-9})
    for id_ in ("h2", "H2"):
        with pytest.raises(InputError, match="already has a result"):
            lab.enroll(id_)
    lab.forge("enrolment", family="metrics", ids=["h2"])
    lab.record({"h1": 0.5, "h2": 1e-9})
    refused(lab.verify(), "amendment-late")
    lab.deviate("We were in a hurry", about=3)
    assert lab.decisions()["h2"] == "exploratory"


def test_a_run_that_began_before_the_enrolment_gives_it_nothing(lab):
    lab.frozen(family("lord", ["h1"]))
    lab.run(f"{PYTHON} -m ledger enroll h2 && printf 'id,p\\nh1,0.5\\nh2,1e-9\\n' > out.csv", results="out.csv")
    assert lab.decisions()["h2"] == "not tested"


def test_reordering_an_online_family(lab):
    lab.recorded(family("lond", ["h3", "h2", "h1"]), values={id_: STREAM[id_] for id_ in ("h1", "h2", "h3")})
    assert lab.decisions()["h2"] == "not rejected"
    reordered = [
        {"id": id_, "p": STREAM[id_], "decision": said}
        for id_, said in [("h2", "rejected"), ("h1", "rejected"), ("h3", "not rejected")]
    ]
    assert "decision-mismatch" in lab.verify(lab.table("paper.csv", reordered)).codes
    with pytest.raises(InputError, match="cannot change"):
        lab.draft(family("lond", ["h2", "h1", "h3"])).amend("A better order")
    refused(lab.verify(), "plan-edited")


def test_the_queue_waits_at_a_test_with_no_result(lab):
    lab.recorded(family("lord", list(STREAM)), values={"h1": 1e-5, "h3": 1e-9})
    assert lab.verify().findings[0].ids == ["h2"]
    assert lab.status().next_tests[0].id == "h2"
    lab.record({"h2": None})
    assert lab.status().families[0].rejected == 2


def test_reviving_a_test_that_was_passed_over(lab):
    lab.recorded(family("lord", list("abc"), missing="Abandoned"), values={"a": None, "b": 0.001, "c": None})
    lab.record({"c": 0.5})
    verified(lab.verify())
    lab.record({"a": 1e-6})
    assert "b went from not rejected" in message(lab.verify(), "result-replaced")


def test_two_enrolments_in_two_clones(lab):
    other = lab.frozen(family("lord", [])).clone("other")
    lab.enroll("h1")
    second = other.enroll("h2").hash
    other.git("pull", "--quiet", "--rebase")
    refused(other.verify(), "fork")
    other.deviate("We enrolled on the same day", about=second)
    qualified(other.verify(), "fork")


def test_new_data_for_a_new_enrolment_are_no_departure(lab):
    lab.scripted(family("lord", []))
    for id_, p in STREAM.items():
        lab.enroll(id_)
        lab.data({id_: p}).run()
    verified(lab.verify())


def test_an_online_family_with_nothing_enrolled_yet(lab):
    for report in lab.frozen(family("lord", [])).report(["report.html", "report.csv", "report.tex"]):
        verified(lab.verify(report))
