"""A LaTeX manuscript, or a fragment of one, as it would be typeset."""

from collections.abc import Callable

from ledger.formats.latex import macros
from ledger.formats.latex.blocks import NUMBER_WITHIN, BlockSetter
from ledger.formats.latex.cursor import Cursor
from ledger.formats.latex.environments import with_environments
from ledger.formats.latex.sources import SourceFiles
from ledger.formats.latex.syntax import BraceGroup, Environment, TexNode, TexNodes
from ledger.model.manuscript import Manuscript

# The commands of a preamble that show in the document, each with its number of arguments.
_READ_IN_PREAMBLE = {
    **dict.fromkeys(("\\title", "\\abstract", macros.TABLE_FORMAT_COMMAND, macros.UNREAD_COMMAND), 1),
    **dict.fromkeys(NUMBER_WITHIN, 2),
}


def read(source: str, name: str, fetch: Callable[[str], bytes | None] | None) -> Manuscript:
    files = SourceFiles(name, fetch)
    nodes = files.parse(source)
    nodes = macros.Expansion(name, files).expand(nodes)
    nodes = with_environments(nodes, name)
    nodes = _typeset_part(nodes)
    setter = _typeset(nodes, name)
    return setter.builder.manuscript(list(files.inputs))


def _typeset_part(nodes: TexNodes) -> TexNodes:
    """Give the document, after the little of its preamble that shows in it. A fragment is given whole."""
    preamble: list[TexNode] = []
    cursor = Cursor(nodes)
    for node in cursor:
        if isinstance(node, Environment) and node.name == "document":
            return (*preamble, *node.nodes)
        if isinstance(node, Environment) and node.name == "abstract":
            preamble.append(node)
        elif isinstance(node, str) and node in _READ_IN_PREAMBLE:
            preamble.append(node)
            cursor.skip("*[")
            for _ in range(_READ_IN_PREAMBLE[node]):
                preamble.append(BraceGroup(cursor.argument()))
    return nodes


def _typeset(nodes: TexNodes, name: str) -> BlockSetter:
    """Like LaTeX, this runs a second time if a \\ref comes before its \\label."""
    setter = BlockSetter(name, labels={})
    setter.set_paragraphs(nodes)
    labels = setter.counters.labels
    if setter.unknown_labels & labels.keys():
        setter = BlockSetter(name, labels)
        setter.set_paragraphs(nodes)
    return setter
