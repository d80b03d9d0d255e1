"""SSH signatures over a record's hash, made and checked by `ssh-keygen -Y`."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from ledger.errors import InputError
from ledger.model.evidence import Attestation

NAMESPACE = "study-ledger"


def _keygen(*arguments: str | Path, message: str = "") -> subprocess.CompletedProcess[str]:
    if not shutil.which("ssh-keygen"):
        raise InputError(
            "Signatures need ssh-keygen, which is not on the PATH. Install the OpenSSH client, 8.2 or later."
        )
    return subprocess.run(
        ["ssh-keygen", "-Y", *arguments],
        input=message,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def sign(key: Path, over: str) -> bytes:
    done = _keygen("sign", "-n", NAMESPACE, "-f", key, message=over)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise InputError(
            f"ssh-keygen could not sign with {key.name}: {reason}. Give an SSH private key, "
            "or a public one that is in your agent."
        )
    return done.stdout.encode()


def attest(record: str, signature: bytes, over: str, signers: Path | None) -> Attestation:
    """`signers` is the checker's allowed_signers file."""
    if not signers and not shutil.which("ssh-keygen"):
        return Attestation(record, "unconfirmed")
    with tempfile.TemporaryDirectory(prefix="ledger-") as scratch:
        (file := Path(scratch, "signature")).write_bytes(signature)
        fit = _keygen("check-novalidate", "-n", NAMESPACE, "-s", file, message=over)
        if fit.returncode:
            return Attestation(record, "invalid", problem="the signature does not hold for that record's hash")
        if signers:
            for name in _keygen("find-principals", "-f", signers, "-s", file).stdout.splitlines():
                if not _keygen(
                    "verify", "-n", NAMESPACE, "-f", signers, "-I", name, "-s", file, message=over
                ).returncode:
                    return Attestation(record, "trusted", name)
    fingerprint = re.search(r"SHA256:\S+", fit.stdout)
    return Attestation(record, "unconfirmed", f"the key {fingerprint[0]}" if fingerprint else None)
