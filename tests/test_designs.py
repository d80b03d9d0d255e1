"""Designs that people run, each from its plan through simulated data and a real analysis to a written paper."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.stats.multitest import multipletests
from support import PYTHON, family, stage, verified


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def from_template(lab, name):
    lab.init(name)
    lab.edit("plan.yaml", "title: TODO", "title: A study")
    return lab


def p_of(p):
    return "< .001" if p < 0.001 else f"= {p:.3f}".replace("0.", ".")


def holds(lab, paper, changes, *supplements):
    """The paper verifies, as does the product's own report; and after each change it is refused for that reason."""
    for report in lab.report(["own.md", "own.csv"]):
        verified(lab.verify(report))
    verified(lab.verify([lab.write("paper.md", paper), *supplements]))
    for old, new, code in changes:
        assert old in paper
        verdict = lab.verify([lab.write("paper.md", paper.replace(old, new)), *supplements])
        refusals = {finding.code for finding in verdict.findings if finding.severity == "refuses"}
        assert refusals == {code}, (new, [finding.message for finding in verdict.findings])


def compared(treated, control, alternative="two-sided", shift=0.0, confidence=0.95):
    test = stats.ttest_ind(treated - shift, control, alternative=alternative)
    lower, upper = stats.ttest_ind(treated, control).confidence_interval(confidence)
    estimate = treated.mean() - control.mean()
    return {"p": test.pvalue, "t": test.statistic, "df": test.df, "estimate": estimate, "lower": lower, "upper": upper}


def cox(times, arm, cutoff):
    """One-sided, for a lower hazard."""
    happened = times <= cutoff
    fit = PHReg(np.minimum(times, cutoff), arm[:, None], status=happened).fit()
    ratio, (lower, upper) = np.exp(fit.params[0]), np.exp(fit.conf_int()[0])
    return {"p": stats.norm.cdf(fit.tvalues[0]), "HR": ratio, "lower": lower, "upper": upper, "events": happened.sum()}


def test_an_oncology_graph(lab, rng, no_figures):
    from_template(lab, "oncology").freeze()
    arm = np.arange(620) % 2
    death, progression = (rng.exponential(1 / (1 + (ratio - 1) * arm)) for ratio in (0.74, 0.6))
    responds = rng.random(400) < 0.3 + 0.11 * arm[:400]
    orr = compared(responds[1::2] * 1.0, responds[::2] * 1.0, "greater")
    os, pfs = {}, {}
    for look, (progressions, deaths) in enumerate([(372, 231), (470, 334), (520, 418)], 1):
        os[look] = cox(death, arm, np.sort(death)[deaths - 1])
        pfs[look] = cox(progression, arm, np.sort(progression)[progressions - 1])
        rows = [{"id": "os"} | os[look], {"id": "pfs"} | pfs[look]]
        rows += [{"id": "orr", "p": orr["p"], "n": 400}] * (look == 1)
        if look == 3:
            quality = {
                name: compared(rng.normal(shift, 1, 250), rng.normal(0, 1, 250), "less")["p"]
                for name, shift in (("pain", -0.4), ("fatigue", 0))
            }
            rows += [{"id": id_, "p": p} for id_, p in quality.items()]
        crossed = lab.record(rows, look=look, n=progressions).status.looks.crossed
    assert crossed.keys() == {"pfs", "os", "orr", "pain"}

    def ratio(row):
        return f"hazard ratio, {row['HR']:.2f}; 95% CI, {row['lower']:.2f} to {row['upper']:.2f}; P {p_of(row['p'])}"

    paper = f"""# A trial

## Methods

The family-wise error rate was held at a one-sided alpha of 0.025 by the graphical method of Maurer and Bretz.

## Results

Progression-free survival was significantly longer with the drug ({ratio(pfs[crossed["pfs"]])}).
So was overall survival ({ratio(os[crossed["os"]])}).
The objective response rate was significantly higher (P = {orr["p"]:.4f}).
Pain was significantly reduced (P {p_of(quality["pain"])}), but fatigue was not (P {p_of(quality["fatigue"])}).

Serious adverse events occurred in 61 patients with the drug and 48 with placebo.
"""
    changes = [
        ("but fatigue was not", "and fatigue was significantly reduced", "decision-mismatch"),
        ("Serious adverse events occurred in 61 patients with the drug and 48 with placebo.", "", "test-omitted"),
        ("survival (hazard ratio", "survival (odds ratio", "value-mismatch"),
        ("alpha of 0.025", "alpha of 0.05", "level-changed"),
    ]
    holds(lab, paper, changes)


def test_three_doses_against_a_control(lab, rng, no_figures):
    doses = [
        {"id": dose, "label": f"{dose.title()} dose", "direction": "less", "time": "week 12"}
        for dose in ("low", "middle", "high")
    ]
    lab.frozen(family("dunnett", doses), stopping={"rule": "fixed", "n": 200})
    control, *arms = (rng.normal(shift, 8, n) for shift, n in ((0, 80), (-1, 38), (-3.3, 42), (-6, 40)))
    variance = sum(((group - group.mean()) ** 2).sum() for group in (control, *arms)) / 196
    rows = []
    for dose, arm in zip(doses, arms, strict=True):
        estimate, error = arm.mean() - control.mean(), np.sqrt(variance * (1 / len(arm) + 1 / 80))
        rows.append({"contrast": dose["id"], "estimate": estimate, "SE": error, "df": 196, "t.ratio": estimate / error})
        rows[-1] |= {"n": len(arm), "n_control": 80}
    by_scipy = stats.dunnett(*arms, control=control, rng=1).pvalue
    lab.record([row | {"p.value": p} for row, p in zip(rows, by_scipy, strict=True)], n=200)  # as emmeans prints it
    assert [float(row["adjusted"]) for row in lab.rows()] == pytest.approx(by_scipy, abs=1e-3)
    lines = [
        f"| {dose['label']} | {row['estimate']:.2f} | {row['SE']:.2f} | {row['t.ratio']:.2f} | {p_of(p).strip('= ')} |"
        for dose, row, p in zip(doses, rows, by_scipy, strict=True)
    ]
    table = "\n".join(["| Week 12 | Difference | SE | t | Adjusted p |", "|---|---|---|---|---|", *lines])
    paper = f"""# Doses

## Methods

Each dose was compared with placebo by Dunnett's test, at a family-wise level of 0.05.

## Results

The high dose significantly lowered blood pressure, t(196) = {rows[2]["t.ratio"]:.2f}, p {p_of(by_scipy[2])}.

{table}
"""
    raw = 2 * stats.t.sf(abs(rows[0]["t.ratio"]), 196)
    changes = [
        (lines[0], lines[0].replace(p_of(by_scipy[0]).strip("= "), f"{raw:.3f}"), "value-mismatch"),
        (lines[0] + "\n", "", "test-omitted"),
        ("Dunnett's test", "Tukey's test", "procedure-changed"),
    ]
    holds(lab, paper, changes)


def test_three_studies_the_last_added_in_review(lab, rng, no_figures):
    from_template(lab, "multi-study").freeze()
    recall = compared(rng.normal(0.4, 1, 99), rng.normal(0, 1, 98), "greater")
    lab.record([{"id": "recall"} | recall], n=197)
    spaced, massed = rng.normal(0, 1, (2, 175))
    sides = [compared(spaced, massed, side, shift, 0.9) for side, shift in (("greater", -0.3), ("less", 0.3))]
    tost = max(sides, key=lambda test: test["p"])
    mood = compared(*rng.normal(0, 1, (2, 175)))
    bf10 = (1 + mood["t"] ** 2 / 348) ** 175 / 350**0.5  # from the two models' BIC
    lab.record([{"id": "study-time"} | tost, {"id": "mood", "BF10": bf10}], n=350)
    third = """
  - id: study3
    prior_data: none
    stopping: {rule: fixed, n: 400}
    families:
      - {id: replication, level: 0.05, procedure: holm, hypotheses: [{id: recall3, label: Words recalled}]}
"""
    lab.write("plan.yaml", lab.read("plan.yaml") + third)
    lab.amend("A reviewer asked for a replication")
    again = compared(rng.normal(0.05, 1, 200), rng.normal(0, 1, 200))
    lab.record([{"id": "recall3"} | again], n=400)
    assert list(lab.decisions().values()) == ["rejected", "rejected", "null supported", "not rejected"]
    replication = f"Words recalled did not differ significantly, t(398) = {again['t']:.2f}, p {p_of(again['p'])}."
    paper = f"""# Spacing

## Study 1

Spacing significantly raised the number of words recalled, t(195) = {recall["t"]:.2f}, one-sided p = {recall["p"]:.4f}.

## Study 2

We set equivalence bounds of ±0.3. Time spent studying did not differ significantly between the groups, and was
statistically equivalent (difference = {tost["estimate"]:.2f}, 90% CI [{tost["lower"]:.2f}, {tost["upper"]:.2f}],
p {p_of(tost["p"])}). For mood after practice, the data supported the null hypothesis, BF01 = {1 / bf10:.2f}.

## Study 3

{replication}
"""
    changes = [
        (replication, "", "test-omitted"),
        ("one-sided p", "two-sided p", "value-mismatch"),
        ("90% CI", "95% CI", "value-mismatch"),
        ("±0.3", "±0.2", "value-mismatch"),
        ("BF01", "BF10", "value-mismatch"),
        ("the data supported the null hypothesis", "there was strong evidence for an effect", "decision-mismatch"),
    ]
    holds(lab, paper, changes)


def romano_wolf(t, draws):
    """Written out as the textbooks give it, to check the product by."""
    order, adjusted, floor = np.argsort(-np.abs(t)), np.empty(len(t)), 0
    for step, test in enumerate(order):
        as_extreme = (np.abs(draws[:, order[step:]]).max(axis=1) >= abs(t[test])).sum()
        adjusted[test] = floor = max(floor, (1 + as_extreme) / (len(draws) + 1))
    return adjusted


def survey_wave(rng, effects):
    """Coefficients, their errors, and t under 999 reassignments of treatment."""
    treated = np.arange(600) % 2 == 1
    outcomes = rng.normal(size=(600, 1)) + rng.normal(size=(600, len(effects))) + np.outer(treated, effects)
    tests = [
        stats.ttest_ind(outcomes[arm], outcomes[~arm])
        for arm in (treated, *(rng.permutation(treated) for _ in range(999)))
    ]
    coefficients = outcomes[treated].mean(axis=0) - outcomes[~treated].mean(axis=0)
    return coefficients, tests[0], np.array([test.statistic for test in tests[1:]])


def test_two_survey_waves_by_romano_wolf(lab, rng, no_figures):
    labels, waves = ["Business profits", "Household assets", "Food consumption"], {"midline": 12, "endline": 24}
    stages = []
    for wave, months in waves.items():
        listed = [{"id": f"{label.split()[1]}{months}", "label": label, "time": f"{months} months"} for label in labels]
        stages.append(stage(wave, family("romano-wolf", listed, id=wave, options={"resamples": 999}), n=600))
    lab.frozen(stages=stages)
    paper, changes = (
        "# Grants\n\nWe control the family-wise error rate within each wave by the Romano-Wolf method.\n",
        [],
    )
    for number, (wave, effects) in enumerate(zip(stages, ([0.5, 0.25, 0], [0.4, 0, 0]), strict=True), 1):
        ids = [each["id"] for each in wave["families"][0]["hypotheses"]]
        coefficients, test, draws = survey_wave(rng, effects)
        errors, adjusted = coefficients / test.statistic, romano_wolf(test.statistic, draws)
        results = pl.DataFrame({"outcome": ids, "coef": coefficients, "se": errors, "t": test.statistic})
        results.write_csv(lab.path / "results.csv")
        pl.DataFrame(draws, ids).write_csv(lab.path / "draws.csv")
        assert lab.cli("record", "results.csv", "--draws", "draws.csv", "--n", 600).code == 0
        assert [float(row["adjusted"]) for row in lab.rows()[-3:]] == pytest.approx(adjusted, rel=1e-12)
        rows = [["", *labels], ["---"] * 4, ["Treatment", *(f"{b:.3f}" for b in coefficients)]]
        rows += [["", *(f"({error:.3f})" for error in errors)], ["", *(f"[{p:.3f}]" for p in adjusted)]]
        paper += f"\nTable {number}. Effects at {waves[wave['id']]} months\n\n"
        paper += "".join(f"| {' | '.join(row)} |\n" for row in rows)
        paper += "\nNotes: Standard errors are in parentheses, and Romano-Wolf adjusted p-values in brackets.\n"
        changes.append((f"[{adjusted[2]:.3f}]", f"[{adjusted[2] / 2:.3f}]", "value-mismatch"))
    assert "draws of 'midline', 'endline' are taken on trust" in lab.cli("verify").out
    holds(lab, paper, changes)


def test_a_product_experiment_with_guardrails(lab, rng, no_figures):
    guardrails = [
        {"id": "latency", "label": "Page latency", "kind": "non-inferiority", "margin": 5, "direction": "less"},
        {"id": "refunds", "label": "Refund value", "kind": "non-inferiority", "margin": 0.5, "direction": "less"},
    ]
    lab.frozen(
        family(
            "holm",
            [{"id": "revenue", "label": "Revenue per visitor", "direction": "greater"}],
            id="goal",
            role="primary",
        ),
        family("all-of", guardrails, id="guardrails", after="goal"),
        family("descriptive", [{"id": "tickets", "label": "Support tickets"}], id="watch", level=None),
        stopping={"rule": "fixed", "n": 8000},
    )
    revenue = compared(rng.gamma(2, 5.3, 4000), rng.gamma(2, 5, 4000))
    latency = compared(rng.normal(202, 40, 4000), rng.normal(200, 40, 4000), "less", 5)
    refunds = compared(rng.gamma(1, 4, 4000), rng.gamma(1, 4, 4000), "less", 0.5)
    tickets = {"estimate": rng.poisson(0.1, 4000).mean() - rng.poisson(0.1, 4000).mean()}
    rows = {"revenue": revenue, "latency": latency, "refunds": refunds, "tickets": tickets}
    lab.record([{"id": id_} | row for id_, row in rows.items()], n=8000)
    assert list(lab.decisions().values()) == ["rejected", "rejected", "rejected", "descriptive"]

    def result(row):
        return f"difference {row['estimate']:.2f}, 95% CI {row['lower']:.2f} to {row['upper']:.2f}; p {p_of(row['p'])}"

    paper = f"""# Checkout

## Results

Revenue per visitor, the primary metric, rose significantly ({result(revenue)}).
Page latency was non-inferior ({result(latency)}).
Refund value did not differ significantly, and stayed within its margin ({result(refunds)}).
Support tickets changed by {tickets["estimate"]:.3f} for each visitor.
"""
    changes = [
        (
            "Refund value did not differ significantly, and stayed within its margin",
            "Refund value was superior",
            "decision-mismatch",
        ),
        ("Support tickets changed by", "Support tickets fell significantly, by", "decision-mismatch"),
        ("the primary metric", "a secondary metric", "family-changed"),
    ]
    holds(lab, paper, changes)


EXPRESSION = """
import numpy as np, polars as pl
from scipy import stats

counts = pl.read_csv("counts.csv")
logs = np.log2(counts.drop("gene").to_numpy() + 1).reshape(-1, 3, 6)
for contrast, group in (("treated", 1), ("knockout", 2)):
    p = stats.ttest_ind(logs[:, group], logs[:, 0], axis=1).pvalue
    mean = (2**logs).mean(axis=(1, 2))
    padj = np.full(len(p), np.nan)
    padj[mean > 20] = stats.false_discovery_control(p[mean > 20])  # it leaves out genes with few reads
    change = logs[:, group].mean(axis=1) - logs[:, 0].mean(axis=1)
    table = {"gene": counts["gene"], "baseMean": mean, "log2FoldChange": change, "pvalue": p, "padj": padj}
    pl.DataFrame(table, nan_to_null=True).write_csv(f"{contrast}.csv", null_value="NA")
"""


def test_two_contrasts_on_one_gene_list(lab, rng, no_figures):
    genes = [f"GENE{number}" for number in range(1500)]
    lab.write("genes.txt", "\n".join(genes))
    lab.write("expression.py", EXPRESSION)
    analysis = {"command": f"{PYTHON} expression.py", "code": ["expression.py"], "data": ["counts.csv"]}
    lab.frozen(
        family("bh", {"file": "genes.txt", "prefix": "treated"}, id="treated"),
        family(
            "external",
            {"file": "genes.txt", "prefix": "knockout"},
            id="knockout",
            criterion="fdr",
            options={"method": "DESeq2's padj"},
        ),
        analysis=analysis | {"results": {"treated": "treated.csv", "knockout": "knockout.csv"}},
    )
    means = rng.lognormal(4, 1.2, (1500, 1)) * np.where(rng.random((1500, 3)) < [0, 0.1, 0.1], 3, 1)
    pl.DataFrame(rng.poisson(np.repeat(means, 6, axis=1))).with_columns(gene=pl.Series(genes)).write_csv(
        lab.path / "counts.csv"
    )
    lab.run()
    treated, knockout = (pl.read_csv(lab.path / f"{name}.csv", null_values="NA") for name in ("treated", "knockout"))
    by_bh = multipletests(treated["pvalue"], method="fdr_bh")[1]
    found = [(by_bh <= 0.05).sum(), (knockout["padj"] <= 0.05).sum()]
    verdict = lab.verify()
    assert [(each.rejected, each.recomputed) for each in verdict.families] == [(found[0], True), (found[1], False)]
    assert "not recomputed" in lab.cli("verify").out.partition("\n\n\n")[0][:600]
    assert all(each.reproduced for each in lab.replay(lambda text: None))

    treated.with_columns(padj=by_bh).write_csv(first := lab.path / "S1.csv")
    knockout.write_csv(second := lab.path / "S2.csv", null_value="NA")
    best = knockout.sort("pvalue").drop_nulls().row(0, named=True)
    paper = f"""# Expression

## Methods

We controlled the false discovery rate at 0.05 in each contrast, by the Benjamini-Hochberg procedure.

## Results

In the knockout, {best["gene"]} was significantly changed (adjusted p = {best["padj"]:.1e}).
"""
    holds(lab, paper, [("rate at 0.05", "rate at 0.10", "level-changed")], first, second)
    lab.write("paper.md", paper)
    assert "test-omitted" in lab.verify(["paper.md", first]).codes
    knockout.with_columns(pl.col("padj") / 2).write_csv(second)
    assert lab.verify(["paper.md", first, second]).codes == {"value-mismatch"}
