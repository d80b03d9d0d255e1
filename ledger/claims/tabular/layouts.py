"""The ways that journals lay a table out, brought back to one row for each outcome under one header."""

import re

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.claims import headers, meanings, sheets
from ledger.claims.meanings import Labels
from ledger.claims.sheets import Sheet
from ledger.claims.tabular import legends
from ledger.model.claims import Says
from ledger.patterns import pattern

_BRACKETED = pattern(r"[(\[{].*\d.*[)\]}]\W{0,4}")
_A_NOTE = pattern(r"(?i)[*†‡§¶#ᵃ-ᵿ]|notes?\b|abbreviations|signif\. codes|.{70}|.{15,}\.$")
_A_VERDICT = pattern(
    r"(?i)(?:outcomes )?(?:not |non-? ?)?(?:statistically )?significant(?:ly| (?:after|at|outcomes|results)\b|\W*$)"
)
_LONGEST_P_HEADER = 40


class BodyRow(Struct, frozen=True):
    cells: list[str]
    number: int
    """By which a reader would find it."""
    indented: bool = False
    headings: tuple[str, ...] = ()
    """The rows above it that it stands under, outermost first."""

    @property
    def is_heading(self) -> bool:
        return bool(self.cells[0]) and not any(self.cells[1:])

    @property
    def says(self) -> Says:
        """By a heading such as "Not significant after correction"."""
        for heading in reversed(self.headings):
            said = meanings.says(meanings.lowered(heading))
            if said in (Says.NOMINAL, Says.UNTESTED) or _A_VERDICT.match(heading):
                return said
        return Says.NOTHING

    @property
    def labels(self) -> Labels:
        labels = Labels()
        for heading in self.headings:
            labels = meanings.of_heading(legends.unmarked(heading)).under(labels)
        return labels


class TableLayout(Struct, frozen=True):
    header: list[tuple[str, ...]]
    rows: list[BodyRow]
    unit: str

    def samples(self) -> list[list[str]]:
        return [[cell for cell in column if cell] for column in zip(*(row.cells for row in self.rows), strict=True)]


def rows_of(sheet: Sheet, *, with_bold: bool) -> tuple[list[BodyRow], list[str]]:
    """The sheet's rows, and the notes that stand in its last ones."""
    table = sheet.table
    margin = table.body.width - sheet.cells.width
    floats = [index for index, dtype in enumerate(sheet.cells.dtypes) if dtype != pl.String]
    cells = sheet.cells.with_columns(sheet.text(index) for index in floats) if floats else sheet.cells
    rows = []
    for number, raw in enumerate(cells.rows(), sheet.first_row):
        in_body = number - table.first_row
        texts = [(cell or "").strip() for cell in raw]
        for column, text in enumerate(texts):
            if with_bold and column and text and (in_body, column + margin) in table.bold:
                texts[column] += legends.BOLD
        if any(texts):
            rows.append(BodyRow(texts, number, in_body in table.indented))
    notes: list[str] = []
    while len(sheet.header) > 1 and rows and rows[-1].is_heading and _A_NOTE.match(rows[-1].cells[0]):
        notes.insert(0, rows.pop().cells[0])
    return rows, notes


def continued(sheet: Sheet, last: Sheet | None) -> Sheet:
    """A table that is broken over a page has values where its header should be, and takes the header before."""
    titles = [sheet.title(column) for column in range(len(sheet.header))]
    if not last or len(last.header) != len(titles) or not any(map(sheets.FRACTION.fullmatch, titles)):
        return sheet
    first = pl.DataFrame([[title or None] for title in titles], sheet.cells.schema, orient="col")
    cells = pl.concat([first, sheet.cells])
    return replace(sheet, header=last.header, cells=cells, first_row=sheet.first_row - 1, titles_above=last.caption)


def unstacked(rows: list[BodyRow]) -> list[BodyRow]:
    """A nameless row of numbers in brackets belongs to the cells above it: a coefficient, its (SE) and its [p]."""
    merged: list[BodyRow] = []
    for row in rows:
        is_nameless = not row.cells[0] or (merged and row.cells[0] == merged[-1].cells[0])
        values = [cell for cell in row.cells[1:] if cell]
        if merged and is_nameless and values and all(map(_BRACKETED.fullmatch, values)):
            above = merged[-1].cells
            joined = [f"{upper} {lower}".strip() for upper, lower in zip(above[1:], row.cells[1:], strict=True)]
            merged[-1] = replace(merged[-1], cells=[above[0], *joined])
        else:
            merged.append(row)
    return merged


def under_headings(rows: list[BodyRow]) -> list[BodyRow]:
    """Gives each row its headings: a panel's, such as "Secondary outcomes", and the row that it is set in under."""
    panel: tuple[str, ...] = ()
    inner: tuple[str, ...] = ()
    parent: tuple[str, ...] = ()
    placed: list[BodyRow] = []
    for row in rows:
        previous = placed[-1] if placed else None
        name = row.cells[0]
        if previous and previous.indented and not row.indented:
            inner = ()
        if row.is_heading and _opens_a_panel(name):
            panel, inner, parent = (name,), (), ()
        elif row.is_heading:
            follows_a_heading = previous is not None and previous.is_heading and not row.indented < previous.indented
            inner = (*inner[-1:], name) if follows_a_heading else (name,)
            parent = ()
        elif not row.indented and name:
            parent = (name,)
        if row.is_heading:
            placed.append(replace(row, headings=panel))
        elif previous and previous.cells[0] and _has_a_second_name_alone(row):
            placed.append(replace(row, cells=[previous.cells[0], *row.cells[1:]], headings=previous.headings))
        else:
            placed.append(replace(row, headings=(*panel, *inner, *(parent if row.indented or not name else ()))))
    return placed


def _has_a_second_name_alone(row: BodyRow) -> bool:
    """Such as the second arm of an outcome, whose name stands in the row above."""
    return not row.cells[0] and re.search(r"[^\W\d]{3}", "".join(row.cells[1:2])) is not None


def _opens_a_panel(heading: str) -> bool:
    labels = meanings.of_heading(legends.unmarked(heading))
    is_of_several = re.search(
        r"(?i)\b(?:panel|outcomes?|end ?points?|analys[ie]s|population|study|experiment)\b", heading
    )
    return bool(is_of_several or labels.role or _A_VERDICT.match(heading))


def _is_p_row(row: BodyRow) -> bool:
    name = legends.unmarked(row.cells[0])
    is_named_p = len(name) < _LONGEST_P_HEADER and headers.role(name) in ("p", "adjusted")
    return is_named_p and any(re.search(r"\d", cell) for cell in row.cells[1:])


def turned(header: list[tuple[str, ...]], rows: list[BodyRow]) -> TableLayout | None:
    """A table that has rows of p-values, with its columns as rows."""
    if not any(map(_is_p_row, rows)):
        return None
    valued = [row for row in rows if not row.is_heading]
    new_header = [header[0][-1:], *((*row.headings, row.cells[0]) for row in valued)]
    new_rows = []
    for column, lines in enumerate(header[1:], 1):
        names = [line for line in lines if not re.fullmatch(r"\(\w{1,3}\)", line)] or [""]
        cells = [names[-1], *(row.cells[column] for row in valued)]
        new_rows.append(BodyRow(cells, column + 1, headings=tuple(names[:-1])))
    return TableLayout(new_header, new_rows, "column")


def without_p_rows(rows: list[BodyRow]) -> list[BodyRow]:
    return [row for row in rows if not _is_p_row(row)]
