"""What a run is made from: its code, the source around it, its programs and its lock files."""

import json
import os
import platform
import re
import subprocess
import zipfile

import pytest
from support import PYTHON, family, message, needs, qualified, refused, stage, verified

from ledger.analysis import credentials
from ledger.errors import InputError
from ledger.study.runs import programs

PAIR = family("holm", ["a", "b"])
COPY = "import shutil\nshutil.copyfile('data.csv', 'results.csv')\n"
VALUES = {"a": 0.01, "b": 0.5}


def frozen(lab, files, *, tracked=True, **analysis):
    lab.draft()
    for name, text in {"analysis.py": COPY, **files}.items():
        lab.write(name, text)
    if tracked:
        lab.commit()
    usual = {"command": f"{PYTHON} analysis.py", "data": ["data.csv"], "results": "results.csv"}
    return lab.frozen(PAIR, analysis=usual | analysis).data(VALUES)


def last(lab, kind):
    return [entry.record for entry in lab.log() if entry.record.kind == kind][-1]


def stored(lab):
    return b"".join(path.read_bytes() for path in lab.path.glob("records/**/*") if path.is_file())


def test_a_folder_gives_its_source_and_settings_and_nothing_else(lab):
    files = [
        "R/fit.R",
        "R/deep/plot.R",
        "R/priors.yaml",
        "R/patients.csv",
        "R/pilot.json",
        "R/.env",
        "R/local.R",
        "R/__pycache__/a.py",
    ]
    frozen(lab, dict.fromkeys(files, "x") | {".gitignore": "local.R"}, code=["analysis.py", "R/"])
    assert set(last(lab, "plan").code) == {"analysis.py", "R/fit.R", "R/deep/plot.R", "R/priors.yaml"}
    assert "unless you list them by name: R/patients.csv, R/pilot.json." in str(lab.check())


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("**/*.py", {"analysis.py", "src/a.py", "src/b/c.py"}),
        ("src/*.py", {"src/a.py"}),
        ("src/*", {"src/a.py", "src/b/c.py"}),
        ("src/*.txt", {"src/terms.txt"}),
        (".", {"analysis.py", "src/a.py", "src/b/c.py"}),
    ],
)
def test_a_pattern_gives_what_it_matches(lab, pattern, expected):
    files = ["src/a.py", "src/b/c.py", "src/terms.txt", "env/lib/site-packages/d.py"]
    frozen(lab, dict.fromkeys(files, "x"), code=[pattern])
    assert set(last(lab, "plan").code) == expected


def test_a_pattern_that_matches_nothing_does_not_freeze(lab):
    with pytest.raises(InputError, match=r"line \d+: .*'R/\*\.R' gives no source file"):
        frozen(lab, {}, code=["R/*.R"])


def test_a_folder_never_gives_the_data_or_the_results(lab):
    files = {"work/a.py": "x", "work/raw/people.json": "Private", "work/out.json": "Private"}
    lab.draft().write("analysis.py", COPY)
    for name, text in files.items():
        lab.write(name, text)
    analysis = {"command": "true", "code": ["work"], "data": ["work/raw"], "results": "work/out.json"}
    lab.frozen(PAIR, analysis=analysis, prior_data="unseen")
    assert b"Private" not in stored(lab)


@pytest.mark.parametrize("change", ["edit", "add", "remove"])
def test_any_change_of_source_in_a_folder_is_a_departure(lab, change):
    frozen(lab, {"R/fit.R": "x", "R/more.R": "y"}, code=["analysis.py", "R"])
    if change == "remove":
        (lab.path / "R/fit.R").unlink()
    else:
        lab.write("R/fit.R" if change == "edit" else "R/new.R", "z")
    lab.run()
    refused(lab.verify(), "analysis-changed")


def test_what_a_run_leaves_in_a_folder_of_code_is_no_change(lab):
    frozen(lab, {"R/fit.R": "x"}, code=["analysis.py", "R"])
    for name in ("R/fit.json", "R/figure.png", "R/fit.nbconvert.ipynb"):
        lab.write(name, "{}")
    lab.run()
    verified(lab.verify())


def test_with_no_code_listed_a_changed_helper_is_a_departure(lab):
    frozen(lab, {"lib/helper.R": "cut <- 3", "README.md": "One"})
    assert "copied into the ledger: analysis.py, lib/helper.R." in str(lab.check())
    lab.write("lib/helper.R", "cut <- 2")
    lab.write("README.md", "Two")
    lab.run()
    refused(verdict := lab.verify(), "analysis-changed")
    assert "lib/helper.R had changed" in message(verdict, "analysis-changed")


def test_before_any_commit_the_named_script_is_frozen_and_its_helper_is_watched(lab):
    files = {"analysis.py": f"import helper\n{COPY}", "helper.py": "CUT = 3", "scratch.py": "Private"}
    frozen(lab, files, tracked=False)
    lab.write("helper.py", "CUT = 2")
    lab.run()
    assert list(last(lab, "plan").code) == ["analysis.py"]
    assert "since the freeze: helper.py. Any may" in message(lab.verify(), "note")
    assert b"scratch" not in stored(lab) and b"CUT" not in stored(lab)


def test_tracked_source_that_the_code_leaves_out_is_named_once_it_changes(lab):
    files = {"helper.py": "CUT = 3\n", "same.py": "x\n", "gone.py": "", "config.yaml": "a: 1", "README.md": "One"}
    frozen(lab, files, code=["analysis.py"])
    for name, text in {"helper.py": "CUT = 2", "same.py": "x\r\n", "config.yaml": "a: 2", "new.R": ""}.items():
        lab.write(name, text)
    lab.write("README.md", "Two")
    (lab.path / "gone.py").unlink()
    lab.commit()
    lab.run()
    lab.run()
    verified(verdict := type(lab)(lab.path).verify())
    (note,) = verdict.findings
    assert "freeze: config.yaml, helper.py, new.R (new), gone.py (removed)." in note.message


def test_a_plan_of_format_1_has_git_name_its_changed_source(lab):
    lab.draft().write("helper.py", "CUT = 3")
    lab.write("analysis.py", COPY)
    lab.commit()
    analysis = {"command": f"{PYTHON} analysis.py", "code": ["analysis.py"], "results": "results.csv"}
    lab.frozen_in_format_1(PAIR, analysis=analysis).data(VALUES).write("helper.py", "CUT = 2")
    lab.run()
    assert message(lab.verify(), "note").endswith('analysis.code: helper.py."')


def test_a_script_for_figures_that_comes_after_the_analysis_is_no_amendment_of_it(lab):
    frozen(lab, {}).run()
    lab.write("figures.py", "x")
    lab.commit()
    lab.edit("plan.yaml", "Checkout", "A better title")
    lab.amend("The title")
    verified(lab.verify())


def test_a_later_stage_s_script_may_change_after_an_earlier_stage_has_run(lab):
    def wave(id_):
        analysis = {"command": f"{PYTHON} {id_}.py", "results": "results.csv"}
        lab.write(f"{id_}.py", COPY)
        return stage(id_, family("holm", [f"{id_}-a"], id=id_), analysis=analysis)

    lab.draft(stages=[wave("one"), wave("two")]).commit()
    lab.freeze()
    lab.data({"one-a": 0.2}).run(stage="one", n=100)
    lab.write("two.py", f"# Better\n{COPY}")
    lab.amend("Before its data")
    lab.data({"two-a": 0.2}).run(stage="two", n=100)
    verified(lab.verify())


def test_a_run_records_its_commit_and_the_version_of_its_python(lab):
    frozen(lab, {})
    commit = lab.git("rev-parse", "HEAD").strip()
    lab.run()
    (run,) = lab.verify().runs
    assert (run.commit, run.versions["python"], run.clean) == (commit, platform.python_version(), False)


def test_a_script_of_r_records_the_version_of_r_and_not_of_python(lab):
    rscript = needs("Rscript")
    script = 'd <- read.csv("data.csv")\nwrite.csv(data.frame(id = d$id, p = d$p), "results.csv")\n'
    lab.write("fit.R", script)
    lab.frozen(PAIR, analysis={"command": "Rscript fit.R", "data": ["data.csv"], "results": "results.csv"})
    lab.data(VALUES).run(clean=True)
    version = subprocess.run([rscript, "-e", "cat(format(getRversion()))"], capture_output=True, text=True).stdout
    versions = last(lab, "run").versions
    assert versions["R"] == version and "python" not in versions
    assert [replay.reproduced for replay in lab.replay(lambda text: None)] == [True]


@pytest.mark.parametrize(
    ("command", "languages", "expected"),
    [
        ("julia --project fit.jl", ["julia"], {"julia": "1.10.4"}),
        ("THREADS=2 nice julia fit.jl > out.csv", [], {"julia": "1.10.4"}),
        ("stata-mp -b do fit.do && julia a.jl", ["stata"], {"stata": "18", "julia": "1.10.4"}),
        ("cd own && ./julia fit.jl", [], {"julia": "1.6.7"}),
        ("uv run --frozen julia fit.jl", [], {"julia": "1.6.7"}),
        ("sh all.sh", ["julia"], {"julia": "1.10.4 (on the PATH)"}),
        ("docker run image julia fit.jl", ["julia"], {}),
        ("./analyse", [], {}),
    ],
)
def test_a_version_is_asked_of_the_program_that_would_run(lab, monkeypatch, command, languages, expected):
    stand_ins = {
        "bin/julia": "echo julia version 1.10.4",
        "own/julia": "echo julia version 1.6.7",
        "bin/stata-mp": 'read line; echo ". $line"; echo 18',
        "bin/uv": 'own/"$3" "$4"',
        "bin/docker": "touch started",
        "analyse": "touch started",
    }
    for name, text in stand_ins.items():
        lab.write(name, f"#!/bin/sh\n{text}\n").chmod(0o700)
    monkeypatch.setenv("PATH", f"{lab.path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    assert programs.versions(command, lab.path, languages) == expected
    assert not (lab.path / "started").exists()


SECRETS = [
    "--extra-index-url https://reader:hunter2@packages.example.invalid/simple",
    "tool @ git+https://hunter2@git.example.invalid/lab/tool.git@v1",
    "tool @ https://user:p@hunter2@git.example.invalid/tool.zip",
    '"URL": "https://files.example.invalid/a.tar.gz?sig=hunter2&rev=abc"',
    "  - https://conda.example.invalid/t/xy-hunter2-0123-4567/lab",
    '"RemoteAuthToken": "hunter2",',
    'password = "hunter2"',
    "  api_key: hunter2",
    "# GITHUB_PAT=hunter2",
    "PGPASSWORD=hunter2",
    "# ghp_hunter2hunter2hunter2",
    "variables:\r\n  DATABASE: hunter2\r\n",
    "prefix: /home/hunter2/miniconda3/envs/lab",
    "prefix: C:\\Users\\hunter2\\envs\\lab",
    "lab @ file:///Users/hunter2/lab",
]
PINS = """tiktoken==0.7.0
azure-keyvault-secrets>=4
  - jwt-token=1.0.2=py_0
api-key = ">=1.2"
"secret": {
"Hash": "0d3d8fd3ab"
tool @ git+ssh://git@git.example.invalid/lab/tool.git@v1
source = { git = "https://git.example.invalid/tool?rev=abc#abc" }
"""


@pytest.mark.parametrize("line", SECRETS)
def test_a_lock_file_loses_its_credentials_and_keeps_its_pins(line):
    kept = credentials.removed_from(f"{PINS}{line}\n{PINS}")
    assert "hunter2" not in kept and kept.startswith(PINS) and kept.endswith(PINS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lock_files_are_stored_with_a_run_and_left_out_of_a_blind_bundle(lab, encoding):
    requirements = f"numpy==2.1.0\n{SECRETS[0]}\n".encode(encoding)
    files = {"requirements.txt": requirements, "renv.lock": json.dumps({"R": "4.4"}), "env/session.txt": "lme4 1.1"}
    frozen(lab, files, environment=["env/session.txt"]).run()
    assert set(last(lab, "run").environment) == set(files)
    assert b"numpy==2.1.0" in stored(lab) and b"hunter2" not in stored(lab).replace(b"\0", b"")
    for name, blind in {"plain.zip": False, "blind.zip": True}.items():
        with zipfile.ZipFile(lab.bundle(name, blind=blind)) as bundle:
            assert any(b"lme4" in bundle.read(member) for member in bundle.namelist()) != blind
        assert lab.cli("verify", name).code == 0


def test_a_lock_file_that_is_listed_as_code_loses_its_credentials_too(lab):
    frozen(lab, {"requirements.txt": SECRETS[0]}, code=["analysis.py", "requirements.txt"]).run()
    assert b"hunter2" not in stored(lab)
    verified(lab.verify())


def test_a_listed_lock_file_that_is_absent_stops_the_run_before_it_starts(lab):
    before = frozen(lab, {}, environment=["renv.lock"]).snapshot()
    with pytest.raises(InputError, match=re.escape("environment file renv.lock is not there")):
        lab.run()
    assert lab.snapshot() == before


def test_data_behind_a_link_to_a_folder_are_hashed(lab, tmp_path):
    frozen(lab, {}, data=["data"])
    (tmp_path / "share").mkdir()
    (tmp_path / "share/loop").symlink_to(tmp_path / "share")
    lab.write("data/a.csv", "1")
    (lab.path / "data/raw").symlink_to(tmp_path / "share")
    for rows, values in (("1", VALUES), ("2", VALUES | {"b": 0.4})):
        (tmp_path / "share/b.csv").write_text(rows)
        lab.data(values).run(reason="More rows" if rows == "2" else None)
    qualified(lab.verify(), "data-changed")


def test_a_helper_elsewhere_in_the_repository_is_watched_if_the_code_names_it(lab):
    lab.draft().write("lib/helpers.R", "cut <- 3")
    lab.write("lib/unrelated.R", "x")
    lab.commit()
    study = frozen(type(lab)(lab.path / "two"), {"analysis.py": f"# ../lib/helpers.R\n{COPY}"}, tracked=False)
    lab.write("lib/helpers.R", "cut <- 2")
    lab.write("lib/unrelated.R", "y")
    study.run()
    assert "since the freeze: ../lib/helpers.R. Any" in message(study.verify(), "note")


def test_check_names_what_a_clean_run_would_lack_and_what_nothing_watches(lab):
    frozen(lab, {"analysis.py": f"# config.yaml\n{COPY}", "config.yaml": "a: 1"}).write("R/helper.R", "x")
    said = str(lab.check())
    assert "The code names config.yaml, which" in said and "would go unnoticed: R/helper.R." in said


def test_a_secret_after_another_on_the_same_line_is_removed():
    line = '{"URL":"https://a.example.invalid/x?token=hunter2","RemoteAuthToken":"hunter2","Version":"1.0"}'
    assert "hunter2" not in (kept := credentials.removed_from(line)) and '"Version":"1.0"' in kept


def test_stages_that_share_a_command_and_not_their_code_must_be_told_apart(lab):
    waves = [stage(id_, family("holm", [f"{id_}-a"], id=id_), prior_data="none") for id_ in ("one", "two")]
    analysis = {"command": f"{PYTHON} analysis.py", "results": "results.csv"}
    lab.write("analysis.py", COPY)
    lab.frozen(stages=waves[:1], analysis=analysis).data({"one-a": 0.2}).run(n=100)
    lab.write("later.py", "x")
    lab.draft(stages=waves, analysis=analysis).commit()
    lab.amend("A second wave")
    with pytest.raises(InputError, match="--stage"):
        lab.data({"two-a": 0.2}).run(n=100)
    lab.run(stage="two", n=100)
    verified(lab.verify())


@pytest.mark.parametrize("words", ["--password hunter2", "--db-password 'hunter2'", "-api-key hunter2"])
def test_a_password_after_its_option_is_never_recorded(lab, words):
    command = f"{PYTHON} -c pass {words}"
    with pytest.raises(InputError, match="a command is recorded for good"):
        lab.frozen(analysis={"command": command, "results": "out.csv"})
    with pytest.raises(InputError, match="a command is recorded for good"):
        lab.frozen().run(command, results="out.csv")
    assert [entry.record.kind for entry in lab.log()] == ["plan"]


@pytest.mark.parametrize(
    "words", ["--password $PASSWORD", "--no-password db", "--password-file keys", "--password --db x"]
)
def test_an_option_that_gives_no_password_freezes(lab, words):
    verified(lab.frozen(analysis={"command": f"{PYTHON} -c pass {words}", "results": "out.csv"}).verify())
