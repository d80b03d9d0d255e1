"""What pandoc adds to Markdown within a line: maths, raised and lowered text, citations, footnotes and code to run."""

import re
from collections.abc import Callable
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from ledger.formats import web
from ledger.model.manuscript import CITATION
from ledger.patterns import pattern

# As in pandoc, a formula has no space just inside its dollars, and no digit after it. So "$5 and $6" is money.
_FORMULA = pattern(r"\$\$(?:[^$\\]|\\.){1,2000}+\$\$|\$(?!\s)(?:[^$\\]|\\.){1,2000}+(?<!\s)\$(?!\d)", re.DOTALL)
_RAISED = pattern(r"\^((?:[^\s^\\\[]|\\.){1,40}+)\^")
_LOWERED = pattern(r"~((?:[^\s~\\]|\\.){1,40}+)~(?!~)")
_CITATION = pattern(r"\[(?:[^\[\]@]{0,100}[\s;])?-?@\w[^\[\]]{0,1000}+\](?![(\[])")
_FOOTNOTE_MARK = pattern(r"\[\^([^\s\[\]]{1,100}+)\]")
_INLINE_FOOTNOTE = pattern(r"\^\[((?:[^\[\]]|\[[^\[\]]{0,200}+\]){1,5000}+)\]")
_CODE_TO_RUN = pattern(r"`(?:r|\{(?:r|python|julia)\})\s([^`]{1,2000}+)`")
_PRINTS_NO_RESULT = pattern(r"Sys\.(?:Date|time)|R\.version|packageVersion|^\s*+(?:cite_r|\"[^\"\d]*+\"\s*+$)")
_ATTRIBUTES = pattern(r"\{(?:-|(?:[#.][a-zA-Z]|(?:width|height|style)=)[^{}]{0,200}+)\}")
_SPAN = pattern(r"\[([^\[\]]{1,2000}+)\]\{([^{}]{1,200}+)\}")
_HIDDEN_SPAN = pattern(r"\.hidden\b|display\s*+:\s*+none|\.deletion\b|\.comment-start\b")
_ESCAPED_SIGN = pattern(r"\\(.)")

_Writer = Callable[[re.Match[str], StateInline], str]


def unread_tag(what: str) -> str:
    return f'<{web.UNREAD} what="{escape(what)}"></{web.UNREAD}>'


def extend(parser: MarkdownIt) -> None:
    parser.inline.ruler.after("text", "pandoc", _pandoc_markup)
    parser.add_render_rule("image", _image)


def _pandoc_markup(state: StateInline, only_asks: bool) -> bool:
    for opening, write in _WRITERS.get(state.src[state.pos], ()):
        markup = opening.match(state.src, state.pos, state.posMax)
        if markup is None:
            continue
        if not only_asks:
            state.push("html_inline", "", 0).content = write(markup, state)
        state.pos = markup.end()
        return True
    return False


def _formula(markup: re.Match[str], state: StateInline) -> str:
    if "`r " in markup[0]:
        return _CODE_TO_RUN.sub(lambda code: _code_to_run(code, state), markup[0].strip("$").replace("<", "&lt;"))
    return f'<span class="math">{escape(markup[0])}</span>'


def _raised(markup: re.Match[str], state: StateInline) -> str:
    text = _ESCAPED_SIGN.sub(r"\1", markup[1])
    return f"<sup>{escape(text)}</sup>"


def _lowered(markup: re.Match[str], state: StateInline) -> str:
    return _rendered(markup[1], state)


def _citation(markup: re.Match[str], state: StateInline) -> str:
    return CITATION


def _footnote_mark(markup: re.Match[str], state: StateInline) -> str:
    source = state.env["footnotes"].get(markup[1])
    if source is None:
        return escape(markup[0])
    state.env["footnotes"][markup[1]] = ""  # it is printed once, however often it is cited
    return f"<{web.FOOTNOTE}>{_rendered(source, state)}</{web.FOOTNOTE}>"


def _inline_footnote(markup: re.Match[str], state: StateInline) -> str:
    return f"<{web.FOOTNOTE}>{_rendered(markup[1], state)}</{web.FOOTNOTE}>"


def _code_to_run(markup: re.Match[str], state: StateInline) -> str:
    if _PRINTS_NO_RESULT.search(markup[1]):
        return ""
    return "…" + unread_tag("inline code, whose value is printed only when the file is rendered")


def _span(markup: re.Match[str], state: StateInline) -> str:
    if _HIDDEN_SPAN.search(markup[2]):
        return ""
    return _rendered(markup[1], state)


def _nothing(markup: re.Match[str], state: StateInline) -> str:
    return ""


def _rendered(source: str, state: StateInline) -> str:
    return str(state.md.renderInline(source, state.env))


def _image(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """An image that is alone in its paragraph is a figure, and its description is the caption."""
    is_alone = all(token is tokens[index] or not token.content.strip() for token in tokens[:3]) and len(tokens) < 4
    if not is_alone:
        return "<img>"
    caption = renderer.renderInline(tokens[index].children or [], options, env)
    return f"<img><figcaption>{caption}</figcaption>"


_WRITERS: dict[str, list[tuple[re.Pattern[str], _Writer]]] = {
    "$": [(_FORMULA, _formula)],
    "^": [(_INLINE_FOOTNOTE, _inline_footnote), (_RAISED, _raised)],
    "~": [(_LOWERED, _lowered)],
    "[": [(_FOOTNOTE_MARK, _footnote_mark), (_CITATION, _citation), (_SPAN, _span)],
    "`": [(_CODE_TO_RUN, _code_to_run)],
    "{": [(_ATTRIBUTES, _nothing)],
}
