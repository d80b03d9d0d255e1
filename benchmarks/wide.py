"""Every procedure, command and format, at a usual size and at ten times that, in seconds.

python benchmarks/wide.py [procedures] [simulation] [commands] [formats] [manuscripts] [streams]
"""

import gzip
import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import error_rates
import measure
import numpy as np
import papers
import polars as pl
from measure import LEDGER, call, process

from ledger import Study, adjust, audit_paper
from ledger.procedures import REGISTRY
from ledger.report.study import sheets

Timings = Iterator[tuple[str, int, float]]  # what, its size, seconds
# Tukey's families are all the pairs of some groups: 21 of 7, and 210 of 21.
SHORT_FAMILIES = {"dunnett": 5, "dunnett-stepdown": 5, "tukey": 21, "romano-wolf": 100, "westfall-young": 100}


def procedures(scratch: Path, scale: int) -> Timings:
    adjust(measure.p_values(1000), "hommel").adjusted.sum()  # so that importing SciPy is not timed
    for name, procedure in REGISTRY.items():
        if procedure.evidence in ("estimate", "external"):  # nothing is computed
            continue
        usual = 100 if procedure.weights == "shares" else 10_000 if procedure.shape == "online" else 100_000
        m = scale * SHORT_FAMILIES.get(name, usual)
        p, rng = measure.p_values(m, seed=scale), np.random.default_rng(scale)
        e, z = 0.5 / np.sqrt(p), rng.normal(3.0 * (p < 0.01))
        values = {"p": p, "e": e, "bf10": e, "w": z, "statistic": z}[procedure.evidence]
        more = other_arguments(name, m, rng)
        yield f"`{name}`", len(values), call(lambda: adjust(values, name, **more).adjusted).seconds  # noqa: B023


def other_arguments(name: str, m: int, rng: np.random.Generator) -> dict[str, object]:
    match name:
        case "graph":
            return {"transitions": (1 - np.eye(m)) / (m - 1)}
        case "ihw":
            return {"covariate": rng.random(m)}
        case "tree-bh":
            return {"ids": pl.Series([f"{n // 500}/{n // 10}/{n}" for n in range(m)])}
        case "dunnett" | "dunnett-stepdown":
            return {"df": 200, "n": rng.integers(20, 40, m), "n_control": 50}
        case "tukey":
            return {"df": 200, "groups": math.ceil(math.sqrt(2 * m))}
        case "romano-wolf":
            return {"draws": rng.standard_normal((10_000, m))}
        case "westfall-young":
            return {"draws": rng.random((10_000, m))}
        case "bayes-factor":
            return {"for": 6, "against": 1 / 6}
    return {}


def simulation(scratch: Path, scale: int) -> Timings:
    for name in ("holm", "bh", "hommel", "graph", "lord", "holm, three looks", "e-bh, anytime"):
        plan = error_rates.scenarios()[name].plain()
        study = measure.draft(scratch / name, measure.results(1), **plan)
        effects = dict.fromkeys(error_rates.IDS[:6], 3.0)
        yield (
            f"`simulate`, 20 hypotheses, {name}",
            scale * 10_000,
            call(partial(study.simulate, effects, replications=scale * 10_000, compare=False)).seconds,
        )
    command = [*LEDGER, "simulate", "--effect", "2", "--replications", str(scale * 10_000)]
    yield "`ledger simulate`, holm and its alternatives", scale * 10_000, process(command, scratch / "holm").seconds


def commands(scratch: Path, scale: int) -> Timings:
    table = measure.results(scale * 20_000, seed=scale)
    analysis = {"command": "cp results.csv out.csv", "data": ["results.csv"], "results": "out.csv"}
    steps: dict[str, Callable[[Study], object]] = {
        "check": Study.check,
        "freeze": Study.freeze,
        "run": Study.run,
        "run --clean": lambda study: study.run(clean=True),
        "record results.csv": lambda study: study.record("results.csv"),
        "note Done": lambda study: study.note("Done"),
        "status": Study.status,
        "log": Study.log,
        f"subset {table['id'][0]}": lambda study: study.subset(table["id"][0]),
        "report": Study.report,
        "report --tables apa": lambda study: study.report(tables="apa"),
        "report --values": lambda study: study.report(values=True),
        "verify": Study.verify,
        "verify -o verdict.html": lambda study: study.verify(output="verdict.html"),
        "bundle -o study.zip": lambda study: study.bundle("study.zip"),
        "verify study.zip": lambda study: Study(study.path / "study.zip").verify(),
        "replay": lambda study: study.replay(lambda text: None),
    }
    by_cli, by_api = (
        measure.draft(scratch / way, table, analysis=analysis, prior_data="unseen") for way in ("cli", "api")
    )
    for line, method in steps.items():
        verb = line if " -" in line or line.endswith("zip") else line.split()[0]
        yield f"`ledger {verb}`", len(table), process([*LEDGER, *line.split()], by_cli.path).seconds
        yield f"`{verb}`, in Python", len(table), call(partial(method, by_api)).seconds


def formats(scratch: Path, scale: int) -> Timings:
    table = measure.results(scale * 20_000, seed=scale)
    study = measure.draft(scratch / "long", table)

    def workbook(path: Path) -> None:
        with path.open("wb") as file:
            sheets.write(table, "xlsx", file)

    writers: dict[str, Callable[[Path], object]] = {
        "plain.csv": table.write_csv,
        "decimal-commas.csv": partial(table.write_csv, separator=";", decimal_comma=True),
        "starred.csv": table.select("id", p=pl.format("p = {}*", "p")).write_csv,
        "aligned.txt": lambda path: path.write_text(table.write_csv().replace(",", "   ")),
        "utf-16.txt": lambda path: path.write_text(table.write_csv(separator="\t"), "utf-16"),
        "packed.csv.gz": lambda path: path.write_bytes(gzip.compress(table.write_csv().encode(), 1)),
        "table.parquet": table.write_parquet,
        "rows.json": table.write_json,
        "book.xlsx": workbook,
    }
    for name, write in writers.items():
        write(study.path / name)
        yield f"read `{name}`", len(table), call(partial(study.check, name)).seconds
    study = measure.draft(scratch / "short", table.head(scale * 20))
    study.freeze()
    study.record("results.csv")
    for suffix in ("csv", "xlsx", "md", "tex", "html", "docx", "pdf"):
        yield (
            f"`ledger report`, {suffix}",
            scale * 20,
            process([*LEDGER, "report", "-o", f"a.{suffix}"], study.path).seconds,
        )
        if suffix != "pdf":
            yield (
                f"`ledger verify`, {suffix}",
                scale * 20,
                process([*LEDGER, "verify", "--report", f"a.{suffix}"], study.path).seconds,
            )


def manuscripts(scratch: Path, scale: int) -> Timings:
    scratch.mkdir()
    for path in papers.write_each_format(scratch, scale):
        words = scale * 7_500
        yield f"`ledger audit`, {path.suffix}", words, process([*LEDGER, "audit", path], scratch).seconds
        yield f"`audit_paper`, {path.suffix}", words, call(partial(audit_paper, path)).seconds
        marking = [*LEDGER, "audit", path, "-o", "marked.html"]
        yield f"`ledger audit -o marked.html`, {path.suffix}", words, process(marking, scratch).seconds


def streams(scratch: Path, scale: int) -> Timings:
    """The shapes that are not one flat family, through the whole product."""
    online, leaves = measure.results(scale * 10_000), measure.results(scale * 100_000)
    paths = leaves.with_row_index().select(
        id=pl.format("{}/{}/{}", pl.col("index") // 500, pl.col("index") // 10, "index"), p="p"
    )
    for procedure, table in (("saffron", online), ("tree-bh", paths)):
        study = measure.draft(scratch / procedure, table, {"procedure": procedure})
        study.freeze()
        for line in ("record results.csv", "report", "verify", *["enroll next"] * (procedure == "saffron")):
            yield (
                f"`ledger {line.split()[0]}`, {procedure}",
                len(table),
                process([*LEDGER, *line.split()], study.path).seconds,
            )


if __name__ == "__main__":
    parts = {each.__name__: each for each in (procedures, simulation, commands, formats, manuscripts, streams)}
    print(f"{measure.machine()}\n\n| Work | Size | Seconds | At ten times the size |\n|---|--:|--:|--:|")
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            usual, tenfold = (list(parts[part](Path(folder, str(scale)), scale)) for scale in (1, 10))
        for (what, size, seconds), (*_, longer) in zip(usual, tenfold, strict=True):
            print(f"| {what} | {size:,} | {seconds:.2g} | {longer:.2g} |", flush=True)
