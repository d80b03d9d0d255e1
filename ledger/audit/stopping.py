"""Was the stopping rule kept?"""

from collections.abc import Iterator
from datetime import datetime, timedelta

from ledger.audit.departures import departure
from ledger.decide.outcome import Outcome
from ledger.model.chain import Entry
from ledger.model.plan import Anytime, Dated, Fixed, GroupSequential
from ledger.model.records import Result
from ledger.model.verdict import Finding

ENDED_EARLY = "with no boundary crossed and no futility rule."
_RESTATED = 1.1  # how far a size that is given late may exceed the one that stood in for it
_EARLIEST_ZONE = timedelta(hours=14)  # a day has begun once it has begun somewhere

# What went wrong, in which results, and how it can be mended if it can.
Violation = tuple[str, list[Entry[Result]], str]


def violations(outcome: Outcome) -> Iterator[Finding]:
    rule, results = outcome.plan.stopping, outcome.standing.results
    by_look: dict[int, list[Entry[Result]]] = {}
    for entry, look in zip(results, outcome.values.look_of_result.tolist(), strict=True):
        by_look.setdefault(look, []).append(entry)
    found: list[Violation] = []
    if results and isinstance(rule, Fixed):
        found += _fixed(rule, results, outcome.collected(1))
    elif results and isinstance(rule, Dated):
        found += _dated(rule, results, outcome)
    elif results and isinstance(rule, GroupSequential | Anytime):
        found += _in_sequence(by_look, outcome)
        if isinstance(rule, GroupSequential):
            found += _as_scheduled(rule, by_look, outcome)
    if isinstance(rule, Fixed | GroupSequential):
        found += _more_analysed_than_collected(by_look, outcome)
    for problem, entries, mend in found:
        yield departure(outcome.standing, "stopping-violated", entries[-1], problem, mend=mend, also=entries)


def _fixed(rule: Fixed, results: list[Entry[Result]], collected: int | None) -> Iterator[Violation]:
    planned = f"The plan stops at n = {rule.n:,}" + (f" (overshoot to {rule.most:,} allowed)" if rule.tolerance else "")
    again = "Record the same file again with `--n` and the number collected"
    stated: dict[int, list[Entry[Result]]] = {}
    for entry in results:
        if entry.record.n:
            stated.setdefault(entry.record.n, []).append(entry)
    for n, entries in stated.items():
        if not rule.n <= n <= rule.most:
            yield f"{planned}, but the {entries[-1]} was taken at n = {n:,}.", entries, ""
    if collected is None:
        yield f"{planned}, but no result says how many were collected.", results, again
    elif not stated and not rule.n <= collected <= rule.most:
        yield f"{planned}, but the largest n in the results is {collected:,}.", results, again


def _more_analysed_than_collected(by_look: dict[int, list[Entry[Result]]], outcome: Outcome) -> Iterator[Violation]:
    for look, entries in by_look.items():
        collected, analysed = outcome.collected(look), outcome.analysed(look)
        if collected and analysed and analysed > collected:
            yield (
                f"The results have n = {analysed:,} analysed, but `--n` says that {collected:,} were collected.",
                entries,
                "",
            )


def _dated(rule: Dated, results: list[Entry[Result]], outcome: Outcome) -> Iterator[Violation]:
    planned = f"The plan collects data through {rule.until}"
    if not any(entry.record.through for entry in results):
        yield (
            f"{planned}, but no result says when its data end.",
            results,
            "Record the same file again with `--through DATE`",
        )
    for entry in results:
        began = outcome.standing.ledger[entry.record.run or entry.hash].record.time
        if entry.record.through not in (None, rule.until):
            yield f"{planned}, but the {entry} has data through {entry.record.through}.", [entry], ""
        elif (
            datetime.fromisoformat(began[:19]) < datetime.fromisoformat(max(rule.until, "0001-01-02")) - _EARLIEST_ZONE
        ):
            yield f"{planned}, but the {entry} was made on {began[:10]}, before that day.", [entry], ""


def _in_sequence(by_look: dict[int, list[Entry[Result]]], outcome: Outcome) -> Iterator[Violation]:
    """Looks are numbered as they happen, and each is one sample."""
    highest, largest = 0, 0
    for look, entries in by_look.items():
        sizes = sorted({entry.record.n for entry in entries if entry.record.n})
        if unnumbered := [entry for entry in entries if not entry.record.look]:
            yield f"The plan has looks, but the {unnumbered[-1]} does not say which it is.", unnumbered, ""
        if len(sizes) > 1:
            yield (
                f"Look {look} was taken at both n = {sizes[0]:,} and n = {sizes[-1]:,}: an extra look.",
                entries[1:],
                "",
            )
        if look < highest and (not outcome.looks or look in _deciding_looks(outcome)):
            yield f"Look {look} was first recorded after look {highest}, and that affects a decision.", entries, ""
        highest = max(highest, look)
    before = None
    for look in sorted(by_look):
        n, table = outcome.collected(look), by_look[look][-1].record.table.file
        if n and (n < largest or (n == largest and (outcome.looks or table != before))):
            yield f"Look {look} has n = {n:,}, where an earlier look had {largest:,}.", by_look[look], ""
        largest, before = max(largest, n or 0), table


def _deciding_looks(outcome: Outcome) -> set[int | None]:
    return {outcome.deciding_looks[index] for each in outcome.families for index in set(each.deciding[each.rejected])}


def _as_scheduled(
    rule: GroupSequential, by_look: dict[int, list[Entry[Result]]], outcome: Outcome
) -> Iterator[Violation]:
    planned = f"The plan has looks at n = {', '.join(f'{n:,}' for n in rule.looks)}"
    # An interim look may move anywhere between its neighbours. The last spends all that is left, so it must stay near.
    sizes = [0, *rule.looks]
    reach = (sizes[-1] - sizes[-2]) / 2
    bounds = [*zip(sizes, sizes[2:], strict=False), (sizes[-1] - reach, sizes[-1] + reach)]
    previous = 0
    for look, entries in sorted(by_look.items()):
        n = outcome.collected(look)
        if look > len(rule.looks):
            yield (
                f"{planned}, so look {look} is an extra one. No level was left for it, and it decides nothing.",
                entries,
                "",
            )
            continue
        if look > previous + 1:
            yield f"{planned}, but look {previous + 1} was skipped.", entries, "Record that look"
        if n is None:
            mend = f"Record the same file again with `--look {look} --n N`"
            yield f"Look {look} does not give its sample size, on which its boundary depends.", entries, mend
        elif not bounds[look - 1][0] < n < bounds[look - 1][1]:
            yield f"{planned}, but look {look} was taken at n = {n:,}, too far from its place.", entries, ""
        elif not entries[0].record.n and n > _RESTATED * (outcome.analysed(look) or sizes[look]):
            yield (
                f"Look {look}'s size was raised to {n:,} after its values were recorded, which loosens its boundary.",
                entries,
                "",
            )
        previous = look
    if unfinished(outcome):
        problem = f"{planned}, and the record ends at look {previous} {ENDED_EARLY}"
        yield problem, by_look[previous], "If the study is still running, go on to the next look"


def unfinished(outcome: Outcome) -> bool:
    """Whether a group-sequential study would be stopping early for no registered reason."""
    rule = outcome.plan.stopping
    if not isinstance(rule, GroupSequential) or not outcome.looks or rule.futility:
        return False
    return outcome.looks[-1].number < len(rule.looks) and not any(each.rejected.any() for each in outcome.families)
