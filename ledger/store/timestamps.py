"""RFC 3161 timestamps over a record's hash."""

import hashlib
import secrets
import urllib.request
import warnings
from datetime import UTC, datetime
from http.client import HTTPException
from pathlib import Path
from typing import Any

import certifi
from asn1crypto import tsp
from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID
from OpenSSL import crypto

from ledger import limits
from ledger.errors import InputError
from ledger.model.dossier import Attestation

_HASHES: dict[str, Any] = {
    "sha1": hashes.SHA1,
    "sha256": hashes.SHA256,
    "sha384": hashes.SHA384,
    "sha512": hashes.SHA512,
}
_MALFORMED = (
    ValueError,
    TypeError,
    KeyError,
    IndexError,
    AttributeError,
    OverflowError,
    UnsupportedAlgorithm,
    x509.InvalidVersion,
)


def request(url: str, record: bytes) -> bytes:
    """The authority's raw reply, once it is known to fit. Only the record's hash is sent."""
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(
            f"'{url}' is not the address of a timestamp authority. Give one that starts with https:// or http://."
        )
    nonce = secrets.randbits(63)
    imprint = {"hash_algorithm": {"algorithm": "sha256"}, "hashed_message": hashlib.sha256(record).digest()}
    query = tsp.TimeStampReq({"version": "v1", "message_imprint": imprint, "nonce": nonce, "cert_req": True})
    try:
        post = urllib.request.Request(url, query.dump(), {"Content-Type": "application/timestamp-query"})
        with urllib.request.urlopen(post, timeout=30) as response:
            reply: bytes = response.read(limits.WITNESS_BYTES.most + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"{url} gave no timestamp ({error}). Nothing was recorded; check the address.") from error
    limits.WITNESS_BYTES.check(len(reply), "The authority's reply")
    try:
        if _fitted(reply, hashlib.sha256(record).hexdigest())[0]["nonce"].native != nonce:
            raise ValueError("it answers another request")
    except _MALFORMED as error:
        raise InputError(
            f"The reply from {url} is not a timestamp of this ledger: {error}. Nothing was recorded."
        ) from error
    return reply


def load_roots(paths: list[Path] | None) -> list[x509.Certificate]:
    """The checker's roots, in PEM or DER; certifi's if none were named."""
    roots = []
    for path in [Path(certifi.where())] if paths is None else paths:
        data = path.read_bytes()
        try:
            with warnings.catch_warnings(action="ignore"):  # some public roots predate today's rules on serials
                roots += (
                    x509.load_pem_x509_certificates(data)
                    if b"-----BEGIN" in data
                    else [x509.load_der_x509_certificate(data)]
                )
        except ValueError as error:
            raise InputError(f"{path.name} is not a certificate. Give the authority's root, in PEM or DER.") from error
    return list(dict.fromkeys(roots))


def attest(record: str, reply: bytes, over: str, roots: list[x509.Certificate]) -> Attestation:
    try:
        info, signer, enclosed = _fitted(reply, over)
        moment, by = info["gen_time"].native, signer.subject.rfc4514_string()
        time = moment.strftime("%Y-%m-%dT%H:%M:%SZ")
        is_trusted = _is_for_timestamps(signer) and _descends(signer, enclosed, roots, moment)
    except _MALFORMED as error:
        return Attestation(record, "invalid", problem=str(error).partition("\n")[0] or "it is malformed")
    return Attestation(record, "trusted" if is_trusted else "unconfirmed", by, time)


def _is_for_timestamps(signer: x509.Certificate) -> bool:
    """RFC 3161, section 2.3. Without this, anyone with a web server's certificate could vouch for any time."""
    for extension in signer.extensions:
        if isinstance(extension.value, x509.ExtendedKeyUsage):
            return extension.critical and ExtendedKeyUsageOID.TIME_STAMPING in extension.value
    return False


def _descends(
    signer: x509.Certificate, enclosed: list[x509.Certificate], roots: list[x509.Certificate], moment: datetime
) -> bool:
    """Whether OpenSSL finds a chain from the signer to a root, of certificates that were valid at that moment."""
    store = crypto.X509Store()
    store.set_time(moment.astimezone(UTC))
    for root in roots:
        store.add_cert(crypto.X509.from_cryptography(root))
    chain = [crypto.X509.from_cryptography(certificate) for certificate in enclosed]
    try:
        crypto.X509StoreContext(store, crypto.X509.from_cryptography(signer), chain).verify_certificate()
    except crypto.X509StoreContextError:
        return False
    return True


def _fitted(reply: bytes, over: str) -> tuple[Any, x509.Certificate, list[x509.Certificate]]:
    """The token's content, its signer and all its certificates, if it is over this hash and its signature holds.

    This says nothing of trust. It is apart from the chain's check so that a forged token refuses, while
    one from an unknown authority is only unconfirmed.
    """
    response = tsp.TimeStampResp.load(reply, strict=True)
    if (status := response["status"]["status"].native) not in ("granted", "granted_with_mods"):
        raise ValueError(f"the authority's answer was '{status}'")
    signed = response["time_stamp_token"]["content"]
    content = bytes(signed["encap_content_info"]["content"])
    info = tsp.TSTInfo.load(content)
    imprint = info["message_imprint"]
    if (imprint["hash_algorithm"]["algorithm"].native, imprint["hashed_message"].native.hex()) != (
        "sha256",
        over,
    ):
        raise ValueError(f"it is over another hash, {imprint['hashed_message'].native.hex()[:64]}")
    (signer,) = signed["signer_infos"]
    algorithm = signer["digest_algorithm"]["algorithm"].native
    attributes = {each["type"].native: each["values"][0] for each in signer["signed_attrs"]}
    if attributes["message_digest"].native != hashlib.new(algorithm, content).digest():
        raise ValueError("its content was changed after signing")
    encoded = [choice.chosen.dump() for choice in signed["certificates"] if choice.name == "certificate"]
    enclosed = list(map(x509.load_der_x509_certificate, encoded))
    for certificate in enclosed:
        if _signed_by(certificate, signer, _HASHES[algorithm]()):
            return info, certificate, enclosed
    raise ValueError("its signature does not hold")


def _signed_by(certificate: x509.Certificate, signer: Any, digest: hashes.HashAlgorithm) -> bool:
    key: Any = certificate.public_key()
    message = b"\x31" + signer["signed_attrs"].dump()[1:]  # signed as a SET, though stored under a tag
    scheme: list[Any] = [ec.ECDSA(digest)] if isinstance(key, ec.EllipticCurvePublicKey) else []
    if isinstance(key, rsa.RSAPublicKey):
        is_pss = signer["signature_algorithm"].signature_algo == "rsassa_pss"
        scheme = [
            padding.PSS(padding.MGF1(digest), padding.PSS.AUTO) if is_pss else padding.PKCS1v15(),
            digest,
        ]
    try:
        key.verify(signer["signature"].native, message, *scheme)
    except InvalidSignature:
        return False
    return True
