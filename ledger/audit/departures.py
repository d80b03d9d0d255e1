"""Departures from the plan. Each refuses until it is mended or explained, and then qualifies."""

import difflib
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from ledger.decide import changes
from ledger.decide.outcome import Outcome
from ledger.decide.standing import Standing, code_of
from ledger.decide.standing import changes as plan_changes
from ledger.model import commands
from ledger.model.chain import Entry
from ledger.model.evidence import History
from ledger.model.records import Amendment, Deviation, Enrolment, Registration, Run
from ledger.model.verdict import MOST_IDS, Code, Finding, explained_by
from ledger.prose import count, some

_DIFF_LINES = 40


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
    reasons = dict.fromkeys(text for each in (entry, *also) for text in standing.explanations.get(each.hash, []))
    if reasons:
        advice = "The authors explain: " + " ".join(f'"{reason}"' for reason in reasons)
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
        reasons=list(reasons),
        **where,
    )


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


def changed_analyses(standing: Standing) -> Iterator[Finding]:
    for entry in finished_runs(standing):
        run, frozen = entry.record, standing.plan_of(entry)
        analysis, differences = frozen.content.analysis, []
        if analysis.command and not commands.same(analysis.command, run.command):
            differences.append(f"the command was `{run.command}`, not `{analysis.command}`")
        if analysis.seed != run.seed:
            differences.append(f"the seed was {run.seed}, not {analysis.seed}")
        old, new = code_of(standing.ledger, frozen.code), code_of(standing.ledger, run.code)
        edited = [path for path in old if old[path] != new.get(path)]
        differences += [f"{path} {'had changed' if path in new else 'was absent'}" for path in edited]
        if differences:
            problem = f"The {entry} was not the frozen analysis: {some(differences, separator='; ')}."
            detail = "\n".join(_diff(path, old[path], new[path]) for path in edited[:5] if path in new)
            yield departure(standing, "analysis-changed", entry, problem, detail=detail)
    from_runs = {entry.record.table.file for entry in standing.results if entry.record.run}
    for result in standing.results:
        command = standing.plan_of(result).content.analysis.command
        if command and not result.record.run and result.record.table.file not in from_runs:
            problem = f"The {result} was recorded from a file, where the plan says that `{command}` produces it."
            yield departure(standing, "analysis-changed", result, problem)


def _diff(path: str, old: bytes, new: bytes) -> str:
    before, after = (text[: 2**17].decode(errors="replace").splitlines() for text in (old, new))
    lines = list(difflib.unified_diff(before, after, f"{path} (frozen)", f"{path} (run)", n=1, lineterm=""))
    return "\n".join([*(line[:200] for line in lines[:_DIFF_LINES]), *["..."] * (len(lines) > _DIFF_LINES)])


def changed_data(standing: Standing) -> Iterator[Finding]:
    """New data are expected at a new look, and for a newly enrolled hypothesis."""
    ledger = standing.ledger
    enrolments = [ledger.position[entry.hash] for entry in ledger.of(Enrolment)]
    last: dict[tuple[int | None, int], Entry[Run]] = {}
    for entry in finished_runs(standing):
        stage = entry.record.look, int(np.searchsorted(enrolments, ledger.position[entry.hash]))
        earlier, last[stage] = last.get(stage, entry), entry
        old, new = earlier.record.data, entry.record.data
        if changed := [
            f"{path} ({old[path].sha256[:8]}, then {new[path].sha256[:8]})"
            for path in new
            if old.get(path, new[path]) != new[path]
        ]:
            problem = f"The data changed between the {earlier} and the {entry}: {some(changed)}."
            yield departure(standing, "data-changed", entry, problem)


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


def deviations(standing: Standing, departed: list[Finding]) -> Iterator[Finding]:
    """Those that explain no departure, and late amendments of substance."""

    def disclosed(entry: Entry[Deviation | Amendment], problem: str) -> Finding:
        reason = entry.record.reason
        message = f'{problem} The authors explain: "{reason}"'
        return Finding(
            code="deviation",
            severity="qualifies",
            record=entry.hash,
            message=message,
            problem=problem,
            reasons=[reason],
        )

    used = explained_by(departed)
    for entry in standing.ledger.of(Deviation):
        if not entry.record.about or entry.record.reason not in used:
            yield disclosed(entry, f"The study deviated from its plan (record {entry.number}).")
    for each in standing.amendments:
        if each.qualifies:
            yield disclosed(
                each.entry,
                f"The {each.entry} changed {' and '.join(each.intended)} after the analysis had begun.",
            )


def data_seen(standing: Standing) -> Iterator[Finding]:
    def seen(entry: Entry[Any], problem: str) -> Finding:
        message = (
            f"{problem} Read the results as exploratory unless the authors can show that the data did not shape "
            "the plan."
        )
        return Finding(code="data-seen", severity="qualifies", record=entry.hash, message=message, problem=problem)

    ledger = standing.ledger
    plans = ledger.of(Registration)
    if analysed := [entry for entry in plans if entry.record.content.prior_data == "analysed"]:
        yield seen(analysed[0], "The data had been analysed before the plan was frozen (prior_data: analysed).")
    for each in standing.amendments:
        if each.changes_promise and not each.void and each.entry.record.data_present:
            yield seen(
                each.entry,
                f"The {each.entry} changed {' and '.join(each.changes)} while the data files existed.",
            )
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
