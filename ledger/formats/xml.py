"""XML from a stranger, parsed with no entities, no DTD and no network. Names are matched in any namespace."""

from typing import Any

from lxml import etree

from ledger import limits

XmlNode = etree._Element


def parse(data: bytes, name: str, encoding: str | None = None) -> XmlNode:
    return _run_parser(data, name, encoding=encoding)


def check(data: bytes, name: str) -> None:
    """Fail wherever `parse` would. To build no tree takes a tenth of the time."""
    _run_parser(data, name, target=_NoTree())


class _NoTree:
    """Stands in for lxml's tree builder, and asks to be told of nothing."""

    def close(self) -> None:
        pass


def _run_parser(data: bytes, name: str, **options: Any) -> XmlNode:
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True, remove_pis=True, **options
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in str(error):  # libxml2 stops at the same depth as the limit
            limits.DOCUMENT_DEPTH.check(limits.DOCUMENT_DEPTH.most + 1, name)
        raise


def local_name(node: XmlNode) -> str:
    """Give a node's tag without its namespace, or a blank for an entity."""
    tag: object = node.tag
    if not isinstance(tag, str):
        return ""
    return tag.rpartition("}")[2]


def attribute(node: XmlNode | None, name: str) -> str:
    """Give an attribute's value, or a blank."""
    if node is None:
        return ""
    for key, value in node.items():
        if str(key).rpartition("}")[2] == name:
            return str(value)
    return ""


def attributes(node: XmlNode) -> dict[str, str]:
    return {str(key).rpartition("}")[2]: str(value) for key, value in node.items()}


def child(node: XmlNode | None, *path: str) -> XmlNode | None:
    """Go down to the first child of each name in turn."""
    for name in path:
        if node is None:
            return None
        node = next(node.iterchildren(f"{{*}}{name}"), None)
    return node


def children(node: XmlNode | None, name: str) -> list[XmlNode]:
    if node is None:
        return []
    return list(node.iterchildren(f"{{*}}{name}"))
