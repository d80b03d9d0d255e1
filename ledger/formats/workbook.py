"""An Excel workbook: a table for each visible sheet. Only the cells that hold something cost anything."""

import re
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from ledger import limits
from ledger.formats import grid, number_formats, xml
from ledger.formats.grid import Cell, Rectangle
from ledger.formats.office import Package, is_on, whole_number
from ledger.formats.styled import BLANK, PLAIN, Line, Style, Text
from ledger.grammar import some
from ledger.model.manuscript import Manuscript, Paragraph, Table, Unread
from ledger.patterns import pattern

_ADDRESS = pattern(r"\$?([A-Z]{1,3})\$?(\d{1,7})")
_ESCAPED_CHARACTER = pattern(r"_x(00[0-9A-Fa-f]{2})_")
_TRUE = ("1", "true")
_LAST_COLUMN = 16_384
_SPACES_IN_AN_INDENT = 2


class _CellFormat(Struct, frozen=True):
    style: Style = PLAIN
    code: str = "General"
    indent: int = 0


_NO_FORMAT = _CellFormat()


def read(package: Package, *, visible_only: bool) -> Manuscript:
    path = package.main_path()
    book = package.part(path)
    reader = _Reader(package, book, visible_only)
    sheet_paths = package.related(path, "worksheet")
    tables: list[Paragraph | Table] = []
    for sheet in xml.children(xml.child(book, "sheets"), "sheet"):
        sheet_path = sheet_paths.get(xml.attribute(sheet, "id"))
        if sheet_path and xml.attribute(sheet, "state") in ("", "visible"):
            tables += filter(None, [reader.table(sheet_path, xml.attribute(sheet, "name"))])
    return Manuscript(package.name, tables, reader.unread)


class _Reader:
    def __init__(self, package: Package, book: xml.Node, visible_only: bool) -> None:
        self.unread: list[Unread] = []
        self._package = package
        self._visible_only = visible_only
        self._expander = grid.Expander(package.name)
        path = package.main_path()
        self._strings = xml.children(package.related_part(path, "sharedStrings"), "si")
        self._texts: dict[tuple[str, str], Text] = {}
        self._formats = _cell_formats(package.related_part(path, "styles"))
        # A program that writes formulas cannot compute them. It stores 0, and asks the spreadsheet to.
        self._zeros_stand_in = xml.attribute(xml.child(book, "calcPr"), "fullCalcOnLoad") in _TRUE
        counts_from_1904 = xml.attribute(xml.child(book, "workbookPr"), "date1904") in _TRUE
        self._epoch = datetime(1904, 1, 1) if counts_from_1904 else datetime(1899, 12, 30)

    def table(self, path: str, title: str) -> Table | None:
        label = f"sheet '{title}'"
        sheet = self._package.part(path)
        hidden_columns = _hidden_columns(sheet) if self._visible_only else set()
        cells, hidden_rows = self._cells(sheet, label, hidden_columns)
        self._name_drawings(path, label)
        merges = _merges(sheet)
        limits.DOCUMENT_CELLS.check(sum(merge.height * merge.width for merge in merges), self._package.name)
        if not cells:
            return None
        height = max(row for row, _ in cells) + 1
        _apply(merges, cells)
        rectangle = self._expander.expand(list(cells.values()), height)
        if hidden_rows or hidden_columns:
            rectangle = _without(rectangle, hidden_rows, hidden_columns)
        if not any(text.content for row in rectangle for text in row):
            return None
        return replace(grid.table_of(rectangle), label=label, sheet=title)

    def _cells(
        self, sheet: xml.Node, label: str, hidden_columns: set[int]
    ) -> tuple[dict[tuple[int, int], Cell], set[int]]:
        """Give the cells that hold something, by row and column, and the rows that are to be left out."""
        cells = {}
        hidden_rows = set()
        uncomputed, struck = [], []
        row = -1
        for row_node in xml.children(xml.child(sheet, "sheetData"), "row"):
            row = max(whole_number(row_node.get("r", ""), row + 2) - 1, 0)
            if self._visible_only and _is_hidden(row_node, "ht"):
                hidden_rows.add(row)
            column = -1
            for node in row_node:
                address = _ADDRESS.match(node.get("r", ""))
                column = _column_index(address[1]) if address else column + 1
                text = self._text(node) if len(node) else BLANK
                if text is None and row not in hidden_rows and column not in hidden_columns:
                    uncomputed.append(node.get("r", f"row {row + 1}"))
                elif text is not None and text.content:
                    cells[row, column] = Cell(row, column, text)
                elif len(node) and self._is_struck(node):
                    struck.append(node.get("r", f"row {row + 1}"))
        if uncomputed:
            what = f"a formula with no computed value (in {some(uncomputed)})"
            self.unread.append(
                Unread(label, what, may_hold_results=True, remedy="Open the workbook, and save it again.")
            )
        if struck and not self._visible_only:
            what = f"a number that is struck through (in {some(struck)})"
            self.unread.append(Unread(label, what, may_hold_results=True, remedy="Delete it, or take the line away."))
        return cells, hidden_rows

    def _is_struck(self, cell: xml.Node) -> bool:
        """Say whether a cell that shows nothing does so because a number in it is struck through."""
        parts = [part for part in cell if xml.local_name(part) != "f"]
        stored = "".join(str(text) for part in parts for text in part.itertext())
        if cell.get("t") == "s" and stored:
            stored = "".join(map(str, self._strings[int(stored)].itertext()))
        return any(map(str.isdigit, stored))

    def _text(self, cell: xml.Node) -> Text | None:
        """Give a cell's text, or None for a formula that was never computed."""
        parts = {xml.local_name(part): part for part in cell}
        kind = cell.get("t", "n")
        value = (parts["v"].text or "") if "v" in parts else ""
        if "f" in parts and ((not value and kind != "str") or (self._zeros_stand_in and value in ("0", ""))):
            return None
        format_id = cell.get("s", "0")
        cell_format = self._formats.get(format_id, _NO_FORMAT)
        if "is" in parts:
            return self._string(parts["is"], cell_format)
        if not value:
            return BLANK
        if kind == "s":
            if (value, format_id) not in self._texts:
                self._texts[value, format_id] = self._string(self._strings[int(value)], cell_format)
            return self._texts[value, format_id]
        line = Line()
        line.add(self._value(value, kind, cell_format.code), cell_format.style)
        return line.text()

    def _value(self, value: str, kind: str, code: str) -> str:
        if kind == "b":
            return str(value in _TRUE)
        if kind != "n":
            return value
        text = number_formats.stored_number(value, code, self._epoch)
        if self._visible_only:
            return number_formats.shown_number(text, float(value), code)
        return number_formats.meant_number(text, float(value), code)

    def _string(self, string: xml.Node, cell_format: _CellFormat) -> Text:
        line = Line()
        line.indent = cell_format.indent * _SPACES_IN_AN_INDENT
        for run in xml.children(string, "r") or [string]:
            font = xml.child(run, "rPr")
            style = cell_format.style if font is None else _font_style(font)
            for characters in xml.children(run, "t"):
                line.add_spaced(_ESCAPED_CHARACTER.sub(_unescaped, characters.text or ""), style)
        text = line.text()
        if self._visible_only and text.content:
            return text._replace(content=number_formats.shown_text(text.content, cell_format.code))
        return text

    def _name_drawings(self, path: str, label: str) -> None:
        drawing = self._package.related_part(path, "drawing") if self._visible_only else None
        if drawing is None:
            return
        boxed = "".join(characters.text or "" for characters in drawing.iter("{*}t"))
        if any(map(str.isdigit, boxed)):
            self.unread.append(Unread(label, "a text box, which is not read in a workbook", may_hold_results=True))
        elif len(drawing):
            self.unread.append(Unread(label, "a picture", may_hold_results=False))


def _unescaped(character: re.Match[str]) -> str:
    return chr(int(character[1], 16))


def _font_style(font: xml.Node) -> Style:
    is_raised = xml.attribute(xml.child(font, "vertAlign"), "val") == "superscript"
    return Style(bold=is_on(xml.child(font, "b")), raised=is_raised, hidden=is_on(xml.child(font, "strike")))


def _cell_formats(styles: xml.Node | None) -> dict[str, _CellFormat]:
    fonts = dict(enumerate(map(_font_style, xml.children(xml.child(styles, "fonts"), "font"))))
    codes = dict(number_formats.BUILT_IN_DATES)
    for number_format in xml.children(xml.child(styles, "numFmts"), "numFmt"):
        codes[number_format.get("numFmtId", "")] = number_format.get("formatCode") or "General"
    formats = {}
    for index, entry in enumerate(xml.children(xml.child(styles, "cellXfs"), "xf")):
        style = fonts.get(whole_number(entry.get("fontId", "")), PLAIN)
        indent = whole_number(xml.attribute(xml.child(entry, "alignment"), "indent"))
        formats[str(index)] = _CellFormat(style, codes.get(entry.get("numFmtId", ""), "General"), indent)
    return formats


def _column_index(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _is_hidden(row_or_column: xml.Node, size: str) -> bool:
    return row_or_column.get("hidden") in _TRUE or row_or_column.get(size) in ("0", "0.0")


def _hidden_columns(sheet: xml.Node) -> set[int]:
    hidden: set[int] = set()
    for columns in xml.children(xml.child(sheet, "cols"), "col")[:_LAST_COLUMN]:
        if _is_hidden(columns, "width"):
            first = whole_number(columns.get("min", ""), 1)
            last = min(whole_number(columns.get("max", ""), first), _LAST_COLUMN)
            hidden.update(range(first - 1, last))
    return hidden


def _merges(sheet: xml.Node) -> list[Cell]:
    """Give the place and size of each merged range."""
    merges = []
    for merged in xml.children(xml.child(sheet, "mergeCells"), "mergeCell"):
        corners = [(int(row) - 1, _column_index(column)) for column, row in _ADDRESS.findall(merged.get("ref", ""))]
        if len(corners) == 2:
            (top, left), (bottom, right) = corners
            merges.append(Cell(top, left, BLANK, max(bottom - top + 1, 1), max(right - left + 1, 1)))
    return merges


def _apply(merges: list[Cell], cells: dict[tuple[int, int], Cell]) -> None:
    """Give each merged cell its size, up to the last column that holds anything, and put it over those it covers."""
    width = max(column for _, column in cells) + 1
    for merge in merges:
        corner = merge.row, merge.column
        if corner in cells:
            text = cells.pop(corner).text
            cells[corner] = merge._replace(text=text, width=min(merge.width, width - merge.column))


def _without(rectangle: Rectangle, rows: set[int], columns: set[int]) -> Rectangle:
    """Drop hidden columns. Hidden rows are left blank, so that the others keep their numbers."""
    kept = [column for column in range(len(rectangle[0])) if column not in columns]
    visible = []
    for index, row in enumerate(rectangle):
        if index in rows:
            visible.append([BLANK] * len(kept))
        else:
            visible.append([row[column] for column in kept])
    return visible
