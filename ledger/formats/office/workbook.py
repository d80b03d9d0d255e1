"""An Excel workbook: a table for each visible sheet. Only the cells that hold something cost anything."""

import numpy as np
import polars as pl
from msgspec.structs import astuple, replace
from numpy.typing import NDArray

from ledger import limits
from ledger.formats import grid, xml
from ledger.formats.office import sheet_xml
from ledger.formats.office.cell_texts import TextReader
from ledger.formats.office.package import Package
from ledger.formats.office.sheet_xml import MergedRange, StoredSheet
from ledger.formats.xml import XmlNode
from ledger.grammar import some
from ledger.model.manuscript import Manuscript, Paragraph, Table, Unread

_Layout = NDArray[np.int32]
"""For each row and column of a sheet, the index of the cell that shows there."""
_NO_CELL = -1


def read(package: Package, *, visible_only: bool) -> Manuscript:
    book_path = package.main_path()
    book = package.part(book_path)
    reader = TextReader(package, book, visible_only=visible_only)
    allowance = grid.Allowance(package.name)
    tables: list[Paragraph | Table] = []
    unread = []
    for title, path in _visible_sheets(package, book_path, book):
        label = f"sheet '{title}'"
        sheet = sheet_xml.read(package, path)
        if not visible_only:
            sheet = replace(sheet, hidden_rows=[], hidden_columns=[])
        cells = reader.with_texts(sheet.cells)
        unread += _uncomputed_formulas(sheet, reader, label)
        if visible_only:
            unread += _drawings(package, path, label)
        else:
            unread += _struck_numbers(cells, reader, label)
        merged_area = sum(merged.height * merged.width for merged in sheet.merged_ranges)
        limits.DOCUMENT_CELLS.check(merged_area, package.name)
        if table := _table(cells, sheet, allowance):
            tables.append(replace(table, label=label, sheet=title))
    return Manuscript(package.name, tables, unread)


def _visible_sheets(package: Package, book_path: str, book: XmlNode) -> list[tuple[str, str]]:
    """Give the title and the path of each."""
    paths = package.related_paths(book_path, "worksheet")
    sheets = []
    for sheet in xml.children(xml.child(book, "sheets"), "sheet"):
        path = paths.get(xml.attribute(sheet, "id"))
        if path and xml.attribute(sheet, "state") in ("", "visible"):
            sheets.append((xml.attribute(sheet, "name"), path))
    limits.WORKBOOK_SHEETS.check(len(sheets), package.name)
    return sheets


def _uncomputed_formulas(sheet: StoredSheet, reader: TextReader, label: str) -> list[Unread]:
    is_hidden = pl.col("row").is_in(sheet.hidden_rows) | pl.col("column").is_in(sheet.hidden_columns)
    uncomputed = sheet.cells.filter(reader.is_uncomputed(), ~is_hidden)
    if uncomputed.is_empty():
        return []
    description = f"a formula with no computed value (in {_addresses(uncomputed)})"
    return [Unread(label, description, may_hold_results=True, remedy="Open the workbook, and save it again.")]


def _struck_numbers(cells: pl.DataFrame, reader: TextReader, label: str) -> list[Unread]:
    """Name the cells that store a number and show nothing."""
    blank = cells.filter(pl.col("content") == "")
    is_struck = [reader.stores_a_digit(kind, value) for kind, value in blank["kind", "value"].rows()]
    if not any(is_struck):
        return []
    description = f"a number that is struck through (in {_addresses(blank.filter(is_struck))})"
    return [Unread(label, description, may_hold_results=True, remedy="Delete it, or take the line away.")]


def _addresses(cells: pl.DataFrame) -> str:
    address = pl.coalesce("address", pl.format("row {}", pl.col("row") + 1))
    return some(cells.select(address).to_series())


def _drawings(package: Package, sheet_path: str, label: str) -> list[Unread]:
    drawing = package.related_part(sheet_path, "drawing")
    if drawing is None or len(drawing) == 0:
        return []
    text_in_boxes = "".join(run.text or "" for run in drawing.iter("{*}t"))
    if any(map(str.isdigit, text_in_boxes)):
        return [Unread(label, "a text box, which is not read in a workbook", may_hold_results=True)]
    return [Unread(label, "a picture", may_hold_results=False)]


def _table(cells: pl.DataFrame, sheet: StoredSheet, allowance: grid.Allowance) -> Table | None:
    """Lay the cells out, up to the last row and column that have text. Give None if nothing shows."""
    filled = cells.select("row", "column", "content", "is_bold", "indent").filter(pl.col("content") != "")
    if filled.is_empty():
        return None
    filled = _with_spans(filled, sheet.merged_ranges)
    size = _size_of(filled)
    allowance.spend(size)
    layout = _without_hidden(_layout(filled, size), sheet)
    if np.all(layout == _NO_CELL):
        return None
    return Table([], _body(filled, layout), bold=_bold_places(filled, layout), indented=_indented_rows(filled, layout))


def _with_spans(cells: pl.DataFrame, merged_ranges: list[MergedRange]) -> pl.DataFrame:
    """Give each cell a `height` and a `width`, within the table. A merged one also gets its `merge_order`."""
    schema = dict.fromkeys(MergedRange.__struct_fields__, pl.Int64)
    ranges = pl.DataFrame(list(map(astuple, merged_ranges)), schema, orient="row").with_row_index("merge_order")
    ranges = ranges.unique(["row", "column"], keep="last")
    rows_left = pl.col("row").max() - pl.col("row") + 1
    columns_left = pl.col("column").max() - pl.col("column") + 1
    return cells.join(ranges, on=["row", "column"], how="left", maintain_order="left").with_columns(
        pl.col("height").fill_null(1).clip(upper_bound=rows_left),
        pl.col("width").fill_null(1).clip(upper_bound=columns_left),
    )


def _size_of(cells: pl.DataFrame) -> grid.TableSize:
    area = pl.col("height") * pl.col("width")
    size = cells.select(
        height=pl.col("row").max() + 1,
        width=pl.col("column").max() + 1,
        filled=pl.len(),
        covered=area.sum(),
        characters=(area * pl.col("content").str.len_chars()).sum(),
    )
    return grid.TableSize(**size.row(0, named=True))


def _layout(cells: pl.DataFrame, size: grid.TableSize) -> _Layout:
    """A merged cell goes over those that it covers. Of two cells with one address, the later shows."""
    layout = np.full((size.height, size.width), _NO_CELL, dtype=np.int32)
    layout[cells["row"].to_numpy(), cells["column"].to_numpy()] = np.arange(len(cells))
    merged = cells.with_row_index().drop_nulls("merge_order").sort("merge_order", "index")
    for index, row, column, height, width in merged["index", "row", "column", "height", "width"].iter_rows():
        layout[row : row + height, column : column + width] = index
    return layout


def _without_hidden(layout: _Layout, sheet: StoredSheet) -> _Layout:
    """Drop hidden columns. Hidden rows are left blank, so that the others keep their numbers."""
    height, width = layout.shape
    layout[np.isin(np.arange(height), sheet.hidden_rows)] = _NO_CELL
    return layout[:, ~np.isin(np.arange(width), sheet.hidden_columns)]


def _body(cells: pl.DataFrame, layout: _Layout) -> pl.DataFrame:
    contents = cells["content"].extend_constant(None, 1).rechunk()  # _NO_CELL picks the last, which is this null
    return pl.DataFrame({str(column): contents.gather(indices) for column, indices in enumerate(layout.T)})


def _bold_places(cells: pl.DataFrame, layout: _Layout) -> frozenset[tuple[int, int]]:
    is_bold = (layout != _NO_CELL) & cells["is_bold"].to_numpy()[layout]
    rows, columns = np.nonzero(is_bold)
    return frozenset(zip(rows.tolist(), columns.tolist(), strict=True))


def _indented_rows(cells: pl.DataFrame, layout: _Layout) -> frozenset[int]:
    first_cells = layout[:, 0]
    rows = np.flatnonzero(first_cells != _NO_CELL)
    indents = cells["indent"].gather(first_cells[rows])
    return grid.indented_rows(dict(zip(rows.tolist(), indents.to_list(), strict=True)))
