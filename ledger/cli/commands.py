"""The authors' commands. Each is one function, whose docstring is its help."""

from pathlib import Path
from typing import Annotated

import typer

from ledger.cli import printing, terminal
from ledger.cli.app import app, current_study
from ledger.cli.options import (
    DrawsOption,
    ExplanationOption,
    FamilyOption,
    JsonOption,
    LookOption,
    MapOption,
    ReasonOption,
    SizeOption,
    StageOption,
    ThroughOption,
    file_option,
)
from ledger.errors import InputError
from ledger.study import Study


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
    ledger = "ledger" if folder == Path() else f"ledger -C {folder}"
    terminal.say(f"Wrote {folder / 'plan.yaml'}.\nNext: fill it in, then run `{ledger} check` and `{ledger} freeze`.")


@app.command()
def check(
    results: Annotated[Path | None, file_option(help="Try a mock table of results against it.")] = None,
    family: FamilyOption = None,
    draws: DrawsOption = None,
) -> None:
    """Validate the draft, and say what it guarantees."""
    with terminal.working("Checking"):
        preview = current_study().check(results, family=family, draws=draws)
    printing.blocks(preview.blocks)


@app.command()
def freeze() -> None:
    """Register the draft, and print its hash."""
    with terminal.working("Freezing"):
        receipt = current_study().freeze()
    terminal.say(
        f"Frozen and committed. The plan's hash is\n\n  {receipt}\n\nGive it to a registry or an editor now: "
        "it reveals nothing, and later shows that the plan came first.\n"
        "Next: `ledger report --registration` writes the plan as a document; `ledger status` gives each step."
    )


@app.command()
def amend(reason: ReasonOption) -> None:
    """Register a changed draft.

    After a stage's first run or result, its families and stopping cannot change. A new stage can be added.
    """
    with terminal.working("Amending"):
        receipt = current_study().amend(reason)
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
    as_json: JsonOption = False,
) -> None:
    """Simulate the draft's error rates and power."""
    effects = dict(map(_parse_effect, effect or []))
    with terminal.progress("Simulating") as advance:
        simulation = current_study().simulate(
            effects,
            correlation=correlation,
            replications=replications,
            seed=seed,
            sides=sides,
            cohen=cohen,
            compare=compare,
            progress=advance,
        )
    printing.simulation(simulation, as_json)


def _parse_effect(text: str) -> tuple[str, float]:
    """An effect with no name is that of every hypothesis, which "*" stands for."""
    name, _, size = text.rpartition("=")
    try:
        return name or "*", float(size)
    except ValueError:
        raise InputError(f"--effect {text}: '{size}' is not a number. Write it like 2.8, or conversion=2.8.") from None


@app.command()
def run(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="COMMAND", help="After --. The plan's, by default.")
    ] = None,
    results: Annotated[Path | None, file_option(help="The file that it writes; the plan's, by default.")] = None,
    draws: DrawsOption = None,
    stage: StageOption = None,
    n: SizeOption = None,
    look: LookOption = None,
    through: ThroughOption = None,
    reason: ExplanationOption = None,
    clean: Annotated[
        bool, typer.Option("--clean", help="Run in a scratch folder that holds only the code and the data.")
    ] = False,
) -> None:
    """Run the analysis, and record its start and its results."""
    # A lone argument is a whole command line, in quotes.
    analysis = command[0] if command and len(command) == 1 else command
    recorded = current_study().run(
        analysis, results=results, draws=draws, stage=stage, n=n, look=look, through=through, reason=reason, clean=clean
    )
    printing.recorded(recorded)


@app.command()
def record(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, TSV, text, XLSX, Parquet or JSON.")],
    family: FamilyOption = None,
    draws: DrawsOption = None,
    stage: StageOption = None,
    n: SizeOption = None,
    look: LookOption = None,
    through: ThroughOption = None,
    reason: ExplanationOption = None,
    template: Annotated[bool, typer.Option("--template", help="Write FILE as a sheet to fill in.")] = False,
) -> None:
    """Record results that were made elsewhere."""
    if template:
        current_study().template(file.absolute())
        terminal.say(f"Wrote {file}.\nNext: fill it in, then run `ledger record {file}`.")
        return
    with terminal.working("Recording"):
        recorded = current_study().record(
            file.absolute(), family=family, draws=draws, stage=stage, n=n, look=look, through=through, reason=reason
        )
    printing.recorded(recorded)


@app.command()
def status(as_json: JsonOption = False) -> None:
    """Say where the study stands, and the next step."""
    with terminal.working("Reading"):
        study_status = current_study().status()
    printing.status(study_status, as_json)


@app.command()
def log(as_json: JsonOption = False) -> None:
    """List the records."""
    printing.log(current_study().log(), as_json)


@app.command()
def deviate(
    reason: ReasonOption,
    about: Annotated[
        list[str] | None,
        typer.Option(metavar="RECORD", help="Explain this record's departures: its number or hash."),
    ] = None,
) -> None:
    """Disclose a deviation, or explain a departure."""
    record_hash = current_study().deviate(reason, about=about)
    terminal.say(f"Recorded the deviation {record_hash}.")


@app.command()
def note(text: Annotated[str, typer.Argument(metavar="TEXT")]) -> None:
    """Record a remark. It is listed, and costs nothing."""
    record_hash = current_study().note(text)
    terminal.say(f"Recorded the note {record_hash}.")


@app.command()
def enroll(
    ids: Annotated[list[str], typer.Argument(metavar="ID")],
    family: Annotated[str | None, typer.Option(metavar="ID", help="If there are several online families.")] = None,
) -> None:
    """Add the next hypotheses to an online family."""
    printing.enrolled(current_study().enroll(ids, family=family), ids)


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
        written = current_study().report(output, registration=registration, tables=tables, values=values, style=style)
    terminal.say("\n".join(f"Wrote {terminal.short_path(path)}." for path in written))


@app.command()
def subset(ids: Annotated[list[str], typer.Argument(metavar="ID")], as_json: JsonOption = False) -> None:
    """Say what may be claimed of hypotheses picked after the fact."""
    printing.subset(current_study().subset(ids), as_json)


@app.command()
def stamp(
    tsa: Annotated[str, typer.Option(metavar="URL", help="An RFC 3161 authority. It is sent one hash.")],
) -> None:
    """Append an outside timestamp over the ledger's head."""
    record_hash = current_study().stamp(tsa)
    terminal.say(f"Recorded the timestamp {record_hash}.")


@app.command()
def sign(key: Annotated[Path, file_option(help="An SSH key.")]) -> None:
    """Append an SSH signature over the ledger's head."""
    record_hash = current_study().sign(key)
    terminal.say(f"Recorded the signature {record_hash}.")


@app.command()
def bundle(
    output: Annotated[Path, file_option("-o", "--output", metavar="FILE.zip", help="The bundle to write.")],
    reports: Annotated[list[Path] | None, file_option("--report", help="A manuscript to check and add.")] = None,
    map_file: MapOption = None,
    blind: Annotated[
        bool, typer.Option("--blind", help="Leave out names and signatures. Every hash stays the same.")
    ] = False,
) -> None:
    """Pack the records and reports for an editor."""
    with terminal.working("Packing"):
        current_study().bundle(output, reports=reports, blind=blind, map=map_file)
    terminal.say(f"Wrote {terminal.short_path(output)}. Anyone can check it with `ledger verify {output.name}`.")


@app.command()
def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="A new folder; a temporary one by default.")
    ] = None,
) -> None:
    """Take an example study from plan to verdict."""
    from tempfile import mkdtemp

    from ledger.study.verbs import demo

    if folder is None:
        folder = Path(mkdtemp(prefix="ledger-demo-"))
    demo.demo(folder.absolute(), terminal.say)
