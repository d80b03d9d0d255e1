"""From the rows of every result to one value for each hypothesis and look."""

from collections.abc import Collection, Iterator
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
    """An index into the state's results."""
    positions: Ints
    """The places in the roster whose values it replaces."""
    columns: list[str]
    is_slight: bool
    """It moves nothing further than a rerun on another machine may."""


class _Statements(Struct, frozen=True):
    """The rows that state something in one column, grouped by hypothesis and look, earliest first."""

    rows: Ints
    is_first: Bools
    replaces: Bools
    moves: Bools
    """It replaces a value by more than a rerun may, at once or by adding up."""


class _Draws(Struct, frozen=True):
    result: int
    table: pl.DataFrame


class Values(Struct, frozen=True, dict=True):
    state: State

    @cached_property
    def looks(self) -> list[int]:
        """The looks that have results, in order. A plan without looks has the one look, 1."""
        return sorted(set(self.look_of_result.tolist()))

    @cached_property
    def look_of_result(self) -> Ints:
        results = self.state.results
        looks = np.ones(len(results), np.int64)
        for number, stage in enumerate(self.state.plan.stages):
            if stages.terms(stage).has_looks:
                indices = np.flatnonzero(self.state.stage_of_result == number)
                looks[indices] = restatements.looks([results[index] for index in indices])
        return looks

    @cached_property
    def _is_one_whole_table(self) -> bool:
        """There is one result, in the order registered, so its table is the answer as it stands."""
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
    def _unregistered_ids(self) -> pl.Series:
        """These are given the positions that follow the roster's."""
        return self.state.rows.frame["id"].gather(np.flatnonzero(self._located < 0)).unique(maintain_order=True)

    @cached_property
    def _positions(self) -> Ints:
        """Each row's position, or -1 if it does not count."""
        positions = self._located.copy()
        unknown = np.flatnonzero(positions < 0)
        among_the_unregistered = lookup.locate(self.state.rows.frame["id"].gather(unknown), self._unregistered_ids)
        positions[unknown] = len(self.state.roster.ids) + among_the_unregistered
        if self.state.enrolled.untaken is not None:
            positions[self.state.enrolled.untaken] = -1
        stray_rows, _ = self.strays
        positions[stray_rows] = -1
        return positions

    @property
    def _count_of_positions(self) -> int:
        return len(self.state.roster.ids) + len(self._unregistered_ids)

    @cached_property
    def _slots(self) -> Ints:
        """A number for each row that is the same for rows of one hypothesis at one look, or -1 if it does not count."""
        if len(self.looks) < 2:
            return self._positions
        look = np.searchsorted(self.looks, self.look_of_result)[self.state.rows.result]
        return np.where(self._positions < 0, -1, look * self._count_of_positions + self._positions)

    @cached_property
    def _statements(self) -> dict[str, _Statements]:
        """By column. It is empty unless some hypothesis has two rows at one look."""
        if self._is_one_whole_table or not self._has_a_repeated_slot:
            return {}
        uncounted = np.count_nonzero(self._slots < 0)
        order = np.argsort(self._slots, kind="stable")[uncounted:]
        skipped = {"id", *map(numbers.text_of, numbers.EVIDENCE)}
        return {name: self._statements_in(name, order) for name in self.state.rows.frame.columns if name not in skipped}

    @property
    def _has_a_repeated_slot(self) -> bool:
        slots = np.sort(self._slots[self._slots >= 0])
        return bool((slots[1:] == slots[:-1]).any())

    def _statements_in(self, column: str, order: Ints) -> _Statements:
        rows = order[self._states_something(column)[order]]
        is_first = np.diff(self._slots[rows], prepend=-1) != 0
        value = numbers.comparable(self.state.rows.frame, column)[rows]
        previous = np.roll(value, 1)
        original = value[is_first][np.cumsum(is_first) - 1]
        replaces = ~is_first & ~numbers.same(value, previous)
        has_jumped = ~numbers.same(value, previous, numbers.RERUN)
        was_near = numbers.same(previous, original, numbers.RERUN)
        has_drifted = was_near & ~numbers.same(value, original, numbers.RERUN)
        return _Statements(rows, is_first, replaces, moves=replaces & (has_jumped | has_drifted))

    def _states_something(self, column: str) -> Bools:
        frame = self.state.rows.frame
        stated = numbers.given(frame, column).to_numpy()
        if column.startswith(numbers.side_column("")):  # here a blank beside a value is a statement: it passes
            for evidence in numbers.EVIDENCE:
                stated = stated | numbers.given(frame, evidence).to_numpy()
        if column in numbers.EVIDENCE and any(family.online for family in self.state.plan.families):
            stated = stated | self._passed_over(stated)
        return stated

    def _passed_over(self, has_value: Bools) -> Bools:
        """In an online family, a blank is a statement once a later test has been decided on it."""
        state = self.state
        is_registered = (self._positions >= 0) & (self._positions < len(state.roster.ids))
        never = len(state.results)
        first_result = np.full(len(state.roster.ids) + 1, never)  # with a spare place, for unregistered rows
        valued = is_registered & has_value
        np.minimum.at(first_result, self._positions[valued], state.rows.result[valued])
        is_overtaken = np.zeros(len(first_result), bool)
        for family in state.plan.families:
            if family.online:
                span = state.roster.spans[family.id]
                of_the_family = first_result[span.start : span.stop]
                earliest_from_here_on = np.minimum.accumulate(of_the_family[::-1])[::-1]
                is_overtaken[span.start : span.stop] = earliest_from_here_on < of_the_family
        places = np.where(is_registered, self._positions, -1)
        return np.asarray(is_registered & is_overtaken[places] & (state.rows.result < first_result[places]))

    @cached_property
    def replacements(self) -> list[Replacement]:
        """The results that differ from an earlier one on a registered hypothesis."""
        at_all = self._replaced(markedly=False)
        markedly = self._replaced(markedly=True)
        replacements = []
        for result in sorted(at_all):
            columns = markedly.get(result) or at_all[result]
            positions = np.unique(np.concatenate(list(columns.values())))
            replacements.append(Replacement(result, positions, list(columns), is_slight=result not in markedly))
        return replacements

    def _replaced(self, *, markedly: bool) -> dict[int, dict[str, Ints]]:
        """Give the positions whose values are replaced, by result and column."""
        replaced: dict[int, dict[str, Ints]] = {}
        for column, statements in self._statements.items():
            rows = statements.rows[statements.moves if markedly else statements.replaces]
            rows = rows[self._positions[rows] < len(self.state.roster.ids)]
            results = self.state.rows.result[rows]
            for result in np.unique(results).tolist():
                replaced.setdefault(result, {})[column] = self._positions[rows[results == result]]
        for result, family in self._redrawn(numbers.RERUN if markedly else numbers.ARITHMETIC):
            replaced.setdefault(result, {})[f"the draws of {family}"] = np.array(self.state.roster.spans[family])
        return replaced

    @cached_property
    def _draws(self) -> dict[tuple[str, int], list[_Draws]]:
        """By family and look: the draws of each result that gave other draws than the one before."""
        state = self.state
        versions: dict[tuple[str, int], list[_Draws]] = {}
        for result, entry in enumerate(state.results):
            stage = state.plan.stages[state.stage_of_result[result]]
            for family, stored in (entry.record.draws or {}).items():
                table = state.ledger.tables[stored.file]
                earlier = versions.setdefault((family, int(self.look_of_result[result])), [])
                is_new = not earlier or _differ(earlier[-1].table, table, numbers.ARITHMETIC)
                if state.plan.stage_of(family) is stage and is_new:
                    earlier.append(_Draws(result, table))
        return versions

    def _redrawn(self, within: float) -> Iterator[tuple[int, str]]:
        """Yield each result that replaces draws, with their family."""
        for (family, _), versions in self._draws.items():
            for before, after in pairwise(versions):
                if _differ(before.table, after.table, within):
                    yield after.result, family

    def draws(self, family: Family, look: int, accepted: Collection[int]) -> Floats | None:
        """Give a row for each resample; or None if there are none, or they are not what `record` would have taken."""
        versions = self._draws.get((family.id, look))
        if not versions:
            return None
        table = versions[0].table
        for replacement in versions[1:]:
            if replacement.result in accepted:
                table = replacement.table
        ids = self.state.roster.of_family(family.id)["id"]
        if table.columns != list(map(numbers.draw_column, ids)):
            return None
        draws = table.to_numpy()
        try:
            vectors.check_draws(draws, (family.options["resamples"], len(ids)), family.method.evidence)
        except InputError:
            return None
        return draws

    def _first_row(self, result: int) -> int:
        return int(self.state.rows.sizes[:result].sum())

    def _registered_rows(self, result: int) -> Ints:
        """Give the rows of one result that are of registered hypotheses, in the roster's order."""
        start = self._first_row(result)
        positions = self._positions[start : start + self.state.rows.sizes[result]]
        rows = np.flatnonzero((positions >= 0) & (positions < len(self.state.roster.ids)))
        return start + rows[np.argsort(positions[rows], kind="stable")]

    def agree(self, first: int, second: int) -> bool:
        """Tell whether two results are of one look, and give the same registered hypotheses the same values."""
        if self.look_of_result[first] != self.look_of_result[second]:
            return False
        first_rows = self._registered_rows(first)
        second_rows = self._registered_rows(second)
        if not np.array_equal(self._positions[first_rows], self._positions[second_rows]):
            return False
        frame = self.state.rows.frame
        return not _differ(frame[first_rows], frame[second_rows], numbers.RERUN)

    def repeats(self, result: int, earlier: list[int]) -> bool:
        """Tell whether a result gives just the hypotheses that these earlier ones gave, and moves or adds no value."""
        rows = self._registered_rows(result)
        earlier_rows = np.concatenate([self._registered_rows(index) for index in earlier])
        if not np.array_equal(self._positions[rows], np.unique(self._positions[earlier_rows])):
            return False
        if any(result == redrawing for redrawing, _ in self._redrawn(numbers.RERUN)):
            return False
        for column, statements in self._statements.items():
            is_new = statements.moves
            if column not in (*numbers.MARKERS, *numbers.SUPPORTING):  # those may be added freely
                is_new = is_new | statements.is_first
            if np.isin(rows, statements.rows[is_new]).any():
                return False
        return True

    def overlaps_earlier(self, result: int) -> bool:
        """Tell whether an earlier result of its look has a row for any of its registered hypotheses."""
        earlier_slots = self._slots[: self._first_row(result)]
        return bool(np.isin(self._slots[self._registered_rows(result)], earlier_slots).any())

    def at(self, look: int | None, accepted: Collection[int]) -> pl.DataFrame:
        """Give the roster's values, then the unregistered ones. A replacement counts if its result is `accepted`.

        Where any hypothesis has no row at all, `present` tells which do.
        """
        frame = self.state.rows.frame
        if self._is_one_whole_table and look in self.looks:
            return frame
        is_of_the_look = (self.look_of_result == look)[self.state.rows.result] & (self._positions >= 0)
        any_row = self._by_position(np.flatnonzero(is_of_the_look))
        columns = [pl.concat([self.state.roster.ids, self._unregistered_ids], rechunk=False).alias("id")]
        if self._statements:
            columns += self._counting_values(is_of_the_look, accepted)
        else:
            columns += frame.drop("id").select(pl.all().gather(any_row)).get_columns()
        if any_row.null_count():
            columns.append(any_row.is_not_null().alias(_PRESENT))
        return pl.DataFrame(columns)

    def _counting_values(self, is_of_the_look: Bools, accepted: Collection[int]) -> Iterator[pl.Series]:
        """Yield each column, with each hypothesis's first value or its last accepted replacement."""
        frame = self.state.rows.frame
        is_unregistered = self._positions >= len(self.state.roster.ids)
        may_replace = np.isin(self.state.rows.result, list(accepted)) | is_unregistered
        for column, statements in self._statements.items():
            counts = statements.is_first | (statements.replaces & may_replace[statements.rows])
            rows = self._by_position(statements.rows[is_of_the_look[statements.rows] & counts])
            yield frame[column].gather(rows)
            if numbers.text_of(column) in frame:
                yield frame[numbers.text_of(column)].gather(rows)

    def _by_position(self, rows: Ints) -> pl.Series:
        """Give the last of these rows that each position has, or null."""
        by_position = np.full(self._count_of_positions, -1)
        by_position[self._positions[rows]] = rows
        return pl.Series(by_position).replace(-1, None)


def _differ(first: pl.DataFrame, second: pl.DataFrame, within: float) -> bool:
    if first.columns != second.columns or len(first) != len(second):
        return True
    return bool(numbers.differences(first, second, within))


def present(frame: pl.DataFrame) -> Bools:
    """Tell which rows of a frame from `Values.at` were recorded at all, be they blank."""
    return frame[_PRESENT].to_numpy() if _PRESENT in frame else np.ones(len(frame), bool)
