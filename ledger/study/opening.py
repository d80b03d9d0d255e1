"""What every verb starts with: the draft, the ledger, and users' files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from ledger import limits
from ledger.audit import integrity
from ledger.decide import draft
from ledger.decide.standing import Standing
from ledger.errors import InputError, LedgerError
from ledger.formats import utf8
from ledger.model import complaints
from ledger.model.chain import Entry, Ledger, R
from ledger.model.plan import Plan
from ledger.model.records import Record
from ledger.prose import count
from ledger.store import history
from ledger.store.reading import FOLDER, Reading
from ledger.store.sources import Bundle, Folder, Source, Upload, fetched

if TYPE_CHECKING:
    from ledger.store.appending import Appender


def source_of(path: Path | Upload) -> Source:
    if isinstance(path, Upload):
        return Bundle(path)
    if not path.exists():
        raise InputError(f"{path.name} does not exist. Give a study's folder, or a bundle.")
    return Bundle(path) if path.is_file() else Folder(path)


def has_records(source: Source) -> bool:
    return any(name.endswith(".yaml") for name in source.names(FOLDER))


def not_frozen(source: Source, root: Path) -> InputError:
    if draft.FILE in source.names(""):
        return InputError(f"{draft.FILE} is still a draft: nothing is registered yet. Run `ledger freeze` first.")
    return InputError(
        f"There is no study in {root}: it has neither {draft.FILE} nor {FOLDER}/. "
        "Change to the study's folder, or start one with `ledger init`."
    )


def shown(path: Path, root: Path) -> str:
    """A file's name for messages and verdicts."""
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name


def read_file(path: Path, name: str, limit: limits.Limit = limits.TABLE_BYTES, most: int = -1) -> bytes:
    try:
        limit.check(path.stat().st_size, name)
        with path.open("rb") as file:
            return fetched(file.read(most), name)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check the path ({path}).") from error


def content_of(file: Path | Upload) -> bytes:
    """Of a plan, a registry's record or a map."""
    return file.data if isinstance(file, Upload) else read_file(file, file.name, limits.DOCUMENT_BYTES)


def draft_text(source: Source) -> bytes | None:
    data = source.read(draft.FILE, limits.YAML_BYTES)
    return None if data is None else utf8(data)


def read_draft(root: Path) -> tuple[Plan, bytes]:
    if (text := draft_text(source_of(root))) is None:
        raise InputError(
            f"There is no {draft.FILE} in {root}. Change to the study's folder, or start one with `ledger init`."
        )
    return draft.parse(text), text


def require_checked_out(root: Path) -> None:
    """What a sparse checkout leaves out is not missing from the study."""
    if absent := history.left_out_of_checkout(root):
        raise InputError(
            f"This sparse checkout leaves out {count(len(absent), 'file')} of the ledger, such as {absent[0]}. "
            "Get them with `git sparse-checkout disable`, or add the study's folder to the checkout."
        )


def whole(root: Path) -> Standing:
    """The ledger, for a verb that cannot go on unless it is undamaged."""
    require_checked_out(root)
    reading = Reading(source := source_of(root))
    ledger = reading.ledger(reading.records())
    if not ledger.entries and not reading.damage:
        raise not_frozen(source, root)
    standing = Standing(ledger)
    if damage := integrity.damage(standing, reading.damage):
        raise InputError(f"The ledger is damaged, so nothing was done. {damage[0].message}")
    return standing


class Writer:
    """The ledger under its lock."""

    def __init__(self, appender: "Appender", standing: Standing) -> None:
        self.appender, self.standing = appender, standing

    def append(self, kind: type[Record], stored: Mapping[str, bytes] | None = None, **fields: Any) -> Entry[Record]:
        return self.appender.append(self.standing.ledger, self._next(kind, fields), stored or {})

    def _next(self, kind: type[Record], fields: dict[str, Any]) -> Record:
        ledger = self.standing.ledger
        plan = self.standing.in_force.hash if ledger.entries else None
        return new_record(kind, parents=ledger.heads, plan=plan, **fields)


class RunWriter(Writer):
    """For the end of a run, which cannot be had again: if git will not take its record, that is kept uncommitted."""

    uncommitted: str | None = None
    """Why git did not take it."""

    def append(self, kind: type[Record], stored: Mapping[str, bytes] | None = None, **fields: Any) -> Entry[Record]:
        ledger, record = self.standing.ledger, self._next(kind, fields)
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
        raise InputError(str(complaints.explain(error))) from error


@contextmanager
def writing(root: Path, *, first: bool = False) -> Iterator[Writer]:
    from ledger.store import appending

    if not root.is_dir() or not (first or (root / FOLDER).exists()):
        require_checked_out(root)
        raise not_frozen(source_of(root), root)
    with appending.locked(root) as appender:
        appender.require_branch()
        yield Writer(appender, Standing(Ledger([])) if first else whole(root))


@contextmanager
def ending_a_run(root: Path) -> Iterator[RunWriter]:
    from ledger.store import appending

    with appending.locked(root) as appender:
        yield RunWriter(appender, whole(root))
