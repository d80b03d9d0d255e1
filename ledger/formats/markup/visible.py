"""The source of a web page to the tree of elements that a reader sees in it."""

from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ledger import limits
from ledger.formats.builder import Builder
from ledger.formats.characters import squeezed
from ledger.formats.markup import css
from ledger.formats.markup.css import Appearance
from ledger.formats.markup.elements import Element
from ledger.patterns import pattern

BLOCK_TAGS = frozenset(
    """address article aside blockquote body center dd details dialog div dl dt fieldset footer form header hr legend
    main nav ol p section summary td th tr ul""".split()
)
PICTURE_TAGS = frozenset({"img", "svg", "canvas", "video"})
_NEVER_SHOWN = frozenset("head title script style template noscript del s strike datalist".split())
_BOLD_TAGS = frozenset({"b", "strong"})
_NO_ATTRIBUTES: dict[str, str | None] = {}  # shared, since most elements have none

_NEEDS_NO_END = (
    "t[dhr]|tbody|tfoot|thead|track|a|area|base|br|col|colgroup|dd|dt|embed|hr|img|input|li|link|meta|option|p|param"
    "|source|wbr"
)
_TAG_THAT_NEEDS_AN_END = pattern(
    rf"<(?P<slash>/?)(?!(?ai:{_NEEDS_NO_END})[\s/>])(?P<tag>[a-zA-Z][^\s/<>]*+)(?P<attributes>[^<>]*+)>"
)
_MOST_UNCLOSED_TAGS = 20 * limits.DOCUMENT_DEPTH.most  # a parser closes many tags that the source leaves open
_DIGIT = pattern("[0-9]")
_LONGEST_QUOTE = 60


def visible_tree(source: str, builder: Builder) -> Element | None:
    """Parse a page and leave out what is hidden. Where that is in doubt, tell the builder."""
    _refuse_endless_nesting(source, builder.name)
    tree = LexborHTMLParser(source)
    if tree.root is None:
        return None
    return _Copier(tree, builder).copy(tree.root, depth=0)


def _refuse_endless_nesting(source: str, name: str) -> None:
    """Parsing takes time in the square of the depth, so refuse beforehand a page whose tags never close."""
    if source.count("<") < _MOST_UNCLOSED_TAGS:
        return
    open_tags: Counter[str] = Counter()
    depth = 0
    for markup in _TAG_THAT_NEEDS_AN_END.finditer(source):
        tag = markup["tag"].lower()
        closes_itself = markup["attributes"].endswith("/") and tag not in BLOCK_TAGS
        if closes_itself:
            continue
        if not markup["slash"]:
            open_tags[tag] += 1
            depth += 1
        elif open_tags[tag]:
            open_tags[tag] -= 1
            depth -= 1
        if depth > _MOST_UNCLOSED_TAGS:
            limits.DOCUMENT_DEPTH.check(depth, name)


class _Copier:
    def __init__(self, tree: LexborHTMLParser, builder: Builder) -> None:
        self._builder = builder
        self._appearances = css.appearances(tree, builder.name)
        self._has_named_a_doubt = False

    def copy(self, node: LexborNode, depth: int) -> Element:
        """Copy what is seen of an element. One that is not seen at all becomes an element with no tag."""
        if depth > limits.DOCUMENT_DEPTH.most:
            limits.DOCUMENT_DEPTH.check(depth, self._builder.name)
        tag = node.tag or ""
        attributes = node.attributes
        if tag in _NEVER_SHOWN or (tag == "dialog" and "open" not in attributes):
            return Element("")
        appearance = self._appearances.get(node.mem_id)
        is_hidden = appearance is not None and appearance.hidden_by
        children: list[Element | str] = []
        if not is_hidden and tag not in PICTURE_TAGS:
            child = node.first_child
            while child is not None:
                if child.is_text_node:
                    children.append(child.text_content or "")
                elif child.is_element_node:
                    children.append(self.copy(child, depth + 1))
                child = child.next
        element = Element(tag, attributes or _NO_ATTRIBUTES, tuple(children), raised=tag == "sup")
        if tag in _BOLD_TAGS:
            element.bold = True
        if appearance is None:
            return element
        self._name_any_doubt(node, appearance)
        return _with_appearance(element, appearance)

    def _name_any_doubt(self, node: LexborNode, appearance: Appearance) -> None:
        """Name the first doubtful text with digits in it. One question is enough for a page."""
        if self._has_named_a_doubt or not self._is_in_doubt(node, appearance):
            return
        text = squeezed(node.text(separator=" "))
        if _DIGIT.search(text):
            quote = text[:_LONGEST_QUOTE]
            self._builder.unread(f'text that a CSS rule may hide or show, such as "{quote}"', "the page")
            self._has_named_a_doubt = True

    def _is_in_doubt(self, node: LexborNode, appearance: Appearance) -> bool:
        """Besides rules that contest one another, an element inside a hidden one may undo what hides it."""
        if appearance.is_in_doubt:
            return True
        if not appearance.hidden_by:
            return False
        for inner_node in node.traverse():
            inner = self._appearances.get(inner_node.mem_id)
            if inner and appearance.hidden_by <= inner.shown_by:
                return True
        return False


def _with_appearance(element: Element, appearance: Appearance) -> Element:
    if appearance.hidden_by:
        keeps_its_place = element.tag in ("td", "th") and "display" not in appearance.hidden_by
        return element if keeps_its_place else Element("")
    if appearance.bold is not None:
        element.bold = appearance.bold
    if appearance.raised:
        element.raised = True
    element.indent = appearance.indent
    return element
