"""Departures from the plan. Each refuses until it is mended or explained, and then qualifies."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from ledger.decide import borrowed, changes
from ledger.decide.outcome import Outcome
from ledger.decide.standing import Standing
from ledger.decide.standing import changes as plan_changes
from ledger.model.chain import Entry
from ledger.model.evidence import History
from ledger.model.records import Amendment, Deviation, Enrolment, Registration, Result, Run
from ledger.model.verdict import MOST_IDS, Code, Finding, explained_by
from ledger.prose import count, some


def departure(
    standing: Standing,
    code: Code,
    entry: Entry[Any],
    problem: str,
    *,
    mend: str = "",
    also: Iterable[Entry[Any]] = (),
    detail: str = "",
    **where: Any,
) -> Finding:
    """An explanation of `entry`, or of any of `also`, explains it."""
    reasons = _reasons(standing, [entry, *also])
    if reasons:
        advice = _quoted(reasons)
    else:
        command = f"`ledger deviate --about {entry.hash[:8]} --reason TEXT`"
        advice = f"{mend}, or explain it with {command}." if mend else f"Explain it with {command}."
    message = f"{problem} {advice}" + (f"\n{detail}" if detail else "")
    return Finding(
        code=code,
        severity="qualifies" if reasons else "refuses",
        record=entry.hash,
        message=message,
        problem=problem,
        reasons=reasons,
        **where,
    )


def excused(
    standing: Standing, code: Code, entry: Entry[Any], problem: str, *, also: Iterable[Entry[Any]] = ()
) -> Finding:
    """What would be a departure, had it changed any value or made any rejection. It is listed, with its reasons."""
    reasons = _reasons(standing, [entry, *also])
    message = f"{problem} {_quoted(reasons)}" if reasons else problem
    return Finding(code=code, severity="note", record=entry.hash, message=message, problem=problem, reasons=reasons)


def _reasons(standing: Standing, entries: list[Entry[Any]]) -> list[str]:
    return list(dict.fromkeys(text for entry in entries for text in standing.explanations.get(entry.hash, [])))


def _quoted(reasons: list[str]) -> str:
    return "The authors explain: " + " ".join(f'"{reason}"' for reason in reasons)


def missing_results(outcome: Outcome) -> Iterator[Finding]:
    standing, look = outcome.standing, outcome.deciding_looks[-1]
    results = [standing.results[index] for index in np.flatnonzero(outcome.values.look_of_result == look)]
    for each in outcome.families if results else []:
        if not each.family.missing and len(absent := np.flatnonzero(each.missing)):
            ids = each.values["id"].gather(absent[:MOST_IDS]).to_list()
            effect = (
                "No later test is decided past an absent one"
                if each.family.online
                else "Each stays in the family, as the value that helps least"
            )
            problem = (
                f"Family '{each.family.id}' has no value for {len(absent):,} of its "
                f"{count(len(each.span), 'registered test')}: "
                f"{some(ids, len(absent))}. {effect}."
            )
            yield departure(
                standing,
                "result-missing",
                results[-1],
                problem,
                mend="Record the rest",
                also=results,
                family=each.family.id,
                ids=ids,
            )


def replaced_results(outcome: Outcome) -> Iterator[Finding]:
    before = outcome.counting(range(0))
    for each in outcome.values.replacements:
        entry, after = outcome.standing.results[each.result], outcome.counting(range(each.result + 1))
        ids = outcome.roster.ids.gather(each.positions[:MOST_IDS]).to_list()
        turned = changes.turned(before, after)
        effect = "It changes no decision."
        if len(turned):
            effect = f"With it, {some(changes.turns(before, after, turned[:5]), len(turned), separator='; ')}."
        problem = (
            f"The {entry} differs from an earlier result in "
            f"{', '.join(name.rpartition(':')[2] for name in each.columns)} "
            f"for {count(len(each.positions), 'test')} ({some(ids, len(each.positions))}). {effect}"
        )
        if entry.hash not in outcome.standing.explanations:
            problem += " Rerunning until a result appears voids the guarantee, so for now the earlier values stand."
        finding = departure(outcome.standing, "result-replaced", entry, problem, ids=ids)
        harmless = finding.severity == "qualifies" and not len(turned)
        yield finding.model_copy(update={"severity": "note"}) if harmless else finding
        before = after


def finished_runs(standing: Standing) -> list[Entry[Run]]:
    """Those that gave a result. The others cost nothing."""
    finished = {entry.record.run for entry in standing.results}
    return [entry for entry in standing.ledger.of(Run) if entry.hash in finished]


def plan_after_data(standing: Standing, history: History) -> Iterator[Finding]:
    if history.early and standing.plan.prior_data == "none":
        problem = (
            "The plan says that there were no data yet (prior_data: none), but git history holds the recorded "
            f"{some(history.early)} in a commit before the plan's."
        )
        yield departure(standing, "plan-after-data", standing.root, problem)


def late_amendments(standing: Standing) -> Iterator[Finding]:
    for each in standing.amendments:
        if each.overtaken:
            if not standing.ledger.descends(standing.in_force.hash, each.entry.hash):
                problem = f"The {each.entry} was made without sight of a co-author's amendment, and does not stand."
                yield departure(standing, "fork", each.entry, problem, mend="Amend again from the merged plan.yaml")
        elif each.void:
            problem = (
                f"The {each.entry} changes {' and '.join(each.changes)}, but not every run and result follows it. "
                "It is void, and the earlier plan stands."
            )
            yield departure(standing, "amendment-late", each.entry, problem)
    for hash_, ids in standing.enrolled.void.items():
        problem = f"The {standing.ledger[hash_]} enrolls {some(ids)} after a result for it. It stays exploratory."
        yield departure(standing, "amendment-late", standing.ledger[hash_], problem, ids=ids[:MOST_IDS])


def forks(standing: Standing) -> Iterator[Finding]:
    ledger = standing.ledger
    valid = [each.entry for each in standing.amendments if not each.void]
    latest = [entry for entry in valid if entry is valid[-1] or not ledger.descends(valid[-1].hash, entry.hash)]
    for first, second in combinations(latest[-20:], 2):
        if not ledger.descends(second.hash, first.hash) and (
            changed := plan_changes(ledger, first.record, second.record)
        ):
            problem = (
                f"The {first} and the {second} were made in separate clones and disagree on {' and '.join(changed)}. "
                "The later by the clock stands."
            )
            yield departure(standing, "fork", second, problem, mend="Amend once more to settle the plan", also=[first])
    previous: dict[str, Entry[Enrolment]] = {}
    for entry in ledger.of(Enrolment):
        earlier, previous[entry.record.family] = previous.get(entry.record.family, entry), entry
        if not ledger.descends(entry.hash, earlier.hash) and earlier.record.ids != entry.record.ids:
            problem = (
                f"The {earlier} and the {entry} were made in separate clones, so only the clock says which of their "
                "hypotheses comes first, and the order sets each one's level."
            )
            yield departure(standing, "fork", entry, problem, also=[earlier], family=entry.record.family)


def deviations(outcome: Outcome, departed: list[Finding]) -> Iterator[Finding]:
    """What the authors disclose that explains no departure, and late amendments of substance."""

    def disclosed(entry: Entry[Deviation | Amendment | Result], problem: str) -> Finding:
        reasons = [entry.record.reason or ""]
        return Finding(
            code="deviation",
            severity="qualifies",
            record=entry.hash,
            message=f"{problem} {_quoted(reasons)}",
            problem=problem,
            reasons=reasons,
        )

    standing, used = outcome.standing, explained_by(departed)
    for entry in standing.ledger.of(Deviation):
        if not entry.record.about or entry.record.reason not in used:
            yield disclosed(entry, f"The study deviated from its plan (record {entry.number}).")
    for index, result in enumerate(standing.results):
        if result.record.reason and result.record.reason not in used and not _may_mend(outcome, index):
            yield disclosed(result, f"The {result} comes with a reason, for something that the ledger cannot see.")
    for each in standing.amendments:
        if each.qualifies:
            yield disclosed(
                each.entry,
                f"The {each.entry} changed {' and '.join(each.intended)} after the analysis had begun.",
            )


def _may_mend(outcome: Outcome, index: int) -> bool:
    """A rerun or a restatement may have mended a departure, which is then no longer there to explain."""
    *earlier, result = (entry.record for entry in outcome.standing.results[: index + 1])
    if not result.run and any(_stated(result) == _stated(other) for other in earlier):
        return False
    return outcome.values.overlaps_earlier(index)


def _stated(result: Result) -> tuple[object, ...]:
    return result.table.file, result.n, result.look, result.through


def harm_as_support(outcome: Outcome) -> Iterator[Finding]:
    """A rejection against its direction supports no claim, yet the procedure goes on from it as from any other."""
    for family in outcome.families:
        if not (harmful := family.against_direction):
            continue
        uses = [
            f"opened the gate to family '{child.family.id}'"
            for child in outcome.families
            if child.family.after == family.family.id and child.is_open
        ]
        if dependent := borrowed.on_a_harmful_result(outcome, family):
            uses.append(f"passed on the level by which {some(dependent)} was rejected")
        if uses:
            problem = (
                f"The rejection of {some(harmful)} goes against its registered direction, yet {' and '.join(uses)}."
            )
            yield Finding(
                code="deviation",
                severity="qualifies",
                family=family.family.id,
                ids=[*harmful, *dependent][:MOST_IDS],
                record=outcome.standing.results[-1].hash,
                message=f"{problem} Read what follows from it as exploratory.",
                problem=problem,
                effect="What was tested on the strength of that rejection confirms nothing.",
            )


def data_seen(standing: Standing) -> Iterator[Finding]:
    def seen(entry: Entry[Any], problem: str, *reasons: str) -> Finding:
        message = (
            f"{problem} Read the results as exploratory unless the authors can show that the data did not shape "
            "the plan."
        )
        return Finding(
            code="data-seen",
            severity="qualifies",
            record=entry.hash,
            message=message,
            problem=problem,
            reasons=list(reasons),
        )

    ledger = standing.ledger
    plans = ledger.of(Registration)
    if analysed := [entry for entry in plans if entry.record.content.prior_data == "analysed"]:
        yield seen(analysed[0], "The data had been analysed before the plan was frozen (prior_data: analysed).")
    for each in standing.amendments:
        if each.data_in_sight:
            problem = f"The {each.entry} changed {' and '.join(each.changes)} while the data files existed."
            yield seen(each.entry, problem, each.entry.record.reason)
    earlier = {
        digest for entry in plans if entry.record.content.follows for digest in entry.record.content.follows.data
    }
    for entry in [*finished_runs(standing), *standing.results] if earlier else []:
        if again := [
            name for name, digest in entry.record.digests().items() if digest.sha256 in earlier and digest.size
        ]:
            yield seen(
                entry,
                f"The {entry} uses the same {some(again)} as the study that suggested these hypotheses.",
            )
            return
