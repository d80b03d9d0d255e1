"""What else could have reached a result: source outside the frozen code, and files left by earlier work."""

import posixpath
from collections.abc import Iterator

from ledger.analysis import file_kinds
from ledger.decide.outcome import Outcome
from ledger.decide.state import State
from ledger.grammar import some
from ledger.model.chain import Entry
from ledger.model.records import Run
from ledger.model.verdict import Finding, RunSummary, note

_MOST_FILES_NAMED = 20


def finished_runs(state: State) -> list[Entry[Run]]:
    """List the runs that gave a result. The others cost nothing."""
    with_a_result = {result.record.run for result in state.results}
    return [run for run in state.ledger.of(Run) if run.hash in with_a_result]


def run_summaries(state: State) -> list[RunSummary]:
    return [
        RunSummary(
            record=run.hash,
            number=run.number,
            clean=bool(run.record.clean),
            commit=run.record.commit,
            versions=run.record.versions,
        )
        for run in finished_runs(state)
    ]


def changed_sources(state: State) -> Iterator[Finding]:
    """Each list of changes is given once, with the first run that had it."""
    reported = set()
    for run in finished_runs(state):
        changed = _changed_since_the_freeze(state, run)
        situation = (*changed, run.record.clean)
        if not changed or situation in reported:
            continue
        reported.add(situation)
        effect = "The run was clean, so none took part." if run.record.clean else "Any may have taken part."
        message = (
            f"At the {run}, source outside the frozen code had changed since the freeze: "
            f"{some(changed, most=_MOST_FILES_NAMED)}. {effect}"
        )
        yield note(message, run.hash)


def _changed_since_the_freeze(state: State, run: Entry[Run]) -> list[str]:
    root = state.root.record
    at_run = run.record.other_sources
    if root.other_sources is None or at_run is None:  # format 1 has no such fingerprints
        return []
    at_freeze = dict(root.other_sources)
    frozen_code = root.code | state.plan_of(run).code
    for path, file in frozen_code.items():
        at_freeze[posixpath.normpath(path)] = file_kinds.fingerprint(state.ledger.files[file], path)

    changed = []
    for path, fingerprint in at_run.items():
        if path not in at_freeze:
            changed.append(f"{path} (new)")
        elif fingerprint != at_freeze[path]:
            changed.append(path)
    present = {*at_run, *map(posixpath.normpath, run.record.code)}
    removed = [f"{path} (removed)" for path in root.other_sources if path not in present]
    return changed + removed


def runs_not_clean(outcome: Outcome) -> Iterator[str]:
    """Admit to the runs that were not clean, unless a clean one gave the same values."""
    run_by_result = _run_by_result(outcome.state)
    clean_results = [result for result, run in run_by_result.items() if run.record.clean]
    run_numbers = []
    for result, run in run_by_result.items():
        if not run.record.clean and not any(outcome.values.agree(clean, result) for clean in clean_results):
            run_numbers.append(run.number)
    if run_numbers:
        subject = f"run {run_numbers[0]} was" if len(run_numbers) == 1 else f"runs {some(run_numbers)} were"
        yield (
            f"That no stale or edited intermediate file reached the results: {subject} not clean. "
            "`ledger replay` checks that, given the data."
        )


def _run_by_result(state: State) -> dict[int, Entry[Run]]:
    """Map the index of each result that came from a run to that run."""
    runs = {run.hash: run for run in state.ledger.of(Run)}
    return {index: runs[result.record.run] for index, result in enumerate(state.results) if result.record.run in runs}
