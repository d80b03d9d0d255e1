"""Studies stored in format 1, with invented values. They are never regenerated: every release must verify them alike.

Each has its report, so every adjusted value and decision is held too. Only the wording of messages may change.
"""

import json
import shutil
from pathlib import Path
from typing import get_args

import pytest
from support import Lab, family, needs, stage, verified

from ledger import InputError, Study
from ledger.claims import headers
from ledger.model.records import AnyRecord

STORED = Path(__file__).parent / "format1"
STUDIES = ["every-procedure", "looks", "anytime", "long"]


def substance(verdict):
    findings = [
        {key: each[key] for key in ("code", "severity", "family", "ids", "record")} for each in verdict["findings"]
    ]
    of_a_family = ("id", "criterion", "level", "procedure", "tests", "rejected")
    families = [{key: each[key] for key in of_a_family} for each in verdict["families"]]
    return (
        {key: verdict[key] for key in ("verdict", "plan", "head", "bound", "reports", "witnesses")},
        families,
        findings,
    )


@pytest.mark.parametrize("name", STUDIES)
def test_it_verifies_as_it_did(name, tmp_path):
    needs("ssh-keygen")
    study = Study(shutil.copytree(STORED / name, tmp_path / name))
    verdict = study.verify(tsa_roots=STORED / "root.pem", signers=STORED / "allowed_signers")
    assert substance(verdict.model_dump(mode="json")) == substance(
        json.loads((STORED / name / "verdict.json").read_text())
    )


@pytest.mark.parametrize("suffix", ["md", "tex", "html", "xlsx"])
def test_a_report_that_was_written_then_adds_no_finding(suffix, tmp_path):
    study = Study(shutil.copytree(STORED / "looks", tmp_path / "looks"))
    stored = json.loads((STORED / "looks" / "verdict.json").read_text())
    verdict = study.verify(STORED / "reports" / f"looks.{suffix}")
    assert verdict.verdict == stored["verdict"]
    assert {test.status for test in verdict.tests} == {"reported"}


@pytest.mark.parametrize("name", STUDIES)
def test_it_takes_new_records(name, tmp_path):
    lab = Lab(shutil.copytree(STORED / name, tmp_path / name))
    lab.git("init", "--quiet")
    before, stored = lab.verify(), {entry.hash for entry in lab.log()}
    lab.note("Accepted")
    after = lab.verify()
    assert (after.verdict, after.plan, after.families) == (before.verdict, before.plan, before.families)
    assert stored < {entry.hash for entry in lab.log()}


def test_it_takes_results_and_a_further_stage(lab):
    first = family("holm", ["a", "b"])
    lab.frozen_in_format_1(first, stopping={"rule": "fixed", "n": 100})
    lab.record([{"id": "a", "p": 0.01, "t": 2.6}, {"id": "b", "p": 0.2, "t": 1.3}], n=100)
    lab.draft(stages=[stage("one", first), stage("two", family("holm", ["c"], id="more"), prior_data="none")])
    lab.amend("A reviewer asked for a replication")
    lab.record({"c": 0.04}, n=100)
    assert [entry.record.format for entry in lab.log()] == [1, 2, 2, 2]
    assert lab.decisions() == {"a": "rejected", "b": "not rejected", "c": "rejected"}
    verified(lab.verify(lab.report("report.md")))


@pytest.mark.parametrize("change", [{"role": "primary"}, {"procedure": "all-of"}, {"options": {"truncation": 0.5}}])
def test_a_format_1_plan_cannot_use_what_came_later(lab, change):
    assert lab.frozen_in_format_1(family("holm", ["a", "b"]) | change).verify().verdict == "refused"


def test_it_uses_every_kind_of_record():
    kinds = {type(entry.record) for entry in Study(STORED / "every-procedure").log()}
    assert kinds == set(get_args(AnyRecord))


def filtered_by(column):
    return family("holm", ["a", "b"], filter={"column": column, "at_least": 1, "why_independent": "By design"})


@pytest.fixture
def teach(monkeypatch):
    """Teaches the readers that a header is an estimate, as a later release might."""

    def taught(header):
        monkeypatch.setitem(headers._ROLES, header, "estimate")
        headers.role.cache_clear()

    yield taught
    headers.role.cache_clear()


def test_a_stored_plan_outlives_the_vocabulary(lab, teach):
    rows = [{"id": id_, "p": 0.01, "r": r} for id_, r in [("a", 1), ("b", 2), ("c", 3)]]
    lab.frozen(filtered_by("r"))
    teach("r")
    lab.draft(filtered_by("r"), title="Another title").amend("Clearer")
    lab.record(rows)
    verified(lab.verify())
    assert lab.decisions() == {"a": "rejected", "b": "rejected", "c": "exploratory"}


@pytest.mark.parametrize("column", ["r", "Holm-adjusted p"])
def test_a_new_plan_is_held_to_the_whole_vocabulary(lab, teach, column):
    teach("r")
    with pytest.raises(InputError, match="is the evidence, the statistic or the estimate"):
        lab.frozen(filtered_by(column))
