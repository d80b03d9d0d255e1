"""What a verdict lists beside its findings: each test, each claim, and what was not checked."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

from ledger.audit.paper.answers import Keys
from ledger.audit.paper.arithmetic.consistency import Consistency
from ledger.audit.paper.checks.completeness import Coverage
from ledger.audit.paper.matching.comparison import Comparison
from ledger.audit.paper.matching.ties import Ties
from ledger.frames import numbers
from ledger.grammar import count, some
from ledger.model.claims import Claims
from ledger.model.dossier import CONCLUSIONS
from ledger.model.manuscript import Location
from ledger.model.verdict import MOST_LISTED, ClaimSummary, TestSummary

_MOST_LOCATED = 5 * MOST_LISTED  # ties, of all the listed tests together
_MOST_LOCATIONS_OF_A_TEST = 20
_MOST_PICTURES = 8
_MOST_PLACES = 12
_MOST_COLUMNS = 20
_LONGEST_CAPTION = 60

_LISTED_QUANTITIES = ("p", "adjusted", "e", "w", "bf10", "bf01", "statistic", "estimate", "lower")
_DETAILS = {
    "statistic": "test statistics",
    "se": "standard errors",
    "estimate": "estimates",
    "lower": "intervals",
    "n": "sample sizes",
}


class _Locator:
    """It locates a claim only once, though most are listed both under their test and on their own."""

    def __init__(self, paper: Claims) -> None:
        self._paper = paper
        self._by_claim: dict[int, Location] = {}

    def locate(self, indices: list[int]) -> list[Location]:
        new_indices = [index for index in indices if index not in self._by_claim]
        self._by_claim.update(zip(new_indices, self._paper.locate(new_indices), strict=True))
        return [self._by_claim[index] for index in indices]


def tests_and_claims(
    ties: Ties, coverage: Coverage, consistency: Consistency
) -> tuple[list[TestSummary], list[ClaimSummary]]:
    """List the first tests and the first claims of a paper that has a ledger."""
    locator = _Locator(ties.claims)
    return _summarise_tests(ties, coverage, locator), _summarise_claims(consistency, _test_ids(ties), locator)


def claims(consistency: Consistency, test_ids: dict[int, str]) -> list[ClaimSummary]:
    """List the first claims of a paper that has no ledger. `test_ids` is by claim."""
    return _summarise_claims(consistency, test_ids, _Locator(consistency.claims))


# Each test


def _summarise_tests(ties: Ties, coverage: Coverage, locator: _Locator) -> list[TestSummary]:
    expected = ties.expected
    listed_count = min(expected.registered_count, MOST_LISTED)
    locations = _locations_by_test(ties, listed_count, locator)
    statuses = _statuses(coverage, listed_count)
    family_ids = [decided.family.id for decided in expected.families]
    frame = expected.frame.head(listed_count).select("id", "label", "family", "p", "adjusted", "conclusion")
    summaries = []
    for test, (id_, label, family, p, adjusted, conclusion) in enumerate(frame.iter_rows()):
        summary = TestSummary(
            id=id_,
            label=label,
            family=family_ids[family],
            p=p,
            adjusted=adjusted,
            decision=CONCLUSIONS[conclusion],
            status=statuses[test],
            locations=locations.pop(test, [])[:_MOST_LOCATIONS_OF_A_TEST],
        )
        summaries.append(summary)
    return summaries


def _locations_by_test(ties: Ties, listed_count: int, locator: _Locator) -> dict[int, list[Location]]:
    rows = np.flatnonzero(ties.test < listed_count)[:_MOST_LOCATED]
    locations = locator.locate(ties.claim[rows].tolist())
    by_test = defaultdict(list)
    for test, location in zip(ties.test[rows].tolist(), locations, strict=True):
        by_test[test].append(location)
    return by_test


def _statuses(coverage: Coverage, listed_count: int) -> np.ndarray:
    statuses = np.full(listed_count, "not found", object)
    statuses[coverage.reported[:listed_count]] = "reported"
    statuses[coverage.unsure[:listed_count]] = "unsure"
    return statuses


# Each claim


def _test_ids(ties: Ties) -> dict[int, str]:
    """For each claim that may be listed, give the id of the first test that it is about."""
    row_count = np.searchsorted(ties.claim, len(ties.claims.typeset) + MOST_LISTED)
    tied_claims, first_rows = np.unique(ties.claim[:row_count], return_index=True)
    return dict(zip(tied_claims.tolist(), ties.expected.ids(ties.test[first_rows]), strict=True))


def _summarise_claims(consistency: Consistency, test_ids: dict[int, str], locator: _Locator) -> list[ClaimSummary]:
    frame = _listed_claims(consistency, test_ids)
    locations = locator.locate(frame["index"].to_list())
    keys = _keys(consistency.claims, frame)
    values = frame.select("id", "p", "relation", "statistic", "estimate", "lower", "upper", "consistent")
    summaries = []
    for row, location, key in zip(values.iter_rows(), locations, keys, strict=True):
        id_, p, relation, statistic, estimate, lower, upper, consistent = row
        summary = ClaimSummary(
            file=location.file,
            page=location.page,
            where=location.where,
            quote=location.quote,
            p=p,
            relation=relation,
            statistic=statistic,
            estimate=estimate,
            lower=lower,
            upper=upper,
            id=id_,
            consistent=consistent,
            location=location,
            key=key,
        )
        summaries.append(summary)
    return summaries


def _listed_claims(consistency: Consistency, test_ids: dict[int, str]) -> pl.DataFrame:
    """Give the first rows of `Claims.frame` that have a number or a test, with the values that are listed."""
    paper = consistency.claims
    is_consistent = {index: recomputed.is_consistent for index, recomputed in consistency.by_claim.items()}
    statistics = {}
    for index, claim in enumerate(paper.typeset):
        if claim.test:
            statistics[index] = numbers.value_of(claim.test.value)

    p = pl.coalesce("p", "adjusted")
    bound = pl.coalesce("p_text", "adjusted_text").str.extract("^([<>])")
    frame = paper.frame.head(len(paper.typeset) + MOST_LISTED).with_row_index()
    frame = frame.with_columns(
        id=pl.col("index").replace_strict(test_ids, default=None, return_dtype=pl.String),
        p=p,
        relation=pl.when(p.is_not_null()).then(bound.fill_null("=")),
        statistic=pl.col("index").replace_strict(statistics, default=pl.col("statistic"), return_dtype=pl.Float64),
        consistent=pl.col("index").replace_strict(is_consistent, default=None, return_dtype=pl.Boolean),
    )
    return frame.filter(pl.any_horizontal(pl.col("id", *_LISTED_QUANTITIES).is_not_null())).head(MOST_LISTED)


def _keys(paper: Claims, frame: pl.DataFrame) -> Iterator[str]:
    """Yield what `Keys.of_claim` gives, without its slow look into the frame for each row of a long table."""
    keys = Keys(paper)
    for index, passage, start in frame.select("index", "passage", "start").iter_rows():
        if index < len(paper.typeset):
            yield keys.of_typeset(paper.typeset[index])
        else:
            yield keys.of_row(paper.passages[passage], start)


# What was not checked


def not_checked(ties: Ties) -> Iterator[str]:
    yield from _unregistered_results(ties)
    yield from _unread_columns(ties)
    yield from _uncompared_numbers(ties.comparison)
    yield from pictures(ties.claims)


def pictures(paper: Claims) -> Iterator[str]:
    """Yield a line for each file that has pictures. Those that may hold results are asked about, and not listed."""
    for file in paper.files:
        descriptions = []
        for its_file, unread in paper.unread:
            if its_file == file and not unread.may_hold_results:
                descriptions.append(unread.what)
        if descriptions:
            listed = some(dict.fromkeys(descriptions), most=_MOST_PICTURES, separator="; ")
            yield f"{file}: {listed}. Pictures are not read."


def _unregistered_results(ties: Ties) -> Iterator[str]:
    untied = ties.claims.frame[["passage", "p", "adjusted"]][ties.untied_claims]
    with_p = untied.filter(pl.coalesce("p", "adjusted").is_not_null())
    counts_by_file: dict[str, Counter[str]] = defaultdict(Counter)
    titles: dict[str, str] = {}  # a table's notes go under the title of the table
    for index, p_count in with_p.group_by("passage", maintain_order=True).len().rows():
        passage = ties.claims.passages[index]
        if passage.name not in titles:
            titles[passage.name] = f"{passage.place} {passage.caption[:_LONGEST_CAPTION]}".strip() or "its table"
        counts_by_file[passage.file][titles[passage.name]] += p_count

    for file, counts in counts_by_file.items():
        places = [f"{title} ({count(p_count, 'p-value')})" for title, p_count in counts.items()]
        yield f"{file}: results that are not registered tests, in {some(places, most=_MOST_PLACES, separator='; ')}."


def _unread_columns(ties: Ties) -> Iterator[str]:
    """Only the tables that hold registered tests count."""
    headers_by_file: dict[str, list[str]] = defaultdict(list)
    for index in ties.comparison.printed["passage"].unique().sort():
        passage = ties.claims.passages[index]
        headers_by_file[passage.file] += passage.unread_columns
    for file, headers in headers_by_file.items():
        if headers:
            quoted_headers = map(repr, dict.fromkeys(headers))
            yield f"{file}: the numbers under {some(quoted_headers, most=_MOST_COLUMNS)}."


def _uncompared_numbers(comparison: Comparison) -> Iterator[str]:
    unrecorded = [plural for name, plural in _DETAILS.items() if _is_unrecorded(comparison, name)]
    if unrecorded:
        yield f"The {' and '.join(unrecorded)} beside registered tests, where the ledger has none to compare."
    if comparison.estimates.other_measure.any():
        yield "Estimates of another measure than the recorded one, such as a standardised effect size."
    adjusted = comparison.by_quantity.get("adjusted")
    if adjusted and (comparison.given("adjusted") & ~adjusted.agreed & ~adjusted.wrong).any():
        yield "Adjusted values that the registered procedure does not give, as at interim looks."


def _is_unrecorded(comparison: Comparison, name: str) -> bool:
    """Whether some claim prints a detail that the ledger lacks for its test."""
    if not comparison.prints(name):
        return False
    return (comparison.printed[name].is_not_null() & comparison.recorded[name].is_null()).any()
