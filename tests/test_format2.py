"""Studies stored in format 2, with invented values. They are never regenerated: every release must verify them alike.

Each has its report, so every adjusted value and decision is held too. Only the wording of messages may change.
"""

import json
import shutil
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel
from support import Lab
from test_format1 import STORED as FORMAT_1
from test_format1 import STUDIES as IN_FORMAT_1
from test_format1 import substance

from ledger import Study
from ledger.model import plan, records
from ledger.procedures import REGISTRY

STORED = Path(__file__).parent / "format2"
STUDIES = ["every-procedure", "looks", "stages", "columns"]


@pytest.mark.parametrize("name", STUDIES)
def test_it_verifies_as_it_did(name, tmp_path):
    verdict = Study(shutil.copytree(STORED / name, tmp_path / name)).verify()
    stored = json.loads((STORED / name / "verdict.json").read_text(encoding="utf-8"))
    assert substance(verdict.model_dump(mode="json")) == substance(stored)
    assert verdict.model_dump(mode="json")["runs"] == stored["runs"]


@pytest.mark.parametrize("name", STUDIES)
def test_it_takes_new_records(name, tmp_path):
    lab = Lab(shutil.copytree(STORED / name, tmp_path / name))
    lab.git("init", "--quiet")
    before = lab.verify()
    lab.note("Accepted")
    after = lab.verify()
    assert (after.verdict, after.plan, after.families) == (before.verdict, before.plan, before.families)


def models_in(value):
    if isinstance(value, BaseModel):
        yield value
        value = [getattr(value, key) for key in type(value).model_fields]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from models_in(item)


@pytest.fixture(scope="module")
def stored_models():
    folders = [*(STORED / name for name in STUDIES), *(FORMAT_1 / name for name in IN_FORMAT_1)]
    return [model for folder in folders for entry in Study(folder).log() for model in models_in(entry.record)]


def test_some_stored_study_uses_each_procedure(stored_models):
    assert {model.procedure for model in stored_models if isinstance(model, plan.Family)} == set(REGISTRY)


def test_some_stored_study_uses_each_key(stored_models):
    kinds = {type(model) for model in stored_models}
    assert kinds >= {*get_args(records.AnyRecord), plan.Stage, records.Estimand}
    unused = {f"{kind.__name__}.{key}" for kind in kinds for key in kind.model_fields}
    for model in stored_models:
        unused -= {f"{type(model).__name__}.{key}" for key, value in model if value not in (None, [], {})}
    assert sorted(unused) == ["Plan.authors", "Root.parents", "Root.plan"]  # no record can have these
