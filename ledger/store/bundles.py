"""Packing a study for an editor."""

import html
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ledger.store import files

_PACKED_ALREADY = (".parquet", ".docx", ".xlsx", ".gz")
_PLAIN_FILE = 0o100644 << 16


def write(path: Path, contents: Mapping[str, bytes]) -> None:
    """Write a zip with fixed dates and modes, so that it says nothing of the machine that made it."""
    with files.replacing(path) as file, zipfile.ZipFile(file, "w") as bundle:
        for name, data in contents.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = _PLAIN_FILE
            method = zipfile.ZIP_STORED if name.endswith(_PACKED_ALREADY) else zipfile.ZIP_DEFLATED
            bundle.writestr(member, data, method, compresslevel=1)


def name_in(data: bytes, authors: Iterable[str]) -> str | None:
    """Give the first author whom a file names, in its text or, for Word and Excel, in any part of it."""
    text = _searchable_text(data)
    for author in authors:
        if any(re.search(spelling, text) for spelling in _spellings(author)):
            return author
    return None


def _searchable_text(data: bytes) -> str:
    """Join the file's text as it is and without each kind of markup that can stand within a name."""
    parts = [data]
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            parts = [package.read(member) for member in package.infolist()]
    texts = [part.replace(b"\0", b"").decode(errors="ignore") for part in parts]
    texts += [re.sub("<[^<>]*>", "", text) for text in texts]  # Word splits names over runs
    texts += [re.sub(r"\\[nt]", " ", text) for text in texts if "\\" in text]  # a record's line breaks
    texts += [re.sub(r"\\[`'^\"~=.]|[{}]", "", text) for text in texts if "\\" in text]  # LaTeX's accents
    return _without_accents(html.unescape(" ".join(texts)))


def _spellings(author: str) -> Iterator[str]:
    """Yield patterns for the name and each address in "First Last <address>", starting at any word: "Last, First"."""
    name = re.split(r"[<(]", author)[0]
    addresses = re.findall(r"[\w.+-]+@[\w.-]+", author)
    for form in [name, *addresses]:
        words = re.findall(r"\w+", _without_accents(form))
        for start in range(len(words)):
            rotated = r"[\W_]{0,3}".join(words[start:] + words[:start])
            yield rf"(?<![^\W_]){rotated}(?![^\W_])"


def _without_accents(text: str) -> str:
    """Encodings and typists treat accents differently."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
