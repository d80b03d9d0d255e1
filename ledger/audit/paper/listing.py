"""What a verdict lists beside its findings: each test, each claim, and what was not checked."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from ledger.audit.paper.completeness import Coverage
from ledger.audit.paper.scales import PARTS
from ledger.audit.paper.ties import Ties
from ledger.model import numbers
from ledger.model.evidence import DECISIONS
from ledger.model.manuscript import Location
from ledger.model.verdict import MOST_LISTED, ClaimSummary, TestSummary
from ledger.prose import count, some

_MOST_PLACES = 20  # of one test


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
    yield from _other_numbers(ties)
    for file in ties.claims.files:
        if pictures := [one.what for name, one in ties.claims.unread if name == file and not one.may_hold_results]:
            yield f"{file}: {some(dict.fromkeys(pictures), most=8, separator='; ')}. Pictures are not read."


def _other_results(ties: Ties) -> Iterator[str]:
    passages = ties.claims.passages
    loose = ties.claims.frame.select("passage", "analysis", "p", "adjusted")[ties.loose]
    with_p = loose.filter(pl.coalesce("p", "adjusted").is_not_null())
    by_place: dict[tuple[str, str], int] = {}
    for index, size in with_p.group_by("passage", maintain_order=True).len().rows():
        passage = passages[index]
        title = f"{passage.place} {passage.caption[:60]}".strip() if passage.is_table else passage.place
        by_place[passage.file, title] = by_place.get((passage.file, title), 0) + size
    for file in ties.claims.files:
        places = [
            f"{title or 'its table'} ({count(size, 'p-value')})"
            for (name, title), size in by_place.items()
            if name == file
        ]
        if places:
            yield f"{file}: results that are not registered tests, in {some(places, most=12, separator='; ')}."


def _other_numbers(ties: Ties) -> Iterator[str]:
    """In the tables and sentences that are about registered tests."""
    comparison = ties.comparison
    present = np.flatnonzero(np.bincount(ties.passage, minlength=len(ties.claims.passages)))
    for file in ties.claims.files:
        passages = [ties.claims.passages[index] for index in present]
        titles = dict.fromkeys(
            title for passage in passages if passage.file == file for title in passage.unread_columns
        )
        if titles:
            yield f"{file}: the numbers under {some(map(repr, titles), most=20)}."
    what = {
        "statistic": "test statistics",
        "se": "standard errors",
        "estimate": "estimates",
        "lower": "intervals",
        "n": "sample sizes",
    }
    unrecorded = [
        said
        for name, said in what.items()
        if comparison.prints(name)
        and (
            name not in numbers.DETAILS
            or (comparison.printed[name].is_not_null() & comparison.recorded[name].is_null()).any()
        )
    ]
    if unrecorded:
        yield f"The {' and '.join(unrecorded)} beside registered tests, where the ledger has none to compare."
    if comparison.estimates.other_measure.any():
        yield "Estimates of another measure than the recorded one, such as a standardised effect size."
    if (
        comparison.prints("adjusted")
        and (comparison.given("adjusted") & ~comparison.agreed("adjusted") & ~comparison.wrong("adjusted")).any()
    ):
        yield "Adjusted values that the registered procedure does not give, as at interim looks."
