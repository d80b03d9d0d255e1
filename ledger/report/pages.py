"""A document as a web page, a Word file or a PDF."""

import io
import json
import re
from importlib.resources import files
from typing import Any

from msgspec.structs import asdict

from ledger.errors import InputError
from ledger.report import figures
from ledger.report.document import (
    Banner,
    Block,
    Bullets,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
    printable,
)

_PORTRAIT = 100  # characters of a table that fit across an upright page


def _template(name: str) -> str:
    return (files("ledger.report") / "templates" / name).read_text(encoding="utf-8")


def _svg(figure: Figure) -> str:
    drawing = figures.render(figure, "svg").decode()
    return drawing[drawing.index("<svg") :]


def html(document: Document) -> bytes:
    """One file, which loads nothing from elsewhere."""
    from jinja2 import Environment
    from markupsafe import Markup, escape

    def inline(figure: Figure) -> Markup:
        # In HTML the namespaces go without saying, and the style sheet would apply to the whole page.
        return Markup(re.sub(r' xmlns(:\w+)?="[^"]*"|<style.*?</style>', "", _svg(figure), count=3, flags=re.DOTALL))

    def prose(text: str) -> Markup:
        return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"inline": inline, "prose": prose}
    page = environment.from_string(_template("page.html")).render(
        document=document, style=Markup(_template("page.css"))
    )
    return printable(page).encode("ascii", "xmlcharrefreplace")


def word(document: Document) -> bytes:
    import docx
    from docx.enum.section import WD_ORIENT
    from docx.shared import Inches, Pt

    file = docx.Document()
    properties = file.core_properties
    properties.title, properties.author, properties.comments = printable(document.title)[:255], "", ""
    file.styles["Normal"].font.name, file.styles["Normal"].font.size = "Arial", Pt(10)
    page = file.sections[0]
    page.left_margin = page.right_margin = Inches(0.9)
    if any(block.results and sum(_widths(block)) > _PORTRAIT for block in document.blocks if isinstance(block, Table)):
        page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, page.page_height, page.page_width
    file.add_heading(printable(document.title), 0)
    for block in [*([Paragraph(document.byline)] if document.byline else []), *document.blocks]:
        _add_to_word(file, block)
    file.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _add_to_word(file: Any, block: Block) -> None:
    from docx.shared import Inches, Pt

    def led(lead: str, text: str, style: str | None = None) -> None:
        paragraph = file.add_paragraph(style=style)
        paragraph.add_run(printable(lead)).bold = True
        paragraph.add_run(printable(text))

    if isinstance(block, Heading):
        file.add_heading(printable(block.text), block.level - 1)
    elif isinstance(block, Paragraph):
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
        file.add_picture(io.BytesIO(figures.render(block, "png")), width=Inches(figures.WIDTH))
        file.add_paragraph(printable(block.caption), "Caption")
    else:
        _add_table(file, block)


def _widths(table: Table) -> list[int]:
    """In characters, with room for each cell's margins."""
    return [min(max(map(len, column)), 30) + 4 for column in zip(table.header, *table.rows, strict=True)]


def _add_table(file: Any, block: Table) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.shared import Pt

    if block.caption:
        file.add_paragraph(f"Table: {printable(block.caption)}", "Caption").paragraph_format.keep_with_next = True
    table = file.add_table(0, len(block.header), "Light List Accent 1")
    page, widths = file.sections[0], _widths(block)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = (page.page_width - page.left_margin - page.right_margin) * width // sum(widths)
    numeric = block.numeric
    for texts in [block.header, *block.rows]:
        for cell, text, right in zip(table.add_row().cells, texts, numeric, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.add_run(printable(text)).font.size = Pt(8)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else None
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # python-docx has no property for it
    file.add_paragraph()


def pdf(document: Document) -> bytes:
    """Typst gets the text as data, so none of it is ever markup."""
    try:
        import typst
    except ImportError as error:
        raise InputError(
            'PDF needs an extra. In a clone of study-ledger, run: pip install ".[pdf]". '
            "Or write report.html and print it."
        ) from error

    def plain(block: Block) -> dict[str, Any]:
        if isinstance(block, Figure):
            return {"caption": block.caption, "svg": _svg(block)}
        if isinstance(block, Bullets):
            return {"items": [asdict(item) for item in block.items]}
        return asdict(block) | ({"numeric": block.numeric} if isinstance(block, Table) else {})

    content = asdict(document) | {"blocks": [{"kind": block.kind, **plain(block)} for block in document.blocks]}
    return bytes(typst.compile(_template("page.typ").encode(), sys_inputs={"document": json.dumps(content)}))
