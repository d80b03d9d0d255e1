"""HTML, Markdown and plain text."""

import pytest
from test_format_builder import doubts, paragraphs, read, rows, texts


def test_a_page():
    manuscript = read(
        """<title>Tab</title><h1>Rye</h1><h2>Results</h2><p>It grew by 3×10<sup>-2</sup>, against H<sub>0</sub>.
        <table><caption>Table 3. Yields</caption>
        <tr><th rowspan=2>Plot<th colspan=2>P value<tr><th>Raw<th>Holm
        <tr><td>Wet<br>land<td><b>0.01</b><sup>a</sup><td>0.02
        <tr><td style="padding-left: 1em">North<td>0.5<td></table>
        <figure><svg><text>0.3</text></svg><figcaption>Figure 2. Rain</figcaption></figure>""",
        "a.html",
    )
    assert paragraphs(manuscript) == [
        ("title", "Rye"),
        ("heading", "Results"),
        ("text", "It grew by 3×10⁻², against H0.", "Results"),
        ("figure caption", "Figure 2. Rain", "Results"),
    ]
    (table,) = manuscript.tables
    assert (table.label, table.caption, table.first_row) == ("Table 3", "Yields", 3)
    assert table.header == [["Plot", "P value", "P value"], ["Plot", "Raw", "Holm"]]
    assert rows(table) == [("Wet land", "0.01ᵃ", "0.02"), ("North", "0.5", None)]
    assert (table.bold, table.indented) == ({(0, 1)}, {1})
    assert [(unread.where, unread.may_hold_results) for unread in manuscript.unread] == [("Figure 2", False)]


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- 2 -->",
        "<del>2</del>",
        "<span hidden>2</span>",
        '<span style="FONT-SIZE: 0">2</span>',
        '<span style="text-decoration: line-through">2</span>',
        "<style>@media screen { i { display: none } }</style><i>2</i>",
        '<style>i { display: inline }</style><i style="display: none">2</i>',
    ],
)
def test_what_is_surely_hidden(hidden):
    manuscript = read(f"<p>It is 1{hidden}.", "a.html")
    assert (texts(manuscript), doubts(manuscript)) == (["It is 1."], [])


@pytest.mark.parametrize(
    "css",
    [
        "#a { display: none } p { display: block }",
        "@media print { p { display: none } }",
        "p { display: none } body:hover p { display: block }",
        "p { visibility: hidden } i { visibility: visible }",
        "p:not(:hover) { display: none }",
        "p::after { content: '*' }",
    ],
)
def test_css_that_may_go_either_way(css):
    assert len(doubts(read(f"<style>{css}</style><p id=a><i>p = 0.03</i>", "a.html"))) == 1
    assert doubts(read(f"<style>{css}</style><p id=a><i>Menu</i>", "a.html")) == []


def test_an_invisible_cell_keeps_its_place():
    (table,) = read('<table><tr><td>a<td style="opacity: 0">1<td>2</table>', "a.html").tables
    assert rows(table) == [("a", None, "2")]


PIPE = "Plot | p\n:--|--:\nWet land | 0.01\nDry | 0.2"
SIMPLE = "  Plot          p\n  --------- -----\n  Wet land   0.01\n  Dry         0.2"
MULTILINE = "---------------\nPlot      p\n--------- -----\nWet       0.01\nland\n\nDry       0.2\n---------------"
GRID = """
+------+------+
| Plot | p    |
+======+======+
| Wet  | 0.01 |
| land |      |
+------+------+
| Dry  | 0.2  |
+------+------+"""


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
@pytest.mark.parametrize("drawn", [PIPE, SIMPLE, MULTILINE, GRID], ids=["pipe", "simple", "multiline", "grid"])
def test_drawn_tables(drawn, name):
    (table,) = read(f"Results\n\nWe sowed the rye in spring.\n\n{drawn}\n\nTable: Yields\n", name).tables
    assert (table.header, table.caption) == ([["Plot", "p"]], "Yields")
    assert rows(table) == [("Wet land", "0.01"), ("Dry", "0.2")]


def test_merged_cells_in_a_grid_table():
    drawn = "+---+-------+\n| A | P     |\n|   +---+---+\n|   | r | h |\n+===+===+===+\n| a | 1 | 2 |\n+---+---+---+\n"
    assert read(drawn, "a.md").tables[0].header == [["A", "P", "P"], ["A", "r", "h"]]


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        (r"It is $1\times10^{-3}$.", "It is 1×10⁻³."),
        (r"Then $\chi^2 = -4$, $p < .05$.", "Then χ² = −4, p < .05."),
        ("It cost $5 and $6.", "It cost $5 and $6."),
        ("H~0~ is 0.04^a^, not ~~0.01~~.", "H0 is 0.04ᵃ, not ."),
        ("As known [see @miller, p. 3; @baker].", "As known [ref]."),
        ("```\nt = 2.1\n```", "t = 2.1"),
        ("```{r}\nx <- 0.03\n```\nDone.", "Done."),
        ("::: {.hidden}\np = .01\n:::\n\nDone.", "Done."),
    ],
)
def test_markdown_prose(source, seen):
    manuscript = read(source, "a.Rmd")
    assert (texts(manuscript), doubts(manuscript)) == ([seen], [])


@pytest.mark.parametrize(
    "source",
    ["It is `r p`.", "It is $p = `r p`$.", "```{r}\nkable(x)\n```", "{{< include b.qmd >}}", "\\begin{table}\na & 1"],
)
def test_what_appears_only_when_rendered(source):
    assert len(doubts(read(source, "a.qmd"))) == 1


def test_front_matter_and_footnotes():
    source = "---\ntitle: Rye in *rain*\nabstract: It grew.\n---\n# Results\n\nTall.[^a] Green.\n\n[^a]: But\nthin.\n"
    assert paragraphs(read(source, "a.md")) == [
        ("title", "Rye in rain"),
        ("heading", "Abstract"),
        ("text", "It grew.", "Abstract"),
        ("heading", "Results"),
        ("text", "Tall. Green.", "Results"),
        ("footnote", "But thin.", "Results"),
    ]


def test_a_paper_in_plain_text():
    manuscript = read(
        "Rye in rain\n\nRESULTS\nThe rye grew in the wet plots (p =\n0.01).  It was green.\n\n"
        "Table 1. Yields\nPlot        Gain      p\nWet land     1.5   0.01\n  North             0.3\nNote: exact.\n",
        "a.txt",
    )
    assert paragraphs(manuscript) == [
        ("title", "Rye in rain"),
        ("heading", "RESULTS"),
        ("text", "The rye grew in the wet plots (p = 0.01). It was green.", "RESULTS"),
    ]
    (table,) = manuscript.tables
    assert rows(table) == [("Plot", "Gain", "p"), ("Wet land", "1.5", "0.01"), ("North", None, "0.3")]
    assert (table.label, table.notes, table.indented) == ("Table 1", ["Note: exact."], {2})


@pytest.mark.parametrize("separator", [",", "\t", "   "])
def test_a_text_file_that_is_a_table_with_long_labels(separator):
    lines = ["Results of the trial of rye in rain", "id,p", *["Height of the stalk in the first week,0.03"] * 9]
    (table,) = read("\n".join(lines).replace(",", separator), "a.txt").blocks
    assert (table.header, len(table.body), table.unit) == ([["id", "p"]], 9, "line")


def test_a_printout_is_text_and_its_table_is_named():
    manuscript = read("```\nterm     p\nrain  0.03\n```", "a.md")
    assert (texts(manuscript), manuscript.tables, len(doubts(manuscript))) == (["term p rain 0.03"], [], 1)


def test_a_wrapped_row_in_a_table_under_a_list():
    source = "- Rye\n\n  ----------\n  Plot  p\n  ----- ----\n  Wet   0.01\n  land\n\n  ----------\n"
    assert rows(read(source, "a.md").tables[0]) == [("Wet land", "0.01")]


def test_a_table_that_is_quoted_as_code_is_no_table():
    assert read("- Typed:\n\n      | id | p |\n      |-|-|\n      | a | 1 |\n", "a.md").tables == []


@pytest.mark.parametrize("characters", ["a  b", "\n  0.03 ", " &nbsp; a", "𝑝\u200b", " ", "1.5 (+2)/3%; x=−1:"])
@pytest.mark.parametrize(
    ("name", "template"),
    [("a.html", "<table><tr><td>x<td>y<tr><td>{}<td>1</table>"), ("a.md", "| | |\n|-|-|\n| x | y |\n| {} | 1 |")],
)
def test_a_cell_is_read_the_same_with_and_without_markup(characters, name, template):
    if name == "a.md":
        characters = characters.replace("\n", "")
    bare = read(template.format(characters), name).tables[0]
    marked_up = read(template.format(f"{characters}<i></i>"), name).tables[0]
    assert (rows(bare), bare.indented, bare.bold) == (rows(marked_up), marked_up.indented, marked_up.bold)
