"""The plan: what a study promises before it has data. `decide.plan_rules` says which plans can keep it."""

import math
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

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
from ledger.procedures import REGISTRY, Procedure
from ledger.procedures.boundaries import SpendingName
from ledger.procedures.core import Criterion, Dependence, EvidenceKind
from ledger.procedures.registry import evidence_of

PLACEHOLDER = "TODO"
USUAL_LEVEL = 0.05

PriorData = Annotated[Literal["none", "unseen", "analysed"], ANY_CASE]
Boundaries = Annotated[list[Level], Field(min_length=1, description="The p-value that crosses at each look.")]
Paths = Annotated[list[RelativePath], ONE_OR_MORE]


class Hypothesis(Model):
    id: Id
    label: str | None = Field(default=None, description="The wording that a report may use in place of the id.")
    claim: str | None = None
    test: str | None = None
    time: str | None = Field(default=None, description="When the outcome is taken, such as week 52.")
    measure: str | None = Field(default=None, description="What its estimate is, such as a hazard ratio.")
    confidence: Annotated[Number, Field(gt=0.5, lt=1)] | None = Field(default=None, description="Of its interval.")
    sides: Sides | None = Field(default=None, description="Of its p-value.")
    kind: Annotated[Literal["superiority", "non-inferiority", "equivalence"], ANY_CASE] | None = None
    margin: Number | Annotated[list[Number], Field(min_length=2, max_length=2)] | None = None
    direction: Annotated[Literal["greater", "less"], ANY_CASE] | None = None
    reference: Number | None = Field(default=None, description="What `direction` compares the estimate with.")
    weight: Share | None = Field(default=None, description="Relative; in a fallback or graph, a share of the level.")
    passes: dict[Name, Share] | None = Field(default=None, description="In a graph: who gets its share once rejected.")
    looks: dict[Count, Count] | None = Field(default=None, description="Its own looks, each with its planned size.")
    information: Literal["events", "n"] | None = Field(default=None, description="The column that its looks count.")
    spending: SpendingName | None = None
    gamma: Gamma | None = None
    interim_p: Level | None = None
    boundaries: Boundaries | None = None


UNLISTED = Hypothesis.model_construct(id="any")
"""Stands for a hypothesis of a grid or a file, which has nothing but its id."""


class Grid(Model):
    """Every combination of the axes, joined by '/'."""

    grid: dict[Name, Annotated[list[Id], Field(min_length=1)]] = Field(min_length=1)

    @property
    def size(self) -> int:
        return math.prod(map(len, self.grid.values()))


class IdFile(Model):
    """One id a line, or a table with an id column and, optionally, weight and label."""

    file: RelativePath
    prefix: Name | None = Field(default=None, description="Put before each id, with a '/'.")


def _tag_of(hypotheses: Any) -> str:
    """Tell which of the three forms they are given in, whether as written or as already parsed."""
    if isinstance(hypotheses, IdFile) or (isinstance(hypotheses, dict) and "file" in hypotheses):
        return "<file>"
    if isinstance(hypotheses, Grid | dict):
        return "<grid>"
    return "<list>"


def _from_a_bare_id(hypothesis: Any) -> Any:
    return {"id": hypothesis} if isinstance(hypothesis, str) else hypothesis


Listed = Annotated[Hypothesis, BeforeValidator(_from_a_bare_id, Hypothesis | Id)]
Hypotheses = Annotated[
    Annotated[list[Listed], Tag("<list>")] | Annotated[Grid, Tag("<grid>")] | Annotated[IdFile, Tag("<file>")],
    Discriminator(_tag_of),
]


class Filter(Model):
    """Only rows whose `column` is blank or `at_least` this much are tested."""

    column: Name
    at_least: Number
    why_independent: str


class Family(Model):
    id: Name
    role: Annotated[Literal["primary", "secondary"], ANY_CASE] | None = None
    after: Name | None = Field(default=None, description="Tested only if every hypothesis of that family is rejected.")
    gate: Literal["serial", "parallel"] | None = Field(default=None, description="Parallel: if any of them is.")
    at: Count | None = Field(default=None, description="The one look at which it is analysed.")
    criterion: Annotated[Criterion, ANY_CASE] | None = None
    level: Level | None = None
    procedure: Annotated[str, ANY_CASE] = Field(json_schema_extra={"enum": list(REGISTRY)})
    dependence: Annotated[Dependence, ANY_CASE] = "arbitrary"
    dependence_reason: str | None = None
    missing: str | None = Field(default=None, description="Why some tests may have no value. They then count as p = 1.")
    options: WrittenOptions = {}
    filter: Filter | None = None
    boundaries: Boundaries | None = None
    hypotheses: Hypotheses = []

    @property
    def method(self) -> Procedure:
        return REGISTRY[self.procedure]

    @property
    def online(self) -> bool:
        return self.method.shape == "online"

    @property
    def working_level(self) -> float:
        """Its level or, where it has none, the one under which a reader would take a p-value for significant."""
        return self.level or USUAL_LEVEL

    @property
    def listed(self) -> list[Hypothesis]:
        return self.hypotheses if isinstance(self.hypotheses, list) else []

    def listed_at(self, index: int) -> Hypothesis | None:
        """Give None for a hypothesis that is known by its id alone: of a grid or a file, or enrolled."""
        return self.listed[index] if index < len(self.listed) else None

    @property
    def prefix(self) -> str:
        """What goes before each id, with its slash; or else blank."""
        if isinstance(self.hypotheses, IdFile) and self.hypotheses.prefix:
            return f"{self.hypotheses.prefix}/"
        return ""

    @property
    def side_columns(self) -> list[str]:
        """The columns of the results that its filter and its weighting read."""
        names = [self.filter.column] if self.filter else []
        covariate = self.options.get("covariate")
        if isinstance(covariate, str) and covariate not in names:
            names.append(covariate)
        return names


class _Rule(Model):
    needs_e_values: ClassVar[bool] = False


class Fixed(_Rule):
    rule: Literal["fixed"]
    n: Count
    tolerance: Share = Field(default=0.0, description="Overshoot allowed: a count, or below 1 a share of n.")
    shortfall: Share = Field(default=0.0, description="Undershoot allowed, likewise, up to a tenth of n.")

    def _as_a_count(self, slack: float) -> int:
        count = slack * self.n if slack < 1 else slack
        return int(min(count, 1e15) + 1e-9)  # so that 0.29 of 100 is 29, and not 28.999…

    @property
    def most(self) -> int:
        return self.n + self._as_a_count(self.tolerance)

    @property
    def least(self) -> int:
        return self.n - self._as_a_count(self.shortfall)


class Dated(_Rule):
    rule: Literal["date"]
    until: Day


class Described(_Rule):
    rule: Literal["described"]
    text: str


class GroupSequential(_Rule):
    rule: Literal["group-sequential"]
    looks: list[Count] = Field(min_length=1, description="The sample size at each look.")
    spending: SpendingName | None = Field(default=None, description="obrien-fleming, unless boundaries are given.")
    gamma: Gamma | None = None
    interim_p: Level | None = Field(default=None, description="Of haybittle-peto: 0.001.")
    boundaries: Boundaries | None = None
    sides: Sides = Field(default=2, description="Of the p-values.")
    futility: str | None = None


class Anytime(_Rule):
    needs_e_values: ClassVar[bool] = True

    rule: Literal["anytime"]


Stopping = Annotated[Fixed | Dated | Described | GroupSequential | Anytime, Field(discriminator="rule")]
OutputPaths = RelativePath | Annotated[dict[Name, RelativePath], Field(min_length=1)]


def by_family(outputs: OutputPaths | None) -> dict[str | None, str]:
    """A file that serves all families is under None."""
    if isinstance(outputs, str):
        return {None: outputs}
    return dict((outputs or {}).items())


class Analysis(Model):
    command: str | None = None
    code: Paths = Field(default=[], description="Files, folders or patterns. By default, the source that git tracks.")
    environment: Paths = Field(default=[], description="Lock files to record, besides those with usual names.")
    data: Paths = Field(default=[], description="Hashed, never copied.")
    results: OutputPaths | None = Field(default=None, description="The file that it writes, or one for each family.")
    draws: OutputPaths | None = Field(default=None, description="Likewise, of resamples under the null.")
    seed: Whole | None = Field(default=None, description="Given as LEDGER_SEED.")

    @property
    def outputs(self) -> list[str]:
        return [*by_family(self.results).values(), *by_family(self.draws).values()]


class ColumnNames(Model):
    """Headers in the results, where the usual names don't do."""

    id: Annotated[list[str], ONE_OR_MORE] | None = Field(default=None, description="Several are joined by '/'.")
    p: str | None = None
    neg_log10_p: str | None = None
    e: str | None = None
    log_e: str | None = None
    w: str | None = None
    bf10: str | None = None
    adjusted: str | None = None
    estimate: str | None = None
    lower: str | None = None
    upper: str | None = None
    se: str | None = None
    statistic: str | None = None
    df: str | None = None
    n: str | None = None
    n_control: str | None = None
    events: str | None = None
    sheet: str | None = None


class Earlier(Model):
    """The study whose findings this one sets out to confirm."""

    head: Hash
    data: list[Hash] = Field(default=[], description="Its data and results. Using any of them again is `data-seen`.")


class Stage(Model):
    """A study in a paper, a survey wave, or an experiment in a programme."""

    id: Name
    prior_data: PriorData | None = Field(default=None, description="Needed if it is added or changed after any result.")
    reported: Literal["separately"] | None = None
    stopping: Stopping
    own_analysis: Analysis | None = Field(default=None, alias="analysis")
    families: list[Family] = Field(min_length=1)

    @property
    def analysis(self) -> Analysis:
        return self.own_analysis or Analysis()


class Plan(Model):
    title: str
    authors: Annotated[list[str], ONE_OR_MORE] | None = None
    description: str | None = None
    prior_data: PriorData = "none"
    collection_starts: Day | None = None
    follows: Earlier | None = None
    stopping: Stopping | None = Field(default=None, description="Of a plan without stages.")
    analysis: Analysis = Field(default_factory=Analysis, description="Of every stage that has none of its own.")
    columns: ColumnNames = Field(default_factory=ColumnNames)
    own_families: list[Family] | None = Field(default=None, alias="families", min_length=1)
    own_stages: list[Stage] | None = Field(default=None, alias="stages", min_length=1)
    exploratory: Annotated[list[Name], ONE_OR_MORE] = []
    notes: dict[str, str] = {}

    @cached_property
    def stages(self) -> list[Stage]:
        """The stages, each with the analysis that holds for it. A plan without stages is one, whose id is blank."""
        if self.own_stages is None:
            parts = {"stopping": self.stopping, "analysis": self.analysis, "families": self.own_families}
            return [Stage.model_construct(None, id="", **parts)]
        return [
            stage.model_copy(update={"own_analysis": stage.own_analysis or self.analysis}) for stage in self.own_stages
        ]

    @cached_property
    def families(self) -> list[Family]:
        return [family for stage in self.stages for family in stage.families]

    @cached_property
    def _stage_by_family(self) -> dict[str, Stage]:
        return {family.id: stage for stage in self.stages for family in stage.families}

    @property
    def id_files(self) -> dict[str, str]:
        """The file of each family whose ids are in one."""
        return {family.id: family.hypotheses.file for family in self.families if isinstance(family.hypotheses, IdFile)}

    def stage_of(self, family: str) -> Stage | None:
        return self._stage_by_family.get(family)

    def stage_named(self, id_: str | None) -> Stage | None:
        for stage in self.stages:
            if stage.id == id_:
                return stage
        return None

    def prior_data_of(self, stage: Stage) -> str:
        return stage.prior_data or self.prior_data

    def with_fields(self, **fields: Any) -> "Plan":
        """Unlike `model_copy`, this keeps nothing that was worked out from the old ones."""
        return Plan.model_construct(None, **{name: getattr(self, name) for name in Plan.model_fields} | fields)

    def with_family(self, new: Family) -> "Plan":
        """Give the plan with this in the place of the family that has its id."""

        def swapped(families: list[Family]) -> list[Family]:
            return [new if family.id == new.id else family for family in families]

        if self.own_stages is None:
            return self.with_fields(own_families=swapped(self.families))
        stages = [stage.model_copy(update={"families": swapped(stage.families)}) for stage in self.own_stages]
        return self.with_fields(own_stages=stages)

    def where(self, family: Family) -> tuple[str | int, ...]:
        """Give a family's place in the plan as it is written."""
        for number, stage in enumerate(self.stages):
            of_the_stage = () if self.own_stages is None else ("stages", number)
            for index, other in enumerate(stage.families):
                if other is family:
                    return (*of_the_stage, "families", index)
        return ()

    def evidence(self, family: Family) -> EvidenceKind:
        rule = self._stage_by_family[family.id].stopping
        return evidence_of(family.method, family.options, rule.needs_e_values and family.method.anytime)
