"""One clear message that names the file, the place and the remedy; exit 2; and the ledger as it was."""

import contextlib
import re
import shlex
import shutil
import subprocess

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LEDGER, Lab, P, command, environment, family, plan

from ledger import LedgerError, formats, results, yaml_text
from ledger.audit import audit, recompute
from ledger.claims import reading, sheets
from ledger.decide import draft, roster
from ledger.model.dossier import Dossier
from ledger.store import record_files
from ledger.study import loading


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


# Generated nonsense gets only clear errors: anything but a LedgerError fails these tests.

WORDS = [
    *"id p e m01 m02 0.5 <.001 1e-400 1e400 ns NA -1 adjusted decision level look family label rejected".split(),
    *["estimate", "95% CI", "1 (0, 2)", "n", "*", "", " ", '"', "1,5", "é", "LOG10P", "inf", "procedure"],
]
word = st.sampled_from(WORDS)
grids = st.integers(1, 5).flatmap(
    lambda width: st.lists(st.lists(word, min_size=width, max_size=width), min_size=1, max_size=5)
)
nonsense = st.recursive(
    word | st.sampled_from(["holm", "graph", "lord", "1/0", "nan", "anytime", "1" * 400]) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(word | st.sampled_from(["grid", "file", "rule", "gamma"]), inner, max_size=3)
    ),
    max_leaves=6,
)


def mutated(draw, value):
    """The same structure, with nonsense in one place."""
    if isinstance(value, dict | list) and value and draw(st.integers(0, 7)):
        key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        value = value.copy()
        value[key] = mutated(draw, value[key])
        return value
    return draw(nonsense)


RICH = plan(
    family("graph", [{"id": "a", "weight": 1, "passes": {"b": 1}, "direction": "less"}, "b"], id="first"),
    family("addis", {"grid": {"x": ["c", "d"]}}, after="first", options={"gamma": [0.5, 0.25], "w0": 0.01}),
    family("tree-bh", ["e/f"], id="tree", options={"levels": [0.1, 0.1]}),
    stopping={"rule": "fixed", "n": 10, "tolerance": 1},
    analysis={"seed": 1, "code": ["x"]},
)


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    return loading.undamaged(
        Lab(tmp_path_factory.mktemp("fuzzed"))
        .recorded(family(hypotheses=["m01", "m02"]), values={"m01": "<0.001", "m02": 0.5})
        .path
    )


@settings(max_examples=400)
@given(st.data())
def test_the_plan_reader(data):
    text = data.draw(st.binary(max_size=40) | st.just(b"")) or yaml.safe_dump(mutated(data.draw, RICH)).encode()
    with contextlib.suppress(LedgerError):
        parsed = draft.parse(text)
        assert draft.parse(yaml_text.dump(parsed.plain())) == parsed
        roster.build(parsed, {})


@settings(max_examples=300)
@given(data=st.data())
def test_the_record_reader(state, data):
    fields = data.draw(st.sampled_from([entry.record.plain() for entry in state.ledger.entries]))
    with contextlib.suppress(LedgerError):
        record = record_files.decode(yaml.safe_dump(mutated(data.draw, fields)).encode(), "x")
        assert record_files.decode(record_files.encode(record), "x") == record


def read_file(content, name):
    return formats.read(content, name, sheets.rate_header)


def table_file(grid, suffix):
    if suffix == "html":
        return "<table>" + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in grid)
    separator, end = {"csv": (",", "\n"), "txt": ("  ", "\n"), "tex": (" & ", "\\\\")}[suffix]
    return "\\begin{tabular}{l}" * (suffix == "tex") + end.join(map(separator.join, grid))


@settings(max_examples=500)
@given(grid=grids, named=st.booleans(), suffix=st.sampled_from(["csv", "txt", "html", "tex"]))
def test_the_table_readers(state, grid, named, suffix):
    if named:
        grid = [
            [first, second, *row]
            for first, second, row in zip(
                ["id", "m01", "m02", "x", "m01"], ["p", "0.001", "0.5", "", "1"], grid, strict=False
            )
        ]
    content, name = table_file(grid, suffix).encode(), f"x.{suffix}"
    with contextlib.suppress(LedgerError):
        table = results.read_results(read_file(content, name), state.plan, state.roster).table
        assert "p" not in table or table["p"].drop_nulls().is_between(0, 1).all()
    with contextlib.suppress(LedgerError):
        audit(recompute(state), Dossier(claims=reading.read([read_file(content, name)], state.plan)))
    with contextlib.suppress(LedgerError):
        results.read_ids(content, name)


@given(
    st.binary(max_size=60),
    st.sampled_from([b"", b"PAR1", b"PK\x03\x04", b"\x1f\x8b", b"\xff\xfe"]),
    st.sampled_from(sorted(formats.REPORT_SUFFIXES)),
)
def test_arbitrary_bytes(content, magic, suffix):
    for reader in (read_file, results.read_ids, results.read_answers):
        with contextlib.suppress(LedgerError):
            assert reader(magic + content, f"x.{suffix}") is not None
