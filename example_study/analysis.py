"""Compares the two arms on every metric with a two-sided z test, and writes results.csv."""

import csv
import math
from pathlib import Path
from statistics import NormalDist, fmean

Z95 = NormalDist().inv_cdf(0.975)


def mean_and_variance(values: list[float]) -> tuple[float, float]:
    mean = fmean(values)
    return mean, math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1)


def compare(old: list[float], new: list[float]) -> dict[str, float]:
    (old_mean, old_variance), (new_mean, new_variance) = mean_and_variance(old), mean_and_variance(new)
    deviation = math.sqrt((old_variance + new_variance) / 2)
    estimate = (new_mean - old_mean) / deviation
    error = math.sqrt(old_variance / len(old) + new_variance / len(new)) / deviation
    return {
        "difference": estimate,
        "se": error,
        "lower": estimate - Z95 * error,
        "upper": estimate + Z95 * error,
        "n": len(old) + len(new),
        "p": math.erfc(abs(estimate / error) / math.sqrt(2)),
    }


def main() -> None:
    with Path("data/shoppers.csv").open(newline="") as file:
        shoppers = list(csv.DictReader(file))
    arms = [[row for row in shoppers if row["redesign"] == arm] for arm in "01"]
    metrics = [name for name in shoppers[0] if name != "redesign"]
    rows = [{"id": name, **compare(*([float(row[name]) for row in arm] for arm in arms))} for name in metrics]
    with Path("results.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
