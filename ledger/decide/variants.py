"""The variants of a plan that a simulation compares it with: each has another procedure for one family."""

from collections.abc import Iterator

from msgspec import Struct

from ledger.decide import gates, plan_rules
from ledger.decide.roster import Roster
from ledger.model.plan import Anytime, Family, Plan, Stage
from ledger.procedures import Procedure


class Variant(Struct, frozen=True):
    plan: Plan
    family: Family
    """The family whose procedure was swapped."""
    needs: list[str]
    """The ids of the families that bear on its decisions."""


def of(plan: Plan, families: list[Family], roster: Roster) -> list[Variant]:
    """List, for each of `families`, the valid swaps that would need nothing new of the plan or the results."""
    by_id = {family.id: family for family in families}
    # Under anytime stopping, a rejection in one family ends the study for all.
    all_stop_together = any(isinstance(stage.stopping, Anytime) for stage in plan.stages)
    variants = []
    for family in families:
        lineage = _lineage(family, by_id)
        bearing_on_it = families if all_stop_together else lineage
        needs = [needed.id for needed in bearing_on_it]
        for swapped in _swaps(plan, family, lineage, is_weighted=roster.weights[family.id] is not None):
            variants.append(Variant(plan.with_family(swapped), swapped, needs))
    return variants


def _lineage(family: Family, by_id: dict[str, Family]) -> list[Family]:
    """List the family, the one that gates it, the one that gates that, and so on."""
    lineage = [family]
    while lineage[-1].after:
        lineage.append(by_id[lineage[-1].after])
    return lineage


def _swaps(plan: Plan, family: Family, lineage: list[Family], is_weighted: bool) -> Iterator[Family]:
    stage = plan.stage_of(family.id)
    assert stage
    children = [child for child in plan.families if child.after == family.id]
    if any(child.gate for child in children):  # a parallel gate rests on this procedure's truncation
        return
    is_below_a_parallel_gate = any(member.gate for member in lineage)
    for procedure in plan_rules.valid_procedures(family, stage):
        if procedure is family.method or not _can_stand_in(procedure, family, stage, is_weighted):
            continue
        if is_below_a_parallel_gate and procedure.criterion != "fwer":
            continue
        usual_options = procedure.settle(family.working_level, {})
        swapped = family.model_copy(update={"procedure": procedure.name, "options": usual_options})
        if not children or gates.can_open(swapped, is_weighted):
            yield swapped


def _can_stand_in(procedure: Procedure, family: Family, stage: Stage, is_weighted: bool) -> bool:
    needs_more_of_the_plan = procedure.shape not in ("flat", "online") or "covariate" in procedure.option_names
    if needs_more_of_the_plan or procedure.is_joint:
        return False
    if is_weighted and procedure.weights != "relative":
        return False
    if isinstance(stage.stopping, Anytime):  # every procedure then reads e-values
        return True
    evidence_at_hand = "p" if family.method.evidence == "statistic" else family.method.evidence
    return procedure.evidence == evidence_at_hand
