"""The commands of whoever checks a study or a paper. Each is one function, whose docstring is its help."""

from pathlib import Path
from typing import Annotated

import typer

from ledger.cli import batches, printing, terminal
from ledger.cli.app import app, current_study
from ledger.cli.options import JsonOption, LetterOption, MapOption, QuestionsOption, file_option
from ledger.errors import Exit, InputError
from ledger.study import Study, audit_paper


@app.command()
def verify(
    studies: Annotated[
        list[Path] | None,
        typer.Argument(metavar="STUDY", help="Folders or bundles; this one by default."),
    ] = None,
    reports: Annotated[
        list[Path] | None,
        file_option("--report", help="A report to check; every report.* by default. Repeat for more."),
    ] = None,
    receipts: Annotated[
        list[str] | None, typer.Option("--receipt", metavar="HASH", help="A hash that the ledger must hold.")
    ] = None,
    map_file: MapOption = None,
    roots: Annotated[
        list[Path] | None, file_option("--tsa-root", help="A timestamp authority's root; certifi's by default.")
    ] = None,
    signers: Annotated[Path | None, file_option(help="Your allowed_signers file.")] = None,
    output: LetterOption = None,
    questions: QuestionsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Recompute everything, and give the verdict. Changes nothing."""
    if studies and len(studies) > 1:
        if reports or receipts or map_file or output or questions:
            raise InputError(
                "--report, --receipt, --map, --questions and -o each belong to one study. "
                "Verify the studies one at a time to use them."
            )
        raise typer.Exit(batches.verify_each(studies, roots, signers, as_json))
    with terminal.working("Verifying"):
        study = Study(studies[0]) if studies else current_study()
        verdict = study.verify(
            reports,
            receipts=receipts,
            map=map_file,
            tsa_roots=roots,
            signers=signers,
            output=output,
            questions=questions,
            listings=as_json,
        )
    printing.verdict(verdict, as_json)
    raise typer.Exit(verdict.exit_code)


@app.command()
def audit(
    papers: Annotated[
        list[Path],
        typer.Argument(metavar="PAPER", help="Papers or folders; with --plan, one paper and its supplements."),
    ],
    plan: Annotated[Path | None, file_option(help="A plan.yaml, or a ClinicalTrials.gov or OSF record.")] = None,
    map_file: MapOption = None,
    output: LetterOption = None,
    questions: QuestionsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check any paper, with no ledger: its p-values and, with a plan, its outcomes."""
    is_one_paper = plan is not None or (len(papers) == 1 and not papers[0].is_dir())
    if not is_one_paper:
        if map_file or output or questions:
            raise InputError(
                "--map, --questions and -o each belong to one paper. Audit the papers one at a time to use them."
            )
        raise typer.Exit(batches.audit_each(papers, as_json))
    with terminal.working("Checking"):
        verdict = audit_paper(papers, plan, map=map_file, output=output, questions=questions, listings=as_json)
    printing.verdict(verdict, as_json)
    raise typer.Exit(verdict.exit_code)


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

    paths = [file.resolve() for file in files or []]
    web.serve(paths, port, terminal.say, open_browser=browser)


@app.command()
def replay(
    study: Annotated[
        Path | None, typer.Argument(metavar="STUDY", help="A folder or a bundle; this one by default.")
    ] = None,
    data: Annotated[
        Path | None, file_option(metavar="DIR", help="The folder that has the data; the study's by default.")
    ] = None,
) -> None:
    """Run the authors' recorded code, and compare its results."""
    to_replay = Study(study) if study else current_study()
    replays = to_replay.replay(terminal.say, data=data)
    terminal.say("\n".join(replayed.message for replayed in replays))
    if any(replayed.reproduced is False for replayed in replays):  # None is for a run that could not be tried
        raise typer.Exit(Exit.REFUSED.value)
