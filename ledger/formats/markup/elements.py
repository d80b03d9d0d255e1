"""The tree that HTML and JATS are both copied into, and the shape of a table in it."""

from collections.abc import Iterator, Mapping

from msgspec import Struct


class Element(Struct, eq=False, gc=False):
    """An element that a reader sees. Those that are hidden never enter the tree.

    A tree has no cycles. Made of such structs and of tuples, it costs the garbage collector nothing.
    """

    tag: str
    attributes: Mapping[str, str | None] = {}
    children: tuple["Element | str", ...] = ()
    bold: bool | None = None
    """It is None where the element is as bold as its parent."""
    raised: bool = False
    indent: float = 0

    def get(self, name: str, default: str = "") -> str:
        """Give an attribute's value. It is blank for one such as `hidden`, which has none."""
        return self.attributes.get(name, default) or ""

    def elements(self, *tags: str) -> list["Element"]:
        """Give the children with one of these tags or, with no tags, all that are not text."""
        if not tags:
            return [child for child in self.children if isinstance(child, Element)]
        return [child for child in self.children if isinstance(child, Element) and child.tag in tags]

    def descendants(self, *tags: str) -> Iterator["Element"]:
        """Give the outermost elements within this one that have one of these tags."""
        pending = list(reversed(self.children))
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                continue
            if node.tag in tags:
                yield node
            else:
                pending += node.children[::-1]

    def has(self, *tags: str) -> bool:
        return any(self.descendants(*tags))

    def characters(self) -> str:
        """Give all the text within this element, with its spaces as they are in the source."""
        parts = []
        for child in self.children:
            if isinstance(child, str):
                parts.append(child)
            else:
                parts.append(child.characters())
        return "".join(parts)


class TableRows(Struct, frozen=True):
    head: list[Element]
    body: list[Element]
    foot: list[Element]

    def in_order(self) -> list[Element]:
        return [*self.head, *self.body, *self.foot]

    def count_header_rows(self) -> int:
        """The header is the head or, where there is none, the first rows of header cells."""
        if self.head:
            return len(self.head)
        for index, row in enumerate(self.body):
            is_heading_in_the_body = index > 0 and len(row.elements()) == 1
            if is_heading_in_the_body or not _has_only_header_cells(row):
                return index
        return len(self.body)


def table_rows(table: Element) -> TableRows:
    rows = TableRows([], [], [])
    for part in table.elements("tr", "thead", "tbody", "tfoot"):
        if part.tag == "tr":
            rows.body.append(part)
        elif part.tag == "tfoot":
            rows.foot.extend(part.elements("tr"))
        elif part.tag == "thead" and not rows.head:  # a second head is shown where it stands
            rows.head.extend(part.elements("tr"))
        else:
            rows.body.extend(part.elements("tr"))
    return rows


def _has_only_header_cells(row: Element) -> bool:
    """A blank cell of data, as in a table's corner, does not count."""
    if not row.elements("th"):
        return False
    return not any(cell.characters().strip() for cell in row.elements("td"))
