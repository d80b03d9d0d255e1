"""The claims and statements of one table."""

import re
from collections.abc import Iterator
from typing import Final, Literal

from msgspec.structs import replace

from ledger.claims import cells, headers, meanings, mentions, statements, statistics, vocabulary
from ledger.claims.collector import Collector
from ledger.claims.prose import clauses, paragraphs
from ledger.claims.sheets import Sheet
from ledger.claims.tabular import fields, kinds, layouts, legends, long_tables, rows
from ledger.claims.tabular.layouts import BodyRow, TableLayout
from ledger.claims.tabular.legends import Legend
from ledger.claims.tabular.schemes import Scheme
from ledger.model.claims import AnalysisKind, Claim, Passage, Role, Says, Statement
from ledger.model.manuscript import Location
from ledger.model.plan import Plan
from ledger.patterns import pattern

LONG = 1_000  # rows; a longer table is a program's output, with no panels, stacked cells or legend
_SAMPLE = 200
_AN_ITEM_OF_DESIGN = pattern(r"threshold|alpha|α|significance|correction|multipl|error rate|false discovery")
_SAYS_WHICH_SURVIVE = pattern(r"surviv(?:e|es|ed|ing)\b|significan\w+ (?:\w+ ){0,3}(?:after|under|following)\b")
_A_DECISION_ALONE = pattern(r"(?i)(?:hypothes[ie]s )?(?:not )?(?:supported|confirmed|(?:statistically )?significant)")
_OF_A_REGRESSION = pattern(r"(?i)\b(?:intercept|constant|predictors?|regressions?|covariates?|term)\b")
_OF_A_FAMILY: Final = ("level", "procedure", "criterion", "tests", "discoveries")
_HASH_NAMES: dict[str, Literal["plan", "head"]] = {"plan": "plan", "planhash": "plan", "ledgerhead": "head"}


def read(sheet: Sheet, block: int, plan: Plan | None, collected: Collector) -> None:
    is_long = len(sheet.cells) > LONG
    top = replace(sheet, cells=sheet.cells.head(_SAMPLE)) if is_long else sheet
    about = " ".join([sheet.caption, *sheet.table.notes, *_last_names(top)])
    with_bold = bool(sheet.table.bold) and "bold" in about.lower()
    sheet_rows, last_rows = layouts.rows_of(top, with_bold=with_bold)
    notes = [*sheet.table.notes, *last_rows]
    legend = legends.read([re.sub(r"[*†‡]+$", "", sheet.caption), *notes])
    for layout in _layouts(sheet, sheet_rows, legend, plan, is_long=is_long):
        scheme = _scheme(layout, legend, sheet, plan)
        passage = _passage(sheet, block, layout, scheme)
        index = collected.add_passage(passage)
        if is_long:
            collected.long_tables += long_tables.frames(sheet, scheme, index)
        else:
            collected.claims += _claims(layout, scheme, index)
        if collected.wants_mentions and not is_long:
            collected.mentions += mentions.of_table(layout, scheme, index)
        _add_hashes(sheet, layout, scheme, passage, collected)
        collected.statements += _summary(layout, scheme, index, passage)
        if scheme.groups:
            _add_statements(sheet, notes, scheme, index, collected)
        elif len(layout.header) == 2:
            _add_design(layout, passage, collected)
            collected.claims += _listed_by_decision(layout, index)


def _last_names(sheet: Sheet) -> list[str]:
    return sheet.text(0).tail(10).drop_nulls().to_list()


def _layouts(
    sheet: Sheet, sheet_rows: list[BodyRow], legend: Legend, plan: Plan | None, *, is_long: bool
) -> Iterator[TableLayout]:
    """A table with rows of p-values is read by its columns, and by its rows too if it also has a column of them."""
    if is_long:
        yield TableLayout(sheet.header, sheet_rows, sheet.unit)
        return
    placed = layouts.under_headings(layouts.unstacked(sheet_rows))
    has_p_column = not {*headers.EVIDENCE, "adjusted"}.isdisjoint(sheet.roles[1:])
    turned = layouts.turned(sheet.header, placed) if "id" not in sheet.roles else None
    if turned:
        yield turned
    if placed and (has_p_column or not turned):
        yield TableLayout(sheet.header, layouts.without_p_rows(placed) if turned else placed, sheet.unit)


def _scheme(layout: TableLayout, legend: Legend, sheet: Sheet, plan: Plan | None) -> Scheme:
    samples = layout.samples() or [[] for _ in layout.header]
    columns = fields.of_columns(layout.header, samples, legend, plan)
    numeric = [field for field in columns if field.kind in (*kinds.RESULTS, "level", "threshold")]
    decimal = cells.decimal_mark_in([cell for field in numeric for cell in samples[field.column]])
    decisions = {cell.lower() for field in columns if field.kind == "decision" for cell in samples[field.column]}
    caption = sheet.caption or next(iter(sheet.table.sections[-1:]), "")
    return Scheme(
        columns, fields.id_columns(columns, plan), legend, caption, decimal, {"supported", "rejected"} <= decisions
    )


def _passage(sheet: Sheet, block: int, layout: TableLayout, scheme: Scheme) -> Passage:
    headers_of_p = " ".join(field.title for field in scheme.fields if field.kind == "p").lower()
    unread = [field.title for field in scheme.by_kind.get("number", []) if field.column not in scheme.id_columns]
    return Passage(
        sheet.file,
        block,
        sheet.table.label,
        meanings.part(sheet.table.sections),
        unit=layout.unit,
        caption=sheet.caption,
        cautions=paragraphs.cautions(f"{scheme.about} {headers_of_p}"),
        may_tell=_SAYS_WHICH_SURVIVE.search(scheme.legend.general) is not None,
        corrects=any(map(vocabulary.CORRECTED.search, map(meanings.lowered, [sheet.caption, *sheet.table.notes]))),
        unread_columns=unread,
        places=sheet.table.places,
        is_doubtful=sheet.table.is_doubtful,
    )


def _claims(layout: TableLayout, scheme: Scheme, passage: int) -> list[Claim]:
    claims: list[Claim] = []
    panels: dict[tuple[str, ...], int] = {}
    is_a_regression = _is_a_regression(layout, scheme)
    is_in_order = vocabulary.ORDER.search(scheme.about) and re.search(r"\border\b", scheme.about)
    errors = [row for row in layout.rows if scheme.columns_of_degrees and statistics.is_row_of_error(row.cells[0])]
    for row in layout.rows:
        error_row = next((error for error in errors if error.number > row.number), None)
        for claim in rows.claims_in(row, scheme, error_row):
            claim.passage = passage
            claim.panel = panels.setdefault(row.headings, len(panels))
            term = (claim.heading or "").rpartition("; ")[2] if layout.unit == "column" else row.cells[0]
            if is_a_regression and vocabulary.USUAL_COVARIATES.search(term.lower()):
                claim.analysis = AnalysisKind.ASIDE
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


def _is_a_regression(layout: TableLayout, scheme: Scheme) -> bool:
    names = [scheme.caption, scheme.fields[0].title, *(row.cells[0] for row in layout.rows)]
    return _OF_A_REGRESSION.search(" ".join(names)) is not None


def _add_statements(sheet: Sheet, notes: list[str], scheme: Scheme, index: int, collected: Collector) -> None:
    """What the caption, the notes and the headers of decisions and adjusted values say of a family."""
    passage = collected.passages[index]
    if scheme.labels.analysis in (AnalysisKind.FURTHER, AnalysisKind.ASIDE):
        return
    titles = [field.title for field in scheme.fields if field.kind in (*kinds.P_VALUES, "decision", "threshold")]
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


def _add_design(layout: TableLayout, table: Passage, collected: Collector) -> None:
    """A table of items and their values, such as "Significance level | 0.05", is read as the methods would be."""
    for row in layout.rows:
        item, value = row.cells
        if _AN_ITEM_OF_DESIGN.search(item.lower()):
            passage = Passage(table.file, table.block, table.place, "methods")
            stated = statements.in_sentence(meanings.lowered(f"{item} was {value}"))
            location = table.locate(row.number, row.number + 1, " | ".join(row.cells))
            collected.add_statements(stated, collected.add_passage(passage), location)


def _listed_by_decision(layout: TableLayout, passage: int) -> Iterator[Claim]:
    """A row such as "Confirmed | Pain, sleep and mood" decides each name that it lists."""
    for row in layout.rows:
        decision, listed = row.cells
        if not _A_DECISION_ALONE.fullmatch(decision) or not re.search(r"[^\W\d]{3}", listed):
            continue
        says = meanings.cell_says(re.sub(r"(?i)hypothes[ie]s ", "", decision)) or Says.NOTHING
        of_row = Claim(passage=passage, start=row.number, stop=row.number + 1, quote=" | ".join(row.cells), says=says)
        for name in re.split(r"[,;] (?:and )?| and ", listed):
            if name.lower() != "none":
                yield replace(of_row, wording=name, printed={})


def _summary(layout: TableLayout, scheme: Scheme, index: int, passage: Passage) -> Iterator[Statement]:
    """A table with a row for each family."""
    by_kind = scheme.by_kind
    if scheme.groups or "family" not in by_kind or not by_kind.keys() & {"level", "procedure"}:
        return
    for row in layout.rows:
        family = row.cells[by_kind["family"][0].column]
        location = passage.locate(row.number, row.number + 1, " | ".join(row.cells))
        for kind in _OF_A_FAMILY:
            for field in scheme.first(kind):
                cell = row.cells[field.column]
                value = cell if kind in kinds.ROW_WORDS else _number(cell, scheme)
                if family and value:
                    yield Statement(kind, value, index, location, family)


def _number(cell: str, scheme: Scheme) -> str | None:
    try:
        return cells.clean(cell, scheme.decimal or ".")
    except cells.BadCellError:
        return None


def _add_hashes(sheet: Sheet, layout: TableLayout, scheme: Scheme, passage: Passage, collected: Collector) -> None:
    """The plan and the ledger that a report says it is of: in a row of two cells, or in a column."""
    location = Location(passage.file, passage.place)
    if len(layout.header) == 2:
        for name, value in [[sheet.title(0), sheet.title(1)], *(row.cells for row in layout.rows)]:
            kind, digest = _HASH_NAMES.get(headers.key(name)), value.replace(" ", "").lower()
            if kind and re.fullmatch("[0-9a-f]{64}", digest):
                collected.hashes.append((kind, digest, location))
    if layout.header is sheet.header:
        for field in scheme.by_kind.get("plan", []):
            digests = cells.distinct(sheet.text(field.column)).str.extract(r"^\s*([0-9a-f]{8,64})\s*$").drop_nulls()
            collected.hashes += [("plan", digest, location) for digest in digests]
