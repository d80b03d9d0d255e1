"""Is a hierarchy of tests given in the order that was registered?"""

from collections.abc import Iterator

import numpy as np

from ledger.audit.paper import messages
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching.ties import Ties
from ledger.decide.family import FamilyOutcome
from ledger.frames import numbers
from ledger.model.verdict import Finding

_MOST_SEARCHED = 1_000  # tests, for their names in a sentence
_MOST_NAMED = 8


def check_tests_keep_their_order(ties: Ties) -> Iterator[Finding]:
    """A column of ranks, or a sentence that lists a hierarchy, must give the registered order."""
    for family in ties.expected.families:
        if family.family.method.is_a_sequence:
            yield from _check_ranks(ties, family)
            yield from _check_sentences(ties, family)


def _check_ranks(ties: Ties, family: FamilyOutcome) -> Iterator[Finding]:
    if not ties.comparison.printed["rank"].count():
        return

    def describe(row: int) -> str:
        return f"moves {ties.name(row)} up the hierarchy"

    ranks = numbers.floats(ties.comparison.printed, "rank")
    for rows in ties.groups(ties.is_in(family.span) & ~np.isnan(ranks)):
        rows_by_rank = rows[np.lexsort((ties.test[rows], ranks[rows]))]
        tests = ties.test[rows_by_rank]  # a test's number is its place in the registered order
        earliest_still_to_come = np.minimum.accumulate(tests[::-1])[::-1]
        moved_up = rows_by_rank[tests > earliest_still_to_come]
        if len(moved_up):
            yield ties.finding("family-changed", moved_up, describe, _remedy(family, ties.expected))


def _check_sentences(ties: Ties, family: FamilyOutcome) -> Iterator[Finding]:
    for statement in ties.claims.statements:
        if statement.kind != "order":
            continue
        tests = ties.names.order_in(statement.location.quote, family.span[:_MOST_SEARCHED])
        if tests != sorted(tests):
            subject = messages.subject(statement.location, ties.claims.passages[statement.passage])
            yield Finding(
                code="family-changed",
                family=family.family.id,
                ids=ties.expected.ids(tests),
                locations=[statement.location],
                message=f"{subject} gives the tests in another order. {_remedy(family, ties.expected)}",
            )


def _remedy(family: FamilyOutcome, expected: Expected) -> str:
    order = ", then ".join(map(expected.name, family.span[:_MOST_NAMED]))
    if len(family.span) > _MOST_NAMED:
        order += ", and so on"
    return f"The registered order is {order}. {messages.AS_REGISTERED}"
