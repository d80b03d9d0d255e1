"""Packing a study for an editor."""

import html
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from ledger.store import files

_PACKED = (".parquet", ".docx", ".xlsx", ".gz")


def write(path: Path, contents: Mapping[str, bytes]) -> None:
    """With fixed dates and modes, so that the zip says nothing of the machine that made it."""
    with files.replacing(path) as file, zipfile.ZipFile(file, "w") as bundle:
        for name, data in contents.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            bundle.writestr(member, data, zipfile.ZIP_STORED if name.endswith(_PACKED) else zipfile.ZIP_DEFLATED, 1)


def name_in(data: bytes, authors: Iterable[str]) -> str | None:
    """The first author whom a file names, in its text or, for Word and Excel, in any part of it."""
    parts = [data]
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            parts = [package.read(member) for member in package.infolist()]
    texts = [part.replace(b"\0", b"").decode(errors="ignore") for part in parts]
    texts += [re.sub("<[^<>]*>", "", each) for each in texts]  # Word splits names over runs
    texts += [re.sub(r"\\[nt]", " ", each) for each in texts if "\\" in each]  # a record's line breaks
    texts += [re.sub(r"\\[`'^\"~=.]|[{}]", "", each) for each in texts if "\\" in each]  # LaTeX's accents
    text = _plain(html.unescape(" ".join(texts)))
    for author in authors:
        forms = [re.split(r"[<(]", author)[0], *re.findall(r"[\w.+-]+@[\w.-]+", author)]
        words = [re.findall(r"\w+", _plain(form)) for form in forms]
        patterns = [r"[\W_]{0,3}".join(each[turn:] + each[:turn]) for each in words for turn in range(len(each))]
        if any(re.search(rf"(?<![^\W_]){pattern}(?![^\W_])", text) for pattern in patterns):
            return author
    return None


def _plain(text: str) -> str:
    """Without accents, which encodings and typists treat differently."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
