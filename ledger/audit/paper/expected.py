"""What a paper is held to: the registered tests and families, with their values and decisions."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.audit.paper.matching import looks
from ledger.decide import intervals
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.frames import lookup, numbers
from ledger.model.claims import Role
from ledger.model.dossier import DECISIONS, EXPLORATORY, NOT_TESTED, REJECTED, STATES
from ledger.model.plan import Hypothesis
from ledger.procedures.core import Floats, Ints

_VALUES = [name for kind in numbers.EVIDENCE for name in (kind, numbers.text_of(kind))] + list(numbers.DETAILS)
_ROLES = {"primary": Role.PRIMARY, "secondary": Role.SECONDARY}


class Expected(Struct, frozen=True, dict=True):
    """A test is known by its position: the registered ones come first, then a tree's branches, then the exploratory."""

    outcome: Outcome

    @property
    def registered(self) -> int:
        return len(self.outcome.roster.ids)

    @property
    def families(self) -> list[FamilyOutcome]:
        return self.outcome.families

    @cached_property
    def frame(self) -> pl.DataFrame:
        """With every column of values, recorded or not. An exploratory row's family is -1."""
        table = self.outcome.table()
        types = {name: pl.String if name.endswith("_text") else pl.Float64 for name in _VALUES}
        types |= {"label": pl.String, "look": pl.Float64}
        blanks = [
            pl.repeat(None, len(table), dtype=dtype).alias(name) for name, dtype in types.items() if name not in table
        ]
        table.replace_column(table.get_column_index("family"), table["family"].fill_null(-1))
        return table.hstack(pl.select(blanks))  # `with_columns` would copy a long table

    @cached_property
    def known(self) -> lookup.Known:
        labels = self.frame["label"]
        return lookup.Known(self.frame["id"], labels if labels.count() else None)

    @cached_property
    def levels(self) -> Floats:
        """By family. The last serves exploratory rows, and results that are no test of the ledger."""
        levels = [family.family.working_level for family in self.families]
        return np.array([*levels, max(levels)])

    def by_family(self, quality: Callable[[FamilyOutcome], Any]) -> np.ndarray:
        """With nought at the end, for the rows that are of no family."""
        qualities = np.array([quality(family) for family in self.families])
        return np.append(qualities, np.zeros(1, qualities.dtype))

    @cached_property
    def roles(self) -> Ints:
        """By family."""
        roles = [_ROLES.get(family.family.role or family.family.id.lower(), Role.UNSTATED) for family in self.families]
        return np.array([*roles, Role.UNSTATED])

    @cached_property
    def hypotheses(self) -> dict[int, Hypothesis]:
        """Those that the plan lists one by one."""
        return {
            position: hypothesis
            for family in self.families
            for position, hypothesis in enumerate(family.family.listed, family.span.start)
        }

    @cached_property
    def opposite(self) -> Ints:
        """The rejections whose estimate goes against the registered direction."""
        ids = {id_ for family in self.families for id_ in family.against_direction}
        return np.array([position for position, listed in self.hypotheses.items() if listed.id in ids], np.int64)

    @cached_property
    def selective_ends(self) -> Floats:
        """The lower and the upper ends of the intervals that allow for the selection, by test."""
        return intervals.ends(self.families, len(self.frame))

    @cached_property
    def with_other_nulls(self) -> list[int]:
        """The tests against a margin or a reference, and the one-sided ones."""
        return [
            test
            for test, one in self.hypotheses.items()
            if one.margin is not None
            or one.reference is not None
            or self.families[self.frame["family"][test]].sides(one) == 1
        ]

    def ids(self, tests: Ints | list[int]) -> list[str]:
        return self.frame["id"].gather(tests).to_list()

    def name(self, test: int) -> str:
        """As a message gives it."""
        return f"'{self.frame['label'][test] or self.frame['id'][test]}'"

    def is_rejected(self, test: int) -> bool:
        return bool(self.frame["decision"][test] == REJECTED)

    def family_of(self, test: int) -> FamilyOutcome | None:
        index = self.frame["family"][test]
        return self.families[index] if index >= 0 else None

    def telling_values(self, test: int) -> list[float]:
        """The adjusted value and the threshold, by either of which a reader can tell the decision."""
        family = self.family_of(test)
        if family is None or test not in family.span:
            return []
        threshold = float(family.thresholds[test - family.span.start])
        return [self.frame["adjusted"][test] or np.nan, threshold]

    def rows(self, tests: Ints, printed: pl.DataFrame) -> pl.DataFrame:
        """The row of each test, for the claim beside it. `early` marks a claim of a look that could not decide."""
        is_in_order = len(tests) > 1 and tests[-1] == len(tests) - 1 and (tests[1:] > tests[:-1]).all()
        recorded = self.frame.head(len(tests)) if is_in_order else self._gathered(tests)
        nowhere = pl.repeat(False, len(recorded))
        recorded = recorded.hstack(pl.select(other_look=nowhere, early=nowhere))
        has_looks = any(family.schedule.has_looks for family in self.families)
        return self._at_stated_looks(recorded, tests, printed) if has_looks else recorded

    def _gathered(self, tests: Ints) -> pl.DataFrame:
        # In one piece, a long column is gathered from ten times as fast; a few rows are not worth the copy.
        return self.frame.rechunk()[tests] if 100 * len(tests) > len(self.frame) else self.frame[tests]

    def _at_stated_looks(self, recorded: pl.DataFrame, tests: Ints, printed: pl.DataFrame) -> pl.DataFrame:
        """A claim that names another look is held to that look's values."""
        outcome, stated = self.outcome, numbers.floats(recorded, "look").astype(float)
        deciding, early = stated.copy(), np.zeros(len(tests), bool)
        for family in (each for each in self.families if each.schedule.has_looks):
            rows = np.flatnonzero((tests >= family.span.start) & (tests < family.span.stop))
            stated[rows], early[rows] = looks.stated(family, tests[rows] - family.span.start, printed[rows])
        other_look = (stated != deciding) & ~np.isnan(stated)
        recorded = recorded.with_columns(stated_look=stated, other_look=other_look, early=early & other_look)
        for look in np.unique(stated[other_look]).tolist():
            here = pl.when(pl.Series(other_look & (stated == look)))
            values = outcome.frame(int(look) if look in outcome.values.looks else None)
            then = values[np.minimum(tests, self.registered - 1)]
            replaced = [here.then(then[name]).otherwise(name).alias(name) for name in _VALUES if name in then]
            recorded = recorded.with_columns(*replaced, adjusted=here.then(None).otherwise("adjusted"))
        return recorded

    def decision_with_reason(self, test: int) -> str:
        """Such as "it is not rejected (Holm over 4 gives…)"."""
        row = self.frame.row(test, named=True)
        family = self.family_of(test)
        if row["decision"] == EXPLORATORY or family is None:
            return "it was not registered"
        if test not in family.span:
            return f"the branch is {DECISIONS[row['decision']]}"
        return f"it is {STATES[row['state']]} ({_reason(family, test - family.span.start, row)})"


def _reason(outcome: FamilyOutcome, index: int, row: dict[str, float | None]) -> str:
    family = outcome.family
    if not outcome.started:
        return f"it is analysed at look {family.at} alone" if outcome.stage.results else "there are no results yet"
    if not outcome.is_open:
        return f"the gate after '{family.after}' stayed closed"
    if outcome.evidence == "estimate":
        return "it was registered as a description, which claims nothing"
    if outcome.evidence == "bf10":
        thresholds = f"{family.options['for']:.3g} for an effect and {family.options['against']:.3g} against"
        return f"its BF10 is {numbers.show(row['bf10']) or 'missing'}, and the thresholds are {thresholds}"
    if row["decision"] == NOT_TESTED and (family.filter or not family.method.is_recomputed):
        return "it did not pass the filter"
    if row["decision"] == NOT_TESTED:
        return "the testing stopped before it, so its value confirms nothing"
    look = f" at look {row['look']:g}" if row["look"] else ""
    level = f"against a level of {family.working_level:.10g}"
    if row["adjusted"] is None:
        return f"its boundary{look} is p ≤ {outcome.thresholds[index]:.3g}"
    if row["adjusted"] == row["p"]:
        return f"its p is {row['p']:.4g}{look}, {level}"
    return f"{family.method.short} over {outcome.m:,} tests gives an adjusted {row['adjusted']:.4g}{look}, {level}"
