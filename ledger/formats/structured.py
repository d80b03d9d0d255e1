"""Tables that come with their structure: Parquet, JSON, and frames or mappings from Python."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from ledger import limits
from ledger.errors import InputError
from ledger.formats.text_layout import RateHeader
from ledger.model.manuscript import Table

VALUE = "<value>"
"""The header over the values of a plain mapping from ids, which are whatever evidence the plan reads."""


def read_parquet(data: bytes, name: str) -> Table:
    return _from_frame(parquet_frame(data, name).rename({"__index_level_0__": ""}, strict=False))


def parquet_frame(data: bytes, name: str) -> pl.DataFrame:
    """Read Parquet, unless it would unpack to far more than its size."""
    scan = pl.scan_parquet(data)
    rows, schema = scan.select(pl.len()).collect().item(), scan.collect_schema()
    limits.TABLE_ROWS.check(rows, name)
    limits.TABLE_COLUMNS.check(len(schema), name)
    # A list in a cell may be of any length, and is never a result.
    flat = [column for column, dtype in schema.items() if not dtype.is_nested()]
    in_cells = rows * sum(16 if schema[column] == pl.String else 8 for column in flat)
    limits.check_unpacked(len(data), in_cells, limits.TABLE_BYTES, name)
    frame = pl.read_parquet(data, columns=flat)
    # A text that many rows repeat is stored once, until anything is done with it.
    in_texts = sum(column.str.len_bytes().cast(pl.Int64).sum() for column in frame if column.dtype == pl.String)
    limits.check_unpacked(len(data), int(in_texts), limits.TABLE_BYTES, name)
    return frame


def load_json(data: bytes, name: str) -> Any:
    """Parse JSON with its numbers as written, so that 1e-400 survives. JSON Lines gives a list."""

    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise InputError(f"{name}: the key '{repeated}' is repeated. Keep the one that you mean.")
        return mapping

    decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=unrepeated).decode
    text = data.decode()
    try:
        if name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson")):
            return [decode(line) for line in text.split("\n") if line.strip()]
        return decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: this is not valid JSON: {error.msg}. Export it again."
        ) from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to be a table. Give a list of rows.") from error


def from_object(content: Any, place: str, rate_header: RateHeader) -> Table:
    """Take a frame; rows as mappings; a mapping of columns; or a mapping from each id to its value or its row."""
    if isinstance(content, pl.DataFrame | pl.LazyFrame):
        return _from_frame(content.lazy().collect())
    if hasattr(content, "reset_index"):  # pandas, which need not be installed
        content = _pandas_columns(content)
    if isinstance(content, Mapping):
        content = _unwrapped(content, rate_header)
    if isinstance(content, list) and content and all(isinstance(row, Mapping) for row in content):
        content = _columns_of(content, place)
    if not isinstance(content, Mapping) or len({len(column) for column in content.values()}) != 1:
        raise InputError(
            f'{place} is not a table. Give rows like [{{"id": "a", "p": 0.03}}], columns of one length, '
            'or {"a": 0.03}.'
        )
    limits.TABLE_COLUMNS.check(len(content), place)
    return _from_frame(pl.DataFrame([_column(str(key), column) for key, column in content.items()]))


def _from_frame(frame: pl.DataFrame) -> Table:
    header = []
    columns: list[pl.Series] = []
    for column in frame:
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
            continue
        if column.dtype != pl.Float64:  # widening a 32-bit 0.05 bit by bit would leave it just above a level of 0.05
            column = column.cast(pl.String)
        header.append(column.name)
        columns.append(column.alias(str(len(columns))))
    return Table([header], pl.DataFrame(columns))


def _columns_of(rows: list[Mapping[Any, Any]], place: str) -> dict[Any, list[Any]]:
    keys = dict.fromkeys(key for row in rows for key in row)
    limits.TABLE_COLUMNS.check(len(keys), place)
    blanks = len(keys) * len(rows) - sum(map(len, rows))  # a small file could otherwise ask for billions
    limits.DOCUMENT_CELLS.check(blanks, place)
    return {key: [row.get(key) for row in rows] for key in keys}


def _is_column(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | Mapping)


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)


def _unwrapped(content: Mapping[Any, Any], rate_header: RateHeader) -> Any:
    """Give the rows or the columns that a mapping stands for."""
    values = list(content.values())
    lists_of_rows = list(filter(_is_rows, values))
    if len(lists_of_rows) == 1:
        return lists_of_rows[0]
    if isinstance(content.get("columns"), list) and isinstance(content.get("data"), list):
        return _split_rows(content)
    if all(map(_is_column, values)):
        return content
    if all(isinstance(value, Mapping) for value in values):
        return _nested_rows(content, rate_header)
    if rate_header(list(map(str, content))) > 3:
        return [content]
    return {"id": list(content), VALUE: values}


def _split_rows(content: Mapping[Any, Any]) -> list[dict[str, Any]]:
    """Read what pandas writes with orient="split"."""
    header = list(map(str, content["columns"]))
    rows = list(filter(_is_column, content["data"]))
    row_names = content.get("index") or range(len(rows))
    return [{"": name} | dict(zip(header, row, strict=False)) for name, row in zip(row_names, rows, strict=False)]


def _nested_rows(content: Mapping[Any, Any], rate_header: RateHeader) -> list[dict[Any, Any]]:
    """Read a mapping of mappings, whose header is either the outer keys or the inner ones."""
    inner_keys = list(next(iter(content.values())))
    if rate_header(["", *map(str, inner_keys)]) >= rate_header(["", *map(str, content)]):
        return [{"": key, **row} for key, row in content.items()]
    rows = []
    for key in inner_keys:
        cells = {name: column.get(key) for name, column in content.items()}
        rows.append({"": key, **cells})
    return rows


def _pandas_columns(content: Any) -> dict[str, Any]:
    if content.ndim == 1:
        return {"id": content.index.to_numpy(), VALUE: content.to_numpy()}
    if content.columns.has_duplicates:
        raise InputError("The frame has two columns of one name. Rename or drop one.")
    index = content.index
    columns = {}
    only_counts_rows = index.names == [None] and index.dtype.kind == "i"
    if not only_counts_rows:
        for level, name in enumerate(index.names):
            columns[name or " " * level] = index.get_level_values(level)
    columns.update(content.items())
    return {name: _pandas_values(column) for name, column in columns.items()}


def _pandas_values(column: Any) -> Any:
    if column.hasnans and column.dtype != "float64":
        return column.to_numpy(dtype=object, na_value=None)
    return column.to_numpy()


def _column(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series) or (isinstance(values, np.ndarray) and values.dtype.kind in "fiuU"):
        return pl.Series(name, values)
    return pl.Series(name, [None if value is None else str(value) for value in values], dtype=pl.String)
