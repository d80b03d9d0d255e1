"""The ways that journals lay a table out, brought back to one row for each outcome under one header."""

import re
from collections.abc import Iterator
from functools import lru_cache

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.claims import headers, meanings, sheets, typography
from ledger.claims.meanings import Labels
from ledger.claims.phrases import any_of
from ledger.claims.prose.quantities import P_VALUES
from ledger.claims.sheets import HeaderLines, Sheet
from ledger.claims.tabular import kinds, marks
from ledger.model.claims import Says
from ledger.patterns import pattern

_LAST_ROWS = 10  # in which a note may say what bold type means
_LONGEST_P_HEADER = 39  # characters

_DIGIT = pattern(r"\d")
_SERIAL_NUMBER = pattern(r"[0-9]{3,}")
_WORD = pattern(r"[^\W\d]{3}")
_BRACKETED_NUMBER = pattern(r"[(\[{].*\d.*[)\]}]\W{0,4}")  # (0.05)**
_COLUMN_NUMBER = pattern(r"\(\w{1,3}\)")  # (2)
_NOTE = pattern(
    any_of(
        r"[*†‡§¶#ᵃ-ᵿ]",
        r"notes?\b|abbreviations|signif\. codes",
        r".{70}",  # too long for a heading
        r".{15,}\.$",  # a sentence
    ),
    re.IGNORECASE,
)
_DECISION_AS_A_HEADING = pattern(  # Not significant after correction
    r"(?i)(?:outcomes )?(?:not |non-? ?)?(?:statistically )?significant(?:ly| (?:after|at|outcomes|results)\b|\W*$)"
)
_HEADING_OF_A_PANEL = pattern(r"(?i)\b(?:panel|outcomes?|end ?points?|analys[ie]s|population|study|experiment)\b")


class BodyRow(Struct, frozen=True):
    cells: list[str]
    number: int
    """The number by which a reader would find it."""
    indented: bool = False
    headings: tuple[str, ...] = ()
    """The rows above it that it stands under, outermost first."""

    @property
    def is_heading(self) -> bool:
        return bool(self.cells[0]) and not any(self.cells[1:])

    @property
    def has_numbers(self) -> bool:
        return any(map(_DIGIT.search, self.cells[1:]))

    @property
    def decision_by_heading(self) -> Says:
        for heading in reversed(self.headings):
            decision = meanings.decision_in(typography.lowered(heading))
            if decision in (Says.NOMINAL, Says.UNTESTED) or _DECISION_AS_A_HEADING.match(heading):
                return decision
        return Says.NOTHING

    @property
    def labels(self) -> Labels:
        """These are the labels that its headings give it."""
        labels = Labels()
        for heading in self.headings:
            labels = meanings.labels_of_heading(marks.unmarked(heading)).under(labels)
        return labels


class TableLayout(Struct, frozen=True):
    header: list[HeaderLines]
    rows: list[BodyRow]
    unit: str
    """What its rows are to a reader: row, line or, in a table that has been turned, column."""

    def samples(self) -> list[list[str]]:
        """Give the cells of each column that are not blank."""
        if not self.rows:
            return [[] for _ in self.header]
        by_row = [row.cells for row in self.rows]
        return [list(filter(None, column)) for column in zip(*by_row, strict=True)]


def layouts_of(sheet: Sheet, rows: list[BodyRow]) -> Iterator[TableLayout]:
    """A table with rows of p-values is read by its columns, and by its rows too if it also has a column of them."""
    rows = _under_headings(_unstacked(rows))
    if "id" in sheet.roles or not any(map(_is_p_row, rows)):
        if rows:
            yield TableLayout(sheet.header, rows, sheet.unit)
        return
    yield _turned(sheet.header, rows)
    if any(role in kinds.RAW_OR_ADJUSTED for role in sheet.roles[1:]):
        yield TableLayout(sheet.header, [row for row in rows if not _is_p_row(row)], sheet.unit)


def continued(sheet: Sheet, last: Sheet | None) -> Sheet:
    """A table that is broken over a page has values where its header should be, and takes the header before."""
    titles = list(map(" ".join, sheet.header))
    if not last or len(last.header) != len(titles) or not any(map(sheets.FRACTION.fullmatch, titles)):
        return sheet
    first_row = pl.DataFrame([[title or None] for title in titles], sheet.cells.schema, orient="col")
    cells = pl.concat([first_row, sheet.cells])
    return replace(sheet, header=last.header, cells=cells, first_row=sheet.first_row - 1, titles_above=last.caption)


def rows_and_notes(sheet: Sheet) -> tuple[list[BodyRow], list[str]]:
    """Give the rows that are not blank, and apart from them the notes that stand in the last ones."""
    table = sheet.table
    shows_bold = bool(table.bold) and _mentions_bold(sheet)
    rows = []
    for number, text_row in enumerate(sheet.text_rows, sheet.first_row):
        row_in_body = number - table.first_row
        cells = list(map(str.strip, text_row))
        if shows_bold:
            _mark_bold(cells, row_in_body, sheet)
        if any(cells):
            rows.append(BodyRow(cells, number, row_in_body in table.indented))
    notes: list[str] = []
    while len(sheet.header) > 1 and rows and rows[-1].is_heading and _NOTE.match(rows[-1].cells[0]):
        notes.insert(0, rows.pop().cells[0])
    return rows, notes


def _mentions_bold(sheet: Sheet) -> bool:
    last_names = [row[0] for row in sheet.text_rows[-_LAST_ROWS:]]
    return "bold" in " ".join([sheet.caption, *sheet.table.notes, *last_names]).lower()


def _mark_bold(cells: list[str], row_in_body: int, sheet: Sheet) -> None:
    margin = sheet.table.body.width - sheet.cells.width
    for column in range(1, len(cells)):
        if cells[column] and (row_in_body, column + margin) in sheet.table.bold:
            cells[column] += marks.BOLD


def _unstacked(rows: list[BodyRow]) -> list[BodyRow]:
    """A nameless row of numbers in brackets belongs to the cells above it: a coefficient, its (SE) and its [p]."""
    merged = rows[:1]
    for row in rows[1:]:
        above = merged[-1]
        is_nameless = row.cells[0] in ("", above.cells[0])
        if is_nameless and _is_all_in_brackets(row):
            stacked = zip(above.cells[1:], row.cells[1:], strict=True)
            values = [f"{upper} {lower}".strip() for upper, lower in stacked]
            merged[-1] = replace(above, cells=[above.cells[0], *values])
        else:
            merged.append(row)
    return merged


def _is_all_in_brackets(row: BodyRow) -> bool:
    values = list(filter(None, row.cells[1:]))
    return bool(values) and all(map(_BRACKETED_NUMBER.fullmatch, values))


def _under_headings(rows: list[BodyRow]) -> list[BodyRow]:
    """Give each row its headings: its panel's, those inside the panel, and the row that it is set in under."""
    panel: tuple[str, ...] = ()  # "Secondary outcomes"
    subheadings: tuple[str, ...] = ()  # "Pain"
    parent: tuple[str, ...] = ()  # the last row with values that was not set in
    placed: list[BodyRow] = []
    for row in rows:
        previous = placed[-1] if placed else None
        name = row.cells[0]
        is_set_back = previous is not None and previous.indented and not row.indented
        if is_set_back:
            subheadings = ()

        if row.is_heading:
            parent = ()
            if _opens_a_panel(name):
                panel = (name,)
                subheadings = ()
            elif previous and previous.is_heading:
                subheadings = (*subheadings[-1:], name)
            else:
                subheadings = (name,)
            placed.append(replace(row, headings=panel))
        elif name and not row.indented:
            parent = (name,)
            placed.append(replace(row, headings=panel + subheadings))
        elif previous and previous.cells[0] and _has_a_second_name_alone(row):
            placed.append(replace(row, cells=[previous.cells[0], *row.cells[1:]], headings=previous.headings))
        else:
            placed.append(replace(row, headings=panel + subheadings + parent))
    return placed


def _opens_a_panel(heading: str) -> bool:
    labels = meanings.labels_of_heading(marks.unmarked(heading))
    return bool(labels.role or _HEADING_OF_A_PANEL.search(heading) or _DECISION_AS_A_HEADING.match(heading))


def _has_a_second_name_alone(row: BodyRow) -> bool:
    """Such a row is the second arm of an outcome, say, whose name stands in the row above."""
    return not row.cells[0] and any(map(_WORD.search, row.cells[1:2]))


@lru_cache(maxsize=4096)
def name_without_serial(cell: str) -> str:
    """Give a row's name without marks, and with zeros for any long number: "rs7412*" gives "rs0000".

    No such number makes a name that of a p-value, or gives it a label. So the readers of those, which keep their
    answers, read all the names of a numbered series once.
    """
    return _SERIAL_NUMBER.sub(_as_zeros, marks.unmarked(cell))


def _as_zeros(number: re.Match[str]) -> str:
    return "0" * len(number[0])


def _is_p_row(row: BodyRow) -> bool:
    name = name_without_serial(row.cells[0])
    return len(name) <= _LONGEST_P_HEADER and headers.role(name) in P_VALUES and row.has_numbers


def _turned(header: list[HeaderLines], rows: list[BodyRow]) -> TableLayout:
    """Make a table's columns its rows."""
    with_values = [row for row in rows if not row.is_heading]
    new_header = [header[0][-1:]] + [(*row.headings, row.cells[0]) for row in with_values]
    new_rows = []
    for column in range(1, len(header)):
        lines = [line for line in header[column] if not _COLUMN_NUMBER.fullmatch(line)]
        *headings, name = lines or [""]
        values = [row.cells[column] for row in with_values]
        new_rows.append(BodyRow([name, *values], number=column + 1, headings=tuple(headings)))
    return TableLayout(new_header, new_rows, "column")
