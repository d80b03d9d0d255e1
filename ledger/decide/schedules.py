"""A family's schedule: the looks whose values it reads and, with interim looks, the boundaries that they face.

A look's number is its place in the plan, from 1. Its index is its place among the looks that were taken, from 0.
"""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ledger.model.plan import UNLISTED, Anytime, Family, GroupSequential, Hypothesis, Stage
from ledger.procedures.boundaries import Spending, nominal_levels
from ledger.procedures.core import Bools

_NOTICEABLY_LOWER = 0.9999  # as a multiple of a boundary, which a report prints to four digits
_LARGEST_SIZE = 1e15  # beyond this, a float cannot count in ones

Observed = Callable[[int, str, int], float]
"""Takes a hypothesis's index, a column and a look's number, and gives the value recorded there, or NaN."""


class Look(Struct, frozen=True):
    number: int
    n: float


class LoweredBoundary(Struct, frozen=True):
    """A boundary that the plan gives outright, and that would overspend at the sizes observed."""

    look: int
    as_given: float
    as_used: float


class Track(Struct, frozen=True):
    """Hypotheses that have the same looks, sizes and way of spending."""

    members: Bools
    """Marks them in the family. It is a single True where all of the family belongs."""
    spending: Spending
    planned: dict[int, int]
    """The planned size at each of its looks, by number."""
    sizes: list[Look | None]
    """For each look that the study has taken, the size observed; or None if the look is not one of the track's."""
    column: str | None = None
    """Where the one hypothesis of a track with its own looks has its sizes."""
    unsized: frozenset[int] = frozenset()
    """The numbers of the looks at which that column was blank. Their values decide nothing."""

    def latest(self, index: int) -> int | None:
        """Give the index of its last look up to this one."""
        for earlier in range(index, -1, -1):
            if self.sizes[earlier]:
                return earlier
        return None

    def boundary(self, level: float, index: int) -> float:
        """Give the p-value that crosses at its last look up to this one. That is 0 before its first."""
        taken = _without_gaps(self.sizes[: index + 1])
        if not taken or taken[-1].number in self.unsized:
            return 0.0
        # A boundary is found by way of all the earlier ones, and they are asked for one after another. So they are
        # computed ahead to the next power of two, and most requests find them in the cache.
        position = len(taken) - 1
        ahead = _without_gaps(self.sizes)[: 2 ** position.bit_length()]
        return self._nominal_levels(level, ahead)[position]

    def _nominal_levels(self, level: float, looks: list[Look]) -> tuple[float, ...]:
        spending = self.spending
        if spending.ceilings:  # a look that was skipped had one too
            ceilings = self._ceilings_by_look()
            spending = replace(spending, ceilings=tuple(ceilings[look.number] for look in looks))
        ends = looks[-1].number == max(self.planned)
        return nominal_levels(spending, level, self.fractions()[: len(looks)], ends)

    def _ceilings_by_look(self) -> dict[int, float]:
        return dict(zip(self.planned, self.spending.ceilings, strict=True))

    def fractions(self) -> tuple[float, ...]:
        """Give the information fraction at each of its looks so far."""
        final_size = max(self.planned.values())
        return tuple(look.n / final_size for look in self.sizes if look)

    def lowered_boundaries(self, level: float) -> list[LoweredBoundary]:
        if self.spending.name != "given":
            return []
        ceilings = self._ceilings_by_look()
        lowered = []
        for index, look in enumerate(self.sizes):
            if look is None:
                continue
            as_given = ceilings[look.number] * level
            as_used = self.boundary(level, index)
            if 0 < as_used < _NOTICEABLY_LOWER * as_given:
                lowered.append(LoweredBoundary(look.number, as_given, as_used))
        return lowered

    def scaled(self, factor: float) -> "Track":
        """Give the track as it would be with only this share of each size."""
        sizes = [Look(look.number, look.n * factor) if look else None for look in self.sizes]
        return replace(self, sizes=sizes)


def _without_gaps(sizes: list[Look | None]) -> list[Look]:
    return [look for look in sizes if look]


class Schedule(Struct, frozen=True):
    deciding: list[int]
    """The looks whose values can decide. A study without looks has the one look, 1, once it has results."""
    shown: list[int] = []
    """The looks that a report names: none, where the stage has no looks."""
    tracks: list[Track] = []
    """Only a family that is tested at interim looks has any."""
    has_looks: bool = False
    latest_alone_decides: bool = False

    @property
    def is_sequential(self) -> bool:
        return bool(self.tracks)


def of(family: Family, stage: Stage, taken: Sequence[int], looks: Sequence[Look], observed: Observed) -> Schedule:
    """`taken` has the stage's looks that have results, and `looks` the group-sequential ones among them that count."""
    rule = stage.stopping
    if isinstance(rule, Anytime):
        return Schedule(deciding=list(taken[-1:]), shown=list(taken), has_looks=True, latest_alone_decides=True)
    if not isinstance(rule, GroupSequential):
        return Schedule(deciding=list(taken))
    numbers = [look.number for look in looks]
    if family.at:
        deciding = [family.at] if family.at in numbers else []
        return Schedule(deciding, shown=numbers, has_looks=True)
    return Schedule(deciding=numbers, shown=numbers, tracks=_tracks(family, rule, looks, observed), has_looks=True)


def planned(family: Family, stage: Stage) -> Schedule:
    """Give the schedule with every look taken, each at its planned size."""

    def planned_size(hypothesis: int, column: str, look: int) -> float:
        own_looks = family.listed[hypothesis].looks
        assert own_looks
        return own_looks[look]

    if not isinstance(stage.stopping, GroupSequential):
        return of(family, stage, taken=[1], looks=[], observed=planned_size)
    looks = [Look(number, n) for number, n in enumerate(stage.stopping.looks, 1)]
    return of(family, stage, [look.number for look in looks], looks, planned_size)


def _tracks(family: Family, rule: GroupSequential, looks: Sequence[Look], observed: Observed) -> list[Track]:
    """Those that follow the study's looks have a track for each way of spending. Every other has one to itself."""
    planned_sizes = dict(enumerate(rule.looks, 1))
    usual_spending = _spending(UNLISTED, family, rule)
    followers: dict[Spending, list[int]] = {}
    own_tracks = []
    for index, hypothesis in enumerate(family.listed):
        spending = _spending(hypothesis, family, rule)
        if hypothesis.looks:
            own_tracks.append(_own_track(index, family, spending, looks, observed))
        else:
            followers.setdefault(spending, []).append(index)

    if not own_tracks and followers.keys() <= {usual_spending}:  # so too for a grid or a file, which lists none
        return [Track(np.array(True), usual_spending, planned_sizes, list(looks))]
    shared_tracks = [
        Track(_marking(indices, family), spending, planned_sizes, list(looks))
        for spending, indices in followers.items()
    ]
    return shared_tracks + own_tracks


def _own_track(index: int, family: Family, spending: Spending, looks: Sequence[Look], observed: Observed) -> Track:
    hypothesis = family.listed[index]
    assert hypothesis.looks and hypothesis.information
    sizes: list[Look | None] = []
    unsized = set()
    size = 0.0
    for look in looks:
        if look.number not in hypothesis.looks:
            sizes.append(None)
            continue
        n = observed(index, hypothesis.information, look.number)
        if not 0 < n < _LARGEST_SIZE:
            n = hypothesis.looks[look.number]  # only to place the later boundaries
            unsized.add(look.number)
        size = max(n, size + 1)  # boundaries need sizes that rise
        sizes.append(Look(look.number, size))
    if len(hypothesis.looks) == 1:  # a single look has the whole level, whatever its size
        unsized.clear()
    members = _marking([index], family)
    return Track(members, spending, hypothesis.looks, sizes, hypothesis.information, frozenset(unsized))


def _marking(indices: list[int], family: Family) -> Bools:
    members = np.zeros(len(family.listed), bool)
    members[indices] = True
    return members


def _spending(hypothesis: Hypothesis, family: Family, rule: GroupSequential) -> Spending:
    """A hypothesis spends in its own way, or else by its family's boundaries, or else in the stopping rule's way."""
    level = family.working_level
    sides = hypothesis.sides or rule.sides
    source: Hypothesis | GroupSequential
    if hypothesis.spending or hypothesis.boundaries:
        source = hypothesis
        boundaries = hypothesis.boundaries
    else:
        source = rule
        boundaries = family.boundaries or rule.boundaries
    if boundaries:
        return Spending("given", sides, ceilings=tuple(nominal / level for nominal in boundaries))
    assert source.spending
    if source.interim_p:  # Haybittle and Peto: a fixed p at each interim look, and all that is left at the last
        interim_looks = len(hypothesis.looks or rule.looks) - 1
        interim_ceilings = (source.interim_p / level,) * interim_looks
        return Spending(source.spending, sides, ceilings=(*interim_ceilings, 1.0))
    return Spending(source.spending, sides, source.gamma)
