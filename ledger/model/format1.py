"""Format 1, frozen: what its records could hold, and the one step that brings them to today's types.

What it allows may never change, since it decides whether a stored record is valid.
"""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from ledger.errors import InputError
from ledger.model.fields import (
    ANY_CASE,
    ONE_OR_MORE,
    Count,
    Day,
    Gamma,
    Hash,
    Id,
    Level,
    Model,
    Name,
    Number,
    RelativePath,
    Share,
    Sides,
    Whole,
    WrittenOptions,
)

_ONLINE = {
    "alpha-spending": "",
    "lond": "",
    "e-lond": "",
    "lord": "w0",
    "saffron": "w0 lambda",
    "addis": "w0 lambda tau",
}
PROCEDURES = {
    **dict.fromkeys(("none", "bonferroni", "holm", "sidak", "holm-sidak", "hochberg", "hommel", "bh", "by", "bky"), ""),
    **dict.fromkeys(("fixed-sequence", "fallback", "graph", "knockoff-plus"), ""),
    **{name: f"gamma {options}" for name, options in _ONLINE.items()},
    "lehmann-romano": "gamma",
    "e-bh": "calibrator kappa",
    "storey": "lambda",
    "ihw": "covariate why_independent tau",
    "tree-bh": "levels",
}
"""Each with the names of its options."""

_EVERY_RECORD = "format kind time parents plan"
_FIELDS = {
    "plan": "content lists code authors nonce",
    "amendment": "content lists code authors reason data_present",
    "enrolment": "family ids",
    "run": "command seed look code data results versions",
    "result": "run table data n look through reason",
    "failure": "run why exit_code",
    "deviation": "reason about",
    "note": "text",
    "timestamp": "token",
    "signature": "signature",
}
_Spending = Literal["obrien-fleming", "pocock", "hwang-shih-decani"]
_Texts = Annotated[list[str], ONE_OR_MORE]


class _Hypothesis(Model):
    id: Id
    label: str | None = None
    claim: str | None = None
    test: str | None = None
    direction: Annotated[Literal["greater", "less"], ANY_CASE] | None = None
    reference: Number | None = None
    weight: Share | None = None
    passes: dict[Name, Share] | None = None
    spending: _Spending | None = None
    gamma: Gamma | None = None


class _Grid(Model):
    grid: dict[Name, list[Id]]


class _IdFile(Model):
    file: RelativePath


class _Filter(Model):
    column: Name
    at_least: Number
    why_independent: str


_Listed = Annotated[_Hypothesis, BeforeValidator(lambda given: {"id": given} if isinstance(given, str) else given)]


class _Family(Model):
    id: Name
    after: Name | None = None
    criterion: Annotated[Literal["fwer", "fdr", "fdx", "per-test"], ANY_CASE] | None = None
    level: Level
    procedure: Annotated[str, ANY_CASE]
    dependence: Annotated[Literal["arbitrary", "positive", "independent"], ANY_CASE] = "arbitrary"
    dependence_reason: str | None = None
    missing: str | None = None
    options: WrittenOptions = {}
    filter: _Filter | None = None
    hypotheses: list[_Listed] | _Grid | _IdFile = Field(default=[], union_mode="left_to_right")


class _Fixed(Model):
    rule: Literal["fixed"]
    n: Count
    tolerance: Share = 0.0


class _Dated(Model):
    rule: Literal["date"]
    until: Day


class _Described(Model):
    rule: Literal["described"]
    text: str


class _GroupSequential(Model):
    rule: Literal["group-sequential"]
    looks: list[Count]
    spending: _Spending = "obrien-fleming"
    gamma: Gamma | None = None
    sides: Sides = 2
    futility: str | None = None


class _Anytime(Model):
    rule: Literal["anytime"]


class _Analysis(Model):
    command: str | None = None
    code: _Texts = []
    data: _Texts = []
    results: RelativePath | None = None
    seed: Whole | None = None


class _Earlier(Model):
    head: Hash
    data: list[Hash] = []


class _Plan(Model):
    title: str
    authors: _Texts | None = None
    description: str | None = None
    prior_data: Annotated[Literal["none", "unseen", "analysed"], ANY_CASE] = "none"
    collection_starts: Day | None = None
    follows: _Earlier | None = None
    stopping: Annotated[_Fixed | _Dated | _Described | _GroupSequential | _Anytime, Field(discriminator="rule")]
    analysis: _Analysis | None = None
    columns: dict[
        Literal["id", "p", "neg_log10_p", "e", "log_e", "w", "estimate", "lower", "upper", "n", "sheet"], Any
    ] = {}
    families: list[_Family]
    exploratory: _Texts = []
    notes: dict[str, str] = {}


def upgraded(fields: dict[str, Any]) -> dict[str, Any]:
    """Give the fields as format 2 would have them. Raise InputError or ValidationError if format 1 forbids them."""
    allowed = f"{_EVERY_RECORD} {_FIELDS.get(fields['kind'], '')}".split()
    if strangers := [key for key in fields if key not in allowed]:
        raise InputError(f"'{strangers[0]}' is not a key of format 1")
    if not isinstance(fields.get("results", ""), str):
        raise InputError("'results' must be one file in format 1")
    if "content" not in fields:
        return fields
    return fields | {"content": _upgraded_plan(fields["content"])}


def _upgraded_plan(content: Any) -> dict[str, Any]:
    plan = _Plan.model_validate(content)
    for family in plan.families:
        if family.procedure not in PROCEDURES or not family.options.keys() <= {*PROCEDURES[family.procedure].split()}:
            raise InputError(f"format 1 has no procedure '{family.procedure}' with these options")
    upgraded_plan = plan.plain()
    for upgraded_family in upgraded_plan["families"]:
        if not isinstance(upgraded_family["hypotheses"], list):
            continue
        for hypothesis in upgraded_family["hypotheses"]:
            if hypothesis.get("reference") == 0:  # it was written out as the default, which is now 1 for a ratio
                del hypothesis["reference"]
    return upgraded_plan
