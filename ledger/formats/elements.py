"""What HTML and JATS have in common: a tree of elements with paragraphs, tables and MathML in it."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from ledger.formats import grid
from ledger.formats.builder import Builder
from ledger.formats.stream import Exhibit, Role
from ledger.formats.styled import PLAIN, Line, Style, Text

_WIDEST_SPAN = 1000  # as in browsers
_TALLEST_SPAN = 65_534
_SOURCE_SPACE = " \t\r\n"
_RAISED_CHILD = {"msup": 1, "msubsup": 2}
_UNSEEN_MATHS = frozenset({"annotation", "annotation-xml", "mphantom"})


class Element(Struct, eq=False):
    """An element that a reader sees. Those that are hidden never enter the tree."""

    tag: str
    attributes: dict[str, str] = {}
    children: list["Element | str"] = []
    bold: bool | None = None
    """None where it is as bold as its parent."""
    raised: bool = False
    indent: float = 0

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    def elements(self, *tags: str) -> list["Element"]:
        """Give the children with one of these tags or, with no tags, all that are not text."""
        return [child for child in self.children if isinstance(child, Element) and (not tags or child.tag in tags)]

    def descendants(self, *tags: str) -> Iterator["Element"]:
        """Give the outermost elements within this one that have one of these tags."""
        pending = self.elements()[::-1]
        while pending:
            element = pending.pop()
            if element.tag in tags:
                yield element
            else:
                pending += element.elements()[::-1]

    def has(self, *tags: str) -> bool:
        return next(self.descendants(*tags), None) is not None

    def characters(self) -> str:
        return "".join(child if isinstance(child, str) else child.characters() for child in self.children)


Handler = Callable[[Element, Style], None]


class Flow:
    """Walks a tree and tells the builder what it meets. A format adds its own `handlers` and `block_tags`."""

    def __init__(self, builder: Builder, block_tags: frozenset[str]) -> None:
        self.builder = builder
        self.line = Line()
        self.role: Role = "text"
        self.is_inline = False
        """The walk is inside a cell or a caption, where a new paragraph is only a space."""
        self._block_tags = block_tags
        self._postponed: list[Callable[[], object]] = []
        self.handlers: dict[str, Handler] = {
            "msup": self._script,
            "msubsup": self._script,
            "mfrac": self._fraction,
            "mfenced": self._fence,
            "msqrt": self._root,
            "mspace": self.space,
            "mtd": self._spaced,
            "mi": self._maths_token,
            "mn": self._maths_token,
            "mo": self._maths_token,
            "math": self._maths,
        }
        self._in_maths = False

    def visit(self, node: Element | str, style: Style = PLAIN) -> None:
        if isinstance(node, str):
            self._characters(node, style)
            return
        if node.tag in _UNSEEN_MATHS:
            return
        if node.bold is not None:
            style = style._replace(bold=node.bold)
        if node.raised:
            style = style._replace(raised=True)
        if node.indent and self.line.is_blank:
            self.line.set_in(node.indent)
        if handler := self.handlers.get(node.tag):
            handler(node, style)
            return
        is_block = node.tag in self._block_tags
        if is_block:
            self.end_paragraph()
        for child in node.children:
            self.visit(child, style)
        if is_block:
            self.end_paragraph()

    def contents(self, element: Element, style: Style = PLAIN) -> None:
        for child in element.children:
            self.visit(child, style)

    def end_paragraph(self) -> None:
        if self.is_inline:
            self.line.add(" ")
            return
        self.builder.paragraph(self.line.text(), self.role)
        self.line = Line()
        postponed, self._postponed = self._postponed, []
        for action in postponed:
            action()

    def postpone(self, action: Callable[[], object]) -> None:
        """Leave something that stands inside a paragraph or a table until that has ended."""
        self._postponed.append(action)

    def text_of(self, *elements: Element, style: Style = PLAIN) -> Text:
        """Give the contents of these elements as one line."""
        outer = self.line, self.is_inline
        self.line, self.is_inline = Line(), True
        for element in elements:
            self.line.set_in(element.indent)
            self.contents(element, style if element.bold is None else style._replace(bold=element.bold))
        text = self.line.text()
        self.line, self.is_inline = outer
        return text

    def space(self, element: Element, style: Style) -> None:
        self.line.add(" ")

    def skip(self, element: Element, style: Style) -> None:
        """Leave the element out."""

    def add_table(self, table: Element) -> Exhibit | None:
        head, body, foot = table_rows(table)
        rows = [*head, *body, *foot]
        contents = []
        for row in rows:
            style = Style(bold=bool(row.bold))
            contents.append([self._cell(cell, style) for cell in row.elements("td", "th")])
        header_rows = len(head)
        while not head and header_rows < len(body) and _is_header(body[header_rows], header_rows):
            header_rows += 1
        return self.builder.table(grid.flowed(contents, self.builder.name), len(rows), header_rows)

    def _cell(self, cell: Element, style: Style) -> tuple[Text, int, int]:
        height = _span(cell.get("rowspan"), _TALLEST_SPAN)
        width = _span(cell.get("colspan"), _WIDEST_SPAN)
        return self.text_of(cell, style=style), height, width

    def _characters(self, text: str, style: Style) -> None:
        if self._in_maths and not text.strip(_SOURCE_SPACE):
            return
        if self.line.is_blank:
            text = text.lstrip(_SOURCE_SPACE)
        self.line.add_spaced(text, style)

    def _maths(self, element: Element, style: Style) -> None:
        outer, self._in_maths = self._in_maths, True
        self.contents(element, style)
        self._in_maths = outer

    def _maths_token(self, element: Element, style: Style) -> None:
        if element.get("mathvariant").startswith("bold"):
            style = style._replace(bold=True)
        self.line.add(element.characters().strip(_SOURCE_SPACE), style)

    def _script(self, element: Element, style: Style) -> None:
        for index, part in enumerate(element.elements()):
            self.visit(part, style._replace(raised=style.raised or index == _RAISED_CHILD[element.tag]))

    def _fraction(self, element: Element, style: Style) -> None:
        self._joined(element, "/", style)

    def _fence(self, element: Element, style: Style) -> None:
        self.line.add(element.attributes.get("open", "("), style)
        self._joined(element, element.attributes.get("separators", ",")[:1], style)
        self.line.add(element.attributes.get("close", ")"), style)

    def _joined(self, element: Element, separator: str, style: Style) -> None:
        for index, part in enumerate(element.elements()):
            if index:
                self.line.add(separator, style)
            self.visit(part, style)

    def _root(self, element: Element, style: Style) -> None:
        self.line.add("√", style)
        self.contents(element, style)

    def _spaced(self, element: Element, style: Style) -> None:
        self.contents(element, style)
        self.line.add(" ")


def table_rows(table: Element) -> tuple[list[Element], list[Element], list[Element]]:
    """Give the rows of a table's head, body and foot."""
    parts: dict[str, list[Element]] = {"thead": [], "tbody": [], "tfoot": []}
    for part in table.elements("tr", *parts):
        if part.tag == "tr":
            parts["tbody"].append(part)
        elif part.tag == "thead" and parts["thead"]:
            parts["tbody"] += part.elements("tr")  # a second head is shown where it stands
        else:
            parts[part.tag] += part.elements("tr")
    return parts["thead"], parts["tbody"], parts["tfoot"]


def _is_header(row: Element, index: int) -> bool:
    headers = row.elements("th")
    is_heading_in_the_body = index > 0 and len(row.elements()) == 1
    if not headers or is_heading_in_the_body:
        return False
    return not any(cell.characters().strip() for cell in row.elements("td"))


def _span(value: str, most: int) -> int:
    digits = value.strip()[:9]
    if not digits.isdecimal():
        return 1
    return min(max(int(digits), 1), most)
