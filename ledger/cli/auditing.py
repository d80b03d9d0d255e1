"""The editor's commands: `audit`, which spreads many papers over the cores, and `review`."""

import gc
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ledger.cli import printing, terminal
from ledger.cli.app import app
from ledger.cli.options import Json, Letter, Map, Questions, file_option
from ledger.errors import BEST_TO_WORST, Exit, InputError, LedgerError
from ledger.study import audit_paper

_PAPER_SUFFIXES = (".pdf", ".docx", ".xml", ".nxml", ".html", ".htm", ".tex", ".md", ".qmd", ".rmd", ".txt")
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


@app.command()
def review(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="A study, plan or registry's record; papers; answers. Or add them there."),
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="A free one, by default.", show_default=False)
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """See a paper marked up in your browser, and answer its questions there."""
    from ledger import web

    web.serve([file.resolve() for file in files or []], port, terminal.say, open_browser=browser)


def _audit_each(given: list[Path], as_json: bool) -> None:
    papers = [paper for path in given for paper in (_papers_in(path) if path.is_dir() else [path])]
    codes = []
    with terminal.progress("Checking") as advance:
        for line, code in _lines(papers, as_json):
            terminal.say(line)
            codes.append(code)
            advance(len(codes), len(papers))
    raise typer.Exit(max(codes, key=BEST_TO_WORST.index))


def _papers_in(folder: Path) -> list[Path]:
    """At any depth, but for hidden files and the ones that Word keeps beside an open document."""
    inside = (path for path in folder.rglob("*") if path.suffix.lower() in _PAPER_SUFFIXES and path.is_file())
    papers = [
        path for path in inside if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    if not papers:
        raise InputError(f"{folder} holds no paper. These kinds of file are read: {', '.join(_PAPER_SUFFIXES)}.")
    return sorted(papers)


def _lines(papers: list[Path], as_json: bool) -> Iterator[tuple[str, int]]:
    """In order, each with its exit code. Processes are started afresh, since a fork of one with threads can hang."""
    line_of = partial(_line, as_json=as_json)
    workers = min(os.cpu_count() or 1, len(papers) // _WORTH_A_PROCESS)
    if workers < 2:
        gc.enable()
        yield from map(line_of, papers)
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), gc.set_threshold, (100_000,)) as pool:
        yield from pool.map(line_of, papers)


def _line(paper: Path, as_json: bool) -> tuple[str, int]:
    try:
        verdict = audit_paper(paper, listings=as_json)
    except (LedgerError, OSError) as error:
        return printing.verdict_line("paper", paper, InputError(terminal.described(error)), as_json), Exit.UNUSABLE
    return printing.verdict_line("paper", paper, verdict, as_json), verdict.exit_code
