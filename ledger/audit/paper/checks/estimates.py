"""An estimate that is not the recorded one: is it wrong, another measure, or the other way round?

An estimate is "reversed" if it would agree with the groups compared the other way round, and "turned" if it is
reversed and its words allow that.
"""

import numpy as np
import polars as pl

from ledger.audit.paper.matching.scales import ESTIMATE_PARTS
from ledger.audit.paper.matching.ties import Ties
from ledger.model.claims import RATIOS, Claims, Measure, Passage
from ledger.procedures.core import Bools

_NEAR_MISS = 3  # times the right estimate, at most
_MOST_LOOKED_AT = 10_000
_VAGUE_MEASURES = {Measure.UNNAMED, Measure.ESTIMATE, Measure.RATIO}


def find_wrong(ties: Ties) -> Bools:
    """Mark the estimates and intervals that differ from the recorded ones, with nothing to excuse it."""
    comparison = ties.comparison
    is_wrong = comparison.wrong(*ESTIMATE_PARTS)
    if is_wrong.any():
        is_wrong &= ~_may_be_reversed(ties) & ~_is_a_second_measure(ties)

    other_measure = comparison.estimates.other_measure
    if other_measure.any():
        # Whatever its header, a column holds the recorded measure if half of its rows do.
        in_column_of_recorded = _is_outnumbered_in_column(ties, odd=other_measure, usual=comparison.agreed("estimate"))
        is_wrong |= other_measure & (in_column_of_recorded | _checker_says_it_is_the_recorded(ties))

    if comparison.estimates.turned.any():
        is_wrong |= _is_turned_alone(ties) & ties.goes_the_other_way
    return is_wrong


def find_doubtful(ties: Ties) -> Bools:
    """Mark the estimates that differ from the recorded ones, with an excuse that the paper does not give."""
    comparison = ties.comparison
    estimates = comparison.estimates
    is_doubtful = _is_near_miss_in_summary(ties)
    if estimates.other_measure.any():
        is_unnamed = estimates.other_measure & (ties.column("measure") == Measure.UNNAMED)
        opposes_a_rejection = estimates.contrary & comparison.rejected
        is_this_result = comparison.agreed("p", "adjusted") | ties.in_table | comparison.given("lower")
        is_doubtful |= (is_unnamed | opposes_a_rejection) & is_this_result
    if estimates.reversed.any():
        is_doubtful |= _may_be_reversed(ties) | _is_turned_alone(ties)
    return is_doubtful


def _checker_says_it_is_the_recorded(ties: Ties) -> Bools:
    def is_answered(passage: Passage) -> bool:
        key = ties.answers.keys.of_estimates(passage)
        return ties.answers.test_for(key, passage.file) is not None

    return ties.of_passage(is_answered)


def _may_be_reversed(ties: Ties) -> Bools:
    """A sentence may compare the groups the other way round, unless that hides an effect against the prediction."""
    is_reversed = ties.comparison.estimates.reversed & ties.comparison.wrong(*ESTIMATE_PARTS)
    has_no_excuse = ties.in_table | ties.goes_the_other_way | _checker_says_it_is_the_recorded(ties)
    return np.asarray(is_reversed & ~has_no_excuse)


def _is_turned_alone(ties: Ties) -> Bools:
    """Mark the rows that are the other way round, in a column whose other rows are not."""
    is_turned = ties.comparison.estimates.turned
    is_as_recorded = ties.comparison.agreed("estimate") & ~is_turned
    return np.asarray(is_turned & _is_outnumbered_in_column(ties, odd=is_turned, usual=is_as_recorded))


def _is_outnumbered_in_column(ties: Ties, *, odd: Bools, usual: Bools) -> Bools:
    """Mark the ties in each column of a table that has at least as many usual rows as odd ones."""
    frame = ties.comparison.printed.select("passage", "column").with_columns(odd=odd, usual=usual)
    is_mostly_usual = pl.col("usual").sum() >= pl.col("odd").sum()
    by_tie = frame.select(is_mostly_usual.over("passage", "column")).to_series()
    return np.asarray(by_tie.to_numpy() & ties.in_table)


def _is_a_second_measure(ties: Ties) -> Bools:
    """Mark an odds ratio, say, of a test whose recorded estimate the paper gives too, and calls a risk ratio."""
    comparison = ties.comparison
    measures = ties.column("measure")
    starts = ties.column("start")
    differs = comparison.wrong("estimate") & ~comparison.agreed(*ESTIMATE_PARTS)
    differing_rows = np.flatnonzero(differs)[:_MOST_LOOKED_AT]
    is_of_the_same_tests = np.isin(ties.test, ties.test[differing_rows])

    recorded_measure_by_test = {}
    places_of_right_estimates = set()
    for row in np.flatnonzero(comparison.agreed("estimate") & is_of_the_same_tests):
        places_of_right_estimates.add((ties.test[row], ties.passage[row], starts[row]))
        if measures[row] > Measure.ESTIMATE:
            recorded_measure_by_test[ties.test[row]] = measures[row]

    is_second = ties.comparison.nowhere()
    for row in differing_rows:
        measure = measures[row]
        recorded_measure = recorded_measure_by_test.get(ties.test[row], measure)
        is_named_otherwise = measure != recorded_measure
        is_beside_the_right_one = (ties.test[row], ties.passage[row], starts[row]) in places_of_right_estimates
        if is_beside_the_right_one:
            is_second[row] = is_named_otherwise or measure not in RATIOS
        else:
            is_second[row] = is_named_otherwise and _VAGUE_MEASURES.isdisjoint((measure, recorded_measure))
    return is_second


def _is_near_miss_in_summary(ties: Ties) -> Bools:
    """Mark an abstract's estimate that stands nowhere else, and is written just like the right one: 1.84 for 0.84."""
    comparison = ties.comparison
    is_near_miss = ties.comparison.nowhere()
    if not comparison.prints("estimate"):
        return is_near_miss
    in_summary = ties.of_passage(lambda passage: passage.prominent)
    if not in_summary.any():
        return is_near_miss

    agrees = comparison.agreed("estimate")
    written = comparison.written("estimate")
    in_body = _unsigned_estimates_in_body(ties.claims)
    for row in np.flatnonzero(in_summary & comparison.given("estimate") & ~agrees).tolist():
        right_rows = np.flatnonzero(agrees & (ties.test == ties.test[row]))
        if in_summary[right_rows].any() or written.text[row].lstrip("-") in in_body:
            continue
        ratios = np.abs(written.values[right_rows] / written.values[row])
        is_near = (ratios > 1 / _NEAR_MISS) & (ratios < _NEAR_MISS)
        has_same_decimals = written.take(right_rows).half_unit == written.take(np.array([row])).half_unit
        is_near_miss[row] = (is_near & has_same_decimals).any()
    return is_near_miss


def _unsigned_estimates_in_body(claims: Claims) -> set[str]:
    in_body = (claim for claim in claims.typeset if not claims.passages[claim.passage].prominent)
    return {claim.printed.get("estimate", "").lstrip("-") for claim in in_body}
