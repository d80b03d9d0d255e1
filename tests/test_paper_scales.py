"""A stated change of scale is followed, and a long table is judged as a short one is."""

import random

import pytest
from paper_support import check, expect, findings, hypotheses, paper, result, study, table
from support import family

import ledger


@pytest.fixture(scope="module")
def labs(tmp_path_factory):
    """A study of one rejected test, for each scale that it may be recorded on."""
    rows = {
        "log": result("falls", -0.4155, 0.16),
        "share": result("falls", -0.0537, 0.0207),
        "ratio": {"id": "falls", "estimate": 0.66, "lower": 0.4823, "upper": 0.9031, "p": 0.0094},
    }
    registered = family("holm", hypotheses(falls="Falls"))
    return {scale: study(tmp_path_factory, registered, values=[row]) for scale, row in rows.items()}


# The scale recorded, the header, the honest cell, and one that is wrong on that scale.
ESTIMATES = [
    ("log", "Odds ratio (95% CI)", "0.66 (0.48 to 0.90)", "0.56 (0.48 to 0.90)"),
    ("log", "HR (95% CI)", "0.66 (0.48 to 0.90)", "0.66 (0.48 to 0.80)"),
    ("ratio", "Log odds ratio (95% CI)", "-0.42 (-0.73 to -0.10)", "-0.52 (-0.73 to -0.10)"),
    ("share", "Difference, % (95% CI)", "-5.4 (-9.4 to -1.3)", "-6.4 (-9.4 to -1.3)"),
    ("share", "Difference, percentage points (95% CI)", "-5.4 (-9.4 to -1.3)", "-5.4 (-9.4 to -2.3)"),
    ("share", "Difference per 1000 (95% CI)", "-53.7 (-94.3 to -13.1)", "-63.7 (-94.3 to -13.1)"),
    ("share", "Difference per 1,000 (95% CI)", "-53.7 (-94.3 to -13.1)", "-63.7 (-94.3 to -13.1)"),
    ("log", "Exp(B) (95% CI)", "0.66 (0.48 to 0.90)", "0.56 (0.48 to 0.90)"),
    ("share", "Control minus treatment (95% CI)", "0.054 (0.013 to 0.094)", "0.064 (0.013 to 0.094)"),
    ("share", "Difference (90% CI)", "-0.054 (-0.088 to -0.020)", "-0.054 (-0.070 to -0.037)"),
    ("ratio", "Odds ratio (99% CI)", "0.66 (0.44 to 1.00)", "0.66 (0.55 to 0.79)"),
]


@pytest.mark.parametrize(("scale", "header", "honest", "wrong"), ESTIMATES)
def test_an_estimate_on_another_scale(labs, scale, header, honest, wrong):
    for cell, expected in ((honest, "verified"), (wrong, "value-mismatch falls")):
        expect(check(labs[scale], paper(table(["Outcome", header, "P"], [["Falls", cell, "0.009"]]))), expected)


@pytest.mark.parametrize(
    ("header", "p", "expected"),
    [
        ("One-sided P", "0.0047", "verified"),
        ("One-sided P", "0.0023", "value-mismatch falls"),
        ("P", "0.0047", "value-mismatch falls"),
    ],
)
def test_a_halved_p_must_be_called_one_sided(labs, header, p, expected):
    expect(check(labs["log"], paper(table(["Outcome", header], [["Falls", p]]))), expected)


def test_a_change_of_scale_changes_no_decision(tmp_path_factory):
    lab = study(tmp_path_factory, family("holm", hypotheses(falls="Falls")), values={"falls": 0.0742})
    text = paper("", results="Falls were significantly fewer (one-sided p = 0.037).")
    expect(check(lab, text), "decision-mismatch falls")


@pytest.fixture(scope="module", params=[12, 1200])
def screen(request, tmp_path_factory):
    """A screen whose first two genes are discoveries, with its honest table."""
    rng = random.Random(5)
    p = [1.37e-7, 2.91e-6, 0.0317] + [rng.uniform(0.06, 1) for _ in range(request.param - 3)]
    ids = [f"GENE{index}" for index in range(len(p))]
    decided = ledger.adjust(p, "bh", level=0.05)
    rows = [
        [id_, f"{raw:.4g}", f"{adjusted:.4g}", "yes" if rejected else "no"]
        for id_, raw, adjusted, rejected in zip(ids, p, decided.adjusted, decided.rejected, strict=True)
    ]
    return study(tmp_path_factory, family("bh", ids), values=dict(zip(ids, p, strict=True))), rows


# What takes the place of the third row.
THIRD_ROW = {
    "verified": lambda row: [row],
    "value-mismatch GENE2": lambda row: [[row[0], "0.0217", *row[2:]]],
    "decision-mismatch GENE2": lambda row: [[*row[:3], "yes"]],
    "test-omitted GENE2": lambda row: [],
    "test-unregistered": lambda row: [row, ["OTHER7", "0.0002", "0.004", "yes"]],
}


@pytest.mark.parametrize("expected", THIRD_ROW)
def test_a_long_table_gives_the_findings_of_a_short_one(screen, expected):
    lab, rows = screen
    rows = rows[:2] + THIRD_ROW[expected](rows[2]) + rows[3:]
    verdict = check(lab, paper(table(["Gene", "P", "Adjusted P", "Significant"], rows)))
    expect(verdict, expected)
    assert all("Table 2" in each.message for each in findings(verdict) if each.code != "test-omitted")
