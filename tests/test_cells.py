"""The quick ways to read many cells must give what reading each cell by itself gives."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.claims import cells, headers, meanings, numerals
from ledger.claims.tabular import layouts

PIECES = [
    *("0.", ".", ",", "0,", "1", "10", "567", "1234", "03125", "0.1234", "0,56789", "\u0661\u0661\u0661\u0661"),
    *("p = ", "<", "*", " ", " (", ")", " to ", ", ", "-", "e-", "×10^", "×10⁻⁵", "%", "a", "'", "ns"),
]
CELLS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join)
READERS = {
    "p": lambda cell, decimal: (numerals.clean(cell, decimal),),
    "estimate": numerals.estimate_parts,
    "interval": numerals.interval_parts,
}


@pytest.mark.parametrize("role", READERS)
@given(column=st.lists(CELLS, min_size=1, max_size=20), decimal=st.sampled_from([None, ".", ","]))
def test_a_column_of_decorated_cells_is_read_as_each_cell_would_be(role, column, decimal):
    column = [f"{cell}†" for cell in [*column, "0.5000 (0.41234, 0.6789)", *column]]
    parsed = cells.parse(pl.Series(column), role, decimal)
    for row, cell in enumerate(column):
        try:
            expected = READERS[role](cell, decimal)
        except numerals.BadCellError:
            assert row in parsed.bad_rows
        else:
            assert row not in parsed.bad_rows
            assert tuple(text[row] for text in parsed.texts) == expected
        assert (parsed.stars is not None and parsed.stars[row]) == numerals.is_starred(cell)


def test_a_cell_is_too_long_though_only_its_decimals_make_it_so():
    parsed = cells.parse(pl.Series(["p = .0312*", f"p = .{'3' * 1000}"]), "p", ".")
    assert parsed.texts[0].to_list() == [".0312", None]
    assert parsed.bad_rows == [1]


@given(st.from_regex(r"[<>]?-?([0-9]{1,5}(\.[0-9]{1,5})?|\.[0-9]{1,5})(e-?[0-9]{1,3})?", fullmatch=True))
def test_a_clean_number_is_the_same_after_a_full_cleaning(number):
    assert numerals.clean(number, None) == numerals.clean(f" {number}", None) == number


NAME_PIECES = "p holm sig tailed emp log model week rs primary 1 2 10 025 121 7412 ° ( ) _ .".split()


@given(st.lists(st.sampled_from([*NAME_PIECES, " "]), max_size=6).map("".join).map(str.strip))
def test_a_serial_number_says_nothing_of_its_row(name):
    zeroed = layouts.name_without_serial(name)
    assert meanings.labels_of_row(zeroed) == meanings.labels_of_row(name)
    for role in ("p", "adjusted"):
        assert (headers.role(zeroed) == role) == (headers.role(name) == role)
