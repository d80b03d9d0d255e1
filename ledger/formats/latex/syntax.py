"""LaTeX source as a tree of nodes."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from ledger import limits
from ledger.patterns import pattern


# A long table has too many of these for the garbage collector to visit.
class BraceGroup(Struct, frozen=True, cache_hash=True, gc=False):
    nodes: "TexNodes"


class Environment(Struct, eq=False):
    name: str
    nodes: list["TexNode"]


class Verbatim(Struct, frozen=True):
    text: str


TexNode = str | BraceGroup | Environment | Verbatim
"""A string is a command with its backslash, one special character, a space, PARAGRAPH or a run of plain text."""

TexNodes = tuple[TexNode, ...]

PARAGRAPH = "\\par"

_WORD = r"[^\\{}$&^_~%#\[\]*()\s]++"
_WORDS = rf"{_WORD}(?:\ {_WORD})*+"  # not rejected
_COMMAND = r"\\(?:[a-zA-Z@]++|.)"  # \alpha, \%
_PARAMETER = r"\#\#?\d?"  # #1, ##2
_TOKEN = pattern(rf"\s++|{_WORDS}|{_COMMAND}|{_PARAMETER}|.", re.DOTALL)

# Within these, the special characters mean nothing.
_COMMENT = r"%(?P<comment>[^\n]*+)(?:\n[ \t]*+(?!\n))?"  # it takes the line's end, unless a blank line follows
_RAW_NAME = r"comment|[vV]erbatim\*?|lstlisting|minted|filecontents\*?"
_RAW_ENVIRONMENT = rf"\\begin\s*+\{{(?P<raw_name>{_RAW_NAME})\}}(?P<raw>.*?)(?:\\end\{{(?P=raw_name)\}}|\Z)"
_VERB = r"\\verb\*?(?P<fence>[^\w\s])(?P<verb>[^\n]{0,500}?)(?P=fence)"  # \verb|a%b|
_URL = r"\\url\s*+\{(?P<url>[^{}#]*+)\}"  # \url{a%b}
_LINK_TARGET = r"\\href\s*+\{(?P<target>[^{}#]*+)\}"  # the first half of \href{a%b}{text}
_ESCAPE = r"\\[\\%]"  # matched only so that its second character starts none of the others
_LITERAL = pattern("|".join([_ESCAPE, _COMMENT, _RAW_ENVIRONMENT, _VERB, _URL, _LINK_TARGET]), re.DOTALL)


def parse(source: str, name: str) -> TexNodes:
    """Split source into tokens, without its comments, and nest them by their braces."""
    open_groups: list[list[TexNode]] = [[]]
    position = 0
    for literal in _literals(source):
        _add_tokens(_TOKEN.findall(source, position, literal.start()), open_groups, name)
        open_groups[-1] += _nodes_of_literal(literal)
        position = literal.end()
    _add_tokens(_TOKEN.findall(source, position), open_groups, name)
    while len(open_groups) > 1:
        _close_group(open_groups)
    return tuple(open_groups[0])


def _literals(source: str) -> Iterator[re.Match[str]]:
    return (match for match in _LITERAL.finditer(source) if match.lastgroup)


def _nodes_of_literal(literal: re.Match[str]) -> list[TexNode]:
    kind = literal.lastgroup
    if kind in ("verb", "url"):
        return [Verbatim(literal[kind])]
    if kind == "comment" and literal.string.startswith("\n", literal.end()):
        return [PARAGRAPH]
    if kind == "raw" and not literal["raw_name"].startswith(("comment", "filecontents")):
        return [Environment("verbatim", [Verbatim(literal["raw"])])]
    return []


def _add_tokens(tokens: list[str], open_groups: list[list[TexNode]], name: str) -> None:
    nodes = open_groups[-1]
    for token in tokens:
        if token == "{":
            nodes = []
            open_groups.append(nodes)
            limits.DOCUMENT_DEPTH.check(len(open_groups), name)
        elif token == "}":
            _close_group(open_groups)
            nodes = open_groups[-1]
        elif token == " " or not token.isspace():
            nodes.append(token)
        elif token.count("\n") > 1:
            nodes.append(PARAGRAPH)
        else:
            nodes.append(" ")


def _close_group(open_groups: list[list[TexNode]]) -> None:
    """A brace that closes nothing is dropped."""
    if len(open_groups) > 1:
        nodes = open_groups.pop()
        open_groups[-1].append(BraceGroup(tuple(nodes)))


def source_of(nodes: Iterable[TexNode]) -> str:
    """Give nodes as they were typed but without their braces, for a name or a number."""
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(node)
        elif isinstance(node, Verbatim):
            parts.append(node.text)
        else:
            parts.append(source_of(node.nodes))
    return "".join(parts)


def is_command(node: TexNode | None) -> bool:
    return isinstance(node, str) and node.startswith("\\")
