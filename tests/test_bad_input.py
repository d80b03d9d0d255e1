"""One clear message that names the file, the place and the remedy; exit 2; and the ledger as it was."""

import re
import shlex
import shutil
import subprocess

import pytest
from support import LEDGER, P, command, environment

from ledger.decide import draft


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("id,p\nm01,0.1\nm02,1.3\n", r"bad.csv, line 3, column 'p': 1.3 .* from 0 to 1. Correct it"),
        ("id,p\nm01,-0.1\n", "line 2.*from 0 to 1"),
        ("id,p\nm01,inf\n", "line 2.*from 0 to 1"),
        ("id,p\nm01,<0\n", "line 2.*from 0 to 1"),
        ("id,p\nm01,abc\n", r"bad.csv, line 2, column 'p': 'abc' is not a number. Write it like"),
        (
            "id,p\nm01,0.1\nm02,0.2\nm01,0.3\n",
            r"bad.csv, line 4: the id 'm01' is repeated; it is also on line 2. Keep one",
        ),
        ("", "bad.csv is empty. It needs a header"),
        ("id,p\n", "bad.csv has a header and no rows"),
        ("id,p\nother,0.1\n", "no row names a registered hypothesis"),
        ("id,t\nm01,2.1\n", r"no column of p-values.*columns: \{p: NAME\}"),
        ("\0\1\2", "not a text table"),
        (None, "bad.csv cannot be read"),
    ],
)
def test_bad_results(lab, content, said):
    before = lab.frozen().snapshot()
    if content is not None:
        lab.write("bad.csv", content)
    ran = lab.cli("record", "bad.csv")
    assert (ran.code, ran.out, ran.err.count("\n"), lab.snapshot()) == (2, "", 1, before)
    assert re.search(said, ran.err), ran.err


GOOD = """\
title: Recall
stopping: {rule: fixed, n: 200}
families:
  - id: primary
    level: 0.05
    procedure: holm
    hypotheses: [a, b]
"""
SECOND = "[a, b]\n  - {id: second, level: 0.05, procedure: holm, hypotheses: [c], after: primary}"


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"[a, b]": "[a, b"}, "line 8: this is not valid YAML.*line 7"),
        ({"    level": "\tlevel"}, "line 5: this is not valid YAML.*spaces"),
        ({GOOD: ""}, "is empty"),
        ({GOOD: "- a"}, "must be a set of"),
        ({"level": "levle"}, "line 5: 'levle' is not a key here. Did you mean 'level'"),
        ({"n: 200": "n: 200, tolerence: 2"}, "line 2.*Did you mean 'tolerance'"),
        ({"[a, b]": "[{id: a, lable: A}]"}, "line 7.*Did you mean 'label'"),
        ({"holm": "holm\n    level: 0.1"}, "line 7: the key 'level' is repeated"),
        ({"[a, b]": "[{id: a, label: Death, any cause}]"}, "line 7: 'any cause' has no value.*quotes"),
        ({"Recall": "TODO"}, "line 1: the template is not filled in"),
        ({"[a, b]": "\n    - a\n    - a"}, "line 9: the id 'a' is repeated"),
        ({"[a, b]": "[]"}, "has no hypotheses"),
        ({"[a, b]": "{file: none.txt}"}, "line 7: none.txt cannot be read"),
        ({"0.05": "5"}, "line 5: 'level' is 5.*less than 1"),
        ({"0.05": "abc"}, "line 5.*not a number"),
        ({"holm": "hlom"}, "line 6.*Did you mean 'holm'"),
        ({"fixed": "fixd"}, "line 2.*Did you mean 'fixed'"),
        ({"holm": "bh"}, "line 6: bh has no guarantee under arbitrary dependence.*would do: by, e-bh"),
        ({"holm": "by\n    criterion: fwer"}, "by controls fdr, not fwer.*would do: bonferroni, holm"),
        ({"holm": "by", "fixed, n: 200": "group-sequential, looks: [1, 2]"}, "no guarantee with interim looks"),
        ({"holm": "fixed-sequence", "fixed, n: 200": "anytime"}, "needs e-values"),
        ({"fixed, n: 200": "group-sequential, looks: [2, 2]"}, "must rise"),
        ({"fixed, n: 200": "date, until: 01/02/2030"}, "year-month-day"),
        ({"holm": "fallback", "[a, b]": "[{id: a, weight: 0.6}, {id: b, weight: 0.6}]"}, "sum to 1.2"),
        ({"holm": "graph", "[a, b]": "[{id: a, passes: {bb: 1}}, b]"}, "Did you mean 'b'"),
        ({"holm": "graph", "[a, b]": "[{id: a, passes: {b: 1.5}}, b]"}, "sum to 1.5"),
        ({"[a, b]": SECOND, "level: 0.05\n": "level: 0.05\n    after: second\n"}, "form a cycle"),
        ({"[a, b]": SECOND.replace("primary", "primery")}, "line 8.*Did you mean 'primary'"),
        ({"[a, b]": SECOND, "holm\n": "storey\n    dependence: independent\n"}, "cannot open a gate"),
        ({"[a, b]": SECOND.replace("[a", "[{id: a, weight: 2}"), "holm\n": "by\n"}, "cannot open a gate"),
        ({"holm": "holm\n    filter: {column: log2FoldChange, at_least: 1, why_independent: x}"}, "is the evidence"),
        ({"families": "analysis: {data: /home/x.csv}\nfamilies"}, "path from the study's folder"),
        ({"families": "exploratory: [a]\nfamilies"}, "both registered and exploratory"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_bad_plans(lab, changes, said):
    text = GOOD
    for old, new in changes.items():
        text = text.replace(old, new, 1)
    lab.draft().write("plan.yaml", text)
    for verb in ("check", "freeze"):
        ran = lab.cli(verb)
        assert (ran.code, ran.err.startswith("error: plan.yaml"), (lab.path / "records").exists()) == (2, True, False)
        assert re.search(said, ran.err), ran.err


def test_scalars_mean_what_the_writer_meant():
    text = (
        GOOD.replace("0.05", "5e-8")
        .replace("holm", "fallback")
        .replace("[a, b]", "[no, 010, 1.10, {id: on, weight: 1/3}]")
    )
    parsed = draft.parse(text.encode()).families[0]
    assert (parsed.level, [each.id for each in parsed.listed], parsed.listed[3].weight) == (
        5e-8,
        ["no", "010", "1.10", "on"],
        1 / 3,
    )


VERBS = [
    "check",
    "freeze",
    "status",
    "log",
    "verify",
    "report",
    "run",
    "note x",
    "record x.csv",
    "amend --reason x",
    "bundle -o x.zip",
    "replay",
]


@pytest.mark.parametrize("verb", VERBS)
def test_no_study_here(tmp_path, verb):
    ran = command(tmp_path, *verb.split())
    assert (ran.code, "ledger init" in ran.err, list(tmp_path.iterdir())) == (2, True, [])


def test_no_repository(lab):
    shutil.rmtree(lab.draft().path / ".git")
    ran = lab.cli("freeze")
    assert (ran.code, "git init" in ran.err, (lab.path / "records").exists()) == (2, True, False)


def test_no_git_stops_writing_and_not_verifying(twenty):
    def run(*arguments):
        return subprocess.run(
            [*LEDGER, *arguments],
            cwd=twenty.path,
            env=environment(PATH=""),
            capture_output=True,
            text=True,
            check=False,
        )

    noted, checked = run("note", "Hello"), run("verify")
    assert (noted.returncode, noted.stderr) == (
        2,
        "error: git is not installed, or not on the PATH. Install git, and try again.\n",
    )
    assert (checked.returncode, "Git history: git is not installed" in checked.stdout) == (0, True)


@pytest.mark.parametrize(
    "arguments",
    [
        "note ' '", "deviate --reason ''", "deviate --reason x --about 9", "enroll x", "amend --reason x",
        "record data.csv --n 0", "record data.csv --through soon", "record data.csv --look 2", "stamp --tsa file:///x",
        "sign --key data.csv", "verify data.csv", "init", "demo .", "-C nowhere log",
    ],
)  # fmt: skip
def test_wrong_calls(twenty, arguments):
    before = twenty.data(P).snapshot()
    ran = twenty.cli(*shlex.split(arguments))
    assert (ran.code, ran.err.startswith("error: "), twenty.snapshot()) == (2, True, before)
