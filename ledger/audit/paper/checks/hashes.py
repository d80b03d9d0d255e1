"""Is the report of this study at all?"""

from collections.abc import Iterator

from ledger.decide.state import State
from ledger.model.claims import Claims
from ledger.model.records import Registration
from ledger.model.verdict import Finding, note


def of_other_ledgers(claims: Claims, state: State) -> Iterator[Finding]:
    ledger = state.ledger
    plans = [entry.hash for entry in ledger.of(Registration)]
    stated = {(kind, digest, location.file): location for kind, digest, location in claims.hashes}
    of_other_plans = set()
    for (kind, digest, file), location in stated.items():
        if kind == "plan" and not any(plan.startswith(digest) for plan in plans):
            of_other_plans.add(file)
            message = (
                f"{file} names the plan {digest}, but this ledger's is {state.in_force.hash}. "
                "Ask for the report of this study, or for the ledger of that one."
            )
            yield Finding(code="plan-mismatch", locations=[location], message=message)
    for (kind, head, file), location in stated.items():
        if kind != "head" or file in of_other_plans:
            continue
        if head not in ledger.position:
            message = (
                f"{file} was written from a ledger whose last record was {head}, and that record is not here. "
                "Ask for the whole ledger."
            )
            yield Finding(code="record-missing", record=head, locations=[location], message=message)
        elif later := [entry for entry in state.results if not ledger.descends(head, entry.hash)]:
            yield note(f"{file} was written before the {later[-1]}. If it is out of date, run `ledger report` again.")
