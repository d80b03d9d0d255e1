"""The docs are current, and the commands in them work."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import generated
import jsonschema
import pytest
import yaml
from generated import ROOT
from support import Lab, command, needs

from ledger import Study
from ledger.cli.app import STAGES, app
from ledger.model import plan
from ledger.model.verdict import Code
from ledger.study.verbs.drafting import TEMPLATES

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?ms)^```(\w+) ?(\S*)\n(.*?)^```")


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def shell(line):
    """In this process where the line is just `ledger` or `cd`, since that is ten times as quick."""
    code, output = 0, ""
    for part in [line] if "||" in line else line.split(" && "):
        words = shlex.split(part, comments=True)
        if words[0] == "cd":
            os.chdir(words[1])
        elif words[0] == "ledger" and ">" not in words:
            ran = command(Path.cwd(), *words[1:])
            code, output = ran.code, output + ran.out + ran.err
        else:
            done = subprocess.run(part, shell=True, capture_output=True, text=True, check=False)
            code, output = done.returncode, output + done.stdout + done.stderr
        if code:
            break
    return code, output


def steady(output):
    """Without what differs from run to run, and without the layout, since a page wraps long lines."""
    output = re.sub(r"\b[0-9a-f]{8,64}\b", "HASH", output)
    output = re.sub(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\dZ?)?", "TIME", output)
    return " ".join(output.split())


def shows(shown, output):
    """A page shows all that a command prints, except where it has a line of just "…"."""
    parts = re.split(r"(?m)^…$", shown)
    return re.fullmatch(".*".join(re.escape(steady(part)) for part in parts), steady(output))


def follow(page, prepare=lambda line: line):
    scope = {}
    for kind, name, body in BLOCK.findall(text(page)):
        if name:
            Lab(".").write(name, body)
        elif kind == "python":
            exec(body, scope)
        elif kind == "console":
            for step in re.split(r"(?m)^\$ ", body)[1:]:
                line, _, shown = step.partition("\n")
                code, output = shell(prepare(line))
                assert code == int(line.partition("# exit ")[2] or 0), (line, output)
                assert shows(shown, output), f"$ {line}\n{output}"


@pytest.fixture(autouse=True)
def a_new_users_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("page", [page.name for page in PAGES if page.name not in ("README.md", "witnesses.md")])
def test_a_page_can_be_followed(page):
    follow(f"docs/{page}")


def test_the_page_on_witnesses_can_be_followed(authority, key, tmp_path, monkeypatch):
    for name in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
        monkeypatch.setenv(f"GIT_{name}", "test")
    shutil.copy(authority.root, tmp_path)
    key.with_name("signers").rename("allowed_signers")

    def prepare(line):
        if "HASH" in line:
            return line.replace("HASH", Study(tmp_path / "study").log()[0].hash)
        return line.replace("https://tsa.example.org", authority.url)

    follow("docs/witnesses.md", prepare)


def test_the_readmes_own_study():
    os.chdir(Lab("clone").path)
    for line in next(body for _, _, body in BLOCK.findall(text("README.md")) if "ledger init" in body).splitlines():
        if "ledger freeze" in line:
            Lab(".").edit("plan.yaml", "title: TODO", "title: Mine")
            Lab(".").write("results.csv", "id,p\nrecall,0.01\nreaction_time,0.3\n")
        if "paper.docx" in line:
            Study().report("paper.docx")
        assert shell(line.partition("#")[0])[0] == 0


def test_the_example_study_by_hand():
    os.chdir(shutil.copytree(ROOT / "example_study", "example"))
    needs("pdflatex")
    for _, _, commands_shown in BLOCK.findall(text("example_study/README.md")):
        assert [shell(line)[0] for line in commands_shown.splitlines()] == [0] * commands_shown.count("\n")


def test_the_demo(tmp_path):
    ran = command(tmp_path, "demo", "new")
    assert (ran.code, re.findall("(?m)^(VERIFIED|REFUSED)", ran.out)) == (
        0,
        ["VERIFIED", "VERIFIED", "REFUSED", "REFUSED", "REFUSED"],
    )
    assert all(said in ran.out for said in ("simulated", "test-omitted", "level-changed", "In spin.md, Abstract"))


def test_ci_runs_the_readmes_test_command():
    assert next(line for line in text("README.md").splitlines() if "pytest" in line) in text(".ci/run")


def test_generated_files_are_current():
    stale = [path.name for path, content in generated.current().items() if text(path) != content]
    assert not stale, "Run: python tests/generated.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text(page)):
        linked = page.parent / (target or page.name)
        assert linked.exists()
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"(?m)^#+ (.*)", text(linked))
        ]


def test_every_code_key_and_command_is_documented():
    assert [code for code in get_args(Code) if f"`{code}`" not in text("docs/verdicts.md")] == []
    keys = [
        field.alias or key
        for model in (plan.Plan, plan.Family, plan.Hypothesis, plan.Analysis, plan.ColumnNames)
        for key, field in model.model_fields.items()
    ]
    assert [key for key in keys if f"`{key}`" not in text("docs/plan.md")] == []
    verbs = {each.callback.__name__ for each in app.registered_commands}
    assert verbs == {verb for stage in STAGES.values() for verb in stage}
    assert [verb for verb in verbs if not re.search(rf"ledger (-C \S+ )?{verb}", "".join(map(text, PAGES)))] == []


def conforms(data, name):
    jsonschema.validate(data, json.loads(text(f"schemas/{name}.schema.json")))


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_freezes_once_filled_in_and_fits_the_schemas(lab, template):
    assert lab.cli("init", "--template", template).code == 0
    assert (lab.cli("freeze").code, lab.status().stage) == (2, "draft")
    lab.edit("plan.yaml", "title: TODO", "title: Mine")
    lab.write("genes.txt", "g1\ng2\n")
    assert lab.read(lab.read("plan.yaml").partition("$schema=")[2].split()[0]) == text("schemas/plan.schema.json")
    conforms(yaml.safe_load(lab.read("plan.yaml")), "plan")
    assert [
        lab.cli(*verb).code for verb in (["check"], ["freeze"], ["status", "--json"], ["report", "--registration"])
    ] == [0] * 4
    conforms(yaml.safe_load(lab.record_file("plan").read_bytes()), "record")
    conforms(lab.cli("verify", "--json").json, "verdict")


def test_help_imports_nothing_heavy():
    code = "import sys\nfrom ledger import cli\ntry: cli.run(['--help'])\nfinally: print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "Report and check" in printed
    assert not {"numpy", "polars", "git", "ledger.store"} & set(printed.splitlines()[-1].split())


def test_every_file_that_the_page_on_the_code_names_is_there():
    paths = re.findall(r"`([\w/]+\.py)`", text("docs/development.md"))
    assert len(paths) > 15
    assert [path for path in paths if not (ROOT / path).exists() and not (ROOT / "ledger" / path).exists()] == []
