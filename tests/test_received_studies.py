"""Verifying someone else's study runs nothing of theirs, writes nothing, follows no link, and stays within limits."""

import gzip
import os
import shutil
import stat
import zipfile

import pytest
from support import Lab, family, qualified, refused, verified

from ledger import InputError, Study, limits


def everything(folder):
    return {
        path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in [folder, *folder.rglob("*")]
    }


def test_nothing_of_theirs_is_run_and_nothing_is_written(lab, tmp_path):
    trap = lab.write("../trap", f"#!/bin/sh\ntouch {tmp_path}/sprung\n")
    trap.chmod(0o755)
    lab.recorded(analysis={"command": str(trap)}).deviate("Recorded by hand", about=2)
    lab.report()
    lab.write(".gitattributes", "* filter=x diff=x\n")
    for key in (
        "core.fsmonitor",
        "core.pager",
        "filter.x.clean",
        "diff.x.textconv",
        "diff.external",
        "gpg.program",
        "core.alternateRefsCommand",
    ):
        lab.git("config", key, str(trap))
    lab.git("config", "log.showSignature", "true")
    for hook in ("post-index-change", "reference-transaction"):
        lab.write(f".git/hooks/{hook}", trap.read_bytes()).chmod(0o755)
    before = everything(lab.path)
    verdict = lab.verify()
    assert (verdict.verdict, any("history" in line for line in verdict.not_checked)) == ("qualified", False)
    assert (everything(lab.path) == before, (tmp_path / "sprung").exists()) == (True, False)
    lab.git("status")
    assert (tmp_path / "sprung").exists()  # the trap was real


def test_replace_refs_and_grafts_do_not_hide_history(twenty):
    first = twenty.git("rev-parse", "HEAD~").strip()
    twenty.git("revert", "--no-edit", "HEAD")
    twenty.git("replace", "--graft", "HEAD", first)
    twenty.write(".git/info/grafts", f"{twenty.git('rev-parse', 'HEAD').strip()} {first}\n")
    refused(twenty.verify(), "record-missing")


@pytest.mark.parametrize("pattern", ["records/0002-*", "records/files/*", "records/files"])
def test_a_link_out_of_the_records_is_not_followed(twenty, tmp_path, pattern):
    path = next(twenty.path.glob(pattern))
    path.symlink_to(shutil.move(path, tmp_path / "outside"))
    assert "record-altered" in twenty.verify().codes


@pytest.mark.parametrize("name", ["records", "report.csv", "plan.yaml"])
def test_nothing_outside_is_read_or_quoted(twenty, tmp_path, name):
    (tmp_path / "secret").write_text("id,p\nSECRET: 0.5\n")
    shutil.rmtree(twenty.path / name) if name == "records" else (twenty.path / name).unlink(missing_ok=True)
    (twenty.path / name).symlink_to(tmp_path / "secret")
    ran = twenty.cli("verify")
    assert (ran.code in (1, 2), "link out of the study" in ran.out + ran.err, "SECRET" in ran.out + ran.err) == (
        True,
        True,
        False,
    )


def test_a_pipe_is_not_waited_for(twenty):
    os.mkfifo(twenty.path / "records/0003-note-00000000.yaml")
    refused(twenty.verify(), "record-altered")


def test_a_record_cannot_name_a_path(twenty):
    twenty.forge("result", table={"file": "../../../outside.csv", "rows": 1})
    refused(twenty.verify(), "record-altered")


@pytest.mark.parametrize("how", ["gitfile", "link", "alternates", "objects"])
def test_a_repository_elsewhere_is_not_followed(twenty, tmp_path, how):
    git = twenty.path / ".git"
    if how == "alternates":
        twenty.write(".git/objects/info/alternates", str(tmp_path))
    else:
        path = git / "objects" if how == "objects" else git
        outside = shutil.move(path, tmp_path / "outside")
        path.write_text(f"gitdir: {outside}") if how == "gitfile" else path.symlink_to(outside)
    qualified(twenty.verify(), "history-unread")


def test_a_zip_is_never_unpacked_and_its_links_are_not_followed(twenty, tmp_path):
    bundle = twenty.bundle("../study.zip")
    with zipfile.ZipFile(bundle, "a") as file:
        file.writestr("../escaped.txt", "x")
    verified(Study(bundle).verify())
    with zipfile.ZipFile(bundle, "a") as file:
        link = zipfile.ZipInfo("records/0003-note-00000000.yaml")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        file.writestr(link, "../../outside")
    refused(Study(bundle).verify(), "record-altered")
    with zipfile.ZipFile(bundle, "a") as file, pytest.warns(UserWarning):
        file.writestr("report.html", "Another")
    with pytest.raises(InputError, match="two files of one name"):
        Study(bundle).verify()
    assert not list(tmp_path.parent.rglob("escaped.txt"))


def test_a_repository_with_long_hashes(tmp_path):
    lab = Lab(tmp_path / "study")
    lab.git("init", "--quiet", "--object-format=sha256")
    verified(lab.recorded().verify())
    lab.record_file("result").unlink()
    refused(lab.verify(), "record-missing")


def test_the_limits_are_above_real_use():
    assert limits.HYPOTHESES.most >= 50_000_000
    assert limits.RECORDS.most >= 100_000


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(20)
)


@pytest.mark.parametrize(
    ("text", "said"),
    [(BOMB, "aliases expanded"), ("[" * 100, "nesting"), ("#" * (limits.YAML_BYTES.most + 1), "bytes in a plan")],
    ids=["aliases", "depth", "size"],
)
def test_a_plan_past_a_limit(lab, text, said):
    lab.write("plan.yaml", text)
    ran = lab.cli("check")
    assert (ran.code, "past the limit" in ran.err, said in ran.err) == (2, True, True)


@pytest.mark.parametrize(
    "registered",
    [
        family(hypotheses={"grid": {axis: list(range(10)) for axis in "abcdefghi"}}),
        family("fallback", {"grid": {axis: list(range(10)) for axis in "abcd"}}),
    ],
)
def test_a_family_past_a_limit(lab, registered):
    assert "past the limit on hypotheses" in lab.draft(registered).cli("freeze").err


def test_too_many_records(twenty, monkeypatch):
    monkeypatch.setattr(limits, "RECORDS", limits.Limit("records", 2))
    assert (twenty.cli("verify").code, twenty.cli("note", "One more").code) == (0, 2)
    twenty.forge("note", text="One more")
    assert twenty.cli("verify").code == 2


def test_a_map_or_a_registry_s_record_is_held_to_the_limit_of_documents(twenty, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", limits.Limit("bytes in a document", 10))
    large = str(twenty.write("large.json", "{}" + " " * 10))
    assert "limit on bytes in a document" in twenty.cli("verify", "--map", large).err
    assert "limit on bytes in a document" in twenty.cli("init", "other", "--from", large).err


def test_small_files_that_unpack_to_huge_ones(twenty):
    twenty.write("bomb.csv.gz", gzip.compress(bytes(2**24)) * 30)
    with (
        zipfile.ZipFile(twenty.path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as file,
        file.open("word/x", "w") as member,
    ):
        for _ in range(8):
            member.write(bytes(2**24))
    shutil.copy(twenty.path / "bomb.zip", twenty.path / "bomb.docx")
    for arguments in (["--report", "bomb.csv.gz"], ["--report", "bomb.docx"], ["bomb.zip"]):
        assert "past the limit on unpacked bytes" in twenty.cli("verify", *arguments).err


def test_a_workbook_that_is_one_huge_merged_cell(twenty):
    (report,) = twenty.report("honest.xlsx")
    merge = b'</sheetData><mergeCells><mergeCell ref="A1:XFD1048576"/></mergeCells>'
    with zipfile.ZipFile(report) as honest, zipfile.ZipFile(twenty.path / "huge.xlsx", "w") as huge:
        for name in honest.namelist():
            huge.writestr(name, honest.read(name).replace(b"</sheetData>", merge))
    assert "past the limit on cells" in twenty.cli("verify", "--report", "huge.xlsx").err
