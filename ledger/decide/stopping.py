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
from ledger.model.plan import Dated, Fixed, GroupSequential
from ledger.model.records import Result
from ledger.model.verdict import MOST_IDS

_RESTATED = 1.1  # how far a size that is given late may exceed the one that stood in for it
_EARLIEST_ZONE = timedelta(hours=14)  # a day has begun once it has begun somewhere
_IF_A_SLIP = "If that was a slip, record the same file again with the right `--n`"

Results = list[Entry[Result]]


class Violation(Struct, frozen=True):
    problem: str
    results: Results
    """An explanation of any of them explains it."""
    mend: str = ""
    ids: Sequence[str] = ()
    is_sure: bool = True
    """False if the rule may well have been kept."""


def violations(outcome: Outcome, stage: Progress, slips: Container[str]) -> list[Violation]:
    """`slips` has the hashes of the results that a later one has put right."""
    by_look = {look: [entry for entry in entries if entry.hash not in slips] for look, entries in stage.by_look.items()}
    check = _Check(outcome, stage, {look: entries for look, entries in by_look.items() if entries})
    rule = stage.stage.stopping
    found: list[Violation] = []
    if stage.results and isinstance(rule, Fixed):
        found += [*check.fixed(rule), *check.overcounted(), *check.in_parts(rule)]
        found = found or list(check.early_parts(rule))
    if stage.results and isinstance(rule, Dated):
        found += [*check.dated(rule), *check.too_soon(rule)]
    if stage.terms.has_looks:
        found += [*check.numbered(), *check.growing()]
    if isinstance(rule, GroupSequential):
        found += [*check.as_scheduled(rule), *check.overcounted(), *check.own_looks(), *check.on_a_larger_sample()]
    return found


def ended_early(outcome: Outcome, stage: Progress) -> Violation | None:
    """A departure if the ledger ends here. While the study runs, it means that the rule says to go on."""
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
    """The size at which it stopped, if that is allowed and is not the planned one."""
    rule, n = stage.stage.stopping, stage.collected(1) if stage.results else None
    return n if isinstance(rule, Fixed) and n and n != rule.n and rule.least <= n <= rule.most else None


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
    by_look: dict[int, Results]
    """In the order in which the looks were first recorded."""

    @property
    def _is_online(self) -> bool:
        """Its experiments end one by one."""
        return any(family.online for family in self.stage.stage.families)

    def fixed(self, rule: Fixed) -> Iterator[Violation]:
        slack = f" ({rule.least:,} to {rule.most:,} allowed)" if rule.least < rule.most else ""
        planned, collected = f"{self.stage.name} stops at n = {rule.n:,}{slack}", self.stage.collected(1)
        again = "Record the same file again with `--n` and the number collected"
        stated: dict[int, Results] = {}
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

    def in_parts(self, rule: Fixed) -> Iterator[Violation]:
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
        results = [] if self._is_online else self.by_look[1]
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
            collected, analysed = self.stage.collected(look), self.stage.analysed(look)
            if collected and analysed and analysed > collected:
                yield Violation(
                    f"The results have n = {analysed:,} analysed, of only {collected:,} collected.", entries
                )

    def dated(self, rule: Dated) -> Iterator[Violation]:
        planned, results = f"{self.stage.name} collects data through {rule.until}", self.by_look[1]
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

    def numbered(self) -> Iterator[Violation]:
        """Each look is one sample, recorded in its turn. One that rejects nothing may be filled in late."""
        families = self.outcome.families_of(self.stage)
        rejecting = {look for each in families for look in np.unique(each.value_looks[each.rejected]).tolist()}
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

    def growing(self) -> Iterator[Violation]:
        """New values need new data."""
        largest, before = 0, None
        for look, entries in sorted(self.by_look.items()):
            n, table = self.stage.collected(look), entries[-1].record.table.file
            if n and (n < largest or (n == largest and (self.stage.looks or table != before))):
                yield Violation(f"Look {look} has n = {n:,}, where an earlier look had {largest:,}.", entries)
            largest, before = max(largest, n or 0), table

    def as_scheduled(self, rule: GroupSequential) -> Iterator[Violation]:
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

    def _won_late(self, of_one_look: Results) -> bool:
        first, *later = of_one_look
        return not first.record.n and any(sensitivity.newly_rejects(self.outcome.state, entry) for entry in later)

    def own_looks(self) -> Iterator[Violation]:
        for family in self.outcome.families_of(self.stage):
            for track in family.schedule.tracks:
                if track.column:
                    yield from self._of_own_track(family, track)

    def _of_own_track(self, family: FamilyOutcome, track: Track) -> Iterator[Violation]:
        """Its values after its rejection are of no account."""
        assert track.column and family.ruling.crossed is not None
        index = int(np.argmax(track.members))
        id_, crossed = family.family.listed[index].id, int(family.ruling.crossed[index])
        planned = f"'{id_}' has looks at {some(f'{n:,}' for n in track.planned.values())} {track.column}"
        valued = []
        for look, frame in zip(track.sizes, family.frames, strict=False):
            if look and look.number <= crossed and numbers.given(frame, "p")[index]:
                valued.append(Look(look.number, float(numbers.floats(frame, track.column)[index])))
        for look in valued:
            entries, place = self.stage.by_look[look.number], list(track.planned).index(look.number)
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
            sizes = some([f"{one.id} (n = {one.n:,.0f})" for one in short])
            problem = (
                f"At look {look.number}, {sizes} crossed the boundary for n = {look.n:,}, and would not cross at its "
                "own size, where less of the level has been spent."
            )
            ids = [one.id for one in short][:MOST_IDS]
            yield Violation(problem, self.stage.by_look[look.number], "Go on to the next look", ids)
