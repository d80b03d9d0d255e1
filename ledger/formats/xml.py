"""XML from a stranger, parsed with no entities, no DTD and no network."""

from lxml import etree

from ledger import limits

Node = etree._Element


def parse(data: bytes, name: str, encoding: str | None = None) -> Node:
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in str(error):
            limits.DOCUMENT_DEPTH.check(limits.DOCUMENT_DEPTH.most + 1, name)
        raise


def local_name(node: Node) -> str:
    """Give a node's tag without its namespace. An entity has none."""
    tag: object = node.tag
    if not isinstance(tag, str):
        return ""
    return tag.rpartition("}")[2]


def attribute(node: Node | None, name: str) -> str:
    """Give an attribute's value, whatever its namespace, or a blank."""
    if node is None:
        return ""
    for key, value in node.items():
        if str(key).rpartition("}")[2] == name:
            return str(value)
    return ""


def child(node: Node | None, *path: str) -> Node | None:
    """Go down to the first child of each name in turn, whatever its namespace."""
    for name in path:
        if node is None:
            return None
        node = next(node.iterchildren(f"{{*}}{name}"), None)
    return node


def children(node: Node | None, name: str) -> list[Node]:
    if node is None:
        return []
    return list(node.iterchildren(f"{{*}}{name}"))
