"""An article in JATS XML, as publishers and PubMed Central give it."""

import re
from collections.abc import Callable
from functools import partial
from html.entities import html5

from msgspec.structs import replace

from ledger.errors import InputError
from ledger.formats import conventions, xml
from ledger.formats.builder import Builder
from ledger.formats.characters import raised, squeezed
from ledger.formats.conventions import Caption
from ledger.formats.markup.elements import Element, table_rows
from ledger.formats.markup.walker import Walker
from ledger.formats.styled import PLAIN, RunStyle, StyledText
from ledger.formats.xml import XmlNode
from ledger.model.manuscript import CITATION, UNKNOWN_SIGN, Manuscript
from ledger.patterns import pattern

_BLOCKS = frozenset(
    "p list-item def-item disp-quote statement preformat title caption attrib speech verse-line".split()
)
_SECTIONS = ("sec", "app", "ack", "notes", "glossary", "boxed-text", "fn-group", "bio")
_SKIPPED = "ref-list object-id alt-text long-desc permissions sec-meta kwd-group index-term".split()
_TABLES = ("table-wrap", "table", "array")
_FIGURES = ("fig", "supplementary-material")
_PICTURES = ("graphic", "inline-graphic", "media")
_SET_OFF_BY_SPACES = ("label", "term", "def", "disp-formula")
_BEST_FORM_FIRST = ("table", "math", "tex-math", "textual-form")
_LONGEST_MARK = 5  # characters in the mark that ties a cell to its note

_ENTITY = pattern(r"&([^\s&;#<>\\{}]++);")  # &alpha;
_XML_ENTITIES = ("amp", "lt", "gt", "quot", "apos")
_LONGEST_QUOTED_ENTITY = 40

_CITED_NUMBERS = pattern(r"[\[(]?(\d[\d,;–−\- ]*+)[\])]?")  # 1, or [2–4]
_OPEN_CITATION = pattern(r"\[[\d,;–−\- ]*+$")  # [2,
_HIDING_STYLE = pattern(r"display\s*+:\s*+none|line-through")
_BOLD_STYLE = pattern(r"font-weight\s*+:\s*+bold")
_INDENT_STYLE = pattern(r"(?:padding-left|margin-left|text-indent)\s*+:\s*+(\d{1,4})")


def read(source: str, name: str) -> Manuscript:
    builder = Builder(name)
    source = _ENTITY.sub(partial(_spell_out_entity, builder), source)
    root = xml.parse(source.encode(), name, encoding="utf-8")
    article = _visible_element(_only_article(root, name))
    _ArticleWalker(builder, article).add_article()
    return builder.manuscript()


def _spell_out_entity(builder: Builder, entity: re.Match[str]) -> str:
    """Spell out one of HTML's named characters. Any other entity is never expanded."""
    name = entity[1]
    if name in _XML_ENTITIES:
        return entity[0]
    characters = html5.get(f"{name};")
    if characters is None:
        builder.unread(f"the entity &{name[:_LONGEST_QUOTED_ENTITY]};, which is not expanded")
        return UNKNOWN_SIGN
    return "".join(f"&#{ord(character)};" for character in characters)


def _only_article(root: XmlNode, name: str) -> XmlNode:
    root_tag = xml.local_name(root)
    articles = [root] if root_tag == "article" else list(root.iter("{*}article"))
    if len(articles) > 1:
        raise InputError(f"{name} holds {len(articles)} articles. Give one in each file.")
    if not articles or not _is_jats(articles[0]):
        raise InputError(
            f"{name} is XML, but not an article in JATS: it starts with <{root_tag}>. "
            "Give the publisher's JATS file, or the manuscript as Word, LaTeX, Markdown or HTML."
        )
    return articles[0]


def _is_jats(article: XmlNode) -> bool:
    return xml.child(article, "front") is not None or xml.child(article, "body") is not None


def _visible_element(node: XmlNode) -> Element:
    """Copy a node and all within it. A hidden one is left empty."""
    tag = xml.local_name(node)
    element = Element(tag, xml.attributes(node))
    css = element.get("style")
    if tag == "strike" or _HIDING_STYLE.search(css):
        return element
    element.raised = tag == "sup"
    if tag == "bold" or _BOLD_STYLE.search(css):
        element.bold = True
    if indent := _INDENT_STYLE.search(css):
        element.indent = int(indent[1])
    children: list[Element | str] = []
    if node.text:
        children.append(node.text)
    for child in node:
        children.append(_visible_element(child))
        if child.tail:
            children.append(child.tail)
    element.children = tuple(children)
    return element


class _ArticleWalker(Walker):
    def __init__(self, builder: Builder, article: Element) -> None:
        super().__init__(builder, _BLOCKS)
        self._article = article
        self._section_level = 0
        self._is_in_table = False
        self._uncited_footnotes = _footnotes_at_the_back(article)
        self._cited_footnotes: set[Element] = set()
        self.handlers |= dict.fromkeys(_SKIPPED, self.skip)
        self.handlers |= dict.fromkeys(_SECTIONS, self._section)
        self.handlers |= dict.fromkeys(_PICTURES, self.picture)
        self.handlers |= dict.fromkeys(_TABLES, partial(self._float, self._add_tables))
        self.handlers |= dict.fromkeys(_FIGURES, partial(self._float, self._add_figure))
        self.handlers |= dict.fromkeys(_SET_OFF_BY_SPACES, self._between_spaces)
        self.handlers |= {
            "break": self.space,
            "alternatives": self._best_form,
            "inline-formula": self._best_form,
            "tex-math": self._tex,
            "xref": self._cross_reference,
            "sup": self._superscript,
            "fn": self._footnote,
        }

    def _text_of_child(self, element: Element, *tags: str) -> StyledText:
        return self.text_of(*element.elements(*tags))

    # Sections

    def add_article(self) -> None:
        for front in self._article.elements("front"):
            for metadata in front.descendants("article-meta"):
                self._add_front_matter(metadata)
        for part in self._article.elements("body", "back", "floats-group", "floats-wrap"):
            self.builder.end_section(1)
            self.visit_children(part)
            self.end_paragraph()
        if not self._article.elements("body"):
            self.builder.unread("the article's main text, which the file leaves out")

    def _add_front_matter(self, metadata: Element) -> None:
        for group in metadata.elements("title-group"):
            self.builder.paragraph(self._text_of_child(group, "article-title", "subtitle"), "title")
        for abstract in metadata.elements("abstract"):
            self.builder.heading(StyledText("Abstract"), 1)
            self._section_level = 1
            title = self._text_of_child(abstract, "title")
            if conventions.section_name(title.content) in ("abstract", "summary", ""):
                self._add_section_body(abstract)
            else:  # such as "Key points"
                self._section(abstract, PLAIN)
        self._section_level = 0

    def _section(self, section: Element, style: RunStyle) -> None:
        if self.is_inline:
            self.visit_children(section, style)
            return
        self.end_paragraph()
        self._section_level += 1
        title = self._text_of_child(section, "title")
        if not title.content and section.tag == "app":
            title = StyledText("Appendix")
        self.builder.heading(title, self._section_level)
        self._add_section_body(section)
        self.builder.end_section(self._section_level)
        self._section_level -= 1

    def _add_section_body(self, section: Element) -> None:
        for child in section.elements():
            if child.tag not in ("title", "label"):
                self.visit(child)
                self.end_paragraph()

    # Within a paragraph

    def _between_spaces(self, element: Element, style: RunStyle) -> None:
        self.line.add(" ")
        if element.tag == "disp-formula":
            self._best_form(element, style)
        elif element.tag == "def":
            self.line.add(self.text_of(element).content, style)
        else:
            self.visit_children(element, style)
        self.line.add(" ")

    def _best_form(self, element: Element, style: RunStyle) -> None:
        """Read a formula or a table once, though it is given in several forms."""
        all_forms = element.elements(*_BEST_FORM_FIRST, *_PICTURES)
        for tag in _BEST_FORM_FIRST:
            forms = element.elements(tag)
            if 0 < len(forms) < len(all_forms):
                self.visit(forms[0], style)
                return
        self.visit_children(element, style)

    def _tex(self, element: Element, style: RunStyle) -> None:
        from ledger.formats.latex.inline import formula

        self.line.add(formula(element.characters(), self.builder.name).content, style)

    def _superscript(self, element: Element, style: RunStyle) -> None:
        """A raised citation would be taken for an exponent, so it is set level, in brackets."""
        cites = any(reference.get("ref-type") == "bibr" for reference in element.descendants("xref"))
        if cites and (numbers := _CITED_NUMBERS.fullmatch(squeezed(element.characters()))):
            self._add_citation(numbers[1])
        else:
            self.visit_children(element, style)

    def _cross_reference(self, reference: Element, style: RunStyle) -> None:
        kind = reference.get("ref-type")
        target = reference.get("rid")
        shown = squeezed(reference.characters())
        if kind == "bibr" and (numbers := _CITED_NUMBERS.fullmatch(shown)) and not _is_year(numbers[1]):
            self._add_citation(numbers[1])
        elif kind == "bibr" and not shown:
            self.line.add(f" {CITATION}")
        elif kind == "fn" and not self._is_in_table and target in self._uncited_footnotes:
            footnote = self._uncited_footnotes.pop(target)
            self._footnote(footnote, style)
            self._cited_footnotes.add(footnote)
        elif kind in ("table-fn", "fn") and len(shown) <= _LONGEST_MARK:
            self.visit_children(reference, replace(style, raised=True))
        else:
            self.visit_children(reference, style)

    def _add_citation(self, numbers: str) -> None:
        text_before = self.line.ending()
        if _OPEN_CITATION.search(text_before):
            self.line.add(numbers)
        elif text_before.endswith("("):
            self.line.add(f"[{numbers}]")
        else:
            self.line.add(f" [{numbers}]")

    def _footnote(self, footnote: Element, style: RunStyle) -> None:
        if footnote in self._cited_footnotes:
            return
        if text := self._text_of_child(footnote, "p").content:
            self.line.footnotes.append(text)

    # Figures and tables

    def _float(self, add: Callable[[Element], None], element: Element, style: RunStyle) -> None:
        self.postpone(partial(add, element))

    def _add_figure(self, figure: Element) -> None:
        label = self._text_of_child(figure, "label").content.rstrip(".: ")
        title = self._text_of_child(figure, "caption").content
        if figure.tag == "fig":
            self.builder.picture(where=label)
        else:
            self.builder.picture("a supplementary file, which is not part of this one", where=label)
        self.builder.paragraph(_joined(". ", label, title), "figure caption")
        for part in figure.elements("p", "table-wrap", "array"):
            self.visit(part)
        self.end_paragraph()

    def _add_tables(self, wrap: Element) -> None:
        """Add a table, or the several that share one caption."""
        self._is_in_table = True
        label = self._text_of_child(wrap, "label")
        title = self._text_of_child(wrap, "caption")
        caption = _table_caption(label.content, title.content)
        notes = list(title.footnotes)
        for foot in wrap.elements("table-wrap-foot", "attrib"):
            notes += self._notes(foot)
        tables = list(wrap.descendants("table", "array")) if wrap.tag == "table-wrap" else [wrap]
        has_cells = False
        for table in tables:
            if exhibit := self.add_table(table_rows(table)):
                exhibit.label = caption.label
                exhibit.caption = caption.title
                exhibit.notes += notes
                exhibit.floats = True
                has_cells = True
        self._is_in_table = False
        if not has_cells:
            self._add_table_without_cells(wrap, caption, notes)
        self.end_paragraph()

    def _add_table_without_cells(self, wrap: Element, caption: Caption, notes: list[str]) -> None:
        if wrap.has("tgroup"):
            self.builder.unread("a table in the OASIS model, which is not read", where=caption.label)
        elif wrap.has(*_PICTURES):
            self.builder.picture("a table that is only a picture", where=caption.label)
        self.builder.paragraph(_joined(" ", caption.label, caption.title, *notes), "figure caption")
        for part in wrap.elements("list", "def-list", "preformat", "p"):
            self.visit(part)

    def _notes(self, foot: Element) -> list[str]:
        parts = list(foot.descendants("fn", "p", "def-list", "attrib")) or [foot]
        notes = []
        for part in parts:
            if part.tag == "fn":
                notes += self._marked_note(part)
            else:
                notes.append(self.text_of(part).content)
        return [note for note in notes if note]

    def _marked_note(self, note: Element) -> list[str]:
        """Give the paragraphs of a note, with its mark raised before the first."""
        mark = self._text_of_child(note, "label").content
        if len(mark) <= _LONGEST_MARK and not mark.lower().startswith("note"):
            mark = raised(mark)
        paragraphs = [self.text_of(paragraph).content for paragraph in note.elements("p")]
        first, *others = paragraphs or [""]
        return [f"{mark} {first}".strip(), *others]


def _footnotes_at_the_back(article: Element) -> dict[str, Element]:
    """Give them by their ids."""
    footnotes = {}
    for back in article.elements("back"):
        for group in back.descendants("fn-group"):
            for footnote in group.elements("fn"):
                footnotes[footnote.get("id")] = footnote
    return footnotes


def _table_caption(label: str, title: str) -> Caption:
    """Some publishers leave the label in the title, and some give only its number."""
    label = label.rstrip(".:| ")
    if not label:
        return conventions.table_caption(title, is_set_off=True) or Caption("", title)
    if label.isdecimal():
        return Caption(f"Table {label}", title)
    return Caption(label, title)


def _joined(separator: str, *parts: str) -> StyledText:
    return StyledText(separator.join(part for part in parts if part))


def _is_year(number: str) -> bool:
    return len(number) == 4 and number.isdecimal()
