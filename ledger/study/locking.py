"""Adding records to a study's ledger, under its lock."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace
from pydantic import ValidationError

from ledger.decide import plan_errors
from ledger.decide.state import State
from ledger.errors import InputError, LedgerError
from ledger.model.chain import Entry, Ledger, R
from ledger.model.records import Record, Registration
from ledger.store.reading import FOLDER
from ledger.study import loading
from ledger.study.attachments import Attachments

if TYPE_CHECKING:
    from ledger.store.appending import Appender


class Writer:
    """The ledger under its lock. `state` includes every record that has been appended."""

    def __init__(self, appender: "Appender", state: State) -> None:
        self.appender = appender
        self.state = state

    def append(self, kind: type[Record], attachments: Attachments | None = None, **fields: Any) -> Entry[Record]:
        """Write and commit a record that follows all the others, with the files that it names."""
        attachments = attachments or Attachments()
        ledger = self.state.ledger
        plan = self.state.in_force.hash if ledger.entries else None
        record = new_record(kind, parents=ledger.heads, plan=plan, **fields)
        entry = self._write(record, attachments.files)

        longer = replace(attachments.added_to(ledger), entries=[*ledger.entries, entry])
        self.state = State(longer) if isinstance(record, Registration) else self.state.extended(longer)
        return entry

    def _write(self, record: Record, files: Mapping[str, bytes]) -> Entry[Record]:
        return self.appender.append(self.state.ledger, record, files)


class RunWriter(Writer):
    """If git will not take the record of a run's end, this keeps it uncommitted, since it cannot be made again."""

    why_uncommitted: str | None = None

    def _write(self, record: Record, files: Mapping[str, bytes]) -> Entry[Record]:
        try:
            self.appender.require_branch()
            return super()._write(record, files)
        except LedgerError as error:
            self.why_uncommitted = _cause_in_one_line(error)
            return self.appender.append_uncommitted(self.state.ledger, record, files)


def _cause_in_one_line(error: LedgerError) -> str:
    """Git names its trouble in its first line, and goes on with advice. At times it prints nothing."""
    printed = str(error.__cause__ or error)
    first_line = printed.partition("\n")[0]
    return first_line or str(error)


@contextmanager
def writing(root: Path, *, is_first_record: bool = False) -> Iterator[Writer]:
    from ledger.store import appending

    is_a_study = root.is_dir() and (is_first_record or (root / FOLDER).exists())
    if not is_a_study:
        loading.require_checked_out(root)
        raise loading.not_frozen(loading.source_of(root), root)
    with appending.locked(root) as appender:
        appender.require_branch()
        state = State(Ledger([])) if is_first_record else loading.undamaged(root)
        yield Writer(appender, state)


@contextmanager
def ending_a_run(root: Path) -> Iterator[RunWriter]:
    from ledger.store import appending

    with appending.locked(root) as appender:
        yield RunWriter(appender, loading.undamaged(root))


def new_record(kind: type[R], **fields: Any) -> R:
    """Make a record with the present time. A field that the user gave wrongly raises InputError."""
    time = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    try:
        return kind(time=time, **fields)
    except ValidationError as error:
        first_error = error.errors()[0]
        if first_error["type"] == "string_pattern_mismatch":
            field = first_error["loc"][0]
            raise InputError(f"The {field} is blank. Say it in a sentence.") from error
        raise InputError(str(plan_errors.explain(error))) from error
