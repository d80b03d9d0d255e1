"""What claims print beside what the ledger records for their tests, with one row for each pair."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching import looks
from ledger.audit.paper.matching.precision import WrittenNumbers
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.model.dossier import REJECTED
from ledger.procedures.core import TOLERANCE, Bools, Floats, Ints

# In one piece, a long column is gathered from ten times as fast. Less than this share of it is not worth the copy.
_WORTH_ONE_PIECE = 0.01


class Agreement(Struct, frozen=True):
    """How one quantity compares. A row that is in neither mask prints none, or has nothing to be compared with."""

    agreed: Bools
    wrong: Bools


class Pairs(Struct, frozen=True, dict=True):
    """Every array and frame here has one row for each pair of a claim and a test. There may be ten million."""

    expected: Expected
    tests: Ints
    printed: pl.DataFrame
    """The rows of `Claims.frame`."""
    has_covariates: bool = False

    def nowhere(self) -> Bools:
        """A new mask that holds no row."""
        return np.zeros(len(self.tests), bool)

    def any_of(self, masks: Iterable[Bools]) -> Bools:
        combined = self.nowhere()
        for mask in masks:
            combined |= mask
        return combined

    # What the claims print

    def prints(self, name: str) -> bool:
        """Whether any claim prints the quantity."""
        return bool(self.printed[name].count() or self.printed[numbers.text_of(name)].count())

    def given(self, name: str) -> Bools:
        """Which claims print the quantity, be it only as `ns`."""
        if not self.prints(name):
            return self.nowhere()
        written = self.written(name)
        return np.asarray(written.has_text | ~np.isnan(written.values))

    def flag(self, name: str) -> Bools:
        return self.printed[name].to_numpy()

    def written(self, name: str) -> WrittenNumbers:
        if name not in self._written:  # to take a long column out of its frame is to copy it
            self._written[name] = WrittenNumbers.of(self.printed, name)
        return self._written[name]

    @cached_property
    def _written(self) -> dict[str, WrittenNumbers]:
        return {}

    @cached_property
    def adjusted_is_raw(self) -> Bools:
        """Where a plain "adjusted" means for covariates: the paper has some, and the value is the recorded raw p."""
        is_raw = self.nowhere()
        if self.has_covariates and self.prints("adjusted"):
            rows = np.flatnonzero(self.given("adjusted") & ~self.flag("corrected"))
            printed = self.written("adjusted").take(rows).printed_range(is_probability=True)
            raw_p = self.recorded_at("p", rows).recorded_range(is_probability=True)
            is_raw[rows] = printed.overlaps(raw_p)
        return is_raw

    # What the ledger records

    @cached_property
    def recorded(self) -> pl.DataFrame:
        """The rows of `Expected.frame`, with the values of the look that each claim is of."""
        return looks.at_stated_looks(_gather(self.expected.frame, self.tests), self.expected, self.tests, self.printed)

    def recorded_at(self, name: str, rows: Ints) -> WrittenNumbers:
        return WrittenNumbers.of(self.recorded, name).take(rows)

    @cached_property
    def has_value(self) -> Bools:
        """Whether any evidence is recorded for the test."""
        kinds = set(numbers.EVIDENCE) | {family.evidence for family in self.expected.families}
        return self.any_of(numbers.is_present(self.recorded[kind]) for kind in kinds - {"estimate"})

    @cached_property
    def decision(self) -> Ints:
        return self.recorded["decision"].to_numpy()

    @cached_property
    def early(self) -> Bools:
        """Whether the claim is of a look that could not decide its test."""
        return self.recorded["early"].to_numpy()

    @cached_property
    def rejected(self) -> Bools:
        """Whether the test was rejected by the look that the claim is of."""
        return np.asarray((self.decision == REJECTED) & ~self.early)

    # The tests' families

    @cached_property
    def family(self) -> Ints:
        return self.recorded["family"].to_numpy()

    def of_family(self, quality: Callable[[FamilyOutcome], Any], rows: Ints | None = None) -> np.ndarray:
        """Give a quality of each test's family, for all rows or for some. It is 0 for a test that has no family."""
        families = self.family if rows is None else self.family[rows]
        return np.asarray(self.expected.by_family(quality)[families])

    @cached_property
    def level(self) -> Floats:
        """Just over the registered level, so that a value which equals that is not above this."""
        return self._spread(self.expected.levels * (1 + TOLERANCE))

    @cached_property
    def just_under_level(self) -> Floats:
        return self._spread(self.expected.levels * (1 - TOLERANCE))

    def _spread(self, by_family: Floats) -> Floats:
        if (by_family == by_family[0]).all():  # one value takes no memory, however many rows there are
            return np.broadcast_to(by_family[0], len(self.tests))
        return by_family[self.family]


def _gather(frame: pl.DataFrame, rows: Ints) -> pl.DataFrame:
    """Give `frame[rows]`, with no copy where they are its first rows in order, as they are for a full report."""
    are_the_first = len(rows) > 1 and rows[-1] == len(rows) - 1 and (rows[1:] > rows[:-1]).all()
    if are_the_first:
        return frame.head(len(rows))
    if len(rows) > _WORTH_ONE_PIECE * len(frame):
        return frame.rechunk()[rows]
    return frame[rows]
