"""Each shortcut for long inputs gives the answer of the plain way. benchmarks/shortcuts.py shows what each saves."""

import random
import shutil

import polars as pl
import pytest
from support import P, assert_verdict

from ledger import formats
from ledger.claims import cells, sheets
from ledger.frames import lookup
from ledger.store import history, tablefiles


def lists_of_ids(rng):
    known = [f"id{number}" for number in rng.sample(range(1000), rng.randint(0, 200))]
    strangers = rng.choices(["x", "y", None, *known], k=rng.randint(0, 30))
    swapped_at_the_end = [*known[:-2], *reversed(known[-2:])]
    for wanted in (
        known,
        known + strangers,
        rng.sample(known, len(known)) + strangers,
        strangers,
        swapped_at_the_end,
        known[:-3],
    ):
        yield wanted, known


@pytest.mark.parametrize("different_hashes", [2**63, 16])
def test_ids_are_located_as_a_dict_would_locate_them(monkeypatch, different_hashes):
    real_hash = pl.Series.hash
    monkeypatch.setattr(pl.Series, "hash", lambda ids, *seed: real_hash(ids, *seed) % different_hashes)
    rng = random.Random(0)
    for _ in range(30):
        for wanted, known in lists_of_ids(rng):
            position_of = {id_: position for position, id_ in enumerate(known)}
            located = lookup.locate(pl.Series(wanted, dtype=pl.String), pl.Series(known, dtype=pl.String))
            assert located.tolist() == [position_of.get(id_, -1) for id_ in wanted]
            repeats = [position for position, id_ in enumerate(wanted) if wanted.index(id_) < position]
            assert lookup.first_repeat(pl.Series(wanted, dtype=pl.String)) == min(repeats, default=None)


@pytest.mark.parametrize("space", [" ", "\t", "\r", "\xa0", "\u2009", "\u3000"])
@pytest.mark.parametrize(("typed", "meant"), [("{}a", "a"), ("a{}", "a"), ("é{}", "é"), ("{}", None), ("'=a{}", "=a")])
def test_a_long_column_of_names_is_tidied_as_a_short_one_is(space, typed, meant):
    for length in (1, 200_000):
        names = pl.Series([typed.format(space)]).extend_constant("b", length)
        assert cells.tidy(names).head(2).to_list() == [meant, "b"]


def stored_table(rng):
    """Give a file and its count of rows. One in ten is not what `record` would have written."""
    header, values = rng.choice([("id,p", ["0.5", "", "1e-9"]), ("id,p,p_text", ["0.001,<0.001", ",ns", "0.2,"])])
    lines = [f"{rng.choice(['a', 'é', 'b c'])},{rng.choice(values)}" for _ in range(rng.randint(1, 3))]
    rows = len(lines)
    if rng.random() < 0.1:
        lines[0] = rng.choice(['"x,y",0.5', "a,7", "a,x", "a", "", "a,0.1,0.2,0.3", f"{lines[0]}\n{lines[0]}"])
    return "\n".join([header, *lines, ""]).encode(), rows


def test_tables_that_are_decoded_together_are_those_that_would_be_decoded_alone():
    rng = random.Random(0)
    together = 0
    for _ in range(100):
        files = {f"{index}.csv": stored_table(rng) for index in range(4)}
        for name, table in tablefiles.decode_together(files).items():
            data, rows = files[name]
            assert table.equals(tablefiles.decode(data, name, rows))
            together += 1
    assert together >= 300


def untouched(lab):
    lab.recorded()


def with_data_before_the_plan(lab):
    lab.draft().data(P).commit()
    lab.frozen().record("data.csv")


def with_its_last_record_reverted(lab):
    lab.recorded().git("revert", "--no-edit", "HEAD")


def with_a_record_removed_and_restored(lab):
    with_its_last_record_reverted(lab)
    lab.git("revert", "--no-edit", "HEAD")


def with_a_record_on_a_branch_that_was_never_merged(lab):
    lab.recorded().git("switch", "--create", "aside")
    lab.note("Only here")
    lab.git("switch", "main")


def with_another_ledger_in_its_place_for_a_time(lab):
    lab.recorded()
    kept = shutil.move(lab.path / "records", lab.path.parent / "kept")
    (lab.path / "records").mkdir()
    other = type(lab)(lab.path.parent / "other").frozen()
    shutil.copy(other.record_file("plan"), lab.path / "records")
    lab.commit()
    shutil.rmtree(lab.path / "records")
    shutil.move(kept, lab.path / "records")
    lab.commit()


@pytest.mark.parametrize(
    ("make", "verdict", "codes"),
    [
        (untouched, "verified", []),
        (with_data_before_the_plan, "refused", ["plan-after-data"]),
        (with_its_last_record_reverted, "refused", ["record-missing"]),
        (with_a_record_removed_and_restored, "verified", []),
        (with_a_record_on_a_branch_that_was_never_merged, "verified", []),
        (with_another_ledger_in_its_place_for_a_time, "refused", ["record-missing"]),
    ],
)
def test_a_long_ledgers_history_is_checked_as_a_short_ones(lab, monkeypatch, make, verdict, codes):
    make(lab)
    walked = lab.verify()
    assert_verdict(walked, verdict, *codes)
    monkeypatch.setattr(history, "_LONG", 0)
    assert lab.verify() == walked


@pytest.mark.parametrize("odd_cell", ["0.1", " 0.05", "0.05 ", ""])
def test_a_column_that_repeats_itself_keeps_its_one_other_cell(odd_cell):
    levels = ["0.05"] * 400_000
    levels[250_123] = odd_cell
    rows = [f"t{row},0.5,{level}" for row, level in enumerate(levels)]
    table = formats.read("\n".join(["id,p,level", *rows]).encode(), "long.csv", sheets.rate_header).tables[0]
    assert table.body.to_series(2).to_list() == [level.strip() or None for level in levels]
