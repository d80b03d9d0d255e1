"""Inputs that cannot be read or decided a column at a time, in CPU seconds of this process.

python benchmarks/awkward.py [workbook] [html_tables] [latex_rows] [decorated_cells] [cyclic_graph] [many_looks]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import measure
import openpyxl
import polars as pl

from ledger import Study

Work = Callable[[], object]


def recorded(folder: Path, table: pl.DataFrame) -> Study:
    study = measure.draft(folder, table)
    study.freeze()
    study.record("results.csv")
    return study


def printed_rows(study: Study) -> list[tuple[str, str, str, str]]:
    """The id, p-value, adjusted p-value and decision of each test, as a paper would print them."""
    report = pl.read_csv(study.report("report.csv")[0]).select("id", "p", "adjusted", "decision")
    return [(id_, f"{p:.3g}", f"{adjusted:.3g}", decision) for id_, p, adjusted, decision in report.iter_rows()]


def verifying(study: Study, name: str, text: str) -> Work:
    (study.path / name).write_text(text, encoding="utf-8")

    def verify() -> None:
        verdict = study.verify(name, listings=False)
        assert verdict.verdict == "verified", verdict.codes

    return verify


def workbook(folder: Path) -> Work:
    """`record` of a workbook of 200,000 rows and four columns"""
    table = measure.results(200_000).with_columns(estimate=pl.col("p").sqrt() - 0.5, n=400)
    study = measure.draft(folder, table)
    study.freeze()
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [table.columns, *table.iter_rows()]:
        sheet.append(row)
    book.save(folder / "results.xlsx")
    return partial(study.record, "results.xlsx")


def html_tables(folder: Path) -> Work:
    """`verify` of a web page with 2,000 tables of ten rows"""
    study = recorded(folder, measure.results(20_000))
    rows = ["<tr><td>" + "<td>".join(row) for row in printed_rows(study)]
    tables = []
    for number, start in enumerate(range(0, len(rows), 10), 1):
        caption = f"<caption>Table {number}. Variants in region {number}</caption>"
        header = "<tr><th>Variant<th>p<th>Adjusted p<th>Decision"
        tables.append(f"<table>{caption}{header}{''.join(rows[start : start + 10])}</table>")
    return verifying(study, "paper.html", "<h1>Results</h1>" + "\n".join(tables))


def latex_rows(folder: Path) -> Work:
    """`verify` of a LaTeX table of 20,000 rows"""
    study = recorded(folder, measure.results(20_000))
    lines = [r"\begin{longtable}{lrrl}", r"Variant & $p$ & Adjusted $p$ & Decision \\ \hline"]
    for id_, p, adjusted, decision in printed_rows(study):
        escaped = id_.replace("_", r"\_")
        lines.append(rf"{escaped} & ${p}$ & {adjusted} & {decision} \\")
    return verifying(study, "paper.tex", "\n".join([*lines, r"\end{longtable}"]))


def decorated_cells(folder: Path) -> Work:
    """`record` of 200,000 cells such as `p = .0312*`"""
    table = measure.results(200_000)
    study = measure.draft(folder, table)
    study.freeze()
    table.select("id", p=pl.format("p = {}*", "p")).write_csv(folder / "starred.csv")
    return partial(study.record, "starred.csv")


def cyclic_graph(folder: Path) -> Work:
    """`simulate`, 10,000 times, of a graph of 100 hypotheses that all have effects and pass to both neighbours"""
    ids = [f"h{index}" for index in range(100)]
    hypotheses = [
        {"id": id_, "passes": {ids[index - 1]: 0.5, ids[(index + 1) % 100]: 0.5}} for index, id_ in enumerate(ids)
    ]
    study = measure.draft(folder, measure.results(1), {"procedure": "graph", "hypotheses": hypotheses})
    return partial(study.simulate, dict.fromkeys(ids, 3.0), replications=10_000, compare=False)


def many_looks(folder: Path) -> Work:
    """`check` of three hypotheses with 100 looks"""
    stopping = {"rule": "group-sequential", "looks": list(range(20, 2001, 20)), "spending": "obrien-fleming"}
    family = {"procedure": "holm", "hypotheses": ["a", "b", "c"]}
    study = measure.draft(folder, measure.results(1), family, stopping=stopping)
    return lambda: str(study.check())


if __name__ == "__main__":
    cases = (workbook, html_tables, latex_rows, decorated_cells, cyclic_graph, many_looks)
    print(f"{measure.machine()}\n\n| Work | CPU seconds |\n|---|--:|")
    for case in cases:
        if sys.argv[1:] and case.__name__ not in sys.argv[1:]:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            work = case(Path(scratch, "study"))
            start = time.process_time()
            work()
            print(f"| {case.__doc__} | {time.process_time() - start:.2g} |", flush=True)
