"""LaTeX source as a tree of tokens, and the taking of a command's arguments from it."""

import re
from collections.abc import Iterable

from msgspec import Struct

from ledger import limits
from ledger.patterns import pattern


class Group(Struct):
    nodes: list["Node"]


class Environment(Struct):
    name: str
    nodes: list["Node"]


class Verbatim(Struct):
    text: str


Node = str | Group | Environment | Verbatim
"""A string is a command with its backslash, one special character, a space, PARAGRAPH or a run of plain text."""

PARAGRAPH = "\\par"
_LONGEST_OPTION = 500  # nodes; a bracket that is not closed by then is only a bracket

_PLAIN = r"[^\\{}$&^_~%#\[\]*()\s]"
_TOKEN = pattern(
    rf"""
      (?P<plain>{_PLAIN}++(?:\ {_PLAIN}++)*+)
    | (?P<space>\s++)
    | (?P<comment>%[^\n]*+(?:\n[ \t]*+(?!\n))?)
    | \\begin\s*+\{{(?P<raw>comment|[vV]erbatim\*?|lstlisting|minted|filecontents\*?)\}}
    | \\verb\*?(?P<fence>[^\w\s])(?P<verb>[^\n]{{0,500}}?)(?P=fence)
    | \\(?:url|href)\s*+\{{(?P<address>[^{{}}\#]*+)\}}
    | \\[a-zA-Z@]++ | \\. | \#\#?\d? | .
    """,
    re.VERBOSE | re.DOTALL,
)


def parse(source: str, name: str) -> list[Node]:
    """Split source into tokens, without its comments, and nest them by their braces."""
    open_groups: list[list[Node]] = [[]]
    position = 0
    while token := _TOKEN.match(source, position):
        position = token.end()
        nodes = open_groups[-1]
        text = token[0]
        if token.lastgroup == "raw":
            position = _take_raw(source, position, token["raw"], nodes)
        elif token.lastgroup:
            nodes += _special(token)
        elif text == "{":
            group = Group([])
            nodes.append(group)
            open_groups.append(group.nodes)
            limits.DOCUMENT_DEPTH.check(len(open_groups), name)
        elif text != "}":
            nodes.append(text)
        elif len(open_groups) > 1:
            open_groups.pop()
    return open_groups[0]


def _special(token: re.Match[str]) -> list[Node]:
    kind = token.lastgroup
    if kind == "plain":
        return [token[0]]
    if kind == "space":
        return [PARAGRAPH if token[0].count("\n") > 1 else " "]
    if kind == "verb":
        return [Verbatim(token["verb"])]
    if kind == "address" and token[0].startswith("\\url"):
        return [Verbatim(token["address"])]
    if kind == "comment" and token.string.startswith("\n", token.end()):
        return [PARAGRAPH]
    return []


def _take_raw(source: str, start: int, environment: str, nodes: list[Node]) -> int:
    closing = f"\\end{{{environment}}}"
    end = source.find(closing, start)
    if end < 0:
        end = len(source)
    if not environment.startswith(("comment", "filecontents")):
        nodes.append(Environment("verbatim", [Verbatim(source[start:end])]))
    return end + len(closing)


def with_environments(nodes: list[Node], name: str) -> list[Node]:
    """Nest what lies between each \\begin and its \\end. One that never ends runs to the end of its group."""
    opened = [Environment("", [])]
    cursor = Cursor(nodes)
    while cursor:
        node = cursor.take()
        if node == "\\begin":
            environment = Environment(source_of(cursor.argument()).strip(), [])
            opened[-1].nodes.append(environment)
            opened.append(environment)
            limits.DOCUMENT_DEPTH.check(len(opened), name)
        elif node == "\\end":
            ending = source_of(cursor.argument()).strip()
            depths = [depth for depth in range(1, len(opened)) if opened[depth].name == ending]
            if depths:
                del opened[depths[-1] :]
        elif isinstance(node, Group):
            opened[-1].nodes.append(Group(with_environments(node.nodes, name)))
        else:
            opened[-1].nodes.append(node)
    return opened[0].nodes


def source_of(nodes: Iterable[Node]) -> str:
    """Give nodes as they were typed, for a name or a number."""
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(node)
        elif isinstance(node, Verbatim):
            parts.append(node.text)
        else:
            parts.append(source_of(node.nodes))
    return "".join(parts)


def is_command(node: Node | None) -> bool:
    return isinstance(node, str) and node.startswith("\\")


class Cursor:
    """The nodes that are still to be read. It is true while there are any."""

    __slots__ = ("_pending",)

    def __init__(self, nodes: list[Node]) -> None:
        self._pending = nodes[::-1]

    def __bool__(self) -> bool:
        return bool(self._pending)

    def take(self) -> Node:
        return self._pending.pop()

    def peek(self) -> Node | None:
        return self._pending[-1] if self._pending else None

    def put_back(self, nodes: list[Node]) -> None:
        self._pending += reversed(nodes)

    def rest(self) -> list[Node]:
        rest = self._pending[::-1]
        self._pending.clear()
        return rest

    def skip_spaces(self) -> None:
        while self._pending and self._pending[-1] == " ":
            self._pending.pop()

    def takes(self, token: str) -> bool:
        """Take this token if it comes next."""
        if self.peek() != token:
            return False
        self._pending.pop()
        return True

    def argument(self) -> list[Node]:
        """Take a group's contents or, failing that, one command or character."""
        self.skip_spaces()
        if not self._pending:
            return []
        node = self._pending.pop()
        if isinstance(node, Group):
            return node.nodes
        if isinstance(node, str) and len(node) > 1 and node[0] not in "\\#":
            self._pending.append(node[1:])
            return [node[0]]
        return [node]

    def option(self, opening: str = "[", closing: str = "]") -> list[Node] | None:
        """Take an argument in brackets, if one comes next."""
        start = len(self._pending) - 1
        if start > 0 and self._pending[start] == " ":
            start -= 1
        if start < 0 or self._pending[start] != opening:
            return None
        for end in range(start - 1, max(start - _LONGEST_OPTION, -1), -1):
            if self._pending[end] == closing:
                option = self._pending[end + 1 : start][::-1]
                del self._pending[end:]
                return option
            if self._pending[end] == opening:
                break
        return None

    def skip(self, signature: str) -> None:
        """Pass over arguments: "{" for a required one, "[" and "(" for optional ones, and "*" for a star."""
        for kind in signature:
            if kind == "{":
                self.argument()
            elif kind == "[":
                self.option()
            elif kind == "(":
                self.option("(", ")")
            else:
                self.takes("*")
