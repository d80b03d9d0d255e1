"""One function for each command. Its docstring is the command's help."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ledger.cli import printing, terminal
from ledger.cli.app import app, here
from ledger.cli.options import (
    Draws,
    Explanation,
    Family,
    Json,
    Letter,
    Look,
    Map,
    Questions,
    Reason,
    Size,
    Stage,
    Through,
    file_option,
)
from ledger.errors import BEST_TO_WORST, InputError, LedgerError
from ledger.study import Study

__all__ = ["app"]


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")] = Path(),
    template: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="simple, ab-test, trial, oncology, multi-study, pre-analysis, screen or online."
        ),
    ] = None,
    source: Annotated[
        Path | None, file_option("--from", help="A ClinicalTrials.gov or OSF record, or an earlier study.")
    ] = None,
) -> None:
    """Write a draft plan.yaml, in a git repository."""
    Study(folder).init(template, source=source)
    if not (folder / ".git").exists():
        terminal.say("This folder is in a git repository already; the records will be committed there.")
    there = "" if folder == Path() else f" -C {folder}"
    terminal.say(
        f"Wrote {folder / 'plan.yaml'}.\nNext: fill it in, then run `ledger{there} check` and `ledger{there} freeze`."
    )


@app.command()
def check(
    results: Annotated[Path | None, file_option(help="Try a mock table of results against it.")] = None,
    family: Family = None,
    draws: Draws = None,
) -> None:
    """Validate the draft, and say what it guarantees."""
    with terminal.working("Checking"):
        preview = here().check(results, family=family, draws=draws)
    printing.blocks(preview.blocks)


@app.command()
def freeze() -> None:
    """Register the draft, and print its hash."""
    with terminal.working("Freezing"):
        receipt = here().freeze()
    terminal.say(
        f"Frozen and committed. The plan's hash is\n\n  {receipt}\n\nGive it to a registry or an editor now: "
        "it reveals nothing, and later shows that the plan came first.\n"
        "Next: `ledger report --registration` writes the plan as a document; `ledger status` gives each step."
    )


@app.command()
def amend(reason: Reason) -> None:
    """Register a changed draft.

    After a stage's first run or result, its families and stopping cannot change. A new stage can be added.
    """
    with terminal.working("Amending"):
        receipt = here().amend(reason)
    terminal.say(f"Amended and committed. The plan's hash is now\n\n  {receipt}")


@app.command()
def simulate(
    effect: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[ID=]Z",
            help="The expected z of a hypothesis, a family, or all. 2.8 gives one test 80% power. Others have none.",
        ),
    ] = None,
    cohen: Annotated[
        bool, typer.Option("--cohen", help="Effects are Cohen's d, for two equal arms at the planned n.")
    ] = False,
    correlation: Annotated[float, typer.Option(metavar="R", help="Between any two test statistics.")] = 0.0,
    sides: Annotated[int | None, typer.Option(metavar="1|2", help="Of the tests; 2 unless the plan says.")] = None,
    replications: Annotated[int | None, typer.Option(metavar="N", help="10,000, or fewer for a long family.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the random numbers.")] = 0,
    compare: Annotated[bool, typer.Option(help="Also try the other valid procedures.")] = True,
    as_json: Json = False,
) -> None:
    """Simulate the draft's error rates and power."""
    effects = {}
    for each in effect or []:
        name, _, size = each.rpartition("=")
        try:
            effects[name or "*"] = float(size)
        except ValueError:
            raise InputError(
                f"--effect {each}: '{size}' is not a number. Write it like 2.8, or conversion=2.8."
            ) from None
    with terminal.progress("Simulating") as advance:
        simulation = here().simulate(
            effects, correlation=correlation, replications=replications, seed=seed, sides=sides, cohen=cohen,
            compare=compare, progress=advance,
        )  # fmt: skip
    printing.simulation(simulation, as_json)


@app.command()
def run(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="COMMAND", help="After --. The plan's, by default.")
    ] = None,
    results: Annotated[Path | None, file_option(help="The file that it writes; the plan's, by default.")] = None,
    draws: Draws = None,
    stage: Stage = None,
    n: Size = None,
    look: Look = None,
    through: Through = None,
    reason: Explanation = None,
    clean: Annotated[
        bool, typer.Option("--clean", help="Run in a scratch folder that holds only the code and the data.")
    ] = False,
) -> None:
    """Run the analysis, and record its start and its results."""
    given = command[0] if command and len(command) == 1 else command
    printing.recorded(
        here().run(
            given,
            results=results,
            draws=draws,
            stage=stage,
            n=n,
            look=look,
            through=through,
            reason=reason,
            clean=clean,
        )
    )


@app.command()
def record(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, TSV, text, XLSX, Parquet or JSON.")],
    family: Family = None,
    draws: Draws = None,
    stage: Stage = None,
    n: Size = None,
    look: Look = None,
    through: Through = None,
    reason: Explanation = None,
    template: Annotated[bool, typer.Option("--template", help="Write FILE as a sheet to fill in.")] = False,
) -> None:
    """Record results that were made elsewhere."""
    if template:
        here().template(file.absolute())
        terminal.say(f"Wrote {file}.\nNext: fill it in, then run `ledger record {file}`.")
        return
    with terminal.working("Recording"):
        recorded = here().record(
            file.absolute(), family=family, draws=draws, stage=stage, n=n, look=look, through=through, reason=reason
        )
    printing.recorded(recorded)


@app.command()
def status(as_json: Json = False) -> None:
    """Say where the study stands, and the next step."""
    with terminal.working("Reading"):
        found = here().status()
    printing.status(found, as_json)


@app.command()
def log(as_json: Json = False) -> None:
    """List the records."""
    printing.log(here().log(), as_json)


@app.command()
def deviate(
    reason: Reason,
    about: Annotated[
        list[str] | None,
        typer.Option(metavar="RECORD", help="Explain this record's departures: its number or hash."),
    ] = None,
) -> None:
    """Disclose a deviation, or explain a departure."""
    terminal.say(f"Recorded the deviation {here().deviate(reason, about=about)}.")


@app.command()
def note(text: Annotated[str, typer.Argument(metavar="TEXT")]) -> None:
    """Record a remark. It is listed, and costs nothing."""
    terminal.say(f"Recorded the note {here().note(text)}.")


@app.command()
def enroll(
    ids: Annotated[list[str], typer.Argument(metavar="ID")],
    family: Annotated[str | None, typer.Option(metavar="ID", help="If there are several online families.")] = None,
) -> None:
    """Add the next hypotheses to an online family."""
    printing.enrolled(here().enroll(ids, family=family), ids)


@app.command()
def report(
    output: Annotated[
        list[Path] | None,
        file_option(
            "-o",
            "--output",
            help="html, md, docx, pdf, tex, csv, tsv or xlsx; report.html by default. Repeat for more.",
        ),
    ] = None,
    registration: Annotated[
        bool, typer.Option("--registration", help="Write the frozen plan alone, to deposit.")
    ] = False,
    tables: Annotated[
        str | None,
        typer.Option(
            metavar="STYLE", help="Write tables for a paper: apa, medical or economics; docx, tex, md or html."
        ),
    ] = None,
    values: Annotated[
        bool, typer.Option("--values", help="Write every number as LaTeX macros (tex) or Quarto variables (yml).")
    ] = False,
    style: Annotated[
        str | None, typer.Option("--style", metavar="STYLE", help="With --values: print them as apa or medical does.")
    ] = None,
) -> None:
    """Write the complete report, or tables and values for a paper."""
    with terminal.working("Writing"):
        written = here().report(output, registration=registration, tables=tables, values=values, style=style)
    terminal.say("\n".join(f"Wrote {terminal.near(path)}." for path in written))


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
    pairs: Map = None,
    roots: Annotated[
        list[Path] | None, file_option("--tsa-root", help="A timestamp authority's root; certifi's by default.")
    ] = None,
    signers: Annotated[Path | None, file_option(help="Your allowed_signers file.")] = None,
    output: Letter = None,
    questions: Questions = None,
    as_json: Json = False,
) -> None:
    """Recompute everything, and give the verdict. Changes nothing."""
    if not studies or len(studies) == 1:
        with terminal.working("Verifying"):
            study = Study(studies[0]) if studies else here()
            verdict = study.verify(
                reports,
                receipts=receipts,
                map=pairs,
                tsa_roots=roots,
                signers=signers,
                output=output,
                questions=questions,
                listings=as_json,
            )
        printing.verdict(verdict, as_json)
        raise typer.Exit(verdict.exit_code)
    if reports or receipts or pairs or output or questions:
        raise InputError(
            "--report, --receipt, --map, --questions and -o each belong to one study. "
            "Verify the studies one at a time to use them."
        )
    codes = []
    for path in studies:
        try:
            result: Any = Study(path).verify(tsa_roots=roots, signers=signers, listings=as_json)
        except (LedgerError, OSError) as error:
            result = error
        terminal.say(printing.verdict_line("study", path, result, as_json))
        codes.append(getattr(result, "exit_code", 2))
    raise typer.Exit(max(codes, key=BEST_TO_WORST.index))


@app.command()
def subset(ids: Annotated[list[str], typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """Say what may be claimed of hypotheses picked after the fact."""
    printing.subset(here().subset(ids), as_json)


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
    replays = (Study(study) if study else here()).replay(terminal.say, data=data)
    terminal.say("\n".join(each.message for each in replays))
    raise typer.Exit(any(each.reproduced is False for each in replays))


@app.command()
def stamp(
    tsa: Annotated[str, typer.Option(metavar="URL", help="An RFC 3161 authority. It is sent one hash.")],
) -> None:
    """Append an outside timestamp over the ledger's head."""
    terminal.say(f"Recorded the timestamp {here().stamp(tsa)}.")


@app.command()
def sign(key: Annotated[Path, file_option(help="An SSH key.")]) -> None:
    """Append an SSH signature over the ledger's head."""
    terminal.say(f"Recorded the signature {here().sign(key)}.")


@app.command()
def bundle(
    output: Annotated[Path, file_option("-o", "--output", metavar="FILE.zip", help="The bundle to write.")],
    reports: Annotated[list[Path] | None, file_option("--report", help="A manuscript to check and add.")] = None,
    pairs: Map = None,
    blind: Annotated[
        bool, typer.Option("--blind", help="Leave out names and signatures. Every hash stays the same.")
    ] = False,
) -> None:
    """Pack the records and reports for an editor."""
    with terminal.working("Packing"):
        here().bundle(output, reports=reports, blind=blind, map=pairs)
    terminal.say(f"Wrote {terminal.near(output)}. Anyone can check it with `ledger verify {output.name}`.")


@app.command()
def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="A new folder; a temporary one by default.")
    ] = None,
) -> None:
    """Take an example study from plan to verdict."""
    from tempfile import mkdtemp

    from ledger.study.verbs import demo

    demo.demo((folder or Path(mkdtemp(prefix="ledger-demo-"))).absolute(), terminal.say)
