"""What a worksheet stores, with nothing interpreted yet.

A sheet may have millions of cells, and to make an object of each takes too long. So polars cuts the cells out of the
XML, all at once. It takes only regular XML, so lxml first checks every sheet, and rewrites one that strays from that.
All but the cells is small, and lxml reads it.
"""

import polars as pl
from lxml import etree
from msgspec import Struct

from ledger.formats import xml
from ledger.formats.office.package import MOST_DIGITS, TRUE_SPELLINGS, Package, whole_number
from ledger.formats.xml import XmlNode
from ledger.patterns import pattern

INLINE = "<inline>"
"""The kind of a cell that holds its own string. Its value is the XML of that string."""

# Regular XML is in UTF-8, and has only these. So each "<" opens a tag, and the next ">" closes it.
_DECLARATION = r'<\?xml version="1\.0"(?: encoding="(?i:utf-8)")?(?: standalone="(?:yes|no)")? ?\?>'
_NAME = r"[A-Za-z_][-A-Za-z0-9_.:]*"
_ENTITY = r"&(?:amp|lt|gt|quot|apos|#9|#10|#13);"
_ATTRIBUTE = rf' {_NAME}="(?:[^"<>&]|{_ENTITY})*"'
_TAG = rf"<{_NAME}(?:{_ATTRIBUTE})* ?/?>|</{_NAME}>"
_REGULAR_XML = rf"^\x{{FEFF}}?(?:{_DECLARATION})?(?:[^<&]|{_ENTITY}|{_TAG})*$"

_ROWS_START = pattern(r"<(?P<name>(?:[^ <>/:]+:)?sheetData)(?: [^>]*)?(?<!/)>")
_PREFIX = r"<(/?)[^ <>/:]+:"  # in <x:row>
_BARE_TAG = r"<(row|c)([/>])"  # <c>, with no attributes
_VALUE = rf"<v(?:{_ATTRIBUTE})* ?>([^<]*)"  # <v>0.03</v>, and not what follows an empty <v />

_ADDRESS = pattern(r"\$?([A-Z]{1,3})\$?(\d{1,7})")  # B7, or $B$7
_NO_SIZE = ("0", "0.0")
_MOST_COLUMNS = 16_384  # in Excel, up to XFD


class MergedRange(Struct, frozen=True):
    row: int
    column: int
    height: int
    width: int


class StoredSheet(Struct, frozen=True):
    """Its rows and columns are counted from 0."""

    cells: pl.DataFrame
    """The cells that are not empty, in the file's order.

    Each has a `row`, a `column`, an `address` or null, a `kind`, a `format_id`, a `value` and `has_formula`.
    """
    merged_ranges: list[MergedRange]
    hidden_rows: list[int]
    hidden_columns: list[int]


def read(package: Package, path: str) -> StoredSheet:
    before, rows_markup, after = _around_rows(_regular_xml(package, path))
    settings = xml.parse(f"{before}{after}".encode(), package.name)
    rows = _rows(rows_markup)
    return StoredSheet(
        _cells(rows),
        _merged_ranges(settings),
        rows.filter("is_hidden")["row"].to_list(),
        _hidden_columns(settings),
    )


def _regular_xml(package: Package, path: str) -> str:
    content = package.unpack(path)
    markup = content.decode(errors="replace")
    if not pl.Series([markup]).str.contains(_REGULAR_XML).item():
        return etree.tostring(package.parse(content, path), encoding="unicode")
    xml.check(content, package.name)
    return markup


def _around_rows(markup: str) -> tuple[str, str, str]:
    """Cut a sheet's XML into what stands before its rows, the rows, and what stands after them."""
    opening = _ROWS_START.search(markup)
    if opening is None:
        return markup, "", ""
    start = opening.end()
    stop = markup.rindex(f"</{opening['name']}>")
    return markup[:start], markup[start:stop], markup[stop:]


def _with_uniform_tags(markup: pl.Series) -> pl.Series:
    """Make each row start with "<row ", and each cell with "<c ". They nearly always do."""
    if not markup.str.contains(f"{_PREFIX}|{_BARE_TAG}").item():
        return markup
    return markup.str.replace_all(_PREFIX, "<$1").str.replace_all(_BARE_TAG, "<$1 $2")


def _rows(markup: str) -> pl.DataFrame:
    number = _attribute("r").str.extract(rf"^([0-9]{{1,{MOST_DIGITS}}})$").cast(pl.Int64)
    stated_row = (number - 1).clip(lower_bound=0)
    is_hidden = _attribute("hidden").is_in(TRUE_SPELLINGS) | _attribute("ht").is_in(_NO_SIZE)
    sheet = _with_uniform_tags(pl.Series("content", [markup])).to_frame()
    rows = _elements(sheet, "row")
    return rows.select("content", row=_counted_on(stated_row), is_hidden=is_hidden)


def _cells(rows: pl.DataFrame) -> pl.DataFrame:
    content = pl.col("content")
    cells = _elements(rows.with_row_index("parent"), "c")
    cells = cells.with_columns(inline_string=content.str.extract(r"(?s)<is[ >].*</is>", 0))
    is_inline = pl.col("inline_string").is_not_null()
    cells = cells.select(
        "row",
        "parent",
        address=_attribute("r"),
        kind=pl.when(is_inline).then(pl.lit(INLINE)).otherwise(_attribute("t")).fill_null("n"),
        format_id=_attribute("s").fill_null("0"),
        value=pl.coalesce("inline_string", content.str.extract(_VALUE), pl.lit("")),
        has_formula=content.str.contains("<f[ />]"),
    )
    return _with_columns_counted(cells).filter(pl.col("has_formula") | (pl.col("value") != ""))


def _with_columns_counted(cells: pl.DataFrame) -> pl.DataFrame:
    """Give each cell the column in its address or, if it has none, the next in its row."""
    letters = cells["address"].str.strip_chars("$0123456789")
    indices = {}
    for spelling in letters.drop_nulls().unique():
        if _ADDRESS.fullmatch(f"{spelling}1"):
            indices[spelling] = _column_index(spelling)
    stated_column = letters.replace_strict(indices, default=None, return_dtype=pl.Int64)
    starts_a_row = pl.col("parent").ne_missing(pl.col("parent").shift())
    known_column = pl.coalesce(stated_column, pl.when(starts_a_row).then(0))
    return cells.with_columns(column=_counted_on(known_column)).drop("parent")


def _elements(parents: pl.DataFrame, name: str) -> pl.DataFrame:
    """Replace each parent by its children of this name, with the `attributes` and the `content` of each.

    A content runs on to the next such child, so it ends in closing tags.
    """
    pieces = pl.col("content").str.split(f"<{name} ").list.slice(1)
    children = parents.with_columns(pieces).explode("content").drop_nulls("content")
    halves = pl.col("content").str.splitn(">", 2).struct.rename_fields(["attributes", "content"])
    return children.with_columns(halves).unnest("content")


def _attribute(name: str) -> pl.Expr:
    return pl.col("attributes").str.extract(f'(?:^| ){name}="([^"]*)"')


def _counted_on(numbers: pl.Expr) -> pl.Expr:
    """Fill each null with the number before it plus one: null, 4, null, null gives 0, 4, 5, 6."""
    position = pl.int_range(pl.len())
    return position + (numbers - position).forward_fill().fill_null(0)


def _column_index(letters: str) -> int:
    """Count from A for 0, by Z for 25, to AA for 26 and on."""
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _merged_ranges(settings: XmlNode) -> list[MergedRange]:
    ranges = []
    for merged in xml.children(xml.child(settings, "mergeCells"), "mergeCell"):
        corners = _ADDRESS.findall(merged.get("ref", ""))
        if len(corners) != 2:
            continue
        (left, top), (right, bottom) = corners
        height = int(bottom) - int(top) + 1
        width = _column_index(right) - _column_index(left) + 1
        ranges.append(MergedRange(int(top) - 1, _column_index(left), max(height, 1), max(width, 1)))
    return ranges


def _hidden_columns(settings: XmlNode) -> list[int]:
    hidden: set[int] = set()
    for columns in xml.children(xml.child(settings, "cols"), "col")[:_MOST_COLUMNS]:
        if columns.get("hidden") in TRUE_SPELLINGS or columns.get("width") in _NO_SIZE:
            first = whole_number(columns.get("min", ""), default=1)
            last = whole_number(columns.get("max", ""), default=first)
            hidden.update(range(first - 1, min(last, _MOST_COLUMNS)))
    return sorted(hidden)
