"""What is put right, and changes no value and makes no new rejection, is a note. Its near relations are not."""

import hashlib
import json
import unicodedata
import zipfile
from datetime import date, timedelta

import pytest
from support import PYTHON, Lab, P, family, message, qualified, refused, verified

from ledger import InputError

PAIR = family("holm", ["a", "b"])
FIXED = {"rule": "fixed", "n": 200, "tolerance": 40}
LOOKS = {"rule": "group-sequential", "looks": [100, 200, 300]}
NULL, LATER = {"a": 0.04, "b": 0.3}, {"a": 0.2, "b": 0.4}


def in_a_folder(lab, command="cp data/in.csv out.csv"):
    lab.frozen(PAIR, analysis={"command": command, "data": "data", "results": "out.csv"})
    lab.write("data/in.csv", "id,p\na,0.001\nb,0.3\n")
    return lab


@pytest.mark.parametrize("reason", [None, "A slip"])
def test_a_mistyped_size(lab, reason):
    lab.frozen(PAIR, stopping=FIXED).record(NULL, n=2000)
    lab.record(NULL, n=200, reason=reason)
    verdict = lab.verify()
    verified(verdict)
    assert "`--n` from 2000 to 200" in message(verdict, "stopping-violated")


def test_another_table_puts_no_size_right(lab):
    lab.frozen(PAIR, stopping=FIXED).record({"a": 0.04}, n=150)
    lab.record(NULL, n=200)
    refused(lab.verify(), "stopping-violated")


def test_a_size_that_is_restated_wrongly(lab):
    lab.frozen(PAIR, stopping=FIXED).record(NULL, n=200)
    lab.record(NULL, n=150)
    refused(lab.verify(), "stopping-violated")


@pytest.mark.parametrize(("days", "codes"), [(-3, set()), (9, {"stopping-violated"})])
def test_a_mistyped_date_is_mended_unless_the_day_has_not_come(lab, days, codes):
    until = date.today() + timedelta(days)
    lab.frozen(PAIR, stopping={"rule": "date", "until": until}).record(NULL, through="2001-01-01")
    lab.record(NULL, through=until)
    assert lab.verify().codes == codes


@pytest.mark.parametrize(
    "typed",
    [
        [(2, 100, NULL), (1, 100, NULL), (2, 200, LATER)],
        [(11, 100, NULL), (1, 100, NULL), (2, 200, LATER)],
        [(1, 100, NULL), (1, 200, LATER), (2, 200, LATER)],
        [(1, 10, NULL), (1, 100, NULL), (2, 200, LATER)],
    ],
)
def test_a_mistyped_look(lab, typed):
    lab.frozen(PAIR, stopping=LOOKS)
    for look, n, values in [*typed, (3, 300, {"a": 0.001, "b": 0.5})]:
        lab.record(values, look=look, n=n)
    verified(lab.verify())
    assert [(row["look"], row["decision"]) for row in lab.rows()] == [("3", "rejected"), ("3", "not rejected")]


def test_a_size_that_is_raised_until_a_boundary_is_crossed(lab):
    lab.frozen(PAIR, stopping=LOOKS).record({"a": 0.001, "b": 0.5}, look=1, n=100)
    assert lab.verify().families[0].rejected == 0
    lab.record({"a": 0.001, "b": 0.5}, look=1, n=190)
    refused(lab.verify(), "stopping-violated")


def test_the_same_values_at_two_sizes_are_two_looks(lab):
    lab.frozen(PAIR, stopping=LOOKS)
    for look in (1, 2, 3):
        lab.record(NULL, look=look, n=100 * look)
    assert lab.verify().findings == []


def test_a_comment_that_is_added_and_taken_out(lab):
    frozen = lab.scripted().read("analysis.py")
    lab.write("analysis.py", frozen + "# Tidy later\n")
    lab.run()
    refused(lab.verify(), "analysis-changed")
    lab.write("analysis.py", frozen)
    lab.run(reason="Restored")
    verified(lab.verify())


def test_frozen_code_on_other_data_bears_out_no_other_code(lab):
    frozen = lab.scripted().read("analysis.py")
    lab.write("analysis.py", frozen + "DROP = True\n")
    lab.run()
    lab.write("analysis.py", frozen)
    lab.write("data.csv", lab.read("data.csv") + "\n")
    lab.run()
    refused(lab.verify(), "analysis-changed")


def test_a_codebook_that_is_added_to_the_data(lab):
    in_a_folder(lab).run()
    lab.write("data/codebook.txt", "p: a p-value")
    lab.run()
    verdict = lab.verify()
    verified(verdict)
    assert "The values are the same" in message(verdict, "data-changed")


@pytest.mark.parametrize("name", ["Thumbs.db", "sub/desktop.ini", "~$in.xlsx", "__MACOSX/in.csv"])
def test_litter_is_not_data(lab, name):
    lab.write(f"data/{name}", "x")
    in_a_folder(lab).run()
    lab.write(f"data/{name}", "y")
    lab.run()
    assert lab.verify().findings == []


def test_an_accent_is_one_name_however_it_is_spelt(lab):
    decomposed = in_a_folder(lab).write(unicodedata.normalize("NFD", "data/é.txt"), "x")
    lab.run()
    decomposed.rename(lab.path / "data/é.txt")
    lab.run()
    assert lab.verify().findings == []


def test_a_stored_hash_of_litter_and_decomposed_accents_is_still_matched(lab):
    in_a_folder(lab).write("data/Thumbs.db", "x")
    lab.write("data/é.txt", "y")
    files = {unicodedata.normalize("NFD", path.name): path.read_bytes() for path in (lab.path / "data").iterdir()}
    listing = "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    stored = {"sha256": hashlib.sha256(listing.encode()).hexdigest(), "size": sum(map(len, files.values()))}
    lab.forge("run", format=1, command="cp data/in.csv out.csv", data={"data": stored}, results="out.csv")
    lab.run()
    assert lab.log()[-2].record.data["data"].plain() == stored
    assert lab.replay()[0].reproduced


def test_parts_that_are_kept_among_the_data_are_not_data(lab):
    lab.frozen(PAIR, analysis={"data": "data"}).write("data/raw.csv", "x")
    lab.record(lab.write("data/a.csv", "id,p\na,0.01\n"))
    lab.record(lab.write("data/b.csv", "id,p\nb,0.3\n"))
    assert lab.verify().findings == []


def test_data_edited_between_recorded_parts(lab):
    lab.frozen(PAIR, analysis={"data": "raw.csv"}).write("raw.csv", "1\n2\n")
    lab.record({"a": 0.01})
    lab.write("raw.csv", "1\n")
    lab.record({"b": 0.04})
    refused(lab.verify(), "data-changed")


@pytest.mark.parametrize("command", ["cp data/in.csv out.csv && test -e ready", "cat data/in.csv ready > out.csv"])
def test_data_edited_after_a_failed_run_that_wrote_results(lab, command):
    with pytest.raises(InputError, match="add --reason"):
        in_a_folder(lab, command).run()
    lab.write("data/in.csv", "id,p\na,0.001\nb,0.03\n")
    lab.write("ready", "")
    lab.run()
    refused(lab.verify(), "data-changed")


def test_data_mended_after_a_failed_run_that_wrote_nothing(lab):
    with pytest.raises(InputError, match="costs nothing"):
        in_a_folder(lab, "cat data/other.csv > out.csv").run()
    lab.write("data/other.csv", "id,p\na,0.001\nb,0.03\n")
    lab.run()
    verified(lab.verify())


def test_a_stored_failure_with_no_exit_code_still_costs_nothing(lab):
    data = {"data": {"sha256": "0" * 64, "size": 1}}
    run = in_a_folder(lab).forge("run", command="cp data/in.csv out.csv", data=data, results="out.csv")
    lab.forge("failure", run=run, why="unusable-results")
    lab.run()
    verified(lab.verify())


def test_parts_at_two_sizes(lab):
    lab.frozen(PAIR, stopping=FIXED).record({"a": 0.004}, n=200)
    lab.record({"b": 0.04}, n=240)
    refused(lab.verify(), "stopping-violated")


@pytest.mark.parametrize(("old", "new"), [("import shutil", "import shutil\nCUT = 2"), ("copyfile", "copy")])
def test_code_amended_while_the_data_exist(lab, old, new):
    lab.scripted().edit("analysis.py", old, new)
    lab.amend("Tidied")
    lab.run()
    qualified(lab.verify(), "data-seen")


def test_code_amended_before_there_are_data(lab):
    (lab.scripted().path / "data.csv").unlink()
    lab.edit("analysis.py", "copyfile", "copy")
    lab.amend("Tidied")
    lab.data(P).run()
    verified(lab.verify())


def test_a_reason_that_explains_no_departure_is_a_disclosure(lab):
    lab.frozen(PAIR).record(NULL, reason="Three outliers were dropped")
    qualified(lab.verify(), "deviation")


def test_a_reason_for_mending_a_misspelt_id_is_a_note(lab):
    lab.frozen(PAIR).record({"a": 0.04, "bb": 0.3})
    lab.record(NULL, reason="An id was misspelt")
    verified(lab.verify())


def test_a_command_may_start_with_a_word_of_the_shell(lab):
    in_a_folder(lab, "umask 022 && cp data/in.csv out.csv").run()
    verified(lab.verify())


def notebook(source, outputs=()):
    cell = {"cell_type": "code", "metadata": {}, "source": [source], "execution_count": 1, "outputs": list(outputs)}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {"widgets": list(outputs)}, "cells": [cell]})


ROW = {"output_type": "stream", "name": "stdout", "text": ["participant-0042"]}
WITH_A_NOTEBOOK = {"command": f"{PYTHON} analysis.py", "code": ["a.ipynb"]}


def test_a_notebook_is_its_source_cells(lab):
    lab.write("a.ipynb", notebook("rows.head()", [ROW]))
    lab.scripted(analysis=WITH_A_NOTEBOOK).write("a.ipynb", notebook("rows.head()", [ROW, ROW]))
    lab.run()
    assert lab.verify().findings == []
    with zipfile.ZipFile(lab.bundle("../blind.zip", blind=True)) as bundle:
        packed = b"".join(map(bundle.read, bundle.namelist()))
    assert b"rows.head()" in packed
    assert b"participant" not in packed


def test_a_notebook_whose_source_has_changed(lab):
    lab.write("a.ipynb", notebook("rows.head()"))
    lab.scripted(analysis=WITH_A_NOTEBOOK).write("a.ipynb", notebook("rows.dropna()", [ROW]))
    lab.run()
    told = message(lab.verify(), "analysis-changed")
    assert "+rows.dropna()" in told
    assert "participant" not in told


def test_a_notebook_that_cannot_be_stripped_is_not_stored(lab):
    lab.write("a.ipynb", notebook("rows.head()", [ROW])[:-9])
    with pytest.raises(InputError, match="save it again"):
        lab.scripted(analysis=WITH_A_NOTEBOOK)


def test_stored_outputs_stop_a_bundle(tmp_path):
    lab = Lab(tmp_path / "study").frozen()
    stored = notebook("rows.head()", [ROW]).encode()
    name = f"{hashlib.sha256(stored).hexdigest()}.txt"
    lab.write(f"records/files/{name}", stored)
    lab.forge("run", command="jupyter execute a.ipynb", code={"a.ipynb": name}, results="out.csv")
    with pytest.raises(InputError, match=rf"{name}, the copy of a\.ipynb"):
        lab.bundle("../study.zip")
    assert not (tmp_path / "study.zip").exists()


def test_a_comment_and_a_codebook_together(lab):
    lab.write("copy.sh", "cp data/in.csv out.csv\n")
    lab.frozen(PAIR, analysis={"command": "sh copy.sh", "code": "copy.sh", "data": "data", "results": "out.csv"})
    lab.write("data/in.csv", "id,p\na,0.001\nb,0.3\n")
    lab.write("copy.sh", "# Tidy later\ncp data/in.csv out.csv\n")
    lab.run()
    lab.write("copy.sh", "cp data/in.csv out.csv\n")
    lab.write("data/codebook.txt", "p: a p-value")
    lab.run()
    verified(lab.verify())


def test_a_hidden_file_of_data_is_data(lab):
    in_a_folder(lab, "cp data/.RData out.csv")
    for id_ in "ab":
        lab.write("data/.RData", f"id,p\n{id_},0.01\n")
        lab.run()
    refused(lab.verify(), "data-changed")


def test_a_part_with_too_few_rows_that_came_first(lab):
    early = [{"id": "a", "p": 0.01, "n": 120}]
    lab.frozen(PAIR, stopping=FIXED).record(early)
    lab.record([{"id": "b", "p": 0.02, "n": 200}])
    qualified(lab.verify(), "stopping-violated")
    lab.record(early, n=200)
    verified(lab.verify())


def test_a_reason_on_the_same_record_again_is_a_disclosure(lab):
    lab.frozen(PAIR, stopping=FIXED).record(NULL, n=200)
    lab.record(NULL, n=200, reason="We dropped twelve outliers")
    qualified(lab.verify(), "deviation")
