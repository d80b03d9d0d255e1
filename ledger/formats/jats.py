"""An article in JATS XML, as publishers and PubMed Central give it."""

import re
from collections.abc import Callable
from functools import partial
from html.entities import html5

from ledger.errors import InputError
from ledger.formats import conventions, xml
from ledger.formats.builder import Builder
from ledger.formats.characters import raised, squeezed
from ledger.formats.elements import Element, Flow
from ledger.formats.styled import Style, Text
from ledger.model.manuscript import CITATION, Manuscript
from ledger.patterns import pattern

_BLOCKS = frozenset(
    "p list-item def-item disp-quote statement preformat title caption attrib speech verse-line".split()
)
_SECTIONS = ("sec", "app", "ack", "notes", "glossary", "boxed-text", "fn-group", "bio")
_SKIPPED = "ref-list object-id alt-text long-desc permissions sec-meta kwd-group index-term".split()
_PICTURES = ("graphic", "inline-graphic", "media")
_BEST_FORM_FIRST = ("table", "math", "tex-math", "textual-form")
_XML_ENTITIES = ("amp", "lt", "gt", "quot", "apos")
_LONGEST_MARK = 5

_ENTITY = pattern(r"&([^\s&;#<>\\{}]++);")
_CITED_NUMBERS = pattern(r"[\[(]?(\d[\d,;–−\- ]*+)[\])]?")  # 1, or [2–4]
_OPEN_BRACKET = pattern(r"\[[\d,;–−\- ]*+$")
_HIDING_STYLE = pattern(r"display\s*+:\s*+none|line-through")
_BOLD_STYLE = pattern(r"font-weight\s*+:\s*+bold")
_INDENT_STYLE = pattern(r"(?:padding-left|margin-left|text-indent)\s*+:\s*+(\d{1,4})")


def read(source: str, name: str) -> Manuscript:
    builder = Builder(name)
    source = _ENTITY.sub(partial(_character, builder), source)
    root = xml.parse(source.encode(), name, encoding="utf-8")
    articles = [root] if xml.local_name(root) == "article" else list(root.iter("{*}article"))
    if len(articles) > 1:
        raise InputError(f"{name} holds {len(articles)} articles. Give one in each file.")
    if not articles or (xml.child(articles[0], "front") is None and xml.child(articles[0], "body") is None):
        raise InputError(
            f"{name} is XML, but not an article in JATS: it starts with <{xml.local_name(root)}>. "
            "Give the publisher's JATS file, or the manuscript as Word, LaTeX, Markdown or HTML."
        )
    article = _element(articles[0])
    _Article(builder, article).read()
    return builder.manuscript()


def _character(builder: Builder, entity: re.Match[str]) -> str:
    """Spell out one of HTML's named characters. Any other entity is never expanded."""
    if entity[1] in _XML_ENTITIES:
        return entity[0]
    characters = html5.get(f"{entity[1]};")
    if characters is None:
        builder.unread(f"the entity &{entity[1][:40]};, which is not expanded")
        return "\ufffd"
    return "".join(f"&#{ord(character)};" for character in characters)


def _element(node: xml.Node) -> Element:
    tag = xml.local_name(node)
    element = Element(tag, {str(key).rpartition("}")[2]: str(value) for key, value in node.items()})
    style = element.get("style")
    if tag == "strike" or _HIDING_STYLE.search(style):
        return element
    element.raised = tag == "sup"
    if tag == "bold" or _BOLD_STYLE.search(style):
        element.bold = True
    if indent := _INDENT_STYLE.search(style):
        element.indent = int(indent[1])
    if node.text:
        element.children.append(node.text)
    for child in node:
        element.children.append(_element(child))
        if child.tail:
            element.children.append(child.tail)
    return element


class _Article(Flow):
    def __init__(self, builder: Builder, article: Element) -> None:
        super().__init__(builder, _BLOCKS)
        self._article = article
        self._level = 0
        self._in_table = False
        self._uncited_footnotes: dict[str, Element] = {}
        self._cited_footnotes: set[Element] = set()
        for back in article.elements("back"):
            for group in back.descendants("fn-group"):
                self._uncited_footnotes.update({note.get("id"): note for note in group.elements("fn")})
        self.handlers |= dict.fromkeys(_SKIPPED, self.skip)
        self.handlers |= dict.fromkeys(_SECTIONS, self._section)
        self.handlers |= dict.fromkeys(_PICTURES, self._picture)
        self.handlers |= dict.fromkeys(("table-wrap", "table", "array"), partial(self._float, self._table_wrap))
        self.handlers |= dict.fromkeys(("fig", "supplementary-material"), partial(self._float, self._figure))
        self.handlers |= dict.fromkeys(("label", "term", "def", "disp-formula"), self._set_off)
        self.handlers |= {
            "break": self.space,
            "alternatives": self._one_form,
            "inline-formula": self._one_form,
            "tex-math": self._tex,
            "xref": self._cross_reference,
            "sup": self._superscript,
            "fn": self._footnote,
        }

    def read(self) -> None:
        for front in self._article.elements("front"):
            for metadata in front.descendants("article-meta"):
                self._front_matter(metadata)
        parts = self._article.elements("body", "back", "floats-group", "floats-wrap")
        for part in parts:
            self.builder.end_section(1)
            self.contents(part)
            self.end_paragraph()
        if not self._article.elements("body"):
            self.builder.unread("the article's main text, which the file leaves out")

    def _front_matter(self, metadata: Element) -> None:
        for group in metadata.elements("title-group"):
            self.builder.paragraph(self.text_of(*group.elements("article-title", "subtitle")), "title")
        for abstract in metadata.elements("abstract"):
            self.builder.heading(Text("Abstract"), 1)
            self._level = 1
            title = self.text_of(*abstract.elements("title"))
            if conventions.section_name(title.content) in ("abstract", "summary", ""):
                self._section_contents(abstract)
            else:
                self._section(abstract, Style())
        self._level = 0

    def _section(self, section: Element, style: Style) -> None:
        if self.is_inline:
            self.contents(section, style)
            return
        self.end_paragraph()
        self._level += 1
        title = self.text_of(*section.elements("title"))
        if not title.content and section.tag == "app":
            title = Text("Appendix")
        self.builder.heading(title, self._level)
        self._section_contents(section)
        self.builder.end_section(self._level)
        self._level -= 1

    def _section_contents(self, section: Element) -> None:
        for child in section.elements():
            if child.tag not in ("title", "label"):
                self.visit(child)
                self.end_paragraph()

    def _set_off(self, element: Element, style: Style) -> None:
        self.line.add(" ")
        if element.tag == "disp-formula":
            self._one_form(element, style)
        elif element.tag == "def":
            self.line.add(self.text_of(element).content, style)
        else:
            self.contents(element, style)
        self.line.add(" ")

    def _one_form(self, element: Element, style: Style) -> None:
        """Read a formula or a table once, though it is given in several forms."""
        for tag in _BEST_FORM_FIRST:
            forms = element.elements(tag)
            if forms and len(element.elements(*_BEST_FORM_FIRST, *_PICTURES)) > len(forms):
                self.visit(forms[0], style)
                return
        self.contents(element, style)

    def _tex(self, element: Element, style: Style) -> None:
        from ledger.formats.latex.inline import formula

        self.line.add(formula(element.characters(), self.builder.name).content, style)

    def _superscript(self, element: Element, style: Style) -> None:
        cites = any(reference.get("ref-type") == "bibr" for reference in element.descendants("xref"))
        numbers = _CITED_NUMBERS.fullmatch(squeezed(element.characters())) if cites else None
        if numbers:
            self._cite(numbers[1])
        else:
            self.contents(element, style)

    def _cross_reference(self, reference: Element, style: Style) -> None:
        kind = reference.get("ref-type")
        shown = squeezed(reference.characters())
        if kind == "bibr" and (numbers := _CITED_NUMBERS.fullmatch(shown)) and not _is_year(numbers[1]):
            self._cite(numbers[1])
        elif kind == "bibr" and not shown:
            self.line.add(f" {CITATION}")
        elif kind == "fn" and not self._in_table and reference.get("rid") in self._uncited_footnotes:
            footnote = self._uncited_footnotes.pop(reference.get("rid"))
            self._footnote(footnote, style)
            self._cited_footnotes.add(footnote)
        elif kind in ("table-fn", "fn") and len(shown) <= _LONGEST_MARK:
            self.contents(reference, style._replace(raised=True))
        else:
            self.contents(reference, style)

    def _cite(self, numbers: str) -> None:
        before = self.line.ending()
        if _OPEN_BRACKET.search(before):
            self.line.add(numbers)
        elif before.endswith("("):
            self.line.add(f"[{numbers}]")
        else:
            self.line.add(f" [{numbers}]")

    def _footnote(self, footnote: Element, style: Style) -> None:
        if footnote in self._cited_footnotes:
            return
        if text := self.text_of(*footnote.elements("p")).content:
            self.line.footnotes.append(text)

    def _picture(self, element: Element, style: Style) -> None:
        self.postpone(self.builder.picture)

    def _float(self, add: Callable[[Element], None], element: Element, style: Style) -> None:
        self.postpone(partial(add, element))

    def _figure(self, figure: Element) -> None:
        label = self.text_of(*figure.elements("label")).content.rstrip(".: ")
        caption = self.text_of(*figure.elements("caption")).content
        if figure.tag == "fig":
            self.builder.picture(where=label)
        else:
            self.builder.picture("a supplementary file, which is not part of this one", where=label)
        self.builder.paragraph(Text(". ".join(filter(None, [label, caption]))), "figure caption")
        for part in figure.elements("p", "table-wrap", "array"):
            self.visit(part)
        self.end_paragraph()

    def _table_wrap(self, wrap: Element) -> None:
        self._in_table = True
        label = self.text_of(*wrap.elements("label")).content.rstrip(".:| ")
        heading = self.text_of(*wrap.elements("caption"))
        caption = heading.content
        if not label and (labelled := conventions.table_caption(caption, is_set_off=True)):
            label, caption = labelled
        if label.isdecimal():
            label = f"Table {label}"
        notes = list(heading.footnotes)
        for foot in wrap.elements("table-wrap-foot", "attrib"):
            notes += self._notes(foot)
        tables = list(wrap.descendants("table", "array")) if wrap.tag == "table-wrap" else [wrap]
        exhibits = list(filter(None, map(self.add_table, tables)))
        for exhibit in exhibits:
            exhibit.label = label
            exhibit.caption = caption
            exhibit.notes += notes
            exhibit.floats = True
        self._in_table = False
        if not exhibits:
            self._without_cells(wrap, label, [caption, *notes])
        self.end_paragraph()

    def _without_cells(self, wrap: Element, label: str, texts: list[str]) -> None:
        if wrap.has("tgroup"):
            self.builder.unread("a table in the OASIS model, which is not read", where=label)
        elif wrap.has(*_PICTURES):
            self.builder.picture("a table that is only a picture", where=label)
        self.builder.paragraph(Text(" ".join(filter(None, [label, *texts]))), "figure caption")
        for part in wrap.elements("list", "def-list", "preformat", "p"):
            self.visit(part)

    def _notes(self, foot: Element) -> list[str]:
        notes = []
        for part in list(foot.descendants("fn", "p", "def-list", "attrib")) or [foot]:
            if part.tag != "fn":
                notes.append(self.text_of(part).content)
                continue
            mark = self.text_of(*part.elements("label")).content
            if len(mark) <= _LONGEST_MARK and not mark.lower().startswith("note"):
                mark = raised(mark)
            paragraphs = [self.text_of(paragraph).content for paragraph in part.elements("p")] or [""]
            notes += [f"{mark} {paragraphs[0]}".strip(), *paragraphs[1:]]
        return list(filter(None, notes))


def _is_year(number: str) -> bool:
    return len(number) == 4 and number.isdecimal()
