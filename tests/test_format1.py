"""Studies stored in format 1, with invented values. They are never regenerated: every release must verify them alike.

Each has its report, so every adjusted value and decision is held too. Only the wording of messages may change.
"""

import json
import shutil
from pathlib import Path
from typing import get_args

import pytest
from support import needs

from ledger import Study
from ledger.model.records import AnyRecord

STORED = Path(__file__).parent / "format1"
STUDIES = ["every-procedure", "looks", "anytime", "long"]


def substance(verdict):
    findings = [{key: value for key, value in each.items() if key != "message"} for each in verdict["findings"]]
    return {
        key: verdict[key] for key in ("verdict", "plan", "head", "bound", "reports", "families", "witnesses")
    }, findings


@pytest.mark.parametrize("name", STUDIES)
def test_it_verifies_as_it_did(name, tmp_path):
    needs("ssh-keygen")
    study = Study(shutil.copytree(STORED / name, tmp_path / name))
    verdict = study.verify(tsa_roots=STORED / "root.pem", signers=STORED / "allowed_signers")
    assert substance(verdict.model_dump(mode="json")) == substance(
        json.loads((STORED / name / "verdict.json").read_text())
    )


def test_it_uses_every_kind_of_record():
    kinds = {type(entry.record) for entry in Study(STORED / "every-procedure").log()}
    assert kinds == set(get_args(AnyRecord))
