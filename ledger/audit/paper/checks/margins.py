"""Are the margins of equivalence and non-inferiority the registered ones?"""

from collections.abc import Iterator

import numpy as np

from ledger.audit.paper import messages
from ledger.audit.paper.checks.findings import ask_instead
from ledger.audit.paper.matching.ties import Ties
from ledger.frames import numbers
from ledger.model.claims import Statement
from ledger.model.manuscript import Location
from ledger.model.plan import Hypothesis
from ledger.model.verdict import Finding
from ledger.procedures.core import Floats

_COARSEST_ROUNDING = 50  # a rounded margin is within one part in so many of the exact one


def check_margins_are_the_registered_ones(ties: Ties) -> Iterator[Finding]:
    """A paper that states margins must state a registered one, and beside a test's result, that test's."""
    hypotheses = ties.expected.hypotheses
    with_margins = {test: hypothesis for test, hypothesis in hypotheses.items() if hypothesis.margin is not None}
    statements = [statement for statement in ties.claims.statements if statement.kind == "margin"]
    if not with_margins or not statements:
        return
    registered = list(with_margins.values())
    if not _any_fits(statements, registered):
        yield _refusal(ties, statements[0], registered)
        return

    for in_sentence in _by_sentence(statements):
        first = in_sentence[0]
        reported = [with_margins[test] for test in _tests_beside(ties, first) if test in with_margins]
        if not reported or _any_fits(in_sentence, reported):
            continue
        if _any_fits(statements, reported):  # it is right elsewhere, so this may be the same in other units
            yield _question(ties, first, reported)
        else:
            yield _refusal(ties, first, reported)


def _by_sentence(statements: list[Statement]) -> list[list[Statement]]:
    by_sentence: dict[Location, list[Statement]] = {}
    for statement in statements:
        by_sentence.setdefault(statement.location, []).append(statement)
    return list(by_sentence.values())


def _tests_beside(ties: Ties, statement: Statement) -> list[int]:
    """Return the tests whose numbers stand in the statement's sentence."""
    if ties.claims.passages[statement.passage].is_table:
        return []
    start, _ = statement.location.span or (0, 0)
    in_its_sentence = (ties.passage == statement.passage) & (ties.column("start") == start)
    tests = ties.test[in_its_sentence & ties.comparison.agreed()]
    return list(dict.fromkeys(tests.tolist()))


def _unsigned_margins(hypotheses: list[Hypothesis]) -> Floats:
    """A hypothesis has one margin, or a lower and an upper one."""
    margins = [np.array(hypothesis.margin, float, ndmin=1) for hypothesis in hypotheses]
    return np.asarray(np.abs(np.concatenate(margins)))


def _any_fits(statements: list[Statement], hypotheses: list[Hypothesis]) -> bool:
    """A margin of 1.25 may also be stated as its inverse, 0.8, as its distance from 1, or as a percentage."""
    margins = _unsigned_margins(hypotheses)
    plain_forms = np.concatenate([margins, 1 / margins, np.abs(1 - margins)])
    forms = np.concatenate([plain_forms, 100 * plain_forms, plain_forms / 100])
    for statement in statements:
        tolerance = np.minimum(numbers.last_digit(statement.value) / 2, forms / _COARSEST_ROUNDING)
        if (np.abs(forms - float(statement.value)) <= tolerance).any():
            return True
    return False


def _refusal(ties: Ties, statement: Statement, hypotheses: list[Hypothesis]) -> Finding:
    return Finding(
        code="value-mismatch",
        ids=[hypothesis.id for hypothesis in hypotheses],
        locations=[statement.location],
        message=f"{_describe(ties, statement, hypotheses)} {messages.AS_REGISTERED}",
    )


def _question(ties: Ties, statement: Statement, hypotheses: list[Hypothesis]) -> Finding:
    passage = ties.claims.passages[statement.passage]
    key = ties.answers.keys.of_place(passage.file, passage.place, "margin")
    message = f"{_describe(ties, statement, hypotheses)} Is that the same margin, in other units?"
    refusal = _refusal(ties, statement, hypotheses)
    return ask_instead(refusal, ties.answers, code="match-unsure", key=key, message=message)


def _describe(ties: Ties, statement: Statement, hypotheses: list[Hypothesis]) -> str:
    subject = messages.subject(statement.location, ties.claims.passages[statement.passage])
    margins = [f"{margin:g}" for margin in _unsigned_margins(hypotheses)]
    registered = " and ".join(dict.fromkeys(margins))
    return f"{subject} gives the margin as {statement.value}, where the plan has {registered}."
