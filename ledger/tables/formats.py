"""Which reader a file needs. Heavy readers are imported only for their own format."""

import gzip
import io
import zipfile
from collections.abc import Collection

import polars as pl

from ledger import limits
from ledger.errors import InputError, LedgerError
from ledger.tables import delimited, structured
from ledger.tables.sheet import Sheet
from ledger.tables.text import utf8

_MARKDOWN = ("md", "markdown", "qmd", "rmd")
_HTML = ("html", "htm", "xhtml")
_JSON = ("json", "jsonl", "ndjson")
REPORT_SUFFIXES = frozenset(
    {"csv", "tsv", "txt", "gz", "xlsx", "parquet", "docx", "tex", "md", "markdown", *_HTML, *_JSON}
)


def sheets_of(data: bytes, name: str, wanted: Collection[str] = (), *, visible_only: bool = False) -> list[Sheet]:
    """Every table in a file. `wanted` are headers that the plan names, as `headers.key` gives them."""
    try:
        data, suffix = unpacked(data, name)
        return _read(data, name, suffix, wanted, visible_only)
    except LedgerError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:  # each format's library fails in its own ways
        reason = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise InputError(f"{name} is damaged, or not what its name says ({reason}). Save it again.") from error


def unpacked(data: bytes, name: str) -> tuple[bytes, str]:
    """A file's content, out of gzip if it was in it, and its suffix."""
    suffix = name.lower().removesuffix(".gz").rpartition(".")[2]
    if not data.startswith(b"\x1f\x8b"):
        return data, suffix
    content = io.BytesIO()
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        while chunk := stream.read(16 * limits.MIB):
            limits.check_unpacked(len(data), content.tell() + len(chunk), limits.TABLE_BYTES, name)
            content.write(chunk)
    return content.getvalue(), suffix


def _read(data: bytes, name: str, suffix: str, wanted: Collection[str], visible_only: bool) -> list[Sheet]:
    if data.startswith(b"%PDF") or suffix == "pdf":
        raise InputError(
            f"{name} is a PDF, whose tables cannot be read reliably. "
            "Send its source instead: the Word, LaTeX, Markdown or HTML file."
        )
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or password-protected Office file. Save it as .xlsx or .docx.")
    if (data.startswith(b"PAR1") and data.endswith(b"PAR1")) or suffix == "parquet":
        return structured.parquet(data, name, wanted)
    if data.startswith(b"PK\x03\x04") or suffix in ("xlsx", "docx"):
        return _office(data, name, wanted, visible_only)
    if suffix not in (*_MARKDOWN, *_HTML, *_JSON, "tex"):
        return delimited.read(utf8(data), name, wanted)
    limits.DOCUMENT_BYTES.check(len(data), name)
    if suffix in _JSON:
        return structured.json_file(utf8(data), name, wanted)
    if suffix == "tex":
        from ledger.tables import latex

        return latex.manuscript(utf8(data), name, wanted)
    from ledger.tables import web

    return (web.markdown if suffix in _MARKDOWN else web.page)(utf8(data), name, wanted)


def _office(data: bytes, name: str, wanted: Collection[str], visible_only: bool) -> list[Sheet]:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        size = sum(part.file_size for part in package.infolist())
        is_word = any(part.startswith("word/") for part in package.namelist())
    limits.check_unpacked(len(data), size, limits.DOCUMENT_BYTES, name)
    if not is_word:
        return structured.workbook(data, name, wanted, visible_only=visible_only)
    from ledger.tables import word

    return word.manuscript(data, name, wanted)
