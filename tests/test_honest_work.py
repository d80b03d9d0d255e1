"""Honest work is never refused."""

import shutil

import pytest
from support import IDS, PYTHON, Lab, P, family, git, message, qualified, refused, verified

from ledger import InputError


def test_a_registration_alone(lab):
    verdict = lab.frozen().verify()
    verified(verdict)
    assert "only the registration" in verdict.not_checked[0]
    lab.report(["report.html", "report.csv"])
    verified(lab.verify())


def test_an_amendment_in_time(lab):
    amended = lab.frozen().draft(family("holm", IDS[:5])).amend("Fifteen metrics were not instrumented")
    lab.record(dict(list(P.items())[:5]))
    lab.report()
    verdict = lab.verify(receipts=lab.receipt)
    verified(verdict)
    assert (verdict.plan, verdict.families[0].rejected) == (amended, 2)
    assert "not instrumented" in message(verdict, "note")


def test_results_in_parts(lab):
    lab.frozen().record(dict(list(P.items())[:8]))
    refused(lab.verify(), "result-missing")
    lab.record({id_: None if id_ < "m05" else p for id_, p in P.items()})
    lab.report()
    verified(lab.verify())


def test_the_same_values_again(twenty):
    twenty.record({id_: p * (1 + 1e-11) for id_, p in reversed(P.items())})
    assert twenty.verify().findings == []


def test_a_failed_run(lab):
    lab.scripted().write("data.csv", "")
    with pytest.raises(InputError, match="failed run"):
        lab.run()
    with pytest.raises(InputError, match="exit code 3"):
        lab.run(f"{PYTHON} -c 'raise SystemExit(3)'")
    lab.data(P).run()
    lab.report()
    verdict = lab.verify()
    verified(verdict)
    assert "failed (exit code 3)" in message(verdict, "note")


def test_a_clone_with_autocrlf(lab):
    lab.write("ids.txt", "\n".join(IDS))
    lab.scripted(family(hypotheses={"file": "ids.txt"})).commit()
    windows = lab.clone("windows", "--config", "core.autocrlf=true")
    assert b"\r\n" in (windows.path / "analysis.py").read_bytes()
    windows.run()
    windows.report(["report.md", "report.csv"])
    windows.commit()
    verified(windows.clone("editor", "--config", "core.autocrlf=true").verify())


def test_a_copy_without_git(twenty):
    twenty.report()
    shutil.rmtree(twenty.path / ".git")
    (twenty.path / "plan.yaml").unlink()
    verdict = twenty.verify()
    verified(verdict)
    assert any(line.startswith("Git history") for line in verdict.not_checked)


def test_a_shallow_clone(twenty):
    verdict = twenty.clone("shallow", "--depth=1").verify()
    verified(verdict)
    assert any("shallow" in line for line in verdict.not_checked)


def test_a_worktree_has_its_history_checked(twenty, tmp_path):
    twenty.git("worktree", "add", "--quiet", "-b", "side", tmp_path / "side")
    side = Lab(tmp_path / "side")
    side.note("From a worktree")
    verified(side.verify())
    side.record_file("note").unlink()
    refused(side.verify(), "record-missing")


def test_studies_in_subfolders_moved_and_replaced(tmp_path):
    git(tmp_path, "init", "--quiet")
    first = Lab(tmp_path / "studies/[current]").recorded()
    Lab(tmp_path / "studies/other").recorded(family("holm"))
    first.path.rename(tmp_path / "archive")
    git(tmp_path, "add", "--all")
    git(tmp_path, "commit", "--quiet", "--message", "Move")
    Lab(tmp_path / "archive").note("Moved")
    Lab(tmp_path / "studies/[current]").recorded(family("by"))
    for folder in ("archive", "studies/other", "studies/[current]"):
        verdict = Lab(tmp_path / folder).verify()
        verified(verdict)
        assert not any("history" in line for line in verdict.not_checked)


def test_a_squashed_history(lab):
    lab.scripted().run()
    lab.git("checkout", "--quiet", "--orphan", "squashed")
    lab.commit()
    verified(lab.verify())


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_two_coauthors(lab, how):
    other = lab.frozen().clone("other")
    mine = lab.record(dict(list(P.items())[:10])).hash
    theirs = other.record(dict(list(P.items())[10:])).hash
    other.git("pull", "--quiet", how, "--no-edit")
    verified(other.verify())
    other.note("Both halves are in")
    assert set(other.log()[-1].record.parents) == {mine, theirs}
    other.report()
    verified(other.verify(receipts=[mine, theirs]))
    with pytest.raises(InputError, match="Give its hash"):
        other.deviate("Which?", about=2)


def test_an_amendment_that_a_coauthors_result_does_not_follow(lab):
    other = lab.frozen().clone("other")
    original = lab.read("plan.yaml")
    lab.record(P)
    late = other.draft(family(level=0.1)).amend("Looser")
    other.git("pull", "--quiet", "--no-rebase", "--no-edit")
    refused(other.verify(), "amendment-late", "plan-edited")
    other.write("plan.yaml", original)
    other.deviate("We had not pulled", about=late)
    verdict = other.verify()
    qualified(verdict, "amendment-late")
    assert (verdict.plan, verdict.families[0].level) == (lab.receipt, 0.05)


def test_a_new_title_beside_a_coauthors_new_families(lab):
    other = lab.frozen().clone("other")
    lab.draft(family("holm")).amend("Stricter")
    lab.record(P)
    other.draft(title="A better title").amend("Clearer")
    other.git("pull", "--quiet", "--no-rebase", "--no-edit")
    refused(other.verify(), "fork", "plan-edited")
    other.amend("Both changes")
    verified(other.verify())


def test_two_amendments_in_two_clones_are_mended_by_a_third(lab):
    other = lab.frozen().clone("other")
    lab.draft(title="One title").amend("Clearer")
    other.draft(title="Another").amend("Shorter")
    other.git("pull", "--quiet", "--no-rebase", "--no-edit", "-Xours")
    refused(other.verify(), "fork")
    other.amend("Agreed")
    verified(other.verify())


@pytest.mark.parametrize(
    "show", [lambda x: f"{x:.3f}", lambda x: str(round(x, 3)), lambda x: f"{x:.2g}", lambda x: f"{x:.1e}"]
)
def test_a_rounded_report(lab, show):
    values = {id_: p**2.7 * 1.0371 for id_, p in P.items()}
    rows = lab.recorded(values=values).rows()
    rounded = [row | {name: show(float(row[name])) for name in ("p", "adjusted")} for row in reversed(rows)]
    verified(lab.verify(lab.table("paper.csv", rounded)))


def test_a_draft_that_is_reworded_and_means_the_same(twenty):
    twenty.write(
        "plan.yaml",
        "# Tidied\ntitle: 'Checkout'\nprior_data: none\nstopping: {text: Two weeks, rule: described}\nfamilies:\n"
        "- "
        f"{{procedure: BH, id: metrics, criterion: fdr, level: 5e-2, "
        f"dependence: independent, hypotheses: [{', '.join(IDS)}]}}\n",
    )
    verified(twenty.verify())


def test_a_late_amendment_of_title_authors_or_columns_costs_nothing(twenty):
    twenty.draft(title="A better title", authors=["A. N. Author"], columns={"p": "prob"}).amend("For the journal")
    verified(twenty.verify())


def test_stray_files_among_the_records(twenty):
    twenty.write("records/.DS_Store", b"\0")
    shutil.copy(twenty.record_file("result"), twenty.path / "records/0002-result (copy).yaml")
    verified(twenty.verify())


def test_a_long_family_and_its_companion_csv(lab):
    lab.write("ids.txt", "\n".join(f"g{number}" for number in range(12_000)))
    lab.frozen(family(hypotheses={"file": "ids.txt"}))
    lab.record({f"g{number}": ((number + 1) / 12_001) ** 3 for number in reversed(range(12_000))})
    assert [path.name for path in lab.report("report.md")] == ["report.md", "report.all.csv"]
    assert {path.suffix for path in lab.path.glob("records/files/*")} == {".parquet"}
    assert "As description only" in lab.read("report.md")
    (lab.path / "ids.txt").unlink()
    verified(lab.verify("report.md"))
    (lab.path / "report.all.csv").unlink()
    refused(lab.verify(), "test-omitted")
