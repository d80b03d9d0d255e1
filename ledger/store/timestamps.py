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
from msgspec import Struct
from OpenSSL import crypto

from ledger import limits
from ledger.errors import InputError
from ledger.model.dossier import Attestation
from ledger.model.hashes import sha256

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


class _Token(Struct, frozen=True):
    """A timestamp whose signature holds. That says nothing of whether its signer is to be trusted."""

    info: Any
    """Its TSTInfo (RFC 3161, section 2.4.2)."""
    signer: x509.Certificate
    enclosed: list[x509.Certificate]


def request(url: str, record: bytes) -> bytes:
    """Give the authority's raw reply, once it is known to fit. Only the record's hash is sent."""
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(
            f"'{url}' is not the address of a timestamp authority. Give one that starts with https:// or http://."
        )
    nonce = secrets.randbits(63)
    record_hash = sha256(record)
    imprint = {"hash_algorithm": {"algorithm": "sha256"}, "hashed_message": bytes.fromhex(record_hash)}
    query = tsp.TimeStampReq({"version": "v1", "message_imprint": imprint, "nonce": nonce, "cert_req": True})
    try:
        post = urllib.request.Request(url, query.dump(), {"Content-Type": "application/timestamp-query"})
        with urllib.request.urlopen(post, timeout=30) as response:
            reply: bytes = response.read(limits.WITNESS_BYTES.most + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"{url} gave no timestamp ({error}). Nothing was recorded; check the address.") from error
    limits.WITNESS_BYTES.check(len(reply), "The authority's reply")
    try:
        token = _token(reply, record_hash)
        if token.info["nonce"].native != nonce:
            raise ValueError("it answers another request")
    except _MALFORMED as error:
        raise InputError(
            f"The reply from {url} is not a timestamp of this ledger: {error}. Nothing was recorded."
        ) from error
    return reply


def load_roots(paths: list[Path] | None) -> list[x509.Certificate]:
    """Load the checker's roots, in PEM or DER; or certifi's, if none were named."""
    if paths is None:
        paths = [Path(certifi.where())]
    roots = []
    for path in paths:
        data = path.read_bytes()
        try:
            with warnings.catch_warnings(action="ignore"):  # some public roots predate today's rules on serials
                if b"-----BEGIN" in data:
                    roots += x509.load_pem_x509_certificates(data)
                else:
                    roots.append(x509.load_der_x509_certificate(data))
        except ValueError as error:
            raise InputError(f"{path.name} is not a certificate. Give the authority's root, in PEM or DER.") from error
    return list(dict.fromkeys(roots))


def attest(record: str, reply: bytes, over: str, roots: list[x509.Certificate]) -> Attestation:
    """A forged token is invalid, and refuses. One from an unknown authority is only unconfirmed."""
    try:
        token = _token(reply, over)
        moment = token.info["gen_time"].native
        by = token.signer.subject.rfc4514_string()
        time = moment.strftime("%Y-%m-%dT%H:%M:%SZ")
        is_trusted = _is_for_timestamps(token.signer) and _descends(token, roots, moment)
    except _MALFORMED as error:
        return Attestation(record, "invalid", problem=str(error).partition("\n")[0] or "it is malformed")
    return Attestation(record, "trusted" if is_trusted else "unconfirmed", by, time)


def _is_for_timestamps(signer: x509.Certificate) -> bool:
    """RFC 3161, section 2.3. Without this, anyone with a web server's certificate could vouch for any time."""
    for extension in signer.extensions:
        if isinstance(extension.value, x509.ExtendedKeyUsage):
            return extension.critical and ExtendedKeyUsageOID.TIME_STAMPING in extension.value
    return False


def _descends(token: _Token, roots: list[x509.Certificate], moment: datetime) -> bool:
    """Tell whether OpenSSL finds a chain from the signer to a root, of certificates that were valid at that moment."""
    store = crypto.X509Store()
    store.set_time(moment.astimezone(UTC))
    for root in roots:
        store.add_cert(crypto.X509.from_cryptography(root))
    chain = [crypto.X509.from_cryptography(certificate) for certificate in token.enclosed]
    try:
        crypto.X509StoreContext(store, crypto.X509.from_cryptography(token.signer), chain).verify_certificate()
    except crypto.X509StoreContextError:
        return False
    return True


def _token(reply: bytes, over: str) -> _Token:
    """Raise ValueError unless the reply is a token over this hash, and its signature holds."""
    response = tsp.TimeStampResp.load(reply, strict=True)
    status = response["status"]["status"].native
    if status not in ("granted", "granted_with_mods"):
        raise ValueError(f"the authority's answer was '{status}'")
    signed = response["time_stamp_token"]["content"]
    content = bytes(signed["encap_content_info"]["content"])
    info = tsp.TSTInfo.load(content)

    imprint = info["message_imprint"]
    stamped_hash = imprint["hashed_message"].native.hex()
    if imprint["hash_algorithm"]["algorithm"].native != "sha256" or stamped_hash != over:
        raise ValueError(f"it is over another hash, {stamped_hash[:64]}")

    (signer_info,) = signed["signer_infos"]
    algorithm = signer_info["digest_algorithm"]["algorithm"].native
    attributes = {attribute["type"].native: attribute["values"][0] for attribute in signer_info["signed_attrs"]}
    if attributes["message_digest"].native != hashlib.new(algorithm, content).digest():
        raise ValueError("its content was changed after signing")

    encoded = [choice.chosen.dump() for choice in signed["certificates"] if choice.name == "certificate"]
    enclosed = list(map(x509.load_der_x509_certificate, encoded))
    for certificate in enclosed:
        if _is_signed_by(certificate, signer_info, _HASHES[algorithm]()):
            return _Token(info, certificate, enclosed)
    raise ValueError("its signature does not hold")


def _is_signed_by(certificate: x509.Certificate, signer_info: Any, digest: hashes.HashAlgorithm) -> bool:
    key: Any = certificate.public_key()
    signature = signer_info["signature"].native
    message = b"\x31" + signer_info["signed_attrs"].dump()[1:]  # signed as a SET, though stored under a tag
    try:
        if isinstance(key, ec.EllipticCurvePublicKey):
            key.verify(signature, message, ec.ECDSA(digest))
        elif not isinstance(key, rsa.RSAPublicKey):
            key.verify(signature, message)  # Ed25519 and Ed448
        elif signer_info["signature_algorithm"].signature_algo == "rsassa_pss":
            key.verify(signature, message, padding.PSS(padding.MGF1(digest), padding.PSS.AUTO), digest)
        else:
            key.verify(signature, message, padding.PKCS1v15(), digest)
    except InvalidSignature:
        return False
    return True
