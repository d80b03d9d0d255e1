"""Articles in JATS XML."""

import pytest
from test_format_builder import doubts, paragraphs, read, rows, texts

from ledger.errors import InputError

MATHS = '<m:math xmlns:m="http://www.w3.org/1998/Math/MathML"><m:msup> <m:mi>χ</m:mi> <m:mn>2</m:mn></m:msup></m:math>'
TEX = r"<tex-math>\documentclass{minimal}\begin{document}$$\chi^2$$\end{document}</tex-math>"


def article(body, opening=""):
    return read(f"{opening}<article><body>{body}</body></article>", "a.xml")


def test_the_parts_of_an_article():
    manuscript = read(
        """<article><front><article-meta><title-group><article-title>Rye</article-title></title-group>
        <abstract><sec><title>Results</title><p>It grew.</p></sec></abstract></article-meta></front>
        <body><p>First.<xref ref-type="fn" rid="n">1</xref></p><sec><title>Methods</title><p>We sowed.</p></sec></body>
        <back><ref-list><ref>Miller</ref></ref-list><fn-group><fn id="n"><p>Aside.</p></fn></fn-group>
        <app-group><app><title>Soil</title><p>Clay.</p></app></app-group></back></article>""",
        "a.nxml",
    )
    assert [paragraph for paragraph in paragraphs(manuscript) if paragraph[0] != "heading"] == [
        ("title", "Rye"),
        ("text", "It grew.", "Abstract", "Results"),
        ("text", "First."),
        ("footnote", "Aside."),
        ("text", "We sowed.", "Methods"),
        ("text", "Clay.", "Soil"),
    ]


def test_a_table_inside_a_paragraph():
    manuscript = article(
        """<p>It <table-wrap><label>Table 2.</label><caption><title>Yields</title></caption><alternatives><graphic/>
        <table><thead><tr><td>Plot</td><td>P<break/>value</td></tr></thead>
        <tbody><tr><td>Wet</td><td><bold>0.01</bold><xref ref-type="table-fn">a</xref></td></tr></tbody></table>
        </alternatives><table-wrap-foot><fn><label>a</label><p>Corrected.</p></fn></table-wrap-foot></table-wrap>
        grew.</p>"""
    )
    (table,) = manuscript.tables
    assert (texts(manuscript), manuscript.unread) == (["It grew."], [])
    assert (table.label, table.caption, table.notes) == ("Table 2", "Yields", ["ᵃ Corrected."])
    assert (table.header, rows(table), table.bold) == ([["Plot", "P value"]], [("Wet", "0.01ᵃ")], {(0, 1)})


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        ('p = 0.05<sup><xref ref-type="bibr">1</xref>,<xref ref-type="bibr">2</xref></sup>', "p = 0.05 [1,2]"),
        ('0.05<xref ref-type="bibr"><sup>7</sup></xref>', "0.05 [7]"),
        ('Known [<xref ref-type="bibr">1</xref>, <xref ref-type="bibr">2</xref>]', "Known [1, 2]"),
        (f"<inline-formula><alternatives>{TEX}{MATHS}<inline-graphic/></alternatives></inline-formula>", "χ²"),
        (f"<inline-formula>{TEX}</inline-formula>", "χ²"),
        ("p&nbsp;&le;&thinsp;.05 &amp; <strike>no</strike>", "p ≤ .05 &"),
    ],
)
def test_text(source, seen):
    assert texts(article(f"<p>{source}</p>")) == [seen]


def test_a_table_that_is_a_picture():
    (unread,) = article("<table-wrap><label>Table 4</label><graphic/></table-wrap>").unread
    assert (unread.where, unread.may_hold_results) == ("Table 4", False)


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    declared = f'<!DOCTYPE article [<!ENTITY inner "0.01"><!ENTITY outer SYSTEM "{tmp_path}/private.txt">]>'
    manuscript = article("<p>&inner; &outer;</p>", declared)
    assert (texts(manuscript), len(doubts(manuscript))) == (["\ufffd \ufffd"], 2)


@pytest.mark.parametrize(("source", "said"), [("<rows/>", "not an article"), ("<article><body>", "damaged")])
def test_other_xml(source, said):
    with pytest.raises(InputError, match=said):
        read(source, "a.xml")
