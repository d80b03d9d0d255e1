"""A Word manuscript, with its tracked changes as accepted.

In Word's XML, `p` is a paragraph, `r` a run and `t` its text; `tbl` is a table, `tr` a row and `tc` a cell. The
properties of each are in a child such as `pPr`.
"""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from ledger import limits
from ledger.formats import symbol_font, xml
from ledger.formats.builder import Builder
from ledger.formats.grid import Cell
from ledger.formats.office.package import Package, is_on, setting, whole_number
from ledger.formats.office.word_styles import RunFormat, Styles
from ledger.formats.styled import Line, RunStyle, StyledText
from ledger.formats.xml import XmlNode
from ledger.model.manuscript import Manuscript

_UNSEEN = ("del", "moveFrom", "Fallback", "phant", "rt")  # a Fallback repeats what stands before it
_RUN_SIGNS = {"noBreakHyphen": "-", "br": " ", "cr": " "}
_FORMULA_SIGNS = {"den": "/", "rad": "√"}  # before a denominator, and before a root
_GRAPHICS = ("drawing", "pict", "object", "AlternateContent")
_PICTURES = ("blip", "imagedata", "chart", "relIds")
_SPACES_IN_A_TAB = 4


def read(package: Package) -> Manuscript:
    document = _Document(package)
    root = package.part(package.main_path())
    document.add_blocks(xml.child(root, "body"))
    document.builder.infer_headings(trust_markup=False)
    return document.builder.manuscript()


class _Fields:
    """Follows the fields, such as cross-references, that are open. Each has a code, and then a result that is seen."""

    def __init__(self) -> None:
        self._is_hidden: list[bool] = []  # for each open field, outermost first

    @property
    def hide_the_text(self) -> bool:
        return bool(self._is_hidden) and self._is_hidden[-1]

    def pass_edge(self, edge: str) -> None:
        if edge == "begin":
            self._is_hidden.append(True)
        elif self._is_hidden:
            self._is_hidden.pop()
            if edge == "separate":  # the result starts, and is seen unless it is in another field's code
                self._is_hidden.append(self.hide_the_text)


class _Document:
    def __init__(self, package: Package) -> None:
        self.builder = Builder(package.name)
        main_path = package.main_path()
        self._styles = Styles(package.related_part(main_path, "styles"))
        self._uncited_notes = _notes(package, main_path)
        self._fields = _Fields()
        self._postponed: list[Callable[[], None]] = []
        """What stands inside a paragraph or a table is added once that has ended."""

    # Paragraphs and tables

    def add_blocks(self, container: XmlNode | None) -> None:
        line = Line()
        for block in _visible(container, "p", "tbl", "altChunk"):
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
        postponed = self._postponed
        self._postponed = []
        for add in postponed:
            add()

    def _add_paragraph(self, paragraph: XmlNode, line: Line) -> Line:
        """Give the line on which the next paragraph starts: this one, if the break between them was deleted."""
        properties = xml.child(paragraph, "pPr")
        paragraph_format = self._styles.paragraph_format(properties)
        self._add_runs(paragraph, paragraph_format.runs, line)
        if xml.child(properties, "rPr", "del") is not None:
            return line
        if not paragraph_format.is_contents:
            self.builder.paragraph(line.text(), paragraph_format.role, paragraph_format.level)
        self._add_postponed()
        return Line()

    def _add_table(self, table: XmlNode) -> None:
        rows = [row for row in _visible(table, "tr") if xml.child(row, "trPr", "del") is None]
        cells_by_row = [_cells(row) for row in rows]
        has_one_column = all(len(cells) < 2 for cells in cells_by_row)
        is_only_a_frame = has_one_column and (len(rows) == 1 or table.find(".//{*}tbl") is not None)
        if is_only_a_frame:
            for cells in cells_by_row:
                for cell in cells:
                    self.add_blocks(cell)
        else:
            self.builder.table(self._placed_cells(rows, cells_by_row), len(rows), _count_header_rows(rows))

    def _placed_cells(self, rows: list[XmlNode], cells_by_row: list[list[XmlNode]]) -> list[Cell]:
        placed: list[Cell] = []
        last_in_column: dict[int, int] = {}  # as an index into `placed`
        for row_index, row in enumerate(rows):
            column = whole_number(setting(row, "trPr", "gridBefore"))
            for cell in cells_by_row[row_index]:
                properties = xml.child(cell, "tcPr")
                width = max(whole_number(setting(properties, "gridSpan")), 1)
                limits.TABLE_COLUMNS.check(column + width, self.builder.name)
                if _continues_merge(properties, "vMerge") and column in last_in_column:
                    upper = last_in_column[column]
                    placed[upper] = replace(placed[upper], height=row_index - placed[upper].row + 1)
                elif _continues_merge(properties, "hMerge") and placed and placed[-1].row == row_index:
                    placed[-1] = replace(placed[-1], width=placed[-1].width + width)
                else:
                    last_in_column[column] = len(placed)
                    placed.append(Cell(row_index, column, self._text_of(cell), width=width))
                column += width
        return placed

    def _text_of(self, container: XmlNode) -> StyledText:
        """Give the paragraphs of a cell or a footnote as one line."""
        line = Line()
        for block in _visible(container, "p", "tbl"):
            if xml.local_name(block) == "tbl":
                self._postponed.append(partial(self._add_table, block))
                continue
            paragraph_format = self._styles.paragraph_format(xml.child(block, "pPr"))
            if line.is_blank:
                line.indent = paragraph_format.indent
            self._add_runs(block, paragraph_format.runs, line)
            line.add(" ")
        return line.text()

    def _add_graphic(self, graphic: XmlNode) -> None:
        for text_box in _visible(graphic, "txbxContent"):
            self.add_blocks(text_box)
        programs = [xml.attribute(embedded, "ProgID") for embedded in _visible(graphic, "OLEObject")]
        if any(program.startswith(("Excel.Sheet", "Word.")) for program in programs):
            self.builder.unread("a workbook or document that is embedded in this one")
        elif list(_visible(graphic, *_PICTURES)):
            self.builder.picture()

    # Runs and formulas

    def _add_runs(self, container: XmlNode, inherited: RunFormat, line: Line) -> None:
        """Add the runs of a paragraph, or of a part of a formula."""
        for node in _visible(container, "r", "sup", "d", "den", "rad"):
            name = xml.local_name(node)
            if name == "r":
                self._add_run(node, inherited, line)
            elif name == "sup":
                self._add_runs(node, replace(inherited, raised=True), line)
            elif name == "d":
                self._add_bracketed(node, inherited, line)
            else:
                line.add(_FORMULA_SIGNS[name], inherited.style())
                self._add_runs(node, inherited, line)

    def _add_bracketed(self, formula: XmlNode, inherited: RunFormat, line: Line) -> None:
        """Add a part of a formula such as the "(1, 38)" after an F."""
        style = inherited.style()
        inner_line = Line()
        for index, part in enumerate(xml.children(formula, "e")):
            if index > 0:
                inner_line.add(_bracket_sign(formula, "sepChr", default="|"), style)
            self._add_runs(part, inherited, inner_line)
        inner = inner_line.text()
        if inner.content:
            line.add(_bracket_sign(formula, "begChr", default="("), style)
            line.add(inner.content, RunStyle(bold=inner.is_bold))
            line.add(_bracket_sign(formula, "endChr", default=")"), style)

    def _add_run(self, run: XmlNode, run_format: RunFormat, line: Line) -> None:
        for node in run:
            name = xml.local_name(node)
            if name == "rPr":
                run_format = self._styles.run_format(run_format, node)
            elif name == "fldChar":
                self._fields.pass_edge(xml.attribute(node, "fldCharType"))
            elif name in ("ins", "moveTo"):  # in a formula, the change is marked inside the run
                self._add_run(node, run_format, line)
            elif not run_format.style().hidden and not self._fields.hide_the_text:
                self._add_run_content(name, node, run_format, line)

    def _add_run_content(self, name: str, node: XmlNode, run_format: RunFormat, line: Line) -> None:
        if name == "t":
            line.add_spaced(symbol_font.as_shown(node.text or "", run_format.font), run_format.style())
        elif name == "sym":
            line.add(_symbol(node), run_format.style())
        elif name in ("tab", "ptab"):
            line.set_in(_SPACES_IN_A_TAB)
        elif name in _RUN_SIGNS:
            line.add(_RUN_SIGNS[name], run_format.style())
        elif name in _GRAPHICS:
            self._postponed.append(partial(self._add_graphic, node))
        else:
            note = self._uncited_notes.pop((name, xml.attribute(node, "id")), None)
            if note is not None and (note_text := self._text_of(note).content):
                line.footnotes.append(note_text)


def _visible(container: XmlNode | None, *names: str) -> Iterator[XmlNode]:
    """Give the outermost visible nodes with these names, through content controls and insertions of any depth."""
    if container is None:
        return
    pending = list(reversed(container))
    while pending:
        node = pending.pop()
        name = xml.local_name(node)
        if name in names:
            yield node
        elif name not in _UNSEEN and not name.endswith("Pr"):
            pending += reversed(node)


def _notes(package: Package, main_path: str) -> dict[tuple[str, str], XmlNode]:
    """Give the footnotes and endnotes, by the name and the id of the node that cites each."""
    notes = {}
    for kind in ("footnote", "endnote"):
        for note in xml.children(package.related_part(main_path, f"{kind}s"), kind):
            notes[f"{kind}Reference", xml.attribute(note, "id")] = note
    return notes


def _cells(row: XmlNode) -> list[XmlNode]:
    return [cell for cell in _visible(row, "tc") if xml.child(cell, "tcPr", "cellDel") is None]


def _count_header_rows(rows: list[XmlNode]) -> int:
    count = 0
    while count < len(rows) and is_on(xml.child(rows[count], "trPr", "tblHeader")):
        count += 1
    return count


def _continues_merge(properties: XmlNode | None, direction: str) -> bool:
    merge = xml.child(properties, direction)
    return merge is not None and setting(merge) != "restart"


def _bracket_sign(formula: XmlNode, name: str, default: str) -> str:
    chosen = xml.child(formula, "dPr", name)
    return default if chosen is None else setting(chosen)


def _symbol(node: XmlNode) -> str:
    """Give the character that <sym font="Symbol" char="F0B1"/> stands for."""
    hex_digits = xml.attribute(node, "char")[:4]
    character = chr(int(hex_digits, 16)) if hex_digits else " "
    return symbol_font.as_shown(character, xml.attribute(node, "font"))
