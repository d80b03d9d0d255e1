"""`init`: a draft from a template, from a registry's record, or from an earlier study."""

import re
from importlib.resources import files
from pathlib import Path
from typing import Any

import polars as pl

from ledger import yaml_text
from ledger.decide import draft
from ledger.errors import InputError, did_you_mean
from ledger.model.plan import PLACEHOLDER
from ledger.registries import drafts
from ledger.store import appending
from ledger.store.reading import FOLDER
from ledger.study import loading, schemas
from ledger.study.verbs import verifying

TEMPLATES = ("simple", "ab-test", "trial", "oncology", "multi-study", "pre-analysis", "screen", "online")
SCHEMA = "plan.schema.json"
_LISTED = 200  # more discoveries than this go in a file
_OPENING = f"""\
# yaml-language-server: $schema={SCHEMA}
# Replace each {PLACEHOLDER} and make the rest your own. Then run `ledger check`, and `ledger freeze`.
"""


def init(root: Path, template: str | None, source: Path | None) -> Path:
    if template and source:
        raise InputError("Give --template or --from, not both.")
    if template and template not in TEMPLATES:
        raise InputError(f"There is no template '{template}'. {did_you_mean(template, TEMPLATES)}")
    if source is None:
        written = {draft.FILE: (files("ledger.study") / f"templates/{template or 'simple'}.yaml").read_bytes()}
    elif source.is_dir() or source.suffix.lower() == ".zip":
        written = _from_study(source.resolve())
    else:
        written = {draft.FILE: _yaml(drafts.draft_from(loading.read_file(source, source.name), source.name))}
    for name in [*written, FOLDER]:
        if (root / name).exists() and (name != FOLDER or any((root / name).glob("*.yaml"))):
            raise InputError(
                f"{root / name} exists, and was left as it is. Edit it, or start the new study in another folder."
            )
    root.mkdir(parents=True, exist_ok=True)
    appending.init_repository(root)
    written |= {draft.FILE: _OPENING.encode() + written[draft.FILE], SCHEMA: schemas.schema("plan").encode()}
    for name, data in written.items():
        (root / name).write_bytes(data)
    return root / draft.FILE


def _yaml(plan: dict[str, Any]) -> bytes:
    """With a hint beside each thing that only the researcher can say."""
    text = yaml_text.dump(plan).decode()
    return re.sub(rf'(?m)"{PLACEHOLDER}: ([^"\\]*)"$', rf"{PLACEHOLDER}  # \1", text).encode()


def _from_study(source: Path) -> dict[str, bytes]:
    """What was found or explored there becomes what is to be confirmed here, on new data."""
    checked = verifying.verify(source, verifying.Checker())
    outcome = checked.outcome
    if outcome is None:
        raise InputError(f"The study in {source.name} is damaged. `ledger verify` says how.")
    ids = pl.concat(
        [*(each.values["id"].filter(each.rejected) for each in outcome.families), outcome.exploratory["id"]]
    )
    if ids.is_empty():
        raise InputError(
            f"The study in {source.name} has no discoveries and no exploratory results to confirm. "
            "Start with `ledger init`."
        )
    kept = {
        "id",
        "label",
        "claim",
        "test",
        "time",
        "measure",
        "confidence",
        "sides",
        "kind",
        "margin",
        "direction",
        "reference",
    }
    listed = {
        each.id: {key: value for key, value in each.plain().items() if key in kept}
        for family in outcome.plan.families
        for each in family.listed
    }
    for id_ in (each for family in outcome.families for each in family.against_direction):
        listed[id_] |= {"direction": f"{PLACEHOLDER}: the estimate went against the direction registered"}
    digests = [digest for entry in outcome.state.ledger.entries for digest in entry.record.digests().values()]
    long = len(ids) > _LISTED
    plan = {
        "title": f"Confirmation of: {outcome.plan.title}",
        "follows": {
            "head": checked.verdict.head,
            "data": list(dict.fromkeys(each.sha256 for each in digests)),
        },
        "prior_data": "none",
        "stopping": {"rule": "fixed", "n": f"{PLACEHOLDER}: the size of the new sample"},
        "families": [
            {
                "id": "confirmation",
                "level": 0.05,
                "procedure": "holm",
                "hypotheses": {"file": "hypotheses.csv"} if long else [listed.get(id_, {"id": id_}) for id_ in ids],
            }
        ],
    }
    return {draft.FILE: _yaml(plan)} | ({"hypotheses.csv": ids.to_frame("id").write_csv().encode()} if long else {})
