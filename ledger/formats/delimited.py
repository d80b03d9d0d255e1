"""CSV, TSV and space-aligned text.

Polars makes every cell, whatever the file's size. It takes only regular CSV, so a file that strays from that is first
rewritten as regular CSV, or refused with the line at fault.
"""

import csv
import io
import re
from contextlib import suppress

import polars as pl

from ledger import limits
from ledger.errors import InputError
from ledger.formats import conventions, printouts, text_layout
from ledger.formats.characters import squeezed
from ledger.formats.text_layout import ALIGNED, SAMPLE_BYTES, RateHeader, TextLayout
from ledger.model.manuscript import Table
from ledger.patterns import pattern

_SPLIT_NUMBER = pattern(r"(^|,)[<-]?0,0*[1-9]\d*+(,|$)")  # 0,03 in a file with commas
_STATA_CELL = re.compile(rb'(?<![^\n,;\t])=(?=")')  # the sign before ="text"
_VALUE = pattern(r"[<-]?\d*+\.\d++(?:[eE]-\d++)?")
_LONE_NUMBER = r"(^|\s)[<-]?\d*\.?\d+(\s|$)"
_ALIGNED_NOTE = r"^(#|Signif\. codes|Notes?[.:]|\*+ ?[pP] ?[<=])"
_MAY_BE_A_NOTE = r"^(#|Signif|Note|\*)"
_WIDE = 30  # columns
_LOOKS_PACKED = (b"x\x01", b"x^", b"x\x9c", b"x\xda")  # polars would take these for the start of zlib


def read(data: bytes, name: str, rate_header: RateHeader) -> Table:
    if b"\n" not in data[:SAMPLE_BYTES]:
        data = data.replace(b"\r", b"\n")
    if printouts.is_printout(data[:SAMPLE_BYTES]):
        data = printouts.coefficients(data)
    has_quotes = b'"' in data
    if has_quotes and _is_before_a_quote(b"=", data):
        data = _STATA_CELL.sub(b"", data)
    shape = text_layout.find(text_layout.first_lines(data, name), rate_header)
    limits.TABLE_COLUMNS.check(shape.width, name)
    if shape.width > _WIDE:  # short rows under a wide header are filled out with blanks
        limits.check_unpacked(len(data), 16 * shape.width * data.count(b"\n"), limits.TABLE_BYTES, name)
    header = [""] * shape.lacks_first_header + shape.header
    indented: frozenset[int] = frozenset()
    if shape.separator in ALIGNED:
        body = _aligned_cells(data, shape, name)
    else:
        body = _separated_cells(data, shape, name, has_quotes=has_quotes)
        if _is_padded(body, data):
            indented = _indented(body.to_series())
            body = body.select(pl.all().str.strip_chars())
            body = body.select(pl.when(pl.all() != "").then(pl.all()))
    limits.TABLE_ROWS.check(len(body), name)
    caption = squeezed(" ".join(line.strip(' \t,;"#') for line in shape.titles))
    body = _without_repeated_headers(body, shape.header)
    return Table([header], body, caption=caption, indented=indented, first_row=shape.line + 2, unit="line")


def _is_before_a_quote(sign: bytes, data: bytes) -> bool:
    """A search for one byte is many times quicker than one for two, and most long files lack the sign."""
    return sign in data and sign + b'"' in data


def _separated_cells(data: bytes, shape: TextLayout, name: str, *, has_quotes: bool) -> pl.DataFrame:
    has_space_before_a_quote = has_quotes and shape.separator != " " and _is_before_a_quote(b" ", data)
    if not has_space_before_a_quote and not data.startswith(_LOOKS_PACKED):
        with suppress(pl.exceptions.PolarsError):
            body = _parse(data, shape, shape.line + 1, has_quotes=has_quotes)
            if not has_quotes or _has_a_row_for_each_line(data, shape, len(body)):
                return body
    return _parse(_made_regular(data, shape, name), shape, 1, has_quotes=True)


def _has_a_row_for_each_line(data: bytes, shape: TextLayout, rows: int) -> bool:
    """Polars forgives some quotes that never close, and then takes several lines as one cell."""
    lines = data.count(b"\n") + (not data.endswith(b"\n"))
    last_line = data[data.rfind(b"\n", 0, -1) + 1 :]
    return rows == lines - shape.line - 1 and last_line.count(b'"') % 2 == 0


def _parse(data: bytes, shape: TextLayout, lines_above: int, *, has_quotes: bool) -> pl.DataFrame:
    return pl.read_csv(
        data,
        has_header=False,
        separator=shape.separator,
        skip_lines=lines_above,
        schema=dict.fromkeys(map(str, range(shape.width)), pl.String()),
        null_values=[""] if has_quotes else None,  # an empty cell in quotes; to look for none is quicker
        missing_columns="insert",
        raise_if_empty=False,
    )


def _made_regular(data: bytes, shape: TextLayout, name: str) -> bytes:
    """Rewrite the rows with regular quotes and the header's width, under one blank line and each at its own line."""
    source = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="\n")
    for _ in range(shape.line + 1):
        source.readline()
    reader = csv.reader(source, delimiter=shape.separator, skipinitialspace=shape.separator != " ")
    regular = io.StringIO()
    regular.write("\n")
    writer = csv.writer(regular, delimiter=shape.separator, lineterminator="\r\n")
    width = shape.width
    line = shape.line + 2
    try:
        for row in reader:
            next_line = shape.line + 2 + reader.line_num
            if next_line > line + 1 and _swallows_rows(row, shape.separator, width):
                raise _open_quote(name, line)
            if next_line > line + 1 or (row and "\n" in row[-1]):
                row = list(map(squeezed, row))
            if len(row) > width:
                row = _narrowed(row, shape, name, line)
            writer.writerow(row + [""] * (width - len(row)))
            regular.write("\n" * (next_line - line - 1))
            line = next_line
    except csv.Error as error:
        if shape.line + 1 + reader.line_num > line:
            raise _open_quote(name, line) from error
        raise InputError(f"{name}, line {line}: {error}. Save it again as CSV.") from error
    return regular.getvalue().encode()


def _swallows_rows(row: list[str], separator: str, width: int) -> bool:
    """Say whether a row that takes several lines does so because a quote was left open."""
    reaches_the_end = row[-1].endswith("\n")
    if separator in row[-1].partition("\n")[2] and (len(row) < width or reaches_the_end):
        return True
    first_line = separator.join(row).partition("\n")[0].split(separator)
    return len(first_line) == width and bool(_VALUE.fullmatch(first_line[-1].strip()))


def _narrowed(row: list[str], shape: TextLayout, name: str, line: int) -> list[str]:
    if row[0].startswith("#") or conventions.is_surely_note(row[0]):
        return [f"{shape.separator} ".join(filter(None, row))]
    splits_a_number = shape.separator == "," and _SPLIT_NUMBER.search(",".join(row))
    if splits_a_number or any(cell.strip() for cell in row[shape.width :]):
        raise _uneven(name, line, len(row), shape)
    return row[: shape.width]


def _is_padded(body: pl.DataFrame, data: bytes) -> bool:
    """To look is many times quicker than to strip every cell. Unicode has too many spaces to look for each."""
    if not data.isascii():
        return True
    cells = pl.all().str
    for space in (" ", "\t"):
        is_padded = cells.starts_with(space) | cells.ends_with(space)
        if space.encode() in data and any(body.lazy().select(is_padded.any()).collect().row(0)):
            return True
    return False


def _indented(first_column: pl.Series) -> frozenset[int]:
    is_set_in = first_column.str.starts_with(" ")
    if is_set_in.all():
        return frozenset()
    rows = is_set_in.arg_true()
    return frozenset(rows.filter(first_column.gather(rows).str.strip_chars() != ""))


def _without_repeated_headers(body: pl.DataFrame, header: list[str]) -> pl.DataFrame:
    """Blank the headers of files that were joined end to end."""
    named = [(index, cell) for index, cell in enumerate(header) if cell]
    if not named:
        return body
    is_header = pl.repeat(True, len(body), eager=True)
    for index, cell in named:
        is_header &= body.to_series(index).eq_missing(cell)
        if not is_header.any():
            return body
    return body.select(pl.when(~is_header).then(pl.all()))


def _aligned_cells(data: bytes, shape: TextLayout, name: str) -> pl.DataFrame:
    width = shape.width
    lines = pl.read_lines(b"\n" + data)["line"].slice(shape.line + 2).str.strip_chars()
    cells = lines.str.replace_all(shape.separator, "\t").str.split("\t")
    counts = cells.list.len()
    # With no separators to count, a blank cell would shift its neighbours into the wrong columns.
    has_values = lines.str.contains(_LONE_NUMBER) & ~lines.str.contains(_MAY_BE_A_NOTE)
    uneven = ((counts != width) & has_values).arg_true()
    if len(uneven):
        raise _uneven(name, shape.line + 2 + uneven[0], counts[uneven[0]], shape)
    is_row = (counts == width) & ~lines.str.contains(_ALIGNED_NOTE)
    columns = []
    for index in range(width):
        cell = pl.when("is_row").then(pl.col("cells").list.get(index, null_on_oob=True))
        columns.append(cell.alias(str(index)))
    columns[0] = pl.coalesce(columns[0], "line").replace("", None)
    return pl.DataFrame({"cells": cells, "is_row": is_row, "line": lines}).select(columns)


def _open_quote(name: str, line: int) -> InputError:
    return InputError(f"{name}, line {line}: a quote is opened and never closed. Close or remove it.")


def _uneven(name: str, line: int, cells: int, shape: TextLayout) -> InputError:
    remedy = f"Put quotes around any cell that holds {shape.separator!r}, such as a decimal comma."
    if shape.separator in (" ", *ALIGNED):
        remedy = (
            "Its columns are set off by spaces, so blank cells, wrapped headers and several tables in one "
            "printout cannot be told apart. Export one table, as CSV or XLSX."
        )
    return InputError(
        f"{name}, line {line}: {cells} cells, where the header on line {shape.line + 1} has {shape.width}. {remedy}"
    )
