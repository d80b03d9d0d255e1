"""A stage's stopping rule in the terms that the rest of the product needs, and how far the stage has come."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import polars as pl
from msgspec import Struct

from ledger.decide import schedules
from ledger.decide.schedules import Look
from ledger.frames import numbers
from ledger.model.chain import Entry
from ledger.model.plan import UNLISTED, Anytime, Dated, Described, Family, Fixed, GroupSequential, Stage
from ledger.model.records import Result
from ledger.procedures.boundaries import Spending

_SPENDING = {
    "obrien-fleming": "O'Brien-Fleming",
    "pocock": "Pocock",
    "hwang-shih-decani": "Hwang-Shih-DeCani",
    "haybittle-peto": "Haybittle-Peto",
    "given": "given outright",
}


class Terms(Struct, frozen=True):
    sentence: str
    """The rule in plain words."""
    options: str = ""
    """What `run` and `record` need to be told, with {look} for the next one's number."""
    has_looks: bool = False
    planned_looks: int | None = None
    planned_n: int | None = None
    sides: int = 2
    quoted: str | None = None
    """The authors' own words in it."""
    is_checkable: bool = True


def spending_name(way: Spending) -> str:
    if way.gamma is None:
        return _SPENDING[way.name]
    return f"{_SPENDING[way.name]} (gamma {way.gamma:g})"


def terms(stage: Stage) -> Terms:
    match rule := stage.stopping:
        case Fixed():
            return Terms(_of_a_fixed_size(rule), "--n N", planned_n=rule.n)
        case Dated():
            return Terms(
                f"Data are collected through {rule.until}, and not analysed before that day.", "--through DATE"
            )
        case Described():
            sentence = f'The stopping rule is only described, so no tool can check it: "{rule.text}"'
            return Terms(sentence, quoted=rule.text, is_checkable=False)
        case GroupSequential():
            return Terms(
                _of_interim_looks(rule, stage),
                "--look {look} --n N",
                has_looks=True,
                planned_looks=len(rule.looks),
                planned_n=rule.looks[-1],
                sides=rule.sides,
                quoted=rule.futility,
            )
        case Anytime():
            sentence = (
                "The study may stop at any look, and the latest look's e-values alone decide. This assumes that each "
                "e-process is valid given all the data that the decision to stop could see."
            )
            return Terms(sentence, "--look {look}", has_looks=True)


def _of_a_fixed_size(rule: Fixed) -> str:
    sentence = f"Collection stops at n = {rule.n:,}, and the data are analysed once."
    if rule.least == rule.most:
        return sentence
    return f"{sentence} From {rule.least:,} to {rule.most:,} is allowed, if the stopping is blind to the results."


def _of_interim_looks(rule: GroupSequential, stage: Stage) -> str:
    sequential = [family for family in stage.families if not family.at]
    has_own_boundaries = []
    has_own_looks = False
    for family in sequential:
        for hypothesis in family.listed or [UNLISTED]:
            has_own_boundaries.append(bool(family.boundaries or hypothesis.spending or hypothesis.boundaries))
            has_own_looks |= bool(hypothesis.looks)
    all_have_their_own = bool(sequential) and all(has_own_boundaries)
    boundaries = _own_boundaries(sequential, stage) if all_have_their_own else _common_boundaries(rule)
    sizes = ", ".join(f"{n:,}" for n in rule.looks)
    sentences = [f"The data are analysed at n = {sizes}, against {boundaries}, recomputed at the sizes observed."]
    if has_own_looks or (any(has_own_boundaries) and not all_have_their_own):
        sentences.append("Some tests have looks or boundaries of their own, as registered.")
    sentences.append("The study may stop early once a boundary is crossed.")
    if rule.futility:
        sentences.append(f'It may stop for futility: "{rule.futility}"')
    return " ".join(sentences)


def _own_boundaries(families: list[Family], stage: Stage) -> str:
    ways: set[str] = set()
    for family in families:
        ways |= {spending_name(track.spending) for track in schedules.planned(family, stage).tracks}
    return f"each test's registered boundaries ({', '.join(sorted(ways))})"


def _common_boundaries(rule: GroupSequential) -> str:
    sides = "one-sided" if rule.sides == 1 else "two-sided"
    if rule.spending is None:
        given = ", ".join(f"{p:g}" for p in rule.boundaries or [])
        return f"{sides} boundaries of {given}"
    if rule.interim_p:
        return f"{sides} Haybittle-Peto boundaries, with {rule.interim_p:g} at each interim look"
    name = spending_name(Spending(rule.spending, rule.sides, rule.gamma))
    return f"{sides} Lan-DeMets boundaries with {name} spending"


class Progress(Struct, frozen=True, dict=True):
    """One stage, with the results that it has so far."""

    stage: Stage
    results: dict[int, Entry[Result]]
    """By their index among all the study's results."""
    look_of: dict[int, int]
    """By that same index. A stage without looks has the one look, 1."""
    rows_at: Callable[[int], pl.DataFrame]
    """Its registered rows at a look."""

    @cached_property
    def terms(self) -> Terms:
        return terms(self.stage)

    @property
    def name(self) -> str:
        """What it is called as the subject of a sentence."""
        return f"Stage '{self.stage.id}'" if self.stage.id else "The plan"

    @cached_property
    def taken(self) -> list[int]:
        return sorted(set(self.look_of.values()))

    @cached_property
    def by_look(self) -> dict[int, list[Entry[Result]]]:
        """The results of each look, in the order in which the looks were first recorded."""
        by_look: dict[int, list[Entry[Result]]] = {}
        for index, look in self.look_of.items():
            by_look.setdefault(look, []).append(self.results[index])
        return by_look

    @cached_property
    def has_own_looks(self) -> bool:
        return any(hypothesis.looks for family in self.stage.families for hypothesis in family.listed)

    def _stated_sizes(self, look: int) -> list[int]:
        return [entry.record.n for entry in self.by_look.get(look, []) if entry.record.n]

    def collected(self, look: int) -> int | None:
        """Give the latest `--n` stated for a look or, without any, the largest number analysed."""
        stated = self._stated_sizes(look)
        return stated[-1] if stated else self.analysed(look)

    def analysed(self, look: int) -> int | None:
        """Give the largest n in a look's rows; or None where the looks count events, and n something else."""
        if self.counts_events(look):
            return None
        largest = np.fmax.reduce(numbers.floats(self.rows_at(look), "n"), initial=0)
        return round(largest) if 1 <= largest < np.inf else None

    def counts_events(self, look: int) -> bool:
        """A look counts events if some test has its own looks, or if its size is within 5% of some row's events."""
        if self.has_own_looks:
            return True
        stated = self._stated_sizes(look)
        if not stated or not self.terms.planned_looks:
            return False
        events = numbers.floats(self.rows_at(look), "events")
        return bool((np.abs(events / stated[-1] - 1) < 0.05).any())

    @cached_property
    def looks(self) -> list[Look]:
        """The group-sequential looks that can decide. One beyond the plan has no level left."""
        rule = self.stage.stopping
        if not isinstance(rule, GroupSequential):
            return []
        looks: list[Look] = []
        for number in self.taken:
            if number > len(rule.looks):
                break
            n: float = self.collected(number) or rule.looks[number - 1]
            if looks:  # boundaries need sizes that grow; one that does not is a departure, and is found elsewhere
                n = max(n, looks[-1].n + 1)
            looks.append(Look(number, n))
        return looks
