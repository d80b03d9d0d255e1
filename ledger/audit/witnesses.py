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
            message = (
                f"The receipt {receipt} is the hash of no record here. Either it was mistyped, or this is "
                "not the ledger that issued it: one that was rebuilt or cut short. Ask for the original ledger."
            )
            yield Finding(code="receipt-unknown", message=message)


def invalid_attestations(ledger: Ledger, attestations: list[Attestation]) -> Iterator[Finding]:
    for attestation in attestations:
        if attestation.status == "invalid":
            message = (
                f"The {ledger[attestation.record]} does not fit the record before it: {attestation.problem}. "
                "It may have been moved from another ledger. Ask for the ledger that it was made for."
            )
            yield Finding(code="witness-invalid", record=attestation.record, message=message)


def registered_in_time(state: State, attestations: list[Attestation]) -> Iterator[Finding]:
    """Note whether a trusted timestamp shows the plan before the day on which it says that collection starts."""
    first_day = state.plan.collection_starts
    if not first_day:
        return
    registration = state.since(state.plan.stages[0])
    times = []
    for attestation in attestations:
        is_trusted = attestation.status == "trusted"
        if is_trusted and attestation.time and state.ledger.descends(attestation.record, registration.hash):
            times.append(attestation.time)
    earliest = min(times, default=None)
    if earliest and earliest[: len("YYYY-MM-DD")] < first_day:
        message = f"A trusted timestamp ({earliest}) shows the plan before collection started on {first_day}."
    else:
        message = f"No trusted timestamp shows the plan before collection started on {first_day}."
        if earliest:
            message += f" The earliest is from {earliest}."
    yield note(message, registration.hash)


def summaries(ledger: Ledger, receipts: list[str], attestations: list[Attestation]) -> list[Witness]:
    """List each valid receipt, timestamp and signature, with the records that it covers."""
    witnesses = []
    for receipt in receipts:
        if receipt in ledger.position:
            witnesses.append(_witness_over(ledger, receipt, kind="receipt", status="trusted"))
    for attestation in attestations:
        if attestation.status == "invalid":
            continue
        record = ledger[attestation.record].record
        witnessed = record.parents[0]
        if witnessed in ledger.position:
            witness = _witness_over(
                ledger, witnessed, kind=record.kind, status=attestation.status, by=attestation.by, time=attestation.time
            )
            witnesses.append(witness)
    return witnesses


def _witness_over(ledger: Ledger, witnessed: str, **fields: Any) -> Witness:
    covered = []
    not_covered = []
    for entry in ledger.entries:
        if ledger.descends(witnessed, entry.hash):
            covered.append(entry.hash)
        else:
            not_covered.append(entry.hash)
    # It is not validated, since the hashes of a long ledger would take time and are known to be good.
    return Witness.model_construct(record=witnessed, covers=covered, after=not_covered, **fields)
