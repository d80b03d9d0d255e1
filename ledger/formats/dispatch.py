"""Which reader a file needs. Heavy readers are imported only for their own format."""

import gzip
import io
import zlib
from collections.abc import Callable

import polars as pl

from ledger import limits
from ledger.errors import InputError, LedgerError
from ledger.formats import structured
from ledger.formats.characters import utf8
from ledger.formats.text import delimited
from ledger.formats.text.layout import RateHeader
from ledger.model.manuscript import Manuscript

Fetch = Callable[[str], bytes | None]

_MARKDOWN = ("md", "markdown", "qmd", "rmd")
_HTML = ("html", "htm", "xhtml")
_JATS = ("xml", "nxml")
_JSON = ("json", "jsonl", "ndjson")
_OFFICE = ("xlsx", "docx")
_MARKUP = (*_MARKDOWN, *_HTML, *_JATS, "tex")
_DOCUMENTS = (*_MARKUP, *_JSON, *_OFFICE, "pdf")
REPORT_SUFFIXES = frozenset(
    {"pdf", "csv", "tsv", "txt", "gz", "parquet", "tex", "md", "markdown", *_OFFICE, *_HTML, *_JATS, *_JSON}
)

_GZIP_START = b"\x1f\x8b"
_ZIP_START = b"PK\x03\x04"
_OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"
_PDF_START = b"%PDF"
_PARQUET_START_AND_END = b"PAR1"
_NEVER_IN_TEXT = b"\0" * 8

_UNPACKED_AT_ONCE = 16 * limits.MIB
_LONGEST_REASON = 200


def read(
    data: bytes, name: str, rate_header: RateHeader, *, fetch: Fetch | None = None, visible_only: bool = False
) -> Manuscript:
    """Read a file as its reader would see it.

    `rate_header` says how much a row looks like a header. `fetch` gives a file beside this one by its relative path,
    or None. With `visible_only`, a workbook is read as it is shown and not as it is stored.
    """
    try:
        return _read_any(data, name, rate_header, fetch, visible_only)
    except LedgerError:
        raise
    except RecursionError as error:
        raise limits.LimitError(f"{name} is nested too deeply to be read. Save it again in a simpler form.") from error
    except (Exception, pl.exceptions.PanicException) as error:  # each format's library fails in its own ways
        raise _damaged_error(name, error) from error


def _read_any(data: bytes, name: str, rate_header: RateHeader, fetch: Fetch | None, visible_only: bool) -> Manuscript:
    data, suffix = unpacked(data, name)
    size_limit(name).check(len(data), name)
    if data.startswith(_PDF_START) or suffix == "pdf":
        from ledger.formats.pdf import document

        return document.read(data, name)
    if data.startswith(_OLD_OFFICE_START):
        raise InputError(f"{name} is an old or password-protected Office file. Save it as .xlsx or .docx.")
    if _is_parquet(data) or suffix == "parquet":
        return Manuscript(name, [structured.read_parquet(data, name)])
    if data.startswith(_ZIP_START) or suffix in _OFFICE:
        return _read_office(data, name, visible_only)
    return _read_text(utf8(data), name, suffix, rate_header, fetch)


def _is_parquet(data: bytes) -> bool:
    return data.startswith(_PARQUET_START_AND_END) and data.endswith(_PARQUET_START_AND_END)


def _read_office(data: bytes, name: str, visible_only: bool) -> Manuscript:
    from ledger.formats.office.package import Package

    package = Package(data, name)
    if package.is_word:
        from ledger.formats.office import word

        return word.read(package)
    from ledger.formats.office import workbook

    return workbook.read(package, visible_only=visible_only)


def _read_text(data: bytes, name: str, suffix: str, rate_header: RateHeader, fetch: Fetch | None) -> Manuscript:
    if suffix in _JSON:
        content = structured.load_json(data, name)
        return Manuscript(name, [structured.from_object(content, name, rate_header)])
    if suffix in _MARKUP:
        return _read_markup(data.decode(), name, suffix, fetch)
    if suffix == "txt":
        from ledger.formats.text import plain

        if plain.is_prose(data, name, rate_header):
            limits.DOCUMENT_BYTES.check(len(data), name)
            return plain.read(data.decode(), name)
    return Manuscript(name, [delimited.read(data, name, rate_header)])


def _read_markup(source: str, name: str, suffix: str, fetch: Fetch | None) -> Manuscript:
    if suffix == "tex":
        from ledger.formats.latex import document

        return document.read(source, name, fetch)
    if suffix in _JATS:
        from ledger.formats.markup import jats

        return jats.read(source, name)
    if suffix in _MARKDOWN:
        from ledger.formats.markup import markdown

        return markdown.read(source, name)
    from ledger.formats.markup import webpage

    return webpage.read(source, name)


def size_limit(name: str, start: bytes = b"") -> limits.Limit:
    """Give the limit on the bytes of a file with this name and, if they are known, these first bytes."""
    if _suffix(name) in _DOCUMENTS:
        return limits.DOCUMENT_BYTES
    if start.startswith((_GZIP_START, _PARQUET_START_AND_END)):
        return limits.TABLE_BYTES
    if start.startswith((_ZIP_START, _OLD_OFFICE_START, _PDF_START)) or _NEVER_IN_TEXT in start:
        return limits.DOCUMENT_BYTES
    return limits.TABLE_BYTES


def unpacked(data: bytes, name: str) -> tuple[bytes, str]:
    """Give a file's content, out of gzip if it was in it, and its suffix."""
    if not data.startswith(_GZIP_START):
        return data, _suffix(name)
    content = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while chunk := stream.read(_UNPACKED_AT_ONCE):
                limits.check_unpacked(len(data), content.tell() + len(chunk), size_limit(name), name)
                content.write(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise _damaged_error(name, error) from error
    return content.getvalue(), _suffix(name)


def _suffix(name: str) -> str:
    return name.lower().removesuffix(".gz").rpartition(".")[2]


def _damaged_error(name: str, cause: BaseException) -> InputError:
    first_line = str(cause).strip().partition("\n")[0]
    reason = first_line[:_LONGEST_REASON] or type(cause).__name__
    return InputError(f"{name} is damaged, or not what its name says ({reason}). Save it again.")
