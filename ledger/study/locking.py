"""Adding records to a study's ledger, under its lock."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from ledger.decide import plan_errors
from ledger.decide.state import State
from ledger.errors import InputError, LedgerError
from ledger.model.chain import Entry, Ledger, R
from ledger.model.records import Record
from ledger.store.reading import FOLDER
from ledger.study import loading

if TYPE_CHECKING:
    from ledger.store.appending import Appender


class Writer:
    """The ledger under its lock."""

    def __init__(self, appender: "Appender", state: State) -> None:
        self.appender, self.state = appender, state

    def append(self, kind: type[Record], stored: Mapping[str, bytes] | None = None, **fields: Any) -> Entry[Record]:
        return self.appender.append(self.state.ledger, self._next(kind, fields), stored or {})

    def _next(self, kind: type[Record], fields: dict[str, Any]) -> Record:
        ledger = self.state.ledger
        plan = self.state.in_force.hash if ledger.entries else None
        return new_record(kind, parents=ledger.heads, plan=plan, **fields)


class RunWriter(Writer):
    """For the end of a run, which cannot be had again: if git will not take its record, that is kept uncommitted."""

    uncommitted: str | None = None
    """Why git did not take it."""

    def append(self, kind: type[Record], stored: Mapping[str, bytes] | None = None, **fields: Any) -> Entry[Record]:
        ledger, record = self.state.ledger, self._next(kind, fields)
        try:
            self.appender.require_branch()
            return self.appender.append(ledger, record, stored or {})
        except LedgerError as error:
            self.uncommitted = str(error.__cause__ or error).partition("\n")[0] or str(error)
            return self.appender.append_uncommitted(ledger, record, stored or {})


def new_record(kind: type[R], **fields: Any) -> R:
    time = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    try:
        return kind(time=time, **fields)
    except ValidationError as error:
        detail = error.errors()[0]
        if detail["type"] == "string_pattern_mismatch":
            raise InputError(f"The {detail['loc'][0]} is blank. Say it in a sentence.") from error
        raise InputError(str(plan_errors.explain(error))) from error


@contextmanager
def writing(root: Path, *, first: bool = False) -> Iterator[Writer]:
    from ledger.store import appending

    if not root.is_dir() or not (first or (root / FOLDER).exists()):
        loading.require_checked_out(root)
        raise loading.not_frozen(loading.source_of(root), root)
    with appending.locked(root) as appender:
        appender.require_branch()
        yield Writer(appender, State(Ledger([])) if first else loading.undamaged(root))


@contextmanager
def ending_a_run(root: Path) -> Iterator[RunWriter]:
    from ledger.store import appending

    with appending.locked(root) as appender:
        yield RunWriter(appender, loading.undamaged(root))
