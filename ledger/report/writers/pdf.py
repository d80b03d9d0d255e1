"""A document as a PDF. Typst gets the text as data, so none of it is ever markup."""

import json
from importlib.resources import files
from typing import Any

from msgspec import to_builtins

from ledger.errors import InputError
from ledger.report.document import Block, Document, DocumentTable, Figure
from ledger.report.writers import drawing


def write(document: Document) -> bytes:
    try:
        import typst
    except ImportError as error:
        raise InputError(
            'PDF needs an extra. In a clone of study-ledger, run: pip install ".[pdf]". '
            "Or write report.html and print it."
        ) from error

    blocks = [_as_data(block) for block in document.blocks]
    content = {"title": document.title, "byline": document.byline, "blocks": blocks}
    template = (files("ledger.report.writers") / "templates/page.typ").read_bytes()
    return bytes(typst.compile(template, sys_inputs={"document": json.dumps(content)}))


def _as_data(block: Block) -> dict[str, Any]:
    if isinstance(block, Figure):
        return {"kind": block.kind, "caption": block.caption, "svg": drawing.svg_element(block)}
    data = {"kind": block.kind, **to_builtins(block)}
    if isinstance(block, DocumentTable):
        data["numeric"] = block.numeric_columns()
    return data
