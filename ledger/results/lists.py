"""A family's list of ids."""

from functools import partial

import polars as pl

from ledger import formats, limits
from ledger.claims import cells, headers, sheets
from ledger.claims.cells import tidy
from ledger.claims.sheets import Sheet
from ledger.errors import InputError
from ledger.frames import lookup
from ledger.model.manuscript import Table

_SEPARATORS = (",", ";", "\t")
_ID_HEADERS = frozenset({"id", "hypothesis", "gene", "geneid", "variantid", "snp", "rsid"})
_WANTED = frozenset([*headers.KEYS_BY_ROLE["id"].split(), *headers.KEYS_BY_ROLE["name"].split(), "weight"])


def read_ids(data: bytes, name: str) -> pl.DataFrame:
    """Give `id`, and `label` and `weight` where there are any: from one id a line, or from a table with a header."""
    sheet = _one_a_line(data, name) or _first_sheet(data, name)
    if sheet is None:
        raise InputError(f"{name} lists no hypotheses. Write one id on each line.")
    ids = tidy(sheet.text(_id_column(sheet)))
    columns = {"id": ids}
    if labels := _with_role(sheet, "label"):
        columns["label"] = tidy(sheet.text(labels[0]))
    if weights := _with_role(sheet, "weight"):
        columns["weight"] = _weights(sheet, weights[0], ids)
    broken = ids.str.contains(r"[\x00-\x1f\x7f]").arg_true()
    if len(broken):
        raise InputError(f"{sheet.at(broken[0])}: an id must not hold a tab, a line break or a control character.")
    frame = pl.DataFrame(columns)
    if ids.null_count():
        frame = frame.drop_nulls("id")
    repeat = lookup.first_repeat(frame["id"])
    if repeat is not None:
        id_ = frame["id"][repeat]
        second_row = int((ids == id_).arg_true()[1])
        raise InputError(f"{sheet.at(second_row)}: the id '{id_}' is repeated. List each hypothesis once.")
    return frame


def _with_role(sheet: Sheet, role: str) -> list[int]:
    return [column for column in range(len(sheet.header)) if sheet.roles[column] == role]


def _id_column(sheet: Sheet) -> int:
    columns = _with_role(sheet, "id") or _with_role(sheet, "name")
    if not columns and not sheet.title(0):  # R's row names
        return 0
    if len(columns) != 1:
        raise InputError(f"{sheet.place} needs exactly one column of ids. Call it 'id'.")
    return columns[0]


def _weights(sheet: Sheet, column: int, ids: pl.Series) -> pl.Series:
    written = sheet.cells.to_series(column)
    parsed = cells.parse(written, "weight", cells.decimal_mark([written]))
    blank = (parsed.values[0].is_null() & ids.is_not_null()).arg_true()
    if len(blank):
        problem = parsed.problem or "the weight is missing. Give a number."
        raise InputError(f"{sheet.at(blank[0])}: {problem}")
    return parsed.values[0]


def _first_sheet(data: bytes, name: str) -> Sheet | None:
    for table in formats.read(data, name, partial(sheets.rate_header, wanted=_WANTED)).tables:
        for sheet in sheets.sheets_of(table, name, _WANTED):
            return sheet
    return None


def _one_a_line(data: bytes, name: str) -> Sheet | None:
    """Give None if the file is a table with a header."""
    if name.lower().endswith((".xlsx", ".parquet", ".json")):
        return None
    content = formats.utf8(formats.unpacked(data, name)[0])
    if b"\n" not in content:  # as old Macs end their lines
        content = content.replace(b"\r", b"\n")
    first_lines = content[: 2**16].decode(errors="ignore").split("\n")[:20]
    if any(map(_is_a_header, first_lines)):
        return None
    if b"\0" in content or any("\t" in line.strip() for line in first_lines):
        raise InputError(f"{name} is neither one id a line nor a table with a header. Call the column of ids 'id'.")
    lines = tidy(pl.read_lines(content)["line"]) if content else pl.Series(dtype=pl.String)
    limits.HYPOTHESES.check(len(lines), name)
    if b'"' in content or b"#" in content:
        unquoted = lines.str.replace(r'^"(.*)"$', "$1")
        lines = unquoted.str.replace(r"^#(\s.*)?$", "").replace("", None)
    filled = lines.head(20).is_not_null().arg_true()
    if len(filled) and headers.key(lines[filled[0]]) in _ID_HEADERS:
        lines = lines.scatter(filled[0], None)
    return sheets.sheets_of(Table([["id"]], lines.to_frame(), unit="line"), name)[0]


def _is_a_header(line: str) -> bool:
    for separator in _SEPARATORS:
        if separator in line and not _WANTED.isdisjoint(map(headers.key, line.split(separator))):
            return True
    return False
