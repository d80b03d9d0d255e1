"""Timestamps from a real authority on loopback, SSH signatures, bundles and replay."""

import hashlib
import shutil
import zipfile

import docx
import pytest
from asn1crypto import tsp, x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding
from support import PYTHON, Lab, P, command, family, message, refused, verified

from ledger import InputError, RefusedError, Study


def statuses(verdict):
    verified(verdict)
    return [(each.kind, each.status) for each in verdict.witnesses]


def out_of_order(reply):
    listed = [each.dump() for each in tsp.TimeStampResp.load(reply)["time_stamp_token"]["content"]["certificates"]]
    return reply.replace(b"".join(listed), b"".join(sorted(listed, reverse=True)))


@pytest.mark.parametrize("authority", ["ec -pkeyopt ec_paramgen_curve:P-256", "rsa:2048"], indirect=True)
def test_a_timestamp_is_trusted_only_by_the_checkers_root(lab, authority):
    authority.alter = out_of_order
    stamp = lab.frozen().stamp(authority.url)
    result = lab.record(P).hash
    verdict = lab.verify(tsa_roots=authority.root)
    assert statuses(verdict) == [("timestamp", "trusted")]
    assert (verdict.witnesses[0].covers, verdict.witnesses[0].after) == ([lab.receipt], [stamp, result])
    assert statuses(lab.verify()) == [("timestamp", "unconfirmed")]  # though the token carries its own root
    assert statuses(lab.verify(tsa_roots=shutil.copy(authority.root, lab.path))) == [("timestamp", "unconfirmed")]
    token = next(lab.path.glob("records/files/*.tsr"))
    assert b"OK" in authority.openssl(f"ts -verify -in {token} -data {lab.record_file('plan')} -CAfile root.pem")


@pytest.mark.parametrize("authority", ["rsa:2048"], indirect=True)
def test_signed_attributes_in_another_order_than_der(lab, authority):
    def reordered(reply):
        signer = tsp.TimeStampResp.load(reply)["time_stamp_token"]["content"]["signer_infos"][0]
        whole, parts = signer["signed_attrs"].dump(), [each.dump() for each in signer["signed_attrs"]]
        changed = whole.replace(b"".join(parts), b"".join(reversed(parts)))
        key = serialization.load_pem_private_key((authority.folder / "tsa.key").read_bytes(), None)
        signature = key.sign(b"\x31" + changed[1:], padding.PKCS1v15(), hashes.SHA256())
        return reply.replace(whole, changed).replace(signer["signature"].native, signature)

    authority.alter = reordered
    lab.frozen().stamp(authority.url)
    assert statuses(lab.verify(tsa_roots=authority.root)) == [("timestamp", "trusted")]


def test_a_certificate_that_is_not_for_timestamps_vouches_for_no_time(lab, authority):
    reissue = "x509 -req -in tsa.csr -CA middle.pem -CAkey middle.key -days 2 -outform DER"
    for_anything = x509.Certificate.load(authority.openssl(reissue))

    def with_it(reply):
        response = tsp.TimeStampResp.load(reply)
        signed = response["time_stamp_token"]["content"]
        others = [each.chosen for each in signed["certificates"] if each.chosen.subject.native["common_name"] != "tsa"]
        signed["certificates"] = [for_anything, *others]
        return response.dump()

    authority.alter = with_it
    lab.frozen().stamp(authority.url)
    assert statuses(lab.verify(tsa_roots=authority.root)) == [("timestamp", "unconfirmed")]


def test_an_authority_that_does_not_send_its_root(lab, authority):
    authority.sends("middle")
    lab.frozen().stamp(authority.url)
    assert statuses(lab.verify(tsa_roots=authority.root)) == [("timestamp", "trusted")]
    assert statuses(lab.verify()) == [("timestamp", "unconfirmed")]


@pytest.mark.parametrize(
    "alter", [lambda reply: b"<html>", lambda reply: reply[:-40], lambda reply: reply[:-1] + bytes([reply[-1] ^ 1])]
)
def test_a_bad_reply_is_not_recorded(twenty, authority, alter):
    before, authority.alter = twenty.snapshot(), alter
    ran = twenty.cli("stamp", "--tsa", authority.url)
    assert (ran.code, "Nothing was recorded" in ran.err, twenty.snapshot()) == (2, True, before)


@pytest.mark.parametrize(
    ("day", "trusted", "said"),
    [("2999-01-01", True, "A trusted"), ("2001-01-01", True, "No trusted"), ("2999-01-01", False, "No trusted")],
)
def test_whether_the_plan_came_before_collection(lab, authority, day, trusted, said):
    lab.frozen(collection_starts=day).stamp(authority.url)
    assert message(lab.verify(tsa_roots=[authority.root] * trusted), "note").startswith(said)


def test_a_timestamp_does_not_vouch_for_families_amended_after_it(lab, authority):
    lab.frozen(collection_starts="2999-01-01").stamp(authority.url)
    lab.draft(family("holm"), collection_starts="2999-01-01").amend("Stricter")
    assert "No trusted" in message(lab.verify(tsa_roots=authority.root), "note")


def test_a_signature_is_trusted_only_by_the_checkers_list(twenty, key):
    twenty.sign(key)
    verdict = twenty.verify(signers=key.with_name("signers"), receipts=twenty.receipt)
    assert statuses(verdict) == [("receipt", "trusted"), ("signature", "trusted")]
    assert [(each.by, len(each.covers)) for each in verdict.witnesses] == [(None, 1), ("author@example.invalid", 2)]
    assert statuses(twenty.verify()) == [("signature", "unconfirmed")]
    assert statuses(twenty.verify(signers=shutil.copy(key.with_name("signers"), twenty.path))) == [
        ("signature", "unconfirmed")
    ]
    next(twenty.path.glob("records/files/*.sig")).unlink()
    assert statuses(twenty.verify()) == [("signature", "absent")]


@pytest.mark.parametrize(("kind", "field"), [("timestamp", "token"), ("signature", "signature")])
def test_a_witness_moved_to_another_head(twenty, authority, key, kind, field):
    twenty.stamp(authority.url) if kind == "timestamp" else twenty.sign(key)
    twenty.forge(kind, **{field: getattr(twenty.log()[-1].record, field)})
    refused(twenty.verify(), "witness-invalid")


def test_a_backdated_token(twenty, authority):
    twenty.stamp(authority.url)
    entry = twenty.log()[-1]
    data = (twenty.path / "records/files" / entry.record.token).read_bytes()
    year = b"\x18\x0f" + entry.record.time[:4].encode()
    forged = data.replace(year, b"\x18\x0f1999")
    assert forged != data
    twenty.record_file("timestamp").unlink()
    shutil.rmtree(twenty.path / ".git")
    twenty.write(f"records/files/{hashlib.sha256(forged).hexdigest()}.tsr", forged)
    twenty.forge("timestamp", token=f"{hashlib.sha256(forged).hexdigest()}.tsr")
    refused(twenty.verify(), "witness-invalid")


def test_a_witness_over_two_heads_covers_both(lab, key):
    other = lab.frozen().clone("other")
    lab.note("Mine")
    other.note("Theirs")
    other.git("pull", "--quiet", "--rebase")
    other.sign(key)
    assert len(other.verify().witnesses[0].after) == 1


def contents(path):
    with zipfile.ZipFile(path) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def test_a_bundle_verifies_in_place_with_no_data_and_no_history(lab):
    lab.scripted().write("data.csv", "id,p,raw\n" + "".join(f"{id_},{p},RAW\n" for id_, p in P.items()))
    lab.run()
    lab.rows("supplement.csv")
    bundle = lab.bundle("../study.zip", reports="supplement.csv")
    names = set(contents(bundle))
    assert {"plan.yaml", "report.html", "report.manuscript-1.csv", "HOW-TO-CHECK.txt"} == {
        name for name in names if "/" not in name
    }
    assert not any(b"RAW" in data for data in contents(bundle).values())
    verdict = Study(bundle).verify(receipts=lab.receipt)
    verified(verdict)
    assert (verdict.head, len(verdict.reports)) == (lab.verify().head, 2)


def test_a_bundle_is_not_packed_from_a_refused_study_nor_passed_once_edited(twenty):
    twenty.report("report.md")
    packed = contents(twenty.bundle("study.zip"))
    twenty.edit("report.md", "0.041", "0.014")
    with pytest.raises(RefusedError, match="value-mismatch"):
        twenty.bundle("again.zip")
    with zipfile.ZipFile(twenty.path / "edited.zip", "w") as bundle:
        for name, data in (packed | {"report.md": twenty.read("report.md")}).items():
            bundle.writestr(f"folder/{name}", data)
    refused(Study(twenty.path / "edited.zip").verify(), "value-mismatch")


def test_a_bundle_is_not_packed_from_a_bundle(twenty):
    with pytest.raises(InputError, match="Unpack it first"):
        Study(twenty.bundle("study.zip")).bundle("again.zip")
    assert not (twenty.path / "again.zip").exists()


AUTHOR = "Zoë Example-Author"


def test_a_blind_bundle_has_no_name_or_key_and_the_same_hashes(lab, key):
    lab.scripted(authors=[AUTHOR]).run()
    lab.sign(key)
    lab.report(["report.html", "report.md"])
    plain, blind = (lab.bundle(name, blind=name == "blind.zip") for name in ("plain.zip", "blind.zip"))
    for secret in (b"Example-Author", b"SSH SIGNATURE"):
        assert [any(secret in data for data in contents(bundle).values()) for bundle in (plain, blind)] == [True, False]
    assert not any(str(lab.path).encode() in data or PYTHON.encode() in data for data in contents(blind).values())
    verdict = Study(blind).verify()
    verified(verdict)
    assert (verdict.plan, verdict.head) == (lab.receipt, lab.verify().head)


def test_a_name_that_cannot_be_left_out_stops_a_blind_bundle(lab):
    lab.recorded(authors=[AUTHOR]).report("paper.docx")
    manuscript = docx.Document(lab.path / "paper.docx")
    manuscript.paragraphs[1].text, manuscript.core_properties.author = "", "Example-Author, Zoe"
    manuscript.save(lab.path / "paper.docx")
    with pytest.raises(InputError, match="document properties"):
        lab.bundle("blind.zip", reports="paper.docx", blind=True)
    lab.note(f"Checked by {AUTHOR}")
    with pytest.raises(InputError, match="cannot be sent blind"):
        lab.bundle("blind.zip", blind=True)
    assert not (lab.path / "blind.zip").exists()


@pytest.mark.parametrize("text", ["Zo&#235; Example-Author", 'Zo\\"{e} Example--Author', "ZOE\nEXAMPLE AUTHOR"])
def test_a_name_is_found_however_it_is_written(lab, text):
    lab.recorded(authors=[AUTHOR]).report("paper.md")
    with pytest.raises(InputError, match="No bundle was written"):
        lab.edit("paper.md", AUTHOR, text)
        lab.bundle("blind.zip", reports="paper.md", blind=True)


def test_several_studies_at_once(tmp_path):
    Lab(tmp_path / "good").recorded().bundle("../good.zip")
    Lab(tmp_path / "qualified").recorded().deviate("A site closed")
    Lab(tmp_path / "bad").recorded(values={"m01": 0.003})
    ran = command(tmp_path, "verify", "good.zip", "qualified", "bad", "nowhere")
    assert (ran.code, [line.split()[0] for line in ran.out.splitlines()]) == (
        1,
        ["VERIFIED", "QUALIFIED", "REFUSED", "ERROR"],
    )
    assert [
        command(tmp_path, "verify", "good", *others).code
        for others in (["good.zip"], ["qualified"], ["qualified", "nowhere"])
    ] == [0, 3, 2]


def test_replay_runs_the_recorded_code_in_a_scratch_folder(lab):
    lab.scripted().run()
    lab.write("analysis.py", "raise SystemExit('not the recorded code')")
    (lab.path / "results.csv").unlink()
    ran = lab.cli("replay")
    assert (ran.code, ran.out.startswith("About to run"), "came back" in ran.out) == (0, True, True)
    assert not (lab.path / "results.csv").exists()
    assert command(lab.path.parent, "replay", lab.bundle("../study.zip"), "--data", lab.path).code == 0
    ran = lab.data(P | {"m01": 0.5}).cli("replay")
    assert (ran.code, "not the file that it hashed" in ran.err) == (2, True)


def test_replay_says_when_the_values_do_not_come_back(lab):
    lab.write("noise.py", "import random\nopen('out.csv', 'w').write(f'id,p\\na,{random.random()}')")
    lab.frozen(
        family("holm", ["a"]), analysis={"command": f"{PYTHON} noise.py", "code": "noise.py", "results": "out.csv"}
    ).run()
    ran = lab.cli("replay")
    assert (ran.code, "p of a was" in ran.out) == (1, True)
