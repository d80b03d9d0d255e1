"""A document as text for a terminal."""

import re
import textwrap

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

_WIDEST_COLUMN = 64  # characters, as in a hash; a longer cell overflows, and does not widen the others
_COMMAND = "`[^`]*`"


def text(blocks: list[Block], width: int = 100) -> str:
    parts = []
    for block in blocks:
        gap_after = "\n" if isinstance(block, Heading) else "\n\n"
        parts += ["\n".join(_lines(block, width)), gap_after]
    return "".join(parts).rstrip()


def _lines(block: Block, width: int) -> list[str]:
    match block:
        case Banner():
            return [_wrap(f"{block.label.upper()}. {block.text}", width)]
        case Heading() | DocumentParagraph():
            return [_wrap(block.text, width)]
        case Bullets():
            return _bullet_lines(block, width)
        case DocumentTable():
            return _table_lines(block, width)
    return []  # a figure


def _bullet_lines(bullets: Bullets, width: int) -> list[str]:
    lines = []
    for item in bullets.items:
        words = f"{item.lead}: {item.text}" if item.lead else item.text
        lines.append(_wrap(words, width, first_indent="- ", later_indent="  "))
        lines += [f"    {printable(line)}" for line in item.detail.splitlines()]
    return lines


def _table_lines(table: DocumentTable, width: int) -> list[str]:
    lines = []
    if table.caption:
        lines.append(_wrap(table.caption, width))
    for row in padded([table.header, *table.rows], table.numeric_columns()):
        lines.append("  " + "  ".join(row).rstrip())
    return lines


def _wrap(words: str, width: int, first_indent: str = "", later_indent: str = "") -> str:
    """Wrap text, but keep each command on one line, so that it can be copied."""
    with_commands_joined = re.sub(_COMMAND, lambda command: command[0].replace(" ", "\0"), one_line(words))
    wrapped = textwrap.fill(
        with_commands_joined,
        width,
        initial_indent=first_indent,
        subsequent_indent=later_indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return wrapped.replace("\0", " ")


def padded(rows: list[list[str]], flush_right: list[bool]) -> list[list[str]]:
    """Pad the cells with spaces, so that the columns line up."""
    padded_rows: list[list[str]] = [[] for _ in rows]
    for column, is_flush_right in zip(zip(*rows, strict=True), flush_right, strict=True):
        cells = [one_line(cell) for cell in column]
        width = min(max(map(len, cells)), _WIDEST_COLUMN)
        pad = str.rjust if is_flush_right else str.ljust
        for row, cell in zip(padded_rows, cells, strict=True):
            row.append(pad(cell, width))
    return padded_rows
