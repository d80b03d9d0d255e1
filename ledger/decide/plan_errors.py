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
    """Make the one complaint most worth making: a misspelt key also shows up as a missing one."""
    detail = min(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
    return PlanError(detail["loc"], _wording(detail))


def missing(key: str) -> str:
    return f"'{key}' is missing. Add it; plan.schema.json and the documentation list every key."


def _wording(detail: ErrorDetails) -> str:
    kind = detail["type"]
    context = detail.get("ctx", {})
    written = detail["input"]
    keys = [step for step in detail["loc"] if isinstance(step, str) and not step.startswith("<")]  # "<grid>" is a tag
    key = keys[-1] if keys else "the plan"
    if kind == "extra_forbidden":
        return f"'{key}' is not a key here. {did_you_mean(key, _keys_at(detail['loc'][:-1]))}"
    if kind == "missing":
        return missing(key)
    if kind == "union_tag_not_found":
        return "'stopping' needs a rule. Write, for example, stopping: {rule: fixed, n: 200}."
    if kind in ("literal_error", "union_tag_invalid"):
        given = str(context.get("tag", written))
        choices = re.findall(r"[\w-]{3,}|\d", str(context.get("expected") or context["expected_tags"]))
        return f"'{given}' is not a choice for '{key}'. {did_you_mean(given, choices)}"
    if kind in _SHAPES:
        return f"'{key}' must be {_SHAPES[kind]}."
    if kind == "value_error":
        return f"'{key}': {context['error']}"
    return f"'{key}' is {str(written)[:60]}. {detail['msg'].replace('Input', 'It')}."


def _keys_at(where: Where) -> list[str]:
    """List the keys that the schema allows at a place in the plan."""
    schema = Plan.model_json_schema()
    nodes = [schema]
    for step in where:
        inside: list[dict[str, Any]] = []
        for node in nodes:
            inside += _objects_in(node["properties"].get(step, {}), schema["$defs"])
        of_this_rule = [node for node in nodes if node["properties"].get("rule", {}).get("const") == step]
        nodes = inside or of_this_rule or nodes
    return [key for node in nodes for key in node["properties"]]


def _objects_in(node: dict[str, Any], definitions: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the schema of each object that a value may be, or may be a list of."""
    if "$ref" in node:
        yield definitions[node["$ref"].rpartition("/")[2]]
    for alternative in [*node.get("anyOf", []), *node.get("oneOf", [])]:
        yield from _objects_in(alternative, definitions)
    if "items" in node:
        yield from _objects_in(node["items"], definitions)
