"""Text and progress on a terminal. Users' text is never read as markup."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import typer

from ledger.report.document import printable

_COLOURS = {"VERIFIED": "green", "QUALIFIED": "yellow", "REFUSED": "red"}
_PATIENCE = 1.0  # seconds before work counts as long


def say(text: str, *, error: bool = False) -> None:
    def coloured(found: re.Match[str]) -> str:
        return typer.style(found[0], fg=_COLOURS[found[0]], bold=True)

    typer.echo(re.sub(rf"(?m)^({'|'.join(_COLOURS)})\b", coloured, printable(text)), err=error)


def described(error: Exception) -> str:
    if not isinstance(error, OSError):
        return str(error)
    return f"{error.filename or 'A file'}: {error.strerror}. Check the path, its permissions and the space on the disk."


def near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


@contextmanager
def progress(what: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, which moves with each call of (done, total), and pulses until the first."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(what, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def working(what: str) -> Iterator[None]:
    """Shows progress only once the work has proved long, so that quick commands never import rich."""
    with ExitStack() as shown:
        timer = threading.Timer(_PATIENCE, lambda: shown.enter_context(progress(what)))
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
