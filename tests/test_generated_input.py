"""Generated plans, records and tables. A valid one is read, and reads back alike; any other gets a clear error.

Where an input may go either way, the test counts those that were read, so that it cannot pass by refusing them all.
"""

import contextlib
import random
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import Lab, family, plan, stage

from ledger import InputError, LedgerError, formats, results, yaml_text
from ledger.audit import audit, recompute
from ledger.claims import reading, sheets
from ledger.decide import draft, roster
from ledger.model.dossier import Dossier
from ledger.store import record_files
from ledger.study import loading

WORDS = [
    *"id p e m01 m02 0.5 <.001 1e-400 1e400 ns NA -1 adjusted decision level look family label rejected".split(),
    *["estimate", "95% CI", "1 (0, 2)", "n", "*", "", " ", '"', "1,5", "é", "LOG10P", "inf", "procedure"],
]
NONSENSE = [*WORDS, "holm", "graph", "lord", "1/0", "nan", "anytime", "1" * 400, "0.5", "2", "\x00", "𝑝"]
# Text that YAML would take for something else, if it were ever written without quotes.
AWKWARD_TEXT = ["no", "010", "5e-8", "a: b", "[x]", "# note", "größe", "*star", "null ", "it's", '"q"', "1/3", "~x"]
STOPPING = [
    {"rule": "fixed", "n": "1,200", "tolerance": "5%", "shortfall": 3},
    {"rule": "date", "until": "2030-01-31"},
    {"rule": "described", "text": "no"},
    {"rule": "group-sequential", "looks": [50, 100], "spending": "pocock", "sides": 1},
]
OPTIONS = {
    "bh": {},
    "hommel": {},
    "storey": {"lambda": "1/4"},
    "addis": {"gamma": [0.5, 0.25]},
    "e-bh": {"calibrator": "power"},
}


def valid_family(rng, id_, stopping, parent):
    """Give a family, and the ids that it registers."""
    procedures = ["holm", "graph", "fixed-sequence"]
    if stopping["rule"] != "group-sequential":
        procedures += OPTIONS
    procedure = rng.choice(procedures)
    keys = {"id": id_, "level": rng.choice([0.05, "5%", "1/40", "0,1", "5e-8"]), "options": OPTIONS.get(procedure, {})}
    if parent:
        keys["after"] = parent
    if procedure != "graph" and rng.random() < 0.3:
        grid = {"family": [id_], "week": ["010", "4"]}
        return family(procedure, {"grid": grid}, **keys), [f"{id_}/010", f"{id_}/4"]
    ids = [f"{id_} {text}".strip() for text in rng.sample(AWKWARD_TEXT, rng.randint(2, 4))]
    hypotheses = [
        {"id": name, "claim": rng.choice(AWKWARD_TEXT), "direction": rng.choice(["less", "Greater"])} for name in ids
    ]
    if procedure == "graph":
        hypotheses[0] |= {"weight": 1, "passes": {ids[1]: "1/3"}}
    return family(procedure, hypotheses, **keys), ids


def valid_plan(rng):
    """Give a plan, and the ids that it registers."""
    stages = []
    ids = []
    parent = None
    for number in range(rng.randint(1, 3)):
        stopping = rng.choice(STOPPING)
        families = []
        for letter in "abc"[: rng.randint(1, 3)]:
            generated, its_ids = valid_family(rng, f"{letter}{number}", stopping, rng.choice([None, parent]))
            families.append(generated)
            ids += its_ids
            if generated["procedure"] == "holm":
                parent = generated["id"]
        stages.append(stage(f"stage{number}", *families, stopping=stopping))
    keys = {"title": rng.choice(AWKWARD_TEXT), "analysis": {"seed": 1, "code": ["x"]}}
    if len(stages) == 1:
        return plan(*families, stopping=stopping, **keys), ids
    return plan(stages=stages, **keys), ids


def nonsense(rng):
    word = rng.choice(NONSENSE)
    return rng.choice([word, word, word, [word], [], {rng.choice(["grid", "file", "rule", word]): word}])


def mutated(rng, value):
    """The same structure, with nonsense in one place."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.05:
        return nonsense(rng)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value = value.copy()
    value[key] = mutated(rng, value[key])
    return value


def as_yaml(fields):
    return yaml.safe_dump(fields, sort_keys=False).encode()


def test_every_valid_plan_is_read_and_reads_back_alike():
    rng = random.Random(0)
    for _ in range(200):
        fields, ids = valid_plan(rng)
        parsed = draft.parse(as_yaml(fields))
        assert parsed.title == fields["title"]
        assert roster.build(parsed, {}).ids.to_list() == ids
        assert draft.parse(yaml_text.dump(parsed.plain())) == parsed


def test_a_plan_with_nonsense_in_it_reads_back_alike_or_the_error_names_a_line():
    rng = random.Random(1)
    read = 0
    for _ in range(400):
        fields, _ = valid_plan(rng)
        text = as_yaml(mutated(rng, fields))
        try:
            parsed = draft.parse(text)
            with draft.located(text):
                roster.build(parsed, {})
        except InputError as error:
            assert re.match(r"plan\.yaml(, line \d+: | is empty)", str(error))
            continue
        assert draft.parse(yaml_text.dump(parsed.plain())) == parsed
        read += 1
    assert 60 <= read <= 200


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("generated"))
    lab.recorded(family(hypotheses=["m01", "m02"]), values={"m01": "<0.001", "m02": 0.5})
    lab.note("A remark")
    return loading.undamaged(lab.path)


def test_a_record_with_nonsense_in_it_reads_back_alike_or_is_an_error(state):
    rng = random.Random(2)
    read = 0
    for _ in range(600):
        fields = rng.choice(state.ledger.entries).record.plain()
        try:
            record = record_files.decode(as_yaml(mutated(rng, fields)), "x")
        except LedgerError:
            continue
        assert record_files.decode(record_files.encode(record), "x") == record
        read += 1
    assert 25 <= read <= 200


def read_file(content, name):
    return formats.read(content, name, sheets.rate_header)


def table_file(grid, suffix):
    if suffix == "html":
        return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in grid)
    if suffix == "tex":
        return "\\begin{tabular}{l}" + "\\\\".join(map(" & ".join, grid))
    separator = "," if suffix == "csv" else "  "
    return "\n".join(map(separator.join, grid))


@pytest.mark.parametrize("suffix", ["csv", "txt", "html", "tex"])
def test_nonsense_beside_the_results_never_changes_them(state, suffix):
    rng = random.Random(3)
    read = 0
    for _ in range(80):
        width = rng.randint(1, 4)
        grid = [[*row, *rng.choices(WORDS, k=width)] for row in (["id", "p"], ["m01", "0.001"], ["m02", "0.5"])]
        try:
            manuscript = read_file(table_file(grid, suffix).encode(), f"x.{suffix}")
            table = results.read_results(manuscript, state.plan, state.roster).table
        except LedgerError:
            continue
        assert set(table.select("id", "p").rows()) <= {("m01", 0.001), ("m02", 0.5)}, grid
        read += 1
    assert read >= 30


@pytest.mark.parametrize("suffix", ["csv", "txt", "html", "tex"])
def test_a_table_of_nonsense_is_never_verified(state, suffix):
    rng = random.Random(4)
    judged = 0
    for _ in range(60):
        width = rng.randint(1, 5)
        content = table_file([rng.choices(WORDS, k=width) for _ in range(rng.randint(1, 5))], suffix).encode()
        with contextlib.suppress(LedgerError):
            results.read_ids(content, f"x.{suffix}")
        try:
            claims = reading.read([read_file(content, f"x.{suffix}")], state.plan)
        except LedgerError:
            continue
        assert audit(recompute(state), Dossier(claims=claims)).verdict != "verified", content
        judged += 1
    assert judged >= 30


@given(
    st.binary(max_size=60),
    st.sampled_from([b"", b"PAR1", b"PK\x03\x04", b"\x1f\x8b", b"\xff\xfe"]),
    st.sampled_from(sorted(formats.REPORT_SUFFIXES)),
)
def test_arbitrary_bytes_raise_no_error_but_our_own(content, magic, suffix):
    for reader in (read_file, results.read_ids, results.read_answers, lambda data, name: draft.parse(data)):
        try:
            reader(magic + content, f"x.{suffix}")
        except LedgerError as error:
            assert re.search(r"x\.\w+|plan\.yaml", str(error))
