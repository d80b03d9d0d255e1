"""Pipelines: clean runs, reruns with nothing to do, and values that come back a little different."""

import os
import sys
import time

import pytest
from support import PYTHON, family, message, needs, refused, verified

from ledger.errors import InputError

PAIR = family("holm", ["a", "b"])
MAKEFILE = "results.csv: {0}/tidy.csv\n\tcp $< $@\n{0}/tidy.csv: data/raw.csv\n\tmkdir -p {0} && cp $< $@\n"
HONEST, FORGED = "id,p\na,0.97\nb,0.5\n", "id,p\na,0.00003\nb,0.5\n"


def pipeline(lab, intermediates="build", **keys):
    needs("make")
    lab.write("Makefile", MAKEFILE.format(intermediates))
    lab.frozen(PAIR, analysis={"command": "make -s", "data": ["data"], "results": "results.csv"}, **keys)
    age(lab.write("data/raw.csv", HONEST))
    return lab


def age(path):
    os.utime(path, (time.time() - 100,) * 2)


def replayed(lab):
    return [replay.reproduced for replay in lab.replay(lambda text: None)]


def test_an_edited_intermediate_cannot_reach_a_clean_run(lab):
    pipeline(lab).write("build/tidy.csv", FORGED)
    assert "`ledger run --clean` rules that out" in str(lab.check())
    assert lab.cli("run", "--clean").code == 0
    assert lab.decisions()["a"] == "not rejected" and lab.read("results.csv") == HONEST
    verified(verdict := lab.verify())
    assert [run.clean for run in verdict.runs] == [True] and "Run 2 was clean" in lab.cli("verify").out
    assert not any("intermediate" in line for line in verdict.not_checked)


def test_a_run_in_place_is_said_not_to_be_clean_and_a_clean_one_exposes_it(lab):
    pipeline(lab).write("build/tidy.csv", FORGED)
    lab.run()
    assert any("run 2 was not clean" in line for line in lab.verify().not_checked)
    assert replayed(lab) == [False]
    lab.run(clean=True)
    refused(lab.verify(), "result-replaced")


def test_a_clean_run_bears_out_one_in_place(lab):
    pipeline(lab).run()
    lab.run(clean=True)
    assert not any("intermediate" in line for line in lab.verify().not_checked)


def test_old_results_among_the_data_are_not_taken_along(lab):
    needs("make")
    lab.write("Makefile", "data/out.csv:\n\tcp data/raw.csv $@\n")
    lab.frozen(PAIR, analysis={"command": "make -s", "data": ["data"], "results": "data/out.csv"})
    lab.write("data/raw.csv", HONEST)
    lab.write("data/out.csv", FORGED)
    lab.run(clean=True)
    lab.write("data/out.csv", FORGED)
    assert lab.decisions()["a"] == "not rejected" and replayed(lab) == [True]


def test_a_clean_run_finds_a_program_that_is_installed_in_the_study_and_no_other_file_there(lab):
    (lab.path / ".venv/bin").mkdir(parents=True)
    (lab.path / ".venv/bin/python").symlink_to(sys.executable)
    lab.write("fit.py", "import os, shutil\nassert sorted(os.listdir()) == ['fit.py', 'in.csv'] and os.path.samefile"
              "(__file__, 'fit.py')\nshutil.copy('in.csv', 'out.csv')")  # fmt: skip
    lab.frozen(
        PAIR, analysis={"command": f".venv/bin/python {lab.path}/fit.py", "data": "in.csv", "results": "out.csv"}
    )
    lab.write("in.csv", HONEST)
    lab.run(clean=True)
    verified(lab.verify())


def test_a_clean_run_that_needs_an_unlisted_file_fails_and_says_why(lab):
    lab.write("fit.py", "open('build/tidy.csv')")
    lab.write("build/tidy.csv", FORGED)
    lab.frozen(PAIR, analysis={"command": f"{PYTHON} fit.py", "results": "results.csv"})
    with pytest.raises(InputError, match="only the plan's code and data"):
        lab.run(clean=True)


@pytest.mark.parametrize("intermediates", ["build", "data"])
def test_a_rerun_with_nothing_to_do_is_no_failure(lab, intermediates):
    pipeline(lab, intermediates).run()
    assert "nothing to do" in " ".join(lab.run().remarks)
    assert "failure" not in {entry.record.kind for entry in lab.log()}
    verified(lab.verify())


@pytest.mark.parametrize("change", ["results", "code", "first run", "look"])
def test_files_that_no_like_run_wrote_are_not_taken(lab, change):
    looks = {"stopping": {"rule": "group-sequential", "looks": [50, 100]}} if change == "look" else {}
    pipeline(lab, **looks)
    if change == "first run":
        lab.write("build/tidy.csv", HONEST)
    else:
        lab.run(look=1)
    if change in ("results", "first run"):
        lab.write("results.csv", FORGED)
    if change == "code":
        lab.write("Makefile", lab.read("Makefile").replace("cp", "cp -p"))
    with pytest.raises(InputError, match=r"did not write results\.csv.*--clean"):
        lab.run(look=2 if change == "look" else 1)


def test_new_data_that_a_pipeline_ignores_do_not_pass_for_analysed(lab):
    pipeline(lab).run()
    age(lab.path / "results.csv")
    age(lab.path / "build/tidy.csv")
    os.utime(lab.path / "results.csv", (time.time() - 50,) * 2)
    lab.write("data/more.csv", "1")
    with pytest.raises(InputError, match="did not write"):
        lab.run()


def noisy(lab, p):
    lab.write(
        "fit.py", f"import os\nopen('out.csv', 'w').write('id,p\\na,%r\\nb,0.9' % ({p} * float(os.environ['BY'])))"
    )
    return lab.frozen(PAIR, analysis={"command": f"{PYTHON} fit.py", "results": "out.csv"})


@pytest.mark.parametrize(
    ("p", "factor", "is_the_same"), [(0.01, 1 + 9e-7, True), (0.01, 1 + 2e-6, False), (0.025, 1 + 9e-7, False)]
)
def test_values_within_a_millionth_that_change_no_decision_are_the_same(lab, monkeypatch, p, factor, is_the_same):
    monkeypatch.setenv("BY", "1")
    noisy(lab, p).run()
    monkeypatch.setenv("BY", repr(factor))
    assert replayed(lab) == [is_the_same]
    lab.run()
    assert [finding.code for finding in lab.verify().findings if finding.code != "note"] == (
        [] if is_the_same else ["result-replaced"]
    )


def test_slight_changes_that_add_up_are_a_replacement(lab):
    lab.frozen(PAIR)
    for step in range(3):
        lab.record({"a": 0.01 * (1 + 7e-7 * step), "b": 0.5})
    assert "result 4" in message(lab.verify(), "result-replaced")


def test_a_failed_clean_run_leaves_the_study_s_results_as_they_were(lab):
    lab.write("fit.py", "open('results.csv', 'w').write('id,p')\nraise SystemExit(1)")
    lab.frozen(PAIR, analysis={"command": f"{PYTHON} fit.py", "results": "results.csv"}).write("results.csv", HONEST)
    with pytest.raises(InputError, match="exit code 1"):
        lab.run(clean=True)
    assert lab.read("results.csv") == HONEST
