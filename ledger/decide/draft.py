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
from ledger.model.plan import PLACEHOLDER, Analysis, Plan, Stage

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
    """Give the plan as a record holds it: with no authors and no absolute path."""
    plan = plan.with_fields(authors=None, analysis=public_analysis(plan.analysis))
    if plan.own_stages is None:
        return plan
    return plan.with_fields(own_stages=list(map(_public_stage, plan.own_stages)))


def _public_stage(stage: Stage) -> Stage:
    if stage.own_analysis is None:
        return stage
    return stage.model_copy(update={"own_analysis": public_analysis(stage.own_analysis)})


def public_analysis(analysis: Analysis) -> Analysis:
    if not analysis.command:
        return analysis
    return analysis.model_copy(update={"command": commands.public(analysis.command, analysis)})


def _placeholders(data: Any, where: Where) -> Iterator[Where]:
    if isinstance(data, str):
        first_word = data.partition(" ")[0].rstrip(":")
        if first_word == PLACEHOLDER:
            yield where
        return
    children = data.items() if isinstance(data, dict) else enumerate(data)
    for key, value in children:
        yield from _placeholders(value, (*where, key))
