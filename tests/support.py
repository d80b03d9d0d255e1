"""A builder for valid studies. Each test breaks one thing, and is named for it."""

import contextlib
import csv
import hashlib
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass

import pytest
import yaml

from ledger import Study, cli, yaml_text

TWENTY = [0.003, 0.009, 0.018, 0.041, 0.067, 0.09, 0.12, 0.15, 0.18, 0.22,
          0.27, 0.31, 0.36, 0.41, 0.46, 0.52, 0.58, 0.64, 0.73, 0.88]  # fmt: skip
IDS = [f"m{number:02}" for number in range(1, 21)]
P = dict(zip(IDS, TWENTY, strict=True))
PYTHON = shlex.quote(sys.executable)
LEDGER = [sys.executable, "-m", "ledger"]


def family(procedure="bh", hypotheses=IDS, **keys):
    return {
        "id": "metrics",
        "level": 0.05,
        "procedure": procedure,
        "dependence": "independent",
        "hypotheses": hypotheses,
    } | keys


def plan(*families, **keys):
    if "stages" in keys:
        return {"title": "Checkout"} | keys
    stopping = {"rule": "described", "text": "Two weeks"}
    return {"title": "Checkout", "stopping": stopping, "families": list(families) or [family()]} | keys


def stage(id_, *families, n=100, **keys):
    return {"id": id_, "stopping": {"rule": "fixed", "n": n}, "families": list(families)} | keys


def needs(program):
    """Its path. Without it the test is skipped, except in CI, which installs it."""
    if not (path := shutil.which(program)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def command(folder, *arguments):
    """The CLI, in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            cli.run([str(argument) for argument in arguments])
        except SystemExit as end:
            return Ran(end.code, out.getvalue(), err.getvalue())


class Lab(Study):
    def __init__(self, path):
        super().__init__(path)
        self.path.mkdir(parents=True, exist_ok=True)

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def table(self, name, rows):
        """Rows as dicts, in a CSV."""
        with (self.path / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return self.path / name

    def rows(self, name="honest.csv"):
        """The product's own report, as dicts."""
        with self.report(name)[0].open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def draft(self, *families, **keys):
        self.write("plan.yaml", yaml.safe_dump(plan(*families, **keys), sort_keys=False, allow_unicode=True))
        if not any((folder / ".git").exists() for folder in (self.path, self.path.parent, self.path.parent.parent)):
            self.git("init", "--quiet", "--template=")
            self.write(".git/HEAD", "ref: refs/heads/main\n")
        return self

    def frozen(self, *families, **keys):
        self.receipt = self.draft(*families, **keys).freeze()
        return self

    def frozen_in_format_1(self, *families, **keys):
        root = self.frozen(*families, **keys).record_file("plan")
        data = root.read_bytes().replace(b"format: 2", b"format: 1")
        data = re.sub(rb"(?m)^ *(shortfall: 0.0|environment: \[\]|other_sources:.*(\n  .*)*)\n", b"", data)
        root.unlink()
        self.write(f"records/0001-plan-{hashlib.sha256(data).hexdigest()[:8]}.yaml", data)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--amend", "--no-edit")
        return self

    def recorded(self, *families, values=P, **keys):
        self.frozen(*families, **keys).record(values)
        return self

    def scripted(self, *families, **keys):
        """Frozen with an analysis that copies data.csv to results.csv."""
        self.write("analysis.py", "import shutil\nshutil.copyfile('data.csv', 'results.csv')\n")
        analysis = {
            "command": f"{PYTHON} analysis.py",
            "code": ["analysis.py"],
            "data": ["data.csv"],
            "results": "results.csv",
        }
        self.frozen(*families, analysis=analysis | keys.pop("analysis", {}), **keys)
        return self.data(P)

    def data(self, values):
        self.table("data.csv", [{"id": id_, "p": p} for id_, p in values.items()])
        return self

    def git(self, *arguments):
        return git(self.path, *arguments)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "Work")

    def clone(self, name, *options):
        git(self.path.parent, "clone", "--quiet", *options, self.path.as_uri(), name)
        return Lab(self.path.parent / name)

    def cli(self, *arguments):
        return command(self.path, *arguments)

    def record_file(self, kind):
        return sorted(self.path.glob(f"records/*-{kind}-*.yaml"))[-1]

    def snapshot(self):
        """Every byte of the records, and the commit."""
        files = {path: path.read_bytes() for path in self.path.glob("records/**/*") if path.is_file()}
        return files, self.git("log", "--all", "--format=%H")

    def forge(self, kind, **fields):
        """Append a well-formed record without the guards of any command."""
        entries = self.log()
        last = entries[-1]
        in_force = last.hash if last.record.kind in ("plan", "amendment") else last.record.plan
        record = {
            "format": 2,
            "kind": kind,
            "time": last.record.time,
            "parents": [last.hash],
            "plan": in_force,
        } | fields
        data = yaml_text.dump({key: value for key, value in record.items() if value is not None})
        digest = hashlib.sha256(data).hexdigest()
        self.write(f"records/{len(entries) + 1:04}-{kind}-{digest[:8]}.yaml", data)
        return digest

    def decisions(self):
        return {row["id"]: row["decision"] for row in self.rows()}


def message(verdict, code):
    found = [finding.message for finding in verdict.findings if finding.code == code]
    assert found, f"no {code} among {[(each.code, each.message) for each in verdict.findings]}"
    return "\n".join(found)


def assert_verdict(verdict, expected, *codes):
    assert (verdict.verdict, verdict.codes) == (expected, set(codes)), [each.message for each in verdict.findings]


def verified(verdict):
    assert_verdict(verdict, "verified")


def refused(verdict, *codes):
    assert_verdict(verdict, "refused", *codes)


def unsettled(verdict, *codes):
    assert_verdict(verdict, "unsettled", *codes)


def qualified(verdict, *codes):
    assert_verdict(verdict, "qualified", *codes)


def without(rows, *columns):
    return [{name: value for name, value in row.items() if name not in columns} for row in rows]


def environment(**more):
    return os.environ | more
