"""What a table says beside its results: of whole families, and of the ledger that it comes from."""

from collections.abc import Iterator
from typing import Final, Literal

from ledger.claims import cells, headers, levels, numerals, statements, typography
from ledger.claims.collector import Collector
from ledger.claims.prose import clauses
from ledger.claims.prose.quantities import P_VALUES
from ledger.claims.sheets import Sheet
from ledger.claims.tabular import kinds
from ledger.claims.tabular.layouts import BodyRow, TableLayout
from ledger.claims.tabular.schemes import Scheme
from ledger.model.claims import AnalysisKind, Passage, Statement
from ledger.model.manuscript import Location
from ledger.patterns import pattern

_OF_A_FAMILY: Final = ("level", "procedure", "criterion", "tests", "discoveries")
_MAY_NAME_A_CORRECTION = (*P_VALUES, "decision", "threshold")
_P_JOINED_TO_A_PROCEDURE = pattern(r"(?i)^p[_.]?(?=holm|bonf|bh)")  # p_holm
_ITEM_OF_DESIGN = pattern(r"threshold|alpha|α|significance|correction|multipl|error rate|false discovery")

_HASH_NAMES: dict[str, Literal["plan", "head"]] = {"plan": "plan", "planhash": "plan", "ledgerhead": "head"}
_WHOLE_HASH = pattern("[0-9a-f]{64}")
_START_OF_A_HASH = r"^\s*([0-9a-f]{8,64})\s*$"


def read(
    sheet: Sheet, layout: TableLayout, scheme: Scheme, notes: list[str], passage: int, collector: Collector
) -> None:
    _add_hashes(sheet, layout, scheme, collector)
    if not scheme.columns.groups:
        collector.statements += _rows_of_families(layout, scheme, passage, collector.passages[passage])
        if len(layout.header) == 2:
            _add_design(layout, collector.passages[passage], collector)
    elif scheme.labels.analysis not in (AnalysisKind.FURTHER, AnalysisKind.ASIDE):
        _add_headings(sheet.caption, scheme, passage, collector)
        _add_notes(notes, passage, collector)


def _add_headings(caption: str, scheme: Scheme, passage: int, collector: Collector) -> None:
    headings = [caption]
    for column in scheme.columns.all:
        if column.kind in _MAY_NAME_A_CORRECTION:
            headings.append(_P_JOINED_TO_A_PROCEDURE.sub("p ", column.title))
    for heading in filter(None, headings):
        if declarations := statements.in_sentence(typography.lowered(heading), is_heading=True):
            collector.add_statements(declarations, passage, collector.passages[passage].locate(0, 0, heading))


def _add_notes(notes: list[str], passage: int, collector: Collector) -> None:
    for note in notes:
        text = typography.plain(note)
        for start, stop in clauses.sentences(text):
            sentence = text[start:stop].lower()
            declarations = list(statements.in_sentence(sentence))
            if levels.is_a_legend(sentence):
                declarations = [declaration for declaration in declarations if declaration.kind != "level"]
            collector.add_statements(declarations, passage, collector.passages[passage].locate(0, 0, note[start:stop]))


def _add_design(layout: TableLayout, table: Passage, collector: Collector) -> None:
    """A table of items and their values, such as "Significance level | 0.05", is read as the methods would be."""
    for row in layout.rows:
        item, value = row.cells
        if _ITEM_OF_DESIGN.search(item.lower()):
            passage = collector.add_passage(Passage(table.file, table.block, table.place, "methods"))
            declarations = statements.in_sentence(typography.lowered(f"{item} was {value}"))
            collector.add_statements(declarations, passage, _locate(row, table))


def _rows_of_families(layout: TableLayout, scheme: Scheme, passage: int, table: Passage) -> Iterator[Statement]:
    """Read a table that has a row for each family, with its level or its procedure."""
    by_kind = scheme.columns.by_kind
    if "family" not in by_kind or not ("level" in by_kind or "procedure" in by_kind):
        return
    indices = {kind: by_kind[kind][0].index for kind in _OF_A_FAMILY if kind in by_kind}
    for row in layout.rows:
        family = row.cells[by_kind["family"][0].index]
        for kind, index in indices.items():
            cell = row.cells[index]
            value = cell if kind in kinds.ROW_WORDS else _number(cell, scheme)
            if family and value:
                yield Statement(kind, value, passage, _locate(row, table), family)


def _number(cell: str, scheme: Scheme) -> str | None:
    try:
        return numerals.clean(cell, scheme.decimal or ".")
    except numerals.BadCellError:
        return None


def _locate(row: BodyRow, table: Passage) -> Location:
    return table.locate(row.number, row.number + 1, " | ".join(row.cells))


def _add_hashes(sheet: Sheet, layout: TableLayout, scheme: Scheme, collector: Collector) -> None:
    """Add the plan and the ledger that a report says it is of: in a row of two cells, or in a column."""
    hashes: list[tuple[Literal["plan", "head"], str]] = []
    if len(layout.header) == 2:
        header_row = [sheet.title(0), sheet.title(1)]
        for name, value in [header_row, *(row.cells for row in layout.rows)]:
            kind = _HASH_NAMES.get(headers.key(name))
            digest = value.replace(" ", "").lower()
            if kind and _WHOLE_HASH.fullmatch(digest):
                hashes.append((kind, digest))
    if layout.unit != "column":
        for column in scheme.columns.of_kind("plan"):
            digests = cells.distinct(sheet.text(column.index)).str.extract(_START_OF_A_HASH).drop_nulls()
            hashes += [("plan", digest) for digest in digests]
    for kind, digest in hashes:
        collector.hashes.append((kind, digest, Location(sheet.file, sheet.table.label)))
