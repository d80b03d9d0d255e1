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
_WANTED = frozenset([*headers.NAMES["id"].split(), *headers.NAMES["name"].split(), "weight"])


def read_ids(data: bytes, name: str) -> pl.DataFrame:
    """`id`, and `label` and `weight` where given: from one id a line, or from a table with a header."""
    sheet = _one_a_line(data, name) or _first_sheet(data, name)
    if sheet is None:
        raise InputError(f"{name} lists no hypotheses. Write one id on each line.")
    roles: dict[str | None, list[int]] = {}
    for column in range(len(sheet.header)):
        roles.setdefault(sheet.roles[column], []).append(column)
    found = roles.get("id") or roles.get("name") or ([0] if not sheet.title(0) else [])
    if len(found) != 1:
        raise InputError(f"{sheet.place} needs exactly one column of ids. Call it 'id'.")
    columns = {"id": tidy(sheet.text(found[0]))}
    if "label" in roles:
        columns["label"] = tidy(sheet.text(roles["label"][0]))
    if "weight" in roles:
        weights = sheet.cells.to_series(roles["weight"][0])
        parsed = cells.parse(weights, "weight", cells.decimal_mark([weights]))
        blank = (parsed.values[0].is_null() & columns["id"].is_not_null()).arg_true()
        if len(blank):
            raise InputError(
                f"{sheet.at(blank[0])}: {parsed.bad[1] if parsed.bad else 'the weight is missing. Give a number.'}"
            )
        columns["weight"] = parsed.values[0]
    if len(broken := columns["id"].str.contains(r"[\x00-\x1f\x7f]").arg_true()):
        raise InputError(f"{sheet.at(broken[0])}: an id must not hold a tab, a line break or a control character.")
    frame = pl.DataFrame(columns)
    frame = frame.drop_nulls("id") if frame["id"].null_count() else frame
    if (repeat := lookup.first_repeat(frame["id"])) is not None:
        row = int((columns["id"] == frame["id"][repeat]).arg_true()[1])
        raise InputError(f"{sheet.at(row)}: the id '{frame['id'][repeat]}' is repeated. List each hypothesis once.")
    return frame


def _first_sheet(data: bytes, name: str) -> Sheet | None:
    tables = formats.read(data, name, partial(sheets.rate_header, wanted=_WANTED)).tables
    return next((sheet for table in tables for sheet in sheets.sheets_of(table, name, _WANTED)), None)


def _one_a_line(data: bytes, name: str) -> Sheet | None:
    if name.lower().endswith((".xlsx", ".parquet", ".json")):
        return None
    content = formats.utf8(formats.unpacked(data, name)[0])
    content = content if b"\n" in content else content.replace(b"\r", b"\n")
    head = content[: 2**16].decode(errors="ignore").split("\n")[:20]
    fields = (field for line in head for mark in _SEPARATORS if mark in line for field in line.split(mark))
    if any(headers.key(field) in _WANTED for field in fields):
        return None
    if b"\0" in content or "\t" in "".join(line.strip() for line in head):
        raise InputError(f"{name} is neither one id a line nor a table with a header. Call the column of ids 'id'.")
    lines = tidy(pl.read_lines(content)["line"]) if content else pl.Series(dtype=pl.String)
    limits.HYPOTHESES.check(len(lines), name)
    if b'"' in content or b"#" in content:
        lines = lines.str.replace(r'^"(.*)"$', "$1").str.replace(r"^#(\s.*)?$", "").replace("", None)
    first = lines.head(20).is_not_null().arg_true()
    if len(first) and headers.key(lines[first[0]]) in _ID_HEADERS:
        lines = lines.scatter(first[0], None)
    return sheets.sheets_of(Table([["id"]], lines.to_frame(), unit="line"), name)[0]
