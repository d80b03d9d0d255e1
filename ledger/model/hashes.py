"""The hash by which records and files are known."""

import hashlib


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def short_hash(hash_: str) -> str:
    """Give the digits that end a record's name, and that stand for a hash in messages."""
    return hash_[:8]
