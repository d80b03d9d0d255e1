"""The zip package that holds a Word document or a workbook, and how its XML spells simple values."""

import io
import posixpath
import zipfile

from ledger import limits
from ledger.errors import InputError
from ledger.formats import xml
from ledger.formats.xml import XmlNode

TRUE_SPELLINGS = ("1", "true")
_OFF_SPELLINGS = ("0", "false", "off", "none")
MOST_DIGITS = 9
"""A count or an index with more digits than this is taken as not given."""


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._paths = set(self._archive.namelist())
        self._packed_size = len(data)
        self._bytes_read = 0
        unpacked_size = sum(part.file_size for part in self._archive.infolist())
        limits.check_unpacked(self._packed_size, unpacked_size, limits.DOCUMENT_BYTES, name)

    @property
    def is_word(self) -> bool:
        return any(path.startswith("word/") for path in self._paths)

    def main_path(self) -> str:
        """Give the path of the document or workbook itself."""
        declared_paths = self.related_paths("", "officeDocument").values()
        for path in (*declared_paths, "word/document.xml", "xl/workbook.xml"):
            if path in self._paths and path.startswith(("word/", "xl/")):
                return path
        raise InputError(f"{self.name} is neither a Word document nor a workbook. Save it as .docx or .xlsx.")

    def part(self, path: str) -> XmlNode:
        return self.parse(self.unpack(path), path)

    def unpack(self, path: str) -> bytes:
        content = self._archive.read(path)
        self._bytes_read += len(content)  # one part may be asked for many times
        limits.check_unpacked(self._packed_size, self._bytes_read, limits.DOCUMENT_BYTES, self.name)
        return content

    def parse(self, content: bytes, path: str) -> XmlNode:
        root = xml.parse(content, self.name)
        if root.getroottree().docinfo.doctype:  # type: ignore[attr-defined]
            raise InputError(f"{self.name} is damaged: its part {path} declares a document type. Save it again.")
        return root

    def related_paths(self, source: str, kind: str) -> dict[str, str]:
        """Give the paths of the parts of one kind that a part refers to, by the ids that it uses for them."""
        folder, file = posixpath.split(source)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        if listing not in self._paths:
            return {}
        paths = {}
        for relation in self.part(listing):
            target = posixpath.join(folder, xml.attribute(relation, "Target"))
            path = posixpath.normpath(target).lstrip("/")
            if xml.attribute(relation, "Type").endswith(f"/{kind}") and path in self._paths:
                paths[xml.attribute(relation, "Id")] = path
        return paths

    def related_part(self, source: str, kind: str) -> XmlNode | None:
        """Give the first part of this kind that a part refers to."""
        paths = list(self.related_paths(source, kind).values())
        if not paths:
            return None
        return self.part(paths[0])


def is_on(switch: XmlNode | None) -> bool:
    """Read a property such as <b/>, which is on if it is there and does not say otherwise."""
    return switch is not None and xml.attribute(switch, "val") not in _OFF_SPELLINGS


def setting(node: XmlNode | None, *path: str) -> str:
    """Read a property such as <vertAlign val="superscript"/>, at this path under the node, or give a blank."""
    return xml.attribute(xml.child(node, *path), "val")


def whole_number(text: str, default: int = 0) -> int:
    if text.isdecimal() and len(text) <= MOST_DIGITS:
        return int(text)
    return default
