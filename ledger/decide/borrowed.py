"""Rejections that stand on what is not their own: a larger sample's boundary, or the level of a harmful result."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide.engine import Ruling
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.schedules import Look
from ledger.decide.stages import Progress
from ledger.frames import numbers
from ledger.procedures.core import Bools, Floats, passes

_ENOUGH = 0.75  # of a look's size; attrition takes less than this leaves


class Shortfall(Struct, frozen=True):
    id: str
    n: float
    look: Look


def on_a_larger_sample(outcome: Outcome, stage: Progress) -> Iterator[Shortfall]:
    """Yield the interim rejections whose row has far fewer than its look's n, and that would not stand at its own."""
    families = {family.family.id: family for family in outcome.families_of(stage) if family.ruling.boundaries}
    withheld = {id_: _short_cells(family) for id_, family in families.items()}
    if not any(cells.any() for cells in withheld.values()):
        return
    has_changed = True
    while has_changed:  # one that stands at its own size passes its level on, which may let another stand
        has_changed = False
        rulings = _decided_without(outcome, withheld)
        for id_, family in families.items():
            for look, index in list(_crossing_at_own_size(family, rulings[id_], withheld[id_])):
                withheld[id_][look, index] = False
                has_changed = True
    for id_, family in families.items():
        for index in np.flatnonzero(family.rejected & ~rulings[id_].rejected).tolist():
            look = int(family.deciding[index])
            if withheld[id_][look, index]:
                yield Shortfall(family.values["id"][index], _sizes(family, look)[index], stage.looks[look])


def _sizes(family: FamilyOutcome, look: int) -> Floats:
    """Give each row's own size, in the unit of the looks."""
    n = numbers.floats(family.frames[look], "n")
    if not family.stage.counts_events(family.stage.looks[look].number):
        return n
    events = numbers.floats(family.frames[look], "events")
    return np.where(np.isnan(events), n, events)


def _short_cells(family: FamilyOutcome) -> Bools:
    """Mark the interim values that could cross and are from too small a sample, by look and hypothesis."""
    cells = np.zeros((len(family.stage.looks), len(family.span)), bool)
    follows_the_study = np.zeros(len(family.span), bool)
    for track in family.schedule.tracks:
        if not track.column:
            follows_the_study |= track.members
    for index, look in enumerate(family.stage.looks):
        if look.number != family.stage.terms.planned_looks:
            n = _sizes(family, index)
            could_cross = passes(family.inputs.values[index], family.inputs.setup.level)
            cells[index] = follows_the_study & (n > 0) & (n < _ENOUGH * look.n) & could_cross
    return cells


def _decided_without(outcome: Outcome, withheld: dict[str, Bools]) -> dict[str, Ruling]:
    """`withheld` has, by family, a row for each look that marks the values to take as missing."""
    blanked = {}
    for family in outcome.families:
        if family.family.id in withheld:
            values = np.where(withheld[family.family.id], np.nan, family.inputs.values)
            blanked[family.family.id] = replace(family.inputs, values=list(values), log10=None)
    return outcome.decided_with(blanked)


def _crossing_at_own_size(family: FamilyOutcome, ruling: Ruling, withheld: Bools) -> Iterator[tuple[int, int]]:
    assert family.family.method.shares and ruling.crossed is not None
    for index, look in enumerate(family.stage.looks):
        shares = family.family.method.shares(ruling.passing & (ruling.crossed <= look.number), family.inputs.setup)
        levels = shares * family.inputs.setup.level * ruling.gate.share * (ruling.gate.opens <= look.number)
        share_of_the_look = _sizes(family, index) / look.n
        for track in family.schedule.tracks:
            for test in np.flatnonzero(withheld[index] & track.members & (levels > 0)).tolist():
                boundary = track.scaled(share_of_the_look[test]).boundary(levels[test], index)
                if passes(family.inputs.values[index][test], boundary):
                    yield index, test


def on_a_harmful_result(outcome: Outcome, family: FamilyOutcome) -> list[str]:
    """List the rejections that needed the level of an opposite one, as format 1's sequences and graphs allowed."""
    if not family.against_direction or family.family.method.shape != "ordered":
        return []
    is_harmful = family.values["id"].is_in(family.against_direction).to_numpy()
    ruling = _decided_without(outcome, {family.family.id: is_harmful[None]})[family.family.id]
    return family.values["id"].filter(family.rejected & ~ruling.rejected & ~is_harmful).to_list()
