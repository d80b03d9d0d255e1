"""Word documents and workbooks."""

import datetime
import io
import re
import zipfile

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from test_format_builder import doubts, paragraphs, read, rows, texts

from ledger.errors import InputError
from ledger.limits import LimitError

COMPATIBILITY = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def saved(file):
    file.save(buffer := io.BytesIO())
    return buffer.getvalue()


def rewritten(data, change):
    """Give a package whose parts, by their paths, `change` has edited."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        parts = {path: package.read(path) for path in package.namelist()}
    change(parts)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as package:
        for path, content in parts.items():
            package.writestr(path, content)
    return buffer.getvalue()


def document(body):
    file = docx.Document()
    file.styles.add_style("Gone", 2).font.hidden = True
    file.styles.add_style("AlsoGone", 2).base_style = file.styles["Gone"]
    file.element.body[:0] = parse_xml(f"<w:body {nsdecls('w', 'm')} {COMPATIBILITY}>{body}</w:body>")
    return saved(file)


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def field(edge):
    return f'<w:r><w:fldChar w:fldCharType="{edge}"/></w:r>'


def maths(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def control(content):
    return f"<w:sdt><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def test_a_manuscript():
    file = docx.Document()
    file.add_heading("Rye", 0)
    file.add_heading("Results", 1)
    file.add_paragraph().add_run("Wet plots").bold = True
    file.add_paragraph("Table 2 yields by plot", style="Caption")
    table = file.add_table(3, 3)
    table.rows[0]._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
    table.cell(0, 1).merge(table.cell(0, 2)).text = "P value"
    table.cell(1, 0).merge(table.cell(2, 0)).text = "Wet\nland"
    table.cell(1, 1).paragraphs[0].add_run("0.01", style="Strong")
    table.cell(1, 1).paragraphs[0].add_run("a").font.superscript = True
    file.add_paragraph("Note. Two-sided.")
    manuscript = read(saved(file), "a.docx")
    (table,) = manuscript.tables
    assert paragraphs(manuscript) == [("title", "Rye"), ("heading", "Results"), ("heading", "Wet plots", "Results")]
    assert (table.label, table.caption, table.notes) == ("Table 2", "yields by plot", ["Note. Two-sided."])
    assert (table.header, table.bold) == ([["", "P value", "P value"]], {(0, 1)})
    assert rows(table) == [("Wet land", "0.01ᵃ", None), ("Wet land", None, None)]


@pytest.mark.parametrize(
    ("runs", "seen"),
    [
        (f"<w:del>{run(1)}</w:del><w:ins>{run(2)}</w:ins><w:moveFrom>{run(3)}</w:moveFrom>", "2"),
        (run(1, "<w:vanish/>") + run(2, "<w:dstrike/>") + run(3, '<w:strike w:val="0"/>'), "3"),
        (run(1, '<w:rStyle w:val="AlsoGone"/>') + control(control(run(2))), "2"),
        (field("begin") + run("REF a") + field("separate") + run(4) + field("end") + run(5), "45"),
        (run(1) + '<w:r><w:sym w:font="Symbol" w:char="F0B1"/></w:r>' + run(2), "1±2"),
        (run("c\uf03c\xa3\xb4\xd7\xfe", '<w:rFonts w:ascii="Symbol"/>'), "χ<≤×·⎭"),
        (
            f"<m:oMath><m:sSup><m:e>{maths('χ')}</m:e><m:sup>{maths(2)}</m:sup></m:sSup>"
            f"<m:d><m:e>{maths(1)}</m:e></m:d>{maths('=4')}</m:oMath>",
            "χ²(1)=4",
        ),
    ],
)
def test_runs(runs, seen):
    assert texts(read(document(f"<w:p>{runs}</w:p>"), "a.docx")) == [seen]


def test_a_text_box_is_read_once():
    box = f"<w:txbxContent><w:p>{run('Boxed.')}</w:p></w:txbxContent>"
    both = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    assert texts(read(document(f"<w:p><w:r>{both}</w:r>{run('Text.')}</w:p>"), "a.docx")) == ["Text.", "Boxed."]


def test_a_footnote_follows_its_paragraph():
    def add_footnotes(parts):
        note = f'<w:footnote w:id="2"><w:p>{run("Aside.")}</w:p></w:footnote>'
        parts["word/notes.xml"] = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>"
        relation = b'<Relationship Id="n" Type="a/footnotes" Target="notes.xml"/></Relationships>'
        listing = "word/_rels/document.xml.rels"
        parts[listing] = parts[listing].replace(b"</Relationships>", relation)

    data = document(f'<w:p>{run("It is 0.5")}<w:r><w:footnoteReference w:id="2"/></w:r>{run(".")}</w:p>')
    assert paragraphs(read(rewritten(data, add_footnotes), "a.docx")) == [
        ("text", "It is 0.5."),
        ("footnote", "Aside."),
    ]


def test_rows_in_controls_and_deleted_rows():
    def row(text, properties=""):
        return f"<w:tr><w:trPr>{properties}</w:trPr><w:tc><w:p>{run(text)}</w:p></w:tc></w:tr>"

    table = f"<w:tbl>{row('a')}{control(control(row('b')))}{row('c', '<w:del/>')}</w:tbl>"
    assert rows(read(document(table), "a.docx").tables[0]) == [("a",), ("b",)]


def test_a_huge_span_is_refused_before_it_is_expanded():
    cell = '<w:tc><w:tcPr><w:gridSpan w:val="20000"/></w:tcPr><w:p/></w:tc>'
    with pytest.raises(LimitError, match="cells"):
        read(document(f"<w:tbl>{f'<w:tr>{cell}</w:tr>' * 2000}</w:tbl>"), "a.docx")


def workbook(*cells):
    book = openpyxl.Workbook()
    for row in cells:
        book.active.append(row)
    return book


def test_a_workbook_as_stored_and_as_shown():
    book = workbook([], ["id", "n", "p"], ["a", 7, 2.1e-05], ["b", True, datetime.date(2020, 3, 1)], ["Both"])
    book.active.merge_cells("A5:C5")
    book.active["C3"].font = Font(bold=True)
    book.active["XFD1048576"].number_format = "0.00"
    book.active.row_dimensions[4].hidden = True
    book.active.column_dimensions["B"].hidden = True
    book.create_sheet("Unseen").append(["a"])
    book["Unseen"].sheet_state = "hidden"
    (stored,) = read(saved(book), "a.xlsx").blocks
    (shown,) = read(saved(book), "a.xlsx", visible_only=True).blocks
    assert (stored.label, stored.sheet, stored.header, stored.first_row) == ("sheet 'Sheet'", "Sheet", [], 1)
    assert rows(stored)[2:] == [("a", "7", "2.1e-05"), ("b", "True", "2020-03-01 00:00:00"), ("Both",) * 3]
    assert rows(shown) == [(None, None), ("id", "p"), ("a", "2.1e-05"), (None, None), ("Both", "Both")]
    assert shown.bold == {(2, 1)}


@pytest.mark.parametrize(
    ("code", "value", "seen"),
    [
        ("0.00", 0.304, "0.304"),
        ("0.00E+00", 0.304, "0.304"),
        ('0.00"*";-0.00"*"', 0.3, "0.3*"),
        (r"0.00\*\*", 0.3, "0.3**"),
        ('"<.001"', 0.3, "<.001"),
        ('[<0.001]"<.001";0.000', 0.0002, "<.001"),
        ('[<0.001]"<.001";0.000', 0.3, "0.3"),
        ("0.0_);(0.0)", -0.3, "-0.3"),
        ('_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)', 0.3, "0.3"),
        (";;;", 0.3, None),
    ],
)
def test_number_formats(code, value, seen):
    book = workbook(["a", value, "b"])
    book.active["B1"].number_format = code
    assert read(saved(book), "a.xlsx", visible_only=True).tables[0].body[0, 1] == seen
    assert read(saved(book), "a.xlsx").tables[0].body[0, 1] == str(value)


def test_rich_text():
    runs = [TextBlock(InlineFont(strike=True), "0.3"), "0.04", TextBlock(InlineFont(vertAlign="superscript"), "b")]
    book = workbook([CellRichText(runs)])
    assert rows(read(saved(book), "a.xlsx", visible_only=True).tables[0]) == [("0.04ᵇ",)]


@pytest.mark.parametrize(("stored", "seen"), [(b"", None), (b"0", None), (b"0.5", "0.5")])
def test_a_formula_counts_only_once_computed(stored, seen):
    def store(parts):
        sheet = "xl/worksheets/sheet1.xml"
        parts[sheet] = parts[sheet].replace(b"<v/>", b"<v></v>").replace(b"<v></v>", b"<v>" + stored + b"</v>")

    manuscript = read(rewritten(saved(workbook(["=1/2", "a"])), store), "a.xlsx")
    assert (rows(manuscript.tables[0]), len(doubts(manuscript))) == ([(seen, "a")], int(seen is None))


def with_sheet_xml(data, change):
    def edit(parts):
        parts["xl/worksheets/sheet1.xml"] = change(parts["xl/worksheets/sheet1.xml"])

    return rewritten(data, edit)


def with_rows(rows_xml):
    """Give a workbook whose one sheet has these rows."""
    book = workbook(["a"])
    book.calculation.fullCalcOnLoad = False
    return with_sheet_xml(saved(book), lambda sheet: re.sub(rb"<row.*</row>", rows_xml.encode(), sheet))


def test_a_formula_that_gives_a_blank_is_not_a_struck_number():
    blank = '<c t="str"><f>IF(B1=7,"",1)</f><v></v></c>'
    manuscript = read(with_rows(f"<row>{blank}<c><v>7</v></c></row>"), "a.xlsx")
    assert (rows(manuscript.tables[0]), manuscript.unread) == ([(None, "7")], [])


def test_the_indent_after_an_empty_value_is_not_a_value():
    cells = '<c>\n <v />\n</c><c r="B1">\n <f>C1</f>\n <v />\n</c><c><v xml:space="preserve">7</v></c>'
    manuscript = read(with_rows(f"<row>{cells}</row>"), "a.xlsx")
    assert (rows(manuscript.tables[0]), len(doubts(manuscript))) == ([(None, None, "7")], 1)


SPELLINGS_OF_A_SHEET = {
    "prefixes": lambda sheet: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", sheet).replace(b"xmlns=", b"xmlns:x="),
    "no addresses": lambda sheet: re.sub(rb' r="\w+"| t="n"', b"", sheet),
    "single quotes": lambda sheet: re.sub(rb"<[^>]*>", lambda tag: tag[0].replace(b'"', b"'"), sheet),
    "a cell in a comment": lambda sheet: sheet.replace(b"</row>", b"<!-- <c><v>9</v></c> --></row>"),
    "character data": lambda sheet: sheet.replace(b"<v>0.5<", b"<v>&#48;<![CDATA[.5]]><"),
    "UTF-16": lambda sheet: sheet.decode().encode("utf-16"),
}


@pytest.mark.parametrize("spelling", SPELLINGS_OF_A_SHEET)
def test_a_sheet_is_read_the_same_however_its_xml_is_spelled(spelling):
    book = workbook([0.5, "<c t='b'> & χ"], [7, "#N/A"])
    data = with_sheet_xml(saved(book), SPELLINGS_OF_A_SHEET[spelling])
    assert rows(read(data, "a.xlsx").tables[0]) == [("0.5", "<c t='b'> & χ"), ("7", "#N/A")]


@pytest.mark.parametrize("rows_xml", ["<row><c><v>1</v></row>", "<row><c><v>one</v></c></row>"])
def test_a_damaged_sheet_is_refused(rows_xml):
    with pytest.raises(InputError, match="damaged"):
        read(with_rows(rows_xml), "a.xlsx")


def test_a_value_in_the_last_cell_of_a_sheet_is_refused_before_it_is_laid_out():
    with pytest.raises(LimitError, match="cells"):
        read(with_rows('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'), "a.xlsx")


def test_numbers_are_spelled_as_python_spells_them():
    numbers = [digits * 10.0**power for digits in (0, 1, -1 / 3, 0.304, 9.999) for power in range(-20, 25)]
    data = with_rows("".join(f"<row><c><v>{number:.17E}</v></c></row>" for number in numbers))
    assert rows(read(data, "a.xlsx").tables[0]) == [(repr(number),) for number in numbers]


def test_characters_before_the_runs_of_a_string_are_read():
    data = with_rows('<row><c t="inlineStr"><is><t>0.0</t><r><t>4</t></r></is></c></row>')
    assert rows(read(data, "a.xlsx").tables[0]) == [("0.04",)]
