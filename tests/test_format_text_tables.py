"""Delimited text, JSON and Parquet give one table, whatever their size, or an error that names the line."""

import gzip
import io
import subprocess
import sys

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_format_builder import rate_header, read, rows

from ledger import formats, limits
from ledger.errors import InputError, LedgerError

CLEAN = "id,p\ncafé,0.03\nb c,0.5\n"
CELLS = [("café", "0.03"), ("b c", "0.5")]
FILLER = "filler,0.25\n" * 40_000


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (CLEAN, "a.csv"),
        (CLEAN.replace(",", "\t").encode("utf-16"), "a.txt"),
        (CLEAN.encode("utf-8-sig"), "a.csv"),
        (CLEAN.replace("\n", "\r\n").encode("cp1252"), "a.csv"),
        (CLEAN.replace("\n", "\r"), "a.csv"),
        (gzip.compress(CLEAN.encode(), mtime=0), "a.csv.gz"),
        (' id , p \n café , 0.03 \n "b c",0.5', "a.csv"),
        ('="id",="p"\n="café",="0.03"\n="b c",="0.5"\n', "a.csv"),
        ("    id     p\n  café  0.03\n   b c   0.5\n", "a.txt"),
        ('[{"id": "café", "p": 0.03}, {"id": "b c", "p": 0.5}]', "a.json"),
        ('{"id": "café", "p": 0.03}\n{"id": "b c", "p": 0.5}\n', "a.jsonl"),
    ],
)
def test_every_form_gives_the_same_table(content, name):
    (table,) = read(content, name).blocks
    assert (table.header, rows(table), table.label) == ([["id", "p"]], CELLS, "")


def test_titles_are_the_caption_and_notes_stay_in_the_body():
    (table,) = read("Main results\n\n" + CLEAN + "Note: two-sided, uncorrected, exact\n", "a.csv").blocks
    assert (table.caption, table.first_row, table.unit) == ("Main results", 4, "line")
    assert rows(table) == [*CELLS, ("Note: two-sided, uncorrected, exact", None)]


@pytest.mark.parametrize("filler", ["", FILLER], ids=["short", "long"])
@pytest.mark.parametrize(
    ("lines", "cells"),
    [
        ('a, "0,1"\n', [("a", "0,1")]),
        ("a,0.1,,\n", [("a", "0.1")]),
        ("id,p\n", [(None, None)]),
        ('a,""\n', [("a", None)]),
        ("a, \n", [("a", None)]),
        ('5" nail,0.1\n6" nail,0.2\n', [('5" nail', "0.1"), ('6" nail', "0.2")]),
        ('"two\nlines",0.1\nb,0.2\n', [("two lines", "0.1"), (None, None), ("b", "0.2")]),
    ],
)
def test_size_changes_no_cell(filler, lines, cells):
    (table,) = read(CLEAN + filler + lines, "a.csv").blocks
    assert table.body.tail(len(cells)).rows() == cells


@pytest.mark.parametrize("filler", ["", FILLER], ids=["short", "long"])
@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("a,0,03\n", "3 cells.*decimal comma"),
        ('"a,0.1\nb,0.2\n', "a quote is opened"),
        ('"a,0.1\n"b,0.2\n', "a quote is opened"),
    ],
)
def test_size_changes_no_error(filler, lines, said):
    line = 4 + filler.count("\n")
    with pytest.raises(InputError, match=f"a.csv, line {line}: {said}"):
        read(CLEAN + filler + lines, "a.csv")


def test_an_open_quote_far_from_the_end_is_named():
    with pytest.raises(InputError, match="line 4: a quote is opened"):
        read(CLEAN + '"a,0.1\n' + FILLER, "a.csv")


@given(st.lists(st.text('a1., "\n', max_size=6), max_size=4))
def test_one_irregular_row_changes_no_other(lines):
    def outcome(first_row):
        try:
            return rows(read("id,p\n" + first_row + "b,0.2\n" * 50 + "\n".join(lines), "a.csv").blocks[0])
        except InputError as error:
            return str(error)

    assert outcome("a,0.1\n") == outcome("a,0.1,\n")


def test_floats_stay_floats():
    pl.DataFrame({"id": ["a"], "p": [0.03]}).write_parquet(buffer := io.BytesIO())
    assert rows(read(buffer.getvalue(), "a.parquet").blocks[0]) == [("a", 0.03)]


def test_a_mapping_from_ids():
    table = formats.from_object({"a": 0.03}, "the values", rate_header)
    assert (table.header, rows(table)) == ([["id", formats.VALUE]], [("a", "0.03")])


def test_each_name_has_its_limit():
    assert formats.size_limit("paper.XML.gz") is limits.DOCUMENT_BYTES
    assert formats.size_limit("results.csv") is limits.TABLE_BYTES


@given(
    st.binary(max_size=60),
    st.sampled_from([b"", b"PAR1", b"PK\x03\x04", b"\x1f\x8b", b"\xff\xfe"]),
    st.sampled_from(sorted(formats.REPORT_SUFFIXES)),
)
def test_any_bytes_give_a_manuscript_or_a_message(content, start, suffix):
    try:
        assert read(start + content, f"a.{suffix}").name == f"a.{suffix}"
    except LedgerError as error:
        assert f"a.{suffix}" in str(error)


def test_a_csv_loads_no_other_reader():
    script = "import sys; from ledger import formats; formats.read(b'id,p', 'a.csv', len); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"lxml", "selectolax", "markdown_it", "tinycss2", "bs4"}.isdisjoint(loaded)
