"""A record to the YAML that is stored, and back from any released format."""

from functools import cache
from typing import Any, get_args

from pydantic import ValidationError

from ledger import yaml_text
from ledger.decide import plan_errors
from ledger.decide.plan_errors import PlanError
from ledger.errors import InputError, UpgradeError
from ledger.model.records import AnyRecord, Record
from ledger.procedures import REGISTRY


@cache
def _kinds() -> dict[str, type[Record]]:
    return {kind.model_fields["kind"].default: kind for kind in get_args(AnyRecord)}


def encode(record: Record) -> bytes:
    return yaml_text.dump(record.plain())


def decode(data: bytes, name: str) -> Record:
    """Raise UpgradeError for a later release's record, PlanError for a bad plan, and InputError for all else."""
    fields = yaml_text.load(data, name, aliases=False)
    if not isinstance(fields, dict) or not all(isinstance(fields.get(key), str) for key in ("format", "kind")):
        raise InputError(f"{name} has no format and kind")
    format_ = fields["format"].lstrip("0")
    if format_.isdecimal() and format_ not in ("1", "2"):
        raise UpgradeError(f"{name} is in format {fields['format']}")
    if fields["kind"] not in _kinds():
        raise UpgradeError(f"{name} is a record of kind '{fields['kind']}'")
    if unknown := _unknown_procedure(fields):
        raise UpgradeError(f"{name} uses the procedure '{unknown}'")
    if format_ == "1":
        fields = _upgraded(fields, name)
    try:
        return _kinds()[fields["kind"]].model_validate(fields)
    except ValidationError as error:
        problem = plan_errors.explain(error)
        if problem.where[:1] == ("content",):
            raise PlanError(problem.where, str(problem)) from error
        raise InputError(f"{name}: {problem}") from error


def _upgraded(fields: dict[str, Any], name: str) -> dict[str, Any]:
    from ledger.model import format1

    try:
        return format1.upgraded(fields)
    except ValidationError as error:
        raise PlanError(("content",), str(plan_errors.explain(error))) from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _unknown_procedure(fields: dict[str, Any]) -> str | None:
    if "content" not in fields:
        return None
    try:
        stages = fields["content"].get("stages") or [fields["content"]]
        for stage in stages:
            for family in stage["families"]:
                if family["procedure"] not in REGISTRY:
                    return str(family["procedure"])
    except (AttributeError, KeyError, TypeError):
        return None  # validation will describe this better
    return None
