"""A document as a web page or a PDF."""

import json
import re
from importlib.resources import files
from typing import Any

from msgspec.structs import asdict

from ledger.errors import InputError
from ledger.report.document import (
    Block,
    Bullets,
    Document,
    DocumentTable,
    Figure,
    printable,
    runs,
)
from ledger.report.writers import drawing


def _template(name: str) -> str:
    return (files("ledger.report.writers") / "templates" / name).read_text(encoding="utf-8")


def html(document: Document) -> bytes:
    """One file, which loads nothing from elsewhere."""
    from jinja2 import Environment
    from markupsafe import Markup, escape

    def inline(figure: Figure) -> Markup:
        # In HTML the namespaces go without saying, and the style sheet would apply to the whole page.
        return Markup(
            re.sub(
                r' xmlns(:\w+)?="[^"]*"|<style.*?</style>', "", drawing.svg_element(figure), count=3, flags=re.DOTALL
            )
        )

    def prose(text: str) -> Markup:
        return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))

    def with_symbols(text: str) -> Markup:
        parts = runs(text, document.style)
        return Markup("").join(Markup("<i>{}</i>").format(part) if italic else part for part, italic in parts)

    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"inline": inline, "prose": prose, "with_symbols": with_symbols}
    page = environment.from_string(_template("page.html")).render(
        document=document, style=Markup(_template("page.css"))
    )
    return printable(page).encode("ascii", "xmlcharrefreplace")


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
            return {"caption": block.caption, "svg": drawing.svg_element(block)}
        if isinstance(block, Bullets):
            return {"items": [asdict(item) for item in block.items]}
        return asdict(block) | ({"numeric": block.numeric} if isinstance(block, DocumentTable) else {})

    content = asdict(document) | {"blocks": [{"kind": block.kind, **plain(block)} for block in document.blocks]}
    return bytes(typst.compile(_template("page.typ").encode(), sys_inputs={"document": json.dumps(content)}))
