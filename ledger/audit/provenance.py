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

_MOST_NAMED = 20


def finished_runs(state: State) -> list[Entry[Run]]:
    """Those that gave a result. The others cost nothing."""
    finished = {entry.record.run for entry in state.results}
    return [entry for entry in state.ledger.of(Run) if entry.hash in finished]


def summaries(state: State) -> list[RunSummary]:
    return [
        RunSummary(
            record=entry.hash,
            number=entry.number,
            clean=bool(entry.record.clean),
            commit=entry.record.commit,
            versions=entry.record.versions,
        )
        for entry in finished_runs(state)
    ]


def changed_sources(state: State) -> Iterator[Finding]:
    """Each list of changes is given once, with the first run that had it."""
    named = set()
    for entry in finished_runs(state):
        changed = _changed_since_the_freeze(state, entry)
        if changed and (key := (*changed, entry.record.clean)) not in named:
            named.add(key)
            effect = "The run was clean, so none took part." if entry.record.clean else "Any may have taken part."
            yield note(
                f"At the {entry}, source outside the frozen code had changed since the freeze: "
                f"{some(changed, most=_MOST_NAMED)}. {effect}",
                entry.hash,
            )


def _changed_since_the_freeze(state: State, run: Entry[Run]) -> list[str]:
    root, now = state.root.record, run.record.other_sources
    if root.other_sources is None or now is None:
        return []
    frozen = root.code | state.plan_of(run).code
    then = root.other_sources | {
        posixpath.normpath(path): file_kinds.fingerprint(state.ledger.files[file], path)
        for path, file in frozen.items()
    }
    changed = [path if path in then else f"{path} (new)" for path in now if now[path] != then.get(path)]
    present = {*now, *map(posixpath.normpath, run.record.code)}
    return changed + [f"{path} (removed)" for path in root.other_sources if path not in present]


def unchecked(outcome: Outcome) -> Iterator[str]:
    """The runs that were not clean, unless a clean one gave the same values."""
    state = outcome.state
    runs = {entry.hash: entry for entry in finished_runs(state)}
    made_by = {index: runs[entry.record.run] for index, entry in enumerate(state.results) if entry.record.run in runs}
    clean = [index for index, run in made_by.items() if run.record.clean]
    in_place = [
        str(run.number)
        for index, run in made_by.items()
        if not run.record.clean and not any(outcome.values.agree(other, index) for other in clean)
    ]
    if in_place:
        subject = f"run {in_place[0]} was" if len(in_place) == 1 else f"runs {some(in_place)} were"
        yield (
            f"That no stale or edited intermediate file reached the results: {subject} not clean. "
            "`ledger replay` checks that, given the data."
        )
