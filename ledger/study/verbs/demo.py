"""`demo`: the example study through its whole life, and three reports of it that are refused."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from ledger.errors import InputError, LedgerError
from ledger.procedures import adjust
from ledger.report.document import Block, Document, DocumentParagraph, DocumentTable, Heading
from ledger.report.verdict import verdicts
from ledger.report.writers import markdown, plain_text
from ledger.store import git
from ledger.store.sources import Upload
from ledger.study import Study
from ledger.study.runs import programs

_FILES = ("plan.yaml", "analysis.py", "simulate.py", "paper.tex", "README.md")


def _example() -> Path:
    """Inside the package once installed; beside it in a checkout."""
    package = Path(__file__).parents[2]
    return next(folder for parent in (package, package.parent) if (folder := parent / "example_study").is_dir())


def demo(root: Path, say: Callable[[str], None]) -> None:
    with _copied(root) as python:
        _live(Study(root), python, say)


def submission() -> list[Upload]:
    """What an editor would get: the study's bundle, and a paper that draws some questions."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, _copied(Path(scratch)) as python:
        study = Study(scratch)
        study.freeze()
        programs.execute(f"{python} simulate.py", study.path, None)
        study.run(n=4000)
        study.report("report.csv")
        bundle = study.bundle("study.zip").read_bytes()
    return [Upload("study.zip", bundle), Upload("submission.md", (_example() / "submission.md").read_bytes())]


@contextmanager
def _copied(root: Path) -> Iterator[str]:
    """The example, ready to freeze. It gives the name by which this Python is on the PATH meanwhile."""
    if root.exists() and (root.is_file() or any(root.iterdir())):
        raise InputError(f"{root} is not empty, and was left as it is. Name a new folder: `ledger demo DIR`.")
    root.mkdir(parents=True, exist_ok=True)
    git.own(root, "init", "--quiet")  # its own repository, so that nothing is committed to one around it
    for name in _FILES:
        shutil.copyfile(_example() / name, root / name)
    python = Path(sys.executable)
    plan = root / "plan.yaml"
    plan.write_text(
        plan.read_text(encoding="utf-8").replace("command: python ", f"command: {python.name} "),
        encoding="utf-8",
    )
    path = os.environ.get("PATH", "")
    os.environ["PATH"] = f"{python.parent}{os.pathsep}{path}"
    try:
        yield python.name
    finally:
        os.environ["PATH"] = path


def _live(study: Study, python: str, say: Callable[[str], None]) -> None:
    def verify(expected: str, *reports: str) -> None:
        verdict = study.verify(reports, receipts=receipt)
        say(plain_text.text([verdicts.banner(verdict), *verdicts.findings(verdict.findings)]))
        if verdict.verdict != expected:
            raise LedgerError(f"The demo expected this to be {expected}. Please report that as a fault.")

    say("1. Freeze the plan, before there are any data.\n$ ledger freeze")
    receipt = study.freeze()
    say(f"{receipt}\n\n2. Collect the data. Here they are simulated.\n$ python simulate.py")
    programs.execute(f"{python} simulate.py", study.path, None)
    say("\n3. Run the frozen analysis.\n$ ledger run --n 4000")
    for family in study.run(n=4000).status.families:
        say(f"{family.id}: {family.rejected} of {family.tests} rejected ({family.procedure} at {family.level})")
    say(
        "\n4. Write the report, and check it as an editor would.\n$ ledger report -o report.html -o report.csv\n$ "
        "ledger verify --receipt HASH"
    )
    study.report(["report.html", "report.csv"])
    verify("verified")
    say("\n5. Write the numbers and tables of a short paper, and check it.\n$ ledger report --values")
    say("$ ledger report --tables economics -o tables.tex\n$ ledger verify --report paper.tex")
    study.report(values=True)
    study.report("tables.tex", tables="economics")
    verify("verified", "paper.tex")

    honest = pl.read_csv(study.path / "report.csv").select("id", "family", "p", "decision").drop_nulls("family")
    primary, secondary = (honest.filter(family=name) for name in ("primary", "secondary"))
    say("\n6. A paper that shows only the smallest p-value of the twenty.\n$ ledger verify --report cherry-picked.csv")
    pl.concat([primary, secondary.sort("p").head(1)]).write_csv(study.path / "cherry-picked.csv")
    verify("refused", "cherry-picked.csv")
    say("\n7. A paper that quietly raises q from 0.05 to 0.10.\n$ ledger verify --report q-changed.csv")
    looser = ["rejected" if each else "not rejected" for each in adjust(secondary["p"], "bh", 0.10).rejected]
    pl.concat([primary, secondary.with_columns(decision=pl.Series(looser))]).write_csv(study.path / "q-changed.csv")
    verify("refused", "q-changed.csv")
    say("\n8. A paper with honest tables, under an abstract with spin.\n$ ledger verify --report spin.md")
    (study.path / "spin.md").write_text(_with_spin(pl.concat([primary, secondary])), encoding="utf-8")
    verify("refused", "spin.md")
    say(f"\nOpen {study.path / 'report.html'} to read the report. Start your own study with `ledger init`.")


def _with_spin(honest: pl.DataFrame) -> str:
    """Its abstract claims the best of the tests that were not rejected."""
    id_, p = honest.filter(decision="not rejected").sort("p").select("id", "p").row(0)
    metric, week = id_.replace("_", " ").split("/")
    abstract = (
        f"The one-page checkout raised conversion, and significantly changed {metric} in week {week} (p = {p:.3f})."
    )
    rows = [[id_, f"{p:.3g}", decision] for id_, p, decision in honest.select("id", "p", "decision").rows()]
    results = DocumentTable(["Id", "p", "Decision"], rows, "All registered tests")
    blocks: list[Block] = [Heading("Abstract"), DocumentParagraph(abstract), Heading("Results"), results]
    return markdown.text(Document("A one-page checkout", blocks=blocks))
