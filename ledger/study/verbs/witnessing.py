"""`stamp` and `sign`: something from outside the authors' repository, over its head."""

from pathlib import Path

from ledger.model.chain import Entry
from ledger.model.records import Note, Record, Signature, Timestamp
from ledger.store.reading import FOLDER
from ledger.study import locking
from ledger.study.attachments import Attachments


def stamp(root: Path, url: str) -> str:
    from ledger.store import timestamps

    with locking.writing(root) as writer:
        head = _single_head(writer)
        reply = timestamps.request(url, (root / FOLDER / head.name).read_bytes())
        attachments = Attachments()
        token = attachments.add(reply, "tsr")
        return writer.append(Timestamp, attachments, token=token).hash


def sign(root: Path, key: Path) -> str:
    from ledger.store import signatures

    with locking.writing(root) as writer:
        head = _single_head(writer)
        attachments = Attachments()
        signature = attachments.add(signatures.sign(key, head.hash), "sig")
        return writer.append(Signature, attachments, signature=signature).hash


def _single_head(writer: locking.Writer) -> Entry[Record]:
    """A witness is over one record, so where clones have been merged, one is added that follows them all."""
    if len(writer.state.ledger.heads) > 1:
        writer.append(Note, text="This record joins the records of separate clones.")
    return writer.state.ledger.entries[-1]
