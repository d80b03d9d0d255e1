"""The `ledger` command: it parses arguments, calls a verb of `Study`, and prints."""

import gc
import io
import sys

from ledger.cli import auditing, commands, terminal
from ledger.cli.app import app
from ledger.errors import LedgerError

__all__ = ["auditing", "commands", "main", "run"]  # a command is registered as its module is imported


def main() -> None:
    gc.disable()  # a command is short-lived, and collecting during its imports is a tenth of its time
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()  # nor is there anything worth collecting on the way out


def run(arguments: list[str]) -> None:
    """Run one command. This always ends in SystemExit."""
    try:
        app(arguments, prog_name="ledger")
    except (LedgerError, OSError) as error:
        terminal.say(f"error: {terminal.message(error)}", error=True)
        raise SystemExit(terminal.exit_code(error)) from None
