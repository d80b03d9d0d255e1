"""Tables in a journal's style, and the values file: whatever they hold is read back, and verifies."""

import math
import random
import re
import subprocess

import docx
import openpyxl
import pypdfium2
import pytest
import yaml
from paper_support import findings, hypotheses, knee_trial, result
from support import family, needs, verified
from test_round_trips import AWKWARD, random_study

from ledger.errors import InputError
from ledger.procedures import REGISTRY

STYLES = ["apa", "medical", "economics"]
FILES = ["tables.docx", "tables.tex", "tables.md", "tables.html"]


def paper_of_sentences(lab, style=None):
    """A LaTeX paper that types no number."""
    macros = re.findall(
        r"\\newcommand\{(\\\w+(?:Sentence|Methods))\}",
        lab.report("values.tex", values=True, style=style)[0].read_text(),
    )
    methods, *sentences = (f"{macro}{{}}\n" for macro in macros)
    body = f"\\section{{Methods}}\n{methods}\\section{{Results}}\n" + "".join(sentences)
    return lab.write(
        "paper.tex", f"\\documentclass{{article}}\\input{{values}}\n\\begin{{document}}\n{body}\\end{{document}}"
    )


def all_read_back(lab):
    for style in STYLES:
        for path in [*lab.report(FILES, tables=style), paper_of_sentences(lab, style)]:
            verdict = lab.verify(path)
            assert not findings(verdict), (style, path.name, findings(verdict)[0].message)
            assert path.name == "paper.tex" or not re.search(r"\([1-9]\d* p-value", str(verdict.not_checked))


@pytest.mark.parametrize("procedure", REGISTRY)
def test_every_style_and_format_verifies_for_every_procedure(lab, procedure):
    all_read_back(random_study(lab, procedure, 0))


@pytest.mark.parametrize("seed", range(6))
def test_estimates_with_standard_errors_verify(lab, seed):
    rng, names = random.Random(seed), ["Earnings", "Hours worked", "Savings", "School enrolment", "Food security"]
    rows = []
    for name in names:
        se = 10 ** rng.uniform(-3, 2)
        row = result(name, se * rng.gauss(1.5, 2), se) | {"se": se, "n": 1204}
        rows.append({key: value for key, value in row.items() if seed % 2 or key not in ("lower", "upper")})
    lab.recorded(family(["bh", "bonferroni", "none"][seed % 3], names, role="primary"), values=rows)
    all_read_back(lab)
    for report in lab.report(["own.md", "own.csv"]):
        verified(lab.verify(report))


def test_looks_margins_and_an_opposite_effect_verify(lab):
    tests = [
        {"id": "os", "label": "Overall survival", "measure": "hazard ratio", "direction": "less", "confidence": 0.95},
        {"id": "orr", "label": "Objective response", "measure": "risk difference", "confidence": 0.9},
        {"id": "harm", "label": "Liver enzymes", "direction": "less"},
    ]
    margin = {"id": "qol", "label": "Quality of life", "kind": "non-inferiority", "margin": 5, "direction": "greater"}
    stopping = {"rule": "group-sequential", "looks": [200, 400], "sides": 1}
    lab.frozen(family("holm", tests, level=0.025), family("holm", [margin], id="late", at=2), stopping=stopping)
    first = [
        {"id": "os", "p": 0.00002, "estimate": 0.612, "lower": 0.48, "upper": 0.781},
        {"id": "orr", "p": 0.04, "estimate": 0.08, "lower": 0.005, "upper": 0.155},
        {"id": "harm", "p": 0.2, "estimate": 1.1, "lower": -1, "upper": 3.2},
    ]
    lab.record(first, look=1, n=200)
    second = [
        {"id": "orr", "p": 0.0131, "estimate": 0.07, "lower": 0.018, "upper": 0.122},
        {"id": "harm", "p": 0.001, "estimate": 2.4, "lower": 0.9, "upper": 3.9},
        {"id": "qol", "p": 0.0003, "estimate": -0.4, "lower": -3.03, "upper": 2.23},
    ]
    lab.record(second, look=2, n=400)
    all_read_back(lab)
    assert "Overall survival (hazard ratio, 95% CI)" in lab.read("tables.md")


def test_a_long_family_has_its_strongest_rows_and_a_companion(lab):
    rng = random.Random(0)
    values = {f"GENE{number}": rng.random() ** rng.choice([1, 1, 12]) for number in range(600)}
    lab.write("genes.txt", "\n".join(values))
    lab.recorded(family("bh", {"file": "genes.txt"}), values=values)
    assert [path.name for path in lab.report("tables.md", tables="medical")] == ["tables.md", "tables.all.csv"]
    verified(lab.verify("tables.md"))
    assert "× 10⁻" in lab.read("tables.md")


@pytest.fixture(scope="module")
def knee(tmp_path_factory):
    return knee_trial(tmp_path_factory)


@pytest.mark.parametrize(
    ("style", "row"),
    [
        ("apa", ["Walking distance", "18.31", "[1.65, 34.97]", ".031", ".062"]),
        ("medical", ["Walking distance", "18.31 (1.65 to 34.97)", "0.03", "0.06"]),
        ("economics", ["Walking distance", "18.31", "[1.65, 34.97]", "0.031", "0.062"]),
    ],
)
def test_a_row_is_as_its_field_prints_it(knee, style, row):
    file = docx.Document(knee.report("tables.docx", tables=style)[0])
    assert [cell.text for cell in file.tables[0].rows[2].cells] == row
    assert "family-wise error rate at 0.05 with the Holm procedure" in "".join(
        paragraph.text for paragraph in file.paragraphs
    )


@pytest.mark.parametrize("style", STYLES)
def test_a_changed_cell_of_a_styled_table_is_refused(knee, style):
    text = knee.report("tables.md", tables=style)[0].read_text()
    for old, new in (("18.31", "28.31"), (".06", ".04"), ("Holm", "Hochberg")):
        assert old in text
        assert knee.verify(knee.write("changed.md", text.replace(old, new))).verdict == "refused", old


@pytest.mark.parametrize(("style", "expected"), [("apa", [".0496", ".0504"]), ("medical", ["0.0496", "0.0504"])])
def test_rounding_carries_no_p_onto_the_level(lab, style, expected):
    lab.recorded(family("none", ["a", "b"]), values={"a": 0.04961, "b": 0.05039})
    table = docx.Document(lab.report("tables.docx", tables=style)[0]).tables[0]
    assert [row.cells[1].text for row in table.rows[1:]] == expected


def test_quarto_gets_each_number_and_a_sentence(knee):
    values = yaml.safe_load(knee.report("_variables.yml", values=True, style="apa")[0].read_text())
    assert values["tests"]["pain"]["adjusted"] == ".004" and values["families"]["primary"]["rejected"] == "1"
    assert values["tests"]["walking"]["sentence"] == (
        "Walking distance showed no statistically significant effect "
        "(estimate = 18.31, 95% CI \\[1.65, 34.97\\], p = .031, adjusted p = .062)."
    )


def test_ids_that_are_alike_get_macros_of_their_own(lab):
    values = {"a_1": 0.11, "a-1": 0.22, "a.1": 0.33, "β": 0.44, "a 1 p": 0.55}
    lab.recorded(family("none", list(values)), values={"id": list(values), "p": list(values.values())}).report(
        ["values.tex", "values.yml"], values=True
    )
    names = re.findall(r"\\newcommand\{\\(\w+)\}", lab.read("values.tex"))
    assert len(names) == len(set(names)) and all(name.isascii() and name.isalpha() for name in names)
    tests = yaml.safe_load(lab.read("values.yml"))["tests"]
    assert [float(test["p"]) for test in tests.values()] == list(values.values())


@pytest.mark.parametrize("name", ["plan.yaml", "paper.tex", "_variables.yml"])
def test_the_values_take_the_place_of_no_other_file(knee, name):
    before = knee.read(name) if name == "plan.yaml" else knee.write(name, "Mine").read_text()
    with pytest.raises(InputError, match="left as it is"):
        knee.report(name, values=True)
    assert knee.read(name) == before
    if name != "plan.yaml":
        (knee.path / name).unlink()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--tables", "nejm"], "apa"),
        (["--tables", "apa", "-o", "a.pdf"], ".docx"),
        (["--values", "-o", "a.json"], ".yml"),
        (["--values", "-o", "report.tex"], "values.tex"),
        (["--values", "--tables", "apa"], "one at a time"),
        (["--style", "apa"], "--tables apa"),
    ],
)
def test_a_wrong_option_says_what_would_do(knee, arguments, said):
    ran = knee.cli("report", *arguments)
    assert ran.code == 2 and said in ran.err


def test_pdflatex_compiles_every_style_and_the_values_whatever_the_labels(lab):
    pdflatex = needs("pdflatex")
    rows = [result(f"t{index}", (-1) ** index * index / 3, 0.5) | {"se": 0.5} for index in range(len(AWKWARD))]
    lab.recorded(
        family("bh", hypotheses(**{row["id"]: label for row, label in zip(rows, AWKWARD, strict=True)})), values=rows
    )
    inputs = "".join(f"\\input{{{lab.report(f'{style}.tex', tables=style)[0].name}}}" for style in STYLES)
    in_a_formula = r"$b = \ledgerTOneEstimate, p \ledgerTOneFiveP$"
    paper = paper_of_sentences(lab)
    lab.edit(paper.name, r"\end{document}", rf"{in_a_formula}{inputs}\end{{document}}")
    done = subprocess.run([pdflatex, "-halt-on-error", paper.name], cwd=lab.path, capture_output=True, errors="replace")
    assert done.returncode == 0 and "Float too large" not in done.stdout, done.stdout[-2000:]
    assert not re.search(r"Overfull \\hbox.*alignment", done.stdout)


def test_an_open_end_is_printed_as_infinity_and_read_back(lab, no_figures):
    rows = [
        {"id": "pain", "estimate": 1.2, "lower": 0.3, "upper": math.inf, "p": 0.01},
        {"id": "sleep", "estimate": -1.2, "lower": -math.inf, "upper": 0.4, "p": 0.2},
    ]
    all_read_back(lab.recorded(family("holm", ["pain", "sleep"]), values=rows))
    for report in lab.report([f"own.{suffix}" for suffix in ("md", "html", "tex", "docx", "xlsx", "csv")]):
        verified(lab.verify(report))

    signs = {"md": "∞", "html": "&#8734;", "tex": r"\infty"}
    for name in ("own.md", "own.html", "own.tex", "tables.md", "tables.html", "tables.tex", "values.tex"):
        text = lab.read(name)
        assert text.count(signs[name.partition(".")[2]]) == 2 and not re.search(r"\binf\b", text), name
    word_table = docx.Document(lab.path / "tables.docx").tables[0]
    assert {"∞", "−∞"} <= {cell.text for row in word_table.rows for cell in row.cells}
    sheet = openpyxl.load_workbook(lab.path / "own.xlsx").active
    assert {"∞", "-∞"} <= {cell.value for row in sheet for cell in row}
    assert float(lab.rows()[1]["lower"]) == -math.inf  # a CSV is for programs
    assert lab.verify(lab.write("closed.md", lab.read("tables.md").replace("−∞", "−2.8"))).verdict == "refused"


def test_an_infinite_e_value_is_read_back(lab):
    all_read_back(lab.recorded(family("e-bh", ["pain", "sleep"]), values={"pain": math.inf, "sleep": 2.0}))


def wide_study(lab, size):
    """Its APA table has a size, an interval, a statistic, two p-values and a result in words."""
    tests = [{"id": f"t{n}", "label": f"Quality of life, scale {n}", "direction": "less"} for n in range(size)]
    rows = [result(f"t{n}", 22.34 + n, 5.9) | {"t": (22.34 + n) / 5.9, "df": 120002, "n": 120004} for n in range(size)]
    return lab.recorded(family("holm", [test | {"measure": "mean difference"} for test in tests]), values=rows)


def test_a_wide_latex_table_stays_legible_and_on_the_page(lab):
    pdflatex = needs("pdflatex")
    wide_study(lab, 30).report("tables.tex", tables="apa")
    lab.write("main.tex", r"\documentclass{article}\begin{document}\input{tables}\end{document}")
    done = subprocess.run([pdflatex, "-halt-on-error", "main.tex"], cwd=lab.path, capture_output=True, errors="replace")
    assert done.returncode == 0 and not re.search("Float too large|Overfull", done.stdout), done.stdout[-2000:]
    text = pypdfium2.PdfDocument(lab.path / "main.pdf")[0].get_textpage()
    for words in ("120004", "Significant"):
        start, _ = text.search(words).get_next()
        assert pypdfium2.raw.FPDFText_GetFontSize(text, start) > 7.5


def test_both_panels_of_a_wide_latex_table_are_checked(lab):
    text = wide_study(lab, 3).report("tables.tex", tables="apa")[0].read_text()
    assert (text.count(r"\begin{table}"), text.count(r"\begin{tabular*}")) == (1, 2)
    verified(lab.verify("tables.tex"))
    for old, new in (("22.3", "32.3"), (r"\textless{}.001", ".400"), ("Holm", "Hochberg")):
        assert old in text
        assert lab.verify(lab.write("changed.tex", text.replace(old, new, 1))).verdict == "refused", old


def test_tests_with_no_label_or_no_value_get_true_sentences(lab):
    values = {"stroke": 0.001, "death": 0.4, "c": None}
    all_read_back(lab.recorded(family("holm", list(values), missing="The assay may fail"), values=values))
    assert "The outcome c had no value" in lab.read("values.tex")


def test_a_table_says_that_a_test_is_against_a_margin(lab):
    tests = [{"id": id_, "kind": "equivalence", "margin": 0.6} for id_ in ("Pain", "Mobility")]
    rows = [
        {"id": "Pain", "p": 0.016, "estimate": 0.17, "se": 0.2},
        {"id": "Mobility", "p": 0.3, "estimate": 0.5, "se": 0.2},
    ]
    all_read_back(lab.recorded(family("bonferroni", tests), values=rows))
    text = lab.read("tables.md")
    assert "Equivalent" in text and "with a margin of 0.6" in text and "\\*" not in text
