"""What a page's own CSS does to its text: hides it, perhaps hides it, emboldens it, raises it or sets it in."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from ledger import limits
from ledger.patterns import pattern

_ZERO = pattern(r"(?:0++(?:\.0*+)?|\.0++)[a-z%]*+")  # 0, 0.0em
_NO_COLOUR = pattern(r"transparent|(?:rgb|hsl)a\((?:[^,]*+,){3}\s*+0(?:\.0++)?\s*+\)")  # rgba(9, 9, 9, 0)
_STRUCK = pattern(r".*line-through.*")
_HIDING_VALUES = {
    "display": pattern("none"),
    "visibility": pattern("hidden|collapse"),
    "color": _NO_COLOUR,
    "font-size": _ZERO,
    "opacity": _ZERO,
    "text-decoration": _STRUCK,
    "text-decoration-line": _STRUCK,
}
_PROPERTIES_A_CHILD_MAY_UNDO = ("visibility", "color", "font-size")
_INDENT_PROPERTIES = ("padding-left", "margin-left", "text-indent")
_OTHER_PROPERTIES = ("font-weight", "vertical-align", "content", *_INDENT_PROPERTIES)
_LONGEST_VALUE = 100

_BOLD = pattern(r"bold|bolder|[6-9]00")
_LENGTH = pattern(r"(?P<amount>\d{0,4}\.?\d{1,4})(?P<unit>em|rem|in|cm|px|pt)")
_SPACES_IN_A_UNIT = {"em": 4, "rem": 4, "in": 24, "cm": 9, "px": 0.25, "pt": 0.33}
_SIGN_OF_A_VALUE = pattern(r"[0-9*†‡]")

_EVERY_SCREEN = pattern(r"(?:only )?(?:screen|all)|")  # as a media query, which may be blank
_AT_RULES_WITHOUT_SELECTORS = ("keyframes", "page", "font-face")
_ACTION = r":(?:hover|focus-within|focus-visible|focus|active|checked|target|visited)\b"
_DEPENDS_ON_AN_ACTION = pattern(rf":not\({_ACTION}\)|{_ACTION}")
_PSEUDO_ELEMENT = pattern(r"::?(?:before|after)\b")


class Appearance(Struct):
    hidden_by: set[str] = set()
    """The properties that hide the element."""
    shown_by: set[str] = set()
    """The properties that would show it even inside a hidden parent."""
    is_in_doubt: bool = False
    """A browser might decide otherwise than this module whether it is hidden, or might add a value to it."""
    bold: bool | None = None
    raised: bool = False
    indent: float = 0


class _Declaration(Struct, frozen=True):
    name: str
    value: str
    is_important: bool = False
    is_conditional: bool = False
    """It holds only on some screens, in print, or after the reader does something."""
    is_inline: bool = False

    @property
    def hides(self) -> bool:
        return self.name in _HIDING_VALUES and bool(_HIDING_VALUES[self.name].fullmatch(self.value))

    @property
    def rank(self) -> tuple[bool, bool]:
        return self.is_important, self.is_inline


class _Rule(Struct, frozen=True):
    selector: str
    declarations: list[_Declaration]


_ByElement = dict[int, list[_Declaration]]


def appearances(tree: LexborHTMLParser, name: str) -> dict[int, Appearance]:
    """Give the appearance of each styled element, by its `mem_id`."""
    rules = _rules_of_page(tree)
    inline = {node.mem_id: _inline_declarations(node.attributes["style"] or "") for node in tree.css("[style]")}
    rules = _rules_that_matter(rules, inline)
    limits.STYLE_RULES.check(len(rules), name)
    declared = _apply_rules(rules, tree, name)
    for element_id, declarations in inline.items():
        declared[element_id] += declarations
    return {element_id: _appearance(tuple(declarations)) for element_id, declarations in declared.items()}


def _rules_of_page(tree: LexborHTMLParser) -> list[_Rule]:
    rules = []
    if tree.css_first("[hidden]"):
        rules.append(_Rule("[hidden]", [_Declaration("display", "none")]))
    for sheet in tree.css("style"):
        media = (sheet.attributes.get("media") or "").strip().lower()
        rules += _parse_rules(sheet.text(), is_conditional=not _EVERY_SCREEN.fullmatch(media))
    return rules


def _rules_that_matter(rules: list[_Rule], inline: _ByElement) -> list[_Rule]:
    """A property such as `color` matters only on a page that hides something with it."""
    properties = set(_OTHER_PROPERTIES)
    blocks = [rule.declarations for rule in rules]
    for declarations in [*blocks, *inline.values()]:
        properties.update(declaration.name for declaration in declarations if declaration.hides)
    return [rule for rule in rules if _sets_any(rule, properties)]


def _sets_any(rule: _Rule, properties: set[str]) -> bool:
    return any(declaration.name in properties for declaration in rule.declarations)


def _apply_rules(rules: list[_Rule], tree: LexborHTMLParser, name: str) -> _ByElement:
    declared: _ByElement = defaultdict(list)
    match_count = 0
    for rule in rules:
        try:
            nodes = tree.css(rule.selector)
        except SelectolaxError:
            continue  # a browser, too, skips a selector that it cannot parse
        match_count += len(nodes) * len(rule.declarations)
        limits.STYLE_MATCHES.check(match_count, name)
        for node in nodes:
            declared[node.mem_id] += rule.declarations
    return declared


def _parse_rules(css: Any, is_conditional: bool, parent_selector: str = "") -> Iterator[_Rule]:
    """Give the rules in a style sheet's text or tinycss2's tokens, with the nested ones flattened."""
    import tinycss2

    for rule in tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True):
        if rule.type not in ("qualified-rule", "at-rule") or not rule.content:
            continue
        prelude = tinycss2.serialize(rule.prelude).strip()
        if rule.type == "qualified-rule":
            selector = _nested_selector(prelude, parent_selector)
            yield from _rules_of_block(selector, rule.content, is_conditional)
            yield from _parse_rules(rule.content, is_conditional, selector)
        elif not rule.lower_at_keyword.endswith(_AT_RULES_WITHOUT_SELECTORS):
            always_holds = rule.lower_at_keyword == "layer" or _EVERY_SCREEN.fullmatch(prelude.lower())
            yield from _parse_rules(rule.content, is_conditional or not always_holds, parent_selector)


def _rules_of_block(selector: str, block: Any, is_conditional: bool) -> Iterator[_Rule]:
    selector_at_rest = _DEPENDS_ON_AN_ACTION.sub("", selector)
    depends_on_an_action = selector_at_rest != selector
    declarations = _parse_declarations(block, is_conditional=is_conditional or depends_on_an_action)
    yield _Rule(selector_at_rest, declarations)
    if _PSEUDO_ELEMENT.search(selector_at_rest):  # what td::after adds is taken as added to the td
        additions = [declaration for declaration in declarations if declaration.name == "content"]
        yield _Rule(_PSEUDO_ELEMENT.sub("", selector_at_rest), additions)


def _nested_selector(selector: str, parent: str) -> str:
    if not parent:
        return selector
    if "&" in selector:
        return selector.replace("&", f":is({parent})", 1)
    return f":is({parent}) {selector}"


@lru_cache(maxsize=1024)
def _inline_declarations(style: str) -> list[_Declaration]:
    return _parse_declarations(style, is_inline=True)


def _parse_declarations(css: Any, *, is_conditional: bool = False, is_inline: bool = False) -> list[_Declaration]:
    import tinycss2

    declarations = []
    for parsed in tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True):
        if parsed.type == "declaration" and parsed.lower_name in (*_HIDING_VALUES, *_OTHER_PROPERTIES):
            tokens = [token for token in parsed.value if token.type != "comment"]
            value = tinycss2.serialize(tokens).strip().lower()[:_LONGEST_VALUE]
            declarations.append(_Declaration(parsed.lower_name, value, parsed.important, is_conditional, is_inline))
    return declarations


@lru_cache(maxsize=1024)
def _appearance(declarations: tuple[_Declaration, ...]) -> Appearance:
    winners = _winners(declarations)
    is_in_doubt = any(_casts_doubt(declaration, winners.get(declaration.name)) for declaration in declarations)
    appearance = Appearance(is_in_doubt=is_in_doubt)
    for name, winner in winners.items():
        if winner.hides:
            appearance.hidden_by.add(name)
        elif name in _PROPERTIES_A_CHILD_MAY_UNDO and not winner.value.endswith(("%", "inherit")):
            appearance.shown_by.add(name)
        elif name == "font-weight":
            appearance.bold = bool(_BOLD.fullmatch(winner.value))
        elif name == "vertical-align":
            appearance.raised = winner.value == "super"
        elif name in _INDENT_PROPERTIES and (length := _LENGTH.fullmatch(winner.value)):
            appearance.indent += float(length["amount"]) * _SPACES_IN_A_UNIT[length["unit"]]
    return appearance


def _winners(declarations: tuple[_Declaration, ...]) -> dict[str, _Declaration]:
    """For each property, take the last declaration of the highest rank. How specific a selector is does not count."""
    winners = {}
    for declaration in sorted(declarations, key=lambda declaration: declaration.rank):
        if not declaration.is_conditional:
            winners[declaration.name] = declaration
    return winners


def _casts_doubt(declaration: _Declaration, winner: _Declaration | None) -> bool:
    if declaration.name == "display" and declaration.value.startswith("var("):
        return True
    if declaration.name == "content":
        return bool(_SIGN_OF_A_VALUE.search(declaration.value)) and "url(" not in declaration.value
    if winner is None:  # so this one is conditional
        return declaration.hides
    if declaration.hides == winner.hides or declaration.rank < winner.rank:
        return False
    return not winner.is_inline
