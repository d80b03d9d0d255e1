"""Rejections that stand on what is not their own: a larger sample's boundary, or the level of a harmful result."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import engine
from ledger.decide.engine import Look, Ruling
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.model import numbers
from ledger.model.plan import GroupSequential
from ledger.procedures.core import Bools, passes

_ENOUGH = 0.75  # of a look's size; attrition takes less than this leaves


class Shortfall(Struct, frozen=True):
    family: str
    id: str
    n: float
    look: Look


def on_a_larger_sample(outcome: Outcome) -> Iterator[Shortfall]:
    """The interim rejections whose row has far fewer than its look's n, and that would not stand at its own."""
    if not outcome.looks:
        return
    withheld = {family.family.id: _short_cells(outcome, family) for family in outcome.families}
    if not any(cells.any() for cells in withheld.values()):
        return
    while True:  # one that stands at its own size passes its level on, which may let another stand
        rulings = _decided_without(outcome, withheld)
        standing = [
            (family.family.id, cell)
            for family in outcome.families
            for cell in _crossing_at_own_size(outcome, family, rulings[family.family.id], withheld[family.family.id])
        ]
        if not standing:
            break
        for family_id, cell in standing:
            withheld[family_id][cell] = False
    for family in outcome.families:
        family_id = family.family.id
        for index in np.flatnonzero(family.rejected & ~rulings[family_id].rejected).tolist():
            look = int(family.deciding[index])
            if withheld[family_id][look, index]:
                row = family.frames[look].row(index, named=True)
                yield Shortfall(family_id, row["id"], row["n"], outcome.looks[look])


def _rule(outcome: Outcome) -> GroupSequential:
    assert isinstance(outcome.plan.stopping, GroupSequential)
    return outcome.plan.stopping


def _short_cells(outcome: Outcome, family: FamilyOutcome) -> Bools:
    """By look and hypothesis: the interim values that could cross, from too small a sample."""
    cells = np.zeros((len(outcome.looks), len(family.span)), bool)
    for index, look in enumerate(outcome.looks):
        if look.number < len(_rule(outcome).looks):
            n = numbers.floats(family.frames[index], "n")
            cells[index] = (n > 0) & (n < _ENOUGH * look.n) & passes(family.given.values[index], family.family.level)
    return cells


def _decided_without(outcome: Outcome, withheld: dict[str, Bools]) -> dict[str, Ruling]:
    """`withheld` has, by family, a row for each look that marks the values to take as missing."""
    given = {family.family.id: family.given for family in outcome.families}
    for family_id, cells in withheld.items():
        values = np.where(cells, np.nan, given[family_id].values)
        given[family_id] = replace(given[family_id], values=list(values), log10=None)
    return engine.decide(outcome.plan, given, outcome.looks)


def _crossing_at_own_size(
    outcome: Outcome, family: FamilyOutcome, ruling: Ruling, withheld: Bools
) -> Iterator[tuple[int, int]]:
    assert family.family.method.shares and ruling.crossed is not None
    rule = _rule(outcome)
    for look in range(int(ruling.opens), len(outcome.looks)):
        levels = family.family.method.shares(ruling.crossed <= look, family.given.setup) * family.family.level
        parts = numbers.floats(family.frames[look], "n") / outcome.looks[look].n
        for spending, members in engine.spendings(family.family, rule).items():
            for index in np.flatnonzero(withheld[look] & members & (levels > 0)).tolist():
                own_looks = [Look(each.number, each.n * parts[index]) for each in outcome.looks[: look + 1]]
                if passes(family.given.values[look][index], engine.boundary(spending, levels[index], rule, own_looks)):
                    yield look, index


def on_a_harmful_result(outcome: Outcome, family: FamilyOutcome) -> list[str]:
    """In a sequence or graph: the rejections that needed the level of one that goes against its direction."""
    if not family.against_direction or family.family.method.shape != "ordered":
        return []
    is_harmful = family.values["id"].is_in(family.against_direction).to_numpy()
    ruling = _decided_without(outcome, {family.family.id: is_harmful[None]})[family.family.id]
    return family.values["id"].filter(family.rejected & ~ruling.rejected & ~is_harmful).to_list()
