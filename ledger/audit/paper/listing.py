"""What a verdict lists beside its findings: each test, each claim, and what was not checked."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from ledger.audit.paper.comparison import Comparison
from ledger.audit.paper.completeness import Coverage
from ledger.audit.paper.scales import PARTS
from ledger.audit.paper.ties import Ties
from ledger.model import numbers
from ledger.model.evidence import DECISIONS
from ledger.model.manuscript import Location
from ledger.model.verdict import MOST_LISTED, ClaimSummary, TestSummary
from ledger.prose import count, some

_MOST_PLACES = 20  # of one test
_DETAILS = {
    "statistic": "test statistics",
    "se": "standard errors",
    "estimate": "estimates",
    "lower": "intervals",
    "n": "sample sizes",
}


def tests(ties: Ties, coverage: Coverage) -> list[TestSummary]:
    expected = ties.expected
    listed = min(expected.registered, MOST_LISTED)
    rows = np.flatnonzero(ties.test < listed)[: 5 * MOST_LISTED]
    places: dict[int, list[Location]] = {}
    for test, location in zip(ties.test[rows].tolist(), ties.claims.locate(ties.claim[rows].tolist()), strict=True):
        places.setdefault(test, []).append(location)
    status = np.where(coverage.unsure[:listed], "unsure", np.where(coverage.reported[:listed], "reported", "not found"))
    frame = expected.frame.head(listed).select("id", "label", "family", "p", "adjusted", "decision")
    return [
        TestSummary(
            id=id_,
            label=label,
            family=expected.families[family].family.id,
            p=p,
            adjusted=adjusted,
            decision=DECISIONS[decision],
            status=state,
            locations=places.get(test, [])[:_MOST_PLACES],
        )
        for test, ((id_, label, family, p, adjusted, decision), state) in enumerate(
            zip(frame.rows(), status.tolist(), strict=True)
        )
    ]


def claims(ties: Ties) -> list[ClaimSummary]:
    """Those that have a number, or are about a test."""
    frame = ties.claims.frame.head(len(ties.claims.typeset) + MOST_LISTED).with_row_index()
    rows = np.flatnonzero(ties.claim < len(frame))[::-1]
    ids = pl.Series("about", dtype=pl.String).clear(len(frame))
    if len(rows):
        first = dict(zip(ties.claim[rows].tolist(), ties.expected.ids(ties.test[rows]), strict=True))
        ids = ids.scatter(list(first), list(first.values()))
    has_number = pl.any_horizontal(pl.col("p", "adjusted", "e", "w", "statistic", "estimate", "lower").is_not_null())
    frame = frame.with_columns(ids).filter(has_number | pl.col("about").is_not_null()).head(MOST_LISTED)
    p = pl.coalesce("p", "adjusted")
    bound = pl.coalesce("p_text", "adjusted_text").str.extract("^([<>])")
    values = frame.select(
        "statistic", *PARTS, p=p, relation=pl.when(p.is_not_null()).then(bound.fill_null("=")), id="about"
    )
    return [
        ClaimSummary(file=location.file, page=location.page, where=location.where, quote=location.quote, **row)
        for location, row in zip(ties.claims.locate(frame["index"].to_list()), values.to_dicts(), strict=True)
    ]


def not_checked(ties: Ties) -> Iterator[str]:
    yield from _other_results(ties)
    yield from _other_columns(ties)
    yield from _other_numbers(ties.comparison)
    for file in ties.claims.files:
        if pictures := [one.what for name, one in ties.claims.unread if name == file and not one.may_hold_results]:
            yield f"{file}: {some(dict.fromkeys(pictures), most=8, separator='; ')}. Pictures are not read."


def _other_results(ties: Ties) -> Iterator[str]:
    loose = ties.claims.frame[["passage", "p", "adjusted"]][ties.loose]
    with_p = loose.filter(pl.coalesce("p", "adjusted").is_not_null())
    by_file: dict[str, Counter[str]] = {}
    titles: dict[str, str] = {}
    for index, size in with_p.group_by("passage", maintain_order=True).len().rows():
        passage = ties.claims.passages[index]
        title = titles.setdefault(passage.name, f"{passage.place} {passage.caption[:60]}".strip() or "its table")
        by_file.setdefault(passage.file, Counter())[title] += size
    for file, sizes in by_file.items():
        places = [f"{title} ({count(size, 'p-value')})" for title, size in sizes.items()]
        yield f"{file}: results that are not registered tests, in {some(places, most=12, separator='; ')}."


def _other_columns(ties: Ties) -> Iterator[str]:
    """Of the tables that hold registered tests."""
    by_file: dict[str, list[str]] = {}
    for index in ties.comparison.printed["passage"].unique().sort():
        passage = ties.claims.passages[index]
        by_file.setdefault(passage.file, []).extend(passage.unread_columns)
    for file, titles in by_file.items():
        if titles:
            yield f"{file}: the numbers under {some(map(repr, dict.fromkeys(titles)), most=20)}."


def _other_numbers(comparison: Comparison) -> Iterator[str]:
    """Beside registered tests."""
    if unrecorded := [called for name, called in _DETAILS.items() if _is_unrecorded(comparison, name)]:
        yield f"The {' and '.join(unrecorded)} beside registered tests, where the ledger has none to compare."
    if comparison.estimates.other_measure.any():
        yield "Estimates of another measure than the recorded one, such as a standardised effect size."
    if (comparison.given("adjusted") & ~comparison.agreed("adjusted") & ~comparison.wrong("adjusted")).any():
        yield "Adjusted values that the registered procedure does not give, as at interim looks."


def _is_unrecorded(comparison: Comparison, name: str) -> bool:
    if not comparison.prints(name) or name not in numbers.DETAILS:
        return comparison.prints(name)
    return (comparison.printed[name].is_not_null() & comparison.recorded[name].is_null()).any()
