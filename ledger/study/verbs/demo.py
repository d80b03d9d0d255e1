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
from ledger.model.verdict import Verdict, VerdictName
from ledger.procedures import adjust
from ledger.report.document import Block, Document, DocumentParagraph, DocumentTable, Heading
from ledger.report.verdict import verdicts
from ledger.report.writers import markdown, plain_text
from ledger.store import git
from ledger.store.sources import Upload
from ledger.study import Study
from ledger.study.runs import programs

_EXAMPLE_FILES = ("plan.yaml", "analysis.py", "simulate.py", "paper.tex", "README.md")
_SAMPLE_SIZE = 4000  # as the example's plan has it

Say = Callable[[str], None]


def demo(root: Path, say: Say) -> None:
    _copy_example(root)
    study = Study(root)
    with _this_python_on_the_path():
        receipt = _freeze_and_run(study, say)
        _check_honest_reports(study, receipt, say)
        _check_dishonest_reports(study, receipt, say)
    say(f"\nOpen {study.path / 'report.html'} to read the report. Start your own study with `ledger init`.")


def submission() -> list[Upload]:
    """Make what an editor would get: the study's bundle, and a paper that draws some questions."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, _this_python_on_the_path():
        _copy_example(Path(folder))
        study = Study(folder)
        _freeze_and_run(study, say=lambda text: None)
        study.report("report.csv")
        bundle = study.bundle("study.zip").read_bytes()
    paper = (_example_folder() / "submission.md").read_bytes()
    return [Upload("study.zip", bundle), Upload("submission.md", paper)]


def _example_folder() -> Path:
    """The example is inside the package once that is installed, and beside it in a checkout."""
    package = Path(__file__).parents[2]
    installed = package / "example_study"
    return installed if installed.is_dir() else package.parent / "example_study"


def _copy_example(root: Path) -> None:
    """Leave the example ready to freeze, with a command that names this Python."""
    if root.exists() and (root.is_file() or any(root.iterdir())):
        raise InputError(f"{root} is not empty, and was left as it is. Name a new folder: `ledger demo DIR`.")
    root.mkdir(parents=True, exist_ok=True)
    git.own(root, "init", "--quiet")  # its own repository, so that nothing is committed to one around it
    for name in _EXAMPLE_FILES:
        shutil.copyfile(_example_folder() / name, root / name)
    plan = root / "plan.yaml"
    text = plan.read_text(encoding="utf-8")
    plan.write_text(text.replace("command: python ", f"command: {_python_name()} "), encoding="utf-8")


def _python_name() -> str:
    return Path(sys.executable).name


@contextmanager
def _this_python_on_the_path() -> Iterator[None]:
    path = os.environ.get("PATH", "")
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{path}"
    try:
        yield
    finally:
        os.environ["PATH"] = path


def _freeze_and_run(study: Study, say: Say) -> str:
    """Take steps 1 to 3, and return the plan's receipt."""
    say("1. Freeze the plan, before there are any data.\n$ ledger freeze")
    receipt = study.freeze()
    say(f"{receipt}\n\n2. Collect the data. Here they are simulated.\n$ python simulate.py")
    programs.execute(f"{_python_name()} simulate.py", study.path, seed=None)
    say(f"\n3. Run the frozen analysis.\n$ ledger run --n {_SAMPLE_SIZE}")
    for family in study.run(n=_SAMPLE_SIZE).status.families:
        say(f"{family.id}: {family.rejected} of {family.tests} rejected ({family.procedure} at {family.level})")
    return receipt


def _check_honest_reports(study: Study, receipt: str, say: Say) -> None:
    say(
        "\n4. Write the report, and check it as an editor would.\n"
        "$ ledger report -o report.html -o report.csv\n"
        "$ ledger verify --receipt HASH"
    )
    study.report(["report.html", "report.csv"])
    _show(study.verify(receipts=receipt), "verified", say)

    say("\n5. Write the numbers and tables of a short paper, and check it.\n$ ledger report --values")
    say("$ ledger report --tables economics -o tables.tex\n$ ledger verify --report paper.tex")
    study.report(values=True)
    study.report("tables.tex", tables="economics")
    _show(study.verify("paper.tex", receipts=receipt), "verified", say)


def _check_dishonest_reports(study: Study, receipt: str, say: Say) -> None:
    honest = pl.read_csv(study.path / "report.csv").select("id", "family", "p", "decision")
    primary = honest.filter(family="primary")
    secondary = honest.filter(family="secondary")

    say("\n6. A paper that shows only the smallest p-value of the twenty.\n$ ledger verify --report cherry-picked.csv")
    best_alone = secondary.sort("p").head(1)
    pl.concat([primary, best_alone]).write_csv(study.path / "cherry-picked.csv")
    _show(study.verify("cherry-picked.csv", receipts=receipt), "refused", say)

    say("\n7. A paper that quietly raises q from 0.05 to 0.10.\n$ ledger verify --report q-changed.csv")
    rejected = adjust(secondary["p"], "bh", 0.10).rejected
    decisions = ["rejected" if is_rejected else "not rejected" for is_rejected in rejected]
    looser = secondary.with_columns(decision=pl.Series(decisions))
    pl.concat([primary, looser]).write_csv(study.path / "q-changed.csv")
    _show(study.verify("q-changed.csv", receipts=receipt), "refused", say)

    say("\n8. A paper with honest tables, under an abstract with spin.\n$ ledger verify --report spin.md")
    (study.path / "spin.md").write_text(_paper_with_spin(pl.concat([primary, secondary])), encoding="utf-8")
    _show(study.verify("spin.md", receipts=receipt), "refused", say)


def _show(verdict: Verdict, expected: VerdictName, say: Say) -> None:
    say(plain_text.text([verdicts.banner(verdict), *verdicts.findings(verdict.findings)]))
    if verdict.verdict != expected:
        raise LedgerError(f"The demo expected this to be {expected}. Please report that as a fault.")


def _paper_with_spin(honest: pl.DataFrame) -> str:
    """Write a paper whose abstract claims the best of the tests that were not rejected."""
    best_id, best_p = honest.filter(decision="not rejected").sort("p").select("id", "p").row(0)
    metric, week = best_id.replace("_", " ").split("/")
    abstract = (
        "The one-page checkout raised conversion, "
        f"and significantly changed {metric} in week {week} (p = {best_p:.3f})."
    )
    rows = [[id_, f"{p:.3g}", decision] for id_, p, decision in honest.select("id", "p", "decision").rows()]
    results = DocumentTable(["Id", "p", "Decision"], rows, "All registered tests")
    blocks: list[Block] = [Heading("Abstract"), DocumentParagraph(abstract), Heading("Results"), results]
    return markdown.text(Document("A one-page checkout", blocks=blocks))
