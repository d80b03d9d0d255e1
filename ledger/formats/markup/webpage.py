"""A page of HTML as a browser shows it."""

from functools import partial

from msgspec.structs import replace

from ledger.formats import conventions
from ledger.formats.builder import Builder
from ledger.formats.conventions import Caption
from ledger.formats.markup.elements import Element, TableRows, table_rows
from ledger.formats.markup.visible import BLOCK_TAGS, PICTURE_TAGS, visible_tree
from ledger.formats.markup.walker import Walker
from ledger.formats.stream import ParagraphRole
from ledger.formats.styled import RunStyle
from ledger.model.manuscript import Manuscript
from ledger.patterns import pattern

# Markdown is read by way of HTML, which has no tags of its own for these three.
FOOTNOTE_TAG = "ledger-footnote"
CAPTION_TAG = "ledger-caption"
UNREAD_TAG = "ledger-unread"

_HEADING_LEVELS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
_EMBEDDING_TAGS = ("iframe", "object", "embed")
_ROLES: dict[str, ParagraphRole] = {"li": "list item", CAPTION_TAG: "caption"}
_LINE_BREAK = "\v"  # a space that can be told from those of the source
_FORMULA_START = pattern(r"\\[(\[]|\$")  # \( or \[ or $
_LONGEST_DESCRIPTION = 200


def read(source: str, name: str) -> Manuscript:
    builder = Builder(name)
    add_page(source, builder)
    builder.infer_headings()
    return builder.manuscript()


def add_page(source: str, builder: Builder) -> None:
    root = visible_tree(source, builder)
    if root is None:
        return
    walker = _PageWalker(builder)
    walker.visit(root)
    walker.end_paragraph()


class _PageWalker(Walker):
    def __init__(self, builder: Builder) -> None:
        super().__init__(builder, BLOCK_TAGS)
        self.handlers |= dict.fromkeys(_HEADING_LEVELS, self._heading)
        self.handlers |= dict.fromkeys(PICTURE_TAGS, self.picture)
        self.handlers |= dict.fromkeys(_EMBEDDING_TAGS, self._embedded)
        self.handlers |= dict.fromkeys(_ROLES, self._paragraphs_with_role)
        self.handlers |= {
            "br": self._line_break,
            "table": self._table,
            "figure": self._figure,
            "figcaption": self._paragraphs_with_role,
            "pre": self._preformatted,
            "span": self._span,
            FOOTNOTE_TAG: self._footnote,
            UNREAD_TAG: self._unread,
        }
        self._role_of_figcaption: ParagraphRole = "figure caption"

    def _heading(self, heading: Element, style: RunStyle) -> None:
        self.end_paragraph()
        if self.is_inline:
            self.visit_children(heading, replace(style, bold=True))
        else:
            self.builder.heading(self.text_of(heading), _HEADING_LEVELS[heading.tag])
        self.end_paragraph()

    def _paragraphs_with_role(self, element: Element, style: RunStyle) -> None:
        self.end_paragraph()
        outer_role = self.role
        self.role = _ROLES.get(element.tag, self._role_of_figcaption)
        self.visit_children(element, style)
        self.end_paragraph()
        self.role = outer_role

    def _figure(self, figure: Element, style: RunStyle) -> None:
        self.end_paragraph()
        outer_role = self._role_of_figcaption
        self._role_of_figcaption = "caption" if figure.has("table") else "figure caption"
        self.visit_children(figure, style)
        self.end_paragraph()
        self._role_of_figcaption = outer_role

    def _line_break(self, element: Element, style: RunStyle) -> None:
        follows_another = self.line.ending().rstrip(" \n").endswith(_LINE_BREAK)
        if follows_another:
            self.end_paragraph()
        else:
            self.line.add(_LINE_BREAK)

    def _span(self, span: Element, style: RunStyle) -> None:
        """Pandoc leaves a formula as TeX in a span, for a script to set."""
        is_formula = "math" in span.get("class").split() and _FORMULA_START.match(span.characters())
        if not is_formula:
            self.visit_children(span, style)
            return
        from ledger.formats.latex.inline import formula

        text = formula(span.characters(), self.builder.name)
        self.line.add(text.content, replace(style, bold=style.bold or text.has_bold_number))

    def _footnote(self, footnote: Element, style: RunStyle) -> None:
        if text := self.text_of(footnote).content:
            self.line.footnotes.append(text)

    def _unread(self, element: Element, style: RunStyle) -> None:
        description = element.get("what")[:_LONGEST_DESCRIPTION]
        self.postpone(partial(self.builder.unread, description))
        self.visit_children(element, style)

    def _embedded(self, element: Element, style: RunStyle) -> None:
        self.postpone(partial(self.builder.unread, f"an embedded <{element.tag}>, whose content is in another file"))

    def _preformatted(self, element: Element, style: RunStyle) -> None:
        from ledger.formats.text import plain

        self.end_paragraph()
        if self.is_inline:
            self.visit_children(element, style)
        else:
            plain.add_code(element.characters(), self.builder)

    def _table(self, table: Element, style: RunStyle) -> None:
        rows = table_rows(table)
        height = len(rows.in_order())
        has_one_column = all(len(row.elements("td", "th")) < 2 for row in rows.in_order())
        if self.is_inline and not has_one_column and height > 1:  # it is read after the table that holds it
            self.postpone(partial(self._table, table, style))
            return
        self.end_paragraph()
        is_only_a_frame = has_one_column and (height == 1 or table.has("table"))
        if self.is_inline or is_only_a_frame or _lays_out_the_page(table):
            self.visit_children(table, style)
        else:
            self._add_captioned_table(table, rows)
        self.end_paragraph()

    def _add_captioned_table(self, table: Element, rows: TableRows) -> None:
        text = self.text_of(*table.elements("caption"))
        exhibit = self.add_table(rows)
        if exhibit is None:
            self.builder.paragraph(text)
        elif text.content:
            caption = conventions.table_caption(text.content, is_set_off=True) or Caption("", text.content)
            exhibit.label = caption.label
            exhibit.caption = caption.title
            exhibit.notes += text.footnotes


def _lays_out_the_page(table: Element) -> bool:
    return table.has("h1", "h2")
