"""A page of HTML as a browser shows it."""

import re
from collections import Counter
from functools import partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ledger import limits
from ledger.formats import conventions, css
from ledger.formats.builder import Builder
from ledger.formats.characters import squeezed
from ledger.formats.elements import Element, Flow, table_rows
from ledger.formats.stream import Role
from ledger.formats.styled import Style
from ledger.model.manuscript import Manuscript
from ledger.patterns import pattern

FOOTNOTE = "ledger-footnote"
CAPTION = "ledger-caption"
UNREAD = "ledger-unread"
"""Markdown is read by way of HTML, which has no tags of its own for these three."""

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = frozenset(
    """address article aside blockquote body center dd details dialog div dl dt fieldset footer form header hr legend
    main nav ol p section summary td th tr ul""".split()
)
_NEVER_SHOWN = frozenset("head title script style template noscript del s strike datalist".split())
_PICTURES = ("img", "svg", "canvas", "video")
_EMBEDDED = ("iframe", "object", "embed")
_ROLES: dict[str, Role] = {"li": "list item", CAPTION: "caption"}
_NO_LOOK = css.Look()

_TAG = pattern(r"<(/?)([a-zA-Z][^\s/<>]*+)([^<>]*+)>")
_NEEDS_NO_END = frozenset(
    """a area base br col colgroup dd dt embed hr img input li link meta option p param source tbody td tfoot th thead
    tr track wbr""".split()
)
_DIGIT = pattern("[0-9]")
_MATHS_DELIMITERS = pattern(r"\\[(\[]|\$")


def read(source: str, name: str) -> Manuscript:
    builder = Builder(name)
    add_page(source, builder)
    builder.infer_headings()
    return builder.manuscript()


def add_page(source: str, builder: Builder) -> None:
    _check_depth(source, builder.name)
    tree = LexborHTMLParser(source)
    if tree.root is None:
        return
    page = _Page(builder)
    page.visit(_Visible(tree, builder).element(tree.root, 0))
    page.end_paragraph()


def _check_depth(source: str, name: str) -> None:
    """Parsing takes time in the square of the depth, so refuse beforehand a page whose tags never close."""
    allowance = 20 * limits.DOCUMENT_DEPTH.most  # a parser closes many tags that the source leaves open
    if source.count("<") < allowance:
        return
    open_tags: Counter[str] = Counter()
    depth = 0
    for slash, tag, attributes in map(re.Match.groups, _TAG.finditer(source)):
        tag = tag.lower()
        if tag in _NEEDS_NO_END or (attributes.endswith("/") and tag not in _BLOCKS):
            continue
        change = -min(open_tags[tag], 1) if slash else 1
        open_tags[tag] += change
        depth += change
        if depth > allowance:
            limits.DOCUMENT_DEPTH.check(depth, name)


class _Visible:
    """Copies the elements that a reader sees."""

    def __init__(self, tree: LexborHTMLParser, builder: Builder) -> None:
        self._builder = builder
        self._looks = css.looks(tree, builder.name)
        self._has_asked = False

    def element(self, node: LexborNode, depth: int) -> Element:
        limits.DOCUMENT_DEPTH.check(depth, self._builder.name)
        tag = node.tag or ""
        look = self._looks.get(node.mem_id, _NO_LOOK)
        attributes = {key: value or "" for key, value in node.attributes.items()}
        if tag in _NEVER_SHOWN or (tag == "dialog" and "open" not in attributes):
            return Element("")
        element = Element(tag, attributes, bold=look.bold, raised=look.raised or tag == "sup", indent=look.indent)
        if tag in ("b", "strong") and look.bold is None:
            element.bold = True
        if look.hidden_by:
            keeps_its_place = tag in ("td", "th") and "display" not in look.hidden_by
            element = Element(tag, attributes) if keeps_its_place else Element("")
        elif tag not in _PICTURES:
            for child in node.iter(include_text=True):
                if child.is_text_node:
                    element.children.append(child.text_content or "")
                elif child.is_element_node:
                    element.children.append(self.element(child, depth + 1))
        if not self._has_asked and self._is_in_doubt(node, look):
            self._ask_about(squeezed(node.text(separator=" ")))
        return element

    def _ask_about(self, text: str) -> None:
        """Name the first doubtful text with digits in it. One question is enough for a page."""
        if _DIGIT.search(text):
            self._builder.unread(f'text that a CSS rule may hide or show, such as "{text[:60]}"', "the page")
            self._has_asked = True

    def _is_in_doubt(self, node: LexborNode, look: css.Look) -> bool:
        if look.is_in_doubt or not look.hidden_by:
            return look.is_in_doubt
        inner_looks = (self._looks.get(inner.mem_id, _NO_LOOK) for inner in node.traverse())
        return any(look.hidden_by <= inner.shown_by for inner in inner_looks)


class _Page(Flow):
    def __init__(self, builder: Builder) -> None:
        super().__init__(builder, _BLOCKS)
        self.handlers |= dict.fromkeys(_HEADINGS, self._heading)
        self.handlers |= dict.fromkeys(_PICTURES, self._picture)
        self.handlers |= dict.fromkeys(_EMBEDDED, self._embedded)
        self.handlers |= dict.fromkeys(_ROLES, self._with_role)
        self.handlers |= {
            "br": self._line_break,
            "table": self._table,
            "figure": self._figure,
            "figcaption": self._with_role,
            "pre": self._preformatted,
            "span": self._span,
            FOOTNOTE: self._footnote,
            UNREAD: self._unread,
        }
        self._caption_role: Role = "figure caption"

    def _heading(self, heading: Element, style: Style) -> None:
        self.end_paragraph()
        if self.is_inline:
            self.contents(heading, style._replace(bold=True))
        else:
            self.builder.heading(self.text_of(heading), int(heading.tag[1]))
        self.end_paragraph()

    def _with_role(self, element: Element, style: Style) -> None:
        self.end_paragraph()
        outer = self.role
        self.role = _ROLES.get(element.tag, self._caption_role)
        self.contents(element, style)
        self.end_paragraph()
        self.role = outer

    def _figure(self, figure: Element, style: Style) -> None:
        self.end_paragraph()
        outer = self._caption_role
        self._caption_role = "caption" if figure.has("table") else "figure caption"
        self.contents(figure, style)
        self.end_paragraph()
        self._caption_role = outer

    def _line_break(self, element: Element, style: Style) -> None:
        follows_another = self.line.ending().rstrip(" \n").endswith("\v")
        if follows_another:
            self.end_paragraph()
        else:
            self.line.add("\v")

    def _span(self, span: Element, style: Style) -> None:
        """Pandoc leaves a formula as TeX, for a script to set."""
        is_formula = "math" in span.get("class").split() and _MATHS_DELIMITERS.match(span.characters())
        if not is_formula:
            self.contents(span, style)
            return
        from ledger.formats.latex.inline import formula

        text = formula(span.characters(), self.builder.name)
        self.line.add(text.content, style._replace(bold=style.bold or text.has_bold_number))

    def _footnote(self, footnote: Element, style: Style) -> None:
        if text := self.text_of(footnote).content:
            self.line.footnotes.append(text)

    def _picture(self, picture: Element, style: Style) -> None:
        self.postpone(self.builder.picture)

    def _unread(self, element: Element, style: Style) -> None:
        self.postpone(partial(self.builder.unread, element.get("what")[:200]))
        self.contents(element, style)

    def _embedded(self, element: Element, style: Style) -> None:
        self.postpone(partial(self.builder.unread, f"an embedded <{element.tag}>, whose content is in another file"))

    def _preformatted(self, element: Element, style: Style) -> None:
        from ledger.formats import plain

        self.end_paragraph()
        if self.is_inline:
            self.contents(element, style)
        else:
            plain.add_code(element.characters(), self.builder)

    def _table(self, table: Element, style: Style) -> None:
        head, body, foot = table_rows(table)
        rows = [*head, *body, *foot]
        has_one_column = all(len(row.elements("td", "th")) < 2 for row in rows)
        if self.is_inline and not has_one_column and len(rows) > 1:
            self.postpone(partial(self._table, table, style))
            return
        self.end_paragraph()
        only_lays_out = table.has(*_HEADINGS[:2]) or (has_one_column and (len(rows) == 1 or table.has("table")))
        if self.is_inline or only_lays_out:
            self.contents(table, style)
            self.end_paragraph()
            return
        caption = self.text_of(*table.elements("caption"))
        exhibit = self.add_table(table)
        if exhibit is None:
            self.builder.paragraph(caption)
        elif caption.content:
            labelled = conventions.table_caption(caption.content, is_set_off=True)
            exhibit.label, exhibit.caption = labelled or ("", caption.content)
            exhibit.notes += caption.footnotes
        self.end_paragraph()
