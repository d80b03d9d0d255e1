"""The tables that a reader sees in HTML and Markdown. Comments and hidden elements do not count."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from ledger import limits
from ledger.tables import sheet
from ledger.tables.sheet import Sheet
from ledger.tables.text import raised, squeezed

_NEVER_SHOWN = "script, style, template, noscript, del, s, strike, svg, dialog:not([open]), [hidden]"
_HIDES = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|color\s*:\s*transparent(?<!-color:transparent)"
    r"(?<!-color: transparent)|(font-size|opacity)\s*:\s*0(\.0*)?[a-z%]*\s*(;|!|}|$)",
    re.IGNORECASE,
)
_SHOWS = re.compile(r"display\s*:\s*(?!none)\w|visibility\s*:\s*visible", re.IGNORECASE)


def markdown(data: bytes, name: str, wanted: Collection[str]) -> list[Sheet]:
    from markdown_it import MarkdownIt

    # Pandoc's ^superscript^ is how Markdown manuscripts write exponents and footnote marks.
    text = re.sub(r"(?<!\\)\^([^\s^|\\]{1,8})\^", r"<sup>\1</sup>", data.decode())
    text = re.sub(r"(?m)^\+[-:+]+\+\s*\n", "", text)  # and its grid tables are pipe tables with more rules
    text = re.sub(r"(?m)^\+[=:+]+\+\s*$", lambda rule: rule[0].replace("+", "|").replace("=", "-"), text)
    return page(MarkdownIt().enable(["table", "strikethrough"]).render(text).encode(), name, wanted)


def page(data: bytes, name: str, wanted: Collection[str]) -> list[Sheet]:
    tree = LexborHTMLParser(data)
    for node in [*_styled_away(tree), *tree.css(_NEVER_SHOWN)]:
        node.attrs["data-unseen"] = ""
    for node in reversed(tree.css("[data-unseen]")):
        if node.tag == "html":
            return []
        node.decompose()
    for node in reversed(tree.css("sup")):
        node.replace_with(raised(node.text()))
    for node in tree.css("td br, th br, td p, th p, td div, th div"):
        node.insert_before(" ")
    sheets = []
    for number, table in enumerate(tree.css("table"), 1):
        place = f"{name}, table {number}"
        rows = [row for part in table.iter() for row in part.iter() if row.tag == "tr"]
        marked = next((i for i, row in enumerate(rows) if not _is_header(row)), 0)
        sheets += sheet.from_grid(_grid(rows, place), place, wanted, marked=marked, caption=_caption(table))
    return sheets


def _styled_away(tree: LexborHTMLParser) -> list[LexborNode]:
    """Later rules win, and an element's own style wins last."""
    hidden: dict[int, LexborNode] = {}
    css = "\n".join(node.text() for node in tree.css("style"))
    rules = []
    for selector, body in _rules(css) if _HIDES.search(css) else ():
        with suppress(SelectolaxError):  # a browser, too, skips a selector that it cannot parse
            rules += [(node, body) for node in tree.css(selector)]
    for node, body in [*rules, *((node, node.attrs["style"] or "") for node in tree.css("[style]"))]:
        if _HIDES.search(body):
            hidden[node.mem_id] = node
        elif _SHOWS.search(body):
            hidden.pop(node.mem_id, None)
    return list(hidden.values())


def _rules(css: Any) -> Iterator[tuple[str, str]]:
    import tinycss2

    for rule in tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule":
            yield tinycss2.serialize(rule.prelude), tinycss2.serialize(rule.content)
        elif (
            rule.type == "at-rule"
            and rule.content
            and not re.search("print|max-width", tinycss2.serialize(rule.prelude))
        ):
            yield from _rules(rule.content)


def _is_header(row: LexborNode) -> bool:
    return (row.parent is not None and row.parent.tag == "thead") or all(cell.tag == "th" for cell in row.iter())


def _span(cell: LexborNode, attribute: str) -> int:
    value = (cell.attrs.get(attribute) or "").strip()
    return min(max(int(value[:4]), 1), 1000) if value.isdecimal() else 1


def _grid(rows: list[LexborNode], place: str) -> list[list[str]]:
    grid: list[dict[int, str]] = [{} for _ in rows]
    filled = 0
    for index, row in enumerate(rows):
        column = 0
        for cell in row.iter():
            if cell.tag not in ("td", "th"):
                continue
            while column in grid[index]:
                column += 1
            text = squeezed(cell.text())
            wide, tall = (_span(cell, "colspan"), _span(cell, "rowspan")) if cell.attributes else (1, 1)
            for below in grid[index : index + tall]:
                below.update(dict.fromkeys(range(column, column + wide), text))
            limits.DOCUMENT_CELLS.check(filled := filled + wide * tall, place)
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def _caption(table: LexborNode) -> str:
    if own := next((node for node in table.iter() if node.tag == "caption"), None):
        return squeezed(own.text())
    before = table.prev
    while before is not None and not (before.text() or "").strip():
        before = before.prev
    text = squeezed(before.text()) if before is not None and before.tag != "table" else ""
    return (
        text
        if before is not None and (re.match(r"h\d|figcaption", before.tag or "") or sheet.CAPTION.match(text))
        else ""
    )
