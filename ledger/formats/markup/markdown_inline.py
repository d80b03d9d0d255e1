"""What pandoc adds to Markdown within a line: maths, raised and lowered text, citations, footnotes and code to run."""

import re
from collections.abc import Callable
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from ledger.formats.markup.webpage import FOOTNOTE_TAG, UNREAD_TAG
from ledger.model.manuscript import CITATION
from ledger.patterns import pattern

# Every repetition has a bound, so that a line full of opening signs takes no time in the square of its length.
_TEX = r"(?:[^$\\]|\\.){1,2000}+"
_DISPLAYED_FORMULA = rf"\$\${_TEX}\$\$"
# As in pandoc, a formula has no space just inside its dollars, and no digit after it. So "$5 and $6" is money.
_INLINE_FORMULA = rf"\$(?!\s){_TEX}(?<!\s)\$(?!\d)"
_FORMULA = pattern(f"{_DISPLAYED_FORMULA}|{_INLINE_FORMULA}", re.DOTALL)
_RAISED = pattern(r"\^((?:[^\s^\\\[]|\\.){1,40}+)\^")  # ^2^
_LOWERED = pattern(r"~((?:[^\s~\\]|\\.){1,40}+)~(?!~)")  # ~0~
_CITATION = pattern(r"\[(?:[^\[\]@]{0,100}[\s;])?-?@\w[^\[\]]{0,1000}+\](?![(\[])")  # [see @holm1979, p. 3]
_FOOTNOTE_MARK = pattern(r"\[\^([^\s\[\]]{1,100}+)\]")  # [^1]
_INLINE_FOOTNOTE = pattern(r"\^\[((?:[^\[\]]|\[[^\[\]]{0,200}+\]){1,5000}+)\]")  # ^[Two-sided.]
_CODE_TO_RUN = pattern(r"`(?:r|\{(?:r|python|julia)\})\s([^`]{1,2000}+)`")  # `r mean(x)`
_ATTRIBUTES = pattern(r"\{(?:-|(?:[#.][a-zA-Z]|(?:width|height|style)=)[^{}]{0,200}+)\}")  # {#tbl-main}
_SPAN = pattern(r"\[(?P<text>[^\[\]]{1,2000}+)\]\{(?P<attributes>[^{}]{1,200}+)\}")  # [text]{.smallcaps}

_PRINTS_NO_RESULT = pattern(
    r"""
      Sys\.(?:Date|time) | R\.version | packageVersion
    | ^\s*+cite_r
    | ^\s*+"[^"\d]*+"\s*+$    # a string with no digits
    """,
    re.VERBOSE,
)
_HIDDEN_SPAN = pattern(r"\.hidden\b|display\s*+:\s*+none|\.deletion\b|\.comment-start\b")
_ESCAPED_SIGN = pattern(r"\\(.)")
_MOST_TOKENS_WITH_A_FIGURE = 3  # the image, and blanks such as its attributes

_ToHtml = Callable[[re.Match[str], StateInline], str]


def extend(parser: MarkdownIt) -> None:
    parser.inline.ruler.after("text", "pandoc", _pandoc_markup)
    parser.add_render_rule("image", _image)


def unread_tag(description: str) -> str:
    return f'<{UNREAD_TAG} what="{escape(description)}"></{UNREAD_TAG}>'


def _pandoc_markup(state: StateInline, only_asks: bool) -> bool:
    """Say whether pandoc's markup starts here. If so, move past it and, unless it `only_asks`, push its HTML."""
    for markup_pattern, to_html in _MARKUP_BY_FIRST_SIGN.get(state.src[state.pos], ()):
        markup = markup_pattern.match(state.src, state.pos, state.posMax)
        if markup is None:
            continue
        if not only_asks:
            html = to_html(markup, state)
            state.push("html_inline", "", 0).content = html
        state.pos = markup.end()
        return True
    return False


def _formula(markup: re.Match[str], state: StateInline) -> str:
    source = markup[0]
    if "`r " not in source:
        return f'<span class="math">{escape(source)}</span>'
    as_text = source.strip("$").replace("<", "&lt;")
    return _CODE_TO_RUN.sub(lambda code: _code_to_run(code, state), as_text)


def _raised(markup: re.Match[str], state: StateInline) -> str:
    text = _ESCAPED_SIGN.sub(r"\1", markup[1])
    return f"<sup>{escape(text)}</sup>"


def _lowered(markup: re.Match[str], state: StateInline) -> str:
    return _rendered(markup[1], state)


def _citation(markup: re.Match[str], state: StateInline) -> str:
    return CITATION


def _footnote_mark(markup: re.Match[str], state: StateInline) -> str:
    footnotes = state.env["footnotes"]
    mark = markup[1]
    if mark not in footnotes:
        return escape(markup[0])
    source = footnotes[mark]
    footnotes[mark] = ""  # it is printed once, however often it is cited
    return _footnote_tag(source, state)


def _inline_footnote(markup: re.Match[str], state: StateInline) -> str:
    return _footnote_tag(markup[1], state)


def _footnote_tag(source: str, state: StateInline) -> str:
    return f"<{FOOTNOTE_TAG}>{_rendered(source, state)}</{FOOTNOTE_TAG}>"


def _code_to_run(markup: re.Match[str], state: StateInline) -> str:
    if _PRINTS_NO_RESULT.search(markup[1]):
        return ""
    return "…" + unread_tag("inline code, whose value is printed only when the file is rendered")


def _span(markup: re.Match[str], state: StateInline) -> str:
    if _HIDDEN_SPAN.search(markup["attributes"]):
        return ""
    return _rendered(markup["text"], state)


def _nothing(markup: re.Match[str], state: StateInline) -> str:
    return ""


def _rendered(source: str, state: StateInline) -> str:
    return str(state.md.renderInline(source, state.env))


def _image(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """An image that is alone in its paragraph is a figure, and its description is the caption."""
    image = tokens[index]
    if len(tokens) > _MOST_TOKENS_WITH_A_FIGURE or any(token.content.strip() for token in tokens if token is not image):
        return "<img>"
    caption = renderer.renderInline(image.children or [], options, env)
    return f"<img><figcaption>{caption}</figcaption>"


_MARKUP_BY_FIRST_SIGN: dict[str, list[tuple[re.Pattern[str], _ToHtml]]] = {
    "$": [(_FORMULA, _formula)],
    "^": [(_INLINE_FOOTNOTE, _inline_footnote), (_RAISED, _raised)],
    "~": [(_LOWERED, _lowered)],
    "[": [(_FOOTNOTE_MARK, _footnote_mark), (_CITATION, _citation), (_SPAN, _span)],
    "`": [(_CODE_TO_RUN, _code_to_run)],
    "{": [(_ATTRIBUTES, _nothing)],
}
