"""Two ways that journals lay a table out, brought back to one row for each test under one header."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from ledger.model import headers
from ledger.tables import sheet as sheets
from ledger.tables.sheet import Sheet

_MOST_TURNED = 50  # rows


def upright(found: list[Sheet]) -> Iterator[Sheet]:
    last = None
    for sheet in found:
        if _has_evidence(sheet):
            last = sheet
        elif last and _continues(sheet, last):
            first = pl.DataFrame(
                [[sheet.title(column) or None] for column in range(len(sheet.header))], sheet.cells.schema, orient="col"
            )
            sheet = replace(
                sheet,
                header=last.header,
                cells=pl.concat([first, sheet.cells]),
                first_row=sheet.first_row - 1,
                caption=last.caption,
            )
        elif _is_turned(sheet):
            grid = [[sheet.title(column), *sheet.text(column).fill_null("")] for column in range(len(sheet.header))]
            yield from (
                replace(each, unit="column")
                for each in sheets.from_grid(grid, sheet.place, (), marked=1, caption=sheet.caption)
            )
            continue
        else:
            last = None
        yield sheet


def _has_evidence(sheet: Sheet) -> bool:
    return any(sheet.role(column) in (*headers.EVIDENCE, "adjusted") for column in range(len(sheet.header)))


def _continues(sheet: Sheet, last: Sheet) -> bool:
    """Broken over a page, with no header of its own: its first row has values."""
    same_shape = len(sheet.header) == len(last.header) and sheet.name == last.name
    return same_shape and any(sheets.FRACTION.fullmatch(sheet.title(column)) for column in range(len(sheet.header)))


def _is_turned(sheet: Sheet) -> bool:
    """With the outcomes as columns, and one row of p-values."""
    if not sheet.header or len(sheet.cells) > _MOST_TURNED:
        return False
    return [headers.role(cell) for cell in sheet.text(0).drop_nulls() if len(cell) < 25].count("p") == 1
