"""What reading HTML and JATS has in common: a walk through paragraphs, tables and MathML."""

from collections.abc import Callable

from msgspec.structs import replace

from ledger import limits
from ledger.formats.builder import Builder
from ledger.formats.grid import Cell
from ledger.formats.markup.elements import Element, TableRows
from ledger.formats.stream import Exhibit, ParagraphRole
from ledger.formats.styled import PLAIN, Line, RunStyle, StyledText, plain_text

_WIDEST_SPAN = 1000  # as in browsers
_TALLEST_SPAN = 65_534
_MOST_DIGITS_IN_A_SPAN = 9
_SOURCE_SPACE = " \t\r\n"  # it only lays out the source, unlike a no-break space
_INDEX_OF_EXPONENT = {"msup": 1, "msubsup": 2}
_UNSEEN_MATHS = frozenset({"annotation", "annotation-xml", "mphantom"})

ElementHandler = Callable[[Element, RunStyle], None]


class Walker:
    """Walks a tree and tells the builder what it meets.

    A format names its `block_tags`, which start and end a paragraph, and adds `handlers` for the tags that do more.
    """

    def __init__(self, builder: Builder, block_tags: frozenset[str]) -> None:
        self.builder = builder
        self.line = Line()
        self.role: ParagraphRole = "text"
        self.is_inline = False
        """The walk is inside a cell or a caption, where a new paragraph is only a space."""
        self.handlers: dict[str, ElementHandler] = {
            "math": self._maths,
            "mi": self._maths_token,
            "mn": self._maths_token,
            "mo": self._maths_token,
            "msup": self._power,
            "msubsup": self._power,
            "mfrac": self._fraction,
            "mfenced": self._brackets,
            "msqrt": self._square_root,
            "mspace": self.space,
            "mtd": self._matrix_cell,
        }
        self._block_tags = block_tags
        self._postponed: list[Callable[[], object]] = []
        self._is_in_maths = False

    def visit(self, node: Element | str, style: RunStyle = PLAIN) -> None:
        if isinstance(node, str):
            self._add_characters(node, style)
            return
        if node.tag in _UNSEEN_MATHS:
            return
        if node.bold is not None:
            style = replace(style, bold=node.bold)
        if node.raised:
            style = replace(style, raised=True)
        if node.indent and self.line.is_blank:
            self.line.set_in(node.indent)
        if handler := self.handlers.get(node.tag):
            handler(node, style)
            return
        is_block = node.tag in self._block_tags
        if is_block:
            self.end_paragraph()
        for child in node.children:  # not by `visit_children`, which would take twice the stack in a deep tree
            self.visit(child, style)
        if is_block:
            self.end_paragraph()

    def visit_children(self, element: Element, style: RunStyle = PLAIN) -> None:
        for child in element.children:
            self.visit(child, style)

    def _add_characters(self, characters: str, style: RunStyle) -> None:
        if self._is_in_maths and not characters.strip(_SOURCE_SPACE):
            return
        if self.line.is_blank:
            characters = characters.lstrip(_SOURCE_SPACE)
        self.line.add_spaced(characters, style)

    def end_paragraph(self) -> None:
        if self.is_inline:
            self.line.add(" ")
            return
        self.builder.paragraph(self.line.text(), self.role)
        self.line = Line()
        postponed = self._postponed
        self._postponed = []
        for action in postponed:
            action()

    def postpone(self, action: Callable[[], object]) -> None:
        """Leave something that stands inside a paragraph or a table until that has ended."""
        self._postponed.append(action)

    def text_of(self, *elements: Element, style: RunStyle = PLAIN) -> StyledText:
        """Give the contents of these elements as one line."""
        outer_line = self.line
        was_inline = self.is_inline
        self.line = Line()
        self.is_inline = True
        for element in elements:
            self.line.set_in(element.indent)
            own_style = style if element.bold is None else replace(style, bold=element.bold)
            self.visit_children(element, own_style)
        text = self.line.text()
        self.line = outer_line
        self.is_inline = was_inline
        return text

    def space(self, element: Element, style: RunStyle) -> None:
        self.line.add(" ")

    def skip(self, element: Element, style: RunStyle) -> None:
        """Leave the element out."""

    def picture(self, element: Element, style: RunStyle) -> None:
        self.postpone(self.builder.picture)

    # Tables

    def add_table(self, rows: TableRows) -> Exhibit | None:
        all_rows = rows.in_order()
        return self.builder.table(self._placed_cells(all_rows), len(all_rows), rows.count_header_rows())

    def _placed_cells(self, rows: list[Element]) -> list[Cell]:
        """Place cells as a browser does, past any that reach down from above."""
        cells = []
        first_free_row: dict[int, int] = {}  # for each column that a cell reaches down in
        covered = 0
        for row_index, row in enumerate(rows):
            style = RunStyle(bold=bool(row.bold))
            column = 0
            for element in row.elements("td", "th"):
                while column in first_free_row and first_free_row[column] > row_index:
                    column += 1
                height = width = 1
                if element.attributes:
                    height = _span(element.get("rowspan"), _TALLEST_SPAN)
                    width = _span(element.get("colspan"), _WIDEST_SPAN)
                cells.append(Cell(row_index, column, self._cell_text(element, style), height, width))
                covered += width
                if height > 1:
                    covered += (min(height, len(rows) - row_index) - 1) * width
                    first_free_row.update(dict.fromkeys(range(column, column + width), row_index + height))
                column += width
                if column > limits.TABLE_COLUMNS.most or covered > limits.DOCUMENT_CELLS.most:
                    limits.TABLE_COLUMNS.check(column, self.builder.name)
                    limits.DOCUMENT_CELLS.check(covered, self.builder.name)
        return cells

    def _cell_text(self, cell: Element, style: RunStyle) -> StyledText:
        """Most cells hold bare characters, and not to walk those saves much of the time for a page of tables."""
        if len(cell.children) == 1 and not (style.bold or cell.bold or cell.indent):
            characters = cell.children[0]
            if isinstance(characters, str):
                return plain_text(characters.lstrip(_SOURCE_SPACE))
        return self.text_of(cell, style=style)

    # MathML

    def _maths(self, element: Element, style: RunStyle) -> None:
        was_in_maths = self._is_in_maths
        self._is_in_maths = True
        self.visit_children(element, style)
        self._is_in_maths = was_in_maths

    def _maths_token(self, element: Element, style: RunStyle) -> None:
        if element.get("mathvariant").startswith("bold"):
            style = replace(style, bold=True)
        self.line.add(element.characters().strip(_SOURCE_SPACE), style)

    def _power(self, element: Element, style: RunStyle) -> None:
        for index, part in enumerate(element.elements()):
            is_exponent = index == _INDEX_OF_EXPONENT[element.tag]
            self.visit(part, replace(style, raised=style.raised or is_exponent))

    def _fraction(self, element: Element, style: RunStyle) -> None:
        self._visit_separated(element, "/", style)

    def _brackets(self, element: Element, style: RunStyle) -> None:
        separator = element.get("separators", default=",")[:1]
        self.line.add(element.get("open", default="("), style)
        self._visit_separated(element, separator, style)
        self.line.add(element.get("close", default=")"), style)

    def _visit_separated(self, element: Element, separator: str, style: RunStyle) -> None:
        for index, part in enumerate(element.elements()):
            if index > 0:
                self.line.add(separator, style)
            self.visit(part, style)

    def _square_root(self, element: Element, style: RunStyle) -> None:
        self.line.add("√", style)
        self.visit_children(element, style)

    def _matrix_cell(self, element: Element, style: RunStyle) -> None:
        self.visit_children(element, style)
        self.line.add(" ")


def _span(value: str, most: int) -> int:
    digits = value.strip()[:_MOST_DIGITS_IN_A_SPAN]
    if not digits.isdecimal():
        return 1
    return min(max(int(digits), 1), most)
