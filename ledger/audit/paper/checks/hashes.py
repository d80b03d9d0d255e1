"""Is the report of this study at all?"""

from collections.abc import Iterator

from ledger.decide.state import State
from ledger.model.claims import Claims
from ledger.model.manuscript import Location
from ledger.model.records import Registration
from ledger.model.verdict import Finding, note


def check_report_is_of_this_ledger(claims: Claims, state: State) -> Iterator[Finding]:
    """The plan and the last record that a report names must both be in this ledger."""
    registered_plans = [entry.hash for entry in state.ledger.of(Registration)]
    files_of_other_plans = set()
    for digest, location in _stated_hashes(claims, "plan"):
        if not any(plan.startswith(digest) for plan in registered_plans):
            files_of_other_plans.add(location.file)
            yield _plan_mismatch(digest, location, state)

    for head, location in _stated_hashes(claims, "head"):
        if location.file in files_of_other_plans:
            continue
        if head in state.ledger.position:
            yield from _note_later_results(head, location, state)
        else:
            yield _missing_head(head, location)


def _stated_hashes(claims: Claims, wanted_kind: str) -> list[tuple[str, Location]]:
    """Return each hash once for each file, with the last place where that file gives it."""
    last_places = {}
    for kind, digest, location in claims.hashes:
        if kind == wanted_kind:
            last_places[digest, location.file] = (digest, location)
    return list(last_places.values())


def _plan_mismatch(digest: str, location: Location, state: State) -> Finding:
    message = (
        f"{location.file} names the plan {digest}, but this ledger's is {state.in_force.hash}. "
        "Ask for the report of this study, or for the ledger of that one."
    )
    return Finding(code="plan-mismatch", locations=[location], message=message)


def _missing_head(head: str, location: Location) -> Finding:
    message = (
        f"{location.file} was written from a ledger whose last record was {head}, and that record is not here. "
        "Ask for the whole ledger."
    )
    return Finding(code="record-missing", record=head, locations=[location], message=message)


def _note_later_results(head: str, location: Location, state: State) -> Iterator[Finding]:
    later = [entry for entry in state.results if not state.ledger.descends(head, entry.hash)]
    if later:
        advice = "If it is out of date, run `ledger report` again."
        yield note(f"{location.file} was written before the {later[-1]}. {advice}")
