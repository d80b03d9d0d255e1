"""Bytes to a Manuscript. One reader serves each kind of file, and none knows a plan or any statistics.

Start at `dispatch`, which picks the reader. The readers are in `text`, `markup`, `office`, `latex` and `pdf`, and in
`structured` for Parquet and JSON. A reader of prose gathers its text with `styled`, and hands it to `builder`.
"""

from ledger.formats.characters import squeezed, utf8
from ledger.formats.dispatch import REPORT_SUFFIXES, read, size_limit, unpacked
from ledger.formats.structured import VALUE, from_object, load_json

__all__ = ["REPORT_SUFFIXES", "VALUE", "from_object", "load_json", "read", "size_limit", "squeezed", "unpacked", "utf8"]
