"""Which plans can keep their promise, and their defaults written out."""

import math
from collections.abc import Iterator

from ledger import limits
from ledger.analysis import commands
from ledger.decide import gates, look_rules, plan_errors, reserved_headers
from ledger.decide.plan_errors import PlanError, at
from ledger.errors import InputError, did_you_mean
from ledger.model.plan import (
    Analysis,
    Anytime,
    Family,
    Fixed,
    Grid,
    GroupSequential,
    Hypothesis,
    Plan,
    Stage,
    by_family,
)
from ledger.procedures import REGISTRY, Procedure, registry
from ledger.procedures.core import DEPENDENCE, at_most


def settle(plan: Plan) -> Plan:
    """Give the plan with every default written out. Raise PlanError if it cannot keep its promise."""
    _check_shape(plan)
    limits.FAMILIES.check(len(plan.families), "The plan")
    grids = [family.hypotheses for family in plan.families if isinstance(family.hypotheses, Grid)]
    limits.HYPOTHESES.check(sum(grid.size for grid in grids), "The plan")
    if plan.own_stages is None:
        stage = _settle_stage(plan.stages[0], plan)
        plan = plan.with_fields(stopping=stage.stopping, own_families=stage.families)
    else:
        stages = []
        for index, stage in enumerate(plan.own_stages):
            with at("stages", index):
                stages.append(_settle_stage(stage, plan))
        plan = plan.with_fields(own_stages=stages)
    _check_analysis(plan.analysis, plan.families)
    gates.check(plan)
    return plan


def _check_shape(plan: Plan) -> None:
    """A plan has either `stages`, or one stage's keys at its top."""
    for key, value in {"stopping": plan.stopping, "families": plan.own_families}.items():
        if plan.own_stages is None and value is None:
            raise PlanError((), plan_errors.missing(key))
        if plan.own_stages is not None and value is not None:
            raise PlanError((key,), f"with 'stages', each stage has its own '{key}'. Move this into the first stage.")
    ids = [stage.id for stage in plan.own_stages or []]
    for index, id_ in enumerate(ids):
        if ids.index(id_) < index:
            raise PlanError(("stages", index, "id"), f"the stage id '{id_}' is repeated. Rename one.")


def _settle_stage(stage: Stage, plan: Plan) -> Stage:
    rule = stage.stopping
    with at("stopping"):
        if isinstance(rule, GroupSequential):
            stage = stage.model_copy(update={"stopping": look_rules.settle(rule)})
        elif isinstance(rule, Fixed) and 10 * (rule.n - rule.least) > rule.n:
            raise PlanError(
                ("shortfall",), f"'shortfall' may be a tenth of n at most. Make it {rule.n // 10:,} or less."
            )
    families = []
    for index, family in enumerate(stage.families):
        with at("families", index):
            families.append(_settle_family(family, stage, plan))
    if stage.own_analysis:
        _check_analysis(stage.own_analysis, families)
    return stage.model_copy(update={"families": families})


def _check_analysis(analysis: Analysis, families: list[Family]) -> None:
    with at("analysis", "command"):
        commands.require_no_secret(analysis.command or "")
    ids = [family.id for family in families]
    for key, outputs in (("results", analysis.results), ("draws", analysis.draws)):
        for id_ in filter(None, by_family(outputs)):
            if id_ not in ids:
                raise PlanError(("analysis", key), f"'{id_}' is no family of this analysis. {did_you_mean(id_, ids)}")


def _settle_family(family: Family, stage: Stage, plan: Plan) -> Family:
    with at("procedure"):
        procedure = registry.lookup(family.procedure)
    _check_level(procedure, family)
    with at("options"):
        options = registry.settle(procedure, family.working_level, family.options)
    criterion = family.criterion or procedure.criterion
    gate = None if family.gate == "serial" else family.gate
    family = family.model_copy(update={"options": options, "criterion": criterion, "gate": gate})
    if objection := _objection(procedure, family, stage):
        raise PlanError(("procedure",), f"{objection} {_what_would_do(family, stage)}".strip())
    _check_resamples(family)
    _check_side_columns(family, plan)
    with at("hypotheses"):
        if family.hypotheses == [] and not family.online:
            raise InputError(f"family '{family.id}' has no hypotheses. List them, or give a grid or a file.")
        if procedure.takes_transitions and not family.listed:
            raise InputError("a graph's hypotheses must be listed, each with its 'weight' and 'passes'.")
        if family.listed:
            family = family.model_copy(update={"hypotheses": list(_settle_hypotheses(family, stage))})
    look_rules.check_family(family, stage)
    return family


def _check_level(procedure: Procedure, family: Family) -> None:
    if procedure.has_level and family.level is None:
        raise InputError("'level' is missing. Add it, such as level: 0.05.")
    for key in ("level", "criterion"):
        if not procedure.has_level and getattr(family, key):
            raise PlanError((key,), f"{procedure.name} claims no error rate, so it takes no '{key}'. Remove it.")
    if procedure.has_level and not (family.criterion or procedure.criterion):
        raise InputError(f"{procedure.name} needs to say what its correction controls. Add criterion: fdr, or fwer.")


def _check_resamples(family: Family) -> None:
    resamples = family.options.get("resamples")
    level = family.working_level
    if resamples and not at_most(1 / (resamples + 1), level):
        raise PlanError(
            ("options",),
            f"with {resamples:,} resamples no adjusted p is below 1/{resamples + 1:,}, so nothing could be rejected "
            f"at {level:g}. Use {math.ceil(1 / level) - 1:,} at the least; 9,999 is usual.",
        )


def _objection(procedure: Procedure, family: Family, stage: Stage) -> str | None:
    """Say why this procedure cannot keep this family's promise, if it cannot."""
    name = procedure.name
    rule = stage.stopping
    is_sequential = isinstance(rule, GroupSequential) and family.at is None
    if procedure.criterion not in (family.criterion, "fwer", None):  # FWER control implies all the others
        return f"{name} controls {procedure.criterion}, not {family.criterion}."
    if DEPENDENCE.index(family.dependence) < DEPENDENCE.index(procedure.needs):
        return (
            f"{name} has no guarantee under {family.dependence} dependence. "
            f"If the tests are so, state 'dependence: {procedure.needs}'."
        )
    if is_sequential and (not procedure.shares or "truncation" in family.options):
        return f"{name} has no guarantee with interim looks. To analyse it at one look alone, name that look with 'at'."
    if isinstance(rule, Anytime) and (not procedure.anytime or family.options.keys() & {"calibrator", "truncation"}):
        return "anytime stopping needs e-values as such, not p-values, calibrated or otherwise."
    is_plain = procedure.shape == "flat" and procedure.evidence in ("p", "e") and not procedure.takes_draws
    if family.filter and (is_sequential or isinstance(rule, Anytime) or not is_plain):
        return "a filter fits only an unordered family of p-values or e-values, with no interim looks."
    return None


def valid_procedures(family: Family, stage: Stage) -> list[Procedure]:
    """List the procedures that could keep the promise of this family from its p-values, e-values or scores alone."""
    without_options = family.model_copy(update={"options": {}})
    valid = []
    for procedure in REGISTRY.values():
        is_alike = procedure.criterion and (procedure.shape == "online") == family.online
        needs_more = procedure.takes_draws or procedure.reads
        if is_alike and not needs_more and not _objection(procedure, without_options, stage):
            valid.append(procedure)
    return valid


def _what_would_do(family: Family, stage: Stage) -> str:
    valid = valid_procedures(family, stage)
    if not valid or not family.criterion:
        return ""
    valid.sort(key=lambda procedure: procedure.criterion != family.criterion)
    names = ", ".join(procedure.name for procedure in valid)
    return f"As the plan stands, these would do: {names}."


def _check_side_columns(family: Family, plan: Plan) -> None:
    named = [name for name in plan.columns.plain().values() if isinstance(name, str)]
    outcomes = set(map(reserved_headers.header_key, named))
    outcomes.discard(reserved_headers.header_key(plan.columns.n or ""))
    for column in family.side_columns:
        if reserved_headers.is_outcome(column) or reserved_headers.header_key(column) in outcomes:
            raise chosen_by_outcome(family, column)


def chosen_by_outcome(family: Family, column: str) -> PlanError:
    """Make the complaint about a filter or a covariate that is itself a result."""
    is_filter = family.filter is not None and family.filter.column == column
    return PlanError(
        ("filter" if is_filter else "options",),
        f"'{column}' is the evidence, the statistic or the estimate, and choosing tests by it voids the "
        "guarantee. Use a column that is independent of it under the null, such as the mean count.",
    )


def _settle_hypotheses(family: Family, stage: Stage) -> Iterator[Hypothesis]:
    ids = dict.fromkeys(hypothesis.id for hypothesis in family.listed)
    default_weight = _default_weight(family, len(ids))
    for index, hypothesis in enumerate(family.listed):
        with at(index):
            _check_passes(hypothesis, ids, family)
            _check_margin(hypothesis)
            _check_sides(hypothesis, family)
            defaults = look_rules.defaults(hypothesis, family, stage)
        if hypothesis.weight is None and default_weight is not None:
            defaults["weight"] = default_weight
        if hypothesis.reference == 0:  # no effect, which for a ratio is 1
            defaults["reference"] = None
        yield hypothesis.model_copy(update=defaults) if defaults else hypothesis


def _default_weight(family: Family, size: int) -> float | None:
    is_weighted = any(hypothesis.weight is not None for hypothesis in family.listed)
    if family.method.weights == "shares":
        return 0.0 if is_weighted else 1 / size
    return 1.0 if is_weighted else None


def _check_margin(hypothesis: Hypothesis) -> None:
    has_a_margin = hypothesis.kind in ("non-inferiority", "equivalence")
    if has_a_margin != (hypothesis.margin is not None):
        raise InputError(
            "a test of non-inferiority or equivalence needs its 'margin', and no other takes one. "
            "Write, for example, kind: non-inferiority, margin: 1.3."
        )
    if isinstance(hypothesis.margin, list) and (hypothesis.kind != "equivalence" or hypothesis.direction):
        raise PlanError(("margin",), "only an equivalence test with no 'direction' has two margins. Give one.")


def _check_sides(hypothesis: Hypothesis, family: Family) -> None:
    sides = family.options.get("sides")
    if sides and hypothesis.sides not in (None, sides):
        raise PlanError(("sides",), f"the family's tests have {sides} sides, by its options. Make the two agree.")


def _check_passes(hypothesis: Hypothesis, ids: dict[str, None], family: Family) -> None:
    passes = hypothesis.passes or {}
    where = ("passes",)
    if passes and not family.method.takes_transitions:
        raise PlanError(where, f"'passes' belongs to a graph, not to {family.procedure}. Use 'procedure: graph'.")
    for target in passes:
        if target not in ids or target == hypothesis.id:
            hint = did_you_mean(target, (id_ for id_ in ids if id_ != hypothesis.id))
            raise PlanError(where, f"'{target}' is not another hypothesis of this family. {hint}")
    total = sum(passes.values())
    if passes and not at_most(total, 1.0):
        raise PlanError(where, f"'{hypothesis.id}' passes on shares that sum to {total:.12g}. Make them 1 at most.")
