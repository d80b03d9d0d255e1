"""What a page's own CSS does to its text: hides it, perhaps hides it, emboldens it, raises it or sets it in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from ledger import limits
from ledger.patterns import pattern

_ZERO = r"(?:0++(?:\.0*+)?|\.0++)[a-z%]*+"
_NO_COLOUR = r"transparent|(?:rgb|hsl)a\((?:[^,]*+,){3}\s*+0(?:\.0++)?\s*+\)"
_STRUCK = r".*line-through.*"
_HIDING_VALUES = {
    "display": re.compile("none"),
    "visibility": re.compile("hidden|collapse"),
    "color": re.compile(_NO_COLOUR),
    "font-size": re.compile(_ZERO),
    "opacity": re.compile(_ZERO),
    "text-decoration": re.compile(_STRUCK),
    "text-decoration-line": re.compile(_STRUCK),
}
_CHILD_MAY_UNDO = ("visibility", "color", "font-size")
_INDENTS = ("padding-left", "margin-left", "text-indent")
_OTHER_LOOKS = ("font-weight", "vertical-align", "content", *_INDENTS)
_BOLD = pattern(r"bold|bolder|[6-9]00")
_LENGTH = pattern(r"(\d{0,4}\.?\d{1,4})(em|rem|in|cm|px|pt)")
_SPACES_IN = {"em": 4, "rem": 4, "in": 24, "cm": 9, "px": 0.25, "pt": 0.33}
_ALWAYS = pattern(r"(?:only )?(?:screen|all)|")
_ACTION = r":(?:hover|focus-within|focus-visible|focus|active|checked|target|visited)\b"
_NEEDS_AN_ACTION = pattern(rf":not\({_ACTION}\)|{_ACTION}")
_ADDED_PART = pattern(r"::?(?:before|after)\b")
_ADDS_A_VALUE = pattern(r"[0-9*†‡]")


class _Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool
    is_conditional: bool = False
    """It holds only on some screens, in print, or after the reader does something."""
    is_inline: bool = False

    @property
    def hides(self) -> bool:
        return self.name in _HIDING_VALUES and bool(_HIDING_VALUES[self.name].fullmatch(self.value))

    @property
    def rank(self) -> tuple[bool, bool]:
        return self.is_important, self.is_inline


class Look(Struct):
    hidden_by: set[str] = set()
    """The properties that hide the element."""
    shown_by: set[str] = set()
    """The properties that would show it even inside a hidden parent."""
    is_in_doubt: bool = False
    bold: bool | None = None
    raised: bool = False
    indent: float = 0


def looks(tree: LexborHTMLParser, name: str) -> dict[int, Look]:
    """Give the look of each styled element, by its `mem_id`."""
    rules = []
    if tree.css_first("[hidden]"):
        rules.append(("[hidden]", [_Declaration("display", "none", is_important=False)]))
    for sheet in tree.css("style"):
        is_conditional = not _ALWAYS.fullmatch((sheet.attributes.get("media") or "").strip().lower())
        rules += _rules(sheet.text(), is_conditional)
    inline = {node.mem_id: _inline(node.attributes["style"] or "") for node in tree.css("[style]")}
    relevant = set(_OTHER_LOOKS)
    for declarations in [*inline.values(), *(declarations for _, declarations in rules)]:
        relevant.update(declaration.name for declaration in declarations if declaration.hides)
    rules = [rule for rule in rules if any(declaration.name in relevant for declaration in rule[1])]
    limits.STYLE_RULES.check(len(rules), name)
    declared: dict[int, list[_Declaration]] = defaultdict(list)
    matches = 0
    for selector, declarations in rules:
        with suppress(SelectolaxError):  # a browser, too, skips a selector that it cannot parse
            nodes = tree.css(selector)
            matches += len(nodes) * len(declarations)
            limits.STYLE_MATCHES.check(matches, name)
            for node in nodes:
                declared[node.mem_id] += declarations
    for node_id, declarations in inline.items():
        declared[node_id] += declarations
    return {node_id: _look(tuple(declarations)) for node_id, declarations in declared.items()}


def _rules(css: Any, is_conditional: bool, parent: str = "") -> Iterator[tuple[str, list[_Declaration]]]:
    import tinycss2

    for rule in tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True):
        if rule.type not in ("qualified-rule", "at-rule") or not rule.content:
            continue
        prelude = tinycss2.serialize(rule.prelude).strip()
        if rule.type == "at-rule":
            holds = rule.lower_at_keyword == "layer" or _ALWAYS.fullmatch(prelude.lower())
            if not rule.lower_at_keyword.endswith(("keyframes", "page", "font-face")):
                yield from _rules(rule.content, is_conditional or not holds, parent)
            continue
        selector = _nested(prelude, parent)
        at_rest = _NEEDS_AN_ACTION.sub("", selector)
        declarations = _declarations(rule.content, is_conditional=is_conditional or at_rest != selector)
        yield at_rest, declarations
        if _ADDED_PART.search(at_rest):
            contents = [declaration for declaration in declarations if declaration.name == "content"]
            yield _ADDED_PART.sub("", at_rest), contents
        yield from _rules(rule.content, is_conditional, selector)


def _nested(selector: str, parent: str) -> str:
    if not parent:
        return selector
    if "&" in selector:
        return selector.replace("&", f":is({parent})", 1)
    return f":is({parent}) {selector}"


@lru_cache(maxsize=1024)
def _inline(style: str) -> list[_Declaration]:
    return _declarations(style, is_inline=True)


def _declarations(css: Any, *, is_conditional: bool = False, is_inline: bool = False) -> list[_Declaration]:
    import tinycss2

    declarations = []
    for parsed in tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True):
        if parsed.type == "declaration" and parsed.lower_name in (*_HIDING_VALUES, *_OTHER_LOOKS):
            tokens = [token for token in parsed.value if token.type != "comment"]
            value = tinycss2.serialize(tokens).strip().lower()[:100]
            declarations.append(_Declaration(parsed.lower_name, value, parsed.important, is_conditional, is_inline))
    return declarations


@lru_cache(maxsize=1024)
def _look(declarations: tuple[_Declaration, ...]) -> Look:
    """Later rules win, and an element's own style wins last. Where a browser might decide otherwise, say so."""
    winners: dict[str, _Declaration] = {}
    for declaration in sorted(declarations, key=lambda declaration: declaration.rank):
        if not declaration.is_conditional:
            winners[declaration.name] = declaration
    look = Look()
    for declaration in declarations:
        look.is_in_doubt = look.is_in_doubt or _contests(declaration, winners.get(declaration.name))
    for name, winner in winners.items():
        if winner.hides:
            look.hidden_by.add(name)
        elif name in _CHILD_MAY_UNDO and not winner.value.endswith(("%", "inherit")):
            look.shown_by.add(name)
        elif name == "font-weight":
            look.bold = bool(_BOLD.fullmatch(winner.value))
        elif name == "vertical-align":
            look.raised = winner.value == "super"
        elif name in _INDENTS and (length := _LENGTH.fullmatch(winner.value)):
            look.indent += float(length[1]) * _SPACES_IN[length[2]]
    return look


def _contests(declaration: _Declaration, winner: _Declaration | None) -> bool:
    if declaration.name == "display" and declaration.value.startswith("var("):
        return True
    if declaration.name == "content":
        return bool(_ADDS_A_VALUE.search(declaration.value)) and "url(" not in declaration.value
    if winner is None:
        return declaration.hides
    if declaration.hides == winner.hides or declaration.rank < winner.rank:
        return False
    return not winner.is_inline
