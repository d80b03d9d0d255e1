"""Tables as journals print them, in Word, LaTeX, HTML, Markdown and Excel; and registries' records."""

import copy
import json
import re

import docx
import openpyxl
import pytest
from docx.oxml import OxmlElement
from paper_support import expect
from support import family, message, refused, unsettled, verified

HYPOTHESES = [
    {"id": "death", "label": "Death from any cause"},
    {"id": "stroke", "label": "Stroke"},
    {"id": "weight", "label": "Weight"},
]
RESULTS = [
    {"id": "death", "estimate": 0.8712, "lower": 0.7601, "upper": 0.9849, "p": 0.000021},
    {"id": "stroke", "estimate": 0.93, "lower": 0.87, "upper": 0.997, "p": 0.0406},
    {"id": "weight", "estimate": -2.13, "lower": -5.72, "upper": 1.55, "p": 0.25},
]
BASELINE = [
    ["Characteristic", "Drug", "Placebo", "P value"],
    ["Age", "64.1", "64.3", "0.71"],
    ["Weight", "80", "81", "0.04"],
    ["Women", "31%", "30%", "0.62"],
]
BODY = [
    ["Primary outcome"],
    ["Death from any cause^a", "120/900", "0.87 (0.76–0.98)", "<0.001", "<0.001*"],
    ["Secondary outcomes"],
    ["Stroke†", "61/900", "0.93 (0.87–1.00)", "0.04", "0.08"],
    ["   Fatal", "9/900", "", "", ""],
    ["Weight", "—", "−2.1 (−5.7 to 1.6)", "0.25^b", "0.25"],
    ["Exploratory outcomes"],
    ["Gout", "12/900", "0.50 (0.26–0.97)", "0.03", "—"],
]


@pytest.fixture
def trial(lab):
    return lab.recorded(family("holm", HYPOTHESES), values=RESULTS)


def word(lab, body, change=lambda table: None):
    file = docx.Document()
    file.add_paragraph("Table 1. Baseline characteristics")
    for row, texts in zip(file.add_table(4, 4).rows, BASELINE, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    file.add_paragraph("Table 2. Outcomes")
    table = file.add_table(2 + len(body), 5)
    for column, text in enumerate(["Outcome", "Events", "HR (95% CI)"]):
        table.cell(0, column).merge(table.cell(1, column)).text = text
    table.cell(0, 3).merge(table.cell(0, 4)).text = "P value"
    table.cell(1, 3).text, table.cell(1, 4).text = "Unadjusted", "Holm-adjusted"
    for row, texts in zip(table.rows[2:], body, strict=True):
        for cell, text in zip([row.cells[0].merge(row.cells[4])] if len(texts) == 1 else row.cells, texts, strict=True):
            cell.paragraphs[0].add_run(text.partition("^")[0])
            cell.paragraphs[0].add_run(text.partition("^")[2]).font.superscript = True
    change(table)
    file.save(lab.path / "paper.docx")
    return "paper.docx"


def latex(lab, body):
    def cell(text):
        text = re.sub(r"\^(.)", r"$^{\1}$", text).replace("–", "--").replace("−", "$-$").replace("—", "---")
        return text.replace("†", r"$^\dagger$").replace("<", "$<$").replace("*", "$^{*}$")

    rows = [
        rf"\multicolumn{{5}}{{l}}{{\textit{{{row[0]}}}}}" if len(row) == 1 else " & ".join(map(cell, row))
        for row in body
    ]
    head = r"""\begin{table}\caption{Outcomes}\begin{tabular}{@{}lcccc@{}}\toprule
        & & & \multicolumn{2}{c}{$P$ value} \\ \cmidrule(lr){4-5}
        \textbf{Outcome} & Events & HR (95\% CI) & Unadjusted & Holm-adjusted \\ \midrule
        % Stroke & 61/900 & 0.93 & 0.001 & 0.001 \\
        """
    return lab.write("paper.tex", head + " \\\\[2pt]\n".join(rows) + r" \\ \bottomrule\end{tabular}\end{table}")


def html(lab, body):
    def cells(row):
        texts = (re.sub(r"\^(.)", r"<sup>\1</sup>", text.replace("<", "&lt;")) for text in row)
        return "".join(f"<td{' colspan=5' if len(row) == 1 else ''}>{text}" for text in texts)

    head = (
        "<tr><th rowspan=2>Outcome<th rowspan=2>Events<th rowspan=2>HR<br>(95% CI)<th colspan=2>P "
        "value<tr><th>Unadjusted<th>Holm-adjusted"
    )
    return lab.write("paper.html", f"<table>{head}{''.join(f'<tr>{cells(row)}' for row in body)}</table>")


def markdown(lab, body):
    head = [["Outcome", "No.", "HR (95% CI)", "*P*", "Adjusted *P*"], ["---"] * 5]
    lines = ("| " + " | ".join(re.sub(r"\^(.)", r"^\1^", text) for text in row) + " |" for row in head + body)
    return lab.write("paper.md", "\n".join(lines) + "\n\n<!--\n| Outcome | p |\n|--|--|\n| Stroke | 0.001 |\n-->\n")


def excel(lab, body, change=lambda page: None):
    book = openpyxl.Workbook()
    for row in [
        ["Table 2"],
        ["Outcome", "Events", "HR (95% CI)", "P value"],
        [None, None, None, "Raw", "Adjusted"],
        *body,
    ]:
        book.active.append([text and text.replace("^a", "ᵃ").replace("^b", "ᵇ") for text in row])
    book.active.merge_cells("D2:E2")
    change(book.active)
    book.save(lab.path / "paper.xlsx")
    return "paper.xlsx"


WRITERS = pytest.mark.parametrize("write", [word, latex, html, markdown, excel])


def changed(row, column, text):
    body = copy.deepcopy(BODY)
    body[row][column] = text
    return body


@WRITERS
def test_an_honest_manuscript(trial, write):
    verified(trial.verify(write(trial, BODY)))


@WRITERS
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (BODY[:3] + BODY[4:], "test-omitted stroke"),
        (changed(3, 4, "0.08*"), "decision-mismatch stroke"),
        (changed(3, 2, "0.93 (0.87–0.99)"), "value-mismatch stroke"),
        (changed(5, 2, "2.1 (−5.7 to 1.6)"), "value-mismatch weight"),
        ([[cell.replace("*", "") for cell in row] for row in changed(3, 4, "")], "correction-missing stroke"),
        (BODY[:6] + BODY[7:], "test-unregistered Gout"),
    ],
    ids=[
        "a row removed",
        "a star added",
        "an interval",
        "a sign",
        "no correction",
        "an outcome added",
    ],
)
def test_one_thing_changed(trial, write, body, expected):
    expect(trial.verify(write(trial, body)), expected)


def test_the_baseline_table_is_listed_as_not_checked(trial):
    assert "Baseline characteristics (3 p-values)" in trial.verify(word(trial, BODY)).not_checked[0]


def test_tracked_changes_count_as_accepted(trial):
    def track(run, kind):
        run.addprevious(wrapper := OxmlElement(kind))
        wrapper.append(run)

    def correct(table):
        paragraph = table.cell(5, 3).paragraphs[0]
        track(paragraph.runs[0]._r, "w:del")
        track(paragraph.add_run("0.041")._r, "w:ins")

    verified(trial.verify(word(trial, changed(3, 3, "0.001"), correct)))
    deleted = word(trial, BODY, lambda table: table.rows[5]._tr.get_or_add_trPr().append(OxmlElement("w:del")))
    refused(trial.verify(deleted), "test-omitted")


def test_what_a_reader_cannot_see_does_not_count(trial):
    def hide(table):
        for cell in table.rows[5].cells:
            cell.paragraphs[0].runs[0].font.hidden = True

    refused(trial.verify(word(trial, BODY, hide)), "test-omitted")
    refused(
        trial.verify(excel(trial, BODY, lambda page: setattr(page.row_dimensions[7], "hidden", True))), "test-omitted"
    )
    latex(trial, BODY)
    trial.edit("paper.tex", "\nStroke", "\n\\iffalse Stroke")
    trial.edit("paper.tex", "   Fatal", "\\fi Fatal")
    refused(trial.verify("paper.tex"), "test-omitted")


def test_a_reworded_row_is_known_by_its_numbers(trial):
    verified(trial.verify(markdown(trial, changed(1, 0, "Lives lost"))))


@pytest.mark.parametrize(("row", "said"), [("0.04,a trend", "'a trend'"), ("abc,not rejected", "'abc'")])
def test_a_cell_that_cannot_be_read_is_asked_about(trial, row, said):
    verdict = trial.verify(trial.write("paper.csv", f"id,p,decision\ndeath,<.001,yes\nstroke,{row}\nweight,.25,no\n"))
    unsettled(verdict, "unread")
    assert "line 3" in message(verdict, "unread")
    assert said in message(verdict, "unread")


def test_a_second_column_of_p_that_revives_a_test_is_asked_about(trial):
    paper = "id,p,q,P value\ndeath,<.001,<.001,<.001\nstroke,.04,.08,.01\nweight,.25,.25,.3\n"
    unsettled(trial.verify(trial.write("paper.csv", paper)), "claim-unplaced")


def test_a_report_in_an_unknown_format_is_named(trial):
    trial.write("report.odt", b"PK")
    assert "report.odt, whose format cannot be read." in trial.verify().not_checked


def registry_record(*posted):
    titles = ["Death", "Stroke", "Albuminuria"]
    outcomes = [{"measure": title, "timeFrame": "4 years"} for title in titles]
    results = [
        {"type": "SECONDARY", "title": title, "timeFrame": "4 years", "analyses": [{"pValue": p, "paramValue": "0.87"}]}
        for title, p in zip(titles, posted, strict=False)
    ]
    protocol = {
        "identificationModule": {"nctId": "NCT00000000", "briefTitle": "An invented trial"},
        "outcomesModule": {"primaryOutcomes": outcomes},
    }
    return json.dumps(
        {"protocolSection": protocol, "resultsSection": {"outcomeMeasuresModule": {"outcomeMeasures": results}}}
    )


def test_from_a_registry_to_its_posted_results(lab):
    lab.init(source=lab.write("NCT.json", registry_record()))
    for key, value in [("prior_data", "none"), ('"n"', 900), ("level", 0.05), ("procedure", "fixed-sequence")]:
        assert "TODO" in lab.cli("freeze").err
        lab.edit("plan.yaml", f"{key}: TODO", f"{key}: {value}")
    lab.freeze()
    lab.record({"primary-1": 0.0264, "Stroke (4 years)": 0.04, "primary-3": "<0.0001"}, n=900)
    verified(lab.verify(lab.write("NCT.json", registry_record("= 0.0264", "0.04", "&lt;.0001"))))
    refused(lab.verify(lab.write("NCT.json", registry_record("0.0264", "0.004"))), "value-mismatch", "test-omitted")


def test_from_an_osf_registration(lab):
    answers = {
        "q2": "H1: Spacing helps.\n\nH2: Sleep helps.",
        "q8": "Registration prior to accessing the data",
        "q13": "At 70",
    }
    record = {"data": {"attributes": {"title": "Recall", "registration_responses": answers}}}
    lab.init(source=lab.write("osf.json", json.dumps(record)))
    lab.edit("plan.yaml", "level: TODO", "level: 0.05")
    lab.edit("plan.yaml", "procedure: TODO", "procedure: holm")
    plan = lab.check().plan
    assert [(each.id, each.claim) for each in plan.families[0].listed] == [
        ("H1", "Spacing helps."),
        ("H2", "Sleep helps."),
    ]
    assert (plan.prior_data, plan.stopping.text) == ("unseen", "At 70")


def table(header, *rows, caption=""):
    lines = [header, "|".join(["---"] * (header.count("|") + 1)), *rows]
    return f"{caption}\n\n" + "\n".join(f"|{line}|" for line in lines) + "\n\n"


def with_column(header, *cells, caption="", more=()):
    """The honest table, with one more column."""
    rows = ["Death from any cause|<.001|<.001", "Stroke|.041|.081", "Weight|.25|.25"]
    return table(
        f"Outcome|p|Adjusted p|{header}", *map("|".join, zip(rows, cells, strict=True)), *more, caption=caption
    )


HONEST = with_column("df", "9", "9", "9")
DECIDED = ["Death from any cause|<.001|{}", "Stroke|.041|{}", "Weight|.25|{}"]
MOOD = ["Mood|.002|.008|9"]


def decided(header, *words):
    return table(f"Outcome|{header}", *map(str.format, DECIDED, words))


@pytest.mark.parametrize(
    "paper",
    [
        decided("Wald p|H₀ rejected", "Yes", "No", "No"),
        decided("P for superiority|Statistically significant", "✔️", "", ""),
        decided("Covariate-adjusted p|Hypothesis supported?", "Supported", "Rejected", "Rejected"),
        decided("p|status", "Down", "NS", "NS"),
        decided("p|Sig.", "\\*\\*", "†", ""),
        with_column("α", ".87", ".91", ".78", caption="Table 2. Holm-adjusted tests at α = .05"),
        with_column("Effect size", "0.2", "0.3", "0.1"),
        with_column("P for trend", "0.2", "0.3", "0.1"),
        table("Variable|p", "Age|.7", "Stroke|.01", "Weight|.04", caption="Table 1. Participants at baseline") + HONEST,
        HONEST + table("Outcome|p", "Stroke|.06", caption="Table 3. Sensitivity analysis"),
        HONEST + table("Outcome|1|2", "Stroke|-|", "Weight|.45\\*\\*|-", caption="Table 4. Correlations"),
        table(
            "Comparison|p|q",
            "Death from any cause||",
            "Drug vs placebo|<.001|<.001",
            "Stroke||",
            "Drug vs placebo|.04|.08",
            "Weight|.25|.25",
        ),
        table("|Death from any cause|Stroke|Weight", "p|<.001|.041|.25", "Adjusted p|<.001|.081|.25"),
        table("Outcome|p|q", "Death from any cause|<.001|<.001") + table("Stroke|.041|.081", "Weight|.25|.25"),
    ],
    ids=lambda paper: paper.strip()[:50],
)
def test_honest_tables_in_other_words_and_layouts(trial, paper):
    verified(trial.verify(trial.write("paper.md", paper)))


@pytest.mark.parametrize(
    ("paper", "expected"),
    [
        (
            decided("Between-group p|Decision", "Met", "Not met", "Not met").replace(".25", ".9"),
            "value-mismatch weight",
        ),
        (with_column("Survives correction", "Yes", "Yes", "No"), "decision-mismatch stroke"),
        (with_column("Interpretation", "Significant", "Significant", "Not significant"), "decision-mismatch stroke"),
        (with_column("t", "4.3\\*", "2.0", "1.1\\*"), "decision-mismatch weight"),
        (with_column("Between-group difference (95% CI)", "0.87", "9.0 (8.0 to 9.9)", "-2.1"), "value-mismatch stroke"),
        (with_column("aHR (95% CI)", "0.87", "0.5", "-2.1"), "value-mismatch stroke"),
        (with_column("Significant at α = .10", "Yes", "No", "No"), "level-changed"),
        (with_column("df", "9", "9", "9", caption="Table 2. Benjamini–Hochberg"), "procedure-changed"),
        (
            with_column("df", "9", "9", "9", caption="Table 2. With Holm post hoc correction", more=MOOD),
            "test-unregistered Mood",
        ),
        (
            with_column("df", "9", "9", "9", caption="Table 2. Main outcomes (no exploratory ones)", more=MOOD),
            "test-unregistered Mood",
        ),
        (with_column("Type", "", "", "", more=["Mood|.002|.008|Non-exploratory"]), "test-unregistered Mood"),
        (HONEST + table("Outcome|B|SE", "Stroke|0.93\\*|0.1"), "decision-mismatch stroke"),
        (
            HONEST + table("Outcome|p", "Stroke|.001", caption="Table 3. Effects adjusted for demographic variables"),
            "claim-unplaced stroke",
        ),
        (
            HONEST + table("Outcome|p", "Stroke|.001\\*", caption="Table 3. Sensitivity analysis"),
            "claim-unplaced stroke",
        ),
        (HONEST + table("|Stroke|Weight", "p|.001|.25"), "value-mismatch stroke"),
        (HONEST + "+---+---+\n| Outcome | p |\n+===+===+\n| Stroke | .001 |\n+---+---+\n", "value-mismatch stroke"),
    ],
    ids=lambda value: value.strip()[-50:],
)
def test_misleading_tables_in_other_words_and_layouts(trial, paper, expected):
    expect(trial.verify(trial.write("paper.md", paper)), expected)


def test_numbers_that_were_not_compared_are_named(trial):
    verdict = trial.verify(trial.write("paper.md", with_column("Placebo", "0.2", "0.3", "0.1")))
    assert "paper.md: the numbers under 'Placebo'." in verdict.not_checked


@pytest.mark.parametrize(
    ("shown", "expected"), [('0.000"*"', "decision-mismatch stroke"), ('"<.001"', "value-mismatch stroke")]
)
def test_a_number_format_that_changes_what_is_seen(trial, shown, expected):
    def dress(page):
        page["E7"].value, page["E7"].number_format = 0.081, shown

    expect(trial.verify(excel(trial, BODY, dress)), expected)
