"""Every printed value must be the recorded one."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from ledger.audit.paper.checks import diagnosis, estimates
from ledger.audit.paper.matching.comparison import MARKS
from ledger.audit.paper.matching.scales import PARTS
from ledger.audit.paper.matching.ties import Ties
from ledger.frames import numbers
from ledger.model.verdict import Finding
from ledger.procedures.core import Bools

_REMEDY = "Print the recorded and recomputed values, which `ledger report` writes; label any other analysis as such."
_MOST_SEARCHED = 1_000  # tests, for the one whose numbers a claim has
_NAMES = {
    "adjusted": "an adjusted p of",
    "lower": "a lower limit of",
    "upper": "an upper limit of",
    "estimate": "an estimate of",
    "bf10": "a BF10 of",
    "bf01": "a BF01 of",
}


def is_wrong(ties: Ties) -> Bools:
    """A false mark is a wrong decision, and is left to `decisions`."""
    comparison = ties.comparison
    others = [name for name in comparison.by_quantity if name not in (*MARKS, *PARTS)]
    wrong = comparison.wrong(*others) if others else np.zeros(len(ties.claim), bool)
    return np.asarray(wrong | estimates.are_wrong(ties))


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
    kind = numbers.LOG_SCALES[name].evidence if name in numbers.LOG_SCALES else "bf10" if name == "bf01" else name
    true = numbers.show(recorded[kind], recorded.get(numbers.text_of(kind)), digits=6)
    if name == "adjusted":
        truth = (
            f"{'recomputed' if _is_recomputed(ties, row) else 'as recorded'} it is {true}"
            if true
            else ties.expected.decision_with_reason(int(ties.test[row]))
        )
    elif name != kind:
        truth = f"the ledger has {kind} {true or 'no value'}"
    else:
        truth = f"the ledger has {true or 'no value'}"
    return f"gives {ties.name(row)} {_NAMES.get(name, name.replace('_', ' '))} {shown}, but {truth}{_owner(ties, row)}"


def _is_recomputed(ties: Ties, row: int) -> bool:
    return bool(ties.comparison.of_family(lambda one: one.family.method.is_recomputed)[row])


def _owner(ties: Ties, row: int) -> str:
    """Names the other test whose numbers these are, if there is just one."""
    printed = ties.comparison.printed.row(row, named=True)
    tests = ties.expected.frame.head(min(ties.expected.registered, _MOST_SEARCHED)).with_row_index()
    texts = {name: printed[numbers.text_of(name)] for name in ("p", "adjusted", "estimate", "lower")}
    given = [name for name, text in texts.items() if text and text[0] not in "<>n"]
    for name in given:
        tests = tests.filter((pl.col(name) - printed[name]).abs() <= numbers.last_digit(texts[name]) / 2)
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
    ask = "Is this another measure, or the groups compared the other way round? If so, the paper should say which."
    for rows in ties.by_place(estimates.are_doubtful(ties) & ~wrong):
        passage = ties.claims.passages[ties.passage[rows[0]]]
        key = ties.answered.keys.of_estimates(passage)
        if not ties.answered.is_aside(key, passage.file):
            yield ties.question("match-unsure", rows, partial(_describe, ties), ask, key)


def unreadable(ties: Ties) -> Iterator[Finding]:
    cells = ties.comparison.printed["unreadable"]
    if not cells.count():
        return

    def describe(row: int) -> str:
        return f"has '{cells[row][:60]}' for {ties.name(row)}, which is not clearly a p-value or a decision"

    for rows in ties.groups(cells.is_not_null().to_numpy() & ties.is_registered):
        ask = "What is meant? Write a number such as 0.03 or <0.001, or: significant, not significant, not tested."
        yield ties.question("unread", rows, describe, ask)
