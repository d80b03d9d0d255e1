"""What every verb starts with: the draft, the ledger, and users' files."""

from pathlib import Path
from typing import TYPE_CHECKING

from ledger import limits
from ledger.audit import integrity
from ledger.decide import draft
from ledger.decide.state import State
from ledger.errors import InputError
from ledger.formats import utf8
from ledger.grammar import count
from ledger.model.plan import Plan
from ledger.store import history
from ledger.store.reading import FOLDER, Reading
from ledger.store.sources import Bundle, Folder, Source, Upload, fetched

if TYPE_CHECKING:
    pass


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


def display_name(path: Path, root: Path) -> str:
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


def undamaged(root: Path) -> State:
    """The ledger, for a verb that cannot go on unless it is undamaged."""
    require_checked_out(root)
    reading = Reading(source := source_of(root))
    ledger = reading.ledger(reading.records())
    if not ledger.entries and not reading.damage:
        raise not_frozen(source, root)
    state = State(ledger)
    if damage := integrity.damage(state, reading.damage):
        raise InputError(f"The ledger is damaged, so nothing was done. {damage[0].message}")
    return state
