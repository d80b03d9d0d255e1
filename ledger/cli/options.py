"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _absolute(given: Any) -> Any:
    """Paths on the command line start at the current folder; those given to a Study start at its own."""
    if given is None:
        return None
    if isinstance(given, list | tuple):
        return [path.absolute() for path in given]
    return given.absolute()


def file_option(*names: str, help: str, metavar: str = "FILE") -> Any:
    return typer.Option(*names, metavar=metavar, help=help, callback=_absolute)


JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ReasonOption = Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes into the ledger and the report.")]
SizeOption = Annotated[int | None, typer.Option("--n", metavar="N", help="The number collected.")]
LookOption = Annotated[int | None, typer.Option(metavar="K", help="Which look this is.")]
StageOption = Annotated[str | None, typer.Option(metavar="ID", help="Which stage this is, where the ids do not tell.")]
FamilyOption = Annotated[
    str | None, typer.Option(metavar="ID", help="Read the ids within this family, without its prefix.")
]
DrawsOption = Annotated[
    Path | None, file_option(help="Resamples under the null: a row for each, a column for each test.")
]
ThroughOption = Annotated[str | None, typer.Option(metavar="DATE", help="The last day of data, as 2027-03-31.")]
ExplanationOption = Annotated[str | None, typer.Option(metavar="TEXT", help="Explains any departure in this result.")]
MapOption = Annotated[Path | None, file_option("--map", help="Your answers, and lines of 'Wording in the report: id'.")]
LetterOption = Annotated[
    list[Path] | None,
    file_option("-o", "--output", help="Write the verdict as md, docx, pdf or txt; or as html, on the paper."),
]
QuestionsOption = Annotated[Path | None, file_option(help="Write the open questions as a map to fill in.")]
