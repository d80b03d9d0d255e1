"""Is each test given the role, the family and the place in its hierarchy that were registered?"""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from ledger.audit.paper import messages
from ledger.audit.paper.expected import Expected
from ledger.audit.paper.matching.ties import Ties
from ledger.claims import meanings
from ledger.decide.family import FamilyOutcome
from ledger.frames import lookup, numbers
from ledger.model.claims import Role
from ledger.model.dossier import NOT_TESTED
from ledger.model.verdict import Finding
from ledger.patterns import pattern
from ledger.procedures.core import Bools

BLANK = pattern(r"[-–—\s]*|NA", re.IGNORECASE)
_MOST_LOOKED_AT = 1_000


def switched(ties: Ties) -> Iterator[Finding]:
    """Behind a closed gate, "exploratory" is right."""
    comparison, said = ties.comparison, ties.column("role")
    if not said.any():
        return
    registered = ties.expected.roles[comparison.family]
    is_tested = (comparison.decision != NOT_TESTED) & comparison.has_value
    is_demoted = (said == Role.EXPLORATORY) & is_tested
    is_swapped = np.isin(said, (Role.PRIMARY, Role.SECONDARY)) & (registered != Role.UNSTATED) & (said != registered)
    faulty = (is_demoted | is_swapped) & ties.is_registered & ~_is_of_another_analysis(ties)

    def describe(row: int) -> str:
        role = Role(registered[row]).name.lower() if registered[row] else "a confirmatory test"
        return f"calls {ties.name(row)} {Role(said[row]).name.lower()}, but it was registered as {role}"

    refused = faulty & ties.is_sure
    for rows in ties.groups(refused):
        yield ties.finding("family-changed", rows, describe, messages.AS_REGISTERED)
    for rows in ties.groups(faulty & ~np.isin(ties.test, ties.test[refused])):
        ask = "Is this said of that registered test? If so, it must have its registered role."
        yield ties.question("match-unsure", rows, lambda row: f"seems to say this: it {describe(row)}", ask)


def _is_of_another_analysis(ties: Ties) -> Bools:
    """An exploratory row whose numbers are not the test's is an exploratory analysis of its outcome."""
    comparison = ties.comparison
    has_numbers = comparison.any_of([comparison.given(name) for name in ("p", "adjusted", "estimate")])
    in_table = ties.in_table
    return np.asarray((ties.column("role") == Role.EXPLORATORY) & (has_numbers | in_table) & ~comparison.agreed())


def family_named(wording: str, expected: Expected) -> FamilyOutcome | None:
    """By its id, or by a phrase that holds it, such as "Secondary outcomes"."""
    for family in expected.families:
        if family.family.id == wording.strip():
            return family
    said, *ids = lookup.folded(pl.Series([wording, *(family.family.id for family in expected.families)]))
    with_ids = zip(expected.families, ids, strict=True)
    held = [family for family, id_ in with_ids if re.search(rf"(?<!\w){re.escape(id_)}(?!\w)", said)]
    return max(held, key=lambda family: len(family.family.id), default=None)


def regrouped(ties: Ties) -> Iterator[Finding]:
    """A column of families may use the authors' own words, but must not move a test or split a family."""
    stated = ties.comparison.printed["family"]
    if not stated.count():
        return
    family = ties.comparison.family
    by_table: dict[int, list[tuple[int, str]]] = {}
    for row in ties.first_of_each(stated)[:_MOST_LOOKED_AT].tolist():
        if not BLANK.fullmatch(stated[row]):
            by_table.setdefault(ties.passage[row], []).append((family[row], stated[row]))
    faulty = np.zeros(len(ties.claim), bool)
    for passage, pairs in by_table.items():
        for index, wording in _misplaced(pairs, ties.expected):
            faulty |= (ties.passage == passage) & (family == index) & (stated == wording).fill_null(False).to_numpy()
    if not faulty.any():
        return

    def describe(row: int) -> str:
        id_ = ties.expected.families[family[row]].family.id
        return f"puts {ties.name(row)} in '{stated[row]}', but it was registered with the rest of family '{id_}'"

    is_a_switch_of_role = (ties.column("role") != Role.UNSTATED) & (ties.expected.roles[family] != Role.UNSTATED)
    for rows in ties.groups(faulty & ~is_a_switch_of_role):
        yield ties.finding("family-changed", rows, describe, messages.AS_REGISTERED)


def _misplaced(pairs: list[tuple[int, str]], expected: Expected) -> list[tuple[int, str]]:
    """Each pair is a registered family, and what the table calls it in some row."""
    meant = {wording: family_named(wording, expected) for _, wording in pairs}
    if not any(meant.values()):
        return [] if _is_a_fair_renaming(pairs, expected) else pairs
    named_in_some_row = {family for family, wording in pairs if meant[wording]}
    return [
        (family, wording)
        for family, wording in pairs
        if family in named_in_some_row and meant[wording] is not expected.families[family]
    ]


def _is_a_fair_renaming(pairs: list[tuple[int, str]], expected: Expected) -> bool:
    """One new name for each family; or a column that is not of families of tests at all, but of plants, say."""
    called = lookup.folded(pl.Series([wording for _, wording in pairs], dtype=pl.String)).to_list()
    families = [family for family, _ in pairs]
    distinct = set(zip(families, called, strict=True))
    speaks_of_tests = any(meanings.roles_in(name) or re.search("outcome|famil|end ?point", name) for name in called)
    are_too_many = len(distinct) > 2 * len(expected.families) + 1
    return are_too_many or not speaks_of_tests or len(set(families)) == len(set(called)) == len(distinct)


def reordered(ties: Ties) -> Iterator[Finding]:
    """The order of a hierarchy, as a column of ranks gives it, or a sentence."""
    for family in ties.expected.families:
        if family.family.method.is_a_sequence:
            yield from _reordered_in_tables(ties, family)
            yield from _reordered_in_text(ties, family)


def _reordering(family: FamilyOutcome, expected: Expected) -> str:
    order = ", then ".join(map(expected.name, family.span[:8]))
    return f"The registered order is {order}{', and so on' if len(family.span) > 8 else ''}. {messages.AS_REGISTERED}"


def _reordered_in_tables(ties: Ties, family: FamilyOutcome) -> Iterator[Finding]:
    def describe(row: int) -> str:
        return f"moves {ties.name(row)} up the hierarchy"

    rank = numbers.floats(ties.comparison.printed, "rank")
    is_ranked = ~np.isnan(rank) & (ties.test >= family.span.start) & (ties.test < family.span.stop)
    for rows in ties.groups(is_ranked):
        by_rank = rows[np.lexsort((ties.test[rows], rank[rows]))]
        tests = ties.test[by_rank]
        too_early = by_rank[tests > np.minimum.accumulate(tests[::-1])[::-1]]
        if len(too_early):
            remedy = _reordering(family, ties.expected)
            yield ties.finding("family-changed", too_early, describe, remedy)


def _reordered_in_text(ties: Ties, family: FamilyOutcome) -> Iterator[Finding]:
    for statement in ties.claims.statements:
        if statement.kind != "order":
            continue
        tests = ties.names.order_in(statement.location.quote, family.span[:_MOST_LOOKED_AT])
        if tests != sorted(tests):
            subject = messages.subject(statement.location, ties.claims.passages[statement.passage])
            yield Finding(
                code="family-changed",
                family=family.family.id,
                ids=ties.expected.ids(tests),
                locations=[statement.location],
                message=f"{subject} gives the tests in another order. {_reordering(family, ties.expected)}",
            )
