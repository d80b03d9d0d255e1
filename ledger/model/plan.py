"""The plan: what a study promises before it has data. `rules` says which plans can keep the promise."""

import re
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag

from ledger.procedures import REGISTRY, Procedure
from ledger.procedures.boundaries import SpendingName
from ledger.procedures.core import Criterion, Dependence, Evidence
from ledger.procedures.registry import evidence_of

PLACEHOLDER = "TODO"


def _number(value: Any) -> Any:
    """`5e-8`, `1/3`, `5%` and `0,05` mean what the writer meant."""
    if not isinstance(value, str):
        return value
    text = re.sub(r"^(-?0),", r"\1.", value.strip().replace("−", "-"))
    top, _, bottom = re.sub(r"\s*%$", "/100", text).partition("/")
    try:
        return float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"'{value}' is not a number. Write it like 0.05, 5e-8 or 1/3.") from None


def _whole(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"\d{1,3}([, ]\d{3})+|-?\d+", value.strip()):
        return int(re.sub("[, ]", "", value))
    if re.fullmatch(r"\d{1,3}\.\d{3}", value.strip()):
        raise ValueError(f"'{value}' may or may not be thousands. Write the whole number with no point.")
    return _number(value)


def _name(text: str) -> str:
    if not text.strip() or re.search(r"[\x00-\x1f\x7f]", text.strip()):
        raise ValueError("a name must not be blank, nor hold tabs or line breaks. Write it on one line.")
    return text.strip()


def _relative(path: str) -> str:
    path = path.strip().replace("\\", "/")
    if not path or re.match(r"/|~|[A-Za-z]:|.*\x00", path):
        raise ValueError(f"'{path}' must be a path from the study's folder, such as data/orders.csv.")
    return path


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text.strip()).isoformat()
    except ValueError:
        raise ValueError(f"'{text}' is not a date. Write it as year-month-day, like 2027-03-31.") from None


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _options(given: Any) -> Any:
    def typed(value: Any) -> Any:
        if isinstance(value, list):
            return [_number(str(item)) for item in value]
        return _number(value) if re.match(r"[-.\d]", str(value)) else value

    if not isinstance(given, dict):
        return given
    texts = ("covariate", "why_independent")
    return {name: value if name in texts else typed(value) for name, value in given.items()}


Number = Annotated[float, BeforeValidator(_number, float | str), Field(allow_inf_nan=False)]
Share = Annotated[Number, Field(ge=0)]
Count = Annotated[int, Field(gt=0, lt=10**15), BeforeValidator(_whole)]
Name = Annotated[str, AfterValidator(_name)]
Id = Annotated[Name, BeforeValidator(lambda value: value, str | float)]
RelativePath = Annotated[str, AfterValidator(_relative)]
Day = Annotated[str, AfterValidator(_day)]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Gamma = Annotated[Number, Field(ge=-40, le=40)]
_ONE_OR_MORE = BeforeValidator(_listed, str | list[str])
_ANY_CASE = BeforeValidator(_lower)


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    def plain(self) -> dict[str, Any]:
        """As it is written to a record."""
        return self.model_dump(mode="json", exclude_none=True)


class Hypothesis(Model):
    id: Id
    label: str | None = Field(default=None, description="The wording that a report may use in place of the id.")
    claim: str | None = None
    test: str | None = None
    direction: Annotated[Literal["greater", "less"], _ANY_CASE] | None = None
    reference: Number | None = Field(default=None, description="What `direction` compares the estimate with: 0.")
    weight: Share | None = Field(default=None, description="Relative; in a fallback or graph, a share of the level.")
    passes: dict[Name, Share] | None = Field(default=None, description="In a graph: who gets its share once rejected.")
    spending: SpendingName | None = None
    gamma: Gamma | None = None


class Grid(Model):
    """Every combination of the axes, joined by '/'."""

    grid: dict[Name, Annotated[list[Id], Field(min_length=1)]] = Field(min_length=1)


class IdFile(Model):
    """One id a line, or a table with an id column and, optionally, weight and label."""

    file: RelativePath


def _source(value: Any) -> str:
    if isinstance(value, dict):
        return "<file>" if "file" in value else "<grid>"
    return "<grid>" if isinstance(value, Grid) else "<file>" if isinstance(value, IdFile) else "<list>"


Listed = Annotated[Hypothesis, BeforeValidator(lambda v: {"id": v} if isinstance(v, str) else v, Hypothesis | Id)]
Hypotheses = Annotated[
    Annotated[list[Listed], Tag("<list>")] | Annotated[Grid, Tag("<grid>")] | Annotated[IdFile, Tag("<file>")],
    Discriminator(_source),
]


class Filter(Model):
    """Only rows whose `column` is blank or `at_least` this much are tested."""

    column: Name
    at_least: Number
    why_independent: str


class Family(Model):
    id: Name
    after: Name | None = Field(default=None, description="Tested only if every hypothesis of that family is rejected.")
    criterion: Annotated[Criterion, _ANY_CASE] | None = None
    level: Annotated[Number, Field(gt=0, lt=1)]
    procedure: Annotated[str, _ANY_CASE] = Field(json_schema_extra={"enum": list(REGISTRY)})
    dependence: Annotated[Dependence, _ANY_CASE] = "arbitrary"
    dependence_reason: str | None = None
    missing: str | None = Field(default=None, description="Why some tests may have no value. They then count as p = 1.")
    options: Annotated[dict[str, Any], BeforeValidator(_options)] = {}
    filter: Filter | None = None
    hypotheses: Hypotheses = []

    @property
    def method(self) -> Procedure:
        return REGISTRY[self.procedure]

    @property
    def online(self) -> bool:
        return self.method.shape == "online"

    @property
    def listed(self) -> list[Hypothesis]:
        return self.hypotheses if isinstance(self.hypotheses, list) else []

    @property
    def side_columns(self) -> list[str]:
        """The columns of the results that its filter and its weighting read."""
        names = [self.filter.column if self.filter else None, self.options.get("covariate")]
        return list(dict.fromkeys(name for name in names if isinstance(name, str)))


class Fixed(Model):
    rule: Literal["fixed"]
    n: Count
    tolerance: Share = Field(default=0.0, description="Overshoot allowed: a count, or below 1 a share of n.")

    @property
    def most(self) -> int:
        return self.n + int(min(self.tolerance * (self.n if self.tolerance < 1 else 1), 1e15) + 1e-9)


class Dated(Model):
    rule: Literal["date"]
    until: Day


class Described(Model):
    rule: Literal["described"]
    text: str


class GroupSequential(Model):
    rule: Literal["group-sequential"]
    looks: list[Count] = Field(min_length=1, description="The sample size at each look.")
    spending: SpendingName = "obrien-fleming"
    gamma: Gamma | None = None
    sides: Annotated[Literal[1, 2], BeforeValidator(_whole)] = Field(default=2, description="Of the p-values.")
    futility: str | None = None


class Anytime(Model):
    rule: Literal["anytime"]


Stopping = Annotated[Fixed | Dated | Described | GroupSequential | Anytime, Field(discriminator="rule")]


class Analysis(Model):
    command: str | None = None
    code: Annotated[list[RelativePath], _ONE_OR_MORE] = Field(default=[], description="Frozen with the plan.")
    data: Annotated[list[RelativePath], _ONE_OR_MORE] = Field(default=[], description="Hashed, never copied.")
    results: RelativePath | None = None
    seed: Annotated[int, BeforeValidator(_whole)] | None = Field(default=None, description="Given as LEDGER_SEED.")


class Columns(Model):
    """Headers in the results, where the usual names don't do."""

    id: Annotated[list[str], _ONE_OR_MORE] | None = Field(default=None, description="Several are joined by '/'.")
    p: str | None = None
    neg_log10_p: str | None = None
    e: str | None = None
    log_e: str | None = None
    w: str | None = None
    estimate: str | None = None
    lower: str | None = None
    upper: str | None = None
    n: str | None = None
    sheet: str | None = None


class Earlier(Model):
    """The study whose findings this one sets out to confirm."""

    head: Hash
    data: list[Hash] = Field(default=[], description="Its data and results. Using any of them again is `data-seen`.")


class Plan(Model):
    title: str
    authors: Annotated[list[str], _ONE_OR_MORE] | None = None
    description: str | None = None
    prior_data: Annotated[Literal["none", "unseen", "analysed"], _ANY_CASE] = "none"
    collection_starts: Day | None = None
    follows: Earlier | None = None
    stopping: Stopping
    analysis: Analysis = Field(default_factory=Analysis)
    columns: Columns = Field(default_factory=Columns)
    families: list[Family] = Field(min_length=1)
    exploratory: Annotated[list[Name], _ONE_OR_MORE] = []
    notes: dict[str, str] = {}

    @property
    def has_looks(self) -> bool:
        return isinstance(self.stopping, GroupSequential | Anytime)

    def evidence(self, family: Family) -> Evidence:
        return evidence_of(family.method, family.options, isinstance(self.stopping, Anytime))

    def changes(self, other: "Plan") -> list[str]:
        """The keys whose meaning differs. The order of a grid's axes is part of its meaning."""

        def axes(plan: Plan) -> list[list[str]]:
            return [list(each.hypotheses.grid) for each in plan.families if isinstance(each.hypotheses, Grid)]

        changed = [key for key in Plan.model_fields if getattr(self, key) != getattr(other, key)]
        return changed if "families" in changed or axes(self) == axes(other) else [*changed, "families"]
