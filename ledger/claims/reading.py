"""Read the claims of manuscripts, block by block, in the order that a reader meets them."""

import re
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from ledger.claims import meanings, sheets, statistics, stemming, typography, vocabulary
from ledger.claims.collector import Collector
from ledger.claims.meanings import Labels
from ledger.claims.phrases import Phrases, within
from ledger.claims.prose import paragraphs
from ledger.claims.sheets import Sheet
from ledger.claims.tabular import columns, layouts, legends, tables
from ledger.model.claims import Claims
from ledger.model.manuscript import Manuscript, Paragraph, Table
from ledger.model.plan import Plan
from ledger.patterns import pattern

_CONTINUED = pattern(r"(?i)\bcont(?:inued|'?d|\.)")  # Table 2 (cont.)

# A cell is read as a sentence if it has a p-value, and is at least this long.
_SHORTEST_SENTENCE_IN_A_CELL = 51  # characters
_FEWEST_WORDS_IN_A_CELL = 5  # of three letters or more
_P_VALUE = pattern(r"\b[pP] ?[=<]")
_FEWEST_WORDS = 4  # of any text of a table that is read as a sentence

_CHANGED = (
    r"(?:chang(?:ed|e)|amend\w{0,5}|switch\w{0,3}|revis\w{1,3}|redefin\w{1,5}|original(?:ly)?|initially|deviat\w{1,4})"
)
_RANKED_OUTCOME = rf"(?:primary|secondary) {vocabulary.OUTCOME}"
_OUTCOME_CHANGED = Phrases(
    rf"(?!change (?:in|from|of|score)){_CHANGED}{within(9)}{_RANKED_OUTCOME}",  # we amended the primary outcome
    rf"{_RANKED_OUTCOME}{within(2)}(?:was|were|been){within(1)}(?!change\b){_CHANGED}",  # … was later revised
)


def read(
    manuscripts: list[Manuscript], plan: Plan | None, quotable: Collection[str] = (), *, with_mentions: bool = False
) -> Claims:
    """Read all that the manuscripts say about tests. The plan gives only the headers that it names.

    `quotable` is the text of the ledger itself, such as its hypotheses and notes. To quote it claims nothing.
    """
    has_untested_outcomes = plan is not None and any(family.method.evidence == "estimate" for family in plan.families)
    collector = Collector(wants_numbers_only=plan is None, wants_mentions=with_mentions or has_untested_outcomes)
    blocks = []
    unread = []
    for manuscript in manuscripts:
        _read_blocks(manuscript, plan, quotable, collector)
        blocks += manuscript.blocks
        unread += [(manuscript.name, part) for part in manuscript.unread]

    texts = list(_running_text(blocks))
    sample_sizes: set[int] = set()
    if any(claim.test and claim.test.lacks_its_size for claim in collector.claims):
        sample_sizes.update(*map(statistics.sample_sizes, texts))
    return Claims(
        files=[manuscript.name for manuscript in manuscripts],
        frame=collector.frame(),
        typeset=collector.claims,
        mentions=collector.mentions,
        passages=collector.passages,
        statements=collector.statements,
        abbreviations=_abbreviations(texts),
        titles=[block.text for block in blocks if isinstance(block, Paragraph) and block.kind == "title"],
        has_covariates=any(vocabulary.COVARIATES.search(typography.lowered(text)) for text in texts),
        sides=set().union(*map(meanings.sides_mentioned, texts)),
        discloses_changes=with_mentions and any(_OUTCOME_CHANGED.search(text.lower()) for text in texts),
        sample_sizes=sample_sizes,
        hashes=collector.hashes,
        unread=unread,
    )


def _running_text(blocks: list[Paragraph | Table]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield block.text
        else:
            yield block.caption
            yield from block.notes


def _abbreviations(texts: list[str]) -> dict[str, str]:
    """Where a short form is defined twice, the first definition holds."""
    definitions: list[tuple[str, str]] = []
    for text in texts:
        definitions += stemming.abbreviations_in(text)
    return dict(reversed(definitions))


def _read_blocks(manuscript: Manuscript, plan: Plan | None, quotable: Collection[str], collector: Collector) -> None:
    wanted = sheets.wanted(plan)
    planned = columns.planned_headers(plan)
    last_sheet: Sheet | None = None
    opens_section = False
    for index, block in enumerate(manuscript.blocks):
        if isinstance(block, Table):
            table = replace(block, notes=[*block.notes, *_notes_of_continuation(manuscript, index)])
            for sheet in sheets.sheets_of(table, manuscript.name, wanted):
                last_sheet = layouts.continued(sheet, last_sheet)
                tables.read(last_sheet, index, planned, collector)
                _read_sentences_of_table(sheet, index, quotable, collector)
        elif block.kind != "heading":
            passage = paragraphs.passage_of(block, manuscript.name, index)
            labels = paragraphs.labels_of(block, opens_section=opens_section)
            paragraphs.read(block, passage, labels, quotable, collector)
        opens_section = isinstance(block, Paragraph) and block.kind == "heading"


def _notes_of_continuation(manuscript: Manuscript, index: int) -> list[str]:
    """A table that goes on over the page has its notes under its last part."""
    if index + 1 == len(manuscript.blocks):
        return []
    following = manuscript.blocks[index + 1]
    if isinstance(following, Table) and following.notes and _CONTINUED.search(f"{following.label} {following.caption}"):
        return following.notes
    return []


def _read_sentences_of_table(sheet: Sheet, block: int, quotable: Collection[str], collector: Collector) -> None:
    """A caption or a note may say in words what was found, and a cell may give a result in a whole sentence."""
    table = sheet.table
    texts = [*_sentences_in_cells(sheet), *map(legends.before_legend, [table.caption, *table.notes])]
    for text in dict.fromkeys(texts):
        if len(text.split()) < _FEWEST_WORDS:
            continue
        paragraph = Paragraph(text, table.sections, "footnote")
        passage = replace(
            paragraphs.passage_of(paragraph, sheet.file, block),
            place=table.label,
            prominent=False,
            is_a_note=True,
            places=[replace(last_row, start=0) for last_row in table.places[-1:]],
        )
        labels = Labels(analysis=meanings.labels_of_heading(table.caption).analysis)
        paragraphs.read(paragraph, passage, labels, quotable, collector)


def _sentences_in_cells(sheet: Sheet) -> Iterator[str]:
    if tables.is_long(sheet):
        return
    for row in sheet.text_rows:
        for cell in row:
            is_a_long_result = len(cell) >= _SHORTEST_SENTENCE_IN_A_CELL and _P_VALUE.search(cell)
            if is_a_long_result and len(re.findall("[a-z]{3,}", cell)) >= _FEWEST_WORDS_IN_A_CELL:
                yield cell
