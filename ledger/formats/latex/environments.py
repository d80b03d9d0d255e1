"""Pairing each \\begin with its \\end. It comes after the macros, since a macro may hold only one of the two."""

from collections.abc import Sequence

from ledger import limits
from ledger.formats.latex.cursor import Cursor
from ledger.formats.latex.syntax import BraceGroup, Environment, TexNode, TexNodes


def with_environments(nodes: Sequence[TexNode], name: str) -> TexNodes:
    """Nest what lies between each \\begin and its \\end. One that never ends runs to the end of its group."""
    outermost: list[TexNode] = []
    innermost = outermost
    open_environments: list[Environment] = []
    cursor = Cursor(nodes)
    for node in cursor:
        if node == "\\begin":
            environment = Environment(cursor.name(), [])
            innermost.append(environment)
            innermost = environment.nodes
            open_environments.append(environment)
            limits.DOCUMENT_DEPTH.check(1 + len(open_environments), name)
        elif node == "\\end":
            _close(cursor.name(), open_environments)
            innermost = open_environments[-1].nodes if open_environments else outermost
        elif type(node) is BraceGroup:
            innermost.append(BraceGroup(with_environments(node.nodes, name)))
        else:
            innermost.append(node)
    return tuple(outermost)


def _close(ending: str, open_environments: list[Environment]) -> None:
    """Close the innermost environment of this name, and any that were left open inside it."""
    for depth in reversed(range(len(open_environments))):
        if open_environments[depth].name == ending:
            del open_environments[depth:]
            return
