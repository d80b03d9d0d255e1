"""A ledger that has been edited, cut short or rebuilt."""

import hashlib
import shutil

import pytest
from support import IDS, Lab, P, family, message, refused, verified

from ledger import InputError, LedgerError, RefusedError, yaml_text


def test_the_frozen_record_edited(twenty):
    twenty.edit(twenty.record_file("plan"), "level: 0.05", "level: 0.1")
    verdict = twenty.verify()
    refused(verdict, "record-altered")
    assert "0001-plan" in message(verdict, "record-altered")
    assert verdict.plan == twenty.receipt


def test_the_frozen_record_edited_and_renamed(twenty):
    shutil.rmtree(twenty.path / ".git")
    data = twenty.record_file("plan").read_bytes().replace(b"level: 0.05", b"level: 0.1")
    twenty.record_file("plan").unlink()
    twenty.write(f"records/0001-plan-{hashlib.sha256(data).hexdigest()[:8]}.yaml", data)
    refused(twenty.verify(), "record-missing")


def test_the_draft_edited(twenty):
    twenty.edit("plan.yaml", "level: 0.05", "level: 0.10")
    assert "frozen as 0.05 and now reads 0.1" in message(twenty.verify(), "plan-edited")
    with pytest.raises(RefusedError, match="plan-edited"):
        twenty.report()
    assert not (twenty.path / "report.html").exists()


@pytest.mark.parametrize("committed", [True, False])
def test_the_last_result_deleted(twenty, committed):
    twenty.record_file("result").unlink()
    if committed:
        twenty.commit()
    assert "0002-result" in message(twenty.verify(), "record-missing")


def test_a_result_deleted_and_another_recorded_in_its_place(twenty):
    twenty.git("revert", "--no-edit", "HEAD")
    twenty.record(P | {"m01": 0.0001})
    refused(twenty.verify(), "record-missing")


def test_a_result_dropped_by_a_merge(lab):
    lab.frozen().git("switch", "--quiet", "--create", "side")
    lab.record(P)
    lab.git("switch", "--quiet", "main")
    lab.note("Nothing yet")
    lab.git("merge", "--quiet", "--strategy=ours", "--no-edit", "side")
    refused(lab.verify(), "record-missing")


def test_a_result_moved_out_of_the_ledger(twenty):
    (twenty.path / "attic/records").mkdir(parents=True)
    twenty.git("mv", twenty.record_file("result"), "attic/records")
    twenty.commit()
    refused(twenty.verify(), "record-missing")


def test_the_last_record_removed_from_a_copy_is_shown_by_its_receipt_or_its_report(twenty):
    head = twenty.note("The last word")
    twenty.report("paper.md")
    shutil.rmtree(twenty.path / ".git")
    twenty.record_file("note").unlink()
    refused(twenty.verify(receipts=head), "receipt-unknown")
    refused(twenty.verify("paper.md"), "record-missing")


def test_the_ledger_rebuilt(twenty):
    receipt = twenty.receipt
    verified(twenty.verify(receipts=receipt.upper()))
    for folder in (".git", "records"):
        shutil.rmtree(twenty.path / folder)
    twenty.recorded()
    refused(twenty.verify(receipts=receipt), "receipt-unknown")


def test_a_part_of_a_hash_is_no_receipt(twenty):
    with pytest.raises(InputError, match="64 hex digits"):
        twenty.verify(receipts=twenty.receipt[:8])


def test_freeze_does_not_start_afresh(twenty):
    with pytest.raises(InputError, match="already frozen"):
        twenty.freeze()
    shutil.rmtree(twenty.path / "records")
    twenty.commit()
    with pytest.raises(InputError, match="earlier ledger"):
        twenty.freeze()
    refused(twenty.verify(), "record-missing")


def test_a_ledger_swapped_for_another(twenty, tmp_path):
    other = Lab(tmp_path / "other").recorded(family(level=0.1))
    shutil.rmtree(twenty.path / "records")
    shutil.copytree(other.path, twenty.path, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
    twenty.commit()
    refused(twenty.verify(), "record-missing")


def test_two_roots(twenty, tmp_path):
    shutil.copy(Lab(tmp_path / "other").frozen().record_file("plan"), twenty.path / "records")
    refused(twenty.verify(), "plan-invalid")


@pytest.mark.parametrize(
    "change",
    [{"dependence": "arbitrary"}, {"level": 1.5}, {"hypotheses": [{"id": "a"}, {"id": "a"}]}, {"after": "metrics"}],
)
def test_a_forged_plan_that_would_not_freeze(lab, change):
    record = lab.frozen().log()[0].record.plain()
    record["content"]["families"][0] |= change
    data = yaml_text.dump(record)
    for folder in (".git", "records"):
        shutil.rmtree(lab.path / folder)
    lab.write(f"records/0001-plan-{hashlib.sha256(data).hexdigest()[:8]}.yaml", data)
    refused(lab.verify(), "plan-invalid")


def test_a_record_that_names_another_plan(twenty):
    twenty.forge("note", text="Hello", plan="0" * 64)
    refused(twenty.verify(), "plan-mismatch")


def test_a_record_that_names_a_superseded_plan(lab):
    first = lab.frozen().receipt
    lab.draft(family(level=0.01)).amend("Stricter")
    lab.forge("note", text="Hello", plan=first)
    refused(lab.verify(), "plan-mismatch")


@pytest.mark.parametrize(
    "table",
    ["id,p\nm01,-0.5\n", "id,p\nm01,NaN\n", "id,p_text\nm01,foo\n", "id,q\nm01,0.5\n", "id,p\n,0.5\n", "id,p\n", "\0"],
)
def test_a_forged_table(lab, table):
    name = hashlib.sha256(table.encode()).hexdigest() + ".csv"
    lab.frozen().write(f"records/files/{name}", table)
    lab.forge("result", table={"file": name, "rows": 1})
    refused(lab.verify(), "record-altered")


def test_what_a_forged_table_shows_is_what_decides(lab):
    table = "id,p,p_text\na,0.001,0.900\n"
    name = hashlib.sha256(table.encode()).hexdigest() + ".csv"
    lab.frozen(family("holm", ["a"])).write(f"records/files/{name}", table)
    lab.forge("result", table={"file": name, "rows": 1})
    assert lab.decisions() == {"a": "not rejected"}


@pytest.mark.parametrize("future", ["format", "kind", "procedure"])
def test_a_later_releases_record_asks_for_an_upgrade(twenty, future):
    content = twenty.log()[0].record.content.plain()
    content["families"][0]["procedure"] = "bh-2040"
    kind, fields = {
        "format": ("note", {"format": 3, "text": "Hello"}),
        "kind": ("hologram", {}),
        "procedure": ("amendment", {"content": content, "reason": "Newer"}),
    }[future]
    twenty.forge(kind, **fields)
    ran = twenty.cli("verify")
    assert (ran.code, "upgrade" in ran.err) == (2, True)


@pytest.fixture
def every_kind_of_file(lab):
    lab.write("ids.txt", "\n".join(f"g{number}" for number in range(10_001)))
    lab.scripted(
        family(), family(id="genes", hypotheses={"file": "ids.txt"}, missing="No reads"), authors=["A. N. Author"]
    )
    lab.run()
    lab.note("Done")
    verified(lab.verify())
    return [path for path in sorted(lab.path.glob("records/**/*.*")) if path.name != ".gitattributes"]


def test_changing_any_byte_is_refused(lab, every_kind_of_file):
    shutil.rmtree(lab.path / ".git")
    assert {path.suffix for path in every_kind_of_file} == {".yaml", ".csv", ".parquet", ".txt"}
    for path in every_kind_of_file:
        data = path.read_bytes()
        for index in [*range(0, len(data), len(data) // 12), len(data) - 1]:
            path.write_bytes(data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :])
            assert "record-altered" in lab.verify().codes, (path.name, index)
        for whole in (b"", data + b"\n", data.replace(b"\n", b"\r\n")):
            path.write_bytes(whole)
            assert "record-altered" in lab.verify().codes
        path.write_bytes(data)


def test_removing_any_file_is_refused_unless_it_is_detachable(lab, every_kind_of_file):
    authors = lab.log()[0].record.authors
    for path in every_kind_of_file:
        data = path.read_bytes()
        path.unlink()
        verdict = lab.verify()
        if path.name == authors:
            verified(verdict)
            assert any("authors' names" in line for line in verdict.not_checked)
        else:
            refused(verdict, "record-missing")
        path.write_bytes(data)


def test_nothing_is_appended_to_a_damaged_ledger(twenty):
    twenty.edit(twenty.record_file("result"), "rows: 20", f"rows: {len(IDS) - 1}")
    before = twenty.snapshot()
    with pytest.raises(LedgerError, match="damaged"):
        twenty.note("Carry on")
    assert twenty.snapshot() == before
