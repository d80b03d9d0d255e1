"""Clones, checkouts and programs as people really have them."""

import hashlib
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import LEDGER, Lab, P, environment, message, needs, qualified, refused, verified

from ledger import InputError, LedgerError, Study
from ledger.store import history


def remove_the_result(lab):
    lab.record_file("result").unlink()
    lab.commit()


def in_place_of(program, script, tmp_path, monkeypatch):
    path = tmp_path / "programs" / program
    path.parent.mkdir()
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{path.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_clone_without_blobs(twenty, is_removed):
    twenty.git("config", "uploadpack.allowFilter", "true")
    if is_removed:
        remove_the_result(twenty)
    verdict = twenty.clone("partial", "--filter=blob:none").verify()
    assert verdict.codes == ({"record-missing"} if is_removed else set())


def test_a_clone_without_trees(twenty):
    twenty.git("config", "uploadpack.allowFilter", "true")
    remove_the_result(twenty)
    qualified(twenty.clone("partial", "--filter=tree:0").verify(), "history-unread")


def test_a_damaged_repository(twenty):
    commit = twenty.git("rev-parse", "HEAD~").strip()
    (twenty.path / ".git/objects" / commit[:2] / commit[2:]).unlink()
    qualified(twenty.verify(), "history-unread")


def test_a_git_that_knows_only_short_hashes(twenty, tmp_path, monkeypatch):
    remove_the_result(twenty)
    script = f'grep -qis objectformat "$GIT_DIR/config" && exit 128\nexec {shutil.which("git")} "$@"'
    in_place_of("git", script, tmp_path, monkeypatch)
    refused(twenty.verify(), "record-missing")


def test_with_no_git_the_first_line_says_what_was_not_checked(twenty):
    ran = subprocess.run([*LEDGER, "verify"], cwd=twenty.path, env=environment(PATH=""), capture_output=True, text=True)
    assert ran.returncode == 0
    assert "git is not installed" in " ".join(ran.stdout.partition("\n\n")[0].split())
    ran = subprocess.run([*LEDGER, "note", "x"], cwd=twenty.path, env=environment(PATH=""), capture_output=True)
    assert (ran.returncode, b"Install git" in ran.stderr) == (2, True)


def test_checking_does_not_import_gitpython(twenty):
    program = "import sys, ledger; ledger.Study('.').verify(); sys.exit('git' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=twenty.path).returncode == 0


def test_only_so_many_commits_before_the_plan_are_read(lab, monkeypatch):
    monkeypatch.setattr(history, "BEFORE_THE_PLAN", 2)
    lab.draft().data(P).commit()
    (lab.path / "data.csv").unlink()
    lab.commit()
    lab.git("commit", "--allow-empty", "--message", "Other work")
    lab.scripted().run()
    verdict = lab.verify()
    verified(verdict)
    assert "Git history more than 2 commits before the plan." in verdict.not_checked
    monkeypatch.setattr(history, "BEFORE_THE_PLAN", 3)
    refused(lab.verify(), "plan-after-data")


def test_commits_with_a_wrong_clock_hide_nothing(lab, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z")
    remove_the_result(lab.recorded())
    refused(lab.verify(), "record-missing")


def test_a_sparse_checkout_is_no_fault_of_the_study(twenty):
    sparse = twenty.clone("sparse", "--sparse")
    for command in (sparse.verify, sparse.status, sparse.freeze, lambda: sparse.note("A remark")):
        with pytest.raises(InputError, match="git sparse-checkout disable"):
            command()
    sparse.git("sparse-checkout", "add", "records")
    sparse.note("A remark")
    verified(sparse.verify())


def pointer(path):
    data = path.read_bytes()
    oid = hashlib.sha256(data).hexdigest()
    path.write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(data)}\n")


def test_a_draft_that_is_only_a_pointer_is_not_checked(twenty):
    pointer(twenty.path / "plan.yaml")
    verdict = twenty.verify()
    verified(verdict)
    assert any("Git LFS" in line for line in verdict.not_checked)


@pytest.mark.parametrize("pattern", ["records/files/*.csv", "report.csv"])
def test_any_other_pointer_must_be_fetched(twenty, pattern):
    twenty.report("report.csv")
    pointer(next(twenty.path.glob(pattern)))
    with pytest.raises(LedgerError, match="git lfs pull"):
        twenty.verify()


@pytest.mark.parametrize(
    ("obstacle", "remedy"),
    [("touch .git/index.lock", "rm .git/index.lock"), ("git checkout --quiet --detach", "git checkout --quiet main")],
)
def test_a_finished_analysis_keeps_its_result_while_git_is_busy(lab, obstacle, remedy):
    lab.scripted(analysis={"command": f"cp data.csv results.csv; {obstacle}"})
    assert "not yet committed" in lab.run().remarks[-1]
    verified(lab.verify())
    subprocess.run(remedy, shell=True, cwd=lab.path, check=True)
    lab.note("A remark")
    assert lab.git("status", "--porcelain", "records") == ""
    assert [entry.record.kind for entry in lab.clone("copy").log()] == ["plan", "run", "result", "note"]


def test_a_folder_that_git_distrusts_gets_gits_own_advice(twenty, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    said = twenty.cli("note", "A remark").err
    assert "safe.directory" in said
    assert "git init" not in said


def test_the_variables_of_another_repositorys_hook(twenty, tmp_path, monkeypatch):
    other = Lab(tmp_path / "other").frozen()
    before = other.snapshot()
    with monkeypatch.context() as hook:
        hook.setenv("GIT_DIR", str(other.path / ".git"))
        hook.setenv("GIT_INDEX_FILE", str(other.path / ".git/index"))
        twenty.note("A remark")
    assert other.snapshot() == before
    assert "ledger: note" in twenty.git("log", "-1")


def test_a_zip_with_another_folder_called_records(twenty, tmp_path):
    with zipfile.ZipFile(bundle := twenty.bundle("../study.zip"), "a") as file:
        file.writestr("data/records/visit.yaml", "weight: 70")
    verified(Study(bundle).verify())


def test_an_ssh_keygen_that_is_too_old_accuses_nobody(twenty, key, tmp_path, monkeypatch):
    twenty.sign(key)
    in_place_of("ssh-keygen", 'echo "unknown option -- Y" >&2; exit 1', tmp_path, monkeypatch)
    verdict = twenty.verify()
    verified(verdict)
    assert verdict.witnesses[0].status == "unconfirmed"
    with pytest.raises(InputError, match=r"8\.2 or later"):
        twenty.verify(signers=tmp_path / "signers")


def test_a_key_on_two_lines_of_the_signers(twenty, key, tmp_path):
    needs("ssh-keygen")
    twenty.sign(key)
    public = key.with_suffix(".pub").read_text()
    (tmp_path / "signers").write_text(f'code@example.invalid namespaces="git" {public}pi@example.invalid {public}')
    assert twenty.verify(signers=twenty.path / "../signers").witnesses[0].by == "pi@example.invalid"


def test_a_removed_record_is_named(twenty):
    name = twenty.record_file("result").name
    remove_the_result(twenty)
    assert name in message(twenty.verify(), "record-missing")
