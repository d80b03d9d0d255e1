"""Checking a ledger's timestamps and signatures against the certificates and keys that the checker trusts."""

import os
import re
from pathlib import Path

from msgspec import Struct

from ledger import limits
from ledger.errors import InputError
from ledger.model.chain import Ledger
from ledger.model.dossier import Attestation
from ledger.model.records import Signature, Timestamp
from ledger.study import loading

_PUBLIC_KEY = re.compile(rb"\s(ssh|ecdsa|sk)-")  # ann@example.org ssh-ed25519 AAAA…


class Trust(Struct, frozen=True):
    """The checker's files that may be trusted. One that came with the study may not."""

    tsa_roots: list[Path] | None
    """It is None if the checker gave none, and empty if none of those given may be trusted."""
    signers: Path | None
    set_aside: list[str]
    """Each line says which file was not trusted, and why."""


def trust_in(tsa_roots: list[Path], signers: Path | None, root: Path) -> Trust:
    checkers_files = [*tsa_roots, signers] if signers else tsa_roots
    for path in checkers_files:
        content = loading.read_file(path, path.name)
        if path == signers and content.strip() and not _PUBLIC_KEY.search(content):
            raise InputError(f"{path.name} is not an allowed_signers file. Give a name and a public key on each line.")
    from_study = [path for path in checkers_files if _lies_inside(path, root)]
    set_aside = [
        f"{path.name} was not trusted, because it lies inside the study. Get it from its issuer, and keep it elsewhere."
        for path in from_study
    ]
    trusted_roots = None
    if tsa_roots:
        trusted_roots = [path for path in tsa_roots if path not in from_study]
    trusted_signers = None if signers in from_study else signers
    return Trust(trusted_roots, trusted_signers, set_aside)


def _lies_inside(path: Path, root: Path) -> bool:
    """A path lies inside the study if it does as it is typed, or where its links lead."""
    return Path(os.path.normpath(path)).is_relative_to(root) or path.resolve().is_relative_to(root)


def check(ledger: Ledger, trust: Trust) -> list[Attestation]:
    witnesses = [entry for entry in ledger.entries if entry.record.kind in ("timestamp", "signature")]
    if not witnesses and not trust.tsa_roots:
        return []
    from ledger.store import signatures, timestamps

    # Roots that were given are loaded even with no timestamp to check, so that a wrong file is noticed.
    needs_roots = trust.tsa_roots or ledger.of(Timestamp)
    roots = timestamps.load_roots(trust.tsa_roots) if needs_roots else []
    attestations = []
    for entry in witnesses:
        record = entry.record
        assert isinstance(record, Timestamp | Signature)
        file = record.token if isinstance(record, Timestamp) else record.signature
        data = ledger.files.get(file)
        limits.WITNESS_BYTES.check(len(data or b""), entry.name)
        if len(record.parents) != 1:
            attestation = Attestation(entry.hash, "invalid", problem="it does not follow exactly one record")
        elif data is None:
            attestation = Attestation(entry.hash, "absent")
        elif isinstance(record, Timestamp):
            attestation = timestamps.attest(entry.hash, data, record.parents[0], roots)
        else:
            attestation = signatures.attest(entry.hash, data, record.parents[0], trust.signers)
        attestations.append(attestation)
    return attestations
