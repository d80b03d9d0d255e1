"""The application, its global options, and help that is grouped by stage."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ledger import __version__
from ledger.errors import InputError
from ledger.study import Study

STAGES = {
    "Register": ("init", "check", "freeze", "amend", "simulate"),
    "Analyse": ("run", "record", "status", "log", "deviate", "note", "enroll"),
    "Report and check": ("report", "verify", "audit", "review", "subset", "replay"),
    "Witnesses": ("stamp", "sign", "bundle"),
    "Learn": ("demo",),
}


class _Staged(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for stage, names in STAGES.items():
            with formatter.section(stage):
                formatter.write_dl([(name.ljust(8), self.commands[name].get_short_help_str(90)) for name in names])


# Plain help: rich's would double the time that `--help` takes.
app = typer.Typer(
    cls=_Staged,
    rich_markup_mode=None,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit codes: 0 done or verified; 1 refused; 2 wrong call or unusable input; 3 qualified; 4 unsettled.",
)


def _version(asked: bool) -> None:
    if asked:
        typer.echo(f"study-ledger {__version__}")
        raise typer.Exit


@app.callback()
def ledger(
    folder: Annotated[Path | None, typer.Option("-C", metavar="DIR", help="Work in this folder.")] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Freeze a study's plan, record its results, and verify a report against the registered family."""
    if folder is not None:
        if not folder.is_dir():
            raise InputError(
                f"-C {folder}: there is no such folder. Check the path, or make it with `ledger init {folder}`."
            )
        os.chdir(folder)


def here() -> Study:
    """The study that the current folder is in, looking upward as far as the top of its repository."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "plan.yaml").exists() or any(folder.glob("records/*-plan-*.yaml")):
            return Study(folder)
        if (folder / ".git").exists():
            break
    return Study()
