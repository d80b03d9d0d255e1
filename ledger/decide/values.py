"""From the rows of every result to one value for each hypothesis and look."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.decide import restatements
from ledger.decide.standing import Standing
from ledger.model import names, numbers
from ledger.procedures.core import Bools, Ints

_PRESENT = "present"


class Replacement(Struct, frozen=True):
    result: int
    """An index into the standing's results."""
    positions: Ints
    """In the roster."""
    columns: list[str]


class _Column(Struct, frozen=True):
    """The rows that state something in one column, grouped by hypothesis and look, earliest first."""

    rows: Ints
    first: Bools
    replaces: Bools


class Values(Struct, frozen=True, dict=True):
    standing: Standing

    @cached_property
    def looks(self) -> list[int]:
        """Those with results, in order. A plan without looks has the one look, 1."""
        return sorted(set(self.look_of_result.tolist()))

    @cached_property
    def look_of_result(self) -> Ints:
        if not self.standing.plan.has_looks:
            return np.ones(len(self.standing.results), np.int64)
        return np.array(restatements.looks(self.standing.results), np.int64)

    @cached_property
    def _whole(self) -> bool:
        """One result, in the order registered: the table is the answer as it stands."""
        standing = self.standing
        if len(standing.results) != 1 or standing.enrolled.ids:
            return False
        return standing.rows.frame["id"].equals(standing.roster.ids)

    @cached_property
    def _placed(self) -> tuple[Ints, pl.Series]:
        """Each row's position, or -1 if it is not taken; and the unregistered ids, placed after the roster."""
        ids, registered = self.standing.rows.frame["id"], self.standing.roster.ids
        positions = names.locate(ids, registered)
        unknown = np.flatnonzero(positions < 0)
        others = ids.gather(unknown).unique(maintain_order=True)
        positions[unknown] = len(registered) + names.locate(ids.gather(unknown), others)
        if (untaken := self.standing.enrolled.untaken) is not None:
            positions[untaken] = -1
        return positions, others

    @cached_property
    def _slots(self) -> Ints:
        positions, others = self._placed
        if len(self.looks) < 2:
            return positions
        look = np.searchsorted(self.looks, self.look_of_result)[self.standing.rows.result]
        return np.where(positions < 0, -1, look * (len(self.standing.roster.ids) + len(others)) + positions)

    @cached_property
    def _columns(self) -> dict[str, _Column] | None:
        """None if no hypothesis has two rows at one look."""
        if self._whole:
            return None
        slots, frame = self._slots, self.standing.rows.frame
        ordered = np.sort(slots[slots >= 0])
        if not (ordered[1:] == ordered[:-1]).any():
            return None
        order = np.argsort(slots, kind="stable")[len(slots) - len(ordered) :]
        texts = {numbers.text_of(name) for name in numbers.EVIDENCE}
        return {name: self._column(name, order) for name in frame.columns if name != "id" and name not in texts}

    def _column(self, name: str, order: Ints) -> _Column:
        frame = self.standing.rows.frame
        stated = numbers.given(frame, name)
        is_a_covariate = name.startswith(numbers.side_column("")) and name != numbers.IS_RATIO
        if is_a_covariate:  # here a blank beside a value is a statement: it passes
            for evidence in numbers.EVIDENCE:
                stated = stated | numbers.given(frame, evidence)
        states = stated.to_numpy()
        if name in numbers.EVIDENCE and any(family.online for family in self.standing.plan.families):
            states = states | self._passed_over(states)
        rows = order[states[order]]
        first = np.diff(self._slots[rows], prepend=-1) != 0
        value = numbers.comparable(frame, name)[rows]
        same = numbers.same(value, np.roll(value, 1))
        return _Column(rows, first, ~first & ~same)

    def _passed_over(self, valued: Bools) -> Bools:
        """In an online family, a blank is a statement once a later test has been decided on it."""
        standing, positions = self.standing, self._placed[0]
        registered = (positions >= 0) & (positions < len(standing.roster.ids))
        never = len(standing.results)
        first_value = np.full(len(standing.roster.ids) + 1, never)
        np.minimum.at(first_value, positions[registered & valued], standing.rows.result[registered & valued])
        overtaken = np.zeros(len(first_value), bool)
        for family in (each for each in standing.plan.families if each.online):
            span = standing.roster.spans[family.id]
            own = first_value[span.start : span.stop]
            overtaken[span.start : span.stop] = np.minimum.accumulate(own[::-1])[::-1] < own
        at = np.where(registered, positions, -1)
        return np.asarray(registered & overtaken[at] & (standing.rows.result < first_value[at]))

    @cached_property
    def replacements(self) -> list[Replacement]:
        """The results that differ from an earlier one on a registered hypothesis."""
        found: dict[int, dict[str, Ints]] = {}
        for name, column in (self._columns or {}).items():
            rows = column.rows[column.replaces]
            rows = rows[self._placed[0][rows] < len(self.standing.roster.ids)]
            results = self.standing.rows.result[rows]
            for result in np.unique(results).tolist():
                found.setdefault(result, {})[name] = self._placed[0][rows[results == result]]
        return [
            Replacement(result, np.unique(np.concatenate(list(columns.values()))), list(columns))
            for result, columns in sorted(found.items())
        ]

    def _registered_rows(self, result: int) -> tuple[Ints, Ints]:
        """The rows of one result that are of registered hypotheses, and their positions, in the roster's order."""
        start = int(self.standing.rows.sizes[:result].sum())
        positions = self._placed[0][start : start + self.standing.rows.sizes[result]]
        rows = np.flatnonzero((positions >= 0) & (positions < len(self.standing.roster.ids)))
        rows = rows[np.argsort(positions[rows], kind="stable")]
        return start + rows, positions[rows]

    def agree(self, one: int, other: int) -> bool:
        """Whether two results are of one look, and give the same registered hypotheses the same values."""
        if self.look_of_result[one] != self.look_of_result[other]:
            return False
        (rows, positions), (other_rows, other_positions) = self._registered_rows(one), self._registered_rows(other)
        frame = self.standing.rows.frame
        return np.array_equal(positions, other_positions) and not numbers.differences(frame[rows], frame[other_rows])

    def repeats(self, result: int, earlier: list[int]) -> bool:
        """Whether a result gives just the hypotheses that these earlier ones gave, and replaces or adds no value."""
        rows, positions = self._registered_rows(result)
        given_before = np.concatenate([self._registered_rows(index)[1] for index in earlier])
        if not np.array_equal(positions, np.unique(given_before)):
            return False
        columns = (self._columns or {}).items()
        stated_anew = [
            column.rows[column.first | column.replaces] for name, column in columns if name != numbers.IS_RATIO
        ]
        return not any(np.isin(rows, theirs).any() for theirs in stated_anew)

    def overlaps_earlier(self, result: int) -> bool:
        """Whether an earlier result of its look has a row for any of its registered hypotheses."""
        earlier_slots = self._slots[: self.standing.rows.sizes[:result].sum()]
        return bool(np.isin(self._slots[self._registered_rows(result)[0]], earlier_slots).any())

    def at(self, look: int | None, accepted: Collection[int]) -> pl.DataFrame:
        """The roster's values, then the unregistered ones. A replacement counts if its result is `accepted`.

        Where any hypothesis has no row at all, `present` tells which do.
        """
        frame, registered = self.standing.rows.frame, self.standing.roster.ids
        if self._whole and look in self.looks:
            return frame
        positions, others = self._placed
        here = (self.look_of_result == look)[self.standing.rows.result] & (positions >= 0)

        def taken(rows: Ints) -> pl.Series:
            source = np.full(len(registered) + len(others), -1)
            source[positions[rows]] = rows  # of repeated positions, the last is kept
            return pl.Series(source).replace(-1, None)

        anywhere = taken(np.flatnonzero(here))
        if self._columns is None:
            parts = frame.drop("id").select(pl.all().gather(anywhere)).get_columns()
        else:
            counts = np.isin(self.standing.rows.result, list(accepted)) | (positions >= len(registered))
            parts = []
            for name, column in self._columns.items():
                source = taken(column.rows[here[column.rows] & (column.first | column.replaces & counts[column.rows])])
                parts += [frame[each].gather(source) for each in (name, numbers.text_of(name)) if each in frame]
        marks = [anywhere.is_not_null().alias(_PRESENT)] if anywhere.null_count() else []
        return pl.DataFrame([pl.concat([registered, others], rechunk=False).alias("id"), *parts, *marks])


def present(frame: pl.DataFrame) -> Bools:
    """Which rows of a frame from `Values.at` were recorded at all, be they blank."""
    return frame[_PRESENT].to_numpy() if _PRESENT in frame else np.ones(len(frame), bool)
