"""With a plan and no ledger: what a verdict lists of each registered outcome."""

import numpy as np

from ledger.audit.paper.promises.occurrences import Occurrence
from ledger.audit.paper.promises.outcomes import MOST_PLACES_OF_AN_OUTCOME, Outcomes
from ledger.claims import stemming
from ledger.model.claims import Role
from ledger.model.verdict import MOST_LISTED, TestSummary
from ledger.patterns import pattern

_MOST_TIMES = 3  # a sentence with more lists visits, and says nothing of when this outcome was taken
_RANGE_OF_VALUES = pattern(r"\([^()]{0,60}\b(?:CI|IQR|range)\b[^()]{0,80}\)")  # (95% CI, 4-10 months)


def tests(outcomes: Outcomes) -> list[TestSummary]:
    test_by_claim = outcomes.test_by_claim
    claims_by_test: dict[int, list[int]] = {}
    for claim in np.flatnonzero((test_by_claim >= 0) & (test_by_claim < MOST_LISTED)).tolist():
        claims_by_test.setdefault(int(test_by_claim[claim]), []).append(claim)

    expected = outcomes.expected
    listed = expected.frame.head(min(expected.registered_count, MOST_LISTED)).select("id", "label", "family")
    summaries = []
    for test, (id_, label, family) in enumerate(listed.rows()):
        family_id = expected.families[family].family.id
        summaries.append(_summarise(outcomes, test, id_, label, family_id, claims_by_test.get(test, [])))
    return summaries


def ids(outcomes: Outcomes) -> dict[int, str]:
    """Return the id of the outcome that each listed claim is about, if any."""
    listed = outcomes.test_by_claim[: len(outcomes.claims.typeset) + MOST_LISTED]
    claims = np.flatnonzero(listed >= 0)
    return dict(zip(claims.tolist(), outcomes.expected.ids(listed[claims]), strict=True))


def _summarise(
    outcomes: Outcomes, test: int, id_: str, label: str | None, family_id: str, claims: list[int]
) -> TestSummary:
    printed_p = outcomes.claims.frame["p"]
    claims_with_p = [claim for claim in claims if printed_p[claim] is not None]
    p = printed_p[claims_with_p[0]] if claims_with_p else None

    occurrences = outcomes.best_occurrences(test)
    located_claims = claims_with_p if claims_with_p or occurrences else claims
    locations = outcomes.claims.locate(located_claims[:MOST_PLACES_OF_AN_OUTCOME])
    locations += map(outcomes.locate, occurrences)
    return TestSummary(
        id=id_,
        label=label or outcomes.search.label(test),
        family=family_id,
        p=p,
        adjusted=None,
        decision=None,
        status=outcomes.statuses[test],
        role=_stated_role(outcomes, test),
        time=_stated_time(occurrences),
        locations=list(dict.fromkeys(locations)),
    )


def _stated_role(outcomes: Outcomes, test: int) -> str | None:
    if outcomes.is_given_its_role(test) and (role := outcomes.registered_role(test)):
        return role.name.lower()
    if test in outcomes.switching_claims:
        claim = outcomes.claims.typeset[outcomes.switching_claims[test]]
        return Role(claim.role).name.lower()
    return None


def _stated_time(occurrences: list[Occurrence]) -> str | None:
    """Go by the first place that gives the registered time, or else by the likeliest."""
    on_time = [occurrence for occurrence in occurrences if occurrence.is_on_time]
    candidates = on_time or occurrences
    if not candidates or not candidates[0].is_a_result:
        return None
    wording = _RANGE_OF_VALUES.sub("", candidates[0].mention.wording)
    times = dict.fromkeys(stemming.times_in(wording))
    return ", ".join(times) if 0 < len(times) <= _MOST_TIMES else None
