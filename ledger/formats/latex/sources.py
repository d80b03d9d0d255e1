"""A manuscript's source, and the other files that it draws in with \\input."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ledger import limits
from ledger.formats.characters import lines_of, utf8
from ledger.formats.latex import syntax
from ledger.formats.latex.cursor import Cursor
from ledger.formats.latex.syntax import BraceGroup, TexNode, TexNodes, is_command
from ledger.patterns import pattern

_NOT_RELATIVE = pattern(r"^[/~]|[\\:|\0]")  # /etc/a, ~/a, C:\a, |command
_DOCUMENT = BraceGroup(("document",))


class SourceFiles:
    """Parses each file once, and holds all of them together to the limits."""

    def __init__(self, name: str, fetch: Callable[[str], bytes | None] | None) -> None:
        self.inputs: dict[str, TexNodes] = {}
        """The files that were drawn in, by their paths from the manuscript's folder."""
        self.characters = 0
        self._name = name
        self._fetch = fetch
        self._open_paths = [posixpath.basename(name)]

    def parse(self, source: str) -> TexNodes:
        self.characters += len(source)
        limits.DOCUMENT_BYTES.check(self.characters, self._name)
        return syntax.parse("\n".join(lines_of(source)), self._name)

    def find(self, path: str) -> str | None:
        """Load the file that \\input means by this path, and give its real path: `a.tex` for `a`."""
        if _NOT_RELATIVE.search(path):
            return None
        for candidate in candidates(path):
            if candidate in self.inputs or self.is_open(candidate):
                return candidate
            data = self._fetch(candidate) if self._fetch else None
            if data is not None:
                limits.LATEX_INPUTS.check(len(self.inputs) + 1, self._name)
                self.inputs[candidate] = self.parse(utf8(data).decode())
                return candidate
        return None

    def is_open(self, path: str) -> bool:
        return path in self._open_paths

    @contextmanager
    def opened(self, path: str) -> Iterator[TexNodes]:
        """Give the nodes of a file that `find` has loaded."""
        self._open_paths.append(path)
        limits.LATEX_INPUT_DEPTH.check(len(self._open_paths), self._name)
        yield _without_preamble(self.inputs[path])
        self._open_paths.pop()


def take_file_name(cursor: Cursor) -> TexNodes:
    """Take the name from `\\input{a}`, or from `\\input a`, where it runs to the next space or command."""
    cursor.skip_spaces()
    if isinstance(cursor.peek(), BraceGroup):
        return cursor.argument()
    parts: list[TexNode] = []
    for node in cursor:
        if not isinstance(node, str) or node == " " or is_command(node):
            cursor.put_back([node])
            break
        word, space, rest = node.partition(" ")
        parts.append(word)
        if space:
            cursor.put_back([rest])
            break
    return tuple(parts)


def path_of(file_name: str) -> str:
    return posixpath.normpath(file_name.replace("\\_", "_"))


def candidates(path: str) -> list[str]:
    """List the files that a path may mean, the likeliest first."""
    if path.endswith(".tex"):
        return [path]
    if "." in posixpath.basename(path):
        return [path, f"{path}.tex"]
    return [f"{path}.tex", path]


def is_outside_the_folder(path: str) -> bool:
    return bool(_NOT_RELATIVE.search(path)) or path.partition("/")[0] == ".."


def _without_preamble(nodes: TexNodes) -> TexNodes:
    """A file that can also be typeset alone must not end the manuscript that draws it in."""
    edges = [index for index, node in enumerate(nodes) if node == _DOCUMENT]
    if len(edges) < 2 or "\\documentclass" not in nodes:
        return nodes
    after_begin = edges[0] + 1
    end_command = edges[-1] - 1
    return nodes[after_begin:end_command]
