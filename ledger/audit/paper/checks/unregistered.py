"""Is any result that the plan does not register passed off as one that it does?"""

from collections.abc import Iterator

import polars as pl

from ledger.audit.paper import messages
from ledger.audit.paper.checks.untied_results import (
    ANALYSIS,
    HAS_EVIDENCE,
    IN_TABLE,
    IS_AN_EFFECT,
    IS_SIGNIFICANT,
    IS_UNLABELLED,
    NAMES_A_TEST,
    PRINTS_INTERVAL,
    ROLE,
    SAYS,
    UntiedResults,
)
from ledger.audit.paper.matching.ties import Ties
from ledger.frames import lookup
from ledger.model.claims import WINS, AnalysisKind, Claim, Claims, Passage, Role, Says
from ledger.model.verdict import MOST_IDS, MOST_LOCATIONS, Code, Finding

# The share of a wording that another must repeat, to be about the same thing.
_REPEATS_A_DECLARATION = 0.6
_REPEATS_IN_A_HEADLINE = 0.25
# Wordings are compared in pairs, so only so many of each kind are.
_MOST_DECLARED = 20
_MOST_RESULTS = 2_000
_MOST_EXPLORATORY = 200
_MOST_HEADLINES = 50

_MOST_QUOTED = 2
_PANEL = ("passage", "column", "panel")
_AS_PRIMARY = "presents as primary or confirmatory a result that the plan does not register"
_AMONG_REGISTERED = "stands among the registered tests, but the plan does not register it"


def check_other_results_are_labelled(ties: Ties) -> Iterator[Finding]:
    """An unregistered result must not be called primary, nor stand among registered ones, nor go unlabelled."""
    untied = UntiedResults(ties)
    if untied.frame.is_empty():
        return
    as_primary = _presented_as_primary(untied)
    yield from _refuse(untied, sorted(as_primary), _AS_PRIMARY)

    among_registered = [claim for claim in _among_registered_rows(untied) if claim not in as_primary]
    yield from _refuse(untied, among_registered, _AMONG_REGISTERED)

    unlabelled = _in_need_of_a_label(untied).difference(as_primary, among_registered)
    yield from _ask(untied, sorted(unlabelled))


def _presented_as_primary(untied: UntiedResults) -> set[int]:
    """A result is so by its own words, or by a sentence elsewhere: "The primary outcome was days at home"."""
    is_a_result = HAS_EVIDENCE | (PRINTS_INTERVAL & IS_AN_EFFECT)
    is_an_outcome = HAS_EVIDENCE | ~IN_TABLE | SAYS.is_in(WINS)  # a row with an estimate alone is a component
    is_called_main = (ANALYSIS == AnalysisKind.MAIN) & (NAMES_A_TEST | is_an_outcome)
    is_called_primary = (ROLE == Role.PRIMARY) & IS_UNLABELLED & ~NAMES_A_TEST & is_an_outcome
    claims = untied.where(is_a_result, is_called_main | is_called_primary)

    declarations = untied.unregistered_primaries[:_MOST_DECLARED]
    if declarations:
        for result in untied.where(is_a_result, IS_UNLABELLED, ROLE == Role.UNSTATED)[:_MOST_RESULTS]:
            if any(_is_of_declared_outcome(untied, result, declaration) for declaration in declarations):
                claims.append(result)
    return {claim for claim in claims if not untied.is_a_component(claim)}


def _is_of_declared_outcome(untied: UntiedResults, result: int, declaration: int) -> bool:
    """Say whether a result has most of the words by which a declared outcome differs from the study's title."""
    declared = untied.wording(declaration)
    given = untied.wording(result)
    words = declared.telling - untied.title_words
    is_at_another_time = bool(given.times) and not all(map(given.has_time, declared.times))
    if not words or is_at_another_time:
        return False
    return len(words & given.telling) >= _REPEATS_A_DECLARATION * len(words)


def _among_registered_rows(untied: UntiedResults) -> list[int]:
    """Return the unlabelled tests that stand in the same column as a registered result, and under the same heading."""
    ties = untied.ties
    is_tested = HAS_EVIDENCE | SAYS.is_in(WINS)
    rows = untied.frame.filter(IN_TABLE, ~NAMES_A_TEST, IS_UNLABELLED, is_tested, ~pl.col("guessed"))
    if rows.is_empty():
        return []
    has_compared_numbers = ties.comparison.agreed() | ties.comparison.wrong()
    is_registered_result = ties.is_registered & ties.is_sure & has_compared_numbers
    registered_panels = ties.comparison.printed.select(_PANEL).filter(is_registered_result).unique()
    rows = rows.join(registered_panels, on=_PANEL, how="semi", maintain_order="left")

    # The names in a long table were not read for labels, so one that says "exploratory" is looked for here.
    is_in_a_long_table = pl.col("claim") >= len(ties.claims.typeset)
    says_exploratory = pl.col("id", "wording", "family").str.contains(lookup.CALLED_EXPLORATORY)
    is_labelled = is_in_a_long_table & pl.any_horizontal(says_exploratory).fill_null(False)
    claims = rows.filter(~is_labelled)["claim"].to_list()
    return [claim for claim in claims if not untied.is_a_component(claim)]


def _in_need_of_a_label(untied: UntiedResults) -> set[int]:
    may_be_the_registered_comparison = pl.col("claim").is_in(list(untied.ties.matches.unexplained))
    return {
        *_significant_and_unlabelled(untied),
        *untied.where(may_be_the_registered_comparison),
        *_reviving_an_unrejected_test(untied),
        *_exploratory_but_not_in_summary(untied),
        *untied.unregistered_primaries,
    }


def _significant_and_unlabelled(untied: UntiedResults) -> list[int]:
    is_unmarked = IS_SIGNIFICANT & IS_UNLABELLED & (ROLE != Role.EXPLORATORY)
    has_numbers = HAS_EVIDENCE | PRINTS_INTERVAL | pl.col("se").is_not_null()
    passages = untied.ties.claims.passages
    reporting = [index for index, passage in enumerate(passages) if _reports_results(passage)]

    with_numbers = untied.where(is_unmarked, has_numbers)
    in_words = untied.where(is_unmarked, ~has_numbers, pl.col("passage").is_in(reporting))
    claims = with_numbers + [claim for claim in in_words if _may_be_of_an_unrejected_test(untied, claim)]
    return [claim for claim in claims if not _is_harmless(untied, claim)]


def _reports_results(passage: Passage) -> bool:
    return passage.prominent or passage.part in ("results", "unknown")


def _may_be_of_an_unrejected_test(untied: UntiedResults, claim: int) -> bool:
    """Words with no numbers matter if they name something, and there is an unrejected test that it could be."""
    expected = untied.ties.expected
    if not untied.wording(claim).telling or all(family.rejected.all() for family in expected.families):
        return False
    namings = untied.ties.names.of_claim(untied.claim(claim), is_a_row=False).values()
    hinted_tests = [naming.test for naming in namings if naming.share > 0 and not naming.is_outdone]
    return not hinted_tests or not all(map(expected.is_rejected, hinted_tests))


def _is_harmless(untied: UntiedResults, claim: int) -> bool:
    if not untied.is_typeset(claim):
        return False
    return untied.is_a_covariate(claim) or untied.is_a_second_model(claim) or untied.is_a_component(claim)


def _reviving_an_unrejected_test(untied: UntiedResults) -> list[int]:
    """Return the further analyses that make an unrejected outcome significant."""
    other_analyses = untied.ties.matches.other_analyses
    is_of_a_test = pl.col("claim").is_in(list(other_analyses))
    claims = untied.where(IS_SIGNIFICANT, is_of_a_test, ANALYSIS == AnalysisKind.FURTHER)
    return [claim for claim in claims if not untied.ties.expected.is_rejected(other_analyses[claim].test)]


def _exploratory_but_not_in_summary(untied: UntiedResults) -> Iterator[int]:
    """Yield the headlines that give, with no such mark, what the results mark as exploratory."""
    claims = untied.ties.claims
    exploratory = untied.where(IS_SIGNIFICANT, ROLE == Role.EXPLORATORY)[:_MOST_EXPLORATORY]
    headlines = [index for index, claim in enumerate(claims.typeset) if _is_a_headline(claim, claims)]
    for headline in headlines[:_MOST_HEADLINES]:
        if any(_tells_of(untied, headline, result) for result in exploratory):
            yield headline


def _is_a_headline(claim: Claim, claims: Claims) -> bool:
    """A headline is an unlabelled statement of effect in the title, the abstract or the conclusion."""
    return claims.passages[claim.passage].prominent and claim.says in (*WINS, Says.EFFECT) and not claim.analysis


def _tells_of(untied: UntiedResults, headline: int, result: int) -> bool:
    """Say whether a headline has the words by which an exploratory result differs from every test."""
    words = untied.wording(result).telling - untied.title_words - untied.ties.names.by_stem.keys()
    shared = words & untied.wording(headline).telling
    return bool(shared) and len(shared) >= _REPEATS_IN_A_HEADLINE * len(words)


def _refuse(untied: UntiedResults, claims: list[int], fault: str) -> Iterator[Finding]:
    remedy = "Label it exploratory, or as the further analysis that it is; only registered tests can confirm."
    for passage, in_place in untied.by_place(claims):
        finding = _finding(untied.ties.claims, "test-unregistered", passage, in_place, fault, remedy)
        if passage.is_table:
            rows = untied.ties.claims.frame[in_place[:MOST_IDS]]
            row_names = rows.select(pl.coalesce("id", "wording")).to_series().drop_nulls()
            finding = finding.model_copy(update={"ids": row_names.to_list()})
        yield finding


def _ask(untied: UntiedResults, claims: list[int]) -> Iterator[Finding]:
    answers = untied.ties.answers
    for passage, in_place in untied.by_place(claims):
        key = answers.keys.of_others(passage)
        if not answers.is_aside(key, passage.file):
            yield _question(untied, passage, in_place, key)


def _question(untied: UntiedResults, passage: Passage, claims: list[int], key: str) -> Finding:
    ties = untied.ties
    expected = ties.expected
    candidates = [ties.matches.other_analyses[claim] for claim in claims if claim in ties.matches.other_analyses]
    named_tests = [candidate.test for candidate in candidates]
    exactly_named = [candidate.test for candidate in candidates if candidate.naming.is_exact]
    revived_tests = [test for test in exactly_named if not expected.is_rejected(test)]

    ask = "Is it exploratory, or a further analysis? If so, the paper should say so there."
    if all(untied.claim(claim).analysis == AnalysisKind.FURTHER for claim in claims):
        ask = "It is a further analysis of an outcome whose registered test is not rejected. Is that plain?"
    elif revived_tests:
        ask = f"The registered test of {expected.name(revived_tests[0])} is not rejected. {ask}"
    fault = "gives a finding that is not one of the registered results"
    finding = _finding(ties.claims, "claim-unplaced", passage, claims, fault, ask)

    claim_keys = []
    if all(map(untied.is_typeset, claims)):
        claim_keys = [ties.answers.keys.of_claim(claim) for claim in claims]
    as_a_question = {
        "severity": "asks",
        "key": key,
        "ids": expected.ids(list(dict.fromkeys(revived_tests))),
        "candidates": expected.ids(list(dict.fromkeys(named_tests))),
        "claim_keys": claim_keys,
    }
    return finding.model_copy(update=as_a_question)


def _finding(paper: Claims, code: Code, passage: Passage, claims: list[int], fault: str, remedy: str) -> Finding:
    locations = list(dict.fromkeys(paper.locate(claims[:MOST_LOCATIONS])))
    examples = [f"{messages.subject(location, passage)} {fault}." for location in locations[:_MOST_QUOTED]]
    # Claims in one sentence or row count once, unless there are too many to locate.
    total = len(locations) if len(claims) <= MOST_LOCATIONS else len(claims)
    return Finding(code=code, locations=locations, message=f"{messages.listed(examples, total)} {remedy}")
