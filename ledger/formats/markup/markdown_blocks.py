"""The blocks that pandoc, R Markdown and Quarto add to Markdown, as rules for markdown-it.

A rule says whether its block starts at the line `start`. If so, it pushes the block's HTML and moves `state.line` past
it, though never past `stop`. With `only_asks`, markdown-it only wants to know whether a paragraph ends here.
"""

import re
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from ledger.formats.grid import Cell
from ledger.formats.markup.markdown_inline import unread_tag
from ledger.formats.markup.webpage import CAPTION_TAG
from ledger.formats.text import drawn_tables
from ledger.formats.text.drawn_tables import DrawnTable
from ledger.patterns import pattern

_CODE_INDENT = 4  # spaces
_NEVER_STARTS_A_TABLE = ("<!--", "```", "~~~", "# ", "## ", "### ")
_NO_MARKUP = pattern(r"[\w\s.,;:%()+=/−–-]*+")

_CHUNK_FENCE = pattern(r"\s*+(`{3,}+)\s*+\{[a-zA-Z]")  # ```{r}
_CHUNK_IS_SILENT = pattern(r"(?:include|eval)\s*+[=:]\s*+(?:F|false)")
_CHUNK_PRINTS_A_TABLE = pattern(
    r"\b(?:kable|kbl|gt|flextable|xtable|stargazer|modelsummary|apa_table|pander|tbl_\w{1,20}|tab_model|tt)\("
)
_DIVISION_FENCE = pattern(r":{3,}+(.*+)")  # ::: {.callout}
_HIDDEN_DIVISION = pattern(r"(?<![\w-])hidden\b|display\s*+:\s*+none")
_FOOTNOTE_START = pattern(r"\[\^([^\s\]]++)\]:")  # [^1]:
_CAPTION_START = pattern(r"(?:[Tt]able)?:\s++(?=\S)")  # Table: Outcomes

_P_BELOW_A_LEVEL = r" ?(?:[pP]|\*[pP]\*|_[pP]_) ?[<≤] ?0?\.\d{1,4}+(?!\*)"  # *p* < .01
_LEGEND_MARK = pattern(rf"(?<!\S)(?:\*{{1,3}}|\+)(?={_P_BELOW_A_LEVEL})")  # the stars in ** p < .01

_TEX_TABLE = pattern(r"\\begin\{((?:sideways|long)?table\*?|tabular[x*]?|\w{0,4}tblr)\}")
_QUARTO_INCLUDE = r"\{\{<\s*+(?:include|embed)\s++([^\s>]++)"  # {{< include results.qmd >}}
_TEX_INCLUDE = r"\\(?:input|include)\{([^{}]++)\}"  # \input{results}
_INCLUDE = pattern(f"{_QUARTO_INCLUDE}|{_TEX_INCLUDE}")


def extend(parser: MarkdownIt) -> None:
    rules = parser.block.ruler
    ends_a_paragraph = ["paragraph"]
    rules.before("table", "drawn table", _drawn_table, {"alt": ends_a_paragraph})
    rules.before("table", "chunk", _chunk, {"alt": ends_a_paragraph})
    rules.before("table", "division", _division, {"alt": ends_a_paragraph})
    rules.before("table", "footnote", _footnote, {"alt": ends_a_paragraph})
    rules.before("table", "latex", _latex)
    rules.before("table", "beside a table", _caption_or_legend)


def _drawn_table(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    lines = state.env["lines"]
    follows_a_marker = lines[start].lstrip() != _line(state, start).lstrip()
    if follows_a_marker:  # of a list or a quotation, where markdown-it's own rule reads pipe tables
        return False
    indent = min(state.sCount[start], state.sCount[start + 1]) - state.blkIndent
    if indent >= _CODE_INDENT:
        return False
    if only_asks:
        return lines[start].startswith("+-") and drawn_tables.find(lines, start) is not None
    if lines[start].lstrip().startswith(_NEVER_STARTS_A_TABLE):
        return False
    table = drawn_tables.find(lines, start)
    if table is None:
        return False
    _push_table(state, table)
    state.line = min(table.end, stop)
    return True


def _push_table(state: StateBlock, table: DrawnTable) -> None:
    cells_by_row = {row: list(cells) for row, cells in groupby(table.cells, key=lambda cell: cell.row)}
    _push_html(state, "<table><thead>")
    for row in range(table.height):
        if row == table.header_rows:
            _push_html(state, "<tbody>")
        _push_html(state, "<tr>")
        for cell in cells_by_row.get(row, []):
            _push_inline(state, _cell_opening(cell), cell.text.content, "</td>")
    _push_html(state, "</table>\n")


def _cell_opening(cell: Cell) -> str:
    indent = "&nbsp;" * int(cell.text.indent)
    if cell.height * cell.width > 1:
        return f"<td rowspan={cell.height} colspan={cell.width}>{indent}"
    return f"<td>{indent}"


def _chunk(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    """Skip a chunk of code that is run and not shown."""
    fence = _CHUNK_FENCE.match(_line(state, start))
    if fence is None or only_asks:
        return fence is not None
    end = start + 1
    while end < stop and not _line(state, end).startswith(fence[1]):
        end += 1
    code = state.getLines(start, end, indent=0, keepLastLF=False)
    if _CHUNK_PRINTS_A_TABLE.search(code) and not _CHUNK_IS_SILENT.search(code):
        _push_unread(state, "a table that a chunk of code makes when it is run")
    state.line = min(end + 1, stop)
    return True


def _division(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    fence = _DIVISION_FENCE.match(_line(state, start))
    if fence is None or only_asks:
        return fence is not None
    attributes = fence[1]
    if not attributes.strip():
        _push_html(state, "</div>")
    elif _HIDDEN_DIVISION.search(attributes):
        _push_html(state, "<div hidden>")
    else:
        _push_html(state, "<div>")
    state.line = start + 1
    return True


def _footnote(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    """Keep a footnote's text for the place that cites it."""
    opening = _FOOTNOTE_START.match(_line(state, start))
    if opening is None or only_asks:
        return opening is not None
    end = start + 1
    while end < stop and not _FOOTNOTE_START.match(_line(state, end)):
        starts_a_block = state.isEmpty(end - 1) and not state.isEmpty(end) and state.sCount[end] < _CODE_INDENT
        if starts_a_block:
            break
        end += 1
    mark = opening[1]
    state.env["footnotes"][mark] = _joined_lines(state, start, end)[opening.end() :]
    state.line = end
    return True


def _latex(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    """Name what only the typesetter would bring in."""
    line = _line(state, start)
    last = start
    if included := _INCLUDE.match(line):
        path = included[1] or included[2]
        _push_unread(state, f"the file {path}, which Markdown draws in only when it is rendered")
    elif table := _TEX_TABLE.match(line):
        _push_unread(state, "a table in LaTeX, which is not read inside Markdown")
        closing = f"\\end{{{table[1]}}}"
        while last + 1 < stop and closing not in _line(state, last):
            last += 1
    else:
        return False
    state.line = last + 1
    return True


def _caption_or_legend(state: StateBlock, start: int, stop: int, only_asks: bool) -> bool:
    """Read pandoc's caption, and a legend whose star would otherwise be a bullet or emphasis."""
    line = _line(state, start)
    caption = _CAPTION_START.match(line)
    if caption is None and not _LEGEND_MARK.match(line):
        return False
    end = start + 1
    while end < stop and not state.isEmpty(end) and not drawn_tables.pipe_table(state.env["lines"], end):
        end += 1
    source = _joined_lines(state, start, end)
    if caption:
        _push_inline(state, f"<{CAPTION_TAG}>", source[caption.end() :], f"</{CAPTION_TAG}>")
    else:
        _push_inline(state, "<p>", _LEGEND_MARK.sub(_escaped, source), "</p>")
    state.line = end
    return True


def _escaped(stars: re.Match[str]) -> str:
    return "".join(f"\\{sign}" for sign in stars[0])


def _line(state: StateBlock, index: int) -> str:
    """Give a line without its indent, and without the markers of the lists and quotations that it is in."""
    return state.src[state.bMarks[index] + state.tShift[index] : state.eMarks[index]]


def _joined_lines(state: StateBlock, start: int, end: int) -> str:
    return " ".join(_line(state, index) for index in range(start, end))


def _push_html(state: StateBlock, html: str) -> None:
    state.push("html_block", "", 0).content = html


def _push_unread(state: StateBlock, description: str) -> None:
    _push_html(state, f"<p>{unread_tag(description)}</p>")


def _push_inline(state: StateBlock, opening: str, source: str, closing: str) -> None:
    """Push Markdown between two pieces of HTML. Most cells have no markup, and to parse each is slow."""
    source = source.strip()
    if _NO_MARKUP.fullmatch(source) and "_" not in source:
        _push_html(state, f"{opening}{source}{closing}")
        return
    _push_html(state, opening)
    token = state.push("inline", "", 0)
    token.content = source
    token.children = []
    _push_html(state, closing)
