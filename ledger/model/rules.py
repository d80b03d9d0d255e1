"""Which plans can keep their promise, their defaults written out, and what they promise study-wide."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from msgspec import Struct

from ledger import limits
from ledger.errors import InputError, did_you_mean
from ledger.model import commands, format1
from ledger.model.plan import Anytime, Family, Grid, GroupSequential, Hypothesis, Plan
from ledger.procedures import REGISTRY, Procedure, registry
from ledger.procedures.core import DEPENDENCE, at_most

Where = tuple[str | int, ...]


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


def settle(plan: Plan) -> Plan:
    """The plan with every default written out. Raises PlanError if it cannot keep its promise."""
    limits.FAMILIES.check(len(plan.families), "The plan")
    grids = [family.hypotheses.grid for family in plan.families if isinstance(family.hypotheses, Grid)]
    limits.HYPOTHESES.check(sum(math.prod(map(len, grid.values())) for grid in grids), "The plan")
    with at("analysis", "command"):
        commands.require_no_secret(plan.analysis.command or "")
    stopping = plan.stopping
    if isinstance(stopping, GroupSequential):
        with at("stopping"):
            stopping = _settle_looks(stopping)
    plan = plan.model_copy(update={"stopping": stopping})
    families = []
    for index, family in enumerate(plan.families):
        with at("families", index):
            families.append(settle_family(family, plan))
    plan = plan.model_copy(update={"families": families})
    _check_gates(plan)
    return plan


def settle_family(family: Family, plan: Plan) -> Family:
    with at("procedure"):
        procedure = registry.lookup(family.procedure)
    with at("options"):
        options = registry.settle(procedure, family.level, family.options)
    family = family.model_copy(update={"options": options, "criterion": family.criterion or procedure.criterion})
    if objection := _objection(procedure, family, plan):
        raise PlanError(("procedure",), f"{objection} {_what_would_do(family, plan)}")
    _check_side_columns(family, plan)
    with at("hypotheses"):
        if family.hypotheses == [] and not family.online:
            raise InputError(f"family '{family.id}' has no hypotheses. List them, or give a grid or a file.")
        if family.procedure == "graph" and not family.listed:
            raise InputError("a graph's hypotheses must be listed, each with its 'weight' and 'passes'.")
        if family.listed:
            return family.model_copy(update={"hypotheses": list(_settle_hypotheses(family, plan))})
    return family


def _objection(procedure: Procedure, family: Family, plan: Plan) -> str | None:
    """Why this procedure cannot keep this family's promise, if it cannot."""
    name, stopping = procedure.name, plan.stopping
    if procedure.criterion not in (family.criterion, "fwer"):  # FWER control implies all the others
        return f"{name} controls {procedure.criterion}, not {family.criterion}."
    if DEPENDENCE.index(family.dependence) < DEPENDENCE.index(procedure.needs):
        return (
            f"{name} has no guarantee under {family.dependence} dependence. "
            f"If the tests are so, state 'dependence: {procedure.needs}'."
        )
    if isinstance(stopping, GroupSequential) and not procedure.shares:
        return f"{name} has no guarantee with interim looks."
    if isinstance(stopping, Anytime) and (not procedure.anytime or "calibrator" in family.options):
        return "anytime stopping needs e-values as such, not p-values, calibrated or otherwise."
    if family.filter and (plan.has_looks or procedure.shape != "flat" or procedure.evidence == "w"):
        return "a filter fits only an unordered family of p-values or e-values, with no interim looks."
    return None


def valid_procedures(family: Family, plan: Plan) -> list[Procedure]:
    """The procedures that could keep the promise of this family, which has its criterion written out."""
    bare = family.model_copy(update={"options": {}})
    return [
        each
        for each in REGISTRY.values()
        if (each.shape == "online") == family.online and not _objection(each, bare, plan)
    ]


def _what_would_do(family: Family, plan: Plan) -> str:
    valid = sorted(valid_procedures(family, plan), key=lambda each: each.criterion != family.criterion)
    return f"As the plan stands, these would do: {', '.join(each.name for each in valid)}." if valid else ""


def _check_side_columns(family: Family, plan: Plan) -> None:
    taken = {format1.header_key(name) for name in plan.columns.plain().values() if isinstance(name, str)}
    taken -= {format1.header_key(plan.columns.n or "")}
    for column in family.side_columns:
        if format1.is_outcome(column) or format1.header_key(column) in taken:
            raise chosen_by_outcome(family, column)


def chosen_by_outcome(family: Family, column: str) -> PlanError:
    """The complaint about a filter or a covariate that is itself a result."""
    is_filter = family.filter is not None and family.filter.column == column
    return PlanError(
        ("filter" if is_filter else "options",),
        f"'{column}' is the evidence, the statistic or the estimate, and choosing tests by it voids the "
        "guarantee. Use a column that is independent of it under the null, such as the mean count.",
    )


def _settle_looks(rule: GroupSequential) -> GroupSequential:
    limits.LOOKS.check(len(rule.looks), "The stopping rule")
    if any(later <= earlier for earlier, later in pairwise(rule.looks)):
        raise PlanError(("looks",), "'looks' must rise. Give the total sample size at each, like [300, 600, 900].")
    _check_gamma(rule.spending, rule.gamma)
    return rule


def _check_gamma(spending: str, gamma: float | None) -> None:
    if (spending == "hwang-shih-decani") != (gamma is not None):
        raise PlanError(
            ("gamma",),
            "hwang-shih-decani spending needs 'gamma' (-4 is like O'Brien-Fleming, 1 like Pocock), "
            "and no other spending takes it.",
        )


def _settle_hypotheses(family: Family, plan: Plan) -> Iterator[Hypothesis]:
    ids = dict.fromkeys(each.id for each in family.listed)
    weighted = any(each.weight is not None for each in family.listed)
    if family.method.weights == "shares":
        default_weight: float | None = 0.0 if weighted else 1 / len(ids)
    else:
        default_weight = 1.0 if weighted else None
    for index, each in enumerate(family.listed):
        defaults: dict[str, object] = {}
        if each.weight is None and default_weight is not None:
            defaults["weight"] = default_weight
        if each.direction and each.reference is None:
            defaults["reference"] = 0.0
        if each.passes:
            with at(index, "passes"):
                _check_passes(each, ids, family)
        if each.spending or each.gamma is not None:
            with at(index):
                defaults |= _own_spending(each, plan)
        yield each.model_copy(update=defaults) if defaults else each


def _own_spending(hypothesis: Hypothesis, plan: Plan) -> dict[str, object]:
    rule = plan.stopping
    if not isinstance(rule, GroupSequential):
        raise InputError("'spending' and 'gamma' need group-sequential stopping. Remove them, or change the rule.")
    spending = hypothesis.spending or rule.spending
    gamma = rule.gamma if hypothesis.gamma is None and spending == rule.spending else hypothesis.gamma
    _check_gamma(spending, gamma)
    return {"spending": spending, "gamma": gamma}


def _check_passes(hypothesis: Hypothesis, ids: dict[str, None], family: Family) -> None:
    passes = hypothesis.passes or {}
    if family.procedure != "graph":
        raise InputError(f"'passes' belongs to a graph, not to {family.procedure}. Use 'procedure: graph'.")
    for target in passes:
        if target not in ids or target == hypothesis.id:
            others = (each for each in ids if each != hypothesis.id)
            raise InputError(f"'{target}' is not another hypothesis of this family. {did_you_mean(target, others)}")
    if not at_most(total := sum(passes.values()), 1.0):
        raise InputError(f"'{hypothesis.id}' passes on shares that sum to {total:.12g}. Make them 1 at most.")


def can_open_gate(family: Family, weighted: bool) -> bool:
    """Adaptive and weighted FDR procedures reject a whole family more often than their level."""
    return family.method.opens_gates and not (weighted and family.method.criterion == "fdr")


def _check_gates(plan: Plan) -> None:
    known: dict[str, Family] = {}
    for index, family in enumerate(plan.families):
        if known.setdefault(family.id, family) is not family:
            raise PlanError(("families", index, "id"), f"the family id '{family.id}' is repeated. Rename one.")
    ordered = {family.id for family in gate_order(plan)}
    for index, family in enumerate(plan.families):
        where = ("families", index, "after")
        if family.after and family.after not in known:
            raise PlanError(where, f"there is no family '{family.after}'. {did_you_mean(family.after, known)}")
        if family.id not in ordered and all(each.after in known for each in plan.families if each.after):
            raise PlanError(where, f"the gates before '{family.id}' form a cycle. Remove one 'after'.")


def gate_order(plan: Plan) -> list[Family]:
    """The families, each after the one that gates it."""
    children: dict[str | None, list[Family]] = {}
    for family in plan.families:
        children.setdefault(family.after, []).append(family)
    ordered = children.pop(None, [])
    for family in ordered:
        ordered += children.pop(family.id, [])
    return ordered


class Bound(Struct, frozen=True):
    """What the plan guarantees over all its families together."""

    value: float | None
    criterion: str

    def __str__(self) -> str:
        if self.value is None:
            return "No study-wide bound is claimed: TreeBH's guarantee is selective, depth by depth."
        if self.value >= 1:
            return "Study-wide, the levels add up to 1 or more, so nothing is guaranteed across the tests."
        if self.criterion == "fwer":
            return f"Study-wide, the chance of any false rejection (FWER) is at most {self.value:.6g}."
        return f"Study-wide, the pooled false discovery rate is at most {self.value:.6g}."


def bound(plan: Plan, sizes: dict[str, int]) -> Bound:
    """A family costs the larger of its own level and its children's sum; the roots add up."""
    if any(family.method.shape == "tree" for family in plan.families):
        return Bound(None, "fdr")
    below: dict[str | None, float] = {}
    for family in reversed(gate_order(plan)):
        own = family.level
        if family.method.criterion == "per-test":
            own *= sizes[family.id]
        elif family.method.criterion == "fdx":
            own += family.options["gamma"] * (1 - own)
        below[family.after] = below.get(family.after, 0.0) + max(own, below.get(family.id, 0.0))
    strong = all(family.method.criterion in ("fwer", "per-test") for family in plan.families)
    return Bound(min(float(f"{below[None]:.12g}"), 1.0), "fwer" if strong else "fdr")
