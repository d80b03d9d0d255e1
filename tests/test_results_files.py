"""A file as people really save it gives the same result as a clean one, or a message that says why not."""

import gzip
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from support import family, plan

from ledger import InputError, formats, results
from ledger.claims import sheets
from ledger.decide import plan_rules, roster
from ledger.frames import numbers
from ledger.model.manuscript import Manuscript
from ledger.model.plan import Plan
from ledger.study import manuscripts

VALUES = {"café": 0.03, "007": 0.000021, "b c": 0.5}
CLEAN = "id,p\ncafé,0.03\n007,0.000021\nb c,0.5\n"


def read(content, name="results.csv", ids=tuple(VALUES), **keys):
    registered = plan_rules.settle(
        Plan.model_validate(plan(family(hypotheses=ids if isinstance(ids, dict) else list(ids)), **keys))
    )
    if isinstance(content, str | bytes):
        file = manuscripts.of_results(content.encode() if isinstance(content, str) else content, name, registered)
    else:
        file = Manuscript(name, [formats.from_object(content, name, sheets.rate_header)])
    return results.read_results(file, registered, roster.build(registered, {})).table


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parquet(frame):
    frame.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


ROWS = [["id", "p"], *map(list, VALUES.items())]
FRAME = pl.DataFrame({"id": list(VALUES), "p": list(VALUES.values())})
FORMS = {
    "clean.csv": CLEAN,
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "german.csv": CLEAN.replace(",", ";").replace(".", ","),
    "quoted-commas.csv": 'id,p\ncafé,"0,03"\n007,"2,1e-05"\nb c,"0,5"\n',
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "titled.csv": "Table 2. P values, by outcome\nCorrection,Holm\n\n" + CLEAN + "\nNote: two-sided.\n",
    "gaps.csv": CLEAN.replace("\n", "\n\n,\n"),
    "spaces.csv": ' ID , P-Value \n café , 0.03 \n007,  0.000021\n "b c",0.5',
    "trailing.csv": CLEAN.replace("\n", ",\n"),
    "unnamed.csv": CLEAN.replace("id,", '"",'),
    "short-header.txt": CLEAN.replace("id,", "").replace(",", "\t"),
    "write-table.txt": '"mean" "p"\n"café" 2.1 0.03\n"007" 4 2.1e-05\n"b c" 0.7 0.5\n',
    "aligned.txt": "  term        p\n  café     0.03\n   007  2.1e-05\n   b c      0.5\n",
    "typeset.csv": "Outcome,p\ncafé,p = .03*\n007,2.1×10⁻⁵\nb c,0·5†\n",
    "minus.csv": "id,p\nCAFÉ,3e−2\n007,2.1 x 10^-5***\nb_c,50%\n",
    "joined.csv": "id,p\nb c,0.5\nid,p\n007,0.000021\ncafé,0.03\n",
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "book.xlsx": workbook(Notes=[["Read me"]], Results=[["Results"], [], *([None, *row] for row in ROWS)]),
    "table.parquet": parquet(FRAME.cast({"p": pl.Float32})),
    "rows.json": FRAME.write_json(),
    "rows.jsonl": FRAME.write_ndjson(),
    "columns.json": json.dumps(FRAME.to_dict(as_series=False)),
    "pairs.json": json.dumps(VALUES),
    "wrapped.json": json.dumps({"version": 1, "results": FRAME.to_dicts()}),
    **{
        f"{orient}.json": pd.DataFrame({"p": VALUES}).to_json(orient=orient) for orient in ("columns", "index", "split")
    },
    "a polars frame": FRAME,
    "a pandas frame": pd.DataFrame(FRAME.to_dicts()),
    "a pandas index": pd.DataFrame({"pvalue": VALUES}).assign(n=pd.array([None] * 3, "Int64")),
    "a pandas series": pd.Series(VALUES),
    "a mapping": VALUES,
    "arrays": {"id": np.array(list(VALUES)), "p": np.array(list(VALUES.values()))},
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_table(name):
    assert read(FORMS[name], name).equals(FRAME)


@pytest.mark.parametrize(
    "form", [str, lambda text: text.replace(",", ";").replace(".", ","), lambda text: text.replace("\n", " \r\n\r\n")]
)
def test_a_long_file_is_read_as_a_short_one_is(form):
    ids = [f"{number:06}" for number in range(30_000)]
    cells = ["0.25", "<0.001", "NA", "1e-400", "0.030", "ns"]
    text = "Title\nid,p\n" + "".join(f"{id_},{cells[index % 6]}\n" for index, id_ in enumerate(ids))
    grid = {"grid": {"id": ids}}
    assert (
        read(form(text), ids=grid)[-6:].drop("id").equals(read("\n".join(text.split("\n")[:8]), ids=ids[:6]).drop("id"))
    )


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ('"",baseMean,log2FoldChange,lfcSE,stat,pvalue,padj', "g1,80,1.5,0.4,3.7,0.01,0.2"),
        ("logFC\tlogCPM\tPValue\tFDR", "g1\t1.5\t6.1\t0.01\t0.2"),
        ("Gene\tlogFC\tAveExpr\tt\tP.Value\tadj.P.Val\tB", "g1\t1.5\t3\t2\t0.01\t0.2\t4"),
        (",p_val,avg_log2FC,pct.1,p_val_adj,cluster,gene", "g1.1,0.01,1.5,0.3,0.2,T,g1"),
        (" CHR  SNP     BP   A1   BETA      P ", "   1   g1   1000    G    1.5   0.01 "),
        ("#CHROM\tPOS\tID\tA1\tTEST\tBETA\tT_STAT\tP", "1\t90\tg1\tA\tADD\t1.5\t2\t0.01"),
        ("CHROM GENPOS ID TEST BETA CHISQ LOG10P", "1 1 g1 ADD 1.5 6.6 2"),
        ("beta\tp_value\tvariant_id\trsid", "1.5\t1.0E-02\tg1\t#NA"),
        ("term,estimate,std.error,statistic,p.value", "g1,1.5,0.5,3,0.01"),
        ("Contrast,diff,T,p-unc,p-corr,p-adjust", "g1,1.5,2,0.01,0.2,holm"),
        (",coef,std err,t,P>|t|,[0.025,0.975]", "g1,1.5,0.5,3,0.01,,"),
        (",coef,sum_sq,F,PR(>F)", "g1,1.5,60,7,0.01"),
        ("Variable;Mean Difference;t;Sig. (2-tailed)", "g1;1,5;2;,01"),
    ],
    ids=[
        "DESeq2",
        "edgeR",
        "limma",
        "Seurat",
        "PLINK",
        "PLINK2",
        "REGENIE",
        "GWAS-SSF",
        "broom",
        "pingouin",
        "OLS",
        "anova",
        "SPSS",
    ],
)
def test_the_usual_names_of_each_tool(header, row):
    assert read(f"{header}\n{row}\n", ids=["g1"]).drop(numbers.SUPPORTING, strict=False).rows(named=True) == [
        {"id": "g1", "p": 0.01, "estimate": 1.5}
    ]


@pytest.mark.parametrize(
    ("cell", "counts", "shown"),
    [
        ("<0.001", 0.001, "<0.001"), ("p < .001", 0.001, "<.001"), ("≤0.001", 0.001, "<0.001"),
        ("<2e-16", 2e-16, "<2e-16"), (".000", 0.0005, "<0.0005"), ("0.0000", 0.00005, "<0.00005"),
        (">0.05", None, ">0.05"), ("n.s.", None, "ns"), ("0", 0, None), ("0.0", 0, None), ("0.00e+00", 0, None),
        ("1e-400", 0, "1e-400"), ("0.050", 0.05, "0.050"), ("NA", None, None), ("NaN", None, None),
    ],
)  # fmt: skip
def test_bounds_and_underflow_survive(cell, counts, shown):
    row = read(f"id,p\na,{cell}\nb,0.5\n", ids="ab").row(0, named=True)
    assert (row["p"], row.get("p_text")) == (counts, shown)


@pytest.mark.parametrize(
    ("cell", "parts"),
    [
        ("0.87 (0.76–0.98)", (0.87, 0.76, 0.98)), ("−2.13 (−2.72 to −1.55)", (-2.13, -2.72, -1.55)),
        ("-2.1 [-2.7, -1.5]", (-2.1, -2.7, -1.5)), ("-2.1 (-2.7--1.5)", (-2.1, -2.7, -1.5)),
        ("0,87 (0,76; 0,98)", (0.87, 0.76, 0.98)), ("HR 0.87 (95% CI, 0.76-0.98)", (0.87, 0.76, 0.98)),
        ("1,234.5 (1,100 to 1,400)", (1234.5, 1100, 1400)), ("2.1 kg (1.0,3.2)", (2.1, 1.0, 3.2)),
        ("1.2 (0.3)", (1.2, None, None)), ("1.2 ± 0.3", (1.2, None, None)), ("1.234,5", (1234.5, None, None)),
    ],
)  # fmt: skip
def test_estimates_as_journals_print_them(cell, parts):
    p = "0,5" if cell in ("0,87 (0,76; 0,98)", "1.234,5") else "0.5"
    row = read(f"id\tHR (95% CI)\tp\na\t{cell}\t{p}\n", ids="a").row(0, named=True)
    assert (row["estimate"], row.get("lower"), row.get("upper")) == parts


def test_a_grids_axes_and_the_plans_own_columns():
    assert read("week,metric,p\n1,a,0.5\n", ids={"grid": {"metric": ["a"], "week": ["1"]}})["id"].to_list() == ["a/1"]
    assert read("x,y,prob2,p\n1,a,0.5,0.9\n", ids=["a/1"], columns={"id": ["y", "x"], "p": "prob2"})["p"].to_list() == [
        0.5
    ]
    assert read(workbook(One=ROWS[:2], Two=ROWS), "book.xlsx", columns={"sheet": "two"}).equals(FRAME)


def test_a_zero_beside_a_count_and_columns_of_words():
    table = read("id,p,n,effect,p_control\na,0,120,large,0.4\nb,0.5,120,small,0.4\n", ids="ab")
    assert table.rows() == [("a", 0, 120), ("b", 0.5, 120)]


def test_two_underflows_side_by_side():
    assert read("id,pvalue,padj\na,0,0\nb,0.5,0.5\n", ids="ab")["p"].to_list() == [0, 0.5]


def test_ids_that_differ_only_in_case_stay_apart():
    assert read("id,p\nACTB,0.1\nActb,0.2\n", ids=["Actb"]).rows() == [("Actb", 0.2), ("ACTB", 0.1)]


@pytest.mark.parametrize(
    ("content", "name", "said"),
    [
        ("id,p,pvalue\n007,0.1,0.2\n", "a.csv", r"'p' and 'pvalue'.*columns: \{p: NAME\}"),
        ("id,F,Sig.,t,Welch p\n007,1,0.1,2,0.2\n", "a.csv", "'Sig.' and 'Welch p'"),
        ("id,p-value (Dunnett),P value after correction\n007,0.1,0.1\n", "a.csv", "already adjusted"),
        ("id,log(p-value)\n007,0.1\n", "a.csv", "no column of p-values"),
        ("id,p,estimate,n\n007,0,03,,\n", "a.csv", "line 2: 5 cells.*decimal comma"),
        ("id,p,notes\ncafé,0.2\n007,0,74\n", "a.csv", "line 3: '0,74' may be one number"),
        ("id,padj\n007,0.1\n", "a.csv", "'padj' is already adjusted"),
        ("id,Holm p,q-value\n007,0.1,0.1\n", "a.csv", "already adjusted"),
        ("stat,p\n1.5,0.1\n", "a.csv", "no column of ids"),
        ("arm,term,p\n1,007,0.1\n2,007,0.2\n", "a.csv", r'line 3.*also on line 2.*\{id: \["arm", "term"\]\}'),
        ("gene,name,p\n007,café,0.1\ncafé,007,0.2\n", "a.csv", "hold ids, and they disagree"),
        ("id,p\n007,0.1\ncafé,0,03\n", "a.csv", "line 3: 3 cells.*decimal comma"),
        ('id,p\n"007,0.1\ncafé,0.03\n', "a.csv", "quote is opened"),
        ("id    t     p\n007   2.5   0.1\ncafé        0.3\n", "a.txt", "line 3: 2 cells"),
        ("id;estimate;p\n007;1,234;1\n", "a.csv", "decimal comma or a thousands separator"),
        ("id,p\n007,0.1\n,0.2\n", "a.csv", "line 3: this row has a value and no id"),
        ("id,LOG10P\n007,-3\n", "a.csv", "not possible as neg log10 p"),
        (workbook(One=ROWS, Two=ROWS), "a.xlsx", r"several sheets.*columns: \{sheet: One\}"),
        ('{"007": 0.1, "007": 0.2}', "a.json", "'007' is repeated"),
        (b"%PDF-1.7", "a.pdf", "damaged"),
        (b"PK\x03\x04 cut short", "a.xlsx", "damaged"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_never_a_silent_guess(content, name, said):
    with pytest.raises(InputError, match=said):
        read(content, name)


@pytest.mark.parametrize(
    "content",
    [
        "a\n007\n",
        "\ufeffa\r\n\r\n 007 ",
        "id\na\n007\n",
        '"a"\n"007"\n',
        "# Chosen in May\na\n007\n",
        "Title\nGene,length\na,1\n007,2\n",
    ],
)
def test_lists_of_ids(content):
    assert results.read_ids(content.encode(), "ids.txt").rows() == [("a",), ("007",)]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("Time, total: '007'\n", "map.yaml"),
        ('{"Time, total": "007"}', "map.json"),
        ('"Time, total",007\n', "map.csv"),
        ("id;wording\r007;Time, total\r", "map.csv"),
    ],
)
def test_maps(content, name):
    assert results.read_answers(content.encode(), name).tests == {"Time, total": "007"}


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_template_is_filled_in_and_recorded(lab, name):
    lab.frozen(family(hypotheses=["=a", "007"]))
    assert lab.cli("record", "--template", name).code == 0
    assert "no values" in lab.cli("record", name).err
    assert "exists" in lab.cli("record", "--template", name).err
    read_sheet, write = (pd.read_csv, "to_csv") if name.endswith("csv") else (pd.read_excel, "to_excel")
    sheet = read_sheet(lab.path / name, dtype=str).assign(p=[0.01, 0.5])
    getattr(sheet.replace("=a", "'=a"), write)(lab.path / name, index=False)
    assert lab.record(name).status.families[0].rejected == 1
