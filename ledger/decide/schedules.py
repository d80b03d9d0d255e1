"""A family's schedule: the looks whose values it reads and, with interim looks, the boundaries that they face."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ledger.model.plan import UNLISTED, Anytime, Family, GroupSequential, Hypothesis, Stage
from ledger.procedures.boundaries import Spending, nominal_levels
from ledger.procedures.core import Bools


class Look(Struct, frozen=True):
    number: int
    n: float


Observed = Callable[[int, str, int], float]
"""Gives a column's value for a hypothesis at a look, from (hypothesis, column, look). NaN if it has none."""


class Track(Struct, frozen=True):
    """Hypotheses that have the same looks, sizes and way of spending."""

    members: Bools
    """It broadcasts against the family."""
    spending: Spending
    planned: dict[int, int]
    """By look: the size."""
    sizes: list[Look | None]
    """For each look that the study has taken: the size observed, or None if it is not one of the track's."""
    column: str | None = None
    """Where the one hypothesis of a track with its own looks has its sizes."""
    unsized: frozenset[int] = frozenset()
    """The looks at which that column was blank. Their values decide nothing."""

    def latest(self, index: int) -> int | None:
        """The index of its last look up to this one."""
        return next((earlier for earlier in range(index, -1, -1) if self.sizes[earlier]), None)

    def fractions(self, index: int | None = None) -> tuple[float, ...]:
        final = max(self.planned.values())
        return tuple(look.n / final for look in self.sizes[: None if index is None else index + 1] if look)

    def boundary(self, level: float, index: int) -> float:
        """The p-value that crosses at its latest look up to this one. That is 0 before its first."""
        numbers = [look.number for look in self.sizes[: index + 1] if look]
        if not numbers or numbers[-1] in self.unsized:
            return 0.0
        spending = self.spending
        if spending.ceilings:  # a look that was skipped had one too
            by_look = dict(zip(self.planned, spending.ceilings, strict=True))
            spending = replace(spending, ceilings=tuple(by_look[number] for number in numbers))
        return nominal_levels(spending, level, self.fractions(index), numbers[-1] == max(self.planned))[-1]

    def lowered(self, level: float) -> list[tuple[int, float, float]]:
        """Of boundaries that were given outright: each look at which less was left, with its own and the one used."""
        if self.spending.name != "given":
            return []
        given = dict(zip(self.planned, self.spending.ceilings or (), strict=True))
        taken = {look.number: self.boundary(level, index) for index, look in enumerate(self.sizes) if look}
        return [
            (look, given[look] * level, used) for look, used in taken.items() if 0 < used < 0.9999 * given[look] * level
        ]

    def scaled(self, factor: float) -> "Track":
        """Had it only this share of each size."""
        return replace(self, sizes=[look and Look(look.number, look.n * factor) for look in self.sizes])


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
        return Schedule(list(taken[-1:]), list(taken), has_looks=True, latest_alone_decides=True)
    if not isinstance(rule, GroupSequential):
        return Schedule(list(taken))
    numbers = [look.number for look in looks]
    if family.at:
        return Schedule([family.at] if family.at in numbers else [], numbers, has_looks=True)
    return Schedule(numbers, numbers, _tracks(family, rule, looks, observed), has_looks=True)


def planned(family: Family, stage: Stage) -> Schedule:
    """With every look taken, each at its planned size."""
    rule = stage.stopping
    looks = [Look(*look) for look in enumerate(rule.looks, 1)] if isinstance(rule, GroupSequential) else []

    def as_planned(hypothesis: int, column: str, look: int) -> float:
        return (family.listed[hypothesis].looks or {})[look]

    return of(family, stage, [look.number for look in looks] or [1], looks, as_planned)


def _tracks(family: Family, rule: GroupSequential, looks: Sequence[Look], observed: Observed) -> list[Track]:
    sizes = dict(enumerate(rule.looks, 1))
    usual = _spending(UNLISTED, family, rule, len(sizes))
    own = [_spending(each, family, rule, len(each.looks or sizes)) for each in family.listed]
    follows_the_study = np.array([not each.looks for each in family.listed], bool)
    if follows_the_study.all() and set(own) <= {usual}:
        return [Track(np.array(True), usual, sizes, list(looks))]
    tracks = []
    for spending in dict.fromkeys(way for way, follows in zip(own, follows_the_study, strict=True) if follows):
        members = follows_the_study & np.array([way == spending for way in own])
        tracks.append(Track(members, spending, sizes, list(looks)))
    for index in np.flatnonzero(~follows_the_study).tolist():
        tracks.append(_own_track(index, family, own[index], looks, observed))
    return tracks


def _own_track(index: int, family: Family, spending: Spending, looks: Sequence[Look], observed: Observed) -> Track:
    hypothesis = family.listed[index]
    assert hypothesis.looks and hypothesis.information
    sizes: list[Look | None] = []
    unsized, largest = set(), 0.0
    for number in (look.number for look in looks):
        if number not in hypothesis.looks:
            sizes.append(None)
            continue
        n = observed(index, hypothesis.information, number)
        if not 0 < n < 1e15:
            n = hypothesis.looks[number]  # only to place the later boundaries
            unsized.add(number)
        largest = max(n, largest + 1)
        sizes.append(Look(number, largest))
    if len(hypothesis.looks) == 1:  # a single look has the whole level, whatever its size
        unsized.clear()
    members = np.arange(len(family.listed)) == index
    return Track(members, spending, hypothesis.looks, sizes, hypothesis.information, frozenset(unsized))


def _spending(hypothesis: Hypothesis, family: Family, rule: GroupSequential, looks: int) -> Spending:
    """The hypothesis's own way, or else its family's boundaries, or else the stopping rule's way."""
    level, sides = family.working_level, hypothesis.sides or rule.sides
    way = hypothesis if hypothesis.spending or hypothesis.boundaries else rule
    boundaries = family.boundaries if family.boundaries and way is rule else way.boundaries
    if boundaries:
        return Spending("given", sides, ceilings=tuple(nominal / level for nominal in boundaries))
    assert way.spending
    if way.interim_p:
        return Spending(way.spending, sides, ceilings=(*[way.interim_p / level] * (looks - 1), 1.0))
    return Spending(way.spending, sides, way.gamma)
