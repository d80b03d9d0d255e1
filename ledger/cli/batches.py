"""Checking many studies or papers in one command, with a line for each. The exit code is the worst of theirs."""

import gc
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ledger.cli import printing, terminal
from ledger.errors import BEST_TO_WORST, Exit, InputError, LedgerError
from ledger.study import Study, audit_paper

_PAPER_SUFFIXES = (".pdf", ".docx", ".xml", ".nxml", ".html", ".htm", ".tex", ".md", ".qmd", ".rmd", ".txt")
_HIDDEN = (".", "~$")  # the second is what Word keeps beside an open document
_PAPERS_WORTH_A_PROCESS = 6  # starting one takes as long as checking about so many
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000  # in a worker


def verify_each(studies: list[Path], roots: list[Path] | None, signers: Path | None, as_json: bool) -> int:
    exit_codes = []
    for path in studies:
        try:
            verdict = Study(path).verify(tsa_roots=roots, signers=signers, listings=as_json)
        except (LedgerError, OSError) as error:
            terminal.say(printing.error_line("study", path, terminal.message(error), as_json))
            exit_codes.append(terminal.exit_code(error))
        else:
            terminal.say(printing.verdict_line("study", path, verdict, as_json))
            exit_codes.append(verdict.exit_code)
    return max(exit_codes, key=BEST_TO_WORST.index)


def audit_each(papers_and_folders: list[Path], as_json: bool) -> int:
    papers = []
    for path in papers_and_folders:
        if path.is_dir():
            papers += _papers_in(path)
        else:
            papers.append(path)
    exit_codes = []
    with terminal.progress("Checking") as advance:
        for line, exit_code in _audit_in_order(papers, as_json):
            terminal.say(line)
            exit_codes.append(exit_code)
            advance(len(exit_codes), len(papers))
    return max(exit_codes, key=BEST_TO_WORST.index)


def _papers_in(folder: Path) -> list[Path]:
    papers = []
    for path in folder.rglob("*"):
        is_hidden = any(part.startswith(_HIDDEN) for part in path.relative_to(folder).parts)
        if path.suffix.lower() in _PAPER_SUFFIXES and path.is_file() and not is_hidden:
            papers.append(path)
    if not papers:
        raise InputError(f"{folder} holds no paper. These kinds of file are read: {', '.join(_PAPER_SUFFIXES)}.")
    return sorted(papers)


def _audit_in_order(papers: list[Path], as_json: bool) -> Iterator[tuple[str, int]]:
    """Give each paper's line and exit code. Enough papers are spread over the cores."""
    audit = partial(_audit, as_json=as_json)
    workers = min(os.cpu_count() or 1, len(papers) // _PAPERS_WORTH_A_PROCESS)
    if workers < 2:
        gc.enable()
        yield from map(audit, papers)
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("spawn")  # a fork of a process with threads can hang
    with ProcessPoolExecutor(
        workers, context, initializer=gc.set_threshold, initargs=(_ALLOCATIONS_BETWEEN_COLLECTIONS,)
    ) as pool:
        yield from pool.map(audit, papers)


def _audit(paper: Path, as_json: bool) -> tuple[str, int]:
    try:
        verdict = audit_paper(paper, listings=as_json)
    except (LedgerError, OSError) as error:
        return printing.error_line("paper", paper, terminal.message(error), as_json), Exit.UNUSABLE
    return printing.verdict_line("paper", paper, verdict, as_json), verdict.exit_code
