"""Was each stage's stopping rule kept?"""

from collections.abc import Container, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
from msgspec import Struct

from ledger.decide import borrowed, sensitivity
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.schedules import Look, Track
from ledger.decide.stages import Progress
from ledger.frames import numbers
from ledger.grammar import some
from ledger.model.chain import Entry
from ledger.model.plan import Anytime, Dated, Fixed, GroupSequential
from ledger.model.records import Result
from ledger.model.verdict import MOST_IDS

# A look recorded with no `--n` is taken at its rows' n, say 200. To restate it as more than 220, and so win a rejection
# by the looser boundary, is a departure.
_RESTATED = 1.1
_EARLIEST_ZONE = timedelta(hours=14)  # a day has begun once it has begun somewhere
_IF_A_SLIP = "If that was a slip, record the same file again with the right `--n`"

_Results = list[Entry[Result]]


class Violation(Struct, frozen=True):
    problem: str
    results: _Results
    """An explanation of any of them explains it."""
    mend: str = ""
    ids: Sequence[str] = ()
    is_sure: bool = True
    """False if the rule may well have been kept."""


def violations(outcome: Outcome, stage: Progress, slips: Container[str]) -> list[Violation]:
    """`slips` has the hashes of the results that a later one has put right."""
    by_look = {}
    for look, entries in stage.by_look.items():
        if unmended := [entry for entry in entries if entry.hash not in slips]:
            by_look[look] = unmended
    check = _Check(outcome, stage, by_look)
    match rule := stage.stage.stopping:
        case Fixed() if stage.results:
            certain = [*check.wrong_size(rule), *check.overcounted(), *check.taken_in_parts(rule)]
            return certain or list(check.early_parts(rule))
        case Dated() if stage.results:
            return [*check.wrong_day(rule), *check.too_soon(rule)]
        case Anytime():
            return [*check.misnumbered(), *check.not_growing()]
        case GroupSequential():
            return [
                *check.misnumbered(),
                *check.not_growing(),
                *check.off_schedule(rule),
                *check.overcounted(),
                *check.off_own_looks(),
                *check.on_a_larger_sample(),
            ]
    return []


def ended_early(outcome: Outcome, stage: Progress) -> Violation | None:
    """This is a departure if the ledger ends here. While the study runs, it means that the rule says to go on."""
    rule = stage.stage.stopping
    if not isinstance(rule, GroupSequential) or not stage.looks or rule.futility:
        return None
    last = stage.looks[-1].number
    if last == len(rule.looks) or any(family.rejected.any() for family in outcome.families_of(stage)):
        return None
    problem = (
        f"{_schedule(stage, rule)}, and the record ends at look {last} with no boundary crossed and no futility rule."
    )
    return Violation(problem, stage.by_look[last], "If the study is still running, go on to the next look")


def used_slack(stage: Progress) -> int | None:
    """Give the size at which it stopped, if that is allowed and is not the planned one."""
    rule = stage.stage.stopping
    if not isinstance(rule, Fixed) or not stage.results:
        return None
    n = stage.collected(1)
    if n and n != rule.n and rule.least <= n <= rule.most:
        return n
    return None


def _schedule(stage: Progress, rule: GroupSequential) -> str:
    return f"{stage.name} has looks at n = {', '.join(f'{n:,}' for n in rule.looks)}"


def _is_in_place(n: float, place: int, planned: list[int]) -> bool:
    """An interim look may move anywhere between its neighbours. The last spends all that is left, so must stay near."""
    before = [0, *planned][place]
    if place < len(planned) - 1:
        return before < n < planned[place + 1]
    return abs(n - planned[place]) < (planned[place] - before) / 2


class _Check(Struct, frozen=True):
    outcome: Outcome
    stage: Progress
    by_look: dict[int, _Results]
    """In the order in which the looks were first recorded."""

    @property
    def _is_online(self) -> bool:
        """Its experiments end one by one."""
        return any(family.online for family in self.stage.stage.families)

    def wrong_size(self, rule: Fixed) -> Iterator[Violation]:
        slack = f" ({rule.least:,} to {rule.most:,} allowed)" if rule.least < rule.most else ""
        planned = f"{self.stage.name} stops at n = {rule.n:,}{slack}"
        collected = self.stage.collected(1)
        again = "Record the same file again with `--n` and the number collected"
        stated: dict[int, _Results] = {}
        for entry in self.by_look[1]:
            if entry.record.n:
                stated.setdefault(entry.record.n, []).append(entry)
        for n, entries in stated.items():
            if not rule.least <= n <= rule.most:
                yield Violation(f"{planned}, but the {entries[-1]} was taken at n = {n:,}.", entries, _IF_A_SLIP)
        if collected is None:
            yield Violation(f"{planned}, but no result says how many were collected.", self.by_look[1], again)
        elif not stated and not rule.least <= collected <= rule.most:
            yield Violation(f"{planned}, but the largest n in the results is {collected:,}.", self.by_look[1], again)

    def taken_in_parts(self, rule: Fixed) -> Iterator[Violation]:
        """The tolerance is for overshoot, and not for going on with the tests that are not yet significant."""
        allowed = [entry for entry in self.by_look[1] if rule.least <= (entry.record.n or 0) <= rule.most]
        sizes = sorted({entry.record.n or 0 for entry in allowed})
        if len(sizes) > 1 and not self._is_online:
            problem = (
                f"{self.stage.name} has one analysis, but results were taken at n = {sizes[0]:,} and at {sizes[-1]:,}."
            )
            yield Violation(problem, allowed, is_sure=any(entry.record.format > 1 for entry in allowed))

    def early_parts(self, rule: Fixed) -> Iterator[Violation]:
        """A part with too few rows may have lost participants, or may have come early. Only `--n` can say which."""
        if self._is_online:
            return
        results = self.by_look[1]
        for entry in results[:-1]:
            table = self.outcome.state.ledger.tables[entry.record.table.file]
            analysed = np.fmax.reduce(numbers.floats(table, "n"), initial=0)
            is_sized = any(other.record.n and other.record.table.is_that_of(entry.record.table) for other in results)
            if 0 < analysed < rule.least and not is_sized:
                problem = (
                    f"{self.stage.name} stops at n = {rule.n:,}, but the {entry} has n = {analysed:,.0f} at most, came "
                    "before the other results, and does not say how many had been collected."
                )
                mend = f"If all had, record the same file again with `--n {rule.n}`"
                yield Violation(problem, [entry], mend, is_sure=False)

    def overcounted(self) -> Iterator[Violation]:
        for look, entries in self.by_look.items():
            collected = self.stage.collected(look)
            analysed = self.stage.analysed(look)
            if collected and analysed and analysed > collected:
                yield Violation(
                    f"The results have n = {analysed:,} analysed, of only {collected:,} collected.", entries
                )

    def wrong_day(self, rule: Dated) -> Iterator[Violation]:
        planned = f"{self.stage.name} collects data through {rule.until}"
        results = self.by_look[1]
        again = "Record the same file again with `--through DATE`"
        if not any(entry.record.through for entry in results):
            yield Violation(f"{planned}, but no result says when its data end.", results, again)
        for entry in results:
            if entry.record.through not in (None, rule.until):
                yield Violation(f"{planned}, but the {entry} has data through {entry.record.through}.", [entry])

    def too_soon(self, rule: Dated) -> Iterator[Violation]:
        """No restatement undoes a sight of the results before the day."""
        for entry in self.stage.results.values():
            began = self.outcome.state.ledger[entry.record.run or entry.hash].record.time
            if datetime.fromisoformat(rule.until) - datetime.fromisoformat(began[:19]) > _EARLIEST_ZONE:
                planned = f"{self.stage.name} collects data through {rule.until}"
                yield Violation(f"{planned}, but the {entry} was made on {began[:10]}, before that day.", [entry])

    def misnumbered(self) -> Iterator[Violation]:
        """Each look is one sample, recorded in its turn. One that rejects nothing may be filled in late."""
        rejecting: set[int] = set()
        for family in self.outcome.families_of(self.stage):
            rejecting.update(np.unique(family.value_looks[family.rejected]).tolist())
        highest = 0
        for look, entries in self.by_look.items():
            sizes = sorted({entry.record.n for entry in entries if entry.record.n})
            if unnumbered := [entry for entry in entries if not entry.record.look]:
                yield Violation(f"The plan has looks, but the {unnumbered[-1]} does not say which it is.", unnumbered)
            if retyped := [entry for entry in entries if entry.record.look not in (None, look)]:
                moved = f"from look {retyped[0].record.look} to look {look}"
                yield Violation(f"The {retyped[0]} was moved {moved}, where it rejects.", entries)
            if len(sizes) > 1:
                problem = f"Look {look} was taken at n = {sizes[0]:,} and at {sizes[-1]:,}: an extra look."
                yield Violation(problem, entries[1:])
            if look < highest and (not self.stage.looks or look in rejecting):
                problem = f"Look {look} was first recorded after look {highest}, which bears on the decisions."
                yield Violation(problem, entries)
            highest = max(highest, look)

    def not_growing(self) -> Iterator[Violation]:
        """New values need new data."""
        largest = 0
        last_table = None
        for look, entries in sorted(self.by_look.items()):
            n = self.stage.collected(look) or 0
            table = entries[-1].record.table.file
            # With e-values, a look that changes nothing may be repeated. With boundaries it would spend more level.
            may_stay = not self.stage.looks and table == last_table
            if n and (n < largest or (n == largest and not may_stay)):
                yield Violation(f"Look {look} has n = {n:,}, where an earlier look had {largest:,}.", entries)
            largest = max(largest, n)
            last_table = table

    def off_schedule(self, rule: GroupSequential) -> Iterator[Violation]:
        planned = _schedule(self.stage, rule)
        tracks = [track for family in self.outcome.families_of(self.stage) for track in family.schedule.tracks]
        sets_a_boundary = any(track.column is None for track in tracks)
        for look, entries in sorted(self.by_look.items()):
            if look > len(rule.looks):
                yield Violation(f"{planned}, so look {look} is an extra one, with no level left to decide by.", entries)
                continue
            if look > 1 and look - 1 not in self.by_look:
                yield Violation(f"{planned}, but look {look - 1} was skipped.", entries, "Record that look")
            is_read_once = any(family.at == look for family in self.stage.stage.families)
            n = self.stage.collected(look)
            if n is None and (sets_a_boundary or is_read_once):
                again = f"Record the same file again with `--look {look} --n N`"
                yield Violation(f"Look {look} does not give its sample size, which sets its boundary.", entries, again)
            elif n and not _is_in_place(n, look - 1, rule.looks):
                yield Violation(f"{planned}, but look {look} was taken at n = {n:,}, too far from its place.", entries)
            elif n and n > _RESTATED * (self.stage.analysed(look) or rule.looks[look - 1]) and self._won_late(entries):
                yield Violation(f"Look {look}'s size was raised to {n:,} once its values were known.", entries)

    def _won_late(self, of_one_look: _Results) -> bool:
        """Tell whether a look that was first recorded with no size gained a rejection by being recorded again."""
        first, *later = of_one_look
        return not first.record.n and any(sensitivity.newly_rejects(self.outcome.state, entry) for entry in later)

    def off_own_looks(self) -> Iterator[Violation]:
        for family in self.outcome.families_of(self.stage):
            for track in family.schedule.tracks:
                if track.column:
                    yield from self._of_own_track(family, track)

    def _of_own_track(self, family: FamilyOutcome, track: Track) -> Iterator[Violation]:
        """Its values after its rejection are of no account."""
        assert track.column and family.ruling.crossed is not None
        index = int(np.argmax(track.members))
        id_ = family.family.listed[index].id
        crossed = int(family.ruling.crossed[index])
        planned = f"'{id_}' has looks at {some(f'{n:,}' for n in track.planned.values())} {track.column}"
        valued = []
        for look, frame in zip(track.sizes, family.frames, strict=False):
            if look and look.number <= crossed and numbers.given(frame, "p")[index]:
                valued.append(Look(look.number, float(numbers.floats(frame, track.column)[index])))
        for look in valued:
            entries = self.stage.by_look[look.number]
            place = list(track.planned).index(look.number)
            if look.number in track.unsized:
                problem = f"{planned}, but look {look.number} does not give its {track.column}, so it decides nothing."
                yield Violation(problem, entries, f"Record that look again with a column '{track.column}'", [id_])
            elif look.n > 0 and not _is_in_place(look.n, place, list(track.planned.values())):
                problem = f"{planned}, but look {look.number} was taken at {look.n:,.0f}, too far from its place."
                yield Violation(problem, entries, ids=[id_])
        for earlier, look in pairwise(valued):
            if look.n <= earlier.n:
                problem = (
                    f"'{id_}' has {look.n:,.0f} {track.column} at look {look.number}, and had {earlier.n:,.0f} before."
                )
                yield Violation(problem, self.stage.by_look[look.number], ids=[id_])

    def on_a_larger_sample(self) -> Iterator[Violation]:
        shortfalls: dict[Look, list[borrowed.Shortfall]] = {}
        for shortfall in borrowed.on_a_larger_sample(self.outcome, self.stage):
            shortfalls.setdefault(shortfall.look, []).append(shortfall)
        for look, short in shortfalls.items():
            sizes = some([f"{test.id} (n = {test.n:,.0f})" for test in short])
            problem = (
                f"At look {look.number}, {sizes} crossed the boundary for n = {look.n:,}, and would not cross at its "
                "own size, where less of the level has been spent."
            )
            ids = [test.id for test in short][:MOST_IDS]
            yield Violation(problem, self.stage.by_look[look.number], "Go on to the next look", ids)
