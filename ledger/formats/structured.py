"""Tables that come with their structure: Parquet, JSON, and frames or mappings from Python."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from ledger import limits
from ledger.errors import InputError
from ledger.formats.text.layout import RateHeader
from ledger.model.manuscript import Table

VALUE = "<value>"
"""The header over the values of a plain mapping from ids, which are whatever evidence the plan reads."""

_PANDAS_ROW_NAMES = "__index_level_0__"  # the column in which pandas stores an index that has no name
_BYTES_IN_A_TEXT_CELL = 16  # in polars, besides the characters of a long text
_BYTES_IN_ANOTHER_CELL = 8
_RATING_OF_A_LONE_HEADER = 3  # keys that rate above this are the header of one row, and not ids


def from_object(content: Any, place: str, rate_header: RateHeader) -> Table:
    """Take a frame; rows as mappings; a mapping of columns; or a mapping from each id to its value or its row."""
    if isinstance(content, pl.DataFrame | pl.LazyFrame):
        return _from_frame(content.lazy().collect())
    if hasattr(content, "reset_index"):  # pandas, which need not be installed
        content = _pandas_columns(content)
    if isinstance(content, Mapping):
        content = _rows_or_columns(content, rate_header)
    if _starts_with_a_row(content) and all(isinstance(row, Mapping) for row in content):
        content = _columns_of(content, place)
    if not isinstance(content, Mapping) or len(set(map(len, content.values()))) != 1:
        raise InputError(
            f'{place} is not a table. Give rows like [{{"id": "a", "p": 0.03}}], columns of one length, '
            'or {"a": 0.03}.'
        )
    limits.TABLE_COLUMNS.check(len(content), place)
    columns = [_series(str(key), values) for key, values in content.items()]
    return _from_frame(pl.DataFrame(columns))


def read_parquet(data: bytes, name: str) -> Table:
    frame = parquet_frame(data, name)
    return _from_frame(frame.rename({_PANDAS_ROW_NAMES: ""}, strict=False))


def parquet_frame(data: bytes, name: str) -> pl.DataFrame:
    """Read Parquet, unless it would unpack to far more than its size."""
    scan = pl.scan_parquet(data)
    height = scan.select(pl.len()).collect().item()
    schema = scan.collect_schema()
    limits.TABLE_ROWS.check(height, name)
    limits.TABLE_COLUMNS.check(len(schema), name)

    # A list in a cell may be of any length, and is never a result.
    flat_columns = [column for column, dtype in schema.items() if not dtype.is_nested()]
    text_columns = [column for column in flat_columns if schema[column] == pl.String]
    other_count = len(flat_columns) - len(text_columns)
    row_bytes = len(text_columns) * _BYTES_IN_A_TEXT_CELL + other_count * _BYTES_IN_ANOTHER_CELL
    limits.check_unpacked(len(data), height * row_bytes, limits.TABLE_BYTES, name)
    frame = pl.read_parquet(data, columns=flat_columns)

    # A text that many rows repeat is stored once, until anything is done with it.
    text_bytes = sum(column.str.len_bytes().cast(pl.Int64).sum() for column in frame if column.dtype == pl.String)
    limits.check_unpacked(len(data), int(text_bytes), limits.TABLE_BYTES, name)
    return frame


def load_json(data: bytes, name: str) -> Any:
    """Parse JSON with its numbers as written, so that 1e-400 survives. JSON Lines gives a list."""
    decoder = json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=partial(_mapping_without_repeats, name)
    )
    text = data.decode()
    is_json_lines = name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))
    try:
        if is_json_lines:
            return [decoder.decode(line) for line in text.split("\n") if line.strip()]
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: this is not valid JSON: {error.msg}. Export it again."
        ) from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to be a table. Give a list of rows.") from error


def _mapping_without_repeats(file_name: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"{file_name}: the key '{repeated}' is repeated. Keep the one that you mean.")
    return mapping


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


def _series(name: str, values: Any) -> pl.Series:
    is_array_of_numbers_or_text = isinstance(values, np.ndarray) and values.dtype.kind in "fiuU"
    if isinstance(values, pl.Series) or is_array_of_numbers_or_text:
        return pl.Series(name, values)
    texts = [None if value is None else str(value) for value in values]
    return pl.Series(name, texts, dtype=pl.String)


def _columns_of(rows: list[Mapping[Any, Any]], place: str) -> dict[Any, list[Any]]:
    keys = dict.fromkeys(chain.from_iterable(rows))
    limits.TABLE_COLUMNS.check(len(keys), place)
    blanks = len(keys) * len(rows) - sum(map(len, rows))  # a small file could otherwise ask for billions
    limits.DOCUMENT_CELLS.check(blanks, place)
    columns = {}
    for key in keys:
        columns[key] = [row.get(key) for row in rows]
    return columns


def _is_sequence(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | Mapping)


def _starts_with_a_row(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)


def _rows_or_columns(content: Mapping[Any, Any], rate_header: RateHeader) -> Any:
    """Give the list of rows, or the mapping of columns, that a mapping stands for."""
    values = list(content.values())
    lists_of_rows = list(filter(_starts_with_a_row, values))
    if len(lists_of_rows) == 1:  # {"version": 2, "results": [{"id": "a", "p": 0.03}]}
        return lists_of_rows[0]
    if isinstance(content.get("columns"), list) and isinstance(content.get("data"), list):
        return _rows_of_split(content)
    if all(map(_is_sequence, values)):  # {"id": ["a"], "p": [0.03]}
        return content
    if all(isinstance(value, Mapping) for value in values):
        return _rows_of_nested(content, rate_header)
    if rate_header(list(map(str, content))) > _RATING_OF_A_LONE_HEADER:  # {"id": "a", "p": 0.03}
        return [content]
    return {"id": list(content), VALUE: values}  # {"a": 0.03}


def _rows_of_split(content: Mapping[Any, Any]) -> list[dict[str, Any]]:
    """Read what pandas writes with orient="split"."""
    header = list(map(str, content["columns"]))
    data = list(filter(_is_sequence, content["data"]))
    row_names = content.get("index") or range(len(data))
    rows = []
    for row_name, values in zip(row_names, data, strict=False):
        cells = dict(zip(header, values, strict=False))
        rows.append({"": row_name, **cells})
    return rows


def _rows_of_nested(content: Mapping[Any, Any], rate_header: RateHeader) -> list[dict[Any, Any]]:
    """Read {"a": {"p": 0.03}} or {"p": {"a": 0.03}}, by which keys look more like a header."""
    inner_keys = list(next(iter(content.values())))
    inner_rating = rate_header(["", *map(str, inner_keys)])
    outer_rating = rate_header(["", *map(str, content)])
    if inner_rating >= outer_rating:
        return [{"": row_name, **cells} for row_name, cells in content.items()]
    rows = []
    for row_name in inner_keys:
        cells = {title: column.get(row_name) for title, column in content.items()}
        rows.append({"": row_name, **cells})
    return rows


def _pandas_columns(content: Any) -> dict[str, Any]:
    index = content.index
    if content.ndim == 1:
        return {"id": index.to_numpy(), VALUE: content.to_numpy()}
    if content.columns.has_duplicates:
        raise InputError("The frame has two columns of one name. Rename or drop one.")
    columns = {}
    only_counts_rows = index.names == [None] and index.dtype.kind == "i"
    if not only_counts_rows:
        for level, name in enumerate(index.names):
            distinct_blank = " " * level
            columns[name or distinct_blank] = index.get_level_values(level)
    columns.update(content.items())
    return {name: _pandas_values(column) for name, column in columns.items()}


def _pandas_values(column: Any) -> Any:
    if column.hasnans and column.dtype != "float64":
        return column.to_numpy(dtype=object, na_value=None)
    return column.to_numpy()
