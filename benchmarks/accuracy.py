"""How often `verify` is right on real trial reports. docs/accuracy.md explains the method.

python benchmarks/accuracy.py CLONE

CLONE is a clone of the Evidence Inference corpus, github.com/jayded/evidence-inference.
"""

import csv
import random
import re
import statistics
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path

import measure
import polars as pl

from ledger.model.verdict import Verdict

ANY_P = re.compile(r"(?i)\bp\b")
EXACT_P = re.compile(r"(?i)\bp(?:[- ]values?)?\s*=\s*(0?\.\d+)(?![\d.]*\s*[×xe])")
ABOUT_ONE_TEST = {"test-omitted", "value-mismatch", "decision-mismatch", "correction-missing"}
TREATMENTS = ("passed", "asked", "refused")  # from the mildest


@dataclass(frozen=True)
class Test:
    id: str
    label: str
    p: float


def labelled_tests(annotations: Path) -> dict[str, list[Test]]:
    """By article: each outcome whose labelled evidence holds just one p-value, and that an exact one."""
    with (annotations / "prompts_merged.csv").open(encoding="utf-8") as file:
        outcome_of = {row["PromptID"]: row["Outcome"].strip() for row in csv.DictReader(file)}
    p_values: dict[str, dict[str, set[float]]] = defaultdict(lambda: defaultdict(set))
    with (annotations / "v2_annotations.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            exact = EXACT_P.search(row["Annotations"])
            is_valid = row["Valid Label"] == row["Valid Reasoning"] == "True"
            if exact and is_valid and len(ANY_P.findall(row["Annotations"])) == 1 and row["PromptID"] in outcome_of:
                p_values[row["PMCID"]][outcome_of[row["PromptID"]]].add(float(exact[1]))
    tests = {}
    for article, by_outcome in sorted(p_values.items()):
        sure = [(label, *values) for label, values in by_outcome.items() if len(values) == 1 and min(values) > 0]
        if sure:
            tests[article] = [Test(f"h{number}", label, p) for number, (label, p) in enumerate(sure, 1)]
    return tests


def verdict_on(paper: Path, tests: list[Test], procedure: str = "none") -> Verdict:
    table = pl.DataFrame({"id": [test.id for test in tests], "p": [test.p for test in tests]})
    family = {"procedure": procedure, "hypotheses": [{"id": test.id, "label": test.label} for test in tests]}
    with tempfile.TemporaryDirectory() as scratch:
        study = measure.draft(Path(scratch, "study"), table, family)
        study.freeze()
        study.record("results.csv")
        return study.verify(paper, listings=False)


def treatment_of(test: Test, verdict: Verdict) -> str:
    concerning_it = [finding for finding in verdict.findings if test.id in finding.ids]
    if any(finding.severity == "refuses" and finding.code in ABOUT_ONE_TEST for finding in concerning_it):
        return "refused"
    if any(finding.severity == "asks" for finding in concerning_it):
        return "asked"
    return "passed"


def with_a_fault(paper: Path, tests: list[Test]) -> tuple[str, str]:
    """Plant one fault in the ledger, so that the unchanged paper departs from it. Give the fault and its treatment."""
    rng = random.Random(paper.stem)
    lost_to_correction = [test for test in tests if 0.06 / len(tests) < test.p < 0.045]
    fault = rng.choice(["another p", "a test left out", *(["no correction"] if lost_to_correction else [])])
    if fault == "no correction":
        return fault, treatment_of(lost_to_correction[0], verdict_on(paper, tests, "bonferroni"))
    if fault == "a test left out":
        absent = Test("absent", "Time spent on household repairs", 0.3841)
        return fault, treatment_of(absent, verdict_on(paper, [*tests, absent]))
    honest = rng.choice(tests)
    changed = replace(honest, p=0.2863 if honest.p < 0.05 else 0.0063)
    others = [test for test in tests if test is not honest]
    return fault, treatment_of(changed, verdict_on(paper, [changed, *others]))


def trial(paper: Path, tests: list[Test]) -> tuple[list[str], int, tuple[str, str]]:
    """Give each honest test's treatment, the count of questions to the honest paper, and a planted fault's fate."""
    verdict = verdict_on(paper, tests)
    questions = sum(finding.severity == "asks" for finding in verdict.findings)
    return [treatment_of(test, verdict) for test in tests], questions, with_a_fault(paper, tests)


def row(name: str, treatments: list[str]) -> None:
    counts = Counter(treatments)
    cells = [f"{counts[kind]} ({counts[kind] / len(treatments):.0%})" for kind in TREATMENTS]
    print(f"| {name} | {len(treatments):,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    annotations = Path(sys.argv[1]).resolve() / "annotations"
    by_paper = {annotations / f"xml_files/PMC{id_}.nxml": tests for id_, tests in labelled_tests(annotations).items()}
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        honest, questions, faults = zip(*pool.map(trial, by_paper, by_paper.values()), strict=True)
    print("| | Count | Passed | Asked about | Refused |\n|---|--:|--:|--:|--:|")
    row("Honest tests", [treatment for of_a_paper in honest for treatment in of_a_paper])
    row("Honest papers, by their worst test", [max(paper, key=TREATMENTS.index) for paper in honest])
    for fault in sorted({fault for fault, _ in faults}):
        row(f"Planted: {fault}", [treatment for planted, treatment in faults if planted == fault])
    print(f"\nQuestions to an honest paper: median {statistics.median(questions):g}, at most {max(questions)}.")
