"""The claims and statements of one table."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ledger.claims import (
    cells,
    clauses,
    fields,
    headers,
    layouts,
    legends,
    long,
    meanings,
    paragraphs,
    rows,
    statements,
    vocabulary,
)
from ledger.claims.collected import Collected
from ledger.claims.layouts import Layout, Row
from ledger.claims.legends import Legend
from ledger.claims.rows import Reading
from ledger.claims.sheets import Sheet
from ledger.model.claims import Analysis, Claim, Passage, Role, Says, Statement
from ledger.model.manuscript import Location
from ledger.model.plan import Plan

LONG = 1_000  # rows; a longer table is a program's output, with no panels, stacked cells or legend
_SAMPLE = 200
_AN_ITEM_OF_DESIGN = re.compile(r"threshold|alpha|α|significance|correction|multipl|error rate|false discovery")
_SAYS_WHICH_SURVIVE = re.compile(r"surviv(?:e|es|ed|ing)\b|significan\w+ (?:\w+ ){0,3}(?:after|under|following)\b")
_HASH_NAMES = {"plan": "plan", "planhash": "plan", "ledgerhead": "head"}


def read(sheet: Sheet, block: int, plan: Plan, collected: Collected) -> None:
    is_long = len(sheet.cells) > LONG
    top = replace(sheet, cells=sheet.cells.head(_SAMPLE)) if is_long else sheet
    with_bold = (
        bool(sheet.table.bold) and "bold" in " ".join([sheet.caption, *sheet.table.notes, *_last_names(top)]).lower()
    )
    sheet_rows, last_rows = layouts.rows_of(top, with_bold=with_bold)
    notes = [*sheet.table.notes, *last_rows]
    legend = legends.read([re.sub(r"[*†‡]+$", "", sheet.caption), *notes])
    for layout in _layouts(sheet, sheet_rows, legend, plan, is_long=is_long):
        reading = _reading(layout, legend, sheet, plan)
        passage = _passage(sheet, block, layout, reading)
        index = collected.add_passage(passage)
        if is_long:
            collected.long_tables += long.frames(sheet, reading, index)
        else:
            collected.claims += _claims(layout, reading, index)
        _add_hashes(sheet, layout, reading, passage, collected)
        collected.statements += _summary(layout, reading, index, passage)
        if reading.groups:
            _add_statements(sheet, notes, reading, index, collected)
        elif len(layout.header) == 2:
            _add_design(layout, passage, collected)


def _last_names(sheet: Sheet) -> list[str]:
    return sheet.text(0).tail(10).drop_nulls().to_list()


def _layouts(sheet: Sheet, sheet_rows: list[Row], legend: Legend, plan: Plan, *, is_long: bool) -> Iterator[Layout]:
    """A table with rows of p-values is read by its columns, and by its rows too if it also has a column of them."""
    if is_long:
        yield Layout(sheet.header, sheet_rows, sheet.unit)
        return
    placed = layouts.under_headings(layouts.unstacked(sheet_rows))
    has_p_column = not {*headers.EVIDENCE, "adjusted"}.isdisjoint(sheet.roles[1:])
    turned = layouts.turned(sheet.header, placed) if "id" not in sheet.roles else None
    if turned:
        yield turned
    if placed and (has_p_column or not turned):
        yield Layout(sheet.header, layouts.without_p_rows(placed) if turned else placed, sheet.unit)


def _reading(layout: Layout, legend: Legend, sheet: Sheet, plan: Plan) -> Reading:
    samples = layout.samples() or [[] for _ in layout.header]
    columns = fields.of_columns(layout.header, samples, legend, plan)
    numeric = [field for field in columns if field.kind in (*fields.RESULTS, "level", "threshold")]
    decimal = cells.decimal_mark_in([cell for field in numeric for cell in samples[field.column]])
    decisions = {cell.lower() for field in columns if field.kind == "decision" for cell in samples[field.column]}
    caption = sheet.caption or next(iter(sheet.table.sections[-1:]), "")
    return Reading(
        columns, fields.id_columns(columns, plan), legend, caption, decimal, {"supported", "rejected"} <= decisions
    )


def _passage(sheet: Sheet, block: int, layout: Layout, reading: Reading) -> Passage:
    headers_of_p = " ".join(field.title for field in reading.fields if field.kind == "p").lower()
    unread = [field.title for field in reading.by_kind.get("number", []) if field.column not in reading.id_columns]
    return Passage(
        sheet.file,
        block,
        sheet.table.label,
        meanings.part(sheet.table.sections),
        unit=layout.unit,
        caption=sheet.caption,
        cautions=paragraphs.cautions(f"{reading.about} {headers_of_p}"),
        may_tell=_SAYS_WHICH_SURVIVE.search(reading.legend.general) is not None,
        unread_columns=unread,
    )


def _claims(layout: Layout, reading: Reading, passage: int) -> list[Claim]:
    claims: list[Claim] = []
    panels: dict[tuple[str, ...], int] = {}
    is_a_regression = _is_a_regression(layout, reading)
    is_in_order = vocabulary.ORDER.search(reading.about) and re.search(r"\border\b", reading.about)
    for row in layout.rows:
        for claim in rows.claims_in(row, reading):
            claim.passage = passage
            claim.panel = panels.setdefault(row.headings, len(panels))
            if is_a_regression and vocabulary.USUAL_COVARIATES.search(row.cells[0].lower()):
                claim.analysis = Analysis.ASIDE
            if is_in_order and claim.printed:
                claim.printed.setdefault("rank", str(row.number))
            claims.append(claim)
    _leave_blank_decisions(claims)
    return claims


def _leave_blank_decisions(claims: list[Claim]) -> None:
    """A blank in a column of decisions says no only where no other row says so in words."""
    for claim in claims:
        if claim.says == Says.NO_EFFECT and not claim.printed and claim.role != Role.EXPLORATORY:
            claim.says = Says.NOTHING


def _is_a_regression(layout: Layout, reading: Reading) -> bool:
    names = [reading.caption, reading.fields[0].title, *(row.cells[0] for row in layout.rows)]
    return (
        re.search(r"(?i)\b(?:intercept|constant|predictors?|regression|covariates?|term)\b", " ".join(names))
        is not None
    )


def _add_statements(sheet: Sheet, notes: list[str], reading: Reading, index: int, collected: Collected) -> None:
    """What the caption, the notes and the headers of decisions and adjusted values say of a family."""
    passage = collected.passages[index]
    if reading.labels.analysis in (Analysis.FURTHER, Analysis.ASIDE):
        return
    titles = [field.title for field in reading.fields if field.kind in (*fields.P_VALUES, "decision", "threshold")]
    spelled = [re.sub(r"(?i)^p[_.]?(?=holm|bonf|bh)", "p ", title) for title in titles]
    for text in filter(None, [sheet.caption, *spelled]):
        stated = statements.in_sentence(meanings.lowered(text), is_heading=True)
        collected.add_statements(stated, index, passage.locate(0, 0, text))
    for note in notes:
        plain = meanings.plain(note)
        for start, stop in clauses.sentences(plain):
            stated = statements.in_sentence(plain[start:stop].lower())
            is_a_legend = re.search(r"[*†‡]", plain[start:stop])
            kept = [one for one in stated if not (one.kind == "level" and is_a_legend)]
            collected.add_statements(kept, index, passage.locate(0, 0, note[start:stop]))


def _add_design(layout: Layout, table: Passage, collected: Collected) -> None:
    """A table of items and their values, such as "Significance level | 0.05", is read as the methods would be."""
    for row in layout.rows:
        item, value = row.cells
        if _AN_ITEM_OF_DESIGN.search(item.lower()):
            passage = Passage(table.file, table.block, table.place, "methods")
            stated = statements.in_sentence(meanings.lowered(f"{item} was {value}"))
            location = table.locate(row.number, row.number + 1, " | ".join(row.cells))
            collected.add_statements(stated, collected.add_passage(passage), location)


def _summary(layout: Layout, reading: Reading, index: int, passage: Passage) -> Iterator[Statement]:
    """A table with a row for each family."""
    by_kind = reading.by_kind
    if reading.groups or "family" not in by_kind or not by_kind.keys() & {"level", "procedure"}:
        return
    for row in layout.rows:
        family = row.cells[by_kind["family"][0].column]
        location = passage.locate(row.number, row.number + 1, " | ".join(row.cells))
        for kind in ("level", "procedure", "criterion", "tests", "discoveries"):
            for field in by_kind.get(kind, [])[:1]:
                value = (
                    row.cells[field.column] if kind in fields.ROW_WORDS else _number(row.cells[field.column], reading)
                )
                if family and value:
                    yield Statement(kind, value, index, location, family)


def _number(cell: str, reading: Reading) -> str | None:
    try:
        return cells.clean(cell, reading.decimal or ".")
    except cells.UnreadableError:
        return None


def _add_hashes(sheet: Sheet, layout: Layout, reading: Reading, passage: Passage, collected: Collected) -> None:
    """The plan and the ledger that a report says it is of: in a row of two cells, or in a column."""
    location = Location(passage.file, passage.place)
    pairs = [[sheet.title(0), sheet.title(1)], *(row.cells for row in layout.rows)] if len(layout.header) == 2 else []
    for name, value in pairs:
        digest = value.replace(" ", "").lower()
        if headers.key(name) in _HASH_NAMES and re.fullmatch("[0-9a-f]{64}", digest):
            collected.hashes.append(("head" if _HASH_NAMES[headers.key(name)] == "head" else "plan", digest, location))
    for field in reading.by_kind.get("plan", []) if layout.header is sheet.header else []:
        digests = sheet.text(field.column).str.extract(r"^\s*([0-9a-f]{8,64})\s*$").unique().drop_nulls()
        collected.hashes += [("plan", digest, location) for digest in digests]
