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
_NAME_WIDTH = 8  # of the longest command, so that the stages line up
_HELP_WIDTH = 90


class _GroupWithStagedHelp(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for stage, names in STAGES.items():
            rows = [(name.ljust(_NAME_WIDTH), self.commands[name].get_short_help_str(_HELP_WIDTH)) for name in names]
            with formatter.section(stage):
                formatter.write_dl(rows)


# Plain help: rich's would double the time that `--help` takes.
app = typer.Typer(
    cls=_GroupWithStagedHelp,
    rich_markup_mode=None,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit codes: 0 done or verified; 1 refused; 2 wrong call or unusable input; 3 qualified; 4 unsettled.",
)


def _print_version(is_asked_for: bool) -> None:
    if is_asked_for:
        typer.echo(f"study-ledger {__version__}")
        raise typer.Exit


@app.callback()
def ledger(
    folder: Annotated[Path | None, typer.Option("-C", metavar="DIR", help="Work in this folder.")] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Freeze a study's plan, record its results, and verify a report against the registered family."""
    if folder is None:
        return
    if not folder.is_dir():
        raise InputError(
            f"-C {folder}: there is no such folder. Check the path, or make it with `ledger init {folder}`."
        )
    os.chdir(folder)


def current_study() -> Study:
    """Find the study that the current folder is in, looking upward as far as the top of its repository."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "plan.yaml").exists() or any(folder.glob("records/*-plan-*.yaml")):
            return Study(folder)
        if (folder / ".git").exists():
            break
    return Study()
