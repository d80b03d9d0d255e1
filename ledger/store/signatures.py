"""SSH signatures over a record's hash, made and checked by `ssh-keygen -Y`."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ledger.errors import InputError
from ledger.model.dossier import Attestation

NAMESPACE = "study-ledger"
_INSTALL = "Install the OpenSSH client, 8.2 or later."


def _keygen(*arguments: str | Path, message: str = "") -> subprocess.CompletedProcess[str]:
    if not shutil.which("ssh-keygen"):
        raise InputError(f"Signatures need ssh-keygen, which is not on the PATH. {_INSTALL}")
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
    if "option -- Y" in done.stderr:
        raise InputError(f"This ssh-keygen is too old to sign. {_INSTALL}")
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise InputError(
            f"ssh-keygen could not sign with {key.name}: {reason}. Give an SSH private key, "
            "or a public one that is in your agent."
        )
    return done.stdout.encode()


def attest(record: str, signature: bytes, over: str, signers: Path | None) -> Attestation:
    """Check a signature over a hash. `signers` is the checker's allowed_signers file."""
    if not signers and not shutil.which("ssh-keygen"):
        return Attestation(record, "unconfirmed")
    with tempfile.TemporaryDirectory(prefix="ledger-") as scratch:
        file = Path(scratch, "signature")
        file.write_bytes(signature)
        check = _keygen("check-novalidate", "-n", NAMESPACE, "-s", file, message=over)
        if check.returncode:
            if _can_judge(Path(scratch)):
                return Attestation(record, "invalid", problem="the signature does not hold for that record's hash")
            if signers:
                raise InputError(f"This ssh-keygen cannot check signatures. {_INSTALL}")
            return Attestation(record, "unconfirmed")
        if signers and (name := _signer(file, over, signers)):
            return Attestation(record, "trusted", name)
    if fingerprint := re.search(r"SHA256:\S+", check.stdout):
        return Attestation(record, "unconfirmed", f"the key {fingerprint[0]}")
    return Attestation(record, "unconfirmed")


def _signer(signature: Path, over: str, signers: Path) -> str | None:
    for name in _principals(signers, signature):
        check = _keygen("verify", "-n", NAMESPACE, "-f", signers, "-I", name, "-s", signature, message=over)
        if not check.returncode:
            return name
    return None


def _can_judge(scratch: Path) -> bool:
    """Tell whether ssh-keygen accepts a signature that it has just made. Only then does its refusal count."""
    key = scratch / "key"
    signature = scratch / "trial"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], capture_output=True, check=False)
    signature.write_text(_keygen("sign", "-n", NAMESPACE, "-f", key).stdout)
    return not _keygen("check-novalidate", "-n", NAMESPACE, "-s", signature).returncode


def _principals(signers: Path, signature: Path) -> Iterator[str]:
    """Yield every name that the key has. ssh-keygen stops at the first line with it, so it gets a line at a time."""
    if _keygen("find-principals", "-f", signers, "-s", signature).returncode:
        return
    one_line = signature.with_name("signer")
    for line in filter(bytes.strip, signers.read_bytes().splitlines()):
        one_line.write_bytes(line + b"\n")
        yield from _keygen("find-principals", "-f", one_line, "-s", signature).stdout.splitlines()
