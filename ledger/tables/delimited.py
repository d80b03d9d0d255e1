"""CSV, TSV and space-aligned text: find the header and the separator, then let polars read the rest."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from ledger import limits
from ledger.errors import InputError
from ledger.tables import sheet
from ledger.tables.sheet import Sheet

_ALIGNED = (r"\s{2,}|\t", r"\s+")
_SEPARATORS = ("\t", ",", ";", "|", " ", *_ALIGNED)
_SPLIT_NUMBER = re.compile(r"(^|,)[<-]?0,0*[1-9]\d*(,|$)")
_SAMPLE = 2**20
_SHORT = 2**18  # up to here the csv module reads the file, since it forgives more and can name the line


@dataclass(frozen=True)
class _Layout:
    separator: str
    line: int
    header: list[str]
    body: list[list[str]]
    score: int
    above: list[str]

    @property
    def unnamed_first(self) -> bool:
        """R leaves out the header cell over its row names."""
        return all(len(row) == len(self.header) + 1 for row in self.body) and any(row[-1] for row in self.body)

    @property
    def width(self) -> int:
        return len(self.header) + self.unnamed_first

    @property
    def even(self) -> float:
        return [len(row) for row in self.body].count(self.width) / max(len(self.body), 1)

    @property
    def schema(self) -> dict[str, pl.DataType]:
        return {str(index): pl.String() for index in range(self.width)}

    def sheets(self, name: str, cells: pl.DataFrame) -> list[Sheet]:
        limits.TABLE_ROWS.check(len(cells), name)
        header: list[tuple[str, ...]] = [(cell,) for cell in [""] * self.unnamed_first + self.header]
        caption = " ".join(line.strip(' \t,;"#') for line in self.above)
        return [Sheet(name, header, cells, self.line + 2, "line", caption=caption)]


def _fields(line: str, separator: str) -> list[str]:
    if separator in _ALIGNED:
        return re.split(separator, line.strip())
    try:
        return [
            cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=separator != " "))
        ]
    except csv.Error:
        return [line]


def _layout(lines: list[str], wanted: Collection[str]) -> _Layout:
    """The likeliest header line under the likeliest separator."""
    filled = [index for index, line in enumerate(lines) if line.strip(" \t,;")]
    worded = [
        index for index in filled if not re.search(r"\d[.,]\d{2}.*\d[.,]\d\d\d\d|\d\.\d{4}", lines[index])
    ] or filled
    layouts = []
    for separator in _SEPARATORS:
        if separator not in _ALIGNED and separator != "," and not any(separator in line for line in lines):
            continue
        scores = {index: sheet.score(_fields(lines[index], separator), wanted) for index in worded}
        top = max(worded, key=lambda index: (scores[index], not lines[index].startswith("# ")))
        top = top if scores[top] else filled[0]
        if separator == " " and (lines[top].startswith(" ") or "  " in lines[top]):
            continue  # aligned with spaces: counting single ones would shift the columns
        body = [_fields(lines[index], separator) for index in filled if index > top][:50]
        layouts.append(_Layout(separator, top, _fields(lines[top], separator), body, scores.get(top, 0), lines[:top]))
    true_separators = [
        each for each in layouts if each.separator in "\t,;|" and each.score > 2 and len(each.header) > 1
    ]
    return max(
        true_separators or layouts,
        key=lambda each: (each.score > 1, len(each.header) > 1, each.even, each.score),
    )


def read(data: bytes, name: str, wanted: Collection[str]) -> list[Sheet]:
    if b"\n" not in data[:_SAMPLE]:
        data = data.replace(b"\r", b"\n")
    layout = _layout(_first_lines(data, name), wanted)
    limits.TABLE_COLUMNS.check(layout.width, name)
    if layout.separator in _ALIGNED:
        return layout.sheets(name, _aligned(data, layout, name))
    cells = _quickly(data, layout) if len(data) > _SHORT else None
    return layout.sheets(name, _carefully(data, layout, name) if cells is None else cells)


def _first_lines(data: bytes, name: str) -> list[str]:
    if b"\0" in data[:_SAMPLE]:
        raise InputError(f"{name} is not a text table. Save it as CSV, XLSX, Parquet or JSON.")
    raw = data[:_SAMPLE].split(b"\n", sheet.LOOKAHEAD)[: sheet.LOOKAHEAD]
    lines = [line.decode(errors="ignore").rstrip("\r") for line in raw]
    if not any(line.strip(" \t,;") for line in lines):
        raise InputError(f"{name} is empty. It needs a header such as 'id,p' and a row for each test.")
    return lines


def _quickly(data: bytes, layout: _Layout) -> pl.DataFrame | None:
    try:
        return pl.read_csv(
            data,
            has_header=False,
            separator=layout.separator,
            skip_lines=layout.line + 1,
            schema=layout.schema,
            missing_columns="insert",
        )
    except pl.exceptions.PolarsError:
        return None


def _carefully(data: bytes, layout: _Layout, name: str) -> pl.DataFrame:
    width = layout.width
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="\n")
    for _ in range(layout.line + 1):
        text.readline()
    reader = csv.reader(text, delimiter=layout.separator, skipinitialspace=layout.separator != " ")
    columns: list[list[str | None]] = [[] for _ in range(width)]
    try:
        for row in reader:
            line = layout.line + 1 + reader.line_num
            if [cell.strip() for cell in row] == layout.header:  # files that were joined end to end
                row = []
            split = layout.separator == "," and len(row) > width and _SPLIT_NUMBER.search(",".join(row))
            if (split or any(cell.strip() for cell in row[width:])) and not row[0].startswith("#"):
                raise _uneven(name, line, len(row), layout)
            if (
                row
                and "\n" in row[-1]
                and layout.separator in row[-1].partition("\n")[2]
                and len(row) < width + row[-1].endswith("\n")
            ):
                raise InputError(f"{name}, before line {line}: a quote is opened and never closed. Close or remove it.")
            for column, cell in zip(columns, [*row, *[""] * width], strict=False):
                column.append(cell or None)
    except csv.Error as error:
        raise InputError(f"{name}, line {layout.line + 1 + reader.line_num}: {error}. Save it again as CSV.") from error
    return pl.DataFrame(dict(zip(layout.schema, columns, strict=True)), schema=layout.schema)


def _aligned(data: bytes, layout: _Layout, name: str) -> pl.DataFrame:
    width = layout.width
    lines = pl.read_lines(data)["line"].slice(layout.line + 1).str.strip_chars()
    fields = lines.str.replace_all(layout.separator, "\t").str.split("\t")
    counts = fields.list.len()
    # With no separators to count, a blank cell would shift its neighbours into the wrong columns.
    valued = lines.str.contains(r"(^|\s)[<-]?\d*\.?\d+(\s|$)") & ~lines.str.contains(r"^(#|Signif|Note|\*)")
    if len(uneven := ((counts != width) & valued).arg_true()):
        raise _uneven(name, layout.line + 2 + uneven[0], counts[uneven[0]], layout)
    cell = [pl.when(counts == width).then(pl.first().list.get(i, null_on_oob=True)).alias(str(i)) for i in range(width)]
    return fields.to_frame().select(cell)


def _uneven(name: str, line: int, found: int, layout: _Layout) -> InputError:
    remedy = (
        "Its columns are set off by spaces, so blank cells, wrapped headers and several tables in one "
        "printout cannot be told apart. Export one table, as CSV or XLSX."
        if layout.separator in (" ", *_ALIGNED)
        else f"Put quotes around any cell that holds {layout.separator!r}, such as a decimal comma."
    )
    return InputError(
        f"{name}, line {line}: {found} cells, where the header on line {layout.line + 1} has {layout.width}. {remedy}"
    )
