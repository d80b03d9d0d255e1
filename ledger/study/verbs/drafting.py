"""`init`: a draft from a template, from a registry's record, or from an earlier study."""

import re
from importlib import resources
from pathlib import Path
from typing import Any

import polars as pl

from ledger import yaml_text
from ledger.decide import draft
from ledger.decide.outcome import Outcome
from ledger.errors import InputError, did_you_mean
from ledger.model.chain import Ledger
from ledger.model.plan import PLACEHOLDER
from ledger.registries import drafts
from ledger.store import appending
from ledger.store.reading import FOLDER
from ledger.study import loading, schemas
from ledger.study.verbs import verifying

TEMPLATES = ("simple", "ab-test", "trial", "oncology", "multi-study", "pre-analysis", "screen", "online")
_SCHEMA_FILE = "plan.schema.json"
_ID_FILE = "hypotheses.csv"
_MOST_LISTED_IN_THE_PLAN = 200  # more hypotheses than this go in a file
_OPENING = f"""\
# yaml-language-server: $schema={_SCHEMA_FILE}
# Replace each {PLACEHOLDER} and make the rest your own. Then run `ledger check`, and `ledger freeze`.
"""
_PLACEHOLDER_WITH_A_HINT = re.compile(rf'(?m)"{PLACEHOLDER}: (?P<hint>[^"\\]*)"$')
_KEYS_CARRIED_OVER = frozenset(
    "id label claim test time measure confidence sides kind margin direction reference".split()
)
"""These say what a hypothesis is. Its other keys belong to the earlier study's design."""


def init(root: Path, template: str | None, source: Path | None) -> Path:
    files = _starting_files(template, source)
    _require_no_study(root, list(files))
    root.mkdir(parents=True, exist_ok=True)
    appending.init_repository(root)
    files[draft.FILE] = _OPENING.encode() + files[draft.FILE]
    files[_SCHEMA_FILE] = schemas.schema("plan").encode()
    for name, data in files.items():
        (root / name).write_bytes(data)
    return root / draft.FILE


def _starting_files(template: str | None, source: Path | None) -> dict[str, bytes]:
    if template and source:
        raise InputError("Give --template or --from, not both.")
    if source is None:
        return {draft.FILE: _read_template(template or "simple")}
    if source.is_dir() or source.suffix.lower() == ".zip":
        return _confirmation_of(source.resolve())
    registry_record = loading.read_document(source)
    return {draft.FILE: _as_yaml(drafts.draft_from(registry_record, source.name))}


def _read_template(name: str) -> bytes:
    if name not in TEMPLATES:
        raise InputError(f"There is no template '{name}'. {did_you_mean(name, TEMPLATES)}")
    return (resources.files("ledger.study") / f"templates/{name}.yaml").read_bytes()


def _require_no_study(root: Path, new_files: list[str]) -> None:
    in_the_way = [root / name for name in new_files if (root / name).exists()]
    if any((root / FOLDER).glob("*.yaml")):
        in_the_way.append(root / FOLDER)
    if in_the_way:
        raise InputError(
            f"{in_the_way[0]} exists, and was left as it is. Edit it, or start the new study in another folder."
        )


def _as_yaml(plan: dict[str, Any]) -> bytes:
    """Write a draft in which the hint after each placeholder has become a comment."""
    text = yaml_text.dump(plan).decode()
    return _PLACEHOLDER_WITH_A_HINT.sub(rf"{PLACEHOLDER}  # \g<hint>", text).encode()


def _confirmation_of(study: Path) -> dict[str, bytes]:
    """What an earlier study found or explored becomes what is to be confirmed here, on new data."""
    outcome = verifying.examine(study).recomputation.outcome
    if outcome is None:
        raise InputError(f"The study in {study.name} is damaged. `ledger verify` says how.")
    discoveries = [decided.values["id"].filter(decided.rejected) for decided in outcome.families]
    ids = pl.concat([*discoveries, outcome.exploratory["id"]])
    if ids.is_empty():
        raise InputError(
            f"The study in {study.name} has no discoveries and no exploratory results to confirm. "
            "Start with `ledger init`."
        )
    if len(ids) > _MOST_LISTED_IN_THE_PLAN:
        plan = _confirmatory_plan(outcome, {"file": _ID_FILE})
        return {draft.FILE: _as_yaml(plan), _ID_FILE: ids.to_frame("id").write_csv().encode()}
    descriptions = _descriptions_by_id(outcome)
    plan = _confirmatory_plan(outcome, [descriptions.get(id_, {"id": id_}) for id_ in ids])
    return {draft.FILE: _as_yaml(plan)}


def _descriptions_by_id(outcome: Outcome) -> dict[str, dict[str, Any]]:
    descriptions = {}
    for decided in outcome.families:
        for hypothesis in decided.family.listed:
            fields = hypothesis.plain()
            descriptions[hypothesis.id] = {key: fields[key] for key in fields if key in _KEYS_CARRIED_OVER}
        for id_ in decided.against_direction:
            descriptions[id_]["direction"] = f"{PLACEHOLDER}: the estimate went against the direction registered"
    return descriptions


def _confirmatory_plan(earlier: Outcome, hypotheses: object) -> dict[str, Any]:
    ledger = earlier.state.ledger
    return {
        "title": f"Confirmation of: {earlier.plan.title}",
        "follows": {"head": ledger.entries[-1].hash, "data": _hashes_of_data(ledger)},
        "prior_data": "none",
        "stopping": {"rule": "fixed", "n": f"{PLACEHOLDER}: the size of the new sample"},
        "families": [{"id": "confirmation", "level": 0.05, "procedure": "holm", "hypotheses": hypotheses}],
    }


def _hashes_of_data(ledger: Ledger) -> list[str]:
    hashes = []
    for entry in ledger.entries:
        hashes += [digest.sha256 for digest in entry.record.digests().values()]
    return list(dict.fromkeys(hashes))
