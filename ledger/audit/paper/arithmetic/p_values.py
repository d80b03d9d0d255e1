"""Does each p-value follow from the statistic, the interval or the standard error beside it?"""

from collections.abc import Iterator

from ledger.audit.paper import messages
from ledger.audit.paper.answers import AppliedAnswers
from ledger.audit.paper.arithmetic.consistency import Consistency, Recomputed
from ledger.claims import typography, vocabulary
from ledger.frames import numbers
from ledger.model.claims import Claim
from ledger.model.verdict import MOST_LOCATIONS, Finding

_REMEDY = "Check both against the analysis's output. If the p-value is one-sided or corrected, say so beside it."


def check_p_values_follow_from_statistics(consistency: Consistency, answers: AppliedAnswers) -> Iterator[Finding]:
    """A p-value must be on the side of the level where its statistic puts it. A lesser disagreement is noted."""
    is_aside = answers.by_claim.is_aside
    lesser = []
    for index in _inconsistent_claims(consistency):
        claim = consistency.claims.typeset[index]
        if _is_a_sure_error_of_decision(claim, consistency.by_claim[index]) and not is_aside[index]:
            finding = _finding(consistency, [index])
            yield finding.model_copy(update={"message": f"{finding.message} {_REMEDY}"})
        else:
            lesser.append(index)
    yield from _note_by_place(consistency, lesser)


def note_disagreements_with_statistics(consistency: Consistency) -> Iterator[Finding]:
    """Where a ledger holds the p-values that decide, one that disagrees with its statistic is only noted."""
    return _note_by_place(consistency, _inconsistent_claims(consistency))


def _inconsistent_claims(consistency: Consistency) -> list[int]:
    return [index for index, recomputed in consistency.by_claim.items() if not recomputed.is_consistent]


def _is_a_sure_error_of_decision(claim: Claim, recomputed: Recomputed) -> bool:
    """The statistic must surely be this p's own, and nothing else may explain the difference."""
    if not recomputed.crosses_the_level or not recomputed.allowed.is_exact or recomputed.excuse:
        return False
    if not claim.test or not claim.test.is_sure:
        return False
    is_of_another_test = vocabulary.NOT_FROM_THE_STATISTIC.search(typography.lowered(f"{claim.context} {claim.quote}"))
    is_of_other_authors = vocabulary.OTHERS.search(typography.lowered(claim.quote or ""))
    return not is_of_another_test and not is_of_other_authors


def _note_by_place(consistency: Consistency, claims: list[int]) -> Iterator[Finding]:
    """Make one note for each table or section, which leads with the claims that cross the level."""
    claims_by_place: dict[str, list[int]] = {}
    for index in claims:
        claims_by_place.setdefault(consistency.claims.passage_of(index).name, []).append(index)
    for in_place in claims_by_place.values():
        in_place.sort(key=lambda index: not consistency.by_claim[index].crosses_the_level)
        yield _finding(consistency, in_place).model_copy(update={"severity": "note"})


def _finding(consistency: Consistency, claims: list[int]) -> Finding:
    locations = consistency.claims.locate(claims[:MOST_LOCATIONS])
    examples = []
    for index, location in zip(claims[: messages.MOST_EXAMPLES], locations, strict=False):
        subject = messages.subject(location, consistency.claims.passage_of(index))
        examples.append(f"{subject} {_describe(consistency.by_claim[index], consistency.level)}")
    message = messages.listed(examples, len(claims))
    return Finding(code="p-inconsistent", locations=list(dict.fromkeys(locations)), message=message)


def _describe(recomputed: Recomputed, level: float) -> str:
    allowed = recomputed.allowed
    low = f"{allowed.low:.2g}"
    high = f"{allowed.high:.2g}"
    expected = low if low == high else f"from {low} to {high}"
    if recomputed.crosses_the_level:
        expected += f", on the other side of {level:g}"
    description = f"gives p {_with_relation(recomputed.printed)}, but by {allowed.basis} it would be {expected}."
    if recomputed.excuse:
        return f"{description} {recomputed.excuse}"
    if not allowed.is_exact:
        return f"{description} The two may be of different tests."
    return description


def _with_relation(printed: str) -> str:
    if printed == "ns":
        return "as not significant"
    return printed if numbers.is_bound(printed) else f"= {printed}"
