"""Tables that come with their structure: XLSX, Parquet, JSON, and frames or mappings from Python."""

import io
import json
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import polars as pl

from ledger import limits
from ledger.errors import InputError
from ledger.tables import sheet, trials
from ledger.tables.sheet import Sheet

_MERGED = re.compile(rb"mergeCell\s+ref=[\"']([A-Z]+[0-9]+:[A-Z]+[0-9]+)")
VALUE = "<value>"  # the column of a plain id-to-value mapping, which is whatever evidence the plan reads


def from_frame(frame: pl.DataFrame, place: str) -> list[Sheet]:
    flat = [column for column in frame if not (column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary))]
    # Widening a 32-bit 0.05 bit by bit would leave it just above a level of 0.05.
    exact = [column if column.dtype == pl.Float64 else column.cast(pl.String) for column in flat]
    return [Sheet(place, [(column.name,) for column in flat], pl.DataFrame(exact))]


def parquet(data: bytes, name: str, wanted: Collection[str]) -> list[Sheet]:
    limits.TABLE_ROWS.check(pl.scan_parquet(data).select(pl.len()).collect().item(), name)
    return from_frame(pl.read_parquet(data).rename({"__index_level_0__": ""}, strict=False), name)


def workbook(data: bytes, name: str, wanted: Collection[str], *, visible_only: bool) -> list[Sheet]:
    import openpyxl

    _check_merges(data, name)
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    sheets = []
    for page in book.worksheets:
        place = f"{name}, sheet '{page.title}'"
        if page.sheet_state != "visible":
            continue
        limits.DOCUMENT_CELLS.check(page.max_row * page.max_column, place)
        grid = [[_cell_text(cell, visible_only) for cell in row] for row in page.iter_rows()]
        for merged in page.merged_cells.ranges:
            for row, column in merged.cells:
                grid[row - 1][column - 1] = grid[merged.min_row - 1][merged.min_col - 1]
        if visible_only:
            hidden = {
                i
                for each in page.column_dimensions.values()
                if each.hidden
                for i in range(each.min or 0, (each.max or 0) + 1)
            }
            unseen = {number for number, each in page.row_dimensions.items() if each.hidden}
            grid = [
                [] if number in unseen else [cell for column, cell in enumerate(row, 1) if column not in hidden]
                for number, row in enumerate(grid, 1)
            ]
        sheets += sheet.from_grid(grid, place, wanted, name=page.title)
    return sheets


def _check_merges(data: bytes, name: str) -> None:
    """Loading a workbook makes an object of every merged cell, so count them first."""
    from openpyxl.worksheet.cell_range import CellRange

    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = (package.read(part) for part in package.namelist() if "worksheets/" in part)
        spans = [CellRange(span.decode()).size for part in parts for span in _MERGED.findall(part)]
    limits.DOCUMENT_CELLS.check(sum(span["rows"] * span["columns"] for span in spans), name)


def _cell_text(cell: Any, as_shown: bool) -> str:
    text = "" if cell.value is None else str(cell.value).strip()
    if as_shown and text and (dressed := re.fullmatch(r'([0#.]*)(?:"([^"]+)"|((?:\\.)+))', cell.number_format)):
        literal = dressed[2] or dressed[3].replace("\\", "")  # a number format may add a star, or replace the number
        return text + "*" * ("*" in literal) if dressed[1] else literal
    return text


def load_json(data: bytes, name: str) -> Any:
    """Numbers stay as written, so that 1e-400 survives. JSON Lines gives a list."""

    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise InputError(f"{name}: the key '{repeated}' is repeated. Keep the one that you mean.")
        return found

    decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=unrepeated).decode
    text = data.decode()
    try:
        if name.lower().endswith((".jsonl", ".ndjson")):
            return [decode(line) for line in text.split("\n") if line.strip()]
        return decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: this is not valid JSON: {error.msg}. Export it again."
        ) from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to be a table. Give a list of rows.") from error


def json_file(data: bytes, name: str, wanted: Collection[str]) -> list[Sheet]:
    content = load_json(data, name)
    if isinstance(content, dict) and "protocolSection" in content:
        return from_object(trials.posted_results(content, name), name, wanted)
    return from_object(content, name, wanted)


def from_object(content: Any, place: str, wanted: Collection[str]) -> list[Sheet]:
    """A frame; rows as mappings; a mapping of columns; or a mapping from each id to its value or its row."""
    if isinstance(content, pl.DataFrame | pl.LazyFrame):
        return from_frame(content.lazy().collect(), place)
    if hasattr(content, "reset_index"):  # pandas, which need not be installed
        content = _pandas_columns(content)
    if isinstance(content, Mapping):
        content = _unwrapped(content, wanted)
    if isinstance(content, list) and content and all(isinstance(row, Mapping) for row in content):
        keys = dict.fromkeys(key for row in content for key in row)
        content = {key: [row.get(key) for row in content] for key in keys}
    if not isinstance(content, Mapping) or len({len(column) for column in content.values()}) != 1:
        raise InputError(
            f'{place} is not a table. Give rows like [{{"id": "a", "p": 0.03}}], columns of one length, '
            'or {"a": 0.03}.'
        )
    return from_frame(pl.DataFrame([_column(str(key), column) for key, column in content.items()]), place)


def _is_column(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | Mapping)


def _unwrapped(content: Mapping[Any, Any], wanted: Collection[str]) -> Any:
    values = list(content.values())
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], Mapping)]
    if len(lists) == 1:
        return lists[0]
    if {"columns", "data"} <= content.keys() and all(isinstance(content[key], list) for key in ("columns", "data")):
        rows = [
            dict(zip(map(str, content["columns"]), row, strict=False)) for row in content["data"] if _is_column(row)
        ]
        return [{"": name, **row} for name, row in zip(content.get("index") or range(len(rows)), rows, strict=False)]
    if all(map(_is_column, values)):
        return content
    if all(isinstance(value, Mapping) for value in values):
        if sheet.score(["", *map(str, values[0])], wanted) < sheet.score(["", *map(str, content)], wanted):
            return [{"": key, **{name: column.get(key) for name, column in content.items()}} for key in values[0]]
        return [{"": key, **row} for key, row in content.items()]
    if sheet.score(list(map(str, content)), wanted) > 3:
        return [content]
    return {"id": list(content), VALUE: values}


def _pandas_columns(content: Any) -> dict[str, Any]:
    if content.ndim == 1:
        return {"id": content.index.to_numpy(), VALUE: content.to_numpy()}
    if content.columns.has_duplicates:
        raise InputError("The frame has two columns of one name. Rename or drop one.")
    index = content.index
    levels = [] if index.names == [None] and index.dtype.kind == "i" else range(index.nlevels)
    columns = {index.names[level] or " " * level: index.get_level_values(level) for level in levels} | dict(
        content.items()
    )
    return {
        name: column.to_numpy(dtype=object, na_value=None)
        if column.hasnans and column.dtype != "float64"
        else column.to_numpy()
        for name, column in columns.items()
    }


def _column(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series) or (isinstance(values, np.ndarray) and values.dtype.kind in "fiuU"):
        return pl.Series(name, values)
    return pl.Series(name, [None if value is None else str(value) for value in values], dtype=pl.String)
