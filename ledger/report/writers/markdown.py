"""A document as Markdown."""

import re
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
from ledger.report.writers.plain_text import padded


def escaped(text: str) -> str:
    marks = (
        r"[\\`*\[\]|~^$]|(?<![^\W_])_|_(?![^\W_])|<(?![\d.])|<(?=\S*@)|&(?=[#\w]+;)|^[-+>=#](?!\d)|#$|(?<=^\d)[.)](?= )"
    )
    return re.sub(marks, lambda found: "\\" + found[0], one_line(text))


def _markdown_prose(text: str) -> str:
    """Keeps the backticks around a command, inside which nothing is markup."""
    parts = re.split("(`[^`]+`(?!`))", one_line(text))
    return "".join(
        part if index % 2 else " " * part.startswith(" ") + escaped(part) + " " * (part.endswith(" ") and len(part) > 1)
        for index, part in enumerate(parts)
    )


def _with_symbols(text: str, style: JournalStyle) -> str:
    return with_symbols(text, style, "*{}*", escaped)


def _markdown_table(table: DocumentTable, style: JournalStyle) -> Iterator[str]:
    caption = escaped(table.caption)
    if style == "apa":
        yield from [f"**{table.label}**", "", f"*{caption}*", ""]
    elif table.caption:
        yield from [f"**{table.label}.** {caption}" if table.label else f"Table: {caption}", ""]
    marked = replace(
        table,
        header=[_with_symbols(title, style) for title in table.header],
        rows=[list(map(escaped, row)) for row in table.rows],
    )
    header, *rows = padded(marked, table.numeric)
    rule = ["-" * max(len(cell) - 1, 1) + "-:"[right] for cell, right in zip(header, table.numeric, strict=True)]
    yield from (f"| {' | '.join(row)} |" for row in [header, rule, *rows])
    if table.note:
        yield from ["", _with_symbols(table.note, style)]


def text(document: Document) -> str:
    def lines(block: Block) -> Iterator[str]:
        if isinstance(block, Banner):
            yield f"**{block.label}.** {escaped(block.text)}"
        elif isinstance(block, Heading):
            yield f"{'#' * block.level} {escaped(block.text)}"
        elif isinstance(block, DocumentParagraph):
            yield _markdown_prose(block.text)
        elif isinstance(block, Bullets):
            for item in block.items:
                yield f"- {f'**{escaped(item.lead)}:** ' if item.lead else ''}{_markdown_prose(item.text)}"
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
