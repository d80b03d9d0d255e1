"""CSV, TSV and space-aligned text.

Polars makes every cell, whatever the file's size. It takes only regular CSV, so a file that strays from that is first
rewritten as regular CSV, or refused with the line at fault.
"""

import csv
import io
import re
from contextlib import suppress
from functools import partial

import polars as pl

from ledger import limits
from ledger.errors import InputError
from ledger.formats import conventions
from ledger.formats.characters import squeezed
from ledger.formats.text import printouts
from ledger.formats.text.layout import ALIGNED, SAMPLE_BYTES, RateHeader, TextLayout, find_layout, first_lines
from ledger.model.manuscript import Table
from ledger.patterns import pattern

_STATA_EQUALS_SIGN = re.compile(rb'(?<![^\n,;\t])=(?=")')  # before ="text"
_ZLIB_STARTS = (b"x\x01", b"x^", b"x\x9c", b"x\xda")  # polars would try to unpack a file that starts so
_SPLIT_NUMBER = pattern(r"(^|,)[<-]?0,0*[1-9]\d*+(,|$)")  # 0,03 in a file with commas
_DECIMAL = pattern(r"[<-]?\d*+\.\d++(?:[eE]-\d++)?")  # <.001, 2.1e-5
_LONE_NUMBER = r"(^|\s)[<-]?\d*\.?\d+(\s|$)"
_SURE_NOTE = r"^(#|Signif\. codes|Notes?[.:]|\*+ ?[pP] ?[<=])"
_POSSIBLE_NOTE = r"^(#|Signif|Note|\*)"
_MANY_COLUMNS = 30
_LONG_BATCH = 1_000  # rows
_BYTES_IN_A_BLANK_CELL = 16  # in polars


def read(data: bytes, name: str, rate_header: RateHeader) -> Table:
    data = _without_quirks(data)
    layout = find_layout(first_lines(data, name), rate_header)
    _check_width(data, layout.width, name)
    indented: frozenset[int] = frozenset()
    if layout.separator in ALIGNED:
        body = _aligned_cells(data, layout, name)
    else:
        body = _separated_cells(data, layout, name)
        if _may_be_padded(body, data):
            indented = _indented_rows(body.to_series(0))
            body = _stripped(body)
    limits.TABLE_ROWS.check(len(body), name)
    titles = [line.strip(' \t,;"#') for line in layout.titles]
    return Table(
        [layout.full_header],
        _without_repeated_headers(body, layout.header),
        caption=squeezed(" ".join(titles)),
        indented=indented,
        first_row=layout.first_body_line,
        unit="line",
    )


def _without_quirks(data: bytes) -> bytes:
    """Mend the line ends of old Macs, take the table out of a printout, and read Stata's ="text" as "text"."""
    if b"\n" not in data[:SAMPLE_BYTES]:
        data = data.replace(b"\r", b"\n")
    if printouts.is_printout(data[:SAMPLE_BYTES]):
        data = printouts.coefficients(data)
    if _stands_before_a_quote(b"=", data):
        data = _STATA_EQUALS_SIGN.sub(b"", data)
    return data


def _stands_before_a_quote(sign: bytes, data: bytes) -> bool:
    """A search for one byte is many times quicker than one for two, and most long files lack one of them."""
    return sign in data and b'"' in data and sign + b'"' in data


def _check_width(data: bytes, width: int, name: str) -> None:
    """Short rows under a wide header are filled out with blanks, so a small file can ask for a huge table."""
    limits.TABLE_COLUMNS.check(width, name)
    if width > _MANY_COLUMNS:
        cell_count = width * data.count(b"\n")
        limits.check_unpacked(len(data), _BYTES_IN_A_BLANK_CELL * cell_count, limits.TABLE_BYTES, name)


def _separated_cells(data: bytes, layout: TextLayout, name: str) -> pl.DataFrame:
    has_quotes = b'"' in data
    has_space_before_a_quote = has_quotes and layout.separator != " " and _stands_before_a_quote(b" ", data)
    if not has_space_before_a_quote and not data.startswith(_ZLIB_STARTS):
        with suppress(pl.exceptions.PolarsError):
            body = _parse_regular(data, layout, skip_lines=layout.lines_above_body, has_quotes=has_quotes)
            if not has_quotes or _has_a_row_for_each_line(body, data, layout):
                return body
    return _parse_regular(_made_regular(data, layout, name), layout, skip_lines=1, has_quotes=True)


def _parse_regular(data: bytes, layout: TextLayout, *, skip_lines: int, has_quotes: bool) -> pl.DataFrame:
    blank_in_quotes = [""] if has_quotes else None  # not to look for it is quicker
    rows = pl.scan_csv(
        data,
        has_header=False,
        separator=layout.separator,
        skip_lines=skip_lines,
        schema={str(column): pl.String() for column in range(layout.width)},
        null_values=blank_in_quotes,
        missing_columns="insert",
        raise_if_empty=False,
    )
    return rows.map_batches(partial(_sharing_repeats, {}), streamable=True).collect(engine="streaming")


def _sharing_repeats(runs: dict[str, pl.Series], batch: pl.DataFrame) -> pl.DataFrame:
    """Where a column only repeats one cell, as a level or a procedure does, use the memory of an earlier such batch.

    `runs` keeps those batches, by their cell. With ten million rows this saves 160 MB a column, and the time to get it.
    """
    if len(batch) < _LONG_BATCH:
        return batch
    columns = batch.get_columns()
    for index, column in enumerate(columns):
        cell = column[0]
        if cell is None or cell != column[-1] or not column.eq_missing(cell).all():
            continue
        run = runs.get(cell)  # read once, since polars may call from several threads
        if run is None or len(run) < len(column):
            runs[cell] = column
        else:
            columns[index] = run.head(len(column)).alias(column.name)
    return pl.DataFrame(columns)


def _has_a_row_for_each_line(body: pl.DataFrame, data: bytes, layout: TextLayout) -> bool:
    """Polars forgives some quotes that never close, and then takes several lines as one cell."""
    line_count = data.count(b"\n")
    if not data.endswith(b"\n"):
        line_count += 1
    last_line = data[data.rfind(b"\n", 0, -1) + 1 :]
    closes_its_quotes = last_line.count(b'"') % 2 == 0
    return len(body) == line_count - layout.lines_above_body and closes_its_quotes


def _made_regular(data: bytes, layout: TextLayout, name: str) -> bytes:
    """Rewrite the rows with regular quotes and the header's width, under one blank line and each at its own line."""
    separator = layout.separator
    width = layout.width
    first_body_line = layout.first_body_line
    source = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="\n")
    for _ in range(layout.lines_above_body):
        source.readline()
    reader = csv.reader(source, delimiter=separator, skipinitialspace=separator != " ")
    regular = io.StringIO()
    regular.write("\n")
    writer = csv.writer(regular, delimiter=separator, lineterminator="\r\n")
    line = first_body_line
    try:
        for row in reader:
            next_line = first_body_line + reader.line_num
            extra_lines = next_line - line - 1
            if extra_lines and _swallows_rows(row, separator, width):
                raise _open_quote_error(name, line)
            if extra_lines or (row and "\n" in row[-1]):
                row = list(map(squeezed, row))
            if len(row) > width:
                row = _narrowed(row, layout, name, line)
            writer.writerow(row + [""] * (width - len(row)))
            regular.write("\n" * extra_lines)
            line = next_line
    except csv.Error as error:
        last_line_read = layout.lines_above_body + reader.line_num
        if last_line_read > line:
            raise _open_quote_error(name, line) from error
        raise InputError(f"{name}, line {line}: {error}. Save it again as CSV.") from error
    return regular.getvalue().encode()


def _swallows_rows(row: list[str], separator: str, width: int) -> bool:
    """Say whether a row that takes several lines does so because a quote was left open."""
    last_cell = row[-1]
    later_lines = last_cell.partition("\n")[2]
    reaches_end_of_file = last_cell.endswith("\n")
    if separator in later_lines and (len(row) < width or reaches_end_of_file):
        return True
    first_line = separator.join(row).partition("\n")[0]
    cells_on_first_line = first_line.split(separator)
    ends_in_a_value = bool(_DECIMAL.fullmatch(cells_on_first_line[-1].strip()))
    return len(cells_on_first_line) == width and ends_in_a_value


def _narrowed(row: list[str], layout: TextLayout, name: str, line: int) -> list[str]:
    """Fit a row that is wider than the header, if it is a note or its last cells are blank. Refuse any other."""
    if row[0].startswith("#") or conventions.is_surely_note(row[0]):
        note = f"{layout.separator} ".join(cell for cell in row if cell)
        return [note]
    width = layout.width
    splits_a_number = layout.separator == "," and _SPLIT_NUMBER.search(",".join(row))
    if splits_a_number or any(cell.strip() for cell in row[width:]):
        raise _uneven_row_error(name, line, len(row), layout)
    return row[:width]


def _may_be_padded(body: pl.DataFrame, data: bytes) -> bool:
    """To look is many times quicker than to strip every cell. Unicode has too many spaces to look for each."""
    if not data.isascii():
        return True
    spaces = [space for space in (" ", "\t") if space.encode() in data]
    if not spaces:
        return False
    is_padded = pl.all() < "!"  # as only a cell that starts with a space is
    for space in spaces:
        is_padded |= pl.all().str.ends_with(space)
    return any(body.lazy().select(is_padded.any()).collect().row(0))


def _stripped(body: pl.DataFrame) -> pl.DataFrame:
    body = body.select(pl.all().str.strip_chars())
    return body.select(pl.when(pl.all() != "").then(pl.all()))


def _indented_rows(first_column: pl.Series) -> frozenset[int]:
    is_set_in = first_column.str.starts_with(" ")
    if is_set_in.all():
        return frozenset()
    rows = is_set_in.arg_true()
    has_text = first_column.gather(rows).str.strip_chars() != ""
    return frozenset(rows.filter(has_text))


def _without_repeated_headers(body: pl.DataFrame, header: list[str]) -> pl.DataFrame:
    """Blank the headers of files that were joined end to end."""
    titles = {column: title for column, title in enumerate(header) if title}
    if not titles:
        return body
    is_header = pl.repeat(True, len(body), eager=True)
    for column, title in titles.items():
        is_header &= body.to_series(column).eq_missing(title)
        if not is_header.any():
            return body
    return body.select(pl.when(~is_header).then(pl.all()))


def _aligned_cells(data: bytes, layout: TextLayout, name: str) -> pl.DataFrame:
    """A line that is no row, such as a note, goes whole into the first column."""
    width = layout.width
    all_lines = pl.read_lines(b"\n" + data)["line"].slice(1)  # the added line hides any start like zlib's
    lines = all_lines.slice(layout.lines_above_body).str.strip_chars()
    cells = lines.str.replace_all(layout.separator, "\t").str.split("\t")
    cell_counts = cells.list.len()

    # With no separators to count, a blank cell would shift its neighbours into the wrong columns.
    has_values = lines.str.contains(_LONE_NUMBER) & ~lines.str.contains(_POSSIBLE_NOTE)
    uneven_rows = ((cell_counts != width) & has_values).arg_true()
    if len(uneven_rows):
        row = uneven_rows[0]
        raise _uneven_row_error(name, layout.first_body_line + row, cell_counts[row], layout)

    is_row = (cell_counts == width) & ~lines.str.contains(_SURE_NOTE)
    columns = []
    for index in range(width):
        cell = pl.when("is_row").then(pl.col("cells").list.get(index, null_on_oob=True))
        columns.append(cell.alias(str(index)))
    columns[0] = pl.coalesce(columns[0], "line").replace("", None)
    return pl.DataFrame({"cells": cells, "is_row": is_row, "line": lines}).select(columns)


def _open_quote_error(name: str, line: int) -> InputError:
    return InputError(f"{name}, line {line}: a quote is opened and never closed. Close or remove it.")


def _uneven_row_error(name: str, line: int, cell_count: int, layout: TextLayout) -> InputError:
    if layout.separator in (" ", *ALIGNED):
        remedy = (
            "Its columns are set off by spaces, so blank cells, wrapped headers and several tables in one "
            "printout cannot be told apart. Export one table, as CSV or XLSX."
        )
    else:
        remedy = f"Put quotes around any cell that holds {layout.separator!r}, such as a decimal comma."
    header_line = layout.header_index + 1
    return InputError(
        f"{name}, line {line}: {cell_count} cells, where the header on line {header_line} has {layout.width}. {remedy}"
    )
