"""Does the report show every registered test, and pass off no other as one?"""

import json
from collections.abc import Iterator

import numpy as np
import polars as pl

from ledger.audit import matching, rows, stories
from ledger.audit.matching import Matched, Truth, column, flag
from ledger.decide.outcome import Outcome
from ledger.model import headers, names, numbers
from ledger.model.evidence import EXPLORATORY, NOT_TESTED
from ledger.model.verdict import MOST_IDS, Finding
from ledger.procedures.core import Bools
from ledger.prose import count, some


def reported(matched: Matched, truth: Truth) -> pl.Series:
    """A row reports its test if it shows the value, or if there is no value that it could be hiding."""
    frame = matched.rows
    evidence = [name for name in headers.EVIDENCE if name in frame]
    shows = [pl.col(each).is_not_null() for name in evidence for each in (name, numbers.text_of(name))]
    recorded = rows.has_true_value(frame)
    reports = pl.any_horizontal(
        *shows or [matching.says_something(matched.table)], ~recorded, pl.col("true_decision") == NOT_TESTED
    )
    kept = reports & ~flag(frame, "true_early") & (pl.col("position") < truth.registered)
    return frame.lazy().filter(kept).select("position").collect().to_series()


def omitted(outcome: Outcome, covered: Bools) -> Iterator[Finding]:
    for each in outcome.families:
        shown = covered[each.span.start : each.span.stop]
        if len(absent := np.flatnonzero(~shown)):
            ids = each.values["id"].gather(absent[:MOST_IDS]).to_list()
            message = (
                f"Family '{each.family.id}' registered {count(len(shown), 'test')}, but the report leaves out "
                f"{len(absent):,}, or their values: "
                f"{some(ids, len(absent))}.{stories.best_of_many(each, np.flatnonzero(shown))}"
            )
            if each.family.criterion == "fdr" and each.rejected[absent].any():
                message += f" {stories.DROPPING}"
            message += (
                " Every registered test must be shown, whatever its result, "
                "in the paper or in a supplement that is checked with it."
            )
            yield Finding(code="test-omitted", family=each.family.id, ids=ids, message=message)


def unregistered(matched: Matched, truth: Truth, covered: Bools) -> Iterator[Finding]:
    """Strangers in a table of registered tests: unmarked ones, and marked ones that claim a rejection."""
    table, positions = matched.table, matched.positions
    others = np.flatnonzero((positions < 0) | (positions >= truth.registered))
    if not matched.registered or not len(others):
        return
    is_branch = (truth.frame["decision"].gather(np.maximum(positions[others], 0)) != EXPLORATORY).to_numpy() & (
        positions[others] >= 0
    )
    others = others[~is_branch]
    frame = table.frame[others].with_columns(
        row=others,
        wording=matched.wordings.gather(others).fill_null("(no name)"),
        known=positions[others] >= 0,
    )
    claim = column(frame, "claim", pl.Int8)
    marked = (
        flag(frame, "exploratory")
        | (claim == EXPLORATORY).fill_null(False)
        | pl.col("wording").str.contains(names.EXPLORATORY)
    )
    marked |= column(frame, "family", pl.String).str.contains(names.EXPLORATORY).fill_null(False)
    frame = frame.filter(matching.says_something(table))

    def listing(found: pl.DataFrame) -> str:
        return some((f"'{row['wording']}' ({table.at(row['row'])})" for row in found.head(5).to_dicts()), len(found))

    if len(unmarked := frame.filter(~marked)):
        yield Finding(
            code="test-unregistered",
            ids=unmarked["wording"].head(MOST_IDS).to_list(),
            message=f"{table.place} shows {listing(unmarked)} among the registered tests, "
            "but the plan does not register "
            "that. Mark it exploratory, "
            f"or leave it out.{map_advice(unmarked['wording'], truth, covered)}",
        )
    if len(claiming := frame.filter(marked & ~pl.col("known") & rows.claims_rejection(frame))):
        yield Finding(
            code="decision-mismatch",
            ids=claiming["wording"].head(MOST_IDS).to_list(),
            message=f"{table.place} claims a rejection for {listing(claiming)}, "
            "which is exploratory and needs new data "
            "to confirm it. Remove the star or the claim.",
        )


def map_advice(wordings: pl.Series, truth: Truth, covered: Bools) -> str:
    absent, lines = np.flatnonzero(~covered), dict[str, str]()
    for wording in wordings.drop_nulls().head(20):
        if id_ := truth.near_match(wording, absent):
            lines.setdefault(id_, ": ".join(json.dumps(each, ensure_ascii=False) for each in (wording, id_)))
    advice = "\nIf only the wording differs, put this in a file and give it with --map:"
    return "\n".join([advice, *lines.values()]) if lines else ""
