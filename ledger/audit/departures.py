"""Departures from the plan. Each refuses until it is mended or explained, and then qualifies."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from ledger.decide import amendments, sensitivity
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.frames import numbers
from ledger.grammar import count, some
from ledger.model.chain import Entry
from ledger.model.dossier import History
from ledger.model.records import Enrolment
from ledger.model.verdict import MOST_IDS, Code, Finding


def departure(
    state: State,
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
    reasons = _reasons(state, [entry, *also])
    if reasons:
        advice = quoted(reasons)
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


def doubtful(state: State, code: Code, entry: Entry[Any], problem: str, **details: Any) -> Finding:
    """What may well be no departure, or was none under the format of its record. It qualifies, explained or not."""
    return departure(state, code, entry, problem, **details).model_copy(update={"severity": "qualifies"})


def excused(state: State, code: Code, entry: Entry[Any], problem: str, *, also: Iterable[Entry[Any]] = ()) -> Finding:
    """What would be a departure, had it changed any value or made any rejection. It is listed, with its reasons."""
    reasons = _reasons(state, [entry, *also])
    message = f"{problem} {quoted(reasons)}" if reasons else problem
    return Finding(code=code, severity="note", record=entry.hash, message=message, problem=problem, reasons=reasons)


def _reasons(state: State, entries: list[Entry[Any]]) -> list[str]:
    return list(dict.fromkeys(text for entry in entries for text in state.explanations.get(entry.hash, [])))


def quoted(reasons: list[str]) -> str:
    return "The authors explain: " + " ".join(f'"{reason}"' for reason in reasons)


def missing_results(outcome: Outcome) -> Iterator[Finding]:
    state = outcome.state
    for each in outcome.families:
        if each.started and not each.family.missing and len(absent := np.flatnonzero(each.missing)):
            results = each.stage.by_look[each.schedule.deciding[-1]]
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
            mend = "Record the rest"
            if each.lacks_draws:
                problem = f"Family '{each.family.id}' has no draws, and without them nothing in it can be rejected."
                mend = "Record the same file again with `--draws FILE`"
            yield departure(
                state,
                "result-missing",
                results[-1],
                problem,
                mend=mend,
                also=results,
                family=each.family.id,
                ids=ids,
            )


def replaced_results(outcome: Outcome) -> Iterator[Finding]:
    before = outcome.counting(range(0))
    for each in outcome.values.replacements:
        entry, after = outcome.state.results[each.result], outcome.counting(range(each.result + 1))
        ids = outcome.roster.ids.gather(each.positions[:MOST_IDS]).to_list()
        turned = sensitivity.turned(before, after)
        if each.is_slight and not len(turned):
            before = after
            continue
        effect = "It changes no decision."
        if len(turned):
            effect = f"With it, {some(sensitivity.turns(before, after, turned[:5]), len(turned), separator='; ')}."
        problem = (
            f"The {entry} differs from an earlier result in "
            f"{', '.join(name.rpartition(':')[2] for name in each.columns)} "
            f"for {count(len(each.positions), 'test')} ({some(ids, len(each.positions))}). {effect}"
        )
        if entry.hash not in outcome.state.explanations:
            problem += " Rerunning until a result appears voids the guarantee, so for now the earlier values stand."
        finding = departure(outcome.state, "result-replaced", entry, problem, ids=ids)
        harmless = finding.severity == "qualifies" and not len(turned)
        yield finding.model_copy(update={"severity": "note"}) if harmless else finding
        before = after


def seen_beforehand(outcome: Outcome) -> Iterator[Finding]:
    """Values that came with another stage's result, and are none of those that their own stage has recorded."""
    state, (rows, positions) = outcome.state, outcome.values.strays
    for family in (each for each in outcome.families if each.started and len(rows)):
        own = (positions >= family.span.start) & (positions < family.span.stop)
        seen = numbers.comparable(state.rows.frame[rows[own]], family.evidence)
        recorded = [numbers.comparable(outcome.frame(look), family.evidence) for look in family.stage.taken]
        is_recorded = [numbers.same(seen, then[positions[own]], numbers.RERUN) for then in recorded]
        differs = ~np.isnan(seen) & ~np.any(is_recorded, axis=0)
        if differs.any():
            entry = state.results[state.rows.result[rows[own][differs][0]]]
            ids = outcome.roster.ids.gather(np.unique(positions[own][differs])[:MOST_IDS]).to_list()
            problem = (
                f"The {entry}, of another stage, has other values for {some(ids)} than stage "
                f"'{family.stage.stage.id}' has recorded. They do not count, but they could be seen."
            )
            also = family.stage.results.values()
            yield departure(state, "result-replaced", entry, problem, also=also, family=family.family.id, ids=ids)


def plan_after_data(state: State, history: History) -> Iterator[Finding]:
    if history.early and all(state.plan.prior_data_of(stage) == "none" for stage in state.plan.stages):
        problem = (
            "The plan says that there were no data yet (prior_data: none), but git history holds the recorded "
            f"{some(history.early)} in a commit before the plan's."
        )
        yield departure(state, "plan-after-data", state.root, problem)


def late_amendments(state: State) -> Iterator[Finding]:
    for each in state.amendments:
        if each.overtaken:
            if not state.ledger.descends(state.in_force.hash, each.entry.hash):
                problem = f"The {each.entry} was made without sight of a co-author's amendment, and does not stand."
                yield departure(state, "fork", each.entry, problem, mend="Amend again from the merged plan.yaml")
        elif each.void:
            problem = (
                f"The {each.entry} changes {' and '.join(each.changes)}, but not every run and result follows it. "
                "It is void, and the earlier plan stands."
            )
            yield departure(state, "amendment-late", each.entry, problem)
    for hash_, ids in state.enrolled.void.items():
        problem = f"The {state.ledger[hash_]} enrolls {some(ids)} after a result for it. It stays exploratory."
        yield departure(state, "amendment-late", state.ledger[hash_], problem, ids=ids[:MOST_IDS])


def forks(state: State) -> Iterator[Finding]:
    ledger = state.ledger
    valid = [each.entry for each in state.amendments if not each.void]
    latest = [entry for entry in valid if entry is valid[-1] or not ledger.descends(valid[-1].hash, entry.hash)]
    for first, second in combinations(latest[-20:], 2):
        if not ledger.descends(second.hash, first.hash) and (
            changed := amendments.changes(ledger, first.record, second.record).keys()
        ):
            problem = (
                f"The {first} and the {second} were made in separate clones and disagree on {' and '.join(changed)}. "
                "The later by the clock stands."
            )
            yield departure(state, "fork", second, problem, mend="Amend once more to settle the plan", also=[first])
    previous: dict[str, Entry[Enrolment]] = {}
    for entry in ledger.of(Enrolment):
        earlier, previous[entry.record.family] = previous.get(entry.record.family, entry), entry
        if not ledger.descends(entry.hash, earlier.hash) and earlier.record.ids != entry.record.ids:
            problem = (
                f"The {earlier} and the {entry} were made in separate clones, so only the clock says which of their "
                "hypotheses comes first, and the order sets each one's level."
            )
            yield departure(state, "fork", entry, problem, also=[earlier], family=entry.record.family)
