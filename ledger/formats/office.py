"""The zip package that holds a Word document or a workbook."""

import io
import posixpath
import zipfile

from ledger import limits
from ledger.errors import InputError
from ledger.formats import xml

_OFF = ("0", "false", "off", "none")


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._paths = set(self._archive.namelist())
        self._packed = len(data)
        self._bytes_read = 0
        size = sum(part.file_size for part in self._archive.infolist())
        limits.check_unpacked(self._packed, size, limits.DOCUMENT_BYTES, name)

    @property
    def is_word(self) -> bool:
        return any(path.startswith("word/") for path in self._paths)

    def main_path(self) -> str:
        """Give the path of the document or workbook itself."""
        for path in (*self.related("", "officeDocument").values(), "word/document.xml", "xl/workbook.xml"):
            if path in self._paths and path.startswith(("word/", "xl/")):
                return path
        raise InputError(f"{self.name} is neither a Word document nor a workbook. Save it as .docx or .xlsx.")

    def part(self, path: str) -> xml.Node:
        content = self._archive.read(path)
        self._bytes_read += len(content)  # one part may be asked for many times
        limits.check_unpacked(self._packed, self._bytes_read, limits.DOCUMENT_BYTES, self.name)
        root = xml.parse(content, self.name)
        if root.getroottree().docinfo.doctype:  # type: ignore[attr-defined]
            raise InputError(f"{self.name} is damaged: its part {path} declares a document type. Save it again.")
        return root

    def related(self, source: str, kind: str) -> dict[str, str]:
        """Give the paths of the parts of one kind that a part refers to, by the ids that it uses for them."""
        folder, file = posixpath.split(source)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        if listing not in self._paths:
            return {}
        paths = {}
        for relation in self.part(listing):
            path = posixpath.normpath(posixpath.join(folder, xml.attribute(relation, "Target"))).lstrip("/")
            if xml.attribute(relation, "Type").endswith(f"/{kind}") and path in self._paths:
                paths[xml.attribute(relation, "Id")] = path
        return paths

    def related_part(self, source: str, kind: str) -> xml.Node | None:
        for path in self.related(source, kind).values():
            return self.part(path)
        return None


def is_on(switch: xml.Node | None) -> bool:
    """Read a property such as <b/>, which is on if it is there and does not say otherwise."""
    return switch is not None and xml.attribute(switch, "val") not in _OFF


def whole_number(text: str, default: int = 0) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default
