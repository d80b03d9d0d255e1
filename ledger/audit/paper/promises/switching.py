"""With a plan and no ledger: are the paper's primary and secondary outcomes the registered ones?"""

from collections.abc import Iterator

from msgspec.structs import replace

from ledger.audit.paper import messages
from ledger.audit.paper.promises.outcomes import Outcomes, is_an_exploratory_result
from ledger.claims import meanings, stemming, typography, vocabulary
from ledger.model.claims import AnalysisKind, Claim, Passage, Role
from ledger.model.verdict import MOST_LOCATIONS, Finding, Question
from ledger.patterns import pattern

_SEVERAL_PRIMARIES = pattern(r"primary (?:outcome|end ?point)s were (.*)")
_BETWEEN_PRIMARIES = pattern(r",? and the |; ")


def check_outcomes_keep_their_roles(outcomes: Outcomes) -> Iterator[Finding]:
    """An outcome must have its registered role, unless the paper says that it was changed."""
    for test, index in outcomes.switching_claims.items():
        claim = outcomes.claims.typeset[index]
        (location,) = outcomes.claims.locate([index])
        subject = messages.subject(location, outcomes.claims.passage_of(index))
        stated = Role(claim.role).name.lower()
        registered = outcomes.registered_role(test).name.lower()
        fault = f"{subject} calls {outcomes.name(test)} {stated}, but it was registered as {registered}."
        ids = outcomes.expected.ids([test])
        if _is_a_sure_switch(outcomes, claim, test):
            remedy = "Give it its registered role, or say that it was changed, when and why."
            yield Finding(code="family-changed", ids=ids, locations=[location], message=f"{fault} {remedy}")
        else:
            yield Finding(
                code="match-unsure",
                severity="asks",
                ids=ids,
                key=outcomes.answers.keys.of_claim(index),
                candidates=ids,
                locations=[location],
                message=f"{fault} Is that the registered outcome?",
            )


def _is_a_sure_switch(outcomes: Outcomes, claim: Claim, test: int) -> bool:
    if outcomes.claims.discloses_changes or is_an_exploratory_result(claim):
        return False
    return not outcomes.is_given_its_role(test)


def check_primary_outcomes_are_registered(outcomes: Outcomes) -> Iterator[Finding]:
    """Whatever the paper calls a primary outcome must be like a registered one, at its registered time."""
    claims = _unregistered_primaries(outcomes)
    if claims:
        yield _question(outcomes, claims[:MOST_LOCATIONS])


def _unregistered_primaries(outcomes: Outcomes) -> list[int]:
    """Return the first claim of each."""
    is_aside = outcomes.answers.by_claim.is_aside
    first_claims: dict[frozenset[str], int] = {}
    for index, claim in enumerate(outcomes.claims.typeset):
        if not _says_what_is_primary(claim, outcomes.claims.passages[claim.passage]):
            continue
        if outcomes.test_by_claim[index] >= 0 or is_aside[index]:
            continue
        stems = outcomes.search.read(claim.wording or "").telling
        if any(stems <= earlier or earlier <= stems for earlier in first_claims):
            continue
        if not all(_is_like_a_registered_outcome(outcomes, item) for item in _listed_items(claim)):
            first_claims[stems] = index
    return list(first_claims.values())


def _says_what_is_primary(claim: Claim, passage: Passage) -> bool:
    """Under a heading of primary outcomes stand many rows and sentences that are none."""
    if claim.role != Role.PRIMARY or claim.analysis > AnalysisKind.MAIN:
        return False
    wording = claim.wording or ""
    if passage.part in ("introduction", "discussion") or not stemming.names_something(wording):
        return False
    if vocabulary.POWER.search(wording.lower()):
        return False
    if passage.is_table:
        return "p" in claim.printed
    return meanings.defines_a_role(typography.lowered(wording))


def _listed_items(claim: Claim) -> list[Claim]:
    """Make a claim of each outcome in "the co-primary outcomes were the pain score and the walking distance"."""
    listed = _SEVERAL_PRIMARIES.search(claim.wording or "")
    if not listed:
        return [claim]
    wordings = filter(stemming.names_something, _BETWEEN_PRIMARIES.split(listed[1]))
    return [replace(claim, wording=wording) for wording in wordings] or [claim]


def _is_like_a_registered_outcome(outcomes: Outcomes, claim: Claim) -> bool:
    """An outcome at another time is asked about already, unless it is also reported at its own."""
    for test in outcomes.search.labels:
        occurrence = outcomes.score(claim, test)
        is_an_added_time = occurrence.at_another_time and outcomes.statuses[test] == "reported"
        if occurrence.resembles_it and not is_an_added_time:
            return True
    return False


def _question(outcomes: Outcomes, claims: list[int]) -> Finding:
    locations = outcomes.claims.locate(claims)
    candidates = outcomes.expected.ids(outcomes.in_role(Role.PRIMARY))
    fault = "gives a primary outcome that was not found among the registered ones, or not at that time."
    examples = []
    parts = []
    for index, location in zip(claims, locations, strict=True):
        examples.append(f"{messages.subject(location, outcomes.claims.passage_of(index))} {fault}")
        parts.append(Question(key=outcomes.answers.keys.of_claim(index), quote=location.quote, candidates=candidates))
    ask = (
        "Is it a registered outcome under another name? "
        "If not, the paper should say that it was added or changed, when and why."
    )
    return Finding(
        code="test-unregistered",
        severity="asks",
        key=parts[0].key,
        candidates=candidates,
        parts=parts,
        locations=locations,
        message=f"{messages.listed(examples[: messages.MOST_EXAMPLES], len(claims))} {ask}",
    )
