"""Are the margins of equivalence and non-inferiority the registered ones? A paper may give one again in other units."""

from collections.abc import Iterator

import numpy as np

from ledger.audit.paper import messages
from ledger.audit.paper.matching.ties import Ties
from ledger.frames import numbers
from ledger.model.claims import Statement
from ledger.model.plan import Hypothesis
from ledger.model.verdict import Finding
from ledger.procedures.core import Floats


def changed(ties: Ties) -> Iterator[Finding]:
    with_margins = {test: one for test, one in ties.expected.hypotheses.items() if one.margin is not None}
    stated = [statement for statement in ties.claims.statements if statement.kind == "margin"]
    if not with_margins or not stated:
        return
    if not _any_fits(stated, list(with_margins.values())):
        yield _finding(ties, stated[0], list(with_margins.values()))
        return
    for sentence in dict.fromkeys(statement.location for statement in stated):
        here = [statement for statement in stated if statement.location == sentence]
        reported = [with_margins[test] for test in _tests_in(ties, here[0]) if test in with_margins]
        if reported and not _any_fits(here, reported):
            finding = _finding(ties, here[0], reported)
            yield _as_a_question(ties, finding, here[0]) if _any_fits(stated, reported) else finding


def _tests_in(ties: Ties, statement: Statement) -> list[int]:
    """Those whose numbers stand in its sentence."""
    start, _ = statement.location.span or (0, 0)
    is_there = (ties.passage == statement.passage) & (ties.column("start") == start)
    return list(dict.fromkeys(ties.test[is_there & ties.comparison.agreed() & ~ties.in_table].tolist()))


def _sizes(hypotheses: list[Hypothesis]) -> Floats:
    return np.abs([margin for hypothesis in hypotheses for margin in np.ravel([hypothesis.margin])]).astype(float)


def _any_fits(stated: list[Statement], hypotheses: list[Hypothesis]) -> bool:
    """As it was registered, or as its inverse, its distance from 1, or a percentage."""
    margins = _sizes(hypotheses)
    forms = np.concatenate([margins, 1 / margins, np.abs(1 - margins)])
    forms = np.concatenate([forms, 100 * forms, forms / 100])
    return any(
        (np.abs(forms - float(one.value)) <= np.minimum(numbers.last_digit(one.value) / 2, forms / 50)).any()
        for one in stated
    )


def _finding(ties: Ties, statement: Statement, hypotheses: list[Hypothesis]) -> Finding:
    subject = messages.subject(statement.location, ties.claims.passages[statement.passage])
    registered = " and ".join(dict.fromkeys(f"{margin:g}" for margin in _sizes(hypotheses)))
    return Finding(
        code="value-mismatch",
        ids=[hypothesis.id for hypothesis in hypotheses],
        locations=[statement.location],
        message=f"{subject} gives the margin as {statement.value}, where the plan has {registered}. "
        + messages.AS_REGISTERED,
    )


def _as_a_question(ties: Ties, finding: Finding, statement: Statement) -> Finding:
    passage = ties.claims.passages[statement.passage]
    key = ties.answered.keys.of_place(passage.file, passage.place, "margin")
    message = finding.message.removesuffix(messages.AS_REGISTERED) + "Is that the same margin, in other units?"
    severity = "note" if ties.answered.is_aside(key, passage.file) else "asks"
    return finding.model_copy(update={"code": "match-unsure", "severity": severity, "key": key, "message": message})
