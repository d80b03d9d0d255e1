"""`stamp` and `sign`: something from outside the authors' repository, over its head."""

from collections.abc import Callable
from pathlib import Path

from ledger.decide.state import State
from ledger.model.chain import Entry
from ledger.model.records import Note, Record, Signature, Timestamp
from ledger.store.reading import FOLDER
from ledger.study import locking
from ledger.study.attachments import Attachments


def _witness(root: Path, kind: type[Record], field: str, suffix: str, make: Callable[[Entry[Record]], bytes]) -> str:
    with locking.writing(root) as writer:
        if len(writer.state.ledger.heads) > 1:  # a witness is over one record, so first make one that follows all
            joint = writer.append(Note, text="This record joins the records of separate clones.")
            writer.state = State(Attachments().beside(writer.state.ledger, joint))
        attachments = Attachments()
        name = attachments.add(make(writer.state.ledger.entries[-1]), suffix)
        return writer.append(kind, attachments.files, **{field: name}).hash


def stamp(root: Path, url: str) -> str:
    from ledger.store import timestamps

    return _witness(
        root,
        Timestamp,
        "token",
        "tsr",
        lambda head: timestamps.request(url, (root / FOLDER / head.name).read_bytes()),
    )


def sign(root: Path, key: Path) -> str:
    from ledger.store import signatures

    return _witness(root, Signature, "signature", "sig", lambda head: signatures.sign(key, head.hash))
