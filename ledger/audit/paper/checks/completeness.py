"""Does the paper show every registered test?"""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec import Struct

from ledger.audit.paper import messages
from ledger.audit.paper.checks import selection, unread_text
from ledger.audit.paper.checks.findings import join_sentences
from ledger.audit.paper.matching.name_scores import SHARE_TO_HINT
from ledger.audit.paper.matching.ties import Ties
from ledger.decide.family import FamilyOutcome
from ledger.grammar import count, some
from ledger.model.claims import Claim, Mention
from ledger.model.dossier import NOT_TESTED
from ledger.model.manuscript import Location
from ledger.model.verdict import MOST_IDS, MOST_LOCATIONS, Finding, Question, note
from ledger.procedures.core import Bools, Ints

_MOST_ASKED_APART = 3  # claims of one table or section
_MOST_NAMED_ABSENT = 5
_MOST_NAMED_CANDIDATES = 3
_MOST_MENTIONS = 10  # of the tests that one family omits
_HOW_TO_SHOW = (
    "Whatever its result, each must be shown by its p-value, or by its estimate with an interval, in the paper "
    "or in a supplement that is checked with it. Pictures are not read, so a value that is only in a figure is "
    "not seen."
)


class Coverage(Struct, frozen=True):
    """Which tests the paper shows. Each mask has an item for every registered test."""

    reported: Bools
    unsure: Bools
    """An open question could supply the test."""
    absent: Bools
    """The test must be shown, and nothing that was read shows it."""
    hints: dict[int, Mention]
    """For each descriptive outcome that is in question, the words that come nearest to naming it."""
    has_unread_text: bool


def check_every_test_is_shown(ties: Ties, coverage: Coverage) -> Iterator[Finding]:
    """Every registered test must be shown, whatever its result. None is called omitted while it may yet be found."""
    if not coverage.has_unread_text:
        yield from _refuse_omissions(ties, coverage.absent)
    yield from _ask_about_unsure_claims(ties)
    yield from _ask_about_hints(ties, coverage.hints)
    if coverage.has_unread_text:
        yield from _ask_about_unread_text(ties, coverage.absent)
    else:
        yield from _note_stages_reported_separately(ties, coverage.reported)


def find_coverage(ties: Ties, has_wrong_value: Bools) -> Coverage:
    """A test with a wrong value counts as reported, since it is refused for that."""
    reported = _shown_by_numbers_or_checker(ties, has_wrong_value)
    unsure = _may_be_shown(ties, reported)

    named, hints = _find_descriptive_outcomes(ties, reported)
    reported[list(named)] = True
    open_hints = {test: hints[test] for test in sorted(hints) if not reported[test] and not unsure[test]}
    unsure[list(open_hints)] = True

    absent = ~(reported | unsure | _may_be_left_out(ties))
    has_unread_text = any(unread_text.unanswered_parts(ties.answers, file) for file in ties.claims.files)
    if has_unread_text:
        unsure |= absent
    return Coverage(reported, unsure, absent, open_hints, has_unread_text)


def _shown_by_numbers_or_checker(ties: Ties, has_wrong_value: Bools) -> Bools:
    comparison = ties.comparison
    has_nothing_to_hide = (comparison.decision == NOT_TESTED) | ~comparison.has_value
    shows_its_test = (comparison.shows | has_wrong_value | has_nothing_to_hide) & ~comparison.early
    shown = _by_test(ties, shows_its_test)
    shown[_registered_among(ties, ties.answers.shown)] = True
    return shown


def _may_be_shown(ties: Ties, reported: Bools) -> Bools:
    """A test may be shown by a claim that does not clearly name it, or by a cell that could not be read."""
    unsure = np.zeros(len(reported), bool)
    for tests in ties.matches.unsure.values():
        unsure[_registered_among(ties, tests)] = True
    unreadable_cells = ties.comparison.printed["unreadable"]
    if unreadable_cells.count():
        unsure |= _by_test(ties, unreadable_cells.is_not_null().to_numpy()) & ~reported
    return unsure


def _registered_among(ties: Ties, tests: Iterable[int]) -> list[int]:
    return [test for test in tests if test < ties.expected.registered_count]


def _by_test(ties: Ties, by_tie: Bools) -> Bools:
    """Mark each registered test that has a marked tie."""
    marked_tests = ties.test if by_tie.all() else ties.test[by_tie]  # the first saves a copy of a long column
    by_test = np.zeros(len(ties.expected.frame), bool)
    by_test[marked_tests] = True
    return by_test[: ties.expected.registered_count]


def _find_descriptive_outcomes(ties: Ties, reported: Bools) -> tuple[set[int], dict[int, Mention]]:
    """Return the descriptive outcomes that words alone show, and the best hint at each that they may show."""
    wanted = _unreported_descriptive_outcomes(ties, reported)
    if not wanted:
        return set(), {}
    named = set()
    hints = {}
    best_scores: dict[int, float] = {}
    for mention in ties.claims.mentions:
        passage = ties.claims.passages[mention.passage]
        if passage.part in ("introduction", "methods") and not passage.is_table:
            continue
        namings = ties.names.of_claim(Claim(wording=mention.wording), is_a_row=passage.is_table)
        for test in wanted & namings.keys():
            naming = namings[test]
            if naming.names_it and mention.has_values:
                named.add(test)
            if naming.share >= best_scores.get(test, SHARE_TO_HINT):
                best_scores[test] = naming.share
                hints[test] = mention
    return named, hints


def _unreported_descriptive_outcomes(ties: Ties, reported: Bools) -> set[int]:
    tests: set[int] = set()
    for family in ties.expected.families:
        if family.evidence == "estimate" and family.stage.results:
            tests.update(test for test in family.span if not reported[test])
    return tests


def _may_be_left_out(ties: Ties) -> Bools:
    """A paper may leave out a stage that has no results, and one that is reported separately if it shows none of it."""
    outcome = ties.expected.outcome
    left_out = np.zeros(ties.expected.registered_count, bool)
    for stage in outcome.stages:
        if not stage.stage.id:  # the plan has no stages
            continue
        span = outcome.roster.of_stage(stage.stage)
        if not stage.results or (stage.stage.reported and not ties.is_in(span).any()):
            left_out[span.start : span.stop] = True
    return left_out


def _refuse_omissions(ties: Ties, absent: Bools) -> Iterator[Finding]:
    for family in ties.expected.families:
        is_absent = absent[family.span.start : family.span.stop]
        if is_absent.any():
            yield _omission(ties, family, is_absent)


def _omission(ties: Ties, family: FamilyOutcome, is_absent: Bools) -> Finding:
    """`is_absent` has an item for each member of the family."""
    absent_members = np.flatnonzero(is_absent)
    listed_tests = absent_members[:MOST_IDS] + family.span.start
    names = _names(ties, listed_tests, total=len(absent_members))
    fault = (
        f"Family '{family.family.id}' registered {count(len(family.span), 'test')}, but the report leaves out "
        f"{len(absent_members):,}, or their values: {names}."
    )
    harms = [selection.best_of_many(family, np.flatnonzero(~is_absent))]
    if family.family.criterion == "fdr" and family.rejected[absent_members].any():
        harms.append(selection.DROPPED_DISCOVERIES)

    mentioning_claims = ties.claim[np.isin(ties.test, listed_tests)]
    mentions = ties.claims.locate(mentioning_claims[:_MOST_MENTIONS].tolist())
    whole_files = [Location(file, "") for file in ties.claims.files]
    return Finding(
        code="test-omitted",
        family=family.family.id,
        ids=ties.expected.ids(listed_tests),
        locations=mentions or whole_files,
        message=join_sentences(fault, *harms, _HOW_TO_SHOW),
    )


def _names(ties: Ties, tests: Ints, total: int) -> str:
    first_names = [ties.expected.name(test) for test in tests[:_MOST_NAMED_ABSENT].tolist()]
    return some(first_names, total, most=_MOST_NAMED_ABSENT)


def _ask_about_unsure_claims(ties: Ties) -> Iterator[Finding]:
    """Ask about each claim that may be what shows a test; or about them all at once, where one place has many."""
    claims_by_place: dict[str, list[int]] = {}
    for claim in sorted(ties.matches.unsure):
        claims_by_place.setdefault(ties.claims.passage_of(claim).name, []).append(claim)
    for claims in claims_by_place.values():
        in_table = ties.claims.passage_of(claims[0]).is_table
        are_of_one_column = in_table and all(_is_a_stray_number(ties, claim) for claim in claims)
        if len(claims) > _MOST_ASKED_APART or are_of_one_column:
            yield _question_of_claims(ties, claims)
        else:
            for claim in claims:
                yield _question_of_claims(ties, [claim])


def _is_a_stray_number(ties: Ties, claim: int) -> bool:
    return "stray" in ties.claims.typeset[claim].printed


def _question_of_claims(ties: Ties, claims: list[int]) -> Finding:
    locations = ties.claims.locate(claims)
    examples: list[str] = []
    parts = []
    ids = []
    for claim, location in zip(claims, locations, strict=True):
        if len(examples) < messages.MOST_EXAMPLES:
            examples.append(_describe_doubt(ties, claim, location))
        candidates = ties.expected.ids(ties.matches.unsure[claim])
        parts.append(Question(key=ties.answers.keys.of_claim(claim), quote=location.quote, candidates=candidates))
        ids += candidates
    question = Finding(
        code="match-unsure",
        severity="asks",
        ids=list(dict.fromkeys(ids))[:MOST_IDS],
        locations=locations[:MOST_LOCATIONS],
        key=parts[0].key,
        candidates=parts[0].candidates,
        message=f"{messages.listed(examples, len(claims))} Nothing else surely shows that test. Is this its result?",
    )
    return question.model_copy(update={"parts": parts}) if len(parts) > 1 else question


def _describe_doubt(ties: Ties, claim: int, location: Location) -> str:
    subject = messages.subject(location, ties.claims.passage_of(claim))
    candidates = ties.matches.unsure[claim][:_MOST_NAMED_CANDIDATES]
    names = " or ".join(map(ties.expected.name, candidates))
    doubt = "nothing says that one is its p-value" if _is_a_stray_number(ties, claim) else "does not clearly name it"
    return f"{subject} has numbers that would fit {names}, but {doubt}."


def _ask_about_hints(ties: Ties, hints: dict[int, Mention]) -> Iterator[Finding]:
    for test, mention in hints.items():
        passage = ties.claims.passages[mention.passage]
        location = passage.locate(mention.start, mention.stop, mention.quote)
        ids = ties.expected.ids([test])
        yield Finding(
            code="match-unsure",
            severity="asks",
            ids=ids,
            key=ids[0],
            candidates=ids,
            locations=[location],
            message=f"{messages.subject(location, passage)} may be what reports {ties.expected.name(test)}. Is it?",
        )


def _ask_about_unread_text(ties: Ties, absent: Bools) -> Iterator[Finding]:
    tests = np.flatnonzero(absent)
    ids = ties.expected.ids(tests[:MOST_IDS])
    return unread_text.ask_whether_it_holds_results(ties.answers, ids, _names(ties, tests, total=len(tests)))


def _note_stages_reported_separately(ties: Ties, reported: Bools) -> Iterator[Finding]:
    outcome = ties.expected.outcome
    for stage in outcome.stages:
        if not (stage.results and stage.stage.reported):
            continue
        span = outcome.roster.of_stage(stage.stage)
        if not reported[span.start : span.stop].any():
            yield note(f"{stage.name} has results that are not in this report. The plan has it reported separately.")
