"""A Jupyter notebook is its source cells. Its outputs may hold participants' rows."""

import json
from typing import Any

from ledger.errors import InputError

_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)
"""What is raised on reading a file as a notebook when it is none."""


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def without_outputs(data: bytes, path: str) -> bytes:
    """Keep only what the notebook needs to run: its sources, their tags, and the name of its kernel."""
    try:
        notebook = json.loads(data)
        bare_notebook = {
            "cells": [_bare_cell(cell) for cell in notebook["cells"]],
            "metadata": _only_keys(notebook.get("metadata", {}), "kernelspec"),
            **_only_keys(notebook, "nbformat", "nbformat_minor"),
        }
    except _MALFORMED as error:
        raise InputError(
            f"{path} is not a notebook of Jupyter's format 4, so its outputs cannot be left out of the ledger. "
            "Open it in Jupyter, and save it again."
        ) from error
    return json.dumps(bare_notebook, indent=1, sort_keys=True).encode() + b"\n"


def _bare_cell(cell: dict[str, Any]) -> dict[str, Any]:
    bare = _only_keys(cell, "cell_type", "id")
    bare["source"] = "".join(cell["source"]).splitlines(keepends=True)
    bare["metadata"] = _only_keys(cell.get("metadata", {}), "tags")
    if cell["cell_type"] == "code":
        bare |= {"outputs": [], "execution_count": None}
    return bare


def _only_keys(fields: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key in keys}


def source(data: bytes) -> bytes:
    """Join the cells into one text, by which two notebooks are compared. A file that is no notebook is its own text."""
    texts = []
    try:
        for cell in json.loads(data)["cells"]:
            if text := "".join(cell["source"]):
                texts.append(f"# %% {cell['cell_type']}\n{text}\n")
    except _MALFORMED:
        return data
    return "".join(texts).encode(errors="backslashreplace")


def has_outputs(data: bytes) -> bool:
    """A file that cannot be read as a notebook is taken to have outputs if it names any."""
    try:
        notebook = json.loads(data)
        in_cells = any(cell.get("outputs") or cell.get("attachments") for cell in notebook["cells"])
        return in_cells or bool(notebook.get("metadata", {}).get("widgets"))
    except _MALFORMED:
        return b'"output_type"' in data
