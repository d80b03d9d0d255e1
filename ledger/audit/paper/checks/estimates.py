"""An estimate that is not the recorded one: is it wrong, another measure, or the other way round?"""

import numpy as np
import polars as pl

from ledger.audit.paper.matching.scales import PARTS
from ledger.audit.paper.matching.ties import Ties
from ledger.model.claims import RATIOS, Measure
from ledger.procedures.core import Bools

_NEAR_MISS = 3  # times the right estimate, at most
_MOST_LOOKED_AT = 10_000
_VAGUE = {Measure.UNNAMED, Measure.ESTIMATE, Measure.RATIO}


def are_wrong(ties: Ties) -> Bools:
    comparison = ties.comparison
    other_measure = comparison.estimates.other_measure
    wrong = comparison.wrong(*PARTS)
    if wrong.any():
        wrong &= ~_may_be_reversed(ties) & ~_is_a_second_measure(ties)
    if other_measure.any():  # whatever its header, a column holds the recorded measure if half of its rows do
        is_recorded_measure = _outnumbered_in_column(ties, other_measure, comparison.agreed("estimate"))
        wrong |= other_measure & (is_recorded_measure | _is_answered(ties))
    if comparison.estimates.turned.any():
        wrong |= _is_turned_alone(ties) & ties.goes_the_other_way
    return wrong


def are_doubtful(ties: Ties) -> Bools:
    comparison = ties.comparison
    estimates = comparison.estimates
    doubtful = _is_near_miss_in_summary(ties)
    if estimates.other_measure.any():
        is_unnamed = estimates.other_measure & (ties.column("measure") == Measure.UNNAMED)
        is_this_result = comparison.agreed("p", "adjusted") | ties.in_table | comparison.given("lower")
        doubtful |= (is_unnamed | (estimates.contrary & comparison.rejected)) & is_this_result
    if estimates.reversed.any():
        doubtful |= _may_be_reversed(ties) | _is_turned_alone(ties)
    return doubtful


def _is_answered(ties: Ties) -> Bools:
    """The checker says that these estimates are meant to be the recorded ones."""
    answered = ties.answered
    return ties.of_passage(lambda one: answered.test_for(answered.keys.of_estimates(one), one.file) is not None)


def _may_be_reversed(ties: Ties) -> Bools:
    """A sentence may compare the groups the other way round, unless that hides an effect against the prediction."""
    is_reversed = ties.comparison.estimates.reversed & ties.comparison.wrong(*PARTS)
    return np.asarray(is_reversed & ~ties.in_table & ~ties.goes_the_other_way & ~_is_answered(ties))


def _is_turned_alone(ties: Ties) -> Bools:
    """A row that is the other way round, in a column whose other rows are not."""
    turned = ties.comparison.estimates.turned
    return np.asarray(turned & _outnumbered_in_column(ties, turned, ties.comparison.agreed("estimate") & ~turned))


def _outnumbered_in_column(ties: Ties, odd: Bools, usual: Bools) -> Bools:
    """Whether each tie is in a table's column that has at least as many usual rows as odd ones."""
    frame = ties.comparison.printed.select("passage", "column").with_columns(odd=odd, usual=usual)
    is_outnumbered = frame.select((pl.col("usual").sum() >= pl.col("odd").sum()).over("passage", "column"))
    return np.asarray(is_outnumbered.to_series().to_numpy() & ties.in_table)


def _is_a_second_measure(ties: Ties) -> Bools:
    """An odds ratio, say, of a test whose recorded estimate the paper calls a risk ratio."""
    comparison = ties.comparison
    measure, start = ties.column("measure"), ties.column("start")
    differing = np.flatnonzero(comparison.wrong("estimate") & ~comparison.agreed(*PARTS))[:_MOST_LOOKED_AT]
    agreeing = np.flatnonzero(comparison.agreed("estimate") & np.isin(ties.test, ties.test[differing]))
    recorded_as = {ties.test[row]: measure[row] for row in agreeing if measure[row] > Measure.ESTIMATE}
    right_at = {(ties.test[row], ties.passage[row], start[row]) for row in agreeing}
    is_second = np.zeros(len(ties.claim), bool)
    for row in differing:
        measures = {measure[row], recorded_as.get(ties.test[row], measure[row])}
        if (ties.test[row], ties.passage[row], start[row]) in right_at:
            is_second[row] = len(measures) == 2 or measure[row] not in RATIOS
        else:
            is_second[row] = len(measures) == 2 and measures.isdisjoint(_VAGUE)
    return is_second


def _is_near_miss_in_summary(ties: Ties) -> Bools:
    """An abstract's estimate that stands nowhere else, and is written just like the right one: 1.84 for 0.84."""
    comparison, claims = ties.comparison, ties.claims
    is_near_miss = np.zeros(len(ties.claim), bool)
    in_summary = ties.of_passage(lambda passage: passage.prominent)
    if not in_summary.any() or not comparison.prints("estimate"):
        return is_near_miss
    agreed, written = comparison.agreed("estimate"), comparison.written("estimate")
    body = (claim for claim in claims.typeset if not claims.passages[claim.passage].prominent)
    in_body = {claim.printed.get("estimate", "").lstrip("-") for claim in body}
    for row in np.flatnonzero(in_summary & comparison.given("estimate") & ~agreed).tolist():
        right = np.flatnonzero(agreed & (ties.test == ties.test[row]))
        ratio = np.abs(written.values[right] / written.values[row])
        is_near = (ratio > 1 / _NEAR_MISS) & (ratio < _NEAR_MISS)
        is_alike = is_near & (written.half_unit[right] == written.half_unit[row])
        stands_alone = not in_summary[right].any() and written.text[row].lstrip("-") not in in_body
        is_near_miss[row] = is_alike.any() and stands_alone
    return is_near_miss
