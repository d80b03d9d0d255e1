"""Each speed target, as a ratio to the script that a user would otherwise write, measured side by side.

python benchmarks/targets.py [small] [papers] [large] [vectors] [designs] [hashing] [records]
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import measure
import numpy as np
import papers
import polars as pl
from measure import LEDGER, Cost, call, process, side_by_side
from scipy import stats
from scipy.stats import false_discovery_control
from statsmodels.stats.multitest import multipletests

from ledger import adjust
from ledger.model import records
from ledger.model.hashes import sha256
from ledger.store import record_files

LARGE = 10_000_000
SCRIPT = """\
import pandas as pd
from statsmodels.stats.multitest import multipletests
table = pd.read_csv("results.csv")
print(multipletests(table["p"], alpha=0.05, method="fdr_bh")[0].sum())
"""
STATCHECK = 'invisible(statcheck::checkHTMLdir("{}", OneTailedTxt = TRUE, messages = FALSE))'
METHODS = {"bh": "fdr_bh", "by": "fdr_by", "holm": "holm", "hochberg": "simes-hochberg"}


def row(work: str, ours: float, theirs: float, most: float | None = None, unit: str = "s") -> None:
    target = "" if most is None else f"{most:.2g}"
    verdict = "" if most is None else "met" if ours <= most * theirs else "**missed**"
    print(
        f"| {work} | {ours:.3g} {unit} | {theirs:.3g} {unit} | {ours / theirs:.2g} | {target} | {verdict} |", flush=True
    )


def script(folder: Path) -> Callable[[], Cost]:
    return partial(process, [sys.executable, "-c", SCRIPT], folder)


def ledger(folder: Path, *arguments: str) -> Callable[[], Cost]:
    return partial(process, [*LEDGER, *arguments], folder)


def small(scratch: Path) -> None:
    study = measure.draft(scratch, measure.results(20))
    study.freeze()
    study.record("results.csv")
    study.report(["report.html", "paper.csv", "paper.md"])
    work = {
        "`verify`, 20 tests, HTML report": (["verify"], 0.5),
        "`verify`, 20 tests, CSV report": (["verify", "--report", "paper.csv"], 0.5),
        "`verify`, 20 tests, Markdown report": (["verify", "--report", "paper.md"], 0.5),
        "`--help`": (["--help"], 0.2),
    }
    baseline, *costs = side_by_side(script(scratch), *(ledger(scratch, *each) for each, _ in work.values()), rounds=11)
    for (name, (_, most)), cost in zip(work.items(), costs, strict=True):
        row(name, cost.seconds, baseline.seconds, most)


def has_statcheck() -> bool:
    loading = ["Rscript", "-e", "library(statcheck)"]
    return bool(shutil.which("Rscript")) and subprocess.run(loading, capture_output=True).returncode == 0


def audits(scratch: Path) -> None:
    measure.draft(scratch, measure.results(20))
    papers.write(scratch, many=50)
    work = {
        "`audit`, one XML paper": ("paper.xml", 0.6),
        "`audit`, one Word paper": ("paper.docx", 0.6),
        "`audit`, a PDF of 15 pages": ("paper.pdf", 0.8),
        "`audit`, 50 XML papers": ("many", 3),
    }
    baseline, *costs = side_by_side(
        script(scratch), *(ledger(scratch, "audit", name) for name, _ in work.values()), rounds=7
    )
    for (name, (_, most)), cost in zip(work.items(), costs, strict=True):
        row(name, cost.seconds, baseline.seconds, most)
    if not has_statcheck():
        return
    for name, folder in (("one paper", "one"), ("50 papers", "pages")):
        statcheck = partial(process, ["Rscript", "-e", STATCHECK.format(folder)], scratch)
        ours, theirs = side_by_side(ledger(scratch, "audit", folder), statcheck, rounds=3)
        row(f"`audit`, {name} as HTML, against statcheck", ours.seconds, theirs.seconds)


def large(scratch: Path) -> None:
    table = measure.results(LARGE)
    study = measure.draft(scratch / "frozen", table)
    study.freeze()
    table.sample(fraction=1, shuffle=True, seed=1).write_csv(study.path / "shuffled.csv")

    def record(name: str) -> Cost:
        shutil.rmtree(scratch / name, ignore_errors=True)
        shutil.copytree(study.path, scratch / name, ignore=shutil.ignore_patterns("*.csv"))
        return process([*LEDGER, "record", study.path / f"{name}.csv"], scratch / name)

    baseline, ordered, shuffled = side_by_side(
        script(study.path), partial(record, "results"), partial(record, "shuffled"), rounds=3
    )
    row("`record`, ten million, in order", ordered.seconds, baseline.seconds, 2)
    row("`record`, ten million, shuffled", shuffled.seconds, baseline.seconds, 3)
    recorded = scratch / "results"
    process([*LEDGER, "report", "-o", "full.csv"], recorded)
    pl.scan_csv(recorded / "full.csv").select("id", "p", "adjusted", "decision").sink_csv(recorded / "plain.csv")
    baseline, alone, after_shuffle, plain, reported = side_by_side(
        script(study.path),
        ledger(recorded, "verify"),
        ledger(scratch / "shuffled", "verify"),
        ledger(recorded, "verify", "--report", "plain.csv"),
        ledger(recorded, "verify", "--report", "full.csv"),
    )
    row("`verify`, ten million", alone.seconds, baseline.seconds, 0.5)
    row("the same, peak memory", alone.mib, baseline.mib, 1, "MiB")
    row("the same, recorded shuffled", after_shuffle.seconds, baseline.seconds, 0.5)
    row("`verify`, ten million, CSV report of four columns", plain.seconds, baseline.seconds, 1.5)
    row("the same, with the eight columns of `ledger report`", reported.seconds, baseline.seconds, 1.5)


def vectors(scratch: Path) -> None:
    p = measure.p_values(LARGE)
    for name, method in METHODS.items():
        rivals = [partial(multipletests, p, method=method)]
        rivals += [partial(false_discovery_control, p, method=name)] * (name in ("bh", "by"))
        ours = [lambda name=name: adjust(p, name).adjusted, lambda name=name: adjust(p, name).rejected]
        adjusted, rejected, *theirs = side_by_side(*(partial(call, each) for each in [*ours, *rivals]))
        fastest = min(each.seconds for each in theirs)
        expected = multipletests(p, method=method)
        assert np.array_equal(ours[1](), expected[0]) and np.allclose(ours[0](), expected[1], rtol=1e-12, atol=0)
        row(f"`adjust(p, '{name}').adjusted`, ten million", adjusted.seconds, fastest, 1 / 2.5)
        row(f"`adjust(p, '{name}').rejected`, ten million", rejected.seconds, fastest, 1 / 20)
    p = p[:1_000_000].copy()
    contenders = [lambda: adjust(p, "hommel").adjusted, partial(multipletests, p, method="fdr_bh")]
    hommel, bh = side_by_side(*(partial(call, each) for each in contenders), rounds=11)
    row("`hommel`, one million, against plain BH", hommel.seconds, bh.seconds, 2)


def designs(scratch: Path) -> None:
    rng = np.random.default_rng(0)
    control, *arms = (rng.normal(0.1 * arm, 1, 20 + 3 * arm) for arm in range(10))

    def dunnett() -> np.ndarray:
        sizes, groups = np.array([len(arm) for arm in arms]), [control, *arms]
        df = sum(len(group) - 1 for group in groups)
        variance = sum(((group - group.mean()) ** 2).sum() for group in groups) / df
        t = np.array([arm.mean() - control.mean() for arm in arms]) / np.sqrt(variance * (1 / sizes + 1 / len(control)))
        return adjust(t, "dunnett", df=df, n=sizes, n_control=len(control)).adjusted

    by_scipy = partial(stats.dunnett, *arms, control=control)
    assert np.array_equal(dunnett(), dunnett()) and np.allclose(dunnett(), by_scipy().pvalue, atol=2e-3)
    ours, theirs = side_by_side(partial(call, dunnett), partial(call, by_scipy), rounds=11)
    row("`dunnett`, ten unequal arms, against SciPy's", ours.seconds, theirs.seconds, 1 / 5)

    table = pl.DataFrame({"id": [f"y{index}" for index in range(1000)], "t": 2 * rng.standard_normal(1000)})
    family = {"procedure": "romano-wolf", "options": {"resamples": 10_000}}
    study, draws = measure.draft(scratch, table, family), rng.standard_normal((10_000, 1000))
    pl.DataFrame(draws, table["id"].to_list()).write_csv(scratch / "draws.csv")
    study.freeze()
    recording = call(partial(study.record, "results.csv", draws="draws.csv"))
    contenders = [lambda: adjust(table["t"], "romano-wolf", draws=draws).adjusted, study.verify]
    reading = partial(pl.read_csv, scratch / "draws.csv")
    adjusting, verifying, baseline = side_by_side(*(partial(call, each) for each in [*contenders, reading]))
    row("`romano-wolf`, 1,000 tests and 10,000 draws, against reading them", adjusting.seconds, baseline.seconds, 2)
    row("the same, `verify` in Python", verifying.seconds, baseline.seconds, 2)
    row("the same, `record` in Python, once", recording.seconds, baseline.seconds)


def hashing(scratch: Path) -> None:
    """`run` of a command that does next to nothing, so that the time is the ledger's."""
    rng = np.random.default_rng(0)
    analysis = {"command": "cp results.csv out.csv", "data": ["data"], "results": "out.csv"}
    one, many = (measure.draft(scratch / name, measure.results(20), analysis=analysis) for name in ("one", "many"))
    one.freeze()
    many.freeze()
    with (one.path / "data").open("wb") as file:
        block = rng.bytes(10**8)
        file.writelines([block] * 50)
    for number in range(100_000):
        (folder := many.path / "data" / str(number // 1000)).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.csv").write_bytes(rng.bytes(2_000))
    by_openssl = ["sh", "-c", "find data -type f -exec openssl dgst -sha256 {} +"]
    for study, what, target in ((one, "one data file of 5 GB", 1.3), (many, "100,000 data files of 2 kB", 3)):
        contenders = (partial(process, command, study.path) for command in ([*LEDGER, "run"], by_openssl))
        ours, theirs = side_by_side(*contenders, rounds=3)
        row(f"`run`, {what}, against OpenSSL's hashing", ours.seconds, theirs.seconds, target)


def long_ledger(folder: Path, count: int) -> None:
    """Notes after a result, each in a commit of its own, as `ledger note` leaves them."""
    study = measure.draft(folder, measure.results(20))
    plan = study.freeze()
    head = study.record("results.csv").hash
    git = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    branch = git(["git", "symbolic-ref", "HEAD"]).stdout.strip()
    stream = []
    for number in range(3, count + 1):
        data = record_files.encode(
            records.Note(time="2030-01-01T00:00:00Z", parents=[head], plan=plan, text=f"Day {number}")
        )
        head = sha256(data)
        stream += [
            b"commit %s\ncommitter a <a@example.invalid> %d +0000\ndata 4\nnote\n" % (branch, 1_900_000_000 + number)
        ]
        stream += [b"from %s^0\n" % branch] * (number == 3)
        stream += [
            b"M 100644 inline records/%04d-note-%s.yaml\ndata %d\n%s\n" % (number, head[:8].encode(), len(data), data)
        ]
    git(["git", "fast-import", "--quiet"], input=b"".join(stream))
    git(["git", "reset", "--quiet", "--hard"])
    git(["git", "gc", "--quiet"])  # as git does of its own accord, every few thousand commits


def many_records(scratch: Path) -> None:
    long_ledger(scratch, 10_000)
    baseline, verify, append = side_by_side(script(scratch), ledger(scratch, "verify"), ledger(scratch, "note", "More"))
    row("`verify`, 10,000 records in 10,000 commits", verify.seconds, baseline.seconds, 1.5)
    row("one more append", append.seconds, baseline.seconds, 1.5)


if __name__ == "__main__":
    parts = {
        "small": small,
        "papers": audits,
        "large": large,
        "vectors": vectors,
        "designs": designs,
        "hashing": hashing,
        "records": many_records,
    }
    print(f"{measure.machine()}\n\n| Work | Ours | Baseline | Ratio | Target | |\n|---|--:|--:|--:|--:|---|")
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder) / "study")
