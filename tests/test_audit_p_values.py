"""P-values against the numbers beside them, in a paper with no ledger and no plan."""

from itertools import combinations

import numpy as np
import pytest
from paper_support import check, expect, knee_trial, paper, table
from scipy import stats
from statsmodels.stats.multitest import multipletests
from support import command, verified

from ledger import audit_paper
from ledger.audit.paper.arithmetic import recomputing
from ledger.model.claims import QUANTITIES, Claim, Measure, Passage
from ledger.procedures.tails import chi_square_tail, f_tail


@pytest.fixture
def audit(tmp_path):
    def audited(results="", tables="", **sections):
        (tmp_path / "paper.md").write_text(paper(tables, results=results, **sections), encoding="utf-8")
        return audit_paper(tmp_path / "paper.md")

    return audited


def severities(verdict):
    assert {finding.code for finding in verdict.findings} <= {"p-inconsistent"}
    return [finding.severity for finding in verdict.findings]


def test_the_tails_are_scipys():
    rng = np.random.default_rng(0)
    for _ in range(2000):
        between, within = 10 ** rng.uniform(-0.3, 2.5), 10 ** rng.uniform(-0.3, 6)
        p = 10 ** -rng.uniform(0, 12) if rng.random() < 0.5 else rng.random()
        f, chi_square = stats.f.isf(p, between, within), stats.chi2.isf(p, between)
        assert f_tail(f, between, within) == pytest.approx(stats.f.sf(f, between, within), rel=1e-6)
        assert chi_square_tail(chi_square, between) == pytest.approx(stats.chi2.sf(chi_square, between), rel=1e-6)


def test_every_honest_rounding_is_consistent_and_a_doubled_p_is_not(audit):
    rng, results = np.random.default_rng(1), []
    for _ in range(40):
        value, degrees = rng.uniform(1.2, 2.6), rng.integers(8, 300)
        r = value / np.sqrt(value**2 + degrees)
        results += [
            (f"t({degrees}) = {-value:.2f}", 2 * stats.t.sf(value, degrees)),
            (f"r({degrees}) = {r:.3f}", 2 * stats.t.sf(value, degrees)),
            (f"z = {value:.2f}", 2 * stats.norm.sf(value)),
            (f"F(3, {degrees}) = {value:.2f}", stats.f.sf(value, 3, degrees)),
            (f"χ²(2, N = 400) = {3 * value:.2f}", stats.chi2.sf(3 * value, 2)),
        ]
    for factor in (1, 2):
        verdict = audit(" ".join(f"It moved, {statistic}, p = {factor * p:.3f}." for statistic, p in results))
        assert [claim.consistent for claim in verdict.claims] == [factor == 1] * len(results)


@pytest.mark.parametrize(
    ("result", "consistent", "severity"),
    [
        ("t(28) = 1.20, p = .03", False, "refuses"),
        ("t(28) = 3.20, p = .30", False, "refuses"),
        ("t(28) = 1.20, p < .05", False, "refuses"),
        ("t(28) = 3.20, p = ns", False, "refuses"),
        ("F(1, 1,204) = 1.20, MSE = 3.1, p = .03", False, "refuses"),
        ("χ² = 0.54, df = 1, P = 0.004", False, "refuses"),
        ("P = 0.004, Q(3) = 0.54", False, "refuses"),
        ("t(28) = 2.20, p = .01", False, "note"),
        ("t(28) = 1.90, p = .05", False, "note"),
        ("t(28) = 1.80, p = .041", False, "note"),
        ("t(28) = 1.80, p = .041, one-tailed", True, None),
        ("t(28) = 2.60, Bonferroni-corrected p = .088", True, None),
        ("t(28) = 1.90, permutation p = .02", False, "note"),
        ("t(28) = 1.20, though another test gave p = .03", False, "note"),
        ("t(28) = 8.20, p = .000", True, None),
        ("F(1, 40) < 1, p = .60", True, None),
        ("t = 2.20, p = .04", True, None),
        ("t-statistic = 1.31, p-value = 0.02", False, "refuses"),
        ("t(98) = 3.10, ns", False, "refuses"),
        ("t(58) = 1.80, p = .039, two-tailed", False, "refuses"),
        ("with corrected-to-normal vision, t(58) = 3.20, p = .22", False, "refuses"),
        ("mean height-for-age z = -1.42, p < 0.001", None, None),
        ("ADF test, t(118) = -2.41, p = .14", False, "note"),
        ("as others found, Smith et al., t(20) = 1.20, p < .05", False, "note"),
        ("t(39) = 2.90 and t(39) = 0.80, p = .006 and p = .43, respectively", True, None),
        ("r = .14, p = .353, N = 46", True, None),
        ("r = .14, p = .353", None, None),
        ("x = 4, y = 20, z = 1, p < .001", None, None),
        ("U = 37.0, p < .001", None, None),
        ("hazard ratio 0.72, 95% CI 0.58 to 0.90, p = 0.004", True, None),
        ("hazard ratio 0.92, 95% CI 0.70 to 1.21, p = 0.004", False, "note"),
        ("hazard ratio 0.92, 95% CI 0.70 to 1.21, p = 0.004 for non-inferiority", None, None),
        ("odds ratio 0.92, 95% CI 0.70 to 1.21, I² = 80%, p = 0.004", None, None),
        ("b = 0.50, SE = 0.20, p = .013", True, None),
        ("b = 0.10, SE = 0.20, p = .013", False, "note"),
        ("median 10.2 months, 95% CI 8.1 to 12.3, p = .30", None, None),
    ],
)
def test_a_result(audit, result, consistent, severity):
    verdict = audit(f"Pain changed ({result}).")
    assert [claim.consistent for claim in verdict.claims if claim.relation or severity][-1] == consistent
    assert severities(verdict) == [severity] * bool(severity)
    assert verdict.verdict == ("refused" if severity == "refuses" else "verified")


def test_a_claim_that_is_passed_over_for_speed_has_nothing_to_recompute():
    passage = Passage("paper.md", 0, "Results")
    for quantities in combinations(QUANTITIES, 3):
        claim = Claim(measure=Measure.DIFFERENCE, printed=dict(zip(quantities, ["0.1", "0.2", "0.3"], strict=True)))
        assert recomputing.has_a_basis(claim) or not recomputing.allowed_ranges(claim, passage)


def test_a_statistic_goes_with_the_p_after_it(audit):
    verdict = audit("Pain was unchanged, p = .20, t(20) = 3.00, p = .007.")
    assert [claim.consistent for claim in verdict.claims] == [None, True]


@pytest.mark.parametrize(
    ("methods", "result", "expected"),
    [
        ("All tests were one-sided.", "t(28) = 1.80, p = .041", []),
        ("Post hoc tests had a Bonferroni correction.", "t(28) = 2.60, p = .088", ["note"]),
        ("The significance level was 0.01.", "t(28) = 2.20, p = .004", ["refuses"]),
        ("The significance level was 0.10.", "t(28) = 1.95, p = .02", ["note"]),
    ],
)
def test_what_the_methods_say(audit, methods, result, expected):
    assert severities(audit(f"Pain changed, {result}.", methods=methods)) == expected


RIGHT = [["Pain", "2.50", "48", ".016"], ["Sleep", "0.40", "48", ".691"], ["Grip", "1.10", "48", ".277"]]


def test_a_table(audit):
    verdict = audit(tables=table(["Outcome", "t", "df", "p"], [*RIGHT, ["Mood", "1.00", "48", ".012"]]))
    assert [claim.consistent for claim in verdict.claims] == [True, True, True, False]
    assert verdict.findings[0].locations[0].where == "Table 2, row 5"
    expect(verdict, "p-inconsistent")


def test_a_column_that_mostly_disagrees_is_only_noted(audit):
    verdict = audit(tables=table(["Outcome", "t", "df", "p"], [[*row[:3], ".001"] for row in RIGHT]))
    assert severities(verdict) == ["note"]


@pytest.mark.parametrize(
    ("head", "rows"),
    [
        (["Source", "df", "F", "p"], [["Dose", "2", "1.90", ".015"], ["Residual", "54", "", ""]]),
        (["Outcome", "Test", "p"], [["Smoking", "χ²(1) = 6.78", ".19"]]),
    ],
)
def test_other_places_for_degrees_of_freedom(audit, head, rows):
    assert severities(audit(tables=table(head, rows))) == ["refuses"]


def test_p_values_that_stand_before_their_estimates(audit):
    rows = [["Quit", "0.24", "1.26 (0.86–1.84)", "0.002", "2.10 (1.31–3.36)"]]
    verdict = audit(tables=table(["Outcome", "P", "OR (95% CI)", "P", "OR (95% CI)"], rows))
    assert [(claim.p, claim.estimate, claim.consistent) for claim in verdict.claims] == [
        (0.24, 1.26, True),
        (0.002, 2.1, True),
    ]


@pytest.mark.parametrize(
    ("name", "method", "size", "said"),
    [
        ("Holm", "holm", 4, "those that Holm gives over the 4 p-values shown"),
        ("Bonferroni", "bonferroni", 12, "a family of 12 tests, of which 4 are shown"),
        ("Benjamini-Hochberg", "fdr_bh", 20, "a family of 20 tests"),
        ("Bonferroni", "fdr_bh", 4, "smaller than Bonferroni gives"),
    ],
)
def test_a_printed_correction(audit, name, method, size, said):
    raw = [0.00123, 0.00871, 0.0214, 0.0402]
    adjusted = multipletests(raw + [1] * (size - 4), method=method)[1]
    rows = [[outcome, str(p), f"{q:.4f}"] for outcome, p, q in zip("ABCD", raw, adjusted, strict=False)]
    verdict = audit(tables=table(["Outcome", "p", "Adjusted p"], rows, note=f"Note. Adjusted by the {name} method."))
    assert said in verdict.findings[0].message
    assert verdict.verdict == "verified"


def test_with_a_ledger_it_only_notes(tmp_path_factory):
    verdict = check(knee_trial(tmp_path_factory), paper(results="Age was alike at baseline, t(28) = 3.20, p = .30."))
    verified(verdict)
    assert severities(verdict) == ["note"]


@pytest.mark.parametrize("copies", [1, 6])
def test_a_folder_gets_a_line_for_each_paper(tmp_path, copies):
    for number in range(copies):
        (tmp_path / f"a{number}.md").write_text("It rose, t(28) = 2.20, p = .036.")
        (tmp_path / f"b{number}.md").write_text("It rose, t(28) = 1.20, p = .036.")
    (tmp_path / "c.pdf").write_text("%PDF-")
    (tmp_path / "~$c.docx").write_text("")
    ran = command(tmp_path, "audit", ".")
    assert [line.split()[0] for line in ran.out.splitlines()] == ["NOTHING"] * copies + ["REFUSED"] * copies + ["ERROR"]
    assert ran.code == 1
    assert len(list(tmp_path.iterdir())) == 2 * copies + 2


def test_the_best_verdict_says_what_it_is(tmp_path):
    (tmp_path / "paper.md").write_text("It rose, t(28) = 2.20, p = .036.")
    ran = command(tmp_path, "audit", "paper.md")
    assert (ran.code, ran.out.partition(".")[0]) == (0, "NOTHING FOUND, NO LEDGER CHECKED")
