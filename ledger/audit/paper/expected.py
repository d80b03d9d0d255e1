"""What a paper is held to: the registered tests and families, with their values and decisions."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.decide import intervals
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.frames import lookup, numbers
from ledger.model.claims import Role
from ledger.model.dossier import CONCLUSIONS, DECISIONS, EXPLORATORY, NOT_TESTED, REJECTED
from ledger.model.plan import Hypothesis
from ledger.procedures.core import Floats, Ints

VALUE_COLUMNS: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(numbers.EVIDENCE, pl.Float64),
    **dict.fromkeys(map(numbers.text_of, numbers.EVIDENCE), pl.String),
    **dict.fromkeys(numbers.DETAILS, pl.Float64),
}
"""All that a ledger may record of a test at one look."""

_ROLES = {"primary": Role.PRIMARY, "secondary": Role.SECONDARY}


class Expected(Struct, frozen=True, dict=True):
    """A test is known by its position: the registered ones come first, then a tree's branches, then the exploratory.

    An exploratory row's family is -1. So each array that is by family has one more item at its end, for those rows.
    """

    outcome: Outcome

    # All tests

    @property
    def registered_count(self) -> int:
        return len(self.outcome.roster.ids)

    @cached_property
    def frame(self) -> pl.DataFrame:
        """It has a row for each test, and every column of values whether or not any was recorded."""
        table = self.outcome.table()
        table.replace_column(table.get_column_index("family"), table["family"].fill_null(-1))
        blank_columns = []
        for name, dtype in (VALUE_COLUMNS | {"label": pl.String, "look": pl.Float64}).items():
            if name not in table:
                blank_columns.append(pl.repeat(None, len(table), dtype=dtype).alias(name))
        return table.hstack(pl.select(blank_columns))  # `with_columns` would copy a long table

    @cached_property
    def known(self) -> lookup.Known:
        """It finds tests by their ids and labels."""
        if self.frame["label"].count():
            return lookup.Known(self.frame["id"], self.frame["label"])
        return lookup.Known(self.frame["id"])

    @cached_property
    def hypotheses(self) -> dict[int, Hypothesis]:
        """By test, the hypotheses that the plan lists one by one."""
        hypotheses: dict[int, Hypothesis] = {}
        for decided in self.families:
            hypotheses.update(enumerate(decided.family.listed, decided.span.start))
        return hypotheses

    @cached_property
    def opposite(self) -> Ints:
        """The rejected tests whose estimate goes against the registered direction."""
        ids = set()
        for family in self.families:
            ids.update(family.against_direction)
        return np.array([test for test, hypothesis in self.hypotheses.items() if hypothesis.id in ids], np.int64)

    @cached_property
    def selective_ends(self) -> Floats:
        """Two rows, by test: the lower and the upper ends of the intervals that allow for the selection."""
        return intervals.ends(self.families, len(self.frame))

    @cached_property
    def one_sided(self) -> set[int]:
        """The listed tests that are one-sided: in their own right, or by their family's options or looks."""
        family = self.frame["family"]
        return {test for test, listed in self.hypotheses.items() if self.families[family[test]].sides(listed) == 1}

    @cached_property
    def with_other_nulls(self) -> list[int]:
        """The tests against a margin or a reference, and the one-sided ones."""
        tests = []
        for test, hypothesis in self.hypotheses.items():
            is_shifted = hypothesis.margin is not None or hypothesis.reference is not None
            if is_shifted or test in self.one_sided:
                tests.append(test)
        return tests

    def ids(self, tests: Ints | list[int]) -> list[str]:
        return self.frame["id"].gather(tests).to_list()

    # By family

    @property
    def families(self) -> list[FamilyOutcome]:
        return self.outcome.families

    @cached_property
    def levels(self) -> Floats:
        """A result that is of no family is held to the highest level."""
        levels = [decided.family.working_level for decided in self.families]
        return np.array([*levels, max(levels)])

    @cached_property
    def roles(self) -> Ints:
        """A family that states no role may have one for its id."""
        role_names = [decided.family.role or decided.family.id.lower() for decided in self.families]
        roles = [_ROLES.get(name, Role.UNSTATED) for name in role_names]
        return np.array([*roles, Role.UNSTATED])

    def by_family(self, quality: Callable[[FamilyOutcome], Any]) -> np.ndarray:
        """Give a quality of each family, and then 0 or False for the rows that are of none."""
        qualities = np.array([quality(family) for family in self.families])
        return np.append(qualities, np.zeros(1, qualities.dtype))

    # One test

    def name(self, test: int) -> str:
        """Give its label or else its id, in quotes, for a message."""
        return f"'{self.frame['label'][test] or self.frame['id'][test]}'"

    def is_rejected(self, test: int) -> bool:
        return bool(self.frame["decision"][test] == REJECTED)

    def family_of(self, test: int) -> FamilyOutcome | None:
        index = self.frame["family"][test]
        return self.families[index] if index >= 0 else None

    def telling_values(self, test: int) -> list[float]:
        """Give the adjusted value and the threshold, by either of which a reader can tell the decision."""
        family = self.family_of(test)
        if family is None or test not in family.span:
            return []
        adjusted = self.frame["adjusted"][test] or np.nan
        threshold = float(family.thresholds[test - family.span.start])
        return [adjusted, threshold]

    def decision_with_reason(self, test: int) -> str:
        """Give a clause such as "it is not rejected (Holm over 4 tests gives an adjusted 0.08, against…)"."""
        row = self.frame.row(test, named=True)
        family = self.family_of(test)
        if row["decision"] == EXPLORATORY or family is None:
            return "it was not registered"
        if test not in family.span:
            return f"the branch is {DECISIONS[row['decision']]}"
        return f"it is {CONCLUSIONS[row['conclusion']]} ({_reason(family, test - family.span.start, row)})"


def _reason(decided: FamilyOutcome, member: int, row: dict[str, float | None]) -> str:
    family = decided.family
    if not decided.started:
        if decided.stage.results:
            return f"it is analysed at look {family.at} alone"
        return "there are no results yet"
    if not decided.is_open:
        return f"the gate after '{family.after}' stayed closed"
    if decided.evidence == "estimate":
        return "it was registered as a description, which claims nothing"
    if decided.evidence == "bf10":
        thresholds = f"{family.options['for']:.3g} for an effect and {family.options['against']:.3g} against"
        return f"its BF10 is {numbers.show(row['bf10']) or 'missing'}, and the thresholds are {thresholds}"
    if row["decision"] == NOT_TESTED:
        if family.filter or not family.method.is_recomputed:
            return "it did not pass the filter"
        return "the testing stopped before it, so its value confirms nothing"
    return _reason_in_numbers(decided, member, row)


def _reason_in_numbers(decided: FamilyOutcome, member: int, row: dict[str, float | None]) -> str:
    at_look = f" at look {row['look']:g}" if row["look"] else ""
    against_level = f"against a level of {decided.family.working_level:.10g}"
    if row["adjusted"] is None:
        return f"its boundary{at_look} is p ≤ {decided.thresholds[member]:.3g}"
    if row["adjusted"] == row["p"]:
        return f"its p is {row['p']:.4g}{at_look}, {against_level}"
    procedure = f"{decided.family.method.short} over {decided.m:,} tests"
    return f"{procedure} gives an adjusted {row['adjusted']:.4g}{at_look}, {against_level}"
