"""From the text of plan.yaml to a settled plan, or to a message that names the line."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from ledger import yaml_text
from ledger.analysis import commands
from ledger.decide import plan_errors, plan_rules
from ledger.decide.plan_errors import PlanError, Where
from ledger.errors import InputError
from ledger.model.plan import PLACEHOLDER, Analysis, Plan

FILE = "plan.yaml"


def parse(text: bytes) -> Plan:
    data = yaml_text.load(text, FILE)
    if not data:
        raise InputError(f"{FILE} is empty. Remove it and run `ledger init` for a template to fill in.")
    with located(text):
        if blanks := list(_placeholders(data, ())):
            lines = ", ".join(str(yaml_text.line_of(text, where)) for where in blanks[:20])
            raise PlanError(blanks[0], f"the template is not filled in. Replace each {PLACEHOLDER} (line {lines}).")
        try:
            return plan_rules.settle(Plan.model_validate(data))
        except ValidationError as error:
            raise plan_errors.explain(error) from error


@contextmanager
def located(text: bytes) -> Iterator[None]:
    """Turn a place in the plan into a line of its file."""
    try:
        yield
    except PlanError as error:
        raise InputError(f"{FILE}, line {yaml_text.line_of(text, error.where)}: {error}") from error


def public(plan: Plan) -> Plan:
    """The plan as a record holds it: with no authors and no absolute path."""
    stages = plan.own_stages and [
        stage.model_copy(update={"own_analysis": stage.own_analysis and public_analysis(stage.own_analysis)})
        for stage in plan.own_stages
    ]
    return plan.with_fields(authors=None, analysis=public_analysis(plan.analysis), own_stages=stages)


def public_analysis(analysis: Analysis) -> Analysis:
    return analysis.model_copy(update={"command": analysis.command and commands.public(analysis.command, analysis)})


def _placeholders(data: Any, where: Where) -> Iterator[Where]:
    if isinstance(data, str):
        if data.partition(" ")[0].rstrip(":") == PLACEHOLDER:
            yield where
        return
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield from _placeholders(value, (*where, key))
