"""Gates, sequences, graphs, trees, filters and subsets, through the whole product."""

import numpy as np
import polars as pl
import pytest
from support import IDS, P, family, message, refused, verified

from ledger import InputError, adjust

OUTCOMES = ["primary", "key", "third", "fourth", "uacr", "last"]
LEVEL = 0.04967388
FIDELIO_GRAPH = [
    {"id": id_, "weight": weight, "passes": {following: 1} if following else {}}
    for id_, weight, following in zip(OUTCOMES, [0.66085, 0.33915, 0, 0, 0, 0], [*OUTCOMES[1:], None], strict=True)
]
TRIALS = {
    "FIGARO-DKD": (
        family("fixed-sequence", OUTCOMES, level=LEVEL),
        [".0264", ".0689", ".3558", ".1337", "<.0001", ".0406"],
        1,
    ),
    "FIDELIO-DKD": (
        family("graph", FIDELIO_GRAPH, level=LEVEL),
        [".0014", ".0339", ".2348", ".1623", "<.0001", ".0012"],
        2,
    ),
}


@pytest.mark.parametrize("trial", TRIALS)
def test_a_tiny_p_behind_a_closed_gate_confirms_nothing(lab, trial):
    registered, p, rejected = TRIALS[trial]
    rows = lab.recorded(registered, values=dict(zip(OUTCOMES, p, strict=True))).rows()
    assert [row["decision"] for row in rows] == ["rejected"] * rejected + ["not rejected"] + ["not tested"] * (
        5 - rejected
    )
    lab.report(["report.md", "report.html"])
    verified(lab.verify())
    for wording in ("nominal", "exploratory", "—", "not rejected"):
        rows[4]["decision"] = wording
        verified(lab.verify(lab.table("paper.csv", rows)))
    rows[4]["decision"] = "significant"
    assert "confirms nothing" in message(lab.verify(lab.table("paper.csv", rows)), "decision-mismatch")
    bare = [{"id": row["id"], "p": row["p"]} for row in rows]
    refused(lab.verify(lab.table("paper.csv", bare)), "correction-missing")


def test_the_report_shows_how_the_level_moved(lab):
    registered, p, _ = TRIALS["FIDELIO-DKD"]
    lab.recorded(registered, values=dict(zip(OUTCOMES, p, strict=True))).report("report.md")
    text = lab.read("report.md")
    assert "primary, then key." in text
    assert all(threshold in text for threshold in ("0.03283", "0.04967"))


def gated(lab, primary, **values):
    return lab.recorded(
        family("holm", ["a", "b"], id="primary"),
        family("bh", ["c", "d"], after="primary"),
        values={"a": 0.01, "b": primary} | values,
    )


def test_an_open_gate(lab):
    assert gated(lab, 0.04, c=0.01, d=0.5).decisions() == {
        "a": "rejected",
        "b": "rejected",
        "c": "rejected",
        "d": "not rejected",
    }


def test_a_closed_gate_needs_no_result_and_gives_no_adjusted_value(lab):
    rows = gated(lab, 0.06, c=0.0001).rows()
    assert [(row["adjusted"], row["decision"]) for row in rows[2:]] == [("", "not tested")] * 2
    for claimed, code in [({"decision": "rejected"}, "decision-mismatch"), ({"adjusted": 0.0002}, "value-mismatch")]:
        verdict = lab.verify(lab.table("paper.csv", [*rows[:2], rows[2] | claimed, rows[3]]))
        refused(verdict, code)
        assert "gate after 'primary' stayed closed" in message(verdict, code)


@pytest.mark.parametrize(
    ("families", "bound", "said"),
    [
        ([{}, {}], 0.1, "any false rejection"),
        ([{}, {"after": "f0"}], 0.05, "any false rejection"),
        ([{}, {"after": "f0"}, {"after": "f0", "procedure": "bh", "level": 0.03}], 0.08, "pooled false discovery"),
        ([{"procedure": "none"}], 0.1, "any false rejection"),
        ([{"procedure": "lehmann-romano", "options": {"gamma": 0.1}}], 0.145, "pooled false discovery"),
        ([{}, {"procedure": "tree-bh"}], None, "No study-wide bound"),
    ],
)
def test_the_study_wide_bound(lab, families, bound, said):
    lab.frozen(*(family("holm", [f"{n}/a", f"{n}/b"], id=f"f{n}") | keys for n, keys in enumerate(families)))
    assert lab.verify().bound == lab.check().bound == bound
    lab.report("report.md")
    assert all(said in text for text in (str(lab.check()), lab.cli("verify").out, lab.read("report.md")))


def test_weights_on_hypotheses_and_in_a_file(lab):
    lab.write("ids.csv", "id;weight\nc;0,5\nd;4,5\n")
    listed = family("bonferroni", [{"id": "a", "weight": 9}, "b"], id="listed")
    lab.recorded(listed, family("bh", {"file": "ids.csv"}), values={"a": 0.04, "b": 0.01, "c": 0.02, "d": 0.04})
    assert [float(row["adjusted"]) for row in lab.rows()] == pytest.approx([0.04 / 0.9, 0.1, 0.1, 0.04 / 0.9])


def test_a_tree_has_a_decision_at_every_node(lab):
    values = {"g1/liver": 0.001, "g1/lung": 0.03, "g2/liver": 0.04, "g2/lung": 0.9, "g3": 0.02}
    rows = lab.recorded(family("tree-bh", list(values)), values=values).rows()
    assert {row["id"]: row["decision"] for row in rows} == {
        "g1": "rejected", "g1/liver": "rejected", "g1/lung": "rejected", "g3": "rejected",
        "g2": "not rejected", "g2/liver": "not tested", "g2/lung": "not tested",
    }  # fmt: skip
    refused(lab.verify(lab.table("paper.csv", [*rows[:-1], rows[-1] | {"adjusted": 0.001}])), "value-mismatch")
    rows[-1]["decision"] = "rejected"
    refused(lab.verify(lab.table("paper.csv", rows)), "decision-mismatch")


FILTER = {"column": "baseMean", "at_least": 10, "why_independent": "It ignores the labels"}


def test_a_frozen_filter(lab):
    values = [
        {"id": "a", "p": 0.02, "baseMean": 10},
        {"id": "b", "p": 0.001, "baseMean": 9.9},
        {"id": "c", "p": 0.5},
        {"id": "d", "baseMean": 0},
    ]
    verdict = lab.recorded(family("bonferroni", list("abcd"), filter=FILTER), values=values).verify()
    verified(verdict)
    assert verdict.families[0].tests == 2
    assert "2 of 4 registered tests pass" in message(verdict, "note")
    assert list(lab.decisions().values()) == ["rejected", "not tested", "not rejected", "not tested"]
    lab.record([{"id": "c", "p": 0.5, "baseMean": 1}])
    refused(lab.verify(), "result-replaced")


def test_a_filter_must_be_there_and_must_not_be_the_evidence(lab):
    lab.frozen(family(filter=FILTER))
    with pytest.raises(InputError, match="0 columns called 'baseMean'"):
        lab.record(P)
    with pytest.raises(InputError, match="a copy of the p column"):
        lab.record([{"id": id_, "p": p, "baseMean": p} for id_, p in P.items()])


def test_an_adjusted_column_from_a_filter_that_was_not_frozen(lab):
    rng = np.random.default_rng(0)
    table = pl.DataFrame(
        {"": [f"g{n}" for n in range(300)], "baseMean": rng.random(300) * 50, "pvalue": rng.random(300) ** 4}
    )
    kept = table["baseMean"].to_numpy() > 15
    padj = np.full(300, np.nan)
    padj[kept] = adjust(table["pvalue"].filter(kept), "bh").adjusted
    table.with_columns(padj=pl.Series(padj, nan_to_null=True)).write_csv(lab.path / "deseq2.csv", null_value="NA")
    lab.recorded(family(hypotheses=table[""].to_list()), values="deseq2.csv")
    assert f"BH over the {kept.sum()} rows that have an adjusted value" in message(
        lab.verify("deseq2.csv"), "family-changed"
    )


def test_no_amendment_deals_the_folds_of_ihw_again(lab):
    rng = np.random.default_rng(0)
    mean = rng.random(2000)
    table = pl.DataFrame(
        {"id": [f"g{n}" for n in range(2000)], "mean": mean, "p": rng.random(2000) ** (1 + 9 * (mean > 0.8))}
    )
    registered = family(
        "ihw", table["id"].to_list(), options={"covariate": "mean", "why_independent": "It ignores the labels"}
    )
    before = lab.recorded(registered, values=table).rows()
    assert sum(row["decision"] == "rejected" for row in before) > adjust(table["p"], "bh").rejected.sum()
    lab.draft(registered, title="Another title").amend("Clearer")
    assert lab.rows() == before


def test_values_beyond_a_float_decide_and_print(lab):
    calibrated = family("e-bh", ["a", "b"], options={"calibrator": "power", "kappa": 0.999}, id="calibrated")
    lab.frozen(calibrated, family("e-bh", ["c", "d"])).record([{"id": "a", "LOG10P": 400}, {"id": "b", "LOG10P": 4000}])
    lab.record({"id": ["c", "d"], "log_e": [1000, 1]})
    rows = lab.rows()
    assert [row["decision"] for row in rows] == ["not rejected", "rejected", "rejected", "not rejected"]
    assert (rows[0]["p"], rows[2]["e"][:4], rows[2]["e"][-4:], rows[2]["adjusted"]) == (
        "1.0e-400",
        "1.97",
        "e434",
        "<1e-300",
    )
    lab.report(["report.md", "report.html", "report.csv"])
    verified(lab.verify())


def test_a_subset_has_a_simultaneous_bound(lab):
    values = dict(zip(IDS, [0.0001, 0.0002, 0.004, 0.005, 0.005, *[0.6] * 15], strict=True))
    found = lab.recorded(values=values).cli("subset", *IDS[:5], "--json").json
    assert (found["size"], found["true_discoveries"], found["fdp_bound"], found["self_consistent"]) == (
        5,
        4,
        pytest.approx(0.2),
        None,
    )
    assert lab.subset(IDS[2:3]).true_discoveries == 0
    assert "at least 4 are true" in lab.cli("subset", *IDS[:5]).out


@pytest.mark.parametrize(
    ("procedure", "values"), [("e-bh", [60, 20, 17, 4, 1]), ("by", [0.001, 0.02, 0.025, 0.5, 0.9])]
)
def test_whether_a_subset_keeps_the_fdr_guarantee(lab, procedure, values):
    lab.recorded(
        family(procedure, list("abcde"), level=0.1, dependence="arbitrary"),
        values=dict(zip("abcde", values, strict=True)),
    )
    assert [lab.subset(list(ids)).self_consistent for ids in ("abc", "a", "ab", "abcd")] == [True, True, False, False]
    assert "robust" in lab.subset("a").local_test


@pytest.mark.parametrize(
    ("ids", "said"), [(["a", "c"], "one family at a time"), (["c"], "not tested"), (["z"], "not registered")]
)
def test_subsets_of_which_nothing_can_be_said(lab, ids, said):
    with pytest.raises(InputError, match=said):
        gated(lab, 0.5).subset(ids)
