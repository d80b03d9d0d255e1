"""Every printed value must be the recorded one."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from ledger.audit.paper import diagnosis
from ledger.audit.paper.comparison import LOGS, MARKS
from ledger.audit.paper.scales import PARTS
from ledger.audit.paper.ties import Ties
from ledger.model import numbers
from ledger.model.claims import RATIOS, Measure
from ledger.model.verdict import Finding
from ledger.procedures.core import Bools, Ints

_REMEDY = "Print the recorded and recomputed values, which `ledger report` writes; label any other analysis as such."
_NEAR_MISS = 3  # times the right estimate, at most
_NAMES = {
    "adjusted": "an adjusted p of",
    "lower": "a lower limit of",
    "upper": "an upper limit of",
    "estimate": "an estimate of",
}


def is_wrong(ties: Ties) -> Bools:
    """A false mark is a wrong decision, and is left to `decisions`."""
    comparison = ties.comparison
    others = [name for name in comparison.by_quantity if name not in (*MARKS, *PARTS)]
    wrong = comparison.wrong(*others) if others else np.zeros(len(ties.claim), bool)
    return np.asarray(wrong | _has_wrong_estimate(ties))


def _has_wrong_estimate(ties: Ties) -> Bools:
    estimates = ties.comparison.estimates
    wrong = ties.comparison.wrong(*PARTS) & ~_may_be_reversed(ties) & ~_is_a_second_measure(ties)
    if estimates.other_measure.any():  # whatever its header, a column holds the recorded measure if half its rows do
        is_recorded_measure = _outnumbered_in_column(ties, estimates.other_measure, ties.comparison.agreed("estimate"))
        wrong |= estimates.other_measure & (is_recorded_measure | _is_answered(ties))
    return np.asarray(wrong | (_is_turned_alone(ties) & np.isin(ties.test, ties.expected.opposite)))


def _is_turned_alone(ties: Ties) -> Bools:
    """A row that is the other way round, in a column whose other rows are not."""
    turned = ties.comparison.estimates.turned
    if not turned.any():
        return turned
    return np.asarray(turned & _outnumbered_in_column(ties, turned, ties.comparison.agreed("estimate") & ~turned))


def _may_be_reversed(ties: Ties) -> Bools:
    """A sentence may compare the groups the other way round, unless that hides an effect against the prediction."""
    is_reversed = ties.comparison.estimates.reversed & ties.comparison.wrong(*PARTS)
    if not is_reversed.any():
        return is_reversed
    in_text = ~ties.in_table
    return np.asarray(is_reversed & in_text & ~np.isin(ties.test, ties.expected.opposite) & ~_is_answered(ties))


def _is_a_second_measure(ties: Ties) -> Bools:
    """An odds ratio, say, of a test whose recorded estimate the paper calls a risk ratio."""
    comparison = ties.comparison
    second = np.zeros(len(ties.claim), bool)
    rows = np.flatnonzero(comparison.wrong("estimate") & ~comparison.agreed(*PARTS))[:10_000]
    if len(rows):
        measure = ties.column("measure")
        right = np.flatnonzero(
            comparison.agreed("estimate") & np.isin(ties.test, ties.test[rows]) & (measure > Measure.ESTIMATE)
        )
        recorded_as = dict(zip(ties.test[right].tolist(), measure[right].tolist(), strict=True))
        start, agreeing = (
            ties.column("start"),
            np.flatnonzero(comparison.agreed("estimate") & np.isin(ties.test, ties.test[rows])),
        )
        right_at = set(zip(ties.test[agreeing], ties.passage[agreeing], start[agreeing], strict=True))
        for row in rows.tolist():
            named = {recorded_as.get(ties.test[row], measure[row]), measure[row]}
            is_named_apart = len(named) == 2 and not named & {Measure.UNNAMED, Measure.ESTIMATE, Measure.RATIO}
            is_beside_it = (ties.test[row], ties.passage[row], start[row]) in right_at
            second[row] = is_named_apart or (is_beside_it and (len(named) == 2 or measure[row] not in RATIOS))
    return second


def _outnumbered_in_column(ties: Ties, odd: Bools, usual: Bools) -> Bools:
    """Whether each tie is in a table's column that has at least as many usual rows as odd ones."""
    frame = ties.comparison.printed.select("passage", "column").with_columns(odd=odd, usual=usual)
    is_outnumbered = frame.select((pl.col("usual").sum() >= pl.col("odd").sum()).over("passage", "column"))
    return np.asarray(is_outnumbered.to_series().to_numpy() & ties.in_table)


def _is_answered(ties: Ties) -> Bools:
    """The checker says that these estimates are meant to be the recorded ones."""
    answered = ties.answered
    return ties.of_passage(
        lambda passage: answered.test_for(answered.keys.of_estimates(passage), passage.file) is not None
    )


def mismatches(ties: Ties, wrong: Bools) -> Iterator[Finding]:
    for rows in ties.groups(wrong):
        finding = ties.finding("value-mismatch", rows, partial(_describe, ties), _REMEDY)
        only_adjusted = not ties.comparison.wrong(*numbers.EVIDENCE)[rows].any()
        is_explained = only_adjusted and ties.comparison.wrong("adjusted")[rows].any()
        yield diagnosis.of_adjusted(ties, rows, finding) if is_explained else finding


def _describe(ties: Ties, row: int) -> str:
    comparison = ties.comparison
    printed, recorded = comparison.printed.row(row, named=True), comparison.recorded.row(row, named=True)
    names = [name for name, one in comparison.by_quantity.items() if one.wrong[row] and name not in MARKS]
    name = names[0] if names else next(part for part in PARTS if printed[part] is not None)
    shown = numbers.show(printed[name], printed[numbers.text_of(name)], digits=6)
    kind = LOGS[name][0] if name in LOGS else name
    true = numbers.show(recorded[kind], recorded.get(numbers.text_of(kind)), digits=6)
    if name == "adjusted":
        truth = f"recomputed it is {true}" if true else ties.expected.decision_with_reason(int(ties.test[row]))
    else:
        truth = f"the ledger has {f'{kind} ' if name in LOGS else ''}{true or 'no value'}"
    return f"gives {ties.name(row)} {_NAMES.get(name, name.replace('_', ' '))} {shown}, but {truth}{_owner(ties, row)}"


def _owner(ties: Ties, row: int) -> str:
    """Names the other test whose numbers these are, if there is just one."""
    printed = ties.comparison.printed.row(row, named=True)
    tests = ties.expected.frame.head(min(ties.expected.registered, 1_000)).with_row_index()
    given = [
        name
        for name in ("p", "adjusted", "estimate", "lower")
        if (printed[numbers.text_of(name)] or "<")[0] not in "<>n"
    ]
    for name in given:
        tests = tests.filter(
            (pl.col(name) - printed[name]).abs() <= numbers.half_unit(pl.lit(printed[numbers.text_of(name)]))
        )
    is_anothers = len(given) > 1 and len(tests) == 1 and tests["index"][0] != ties.test[row]
    return f"; these are the numbers of {ties.expected.name(tests['index'][0])}" if is_anothers else ""


def under_other_names(ties: Ties) -> Iterator[Finding]:
    """A row whose id is one test's, and whose label is not."""

    def describe(row: int) -> str:
        id_ = ties.expected.ids([int(ties.test[row])])[0]
        return f"has the test {id_} beside '{ties.conflicts[int(ties.claim[row])]}', which is not its registered name"

    if ties.conflicts:
        for rows in ties.groups(np.isin(ties.claim, list(ties.conflicts))):
            remedy = "Use the registered id and label, so that no result is shown under another's name."
            yield ties.finding("value-mismatch", rows, describe, remedy)


def doubtful_estimates(ties: Ties, wrong: Bools) -> Iterator[Finding]:
    """Estimates that differ from the recorded ones, and may be another measure or the other way round."""
    comparison, answered = ties.comparison, ties.answered
    estimates = comparison.estimates
    is_inflated = _is_near_miss_in_summary(ties)
    if not (estimates.other_measure | estimates.reversed | is_inflated).any():
        return
    is_unnamed = estimates.other_measure & (ties.column("measure") == Measure.UNNAMED)
    is_this_result = comparison.agreed("p", "adjusted") | ties.in_table | comparison.given("lower")
    is_unexplained = is_unnamed | (estimates.contrary & comparison.rejected)
    doubtful = (is_unexplained & is_this_result) | _may_be_reversed(ties) | _is_turned_alone(ties) | is_inflated
    for rows in _by_place(ties, doubtful & ~wrong):
        passage = ties.claims.passages[ties.passage[rows[0]]]
        key = answered.keys.of_estimates(passage)
        if not answered.is_aside(key, passage.file):
            ask = "Is this another measure, or the groups compared the other way round? If so, the paper should say which."
            yield ties.question("match-unsure", rows, partial(_describe, ties), ask, key)


def _is_near_miss_in_summary(ties: Ties) -> Bools:
    """An abstract's estimate that stands nowhere else, and is written just like the right one: 1.84 for 0.84."""
    comparison = ties.comparison
    is_near_miss = np.zeros(len(ties.claim), bool)
    in_summary = ties.of_passage(lambda passage: passage.prominent)
    if not in_summary.any() or not comparison.prints("estimate"):
        return is_near_miss
    agreed, written = comparison.agreed("estimate"), comparison.written("estimate")
    in_body = {
        claim.printed.get("estimate", "").lstrip("-")
        for claim in ties.claims.typeset
        if not ties.claims.passages[claim.passage].prominent
    }
    for row in np.flatnonzero(in_summary & comparison.given("estimate") & ~agreed).tolist():
        right = np.flatnonzero(agreed & (ties.test == ties.test[row]))
        ratio = np.abs(written.values[right] / written.values[row])
        is_alike = (
            (written.half_unit[right] == written.half_unit[row]) & (ratio > 1 / _NEAR_MISS) & (ratio < _NEAR_MISS)
        )
        is_near_miss[row] = (
            is_alike.any() and not in_summary[right].any() and written.text[row].lstrip("-") not in in_body
        )
    return is_near_miss


def _by_place(ties: Ties, faulty: Bools) -> list[Ints]:
    rows = np.flatnonzero(faulty)
    place = np.unique([passage.name for passage in ties.claims.passages], return_inverse=True)[1][ties.passage[rows]]
    return [rows[place == one] for one in dict.fromkeys(place.tolist())]


def unreadable(ties: Ties) -> Iterator[Finding]:
    cells = ties.comparison.printed["unreadable"]
    if not cells.count():
        return

    def describe(row: int) -> str:
        return f"has '{cells[row][:60]}' for {ties.name(row)}, which is not clearly a p-value or a decision"

    for rows in ties.groups(cells.is_not_null().to_numpy() & ties.is_registered):
        ask = "What is meant? Write a number such as 0.03 or <0.001, or: significant, not significant, not tested."
        yield ties.question("unread", rows, describe, ask)
