"""The gates between families: which are sound, their order, and what the families promise together."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from ledger.decide.plan_errors import PlanError
from ledger.errors import did_you_mean
from ledger.grammar import some
from ledger.model.plan import Family, Plan


def in_order(families: Iterable[Family]) -> list[Family]:
    """Put each family after the one that gates it. Those in a cycle are left out."""
    by_id = {family.id: family for family in families}
    children: dict[str | None, list[Family]] = {}
    for family in by_id.values():
        parent = family.after if family.after in by_id else None
        children.setdefault(parent, []).append(family)
    ordered = children.pop(None, [])
    for family in ordered:  # which grows as it is walked
        ordered += children.pop(family.id, [])
    return ordered


def can_open(family: Family, weighted: bool) -> bool:
    """Adaptive and weighted FDR procedures reject a whole family more often than their level."""
    return family.method.opens_gates and not (weighted and family.method.criterion == "fdr")


def check(plan: Plan) -> None:
    known: dict[str, Family] = {}
    for family in plan.families:
        if known.setdefault(family.id, family) is not family:
            raise PlanError((*plan.where(family), "id"), f"the family id '{family.id}' is repeated. Rename one.")
    for family in plan.families:
        if family.after and family.after not in known:
            hint = did_you_mean(family.after, known)
            raise PlanError((*plan.where(family), "after"), f"there is no family '{family.after}'. {hint}")
    ordered = {family.id: family for family in in_order(plan.families)}
    for family in plan.families:
        if family.id not in ordered:
            problem = f"the gates before '{family.id}' form a cycle. Remove one 'after'."
            raise PlanError((*plan.where(family), "after"), problem)
    below_a_parallel_gate: set[str] = set()
    for family in ordered.values():
        if family.gate or family.after in below_a_parallel_gate:
            below_a_parallel_gate.add(family.id)
        if objection := _objection(family, known, plan, family.id in below_a_parallel_gate):
            raise PlanError((*plan.where(family), "after"), objection)


def _objection(family: Family, known: Mapping[str, Family], plan: Plan, shares_a_level: bool) -> str | None:
    if family.gate and not family.after:
        return "'gate' says how a family follows another. Name that one with 'after'."
    if not family.after:
        return None
    parent = known[family.after]
    if parent.at and plan.stage_of(parent.id) is plan.stage_of(family.id) and (family.at or 0) < parent.at:
        return f"'{parent.id}' is analysed at look {parent.at}. Give '{family.id}' an 'at' of {parent.at} or later."
    if family.gate and "truncation" not in parent.options:
        return (
            f"a parallel gate needs a parent that keeps some level back. Give '{parent.id}' holm or hochberg with "
            "options: {truncation: 0.5}, or use a graph."
        )
    if shares_a_level and (family.method.criterion != "fwer" or family.online):
        return (
            f"every family below a parallel gate must control the FWER by a procedure that is recomputed here, and "
            f"{family.procedure} does not. Use holm or hochberg, say."
        )
    return None


class Bound(Struct, frozen=True):
    """What the plan guarantees over all its families together."""

    value: float | None
    criterion: str
    caveats: list[str] = []

    def __str__(self) -> str:
        return " ".join([self._guarantee(), *self.caveats])

    def _guarantee(self) -> str:
        if self.value is None:
            return "No study-wide bound is claimed."
        if self.value >= 1:
            return "Study-wide, the levels add up to 1 or more, so nothing is guaranteed across the tests."
        if self.criterion == "fwer":
            return f"Study-wide, the chance of any false rejection (FWER) is at most {self.value:.6g}."
        return f"Study-wide, the pooled false discovery rate is at most {self.value:.6g}."


def bound(families: list[Family], sizes: Mapping[str, int]) -> Bound:
    """A family costs the larger of its own level and its children's sum; the roots add up."""
    if any(family.method.shape == "tree" for family in families):
        return Bound(None, "fdr", ["TreeBH's guarantee is selective, depth by depth."])
    with_a_level = {family.id: family for family in families if family.level}
    if not with_a_level:
        return Bound(None, "fwer", _caveats(families))
    cost_of_children: dict[str | None, float] = {}
    for family in reversed(in_order(with_a_level.values())):
        cost = max(_own_cost(family, sizes[family.id]), cost_of_children.get(family.id, 0.0))
        parent = family.after if family.after in with_a_level else None
        cost_of_children[parent] = cost_of_children.get(parent, 0.0) + cost
    total = float(f"{cost_of_children[None]:.12g}")  # so that 0.1 + 0.2 is 0.3
    is_familywise = all(_criterion(family) in ("fwer", "per-test") for family in with_a_level.values())
    return Bound(min(total, 1.0), "fwer" if is_familywise else "fdr", _caveats(families))


def _criterion(family: Family) -> str | None:
    return family.method.criterion or family.criterion


def _own_cost(family: Family, size: int) -> float:
    level = family.working_level
    if _criterion(family) == "per-test":
        return level * size
    if _criterion(family) == "fdx":  # FDR ≤ γ + (1 − γ) × level
        return level + float(family.options.get("gamma", 1)) * (1 - level)
    return level


def _caveats(families: list[Family]) -> list[str]:
    caveats = []
    if left_out := [f"'{family.id}'" for family in families if family.level is None]:
        caveats.append(f"No error rate is claimed for {some(left_out)}, which it leaves out.")
    if on_trust := [f"'{family.id}'" for family in families if not family.method.is_recomputed]:
        caveats.append(f"It takes the correction of {some(on_trust)} on trust.")
    return caveats
