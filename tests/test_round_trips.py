"""Any report that the product writes verifies, and changing any one checked cell of it does not."""

import csv
import html
import io
import math
import random
import re
import unicodedata

import docx
import openpyxl
import polars as pl
import pytest
from support import Lab, family, verified

from ledger.procedures import REGISTRY

FORMATS = ["report.html", "report.md", "report.csv", "report.tsv", "report.xlsx", "report.docx", "report.tex"]
OPTIONS = {
    "covariate": "depth",
    "why_independent": "By design",
    "groups": 4,
    "resamples": 99,
    "for": 6,
    "method": "padj",
}
AWKWARD = [
    "<script>alert(1)</script>", "a|b", "[red]", "=1+1", "-x_y_*z*", "50% & $5 #1 {x} ~^\\", "`code` &amp; <b>",
    "it's \"so\" -- or ---", "@cmd", "1. [a](b) ![c](d)", "Größe μ 体重", "$x^2$ ^a^", "5*", "p", "0.05", "Exploratory",
]  # fmt: skip


def random_study(lab, procedure, seed):
    rng = random.Random(f"{procedure}{seed}")
    size = 6 if procedure == "tukey" else rng.choice([1, 6, 13]) if seed else 13
    ids = [f"g{index // 2}/t{index}" for index in range(size)]
    hypotheses = [{"id": id_, "label": f"Outcome {index}"} for index, id_ in enumerate(ids)]
    if procedure == "graph" and len(ids) > 1:
        hypotheses = [each | {"passes": {ids[index - 1]: 1}} for index, each in enumerate(hypotheses)]
    method, rows = REGISTRY[procedure], []
    options = {name: value for name, value in OPTIONS.items() if name in method.option_names}
    evidence = {"external": "padj"}.get(method.evidence, method.evidence)
    for id_ in [*ids, "after", "unplanned"]:
        p, estimate = rng.random() ** rng.choice([1, 8, 30]), rng.gauss(0, 10 ** rng.randint(-3, 4))
        values = {"p": p, "e": 1 / p, "w": 0.9 - p, "bf10": 0.05 / p, "padj": p**0.5, "statistic": -math.log10(p)}
        value = (values | {"estimate": estimate})["p" if id_ == "after" else evidence]
        rows.append(
            {
                "id": id_,
                "p" if id_ == "after" else evidence: value,
                "estimate": estimate,
                "lower": estimate - 1,
                "upper": estimate + 1,
                "n": 120,
                "df": 114,
                "depth": rng.random(),
            }
        )
    if evidence == "p" and len(ids) > 1:
        rows[1]["p"], rows[3]["p"], rows[4]["p"] = "<0.001", None, rng.choice(["ns", "1e-400", ".000", "0"])
    first = family(procedure, hypotheses, level=0.2, options=options, missing="Foreseen")
    first |= {"criterion": "fdr"} if procedure == "external" else {} if method.has_level else {"level": None}
    second = family("holm", ["after"], id="second", after="metrics" if REGISTRY[procedure].opens_gates else None)
    draws = {id_: [rng.random() * (1 if evidence == "p" else 2) for _ in range(99)] for id_ in ids}
    lab.frozen(first, second).record(rows, draws=pl.DataFrame(draws) if method.takes_draws else None)
    return lab


@pytest.mark.parametrize("procedure", REGISTRY)
def test_every_format_verifies_for_every_procedure(lab, procedure, no_figures):
    for report in random_study(lab, procedure, 0).report(FORMATS):
        verdict = lab.verify(report)
        verified(verdict)
        assert not re.search(r"\([1-9]\d* p-value", str(verdict.not_checked))


@pytest.mark.parametrize("seed", range(1, len(REGISTRY) + 1))
def test_random_studies_verify(lab, seed, no_figures):
    random_study(lab, list(REGISTRY)[seed % len(REGISTRY)], seed).report(["report.md", "report.csv"])
    verified(lab.verify())


def other(column, cell):
    """A value that no rounding could excuse."""
    words = {
        "decision": "not rejected" if cell == "rejected" else "rejected",
        "procedure": "sidak",
        "family": "elsewhere",
    }
    if column in ("id", "label", *words):
        return words.get(column, "Something else")
    with_an_e = unicodedata.normalize("NFKC", html.unescape(cell).replace(" × 10", "e")).replace("−", "-")
    number = float(with_an_e.lstrip("<").partition(" to ")[0])
    if column in ("p", "adjusted", "level"):
        return f"{(number + 0.4) % 1:.4f}"
    return f"{number + abs(number) / 2 + 1:.6f}" + "".join(cell.partition(" to ")[1:])


CHECKED = {
    "id",
    "label",
    "family",
    "estimate",
    "lower",
    "upper",
    "ci",
    "n",
    "p",
    "e",
    "w",
    "adjusted",
    "decision",
    "level",
    "procedure",
}


@pytest.mark.parametrize("procedure", ["holm", "e-bh", "graph"])
@pytest.mark.parametrize("name", ["report.csv", "report.md", "report.html"])
def test_changing_any_one_checked_cell_is_refused(lab, procedure, name, no_figures):
    random_study(lab, procedure, 0).report(name)
    lines, rng, tried = lab.read(name).splitlines(), random.Random(0), set()
    cell = {"csv": r"(?<![^,])[^,]*", "md": r"(?<=\| )[^|]*?(?= \|)", "html": r"(?<=>)[^<>]*(?=</t[dh]>)"}[
        name.rpartition(".")[2]
    ]
    top = next(index for index, line in enumerate(lines) if "decision" in line.lower() and "label" in line.lower())
    columns = [each.strip().lower() for each in re.findall(cell, lines[top])]
    rows = [index for index, line in enumerate(lines) if re.search(r"g\d/t\d", line) and "Outcome" in line][:13]
    for position, column in enumerate(columns):
        spots = [(row, list(re.finditer(cell, lines[row]))[position]) for row in rows]
        spots = [
            (row, found)
            for row, found in spots
            if re.search(r"\d|rejected|tested|[a-z]-?[a-z]{2}", found[0]) and found[0].strip() != "missing"
        ]
        for row, found in rng.sample(spots, min(3, len(spots))) if column in CHECKED else []:
            new = other(column, found[0].strip().replace("&lt;", "<"))
            lab.write(
                name,
                "\n".join(
                    [*lines[:row], lines[row][: found.start()] + new + lines[row][found.end() :], *lines[row + 1 :]]
                ),
            )
            assert lab.verify().verdict == "refused", (column, found[0], new)
            tried.add(column)
    assert tried >= {"id", "label", "estimate", "n", "adjusted", "decision", REGISTRY[procedure].evidence}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("awkward"))
    labelled = family(
        "holm", [{"id": f"h{index}", "label": text, "claim": text} for index, text in enumerate(AWKWARD)], id="=f|<i>"
    )
    named = family("fixed-sequence", [f"{text}!" for text in AWKWARD], id="[bold]")
    ids = [*(each["id"] for each in labelled["hypotheses"]), *named["hypotheses"], "=unplanned|<u>"]
    rows = [{"id": id_, "p": 0.001, "estimate": 1, "lower": 0, "upper": 2} for id_ in ids]
    lab.recorded(
        labelled,
        named,
        values=rows,
        title=AWKWARD[0],
        authors=AWKWARD[:4],
        description="# x\n| id | p |\n|-|-|\n| h0 | 1 |",
    )
    lab.note("\x1b[2J[red]</table>\n\n| id | p |\n|-|-|\n| h0 | 1 |")
    lab.report(FORMATS)
    return lab


@pytest.mark.parametrize("name", FORMATS)
def test_users_text_still_verifies(awkward, name):
    verified(awkward.verify(name))


def test_users_text_comes_out_as_typed(awkward):
    from markdown_it import MarkdownIt
    from selectolax.lexbor import LexborHTMLParser

    for page in (
        awkward.read("report.html"),
        MarkdownIt("js-default", {"html": True}).render(awkward.read("report.md")),
    ):
        tree = LexborHTMLParser(page)
        assert set(AWKWARD) <= {cell.text() for cell in tree.css("td")}
        assert not tree.css("script, b, i, u, a, img")
    word = docx.Document(awkward.path / "report.docx")
    assert set(AWKWARD) <= {cell.text for table in word.tables for cell in table.columns[1].cells}
    cells = [cell for row in openpyxl.load_workbook(awkward.path / "report.xlsx").active for cell in row]
    assert set(AWKWARD) <= {cell.value for cell in cells if cell.data_type == "s"}
    assert not any(
        cell.startswith(tuple("=+-@")) for row in csv.reader(io.StringIO(awkward.read("report.csv"))) for cell in row
    )
    assert r"50\% \& \$5 \#1 \{x\} \textasciitilde{}\textasciicircum{}\textbackslash{}" in awkward.read("report.tex")


@pytest.mark.parametrize("verb", ["log", "status", "verify"])
def test_users_text_does_not_drive_the_terminal(awkward, verb):
    out = awkward.cli(verb).out
    assert ("[red]" in out, "\x1b" in out) == (True, False)


def test_the_registration_and_the_letter(twenty):
    twenty.report(["plan.md", "plan.docx", "plan.pdf", "plan.html"], registration=True)
    assert twenty.receipt in twenty.read("plan.md")
    assert "0.003" not in twenty.read("plan.md")
    paper = twenty.table("paper.csv", [{"id": "m01", "p": 0.003}])
    assert twenty.cli("verify", "--report", paper, "-o", "verdict.html", "-o", "verdict.txt").code == 1
    assert all("leaves out 19" in twenty.read(name) for name in ("verdict.html", "verdict.txt"))


def test_a_report_never_overwrites_the_studys_inputs(lab):
    lab.scripted().run()
    before = lab.read("results.csv")
    assert [lab.cli("report", "-o", name).code for name in ("results.csv", "data.csv", "records/x.md", "x.exe")] == [
        2
    ] * 4
    assert lab.read("results.csv") == before
