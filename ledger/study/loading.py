"""What every verb starts with: the ledger, the draft, and users' files."""

from pathlib import Path

from msgspec import Struct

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

UserFile = Path | Upload
"""A file that is named on the command line, or dropped on the review page."""


class DraftFile(Struct, frozen=True):
    plan: Plan
    text: bytes
    """The text is kept so that a complaint can name its line."""


def undamaged(root: Path) -> State:
    """Read the ledger for a verb that cannot go on unless it is there and undamaged."""
    require_checked_out(root)
    source = source_of(root)
    reading = Reading(source)
    ledger = reading.ledger(reading.records())
    if not ledger.entries and not reading.damage:
        raise not_frozen(source, root)
    state = State(ledger)
    if damage := integrity.damage(state, reading.damage):
        raise InputError(f"The ledger is damaged, so nothing was done. {damage[0].message}")
    return state


def require_checked_out(root: Path) -> None:
    """What a sparse checkout leaves out is not missing from the study."""
    if absent := history.left_out_of_checkout(root):
        raise InputError(
            f"This sparse checkout leaves out {count(len(absent), 'file')} of the ledger, such as {absent[0]}. "
            "Get them with `git sparse-checkout disable`, or add the study's folder to the checkout."
        )


def source_of(study: UserFile) -> Source:
    if isinstance(study, Upload):
        return Bundle(study)
    if not study.exists():
        raise InputError(f"{study.name} does not exist. Give a study's folder, or a bundle.")
    return Bundle(study) if study.is_file() else Folder(study)


def has_records(source: Source) -> bool:
    return any(name.endswith(".yaml") for name in source.names(FOLDER))


def not_frozen(source: Source, root: Path) -> InputError:
    if draft.FILE in source.names(""):
        return InputError(f"{draft.FILE} is still a draft: nothing is registered yet. Run `ledger freeze` first.")
    return InputError(
        f"There is no study in {root}: it has neither {draft.FILE} nor {FOLDER}/. "
        "Change to the study's folder, or start one with `ledger init`."
    )


def read_draft(root: Path, earlier: DraftFile | None = None) -> DraftFile:
    """The file is always read. It is parsed unless its text is still that of an `earlier` reading."""
    text = draft_text(source_of(root))
    if text is None:
        raise InputError(
            f"There is no {draft.FILE} in {root}. Change to the study's folder, or start one with `ledger init`."
        )
    if earlier and earlier.text == text:
        return earlier
    return DraftFile(draft.parse(text), text)


def draft_text(source: Source) -> bytes | None:
    data = source.read(draft.FILE, limits.YAML_BYTES)
    return None if data is None else utf8(data)


def read_file(path: Path, name: str, limit: limits.Limit = limits.TABLE_BYTES, *, first_bytes: int = -1) -> bytes:
    """Read a user's file, whole or only its first bytes. A complaint calls it by `name`."""
    try:
        limit.check(path.stat().st_size, name)
        with path.open("rb") as file:
            return fetched(file.read(first_bytes), name)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check the path ({path}).") from error


def read_document(file: UserFile) -> bytes:
    """Read a file that is no table, and so cannot be huge: a plan, a registry's record or a map."""
    if isinstance(file, Upload):
        return file.data
    return read_file(file, file.name, limits.DOCUMENT_BYTES)


def display_name(path: Path, root: Path) -> str:
    """Name a file for messages and verdicts: by its path within the study, or else by its last part."""
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
