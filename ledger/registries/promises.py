"""What a registry's record or an unfinished plan promises, as a plan that a paper can be held to."""

from typing import Any

from ledger.model.plan import PLACEHOLDER

_USUAL = {"title": "The plan", "stopping": {"rule": "described", "text": "Not stated"}}


def _is_blank(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_is_blank, value.values()))
    return value is None or (isinstance(value, str) and value.startswith(PLACEHOLDER))


def filled_in(draft: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """The draft with something in each blank, and whether every family had a level and a procedure of its own."""
    stages = draft.get("stages")
    if isinstance(stages, list) and all(isinstance(stage, dict) for stage in stages):
        filled = [filled_in(stage) for stage in stages]
        plan = {key: value for key, value in draft.items() if not _is_blank(value)}
        plan["stages"] = [{key: value for key, value in stage.items() if key != "title"} for stage, _ in filled]
        return {"title": _USUAL["title"]} | plan, all(is_decided for _, is_decided in filled)
    families = draft.get("families")
    if not isinstance(families, list) or not all(isinstance(family, dict) for family in families):
        return _USUAL | draft, False
    is_decided = [
        not _is_blank(family.get("level", "")) and not _is_blank(family.get("procedure", "")) for family in families
    ]
    plan = {key: value for key, value in draft.items() if not _is_blank(value)}
    plan["families"] = [_family(family, is_whole) for family, is_whole in zip(families, is_decided, strict=True)]
    return _USUAL | plan, all(is_decided)


def _family(family: dict[str, Any], is_decided: bool) -> dict[str, Any]:
    family = family if is_decided else family | {"level": "0.05", "procedure": "none"}
    if not isinstance(listed := family.get("hypotheses"), list):
        return family
    named = [
        hypothesis | {"id": "hypotheses"}
        if isinstance(hypothesis, dict) and _is_blank(hypothesis.get("id", ""))
        else hypothesis
        for hypothesis in listed
    ]
    return family | {"hypotheses": named}
