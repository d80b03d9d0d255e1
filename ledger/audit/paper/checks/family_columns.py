"""Do columns such as `level` and `procedure` give each test those of its registered family?"""

from collections.abc import Iterator

import numpy as np

from ledger.audit.paper import messages
from ledger.audit.paper.checks import parameters
from ledger.audit.paper.checks.parameters import CODE_BY_KIND, LEVEL_KINDS
from ledger.audit.paper.matching.ties import Ties
from ledger.frames import numbers
from ledger.model.verdict import Finding
from ledger.procedures.core import Bools, Ints


def check_levels_and_procedures_beside_tests(ties: Ties) -> Iterator[Finding]:
    """A level, threshold, procedure or criterion that stands beside a test must be the registered one."""
    for kind in (*LEVEL_KINDS, "procedure", "criterion"):
        if ties.comparison.printed[kind].count():
            for rows in ties.groups(_disagrees(ties, kind)):
                yield _refusal(ties, kind, rows)


def _disagrees(ties: Ties, kind: str) -> Bools:
    """A column mostly repeats itself, so each of its values is judged once for each table and family."""
    printed = ties.comparison.printed
    column = printed[kind]
    texts = printed.get_column(numbers.text_of(kind), default=column)
    disagrees = ties.comparison.nowhere()
    for row in ties.first_of_each(column)[: parameters.MOST_THRESHOLDS].tolist():
        stated = texts[row] or str(column[row])
        family = ties.comparison.family[row]
        if _says_nothing(kind, stated) or parameters.agrees(kind, stated, ties.expected.families[family]):
            continue
        has_this_value = (column == column[row]).fill_null(False).to_numpy()
        disagrees |= has_this_value & (ties.comparison.family == family)
    if kind in LEVEL_KINDS and disagrees.any():
        disagrees &= ~_is_its_tests_threshold(ties, kind)
    return disagrees


def _says_nothing(kind: str, stated: str) -> bool:
    lists_covariates = kind == "procedure" and parameters.procedure_in(stated) is None  # under "Adjustment"
    return lists_covariates or parameters.is_blank(stated)


def _is_its_tests_threshold(ties: Ties, kind: str) -> Bools:
    """A long family has more thresholds than `parameters.agrees` tries."""
    by_test = np.concatenate([family.thresholds for family in ties.expected.families])
    thresholds = by_test.take(ties.test, mode="clip")
    stated = numbers.floats(ties.comparison.printed, kind)
    is_its_threshold = np.isclose(stated, thresholds, rtol=parameters.TRUNCATION, atol=0)
    if kind == "threshold":
        is_its_threshold |= np.isnan(thresholds)  # an untested row has none to be wrong about
    return np.asarray(is_its_threshold)


def _refusal(ties: Ties, kind: str, rows: Ints) -> Finding:
    """The fault is the family's, so the finding quotes one row and names no test."""
    first_row = int(rows[0])
    family = ties.expected.families[ties.comparison.family[first_row]]
    stated = str(ties.comparison.printed[kind][first_row])
    difference = parameters.describe_difference(kind, stated, [family])
    finding = ties.finding(CODE_BY_KIND[kind], rows[:1], lambda _: difference, messages.AS_REGISTERED)
    return finding.model_copy(update={"ids": []})
