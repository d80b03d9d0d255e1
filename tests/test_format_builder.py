"""Sections, captions and notes are found in the same way whatever the format."""

import time

import pytest

from ledger import formats
from ledger.limits import LimitError
from ledger.model.manuscript import Paragraph

TABLE = "| id | p |\n|---|---|\n| a | 0.03 |"


def rate_header(row):
    cells = {cell.strip().lower() for cell in row}
    return 2 + len(cells & {"id", "p", "outcome"}) if "p" in cells else 0


def read(content, name, **options):
    data = content.encode() if isinstance(content, str) else content
    return formats.read(data, name, rate_header, **options)


def rows(table):
    return table.body.rows()


def paragraphs(manuscript):
    return [(block.kind, block.text, *block.sections) for block in manuscript.blocks if isinstance(block, Paragraph)]


def texts(manuscript):
    return [block.text for block in manuscript.blocks if isinstance(block, Paragraph)]


def doubts(manuscript):
    return [unread.what for unread in manuscript.unread if unread.may_hold_results]


def paper(*blocks):
    return read("\n\n".join(blocks), "paper.md")


def captions(manuscript):
    return [(table.label, table.caption) for table in manuscript.tables]


@pytest.mark.parametrize(
    "label", ["Table 2", "TABLE II", "Table S4", "Table A1", "eTable 3", "Supplementary Table 3.1", "S4 Table"]
)
def test_labels(label):
    for blocks in ([f"{label}. Yields", TABLE], [TABLE, f"{label}: Yields"], [f"**{label}**", "*Yields*", TABLE]):
        assert captions(paper(*blocks)) == [(label, "Yields")]
        assert texts(paper(*blocks)) == []


def test_a_sentence_about_a_table_is_prose():
    manuscript = paper("Table 1 shows that it rained.", TABLE, "Table 2 shows that it did not.")
    assert captions(manuscript) == [("table 1", "")]
    assert len(texts(manuscript)) == 2


def test_a_caption_between_two_tables():
    expected = [("Table 1", "Rye"), ("Table 2", "Oats")]
    assert captions(paper("Table 1. Rye", TABLE, "Table 2. Oats", TABLE)) == expected
    assert captions(paper(TABLE, "Table 1. Rye", TABLE, "Table 2. Oats")) == expected
    assert captions(paper(TABLE, "Table 2. Oats", TABLE)) == [("table 1", ""), expected[1]]


def test_notes_end_where_prose_begins():
    manuscript = paper(TABLE, "All values are corrected.", "† Late sowing.", "* p < .05, ** p < .01", "It then rained.")
    assert manuscript.tables[0].notes == ["All values are corrected.", "† Late sowing.", "* p < .05, ** p < .01"]
    assert texts(manuscript) == ["It then rained."]
    assert paper(TABLE, "It rained. " * 40).tables[0].notes == []


def test_a_heading_over_a_table_is_its_section():
    (table,) = paper("# Grain", "## Results", "### Wet plots", TABLE).tables
    assert (table.sections, table.caption) == (("Results", "Wet plots"), "")


@pytest.mark.parametrize("after", ["## Appendix A", "**Figure legends**", "Figure 1. Plots."])
def test_the_reference_list_is_skipped(after):
    manuscript = paper("# Grain", "## References", "Miller, A. Rye. 1990.", after, "More rain.")
    assert texts(manuscript) == ["Grain", after.strip("#* "), "More rain."]


def test_a_result_cannot_hide_among_the_references():
    assert texts(paper("## References", "Miller, A. Rye.", "Rye grew, p = .01.")) == ["Rye grew, p = .01."]


def test_headings_that_are_only_bold_or_numbered():
    manuscript = paper("Rye in rain", "**Results**", "**Wet plots**", "It grew.", "3.1 Dry plots", "It did not.")
    assert paragraphs(manuscript) == [
        ("title", "Rye in rain"),
        ("heading", "Results"),
        ("heading", "Wet plots", "Results"),
        ("text", "It grew.", "Results", "Wet plots"),
        ("heading", "3.1 Dry plots", "Results"),
        ("text", "It did not.", "Results", "3.1 Dry plots"),
    ]


def test_the_parts_of_an_abstract_stay_under_it():
    manuscript = paper("ABSTRACT", "Methods", "One.", "Results", "Two.", "Introduction", "Results", "Three.")
    assert ("text", "Two.", "Abstract", "Results") in paragraphs(manuscript)
    assert ("text", "Three.", "Results") in paragraphs(manuscript)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("<div>" * 100_000, "a.html"),
        ("<b>" * 1_000, "a.html"),
        (">" * 100_000, "a.md"),
        ("{" * 100_000, "a.tex"),
        ("<article><body>" + "<sec>" * 100_000, "a.xml"),
        (r"\def\twice#1{\twice{#1#1}}\twice{a}", "a.tex"),
        ("<table><tr>" + "<td colspan=1000 rowspan=9000>a" * 19 + "<tr>" * 9000, "a.html"),
        ("<table><tr><td colspan=1000 rowspan=900>" + "a" * 9000 + "<tr>" * 900, "a.html"),
    ],
    ids=range(8),
)
def test_what_is_too_deep_or_too_large_is_refused(content, name):
    with pytest.raises(LimitError, match=name):
        read(content, name)


@pytest.mark.parametrize("suffix", ["md", "txt", "tex", "html"])
@pytest.mark.parametrize("repeated", ["$a ", "^", "+-+\n", "1,", " ", "a  1\n"])
def test_repeated_signs_take_no_long_time(suffix, repeated):
    started = time.process_time()
    read("We sowed the rye in spring.\n\n" + repeated * 10_000, f"a.{suffix}")
    assert time.process_time() - started < 3
