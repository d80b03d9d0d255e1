"""Does the paper show every registered test?"""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from ledger.audit.paper import messages
from ledger.audit.paper.answers import Answered
from ledger.audit.paper.checks import diagnosis
from ledger.audit.paper.matching.name_scores import HINTED
from ledger.audit.paper.matching.ties import Ties
from ledger.decide.family import FamilyOutcome
from ledger.grammar import count, some
from ledger.model.claims import Claim, Mention
from ledger.model.dossier import NOT_TESTED
from ledger.model.manuscript import Location
from ledger.model.verdict import MOST_IDS, MOST_LOCATIONS, Finding, Question, note
from ledger.procedures.core import Bools

_MOST_ASKED_APART = 3  # claims of one table or section


class Coverage(Struct, frozen=True):
    """Each has an item for every registered test."""

    reported: Bools
    unsure: Bools
    findings: list[Finding]


def check(ties: Ties, misreported: Bools) -> Coverage:
    """A test is not omitted while an open question could supply it, nor when it is there with a wrong value."""
    comparison = ties.comparison
    has_nothing_to_hide = (comparison.decision == NOT_TESTED) | ~comparison.has_value
    reported = _tests_of(ties, (comparison.shows | misreported | has_nothing_to_hide) & ~comparison.early)
    reported[[test for test in ties.answered.shown if test < len(reported)]] = True
    unsure = np.zeros(len(reported), bool)
    unsure[[test for tests in ties.tying.unsure.values() for test in tests if test < len(unsure)]] = True
    if comparison.printed["unreadable"].count():
        unsure |= _tests_of(ties, comparison.printed["unreadable"].is_not_null().to_numpy()) & ~reported
    of_descriptions = list(_descriptions(ties, reported, unsure))
    absent = ~reported & ~unsure & ~_may_be_left_out(ties)
    unshown = np.flatnonzero(absent)
    names = some(map(ties.expected.name, unshown[:5].tolist()), len(unshown))
    if questions := list(unread(ties.answered, ties.expected.ids(unshown[:MOST_IDS]), names)):
        return Coverage(reported, unsure | absent, [*_unsure(ties), *of_descriptions, *questions])
    incomplete = [family for family in ties.expected.families if absent[family.span.start : family.span.stop].any()]
    omitted = [_omitted(ties, family, absent) for family in incomplete]
    return Coverage(
        reported, unsure, [*omitted, *_unsure(ties), *of_descriptions, *_reported_elsewhere(ties, reported)]
    )


def _may_be_left_out(ties: Ties) -> Bools:
    """The tests of a stage that has no results, or that the plan reports separately and this paper does not touch."""
    left_out = np.zeros(ties.expected.registered, bool)
    for stage in ties.expected.outcome.stages:
        span = ties.expected.outcome.roster.of_stage(stage.stage)
        is_touched = ((ties.test >= span.start) & (ties.test < span.stop)).any() if stage.stage.reported else True
        left_out[span.start : span.stop] = bool(stage.stage.id) and not (stage.results and is_touched)
    return left_out


def _reported_elsewhere(ties: Ties, reported: Bools) -> Iterator[Finding]:
    for stage in (each for each in ties.expected.outcome.stages if each.results and each.stage.reported):
        span = ties.expected.outcome.roster.of_stage(stage.stage)
        if not reported[span.start : span.stop].any():
            yield note(f"{stage.name} has results that are not in this report. The plan has it reported separately.")


def _descriptions(ties: Ties, reported: Bools, unsure: Bools) -> Iterator[Finding]:
    """Marks the descriptive outcomes that words alone show, or may show, and asks about the latter."""
    families = [each for each in ties.expected.families if each.evidence == "estimate" and each.stage.results]
    wanted = {test for family in families for test in family.span if not reported[test]}
    hints: dict[int, tuple[float, Mention]] = {}
    for mention in ties.claims.mentions if wanted else []:
        passage = ties.claims.passages[mention.passage]
        if passage.part in ("introduction", "methods") and not passage.is_table:
            continue
        namings = ties.names.of_claim(Claim(wording=mention.wording), is_a_row=passage.is_table)
        for test in wanted & namings.keys():
            reported[test] |= namings[test].names_it and mention.has_values
            if namings[test].own >= max(HINTED, hints.get(test, (0, None))[0]):
                hints[test] = namings[test].own, mention
    for test, (_, mention) in sorted(hints.items()):
        if not reported[test] and not unsure[test]:
            unsure[test] = True
            passage, ids = ties.claims.passages[mention.passage], ties.expected.ids([test])
            location = passage.locate(mention.start, mention.stop, mention.quote)
            message = f"{messages.subject(location, passage)} may be what reports {ties.expected.name(test)}. Is it?"
            yield Finding(
                code="match-unsure",
                severity="asks",
                ids=ids,
                key=ids[0],
                candidates=ids,
                locations=[location],
                message=message,
            )


def _tests_of(ties: Ties, rows: Bools) -> Bools:
    tests = np.zeros(len(ties.expected.frame), bool)
    tests[ties.test if rows.all() else ties.test[rows]] = True
    return tests[: ties.expected.registered]


def _omitted(ties: Ties, family: FamilyOutcome, absent: Bools) -> Finding:
    is_absent = absent[family.span.start : family.span.stop]
    members = np.flatnonzero(is_absent)
    tests = members[:MOST_IDS] + family.span.start
    names = some(map(ties.expected.name, tests[:5].tolist()), len(members))
    message = (
        f"Family '{family.family.id}' registered {count(len(family.span), 'test')}, but the report leaves out "
        f"{len(members):,}, or their values: {names}. {diagnosis.best_of_many(family, np.flatnonzero(~is_absent))}"
    )
    if family.family.criterion == "fdr" and family.rejected[members].any():
        message += f"{diagnosis.DROPPING} "
    message += (
        "Whatever its result, each must be shown by its p-value, or by its estimate with an interval, in the paper "
        "or in a supplement that is checked with it. Pictures are not read, so a value that is only in a figure is "
        "not seen."
    )
    mentions = ties.claims.locate(ties.claim[np.isin(ties.test, tests)][:10].tolist())
    locations = mentions or [Location(file, "") for file in ties.claims.files]
    return Finding(
        code="test-omitted", family=family.family.id, ids=ties.expected.ids(tests), locations=locations, message=message
    )


def _unsure(ties: Ties) -> Iterator[Finding]:
    """A question for each claim that may be what shows a test; or one for them all, where a table has many."""
    by_place: dict[str, list[int]] = {}
    for claim in sorted(ties.tying.unsure):
        by_place.setdefault(ties.claims.passage_of(claim).name, []).append(claim)
    for claims in by_place.values():
        are_of_one_column = ties.claims.passage_of(claims[0]).is_table and all(_is_a_stray(ties, one) for one in claims)
        if len(claims) > _MOST_ASKED_APART or are_of_one_column:
            yield _question(ties, claims)
        else:
            yield from (_question(ties, [claim]) for claim in claims)


def _is_a_stray(ties: Ties, claim: int) -> bool:
    return "stray" in ties.claims.typeset[claim].printed


def _question(ties: Ties, claims: list[int]) -> Finding:
    expected, unsure = ties.expected, ties.tying.unsure
    locations = ties.claims.locate(claims)
    examples = []
    for claim, location in zip(claims[: messages.MOST_EXAMPLES], locations, strict=False):
        subject = messages.subject(location, ties.claims.passage_of(claim))
        tests = " or ".join(map(expected.name, unsure[claim][:3]))
        doubt = "nothing says that one is its p-value" if _is_a_stray(ties, claim) else "does not clearly name it"
        examples.append(f"{subject} has numbers that would fit {tests}, but {doubt}.")
    parts = [
        Question(key=ties.answered.keys.of_claim(claim), quote=location.quote, candidates=expected.ids(unsure[claim]))
        for claim, location in zip(claims, locations, strict=True)
    ]
    ids = list(dict.fromkeys(id_ for part in parts for id_ in part.candidates))[:MOST_IDS]
    return Finding(
        code="match-unsure",
        severity="asks",
        ids=ids,
        locations=locations[:MOST_LOCATIONS],
        key=parts[0].key,
        candidates=parts[0].candidates,
        parts=parts if len(parts) > 1 else [],
        message=f"{messages.listed(examples, len(claims))} Nothing else surely shows that test. Is this its result?",
    )


def unread(answered: Answered, ids: Sequence[str] = (), names: str = "") -> Iterator[Finding]:
    """One question for each file with text that may hold results, and was not read. `ids` are shown nowhere else."""
    for file in answered.claims.files:
        key = answered.keys.of_place(file, "unread text")
        unread = [one for name, one in answered.claims.unread if name == file and one.may_hold_results]
        unread = [one for one in unread if not answered.is_aside(one.where, file)]
        if not unread or answered.is_aside(key, file):
            continue
        missing = f" Nothing that was read shows {names}." if ids else ""
        yield Finding(
            code="unread",
            severity="asks",
            ids=list(ids),
            key=key,
            candidates=list(ids),
            locations=[Location(file, one.where, one.what, one.page) for one in unread[:MOST_LOCATIONS]],
            message=f"Part of {file} could not be read: {some((one.what for one in unread), separator='; ')}.{missing} "
            "Does it hold any results? If so, send it in a form that can be read.",
        )
