"""Files as programs and registries really write them."""

import io
import json
import subprocess

import numpy as np
import openpyxl
import polars as pl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from support import family, needs, refused, verified

from ledger import InputError, LedgerError


@pytest.fixture
def pair(lab):
    return lab.frozen(family("holm", ["a", "b"]))


def p_values(lab):
    return [row["p"] for row in lab.rows()]


@pytest.mark.parametrize(
    "header",
    ["Asymptotic Significance (2-sided)", "Exact Sig. (1-sided)", "Exact Sig. [2*(1-tailed Sig.)]", "Sig.b", "EMP1"],
)
def test_other_names_for_p(pair, header):
    pair.record(pair.write("r.csv", f"id,{header}\na,.036\nb,.4\n"))
    assert p_values(pair) == ["0.036", "0.4"]


def test_plinks_file_of_adjusted_values(pair):
    text = " CHR SNP UNADJ GC BONF HOLM FDR_BH\n 1 a 0.01 0.03 0.02 0.02 0.02\n 1 b 0.4 0.5 0.8 0.4 0.4\n"
    pair.record(pair.write("plink.assoc.adjusted", text))
    assert p_values(pair) == ["0.01", "0.4"]


@pytest.mark.parametrize("form", ["table", "summary", "summary2", "mixed"])
@pytest.mark.filterwarnings("ignore")
def test_the_printout_of_statsmodels(pair, form):
    import pandas as pd
    from statsmodels.formula.api import mixedlm, ols

    data = pd.DataFrame(np.random.default_rng(3).normal(size=(40, 3)), columns=["y", "a", "b"])
    fit = (mixedlm("y ~ a + b", data, groups=np.arange(40) // 4) if form == "mixed" else ols("y ~ a + b", data)).fit()
    summary = fit.summary2() if form == "summary2" else fit.summary()
    pair.record(pair.write("r.txt", str(summary.tables[1] if form == "table" else summary)))
    assert [float(p) for p in p_values(pair)[:2]] == pytest.approx(fit.pvalues[["a", "b"]].tolist(), abs=5e-4)


STATA = """\
----------------------------------------------------------------------
       y | Odds ratio   Std. err.      z    P>|z|   [95% conf. interval]
---------+------------------------------------------------------------
       a |     1.5123      .2000    3.13    0.002       1.17       1.96
       b |      .9500      .1000   -0.49    0.626        .77       1.17
----------------------------------------------------------------------
"""


@pytest.mark.parametrize(
    ("name", "text"), [("r.txt", STATA), ("r.csv", "Effect,NumDF,DenDF,FValue,ProbF\na,1,98,10,.002\nb,1,98,.2,.626\n")]
)
def test_what_stata_and_sas_write(pair, name, text):
    pair.record(pair.write(name, text))
    assert p_values(pair) == ["0.002", "0.626"]


def test_every_cell_that_is_no_number_is_named_at_once(lab):
    lab.frozen(family("holm", ["a", "b", "c"]))
    with pytest.raises(InputError, match=r"line 2.*'X' is not a number.*1 more cell.*'TBD' \(line 4\)"):
        lab.record(lab.write("r.csv", "id,p\na,X\nb,.3\nc,TBD\n"))


@pytest.mark.parametrize(
    "text",
    [
        ",p_val,gene\nRPS2,0.2,RPS2\nRPS21,1e-9,RPS2\n",
        ",p_val,gene\nRPS21,1e-9,RPS2\n",
        ",p_val,gene\nACTB1,1e-9,ACTB\nRPS2,0.2,RPS2\n",
        "id,p_val,gene\nRPS2,0.2,RPS21\nRPS21,1e-9,RPS2\n",
    ],
)
def test_two_columns_of_ids_that_disagree(lab, text):
    lab.frozen(family("holm", ["RPS2", "RPS21", "ACTB1"]))
    with pytest.raises(InputError, match="they disagree"):
        lab.record(lab.write("markers.csv", text))


def test_row_names_beside_symbols_that_are_not_registered(lab):
    lab.frozen(family("holm", ["ENSG1", "ENSG2"]))
    lab.record(lab.write("r.csv", ",p,gene\nENSG1,0.01,ACTB\nENSG2,0.3,ENSG2\n"))
    assert p_values(lab) == ["0.01", "0.3"]


@pytest.mark.parametrize(("last", "ids"), [("1.31", ["a", "b"]), ("0.02", ["a", "b", "Total"])])
def test_a_row_of_totals_is_no_result(pair, last, ids):
    pair.record(pair.write("r.csv", f"id,p\na,0.61\nb,0.7\nTotal,{last}\n"))
    assert list(pair.decisions()) == ids


def test_a_draft_that_was_saved_again_with_other_accents_and_spaces(lab):
    lab.recorded(title="Café study").edit("plan.yaml", "é s", "e\u0301\u00a0s")
    verified(lab.verify())


def workbook(value, **attributes):
    book = openpyxl.Workbook()
    for row in (["id", "p"], ["a", 0.001], ["b", value]):
        book.active.append(row)
    for name, setting in attributes.items():
        setattr(book.active["B3"], name, setting)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("value", "attributes", "recorded"),
    [
        (0.05, {"number_format": '">"0.00'}, ">0.05"),
        (0.0004, {"number_format": '[<0.001]"<.001";.000'}, "0.0004"),
        (0, {"number_format": '[<0.001]"<.001";.000'}, "<.001"),
        (0, {"number_format": '0.000;;"ns"'}, "ns"),
        (0.9, {"number_format": '0.0"%"'}, "0.009"),
        (0.09, {"number_format": "0.0%"}, "0.09"),
        (0.3456, {"number_format": '0.0"*"'}, "0.3456"),
        (CellRichText("0.0", TextBlock(InlineFont(strike=True), "1"), "7"), {}, "0.07"),
        (CellRichText("0.07", TextBlock(InlineFont(vertAlign="superscript"), "1")), {}, "0.07"),
    ],
)
def test_a_cell_of_results_is_read_as_it_is_meant(pair, value, attributes, recorded):
    pair.record(pair.write("r.xlsx", workbook(value, **attributes)))
    assert p_values(pair)[1] == recorded


def test_a_struck_result_is_asked_about(pair):
    with pytest.raises(InputError, match=r"struck through \(in B3\)"):
        pair.record(pair.write("r.xlsx", workbook(0.01, font=Font(strike=True))))


@pytest.mark.parametrize(("rows", "columns", "length"), [(10**7, 1, 1), (10**5, 2000, 1), (10**5, 1, 10**4)])
def test_parquet_that_would_unpack_hugely(pair, rows, columns, length):
    same = {f"c{number}": pl.repeat(0.5, rows) for number in range(columns)}
    frame = pl.LazyFrame().select(id=pl.repeat("a" * length, rows), **same)
    frame.sink_parquet(pair.path / "r.parquet", row_group_size=rows, statistics=False)
    with pytest.raises(LedgerError, match="limit on unpacked bytes"):
        pair.record("r.parquet")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("paper.html", "<table><tr>" + "<td colspan=1000 rowspan=1000>0.5" * 19 + "<tr>" * 999),
        ("paper.tex", r"\begin{tabular}{l}" + r"\multicolumn{19000}{c}{0.5}\\" * 1000 + r"\end{tabular}"),
        ("paper.csv", "id,p" + ",c" * 19_000 + "\n" + "a,1\n" * 20_000),
    ],
    ids=["spans", "multicolumns", "short rows"],
)
def test_a_small_table_that_would_fill_out_hugely(twenty, name, text):
    with pytest.raises(LedgerError, match="past the limit"):
        twenty.verify(twenty.write(name, text))


def test_a_grid_of_a_hundred_million_ids(lab):
    grid = {"grid": {axis: list(range(10)) for axis in "abcdefgh"}}
    with pytest.raises(LedgerError, match="limit on bytes in the ids of a plan's grids"):
        lab.draft(family(hypotheses=grid)).check()
    content = lab.frozen(family(hypotheses={"grid": {"a": [1]}})).log()[0].record.content.plain()
    content["families"][0]["hypotheses"] = json.loads(json.dumps(grid), parse_int=str)
    lab.forge("amendment", content=content, reason="More")
    with pytest.raises(LedgerError, match="limit on bytes in the ids of a plan's grids"):
        lab.verify()


@pytest.mark.parametrize("name", ["paper.docx", "paper.pdf", "paper.txt", "paper.csv", "paper.odt"])
def test_a_manuscript_of_gigabytes_is_not_read(twenty, name):
    with (twenty.path / name).open("wb") as file:
        file.truncate(2**32)
    with pytest.raises(LedgerError, match="limit on bytes in a manuscript"):
        twenty.verify(name)


def test_the_latex_report_compiles_and_stays_on_the_page(lab):
    labels = ['TNF-α "high" ≥ 5 µg/L', "Łódź ą « »", "疼痛 Ж", "Change from baseline in a long questionnaire " * 3]
    hypotheses = [{"id": f"ENSG0000012{n:04}/treated", "label": f"{labels[n % 4]}{n}"} for n in range(150)]
    details = {"p": 0.01234, "estimate": -1.234, "lower": -12.35, "upper": 12.35, "n": 1200}
    lab.recorded(family("holm", hypotheses), values=[{"id": each["id"], **details} for each in hypotheses])
    verified(lab.verify(lab.report("tables.tex")[0]))
    lab.write("main.tex", r"\documentclass{article}\begin{document}Text\input{tables}\end{document}")
    compiled = [needs("pdflatex"), "-draftmode", "-interaction=nonstopmode", "-halt-on-error", "main.tex"]
    log = subprocess.run(compiled, cwd=lab.path, capture_output=True, check=True).stdout
    assert b"Float too large" not in log
    assert b"Overfull" not in log


def osf(name, **responses):
    attributes = {"title": "Recall", "registration_supplement": name, "registration_responses": responses}
    return json.dumps({"data": {"attributes": attributes}})


def filled_in(lab):
    draft = lab.read("plan.yaml")
    for key, value in [("prior_data", "none"), ('"n"', 90), ("level", 0.05), ("procedure", "holm")]:
        draft = draft.replace(f"{key}: TODO", f"{key}: {value}")
    lab.write("plan.yaml", draft)
    return lab


HYPOTHESIS, UNSEEN = "H1: Sleep helps.", "Registration prior to accessing the data"


@pytest.mark.parametrize(
    ("name", "responses"),
    [
        ("OSF Preregistration", {"q1": "Recall", "q2": "The authors", "q4": HYPOTHESIS, "q10": UNSEEN, "q15": "At 70"}),
        ("OSF Preregistration", {"q2": HYPOTHESIS, "q4": ["No blinding"], "q8": UNSEEN, "q13": "At 70"}),
        (
            "OSF Preregistration",
            {"344-2": HYPOTHESIS, "344-4": "Data exists but the authors", "344-55": "At 70"},
        ),
        ("Prereg Challenge", {"q2": "The authors", "q4": HYPOTHESIS, "q5": UNSEEN, "q10": "At 70"}),
    ],
)
def test_each_form_of_the_osf(lab, name, responses):
    lab.init(source=lab.write("osf.json", osf(name, **responses)))
    plan = filled_in(lab).check().plan
    assert [each.claim for each in plan.families[0].listed] == ["Sleep helps."]
    assert (plan.prior_data, plan.stopping.text) == ("unseen", "At 70")


@pytest.mark.parametrize("record", [osf("EGAP Registration", q2="The authors"), osf("OSF Preregistration", x="Text")])
def test_an_unknown_form_is_not_guessed_at(lab, record):
    with pytest.raises(InputError, match="nothing was read"):
        lab.init(source=lab.write("osf.json", record))


def trial(posted_at, *analyses):
    protocol = {
        "identificationModule": {"nctId": "NCT00000000", "briefTitle": "An invented trial"},
        "outcomesModule": {"primaryOutcomes": [{"measure": "Pain", "timeFrame": "Week 52"}]},
    }
    groups = [{"id": str(number), "title": title} for number, title in enumerate(["Placebo", "Low", "High"])]
    posted = [{"groupIds": [str(arm), "0"], "pValue": p} for arm, p in analyses]
    outcome = {"type": "PRIMARY", "title": "Pain", "timeFrame": posted_at, "groups": groups, "analyses": posted}
    results = {"outcomeMeasuresModule": {"outcomeMeasures": [outcome]}}
    return json.dumps({"protocolSection": protocol, "resultsSection": results})


def test_week_2_does_not_pass_for_week_52(lab):
    lab.init(source=lab.write("NCT.json", trial("Week 52", (1, "0.01"))))
    filled_in(lab).freeze()
    with pytest.raises(InputError, match="no row names a registered hypothesis"):
        lab.record(lab.write("NCT.json", trial("Week 2", (1, "0.01"))), n=90)
    lab.record(lab.write("NCT.json", trial("Week 52", (1, "0.01"))), n=90)
    verified(lab.verify("NCT.json"))
    assert lab.verify(lab.write("NCT.json", trial("Week 2", (1, "0.01")))).verdict in ("refused", "unsettled")


def test_a_label_with_no_time_frame_still_takes_its_posted_result(lab):
    lab.frozen(family("holm", [{"id": "primary-1", "label": "Pain"}]))
    lab.record(lab.write("NCT.json", trial("Week 52", (1, "0.01"))))
    verified(lab.verify("NCT.json"))


def test_an_outcome_with_several_arms_and_analyses(lab):
    record = lab.write("NCT.json", trial("Week 52", (1, "0.2"), (2, "0.001"), (2, "0.004")))
    lab.init(source=record)
    filled_in(lab).freeze()
    lab.record(record, n=90)
    assert lab.decisions() == {"primary-1.1": "not rejected", "primary-1.2": "rejected", "primary-1.3": "rejected"}
    verified(lab.verify(record))
    lab.edit("NCT.json", '"0.2"', '"0.3"')
    refused(lab.verify(record), "value-mismatch")


def test_one_hypothesis_for_several_posted_analyses_is_told_what_would_do(lab):
    lab.frozen(family("holm", [{"id": "primary-1", "label": "Pain (Week 52)"}]))
    with pytest.raises(InputError, match=r"labelled 'Pain \(Week 52\): Low vs Placebo'"):
        lab.record(lab.write("NCT.json", trial("Week 52", (1, "0.2"), (2, "0.001"))))
