"""Each append is one commit of its own paths, and no crash, full disk or rival process loses a record."""

import errno
import hashlib
import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
import yaml
from support import LEDGER, PYTHON, P, environment, message, needs, verified

from ledger import InputError, LedgerError
from ledger.store import appending, files, git


def changed(lab):
    return lab.git("show", "--name-only", "--format=").split()


def test_a_record_is_plain_yaml_that_sha256sum_confirms(lab):
    lab.scripted(authors=["A. N. Author"], notes={"no": "010"}).run()
    for entry in lab.log():
        data = (lab.path / "records" / entry.name).read_bytes()
        assert hashlib.sha256(data).hexdigest() == entry.hash
        assert yaml.safe_load(data) == entry.record.plain()
        assert not any(secret.encode() in data for secret in ("Author", sys.prefix, str(lab.path), "null"))


@pytest.mark.parametrize(
    "word",
    [
        "/home/me/x/y",
        "-o/home/me/y",
        "file:///home/me/y",
        "//server/me/y",
        "~me/y",
        "--home=/home/me",
        r"C:\Users\me\y",
        "'/home/me too/y'",
    ],
)
def test_a_recorded_command_names_no_machine_or_person(lab, word):
    lab.frozen().data(P).run(f"cp data.csv out.csv; true {word}", results="out.csv")
    assert not re.search(r"\bme\b|server", lab.log()[1].record.command)


def test_a_secret_in_a_command_is_never_recorded(lab):
    with pytest.raises(InputError, match="DB_PASSWORD"):
        lab.frozen().run("DB_PASSWORD=hunter2 true", results="out.csv")
    assert len(lab.log()) == 1


def test_the_same_plan_twice_has_two_hashes(lab):
    first = lab.frozen().receipt
    for folder in (".git", "records"):
        shutil.rmtree(lab.path / folder)
    assert lab.frozen().receipt != first


def test_staged_work_stays_staged_and_hooks_and_ignores_are_no_obstacle(lab):
    lab.draft().write(".gitignore", "*.csv\nrecords/\n")
    for hook in ("pre-commit", "commit-msg", "post-commit", "reference-transaction"):
        lab.write(f".git/hooks/{hook}", "#!/bin/sh\ntouch hook-ran\nexit 1\n").chmod(0o755)
    lab.write("draft.txt", "Mine")
    lab.git("add", "draft.txt")
    lab.freeze()
    assert sorted(name.partition("-")[0] for name in changed(lab)) == [
        "plan.yaml",
        "records/.gitattributes",
        "records/0001",
    ]
    lab.record(P)
    assert [name.rpartition(".")[2] for name in changed(lab)] == ["yaml", "csv"]
    assert lab.git("diff", "--cached", "--name-only").split() == ["draft.txt"]
    assert not (lab.path / "hook-ran").exists()
    assert lab.git("log", "-1", "--format=%an") == "study-ledger\n"


def test_commit_signing_is_honoured(lab, tmp_path):
    needs("ssh-keygen")
    lab.frozen()
    for name, value in {
        "commit.gpgsign": "true",
        "gpg.format": "ssh",
        "user.signingkey": str(tmp_path / "key"),
    }.items():
        lab.git("config", name, value)
    before = lab.snapshot()
    with pytest.raises(LedgerError, match="as it was"):
        lab.record(P)
    assert (lab.snapshot(), lab.git("status", "--porcelain")) == (before, "")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    lab.record(P)
    assert "SSH SIGNATURE" in lab.git("cat-file", "commit", "HEAD")


@pytest.mark.parametrize("state", ["detached", "merge", "rebase"])
def test_nothing_is_written_where_it_could_be_lost(twenty, state):
    if state == "detached":
        twenty.git("checkout", "--quiet", "--detach")
    else:
        twenty.write(
            ".git/MERGE_HEAD" if state == "merge" else ".git/rebase-merge/onto", twenty.git("rev-parse", "HEAD")
        )
    before = twenty.snapshot()
    with pytest.raises(InputError, match=state):
        twenty.note("Hello")
    assert twenty.snapshot() == before


def test_the_run_is_committed_before_the_analysis_starts(lab):
    lab.frozen().data(P).run("git log -1 --format=%s > seen.txt && cp data.csv out.csv", results="out.csv")
    assert lab.read("seen.txt").startswith("ledger: run")


def test_the_guards_before_a_run(lab):
    lab.scripted()
    before = lab.snapshot()
    with pytest.raises(InputError, match="cannot start"):
        lab.run("no-such-program analysis.py")
    lab.edit("plan.yaml", "level: 0.05", "level: 0.1")
    for verb in (lab.run, lambda: lab.record(P)):
        with pytest.raises(InputError, match="differs from the frozen plan in families"):
            verb()
    assert lab.snapshot() == before


def test_a_results_file_from_before_is_not_the_runs_output(lab):
    lab.scripted().write("results.csv", lab.read("data.csv"))
    with pytest.raises(InputError, match=r"did not write results\.csv"):
        lab.run("true")
    assert [entry.record.kind for entry in lab.log()] == ["plan", "run", "failure"]


def carries_on(lab, kinds):
    """The ledger is as before or has the whole record, and the next command commits whatever is there."""
    verified(lab.verify())
    found = [entry.record.kind for entry in lab.log()]
    assert found in kinds
    lab.note("Carrying on")
    assert lab.git("status", "--porcelain", "--untracked-files=all", "records") == ""
    verified(lab.clone(f"{lab.path.name}-clone").verify())
    return len(found)


def test_a_draft_that_is_edited_during_the_wait_for_the_lock_is_checked_again(lab, monkeypatch):
    locked = appending.locked

    def after_an_edit(study):
        lab.edit("plan.yaml", "level: 0.05", "level: 5")
        return locked(study)

    monkeypatch.setattr(appending, "locked", after_an_edit)
    with pytest.raises(InputError, match=r"plan\.yaml, line"):
        lab.draft().freeze()
    assert not (lab.path / "records").exists()


def copies(lab):
    for step in itertools.count():
        yield step, type(lab)(shutil.copytree(lab.path, lab.path.with_name(f"copy{step}")))


KILLER = """
import os, signal, sys
from ledger import Study
from ledger.study.verbs import recording
study = Study(sys.argv[1])
steps = [int(sys.argv[2])]
def count(event, arguments):
    writes = event == "open" and "partial" in str(arguments[0]) or event in ("os.rename", "os.remove")
    if writes or event == "subprocess.Popen" and {"add", "commit"} & set(arguments[1]):
        steps[0] -= 1
        if steps[0] < 0:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
study.record("data.csv")
"""


def test_killed_at_every_step(lab):
    seen = set()
    for step, copy in copies(lab.frozen().data(P)):
        code = subprocess.run([sys.executable, "-c", KILLER, copy.path, str(step)], check=False).returncode
        seen.add(carries_on(copy, [["plan"], ["plan", "result"]]))
        if code == 0:
            break
        assert code == -signal.SIGKILL
    assert (seen, step > 6) == ({1, 2}, True)


def test_killed_inside_git_with_its_lock_left_behind(lab):
    lab.frozen().data(P)
    killer = lab.write("../signer", "#!/bin/sh\nkill -KILL 0\n")
    killer.chmod(0o755)
    signing = {"GIT_CONFIG_PARAMETERS": f"'commit.gpgsign=true' 'gpg.program={killer}'"}
    subprocess.run(
        [*LEDGER, "record", "data.csv"], cwd=lab.path, env=environment(**signing), start_new_session=True, check=False
    )
    assert (lab.path / ".git/index.lock").exists()
    carries_on(lab, [["plan", "result"]])


def test_git_dying_alone_with_its_lock_left_behind(lab):
    killer = lab.frozen().write("../signer", "#!/bin/sh\nkill -KILL $PPID\n")
    killer.chmod(0o755)
    lab.git("config", "gpg.program", str(killer))
    lab.git("config", "commit.gpgsign", "true")
    with pytest.raises(LedgerError, match="as it was: git was stopped"):
        lab.record(P)
    lab.git("config", "commit.gpgsign", "false")
    carries_on(lab, [["plan"]])


def test_the_disk_full_at_every_step(lab, monkeypatch):
    def failing(function, left, error):
        def wrapped(*arguments, **keys):
            if isinstance(error, OSError) or {"add", "commit"} & set(arguments):
                left[0] -= 1
                if left[0] < 0:
                    raise error
            return function(*arguments, **keys)

        return wrapped

    for step, copy in copies(lab.frozen()):
        before, left = copy.snapshot(), [step]
        with monkeypatch.context() as patch:
            patch.setattr(files.os, "fsync", failing(os.fsync, left, OSError(errno.ENOSPC, "No space left on device")))
            patch.setattr(git, "own", failing(git.own, left, git.GitError("No space left on device")))
            try:
                copy.record(P)
                break
            except LedgerError as error:
                assert "No space left" in str(error)
        assert copy.snapshot() == before
        carries_on(copy, [["plan"]])
    assert step == 4


def test_ctrl_c_during_a_run(lab):
    lab.frozen()
    waiting = f"{PYTHON} -c \"import time; open('started', 'w'); time.sleep(60)\""
    process = subprocess.Popen(
        [*LEDGER, "run", "--results", "out.csv", "--", waiting],
        cwd=lab.path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (lab.path / "started").exists() and process.poll() is None:
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGINT)
    assert b"ledger/" not in process.communicate()[1]
    assert process.returncode == 130
    assert "was interrupted" in message(lab.verify(), "note")
    carries_on(lab, [["plan", "run", "failure"]])


def test_a_run_that_was_killed_is_listed_as_unfinished(lab):
    subprocess.run(
        [*LEDGER, "run", "--results", "out.csv", "--", "kill -KILL 0"],
        cwd=lab.frozen().path,
        start_new_session=True,
        check=False,
    )
    assert "never finished" in message(lab.verify(), "note")


def test_sixteen_processes_at_once(lab):
    lab.frozen()
    processes = [
        subprocess.Popen([*LEDGER, "note", f"From {n}"], cwd=lab.path, stdout=subprocess.DEVNULL) for n in range(16)
    ]
    assert [process.wait() for process in processes] == [0] * 16
    entries = lab.log()
    assert {entry.record.text for entry in entries[1:]} == {f"From {n}" for n in range(16)}
    assert [entry.number for entry in entries] == list(range(1, 18))
    assert lab.git("rev-list", "--count", "HEAD") == "17\n"
    verified(lab.verify())
