"""Is each test called primary or secondary, as it was registered?"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ledger.audit.paper import messages
from ledger.audit.paper.checks.findings import hedged
from ledger.audit.paper.matching.ties import Ties
from ledger.model.claims import Role
from ledger.model.dossier import NOT_TESTED
from ledger.model.verdict import Finding
from ledger.procedures.core import Bools, Ints


def check_tests_keep_their_roles(ties: Ties) -> Iterator[Finding]:
    """A primary test must not be called secondary, nor a secondary one primary, nor either exploratory."""
    stated = ties.column("role")
    if not stated.any():
        return
    is_switched = (_is_swapped(ties, stated) | _is_demoted(ties, stated)) & ties.is_registered
    if not is_switched.any():
        return
    describe = partial(_describe, ties, stated)

    refused = is_switched & ties.is_sure
    for rows in ties.groups(refused):
        yield ties.finding("family-changed", rows, describe, messages.AS_REGISTERED)

    is_of_a_refused_test = np.isin(ties.test, ties.test[refused])
    ask = "Is this said of that registered test? If so, it must have its registered role."
    for rows in ties.groups(is_switched & ~is_of_a_refused_test):
        yield ties.question("match-unsure", rows, hedged(describe), ask)


def _is_swapped(ties: Ties, stated: Ints) -> Bools:
    registered = ties.expected.roles.astype(np.int8)[ties.comparison.family]
    called_primary = (stated == Role.PRIMARY) & (registered == Role.SECONDARY)
    called_secondary = (stated == Role.SECONDARY) & (registered == Role.PRIMARY)
    return np.asarray(called_primary | called_secondary)


def _is_demoted(ties: Ties, stated: Ints) -> Bools:
    """A test may be called exploratory only if it was not tested, as behind a closed gate."""
    comparison = ties.comparison
    called_exploratory = np.asarray(stated == Role.EXPLORATORY)
    if not called_exploratory.any():
        return called_exploratory
    was_tested = (comparison.decision != NOT_TESTED) & comparison.has_value
    # A result whose numbers are not the test's is an exploratory analysis of the same outcome.
    has_numbers = comparison.given("p") | comparison.given("adjusted") | comparison.given("estimate")
    is_another_analysis = (has_numbers | ties.in_table) & ~comparison.agreed()
    return np.asarray(called_exploratory & was_tested & ~is_another_analysis)


def _describe(ties: Ties, stated: Ints, row: int) -> str:
    role = Role(ties.expected.roles[ties.comparison.family[row]])
    registered_as = role.name.lower() if role else "a confirmatory test"
    return f"calls {ties.name(row)} {Role(stated[row]).name.lower()}, but it was registered as {registered_as}"
