"""Timing whole processes and calls, and making the studies that they work on."""

import os
import platform
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import yaml

from ledger import Study

LEDGER = [shutil.which("ledger", path=Path(sys.executable).parent) or "ledger"]
# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_METER = """\
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    mib: float = 0.0


def process(command: Sequence[str | Path], folder: Path, expect: int = 0) -> Cost:
    done = subprocess.run([sys.executable, "-S", "-c", _METER, *command], cwd=folder, capture_output=True, text=True)
    seconds, peak, code = done.stdout.split()
    if int(code) != expect:
        raise RuntimeError(f"{command} ended with exit code {code}: {done.stderr}")
    return Cost(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10))


def call(function: Callable[[], object]) -> Cost:
    start = time.perf_counter()
    function()
    return Cost(time.perf_counter() - start)


def side_by_side(*contenders: Callable[[], Cost], rounds: int = 5) -> list[Cost]:
    """Medians, with the contenders taking turns so that a busy moment hurts them alike."""
    costs = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        Cost(statistics.median(each.seconds for each in column), max(each.mib for each in column))
        for column in zip(*costs, strict=True)
    ]


def p_values(m: int, seed: int = 0) -> np.ndarray:
    """One test in a hundred has an effect."""
    rng = np.random.default_rng(seed)
    return np.where(rng.random(m) < 0.01, rng.beta(0.1, 30, m), rng.random(m))


def results(m: int, seed: int = 0) -> pl.DataFrame:
    """With ids like a GWAS's: chromosome, position and alleles."""
    rng = np.random.default_rng(seed)
    parts = {
        "chromosome": np.arange(m) * 22 // m + 1,
        "position": np.cumsum(rng.integers(1, 500, m)) % 250_000_000,
        "alleles": pl.Series(["A_G", "C_T", "G_A", "T_C"]).gather(rng.integers(0, 4, m)),
    }
    return pl.DataFrame(parts).select(id=pl.concat_str(pl.all(), separator="_"), p=p_values(m, seed))


def draft(folder: Path, table: pl.DataFrame, family: dict[str, Any] | None = None, **keys: Any) -> Study:
    """A study whose one family has the table's ids, with the table beside it as results.csv."""
    folder.mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    table.select("id").write_csv(folder / "ids.txt", include_header=False)
    table.write_csv(folder / "results.csv")
    usual = {
        "id": "all",
        "level": 0.05,
        "procedure": "bh",
        "dependence": "independent",
        "hypotheses": {"file": "ids.txt"},
    }
    plan = {
        "title": "Benchmark",
        "stopping": {"rule": "described", "text": "Once"},
        "families": [usual | (family or {})],
    }
    (folder / "plan.yaml").write_text(yaml.safe_dump(plan | keys))
    return Study(folder)


def machine() -> str:
    return f"{os.cpu_count()} cores, {platform.machine()}, {platform.system()}, Python {platform.python_version()}"
