"""A manuscript in, and out what it says about tests. Nothing here knows what the ledger recorded."""

import re
from collections.abc import Collection
from dataclasses import replace

from ledger.claims import layouts, meanings, paragraphs, sheets, tables, vocabulary, words
from ledger.claims.collected import Collected
from ledger.claims.sheets import Sheet
from ledger.model.claims import Claims
from ledger.model.manuscript import Manuscript, Paragraph, Table
from ledger.model.plan import Plan


def read(manuscripts: list[Manuscript], plan: Plan, quotable: Collection[str] = ()) -> Claims:
    """The plan gives only the headers that it names.

    `quotable` is the text of the ledger itself, such as its hypotheses and notes. To quote it claims nothing.
    """
    collected = Collected()
    for manuscript in manuscripts:
        _read_blocks(manuscript, plan, quotable, collected)
    blocks = [block for manuscript in manuscripts for block in manuscript.blocks]
    texts = [text for block in blocks for text in _running_text(block)]
    return Claims(
        files=[manuscript.name for manuscript in manuscripts],
        frame=collected.frame(),
        typeset=collected.claims,
        passages=collected.passages,
        statements=collected.statements,
        abbreviations=dict(reversed([pair for text in texts for pair in words.abbreviations_in(text)])),
        titles=[block.text for block in blocks if isinstance(block, Paragraph) and block.kind == "title"],
        has_covariates=any(vocabulary.COVARIATES.search(meanings.lowered(text)) for text in texts),
        hashes=collected.hashes,
        unread=[(manuscript.name, unread) for manuscript in manuscripts for unread in manuscript.unread],
    )


def _running_text(block: Paragraph | Table) -> list[str]:
    return [block.text] if isinstance(block, Paragraph) else [block.caption, *block.notes]


def _read_blocks(manuscript: Manuscript, plan: Plan, quotable: Collection[str], collected: Collected) -> None:
    wanted = sheets.wanted(plan)
    last_sheet: Sheet | None = None
    opens_section = False
    for index, block in enumerate(manuscript.blocks):
        if isinstance(block, Table):
            for sheet in sheets.sheets_of(block, manuscript.name, wanted):
                last_sheet = layouts.continued(sheet, last_sheet)
                tables.read(last_sheet, index, plan, collected)
                for paragraph in _sentences_in_cells(sheet):
                    _read_paragraph(paragraph, manuscript.name, index, quotable, collected, opens_section=False)
        elif block.kind != "heading":
            _read_paragraph(block, manuscript.name, index, quotable, collected, opens_section=opens_section)
        opens_section = isinstance(block, Paragraph) and block.kind == "heading"


def _read_paragraph(
    paragraph: Paragraph, file: str, index: int, quotable: Collection[str], collected: Collected, *, opens_section: bool
) -> None:
    passage = paragraphs.passage_of(paragraph, file, index)
    if not passage.prominent or paragraph.kind == "title":
        paragraph = replace(paragraph, text=paragraphs.without_quotations(paragraph.text, quotable))
    paragraphs.read(paragraph, passage, collected, opens_section=opens_section)


def _sentences_in_cells(sheet: Sheet) -> list[Paragraph]:
    """A cell or a note may give a result in a whole sentence, which is then read as text."""
    if len(sheet.cells) > tables.LONG:
        return []
    texts = [cell for row in sheet.cells.rows() for cell in row if isinstance(cell, str) and len(cell) > 50]
    notes = [note for note in sheet.table.notes if not re.match(r"\W|[ᵃ-ᵿʰ-ʸᶜ-ᶿ]", note)]
    with_results = [
        text for text in [sheet.caption, *texts, *notes] if len(text.split()) > 7 and re.search(r"\b[pP] ?=", text)
    ]
    return [Paragraph(text, (sheet.table.label or "Table",)) for text in dict.fromkeys(with_results)]
