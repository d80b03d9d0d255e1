"""The text of a workbook's cells, from the values that they store and the formats that they have."""

import html
import re
from datetime import datetime

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.formats import xml
from ledger.formats.office import number_formats
from ledger.formats.office.package import TRUE_SPELLINGS, Package, is_on, setting, whole_number
from ledger.formats.office.sheet_xml import INLINE
from ledger.formats.styled import PLAIN, Line, RunStyle, StyledText
from ledger.formats.xml import XmlNode
from ledger.patterns import pattern

_NUMBER = "n"
_BOOLEAN = "b"
_SHARED_STRING = "s"
_COMPUTED_STRING = "str"

_ESCAPED_CHARACTER = pattern(r"_x(00[0-9A-Fa-f]{2})_")  # _x000D_
_SPACES_IN_AN_INDENT = 2
_SOURCE_OF_A_TEXT = ["kind", "value", "format_id"]


class _CellFormat(Struct, frozen=True):
    style: RunStyle = PLAIN
    number_format: str = number_formats.GENERAL
    indent: int = 0

    @property
    def alters_numbers(self) -> bool:
        return self.style.hidden or self.style.raised or number_formats.may_alter_numbers(self.number_format)


_NO_FORMAT = _CellFormat()


class TextReader:
    """Holds what the sheets of one workbook share: its strings, its formats and its calendar."""

    def __init__(self, package: Package, book: XmlNode, *, visible_only: bool) -> None:
        path = package.main_path()
        self._file_name = package.name
        self._visible_only = visible_only
        self._shared_strings = xml.children(package.related_part(path, "sharedStrings"), "si")
        self._shared_texts: dict[tuple[int, _CellFormat], StyledText] = {}
        self._formats = _cell_formats(package.related_part(path, "styles"))
        # A program that writes formulas cannot compute them. It stores 0, and asks the spreadsheet to.
        self._zeros_stand_in = xml.attribute(xml.child(book, "calcPr"), "fullCalcOnLoad") in TRUE_SPELLINGS
        counts_from_1904 = xml.attribute(xml.child(book, "workbookPr"), "date1904") in TRUE_SPELLINGS
        self._epoch = datetime(1904, 1, 1) if counts_from_1904 else datetime(1899, 12, 30)

    def is_uncomputed(self) -> pl.Expr:
        """Pick the cells whose formula was never computed."""
        value = pl.col("value")
        is_inline = pl.col("kind") == INLINE
        if self._zeros_stand_in:
            lacks_value = value.is_in(["", "0"])
        else:
            lacks_value = (value == "") & (pl.col("kind") != _COMPUTED_STRING)
        return pl.col("has_formula") & (lacks_value | is_inline)

    def with_texts(self, stored_cells: pl.DataFrame) -> pl.DataFrame:
        """Give the cells that have a value, each with its `content`, `is_bold` and `indent`."""
        cells = _with_shortest_numbers(stored_cells.filter(pl.col("value") != "", ~self.is_uncomputed()))
        formats = {format_id: self._formats.get(format_id, _NO_FORMAT) for format_id in cells["format_id"].unique()}
        altering_ids = [format_id for format_id in formats if formats[format_id].alters_numbers]
        bold_ids = [format_id for format_id in formats if formats[format_id].style.bold]

        # Most numbers are their own text. Every other cell is written out, once for all that are alike.
        needs_writing = (pl.col("kind") != _NUMBER) | pl.col("format_id").is_in(altering_ids)
        sources = cells.filter(needs_writing).select(_SOURCE_OF_A_TEXT).unique(maintain_order=True)
        texts = sources.hstack(self._texts(sources))
        return cells.join(texts, on=_SOURCE_OF_A_TEXT, how="left", maintain_order="left").with_columns(
            pl.col("content").fill_null(pl.col("value")),
            pl.col("is_bold").fill_null(pl.col("format_id").is_in(bold_ids)),
            pl.col("indent").fill_null(0),
        )

    def stores_a_digit(self, kind: str, value: str) -> bool:
        if kind == _SHARED_STRING:
            value = _characters(self._shared_strings[int(value)])
        elif kind == INLINE:
            value = _characters(xml.parse(value.encode(), self._file_name))
        return any(map(str.isdigit, html.unescape(value)))

    def _texts(self, sources: pl.DataFrame) -> pl.DataFrame:
        inline_markup = sources["value"].filter(sources["kind"] == INLINE).str.join("").item()
        inline_strings = iter(xml.parse(f"<strings>{inline_markup}</strings>".encode(), self._file_name))
        texts = []
        for kind, value, format_id in sources.iter_rows():
            cell_format = self._formats.get(format_id, _NO_FORMAT)
            if kind == INLINE:
                text = self._string_text(next(inline_strings), cell_format)
            elif kind == _SHARED_STRING:
                text = self._shared_text(int(value), cell_format)
            else:
                text = self._value_text(kind, value, cell_format)
            texts.append(text)
        columns = {
            "content": [text.content for text in texts],
            "is_bold": [text.is_bold or text.has_bold_number for text in texts],
            "indent": [text.indent for text in texts],
        }
        return pl.DataFrame(columns, {"content": pl.String, "is_bold": pl.Boolean, "indent": pl.Float64})

    def _shared_text(self, index: int, cell_format: _CellFormat) -> StyledText:
        key = (index, cell_format)  # many sheets may use one long string
        if key not in self._shared_texts:
            self._shared_texts[key] = self._string_text(self._shared_strings[index], cell_format)
        return self._shared_texts[key]

    def _value_text(self, kind: str, value: str, cell_format: _CellFormat) -> StyledText:
        line = Line()
        line.add(self._spelled_value(kind, value, cell_format.number_format), cell_format.style)
        return line.text()

    def _spelled_value(self, kind: str, value: str, number_format: str) -> str:
        if kind == _BOOLEAN:
            return str(value in TRUE_SPELLINGS)
        if kind != _NUMBER:  # such as the error #N/A
            return html.unescape(value)
        number = float(value)
        text = number_formats.as_date(number, number_format, self._epoch) or value
        if self._visible_only:
            return number_formats.shown_number(text, number, number_format)
        return number_formats.meant_number(text, number, number_format)

    def _string_text(self, string: XmlNode, cell_format: _CellFormat) -> StyledText:
        line = Line(indent=cell_format.indent * _SPACES_IN_AN_INDENT)
        _add_runs(string, cell_format.style, line)
        text = line.text()
        if self._visible_only and text.content:
            return replace(text, content=number_formats.shown_text(text.content, cell_format.number_format))
        return text


def _with_shortest_numbers(cells: pl.DataFrame) -> pl.DataFrame:
    """Respell 0.30399999999999999 as 0.304. A whole number stays as it is stored, since it may be a long id."""
    is_fraction = (cells["kind"] == _NUMBER) & ~cells["value"].str.contains(r"^-?[0-9]+$")
    numbers = cells["value"].filter(is_fraction).str.strip_chars().cast(pl.Float64)
    return cells.with_columns(cells["value"].scatter(is_fraction.arg_true(), _as_python_spells(numbers)))


def _as_python_spells(numbers: pl.Series) -> pl.Series:
    """Polars gives the same digits many times faster, but has its own ways with an exponent: 0.00001 for 1e-05."""
    has_exponent = ~numbers.abs().is_between(1e-4, 1e15)
    with_exponents = pl.Series([repr(number) for number in numbers.filter(has_exponent)], dtype=pl.String)
    return numbers.cast(pl.String).scatter(has_exponent.arg_true(), with_exponents)


def _add_runs(string: XmlNode, style: RunStyle, line: Line) -> None:
    """A string has characters, or runs. A run has characters too, and may have a font of its own."""
    for part in string:
        name = xml.local_name(part)
        if name == "t":
            line.add_spaced(_ESCAPED_CHARACTER.sub(_unescaped, part.text or ""), style)
        elif name == "rPr":
            style = _font_style(part)
        elif name == "r":
            _add_runs(part, style, line)


def _unescaped(character: re.Match[str]) -> str:
    return chr(int(character[1], 16))


def _characters(string: XmlNode) -> str:
    return "".join(map(str, string.itertext()))


def _font_style(font: XmlNode) -> RunStyle:
    return RunStyle(
        bold=is_on(xml.child(font, "b")),
        raised=setting(font, "vertAlign") == "superscript",
        hidden=is_on(xml.child(font, "strike")),
    )


def _cell_formats(styles: XmlNode | None) -> dict[str, _CellFormat]:
    """Give the workbook's formats by the ids that its cells use."""
    fonts = xml.children(xml.child(styles, "fonts"), "font")
    font_styles = dict(enumerate(map(_font_style, fonts)))
    codes = dict(number_formats.BUILT_IN_DATES)
    for custom in xml.children(xml.child(styles, "numFmts"), "numFmt"):
        codes[custom.get("numFmtId", "")] = custom.get("formatCode") or number_formats.GENERAL
    formats = {}
    for index, entry in enumerate(xml.children(xml.child(styles, "cellXfs"), "xf")):
        style = font_styles.get(whole_number(entry.get("fontId", "")), PLAIN)
        code = codes.get(entry.get("numFmtId", ""), number_formats.GENERAL)
        indent = whole_number(xml.attribute(xml.child(entry, "alignment"), "indent"))
        formats[str(index)] = _CellFormat(style, code, indent)
    return formats
