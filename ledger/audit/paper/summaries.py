"""What a verdict lists beside its findings: each test, each claim, and what was not checked."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from ledger.audit.paper.answers import Keys
from ledger.audit.paper.arithmetic.consistency import Consistency
from ledger.audit.paper.checks.completeness import Coverage
from ledger.audit.paper.matching.comparison import Comparison
from ledger.audit.paper.matching.scales import PARTS
from ledger.audit.paper.matching.ties import Ties
from ledger.frames import numbers
from ledger.grammar import count, some
from ledger.model.claims import Claims
from ledger.model.dossier import STATES
from ledger.model.manuscript import Location
from ledger.model.verdict import MOST_LISTED, ClaimSummary, TestSummary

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
    frame = expected.frame.head(listed).select("id", "label", "family", "p", "adjusted", "state")
    return [
        TestSummary(
            id=id_,
            label=label,
            family=expected.families[family].family.id,
            p=p,
            adjusted=adjusted,
            decision=STATES[decision],
            status=state,
            locations=places.get(test, [])[:_MOST_PLACES],
        )
        for test, ((id_, label, family, p, adjusted, decision), state) in enumerate(
            zip(frame.rows(), status.tolist(), strict=True)
        )
    ]


def ids(ties: Ties) -> dict[int, str]:
    """By claim: the first test that it is about."""
    rows = np.flatnonzero(ties.claim < len(ties.claims.typeset) + MOST_LISTED)[::-1]
    return dict(zip(ties.claim[rows].tolist(), ties.expected.ids(ties.test[rows]), strict=True))


def claims(consistency: Consistency, ids: dict[int, str]) -> list[ClaimSummary]:
    """Those that have a number, or are about a test."""
    read = consistency.claims
    frame = read.frame.head(len(read.typeset) + MOST_LISTED).with_row_index()
    consistent = {index: one.is_consistent for index, one in consistency.by_claim.items()}
    tests = {index: float(claim.test.value.lstrip("<>")) for index, claim in enumerate(read.typeset) if claim.test}
    frame = frame.with_columns(
        about=pl.col("index").replace_strict(ids, default=None, return_dtype=pl.String),
        consistent=pl.col("index").replace_strict(consistent, default=None, return_dtype=pl.Boolean),
        statistic=pl.col("index").replace_strict(tests, default=pl.col("statistic"), return_dtype=pl.Float64),
    )
    has_number = pl.any_horizontal(
        pl.col("p", "adjusted", "e", "w", "bf10", "bf01", "statistic", "estimate", "lower").is_not_null()
    )
    frame = frame.filter(has_number | pl.col("about").is_not_null()).head(MOST_LISTED)
    p = pl.coalesce("p", "adjusted")
    bound = pl.coalesce("p_text", "adjusted_text").str.extract("^([<>])")
    values = frame.select(
        "statistic", "consistent", *PARTS, p=p, relation=pl.when(p.is_not_null()).then(bound.fill_null("=")), id="about"
    )
    indices, keys = frame["index"].to_list(), Keys(read)
    summaries = []
    for index, location, row in zip(indices, read.locate(indices), values.to_dicts(), strict=True):
        row |= {"file": location.file, "page": location.page, "where": location.where, "quote": location.quote}
        summaries.append(ClaimSummary(**row, location=location, key=keys.of_claim(index)))
    return summaries


def not_checked(ties: Ties) -> Iterator[str]:
    yield from _other_results(ties)
    yield from _other_columns(ties)
    yield from _other_numbers(ties.comparison)
    yield from pictures(ties.claims)


def pictures(read: Claims) -> Iterator[str]:
    for file in read.files:
        if unread := [one.what for name, one in read.unread if name == file and not one.may_hold_results]:
            yield f"{file}: {some(dict.fromkeys(unread), most=8, separator='; ')}. Pictures are not read."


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
