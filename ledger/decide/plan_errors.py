"""What is wrong with a plan, and where in it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ledger.errors import InputError, did_you_mean
from ledger.model.plan import Family, Plan

Where = tuple[str | int, ...]

_SHAPES = {
    "model_type": "a set of 'key: value' lines",
    "model_attributes_type": "a set of 'key: value' lines",
    "dict_type": "a set of 'key: value' lines",
    "list_type": "a list, like [a, b]",
    "string_type": "text; put quotes around text that holds ': ' or brackets",
}


class PlanError(InputError):
    def __init__(self, where: Where, message: str) -> None:
        super().__init__(message)
        self.where = where


@contextmanager
def at(*where: str | int) -> Iterator[None]:
    """Give a place in the plan to any complaint raised inside."""
    try:
        yield
    except InputError as error:
        raise PlanError(where + getattr(error, "where", ()), str(error)) from error


@contextmanager
def in_family(plan: Plan, family: Family, *where: str | int) -> Iterator[None]:
    """Like `at`, but the family's place is looked up only if there is a complaint."""
    try:
        yield
    except InputError as error:
        raise PlanError((*plan.where(family), *where, *getattr(error, "where", ())), str(error)) from error


def explain(error: ValidationError) -> PlanError:
    """The one complaint most worth making: a misspelt key also shows up as a missing one."""
    detail = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    return PlanError(detail["loc"], _wording(detail))


def _wording(detail: ErrorDetails) -> str:
    kind, context, found = detail["type"], detail.get("ctx", {}), detail["input"]
    key = next((step for step in reversed(detail["loc"]) if isinstance(step, str) and step[:1] != "<"), "the plan")
    if kind == "extra_forbidden":
        return f"'{key}' is not a key here. {did_you_mean(key, _keys_at(detail['loc'][:-1]))}"
    if kind == "missing":
        return f"'{key}' is missing. Add it; plan.schema.json and the documentation list every key."
    if kind == "union_tag_not_found":
        return "'stopping' needs a rule. Write, for example, stopping: {rule: fixed, n: 200}."
    if kind in ("literal_error", "union_tag_invalid"):
        given = str(context.get("tag", found))
        choices = re.findall(r"[\w-]{3,}|\d", str(context.get("expected") or context["expected_tags"]))
        return f"'{given}' is not a choice for '{key}'. {did_you_mean(given, choices)}"
    if kind in _SHAPES:
        return f"'{key}' must be {_SHAPES[kind]}."
    if kind == "value_error":
        return f"'{key}': {context['error']}"
    return f"'{key}' is {str(found)[:60]}. {detail['msg'].replace('Input', 'It')}."


def _keys_at(where: Where) -> list[str]:
    """The keys that the schema allows at a place in the plan."""
    schema = Plan.model_json_schema()

    def objects(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
        if "$ref" in node:
            yield schema["$defs"][node["$ref"].rpartition("/")[2]]
        for part in [
            *node.get("anyOf", []),
            *node.get("oneOf", []),
            *([node["items"]] if "items" in node else []),
        ]:
            yield from objects(part)

    here = [schema]
    for step in where:
        inside = [each for node in here for each in objects(node["properties"].get(step, {}))]
        tagged = [node for node in here if node["properties"].get("rule", {}).get("const") == step]
        here = inside or tagged or here
    return [key for node in here for key in node["properties"]]
