"""The `audit` command, which spreads many papers over the cores."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ledger.cli import printing, terminal
from ledger.cli.app import app
from ledger.cli.options import Json, Letter, Map, Questions, file_option
from ledger.errors import InputError, LedgerError
from ledger.study import audit_paper

if TYPE_CHECKING:
    from ledger.model.verdict import Verdict

_WORTH_A_PROCESS = 6  # papers; starting one takes as long as checking about so many


@app.command()
def audit(
    papers: Annotated[
        list[Path],
        typer.Argument(metavar="PAPER", help="Papers or folders; with --plan, one paper and its supplements."),
    ],
    plan: Annotated[Path | None, file_option(help="A plan.yaml, or a ClinicalTrials.gov or OSF record.")] = None,
    pairs: Map = None,
    output: Letter = None,
    questions: Questions = None,
    as_json: Json = False,
) -> None:
    """Check any paper, with no ledger: its p-values and, with a plan, its outcomes."""
    if plan or (len(papers) == 1 and not papers[0].is_dir()):
        with terminal.working("Checking"):
            verdict = audit_paper(papers, plan, map=pairs, output=output, questions=questions, listings=as_json)
        printing.verdict(verdict, as_json)
        raise typer.Exit(verdict.exit_code)
    if pairs or output or questions:
        raise InputError(
            "--map, --questions and -o each belong to one paper. Audit the papers one at a time to use them."
        )
    _audit_each(papers, as_json)


def _audit_each(given: list[Path], as_json: bool) -> None:
    from ledger.model.verdict import BEST_TO_WORST
    from ledger.study.auditing import papers_in

    papers = [paper for path in given for paper in (papers_in(path) if path.is_dir() else [path])]
    codes = []
    with terminal.progress("Checking") as advance:
        for paper, result in zip(papers, _results(papers, as_json), strict=True):
            printing.verdict_line("paper", paper, result, as_json)
            codes.append(getattr(result, "exit_code", 2))
            advance(len(codes), len(papers))
    raise typer.Exit(max(codes, key=BEST_TO_WORST.index))


def _results(papers: list[Path], listings: bool) -> Iterator["Verdict | Exception"]:
    """In order. A fresh process is started for each core, since a fork of one that has threads can hang."""
    workers = min(os.cpu_count() or 1, len(papers) // _WORTH_A_PROCESS)
    if workers < 2:
        yield from (_result(paper, listings) for paper in papers)
        return
    import gc
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), gc.set_threshold, (100_000,)) as pool:
        yield from pool.map(_result, papers, [listings] * len(papers))


def _result(paper: Path, listings: bool) -> "Verdict | Exception":
    try:
        return audit_paper(paper, listings=listings)
    except (LedgerError, OSError) as error:
        return InputError(terminal.described(error))
