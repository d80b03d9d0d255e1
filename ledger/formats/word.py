"""A Word manuscript, with its tracked changes as accepted."""

from collections.abc import Callable, Iterator
from functools import partial

from ledger import limits
from ledger.formats import symbol_font, xml
from ledger.formats.builder import Builder
from ledger.formats.grid import Cell
from ledger.formats.office import Package, is_on, whole_number
from ledger.formats.styled import Line, Style, Text
from ledger.formats.word_styles import RunFormat, Styles
from ledger.model.manuscript import Manuscript

_UNSEEN = ("del", "moveFrom", "Fallback", "phant", "rt")  # a Fallback repeats what stands before it
_RUN_SIGNS = {"noBreakHyphen": "-", "br": " ", "cr": " "}
_GRAPHICS = ("drawing", "pict", "object", "AlternateContent")
_SPACES_IN_A_TAB = 4


def read(package: Package) -> Manuscript:
    document = _Document(package)
    document.add_blocks(xml.child(package.part(package.main_path()), "body"))
    document.builder.infer_headings(trust_markup=False)
    return document.builder.manuscript()


def _within(node: xml.Node | None, *names: str) -> Iterator[xml.Node]:
    """Give the outermost visible nodes with these names, through content controls and insertions of any depth."""
    pending = [] if node is None else list(reversed(node))
    while pending:
        inner = pending.pop()
        name = xml.local_name(inner)
        if name in names:
            yield inner
        elif name not in _UNSEEN and not name.endswith("Pr"):
            pending += reversed(inner)


class _Document:
    def __init__(self, package: Package) -> None:
        self.builder = Builder(package.name)
        main = package.main_path()
        self._styles = Styles(package.related_part(main, "styles"))
        self._notes: dict[tuple[str, str], xml.Node] = {}
        for kind in ("footnote", "endnote"):
            for note in xml.children(package.related_part(main, f"{kind}s"), kind):
                self._notes[f"{kind}Reference", xml.attribute(note, "id")] = note
        self._open_fields: list[bool] = []  # for each, whether its code is still going on
        self._postponed: list[Callable[[], None]] = []

    def add_blocks(self, container: xml.Node | None) -> None:
        line = Line()
        for block in _within(container, "p", "tbl", "altChunk"):
            name = xml.local_name(block)
            if name == "p":
                line = self._add_paragraph(block, line)
                continue
            self.builder.paragraph(line.text())
            line = Line()
            if name == "tbl":
                self._add_table(block)
            else:
                self.builder.unread("a document that is embedded in this one")
            self._add_postponed()
        self.builder.paragraph(line.text())

    def _add_postponed(self) -> None:
        postponed, self._postponed = self._postponed, []
        for add in postponed:
            add()

    def _add_paragraph(self, paragraph: xml.Node, line: Line) -> Line:
        """Give the line on which the next paragraph starts: this one, if the break between them was deleted."""
        properties = xml.child(paragraph, "pPr")
        look = self._styles.paragraph(properties)
        self._set(paragraph, look.runs, line)
        if xml.child(properties, "rPr", "del") is not None:
            return line
        if not look.is_contents:
            self.builder.paragraph(line.text(), look.role, look.level)
        self._add_postponed()
        return Line()

    def _add_table(self, table: xml.Node) -> None:
        rows = [row for row in _within(table, "tr") if xml.child(row, "trPr", "del") is None]
        cells_by_row = [_cells(row) for row in rows]
        has_one_column = all(len(cells) < 2 for cells in cells_by_row)
        if has_one_column and (len(rows) == 1 or table.find(".//{*}tbl") is not None):  # it is only a frame
            for cells in cells_by_row:
                for cell in cells:
                    self.add_blocks(cell)
            return
        header_rows = 0
        while header_rows < len(rows) and is_on(xml.child(rows[header_rows], "trPr", "tblHeader")):
            header_rows += 1
        self.builder.table(self._placed(rows, cells_by_row), len(rows), header_rows)

    def _placed(self, rows: list[xml.Node], cells_by_row: list[list[xml.Node]]) -> list[Cell]:
        placed: list[Cell] = []
        above: dict[int, int] = {}  # for a column, the index of the last cell that starts in it
        for index, (row, cells) in enumerate(zip(rows, cells_by_row, strict=True)):
            column = whole_number(xml.attribute(xml.child(row, "trPr", "gridBefore"), "val"))
            for cell in cells:
                properties = xml.child(cell, "tcPr")
                width = max(whole_number(xml.attribute(xml.child(properties, "gridSpan"), "val")), 1)
                limits.TABLE_COLUMNS.check(column + width, self.builder.name)
                if _continues(properties, "vMerge") and column in above:
                    upper = placed[above[column]]
                    placed[above[column]] = upper._replace(height=index - upper.row + 1)
                elif _continues(properties, "hMerge") and placed and placed[-1].row == index:
                    placed[-1] = placed[-1]._replace(width=placed[-1].width + width)
                else:
                    above[column] = len(placed)
                    placed.append(Cell(index, column, self._text_of(cell), 1, width))
                column += width
        return placed

    def _text_of(self, container: xml.Node) -> Text:
        line = Line()
        for block in _within(container, "p", "tbl"):
            if xml.local_name(block) == "tbl":
                self._postponed.append(partial(self._add_table, block))
                continue
            look = self._styles.paragraph(xml.child(block, "pPr"))
            if line.is_blank:
                line.indent = look.indent
            self._set(block, look.runs, line)
            line.add(" ")
        return line.text()

    def _set(self, container: xml.Node, inherited: RunFormat, line: Line) -> None:
        """Add the runs of a paragraph, or of a part of a formula."""
        for node in _within(container, "r", "sup", "den", "d", "rad"):
            name = xml.local_name(node)
            if name == "r":
                self._run(node, inherited, line)
            elif name == "sup":
                self._set(node, inherited._replace(raised=True), line)
            elif name == "d":
                self._delimited(node, inherited, line)
            else:
                line.add("/" if name == "den" else "√", inherited.style())
                self._set(node, inherited, line)

    def _delimited(self, formula: xml.Node, inherited: RunFormat, line: Line) -> None:
        signs = {"begChr": "(", "sepChr": "|", "endChr": ")"}
        for sign in signs:
            if (chosen := xml.child(formula, "dPr", sign)) is not None:
                signs[sign] = xml.attribute(chosen, "val")
        inner = Line()
        self._set_parts(formula, inherited, inner, signs["sepChr"])
        if text := inner.text().content:
            line.add(signs["begChr"], inherited.style())
            line.add(text, Style(bold=inner.text().is_bold))
            line.add(signs["endChr"], inherited.style())

    def _set_parts(self, formula: xml.Node, inherited: RunFormat, line: Line, separator: str) -> None:
        for index, part in enumerate(xml.children(formula, "e")):
            if index:
                line.add(separator, inherited.style())
            self._set(part, inherited, line)

    def _run(self, run: xml.Node, look: RunFormat, line: Line) -> None:
        for node in run:
            name = xml.local_name(node)
            if name == "rPr":
                look = self._styles.run(look, node)
            elif name == "fldChar":
                self._field_edge(xml.attribute(node, "fldCharType"))
            elif name in ("ins", "moveTo"):  # in a formula, the change is marked inside the run
                self._run(node, look, line)
            elif not look.style().hidden and not (self._open_fields and self._open_fields[-1]):
                self._run_content(name, node, look, line)

    def _field_edge(self, edge: str) -> None:
        if edge == "begin":
            self._open_fields.append(True)
        elif self._open_fields and edge == "separate":
            self._open_fields[-1] = len(self._open_fields) > 1 and self._open_fields[-2]
        elif self._open_fields:
            self._open_fields.pop()

    def _run_content(self, name: str, node: xml.Node, look: RunFormat, line: Line) -> None:
        if name == "t":
            line.add_spaced(symbol_font.as_shown(node.text or "", look.font), look.style())
        elif name == "sym":
            code = int(xml.attribute(node, "char")[:4] or "20", 16)
            line.add(symbol_font.as_shown(chr(code), xml.attribute(node, "font")), look.style())
        elif name in ("tab", "ptab"):
            line.set_in(_SPACES_IN_A_TAB)
        elif name in _RUN_SIGNS:
            line.add(_RUN_SIGNS[name], look.style())
        elif name in _GRAPHICS:
            self._postponed.append(partial(self._add_graphic, node))
        elif (note := self._notes.pop((name, xml.attribute(node, "id")), None)) is not None:
            line.footnotes += filter(None, [self._text_of(note).content])

    def _add_graphic(self, graphic: xml.Node) -> None:
        boxes = list(_within(graphic, "txbxContent"))
        programs = [xml.attribute(embedded, "ProgID") for embedded in _within(graphic, "OLEObject")]
        for box in boxes:
            self.add_blocks(box)
        if any(program.startswith(("Excel.Sheet", "Word.")) for program in programs):
            self.builder.unread("a workbook or document that is embedded in this one")
        elif next(_within(graphic, "blip", "imagedata", "chart", "relIds"), None) is not None:
            self.builder.picture()


def _cells(row: xml.Node) -> list[xml.Node]:
    return [cell for cell in _within(row, "tc") if xml.child(cell, "tcPr", "cellDel") is None]


def _continues(properties: xml.Node | None, merge: str) -> bool:
    setting = xml.child(properties, merge)
    return setting is not None and xml.attribute(setting, "val") != "restart"
