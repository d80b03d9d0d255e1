"""The claims and statements of one table."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ledger.claims import meanings, mentions, typography, vocabulary
from ledger.claims.collector import Collector
from ledger.claims.sheets import Sheet
from ledger.claims.tabular import layouts, legends, long_tables, rows, schemes, table_statements
from ledger.claims.tabular.columns import PlannedHeaders
from ledger.claims.tabular.layouts import TableLayout
from ledger.claims.tabular.schemes import Scheme
from ledger.model.claims import Claim, Passage, Says
from ledger.patterns import pattern

_MOST_TYPESET_ROWS = 1_000
_SAMPLE = 200  # rows of a long table that show what its columns hold

_SAYS_WHICH_SURVIVE = pattern(r"surviv(?:e|es|ed|ing)\b|significan\w+ (?:\w+ ){0,3}(?:after|under|following)\b")
_DECISION_ALONE = pattern(r"(?i)(?:hypothes[ie]s )?(?:not )?(?:supported|confirmed|(?:statistically )?significant)")


def read(sheet: Sheet, block: int, planned: PlannedHeaders, collector: Collector) -> None:
    """Add a passage for each way that the sheet is laid out, and all that it says."""
    has_many_rows = is_long(sheet)
    top = replace(sheet, cells=sheet.cells.head(_SAMPLE)) if has_many_rows else sheet
    body_rows, notes_in_rows = layouts.rows_and_notes(top)
    notes = [*sheet.table.notes, *notes_in_rows]
    legend = legends.read([sheet.caption.rstrip("*†‡"), *notes])  # a mark that ends the caption defines nothing

    ways_to_read: Iterable[TableLayout]
    if has_many_rows:
        ways_to_read = [TableLayout(sheet.header, body_rows, sheet.unit)]
    else:
        ways_to_read = layouts.layouts_of(sheet, body_rows)
    for layout in ways_to_read:
        scheme = schemes.read(layout, _caption_or_heading(sheet), legend, planned)
        passage = collector.add_passage(_passage(sheet, block, layout, scheme))
        if has_many_rows:
            collector.long_tables += long_tables.frames(sheet, scheme, passage)
        else:
            collector.claims += rows.claims_in(layout, scheme, passage)
            if collector.wants_mentions:
                collector.mentions += mentions.of_table(layout, scheme, passage)
        if not scheme.columns.groups and len(layout.header) == 2:
            collector.claims += _listed_by_decision(layout, passage)
        table_statements.read(sheet, layout, scheme, notes, passage, collector)


def is_long(sheet: Sheet) -> bool:
    """A long table is a program's output, with no panels or stacked cells."""
    return sheet.cells.height > _MOST_TYPESET_ROWS


def _caption_or_heading(sheet: Sheet) -> str:
    if sheet.caption or not sheet.table.sections:
        return sheet.caption
    return sheet.table.sections[-1]


def _passage(sheet: Sheet, block: int, layout: TableLayout, scheme: Scheme) -> Passage:
    table = sheet.table
    columns = scheme.columns
    titles_of_p = " ".join([column.title for column in columns.of_kind("p")]).lower()
    caption_and_notes = map(typography.lowered, [sheet.caption, *table.notes])
    return Passage(
        sheet.file,
        block,
        table.label,
        meanings.part_under(table.sections),
        unit=layout.unit,
        caption=sheet.caption,
        cautions=meanings.cautions(f"{scheme.about} {titles_of_p}"),
        may_tell=_SAYS_WHICH_SURVIVE.search(scheme.legend.general) is not None,
        corrects=any(map(vocabulary.CORRECTED.search, caption_and_notes)),
        unread_columns=[column.title for column in columns.of_kind("number") if column.index not in columns.of_id],
        places=table.places,
        is_doubtful=table.is_doubtful,
    )


def _listed_by_decision(layout: TableLayout, passage: int) -> Iterator[Claim]:
    """A row such as "Confirmed | Pain, sleep and mood" decides each name that it lists."""
    for row in layout.rows:
        words, names = row.cells
        if not _DECISION_ALONE.fullmatch(words) or not re.search(r"[^\W\d]{3}", names):
            continue
        decision = meanings.decision_in_cell(re.sub(r"(?i)hypothes[ie]s ", "", words)) or Says.NOTHING
        quote = " | ".join(row.cells)
        for name in re.split(r"[,;] (?:and )?| and ", names):
            if name.lower() != "none":
                yield Claim(passage, row.number, row.number + 1, quote, wording=name, says=decision)
