"""Markdown as pandoc, R Markdown and Quarto extend it. It is turned into HTML and read as that."""

import re
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from ledger import limits
from ledger.errors import InputError
from ledger.formats import drawn_tables, markdown_inline, web
from ledger.formats.builder import Builder
from ledger.formats.characters import lines_of
from ledger.formats.drawn_tables import DrawnTable
from ledger.formats.markdown_inline import unread_tag
from ledger.formats.styled import Text, plain_text
from ledger.model.manuscript import Manuscript
from ledger.patterns import pattern

_DEEPEST = 40  # markdown-it silently drops what lies deeper than it is told to go
_YAML_KEY = pattern(r"[\w-]++:")
_FOOTNOTE = pattern(r"\[\^([^\s\]]++)\]:")
_CHUNK_FENCE = pattern(r"\s*+(`{3,}+)\s*+\{([a-zA-Z][^}]*+)")
_CHUNK_IS_SILENT = pattern(r"(?:include|eval)\s*+[=:]\s*+(?:F|false)")
_CHUNK_PRINTS_A_TABLE = pattern(
    r"\b(?:kable|kbl|gt|flextable|xtable|stargazer|modelsummary|apa_table|pander|tbl_\w{1,20}|tab_model|tt)\("
)
_DIVISION = pattern(r":{3,}+(.*+)")
_HIDDEN_DIVISION = pattern(r"(?<![\w-])hidden\b|display\s*+:\s*+none")
_CAPTION = pattern(r"(?:[Tt]able)?:\s++(?=\S)")
_LEGEND_MARK = pattern(r"(?<!\S)(?:\*{1,3}|\+)(?= ?(?:[pP]|\*[pP]\*|_[pP]_) ?[<≤] ?0?\.\d{1,4}+(?!\*))")  # ** p < .01
_TEX_TABLE = pattern(r"\\begin\{((?:sideways|long)?table\*?|tabular[x*]?|\w{0,4}tblr)\}")
_INCLUDE = pattern(r"\{\{<\s*+(?:include|embed)\s++([^\s>]++)|\\(?:input|include)\{([^{}]++)\}")
_PLAIN_CELL = pattern(r"[\w\s.,;:%()+=/−–-]*+")


def read(source: str, name: str) -> Manuscript:
    lines = lines_of(source.replace("\0", "\ufffd"))
    metadata, lines = _front_matter(lines, name)
    parser = _parser()
    shared: dict[str, object] = {"name": name, "footnotes": {}}
    builder = Builder(name)
    title = ": ".join(filter(None, [metadata.get("title"), metadata.get("subtitle")]))
    if title:
        builder.paragraph(_title(parser.renderInline(title, shared), name), "title")
    page = _render(parser, lines, shared, name)
    if abstract := metadata.get("abstract"):
        builder.heading(Text("Abstract"), 1)
        web.add_page(_render(parser, lines_of(abstract), shared, name), builder)
        builder.end_section(1)
    web.add_page(page, builder)
    builder.infer_headings()
    return builder.manuscript()


def _title(html: str, name: str) -> Text:
    blocks = web.read(html, name).blocks
    return plain_text(" ".join(getattr(block, "text", "") for block in blocks))


def _front_matter(lines: list[str], name: str) -> tuple[dict[str, str], list[str]]:
    """Split off the YAML at the top, and give those of its values that are text."""
    if len(lines) < 3 or lines[0].rstrip() != "---" or not _YAML_KEY.match(lines[1].replace(" ", "")):
        return {}, lines
    end = next((index for index in range(1, len(lines)) if lines[index].rstrip() in ("---", "...")), 0)
    if not end:
        return {}, lines
    from ledger import yaml_text

    try:
        values = yaml_text.load("\n".join(["", *lines[1:end]]).encode(), name)
    except InputError:
        return {}, lines  # it is then shown as text
    if not isinstance(values, dict):
        return {}, lines
    return {key: value for key, value in values.items() if isinstance(value, str)}, lines[end + 1 :]


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
    ends_a_paragraph = ["paragraph"]
    parser.block.ruler.before("table", "drawn table", _table, {"alt": ends_a_paragraph})
    parser.block.ruler.before("table", "chunk", _chunk, {"alt": ends_a_paragraph})
    parser.block.ruler.before("table", "division", _division, {"alt": ends_a_paragraph})
    parser.block.ruler.before("table", "footnote", _footnote, {"alt": ends_a_paragraph})
    parser.block.ruler.before("table", "latex", _latex)
    parser.block.ruler.before("table", "beside a table", _caption_or_note)
    markdown_inline.extend(parser)
    return parser


def _render(parser: MarkdownIt, lines: list[str], shared: dict[str, object], name: str) -> str:
    shared["lines"] = lines
    tokens = parser.parse("\n".join(lines), shared)
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        raise limits.LimitError(f"{name} has lists or quotations nested too deeply to be read. Flatten them.")
    return str(parser.renderer.render(tokens, parser.options, shared))


def _line(state: StateBlock, index: int) -> str:
    return state.src[state.bMarks[index] + state.tShift[index] : state.eMarks[index]]


def _push_html(state: StateBlock, html: str) -> None:
    state.push("html_block", "", 0).content = html


def _push_inline(state: StateBlock, opening: str, source: str, closing: str) -> None:
    source = source.strip()
    if _PLAIN_CELL.fullmatch(source) and "_" not in source:
        _push_html(state, f"{opening}{source}{closing}")
        return
    _push_html(state, opening)
    token = state.push("inline", "", 0)
    token.content = source
    token.children = []
    _push_html(state, closing)


def _paragraph_end(state: StateBlock, start: int, stop: int) -> int:
    end = start + 1
    while end < stop and not state.isEmpty(end) and not drawn_tables.pipe_table(state.env["lines"], end):
        end += 1
    return end


def _table(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    lines = state.env["lines"]
    follows_a_marker = lines[start].lstrip() != _line(state, start).lstrip()
    if follows_a_marker:  # of a list or a quotation, where markdown-it's own rule reads pipe tables
        return False
    is_code = min(state.sCount[start], state.sCount[start + 1]) - state.blkIndent >= 4
    if is_code:
        return False
    if only_asks:
        return lines[start].startswith("+-") and drawn_tables.find(lines, start) is not None
    if lines[start].lstrip().startswith(("<!--", "```", "~~~", "# ", "## ", "### ")):
        return False
    table = drawn_tables.find(lines, start)
    if table is None:
        return False
    _push_table(state, table)
    state.line = min(table.end, stop)
    return True


def _push_table(state: StateBlock, table: DrawnTable) -> None:
    rows = {row: list(cells) for row, cells in groupby(table.cells, key=lambda cell: cell.row)}
    _push_html(state, "<table><thead>")
    for row in range(table.height):
        _push_html(state, "<tbody><tr>" if row == table.header_rows else "<tr>")
        for cell in rows.get(row, []):
            indent = "&nbsp;" * int(cell.text.indent)
            opening = f"<td rowspan={cell.height} colspan={cell.width}>" if cell.height * cell.width > 1 else "<td>"
            _push_inline(state, opening + indent, cell.text.content, "</td>")
    _push_html(state, "</table>\n")


def _chunk(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    """Skip a chunk of code that is run and not shown."""
    fence = _CHUNK_FENCE.match(_line(state, start))
    if fence is None or only_asks:
        return fence is not None
    end = start + 1
    while end < stop and not _line(state, end).startswith(fence[1]):
        end += 1
    code = state.getLines(start, end, 0, False)
    if _CHUNK_PRINTS_A_TABLE.search(code) and not _CHUNK_IS_SILENT.search(code):
        _push_html(state, f"<p>{unread_tag('a table that a chunk of code makes when it is run')}</p>")
    state.line = min(end + 1, stop)
    return True


def _division(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    fence = _DIVISION.match(_line(state, start))
    if fence is None or only_asks:
        return fence is not None
    if not fence[1].strip():
        _push_html(state, "</div>")
    elif _HIDDEN_DIVISION.search(fence[1]):
        _push_html(state, "<div hidden>")
    else:
        _push_html(state, "<div>")
    state.line = start + 1
    return True


def _footnote(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    """Keep a footnote's text for the place that cites it."""
    opening = _FOOTNOTE.match(_line(state, start))
    if opening is None or only_asks:
        return opening is not None
    end = start + 1
    while end < stop and not _FOOTNOTE.match(_line(state, end)):
        is_new_block = state.isEmpty(end - 1) and not state.isEmpty(end) and state.sCount[end] < 4
        if is_new_block:
            break
        end += 1
    lines = [_line(state, index) for index in range(start, end)]
    state.env["footnotes"][opening[1]] = " ".join(lines)[opening.end() :]
    state.line = end
    return True


def _latex(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    """Name what only the typesetter would bring in."""
    line = _line(state, start)
    end = start
    if included := _INCLUDE.match(line):
        what = f"the file {included[1] or included[2]}, which Markdown draws in only when it is rendered"
    elif table := _TEX_TABLE.match(line):
        what = "a table in LaTeX, which is not read inside Markdown"
        while end + 1 < stop and f"\\end{{{table[1]}}}" not in _line(state, end):
            end += 1
    else:
        return False
    _push_html(state, f"<p>{unread_tag(what)}</p>")
    state.line = end + 1
    return True


def _caption_or_note(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    """Read pandoc's caption, and a legend whose star would otherwise be a bullet or emphasis."""
    line = _line(state, start)
    caption = _CAPTION.match(line)
    if caption is None and not _LEGEND_MARK.match(line):
        return False
    end = _paragraph_end(state, start, stop)
    source = " ".join(_line(state, index) for index in range(start, end))
    if caption:
        _push_inline(state, f"<{web.CAPTION}>", source[caption.end() :], f"</{web.CAPTION}>")
    else:
        _push_inline(state, "<p>", _LEGEND_MARK.sub(_literal, source), "</p>")
    state.line = end
    return True


def _literal(stars: re.Match[str]) -> str:
    return "".join(f"\\{sign}" for sign in stars[0])
