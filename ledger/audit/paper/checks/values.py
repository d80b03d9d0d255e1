"""Is every printed value the recorded one?"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl

from ledger.audit.paper.checks import diagnosis, estimates
from ledger.audit.paper.matching import agreements
from ledger.audit.paper.matching.comparison import MARKED_BOUNDS
from ledger.audit.paper.matching.scales import ESTIMATE_PARTS
from ledger.audit.paper.matching.ties import Describe, Ties
from ledger.frames import numbers
from ledger.model.claims import Passage
from ledger.model.verdict import Finding
from ledger.procedures.core import Bools

_MOST_SEARCHED = 1_000  # tests, for the one whose numbers a claim has
_DIGITS_SHOWN = 6
_LONGEST_CELL = 60  # characters that a message quotes
_PHRASES = {
    "adjusted": "an adjusted p of",
    "lower": "a lower limit of",
    "upper": "an upper limit of",
    "estimate": "an estimate of",
    "statistic": "a statistic of",
    "se": "a standard error of",
    "bf10": "a BF10 of",
    "bf01": "a BF01 of",
}


def find_wrong(ties: Ties) -> Bools:
    """Mark the ties that print a wrong value. A false star is a wrong decision, and is left to `decisions`."""
    is_wrong = estimates.find_wrong(ties)
    for quantity, agreement in ties.comparison.by_quantity.items():
        if quantity not in MARKED_BOUNDS and quantity not in ESTIMATE_PARTS:
            is_wrong |= agreement.wrong
    return is_wrong


def check_values_are_the_recorded_ones(ties: Ties, has_wrong_value: Bools) -> Iterator[Finding]:
    """Each printed value must be the recorded or recomputed one, to the digits printed."""
    if not has_wrong_value.any():
        return
    has_wrong_evidence = ties.comparison.wrong(*numbers.EVIDENCE)
    has_wrong_adjusted = ties.comparison.wrong("adjusted")
    remedy = "Print the recorded and recomputed values, which `ledger report` writes; label any other analysis as such."
    for rows in ties.groups(has_wrong_value):
        finding = ties.finding("value-mismatch", rows, partial(_describe, ties), remedy)
        if has_wrong_adjusted[rows].any() and not has_wrong_evidence[rows].any():
            finding = diagnosis.explain_adjusted_values(ties, rows, finding)
        yield finding


def check_labels_go_with_their_ids(ties: Ties) -> Iterator[Finding]:
    """A row that has one test's id must not have another label."""
    if not ties.conflicts:
        return

    def describe(row: int) -> str:
        (id_,) = ties.expected.ids([int(ties.test[row])])
        label = ties.conflicts[int(ties.claim[row])]
        return f"has the test {id_} beside '{label}', which is not its registered name"

    remedy = "Use the registered id and label, so that no result is shown under another's name."
    for rows in ties.groups(np.isin(ties.claim, list(ties.conflicts))):
        yield ties.finding("value-mismatch", rows, describe, remedy)


def ask_about_doubtful_estimates(ties: Ties, has_wrong_value: Bools) -> Iterator[Finding]:
    """An estimate that is not the recorded one may be another measure, or the other way round."""
    ask = "Is this another measure, or the groups compared the other way round? If so, the paper should say which."
    is_doubtful = estimates.find_doubtful(ties) & ~has_wrong_value
    for question in _ask_by_place(ties, is_doubtful, ties.answers.keys.of_estimates, partial(_describe, ties), ask):
        # To answer with the test is to say that the recorded estimate is meant, which makes the printed one wrong.
        yield question.model_copy(update={"candidates": question.ids})


def ask_about_other_statistics(ties: Ties, has_wrong_value: Bools) -> Iterator[Finding]:
    """Beside the recorded result, another statistic or standard error is a slip, or else is of another kind."""
    ask = "Is it of another kind, or from another model? If so, the paper should say which; if not, correct it."
    for quantity in ("statistic", "se"):
        if not ties.comparison.prints(quantity):
            continue
        differs = _differs_in_the_recorded_result(ties, quantity) & ~has_wrong_value
        key_of = partial(ties.answers.keys.of_quantity, quantity=quantity)
        yield from _ask_by_place(ties, differs, key_of, partial(_describe_quantity, ties, quantity), ask)


def _ask_by_place(
    ties: Ties, is_doubtful: Bools, key_of: Callable[[Passage], str], describe: Describe, ask: str
) -> Iterator[Finding]:
    """Ask once of each table or section that the checker has not set aside."""
    for rows in ties.by_place(is_doubtful):
        passage = ties.claims.passages[ties.passage[rows[0]]]
        key = key_of(passage)
        if not ties.answers.is_aside(key, passage.file):
            finding = ties.finding("match-unsure", rows, describe, ask)
            yield finding.model_copy(update={"severity": "asks", "key": key})


def _differs_in_the_recorded_result(ties: Ties, quantity: str) -> Bools:
    comparison = ties.comparison
    rows, printed, recorded = agreements.supporting_ranges(comparison, quantity)
    agrees = comparison.agreed(quantity)
    is_excused = agrees[rows] | ~printed.is_finite
    # Where the paper gives the recorded one too, a row without the recorded p is of a further analysis.
    is_given_elsewhere = np.isin(ties.test[rows], ties.test[agrees])
    is_excused |= is_given_elsewhere & ~comparison.agreed("p", "adjusted")[rows]
    if quantity == "statistic":  # an F or a χ² on one degree of freedom is the square of a t or a z
        is_excused |= printed.overlaps(recorded.mapped(np.square)) | recorded.overlaps(printed.mapped(np.square))
        is_this_result = comparison.agreed("p", "adjusted", "estimate")[rows]
    else:  # a standard error changes with its estimate's scale, so the estimate must be the very one recorded
        estimate = comparison.written("estimate").take(rows).printed_range()
        is_this_result = estimate.overlaps(comparison.recorded_at("estimate", rows).recorded_range())
        is_this_result &= comparison.agreed("estimate")[rows]
    differs = comparison.nowhere()
    differs[rows] = is_this_result & ~is_excused
    return np.asarray(differs & ties.is_registered)


def ask_about_unreadable_cells(ties: Ties) -> Iterator[Finding]:
    """A cell that should hold a registered test's evidence or decision must clearly hold one."""
    cells = ties.comparison.printed["unreadable"]
    if not cells.count():
        return

    def describe(row: int) -> str:
        return f"has '{cells[row][:_LONGEST_CELL]}' for {ties.name(row)}, which is not clearly a p-value or a decision"

    ask = "What is meant? Write a number such as 0.03 or <0.001, or: significant, not significant, not tested."
    for rows in ties.groups(cells.is_not_null().to_numpy() & ties.is_registered):
        yield ties.question("unread", rows, describe, ask)


def _describe(ties: Ties, row: int) -> str:
    return _describe_quantity(ties, _quantity_at_fault(ties, row), row)


def _describe_quantity(ties: Ties, quantity: str, row: int) -> str:
    phrase = _PHRASES.get(quantity, quantity.replace("_", " "))
    printed = show_value(ties.comparison.printed, quantity, row)
    description = f"gives {ties.name(row)} {phrase} {printed}, but {_describe_truth(ties, quantity, row)}"
    owner = _only_test_with_its_numbers(ties, row)
    if owner is not None and owner != ties.test[row]:
        description += f"; these are the numbers of {ties.expected.name(owner)}"
    return description


def show_value(frame: pl.DataFrame, quantity: str, row: int) -> str:
    """Write a printed or recorded value as a message gives it, or "" if there is none."""
    cells = frame.row(row, named=True)
    return numbers.show(cells[quantity], cells.get(numbers.text_of(quantity)), digits=_DIGITS_SHOWN)


def _quantity_at_fault(ties: Ties, row: int) -> str:
    for quantity, agreement in ties.comparison.by_quantity.items():
        if agreement.wrong[row] and quantity not in MARKED_BOUNDS:
            return quantity
    # No number is wrong in itself, so the fault is an estimate of another measure, or the other way round.
    printed_parts = [part for part in ESTIMATE_PARTS if ties.comparison.printed[part][row] is not None]
    return printed_parts[0]


def _describe_truth(ties: Ties, quantity: str, row: int) -> str:
    recorded_quantity = _recorded_as(quantity)
    recorded = show_value(ties.comparison.recorded, recorded_quantity, row)
    if quantity == "adjusted":
        return _describe_adjusted(ties, int(ties.test[row]), recorded)
    recorded = recorded or "no value"
    if recorded_quantity != quantity:
        return f"the ledger has {recorded_quantity} {recorded}"
    return f"the ledger has {recorded}"


def _recorded_as(quantity: str) -> str:
    """The ledger has p for a printed -log10 p, and BF10 for a printed BF01."""
    if quantity in numbers.LOG_SCALES:
        return numbers.LOG_SCALES[quantity].evidence
    return "bf10" if quantity == "bf01" else quantity


def _describe_adjusted(ties: Ties, test: int, adjusted: str) -> str:
    if not adjusted:
        return ties.expected.decision_with_reason(test)
    family = ties.expected.family_of(test)
    if family and family.family.method.is_recomputed:
        return f"recomputed it is {adjusted}"
    return f"as recorded it is {adjusted}"


def _only_test_with_its_numbers(ties: Ties, row: int) -> int | None:
    """One number may agree by chance, so it takes two."""
    printed = ties.comparison.printed.row(row, named=True)
    conditions = []
    for quantity in ("p", "adjusted", "estimate", "lower"):
        text = printed[numbers.text_of(quantity)]
        if text and numbers.is_plain(text):
            distance = (pl.col(quantity) - printed[quantity]).abs()
            conditions.append(distance <= numbers.last_digit(text) / 2)
    if len(conditions) < 2:
        return None
    searched = ties.expected.frame.head(min(ties.expected.registered_count, _MOST_SEARCHED))
    tests = searched.with_row_index().filter(conditions)["index"]
    return int(tests[0]) if len(tests) == 1 else None
