"""A document as terminal text."""

import re
import textwrap
from collections.abc import Iterator

from ledger.report.document import (
    Banner,
    Block,
    Bullets,
    DocumentParagraph,
    DocumentTable,
    Heading,
    one_line,
    printable,
)


def padded(table: DocumentTable, flush_right: list[bool]) -> list[list[str]]:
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
            yield from ("  " + "  ".join(row).rstrip() for row in padded(block, block.numeric))

    return "".join(
        "\n".join(lines(block)) + ("\n" if isinstance(block, Heading) else "\n\n") for block in blocks
    ).rstrip()
