"""What a registry's record or an unfinished plan promises, as a plan that a paper can be held to."""

from typing import Any, TypeGuard

from ledger.model.plan import PLACEHOLDER

_UNTITLED = {"title": "The plan"}
_NO_STOPPING_RULE = {"stopping": {"rule": "described", "text": "Not stated"}}
_UNCORRECTED = {"level": "0.05", "procedure": "none"}

_Fields = dict[str, Any]


def filled_in(draft: _Fields) -> tuple[_Fields, bool]:
    """Put something in each of a draft's blanks, and say whether every family had its own level and procedure."""
    if not _is_a_list_of_mappings(draft.get("stages")):
        plan, has_procedures = _filled_stage(draft)
        return _UNTITLED | plan, has_procedures
    stages = []
    has_procedures = True
    for stage in draft["stages"]:
        filled, stage_has_procedures = filled_in(stage)
        del filled["title"]  # only the whole plan has one
        stages.append(filled)
        has_procedures &= stage_has_procedures
    return _UNTITLED | _without_blanks(draft) | {"stages": stages}, has_procedures


def _filled_stage(draft: _Fields) -> tuple[_Fields, bool]:
    families = draft.get("families")
    if not _is_a_list_of_mappings(families):  # the plan's own validation will say what is wrong
        return _NO_STOPPING_RULE | draft, False
    filled_families = [_filled_family(family) for family in families]
    stage = _NO_STOPPING_RULE | _without_blanks(draft) | {"families": filled_families}
    return stage, all(map(_has_a_procedure, families))


def _filled_family(family: _Fields) -> _Fields:
    if not _has_a_procedure(family):
        family = family | _UNCORRECTED
    hypotheses = family.get("hypotheses")
    if not isinstance(hypotheses, list):
        return family
    return family | {"hypotheses": [_with_an_id(hypothesis) for hypothesis in hypotheses]}


def _with_an_id(hypothesis: Any) -> Any:
    if isinstance(hypothesis, dict) and _is_blank(hypothesis.get("id", "")):
        return hypothesis | {"id": "hypotheses"}
    return hypothesis


def _has_a_procedure(family: _Fields) -> bool:
    return not _is_blank(family.get("level", "")) and not _is_blank(family.get("procedure", ""))


def _without_blanks(fields: _Fields) -> _Fields:
    return {key: value for key, value in fields.items() if not _is_blank(value)}


def _is_blank(value: Any) -> bool:
    """A mapping is blank if any part of it is."""
    if isinstance(value, dict):
        return any(map(_is_blank, value.values()))
    return value is None or (isinstance(value, str) and value.startswith(PLACEHOLDER))


def _is_a_list_of_mappings(value: Any) -> TypeGuard[list[_Fields]]:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
