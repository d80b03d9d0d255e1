"""Stored tables: CSV while a person might read them, Parquet once they are long."""

import io
from collections.abc import Mapping

import polars as pl

from ledger.formats.structured import parquet_frame
from ledger.frames import numbers
from ledger.procedures.vectors import RANGES

LONG = 10_000  # rows
_TEXTS = ("id", "label", *map(numbers.text_of, numbers.EVIDENCE))
_WRITTEN = r"^(ns|[<>]?\+?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[<>]inf)$"
_NUMBERS = (*numbers.EVIDENCE, *numbers.DETAILS, *numbers.MARKERS, "weight")
_PREFIXES = (numbers.side_column(""), numbers.draw_column(""))


def encode(frame: pl.DataFrame) -> tuple[bytes, str]:
    """The file's content and its suffix."""
    buffer = io.BytesIO()
    if len(frame) <= LONG and len(frame) * frame.width <= 20 * LONG:
        frame.write_csv(buffer)
        return buffer.getvalue(), "csv"
    frame.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    return buffer.getvalue(), "parquet"


def _dtype(column: str) -> pl.DataType:
    if column not in (*_TEXTS, *_NUMBERS) and not column.startswith(_PREFIXES):
        raise ValueError(f"it has an unknown column, '{column[:60]}'")
    return pl.String() if column in _TEXTS else pl.Float64()


def decode(data: bytes, name: str, rows: int) -> pl.DataFrame:
    """Raises ValueError unless this is a table that `encode` could have written."""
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
    """Many short CSV files, with their row counts, in one read for each header. Leaves out any that it doubts."""
    groups: dict[bytes, list[tuple[str, bytes, int]]] = {}
    for name, (data, rows) in files.items():
        header, _, body = data.partition(b"\n")
        if b'"' not in data and body.count(b"\n") == rows and body.endswith(b"\n"):
            groups.setdefault(header, []).append((name, body, rows))
    tables = {}
    for header, members in groups.items():
        try:
            whole = decode(
                b"".join([header, b"\n", *(body for _, body, _ in members)]),
                ".csv",
                sum(rows for *_, rows in members),
            )
        except ValueError:
            continue
        start = 0
        for name, _, rows in members:
            tables[name] = whole.slice(start, rows)
            start += rows
    return tables


def _checked(frame: pl.DataFrame) -> pl.DataFrame:
    if any(dtype != _dtype(column) for column, dtype in frame.schema.items()):
        raise ValueError("a column has the wrong type")
    for kind in numbers.EVIDENCE:
        if numbers.text_of(kind) in frame:  # what a reader is shown is what decides
            text = pl.col(numbers.text_of(kind))
            if not frame[numbers.text_of(kind)].str.contains(_WRITTEN).all():
                raise ValueError(f"it has a {kind} that is neither a number, a bound nor ns")
            number = pl.when(text.is_null()).then(kind) if kind in frame else pl.lit(None, pl.Float64)
            frame = frame.with_columns(pl.coalesce(number, numbers.counted(text, kind)).alias(kind))
        if kind in frame and frame[kind].count():
            low, high = frame.select(low=pl.col(kind).nan_min(), high=pl.col(kind).nan_max()).row(0)
            if not RANGES[kind][0] <= low <= high <= RANGES[kind][1]:
                raise ValueError(f"it has an impossible value of {kind}")
    return frame
