"""From the rows of every result to one value for each hypothesis and look."""

from collections.abc import Collection
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.decide import restatements, stages
from ledger.decide.state import State
from ledger.errors import InputError
from ledger.frames import lookup, numbers
from ledger.model.plan import Family
from ledger.procedures import vectors
from ledger.procedures.core import Bools, Floats, Ints

_PRESENT = "present"


class Replacement(Struct, frozen=True):
    result: int
    """An index into the standing's results."""
    positions: Ints
    """In the roster."""
    columns: list[str]
    is_slight: bool
    """It moves nothing further than a rerun on another machine may."""


class _Column(Struct, frozen=True):
    """The rows that state something in one column, grouped by hypothesis and look, earliest first."""

    rows: Ints
    first: Bools
    replaces: Bools
    moves: Bools
    """Of those that replace: by more than a rerun may, at once or by adding up."""


class Values(Struct, frozen=True, dict=True):
    state: State

    @cached_property
    def looks(self) -> list[int]:
        """Those with results, in order. A plan without looks has the one look, 1."""
        return sorted(set(self.look_of_result.tolist()))

    @cached_property
    def look_of_result(self) -> Ints:
        results = self.state.results
        looks = np.ones(len(results), np.int64)
        for number, stage in enumerate(self.state.plan.stages):
            if stages.terms(stage).has_looks:
                own = np.flatnonzero(self.state.stage_of_result == number)
                looks[own] = restatements.looks([results[index] for index in own])
        return looks

    @cached_property
    def _whole(self) -> bool:
        """One result, in the order registered: the table is the answer as it stands."""
        state = self.state
        if len(state.results) != 1 or state.enrolled.ids or len(state.plan.stages) > 1:
            return False
        return state.rows.frame["id"].equals(state.roster.ids)

    @cached_property
    def _located(self) -> Ints:
        return lookup.locate(self.state.rows.frame["id"], self.state.roster.ids)

    @cached_property
    def strays(self) -> tuple[Ints, Ints]:
        """The rows of another stage than their result's, which do not count; and their positions."""
        state = self.state
        if len(state.plan.stages) == 1:
            return np.arange(0), np.arange(0)
        ends = [state.roster.of_stage(stage).stop for stage in state.plan.stages]
        stage_of_row = np.searchsorted(ends, self._located, side="right")
        rows = np.flatnonzero((self._located >= 0) & (stage_of_row != state.stage_of_result[state.rows.result]))
        return rows, self._located[rows]

    @cached_property
    def _placed(self) -> tuple[Ints, pl.Series]:
        """Each row's position, or -1 if it is not taken; and the unregistered ids, placed after the roster."""
        ids, registered = self.state.rows.frame["id"], self.state.roster.ids
        positions = self._located.copy()
        unknown = np.flatnonzero(positions < 0)
        others = ids.gather(unknown).unique(maintain_order=True)
        positions[unknown] = len(registered) + lookup.locate(ids.gather(unknown), others)
        if (untaken := self.state.enrolled.untaken) is not None:
            positions[untaken] = -1
        positions[self.strays[0]] = -1
        return positions, others

    @cached_property
    def _slots(self) -> Ints:
        positions, others = self._placed
        if len(self.looks) < 2:
            return positions
        look = np.searchsorted(self.looks, self.look_of_result)[self.state.rows.result]
        return np.where(positions < 0, -1, look * (len(self.state.roster.ids) + len(others)) + positions)

    @cached_property
    def _columns(self) -> dict[str, _Column] | None:
        """None if no hypothesis has two rows at one look."""
        if self._whole:
            return None
        slots, frame = self._slots, self.state.rows.frame
        ordered = np.sort(slots[slots >= 0])
        if not (ordered[1:] == ordered[:-1]).any():
            return None
        order = np.argsort(slots, kind="stable")[len(slots) - len(ordered) :]
        texts = {numbers.text_of(name) for name in numbers.EVIDENCE}
        return {name: self._column(name, order) for name in frame.columns if name != "id" and name not in texts}

    def _column(self, name: str, order: Ints) -> _Column:
        frame = self.state.rows.frame
        stated = numbers.given(frame, name)
        if name.startswith(numbers.side_column("")):  # here a blank beside a value is a statement: it passes
            for evidence in numbers.EVIDENCE:
                stated = stated | numbers.given(frame, evidence)
        states = stated.to_numpy()
        if name in numbers.EVIDENCE and any(family.online for family in self.state.plan.families):
            states = states | self._passed_over(states)
        rows = order[states[order]]
        first = np.diff(self._slots[rows], prepend=-1) != 0
        value = numbers.comparable(frame, name)[rows]
        replaces = ~first & ~numbers.same(value, np.roll(value, 1))
        first_value = value[np.flatnonzero(first)[np.cumsum(first) - 1]]
        is_near = numbers.same(value, np.roll(value, 1), numbers.RERUN)
        has_stayed_near = numbers.same(np.roll(value, 1), first_value, numbers.RERUN)
        has_drifted = has_stayed_near & ~numbers.same(value, first_value, numbers.RERUN)
        return _Column(rows, first, replaces, replaces & (~is_near | has_drifted))

    def _passed_over(self, valued: Bools) -> Bools:
        """In an online family, a blank is a statement once a later test has been decided on it."""
        state, positions = self.state, self._placed[0]
        registered = (positions >= 0) & (positions < len(state.roster.ids))
        never = len(state.results)
        first_value = np.full(len(state.roster.ids) + 1, never)
        np.minimum.at(first_value, positions[registered & valued], state.rows.result[registered & valued])
        overtaken = np.zeros(len(first_value), bool)
        for family in (each for each in state.plan.families if each.online):
            span = state.roster.spans[family.id]
            own = first_value[span.start : span.stop]
            overtaken[span.start : span.stop] = np.minimum.accumulate(own[::-1])[::-1] < own
        at = np.where(registered, positions, -1)
        return np.asarray(registered & overtaken[at] & (state.rows.result < first_value[at]))

    @cached_property
    def replacements(self) -> list[Replacement]:
        """The results that differ from an earlier one on a registered hypothesis."""
        slight, marked = self._replaced(markedly=False), self._replaced(markedly=True)
        replacements = []
        for result in sorted(slight):
            columns = marked.get(result) or slight[result]
            positions = np.unique(np.concatenate(list(columns.values())))
            replacements.append(Replacement(result, positions, list(columns), is_slight=result not in marked))
        return replacements

    def _replaced(self, *, markedly: bool) -> dict[int, dict[str, Ints]]:
        """By result and column: the positions whose values it replaces."""
        found: dict[int, dict[str, Ints]] = {}
        for name, column in (self._columns or {}).items():
            rows = column.rows[column.moves if markedly else column.replaces]
            rows = rows[self._placed[0][rows] < len(self.state.roster.ids)]
            results = self.state.rows.result[rows]
            for result in np.unique(results).tolist():
                found.setdefault(result, {})[name] = self._placed[0][rows[results == result]]
        for result, family in self._redrawn(numbers.RERUN if markedly else numbers.ARITHMETIC):
            found.setdefault(result, {})[f"the draws of {family}"] = np.array(self.state.roster.spans[family])
        return found

    @cached_property
    def _draws(self) -> dict[tuple[str, int], list[tuple[int, pl.DataFrame]]]:
        """By family and look: each result that gave other draws than the one before, with those draws."""
        state = self.state
        by_family: dict[tuple[str, int], list[tuple[int, pl.DataFrame]]] = {}
        for result, entry in enumerate(state.results):
            stage = state.plan.stages[state.stage_of_result[result]]
            for family, stored in (entry.record.draws or {}).items():
                draws = state.ledger.tables[stored.file]
                earlier = by_family.setdefault((family, int(self.look_of_result[result])), [])
                is_new = not earlier or _differ(earlier[-1][1], draws, numbers.ARITHMETIC)
                if state.plan.stage_of(family) is stage and is_new:
                    earlier.append((result, draws))
        return by_family

    def _redrawn(self, within: float) -> list[tuple[int, str]]:
        return [
            (result, family)
            for (family, _), given in self._draws.items()
            for (_, before), (result, draws) in pairwise(given)
            if _differ(before, draws, within)
        ]

    def draws(self, family: Family, look: int, accepted: Collection[int]) -> Floats | None:
        """A row for each resample. None if there are none, or they are not what `record` would have taken."""
        given = self._draws.get((family.id, look), [])
        counting = [draws for place, (result, draws) in enumerate(given) if not place or result in accepted]
        ids = self.state.roster.part(self.state.roster.frame, family.id)["id"]
        if not counting or counting[-1].columns != list(map(numbers.draw_column, ids)):
            return None
        draws = counting[-1].to_numpy()
        try:
            vectors.check_draws(draws, (family.options["resamples"], len(ids)), family.method.evidence)
        except InputError:
            return None
        return draws

    def _registered_rows(self, result: int) -> tuple[Ints, Ints]:
        """The rows of one result that are of registered hypotheses, and their positions, in the roster's order."""
        start = int(self.state.rows.sizes[:result].sum())
        positions = self._placed[0][start : start + self.state.rows.sizes[result]]
        rows = np.flatnonzero((positions >= 0) & (positions < len(self.state.roster.ids)))
        rows = rows[np.argsort(positions[rows], kind="stable")]
        return start + rows, positions[rows]

    def agree(self, one: int, other: int) -> bool:
        """Whether two results are of one look, and give the same registered hypotheses the same values."""
        if self.look_of_result[one] != self.look_of_result[other]:
            return False
        (rows, positions), (other_rows, other_positions) = self._registered_rows(one), self._registered_rows(other)
        frame = self.state.rows.frame
        return np.array_equal(positions, other_positions) and not _differ(frame[rows], frame[other_rows], numbers.RERUN)

    def repeats(self, result: int, earlier: list[int]) -> bool:
        """Whether a result gives just the hypotheses that these earlier ones gave, and replaces or adds no value."""
        rows, positions = self._registered_rows(result)
        given_before = np.concatenate([self._registered_rows(index)[1] for index in earlier])
        if not np.array_equal(positions, np.unique(given_before)):
            return False
        columns = (self._columns or {}).items()
        may_be_added = (*numbers.MARKERS, *numbers.SUPPORTING)
        stated_anew = [
            column.rows[column.moves | (column.first & (name not in may_be_added))] for name, column in columns
        ]
        is_redrawn = any(result == other for other, _ in self._redrawn(numbers.RERUN))
        return not is_redrawn and not any(np.isin(rows, theirs).any() for theirs in stated_anew)

    def overlaps_earlier(self, result: int) -> bool:
        """Whether an earlier result of its look has a row for any of its registered hypotheses."""
        earlier_slots = self._slots[: self.state.rows.sizes[:result].sum()]
        return bool(np.isin(self._slots[self._registered_rows(result)[0]], earlier_slots).any())

    def at(self, look: int | None, accepted: Collection[int]) -> pl.DataFrame:
        """The roster's values, then the unregistered ones. A replacement counts if its result is `accepted`.

        Where any hypothesis has no row at all, `present` tells which do.
        """
        frame, registered = self.state.rows.frame, self.state.roster.ids
        if self._whole and look in self.looks:
            return frame
        positions, others = self._placed
        here = (self.look_of_result == look)[self.state.rows.result] & (positions >= 0)

        def taken(rows: Ints) -> pl.Series:
            source = np.full(len(registered) + len(others), -1)
            source[positions[rows]] = rows  # of repeated positions, the last is kept
            return pl.Series(source).replace(-1, None)

        anywhere = taken(np.flatnonzero(here))
        if self._columns is None:
            parts = frame.drop("id").select(pl.all().gather(anywhere)).get_columns()
        else:
            counts = np.isin(self.state.rows.result, list(accepted)) | (positions >= len(registered))
            parts = []
            for name, column in self._columns.items():
                source = taken(column.rows[here[column.rows] & (column.first | column.replaces & counts[column.rows])])
                parts += [frame[each].gather(source) for each in (name, numbers.text_of(name)) if each in frame]
        marks = [anywhere.is_not_null().alias(_PRESENT)] if anywhere.null_count() else []
        return pl.DataFrame([pl.concat([registered, others], rechunk=False).alias("id"), *parts, *marks])


def _differ(one: pl.DataFrame, other: pl.DataFrame, within: float) -> bool:
    return one.columns != other.columns or len(one) != len(other) or bool(numbers.differences(one, other, within))


def present(frame: pl.DataFrame) -> Bools:
    """Which rows of a frame from `Values.at` were recorded at all, be they blank."""
    return frame[_PRESENT].to_numpy() if _PRESENT in frame else np.ones(len(frame), bool)
