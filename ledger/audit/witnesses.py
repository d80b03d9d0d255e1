"""What receipts, timestamps and signatures show. Trust in them comes from the checker, never the study."""

from collections.abc import Iterator
from typing import Any

from ledger.decide.state import State
from ledger.model.chain import Ledger
from ledger.model.dossier import Attestation
from ledger.model.verdict import Finding, Witness, note


def unknown_receipts(ledger: Ledger, receipts: list[str]) -> Iterator[Finding]:
    for receipt in receipts:
        if receipt not in ledger.position:
            yield Finding(
                code="receipt-unknown",
                message=f"The receipt {receipt} is the hash of no record here. Either it was mistyped, or this is "
                "not the ledger that issued it: one that was rebuilt or cut short. Ask for the original ledger.",
            )


def invalid(ledger: Ledger, attestations: list[Attestation]) -> Iterator[Finding]:
    for each in attestations:
        if each.status == "invalid":
            yield Finding(
                code="witness-invalid",
                record=each.record,
                message=f"The {ledger[each.record]} does not fit the record before it: {each.problem}. It may have "
                "been moved from another ledger. Ask for the ledger that it was made for.",
            )


def summary(ledger: Ledger, receipts: list[str], attestations: list[Attestation]) -> list[Witness]:
    def witness(over: str, **fields: Any) -> Witness:
        covered = [ledger.descends(over, entry.hash) for entry in ledger.entries]
        covers, after = (
            [h for h, has in zip(ledger.position, covered, strict=True) if has == side] for side in (True, False)
        )
        return Witness.model_construct(record=over, covers=covers, after=after, **fields)

    found = [witness(each, kind="receipt", status="trusted") for each in receipts if each in ledger.position]
    for each in attestations:
        record = ledger[each.record].record
        if each.status != "invalid" and record.parents[0] in ledger.position:
            found.append(witness(record.parents[0], kind=record.kind, status=each.status, by=each.by, time=each.time))
    return found


def registered_in_time(state: State, attestations: list[Attestation]) -> Iterator[Finding]:
    if not (day := state.plan.collection_starts):
        return
    ledger, promised = state.ledger, state.since(state.plan.stages[0])
    times = [
        each.time
        for each in attestations
        if each.status == "trusted" and each.time and ledger.descends(each.record, promised.hash)
    ]
    if times and min(times)[:10] < day:
        message = f"A trusted timestamp ({min(times)}) shows the plan before collection started on {day}."
    else:
        earliest = f" The earliest is from {min(times)}." if times else ""
        message = f"No trusted timestamp shows the plan before collection started on {day}.{earliest}"
    yield note(message, promised.hash)
