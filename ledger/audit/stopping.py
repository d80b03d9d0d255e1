"""Was the stopping rule kept?"""

from collections.abc import Container, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from ledger.audit.departures import departure, excused
from ledger.decide import borrowed, changes, restatements
from ledger.decide.engine import Look
from ledger.decide.outcome import Outcome
from ledger.model import numbers
from ledger.model.chain import Entry
from ledger.model.plan import Dated, Fixed, GroupSequential
from ledger.model.records import Result
from ledger.model.verdict import MOST_IDS, Finding
from ledger.prose import some

_RESTATED = 1.1  # how far a size that is given late may exceed the one that stood in for it
_EARLIEST_ZONE = timedelta(hours=14)  # a day has begun once it has begun somewhere

_IF_A_SLIP = "If that was a slip, record the same file again with the right `--n`"

Results = list[Entry[Result]]


class Violation(NamedTuple):
    problem: str
    results: Results
    """An explanation of any of them explains it."""
    mend: str = ""
    ids: Sequence[str] = ()

    def finding(self, outcome: Outcome) -> Finding:
        problem, results, mend, ids = self
        return departure(
            outcome.standing, "stopping-violated", results[-1], problem, mend=mend, also=results, ids=list(ids)
        )


def violations(outcome: Outcome) -> list[Finding]:
    slips = _slips(outcome)
    rule, by_look = outcome.plan.stopping, _by_look(outcome, without=slips)
    found: list[Violation] = []
    if by_look and isinstance(rule, Fixed):
        found += [*_fixed(rule, by_look[1], outcome.collected(1)), *_overcounted(by_look, outcome)]
        found += _in_parts(rule, by_look[1], outcome)
    if by_look and isinstance(rule, Dated):
        found += [*_dated(rule, by_look[1]), *_too_soon(rule, outcome)]
    if outcome.plan.has_looks:
        found += [*_numbered(by_look, outcome), *_growing(by_look, outcome)]
    if isinstance(rule, GroupSequential):
        found += [*_as_scheduled(rule, by_look, outcome), *_overcounted(by_look, outcome)]
        found += _on_a_larger_sample(by_look, outcome)
    findings = [*(each.finding(outcome) for each in found), *slips.values()]
    if by_look and isinstance(rule, Fixed) and not found and not any(family.online for family in outcome.plan.families):
        findings += _early_parts(rule, by_look[1], outcome)
    return findings


def _slips(outcome: Outcome) -> dict[int, Finding]:
    """By result: a note on each whose size, date or look was put right for the same table, to no advantage."""
    standing, looks = outcome.standing, outcome.values.look_of_result.tolist()
    slips = {}
    for index, later in restatements.restated(standing.results, looks).items():
        slip, mended = standing.results[index], standing.results[later]
        if outcome.looks and changes.newly_rejects(standing, mended):
            continue
        corrections = [
            f"`--{field}` from {getattr(slip.record, field)} to {getattr(mended.record, field)}"
            for field in restatements.corrections(slip.record, mended.record)
        ]
        problem = f"The {mended} has the table of the {slip}, and corrects {' and '.join(corrections)}."
        also = [mended]
        if slip.record.look != mended.record.look:  # the true results of the mistyped look may speak of it too
            also += [entry for entry in standing.results[later:] if entry.record.look == slip.record.look][:1]
        slips[index] = excused(standing, "stopping-violated", slip, problem, also=also)
    return slips


def ended_early(outcome: Outcome) -> list[Finding]:
    """A departure if the ledger ends here. While the study runs, it means that the rule says to go on."""
    rule = outcome.plan.stopping
    if not isinstance(rule, GroupSequential) or not outcome.looks or rule.futility:
        return []
    last = outcome.looks[-1].number
    if last == len(rule.looks) or any(each.rejected.any() for each in outcome.families):
        return []
    problem = f"{_schedule(rule)}, and the record ends at look {last} with no boundary crossed and no futility rule."
    mend = "If the study is still running, go on to the next look"
    return [Violation(problem, _by_look(outcome)[last], mend).finding(outcome)]


def _by_look(outcome: Outcome, without: Container[int] = ()) -> dict[int, Results]:
    """In the order in which the looks were first recorded."""
    by_look: dict[int, Results] = {}
    for index, look in enumerate(outcome.values.look_of_result.tolist()):
        if index not in without:
            by_look.setdefault(look, []).append(outcome.standing.results[index])
    return by_look


def _fixed(rule: Fixed, results: Results, collected: int | None) -> Iterator[Violation]:
    planned = f"The plan stops at n = {rule.n:,}" + (f" (overshoot to {rule.most:,} allowed)" if rule.tolerance else "")
    again = "Record the same file again with `--n` and the number collected"
    stated: dict[int, Results] = {}
    for entry in results:
        if entry.record.n:
            stated.setdefault(entry.record.n, []).append(entry)
    for n, entries in stated.items():
        if not rule.n <= n <= rule.most:
            yield Violation(f"{planned}, but the {entries[-1]} was taken at n = {n:,}.", entries, _IF_A_SLIP)
    if collected is None:
        yield Violation(f"{planned}, but no result says how many were collected.", results, again)
    elif not stated and not rule.n <= collected <= rule.most:
        yield Violation(f"{planned}, but the largest n in the results is {collected:,}.", results, again)


def _in_parts(rule: Fixed, results: Results, outcome: Outcome) -> Iterator[Violation]:
    """The tolerance is for overshoot, and not for going on with the tests that are not yet significant."""
    allowed = [entry for entry in results if entry.record.n and rule.n <= entry.record.n <= rule.most]
    sizes = sorted({entry.record.n or 0 for entry in allowed})
    if len(sizes) > 1 and not any(family.online for family in outcome.plan.families):
        problem = f"The plan has one analysis, but results were taken at n = {sizes[0]:,} and at {sizes[-1]:,}."
        yield Violation(problem, allowed)


def _early_parts(rule: Fixed, results: Results, outcome: Outcome) -> Iterator[Finding]:
    """A part with too few rows may have lost participants, or may have come early. Only `--n` can say which."""
    sized = {entry.record.table.file for entry in results if entry.record.n}
    for entry in results[:-1]:
        table = outcome.standing.ledger.tables[entry.record.table.file]
        analysed = np.fmax.reduce(numbers.floats(table, "n"), initial=0)
        if 0 < analysed < rule.n and entry.record.table.file not in sized:
            problem = (
                f"The plan stops at n = {rule.n:,}, but the {entry} has n = {analysed:,.0f} at most, came before the "
                "other results, and does not say how many had been collected."
            )
            yield Finding(
                code="stopping-violated",
                severity="qualifies",
                record=entry.hash,
                message=f"{problem} If all had, record the same file again with `--n {rule.n}`.",
                problem=problem,
            )


def _overcounted(by_look: dict[int, Results], outcome: Outcome) -> Iterator[Violation]:
    for look, entries in by_look.items():
        collected, analysed = outcome.collected(look), outcome.analysed(look)
        if collected and analysed and analysed > collected:
            yield Violation(f"The results have n = {analysed:,} analysed, of only {collected:,} collected.", entries)


def _dated(rule: Dated, results: Results) -> Iterator[Violation]:
    planned = f"The plan collects data through {rule.until}"
    again = "Record the same file again with `--through DATE`"
    if not any(entry.record.through for entry in results):
        yield Violation(f"{planned}, but no result says when its data end.", results, again)
    for entry in results:
        if entry.record.through not in (None, rule.until):
            yield Violation(f"{planned}, but the {entry} has data through {entry.record.through}.", [entry])


def _too_soon(rule: Dated, outcome: Outcome) -> Iterator[Violation]:
    """No restatement undoes a sight of the results before the day."""
    for entry in outcome.standing.results:
        began = outcome.standing.ledger[entry.record.run or entry.hash].record.time
        if datetime.fromisoformat(rule.until) - datetime.fromisoformat(began[:19]) > _EARLIEST_ZONE:
            planned = f"The plan collects data through {rule.until}"
            yield Violation(f"{planned}, but the {entry} was made on {began[:10]}, before that day.", [entry])


def _numbered(by_look: dict[int, Results], outcome: Outcome) -> Iterator[Violation]:
    """Each look is one sample, recorded in its turn. An interim look may be filled in late if it rejects nothing."""
    rejecting = {outcome.deciding_looks[i] for each in outcome.families for i in set(each.deciding[each.rejected])}
    highest = 0
    for look, entries in by_look.items():
        sizes = sorted({entry.record.n for entry in entries if entry.record.n})
        if unnumbered := [entry for entry in entries if not entry.record.look]:
            yield Violation(f"The plan has looks, but the {unnumbered[-1]} does not say which it is.", unnumbered)
        if retyped := [entry for entry in entries if entry.record.look not in (None, look)]:
            problem = f"The {retyped[0]} was moved from look {retyped[0].record.look} to look {look}, where it rejects."
            yield Violation(problem, entries)
        if len(sizes) > 1:
            yield Violation(
                f"Look {look} was taken at n = {sizes[0]:,} and at {sizes[-1]:,}: an extra look.", entries[1:]
            )
        if look < highest and (not outcome.looks or look in rejecting):
            yield Violation(
                f"Look {look} was first recorded after look {highest}, which bears on the decisions.", entries
            )
        highest = max(highest, look)


def _growing(by_look: dict[int, Results], outcome: Outcome) -> Iterator[Violation]:
    """New values need new data."""
    largest, before = 0, None
    for look, entries in sorted(by_look.items()):
        n, table = outcome.collected(look), entries[-1].record.table.file
        if n and (n < largest or (n == largest and (outcome.looks or table != before))):
            yield Violation(f"Look {look} has n = {n:,}, where an earlier look had {largest:,}.", entries)
        largest, before = max(largest, n or 0), table


def _schedule(rule: GroupSequential) -> str:
    return f"The plan has looks at n = {', '.join(f'{n:,}' for n in rule.looks)}"


def _as_scheduled(rule: GroupSequential, by_look: dict[int, Results], outcome: Outcome) -> Iterator[Violation]:
    # An interim look may move anywhere between its neighbours. The last spends all that is left, so it must stay near.
    planned, sizes = _schedule(rule), [0, *rule.looks]
    reach = (sizes[-1] - sizes[-2]) / 2
    bounds = [*zip(sizes, sizes[2:], strict=False), (sizes[-1] - reach, sizes[-1] + reach)]
    for look, entries in sorted(by_look.items()):
        if look > len(rule.looks):
            yield Violation(f"{planned}, so look {look} is an extra one, with no level left to decide by.", entries)
            continue
        if look > 1 and look - 1 not in by_look:
            yield Violation(f"{planned}, but look {look - 1} was skipped.", entries, "Record that look")
        if (n := outcome.collected(look)) is None:
            again = f"Record the same file again with `--look {look} --n N`"
            yield Violation(f"Look {look} does not give its sample size, which sets its boundary.", entries, again)
        elif not bounds[look - 1][0] < n < bounds[look - 1][1]:
            yield Violation(f"{planned}, but look {look} was taken at n = {n:,}, too far from its place.", entries)
        elif n > _RESTATED * (outcome.analysed(look) or sizes[look]) and _rejects_by_a_late_size(entries, outcome):
            yield Violation(f"Look {look}'s size was raised to {n:,} once its values were known.", entries)


def _rejects_by_a_late_size(of_one_look: Results, outcome: Outcome) -> bool:
    first, *later = of_one_look
    return not first.record.n and any(changes.newly_rejects(outcome.standing, entry) for entry in later)


def _on_a_larger_sample(by_look: dict[int, Results], outcome: Outcome) -> Iterator[Violation]:
    shortfalls: dict[Look, list[borrowed.Shortfall]] = {}
    for shortfall in borrowed.on_a_larger_sample(outcome):
        shortfalls.setdefault(shortfall.look, []).append(shortfall)
    for look, short in shortfalls.items():
        sizes = some([f"{one.id} (n = {one.n:,.0f})" for one in short])
        problem = (
            f"At look {look.number}, {sizes} crossed the boundary for n = {look.n:,}, and would not cross at its own "
            "size, where less of the level has been spent."
        )
        yield Violation(problem, by_look[look.number], "Go on to the next look", [one.id for one in short][:MOST_IDS])
