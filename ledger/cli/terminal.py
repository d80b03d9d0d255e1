"""Text and progress on a terminal. Users' text is never read as markup."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import typer

from ledger.errors import Exit, LedgerError
from ledger.report.document import printable

_COLOURS = {"VERIFIED": "green", "QUALIFIED": "yellow", "REFUSED": "red"}
_VERDICT_THAT_STARTS_A_LINE = rf"(?m)^({'|'.join(_COLOURS)})\b"
_PATIENCE = 1.0  # seconds before work counts as long


def say(text: str, *, error: bool = False) -> None:
    typer.echo(re.sub(_VERDICT_THAT_STARTS_A_LINE, _coloured, printable(text)), err=error)


def _coloured(verdict: re.Match[str]) -> str:
    return typer.style(verdict[0], fg=_COLOURS[verdict[0]], bold=True)


def message(error: LedgerError | OSError) -> str:
    if not isinstance(error, OSError):
        return str(error)
    file = error.filename or "A file"
    return f"{file}: {error.strerror}. Check the path, its permissions and the space on the disk."


def exit_code(error: LedgerError | OSError) -> int:
    return error.exit_code if isinstance(error, LedgerError) else Exit.UNUSABLE.value


def short_path(path: Path) -> Path:
    """Give a path from the current folder, if it is inside that."""
    if path.is_relative_to(Path.cwd()):
        return path.relative_to(Path.cwd())
    return path


@contextmanager
def progress(what: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar on a terminal. It moves with each call of (done, total), and pulses until the first."""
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
    """Show progress only once the work has proved long, so that quick commands never import rich."""
    with ExitStack() as stack:
        timer = threading.Timer(_PATIENCE, lambda: stack.enter_context(progress(what)))
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
