"""A document as Markdown."""

import re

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
)
from ledger.report.writers import plain_text, symbols

_MARKUP = re.compile(
    r"""
      [\\`*\[\]|~^$]              # markup wherever it stands
    | (?<![^\W_])_ | _(?![^\W_])  # _emphasis_, but not week_4
    | <(?![\d.])                  # <b>, but not <0.001
    | <(?=\S*@)                   # <1@example.org>
    | &(?=[\#\w]+;)               # &amp;
    | ^[-+>=\#](?!\d)             # the start of a list, a quotation or a heading, but not -0.5
    | \#$                         # the end of a heading
    | (?<=^\d)[.)](?=[ ])         # "1. " starts a numbered list
    """,
    re.VERBOSE,
)
_COMMAND = "(`[^`]+`(?!`))"


def text(document: Document) -> str:
    blocks: list[Block] = []
    if document.title:
        blocks.append(Heading(document.title, 1))
    if document.byline:
        blocks.append(DocumentParagraph(document.byline))
    blocks += document.blocks
    parts = ["\n".join(_lines(block, document.style)).rstrip() for block in blocks]
    return "\n\n".join(filter(None, parts)) + "\n"


def _lines(block: Block, style: JournalStyle) -> list[str]:
    match block:
        case Banner():
            return [f"**{block.label}.** {escaped(block.text)}"]
        case Heading():
            hashes = "#" * block.level
            return [f"{hashes} {escaped(block.text)}"]
        case DocumentParagraph():
            return [_escaped_around_commands(block.text)]
        case Bullets():
            return _bullet_lines(block)
        case DocumentTable():
            return _table_lines(block, style)
    return []  # a figure


def _bullet_lines(bullets: Bullets) -> list[str]:
    lines = []
    for item in bullets.items:
        lead = f"**{escaped(item.lead)}:** " if item.lead else ""
        lines.append(f"- {lead}{_escaped_around_commands(item.text)}")
        if item.detail:
            code_block = [f"      {printable(line)}" for line in item.detail.splitlines()]
            lines += ["", *code_block, ""]
    return lines


def _table_lines(table: DocumentTable, style: JournalStyle) -> list[str]:
    numeric = table.numeric_columns()
    titles = [_with_symbols(title, style) for title in table.header]
    body = [list(map(escaped, row)) for row in table.rows]
    header, *rows = plain_text.padded([titles, *body], numeric)
    rule = [_rule_under(title, is_numeric) for title, is_numeric in zip(header, numeric, strict=True)]

    lines = _caption_lines(table, style)
    lines += [f"| {' | '.join(row)} |" for row in [header, rule, *rows]]
    if table.note:
        lines += ["", _with_symbols(table.note, style)]
    return lines


def _caption_lines(table: DocumentTable, style: JournalStyle) -> list[str]:
    caption = escaped(table.caption)
    if style == "apa":
        return [f"**{table.label}**", "", f"*{caption}*", ""]
    if not table.caption:
        return []
    if table.label:
        return [f"**{table.label}.** {caption}", ""]
    return [f"Table: {caption}", ""]


def _rule_under(title: str, is_flush_right: bool) -> str:
    dashes = "-" * max(len(title) - 1, 1)
    return f"{dashes}:" if is_flush_right else f"{dashes}-"


def _with_symbols(words: str, style: JournalStyle) -> str:
    return symbols.in_markup(words, style, "*{}*", escaped)


def _escaped_around_commands(words: str) -> str:
    """Keep the backticks around a command, inside which nothing is markup."""
    parts = re.split(_COMMAND, one_line(words))  # the commands are at the odd indices
    parts[::2] = [symbols.escape_between_spaces(part, escaped) for part in parts[::2]]
    return "".join(parts)


def escaped(words: str) -> str:
    return _MARKUP.sub(lambda sign: "\\" + sign[0], one_line(words))
