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
    Bullets,
    Document,
    DocumentParagraph,
    DocumentTable,
    Figure,
    Heading,
    JournalStyle,
    printable,
    runs,
)
from ledger.report.writers import drawing

_FONTS = {"report": "Arial", "apa": "Times New Roman", "medical": "Arial", "economics": "Times New Roman"}
_SIZES = (11, 10, 9, 8, 7)  # points, of a table's type
_CHARACTER = 0.56  # of the type's size, on the wide side
_MARGIN = 3  # points, on each side of a cell
_LONGEST_WORD = 12  # characters, after which a name may break


def word(document: Document) -> bytes:
    file = docx.Document()
    properties = file.core_properties
    properties.title, properties.author, properties.comments = printable(document.title)[:255], "", ""
    _set_styles(file, _FONTS[document.style])
    page = file.sections[0]
    page.left_margin = page.right_margin = Inches(1 if document.style != "report" else 0.8)
    if document.title:
        file.add_heading(printable(document.title), 0)
    for block in [*([DocumentParagraph(document.byline)] if document.byline else []), *document.blocks]:
        _add(file, block, document.style)
    file.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _set_styles(file: Any, font: str) -> None:
    sizes = {"Normal": 10, "Title": 20, "Heading 1": 14, "Heading 2": 11, "Caption": 10 if font == "Arial" else 11}
    for name, size in sizes.items():
        style = file.styles[name]
        for themed in style.element.xpath(".//w:rFonts | .//w:pBdr"):  # the template's own fonts, and its blue rule
            themed.getparent().remove(themed)
        style.font.name, style.font.size, style.font.color.rgb = font, Pt(size), RGBColor(0, 0, 0)
    caption = file.styles["Caption"]
    caption.font.bold, caption.paragraph_format.space_after = False, Pt(6)


def _add(file: Any, block: Block, style: JournalStyle) -> None:
    def led(lead: str, text: str, paragraph_style: str | None = None) -> None:
        paragraph = file.add_paragraph(style=paragraph_style)
        paragraph.add_run(printable(lead)).bold = True
        paragraph.add_run(printable(text))

    if isinstance(block, Heading):
        file.add_heading(printable(block.text), block.level - 1)
    elif isinstance(block, DocumentParagraph):
        led("", block.text)
    elif isinstance(block, Banner):
        led(f"{block.label}. ", block.text)
    elif isinstance(block, Bullets):
        for item in block.items:
            led(item.lead and f"{item.lead}: ", item.text, "List Bullet")
            if item.detail:
                font = file.add_paragraph(style="List Continue").add_run(printable(item.detail)).font
                font.name, font.size = "Consolas", Pt(8)
    elif isinstance(block, Figure):
        file.add_picture(io.BytesIO(drawing.render(block, "png")), width=Inches(drawing.WIDTH))
        file.add_paragraph(printable(block.caption), "Caption")
    else:
        _add_caption(file, block, style)
        size = _add_table(file, block, style)
        note = file.add_paragraph()
        note.paragraph_format.space_before = Pt(4)
        _add_runs(note, runs(block.note, style), size)


def _add_caption(file: Any, table: DocumentTable, style: JournalStyle) -> None:
    if not table.caption:
        return
    caption = file.add_paragraph(style="Caption")
    caption.paragraph_format.keep_with_next = True
    caption.alignment = WD_ALIGN_PARAGRAPH.CENTER if style == "economics" else None
    label = caption.add_run({"report": "Table: ", "apa": f"{table.label}\n"}.get(style, f"{table.label}. "))
    title = caption.add_run(printable(table.caption))
    label.bold, title.bold, title.italic = style != "economics", style in ("report", "medical"), style == "apa"
    label.font.small_caps = title.font.small_caps = style == "economics" or None


def _add_table(file: Any, table: DocumentTable, style: JournalStyle) -> int:
    """Returns the size of its type."""
    page = file.sections[0]
    size, widths = _fitted(table, (page.page_width - page.left_margin - page.right_margin) / Pt(1), style)
    grid = file.add_table(0, len(table.header))
    grid.autofit = False
    margins = _element("tblCellMar", *(_element(side, w=20 * _MARGIN, type="dxa") for side in ("left", "right")))
    grid._tbl.tblPr.find(qn("w:tblLayout")).addnext(margins)  # python-docx has no property for these, nor for rules
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Pt(width)
    numbers = WD_ALIGN_PARAGRAPH.RIGHT if style == "report" else WD_ALIGN_PARAGRAPH.CENTER
    alignments = [numbers if is_numeric else None for is_numeric in table.numeric]
    gaps = [Pt(_MARGIN * (before and not own)) for before, own in pairwise([False, *table.numeric])]
    for number, texts in enumerate([table.header, *table.rows]):
        is_header, is_last = number == 0, number == len(table.rows)
        for cell, text, alignment, gap in zip(grid.add_row().cells, texts, alignments, gaps, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.alignment, paragraph.paragraph_format.left_indent = alignment, gap
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(2)
            paragraph.paragraph_format.line_spacing = 1
            _add_runs(paragraph, runs(text, style) if is_header else [(text, False)], size)
            for run in paragraph.runs if is_header and style in ("report", "medical") else []:
                run.bold = True
            if is_header or is_last:
                cell._tc.get_or_add_tcPr().append(_rules(is_header, style))
    grid.rows[0]._tr.get_or_add_trPr().append(_element("tblHeader"))
    return size


def _fitted(table: DocumentTable, room: float, style: JournalStyle) -> tuple[int, list[float]]:
    """The largest type in which no number breaks, and each column's width in points."""
    least, wanted = [], []
    for title, is_numeric, *cells in zip(table.header, table.numeric, *table.rows, strict=True):
        longest = max(map(len, cells), default=0)
        longest_word = max(len(word) + (text is title) for text in [title, *cells] for word in text.split(" "))
        least.append(max(longest, longest_word) if is_numeric else min(longest_word, _LONGEST_WORD) + 1)
        wanted.append(max(least[-1], min(max(longest, len(title)), 40)))
    for_text = room - 2 * _MARGIN * len(least)
    sizes = [size for size in _SIZES if size <= (9 if _FONTS[style] == "Arial" else 11)]
    for_comfort = min(sum(least) + _LONGEST_WORD, sum(wanted))
    size = next((size for size in sizes if for_comfort * _CHARACTER * size <= for_text), sizes[-1])
    characters = for_text / (_CHARACTER * size)
    share = min(max(characters - sum(least), 0) / max(sum(wanted) - sum(least), 1), 1)
    widths = [narrow + share * (wide - narrow) for narrow, wide in zip(least, wanted, strict=True)]
    return size, [2 * _MARGIN + for_text * width / sum(widths) for width in widths]


def _add_runs(paragraph: Any, parts: list[tuple[str, bool]], size: int) -> None:
    for text, is_italic in parts:
        run = paragraph.add_run(printable(text))
        run.font.size, run.italic = Pt(size), is_italic or None


def _rules(is_header: bool, style: JournalStyle) -> Any:
    top = _element("top", val="double" if style == "economics" else "single", sz=6, color="000000")
    return _element("tcBorders", *[top] * is_header, _element("bottom", val="single", sz=6, color="000000"))


def _element(name: str, *children: Any, **attributes: object) -> Any:
    element = OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(value) for key, value in attributes.items()})
    element.extend(children)
    return element
