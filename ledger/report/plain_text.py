"""A document as terminal text or Markdown."""

import re
import textwrap
from collections.abc import Iterator

from msgspec.structs import replace

from ledger.report.document import (
    Banner,
    Block,
    Bullets,
    Document,
    DocumentParagraph,
    DocumentTable,
    Heading,
    JournalStyle,
    one_line,
    printable,
    with_symbols,
)


def _padded(table: DocumentTable, flush_right: list[bool]) -> list[list[str]]:
    rows = [list(map(one_line, row)) for row in [table.header, *table.rows]]
    widths = [min(max(map(len, column)), 64) for column in zip(*rows, strict=True)]
    pads = [str.rjust if right else str.ljust for right in flush_right]
    return [[pad(cell, width) for cell, pad, width in zip(row, pads, widths, strict=True)] for row in rows]


def text(blocks: list[Block], width: int = 100) -> str:
    def wrap(content: str, first: str = "", rest: str = "") -> str:
        # A command stays on one line, so that it can be copied.
        whole = re.sub("`[^`]*`", lambda found: found[0].replace(" ", "\0"), one_line(content))
        return textwrap.fill(
            whole,
            width,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        ).replace("\0", " ")

    def lines(block: Block) -> Iterator[str]:
        if isinstance(block, Banner):
            yield wrap(f"{block.label.upper()}. {block.text}")
        elif isinstance(block, Heading | DocumentParagraph):
            yield wrap(block.text)
        elif isinstance(block, Bullets):
            for item in block.items:
                yield wrap(f"{item.lead}: {item.text}" if item.lead else item.text, "- ", "  ")
                yield from (f"    {printable(line)}" for line in item.detail.splitlines())
        elif isinstance(block, DocumentTable):
            yield from [wrap(block.caption)] * bool(block.caption)
            yield from ("  " + "  ".join(row).rstrip() for row in _padded(block, block.numeric))

    return "".join(
        "\n".join(lines(block)) + ("\n" if isinstance(block, Heading) else "\n\n") for block in blocks
    ).rstrip()


def escaped_markdown(text: str) -> str:
    marks = (
        r"[\\`*\[\]|~^$]|(?<![^\W_])_|_(?![^\W_])|<(?![\d.])|<(?=\S*@)|&(?=[#\w]+;)|^[-+>=#](?!\d)|#$|(?<=^\d)[.)](?= )"
    )
    return re.sub(marks, lambda found: "\\" + found[0], one_line(text))


def _markdown_prose(text: str) -> str:
    """Keeps the backticks around a command, inside which nothing is markup."""
    parts = re.split("(`[^`]+`(?!`))", one_line(text))
    return "".join(
        part
        if index % 2
        else " " * part.startswith(" ") + escaped_markdown(part) + " " * (part.endswith(" ") and len(part) > 1)
        for index, part in enumerate(parts)
    )


def _with_symbols(text: str, style: JournalStyle) -> str:
    return with_symbols(text, style, "*{}*", escaped_markdown)


def _markdown_table(table: DocumentTable, style: JournalStyle) -> Iterator[str]:
    caption = escaped_markdown(table.caption)
    if style == "apa":
        yield from [f"**{table.label}**", "", f"*{caption}*", ""]
    elif table.caption:
        yield from [f"**{table.label}.** {caption}" if table.label else f"Table: {caption}", ""]
    marked = replace(
        table,
        header=[_with_symbols(title, style) for title in table.header],
        rows=[list(map(escaped_markdown, row)) for row in table.rows],
    )
    header, *rows = _padded(marked, table.numeric)
    rule = ["-" * max(len(cell) - 1, 1) + "-:"[right] for cell, right in zip(header, table.numeric, strict=True)]
    yield from (f"| {' | '.join(row)} |" for row in [header, rule, *rows])
    if table.note:
        yield from ["", _with_symbols(table.note, style)]


def markdown(document: Document) -> str:
    def lines(block: Block) -> Iterator[str]:
        if isinstance(block, Banner):
            yield f"**{block.label}.** {escaped_markdown(block.text)}"
        elif isinstance(block, Heading):
            yield f"{'#' * block.level} {escaped_markdown(block.text)}"
        elif isinstance(block, DocumentParagraph):
            yield _markdown_prose(block.text)
        elif isinstance(block, Bullets):
            for item in block.items:
                yield f"- {f'**{escaped_markdown(item.lead)}:** ' if item.lead else ''}{_markdown_prose(item.text)}"
                yield from (
                    ["", *(f"      {printable(line)}" for line in item.detail.splitlines()), ""] if item.detail else []
                )
        elif isinstance(block, DocumentTable):
            yield from _markdown_table(block, document.style)

    opening: list[Block] = [
        *([Heading(document.title, 1)] if document.title else []),
        *([DocumentParagraph(document.byline)] if document.byline else []),
    ]
    return (
        "\n\n".join(filter(None, ("\n".join(lines(block)).rstrip() for block in [*opening, *document.blocks]))) + "\n"
    )
