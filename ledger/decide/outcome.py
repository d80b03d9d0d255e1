"""A study's outcome: every hypothesis with its value and its decision. Status, report and verify share it."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from ledger.decide import engine
from ledger.decide.engine import Given, Look
from ledger.decide.family import FamilyOutcome
from ledger.decide.standing import Standing
from ledger.decide.values import Values, present
from ledger.model import numbers, rules
from ledger.model.evidence import EXPLORATORY
from ledger.model.plan import Family, GroupSequential, Plan
from ledger.model.roster import Roster
from ledger.procedures.core import Ints


class Outcome(Struct, frozen=True, dict=True):
    values: Values
    accepted: frozenset[int]
    """The results whose replacements count."""
    _frames: dict[int | None, pl.DataFrame] = {}

    @classmethod
    def of(cls, standing: Standing) -> "Outcome":
        explained = (index for index, entry in enumerate(standing.results) if entry.hash in standing.explanations)
        return cls(Values(standing), frozenset(explained))

    def counting(self, results: range) -> "Outcome":
        """The outcome had only these results been allowed to replace earlier values."""
        return Outcome(self.values, frozenset(results))

    @property
    def standing(self) -> Standing:
        return self.values.standing

    @property
    def plan(self) -> Plan:
        return self.standing.plan

    @property
    def roster(self) -> Roster:
        return self.standing.roster

    @property
    def bound(self) -> rules.Bound:
        return rules.bound(self.plan, self.roster.sizes)

    def frame(self, look: int | None) -> pl.DataFrame:
        if look not in self._frames:
            self._frames[look] = self.values.at(look, self.accepted)
        return self._frames[look]

    def collected(self, look: int) -> int | None:
        """The latest `--n` given for a look; without any, the largest number analysed."""
        results = (self.standing.results[index] for index in np.flatnonzero(self.values.look_of_result == look))
        if stated := [entry.record.n for entry in results if entry.record.n]:
            return stated[-1]
        return self.analysed(look)

    def analysed(self, look: int) -> int | None:
        largest = np.fmax.reduce(numbers.floats(self.frame(look), "n"), initial=0)
        return round(largest) if 1 <= largest < np.inf else None

    @cached_property
    def looks(self) -> list[Look]:
        """The group-sequential looks that can decide. One beyond the plan has no level left."""
        rule, looks = self.plan.stopping, list[Look]()
        if isinstance(rule, GroupSequential):
            for number in self.values.looks:
                if number <= len(rule.looks):
                    n = self.collected(number) or rule.looks[number - 1]
                    looks.append(Look(number, max(n, looks[-1].n + 1) if looks else n))
        return looks

    @cached_property
    def deciding_looks(self) -> list[int | None]:
        if isinstance(self.plan.stopping, GroupSequential):
            return [look.number for look in self.looks] or [None]
        return [max(self.values.looks, default=None)]

    @cached_property
    def families(self) -> list[FamilyOutcome]:
        started = self.deciding_looks != [None]
        frames = {
            family.id: [self.roster.part(self.frame(look), family.id) for look in self.deciding_looks]
            for family in self.plan.families
        }
        given = {family.id: self._given(family, frames[family.id], started) for family in self.plan.families}
        rulings = engine.decide(self.plan, given, self.looks)
        return [
            FamilyOutcome(each, self.roster.spans[each.id], given[each.id], rulings[each.id], frames[each.id], started)
            for each in self.plan.families
        ]

    def _given(self, family: Family, frames: list[pl.DataFrame], started: bool) -> Given:
        # The root's hash keys the folds, so that no amendment can deal them again.
        setup = engine.setup_of(self.plan, family, self.roster, int(self.standing.root.hash[:16], 16))
        last, scope = frames[-1], None
        if covariate := family.options.get("covariate"):
            setup = replace(setup, covariate=numbers.floats(last, numbers.side_column(covariate)))
        if not started:
            scope = np.arange(0)
        elif family.filter:
            column = numbers.floats(last, numbers.side_column(family.filter.column))
            scope = np.flatnonzero(~(column < family.filter.at_least))  # a blank passes
        elif family.online:
            scope = np.flatnonzero(np.logical_and.accumulate(present(last)))
        values = [numbers.floats(frame, setup.evidence) for frame in frames]
        if family.procedure == "addis" and numbers.text_of("p") in last:
            bounded = last[numbers.text_of("p")].str.starts_with("<").fill_null(False).to_numpy()
            values = [np.where(bounded, np.minimum(values[0], family.options["tau"]), values[0])]
        return Given(values, setup, scope, numbers.extreme_logs(last, setup.evidence))

    @cached_property
    def exploratory(self) -> pl.DataFrame:
        """The recorded rows that the plan does not register, each at its latest look."""
        frames = [self.frame(look).slice(len(self.roster.ids)) for look in self._looks_with_others()]
        kept = [frame.filter(present(frame)) for frame in frames] or [self.roster.frame.select("id").clear()]
        return pl.concat(kept, how="diagonal").unique("id", keep="last", maintain_order=True)

    def _looks_with_others(self) -> Iterator[int]:
        if self.values.looks and len(self.frame(self.values.looks[-1])) > len(self.roster.ids):
            yield from self.values.looks

    @cached_property
    def decision(self) -> Ints:
        return np.concatenate([family.decision for family in self.families])

    def table(self) -> pl.DataFrame:
        """Every row that a report may show: the registered tests, then trees' branches, then the exploratory.

        It has their labels and values, `adjusted`, `look`, and `family` and `decision` as indices.
        """
        registered = self._registered_rows()
        own = [name for each in numbers.EVIDENCE for name in (each, numbers.text_of(each))]
        kept = (name for name in (*own, *numbers.DETAILS) if name in self.exploratory)
        others = self.exploratory.select("id", *kept).with_columns(decision=pl.lit(EXPLORATORY, pl.Int8))
        branches = [
            pl.DataFrame(
                {"id": each.branches.ids, "p": each.branches.p, "decision": each.branch_decisions}
            ).with_columns(family=pl.lit(index, pl.Int16))
            for index, each in enumerate(self.families)
            if each.branches
        ]
        if branches:  # a branch gives up its row to any other of the same name
            unique = pl.concat(branches).unique("id", keep="none", maintain_order=True)
            branches = [
                unique.join(
                    pl.concat([registered.select("id"), others.select("id")]),
                    on="id",
                    how="anti",
                    maintain_order="left",
                )
            ]
        return pl.concat([registered, *branches, others], how="diagonal", rechunk=False)

    def _registered_rows(self) -> pl.DataFrame:
        parts = []
        for index, each in enumerate(self.families):
            own = (each.evidence, numbers.text_of(each.evidence), *numbers.DETAILS)
            decided = pl.select(
                adjusted=pl.Series(each.adjusted, nan_to_null=True),
                decision=pl.Series(each.decision),
                family=pl.repeat(index, len(each.values), dtype=pl.Int16),
            )
            kept = ["id", *(name for name in own if name in each.values)]
            part = each.values[kept].hstack(decided)  # `with_columns` would copy a long family
            if self.plan.has_looks:
                part = part.with_columns(look=pl.Series(self.deciding_looks, dtype=pl.Int64).gather(each.deciding))
            parts.append(part)
        return pl.concat(parts, how="diagonal", rechunk=False).hstack(self.roster.frame.drop("id").get_columns())
