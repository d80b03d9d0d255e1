"""What each shortcut saves over the plain way to the same answer. tests/test_shortcuts.py holds the two equal.

python benchmarks/shortcuts.py
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import measure
import polars as pl
import targets
from measure import call, side_by_side

from ledger import Study
from ledger.frames import lookup
from ledger.store import history, tablefiles

Contest = tuple[str, Callable[[], object], Callable[[], object]]  # the work, with the shortcut and without


def ids() -> Iterator[Contest]:
    known = measure.results(targets.LARGE)["id"]
    in_order = pl.concat([known[:1], known[1:]], rechunk=True)
    yield "Ten million ids in order", partial(lookup.locate, in_order, known), partial(lookup._search, in_order, known)


def stored_tables() -> Iterator[Contest]:
    files = {f"{index}.csv": (b"id,p\ntest%d,0.5\n" % index, 1) for index in range(5_000)}

    def one_by_one() -> None:
        for name, (data, rows) in files.items():
            tablefiles.decode(data, name, rows)

    yield "5,000 stored tables of one row", partial(tablefiles.decode_together, files), one_by_one


def long_history() -> Iterator[Contest]:
    with tempfile.TemporaryDirectory() as folder:
        study = Study(Path(folder, "study"))
        targets.long_ledger(study.path, 10_000)

        def walking() -> None:
            with mock.patch.object(history, "_LONG", 10_000):
                study.verify()

        yield "`verify`, 10,000 records in 10,000 commits", study.verify, walking


if __name__ == "__main__":
    print(f"{measure.machine()}\n\n| Work | With the shortcut | Without |\n|---|--:|--:|")
    for contests in (ids, stored_tables, long_history):
        for work, *contenders in contests():
            quick, plain = side_by_side(*(partial(call, contender) for contender in contenders), rounds=3)
            print(f"| {work} | {quick.seconds:.2g} s | {plain.seconds:.2g} s |", flush=True)
