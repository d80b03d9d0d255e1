"""A document as a Word file: upright, in black, with tables ruled as journals rule them."""

import io
from itertools import pairwise
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from ledger.report.document import (
    Banner,
    Block,
    Bullet,
    Bullets,
    Document,
    DocumentParagraph,
    DocumentTable,
    Figure,
    Heading,
    JournalStyle,
    printable,
)
from ledger.report.writers import columns, drawing, symbols
from ledger.report.writers.columns import ColumnNeeds

_FONTS = {"report": "Arial", "apa": "Times New Roman", "medical": "Arial", "economics": "Times New Roman"}
_BOLD_STYLES = ("report", "medical")  # in a table's caption and header
_LONGEST_TITLE = 255  # characters that a file's properties can hold

# Of tables:
_TYPE_SIZES = {"Arial": (9, 8, 7), "Times New Roman": (11, 10, 9, 8, 7)}  # points
_CHARACTER_WIDTH = 0.56  # of the type's size, on the wide side
_CELL_MARGIN = 3  # points, on each side
_TWIPS_IN_A_POINT = 20
_LONGEST_WORD = 12  # characters, after which a name may break
_WIDEST_WANTED = 40  # characters, after which text may as well wrap


def write(document: Document) -> bytes:
    file = _blank_file(document)
    if document.title:
        file.add_heading(printable(document.title), 0)
    if document.byline:
        _add_paragraph(file, document.byline)
    for block in document.blocks:
        _add_block(file, block, document.style)
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def _blank_file(document: Document) -> Any:
    file = docx.Document()
    file.core_properties.title = printable(document.title)[:_LONGEST_TITLE]
    file.core_properties.author = ""
    file.core_properties.comments = ""
    _set_styles(file, _FONTS[document.style])
    page = file.sections[0]
    margin = 0.8 if document.style == "report" else 1
    page.left_margin = page.right_margin = Inches(margin)
    return file


def _set_styles(file: Any, font: str) -> None:
    caption_size = 10 if font == "Arial" else 11
    sizes = {"Normal": 10, "Title": 20, "Heading 1": 14, "Heading 2": 11, "Caption": caption_size}
    for name, size in sizes.items():
        style = file.styles[name]
        for themed in style.element.xpath(".//w:rFonts | .//w:pBdr"):  # the template's own fonts, and its blue rule
            themed.getparent().remove(themed)
        style.font.name = font
        style.font.size = Pt(size)
        style.font.color.rgb = RGBColor(0, 0, 0)
    caption = file.styles["Caption"]
    caption.font.bold = False
    caption.paragraph_format.space_after = Pt(6)


def _add_block(file: Any, block: Block, style: JournalStyle) -> None:
    match block:
        case Heading():
            file.add_heading(printable(block.text), block.level - 1)
        case DocumentParagraph():
            _add_paragraph(file, block.text)
        case Banner():
            _add_paragraph(file, block.text, lead=f"{block.label}. ")
        case Bullets():
            for item in block.items:
                _add_bullet(file, item)
        case Figure():
            file.add_picture(io.BytesIO(drawing.render(block, "png")), width=Inches(drawing.WIDTH))
            file.add_paragraph(printable(block.caption), "Caption")
        case DocumentTable():
            _add_table(file, block, style)


def _add_paragraph(file: Any, text: str, lead: str = "", paragraph_style: str | None = None) -> None:
    paragraph = file.add_paragraph(style=paragraph_style)
    paragraph.add_run(printable(lead)).bold = True
    paragraph.add_run(printable(text))


def _add_bullet(file: Any, item: Bullet) -> None:
    lead = f"{item.lead}: " if item.lead else ""
    _add_paragraph(file, item.text, lead, "List Bullet")
    if item.detail:
        run = file.add_paragraph(style="List Continue").add_run(printable(item.detail))
        run.font.name = "Consolas"
        run.font.size = Pt(8)


def _add_table(file: Any, table: DocumentTable, style: JournalStyle) -> None:
    page = file.sections[0]
    room = (page.page_width - page.left_margin - page.right_margin) / Pt(1)
    size, widths = _fit(table, room, style)
    if table.caption:
        _add_caption(file, table, style)
    _add_rows(_add_grid(file, widths), table, style, size)
    note = file.add_paragraph()
    note.paragraph_format.space_before = Pt(4)
    _add_runs(note, symbols.runs(table.note, style), size)


def _fit(table: DocumentTable, room: float, style: JournalStyle) -> tuple[int, list[float]]:
    """Find the largest type in which no number breaks, and each column's width. All are in points."""
    needs = [_for_word(column) for column in columns.measure(table, len, _LONGEST_WORD)]
    room_for_text = room - 2 * _CELL_MARGIN * len(needs)
    comfortable = columns.comfortable_width(needs, slack=_LONGEST_WORD)
    for size in _TYPE_SIZES[_FONTS[style]]:
        if comfortable * _CHARACTER_WIDTH * size <= room_for_text:
            break

    spare = room_for_text / (_CHARACTER_WIDTH * size) - columns.least_width(needs)
    share = columns.share_granted(needs, spare)
    proportions = [column.least + share * column.lacking for column in needs]
    return size, [2 * _CELL_MARGIN + room_for_text * proportion / sum(proportions) for proportion in proportions]


def _for_word(column: ColumnNeeds) -> ColumnNeeds:
    """Give text a character more, since it may be indented, and keep long text from taking all the room."""
    least = column.least if column.is_numeric else column.least + 1
    wanted = max(least, min(column.wanted, _WIDEST_WANTED))
    return ColumnNeeds(least, wanted, column.is_numeric)


def _add_caption(file: Any, table: DocumentTable, style: JournalStyle) -> None:
    caption = file.add_paragraph(style="Caption")
    caption.paragraph_format.keep_with_next = True
    if style == "report":
        label = caption.add_run("Table: ")
    elif style == "apa":
        label = caption.add_run(f"{table.label}\n")
    else:
        label = caption.add_run(f"{table.label}. ")
    title = caption.add_run(printable(table.caption))
    label.bold = style != "economics"
    title.bold = style in _BOLD_STYLES
    title.italic = style == "apa"
    if style == "economics":
        caption.alignment = WD_ALIGN_PARAGRAPH.CENTER
        label.font.small_caps = title.font.small_caps = True


def _add_grid(file: Any, widths: list[float]) -> Any:
    grid = file.add_table(0, len(widths))
    grid.autofit = False
    margins = [_element(side, w=_TWIPS_IN_A_POINT * _CELL_MARGIN, type="dxa") for side in ("left", "right")]
    grid._tbl.tblPr.find(qn("w:tblLayout")).addnext(_element("tblCellMar", *margins))
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Pt(width)
    return grid


def _add_rows(grid: Any, table: DocumentTable, style: JournalStyle, size: int) -> None:
    numeric = table.numeric_columns()
    of_numbers = WD_ALIGN_PARAGRAPH.RIGHT if style == "report" else WD_ALIGN_PARAGRAPH.CENTER
    alignments = [of_numbers if is_numeric else None for is_numeric in numeric]
    indents = _indents(numeric)

    def add_row(runs_by_cell: list[list[tuple[str, bool]]]) -> Any:
        row = grid.add_row()
        for cell, runs, alignment, indent in zip(row.cells, runs_by_cell, alignments, indents, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.alignment = alignment
            paragraph.paragraph_format.left_indent = indent
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(2)
            paragraph.paragraph_format.line_spacing = 1
            _add_runs(paragraph, runs, size)
        return row

    _style_header(add_row([symbols.runs(title, style) for title in table.header]), style)
    rows = [add_row([[(text, False)] for text in texts]) for texts in table.rows]
    if rows:
        for cell in rows[-1].cells:
            _add_rules(cell, bottom="single")


def _indents(numeric: list[bool]) -> list[Pt]:
    """Text that follows a column of numbers is indented, or the two would touch."""
    indents = []
    for follows_numbers, is_numeric in pairwise([False, *numeric]):
        points = _CELL_MARGIN if follows_numbers and not is_numeric else 0
        indents.append(Pt(points))
    return indents


def _style_header(row: Any, style: JournalStyle) -> None:
    top_rule = "double" if style == "economics" else "single"
    for cell in row.cells:
        _add_rules(cell, top=top_rule, bottom="single")
        if style in _BOLD_STYLES:
            for run in cell.paragraphs[0].runs:
                run.bold = True
    row._tr.get_or_add_trPr().append(_element("tblHeader"))  # it is repeated on each page


def _add_rules(cell: Any, **kind_by_side: str) -> None:
    rules = [_element(side, val=kind, sz=6, color="000000") for side, kind in kind_by_side.items()]
    cell._tc.get_or_add_tcPr().append(_element("tcBorders", *rules))


def _add_runs(paragraph: Any, runs: list[tuple[str, bool]], size: int) -> None:
    for text, is_italic in runs:
        run = paragraph.add_run(printable(text))
        run.font.size = Pt(size)
        run.italic = is_italic or None  # None leaves it to the style


def _element(name: str, *children: Any, **attributes: object) -> Any:
    """Make XML for what python-docx has no property for."""
    element = OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(value) for key, value in attributes.items()})
    element.extend(children)
    return element
