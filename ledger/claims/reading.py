"""Manuscripts in, and out their claims: block by block, in the order that a reader meets them."""

import re
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from ledger.claims import meanings, sheets, statistics, stemming, vocabulary
from ledger.claims.collector import Collector
from ledger.claims.meanings import Labels
from ledger.claims.prose import paragraphs
from ledger.claims.sheets import Sheet
from ledger.claims.tabular import layouts, legends, tables
from ledger.model.claims import Claims, Passage
from ledger.model.manuscript import Manuscript, Paragraph, Table
from ledger.model.plan import Plan


def read(
    manuscripts: list[Manuscript], plan: Plan | None, quotable: Collection[str] = (), *, with_mentions: bool = False
) -> Claims:
    """The plan gives only the headers that it names.

    `quotable` is the text of the ledger itself, such as its hypotheses and notes. To quote it claims nothing.
    """
    has_descriptions = plan is not None and any(family.method.evidence == "estimate" for family in plan.families)
    collected = Collector(wants_numbers_only=plan is None, wants_mentions=with_mentions or has_descriptions)
    for manuscript in manuscripts:
        _read_blocks(manuscript, plan, quotable, collected)
    blocks = [block for manuscript in manuscripts for block in manuscript.blocks]
    texts = [text for block in blocks for text in _running_text(block)]
    needs_sizes = any(claim.test and claim.test.lacks_its_size for claim in collected.claims)
    return Claims(
        files=[manuscript.name for manuscript in manuscripts],
        frame=collected.frame(),
        typeset=collected.claims,
        mentions=collected.mentions,
        passages=collected.passages,
        statements=collected.statements,
        abbreviations=dict(reversed([pair for text in texts for pair in stemming.abbreviations_in(text)])),
        titles=[block.text for block in blocks if isinstance(block, Paragraph) and block.kind == "title"],
        has_covariates=any(vocabulary.COVARIATES.search(meanings.lowered(text)) for text in texts),
        sides={sides for text in texts for sides in _sides_in(text)},
        discloses_changes=with_mentions and any(vocabulary.OUTCOME_CHANGED.search(text.lower()) for text in texts),
        sample_sizes={size for text in texts if needs_sizes for size in statistics.sample_sizes(text)},
        hashes=collected.hashes,
        unread=[(manuscript.name, unread) for manuscript in manuscripts for unread in manuscript.unread],
    )


def _sides_in(text: str) -> list[int]:
    if not any(word in text for word in ("sided", "Sided", "tail", "Tail", "directional")):
        return []
    return [sides for sides, phrases in vocabulary.SIDED.items() if phrases.search(meanings.lowered(text))]


def _running_text(block: Paragraph | Table) -> list[str]:
    return [block.text] if isinstance(block, Paragraph) else [block.caption, *block.notes]


def _read_blocks(manuscript: Manuscript, plan: Plan | None, quotable: Collection[str], collected: Collector) -> None:
    wanted = sheets.wanted(plan)
    last_sheet: Sheet | None = None
    opens_section = False
    for index, block in enumerate(manuscript.blocks):
        if isinstance(block, Table):
            block = _with_notes_of_its_continuation(block, manuscript.blocks[index + 1 : index + 2])
            for sheet in sheets.sheets_of(block, manuscript.name, wanted):
                last_sheet = layouts.continued(sheet, last_sheet)
                tables.read(last_sheet, index, plan, collected)
                for paragraph in _sentences_of(sheet):
                    passage = replace(
                        paragraphs.passage_of(paragraph, manuscript.name, index),
                        place=block.label,
                        prominent=False,
                        is_a_note=True,
                        places=[replace(place, start=0) for place in block.places[-1:]],
                    )
                    labels = Labels(analysis=meanings.of_heading(block.caption).analysis)
                    _read_paragraph(paragraph, passage, labels, quotable, collected)
        elif block.kind != "heading":
            passage = paragraphs.passage_of(block, manuscript.name, index)
            labels = paragraphs.labels_of(block, opens_section=opens_section)
            _read_paragraph(block, passage, labels, quotable, collected)
        opens_section = isinstance(block, Paragraph) and block.kind == "heading"


def _with_notes_of_its_continuation(table: Table, following: Sequence[Paragraph | Table]) -> Table:
    for block in following:
        if isinstance(block, Table) and re.search(r"(?i)\bcont(?:inued|'?d|\.)", f"{block.label} {block.caption}"):
            return replace(table, notes=[*table.notes, *block.notes])
    return table


def _read_paragraph(
    paragraph: Paragraph, passage: Passage, labels: Labels, quotable: Collection[str], collected: Collector
) -> None:
    if not passage.prominent or paragraph.kind == "title":
        paragraph = replace(paragraph, text=paragraphs.without_quotations(paragraph.text, quotable))
    paragraphs.read(paragraph, passage, labels, collected)


def _sentences_of(sheet: Sheet) -> list[Paragraph]:
    """A caption or a note may say in words what was found, and a cell may give a result in a whole sentence."""
    table = sheet.table
    rows = sheet.cells.rows() if len(sheet.cells) <= tables.LONG else []
    long_cells = [cell for row in rows for cell in row if isinstance(cell, str) and len(cell) > 50]
    texts = [cell for cell in long_cells if len(re.findall("[a-z]{3,}", cell)) > 4 and re.search(r"\b[pP] ?[=<]", cell)]
    for text in [table.caption, *table.notes]:
        starts_of_legend = legends.MENTION.search(text)
        last_stop = text.rfind(". ", 0, starts_of_legend.start()) + 1 if starts_of_legend else len(text)
        texts.append(text[:last_stop])
    return [Paragraph(text, table.sections, "footnote") for text in dict.fromkeys(texts) if len(text.split()) > 3]
