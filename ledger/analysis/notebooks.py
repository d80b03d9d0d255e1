"""A Jupyter notebook is its source cells. Its outputs may hold participants' rows."""

import json
from typing import Any

from ledger.errors import InputError

_DAMAGED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def without_outputs(data: bytes, path: str) -> bytes:
    """A notebook that still runs: its sources, their tags, and the name of its kernel."""
    try:
        notebook = json.loads(data)
        kept = {
            "cells": [_bare(cell) for cell in notebook["cells"]],
            "metadata": _only(notebook.get("metadata", {}), "kernelspec"),
            **_only(notebook, "nbformat", "nbformat_minor"),
        }
    except _DAMAGED as error:
        raise InputError(
            f"{path} is not a notebook of Jupyter's format 4, so its outputs cannot be left out of the ledger. "
            "Open it in Jupyter, and save it again."
        ) from error
    return json.dumps(kept, indent=1, sort_keys=True).encode() + b"\n"


def _only(fields: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key in keys}


def _bare(cell: dict[str, Any]) -> dict[str, Any]:
    bare = _only(cell, "cell_type", "id")
    bare["source"] = "".join(cell["source"]).splitlines(keepends=True)
    bare["metadata"] = _only(cell.get("metadata", {}), "tags")
    if cell["cell_type"] == "code":
        bare |= {"outputs": [], "execution_count": None}
    return bare


def source(data: bytes) -> bytes:
    """The cells as one text, by which two notebooks are compared. A file that is no notebook is its own text."""
    try:
        cells = json.loads(data)["cells"]
        texts = [f"# %% {cell['cell_type']}\n{''.join(cell['source'])}\n" for cell in cells if "".join(cell["source"])]
    except _DAMAGED:
        return data
    return "".join(texts).encode(errors="backslashreplace")


def has_outputs(data: bytes) -> bool:
    """A file that cannot be read as a notebook is taken to have them if it names any."""
    try:
        notebook = json.loads(data)
        in_cells = any(cell.get("outputs") or cell.get("attachments") for cell in notebook["cells"])
        return in_cells or bool(notebook.get("metadata", {}).get("widgets"))
    except _DAMAGED:
        return b'"output_type"' in data
