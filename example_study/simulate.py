"""Stands in for data collection: writes data/shoppers.csv, from a seed. Run it after the plan is frozen."""

import csv
import math
import random
from pathlib import Path
from statistics import NormalDist

SEED = 2
SHOPPERS = 4000
METRICS = [
    f"{metric}/{week}"
    for metric in ("page_views", "searches", "saved_items", "minutes", "support_contacts")
    for week in (1, 2, 3, 4)
]
# The true effects of the redesign, in standard deviations. Every other metric has none.
EFFECTS = {"minutes/1": -0.13, "minutes/2": -0.09, "support_contacts/1": -0.09, "page_views/1": -0.07}


def shopper(rng: random.Random, redesign: bool) -> dict[str, float]:
    def normal() -> float:
        return NormalDist().inv_cdf(rng.random())

    bought = rng.random() < (0.245 if redesign else 0.20)
    row = {"redesign": int(redesign), "conversion": int(bought)}
    spent = round(bought * math.exp(3.6 + 0.4 * normal()), 2)
    scores = {name: round(normal() + redesign * EFFECTS.get(name, 0), 3) for name in [*METRICS, "delivery_rating"]}
    return {**row, "revenue": spent, **scores}


def main() -> None:
    rng = random.Random(SEED)
    rows = [shopper(rng, rng.random() < 0.5) for _ in range(SHOPPERS)]
    Path("data").mkdir(exist_ok=True)
    with Path("data/shoppers.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
