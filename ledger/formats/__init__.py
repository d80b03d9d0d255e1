"""Bytes to a Manuscript. One reader serves each kind of file, and none knows a plan or any statistics."""

from ledger.formats.characters import squeezed, utf8
from ledger.formats.dispatch import REPORT_SUFFIXES, read, size_limit, unpacked
from ledger.formats.structured import VALUE, from_object, load_json

__all__ = ["REPORT_SUFFIXES", "VALUE", "from_object", "load_json", "read", "size_limit", "squeezed", "unpacked", "utf8"]
