"""Departures from the plan in its results and amendments. Each refuses until it is mended or explained."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ledger.audit.explanations import departure
from ledger.decide import amendments, sensitivity
from ledger.decide.family import FamilyOutcome
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.decide.values import Replacement
from ledger.frames import numbers
from ledger.grammar import count, some
from ledger.model.chain import Entry
from ledger.model.dossier import History
from ledger.model.records import Enrolment
from ledger.model.verdict import MOST_IDS, Finding
from ledger.procedures.core import Bools, Ints

_MOST_TURNS_NAMED = 5
_MOST_AMENDMENTS_COMPARED = 20  # every pair of them is compared


def missing_results(outcome: Outcome) -> Iterator[Finding]:
    for decided in outcome.families:
        if decided.started and not decided.family.missing and decided.missing.any():
            yield _missing_result(outcome.state, decided)


def _missing_result(state: State, decided: FamilyOutcome) -> Finding:
    family = decided.family
    absent = np.flatnonzero(decided.missing)
    ids = decided.values["id"].gather(absent[:MOST_IDS]).to_list()
    if decided.lacks_draws:
        problem = f"Family '{family.id}' has no draws, and without them nothing in it can be rejected."
        remedy = "Record the same file again with `--draws FILE`"
    else:
        registered = count(len(decided.span), "registered test")
        problem = (
            f"Family '{family.id}' has no value for {len(absent):,} of its {registered}: {some(ids, len(absent))}."
        )
        if family.online:
            problem += " No later test is decided past an absent one."
        else:
            problem += " Each stays in the family, as the value that helps least."
        remedy = "Record the rest"
    last_look = decided.schedule.deciding[-1]
    results = decided.stage.by_look[last_look]
    return departure(
        state, "result-missing", results[-1], problem, remedy=remedy, related=results, family=family.id, ids=ids
    )


def replaced_results(outcome: Outcome) -> Iterator[Finding]:
    """Hold each result that replaces earlier values against the decisions as they stood before it."""
    before = outcome.counting(range(0))
    for replacement in outcome.values.replacements:
        after = outcome.counting(range(replacement.result + 1))
        turned = sensitivity.turned(before, after)
        if len(turned):
            yield _replaced_result(outcome, replacement, describe_turns(before, after, turned))
        elif not replacement.is_slight:
            yield _replaced_result(outcome, replacement, turns=None)
        before = after


def describe_turns(before: Outcome, after: Outcome, turned: Ints) -> str:
    """Say how the first few of the decisions at these positions differ between two outcomes."""
    turns = sensitivity.turns(before, after, turned[:_MOST_TURNS_NAMED])
    return some(turns, len(turned), separator="; ")


def _replaced_result(outcome: Outcome, replacement: Replacement, turns: str | None) -> Finding:
    state = outcome.state
    result = state.results[replacement.result]
    ids = outcome.roster.ids.gather(replacement.positions[:MOST_IDS]).to_list()
    total = len(replacement.positions)
    columns = ", ".join(name.rpartition(":")[2] for name in replacement.columns)  # a stored name may have a prefix
    effect = f"With it, {turns}." if turns else "It changes no decision."
    problem = (
        f"The {result} differs from an earlier result in {columns} for {count(total, 'test')} ({some(ids, total)}). "
        f"{effect}"
    )
    is_explained = result.hash in state.explanations
    if not is_explained:
        problem += " Rerunning until a result appears voids the guarantee, so for now the earlier values stand."
    finding = departure(state, "result-replaced", result, problem, ids=ids)
    if is_explained and not turns:
        return finding.model_copy(update={"severity": "note"})
    return finding


def seen_beforehand(outcome: Outcome) -> Iterator[Finding]:
    """Find values that came with another stage's result, and are none of those that their own stage has recorded."""
    state = outcome.state
    stray_rows, stray_positions = outcome.values.strays
    if not len(stray_rows):
        return
    for decided in outcome.families:
        if not decided.started:
            continue
        in_family = (stray_positions >= decided.span.start) & (stray_positions < decided.span.stop)
        rows = stray_rows[in_family]
        positions = stray_positions[in_family]
        differs = _differs_at_every_look(outcome, decided, rows, positions)
        if not differs.any():
            continue
        first_row = rows[differs][0]
        result = state.results[state.rows.result[first_row]]
        ids = outcome.roster.ids.gather(np.unique(positions[differs])[:MOST_IDS]).to_list()
        problem = (
            f"The {result}, of another stage, has other values for {some(ids)} than stage "
            f"'{decided.stage.stage.id}' has recorded. They do not count, but they could be seen."
        )
        of_its_stage = decided.stage.results.values()
        yield departure(
            state, "result-replaced", result, problem, related=of_its_stage, family=decided.family.id, ids=ids
        )


def _differs_at_every_look(outcome: Outcome, decided: FamilyOutcome, rows: Ints, positions: Ints) -> Bools:
    """Tell which of these recorded rows have a value that the hypothesis at their position never had."""
    values = numbers.comparable(outcome.state.rows.frame[rows], decided.evidence)
    differs: Bools = ~np.isnan(values)
    for look in decided.stage.taken:
        at_look = numbers.comparable(outcome.frame(look), decided.evidence)
        differs &= ~numbers.same(values, at_look[positions], numbers.RERUN)
    return differs


def plan_after_data(state: State, history: History) -> Iterator[Finding]:
    if history.early and all(state.plan.prior_data_of(stage) == "none" for stage in state.plan.stages):
        problem = (
            "The plan says that there were no data yet (prior_data: none), but git history holds the recorded "
            f"{some(history.early)} in a commit before the plan's."
        )
        yield departure(state, "plan-after-data", state.root, problem)


def late_amendments(state: State) -> Iterator[Finding]:
    """Find the amendments and enrolments that came too late to stand."""
    for amended in state.amendments:
        amendment = amended.entry
        if amended.overtaken:
            if not state.ledger.descends(state.in_force.hash, amendment.hash):
                problem = f"The {amendment} was made without sight of a co-author's amendment, and does not stand."
                yield departure(state, "fork", amendment, problem, remedy="Amend again from the merged plan.yaml")
        elif amended.void:
            problem = (
                f"The {amendment} changes {' and '.join(amended.changes)}, but not every run and result follows it. "
                "It is void, and the earlier plan stands."
            )
            yield departure(state, "amendment-late", amendment, problem)
    for hash_, ids in state.enrolled.void.items():
        enrolment = state.ledger[hash_]
        problem = f"The {enrolment} enrolls {some(ids)} after a result for it. It stays exploratory."
        yield departure(state, "amendment-late", enrolment, problem, ids=ids[:MOST_IDS])


def forked_amendments(state: State) -> Iterator[Finding]:
    """Find amendments from separate clones that disagree, and that no later amendment has settled."""
    ledger = state.ledger
    valid = [amended.entry for amended in state.amendments if not amended.void]
    if not valid:
        return
    *earlier, last = valid
    unsettled = [amendment for amendment in earlier if not ledger.descends(last.hash, amendment.hash)]
    rivals = [*unsettled, last][-_MOST_AMENDMENTS_COMPARED:]
    for first, second in combinations(rivals, 2):
        if ledger.descends(second.hash, first.hash):
            continue
        if changed := amendments.changes(ledger, first.record, second.record).keys():
            problem = (
                f"The {first} and the {second} were made in separate clones and disagree on {' and '.join(changed)}. "
                "The later by the clock stands."
            )
            remedy = "Amend once more to settle the plan"
            yield departure(state, "fork", second, problem, remedy=remedy, related=[first])


def forked_enrolments(state: State) -> Iterator[Finding]:
    last_by_family: dict[str, Entry[Enrolment]] = {}
    for enrolment in state.ledger.of(Enrolment):
        family = enrolment.record.family
        earlier = last_by_family.get(family, enrolment)
        last_by_family[family] = enrolment
        if not state.ledger.descends(enrolment.hash, earlier.hash) and earlier.record.ids != enrolment.record.ids:
            problem = (
                f"The {earlier} and the {enrolment} were made in separate clones, so only the clock says which of "
                "their hypotheses comes first, and the order sets each one's level."
            )
            yield departure(state, "fork", enrolment, problem, related=[earlier], family=family)
