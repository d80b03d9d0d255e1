"""Stored tables: CSV while a person might read them, Parquet once they are long."""

import io
from collections.abc import Mapping

import polars as pl

from ledger.formats.structured import parquet_frame
from ledger.frames import numbers
from ledger.procedures.vectors import RANGES

LONG = 10_000  # rows
_MOST_CELLS = 200_000  # of a CSV file
_TEXTS = ("id", "label", *map(numbers.text_of, numbers.EVIDENCE))
_WRITTEN = r"^(ns|[<>]?\+?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[<>]inf)$"
_NUMBERS = (*numbers.EVIDENCE, *numbers.DETAILS, *numbers.MARKERS, "weight")
_PREFIXES = (numbers.side_column(""), numbers.draw_column(""))


def encode(frame: pl.DataFrame) -> tuple[bytes, str]:
    """Give the file's content and its suffix."""
    buffer = io.BytesIO()
    if len(frame) <= LONG and len(frame) * frame.width <= _MOST_CELLS:
        frame.write_csv(buffer)
        return buffer.getvalue(), "csv"
    frame.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    return buffer.getvalue(), "parquet"


def _dtype(column: str) -> pl.DataType:
    if column not in (*_TEXTS, *_NUMBERS) and not column.startswith(_PREFIXES):
        raise ValueError(f"it has an unknown column, '{column[:60]}'")
    return pl.String() if column in _TEXTS else pl.Float64()


def decode(data: bytes, name: str, rows: int) -> pl.DataFrame:
    """Raise ValueError unless this is a table that `encode` could have written."""
    try:
        if name.endswith(".csv"):
            columns = pl.read_csv(data, n_rows=0, infer_schema=False).columns
            frame = pl.read_csv(data, schema={column: _dtype(column) for column in columns})
        else:
            frame = parquet_frame(data, name)
        if len(frame) != rows:
            raise ValueError(f"it has {len(frame):,} rows, and its record says {rows:,}")
        return _checked(frame)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise ValueError(str(error).partition("\n")[0][:200]) from error


def decode_together(files: Mapping[str, tuple[bytes, int]]) -> dict[str, pl.DataFrame]:
    """Decode many CSV files, each given with its count of rows, by calling `decode` once for each header.

    A file that cannot safely be joined to others, or whose batch fails, is left out, for the caller to decode alone.
    `benchmarks/shortcuts.py` shows what this saves.
    """
    batches: dict[bytes, dict[str, bytes]] = {}
    for name, (data, rows) in files.items():
        header, _, body = data.partition(b"\n")
        has_a_line_for_each_row = b'"' not in data and body.count(b"\n") == rows and body.endswith(b"\n")
        if has_a_line_for_each_row:
            batches.setdefault(header, {})[name] = body
    tables = {}
    for header, bodies in batches.items():
        joined = b"".join(bodies.values())
        try:
            batch = decode(header + b"\n" + joined, ".csv", joined.count(b"\n"))
        except ValueError:
            continue
        start = 0
        for name in bodies:
            _, rows = files[name]
            tables[name] = batch.slice(start, rows)
            start += rows
    return tables


def _checked(frame: pl.DataFrame) -> pl.DataFrame:
    if any(dtype != _dtype(column) for column, dtype in frame.schema.items()):
        raise ValueError("a column has the wrong type")
    for kind in numbers.EVIDENCE:
        if numbers.text_of(kind) in frame:
            frame = _with_values_from_text(frame, kind)
        if kind in frame and frame[kind].count():
            lowest, highest = frame.select(low=pl.col(kind).nan_min(), high=pl.col(kind).nan_max()).row(0)
            floor, ceiling = RANGES[kind]
            if not floor <= lowest <= highest <= ceiling:
                raise ValueError(f"it has an impossible value of {kind}")
    return frame


def _with_values_from_text(frame: pl.DataFrame, kind: str) -> pl.DataFrame:
    """Where a value has a text, a reader is shown that, so that is what must decide."""
    if not frame[numbers.text_of(kind)].str.contains(_WRITTEN).all():
        raise ValueError(f"it has a {kind} that is neither a number, a bound nor ns")
    text = pl.col(numbers.text_of(kind))
    stored = pl.col(kind) if kind in frame else pl.lit(None, pl.Float64)
    value = pl.when(text.is_null()).then(stored).otherwise(numbers.counted(text, kind))
    return frame.with_columns(value.alias(kind))
