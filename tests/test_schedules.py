"""Own looks, `at`, given boundaries and parallel gates, against other packages' answers and through the ledger."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import family, message, refused, verified
from test_reference import cases

from ledger import InputError
from ledger.decide.schedules import Look, Track
from ledger.procedures.boundaries import Spending

RULE = {"rule": "group-sequential", "looks": [300, 600, 900], "sides": 1}


def graph(params, planned):
    ids = [f"h{index}" for index in range(len(params["weights"]))]
    hypotheses = [
        {"id": id_, "weight": weight, "passes": {to: share for to, share in zip(ids, row, strict=True) if share}}
        | {"spending": way["family"].replace("_", "-"), "gamma": way.get("gamma")}
        | {"looks": {look: size for look, size in enumerate(sizes, 1) if size}}
        for id_, weight, row, way, sizes in zip(
            ids, params["weights"], params["transitions"], params["spending"], planned, strict=True
        )
    ]
    return ids, family("graph", hypotheses, level=params["alpha"])


def crossings(lab, ids, p, events):
    for look in range(len(p[0])):
        rows = [
            {"id": id_, "p": p[i][look], "events": events[i][look]}
            for i, id_ in enumerate(ids)
            if p[i][look] is not None
        ]
        if rows:
            crossed = lab.record(rows, look=look + 1, n=100 * (look + 1)).status.looks.crossed
    return [crossed.get(id_, 0) for id_ in ids]


def rule_with(analyses):
    return RULE | {"looks": [100 * look for look in range(1, analyses + 1)]}


@cases("schedules")
def test_own_looks(lab, method, params, given, expected):
    ids, efficacy = graph(params, params["planned"])
    lab.frozen(efficacy, stopping=rule_with(params["analyses"]))
    assert crossings(lab, ids, given["p"], given["events"]) == expected["rejected_at_look"]


@cases("group_sequential_graphs")
def test_maurer_bretz_at_each_tests_own_fractions(lab, method, params, given, expected):
    analyses = params["planned_looks"]
    planned = [[round(900_000 * look / analyses) for look in range(1, analyses + 1)]] * len(params["weights"])
    events = [[round(900_000 * fraction) for fraction in each] for each in given["information_fractions"]]
    ids, efficacy = graph(params, planned)
    lab.frozen(efficacy, stopping=rule_with(analyses))
    assert crossings(lab, ids, given["p"], events) == expected["rejected_at_look"]


@cases("gatekeeping")
def test_parallel_gates(lab, method, params, given, expected):
    families, ids = [], (f"h{index}" for index in range(len(given["p"])))
    for number, each in enumerate(params["families"]):
        gate = {"after": f"f{number - 1}", "gate": "parallel"} if number else {}
        members = [next(ids) for _ in range(each["size"])]
        options = {"truncation": each["truncation"]}
        families.append(
            family(each["procedure"], members, id=f"f{number}", level=params["alpha"], options=options) | gate
        )
    rows = lab.recorded(*families, values={f"h{index}": p for index, p in enumerate(given["p"])}).rows("report.csv")
    assert [row["decision"] == "rejected" for row in rows] == expected["rejected"]
    assert_allclose([float(row["adjusted"]) for row in rows], expected["adjusted"], rtol=1e-9)
    lab.report("report.md")
    verified(lab.verify())


@pytest.fixture
def survival(lab):
    hypotheses = [
        {"id": "pfs", "weight": 0.38, "looks": {1: 370, 2: 468}, "passes": {"os": 1}},
        {"id": "os", "weight": 0.62, "looks": {1: 240, 2: 330, 3: 416}, "passes": {"pfs": 1}},
    ]
    return lab.frozen(family("graph", hypotheses, level=0.025), stopping=RULE)


def test_a_test_with_its_own_looks_never_falls_back_on_the_studys_size(survival):
    survival.record([{"id": "pfs", "p": 0.4, "events": 370}, {"id": "os", "p": 1e-9, "events": None}], look=1, n=300)
    assert "does not give its events" in message(survival.verify(), "stopping-violated")
    assert not survival.status().looks.crossed


def test_the_rules_on_sizes_apply_to_its_own_looks(survival):
    survival.record([{"id": "pfs", "p": 1e-9, "events": 370}, {"id": "os", "p": 0.02, "events": 410}], look=1, n=300)
    assert "'os' has looks at 240, 330, 416 events" in message(survival.verify(), "stopping-violated")


def test_a_row_at_a_look_that_is_not_its_own_decides_nothing_and_is_in_the_report(survival):
    for look, (pfs, os) in enumerate([(370, 240), (468, 330), (520, 416)], 1):
        rows = [{"id": "pfs", "p": 1.5e-6 if look == 3 else 0.2 + look / 100, "events": pfs}]
        survival.record([*rows, {"id": "os", "p": 0.3, "events": os}], look=look, n=300 * look)
    assert survival.decisions() == {"pfs": "not rejected", "os": "not rejected"}
    survival.report("report.md")
    assert "1.5 × 10⁻⁶" in survival.read("report.md")
    verified(survival.verify())
    paper = [{"id": "pfs", "look": 3, "p": 1.5e-6, "decision": "significant"}, {"id": "os", "look": 3, "p": 0.3}]
    assert {"decision-mismatch", "test-omitted"} == survival.verify(survival.table("paper.csv", paper)).codes


@pytest.fixture
def with_at(lab):
    quality = family("hochberg", ["pain", "fatigue"], id="quality", after="metrics", at=2, level=0.025)
    return lab.frozen(family("holm", ["death"], level=0.025), quality, stopping=RULE)


def test_a_family_with_at_is_not_tested_if_the_study_ends_sooner(with_at):
    with_at.record({"death": 1e-6, "pain": 1e-6, "fatigue": 1e-6}, look=1, n=300)
    assert with_at.decisions() == {"death": "rejected", "pain": "not tested", "fatigue": "not tested"}
    with_at.report(["report.md", "report.csv"])
    verified(with_at.verify())
    paper = [{"id": id_, "p": 1e-6, "decision": "significant"} for id_ in ("death", "pain", "fatigue")]
    refused(with_at.verify(with_at.table("paper.csv", paper)), "decision-mismatch")


def test_a_family_with_at_reads_that_look_alone(with_at):
    for look, pain in enumerate([1e-6, 0.2, 1e-6], 1):
        with_at.record({"death": 1e-6, "pain": pain, "fatigue": 0.011}, look=look, n=300 * look)
    assert with_at.decisions() == {"death": "rejected", "pain": "not rejected", "fatigue": "rejected"}
    with_at.report("report.md")
    verified(with_at.verify())


def test_a_gate_that_opens_later_lets_in_the_values_of_the_familys_look(with_at):
    for look, death in enumerate([0.2, 0.2, 1e-6], 1):
        with_at.record({"death": death, "pain": 1e-6 if look == 2 else 0.5, "fatigue": 0.5}, look=look, n=300 * look)
    assert with_at.decisions() == {"death": "rejected", "pain": "rejected", "fatigue": "not rejected"}


@pytest.mark.parametrize(("p", "crossed"), [(0.00099, {"death": 1}), (0.00101, {})])
def test_haybittle_peto_at_an_interim_look(lab, p, crossed):
    lab.frozen(family("holm", ["death"], level=0.025), stopping=RULE | {"spending": "haybittle-peto"})
    assert lab.record({"death": p}, look=1, n=300).status.looks.crossed == crossed


def test_a_given_boundary_that_would_overspend_at_the_sizes_observed_is_lowered(lab):
    rule = RULE | {"looks": [800, 1000], "boundaries": [0.0122, 0.0214]}
    lab.frozen(family("holm", ["death"], level=0.025), stopping=rule)
    lab.record({"death": 0.3}, look=1, n=200)
    assert not lab.record({"death": 0.02}, look=2, n=1000).status.looks.crossed


ONE = family("holm", ["a"], level=0.025)
TWO = family("holm", ["a", "b"], level=0.025)
TRUNCATED = TWO | {"options": {"truncation": 0.5}}
CHILD = family("holm", ["c"], id="child", after="metrics")


@pytest.mark.parametrize(
    ("families", "stopping", "remedy"),
    [
        ([ONE], RULE | {"boundaries": [0.001, 0.001, 0.025]}, "A last boundary of 0.024"),
        ([ONE], RULE | {"boundaries": [0.001, 0.024]}, "Give one for each"),
        ([TWO], RULE | {"boundaries": [0.001, 0.001, 0.02]}, "Use a 'spending' function"),
        ([ONE], RULE | {"spending": "haybittle-peto", "interim_p": 0.02}, "Lower them"),
        ([family("bh", ["a", "b"])], RULE, "name that look with 'at'"),
        ([family("bayes-factor", ["a"], level=None, options={"for": 6})], RULE, "name that look with 'at'"),
        ([ONE | {"at": 4}], RULE, "one of the study's 3 looks"),
        ([ONE | {"at": 2}, CHILD | {"at": 1}], RULE, "an 'at' of 2 or later"),
        ([ONE | {"at": 2}, CHILD], RULE, "an 'at' of 2 or later"),
        ([ONE | {"at": 1}], None, "needs group-sequential stopping"),
        ([family("holm", [{"id": "a", "looks": {1: 50, 4: 90}}])], RULE, "among the study's 3"),
        ([family("holm", [{"id": "a", "looks": {1: 50, 2: 40}}])], RULE, "sizes that rise"),
        ([TWO, CHILD | {"gate": "parallel"}], None, "truncation: 0.5"),
        ([TRUNCATED, CHILD | {"gate": "parallel", "procedure": "bh"}], None, "must control the FWER"),
        ([TRUNCATED], RULE, "name that look with 'at'"),
        ([TRUNCATED | {"hypotheses": [{"id": "a", "weight": 2}, "b"]}], None, "weights"),
        ([family("sharpened", ["a", "b"]), CHILD], None, "cannot open a gate"),
        ([family("descriptive", ["a"], level=None), CHILD], None, "cannot open a gate"),
        ([family("external", ["a"], criterion="fdr", options={"method": "padj"}), CHILD], None, "cannot open a gate"),
        ([family("sharpened", ["a", "b"], dependence="arbitrary")], None, "dependence: positive"),
        ([family("external", ["a"], options={"method": "padj"})], None, "Add criterion: fdr"),
        ([family("descriptive", ["a"])], None, "takes no 'level'"),
        ([family("bayes-factor", ["a"], level=None)], None, "options: {for: 6"),
        ([family("tukey", ["a", "b"], options={"groups": 3})], None, "3 groups have 3 pairs"),
        ([family("romano-wolf", ["a"], options={"resamples": 10})], None, "Use 19 at the least"),
        ([family("westfall-young", ["a"])], None, "options: {resamples: N}"),
        ([family("holm", [{"id": "a", "kind": "equivalence"}])], None, "needs its 'margin'"),
        ([ONE], {"rule": "fixed", "n": 200, "shortfall": 21}, "Make it 20 or less"),
    ],
)
def test_a_plan_that_cannot_keep_its_promise_is_told_what_would_do(lab, families, stopping, remedy):
    families = [{key: value for key, value in each.items() if value is not None} for each in families]
    lab.draft(*families, **({"stopping": stopping} if stopping else {}))
    with pytest.raises(InputError, match=r"plan\.yaml, line") as raised:
        lab.freeze()
    assert remedy in str(raised.value)


@pytest.mark.parametrize(
    "spending",
    [Spending("obrien-fleming", 2), Spending("pocock", 1), Spending("haybittle-peto", 1, ceilings=(*[0.02] * 6, 1.0))],
)
def test_a_later_look_never_changes_an_earlier_boundary(spending):
    planned = {number: 100 * number for number in range(1, 8)}
    looks = [Look(1, 90), Look(2, 230), None, Look(4, 380), Look(5, 390), Look(6, 640), Look(7, 690)]
    finished = Track(np.array(True), spending, planned, looks)
    for index in range(len(looks)):
        at_the_time = Track(np.array(True), spending, planned, looks[: index + 1])
        assert finished.boundary(0.05, index) == at_the_time.boundary(0.05, index)
